"""Tells whether a disc has come to lie in crokinole's hole, by how the hole looked before."""

from collections import deque

import numpy as np

from calibration.arrays import Array
from vision.geometry import lengths
from vision.shots.odds import Decision, Measures, evidence
from vision.state.observation import BoardObservation

REMEMBERED = 9  # readings, in most of which the hole is empty


class HoleWatch:
    def __init__(self) -> None:
        self._looks: deque[Array] = deque(maxlen=REMEMBERED)
        self._score = 0.0

    def remember(self, observation: BoardObservation) -> None:
        if observation.hole_look is not None:
            self._looks.append(observation.hole_look)
            self._score = observation.hole_score

    def odds(self, observation: BoardObservation, disturbed: bool) -> float:
        """`disturbed`: a hand may have emptied the hole, or a disc beside it may have changed its look."""
        return sum(evidence(Decision.HOLE, self.measures(observation, disturbed)).values())

    def measures(self, observation: BoardObservation, disturbed: bool) -> Measures:
        """A disc of the hole's own colour changes its look little, but the finder may see it."""
        if observation.hole_look is None:
            return {}
        measures = {"prior": 1.0, "finder": observation.hole_score, "spill": observation.hole_spill}
        apart = (lengths(observation.hole_look - look) for look in self._looks)
        if changes := [float(np.nanmedian(each)) for each in apart if not np.isnan(each).all()]:
            measures["change, if disturbed" if disturbed else "change"] = changes[-1]
            measures["unlike its usual look"] = float(np.median(changes))
            measures["finder's rise"] = observation.hole_score - self._score
        return measures
