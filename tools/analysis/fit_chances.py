"""Fit the chance of winning on simulated matches, and write referee/analysis/report/weights.py. About a minute."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from pprint import pformat

import numpy as np

from referee.analysis.physics.slides import Array
from referee.analysis.report import chances, weights
from referee.analysis.shots.situations import Situation
from referee.analysis.shots.turns import turns
from referee.model.log import Setup
from referee.model.match import Match
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tools.analysis.matches import play_matches
from tools.simulator.play import exact_log, play
from tools.simulator.players import Script

PLAYED = {"nca": 100, "classic": 25, "traditional": 15, "icf": 10, "points": 10}  # rounds on each surface
SURFACES = range(20)  # their seeds. The checks use those from 1000.
RIDGE = 0.05  # keeps finite the weights of features that say the same thing
HEADER = '''"""For `chances`. Written by `python -m tools.analysis.fit_chances`, from simulated matches."""

WEIGHTS: dict[str, dict[str, float]] = '''


def situations_and_results(match: Match) -> Iterator[tuple[Situation, tuple[float, ...]]]:
    """The situation before each shot of each whole round, and each side's share of that round's win."""
    for turn in turns(match):
        totals = turn.round.totals
        if turn.round.finished and not (turn.round.partial or turn.round.doubts):
            yield turn.before, tuple((total == max(totals)) / totals.count(max(totals)) for total in totals)


def scripted_match(rules: str, seed: int) -> Match:
    """One round by the simulator's players, to whom no shot is harder than another."""
    players = play(Script(rules, seed, rounds=1, any_surface=True))
    return replay([Setup(RULE_SETS[rules], 2), *exact_log(players)])


def logistic_weights(features: Array, won: Array) -> Array:
    """By Newton's method. `features` has shape (examples, features), and `won` is from 0 to 1."""
    fitted = np.zeros(features.shape[1])
    for _ in range(15):
        chance = 1 / (1 + np.exp(-features @ fitted))
        curvature = (features.T * chance * (1 - chance)) @ features + RIDGE * np.eye(len(fitted))
        fitted += np.linalg.solve(curvature, features.T @ (won - chance) - RIDGE * fitted)
    return fitted


def main() -> None:
    examples, names = defaultdict(list), {}
    for seed in SURFACES:
        for rules, rounds in PLAYED.items():
            for played in play_matches(RULE_SETS[rules], rounds, 1, seed):
                for situation, shares in situations_and_results(replay(played.log)):
                    model, (first, second) = chances.features(situation)
                    names[model] = list(first)
                    examples[model].append([*(first[name] - second[name] for name in first), shares[0]])
    fitted = {}
    for model, rows in sorted(examples.items()):
        table = np.array(rows)
        print(f"{model}: {len(table)} situations")
        fitted[model] = dict(
            zip(names[model], logistic_weights(table[:, :-1], table[:, -1]).round(2).tolist(), strict=True)
        )
    Path(weights.__file__).write_text(f"{HEADER}{pformat(fitted, sort_dicts=False)}\n")
    print("Now run `ruff format`.")


if __name__ == "__main__":
    main()
