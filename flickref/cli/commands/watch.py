"""Referee live, and show the score on a dashboard in the browser."""

import argparse

from flickref.cli import options, terminal
from flickref.cli.options import add_dashboard


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="one for each board: a camera's number or name, a stream's URL, or a recording "
        "(default: every camera that shows a board)",
    )
    options.add_match(parser)
    add_dashboard(parser)


def run(args: argparse.Namespace) -> None:
    from flickref.dashboard import serve
    from flickref.live.manager import lasting_addresses
    from flickref.live.recorder import MatchDefaults
    from flickref.rules_files import chosen_rules
    from flickref.store import Store
    from flickref.store.rule_sets import game_asked_for
    from referee.model.log import Setup

    setup = Setup(chosen_rules(args.rules), args.players, args.discs)
    defaults = MatchDefaults(game_asked_for(args.game, setup), setup)
    sources = lasting_addresses(args.sources)
    with Store() as store:
        serve(store, terminal.say, sources, defaults, args.port, args.page, args.lan)
