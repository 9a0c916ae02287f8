import argparse
import errno
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from flickref.cli import terminal
from flickref.cli.runner import build_parser
from referee.model.refusal import Refusal

ROOT = Path(__file__).parents[3]


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, stderr=subprocess.PIPE, check=False, **options)


def test_help_loads_no_heavy_library():
    done = python("-X", "importtime", "-m", "flickref", "--help", stdout=subprocess.PIPE, text=True)

    assert "review" in done.stdout
    assert not {"numpy", "cv2", "av", "PIL", "flask", "sqlite3"} & set(re.findall(r"\| +(\w+)", done.stderr))


def test_the_manual_lists_every_command_with_exactly_its_options():
    manual = (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8").partition("\n## ")[0]
    rows = re.findall(r"^\| `(\w+).*\|(.*)\|$", manual, re.MULTILINE)
    [commands] = [action.choices for action in build_parser()._actions if action.nargs == argparse.PARSER]

    listed = {name: set(re.findall(r"--[\w-]+", flags)) for name, flags in rows}
    assert listed == {name: set(re.findall(r"--[\w-]+", each.format_usage())) for name, each in commands.items()}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("referee", "flickref --help"),
        ("score", "flickref score --help"),
        ("score a.jpg --game chess", "crokinole or carrom"),
        ("review a.mp4 --players 9", "from 1 to 4"),
        ("review a.mp4 --discs many", "whole number"),
        ("review a.mp4 --rules nac", "Use one of: nca"),
        ("review a.mp4 --rules club.toml", "no rules file"),
    ],
)
def test_a_wrong_call_says_what_to_do(flickref, call, words):
    done = flickref(*call.split())

    assert (done.status, done.out) == (2, "")
    assert words in done.last_line


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (Refusal("No board.\nRaise the camera."), 2, "No board. Raise the camera."),
        (OSError(errno.ENOSPC, "No space left", "out.jpg"), 2, "out.jpg: No space left"),
        (KeyboardInterrupt(), 130, "Stopped."),
        (ZeroDivisionError(), 1, "FLICKREF_DEBUG"),
    ],
)
def test_whatever_stops_a_command_ends_in_one_plain_line(flickref, monkeypatch, error, status, words):
    def fail(args):
        raise error

    monkeypatch.setattr("flickref.cli.commands.cameras.run", fail)

    done = flickref("cameras")

    assert done.status == status
    assert words in done.last_line


def test_a_name_is_written_whole_under_a_legacy_code_page(tmp_path):
    (tmp_path / "club.toml").write_text('rules = "nca"\nname = "决赛"', encoding="utf-8")
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}

    done = python("-m", "flickref", "rules", tmp_path / "club.toml", stdout=subprocess.PIPE, env=legacy)

    assert "决赛" in done.stdout.decode()


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as another error")
def test_a_reader_that_has_left_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)

    done = python("-m", "flickref", "rules", stdout=writing)

    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_table_lines_up_and_keeps_escape_codes_out():
    assert terminal.table([("Name", "20s"), ("\x1b[2J{0}", 7)]).splitlines() == ["Name     20s", "?[2J{0}    7"]


def test_progress_is_drawn_in_place_on_a_terminal_and_then_wiped(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "REDRAW_S", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)

    with terminal.ProgressLine("Reviewing") as progress:
        progress.update(0.5, "3 shots")

    out, err = capsys.readouterr()
    drawn, wiped = filter(None, err.split("\r"))
    assert drawn.startswith("Reviewing  3 shots  50%")
    assert (out, wiped) == ("", " " * len(drawn))
