"""A second opinion on each candidate, from a net that sees its rim closely enough to tell it from print or a stain."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from calibration.nets import ask, scores_of
from referee.model.board import Game
from vision.detection.closeups import contrasts, layers, logits, unrolled
from vision.detection.found import NEAR_CERTAIN, Place, Sighting
from vision.detection.outline import Sampler
from vision.detection.sorting import QUEEN_REDNESS, redness

WEIGHTS = Path(__file__).with_name("checker.onnx")
FAINTEST_RED = 10.0  # in a*; near black, a mere tinge counts as redness
MOST_SWAY = 4.6  # of a logit. It has seen no real disc, so one that the proposer is sure of is only put in doubt


def checked(sample: Sampler, fit: Fit, found: Sequence[Sighting], lone: bool = False) -> list[Sighting]:
    """The same sightings, with better scores for those that stand on the surface.

    Red circles of print so outnumber queens that it is shy of both. In a `lone` picture, with no bare board to compare,
    a queen has nothing else to speak for her, so red is left to the proposer and the board's symmetry.
    """
    doubted = [each for each in found if each.place is Place.SURFACE and each.score < NEAR_CERTAIN]
    if lone and fit.board.game is Game.CARROM:
        doubted = [each for each in doubted if not _is_red(np.array(each.even_lab))]
    if not doubted:
        return list(found)
    colours, hints = unrolled(sample, fit.camera, doubted)
    proposed = logits([each.score for each in doubted])
    closeups = layers(contrasts(colours), hints)  # the net takes them two at a time
    said = np.array([ask(WEIGHTS, closeups=closeups[[i, i]], proposed=proposed[[i, i]])[0] for i in range(len(hints))])
    said = said.reshape(-1, 1).clip(proposed - MOST_SWAY, proposed + MOST_SWAY).ravel()
    scores = dict(zip(doubted, scores_of(said).tolist(), strict=True))
    return [replace(each, score=scores.get(each, each.score)) for each in found]


def _is_red(lab: Array) -> bool:
    return bool(redness(lab) > QUEEN_REDNESS and lab[1] > FAINTEST_RED)
