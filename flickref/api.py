"""The Python interface. It gives the same values as the commands' JSON, and loads nothing heavy until it is called."""

from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Literal, NotRequired, TypedDict, cast

GameName = Literal["crokinole", "carrom"]
PieceName = Literal["white", "black", "queen", "striker"]
CertaintyName = Literal["seen", "inferred", "possible"]
FilePath = str | PathLike[str]


class Disc(TypedDict):
    px: list[float] | None  # None in a match that was scored by hand
    mm: list[float]
    close: bool
    side: NotRequired[int]  # crokinole, as are the points
    points: NotRequired[int]
    kind: NotRequired[PieceName]  # carrom


class PhotoBoard(TypedDict):
    centre_px: list[float]
    pegs_px: list[list[float]]
    pockets_px: list[list[float]]
    rings_mm: list[float]
    disc_radius_mm: float


class PhotoSide(TypedDict):
    id: int
    colour: str
    points: int


class WarningPlace(TypedDict):
    warning: int  # an index into `warnings`
    px: list[float]
    radius_px: float


class Photo(TypedDict):
    game: GameName
    board: PhotoBoard
    sides: list[PhotoSide]
    discs: list[Disc]
    warnings: list[str]
    warning_places: list[WarningPlace]
    advice: list[str]


class LyingDisc(TypedDict):
    id: int
    mm: list[float]
    seen: bool


class DiscPath(TypedDict):
    disc: int
    colour: str | None
    certainty: CertaintyName
    points: list[list[float]]  # each is [t, x_mm, y_mm]


class Contact(TypedDict):
    t: float
    by: int
    on: int
    certainty: CertaintyName


class Exit(TypedDict):
    t: float
    disc: int
    way: Literal["hole", "ditch", "pocket", "jumped"]
    certainty: CertaintyName


class Track(TypedDict):
    disc: int
    start_mm: list[float]
    heading_deg: float | None
    speed_mm_s: int | None
    inferred: list[Literal["start", "heading", "speed"]]
    rest_t: float
    before: list[LyingDisc]
    paths: list[DiscPath]
    contacts: list[Contact]
    exits: list[Exit]


class Shot(TypedDict):
    t: float
    side: int
    seat: int
    valid: bool
    reason: str
    unsure: bool
    doubts: list[str]
    discs: list[Disc]
    track: Track | None  # None for a shot that a person added
    twenties: NotRequired[list[int]]  # crokinole
    pocketed: NotRequired[list[PieceName]]  # carrom


class Round(TypedDict):
    totals: list[int]
    awarded: list[int]
    finished: bool
    partial: bool
    shots: list[Shot]
    white: NotRequired[int | None]  # carrom


class Side(TypedDict):
    id: int
    name: str
    colour: str


class DoubtedDisc(TypedDict):
    mm: list[float]
    seen: bool


class Doubt(TypedDict):
    t: float
    kind: Literal["call", "false-shot", "left-out", "missed-shot", "board", "shortfall"]
    sentence: str
    discs: list[DoubtedDisc]
    shots: list[float]  # the `t` of each shot that it makes unsure


class Match(TypedDict):
    id: str
    game: GameName | None  # None, as are the rules, while a live board has not been found
    rules: str | None
    t: float
    sides: list[Side]
    rounds: list[Round]
    score: list[int]
    finished: bool
    winner: int | None
    warnings: list[str]
    doubts: list[Doubt]


class ListedSide(TypedDict):
    name: str
    colour: str
    players: list[str]
    score: int
    twenties: int


class ListedMatch(TypedDict):
    id: str
    started: str  # in ISO 8601
    source: str
    game: GameName | None
    rules: str | None
    sides: list[ListedSide]
    finished: bool
    winner: int | None
    shots: int
    unsure: int


def score_picture(picture: FilePath, *, game: GameName | None = None) -> Photo:
    """Score one photo."""
    from flickref.photo import photo_json
    from referee.model.board import Game
    from vision.detection.photo import read_photo
    from vision.sources.photo import load_photo

    return cast(Photo, photo_json(read_photo(load_photo(Path(picture)), Game(game) if game else None)))


def review_video(
    video: FilePath | Sequence[FilePath],
    *,
    game: GameName | None = None,
    rules: FilePath | None = None,
    players: int | None = None,
    discs: int | None = None,
    from_s: float = 0.0,
    to_s: float | None = None,
    slow_motion: float | None = None,
    data: FilePath | None = None,
) -> list[Match]:
    """Referee a recording, store its matches, and return them. `rules` is a set's name or a house-rules file.

    A list of files is read as one recording. `slow_motion` is how many times slower than the play the recording runs.
    """
    from flickref.review.recording import ReviewRequest, review
    from flickref.rules_files import chosen_rules
    from flickref.store import Store
    from referee.model.board import Game
    from referee.model.log import Setup
    from vision.sources.chapters import with_later_chapters

    setup = Setup(chosen_rules(fspath(rules) if rules else None), players, discs)
    first, *more = with_later_chapters(Path(video)) if isinstance(video, str | PathLike) else map(Path, video)
    request = ReviewRequest(
        first, setup, Game(game) if game else None, from_s, to_s, more_videos=tuple(more), slow_motion=slow_motion
    )
    with Store(data) as store:
        reviewed = review(store, request)
    return [read_match(match_id, data=data) for match_id in reviewed.match_ids]


def list_matches(
    *, player: str | None = None, game: GameName | None = None, data: FilePath | None = None
) -> list[ListedMatch]:
    """The stored matches, the last stored first. `read_match` gives the whole of one."""
    from flickref.store import Store
    from flickref.store.summaries import MatchFilter
    from referee.model.board import Game

    with Store(data) as store:
        matches = store.summaries.matches(MatchFilter(Game(game) if game else None, player=player))
    return [cast(ListedMatch, match.as_json()) for match in matches]


def read_match(match_id: str | int, *, data: FilePath | None = None) -> Match:
    """A stored match, with its corrections. `data` is the data folder, if not the usual one."""
    from flickref.exports.match_json import match_json
    from flickref.store import Store

    with Store(data) as store:
        return cast(Match, match_json(store.load(str(match_id)), with_tracks=True))
