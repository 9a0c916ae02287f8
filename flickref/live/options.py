"""The options that `watch` and `demo` share."""

import argparse

from flickref.options import whole_number

USUAL_PORT = 8620
LAST_PORT = 65535


def add_dashboard(parser: argparse.ArgumentParser) -> None:
    """`args.page` is the page to open in the browser, or None."""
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
