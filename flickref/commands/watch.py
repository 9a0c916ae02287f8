"""Referee live, and show the score on a dashboard in the browser."""

import argparse

from flickref import options
from flickref.live.options import add_dashboard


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
    from flickref.live.dashboard import serve
    from flickref.live.room import lasting_addresses
    from flickref.live.scorebook import Wishes
    from flickref.rulebook import game_asked_for
    from flickref.store import Store
    from referee.log import Setup

    setup = Setup(options.chosen_rules(args.rules), args.players, args.discs)
    wishes = Wishes(game_asked_for(args.game, setup), setup)
    sources = lasting_addresses(args.sources)
    with Store() as store:
        serve(store, sources, wishes, args.port, args.page, args.lan)
