"""What each piece is really doing at a moment, for training and fitting."""

from dataclasses import dataclass
from enum import StrEnum

from referee.analysis.physics.vectors import point, radius_mm
from referee.model.board import CarromBoard, Colour, Point
from tools.simulator.table import Table
from tools.simulator.track import Pose

MOMENT_S = 0.001  # over which a velocity is measured
TOUCH_MM = 15.0  # from a piece's rim to the middle of a fingertip


class Motion(StrEnum):
    AT_REST = "at rest"  # on the surface
    SLIDING = "sliding"  # or rolling, by itself: in a shot, in a practice flick, or after a push
    HELD = "held"  # carried or pushed by a hand, on the board or off it
    OFF = "off"  # in sight, but in the hole, the ditch or a pocket, or on the frame or the table


@dataclass(frozen=True)
class PieceState:
    id: int
    colour: Colour
    at_mm: Point
    height_mm: float  # of its underside, above the surface
    velocity_mm_s: Point
    motion: Motion
    touched: bool  # a fingertip is at it, whether or not it moves


def states_at(table: Table, t: float) -> list[PieceState]:
    """Each piece that is drawn at `t`. One that has been taken away, or has sunk from sight, is left out."""
    fingertips = [hand.pose(t).at for hand in table.hands]
    states = []
    for disc, track in table.tracks.items():
        if not track.shows(t):
            continue
        pose, colour = track.pose(t), table.colours[disc]
        velocity = (track.pose(t + MOMENT_S).at - pose.at) / MOMENT_S
        touched = min(abs(tip - pose.at) for tip in fingertips) < radius_mm(table.board, colour) + TOUCH_MM
        if any(began <= t < ended for began, ended in table.held[disc]):
            motion = Motion.HELD
        elif _is_off(table, pose):
            motion = Motion.OFF
        elif velocity:
            motion = Motion.SLIDING
        else:
            motion = Motion.HELD if pose.height_mm > 0 else Motion.AT_REST
        states.append(PieceState(disc, colour, point(pose.at), pose.height_mm, point(velocity), motion, touched))
    return states


def _is_off(table: Table, pose: Pose) -> bool:
    out_mm = max(map(abs, point(pose.at))) if isinstance(table.board, CarromBoard) else abs(pose.at)
    return pose.height_mm < 0 or out_mm > table.board.edge_mm
