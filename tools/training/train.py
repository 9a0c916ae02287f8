"""Renders the examples that FOLDER lacks, and trains the disc net on them, from nothing or from an earlier net.

python -m tools.training.train FOLDER --out vision/detection/discs.onnx [--start EARLIER.onnx]
"""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from tools.training.batches import Batches
from tools.training.examples import Target, write_missing, write_shard
from tools.training.loop import SEED, options, train
from tools.training.net import DiscNet, export, load_exported
from vision.detection.inputs import BLOCK_MM, CELL_MM, HINTS, REACH_MM, STRIDE, Output

SHARDS = 140
STEPS = 32_000
BATCH = 24
RATE, RATE_FROM_EARLIER = 4e-3, 2e-3


def losses(said: Tensor, targets: Tensor) -> dict[str, Tensor]:
    def surprise(output: Output, target: Target) -> Tensor:
        return binary_cross_entropy_with_logits(said[:, output], targets[:, target], reduction="none")

    def miss(output: Output, target: Target) -> Tensor:
        return (said[:, output] - targets[:, target]).abs()

    rarity = 1 + 5 * (targets[:, Target.RADIUS] - 0.15).relu()  # a board has many coins and one striker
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
        "sunk": 0.7 * near * (surprise(Output.HOLE, Target.HOLE) + surprise(Output.OUT, Target.OUT)),
        "cover": 0.25 * surprise(Output.COVER, Target.COVER),
    }
    return {name: part.sum() / len(said) / 10 for name, part in parts.items()}


def main() -> None:
    parser = options("Train the disc net.", SHARDS, STEPS)
    parser.add_argument("--start", type=Path, help="a net to start from, as ONNX")
    parser.add_argument("--bfloat16", action="store_true", help="twice as fast on a processor that has it")
    args = parser.parse_args()
    write_missing(write_shard, args.folder, args.shards, ".layers.npy")
    torch.manual_seed(SEED)
    net, batches = DiscNet(), Batches(args.folder)
    if args.start:
        load_exported(net, args.start, *batches.draw(np.random.default_rng(SEED), 8 * BATCH)[:2])

    def batch_losses(rng: Generator) -> dict[str, Tensor]:
        views, hints, targets = batches.draw(rng, BATCH)
        with torch.autocast("cpu", torch.bfloat16, enabled=args.bfloat16):
            said = net(views, hints)
        return losses(said.float().contiguous(), targets)

    train(net, batch_losses, args.steps, RATE_FROM_EARLIER if args.start else RATE, args.folder / f"{args.out.stem}.pt")
    cells = int(2 * REACH_MM / CELL_MM)
    view, hints = torch.zeros(1, 3, cells, cells), torch.zeros(1, HINTS, cells // STRIDE, cells // STRIDE)
    export(net, args.out, view=view, hints=hints)


if __name__ == "__main__":
    main()
