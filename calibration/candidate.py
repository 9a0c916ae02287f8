"""A board that may be in the picture."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from calibration.fit import Fit
from calibration.plane import BOARD_MM, Plane, px_per_mm
from calibration.quality import DOUBT, GUESSED_ERROR_MM

LEAST_SCORE = 0.38
DOUBTFUL_SCORE = 0.45  # under this, a person is asked to look at the fit
SURE_SCORE = 0.6  # ends the search, unless there is room in the picture for a nearer board
SMALLEST_PX = 70  # radius; on a smaller board no disc could be read, and any smudge passes for a line


@dataclass(frozen=True)
class Candidate:
    score: float  # from 0 to about 1: how much of a board was seen
    plane: Plane
    measure: Callable[[], Fit]

    @property
    def radius_px(self) -> float:
        return BOARD_MM * px_per_mm(self.plane)[0]

    @property
    def credible(self) -> bool:
        return self.score > LEAST_SCORE and self.radius_px > SMALLEST_PX

    @property
    def sure(self) -> bool:
        return self.credible and self.score > SURE_SCORE

    def fit(self) -> Fit:
        fit = self.measure()
        if self.score >= DOUBTFUL_SCORE or DOUBT in fit.advice:
            return fit
        return replace(fit, error_mm=max(fit.error_mm, GUESSED_ERROR_MM), advice=(*fit.advice, DOUBT))

    def covers(self, plane: Plane) -> bool:
        return bool(np.linalg.norm(self.plane.to_mm(plane.to_px((0, 0)))) < 1.3 * BOARD_MM)

    def beats(self, other: "Candidate") -> bool:
        """Of two readings of one board the plainer wins, and of two boards the nearer."""
        if self.covers(other.plane) or other.covers(self.plane):
            return self.score > other.score
        return self.radius_px * min(self.score, SURE_SCORE) > other.radius_px * min(other.score, SURE_SCORE)
