"""Fits one of the tracker's small models to labelled rows."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from calibration.arrays import Array
from tools.video.labels import Rows
from vision.tracking.models import standardised

MEMBERS, WIDTHS = 6, (24, 16)  # several narrow nets, whose mean is steadier than one wide net
BATCH, PASSES, STEPS = 256, 25, (900, 7000)
NOISE, DROPPED = 0.12, 0.01  # added to each measure, and the share that are lost: real film differs from simulated
RATE = 0.01
PRIOR_ROWS, DECAYS = 20_000, (0.05, 0.8)  # weight decay is the first over the count of rows, within these limits


def fitted(parts: Sequence[Rows]) -> tuple[dict[str, Array], str]:
    """The weights, as `vision.tracking.models` reads them; and how well they do on the last few rows, left out."""
    torch.manual_seed(0)
    values, answers, offsets = (
        np.concatenate([getattr(each, name) for each in parts]) for name in ("values", "answers", "offsets")
    )
    known = np.ma.masked_invalid(values)
    mean, spread = (
        known.mean(axis=0).filled(0).astype(np.float32),
        np.maximum(known.std(axis=0).filled(1), 0.15).astype(np.float32),
    )
    inputs, wanted, added = (
        torch.tensor(each, dtype=torch.float32) for each in (standardised(values, mean, spread), answers, offsets)
    )
    counted, wanted = wanted.isfinite().float(), wanted.nan_to_num()
    sizes, count = (values.shape[1], *WIDTHS, answers.shape[1]), len(values) * 24 // 25
    layers = [(torch.randn(MEMBERS, a, b) / a**0.5).requires_grad_() for a, b in pairwise(sizes)]
    direct = torch.zeros(MEMBERS, sizes[0], sizes[-1], requires_grad=True)
    biases = [torch.zeros(MEMBERS, 1, size) for size in sizes[1:]]
    biases[-1] += wanted.mean(dim=0).clamp(1e-4, 1 - 1e-4).logit()

    def logits(rows: torch.Tensor) -> torch.Tensor:
        hidden = ((rows @ layers[0] + biases[0]).relu() @ layers[1] + biases[1]).relu()
        return hidden @ layers[2] + rows @ direct + biases[2]

    groups = [{"params": [*layers, direct]}, {"params": [each.requires_grad_() for each in biases], "weight_decay": 0}]
    optimiser, steps = (
        torch.optim.AdamW(groups, RATE, weight_decay=float(np.clip(PRIOR_ROWS / count, *DECAYS))),
        int(np.clip(PASSES * count // BATCH, *STEPS)),
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=steps)
    for _ in range(steps):
        rows = torch.randint(count, (MEMBERS, BATCH))
        noisy = (inputs[rows] + NOISE * torch.randn(*rows.shape, sizes[0])) * (
            torch.rand(*rows.shape, sizes[0]) > DROPPED
        )
        optimiser.zero_grad()
        binary_cross_entropy_with_logits(logits(noisy) + added[rows], wanted[rows], counted[rows]).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        said = logits(inputs[count:]).mean(dim=0) + added[count:]
        loss = binary_cross_entropy_with_logits(said, wanted[count:], counted[count:])
        wrong, true = (
            (((said > 0) != wanted[count:]) * counted[count:]).int().sum(dim=0).tolist(),
            wanted[count:].sum(dim=0).int().tolist(),
        )
        weights = {
            "first": torch.hstack(list(layers[0])),
            "first_bias": biases[0].ravel(),
            "second": torch.block_diag(*layers[1]),
            "second_bias": biases[1].ravel(),
            "last": torch.vstack(list(layers[2])) / MEMBERS,
            "direct": direct.mean(dim=0),
            "last_bias": biases[2].mean(dim=0).ravel(),
        }
    plain = {"names": np.array(parts[0].names), "mean": mean, "spread": spread}
    report = f"{len(values)} rows; on those left out, loss {loss:.4f}, wrong {wrong} for {true} true"
    return plain | {name: each.detach().numpy() for name, each in weights.items()}, report
