"""What is reused from earlier replays never changes a result."""

from copy import copy
from random import Random

import pytest

from referee.model import log
from referee.model.recent import Reusable
from referee.model.settings import RULE_SETS
from referee.replay import replay
from referee.rules.judge import Judge
from tests.flickref.live.puppet import simulated
from tests.referee.inference.spoiled_logs import Mistake, spoiled
from tests.referee.test_properties import random_entry


def growing_logs(rules, seed):
    """A faulty log of three rounds, as play goes on and then as people fix it."""
    rng = Random(seed)
    played = simulated(rules, rounds=3, **({"discs": 4} if rules == "nca" else {}))
    entries = [log.Setup(RULE_SETS[rules], 2), *spoiled(played, rng.choices(list(Mistake), k=3), rng)]
    yield from (entries[:end] for end in range(len(entries) - 3, len(entries)))
    for _ in range(6):
        doubts = replay(entries).doubts
        if doubts and rng.random() < 0.3:
            doubt = rng.choice(doubts)
            entries = [*entries, log.DismissDoubt(doubt.t, doubt.kind, doubt.shot)]
        else:
            entries = [*entries, random_entry(rng, entries)]
        yield entries


@pytest.mark.parametrize("rules", ["nca", "traditional", "icf"])
def test_a_replay_gives_the_same_match_with_nothing_reused(rules, monkeypatch, seed=0):
    matches = [(entries, replay(entries)) for entries in growing_logs(rules, seed)]
    monkeypatch.setattr(Reusable, "find", lambda *_: None)
    for entries, match in matches:
        assert replay([*map(copy, entries)]) == match  # copies are no log that was just replayed


def test_a_fix_has_only_the_rounds_near_it_judged_again(monkeypatch):
    entries = [log.Setup(RULE_SETS["traditional"], 2), *simulated("traditional", rounds=3)]
    rounds, judged, judge_round = replay(entries).rounds, [], Judge.judge_round
    monkeypatch.setattr(Judge, "judge_round", lambda self, play: judged.append(play.id) or judge_round(self, play))
    replay([*entries, log.SetVerdict(rounds[1].shots[2].id, rounds[1].shots[2].valid)])
    assert (len(rounds), judged) == (3, [rounds[1].id])
