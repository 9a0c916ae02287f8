"""Where and when the motion may have started: at a disc that was seen lined up, or at the fingers that hid one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from math import atan2, degrees, dist, hypot

import numpy as np

from calibration.camera import Array
from referee.board import CarromBoard, Colour, CrokinoleBoard, Disc, Point
from vision.detection.found import LIKELY, Sighting
from vision.detection.inputs import beyond_edge_mm
from vision.detection.sorting import STRIKER_SIZE
from vision.geometry import distances, lengths
from vision.motion.background import FAINTEST
from vision.play.movers import PASSING_MM, movers, strangers
from vision.play.places import on_base, on_starting_line
from vision.play.tracks import FASTEST_MM_S
from vision.scene import BufferedFrame, Scene
from vision.state.board import SAME_PLACE_MM, TrackedDisc, piece_at
from vision.state.observation import BoardObservation

SURE_SCORE = 0.85
HELD_S = 0.1  # the shortest rest of a lined-up disc
LEFT_SHARE = 0.25  # of its contrast, by which a lined-up disc's place changes even if a finger takes it
STEPS_S = (0.025, 0.055)  # between the frames that give a speed: for a fast disc, and for a slow one
SWERVE = 0.4  # of a step, by which a straight run may be out
SLOWEST_MM_S = 150.0
LONGEST_HIDDEN_S = 0.45
FINGERS_MM = 70.0  # from a disc to the middle of the fingers that flick it
ARM_MM = 260.0


class Guess(float, Enum):
    """How a start that was not seen was placed, and its error in millimetres."""

    BY_PATH = 12.0
    BY_HAND = 30.0


@dataclass(frozen=True)
class Launch:
    t: float
    piece: TrackedDisc  # the shot disc where it started; its id and colour come later
    aim: BufferedFrame
    reading: BoardObservation  # of the aim
    lined_up: Sighting | None = None
    guess: Guess | None = None
    aimed: bool = True  # a hand kept still at it first
    unplaced: bool = False  # the striker lay where the last stroke left it: unless it moves a piece, it was passed on

    @property
    def likely_seen(self) -> bool:
        return self.lined_up is not None and self.lined_up.score > LIKELY

    @property
    def plainly_seen(self) -> bool:
        return self.lined_up is not None and self.lined_up.score > SURE_SCORE

    @property
    def bearing_deg(self) -> float:
        """Where the shooter sits: from the start, and from where the arm crosses the edge when that can't tell."""
        rectifier, start_mm = self.reading.seen.rectifier, self.piece.disc.at_mm
        grid_mm, board = rectifier.grid.grid_mm, rectifier.fit.board
        arm_mm = grid_mm[self.reading.hidden & (beyond_edge_mm(board, grid_mm) > -FINGERS_MM / 2)]
        gaps_mm = distances(arm_mm, start_mm)[:, 0]
        arm_mm = arm_mm[gaps_mm < gaps_mm.min(initial=np.inf) + FINGERS_MM]
        x, y = arm_mm.mean(axis=0) if len(arm_mm) else start_mm
        if isinstance(board, CrokinoleBoard):
            x, y = np.add((x, y), start_mm) if dist((x, y), start_mm) < ARM_MM else start_mm
            return round(degrees(atan2(y, x)) % 360, 1)
        x, y = start_mm if on_base(board, start_mm) else (x, y)
        return round(degrees(atan2(y, x)) / 90) % 4 * 90.0


def from_lined_up(scene: Scene, aim: BufferedFrame, onset: BufferedFrame) -> list[Launch]:
    """The discs that the finder saw at rest, and that left just before the motion; the first to leave first."""
    reading, launches = scene.read(aim), []
    for sighting in sorted(reading.sightings, key=lambda each: -each.score):
        at_mm = sighting.at_mm
        if not _may_be_shot(scene, sighting, aim.t) or (t := _departure_t(scene, aim, at_mm)) is None:
            continue
        first = next((m for m in scene.since(t) if m.t >= onset.t and len(movers(scene, m))), None)
        if first and distances(at_mm, movers(scene, first)).min() < FASTEST_MM_S * (first.t - t) + FINGERS_MM / 2:
            piece = replace(piece_at(-1, Colour.STRIKER, sighting, reading), contrast=_face(scene, aim, at_mm))
            launches.append(Launch(t, piece, aim, reading, sighting, unplaced=_left_by_a_shot(scene, at_mm, aim.t)))
    return sorted(launches, key=lambda each: each.t)


