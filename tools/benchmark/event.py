"""An event of 64 players, in a club that has 20,000 stored matches."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import median

from flickref.dashboard import ANY_PORT, build_app
from flickref.live.manager import BoardManager
from flickref.live.recorder import MatchDefaults
from flickref.matches.editing import in_seat_order
from flickref.services import Services
from flickref.store import Store
from referee.model.event_plan import Format, Plan
from referee.model.log import Names, Setup, TypedResult
from referee.model.settings import RULE_SETS
from tools.benchmark.running import Row
from webui.access import Access
from webui.server import Server

MATCHES, PLAYERS, BOARDS = 20_000, 64, 32
SITTINGS_PLAYED = (10, 62)  # a long day's play, and all but the last of a whole round-robin
RULES = RULE_SETS["nca"]


def event(scratch: Path) -> Iterator[Row]:
    rng, names = Random(0), [f"Player {number + 1}" for number in range(PLAYERS)]

    def store_result(players: tuple[str, ...], pairing_id: int | None = None) -> None:
        points = rng.randint(0, 8)
        result = TypedResult((points, 8 - points), (rng.randint(0, 9), rng.randint(0, 9)))
        store.create([Setup(RULES, 2), Names(players), result], pairing_id=pairing_id)

    with Store(scratch) as store, closing(Server(ANY_PORT, Access())) as server:
        with store.together():
            for _ in range(MATCHES):
                store_result(tuple(rng.sample(names, 2)))
        services = Services(store, manager := BoardManager(store, MatchDefaults()))
        client = build_app(services, manager, server).test_client()

        def load_page() -> None:
            if names[0] not in client.get("/club/event").text:
                raise RuntimeError("The event's page does not list its players.")

        plan, entrants = Plan(Format.ROUND_ROBIN, RULES, BOARDS, cameras=(1, 2)), [[name] for name in names]
        pairing_s = _cpu_s(lambda: services.events.start("start", "", plan, entrants))
        yield Row(f"Pairing {PLAYERS} players, all against all", f"{pairing_s:.2f} s of CPU", "")
        for sittings in SITTINGS_PLAYED:
            with store.together():
                for game in services.events.state(1).games[: sittings * BOARDS]:
                    if not game.decided:
                        store_result(in_seat_order(game.teams), game.pairing.id)
            load_page()
            times_s = []
            for game in list(services.events.state(1).on_board.values())[:5]:  # each load follows a new result
                store_result(in_seat_order(game.teams), game.pairing.id)
                times_s.append(_cpu_s(load_page))
            figure = f"{median(times_s):.3f} s of CPU (unchanged {_cpu_s(load_page):.3f})"
            yield Row(f"The event's page, {sittings * BOARDS} results in", figure, "0.1 s")


def _cpu_s(work: Callable[[], object]) -> float:
    began_s = time.process_time()
    work()
    return time.process_time() - began_s
