"""Tells a flick from everything else that sets a disc moving.

A flick starts from a disc at rest in a shooting position, under a hand that has been taking aim. A disc that is pushed
off, slid across or carried has no such rest, or starts from where the last shot left it.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import dist, hypot

import numpy as np

from referee.board import CarromBoard, CrokinoleBoard
from vision.geometry import lengths
from vision.motion.top_view import CELL_MM
from vision.play.movers import PASSING_S, first_motion, in_motion
from vision.play.places import near_shooting_line, on_base
from vision.play.starts import ARM_MM, FINGERS_MM, SLOWEST_MM_S, Guess, Launch, from_hand, from_lined_up, from_path
from vision.play.tracks import Tracker
from vision.scene import BufferedFrame, Scene
from vision.state.board import SAME_PLACE_MM

LOOK_BACK_S = (0.16, 0.4)  # from the first free motion to the aim; a slow disc takes long to get clear of the hand
MOST_TRIED = 8  # starts; a frame that offers more is noise
AIM_S = 0.2  # the shortest aim
FIDGET_SHARE = 0.45  # of a hand's difference from the background, which may change while it aims
FINGER_MM2 = 500.0
HAND_LOOK = 0.1  # the least by which a hand differs from the background
HAND_HEIGHT_MM = 80.0
BRISK_MM_S = 1000.0  # faster than a striker is slid to the next player
# The least cosine between a crokinole shot and the way to the centre: when all else says it is one, and otherwise.
SIDEWAYS, INWARD = -0.1, 0.3


def find_launch(scene: Scene, since_t: float) -> Launch | None:
    """The flick, if any, that explains the motion in the recent frames after `since_t`."""
    onset = first_motion(scene, since_t)
    tried = zip(range(MOST_TRIED), _starts(scene, onset) if onset else (), strict=False)
    launches = (replace(launch, aimed=_aimed(scene, launch)) for _, launch in tried)
    return next((launch for launch in launches if _is_flick(scene, launch)), None)


def _starts(scene: Scene, onset: BufferedFrame) -> Iterator[Launch]:
    """The best evidence first, so that an ordinary shot costs one reading."""
    aims = []
    for aim in (scene.at(onset.t - back_s) for back_s in LOOK_BACK_S):
        if in_motion(scene, aim):
            break
        aims.append(aim)
        yield from from_lined_up(scene, aim, onset)
    if aims:
        yield from from_path(scene, aims, onset)
        yield from from_hand(scene, aims[-1], onset)


def _is_flick(scene: Scene, launch: Launch) -> bool:
    board, start_mm, aimed = scene.fit.board, launch.piece.disc.at_mm, launch.aimed
    if not launch.plainly_seen and (_under_an_arm(launch) or (launch.guess and not aimed)):
        return False
    if launch.unplaced and isinstance(board, CarromBoard) and not on_base(board, start_mm):
        return False  # the striker is being fetched
    others = [piece for piece in scene.table.pieces if dist(piece.disc.at_mm, start_mm) > SAME_PLACE_MM]
    tracker = Tracker(launch.t, launch.piece, others, launch.reading.seen)
    for moment in scene.since(launch.t):
        tracker.step(scene.seen(moment))
    if not tracker.under_way:
        return False
    path = np.array(tracker.tracks[0].points)
    if len(path) < 2:  # straight into another disc, and never seen by itself
        near = any(track.gone_mm and dist(track.piece.disc.at_mm, start_mm) < ARM_MM for track in tracker.tracks[1:])
        return aimed and near and launch.guess is not Guess.BY_PATH
    runs_mm = path[1:, 1:] - start_mm
    speed = float((lengths(runs_mm) / (path[1:, 0] - launch.t)).max())
    if speed < SLOWEST_MM_S:
        return False
    if isinstance(board, CrokinoleBoard):
        run_mm = runs_mm[np.argmax(lengths(runs_mm) > 2 * board.disc_radius_mm)]
        inward = float(-run_mm @ start_mm) / (hypot(*run_mm) * hypot(*start_mm) + 1e-6)
        on_line = bool(near_shooting_line(board, start_mm))
        return (aimed or (on_line and launch.likely_seen)) and inward > (SIDEWAYS if aimed and on_line else INWARD)
    set_down = bool(on_base(board, start_mm)) and not launch.unplaced
    return aimed + set_down + (speed > BRISK_MM_S) >= 2 and (aimed or launch.plainly_seen)


def _under_an_arm(launch: Launch) -> bool:
    """Whether the start lies along an arm that reaches further in, and not at the fingertips."""
    camera, start_mm = launch.reading.seen.rectifier.fit.camera, launch.piece.disc.at_mm
    inward = -np.array(start_mm) / hypot(*start_mm)
    seems_ahead_mm = max(0.0, HAND_HEIGHT_MM * float(camera.lean(start_mm) @ inward))
    ahead_mm = start_mm + np.outer(np.linspace(0.4, 1, 4) * (ARM_MM / 2 + seems_ahead_mm), inward)
    return bool(launch.reading.hides(ahead_mm, FINGERS_MM / 2).all())


def _aimed(scene: Scene, launch: Launch) -> bool:
    """Whether a hand kept still at the disc before it left."""
    early, late = (scene.seen(scene.at(launch.t - back_s)) for back_s in (AIM_S + PASSING_S, PASSING_S))
    near = lengths(scene.grid_mm - launch.piece.disc.at_mm) < FINGERS_MM
    hand = near & (early.hands | late.hands | launch.reading.hidden) & ~scene.resting
    change, size = lengths(late.smooth[hand] - early.smooth[hand]).sum(), lengths(late.smooth[hand]).sum()
    was_there = hand.sum() * CELL_MM**2 > FINGER_MM2 and size > HAND_LOOK * hand.sum()
    return bool(was_there and change < FIDGET_SHARE * size)
