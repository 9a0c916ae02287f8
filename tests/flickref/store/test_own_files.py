"""flickref deletes only what it made, leaves nothing of its own behind, and gets by on a disk that it can't write."""

import io
import logging
import os
import shutil
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import pytest

from flickref import log_file
from flickref.exports.archive import read_archive
from flickref.exports.backup import MARKER, back_up
from flickref.review import recording
from flickref.review.jobs import Jobs
from flickref.services import Services
from flickref.store import Store, StoreError
from referee.model.log import Names, Setup
from referee.model.observed import Calibrated, Gap, Shot
from referee.model.refusal import Refusal
from tests.flickref.club.events import key
from tests.flickref.live.puppet import GREY, simulated
from tests.flickref.matches.kit import SAMPLE, short_log
from tests.flickref.store.test_fixtures import FIXTURES
from tests.flickref.store.test_store import NOBODY

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX's permissions and deletion")


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Its reviews stay in the queue."""
    monkeypatch.setattr(Jobs, "_run", lambda *_: None)
    with Store(tmp_path / "data") as store:
        yield store


def files(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def upload(reviews, name="final.mp4"):
    reviews.add_slice(id_ := reviews.begin_upload(5), 0, b"video")
    reviews.finish_upload(key(), id_, name, Setup())


@pytest.mark.parametrize("place", ["recordings/X/a.mp4", "recordings/../a.mp4", f"recordings/{'a' * 32}/a.mp4"])
def test_cancelling_a_review_that_was_opened_by_its_path_deletes_nothing(store, place):
    (video := store.folder / place).parent.mkdir(parents=True, exist_ok=True)
    store.uploads_folder.mkdir(exist_ok=True)
    video.write_bytes(b"video")
    reviews, before = Services(store).reviews, files(store.folder)
    reviews.open(key(), str(video), Setup())
    reviews.drop_job(reviews.reviews()[0]["id"])
    assert files(store.folder) == before


def test_a_cancelled_upload_goes_and_a_file_that_was_put_beside_it_stays(store):
    upload(reviews := Services(store).reviews)
    [video] = files(store.uploads_folder)
    (own := video.with_name("notes.txt")).write_text("mine")
    reviews.drop_job(reviews.reviews()[0]["id"])
    assert files(store.uploads_folder) == {own}


def test_a_restart_keeps_the_queue_and_clears_an_abandoned_upload(store, monkeypatch):
    upload(reviews := Services(store).reviews)
    reviews.add_slice(reviews.begin_upload(50), 0, b"half")
    next_day = time.time() + 86400
    monkeypatch.setattr(time, "time", lambda: next_day)
    assert [(job["label"], job["ended"]) for job in Services(store).reviews.reviews()] == [("final.mp4", False)]
    assert [path.name for path in files(store.uploads_folder)] == ["final.mp4"]


def test_a_killed_backup_is_cleared_by_the_next_and_a_folder_that_only_looks_like_one_is_not(store, tmp_path):
    for name in (f"old.part-1234abcd/{MARKER}", "mine.part-1234abcd/notes"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    back_up(store, tmp_path / "copy")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "data", "mine.part-1234abcd"]


@posix_only
def test_no_write_is_acknowledged_once_the_database_has_gone(store):
    match_id = store.create(short_log())
    shutil.rmtree(store.folder)
    with pytest.raises(StoreError, match="deleted, moved or replaced"):
        store.append(match_id, Names(("A", "B")))


def test_a_full_disk_still_lets_people_read_export_and_back_up(store, tmp_path):
    match_id = store.create(short_log("A", "B"))
    store.database.rows("PRAGMA query_only = ON")  # every write now fails
    services = Services(store)
    assert (len(services.standings.tables()), bool(services.matches.export(match_id, "csv"))) == (1, True)
    back_up(store, tmp_path / "copy")


@posix_only
def test_an_old_database_in_a_read_only_folder_is_read_and_backed_up():
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as disk:  # pytest's are closed to others
        folder, user = Path(data), os.geteuid()
        shutil.copy(FIXTURES / "version-1.db", folder / "flickref.db")
        folder.chmod(0o555)
        Path(disk).chmod(0o777)
        os.seteuid(user or NOBODY)  # root may write anywhere
        try:
            with Store(folder) as store:
                assert len(Services(store).matches.all()) == 2
                back_up(store, Path(disk) / "copy")
        finally:
            os.seteuid(user)
        with Store(Path(disk) / "copy") as copy:
            assert len(copy.summaries.matches()) == 2
        assert (folder / "flickref.db").read_bytes() == (FIXTURES / "version-1.db").read_bytes()


def test_a_fault_in_a_review_costs_only_its_stretch(store, monkeypatch):
    calibrated, *rest = simulated(discs=3)
    first, second, *_ = (entry for entry in rest if isinstance(entry, Shot))

    def observe(frames, game, earlier, *_, **__):
        next(iter(frames))
        yield from [second] if earlier else [calibrated, first]
        if not earlier:
            raise ZeroDivisionError

    monkeypatch.setattr(recording, "observe", observe)
    [match_id] = recording.review(store, recording.ReviewRequest(SAMPLE, Setup())).match_ids
    stored = store.load(match_id)
    assert [type(entry) for entry in stored.log[1:]] == [Calibrated, Shot, Gap, Shot]
    assert "had a fault" in stored.result.warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"match,round,shot\r\n1,1,1\r\n", "CSV"),
        (b'{"record": {"log": [' + b"[]," * 10**6 + b"[]]}}", "not a match"),
        (
            b'{"record": {"format": 1, "uid": "a", "started": "", "source": "", "video": null, "span_s": null,'
            b' "log": [{"kind": "pause", "t": "soon"}]}}',
            r'record.log\[0\].* field "t"',
        ),
    ],
    ids=["csv", "junk", "field"],
)
def test_an_import_names_what_is_wrong(content, cause):
    with pytest.raises(Refusal, match=cause):
        read_archive(content)


def test_a_wrong_call_report_holds_the_log_without_names_passwords_or_paths(store):
    match_id = store.create(short_log("Zoé Roy", "Bob"))
    shot = store.load(match_id).result.shots[0]
    store.replays.keep(match_id, shot.t, [(shot.t, GREY)])
    log_file.start(store.folder)
    for secret in ("zoé roy won", "rtsp://admin:hunter2@127.0.0.1/1 is lost", "no /home/roy/Final v Ann.mp4"):
        logging.getLogger("flickref.test").warning("Board 1: %s", secret)
    assert "hunter2" not in (store.folder / log_file.NAME).read_text("utf-8")
    with zipfile.ZipFile(io.BytesIO(Services(store).matches.report(match_id, shot.id))) as report:
        log, match = (report.read(name).decode() for name in (log_file.NAME, "match.json"))
    assert log.count("Board 1") == 3
    assert not any(word in log.lower() + match.lower() for word in ("zoé", "zo\\u00e9", "roy", "bob", "ann.", "admin"))
