"""The shots that a player might mean to play, worked out by geometry alone."""

from cmath import rect
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import asin, cos, radians, sqrt
from typing import NamedTuple

from referee.analysis.physics.surface import PEG_RADIUS_MM, STRIKER_MASS, Surface
from referee.analysis.physics.vectors import distance_to_segment_mm, dot, place, radius_mm, turn_rad, unit
from referee.analysis.shots.situations import CarromSituation, CrokinoleSituation, Situation
from referee.model.board import CarromBoard, Disc
from referee.model.settings import Start

FINEST_CUT_RAD = radians(80)  # a finer one hardly moves the coin
WALLS = (1, 1j, -1, -1j)


class Aim(NamedTuple):
    start: complex
    heading: complex
    target: Disc | None  # None for the hole
    way: tuple[complex, ...]  # where the shot disc turns: at the frame if it banks, and where it meets the target
    onward: tuple[complex, ...] = ()  # where a coin turns: at the frame if it rebounds, and at its pocket
    cut_rad: float = 0.0  # between the striker's course and the coin's

    @property
    def run_mm(self) -> float:
        """From the start to the target."""
        return _length_mm(self.start, *self.way)

    @property
    def onward_mm(self) -> float:
        return _length_mm(place(self.target), *self.onward) if self.target else 0.0

    @property
    def rebounds(self) -> bool:
        return len(self.way) > 1 or len(self.onward) > 1


def legal_starts(situation: Situation, seat: complex, count: int) -> list[complex]:
    """Up to `count` free places, spread along the shooter's line. `seat` is a direction from the centre."""
    shares = [2 * step / (count - 1) - 1 for step in range(count)]
    if isinstance(situation, CarromSituation):
        inner_mm, outer_mm = situation.board.base_lines_mm
        depth_mm, radius = (inner_mm + outer_mm) / 2, situation.board.striker_radius_mm
        # Short of the base circles and the diagonals, where every rule set allows the striker.
        half_mm = min(situation.board.base_half_length_mm - (outer_mm - inner_mm) - radius, depth_mm - 2 * radius)
        starts = [seat * complex(depth_mm, share * half_mm) for share in shares]
    else:
        line_mm, radius = situation.board.rings_mm[2], situation.board.disc_radius_mm
        half_rad = radians(60 if situation.rules.sides == 3 else 45)
        if situation.rules.start is Start.OUTER_RING:  # the disc must lie wholly inside the quadrant
            half_rad -= asin(1.2 * radius / line_mm)
        starts = [seat * rect(line_mm, share * half_rad) for share in shares]
    reach_mm = radius + situation.board.disc_radius_mm + 1
    return [at for at in starts if all(abs(at - place(disc)) > reach_mm for disc in situation.discs)]


def crokinole_aims(situation: CrokinoleSituation, start: complex) -> list[Aim]:
    """Straight at each opposing disc, or with none in play at the hole."""
    aims = [Aim(start, unit(place(disc) - start), disc, (place(disc),)) for disc in situation.targets]
    return aims or [Aim(start, unit(-start), None, (0j,))]


def carrom_aims(
    board: CarromBoard, start: complex, targets: Iterable[Disc], frame_bounce: float | None = None
) -> Iterator[Aim]:
    """Each coin into each pocket. With the frame's bounce, also by way of one rebound of the striker or the coin."""
    touch_mm = board.disc_radius_mm + board.striker_radius_mm
    for target in targets:
        coin = place(target)
        for pocket in (complex(*at_mm) for at_mm in board.pockets_mm):
            routes: list[tuple[complex, ...]] = [(pocket,)]
            if frame_bounce:
                turns = _frame_turns(coin, pocket, board.edge_mm - board.disc_radius_mm, frame_bounce)
                routes += [(turn, pocket) for turn in turns if abs(turn - pocket) > 2 * touch_mm]
            for onward in routes:
                course = unit(onward[0] - coin)
                meeting = coin - course * touch_mm
                # A coin on the frame is played along it, with the striker as near to the frame as it fits.
                limit_mm = board.edge_mm - board.striker_radius_mm
                if max(abs(meeting.real), abs(meeting.imag)) > limit_mm + board.disc_radius_mm / 2:
                    continue
                ways: list[tuple[complex, ...]] = [(meeting,)]
                if frame_bounce and len(onward) == 1:
                    ways += [(turn, meeting) for turn in _frame_turns(start, meeting, limit_mm, frame_bounce)]
                for way in ways:
                    cut_rad = abs(turn_rad(meeting - (start, *way)[-2], course))
                    if cut_rad < FINEST_CUT_RAD:
                        yield Aim(start, unit(way[0] - start), target, way, onward, cut_rad)


def is_clear(aim: Aim, situation: Situation) -> bool:
    """No other disc or peg lies in the way of the shot disc, or of the coin that it is to pocket."""
    board = situation.board
    bodies = [(place(disc), board.disc_radius_mm) for disc in situation.discs if disc is not aim.target]
    if not isinstance(board, CarromBoard):
        bodies += [(complex(*peg), PEG_RADIUS_MM) for peg in board.pegs_mm]
    runs = [((aim.start, *aim.way), radius_mm(board, situation.shot_colour))]
    if aim.target and aim.onward:
        runs.append(((place(aim.target), *aim.onward), board.disc_radius_mm))
    return all(
        distance_to_segment_mm(at, *leg) > radius + mover_mm
        for points, mover_mm in runs
        for leg in pairwise(points)
        for at, radius in bodies
    )


def least_speed_mm_s(aim: Aim, surface: Surface) -> float:
    """About the slowest flick that reaches the hole or the disc, or that sends the coin as far as its pocket."""
    slowing, lost = surface.slowing_mm_s2, surface.frame_bounce**-2
    coin_squared = 2 * slowing * aim.onward_mm * lost ** (len(aim.onward) > 1)
    handed_on = (1 + surface.disc_bounce) * STRIKER_MASS / (1 + STRIKER_MASS) * cos(aim.cut_rad)
    return sqrt((coin_squared / handed_on**2 + 2 * slowing * aim.run_mm) * lost ** (len(aim.way) > 1))


def leeway_rad(aim: Aim, board: CarromBoard) -> float:
    """About how far the heading may be out, and the coin still drop."""
    touch_mm = board.disc_radius_mm + board.striker_radius_mm
    return min(1.0, board.pocket_radius_mm / max(aim.onward_mm, 1.0)) * touch_mm * cos(aim.cut_rad) / max(aim.run_mm, 1)


def _frame_turns(start: complex, end: complex, limit_mm: float, bounce: float) -> Iterator[complex]:
    """Where a piece must meet each side of the frame to get to `end`. It comes off flatter than it went in."""
    for wall in WALLS:
        out_mm, back_mm = limit_mm - dot(start, wall), (limit_mm - dot(end, wall)) / bounce
        if out_mm > 0 and back_mm > 0:
            along_mm = dot(start + (end - start) * out_mm / (out_mm + back_mm), 1j * wall)
            yield wall * complex(limit_mm, along_mm)


def _length_mm(*points: complex) -> float:
    return sum(abs(to - from_) for from_, to in pairwise(points))
