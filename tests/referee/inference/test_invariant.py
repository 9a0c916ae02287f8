"""Each difference between two boards at rest is put down to a shot, to a hand at that disc, or to a doubt."""

from collections import Counter
from functools import cache
from itertools import pairwise
from random import Random

import pytest

from referee.model.log import Setup
from referee.model.observed import Settled, Shot, Unexplained
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.referee.inference.marked_matches import board_is_right, call_is_right, marks, true_shots, twin
from tests.referee.inference.spoiled_logs import Mistake, spoiled
from tools.simulator.play import exact_log, play
from tools.simulator.players import Script

GAMES = [("nca", 2, 2), ("classic", 2, 1), ("traditional", 2, 1), ("icf", 4, 1)]
SEEDS = range(16)


@cache
def game(rules, players, rounds):
    played = play(Script(rules, 11, rounds=rounds, players=players, untidy=0.2))
    return Setup(RULE_SETS[rules], players), exact_log(played), true_shots(played)


@cache
def spoiled_match(name, seed):
    setup, log, truth = game(*name)
    rng = Random(seed)
    entries = [setup, *spoiled(log, rng.choices(list(Mistake), k=2), rng)]
    return entries, replay(entries), truth


def differences_with_no_account(entries, match):
    """The time of each change that is neither a hand's, nor what a listed shot was logged to have done."""
    listed = {shot.id for shot in match.shots}
    for id_, entry in enumerate(entries):
        if isinstance(entry, Unexplained):
            yield (entry.t + entry.end_t) / 2
        elif isinstance(entry, Shot):
            was, now = ({disc.id for disc in discs} - {entry.disc.id} for discs in (entry.before, entry.after))
            by_the_shot = was - now <= {each.disc for each in entry.exits} and now <= was
            if not (by_the_shot if id_ in listed else set(entry.before) == set(entry.after)):
                yield entry.t


@pytest.mark.parametrize("name", GAMES, ids=lambda name: name[0])
def test_a_change_that_no_shot_or_hand_made_is_mended_or_doubted(name):
    checked = 0
    for seed in SEEDS:
        entries, match, truth = spoiled_match(name, seed)
        for t in differences_with_no_account(entries, match):
            beside = [s for s in match.shots if s.t <= t][-1:] + [s for s in match.shots if s.t > t][:1]
            from_t, to_t = min(t, beside[0].t), max(t, beside[-1].t)
            twins = [twin(truth, shot) for shot in beside]
            mended = all(
                true and call_is_right(true, shot) and board_is_right(true, shot)
                for true, shot in zip(twins, beside, strict=True)
            ) and all(true in twins for true in truth if from_t <= true.t <= to_t)
            doubted = any(shot.unsure for shot in beside) or any(from_t <= d.t <= to_t for d in match.doubts)
            assert mended or doubted, (seed, t)
            checked += 1
    assert checked >= len(SEEDS) / 2


def test_few_of_the_cameras_mistakes_reach_the_match_and_hardly_any_silently():
    total = sum((marks(game(*name)[2], spoiled_match(name, seed)[1]) for name in GAMES for seed in SEEDS), Counter())
    share = {name: count / total["shots"] for name, count in total.items()}
    assert share["calls"] > 0.97 and share["boards"] > 0.97
    assert share.get("silent", 0) < 0.003 and share["unsure"] < 0.06


@pytest.mark.parametrize("name", GAMES, ids=lambda name: name[0])
def test_a_perfect_log_raises_no_doubt_and_its_calls_never_change(name):
    setup, log, truth = game(*name)
    ends = [index for index, entry in enumerate(log) if isinstance(entry, Settled)][::4]
    matches = [replay([setup, *log[: end + 1]]) for end in (*ends, len(log))]
    calls = [[(shot.id, shot.side, shot.valid, shot.pocketed) for shot in match.shots] for match in matches]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(calls))
    assert (matches[-1].doubts, marks(truth, matches[-1])["boards"]) == ((), len(truth))
