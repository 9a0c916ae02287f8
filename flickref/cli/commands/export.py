"""Write a stored match, the standings or a player's shots to standard output or a file."""

import argparse
import json
import sys
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from flickref.cli import options, terminal
from referee.model.refusal import Refusal

if TYPE_CHECKING:
    from flickref.store import Store

FORMAT_OF_ENDING = {".csv": "csv", ".mp4": "mp4", ".zip": "case"}
CUTS = ("whole", "play", "highlights")
CORNERS = ("top-left", "top-right", "bottom-left", "bottom-right")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID|standings|shots", help="a match's id, from `flickref matches`")
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=("json", "csv", "mp4", "case"),
        help="the whole match, a row for each shot, a video with the score, or a checked match as a test case: a zip "
        "file with no sound and no names (default: as --out ends, or json)",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="write here; mp4 and case need it")
    parser.add_argument("--player", metavar="NAME", help="whose shots; --game, --since and --until choose among them")
    video = parser.add_argument_group("for mp4; the chapters are also printed, as text for YouTube's description")
    video.add_argument("--cut", type=str.lower, choices=CUTS, help="play leaves out the waiting (default: whole)")
    video.add_argument("--shot", type=options.whole_number(1, 10**6), metavar="N", help="only the Nth shot")
    video.add_argument("--corner", type=str.lower, choices=CORNERS, help="for the score (default: top-left)")
    video.add_argument(
        "--tracks", action=argparse.BooleanOptionalAction, help="draw paths and values (default: only with --shot)"
    )
    standings = parser.add_argument_group("for the standings, which are written as csv")
    standings.add_argument("--game", type=str.lower, choices=("crokinole", "carrom"), help="default: that played last")
    standings.add_argument("--since", type=_day, metavar="DATE", help="the first day, as 2025-09-01")
    standings.add_argument("--until", type=_day, metavar="DATE", help="the last day")
    standings.add_argument("--season", metavar="NAME", help="only that season's matches")
    standings.add_argument("--rules", metavar="NAME", help="each rule set has its table (default: that played last)")
    standings.add_argument("--doubles", action="store_true", help="the players' table of doubles")
    standings.add_argument("--pairs", action="store_true", help="the pairs' table of doubles")


def run(args: argparse.Namespace) -> None:
    from flickref.exports.archive import archive_json
    from flickref.exports.replacing import replacing
    from flickref.exports.sheets import shots_csv
    from flickref.store import Store

    usual = "csv" if args.id in ("standings", "shots") else "json"
    form = args.format or FORMAT_OF_ENDING.get(args.out.suffix.lower() if args.out else "", usual)
    for name in ("shot", "cut", "corner", "tracks"):
        if getattr(args, name) is not None and form != "mp4":
            raise Refusal(f"--{name} is for a video. Add --out match.mp4, or leave it out.")
    with Store() as store:
        if args.out:
            _require_not_stored(store, args.out)
        if args.id == "standings":
            content = _standings(store, args, form)
        elif args.id == "shots":
            content = _shots(store, args, form)
        elif form == "mp4":
            return _video(store, args)
        elif form == "case":
            return _case(store, args)
        else:
            stored = store.load(args.id)
            content = shots_csv(stored) if form == "csv" else f"{json.dumps(archive_json(stored))}\n".encode()
    if args.out:
        with replacing(args.out) as file:
            file.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)


def _shots(store: "Store", args: argparse.Namespace, form: str) -> bytes:
    from flickref.exports.tracks import player_shots_csv
    from flickref.store.summaries import MatchFilter

    if form != "csv" or not args.player:
        raise Refusal("A player's shots are written as CSV: flickref export shots --player NAME --out shots.csv")
    player = args.player.encode(errors="replace").decode()
    return player_shots_csv(store, MatchFilter(args.game, args.since, args.until, player))


def _require_not_stored(store: "Store", out: Path) -> None:
    if match_id := store.recorded_in(out):
        raise Refusal(f"That file is match {match_id}'s own recording. Give --out another name.")
    if out.exists() and store.is_own(out):
        raise Refusal("That file is part of flickref's own data. Give --out another name.")


def _standings(store: "Store", args: argparse.Namespace, form: str) -> bytes:
    from flickref.club.league_table import standings_csv
    from flickref.club.standings import StandingsService

    if form != "csv":
        raise Refusal("The standings are written only as CSV. Use --format csv.")
    service = StandingsService(store)
    season = service.season(args.season).id if args.season else None
    tables = service.tables(args.game, args.since, args.until, season)
    wanted = [table for table in tables if table.pairs == args.pairs and (table.doubles or not args.doubles)]
    if args.rules:
        wanted = [t for t in wanted if args.rules.casefold() in (t.rules.casefold(), t.rules_title.casefold())]
    if tables and not wanted:
        raise Refusal(f"There is no such table. There are: {'; '.join(table.title for table in tables)}.")
    if others := [table.title for table in tables if table is not wanted[0] and table.game is wanted[0].game]:
        terminal.say(f"This is {wanted[0].title}. --rules, --doubles and --pairs choose: {'; '.join(others)}.")
    return standings_csv(wanted[0] if wanted else None)


def _video(store: "Store", args: argparse.Namespace) -> None:
    from flickref.exports.annotate import VideoOptions, annotate, warning
    from flickref.exports.chapters import description_of
    from flickref.exports.cuts import Cut
    from flickref.exports.overlay.panel import Corner

    stored = store.load(args.id)
    shots = stored.result.shots
    if not args.out:
        raise Refusal("A video needs a file to go in. Add --out match.mp4.")
    if args.shot and args.shot > len(shots):
        raise Refusal(f"Match {args.id} has {len(shots)} shots. Give --shot a number from its CSV export.")
    if args.shot and args.cut:
        raise Refusal("--shot and --cut each choose what the video holds. Give only one of them.")
    chosen = VideoOptions(
        Cut(args.cut or Cut.WHOLE),
        Corner(args.corner or Corner.TOP_LEFT),
        tracks=bool(args.shot) if args.tracks is None else args.tracks,
        shot=shots[args.shot - 1].id if args.shot else None,
    )
    with terminal.ProgressLine(f"Writing {args.out.name}") as progress:
        annotate(store, args.id, chosen, args.out, progress.update)
    if not args.shot:
        print(*map(terminal.plain, description_of(args.out).splitlines()), sep="\n")
    if said := warning(stored, chosen):
        terminal.say(said)


def _case(store: "Store", args: argparse.Namespace) -> None:
    from flickref.exports.cases.of_match import save_case
    from flickref.exports.replacing import replacing

    stored = store.load(args.id)
    if not args.out or (args.out.exists() and not args.out.is_file()):
        raise Refusal("A test case needs a file to go in. Add --out case.zip.")
    with replacing(args.out) as file, terminal.ProgressLine(f"Writing {args.out.name}") as progress:
        lacks = save_case(store, stored, file, progress.update)
    terminal.say(f"{lacks} Nothing has been sent anywhere. Watch the video in it before you pass it on.".strip())


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"give a date as 2025-09-01, not {text!r}") from None
