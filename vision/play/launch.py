"""Tells a flick from everything else that sets a disc moving.

A flick starts from a disc at rest in a shooting position, under a hand that has been taking aim. A disc that is pushed
off, slid across or carried has no such rest, or starts from where the last shot left it.
"""

from dataclasses import dataclass, replace
from math import atan2, degrees, dist, hypot

import numpy as np

from calibration.camera import Array
from referee.board import Board, CarromBoard, Colour, CrokinoleBoard, Disc, Point
from vision.discs.found import Sighting
from vision.discs.inputs import beyond_edge_mm
from vision.play.background import Difference
from vision.play.colours import CarromColours
from vision.play.glance import CELL_MM
from vision.play.pairing import distances, lengths
from vision.play.places import on_base, on_starting_line
from vision.play.reading import Reading
from vision.play.scene import Moment, Scene
from vision.play.table import SAME_PLACE_MM, Piece, piece_at
from vision.play.tracks import FASTEST_MM_S, Tracker

FREE_MM = 24.0  # from any hand: further than a disc at a fingertip
SLIDING_MM = 56.0  # on a base, where a finger that the background hides may be sliding the striker
PLAIN = 0.055  # the contrast of a blob that is worth a closer look; a key frame makes fainter ones
PASSING_S = 0.06  # a blob in motion is somewhere else this long before and after
STEP_S = 0.025  # the least between two frames that give a speed
PASSING_MM = 5.0
LOOK_BACK_S = (0.16, 0.4)  # from the first free motion to the aim; a slow disc takes long to get clear of the hand
AIM_S = 0.2  # the shortest rest before a flick
LEFT_SHARE = 0.25  # of its contrast, by which a lined-up disc's place changes even if a finger takes it
FIDGET_SHARE = 0.45  # of a hand's difference from the background, which may change while it aims
FINGER_MM2 = 500.0
REACH_MM = 70.0  # from a disc to the middle of the fingers that flick it
ARM_MM = 260.0
HAND_HEIGHT_MM = 80.0
SURE_SCORE = 0.85
SLOWEST_MM_S = 150.0
BRISK_MM_S = 1000.0  # faster than a striker is slid to the next player
GUESSED_START_MM = 12.0  # the error of a start that is worked back from the path


@dataclass(frozen=True)
class Launch:
    t: float
    piece: Piece  # the shot disc where it started; its colour is settled once it has stopped
    bearing_deg: float
    aim: Moment
    reading: Reading  # of the aim
    lined_up: Sighting | None
    unplaced: bool = False  # the striker lay where the last stroke left it: unless it moves a piece, it was passed on


def strangers(seen: Difference, known_mm: Array) -> Array:
    """The blobs, clear of any hand, that are no known disc."""
    unknown = distances(seen.blobs_mm, known_mm).min(axis=1, initial=np.inf) > SAME_PLACE_MM
    board = seen.glancer.fit.board
    on_surface = beyond_edge_mm(board, seen.blobs_mm) < -SAME_PLACE_MM
    if isinstance(board, CarromBoard):
        on_surface &= distances(seen.blobs_mm, board.pockets_mm).min(axis=1) > board.pocket_radius_mm + SAME_PLACE_MM
        unknown &= ~on_base(board, seen.blobs_mm) | (seen.from_hands_mm(seen.blobs_mm) > SLIDING_MM)
    unknown &= lengths(seen.blob_contrasts) > PLAIN
    return seen.blobs_mm[unknown & on_surface & (seen.blobs_clear_mm > FREE_MM)]


def movers(scene: Scene, moment: Moment) -> Array:
    """The strangers that are only passing."""
    blobs = strangers(scene.seen(moment), scene.table.places_mm())
    for offset_s in (-PASSING_S, PASSING_S):
        if len(blobs):
            others = scene.seen(scene.at(moment.t + offset_s)).blobs_mm
            blobs = blobs[distances(blobs, others).min(axis=1, initial=np.inf) > PASSING_MM]
    return blobs


def find_launch(scene: Scene, since_t: float) -> Launch | None:
    """The flick, if any, that explains the motion in the recent frames after `since_t`."""
    moments = [moment for moment in scene.since(since_t) if moment.t < scene.recent[-1].t - PASSING_S / 2]
    onset = next((moment for moment in moments if len(movers(scene, moment))), None)
    if onset is None:
        return None
    first_mm = movers(scene, onset)
    later = (movers(scene, moment) for moment in moments if moment.t > onset.t)
    if not any(distances(blobs_mm, first_mm).max(initial=0) > PASSING_MM for blobs_mm in later):
        return None  # noise, or print that showed between two fingers
    aims = []
    for back_s in LOOK_BACK_S:
        aim = scene.at(onset.t - back_s)
        if _in_motion(scene, aim):
            break
        aims.append((aim, scene.read(aim)))
        if launch := _from_lined_up(scene, *aims[-1], onset):
            return launch
    return _from_path(scene, *aims[0], onset) if aims else None


