"""The club's pages over years of matches, a fix in a long game, and scoring beside the long jobs."""

import json
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from random import Random
from statistics import median

from flickref.dashboard import collect_garbage_seldom
from flickref.exports.archive import archive_json
from flickref.matches.long_jobs import catching_up
from flickref.services import Services
from flickref.store import Store
from flickref.store.summaries import MatchFilter
from referee.model import log
from referee.model.match import Match
from referee.model.observed import Shot
from referee.model.refusal import Question
from referee.model.settings import RULE_SETS
from tools.benchmark.material import CROKINOLE
from tools.benchmark.running import Row, watching
from tools.simulator.play import exact_log, play
from tools.simulator.players import Script

MATCHES, MATCHES_A_WEEK, PLAYERS = 20_000, 40, 30
PAGES = {"history": "/matches", "standings": "/club", "player": "/club/player?player=Player+1"}
TARGETS = {"standings": "0.05 s"}
NAMES = [f"Player {number + 1}" for number in range(PLAYERS)]
STROKES = 300
JOB_MATCHES = 500
SCORE_EVERY_S = 0.2


def club(scratch: Path) -> Iterator[Row]:
    """The pages read summaries, whose size doesn't depend on a match's length, so the results are typed ones."""
    rng = Random(0)

    def add_result(store: Store, number: int) -> None:
        started = datetime(2016, 1, 4, 19).astimezone() + timedelta(weeks=number // MATCHES_A_WEEK)
        points, names = rng.randint(0, 8), log.Names(tuple(rng.sample(NAMES, 2)))
        result = log.TypedResult((points, 8 - points), (rng.randint(0, 9), rng.randint(0, 9)))
        store.create([log.Setup(RULE_SETS["nca"], 2), names, result], started=started)

    with Store(scratch) as store:
        with store.together():
            for number in range(MATCHES):
                add_result(store, number)
        if (counted := len(store.summaries.matches(MatchFilter(counting=True)))) != MATCHES:
            raise RuntimeError(f"Only {counted} of the matches enter the standings.")
        with watching(CROKINOLE) as (dashboard, server):
            for page, path in PAGES.items():
                times_s, cpu_s = [], sum(server.cpu_times()[:2])
                for _ in range(7):
                    add_result(store, MATCHES)  # so that nothing can be served from a cache
                    began_s = time.perf_counter()
                    dashboard.get(path)
                    times_s.append(time.perf_counter() - began_s)
                cpu_s = (sum(server.cpu_times()[:2]) - cpu_s) / len(times_s)
                figure = f"{median(times_s):.3f} s (first {times_s[0]:.3f}), CPU {cpu_s:.3f}"
                yield Row(f"The {page} page, {MATCHES} matches", figure, TARGETS.get(page, "0.3 s"))


def fix(scratch: Path) -> Iterator[Row]:
    """The median of five fixes of each kind, spread over the game. Each is undone before the next."""
    kinds: dict[str, Callable[[Match, int], log.Entry]] = {
        "overturn a call": lambda match, n: log.SetVerdict(match.shots[n].id, not match.shots[n].valid),
        "take a coin off a board": lambda match, n: log.RemoveDisc(match.shots[n].discs[0].id, match.shots[n].id),
    }
    collect_garbage_seldom()  # as the dashboard does
    with Store(scratch) as store, closing(Services(store)) as services:
        match_id, keys = store.create(_long_game()), map(str, count())
        match = store.load(match_id).result
        for kind, entry_for in kinds.items():
            cpu_s, locked_s = [], list[float]()
            for shot in (STROKES * tenths // 10 for tenths in (1, 3, 5, 7, 9)):
                entry, began_s = entry_for(match, shot), time.process_time()
                with _time_locked(store, locked_s):
                    try:
                        receipt = services.matches.correct(next(keys), match_id, entry)
                    except Question as question:
                        receipt = services.matches.correct(next(keys), match_id, entry, agreed=[str(question)])
                cpu_s.append(time.process_time() - began_s)
                services.undo(next(keys), receipt.id or "")
            figure = f"{median(cpu_s):.3f} s of CPU, {median(locked_s):.3f} locked"
            yield Row(f"{len(match.shots)} strokes: {kind}", figure, "0.1 s")


def long_jobs(scratch: Path) -> Iterator[Row]:
    """Results are typed in five times a second, while the dashboard's services import and then rebuild."""
    rng, logs = Random(0), [exact_log(play(Script("nca", seed, rounds=4))) for seed in range(10)]
    with Store(scratch / "elsewhere") as elsewhere:
        exports = []
        for each in logs:
            stored = elsewhere.load(elsewhere.create([log.Setup(RULE_SETS["nca"], 2), *each]))
            exports.append(archive_json(stored)["record"])
    files = []
    for number in range(JOB_MATCHES):
        record, names = exports[number % len(exports)], {"kind": "names", "names": rng.sample(NAMES, 2)}
        content = json.dumps({"record": record | {"uid": str(number), "log": [*record["log"], names]}})
        files.append((f"{number}.json", _measured_anew(content, number).encode()))

    with Store(scratch) as store, closing(Services(store)) as services, ThreadPoolExecutor(1) as request:
        job = request.submit(services.matches.import_files, "import", files)
        yield _scoring(f"Import of {JOB_MATCHES} matches", services, job.done)
        if job.result().label.count("added") != JOB_MATCHES:
            raise RuntimeError(f"The import failed: {job.result().label[:200]}")
        store.database.write("INSERT INTO outdated SELECT id FROM matches")
        with catching_up(store):
            began_s = time.perf_counter()
            services.standings.tables()
            yield Row("The standings, as a rebuild begins", f"{time.perf_counter() - began_s:.3f} s")
            yield _scoring("Rebuild of their summaries", services, lambda: not store.summaries.outdated())


def _measured_anew(content: str, number: int) -> str:
    """Other last digits, or the copies would be known for one match."""
    return re.sub(r"(\.[0-9]{6})[0-9]+", rf"\g<1>{number:03}", content)


def _scoring(what: str, services: Services, is_done: Callable[[], bool]) -> Row:
    began_s, waits_s = time.perf_counter(), []
    while not is_done():
        sides, asked_s = [[NAMES[0]], [NAMES[1]]], time.perf_counter()
        services.matches.type_result(f"{asked_s}", RULE_SETS["nca"], sides, log.TypedResult((5, 3)), again=True)
        waits_s.append(time.perf_counter() - asked_s)
        time.sleep(SCORE_EVERY_S)
    figure = f"longest of {len(waits_s)} writes {max(waits_s):.3f} s"
    return Row(f"{what}, {time.perf_counter() - began_s:.0f} s", figure, "0.5 s")


@contextmanager
def _time_locked(store: Store, times_s: list[float]) -> Iterator[None]:
    """Adds to the list the CPU time that was spent inside transactions."""
    edges_s: list[float] = []
    connection = store.database._connection
    ends = ("BEGIN IMMEDIATE", "COMMIT", "ROLLBACK")
    connection.set_trace_callback(lambda statement: edges_s.append(time.process_time()) if statement in ends else None)
    yield
    connection.set_trace_callback(None)
    times_s.append(sum(edges_s[1::2]) - sum(edges_s[::2]))


def _long_game() -> list[log.Entry]:
    """A named game of carrom, cut off at `STROKES` strokes."""
    entries = exact_log(play(Script("traditional", 1, rounds=16)))
    end = [index for index, entry in enumerate(entries) if isinstance(entry, Shot)][STROKES - 1]
    setup = log.Setup(replace(RULE_SETS["traditional"], rounds=0, target=999), 2)
    return [setup, log.Names(tuple(NAMES[:2])), *entries[: end + 1]]
