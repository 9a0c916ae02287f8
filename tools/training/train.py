"""Renders the examples that FOLDER lacks, and trains both disc nets on them: head.onnx and discs.onnx.

python -m tools.training.train FOLDER --out vision/detection [--start vision/detection] [--device cuda]
"""

import numpy as np
import torch
from torch import Tensor, nn

from tools.training.backbone import FEATURES, PATCHES
from tools.training.batches import CachedBatches, FreshBatches
from tools.training.disc_nets import Head, SmallNet
from tools.training.examples import write_missing, write_shard
from tools.training.loop import SEED, net_options, train
from tools.training.losses import finding_losses
from tools.training.net import export, load_exported
from vision.detection.inputs import BLOCKS, HINTS, STRIDE
from vision.detection.proposer import HEAD, SMALL_NET

SHARDS = 80
STEPS = 6000
BATCH = 24
RATE = 3e-3


def main() -> None:
    args = net_options("Train the disc nets.", SHARDS, STEPS, BATCH, RATE).parse_args()
    write_missing(write_shard, args.folder, args.shards, ".layers.npy", args.workers, args.first)
    torch.manual_seed(SEED)
    head, small = Head(), SmallNet()
    if args.start:
        load_exported(head, args.start / HEAD.name)
        load_exported(small, args.start / SMALL_NET.name)
    on_cpu = args.device == "cpu"
    batches = CachedBatches(args.folder) if on_cpu else FreshBatches(args.folder, args.device)

    def losses(step: int) -> dict[str, Tensor]:
        features, views, hints, targets = batches.draw(np.random.default_rng([SEED, step]), args.batch)
        with torch.autocast(views.device.type, torch.bfloat16, enabled=args.bfloat16 or not on_cpu):
            answers = {"large": head(features, views, hints), "small": small(views, hints)}
        parts = {net: finding_losses(said, hints, targets) for net, said in answers.items()}
        return {f"{net}-{name}": part for net, each in parts.items() for name, part in each.items()}

    nets = nn.ModuleList([head, small]).to(args.device)
    train(nets, losses, args.steps, args.rate, args.folder / "disc-nets.pt", args.minutes)
    view, hints = torch.zeros(1, 3, BLOCKS * STRIDE, BLOCKS * STRIDE), torch.zeros(1, HINTS, BLOCKS, BLOCKS)
    export(small, args.out / SMALL_NET.name, view=view, hints=hints)
    export(head, args.out / HEAD.name, features=torch.zeros(1, FEATURES, PATCHES, PATCHES), view=view, hints=hints)


if __name__ == "__main__":
    main()
