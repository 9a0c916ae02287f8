"""Renders the close-ups that FOLDER lacks, and trains the comparison net on them.

python -m tools.training.train_comparison FOLDER --out vision/detection/comparison.onnx
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from tools.training.comparison_batches import draw
from tools.training.comparison_examples import read_examples, write_shard
from tools.training.comparison_net import WIDTH, ComparisonNet
from tools.training.examples import write_missing
from tools.training.loop import SEED, net_options, train
from tools.training.net import export, load_exported
from vision.detection.comparison import COLUMNS, KIND_LOGITS, ROWS, SAME_SET, SET_LOOK, Fact

SHARDS = 160
STEPS = 8000
BATCH = 24
RATE = 4e-3
DOUBT = 0.004  # the share of labels that is taken to be wrong, so that the net is never certain


def losses(net: ComparisonNet, close_ups: Tensor, facts: Tensor, sets: Tensor, owners: Tensor) -> dict[str, Tensor]:
    """Carrom's kinds have names. Crokinole's sides have none, so the net learns which discs are of one set."""
    counts = torch.bincount(owners)
    there = torch.arange(int(counts.max()), device=counts.device) < counts[:, None]
    tokens = close_ups.new_zeros(*there.shape, WIDTH)
    tokens[there] = net.described(close_ups, facts).float()
    said = net.compared(tokens, there.float())[there].float()
    carrom, matters = facts[:, Fact.CARROM], 1 - 0.8 * facts[:, Fact.OUT]
    wrong_kind = cross_entropy(said[:, KIND_LOGITS], sets, reduction="none", label_smoothing=DOUBT)
    one, other = (owners[:, None] == owners).triu(1).nonzero().T
    logits = SAME_SET - (said[one, SET_LOOK] - said[other, SET_LOOK]).square().sum(1)
    same = (sets[one] == sets[other]).float().clamp(DOUBT, 1 - DOUBT)
    weights = (1 - 0.8 * carrom[one]) * (matters[one] * matters[other]).sqrt() / counts[owners[one]]
    return {
        "kind": (wrong_kind * carrom * matters).sum() / len(counts),
        "set": 3 * binary_cross_entropy_with_logits(logits, same, weights, reduction="sum") / len(counts),
    }


def main() -> None:
    args = net_options("Train the comparison net.", SHARDS, STEPS, BATCH, RATE).parse_args()
    write_missing(write_shard, args.folder, args.shards, ".pieces", args.workers, args.first)
    torch.manual_seed(SEED)
    net, examples = ComparisonNet(), read_examples(args.folder)
    if args.start:
        load_exported(net, args.start)

    def batch_losses(step: int) -> dict[str, Tensor]:
        torch.manual_seed(SEED + step)
        batch = draw(examples, np.random.default_rng([SEED, step]), args.batch)
        with torch.autocast(args.device, torch.bfloat16, enabled=args.bfloat16):
            return losses(net, *(each.to(args.device) for each in batch))

    train(net.to(args.device), batch_losses, args.steps, args.rate, args.folder / "comparison.pt", args.minutes)
    close_ups, facts = torch.zeros(1, 2, 3, len(ROWS), len(COLUMNS)), torch.zeros(1, 2, len(Fact))
    export(net, args.out, any_length=1, close_ups=close_ups, facts=facts, weights=torch.ones(1, 2))


if __name__ == "__main__":
    main()
