import multiprocessing
import os
import random
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from flickref.exports.backup import back_up
from flickref.matches.editing import amend
from flickref.store import NoSuchMatch, Store, StoreError
from flickref.store.replays import Replays
from referee.corrections.actions import prepare
from referee.model.log import Action, AddTwenty, Names, Undo
from referee.model.observed import Gap, Shot
from referee.model.refusal import Refusal
from tests.flickref.matches.kit import short_log

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork, or POSIX permissions")
NOBODY = 65534


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "data") as store:
        yield store


def test_every_write_goes_through_the_log_to_the_disk(store):
    assert store.database.rows("SELECT * FROM pragma_journal_mode, pragma_synchronous") == [("wal", 2)]
    assert store.database.value("PRAGMA fullfsync") == 1


def test_a_match_is_replayed_once_until_anyone_changes_it(store):
    match_id = store.create(short_log())
    assert store.load(match_id) is store.load(match_id)
    with Store(store.folder) as other:
        other.append(match_id, Names(("A", "B")))
    assert store.load(match_id).log == tuple(short_log("A", "B"))
    assert [side.name for side in store.summaries.matches()[0].sides] == ["A", "B"]


def test_changes_that_fail_together_leave_no_trace(store):
    match_id = store.create(short_log())
    with pytest.raises(ZeroDivisionError), store.together():
        store.append(match_id, Names(("Lost", "Gone")))
        store.load(match_id)
        raise ZeroDivisionError
    store.append(match_id, Names(("A", "B")))
    assert store.load(match_id).log == tuple(short_log("A", "B"))


@pytest.mark.parametrize("match_id", ["2", "", "1.0", " 1", "1 OR 1", "9" * 30, "\ud800"])
def test_only_a_real_id_finds_a_match(store, match_id):
    store.create(short_log())
    with pytest.raises(NoSuchMatch):
        store.load(match_id)


def test_the_summaries_are_rebuilt_from_the_logs(store):
    store.create(short_log("A", "B"))
    before = store.summaries.matches(), store.database.rows("SELECT * FROM seats")
    store.database.rows("DELETE FROM summaries")
    assert store.database.rows("SELECT * FROM seats") == []
    with Store(store.folder) as upgraded:
        assert (upgraded.summaries.matches(), upgraded.database.rows("SELECT * FROM seats")) == before


def test_a_board_on_which_nobody_played_is_not_listed(store):
    store.create(short_log()[:3])
    assert store.summaries.matches() == []


def test_one_damaged_match_does_not_hide_the_others(store):
    damaged, sound = store.create(short_log()), store.create(short_log())
    store.database.rows("UPDATE entries SET entry = '{' WHERE log_id = ? AND position = 3", damaged)
    store.database.rows("DELETE FROM summaries")
    with Store(store.folder) as upgraded:
        assert [match.id for match in upgraded.summaries.matches()] == [sound]
        with pytest.raises(StoreError, match="damaged"):
            upgraded.load(damaged)


def test_a_full_disk_is_named_and_play_goes_on_once_there_is_room(store):
    match_id = store.create(short_log())
    store.database.rows("PRAGMA max_page_count = 1")  # SQLite then fails as it does on a full disk
    with pytest.raises(StoreError, match="is full"):
        store.append(match_id, *short_log())
    assert store.load(match_id).log == tuple(short_log())
    store.database.rows("PRAGMA max_page_count = 100000")
    store.append(match_id, Names(("A", "B")))
    assert store.load(match_id).log == tuple(short_log("A", "B"))


@posix_only
@pytest.mark.parametrize("has_data", [False, True])
def test_a_read_only_folder_is_named_and_left_alone(has_data):
    with tempfile.TemporaryDirectory() as name:  # pytest's own folders are closed to other users
        if has_data:
            Store(name).close()
        folder, user = Path(name), os.geteuid()
        before = {path: path.read_bytes() for path in folder.iterdir()}
        folder.chmod(0o555)
        os.seteuid(user or NOBODY)  # root may write anywhere
        try:
            with pytest.raises(StoreError, match=r"can't write in .* FLICKREF_DATA"), Store(folder) as store:
                store.create([])
        finally:
            os.seteuid(user)
        assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("change", "message"),
    [("user_version = 99", "newer flickref"), ("application_id = 7", "not flickref's"), (None, "damaged")],
)
def test_a_database_that_is_not_understood_is_left_as_it_is(tmp_path, change, message):
    Store(tmp_path).close()
    file = tmp_path / "flickref.db"
    if change:
        with closing(sqlite3.connect(file)) as connection:
            connection.execute(f"PRAGMA {change}")
    else:
        file.write_bytes(b"round one: 45 to 20\n" * 100)
    before = file.read_bytes()
    with pytest.raises(StoreError, match=message):
        Store(tmp_path)
    assert file.read_bytes() == before


