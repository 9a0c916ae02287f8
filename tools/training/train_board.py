"""Renders the scenes that FOLDER lacks, and trains the board net on them.

python -m tools.training.train_board FOLDER --out calibration/board.onnx
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.utils.data import DataLoader

from calibration.arrays import Array
from calibration.board_map import PLACE_UNIT_MM, SHIFT_UNIT_MM, STRIDE, VIEW_PX, BoardOutput
from tools.training.board_batches import BoardBatches, Target
from tools.training.board_net import BoardNet
from tools.training.board_scenes import write_shard
from tools.training.examples import write_missing
from tools.training.loop import SEED, net_options, train
from tools.training.net import export, load_exported

SHARDS = 34
STEPS = 3800
BATCH = 12
RATE = 5e-3
LEAST_MISS_MM = 0.4  # no block is rewarded for doing better


def losses(said: Tensor, targets: Tensor) -> dict[str, Tensor]:
    def mean(values: Tensor, where: Tensor) -> Tensor:
        """Small boards count for nearly as much as large ones."""
        counts = where.sum((1, 2))
        return ((values * where).sum((1, 2)) / (counts + 15)).sum() / ((counts > 0).sum() + 1e-3)

    def surprise(miss_mm: Tensor, error: BoardOutput) -> Tensor:
        return (miss_mm.abs() + LEAST_MISS_MM) * torch.exp(-said[:, error]) + said[:, error] - 1

    def misses(output: BoardOutput, target: Target, unit: float) -> Tensor:
        return said[:, output : output + 2] * unit - targets[:, target : target + 2]

    locate, align = targets[:, Target.LOCATE], targets[:, Target.ALIGN]
    dx, dy = misses(BoardOutput.SHIFT_X, Target.SHIFT_X, SHIFT_UNIT_MM).unbind(1)
    nx, ny = targets[:, Target.NORMAL_X], targets[:, Target.NORMAL_Y]
    return {
        "mask": 6 * binary_cross_entropy_with_logits(said[:, : BoardOutput.X], targets[:, : Target.LOCATE]),
        "place": mean(
            surprise(misses(BoardOutput.X, Target.X, PLACE_UNIT_MM).abs().mean(1), BoardOutput.ERROR), locate
        ),
        "turn": mean(
            misses(BoardOutput.TURN_COS, Target.TURN_COS, 1).square().sum(1), locate * targets[:, Target.CARROM]
        )
        / 2,
        "across": 1.5 * mean(surprise(dx * nx + dy * ny, BoardOutput.ERROR_ACROSS), align),
        "along": 0.5 * mean(surprise(dy * nx - dx * ny, BoardOutput.ERROR_ALONG), align),
    }


@dataclass(frozen=True)
class _Steps:
    """The batch for each step, in the form that lets a DataLoader draw them ahead in other processes."""

    batches: BoardBatches
    size: int

    def __getitem__(self, step: int) -> list[Array]:
        return self.batches.draw(np.random.default_rng([SEED, step]), self.size)


def main() -> None:
    args = net_options("Train the board net.", SHARDS, STEPS, BATCH, RATE).parse_args()
    write_missing(write_shard, args.folder, args.shards, ".scenes", args.workers, args.first)
    torch.manual_seed(SEED)
    net = BoardNet()
    if args.start:
        load_exported(net, args.start)
    else:
        net.pretrained.download()
    steps = _Steps(BoardBatches(args.folder), args.batch)
    batches = None

    def batch_losses(step: int) -> dict[str, Tensor]:
        nonlocal batches
        if batches is None:  # only now is it known where a resumed run goes on
            ahead = range(step, args.steps + 1)
            batches = iter(DataLoader(steps, None, sampler=ahead, num_workers=args.workers - 1))
        views, hints, targets = (each.to(args.device) for each in next(batches))
        with torch.autocast(views.device.type, torch.bfloat16, enabled=args.bfloat16):
            said = net(views.contiguous(memory_format=torch.channels_last), hints)
        return losses(said.contiguous(), targets)

    train(net.to(args.device), batch_losses, args.steps, args.rate, args.folder / "board.pt", args.minutes)
    blocks = VIEW_PX // STRIDE
    export(net, args.out, view=torch.zeros(1, 3, VIEW_PX, VIEW_PX), hints=torch.zeros(1, 3, blocks, blocks))


if __name__ == "__main__":
    main()
