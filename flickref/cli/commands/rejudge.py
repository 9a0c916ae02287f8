"""Judge a stored match again under other rules, without its video. Undo on the match's page takes it back."""

import argparse
from dataclasses import replace

from flickref.cli import options, terminal
from referee.model.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a match's id, from `flickref matches`")
    parser.add_argument("--rules", metavar="NAME|FILE", help="a rule set or a house-rules file; see `flickref rules`")
    parser.add_argument("--target", type=options.whole_number(1, 9999), metavar="N", help="make it a race to N points")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from flickref.cli.text import match_text
    from flickref.exports.archive import archive_json
    from flickref.matches.editing import amend
    from flickref.rules_files import chosen_rules
    from flickref.store import Store
    from referee.model.log import Rejudge

    if not (args.rules or args.target):
        raise Refusal("Say what to change, with --rules or --target.")
    with Store() as store:
        rules = chosen_rules(args.rules) or store.load(args.id).result.rules
        if rules is None:
            raise Refusal("No board has been seen in this match yet. Name the rules to use.")
        amend(store, args.id, Rejudge(replace(rules, target=args.target, rounds=0) if args.target else rules))
        stored = store.load(args.id)
    if args.json:
        terminal.print_json(archive_json(stored))
    else:
        print(match_text(stored))
