"""Play a sample match through the live dashboard. It needs no camera and no network, and stores nothing."""

import argparse

from flickref.cli import terminal
from flickref.cli.options import add_dashboard
from referee.model.board import Game


def add_arguments(parser: argparse.ArgumentParser) -> None:
    games = [game.value for game in Game]
    parser.add_argument("--game", type=str.lower, choices=games, default=games[0], help="(default: %(default)s)")
    add_dashboard(parser)


def run(args: argparse.Namespace) -> None:
    from tempfile import TemporaryDirectory

    from flickref.dashboard import serve
    from flickref.live.manager import SAMPLES, lasting_addresses
    from flickref.store import Store

    sources = lasting_addresses([str(SAMPLES / f"rendered-{args.game}.mp4")])
    with TemporaryDirectory(prefix="flickref-demo-", ignore_cleanup_errors=True) as folder, Store(folder) as store:
        serve(store, terminal.say, sources, port=args.port, page=args.page, lan=args.lan)
