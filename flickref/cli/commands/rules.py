"""List the rule sets, or show the settings of one.

The settings are shown as a house-rules file: save it, change what you like, and give it to --rules. Naming a file here
checks it.
"""

import argparse
import textwrap
from typing import TYPE_CHECKING

from flickref.cli import options, terminal

if TYPE_CHECKING:
    from referee.model.settings import Rules

COMMENT_WIDTH = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rules", nargs="?", metavar="NAME|FILE", help="a rule set or a house-rules file")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from flickref.rules_files import chosen_rules
    from referee.model.settings import RULE_SETS

    rules = chosen_rules(args.rules)
    if args.json:
        terminal.print_json(_json(rules) if rules else [_json(each) for each in RULE_SETS.values()])
    else:
        print(_as_file(rules) if rules else _overview())


def _overview() -> str:
    from referee.model.settings import DEFAULT_RULES, RULE_SETS
    from referee.rules.house_rules import SUMMARIES

    parts = []
    for game, default in DEFAULT_RULES.items():
        rows = [(name, SUMMARIES[name]) for name, rules in RULE_SETS.items() if rules.game is game]
        parts.append(f"{game.capitalize()} (default: {default.name})\n{terminal.table(rows, indent='  ')}")
    advice = "To see a set's settings: flickref rules nca\nTo start house rules from it: flickref rules nca > club.toml"
    return "\n\n".join([*parts, advice])


def _as_file(rules: "Rules") -> str:
    from referee.model.settings import RULE_SETS
    from referee.rules.house_rules import settings

    built_in = RULE_SETS.get(rules.name) == rules
    parts = [f'rules = "{rules.name}"' if built_in else f"# The settings of {rules.name}, changed or not."]
    for setting in settings(rules):
        about = textwrap.wrap(f"{setting.meaning} ({setting.allowed}).", COMMENT_WIDTH, break_on_hyphens=False)
        parts.append("".join(f"# {line}\n" for line in about) + f"{setting.key} = {setting.value}")
    return "\n\n".join(parts)


def _json(rules: "Rules") -> dict[str, object]:
    from referee.rules.house_rules import settings

    values = {setting.key: getattr(rules, setting.key) for setting in settings(rules)}
    return {"name": rules.name, "game": rules.game, "settings": values}
