"""The discs that lie on the board between shots."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import dist, hypot

import numpy as np

from calibration.camera import Array
from referee.board import Board, Colour, Disc
from referee.observed import Observation, Palette, Settled, Shot
from vision.detection.checker import NEAR_CERTAIN
from vision.detection.found import Sighting
from vision.detection.opening import FULL_SET, is_opening
from vision.geometry import distances, lengths, pair_up
from vision.motion.background import FAINTEST, Foreground
from vision.state.colours import Colours, colour_gaps, colours_for
from vision.state.observation import NEWCOMER, BoardObservation

SAME_PLACE_MM = 9.0
NUDGE_MM = 2.0  # a smaller shift between two readings is noise, and the disc keeps its place
SLID_MM = 60.0  # a disc that a hand moved this little keeps its id
ALIKE = 22.0  # the most that one disc's colour changes between two readings
HELD_MM = 20.0  # a new disc this near to a hand may still be in it
CONFIRMS = 0.2  # the score that vouches for a disc that is known to lie there
MOST_OVERLOOKED = 2  # readings, after which a disc that was never seen to move was only a mark
FRINGE_MM = 6.0  # a hand this near to a disc changes its look
CHANGED_SHARE = 0.55  # of a disc's contrast, by which its place must change before it has left


@dataclass(frozen=True)
class TrackedDisc:
    """A disc, and how it looks where it lies."""

    disc: Disc
    lab: Array | None
    radius_mm: float
    contrast: Array | None = None
    texture: Array | None = None
    placed: bool = True  # a hand put it here, and not a shot
    overlooked: int = 0  # readings in a row that had it in view and didn't find it
    score: float = 1.0  # when it was last found in a new place


def in_view(pieces: Sequence[TrackedDisc], seen: Foreground) -> Array:
    return seen.from_hands_mm([piece.disc.at_mm for piece in pieces]) > [p.radius_mm + FRINGE_MM for p in pieces]


def disturbed(pieces: Sequence[TrackedDisc], seen: Foreground) -> Array:
    """Whether each piece's place is in view, and no longer looks as it did."""
    if not pieces:
        return np.zeros(0, bool)
    places = np.array([piece.disc.at_mm for piece in pieces])
    was = np.reshape([np.zeros(3) if piece.contrast is None else piece.contrast for piece in pieces], (-1, 3))
    change = lengths(seen.contrast(places) - was)
    least = np.maximum(CHANGED_SHARE * lengths(was), FAINTEST)
    return (change > least) & in_view(pieces, seen)