def from_path(scene: Scene, aims: list[BufferedFrame], onset: BufferedFrame) -> Iterator[Launch]:
    """Straight runs of blobs, followed back to a hand at a shooting position. `aims` has the latest first."""
    board, ages_s = scene.fit.board, np.linspace(0, LONGEST_HIDDEN_S, 300)
    for first_mm, velocity in _runs(scene, onset):
        places = first_mm - ages_s[:, None] * velocity
        at_hand = on_starting_line(board, places) & scene.read(aims[0]).hides(places, 2 * board.disc_radius_mm)
        if at_hand.any():
            t = onset.t - float(ages_s[at_hand].mean())
            aim = next((aim for aim in aims if aim.t <= t), aims[-1])
            yield _guessed(scene, max(t, aim.t), places[at_hand].mean(axis=0), aim, Guess.BY_PATH)


def from_hand(scene: Scene, aim: BufferedFrame, onset: BufferedFrame) -> Iterator[Launch]:
    """The shooting position under a hand that is nearest to the first motion."""
    places = scene.grid_mm[scene.read(aim).hidden & on_starting_line(scene.fit.board, scene.grid_mm)]
    gaps_mm = distances(places, movers(scene, onset)).min(axis=1, initial=np.inf)
    if gaps_mm.min(initial=np.inf) < ARM_MM:
        x, y = at_mm = places[gaps_mm < gaps_mm.min() + FINGERS_MM / 4].mean(axis=0)
        if (t := _departure_t(scene, aim, (x, y))) is not None and t <= onset.t:
            yield _guessed(scene, t, at_mm, aim, Guess.BY_HAND)


def _runs(scene: Scene, onset: BufferedFrame) -> Iterator[tuple[Array, Array]]:
    """The first movers that go on in a straight line, with their velocities."""
    for step_s in STEPS_S:
        second = next(iter(scene.since(onset.t + step_s)), onset)
        third = next(iter(scene.since(second.t + step_s)), scene.recent[-1])
        if not onset.t < second.t < third.t:
            continue
        for first_mm in movers(scene, onset):
            for second_mm in strangers(scene.seen(second), scene.table.places_mm()):
                velocity = (second_mm - first_mm) / (second.t - onset.t)
                miss_mm = distances(second_mm + velocity * (third.t - second.t), scene.seen(third).blobs_mm)
                straight = miss_mm.min(initial=np.inf) < PASSING_MM + SWERVE * dist(first_mm, second_mm)
                if straight and SLOWEST_MM_S < lengths(velocity) < FASTEST_MM_S:
                    yield first_mm, velocity


def _guessed(scene: Scene, t: float, at_mm: Array, aim: BufferedFrame, guess: Guess) -> Launch:
    board, (x, y) = scene.fit.board, at_mm.round(1).tolist()
    radius_mm = board.striker_radius_mm if isinstance(board, CarromBoard) else board.disc_radius_mm
    piece = TrackedDisc(Disc(-1, Colour.STRIKER, (x, y), guess.value, seen=False), None, radius_mm)
    left = (p for p in scene.pieces_at(aim.t) if p.disc.colour is Colour.STRIKER and not p.placed)
    unplaced = any(dist(striker.disc.at_mm, (x, y)) < FINGERS_MM for striker in left)
    return Launch(t, piece, aim, scene.read(aim), guess=guess, unplaced=unplaced)


def _may_be_shot(scene: Scene, sighting: Sighting, t: float) -> bool:
    board, at_mm = scene.fit.board, sighting.at_mm
    if isinstance(board, CrokinoleBoard):
        innermost_mm = board.rings_mm[0 if sighting.score > SURE_SCORE else 1]
        return hypot(*at_mm) > innermost_mm and not _left_by_a_shot(scene, at_mm, t)
    coins = (piece for piece in scene.table.pieces if piece.disc.colour is not Colour.STRIKER)
    is_coin = any(dist(coin.disc.at_mm, at_mm) < SAME_PLACE_MM for coin in coins)
    return sighting.radius_mm > STRIKER_SIZE * board.disc_radius_mm or (not is_coin and bool(on_base(board, at_mm)))


def _left_by_a_shot(scene: Scene, at_mm: Point, t: float) -> bool:
    return any(not piece.placed and dist(piece.disc.at_mm, at_mm) < SAME_PLACE_MM for piece in scene.pieces_at(t))


def _face(scene: Scene, moment: BufferedFrame, at_mm: Point) -> Array:
    seen = scene.seen(moment)
    return seen.rectifier.sample(seen.smooth, at_mm)


def _departure_t(scene: Scene, aim: BufferedFrame, at_mm: Point) -> float | None:
    """The last time that something lay at this place, if it had come to rest there and has now left."""
    resting, moments = _face(scene, aim, at_mm), [aim, *scene.since(aim.t)]
    changes = lengths([_face(scene, moment, at_mm) - resting for moment in moments])
    fidget = lengths(_face(scene, scene.at(aim.t - HELD_S), at_mm) - resting)
    if changes.max() <= max(LEFT_SHARE * lengths(resting), FAINTEST) or fidget > changes.max() / 2:
        return None
    return moments[int(np.argmax(changes > changes.max() / 2)) - 1].t
