"""The rule sets on offer: the built-in ones, and the club's house rules."""

from flickref.store import Store
from flickref.store.rule_sets import HOUSE_RULES, rules_called
from referee.model.board import Game
from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS, Rules
from referee.rules.house_rules import parse_rules

LAST_RULES = "last rules"  # a setting in the store
MOST_HOUSE_RULES = 50
MOST_LABEL_LENGTH = 60


class RuleService:
    def __init__(self, store: Store) -> None:
        self._store = store

    def offered(self) -> dict[str, Rules]:
        return RULE_SETS | {label: rules_called(self._store, label) for label in self._store.recall(HOUSE_RULES, {})}

    def last_used(self) -> dict[Game, str]:
        return {Game(game): label for game, label in self._store.recall(LAST_RULES, {}).items()}

    def add_house_rules(self, label: str, text: str) -> None:
        if not 0 < len(label) <= MOST_LABEL_LENGTH or label in RULE_SETS:
            raise Refusal(f"Give the rules a name of their own, of {MOST_LABEL_LENGTH} characters at most.")
        parse_rules(text)
        with self._store.together():
            kept = {**self._store.recall(HOUSE_RULES, {}), label: text}
            if len(kept) > MOST_HOUSE_RULES:
                raise Refusal(f"There are {MOST_HOUSE_RULES} house rules already. Remove some that you no longer use.")
            self._store.remember(HOUSE_RULES, kept)

    def house_rules(self) -> list[str]:
        """Their names."""
        return list(self._store.recall(HOUSE_RULES, {}))

    def remove_house_rules(self, label: str) -> None:
        """Matches and events that use them keep their own copy."""
        with self._store.together():
            kept = {name: text for name, text in self._store.recall(HOUSE_RULES, {}).items() if name != label}
            self._store.remember(HOUSE_RULES, kept)
