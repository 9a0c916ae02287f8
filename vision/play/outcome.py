"""Reconciles the paths of a shot with the board that it left. Where they disagree, the board is believed."""

from dataclasses import dataclass, replace
from math import dist

import numpy as np

from calibration.camera import Array
from referee.board import CarromBoard, Colour, CrokinoleBoard
from referee.observed import Way
from vision.discs.found import LIKELY, Sighting
from vision.discs.sorting import STRIKER_SIZE
from vision.play.background import FAINTEST
from vision.play.colours import colour_gaps
from vision.play.exits import Fate, fates
from vision.play.pairing import distances, lengths, pair_up
from vision.play.places import on_starting_line
from vision.play.reading import Reading, is_down
from vision.play.scene import Moment, Scene
from vision.play.starts import Guess, Launch
from vision.play.table import HELD_MM, SAME_PLACE_MM, Piece, piece_at
from vision.play.tracks import JITTER_MM, LOST_S, Track, Tracker

# Costs, roughly the logarithm of the odds against:
LOST_TRACK_COST = 3.0  # a disc lies far from the end of its track
UNNOTICED_MOVE_COST = 4.0  # it moved, though its place never seemed to change
WRONG_SIZE_COST = 4.0
MOST_COLOUR_COST = 9.0
COLOUR_STEP = 11.0  # the gap in colour that costs 1
LEFT_COST = 0.5  # it is missing, and its track ends at an exit
OVERLOOKED_COST = 2.0  # it is missing, and is hidden or still seems to lie where it did
VANISHED_COST = 7.0
MOST_SPARE_COST = 3.5  # a sure disc belongs to no track
SURE_SCORE = 0.97
ARRIVED_COST = 7.0  # and it came during the shot
MERE_MARK = 0.2  # the score under which a sighting counts only where a track leads to it
BLOB_SCORE = 0.4  # of a blob that may be a disc which the finder overlooks
NUDGED_MM = 24.0  # a disc can move this far and still cover much of its old place
MOST_BLOBS = 4  # that are tried in its place
FEWEST_SIGHTINGS = 3  # of a disc that was never seen at rest and hit nothing
LEAST_RUN_MM = 60.0
ACROSS_MM = 350.0


@dataclass(frozen=True)
class Outcome:
    """What lies where after a shot."""

    tracks: list[Track]  # up to the reading, and put right by it
    after: dict[int, Piece]  # by id
    fates: dict[int, Fate]
    extra: list[Sighting]  # discs that came from nowhere
    marks: list[Sighting]  # and what only looks like one
    guessed: int  # discs that were neither followed to their places nor plainly seen there

    @property
    def hidden(self) -> set[int]:
        """The discs that went under a hand, and have not come out."""
        return {disc for disc, fate in self.fates.items() if fate.exit is None}

    @property
    def riddles(self) -> int:
        """How much is not accounted for. A disc that is found only faintly counts half."""
        lost = sum(bool(fate.doubt) for fate in self.fates.values())
        return 2 * (len(self.extra) + len(self.hidden) + lost) + self.guessed


def came_to_nothing(launch: Launch, outcome: Outcome) -> bool:
    """Whether the supposed shot was only a disc being shifted into place, or a finger."""
    shot, *others = outcome.tracks
    struck = any(track.gone_mm > JITTER_MM for track in others)
    if launch.plainly_seen and struck:
        return False
    sunk = sum(bool(fate.exit and fate.exit.way is Way.HOLE) for fate in outcome.fates.values())
    one_more = len(outcome.after) + len(outcome.extra) + sunk > len(others)
    carrom = isinstance(launch.reading.seen.glancer.fit.board, CarromBoard)
    crossed = shot.free_run_mm > (LEAST_RUN_MM if struck else ACROSS_MM)
    if (launch.guess is Guess.BY_HAND or not launch.aimed) and not (struck if carrom else one_more or crossed):
        return True
    if launch.unplaced or (launch.guess and not struck and len(shot.points) <= FEWEST_SIGHTINGS):
        return True
    stopped = outcome.after.get(shot.piece.disc.id)
    places = [point[1:] for point in shot.points] + ([stopped.disc.at_mm] if stopped else [])
    went_mm = distances(places, shot.piece.disc.at_mm).max()
    return bool(went_mm < LEAST_RUN_MM or (shot.free_run_mm < LEAST_RUN_MM and not one_more))


