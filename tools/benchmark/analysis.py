"""The cost of the match report and of advice, and whether advice delays a live board."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from threading import Event

import numpy as np

from flickref.store import Store, StoredMatch
from referee.analysis.report.swings import report
from referee.model.settings import RULE_SETS
from tools.analysis.matches import play_matches
from tools.benchmark.live import POLL_S, Followed
from tools.benchmark.material import CROKINOLE
from tools.benchmark.running import Dashboard, Row, watching

ROUNDS = {"nca": 4, "icf": 6}  # a whole game of each
POSITIONS, LIVE_S = 8, 30.0


def analysis(scratch: Path) -> Iterator[Row]:
    """A page's cost is the CPU time of the server's process, which has not seen the match before."""
    matches = _stored_matches(scratch)
    with watching(CROKINOLE) as (dashboard, server):

        def cpu_s(work: Callable[[], object]) -> float:
            began = server.cpu_times()
            work()
            ended = server.cpu_times()
            return ended.user + ended.system - began.user - began.system

        for stored in matches:
            match, began_s = stored.result, time.process_time()
            report(match)
            yield Row(
                f"The report on {len(match.shots)} {match.game} shots", _s(time.process_time() - began_s), "0.3 s"
            )
            first_s, again_s = (cpu_s(partial(dashboard.get, f"/matches/{stored.id}")) for _ in range(2))
            yield Row("  its whole page; the first time", f"{_s(again_s)}; {_s(first_s)}")
            times_s = [cpu_s(partial(dashboard.get, path)) for path in _advice_paths(stored)]
            yield Row("  advice: the median; the longest", f"{_s(median(times_s))}; {_s(max(times_s))}", "2 s")


def advice_beside_a_board(scratch: Path) -> Iterator[Row]:
    paths = [path for stored in _stored_matches(scratch) for path in _advice_paths(stored)]
    for what, asked in (("alone", []), ("beside constant advice", paths)):
        board, done = Followed(CROKINOLE), Event()
        with watching(CROKINOLE) as (dashboard, _), ThreadPoolExecutor(1) as other:
            asking = other.submit(_keep_asking, dashboard.port, asked, done)
            end_s = time.monotonic() + LIVE_S
            while time.monotonic() < end_s:
                board.see(dashboard.json("/api/boards/1"))
                time.sleep(POLL_S / 4)
            done.set()
            asking.result()
        with Store(scratch) as store:  # or the second run would resume the first one's match
            store.update(board.match["id"], deleted=True)
        delays_s = [delay_s for _, delay_s in board.calls()]
        yield Row(f"A call's delay, {what}", f"{_s(np.nanmedian(delays_s))} (longest {_s(np.nanmax(delays_s))})")


def _stored_matches(scratch: Path) -> list[StoredMatch]:
    with Store(scratch) as store:
        logs = (
            play_matches(RULE_SETS[rules], 1, rounds, 1, with_paths=True)[0].log for rules, rounds in ROUNDS.items()
        )
        return [store.load(store.create(log, counted=False)) for log in logs]


def _advice_paths(stored: StoredMatch) -> list[str]:
    """The shots that follow the first are the most crowded in carrom, so the slowest."""
    return [f"/matches/{stored.id}/shots/{shot.id}/advice" for shot in stored.result.shots[1 : 1 + POSITIONS]]


def _keep_asking(port: int, paths: list[str], done: Event) -> None:
    with closing(Dashboard(port)) as dashboard:
        for path in cycle(paths):
            if done.is_set():
                return
            dashboard.get(path)


def _s(seconds: float) -> str:
    return f"{seconds:.2f} s"