def _in_motion(scene: Scene, moment: Moment) -> bool:
    """Whether a disc was already on its way, well clear of fingers and their shadows."""
    passing = movers(scene, moment)
    clear_mm = np.minimum(scene.seen(moment).from_hands_mm(passing), -beyond_edge_mm(scene.fit.board, passing))
    return bool((clear_mm > REACH_MM).any())


def _from_lined_up(scene: Scene, aim: Moment, reading: Reading, onset: Moment) -> Launch | None:
    """A disc that the finder saw at rest, and that left just before the motion."""
    launches = []
    for sighting in reading.sightings:
        if not _may_be_shot(scene, sighting, aim.t) or (t := _departure_t(scene, aim, sighting.at_mm)) is None:
            continue
        soon = (moment for moment in scene.since(max(t, onset.t - 0.001)) if len(movers(scene, moment)))
        if (first := next(soon, None)) is None:
            continue
        reach_mm = FASTEST_MM_S * (first.t - t) + 2 * sighting.radius_mm
        if distances(sighting.at_mm, movers(scene, first)).min() < reach_mm:
            piece = replace(
                piece_at(-1, Colour.STRIKER, sighting, reading), contrast=_face(reading.seen, sighting.at_mm)
            )
            bearing_deg, unplaced = _bearing_deg(reading, sighting.at_mm), _left_by_a_shot(scene, sighting.at_mm, aim.t)
            launches.append(Launch(t, piece, bearing_deg, aim, reading, sighting, unplaced))
    launches.sort(key=lambda each: (round(each.t, 2), -(each.lined_up.score if each.lined_up else 0)))
    return next((launch for launch in launches if _is_flick(scene, launch)), None)


def _from_path(scene: Scene, aim: Moment, reading: Reading, onset: Moment) -> Launch | None:
    """Fingers hid the disc: follow a straight run of blobs back to a hand at a shooting position."""
    board = scene.fit.board
    second = next(iter(scene.since(onset.t + STEP_S)), onset)
    third = next(iter(scene.since(second.t + STEP_S)), second)
    if third is second:
        return None
    for first_mm in movers(scene, onset):
        for second_mm in strangers(scene.seen(second), scene.table.places_mm()):
            velocity = (second_mm - first_mm) / (second.t - onset.t)
            speed = float(lengths(velocity))
            due_mm = second_mm + velocity * (third.t - second.t)
            miss_mm = distances(due_mm, scene.seen(third).blobs_mm).min(initial=np.inf)
            if not SLOWEST_MM_S < speed < FASTEST_MM_S or miss_mm > PASSING_MM + 0.4 * dist(first_mm, second_mm):
                continue
            ages_s = np.linspace(0, onset.t - aim.t + LOOK_BACK_S[0], 200)
            places = first_mm - ages_s[:, None] * velocity
            at_hand = on_starting_line(board, places) & reading.hides(places, 2 * board.disc_radius_mm)
            if at_hand.any():
                x, y = places[at_hand].mean(axis=0).round(1).tolist()
                piece = Piece(Disc(-1, Colour.STRIKER, (x, y), GUESSED_START_MM, seen=False), None, _radius_mm(board))
                t = max(onset.t - float(ages_s[at_hand].mean()), aim.t)
                launch = Launch(t, piece, _bearing_deg(reading, (x, y)), aim, reading, None)
                if _is_flick(scene, launch):
                    return launch
    return None


def _may_be_shot(scene: Scene, sighting: Sighting, t: float) -> bool:
    board, colours = scene.fit.board, scene.table.colours
    if isinstance(board, CrokinoleBoard):
        innermost_mm = board.rings_mm[0 if sighting.score > SURE_SCORE else 1]
        return hypot(*sighting.at_mm) > innermost_mm and not _left_by_a_shot(scene, sighting.at_mm, t)
    coins = [p.disc.at_mm for p in scene.table.pieces if p.disc.colour is not Colour.STRIKER]
    is_coin = distances(sighting.at_mm, coins).min(initial=np.inf) < SAME_PLACE_MM
    assert isinstance(colours, CarromColours)
    return colours.is_striker(sighting) or (not is_coin and bool(on_base(board, sighting.at_mm)))


def _left_by_a_shot(scene: Scene, at_mm: Point, t: float) -> bool:
    return any(not piece.placed and dist(piece.disc.at_mm, at_mm) < SAME_PLACE_MM for piece in scene.pieces_at(t))


def _face(seen: Difference, at_mm: Point) -> Array:
    return seen.glancer.sample(seen.smooth, at_mm)


