"""Copy all matches, settings, replays and uploaded recordings. Play may go on meanwhile.

To go back to a backup, set FLICKREF_DATA to it, or put it in the data folder's place.
"""

import argparse
from datetime import datetime
from pathlib import Path

from flickref.cli import terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, metavar="FOLDER", help="a new folder (default: a dated one here)"
    )


def run(args: argparse.Namespace) -> None:
    from flickref.exports.backup import back_up
    from flickref.store import Store

    target = args.folder or Path(f"flickref-backup-{datetime.now():%Y-%m-%d-%H%M%S}")
    with Store() as store:
        back_up(store, target)
    print(terminal.plain(f"Backed up {store.folder} to {target.absolute()}"))
