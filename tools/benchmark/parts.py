"""The parts of the benchmark, by name."""

import os
import tempfile
from pathlib import Path

from tools.benchmark import analysis, club, evening, event, feeds, live, recordings
from tools.benchmark.running import Row

PARTS = {
    "help": recordings.help_,
    "photo": recordings.photo,
    "review": recordings.review_,
    "stages": recordings.stages,
    "long": recordings.long,
    "export": recordings.export,
    "export-4k": recordings.export_4k,
    "four-boards": live.four_boards,
    "one-board": live.one_board,
    "full-hd": live.full_hd,
    "phone": feeds.phone,
    "mjpeg": feeds.mjpeg,
    "club": club.club,
    "fix": club.fix,
    "long-jobs": club.long_jobs,
    "analysis": analysis.analysis,
    "advice-beside-a-board": analysis.advice_beside_a_board,
    "event": event.event,
    "evening": evening.evening,
}
SLOW_PARTS = {"busy-evening": evening.busy_evening}


def measure(part: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FLICKREF_DATA"] = scratch
        for row in (PARTS | SLOW_PARTS)[part](Path(scratch)):
            show(row)


def show(row: Row) -> None:
    print(f"{row.what:46}{row.figure:36}{row.target}", flush=True)