def _departure_t(scene: Scene, aim: Moment, at_mm: Point) -> float | None:
    """The last time that a disc lay at this place, if it had come to rest there and has now left."""
    resting = _face(scene.seen(aim), at_mm)
    moments = [aim, *scene.since(aim.t)]
    changes = lengths([_face(scene.seen(moment), at_mm) - resting for moment in moments])
    fidget = lengths(_face(scene.seen(scene.at(aim.t - AIM_S / 2)), at_mm) - resting)
    if changes.max() <= LEFT_SHARE * lengths(resting) or fidget > changes.max() / 2:
        return None
    return moments[int(np.argmax(changes > changes.max() / 2)) - 1].t


def _is_flick(scene: Scene, launch: Launch) -> bool:
    board, start_mm = scene.fit.board, np.array(launch.piece.disc.at_mm)
    others = [piece for piece in scene.table.pieces if dist(piece.disc.at_mm, start_mm) > SAME_PLACE_MM]
    tracker = Tracker(launch.t, launch.piece, others, launch.reading.seen)
    for moment in scene.since(launch.t):
        tracker.step(scene.seen(moment))
    path = np.array(tracker.tracks[0].points)
    aimed = _aimed(scene, launch)
    if not tracker.under_way:
        return False
    if len(path) < 2:  # straight into another disc, and never seen by itself
        near = any(t.gone_mm and dist(t.piece.disc.at_mm, start_mm) < ARM_MM for t in tracker.tracks[1:])
        return aimed and launch.lined_up is not None and near
    runs_mm = path[1:, 1:] - start_mm
    speed = float((lengths(runs_mm) / (path[1:, 0] - launch.t)).max())
    first_run_mm = runs_mm[np.argmax(lengths(runs_mm) > 2 * board.disc_radius_mm)]
    heading = first_run_mm / (lengths(first_run_mm) + 1e-6)
    if speed < SLOWEST_MM_S or (not plainly_seen(launch) and _under_an_arm(launch)):
        return False
    if isinstance(board, CrokinoleBoard):
        inward = -heading @ start_mm / lengths(start_mm)
        on_line = abs(hypot(*start_mm) - board.rings_mm[2]) < 2 * board.disc_radius_mm
        return (aimed + on_line + (launch.lined_up is not None) >= 2) and inward > (-0.1 if aimed and on_line else 0.3)
    set_down = bool(on_base(board, start_mm)) and not launch.unplaced
    return aimed + set_down + (speed > BRISK_MM_S) >= 2 and (aimed or plainly_seen(launch))


def plainly_seen(launch: Launch) -> bool:
    return launch.lined_up is not None and launch.lined_up.score > SURE_SCORE


def _under_an_arm(launch: Launch) -> bool:
    """Whether the start lies along an arm that reaches further in, and not at the fingertips."""
    glancer, start_mm = launch.reading.seen.glancer, launch.piece.disc.at_mm
    inward = -np.array(start_mm) / hypot(*start_mm)
    seems_ahead_mm = max(0.0, HAND_HEIGHT_MM * float(glancer.fit.camera.lean(start_mm) @ inward))
    ahead_mm = start_mm + np.outer(np.linspace(0.4, 1, 4) * (ARM_MM / 2 + seems_ahead_mm), inward)
    return bool(launch.reading.hides(ahead_mm, REACH_MM / 2).all())


def _aimed(scene: Scene, launch: Launch) -> bool:
    """Whether a hand kept still at the disc before it left."""
    early, late = (scene.seen(scene.at(launch.t - back_s)) for back_s in (AIM_S + PASSING_S, PASSING_S))
    near = lengths(late.glancer.grid.grid_mm - launch.piece.disc.at_mm) < REACH_MM
    hand = near & (early.hands | late.hands | launch.reading.hidden) & ~scene.resting
    change, size = (lengths(of[hand]).sum() for of in (late.smooth - early.smooth, late.smooth))
    return bool(change < FIDGET_SHARE * size and hand.sum() * CELL_MM**2 > FINGER_MM2)


def _bearing_deg(reading: Reading, start_mm: Point) -> float:
    """Where the shooter sits: from the start, and from where the arm crosses the edge when the start can't tell."""
    grid_mm, board = reading.seen.glancer.grid.grid_mm, reading.seen.glancer.fit.board
    arm_mm = grid_mm[reading.hidden & (beyond_edge_mm(board, grid_mm) > -REACH_MM / 2)]
    gaps_mm = distances(arm_mm, start_mm)[:, 0]
    arm_mm = arm_mm[gaps_mm < gaps_mm.min(initial=np.inf) + REACH_MM]
    x, y = arm_mm.mean(axis=0) if len(arm_mm) else start_mm
    if isinstance(board, CrokinoleBoard):
        x, y = np.add((x, y), start_mm) if dist((x, y), start_mm) < ARM_MM else start_mm
        return round(degrees(atan2(y, x)) % 360, 1)
    x, y = start_mm if on_base(board, start_mm) else (x, y)
    return round(degrees(atan2(y, x)) / 90) % 4 * 90.0


def _radius_mm(board: Board) -> float:
    return board.striker_radius_mm if isinstance(board, CarromBoard) else board.disc_radius_mm
