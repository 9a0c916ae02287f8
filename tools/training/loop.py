"""The training loop. It is seeded, and goes on from its checkpoint when run again."""

import argparse
import math
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from tools.training.muon import Muon

SEED = 0
WARM_UP = 60
COOLING_SHARE = 0.7  # of the steps, over which the rate falls to nothing
REPORT_EVERY = 100


def options(description: str, shards: int, steps: int) -> argparse.ArgumentParser:
    """Those that every trainer has."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="where the examples are kept")
    parser.add_argument("--out", type=Path, required=True, help="where to write the weights")
    parser.add_argument("--shards", type=int, default=shards)
    parser.add_argument("--steps", type=int, default=steps)
    return parser


def net_options(description: str, shards: int, steps: int, batch: int, rate: float) -> argparse.ArgumentParser:
    """Those of the trainers that use `train`."""
    parser = options(description, shards, steps)
    parser.add_argument("--start", type=Path, help="weights to go on from, as --out writes them")
    parser.add_argument("--first", type=int, default=0, help="the first shard's number, which is its seed")
    parser.add_argument("--workers", type=int, default=1, help="processes that render")
    parser.add_argument("--device", default="cpu", help="cuda for a GPU")
    parser.add_argument("--bfloat16", action="store_true", help="twice as fast on a processor that has it")
    parser.add_argument("--batch", type=int, default=batch)
    parser.add_argument("--rate", type=float, default=rate)
    parser.add_argument("--minutes", type=float, default=math.inf, help="hurry the schedule so that it ends in time")
    return parser


def train(
    net: nn.Module,
    losses: Callable[[int], dict[str, Tensor]],
    steps: int,
    rate: float,
    checkpoint: Path,
    minutes: float = math.inf,
) -> None:
    """`losses` draws the batch for a step, and gives the parts of the net's loss on it."""
    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    net.to(memory_format=torch.channels_last).train()
    optimiser, step, recent, began_s = Muon(net), 0, [], time.monotonic()
    if checkpoint.exists():
        step, weights, state = torch.load(checkpoint)
        net.load_state_dict(weights)
        optimiser.load_state_dict(state)
    progress = step / steps
    while progress < 1:
        step += 1
        parts = losses(step)
        net.zero_grad()
        each_loss = torch.stack(list(parts.values()))
        each_loss.sum().backward()
        nn.utils.clip_grad_norm_(net.parameters(), 10)
        spent_s = time.monotonic() - began_s
        progress = max(step / steps, spent_s / 60 / minutes)
        optimiser.step(rate * min(step / WARM_UP, 1, max(1.005 - progress, 0) / COOLING_SHARE))
        recent.append(each_loss.detach())
        if step % REPORT_EVERY == 0 or progress >= 1:
            means = zip(parts, torch.stack(recent).mean(0).tolist(), strict=True)
            print(step, *(f"{name} {mean:.3f}" for name, mean in means), f"({spent_s:.0f} s)", flush=True)
            recent.clear()
            torch.save([step, net.state_dict(), optimiser.state_dict()], checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
