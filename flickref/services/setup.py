"""The rules and the players that a match can be given, remembered from earlier nights."""

from collections.abc import Sequence
from dataclasses import replace

from flickref.rule_sets import HOUSE_RULES, rules_called
from flickref.services.night import next_pairing
from flickref.services.views import amend, setup_of
from flickref.store import Store
from referee.house_rules import SUMMARIES, parse_rules
from referee.log import Entry, Names
from referee.refusal import Refusal
from referee.rules import DEFAULT_RULES, RULE_SETS
from webui.matches import Json

LAST_RULES = "last rules"  # a setting in the store
MOST_HOUSE_RULES = 50
MOST_LABEL_LENGTH = 60


class SetupService:
    def __init__(self, store: Store) -> None:
        self._store = store

    def offered(self, board: int | None) -> Json:
        named = [{"name": name, "game": rules.game, "summary": SUMMARIES[name]} for name, rules in RULE_SETS.items()]
        house = [
            {"name": label, "game": rules_called(self._store, label).game, "summary": "House rules."}
            for label in self._store.recall(HOUSE_RULES, {})
        ]
        return {
            "rules": named + house,
            "default_rules": [rules.name for rules in DEFAULT_RULES.values()],
            "pairing": board and next_pairing(self._store, board),
            "last_rules": self._store.recall(LAST_RULES, {}),
            "players": self._store.players(),
        }

    def add_house_rules(self, label: str, file: bytes) -> None:
        if not 0 < len(label) <= MOST_LABEL_LENGTH or label in RULE_SETS:
            raise Refusal(f"Give the file a name of its own, of {MOST_LABEL_LENGTH} characters at most.")
        parse_rules(file)
        kept = {**self._store.recall(HOUSE_RULES, {}), label: file.decode("latin-1")}
        self._store.remember(HOUSE_RULES, dict(list(kept.items())[-MOST_HOUSE_RULES:]))

    def set_up(
        self, match_id: str, rules: str, discs: int, names: Sequence[str], bearings_deg: Sequence[float]
    ) -> None:
        """An empty `rules` keeps the match's own, and 0 `discs` leaves their number to the rules and the play."""
        stored = self._store.load(match_id)
        before = setup_of(stored)
        after = replace(before, rules=rules_called(self._store, rules) if rules else before.rules, discs=discs or None)
        if len(names) > 1:  # they say how many play, in place of the command line
            after = replace(after, players=None)
        entries: list[Entry] = [after] if after != before else []
        if names or any(seat.name for seat in stored.result.seats):
            entries.append(Names(tuple(names), tuple(bearings_deg)))
        with self._store.together():
            amend(self._store, match_id, *entries)
            if rules and after.rules:
                self._store.remember(LAST_RULES, {**self._store.recall(LAST_RULES, {}), after.rules.game: rules})
