"""Films the clips that FOLDER lacks, and trains the blob net on what the pipeline finds in them.

python -m tools.training.train_blobs FOLDER --out vision/motion/blobs.npz
"""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from calibration.arrays import Array
from tools.training.blob_examples import write_shard
from tools.training.clips import CLIPS
from tools.training.examples import write_missing
from tools.training.loop import SEED, options
from vision.motion.blobs import LAYERS, RAYS, REACHES, Layer, logits

STEPS, BATCH, RATE, DECAY = 12_000, 256, 4e-3, 0.05
WIDTH = 32
KEPT_BACK = 8  # one clip in this many, to report on
REPORT_EVERY = 2000


class Examples:
    """Each clip has the same share of a batch, and so have its discs and its junk."""

    def __init__(self, paths: list[Path]) -> None:
        shards = [np.load(path) for path in paths]
        self.seen, self.truths = (np.concatenate([shard[name] for shard in shards]) for name in ("seen", "truths"))
        are_discs = [shard["truths"][:, 0] for shard in shards]
        odds = [np.where(each, each.sum(), (~each).sum()) ** -0.5 for each in are_discs]
        self._odds = np.cumsum(np.concatenate(odds))

    def draw(self, rng: Generator) -> tuple[Tensor, Tensor]:
        """In other colours, and with more noise. The net is the same whichever way a blob is turned."""
        chosen = np.searchsorted(self._odds, rng.uniform(0, self._odds[-1], BATCH))
        seen = torch.from_numpy(self.seen[chosen]).float()
        gains = np.exp(rng.normal(0, 0.3, (BATCH, 1, 1)))
        mixes = torch.from_numpy((gains * _recolourings(rng)).astype(np.float32))[:, None]
        for first in (Layer.CHANGE, Layer.EMPTY):
            seen[..., first : first + 3] = seen[..., first : first + 3] @ mixes
        noise = torch.from_numpy(rng.exponential(0.006, (BATCH, 1, 1, 1)).astype(np.float32))
        seen[..., : Layer.EMPTY] += noise * torch.randn(BATCH, RAYS, len(REACHES), 3)
        known = gains * (rng.random(gains.shape) < 0.8)
        seen[..., Layer.SET_CONTRAST] *= torch.from_numpy(known.astype(np.float32))
        return seen, torch.from_numpy(self.truths[chosen]).float()


def _recolourings(rng: Generator) -> Array:
    """Hues are turned, and made stronger or weaker. Brightness is left, since shadows are always darker."""
    turns = np.exp(rng.normal(0, 0.35, BATCH) + 1j * rng.normal(0, 0.6, BATCH))
    mixes = np.zeros((BATCH, 3, 3))
    mixes[:, 0, 0] = 1
    mixes[:, 1:, 1:] = np.moveaxis(np.array([[turns.real, turns.imag], [-turns.imag, turns.real]]), -1, 0)
    return mixes


def new_weights() -> dict[str, Tensor]:
    inputs = len(REACHES) * LAYERS
    shapes = dict.fromkeys(("faint", "plain"), (inputs, WIDTH))
    shapes |= dict.fromkeys(("own", "beside", "opposite", "all", "mean", "square"), (WIDTH, WIDTH))
    weights = {name: torch.randn(shape) / shape[0] ** 0.5 / 2 for name, shape in (shapes | {"out": (WIDTH, 2)}).items()}
    weights |= {"biases": torch.zeros(3, WIDTH), "out_bias": torch.zeros(2)}
    return {name: each.requires_grad_() for name, each in weights.items()}


def report(weights: dict[str, Tensor], examples: Examples) -> str:
    with torch.no_grad():
        said = torch.cat([logits(weights, each.float()) for each in torch.from_numpy(examples.seen).split(4096)]) > 0
    missed, invented = ((said.numpy() != examples.truths) & (examples.truths == truth) for truth in (True, False))
    discs = examples.truths.sum(axis=0)
    return f"of {len(said)} blobs, {discs} are discs and free ones; missed {missed.sum(0)}, invented {invented.sum(0)}"


def main() -> None:
    args = options("Train the blob net.", CLIPS, STEPS).parse_args()
    write_missing(write_shard, args.folder, args.shards, ".blobs.npz")
    paths = sorted(args.folder.glob("*.blobs.npz"))
    kept_back = [path for number, path in enumerate(paths) if number // 4 % KEPT_BACK == KEPT_BACK - 1]
    examples, others = Examples([path for path in paths if path not in kept_back]), Examples(kept_back)
    torch.manual_seed(SEED)
    weights, rng = new_weights(), np.random.default_rng(SEED)
    optimiser = torch.optim.AdamW(weights.values(), RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, args.steps, pct_start=0.05)
    for step in range(1, args.steps + 1):
        seen, truths = examples.draw(rng)
        optimiser.zero_grad()
        binary_cross_entropy_with_logits(logits(weights, seen), truths).backward()
        optimiser.step()
        schedule.step()
        if step % REPORT_EVERY == 0 or step == args.steps:
            print(step, report(weights, others), flush=True)
    np.savez(args.out, **{name: each.detach().numpy() for name, each in weights.items()})


if __name__ == "__main__":
    main()
