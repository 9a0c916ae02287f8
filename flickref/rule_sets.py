"""The rules that a person asks for by name: a built-in set, or house rules that were given on the dashboard."""

from flickref.store import Store
from referee.board import Game
from referee.checks import check
from referee.house_rules import named_rules, parse_rules
from referee.log import Setup
from referee.match import Match
from referee.refusal import Refusal
from referee.rules import Rules

HOUSE_RULES = "house rules"  # a setting: each file's bytes, as Latin-1 text, by its name


def rules_called(store: Store, name: str) -> Rules:
    text = store.recall(HOUSE_RULES, {}).get(name)
    return named_rules(name) if text is None else parse_rules(text.encode("latin-1"))


def game_asked_for(game: Game | None, setup: Setup) -> Game | None:
    """The game that some options name or imply. Refuses those that don't go together."""
    check(setup, Match())
    if setup.rules and game not in (None, setup.rules.game):
        raise Refusal(f"The {setup.rules.name} rules are not for {game}. `flickref rules` lists each game's.")
    return setup.rules.game if setup.rules else game
