import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from flickref.rules_files import chosen_rules
from referee.model.settings import RULE_SETS
from tests.vision.sources.clips import write
from tests.vision.sources.webcams import Webcam, plug_in
from vision.sources.photo import load_photo, save_photo
from vision.sources.recording import Recording

SAMPLES = Path(__file__).parents[3] / "sample_videos"


def still(game, t):
    path = Path(f"{game}.png")
    save_photo(next(iter(Recording(SAMPLES / f"rendered-{game}.mp4", t))).colour(), path)
    return path


def test_score_tells_people_and_scripts_the_same_and_draws_it(flickref):
    photo = still("crokinole", 40)

    reading = json.loads(flickref("score", photo, "--json", "--out", "reading.jpg").out)
    words = flickref("score", photo).out

    totals = [int(line.split()[-1]) for line in words.split("\n\n")[1].splitlines()[1:]]
    assert reading["discs"]
    assert sum(totals) == sum(side["points"] for side in reading["sides"]) > 0
    assert load_photo("reading.jpg").shape == load_photo(photo).shape


def test_score_counts_carroms_pieces(flickref):
    assert ["Queen", "1"] in [line.split() for line in flickref("score", still("carrom", 0)).out.splitlines()]


def test_score_never_draws_over_the_photo(flickref):
    save_photo(np.zeros((40, 40, 3), np.uint8), Path("board.png"))

    assert "would be lost" in flickref("score", "board.png", "--out", "./board.png").last_line


@pytest.mark.parametrize("size", [(1, 1), (32, 32), (32, 4000), (600, 600)])
def test_a_picture_with_no_board_is_refused(flickref, size):
    save_photo(np.full((*size, 3), 120, np.uint8), Path("wall.png"))

    done = flickref("score", "wall.png", "--json")

    assert (done.status, done.out) == (2, "")
    assert "board" in done.last_line


def test_the_wrong_command_for_a_file_names_the_right_one(flickref):
    save_photo(np.zeros((40, 40, 3), np.uint8), Path("board.png"))

    assert 'flickref score "board.png"' in flickref("review", "board.png").last_line
    assert 'flickref review "game.mp4"' in flickref("score", write("game.mp4", range(3))).last_line


def test_cameras_are_listed_with_keys_that_differ(flickref, monkeypatch):
    plug_in(monkeypatch, Webcam("USB Cam", "left"), Webcam("USB Cam", "right"))

    left, right = json.loads(flickref("cameras", "--json").out)

    assert (left["number"], right["number"], left["name"]) == (0, 1, "USB Cam")
    assert left["key"] != right["key"]
    assert right["key"] in flickref("cameras").out
    plug_in(monkeypatch)
    assert "No camera" in flickref("cameras").out


def test_rules_lists_every_set(flickref):
    assert [each["name"] for each in json.loads(flickref("rules", "--json").out)] == list(RULE_SETS)
    assert set(RULE_SETS) <= set(flickref("rules").out.split())


@pytest.mark.parametrize("name", RULE_SETS)
def test_a_printed_rule_set_is_a_house_rules_file_for_itself(flickref, name):
    Path("club.toml").write_text(flickref("rules", name).out, encoding="utf-16")  # as PowerShell redirects it

    assert chosen_rules("club.toml") == RULE_SETS[name]


def test_a_house_rules_file_is_checked(flickref):
    Path("club.toml").write_text('rules = "classic"\ntarget = 50')
    assert json.loads(flickref("rules", "club.toml", "--json").out)["settings"]["target"] == 50

    Path("club.toml").write_text('rules = "classic"\ntraget = 50')
    assert 'club.toml: classic has no setting "traget"' in flickref("rules", "club.toml").last_line


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([b"", b'rules = "icf"\n', b'rules = "nca"\ntarget = ']), st.binary(max_size=30))
def test_a_malformed_rules_file_is_never_a_fault(flickref, start, rest):
    Path("club.toml").write_bytes(start + rest)

    assert flickref("rules", "club.toml").status in (0, 2)
