"""The rules and the players that a match can be given, remembered from earlier nights."""

from collections.abc import Sequence
from dataclasses import replace

from flickref.club.night import next_pairing
from flickref.live.scorebook import last_of
from flickref.store import Store
from flickref.view import amend
from referee.house_rules import SUMMARIES, named_rules, parse_rules
from referee.log import Entry, Names, Setup
from referee.refusal import Refusal
from referee.rules import DEFAULT_RULES, RULE_SETS, Rules
from webui.matches import Json

HOUSE_RULES, LAST_RULES = "house rules", "last rules"  # settings in the store
MOST_HOUSE_RULES = 50
MOST_RULES_BYTES = 20_000
MOST_LABEL_LENGTH = 60


class Choices:
    def __init__(self, store: Store) -> None:
        self._store = store

    def offered(self, board: int | None) -> Json:
        named = [{"name": name, "game": rules.game, "summary": SUMMARIES[name]} for name, rules in RULE_SETS.items()]
        house = [
            {"name": label, "game": self._rules(label).game, "summary": "House rules."}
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
        if len(file) > MOST_RULES_BYTES or not 0 < len(label) <= MOST_LABEL_LENGTH or label in RULE_SETS:
            raise Refusal(f"Choose a small TOML file, with a name of its own in {MOST_LABEL_LENGTH} letters or fewer.")
        parse_rules(file)
        kept = {**self._store.recall(HOUSE_RULES, {}), label: file.decode("latin-1")}
        self._store.remember(HOUSE_RULES, dict(list(kept.items())[-MOST_HOUSE_RULES:]))

    def set_up(self, match_id: str, rules: str, names: Sequence[str], bearings_deg: Sequence[float]) -> None:
        """An empty `rules` keeps the match's own."""
        stored = self._store.load(match_id)
        before = last_of(Setup, stored.log) or Setup()
        after = replace(before, rules=self._rules(rules) if rules else before.rules)
        entries: list[Entry] = [after] if after != before else []
        if names or any(seat.name for seat in stored.result.seats):
            entries.append(Names(tuple(names), tuple(bearings_deg)))
        with self._store.together():
            amend(self._store, match_id, *entries)
            if rules and after.rules:
                self._store.remember(LAST_RULES, {**self._store.recall(LAST_RULES, {}), after.rules.game: rules})

    def _rules(self, name: str) -> Rules:
        text = self._store.recall(HOUSE_RULES, {}).get(name)
        return named_rules(name) if text is None else parse_rules(text.encode("latin-1"))
