"""Review each test case in a folder afresh, and mark it against its answers."""

import argparse
import json
import os
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from flickref.exports.cases.writer import FORMAT_VERSION
from tools.benchmark.marking import Marks, mark
from tools.benchmark.material import ROOT
from tools.benchmark.running import FLICKREF

OPTIONS = ("--game", "--rules", "--players", "--discs", "--slow-motion")  # a case comes from a stranger


def videos_in(folder: Path, scratch: Path) -> Iterator[Path]:
    """Each video that has its answers beside it, in the folder or in a zip file. Those are unpacked in `scratch`."""
    for number, path in enumerate(sorted(folder.rglob("*"))):
        if path.suffix == ".mp4" and path.with_suffix(".json").is_file():
            yield path
        elif path.suffix == ".zip" and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                archive.extractall(unpacked := scratch / str(number))
            yield from (video for video in sorted(unpacked.rglob("*.mp4")) if video.with_suffix(".json").is_file())


def marks_for(video: Path) -> Marks:
    """A video that flickref refuses has all its shots missed."""
    answers = json.loads(video.with_suffix(".json").read_text("utf-8"))
    if answers.get("version", 1) > FORMAT_VERSION or not set(answers["options"][::2]) <= set(OPTIONS):
        raise SystemExit(f"{video.stem} is of a later format, or has options other than {', '.join(OPTIONS)}.")
    with TemporaryDirectory() as data:
        done = subprocess.run(
            [*FLICKREF, "review", video.absolute(), *answers["options"], "--json"],
            capture_output=True,
            cwd=video.parent,  # where its rules file is
            env=os.environ | {"FLICKREF_DATA": data, "PYTHONPATH": str(ROOT), "PYTHONSAFEPATH": "1"},
        )
    marks = mark(answers, {"rounds": []} if done.returncode else json.loads(done.stdout))
    marks.errors_mm.clear()  # the answers' places are flickref's own, so they say nothing of how well it places
    if done.returncode:
        marks.faults.insert(0, done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return marks


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.benchmark.cases", description=__doc__)
    parser.add_argument("folder", type=Path, help="of the zip files as they were saved, or unpacked")
    folder, total = parser.parse_args().folder, Marks()
    with TemporaryDirectory() as scratch:
        for video in videos_in(folder, Path(scratch)):
            total.add(marks := marks_for(video))
            print(f"{video.stem}: {marks}", *marks.faults, sep="\n    ", flush=True)
    if not total.counts:
        parser.error(f"there is no test case in {folder}")
    print(f"All: {total}")


if __name__ == "__main__":
    main()
