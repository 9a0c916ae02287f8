"""The club's pages, over years of matches, while a live board plays."""

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from statistics import median

from flickref.store import Store
from flickref.store.summaries import MatchFilter
from referee.model.log import Entry, Names, Setup
from referee.model.observed import Shot
from referee.model.settings import RULE_SETS
from tools.benchmark.material import CROKINOLE
from tools.benchmark.running import Row, watching
from tools.simulator.play import exact_log, play
from tools.simulator.players import Script

MATCHES, MATCHES_A_WEEK, PLAYERS = 5000, 20, 30
DISCS = 3  # the pages read summaries, whose size doesn't depend on a match's length; short ones are quick to store
PAGES = {"history": "/matches", "standings": "/club", "player": "/club/player?player=Player+1"}


def club(scratch: Path) -> Iterator[Row]:
    rng, names = Random(0), [f"Player {number + 1}" for number in range(PLAYERS)]
    logs = [_short_match(seed) for seed in range(20)]
    with Store(scratch) as store, store.together():
        for number in range(MATCHES):
            started = datetime(2020, 1, 6, 19).astimezone() + timedelta(weeks=number // MATCHES_A_WEEK)
            store.create([*rng.choice(logs), Names(tuple(rng.sample(names, 2)))], started=started)
        store.summaries.refresh()
        if (counted := len(store.summaries.matches(MatchFilter(counting=True)))) != MATCHES:
            raise RuntimeError(f"Only {counted} of the matches enter the standings.")
    with watching(CROKINOLE) as (dashboard, _):
        for page, path in PAGES.items():
            times_s = []
            for _ in range(5):
                began_s = time.perf_counter()
                dashboard.get(path)
                times_s.append(time.perf_counter() - began_s)
            yield Row(
                f"The {page} page, {MATCHES} matches",
                f"{median(times_s):.3f} s (first {times_s[0]:.3f})",
                "0.3 s",
            )


def _short_match(seed: int) -> list[Entry]:
    log = exact_log(play(Script("nca", seed, rounds=1, discs=DISCS)))
    setup = Setup(replace(RULE_SETS["nca"], rounds=1), 2, DISCS)
    return [setup, *(replace(entry, paths=()) if isinstance(entry, Shot) else entry for entry in log)]
