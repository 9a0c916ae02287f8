"""Trains the disc net. It stops after `--minutes`, and goes on from its checkpoint when run again.

python -m tools.training.train FOLDER --out vision/detection/discs.onnx
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from tools.training.batches import Batches
from tools.training.examples import Target
from tools.training.net import DiscNet, export
from vision.detection.inputs import BLOCK_MM, CELL_MM, HINTS, REACH_MM, STRIDE, Output

SEED = 0
STEPS = 18_000
HALF_BATCH = 16
RATE = 4e-3
WARM_UP = 150
DECAY = 0.04
REPORT_EVERY = 250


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


class Trainer:
    """Muon for the hidden convolutions, which it trains in fewer steps than Adam, and AdamW for the rest."""

    def __init__(self) -> None:
        torch.manual_seed(SEED)
        self.net, self.step = DiscNet().to(memory_format=torch.channels_last), 0
        # A thread for each half of a batch waits far less on a busy machine than PyTorch's own threads do.
        torch.set_num_threads(1)
        self._twin, self._threads = deepcopy(self.net), ThreadPoolExecutor(2)
        weights = dict(self.net.named_parameters())
        self._hidden = [each for name, each in weights.items() if each.ndim == 4 and not name.startswith("answer")]
        self._matrices = [_matrix(each) for each in self._hidden]
        rest = [each for each in weights.values() if not any(each is hidden for hidden in self._hidden)]
        self._optimisers = (
            torch.optim.Muon(self._matrices, RATE, DECAY, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, RATE, weight_decay=0),
        )

    def learn(self, batches: Batches, steps: int) -> dict[str, float]:
        """One step, of `steps` in all."""
        rngs = np.random.default_rng([SEED, self.step]).spawn(2)
        with torch.no_grad():
            for theirs, ours in zip(self._twin.parameters(), self.net.parameters(), strict=True):
                theirs.copy_(ours)
        parts, _ = self._threads.map(_gradients, (self.net, self._twin), rngs, (batches, batches))
        for theirs, ours in zip(self._twin.parameters(), self.net.parameters(), strict=True):
            ours.grad += theirs.grad
        for matrix, weight in zip(self._matrices, self._hidden, strict=True):
            matrix.grad = _matrix(weight.grad)
        self.step += 1
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = RATE * min(self.step / WARM_UP, 1, (1.005 - self.step / steps) / 0.75)
            optimiser.step()
        return parts

    def save(self, path: Path) -> None:
        unfinished = path.with_suffix(".part")
        torch.save([self.step, *(each.state_dict() for each in (self.net, *self._optimisers))], unfinished)
        unfinished.replace(path)

    def load(self, path: Path) -> None:
        self.step, *states = torch.load(path)
        for each, state in zip((self.net, *self._optimisers), states, strict=True):
            each.load_state_dict(state)

    def export(self, path: Path) -> None:
        cells = int(2 * REACH_MM / CELL_MM)
        view, hints = torch.zeros(1, 3, cells, cells), torch.zeros(1, HINTS, cells // STRIDE, cells // STRIDE)
        export(self.net, path, view=view, hints=hints)


def _gradients(net: DiscNet, rng: np.random.Generator, batches: Batches) -> dict[str, float]:
    views, hints, targets = batches.draw(rng, HALF_BATCH)
    with torch.autocast("cpu", torch.bfloat16):
        said = net(views, hints)
    parts = losses(said.float().contiguous(), targets)
    net.zero_grad()
    torch.stack(list(parts.values())).sum().backward()
    return {name: part.item() for name, part in parts.items()}


def _matrix(weight: Tensor) -> Tensor:
    """A convolution's channels-last weights as a matrix that shares their memory."""
    return weight.detach().permute(0, 2, 3, 1).view(len(weight), -1)


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the disc net on the examples in FOLDER.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="where to write the net, as ONNX")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--minutes", type=float, default=np.inf)
    args = parser.parse_args()
    deadline, checkpoint = time.monotonic() + 60 * args.minutes, args.folder / "checkpoint.pt"
    trainer, batches, recent = Trainer(), Batches(args.folder), []
    if checkpoint.exists():
        trainer.load(checkpoint)
    while trainer.step < args.steps and time.monotonic() < deadline:
        recent.append(trainer.learn(batches, args.steps))
        if trainer.step % REPORT_EVERY == 0:
            means = (f"{name} {np.mean([each[name] for each in recent]):.3f}" for name in recent[0])
            print(trainer.step, *means, flush=True)
            recent.clear()
            trainer.save(checkpoint)
    trainer.save(checkpoint)
    trainer.export(args.out)


if __name__ == "__main__":
    main()
