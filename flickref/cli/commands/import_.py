"""Store matches that were exported as JSON. One that is already stored is not doubled."""

import argparse
from pathlib import Path

from flickref.cli import options, terminal
from referee.model.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="from `flickref export ID --format json`")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from flickref.exports.archive import MOST_BYTES, import_match, read_archive
    from flickref.store import Store

    matches = []
    for path in args.files:
        with path.open("rb") as file:
            try:
                matches += read_archive(file.read(MOST_BYTES + 1), find_recordings=True)
            except Refusal as refusal:
                raise Refusal(f"Nothing was imported. {path}: {refusal}") from None
    with Store() as store:
        arrivals = [import_match(store, match) for match in matches]
    if args.json:
        terminal.print_json([{"id": match_id, "result": arrival.name.lower()} for match_id, arrival in arrivals])
    else:
        print(*(f"Match {match_id}: {arrival}." for match_id, arrival in arrivals), sep="\n")
