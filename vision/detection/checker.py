"""A second opinion on each candidate, from a net that sees its rim closely enough to tell it from print or a stain."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from calibration.fit import Fit
from calibration.nets import ask, scores_of
from vision.detection.closeups import contrasts, layers, logits, unrolled
from vision.detection.found import Place, Sighting
from vision.detection.outline import Sampler

WEIGHTS = Path(__file__).with_name("checker.onnx")
NEAR_CERTAIN = 0.998  # the small net's score for most discs, and for hardly anything else
MOST_SWAY = 4.6  # of a logit. It has seen no real disc, so one that the proposer is sure of is only put in doubt


def checked(sample: Sampler, fit: Fit, found: Sequence[Sighting]) -> list[Sighting]:
    """The same sightings, with better scores for those that stand on the surface."""
    doubted = [each for each in found if each.place is Place.SURFACE and each.score < NEAR_CERTAIN]
    if not doubted:
        return list(found)
    colours, hints = unrolled(sample, fit.camera, doubted)
    proposed = logits([each.score for each in doubted])
    closeups = layers(contrasts(colours), hints)  # the net takes them two at a time
    said = np.array([ask(WEIGHTS, closeups=closeups[[i, i]], proposed=proposed[[i, i]])[0] for i in range(len(hints))])
    said = said.reshape(-1, 1).clip(proposed - MOST_SWAY, proposed + MOST_SWAY).ravel()
    scores = dict(zip(doubted, scores_of(said).tolist(), strict=True))
    return [replace(each, score=scores.get(each, each.score)) for each in found]