class BoardState:
    def __init__(self, colours: Colours, pieces: Sequence[TrackedDisc], first_id: int) -> None:
        self.colours, self.pieces = colours, list(pieces)
        self._contrasts: dict[Colour, float] = {}
        self.ids = itertools.count(first_id)

    @classmethod
    def resumed(cls, board: Board, log: Sequence[Observation]) -> "BoardState":
        """The table as a log left it."""
        palette = next((entry.colours for entry in reversed(log) if isinstance(entry, Palette)), ())
        boards = [e.after if isinstance(e, Shot) else e.discs for e in log if isinstance(e, Shot | Settled)]
        shot_discs = [entry.disc for entry in log if isinstance(entry, Shot)]
        colours = colours_for(board, palette)
        pieces = [
            TrackedDisc(disc, colours.looks.get(disc.colour), board.disc_radius_mm, placed=False)
            for disc in (boards[-1] if boards else ())
        ]
        return cls(colours, pieces, 1 + max((disc.id for disc in itertools.chain(shot_discs, *boards)), default=0))

    def forget_places(self) -> None:
        """The view has changed, and the board may have turned in it."""
        self.pieces = []
        self.colours.forget_seats()

    @property
    def faintest_contrast(self) -> float:
        """Of any set against this board; none until two sets are known."""
        return min(self._contrasts.values()) if len(self._contrasts) > 1 else 0.0

    def places_mm(self) -> Array:
        return np.reshape([piece.disc.at_mm for piece in self.pieces], (-1, 2))

    def settle(self, reading: BoardObservation, lined_up: Sighting | None = None) -> None:
        """Bring the pieces into line with a reading between shots. `lined_up` is a disc about to be shot."""
        sightings = [s for s in reading.sightings if s is not lined_up]
        pieces = [p for p in self.pieces if not lined_up or dist(p.disc.at_mm, lined_up.at_mm) > SAME_PLACE_MM]
        owners, unfound = self._recognise(pieces, sightings, reading)
        known = [piece.disc.colour if piece else None for piece in owners.values()]
        colours = self.colours.sort([sightings[column] for column in owners], known, reading.surface_lab)
        found = [
            self._placed(piece, sightings[column], colour, reading)
            for (column, piece), colour in zip(owners.items(), colours, strict=True)
        ]
        self.pieces = _within_a_set(_with_one_queen(sorted(found + unfound, key=lambda piece: piece.disc.id)))

    def _recognise(
        self, pieces: list[TrackedDisc], sightings: list[Sighting], reading: BoardObservation
    ) -> tuple[dict[int, TrackedDisc | None], list[TrackedDisc]]:
        """The piece, if it is no new one, of each sighting that is believed; and the pieces that stay without one."""
        places = [piece.disc.at_mm for piece in pieces]
        gaps_mm = distances(places, [each.at_mm for each in sightings])
        unlike = colour_gaps([piece.lab for piece in pieces], [each.even_lab for each in sightings]) > ALIKE
        changed, covered = disturbed(pieces, reading.seen), reading.hides(places, SAME_PLACE_MM)
        opening = is_opening(places, reading.seen.rectifier.fit.board.disc_radius_mm)
        stays = covered | (
            np.array([_is_vouched_for(piece, reading.seen, opening) for piece in pieces], bool) & ~changed
        )
        pairs = pair_up(np.where(unlike & changed[:, None], np.inf, gaps_mm), SAME_PLACE_MM)
        found = {row: column for row, column in pairs if stays[row] or sightings[column].score > CONFIRMS}
        rest = [row for row in range(len(pieces)) if row not in found]
        unfound = [_unfound(pieces[row], bool(covered[row])) for row in rest if stays[row]]
        lost, fresh = [row for row in rest if not stays[row]], self._fresh(reading, sightings, unfound, found.values())
        reach_mm = np.array([SLID_MM if pieces[row].disc.seen else 4 * SLID_MM for row in lost])[:, None]
        slid = pair_up(np.where(unlike, np.inf, gaps_mm)[np.ix_(lost, fresh)], reach_mm)
        found |= {lost[row]: fresh[column] for row, column in slid}
        return dict.fromkeys(fresh) | {column: pieces[row] for row, column in found.items()}, unfound

    def remember_looks(self, seen: Foreground) -> None:
        """Note how each piece in view stands out from the background as it now is."""
        places = self.places_mm()
        self.pieces = [
            replace(piece, contrast=contrast, texture=texture)
            if clear_mm > piece.radius_mm or piece.contrast is None
            else piece
            for piece, contrast, texture, clear_mm in zip(
                self.pieces, seen.contrast(places), seen.texture(places), seen.from_hands_mm(places), strict=True
            )
        ]

        sizes: dict[Colour, list[float]] = defaultdict(list)
        for piece in self.pieces:
            sizes[piece.disc.colour] += [] if piece.contrast is None else [float(lengths(piece.contrast))]
        self._contrasts |= {colour: min(each) for colour, each in sizes.items() if each}

    def _fresh(
        self, reading: BoardObservation, sightings: list[Sighting], kept: list[TrackedDisc], taken: Collection[int]
    ) -> list[int]:
        places = [s.at_mm for s in sightings]
        held = reading.hides(places, 2 * HELD_MM)
        room_mm = distances(places, [p.disc.at_mm for p in kept if p.disc.seen]).min(axis=1, initial=np.inf)
        likely = [s.score > NEWCOMER and self.colours.may_be_a_disc(s) for s in sightings]
        return [
            index
            for index, s in enumerate(sightings)
            if index not in taken and likely[index] and not held[index] and room_mm[index] > 1.5 * s.radius_mm
        ]

    def _placed(
        self, piece: TrackedDisc | None, sighting: Sighting, colour: Colour, reading: BoardObservation
    ) -> TrackedDisc:
        now = piece_at(piece.disc.id if piece else next(self.ids), colour, sighting, reading)
        if piece is None:
            return now
        overlooked = (
            0 if sighting.score > CONFIRMS else piece.overlooked + (not reading.hides(sighting.at_mm, HELD_MM)[0])
        )
        noise_mm = NUDGE_MM + 2 * hypot(sighting.error_mm, piece.disc.error_mm)
        if reading.hides(sighting.at_mm, HELD_MM)[0] or dist(piece.disc.at_mm, sighting.at_mm) < noise_mm:
            disc = now.disc if not piece.disc.seen and piece.disc.error_mm > NUDGE_MM else piece.disc
            return replace(piece, disc=replace(disc, colour=colour, seen=True), overlooked=overlooked)
        return replace(now, placed=piece.disc.seen or piece.placed)


def _with_one_queen(pieces: list[TrackedDisc]) -> list[TrackedDisc]:
    """Any other is red print. She is the one that is best seen, or that a stroke moved."""
    queens = [piece for piece in pieces if piece.disc.colour is Colour.QUEEN and piece.disc.seen]
    marks = {piece.disc.id for piece in sorted(queens, key=lambda piece: (piece.overlooked, piece.placed))[1:]}
    return [piece for piece in pieces if piece.disc.id not in marks]


def _within_a_set(pieces: list[TrackedDisc]) -> list[TrackedDisc]:
    """With more coins than a set has, the most doubtful of those that no stroke has moved are print."""
    coins = [piece for piece in pieces if piece.disc.colour in (Colour.WHITE, Colour.BLACK, Colour.QUEEN)]
    suspects = sorted((p for p in coins if p.placed and p.score < NEAR_CERTAIN), key=lambda piece: piece.score)
    marks = {piece.disc.id for piece in suspects[: max(0, len(coins) - FULL_SET)]}
    return [piece for piece in pieces if piece.disc.id not in marks]


def _is_vouched_for(piece: TrackedDisc, seen: Foreground, opening: bool) -> bool:
    """Whether a piece stays though the finder overlooks it: by its contrast or, if that is faint, by its texture."""
    only_a_mark = piece.placed and piece.overlooked >= MOST_OVERLOOKED
    if not piece.disc.seen or (only_a_mark and not opening):
        return False
    if piece.contrast is not None and lengths(piece.contrast) > 2 * FAINTEST:
        return True
    return piece.texture is not None and bool(seen.keeps(piece.texture, np.array([piece.disc.at_mm]))[0])


def _unfound(piece: TrackedDisc, covered: bool) -> TrackedDisc:
    return replace(piece, disc=replace(piece.disc, seen=not covered), overlooked=piece.overlooked + (not covered))


def piece_at(disc_id: int, colour: Colour, sighting: Sighting, reading: BoardObservation) -> TrackedDisc:
    error_mm = hypot(sighting.error_mm, reading.seen.rectifier.fit.error_mm)
    x, y = sighting.at_mm
    disc = Disc(disc_id, colour, (round(x, 2), round(y, 2)), round(error_mm, 2))
    return TrackedDisc(disc, np.array(sighting.even_lab), sighting.radius_mm, score=sighting.score)
