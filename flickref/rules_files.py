"""The rules that a command or a script names: a built-in set, or a file of house rules."""

from pathlib import Path

from referee.model.refusal import Refusal
from referee.model.settings import Rules
from referee.rules.house_rules import LONGEST_TEXT, named_rules, parse_rules, rules_text


def chosen_rules(given: str | None) -> Rules | None:
    """The rule set with this name, or the house rules in the file at this path. None if nothing is given."""

    if given is None:
        return None
    path = Path(given)
    if not (path.suffix or path.name != given or path.is_file()):
        return named_rules(given)
    if not path.is_file():
        raise Refusal(f"There is no rules file {given}. Check the name; `flickref rules` lists the built-in sets.")
    with path.open("rb") as file:
        content = file.read(LONGEST_TEXT + 1)  # enough to know that it is too long
    try:
        return parse_rules(rules_text(content))
    except Refusal as refusal:
        raise Refusal(f"{path.name}: {refusal}") from None
