"""The rules that a person asks for by name: a built-in set, or house rules that were given on the dashboard."""

from flickref.store import Store
from referee.corrections.checks import check
from referee.model.board import Game
from referee.model.log import Setup
from referee.model.match import Match
from referee.model.refusal import Refusal
from referee.model.settings import Rules
from referee.rules.house_rules import named_rules, parse_rules

HOUSE_RULES = "house rules"  # a setting: each file's text, by its name


def rules_called(store: Store, name: str) -> Rules:
    text = store.recall(HOUSE_RULES, {}).get(name)
    return named_rules(name) if text is None else parse_rules(text)


def game_asked_for(game: Game | None, setup: Setup) -> Game | None:
    """The game that some options name or imply. Refuses those that don't go together."""
    check(setup, Match())
    if setup.rules and game not in (None, setup.rules.game):
        raise Refusal(f"The {setup.rules.name} rules are not for {game}. `flickref rules` lists each game's.")
    return setup.rules.game if setup.rules else game
