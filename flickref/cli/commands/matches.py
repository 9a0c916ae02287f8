"""List the stored matches, the last stored first."""

import argparse

from flickref.cli import options, terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--player", metavar="NAME", help="only this player's")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from flickref.store import Store
    from flickref.store.summaries import MatchFilter

    with Store() as store:
        matches = store.summaries.matches(
            MatchFilter(player=args.player and args.player.encode(errors="replace").decode())
        )
    if args.json:
        terminal.print_json([match.as_json() for match in matches])
    elif not matches:
        print("No matches are stored. `flickref watch` and `flickref review` store them.")
    else:
        rows = [
            (
                int(match.id),
                f"{match.started:%Y-%m-%d %H:%M}",
                match.rules or "",
                " v ".join(side.name for side in match.sides),
                (match.practice_score if match.practice else "-".join(str(side.score) for side in match.sides))
                + ("" if match.finished else " (unfinished)"),
                match.source,
            )
            for match in matches
        ]
        print(terminal.table([("Id", "Started", "Rules", "Sides", "Score", "From"), *rows]))