def reconcile(scene: Scene, launch: Launch, tracker: Tracker, moment: Moment, reading: Reading) -> Outcome:
    tracks = [track.copy() for track in tracker.tracks]
    sightings = _standing(scene, tracks, moment, reading)
    spare = np.array([np.log(s.score / (1.001 - s.score)) for s in sightings]).clip(-2, MOST_SPARE_COST)
    arrived = _arrived(launch, tracks, sightings, reading)
    spare += ARRIVED_COST * (arrived & (spare > 0))
    missing = np.array([_missing_cost(track, reading) for track in tracks])
    found = dict(pair_up(_costs(scene, tracks, sightings), missing[:, None] + spare))
    guessed = sum(
        sightings[column].score < LIKELY and dist(tracks[row].at_mm, sightings[column].at_mm) > NUDGED_MM
        for row, column in found.items()
    )
    for row, column in found.items():
        gaps_mm = distances(sightings[column].at_mm, [track.at_mm for track in tracks])[0]
        if gaps_mm[row] > 2 * JITTER_MM and gaps_mm.min() < JITTER_MM:
            tracks[row].swap_ends(tracks[int(gaps_mm.argmin())])
    after, gone = {}, []
    for row, track in enumerate(tracks):
        was = track.piece
        if row in found:
            now = piece_at(was.disc.id, was.disc.colour, sightings[found[row]], reading)
            if not track.loose and reading.hides(was.disc.at_mm, was.radius_mm + HELD_MM / 2)[0]:
                now = was  # fingers beside a disc bend its reading
            after[was.disc.id] = replace(now, placed=was.placed and not track.loose)
        elif track.loose:
            gone.append(track)
        else:
            hidden = reading.hides(was.disc.at_mm, SAME_PLACE_MM)[0]
            after[was.disc.id] = replace(was, disc=replace(was.disc, seen=not hidden))
    spares = [(s, arrived[column]) for column, s in enumerate(sightings) if column not in found.values()]
    # Where the bare surface has never been seen, a disc too many is print that the shot has uncovered.
    marks = [s for s, is_new in spares if not is_new and not scene.background.learned(s.at_mm)[0]]
    likely = (s for s, _ in spares if s.score > LIKELY and scene.table.colours.may_be_a_disc(s))
    extra = [s for s in likely if s not in marks and not reading.hides(s.at_mm, HELD_MM)[0]]
    standing_mm = np.reshape([*(p.disc.at_mm for p in after.values()), *(s.at_mm for s in extra)], (-1, 2))
    ends = zip(gone, fates(gone, reading, standing_mm, tracker.strays_mm), strict=True)
    return Outcome(tracks, after, {track.piece.disc.id: fate for track, fate in ends}, extra, marks, guessed)


def _standing(scene: Scene, tracks: list[Track], moment: Moment, reading: Reading) -> list[Sighting]:
    """The discs that may be on the surface: those that the finder sees and, if they are too few, blobs."""
    ends_mm = np.array([track.at_mm for track in tracks])
    sightings = [
        s
        for s in reading.sightings
        if not _may_be_in_hand(s, reading) or distances(s.at_mm, ends_mm).min() < 2 * JITTER_MM
    ]
    seen_mm = [s.at_mm for s in (*sightings, reading.in_hole) if s]
    staying = [
        track for track in tracks if not (track.loose and track.way_out(scene.fit.board) and track.seen_t < moment.t)
    ]
    overlooked = [
        t for t in staying if t.loose and distances(t.at_mm, seen_mm).min(initial=np.inf) > 1.5 * t.piece.radius_mm
    ]
    followed = [t.at_mm for t in overlooked if moment.t - t.seen_t < LOST_S and not t.faded]
    too_few = sum(s.score > LIKELY for s in sightings) < len(staying) and bool(overlooked)
    strongest = reading.seen.blobs_mm[np.argsort(-lengths(reading.seen.blob_contrasts))]
    spare = MOST_BLOBS
    for at_mm in (*followed, *(strongest if too_few else ())):
        bare = distances(at_mm, seen_mm).min(initial=np.inf) > 1.5 * scene.fit.board.disc_radius_mm
        if spare and bare and scene.background.learned(at_mm)[0] and not reading.hides(at_mm, HELD_MM)[0]:
            sightings.append(scene.sight(moment, at_mm, BLOB_SCORE))
            seen_mm, spare = [*seen_mm, sightings[-1].at_mm], spare - 1
    return [s for s in sightings if not is_down(scene.fit, s)]


