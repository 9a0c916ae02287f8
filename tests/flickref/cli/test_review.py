import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import get_type_hints

import cv2
import pytest

import flickref as package
from flickref.exports.report import report_file
from flickref.review import recording as review
from flickref.store import Store
from referee.model.log import Names
from tests.flickref.live.puppet import simulated
from tests.flickref.matches.kit import ROOT, SAMPLE, SAMPLE_SHOTS, first_shot_clip, shots_of
from tests.vision.sources import clips
from vision.sources.recording import Recording


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return first_shot_clip(tmp_path_factory.mktemp("clip") / "match.mp4")


def call(shot):
    return shot["side"], shot["valid"], list(shot["twenties"])


def test_a_part_keeps_the_files_own_times_and_is_stored_as_shown(flickref):
    second = SAMPLE_SHOTS[1]
    answer = flickref("review", SAMPLE, "--from", f"0:{second['t'] - 2}", "--to", second["rest_t"] + 1, "--json")
    match = json.loads(answer.out)
    assert [shot["t"] for shot in shots_of(match)] == [pytest.approx(second["t"], abs=0.3)]
    assert json.loads(flickref("export", match["id"]).out) == match
    assert match["t"] == pytest.approx(second["rest_t"] + 1, abs=0.05)
    assert match["record"]["log"][0]["rules"]["rounds"] == 4


def test_files_that_are_said_to_be_one_are_one_match(flickref, clip, tmp_path):
    lead_in = clips.write(tmp_path / "titles.mp4")
    match = json.loads(flickref("review", lead_in, clip, "--join", "--json").out)
    assert [shot["t"] for shot in shots_of(match)] == [pytest.approx(1 + SAMPLE_SHOTS[0]["t"], abs=0.3)]


def test_one_bad_file_does_not_stop_the_rest_of_a_folder(flickref, clip, tmp_path):
    (tmp_path / "a.mp4").write_text("round one: 45 to 20")
    (tmp_path / "notes.txt").write_text("not tried")
    shutil.copy(clip, tmp_path / "b.MP4")
    answer = flickref("review", tmp_path, "--json")
    bad, good = json.loads(answer.out)
    assert (answer.status, Path(bad["file"]).name, "not a video" in bad["error"]) == (0, "a.mp4", True)
    assert list(map(call, shots_of(good))) == [call(SAMPLE_SHOTS[0])]


def test_a_damaged_recording_gives_its_shots_and_a_warning_that_says_where(flickref, clip, tmp_path):
    content = clip.read_bytes()
    (tmp_path / "cut.mp4").write_bytes(content[: len(content) * 97 // 100])
    match = json.loads(flickref("review", "cut.mp4", "--json").out)
    assert len(shots_of(match)) == 1
    assert re.match(r"From 0:0\d to 0:0\d: The recording is (cut short|damaged)", match["warnings"][0])


def test_with_no_board_nothing_is_stored(flickref, tmp_path):
    answer = flickref("review", clips.write(tmp_path / "wall.mp4"), "--json")
    assert (answer.status, answer.out, "board" in answer.last_line) == (2, "", True)
    assert flickref("matches", "--json").out == "[]\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--game carrom --rules nca", "not for carrom"), ("--rules nca --players 3", "2 or 4"), ("--from soon", "1:30")],
)
def test_options_that_cannot_work_are_refused_before_any_reading(flickref, options, cause):
    answer = flickref("review", SAMPLE, *options.split())
    assert (answer.status, cause in answer.last_line) == (2, True)


def test_a_recording_of_several_matches_is_split(flickref, clip, tmp_path, monkeypatch):
    monkeypatch.setattr(review, "observe", lambda *_: simulated(rounds=3, discs=3))
    (tmp_path / "short.toml").write_text('rules = "nca"\nrounds = 1')
    first = json.loads(flickref("review", clip, "--rules", "short.toml", "--discs", 3, "--json").out)
    matches = [first, *(json.loads(flickref("export", match_id).out) for match_id in first["more"])]
    assert [(len(shots_of(match)), match["finished"], sum(match["score"])) for match in matches] == [(6, True, 2)] * 3
    for match in matches[:2]:
        from_s, to_s = match["record"]["span_s"]
        assert all(from_s < shot["t"] < to_s for shot in shots_of(match))
        assert to_s == matches[matches.index(match) + 1]["record"]["span_s"][0]
    assert flickref("review", clip, "--rules", "short.toml", "--discs", 3).out.count("Round 1: ") == 3


def test_a_wrong_call_report_is_refereed_again_from_its_own_pictures(flickref, clip, tmp_path):
    match = json.loads(flickref("review", clip, "--json").out)
    with Store(tmp_path / "data") as store:
        stored = store.load(match["id"])
        [shot] = stored.result.shots
        live = store.create([*stored.log, Names(("A", "B"))])
        frames = [frame for frame in Recording(clip) if frame.t > shot.t - 1]
        kept = [frames[0], *(frame for frame in frames if shot.t - 0.15 < frame.t < shot.rest_t + 0.15), frames[-1]]
        store.replays.keep(live, shot.t, [(f.t, cv2.imencode(".jpg", f.colour())[1].tobytes()) for f in kept])
        report = report_file(store, live, shot.id)
    (tmp_path / "report.zip").write_bytes(report)
    assert b'"A"' not in zipfile.ZipFile(tmp_path / "report.zip").read("match.json")
    again = json.loads(flickref("review", "report.zip", "--json").out)
    assert list(map(call, shots_of(again))) == [call(SAMPLE_SHOTS[0])]
    (tmp_path / "report.zip").write_bytes(report[: len(report) // 2])
    assert "not a whole flickref report" in flickref("review", "report.zip").last_line


def assert_fits(value, kind):
    assert kind.__required_keys__ <= value.keys() <= get_type_hints(kind).keys()


def test_the_python_examples_run_and_give_what_their_types_say(flickref, clip, tmp_path, capsys):
    shutil.copy(clip, tmp_path / "match.mp4")
    cv2.imwrite(str(tmp_path / "board.jpg"), next(iter(Recording(SAMPLE, SAMPLE_SHOTS[1]["rest_t"] + 1))).colour())
    names = {}
    for example in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/reference/python.md").read_text("utf-8"), re.DOTALL
    ):
        exec(example, names)
    assert "There is no file" in capsys.readouterr().out
    assert names["stored"] == names["match"]
    assert_fits(names["photo"], package.Photo)
    assert_fits(names["photo"]["discs"][0], package.Disc)
    assert_fits(names["match"], package.Match)
    assert_fits(names["match"]["rounds"][0], package.Round)
    assert_fits(shots_of(names["match"])[0], package.Shot)
    assert_fits(shots_of(names["match"])[0]["track"], package.Track)
    assert_fits(names["listed"], package.ListedMatch)
    assert len(names["picture"].getcolors()) > 1


def test_importing_the_package_loads_nothing_heavy():
    check = "import sys, flickref; sys.exit(bool({'numpy', 'cv2', 'av', 'flask', 'sqlite3'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT).returncode == 0
