"""The training loop. It is seeded, and goes on from its checkpoint when run again."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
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


def train(
    net: nn.Module, losses: Callable[[Generator], dict[str, Tensor]], steps: int, rate: float, checkpoint: Path
) -> None:
    """`losses` draws a batch, and gives the parts of the net's loss on it."""
    net.to(memory_format=torch.channels_last).train()
    optimiser, done, recent = Muon(net), 0, []
    if checkpoint.exists():
        done, weights, state = torch.load(checkpoint)
        net.load_state_dict(weights)
        optimiser.load_state_dict(state)
    for step in range(done + 1, steps + 1):
        parts = losses(np.random.default_rng([SEED, step]))
        net.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(net.parameters(), 10)
        optimiser.step(rate * min(step / WARM_UP, 1, (1.005 - step / steps) / COOLING_SHARE))
        recent.append([part.item() for part in parts.values()])
        if step % REPORT_EVERY == 0 or step == steps:
            means = (f"{name} {mean:.3f}" for name, mean in zip(parts, np.mean(recent, axis=0), strict=True))
            print(step, *means, f"({time.process_time():.0f} s)", flush=True)
            recent.clear()
            torch.save([step, net.state_dict(), optimiser.state_dict()], checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
