"""Films the clips that FOLDER lacks, and fits the tables of log odds to what the pipeline measures in them.

python -m tools.training.fit_odds FOLDER --out vision/shots/odds.json
"""

import json
import pickle
from collections.abc import Sequence
from math import log

import numpy as np
import torch

from tools.training.clips import CLIPS
from tools.training.decisions import Question, flick_question, write_shard
from tools.training.examples import write_missing
from tools.training.first_odds import FIRST_ODDS
from tools.training.loop import options
from vision.shots.odds import Decision, Table

STEPS = 1500
# By how much each of the first odds is expected to be out. Simulated players hide far more of their shots than others
# do, so a freer fit of the flick's odds takes more hands for shots.
SPREADS = {Decision.FLICK: 0.5, Decision.HOLE: 1.5}


def fitted(decision: Decision, questions: Sequence[Question], steps: int) -> dict[str, Table]:
    """The likeliest tables, given the first ones. A question's options compete with each other, and with none."""
    first, questions = FIRST_ODDS[decision], list(filter(None, questions))
    terms = [(name, knot) for name, (values, _) in first.items() for knot in range(len(values))]
    shape = len(questions), max(map(len, questions))
    shares, right, absent = np.zeros((*shape, len(terms))), np.zeros(shape, bool), np.ones(shape, bool)
    for row, question in enumerate(questions):
        for column, (measures, is_right) in enumerate(question):
            right[row, column], absent[row, column] = is_right, False
            shares[row, column] = [_share(measures.get(name), first[name][0], knot) for name, knot in terms]
    start = torch.tensor([first[name][1][knot] for name, knot in terms], dtype=torch.float64)
    odds, answers = start.clone().requires_grad_(), torch.from_numpy(np.column_stack([right, ~right.any(axis=1)]))
    optimiser = torch.optim.Adam([odds], 0.03)
    for _ in range(steps):
        sums = (torch.from_numpy(shares) @ odds).masked_fill(torch.from_numpy(absent), -np.inf)
        chances = (torch.nn.functional.pad(sums, (0, 1)).softmax(dim=1) * answers).sum(dim=1)
        optimiser.zero_grad()
        (((odds - start) / SPREADS[decision]).square().sum() / 2 - chances.log().sum()).backward()
        optimiser.step()
    fits = iter(odds.tolist())
    return {name: (values, [round(next(fits), 2) for _ in values]) for name, (values, _) in first.items()}


def _share(value: float | None, values: Sequence[float], knot: int) -> float:
    """How much one entry of a table counts toward the odds of a value."""
    return 0.0 if value is None else float(np.interp(value, values, np.eye(len(values))[knot]))


def _as_json(tables: dict[Decision, dict[str, Table]]) -> str:
    """With a line for each table."""
    parts = []
    for decision, named in tables.items():
        lines = ",\n".join(f"    {json.dumps(name)}: {json.dumps(table)}" for name, table in named.items())
        parts.append(f'  "{decision}": {{\n{lines}\n  }}')
    return "{\n" + ",\n".join(parts) + "\n}\n"


def main() -> None:
    args = options("Fit the odds of a flick and of a 20.", CLIPS, STEPS).parse_args()
    write_missing(write_shard, args.folder, args.shards, ".decisions")
    shards = [pickle.loads(path.read_bytes()) for path in sorted(args.folder.glob("*.decisions"))]
    questions = {
        Decision.FLICK: [flick_question(*each) for episodes, _ in shards for each in episodes],
        Decision.HOLE: [question for _, holes in shards for question in holes],
    }
    tables = {decision: fitted(decision, questions[decision], args.steps) for decision in Decision}
    # The tracks already say how likely a 20 is, so the hole's look must not count its rarity again.
    filled = float(np.mean([is_right for [(_, is_right)] in questions[Decision.HOLE]]))
    values, [prior] = tables[Decision.HOLE]["prior"]
    tables[Decision.HOLE]["prior"] = values, [round(prior - log(filled / (1 - filled)), 2)]
    args.out.write_text(_as_json(tables), "utf-8")


if __name__ == "__main__":
    main()
