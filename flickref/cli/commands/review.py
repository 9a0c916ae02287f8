"""Referee recordings, and store their matches.

A recording of several matches is split into them, and a camera's chapters are read as one.
With several files or a folder, --json gives a list, unless --join makes them one recording.
"""

import argparse
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from flickref.cli import options, terminal
from referee.model.refusal import Refusal
from referee.text.wording import listing

if TYPE_CHECKING:
    from flickref.review.recording import ReviewRequest
    from flickref.store import Store, StoredMatch

MOST_NAMED = 4  # of a recording's files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("videos", nargs="+", type=Path, metavar="VIDEO", help="a recording, a folder, or a report")
    options.add_match(parser)
    parser.add_argument("--from", dest="from_s", type=_time, default=0.0, metavar="TIME", help="as 90, or as 1:30")
    parser.add_argument("--to", dest="to_s", type=_time, metavar="TIME", help="where to stop (default: the end)")
    parser.add_argument(
        "--slow-motion",
        type=_times,
        metavar="TIMES",
        help="how many times slower than the play the recording runs, as 4 (default: 1, unless the camera noted it)",
    )
    parser.add_argument("--join", action="store_true", help="read all the files as one recording, in the order given")
    parser.add_argument("--open", action="store_true", help="then show the match in the browser, until Ctrl-C")
    parser.add_argument(
        "--explain",
        nargs="?",
        const=Path("explained"),
        type=Path,
        metavar="FOLDER",
        help="write a picture of each shot, and why it was called so (default folder: explained)",
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from flickref import log_file
    from flickref.cli.text import match_text
    from flickref.exports.archive import archive_json
    from flickref.review.recording import ReviewRequest, recordings_in
    from flickref.review.slow_motion import check_slowness
    from flickref.rules_files import chosen_rules
    from flickref.store import Store, StoreError
    from referee.model.log import Setup

    check_slowness(args.slow_motion)
    setup = Setup(chosen_rules(args.rules), args.players, args.discs)
    several = not args.join and (len(args.videos) > 1 or args.videos[0].is_dir())
    results: list[dict[str, object]] = []
    shown: list[str] = []
    with Store() as store:
        log_file.start(store.folder)
        for video, *rest in recordings_in(args.videos, args.join):
            explain_in = args.explain and args.explain / video.stem
            request = ReviewRequest(
                video, setup, args.game, args.from_s, args.to_s, None, tuple(rest), explain_in, args.slow_motion
            )
            try:
                matches = _review(store, request)
            except Refusal as refusal:
                if not several or isinstance(refusal, StoreError):
                    raise
                terminal.say(f"Skipped {video.name}: {refusal}")
                results.append({"file": str(video), "error": str(refusal)})
                continue
            shown += [match.id for match in matches]
            if args.json:
                more = [match.id for match in matches[1:]]
                results.append(archive_json(matches[0]) | ({"more": more} if more else {}))
            else:
                print(*map(match_text, matches), sep="\n\n", end="\n\n" if several else "\n", flush=True)
        if not shown:
            raise Refusal("None of the files could be reviewed. The lines above say why.")
        if args.json:
            terminal.print_json(results if several else results[0])
        if args.open:
            from flickref.dashboard import serve

            sys.stdout.flush()
            serve(store, terminal.say, page="/matches" if len(shown) > 1 else f"/matches/{shown[0]}")


def _review(store: "Store", request: "ReviewRequest") -> "list[StoredMatch]":
    from flickref.review.recording import review

    if request.more_videos:
        names = [video.name for video in request.videos]
        files = listing(names) if len(names) <= MOST_NAMED else f"The {len(names)} files from {names[0]} to {names[-1]}"
        terminal.say(f"{files} are one recording.")
    with terminal.ProgressLine(f"Reviewing {request.video.name}") as progress:
        reviewed = review(store, request, progress.update)
    for advice in reviewed.advice:
        terminal.say(advice)
    return [store.load(match_id) for match_id in reviewed.match_ids]


def _times(text: str) -> float:
    if not (number := re.fullmatch(r"x?([0-9]{1,6}([.,][0-9]+)?) ?[x\u00d7]?", text.strip().lower())):
        raise argparse.ArgumentTypeError(f"give how many times slower than the play it is, as 4, not {text!r}")
    return float(number[1].replace(",", "."))


def _time(text: str) -> float:
    if not re.fullmatch(r"([0-9]{1,3}:){0,2}[0-9]{1,6}(\.[0-9]+)?", text):
        raise argparse.ArgumentTypeError(f"give a time as 90, 1:30 or 1:02:30, not {text!r}")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))
