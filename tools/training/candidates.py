"""Renders training examples for the checker: what the proposer takes for discs, and which of them are."""

from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from calibration.fit import Fit
from tools.render.layouts import random_layout
from tools.render.materials import pick
from tools.render.stills import Still, photograph
from tools.training.examples import FAR_MM, HIDDEN_SHARE, NEAR_MM, PLAIN_SHARE, random_stage
from vision.detection import proposer
from vision.detection.closeups import unrolled
from vision.detection.finder import DiscFinder
from vision.detection.found import Place
from vision.geometry import distances

SCENES_A_SHARD = 50
TRAINING = 2  # keeps these seeds apart from the proposer's, whose mistakes on new scenes are what is wanted
LEAST_SCORE = 0.02  # far below the product's, since mistakes are scarce


def write_shard(folder: Path, shard: int) -> None:
    rng = np.random.default_rng([TRAINING, shard])
    with patch.object(proposer, "LEAST_SCORE", LEAST_SCORE):
        examples = [each for _ in range(SCENES_A_SHARD) for each in _examples(rng)]
    colours, hints, scores, truths = map(np.concatenate, zip(*examples, strict=True))
    np.savez(part := folder / f"part-{shard}.npz", colours=colours, hints=hints, scores=scores, truths=truths)
    part.replace(folder / f"{shard:04}.npz")


def _examples(rng: Generator) -> Iterator[tuple[Array, Array, Array, Array]]:
    stage, believed = random_stage(rng, close_up=False)
    finder = DiscFinder(believed)
    for count in (pick(rng, 0, 4), pick(rng, 8, 20, 30)):
        still = photograph(stage, random_layout(rng, stage.scene, count, hole_odds=0.1), rng, mess=0.7)
        box = (0, 0, *believed.camera.size_px)
        proposed = finder.propose(finder.view(still.picture)).candidates
        if found := finder.refine(still.picture, box, [each for each in proposed if each.place is Place.SURFACE]):
            colours, hints = unrolled(finder.sampler(still.picture, box), believed.camera, found)
            truths, clear = _truths(still, believed, np.array([each.at_mm for each in found]))
            scores = np.array([each.score for each in found])
            yield colours[clear].astype(np.uint8), hints[clear], scores[clear], truths[clear]


def _truths(still: Still, believed: Fit, places_mm: Array) -> tuple[Array, Array]:
    """Whether a disc stands at each place, and whether that is beyond dispute."""
    true_mm = [believed.camera.to_mm(still.fit.camera.to_px(laid.piece.at_mm)) for laid in still.discs]
    apart_mm, shown = distances(places_mm, true_mm), np.array(still.shown)
    discs = np.asarray(((apart_mm < NEAR_MM) & (shown >= PLAIN_SHARE)).any(axis=1))
    return discs, discs | ~((apart_mm < FAR_MM) & (shown >= HIDDEN_SHARE)).any(axis=1)
