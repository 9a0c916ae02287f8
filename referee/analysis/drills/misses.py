"""How a try differed from the nearest flick that would have worked."""

from dataclasses import dataclass
from math import radians

import numpy as np

from referee.analysis.advice.outcomes import GOALS, Scorer
from referee.analysis.physics.records import places_of
from referee.analysis.physics.slides import NOBODY, Array, Slides
from referee.analysis.physics.surface import Surface
from referee.analysis.physics.vectors import place
from referee.analysis.shots.motion import Launch
from referee.analysis.shots.situations import Situation
from referee.model.drill import Goal

TURNS_RAD = np.linspace(-radians(9), radians(9), 73)  # the flicks that are tried, as changes to the one played
LOG_SPEEDS = np.linspace(-0.8, 0.8, 25)
NEAR_RAD, NEAR_LOG_SPEED = radians(6), 0.6  # of two flicks that work alike, one this much further counts for less
PLAIN_MISS_MM = 2  # less is within what the camera can tell
USUAL_SLOWING_MM_S2 = 400.0  # until a disc has been seen sliding to a stop, when only the aim is judged


@dataclass(frozen=True)
class Miss:
    right_mm: float  # of the best line, at the disc or the hole; negative for the left
    pace: int  # 1 for too hard, -1 for too soft, and 0 if the speed would have done or is not known

    @property
    def words(self) -> str:
        aside = f"{abs(self.right_mm):.0f} mm {'right' if self.right_mm > 0 else 'left'}"
        faults = [aside] if abs(self.right_mm) >= PLAIN_MISS_MM else []
        if self.pace:
            faults.append("too hard" if self.pace > 0 else "too soft")
        return ", ".join(faults) or "on line"


def miss_of(situation: Situation, seat: complex, goal: Goal, launch: Launch, slowing: float | None) -> Miss | None:
    """None if no flick near this one would have met the goal. `slowing` is in mm/s², if it has been measured."""
    surface = Surface(slowing or USUAL_SLOWING_MM_S2)
    speed = launch.speed_mm_s(surface.slowing_mm_s2)
    if not speed:
        return None
    velocities = (speed * launch.heading * np.exp(LOG_SPEEDS[:, None] + 1j * TURNS_RAD)).ravel()
    starts = np.full(len(velocities), launch.start)
    slides = Slides(situation.board, places_of(starts, [situation.discs]), velocities, surface).to_rest()
    met = Scorer(situation, seat).outcomes(slides, starts).met[:, GOALS.index(goal)]
    works = met.reshape(len(LOG_SPEEDS), len(TURNS_RAD)) > 0
    if not works.any():
        return None
    # A fluke works alone. The flick that was meant lies among others that work too.
    room = np.lib.stride_tricks.sliding_window_view(np.pad(works, 2), (5, 5)).sum(axis=(2, 3)) * works
    nearness = np.exp(-((LOG_SPEEDS[:, None] / NEAR_LOG_SPEED) ** 2 + (TURNS_RAD / NEAR_RAD) ** 2) / 2)
    best = int((room * nearness).argmax())
    row, column = divmod(best, len(TURNS_RAD))
    first, last = _run_through(works[row], column)
    slowest, fastest = _run_through(works[:, first : last + 1].max(axis=1), row)
    pace = 1 if LOG_SPEEDS[fastest] < -1e-9 else -1 if LOG_SPEEDS[slowest] > 1e-9 else 0
    target = 0j if slides.first_hit[best] == NOBODY else place(situation.discs[slides.first_hit[best] - 1])
    right_mm = -(TURNS_RAD[first] + TURNS_RAD[last]) / 2 * abs(target - launch.start)
    return Miss(float(right_mm), pace if slowing and launch.was_followed else 0)


def _run_through(works: Array, index: int) -> tuple[int, int]:
    """The first and last index of the unbroken run of True that holds `index`."""
    fails = np.flatnonzero(~works)
    return int(fails[fails < index].max(initial=-1)) + 1, int(fails[fails > index].min(initial=len(works))) - 1
