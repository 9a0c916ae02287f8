"""Renders the candidates that FOLDER lacks, and trains the checker on them.

python -m tools.training.train_checker FOLDER --out vision/detection/checker.onnx
"""

from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from tools.training.batches import recolouring
from tools.training.candidates import write_shard
from tools.training.examples import write_missing
from tools.training.loop import SEED, options
from tools.training.net import CheckerNet, export
from vision.detection.closeups import RAYS, contrasts, layers, logits

SHARDS = 70
STEPS = 9000
BATCH = 96
RATE = 5e-3
DECAY = 0.05
KEPT_BACK = 0.08  # of the examples, to report on
EASY_SCORE, EASY_ODDS = 0.99, 0.35  # most examples are discs that the proposer is sure of, so these are drawn less
REPORT_EVERY = 1000


class Examples:
    def __init__(self, folder: Path) -> None:
        shards = [np.load(path) for path in sorted(folder.glob("[0-9]*.npz"))]
        self._colours, self._hints, self.scores, self.truths = (
            np.concatenate([shard[name] for shard in shards]) for name in ("colours", "hints", "scores", "truths")
        )
        count = int(len(self.scores) * (1 - KEPT_BACK))
        self.kept_back = np.arange(count, len(self.scores))
        self._odds = np.cumsum(np.where(self.scores[:count] > EASY_SCORE, EASY_ODDS, 1))

    def plain(self, chosen: np.ndarray) -> tuple[Tensor, Tensor]:
        seen = layers(contrasts(self._colours[chosen]), self._hints[chosen])
        return torch.from_numpy(seen), torch.from_numpy(logits(self.scores[chosen]))

    def draw(self, rng: Generator) -> tuple[Tensor, Tensor, Tensor]:
        """Turned, mirrored and recoloured."""
        chosen = np.searchsorted(self._odds, rng.uniform(0, self._odds[-1], BATCH))
        rays = (rng.integers(RAYS, size=(BATCH, 1)) + rng.choice((-1, 1), (BATCH, 1)) * np.arange(RAYS)) % RAYS
        recoloured = [cv2.transform(each, recolouring(rng)) for each in contrasts(self._colours[chosen[:, None], rays])]
        seen = layers(np.array(recoloured), self._hints[chosen[:, None], rays])
        truths = self.truths[chosen, None].astype(np.float32)
        return torch.from_numpy(seen), torch.from_numpy(logits(self.scores[chosen])), torch.from_numpy(truths)


def train(examples: Examples, steps: int, bfloat16: bool) -> CheckerNet:
    torch.manual_seed(SEED)
    net, rng = CheckerNet().to(memory_format=torch.channels_last), np.random.default_rng(SEED)
    optimiser = torch.optim.AdamW(net.parameters(), RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.05, anneal_strategy="linear")
    for step in range(1, steps + 1):
        seen, proposed, truths = examples.draw(rng)
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            own = net.train().own_opinion(seen.contiguous(memory_format=torch.channels_last))
        own = own.float()
        both = net.with_proposer(own.detach(), proposed)  # apart, so that it learns the easy cases for itself too
        optimiser.zero_grad()
        (binary_cross_entropy_with_logits(own, truths) + binary_cross_entropy_with_logits(both, truths)).backward()
        optimiser.step()
        schedule.step()
        if step % REPORT_EVERY == 0 or step == steps:
            print(step, _report(net, examples), flush=True)
    return net.eval()


def _report(net: CheckerNet, examples: Examples) -> str:
    seen, proposed = examples.plain(examples.kept_back)
    with torch.no_grad():
        checked = net.eval()(seen, proposed)
    truths = examples.truths[examples.kept_back]
    verdicts = {"proposer": proposed.numpy()[:, 0] > 0, "checked": checked.numpy()[:, 0] > 0}
    faults = (
        f"{by} misses {(truths & ~said).sum()} and invents {(said & ~truths).sum()}" for by, said in verdicts.items()
    )
    return f"of {truths.sum()} discs kept back, {'; '.join(faults)}"


def main() -> None:
    parser = options("Train the checker.", SHARDS, STEPS)
    parser.add_argument("--bfloat16", action="store_true", help="faster on a processor that has it")
    args = parser.parse_args()
    write_missing(write_shard, args.folder, args.shards, ".npz")
    examples = Examples(args.folder)
    closeups, proposed = examples.plain(np.arange(2))
    export(train(examples, args.steps, args.bfloat16), args.out, closeups=closeups, proposed=proposed)


if __name__ == "__main__":
    main()
