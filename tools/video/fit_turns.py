"""Fits the smoother's costs to the simulator's truth, and prints them for `referee/inference/costs.py`.

python -m tools.video.fit_turns FOLDER --clips 120

FOLDER has the recordings that `tools.video.fit` makes; those that it lacks are filmed first.
A third of them are kept out of the fit, to show whether the gain is real.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from math import log
from pathlib import Path

from flickref.exports.match_json import match_json
from flickref.store import StoredMatch
from referee.inference.costs import DEFAULT_COSTS, Costs
from referee.model.log import Entry
from referee.model.match import Match
from referee.replay import replay
from tools.benchmark.marking import mark
from tools.simulator.truth import Json
from tools.video.recordings import Recorded, load, record_all

# What each outcome costs, in wrong calls.
WRONG_BOARD, SILENT, UNSURE = 0.5, 2.0, 0.15
FACTORS = (0.6, 1.6)  # by which each cost is tried in turn
CAUTION = 4.0  # wrong calls that a change by a factor of e must save, so that one clip moves nothing
SWEEPS = 2


@dataclass(frozen=True)
class Example:
    log: tuple[Entry, ...]
    truth: Json
    _marked: list[tuple[Match, Counter[str]]] = field(default_factory=list)

    def marks(self, match: Match) -> Counter[str]:
        """Most changes to a cost change nothing in one clip, so each reading of it is marked only once."""
        for known, counts in self._marked:
            if known.rounds == match.rounds:
                return counts
        stored = StoredMatch("1", "", datetime.now(UTC), "", None, None, False, self.log)
        vars(stored)["result"] = match  # in place of the one that it would work out and cache
        self._marked.append((match, mark(self.truth, match_json(stored)).counts))
        return self._marked[-1][1]


def example(recording: Recorded) -> Example:
    return Example((recording.script.setup, *recording.log()), recording.answers)


def counted(examples: Sequence[Example], costs: Costs) -> Counter[str]:
    return sum((each.marks(replay(each.log, costs)) for each in examples), Counter())


def loss(n: Counter[str]) -> float:
    wrong_calls, wrong_boards = n["shots"] - n["calls"], n["shots"] - n["boards"]
    return wrong_calls + WRONG_BOARD * wrong_boards + SILENT * n["silent"] + UNSURE * n["unsure"]


def fitted(examples: Sequence[Example], start: Costs) -> Costs:
    """Coordinate descent. The loss is a count, so it has no gradient."""

    def penalised(costs: Costs) -> float:
        moves = (log(getattr(costs, cost.name) / getattr(start, cost.name)) for cost in fields(Costs))
        return loss(counted(examples, costs)) + CAUTION * sum(map(abs, moves))

    best, least = start, penalised(start)
    for _ in range(SWEEPS):
        before = best
        for cost in fields(Costs):
            value = getattr(best, cost.name)
            for trial in [replace(best, **{cost.name: round(value * factor, 2)}) for factor in FACTORS]:
                if (total := penalised(trial)) < least:
                    best, least = trial, total
        if best == before:
            break
    return best


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.video.fit_turns", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clips", type=int, default=120, help="of about ten shots each")
    args = parser.parse_args()
    record_all(args.folder, range(args.clips), None)
    examples = [example(load(path)) for seed in range(args.clips) for path in args.folder.glob(f"*-{seed}.xz")]
    report(examples)


def report(examples: Sequence[Example]) -> None:
    """Fit, and print each cost that changed, with the marks before and after."""
    kept_out = [each for index, each in enumerate(examples) if index % 3 == 2]
    tuning = [each for index, each in enumerate(examples) if index % 3 != 2]
    costs = fitted(tuning, DEFAULT_COSTS)
    for cost in fields(Costs):
        if (new := getattr(costs, cost.name)) != (old := getattr(DEFAULT_COSTS, cost.name)):
            print(f"{cost.name}: {old} -> {new}")
    for name, part in (("fitted on", tuning), ("kept out", kept_out)):
        for when, each in (("before", DEFAULT_COSTS), ("after", costs)):
            n = counted(part, each)
            print(f"{name}, {when}:", *(f"{key} {n[key]}" for key in ("shots", "calls", "boards", "silent", "unsure")))


if __name__ == "__main__":
    main()
