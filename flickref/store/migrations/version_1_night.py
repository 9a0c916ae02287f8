"""Makes an event of the night that version 1 of the database kept as a setting."""

from collections import defaultdict
from datetime import date, datetime, time, timedelta

from flickref.store import Store
from flickref.store.rule_sets import rules_called
from flickref.store.summaries import MatchFilter
from referee.model.board import Game
from referee.model.event_plan import Format, Plan
from referee.model.names import numbered_names
from referee.model.refusal import Refusal
from referee.model.settings import DEFAULT_RULES

NIGHT = "night-1"


def adopt_night(store: Store) -> None:
    """Version 1 knew a pairing's match by its players and its date. That is done here for the last time."""
    if not store.recall(NIGHT):
        return
    with store.together():
        if not (night := store.recall(NIGHT)):  # another process got there first
            return
        old, day, game = night["plan"], date.fromisoformat(night["day"]), Game(night["game"])
        try:
            rules = rules_called(store, old["rules"])
        except Refusal:  # house rules that have made way for newer ones
            rules = DEFAULT_RULES[game]
        format_ = Format.ROTATING if old["games"] else Format.ROUND_ROBIN
        event_id = store.events.add("Club night", day, Plan(format_, rules, old["boards"], old["games"]))

        here = [tuple(entrant) for entrant in old["entrants"]]
        pairings = [(n, pairing) for n, sitting in enumerate(night["schedule"], 1) for pairing in sitting]

        def entrants_of(side: list[str]) -> list[tuple[str, ...]]:
            return [(name,) for name in side] if old["games"] else [tuple(side)]

        everyone = [
            *here,
            *(each for _, pairing in pairings for side in pairing["sides"] for each in entrants_of(side)),
        ]
        spellings = list(dict.fromkeys(name for entrant in everyone for name in entrant))
        players = dict(zip(spellings, map(store.players.find_or_add, numbered_names(spellings)), strict=True))
        ids: dict[frozenset[str], int] = {}
        for entrant in everyone:
            if frozenset(entrant) not in ids:
                ids[frozenset(entrant)] = store.events.add_entrant(event_id, [players[name] for name in entrant], 0)
                store.events.set_present(ids[frozenset(entrant)], entrant in here)

        unclaimed, labels = defaultdict(list), store.players.labels()
        for match in store.summaries.matches(MatchFilter(game, day - timedelta(days=1), counting=True)):
            if match.id not in night["earlier"]:
                unclaimed[frozenset(frozenset(side.players) for side in match.sides)].append(match)
        active_s = datetime.combine(day, time.max).timestamp()
        for sitting, pairing in pairings:
            one, other = (tuple(ids[frozenset(each)] for each in entrants_of(side)) for side in pairing["sides"])
            pairing_id = store.events.add_pairing(event_id, False, sitting, 0, (one, other), pairing["board"])
            teams = frozenset(frozenset(labels[players[name]] for name in side) for side in pairing["sides"])
            if unclaimed[teams]:
                store.update(unclaimed[teams].pop().id, pairing_id=pairing_id)
        store.events.update(event_id, active_s=active_s)
        store.remember(NIGHT, None)