def _may_be_in_hand(sighting: Sighting, reading: Reading) -> bool:
    """The next player may already be lining up."""
    board = reading.seen.glancer.fit.board
    on_line = isinstance(board, CrokinoleBoard) and on_starting_line(board, np.array(sighting.at_mm))
    return bool(on_line or reading.hides(sighting.at_mm, HELD_MM)[0])


def _arrived(launch: Launch, tracks: list[Track], sightings: list[Sighting], reading: Reading) -> Array:
    """Whether each sighting lies where there was no disc before the shot, and where the picture has changed."""
    places, sample = np.reshape([s.at_mm for s in sightings], (-1, 2)), reading.seen.glancer.sample
    changed = lengths(sample(reading.seen.evened - launch.reading.seen.evened, places)) > FAINTEST
    vacant = distances(places, [track.piece.disc.at_mm for track in tracks]).min(axis=1) > SAME_PLACE_MM
    beyond_doubt = np.array([s.score > SURE_SCORE for s in sightings], bool)
    return changed & (vacant | beyond_doubt) & ~reading.hides(places, HELD_MM)


def _costs(scene: Scene, tracks: list[Track], sightings: list[Sighting]) -> Array:
    board, colours = scene.fit.board, scene.table.colours
    gaps_mm = distances([track.at_mm for track in tracks], [s.at_mm for s in sightings])
    costs = np.minimum((gaps_mm / JITTER_MM) ** 2 / 2, 1) + (LOST_TRACK_COST - 1) * np.tanh(gaps_mm / 150)
    costs += UNNOTICED_MOVE_COST * (~np.array([track.loose for track in tracks])[:, None] & (gaps_mm > NUDGED_MM))
    labs = [s.even_lab for s in sightings]
    own = colour_gaps([track.piece.lab for track in tracks], labs)
    usual = colour_gaps([colours.looks.get(t.piece.disc.colour, t.piece.lab) for t in tracks], labs)
    unlike = (np.minimum(own, usual) / COLOUR_STEP) ** 2
    unlike[0] /= 2  # fingers shade a disc that is lined up
    if isinstance(board, CarromBoard):
        large = np.array([s.radius_mm > STRIKER_SIZE * board.disc_radius_mm for s in sightings], bool)
        measured = np.array([s.score != BLOB_SCORE for s in sightings], bool)
        costs += (
            WRONG_SIZE_COST
            * measured
            * (np.array([t.piece.disc.colour is Colour.STRIKER for t in tracks])[:, None] != large)
        )
    costs[(gaps_mm > NUDGED_MM) & np.array([s.score < MERE_MARK for s in sightings], bool)] = np.inf
    return costs + np.minimum(unlike, MOST_COLOUR_COST)


def _missing_cost(track: Track, reading: Reading) -> float:
    if not track.loose and distances(track.at_mm, [s.at_mm for s in reading.sightings]).min(initial=np.inf) < NUDGED_MM:
        return VANISHED_COST + LOST_TRACK_COST
    if track.loose and track.way_out(reading.seen.glancer.fit.board):
        return LEFT_COST
    return VANISHED_COST if track.loose and not reading.hides(track.at_mm, HELD_MM)[0] else OVERLOOKED_COST
