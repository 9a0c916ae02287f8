"""How wrong a disc net's answers are, part by part. Answers and targets are (batch, layers, BLOCKS, BLOCKS)."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from tools.training.examples import Target
from vision.detection.inputs import BLOCK_MM, Hint, Output


def finding_losses(said: Tensor, hints: Tensor, targets: Tensor) -> dict[str, Tensor]:
    def surprise(output: Output, target: Target) -> Tensor:
        return binary_cross_entropy_with_logits(said[:, output], targets[:, target], reduction="none")

    def miss(output: Output, target: Target) -> Tensor:
        return (said[:, output] - targets[:, target]).abs()

    # A board has many coins, but one striker and one centre.
    rarity = 1 + 3 * (targets[:, Target.RADIUS] - 0.15).relu() + hints[:, Hint.LOOKALIKE].clamp(max=1)
    near = targets[:, Target.NEAR] * (0.3 + 0.7 * targets[:, Target.COUNTS]) * rarity
    in_play = near * (1 - 0.8 * targets[:, Target.OUT])
    matters = targets[:, Target.COUNTS] * (1 - 0.6 * targets[:, Target.OUT]) * rarity
    miss_mm = (miss(Output.X, Target.X) + miss(Output.Y, Target.Y)) * BLOCK_MM / 2
    log_error = said[:, Output.ERROR]
    parts = {
        "disc": 4 * matters * surprise(Output.DISC, Target.DISC),
        "place": 1.5 * in_play * torch.log(miss_mm + 0.7).sub(np.log(0.7)),  # gentle on the hopeless cases
        "error": 0.1 * in_play * (miss_mm.detach() * torch.exp(-log_error) + log_error),
        "size": in_play * (7 * miss(Output.RADIUS, Target.RADIUS) + miss(Output.RISE, Target.RISE)),
        "sunk": near * (surprise(Output.HOLE, Target.HOLE) + surprise(Output.OUT, Target.OUT)),
        "cover": 0.15 * surprise(Output.COVER, Target.COVER),
    }
    return {name: part.sum() / len(said) / 100 for name, part in parts.items()}
