"""Measures flicks and the board's slowing from the paths in the log.

A path's points are a few millimetres out, its times may repeat, and a hard shot has only two or three. So every figure
here is a median, and is taken over long stretches.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import hypot, inf, sqrt
from statistics import median

from referee.analysis.physics.surface import HARDEST_MM_S, STRIKER_MASS
from referee.analysis.physics.vectors import distance_to_segment_mm, dot, place, unit
from referee.model.board import Colour
from referee.model.observed import Shot

Timed = tuple[float, complex]

PATH_ERROR_MM = 4.0  # of a point of a moving disc
STRAIGHT_MM = 2 * PATH_ERROR_MM  # a point further off a run belongs to another
SHORTEST_RUN_MM = 40.0  # over less, the errors swamp a speed
MOST_RUN_POINTS = 12  # more add time, and no accuracy
TIME_ERROR_S = 0.01  # of a point's time, since cameras drop and repeat frames
SHORTEST_STRETCH_S = 6 * TIME_ERROR_S  # over less, that error could make a disc seem much faster than it was
SPEED_ERROR, UNFOLLOWED_SPEED_ERROR = 0.08, 0.35  # shares; uneven wax makes a flick act faster or slower than it was
FEWEST_RUNS = 3  # for their median to stand as the board's slowing


@dataclass(frozen=True)
class Launch:
    """How the shot disc set off."""

    start: complex
    heading: complex  # of length 1
    heading_error_rad: float
    run: tuple[Timed, ...]  # its points before it met anything, the start included
    least_mm_s: float = 0.0  # no slower flick could have made the discs move as fast as they were seen to

    def speed_mm_s(self, slowing_mm_s2: float) -> float | None:
        """At the flick. Each pair of points gives the speed half way between them, and the slowing gives the rest.

        Fingers hide the moment of a flick, which may be some frames after the shot's time. So the start counts only
        if the disc was seen just once on its way.
        """
        points = self.run[1:] if self.was_followed else self.run
        along = [(t, dot(at - self.start, self.heading)) for t, at in points]
        speeds = []
        for (t, near_mm), (later, far_mm) in combinations(along, 2):
            if later > t and far_mm - near_mm > (along[-1][1] - along[0][1]) / 3 and near_mm > -STRAIGHT_MM:
                half_way_mm = (near_mm + far_mm) / 2 + slowing_mm_s2 * (later - t) ** 2 / 8
                speeds.append(sqrt(max(0, ((far_mm - near_mm) / (later - t)) ** 2 + 2 * slowing_mm_s2 * half_way_mm)))
        if speeds and self.was_followed:
            return median(speeds)
        return max([*speeds, self.least_mm_s]) or None

    @property
    def speed_error(self) -> float:
        """The standard deviation of `speed_mm_s`, as a share of it."""
        if not self.was_followed:
            return UNFOLLOWED_SPEED_ERROR
        return hypot(SPEED_ERROR, TIME_ERROR_S / (self.run[-1][0] - self.run[1][0]))

    @property
    def was_followed(self) -> bool:
        """The disc was seen twice on its way. Otherwise its speed rests on when it is thought to have set off."""
        return len(self.run) > 2 and self.run[-1][0] > self.run[1][0]


def launch(shot: Shot) -> Launch | None:
    """None if nothing shows which way the disc went."""
    start = place(shot.disc)
    hit = next((contact for contact in shot.contacts if contact.by == shot.disc.id), None)
    points = [(t, at) for t, at in path_of(shot, shot.disc.id) if t < (hit.t if hit else inf)]
    run = _straight_run([(shot.t, start), *((t, at) for t, at in points if abs(at - start) > PATH_ERROR_MM)])
    if (length_mm := abs(run[-1][1] - start)) >= SHORTEST_RUN_MM / 2:
        # Far points tell the direction best, so each counts by the square of its distance.
        heading = unit(sum((at - start) * abs(at - start) for _, at in run))
        return Launch(start, heading, PATH_ERROR_MM / length_mm, tuple(_thinned(run)), _least_mm_s(shot))
    struck = next((disc for disc in shot.before if hit and disc.id == hit.on), None)
    if hit is None or struck is None or place(struck) == start:
        return None
    way = place(struck) - start
    run = [(shot.t, start), (hit.t, place(struck))]
    return Launch(start, unit(way), SHORTEST_RUN_MM / 2 / abs(way), tuple(run), _least_mm_s(shot))


def _least_mm_s(shot: Shot) -> float:
    """From the fastest stretch of any path. A struck coin can outrun the heavier striker, but no disc its equal."""
    gain = 2 * STRIKER_MASS / (1 + STRIKER_MASS) if shot.disc.colour is Colour.STRIKER else 1.0
    least_mm_s = 0.0
    for path in shot.paths:
        points = [(t, complex(x, y)) for t, x, y in path.points[:MOST_RUN_POINTS]]
        for (t, at), (later, to) in combinations(points, 2):
            if later - t >= SHORTEST_STRETCH_S:
                least_mm_s = max(least_mm_s, abs(to - at) / (later - t) / (1 if path.disc == shot.disc.id else gain))
    return min(least_mm_s, HARDEST_MM_S)  # anything faster is a slip of the tracking


def path_of(shot: Shot, disc: int) -> list[Timed]:
    return [(t, complex(x, y)) for path in shot.paths if path.disc == disc for t, x, y in path.points]


def measured_slowing_mm_s2(shots: Iterable[Shot], fewest_runs: int = FEWEST_RUNS) -> float | None:
    """From the discs that were seen sliding to a stop. None if too few were."""
    runs = [slowing for shot in shots for disc in shot.after if (slowing := _slowing_to_rest(shot, disc.id))]
    return median(runs) if len(runs) >= fewest_runs else None


def _slowing_to_rest(shot: Shot, disc: int) -> float | None:
    """The root of the distance still to go falls evenly with time, so the moment of stopping need not be known."""
    free_t = max((contact.t for contact in shot.contacts if disc in (contact.by, contact.on)), default=-inf)
    points = [(t, at) for t, at in path_of(shot, disc) if t >= free_t]
    if len(points) < 3:
        return None
    rest = points[-1][1]
    moving = [(t, at) for t, at in reversed(points) if abs(at - rest) > STRAIGHT_MM]
    run = _thinned(_straight_run([points[-1], *moving])[1:])
    if not run or abs(run[-1][1] - rest) < SHORTEST_RUN_MM:
        return None
    roots = [(t, sqrt(abs(at - rest))) for t, at in run]
    slopes = [(far - near) / (t - earlier) for (t, near), (earlier, far) in combinations(roots, 2) if t > earlier]
    return 2 * median(slopes) ** 2 if slopes else None


def _straight_run(points: Sequence[Timed]) -> list[Timed]:
    """The points from the first up to where the path bends or turns back."""
    start, run = points[0][1], list(points[:2])
    for t, at in points[2:]:
        if any(distance_to_segment_mm(passed, start, at) > STRAIGHT_MM for _, passed in _thinned(run)):
            # The bend shows only once the path is well past it, so the last point may lie beyond it already.
            return run[:-1] if len(run) > 3 else run
        run.append((t, at))
    return run


def _thinned(run: list[Timed]) -> list[Timed]:
    return [*run[: -1 : 1 + len(run) // MOST_RUN_POINTS], *run[-1:]]
