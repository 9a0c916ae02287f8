"""Measures flicks and the board's slowing from the paths in the log.

A path's points are a few millimetres out, its times may repeat, and a hard shot has only two or three. So every figure
here is a median, and is taken over long stretches.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import inf, sqrt
from statistics import median

from referee.analysis.physics.vectors import distance_to_segment_mm, dot, place, unit
from referee.model.observed import Shot

Timed = tuple[float, complex]

PATH_ERROR_MM = 4.0  # of a point of a moving disc
STRAIGHT_MM = 2 * PATH_ERROR_MM  # a point further off a run belongs to another
SHORTEST_RUN_MM = 40.0  # over less, the errors swamp a speed
MOST_RUN_POINTS = 12  # more add time, and no accuracy
FEWEST_RUNS = 3  # for their median to stand as the board's slowing


@dataclass(frozen=True)
class Launch:
    """How the shot disc set off."""

    start: complex
    heading: complex  # of length 1
    heading_error_rad: float
    run: tuple[Timed, ...]  # its points before it met anything, the start included

    def speed_mm_s(self, slowing_mm_s2: float) -> float | None:
        """At the flick. Each pair of points gives the speed half way between them, and the slowing gives the rest."""
        along = [(t, dot(at - self.start, self.heading)) for t, at in self.run]
        speeds = []
        for (t, near_mm), (later, far_mm) in combinations(along, 2):
            if later > t and far_mm - near_mm > along[-1][1] / 3 and near_mm > -STRAIGHT_MM:
                half_way_mm = (near_mm + far_mm) / 2 + slowing_mm_s2 * (later - t) ** 2 / 8
                speeds.append(sqrt(max(0, ((far_mm - near_mm) / (later - t)) ** 2 + 2 * slowing_mm_s2 * half_way_mm)))
        return median(speeds) if speeds else None

    @property
    def was_followed(self) -> bool:
        """The disc was seen twice on its way. Otherwise its speed rests on when it is thought to have set off."""
        return len(self.run) > 2


def launch(shot: Shot) -> Launch | None:
    """None if nothing shows which way the disc went."""
    start = place(shot.disc)
    hit = next((contact for contact in shot.contacts if contact.by == shot.disc.id), None)
    points = [(t, at) for t, at in path_of(shot, shot.disc.id) if t < (hit.t if hit else inf)]
    run = _straight_run([(shot.t, start), *((t, at) for t, at in points if abs(at - start) > PATH_ERROR_MM)])
    if (length_mm := abs(run[-1][1] - start)) >= SHORTEST_RUN_MM / 2:
        # Far points tell the direction best, so each counts by the square of its distance.
        heading = unit(sum((at - start) * abs(at - start) for _, at in run))
        return Launch(start, heading, PATH_ERROR_MM / length_mm, tuple(_thinned(run)))
    struck = next((disc for disc in shot.before if hit and disc.id == hit.on), None)
    if hit is None or struck is None or place(struck) == start:
        return None
    way = place(struck) - start
    return Launch(start, unit(way), SHORTEST_RUN_MM / 2 / abs(way), ((shot.t, start), (hit.t, place(struck))))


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
