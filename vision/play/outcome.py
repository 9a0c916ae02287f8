"""Reconciles the paths of a shot with the board that it left. Where they disagree, the board is believed."""

from dataclasses import dataclass, replace
from math import dist

import numpy as np

from calibration.camera import Array
from referee.board import CarromBoard
from referee.observed import Way
from vision.detection.found import LIKELY, Sighting
from vision.geometry import distances
from vision.play.exits import Fate, fates
from vision.play.matching import NUDGED_MM, match
from vision.play.places import is_setting_up
from vision.play.starts import SURE_SCORE, Guess, Launch
from vision.play.tracks import JITTER_MM, Track, Tracker
from vision.scene import BufferedFrame, Scene
from vision.state.board import HELD_MM, SAME_PLACE_MM, TrackedDisc, piece_at
from vision.state.observation import NEWCOMER, BoardObservation

LEAST_RUN_MM = 60.0  # a disc that goes less far was being shifted into place
ACROSS_MM = 350.0  # no finger or shadow runs this far by itself
FEWEST_SIGHTINGS = 3  # of a disc that was never seen at rest and hit nothing


@dataclass(frozen=True)
class Outcome:
    """What lies where after a shot."""

    tracks: list[Track]  # up to the reading, and put right by it
    after: dict[int, TrackedDisc]  # by id
    fates: dict[int, Fate]  # of the others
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


def reconcile(
    scene: Scene, launch: Launch, tracker: Tracker, moment: BufferedFrame, reading: BoardObservation
) -> Outcome:
    tracks = [track.copy() for track in tracker.tracks]
    for track in tracks:
        if not track.loose and _slipped_away(np.array([track.piece.disc.at_mm]), launch.reading, reading):
            track.loose = track.faded = True
    matching = match(scene, tracks, moment, reading, launch.reading.seen)
    found = matching.found
    guessed = sum(s.score < LIKELY and dist(tracks[row].at_mm, s.at_mm) > NUDGED_MM for row, s in found.items())
    for row, sighting in found.items():
        gaps_mm = distances(sighting.at_mm, [track.at_mm for track in tracks])[0]
        if gaps_mm[row] > 2 * JITTER_MM and gaps_mm.min() < JITTER_MM:
            tracks[row].swap_ends(tracks[int(gaps_mm.argmin())])
    stopped = {track.piece.disc.id: _stopped(track, found.get(row), reading) for row, track in enumerate(tracks)}
    after = {disc: piece for disc, piece in stopped.items() if piece}
    gone = [track for track in tracks if track.piece.disc.id not in after]

    # Where the bare surface has never been seen, a disc too many is print that the shot has uncovered.
    marks = [each for each in matching.left_over if not scene.background.learned(each.at_mm)[0]]
    carrom = isinstance(scene.fit.board, CarromBoard)  # where a second striker may lie about
    coins = (s for s in matching.left_over if not (carrom and scene.table.colours.is_striker(s)))
    spare = (s for s in (*matching.arrived, *coins) if s.score > NEWCOMER and s not in marks)
    extra = [s for s in spare if scene.table.colours.may_be_a_disc(s) and not reading.hides(s.at_mm, HELD_MM)[0]]
    standing_mm = np.reshape([*(p.disc.at_mm for p in after.values()), *(s.at_mm for s in extra)], (-1, 2))
    ends = zip(gone, fates(gone, reading, standing_mm, tracker.strays_mm), strict=True)
    return Outcome(tracks, after, {track.piece.disc.id: fate for track, fate in ends}, extra, marks, guessed)


def came_to_nothing(launch: Launch, outcome: Outcome) -> bool:
    """Whether the supposed shot was only a disc being handled, or a finger. The poorer its start, the more it needs."""
    shot, *others = outcome.tracks
    struck = any(_was_struck(track, outcome) for track in others)
    if launch.plainly_seen and struck:
        return False
    sunk = sum(bool(fate.exit and fate.exit.way is Way.HOLE) for fate in outcome.fates.values())
    one_more = len(outcome.after) + len(outcome.extra) + sunk - outcome.guessed * (not launch.aimed) > len(others)
    board = launch.reading.seen.rectifier.fit.board
    carrom = isinstance(board, CarromBoard)
    crossed = shot.free_run_mm > (LEAST_RUN_MM if struck else ACROSS_MM)
    if (launch.guess is Guess.BY_HAND or not launch.aimed) and not (struck if carrom else one_more or crossed):
        return True
    faintly = len(shot.points) <= FEWEST_SIGHTINGS or (carrom and not crossed)
    if (launch.unplaced and not struck) or (not launch.plainly_seen and not struck and faintly):
        return True
    stopped = outcome.after.get(shot.piece.disc.id)
    places = [point[1:] for point in shot.points] + ([stopped.disc.at_mm] if stopped else [])
    if stopped and not struck and is_setting_up(board, np.array(places)):
        return True
    went_mm = distances(places, shot.piece.disc.at_mm).max()
    return bool(went_mm < LEAST_RUN_MM or (shot.free_run_mm < LEAST_RUN_MM and not one_more))


def _slipped_away(at_mm: Array, before: BoardObservation, after: BoardObservation) -> bool:
    """Whether the finder plainly saw a disc here and now sees none. One of the board's own colour leaves no blob."""
    was, now = (
        max((s.score for s in each.sightings if dist(s.at_mm, at_mm[0]) < NUDGED_MM), default=0)
        for each in (before, after)
    )
    if was < SURE_SCORE or now or after.hides(at_mm, HELD_MM)[0]:
        return False
    return not after.seen.keeps(before.seen.texture(at_mm), at_mm)[0]


def _was_struck(track: Track, outcome: Outcome) -> bool:
    """One that is gone must have been seen to go: a hand may have taken it."""
    now = outcome.after.get(track.piece.disc.id)
    return dist(now.disc.at_mm, track.piece.disc.at_mm) > SAME_PLACE_MM if now else track.free_run_mm > 0


def _stopped(track: Track, sighting: Sighting | None, reading: BoardObservation) -> TrackedDisc | None:
    """The piece as it now lies; None if it has left its place and is not to be seen."""
    was = track.piece
    if sighting is None:
        hidden = reading.hides(was.disc.at_mm, SAME_PLACE_MM)[0]
        return None if track.loose else replace(was, disc=replace(was.disc, seen=not hidden))
    if not track.loose and reading.hides(was.disc.at_mm, was.radius_mm + HELD_MM / 2)[0]:
        return was  # fingers beside a disc bend its reading
    return replace(piece_at(was.disc.id, was.disc.colour, sighting, reading), placed=was.placed and not track.loose)
