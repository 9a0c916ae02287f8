"""The options that several commands share."""

import argparse
from collections.abc import Callable

from referee.model.board import Game
from webui import USUAL_PORT

MOST_DISCS = 24  # twice what any rule set gives a side
LAST_PORT = 65535


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="write one JSON value to standard output")


def add_game(parser: argparse.ArgumentParser) -> None:
    """Adds --game. `args.game` is a `Game`, or None."""
    parser.add_argument("--game", type=_game, metavar="|".join(Game), help="the game (default: told from the picture)")


def add_match(parser: argparse.ArgumentParser) -> None:
    """Adds --game, --rules, --players and --discs. Each is None unless given."""
    add_game(parser)
    parser.add_argument(
        "--rules",
        metavar="NAME|FILE",
        help="a rule set or a house-rules file; see `flickref rules` (default: nca, or traditional for carrom)",
    )
    parser.add_argument(
        "--players",
        type=whole_number(1, 4),
        metavar="N",
        help="2 to 4, or 1 to practise (default: as seen)",
    )
    parser.add_argument(
        "--discs",
        type=whole_number(1, MOST_DISCS),
        metavar="N",
        help="discs for each side in each round (default: read from the play)",
    )


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most}, not {text!r}")
        return int(text)

    return read


def _game(text: str) -> Game:
    try:
        return Game(text.lower())
    except ValueError:
        raise argparse.ArgumentTypeError(f"give {' or '.join(Game)}, not {text!r}") from None


def add_dashboard(parser: argparse.ArgumentParser) -> None:
    """Adds --port, --no-browser and --lan. `args.page` is the page to open in the browser, or None."""
    parser.add_argument(
        "--port",
        type=whole_number(1, LAST_PORT),
        metavar="N",
        help=f"the dashboard's port (default: {USUAL_PORT}, or a free one if that is in use)",
    )
    parser.add_argument(
        "--no-browser", dest="page", action="store_const", const=None, default="/", help="don't open the browser"
    )
    parser.add_argument("--lan", action="store_true", help="open the dashboard to phones on this network")
