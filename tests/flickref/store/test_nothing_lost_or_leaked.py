"""Exports overwrite nothing that matters, imports reach nothing on the laptop, and secrets stay with their owner."""

import errno
import io
import json
import shutil
import stat
import time
from pathlib import Path

import pytest

from flickref.exports.backup import back_up
from flickref.matches.rules import MOST_HOUSE_RULES
from flickref.review.uploads import MOST_ARRIVING, STALLED_S, Uploads
from flickref.store import Store
from referee.model.refusal import Refusal
from tests.flickref.matches.kit import SAMPLE, posted, short_log
from tests.flickref.store.test_fixtures import FIXTURES
from tests.flickref.store.test_store import posix_only
from vision.sources.chapters import fingerprint


@pytest.fixture
def export(flickref, store, monkeypatch):
    monkeypatch.setenv("FLICKREF_DATA", str(store.folder))
    return lambda *arguments: flickref("export", *map(str, arguments))


@pytest.mark.parametrize(
    "what", [("1", "--format", "json"), ("2", "--format", "csv"), ("standings", "--format", "csv"), ("2",)]
)
def test_no_export_overwrites_a_recording_or_the_database(export, store, tmp_path, what):
    (video := tmp_path / "own.mp4").write_bytes(b"video")
    (tmp_path / "link.mp4").hardlink_to(video)
    store.create(short_log(), video=video)
    store.create(short_log(), video=SAMPLE)
    for out, cause in (
        (video, "1's own recording"),
        ("link.mp4", "1's own"),
        (store.folder / "flickref.db", "own data"),
    ):
        answer = export(*what, "--out", out)
        assert (answer.status, cause in answer.last_line) == (2, True)
    assert video.read_bytes() == b"video"


def test_an_export_that_fills_the_disk_leaves_the_file_that_it_would_replace(export, store, tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        with path.open("wb") as file:
            file.write(content[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    store.create(short_log())
    (out := tmp_path / "exports" / "match.json").parent.mkdir()
    out.write_text("last week's")
    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", fill_the_disk)
        assert export("1", "--out", out).status == 2
    assert (out.read_text(), list(out.parent.iterdir())) == ("last week's", [out])
    assert export("1", "--out", out).status == 0
    assert (json.loads(out.read_text())["id"], list(out.parent.iterdir())) == ("1", [out])


def exported(site, **record):
    match = site.client.get(f"/matches/{site.store.create(short_log())}/export.json").json
    return json.dumps(match | {"record": match["record"] | {"uid": "another", "span_s": [0, 5]} | record}).encode()


@pytest.mark.parametrize("path", [str(SAMPLE), "private.mp4", "x/../private.mp4", "C:\\videos\\private.mp4"])
def test_an_imported_match_reaches_no_video_on_the_laptop(site, path):
    shutil.copy(SAMPLE, site.store.folder / "private.mp4")
    content = exported(site, video=path, fingerprint=fingerprint([SAMPLE]))
    posted(site.client, "/matches", file=(io.BytesIO(content), "match.json"))
    assert "was imported without" in site.client.get("/matches/2/video").json["error"]
    assert site.store.load("2").video.name in (SAMPLE.name, "private.mp4")
    posted(site.client, "/matches/2/video/path", path=str(SAMPLE))
    assert site.store.load("2").video == SAMPLE


@pytest.mark.parametrize("knows_the_file", [False, True])
def test_the_command_keeps_a_path_only_if_the_very_recording_is_there(
    flickref, site, tmp_path, monkeypatch, knows_the_file
):
    content = exported(site, video=str(SAMPLE), fingerprint=fingerprint([SAMPLE]) if knows_the_file else "0" * 32)
    (tmp_path / "match.json").write_bytes(content)
    monkeypatch.setenv("FLICKREF_DATA", str(site.store.folder))
    assert flickref("import", "match.json").status == 0
    assert site.store.load("2").video.exists() == knows_the_file


@posix_only
@pytest.mark.parametrize("upgraded", [False, True])
def test_only_its_owner_can_read_the_database_or_its_backup(tmp_path, upgraded):
    if upgraded:
        (tmp_path / "data").mkdir()
        shutil.copyfile(FIXTURES / "version-2.db", tmp_path / "data" / "flickref.db")
        (tmp_path / "data" / "flickref.db").chmod(0o644)
    with Store(tmp_path / "data") as store:
        store.remember("streams", ["rtsp://admin:hunter2@127.0.0.1/1"])
        back_up(store, tmp_path / "copy")
        modes = [stat.S_IMODE(file.stat().st_mode) for file in tmp_path.glob("*/flickref.db*")]
    assert modes == [0o600] * 4


def test_one_house_rules_file_too_many_is_refused_until_another_is_removed(site):
    rules, text = site.services.rules, 'rules = "nca"\nrounds = 2'
    for number in range(MOST_HOUSE_RULES):
        rules.add_house_rules(f"Rules {number}", text)
    rules.add_house_rules("Rules 7", text)
    with pytest.raises(Refusal, match="Remove some"):
        rules.add_house_rules("One more", text)
    assert "Remove Rules 0" in site.client.get("/rules?base=nca").text
    posted(site.client, "/rules", remove="Rules 1")
    rules.add_house_rules("One more", text)
    assert rules.house_rules()[:2] == ["Rules 0", "Rules 2"]


def test_unfinished_uploads_are_few_and_no_larger_than_they_said(store, monkeypatch):
    uploads = Uploads(store)
    first, *_ = (uploads.begin(5) for _ in range(MOST_ARRIVING))
    with pytest.raises(Refusal, match="went astray"):
        uploads.add(first, 0, b"longer")
    with pytest.raises(Refusal, match="being sent already"):
        uploads.begin(5)
    later = time.time() + STALLED_S + 1
    monkeypatch.setattr(time, "time", lambda: later)
    uploads.begin(5)
    assert len(list(store.uploads_folder.iterdir())) == 1