def test_a_second_flickref_may_read_and_back_up_but_not_referee(store, tmp_path):
    store.claim()
    match_id = store.create(short_log())
    store.replays.keep(match_id, 1.0, [(1.0, b"jpeg")])
    back_up(store, tmp_path / "earlier copy")
    with Store(store.folder) as second:
        with pytest.raises(StoreError, match="already refereeing"):
            second.claim()
        with store.together():  # the first is in the middle of a write
            store.append(match_id, Gap(50, 60, "Blocked."))
            assert second.load(match_id).log == tuple(short_log())
            back_up(second, tmp_path / "copy")
        store.close()
        second.claim()
    with Store(tmp_path / "copy") as copy:
        assert copy.load(match_id).log == tuple(short_log())
        assert copy.replays.frames(match_id, 1.0) == [(1.0, b"jpeg")]


def test_a_backup_has_its_own_copy_of_an_upload_and_overwrites_nothing(store, tmp_path):
    video = store.uploads_folder / "a" / "final.mp4"
    video.parent.mkdir(parents=True)
    video.write_bytes(b"video")
    match_id = store.create(short_log(), video=video)
    back_up(store, tmp_path / "copy")
    video.unlink()
    with Store(tmp_path / "copy") as copy:
        assert copy.load(match_id).video.read_bytes() == b"video"
    with pytest.raises(Refusal, match="already exists"):
        back_up(store, tmp_path / "copy")


def test_the_oldest_replays_make_way_and_a_stranger_among_them_stays(store):
    replays = Replays(store.folder / "replays", store.files, cap_bytes=2500)
    replays.folder.mkdir()
    (stranger := replays.folder / "9-1.000.zip").write_bytes(bytes(5000))
    for shot in range(4):
        replays.keep("1", shot, [(shot, bytes(1000))])
    assert [bool(replays.frames("1", shot)) for shot in range(4)] == [False, False, True, True]
    assert stranger.exists()


def _play(folder, match_id, script, shown):
    with Store(folder) as store:
        store.claim()
        while (length := len(store.load(match_id).log)) < len(script):
            entry = script[length + 1] if isinstance(script[length], Action) else script[length]
            (amend if isinstance(entry, AddTwenty | Undo) else Store.append)(store, match_id, entry)
            shown.send(len(store.load(match_id).log))


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_hundred_kills_lose_nothing_that_was_shown(tmp_path):
    script = []
    for entry in short_log():
        script.append(entry)
        for correction in (AddTwenty(0), AddTwenty(1), Undo(), Undo()) if isinstance(entry, Shot) else ():
            script += prepare(script, correction)
    fork, rng, kills, length = multiprocessing.get_context("fork"), random.Random(1), 0, len(script)
    while kills < 100:
        if length == len(script):
            with Store(tmp_path) as store:
                match_id, length = store.create([]), 0
        news, shown = fork.Pipe(duplex=False)
        player = fork.Process(target=_play, args=(tmp_path, match_id, script, shown))
        player.start()
        if rng.random() < 0.8:  # the rest are killed while they open the store
            assert news.poll(60)
        time.sleep(rng.uniform(0, 0.02))
        player.kill()
        player.join()
        assert player.exitcode <= 0
        kills += player.exitcode < 0
        while news.poll():
            length = news.recv()
        with Store(tmp_path) as store:
            stored = store.load(match_id)
            assert store.database.rows("PRAGMA integrity_check") == [("ok",)]
            assert len(stored.log) >= length
            length = len(stored.log)
            assert list(stored.log) == script[:length]
            if stored.result.rounds:
                assert [side.twenties for side in store.summaries.matches()[0].sides] == list(stored.result.twenties)
