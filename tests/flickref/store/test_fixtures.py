"""What earlier releases wrote must always open. Never change a fixture: add one for each new version."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from flickref.club.events import EventService
from flickref.exports.archive import import_match, read_archive
from flickref.store import Store

FIXTURES = Path(__file__).parent / "fixtures"


def assert_holds_both_matches(store):
    results = [
        (match.rules, match.shots, match.finished, [(side.name, side.score, side.twenties) for side in match.sides])
        for match in store.summaries.matches()
    ]
    assert results == [
        ("icf", 1, True, [("Player 1", 25, 0), ("Player 2", 12, 0)]),
        ("nca", 4, True, [("Player 1", 2, 1), ("Zoë", 0, 0)]),
    ]
    assert store.load("1").result.shots[1].corrected
    assert store.load("1").video.name == "final.mp4"


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("*.db")), ids=lambda file: file.name)
def test_an_old_database_opens_and_its_logs_give_the_same_results(tmp_path, file):
    shutil.copy(file, tmp_path / "flickref.db")
    with Store(tmp_path) as store:
        assert_holds_both_matches(store)
        events = EventService(store)
        assert len(events.state(events.open().id).on_board[1].teams) == 2


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("*.json")), ids=lambda file: file.name)
def test_an_old_export_imports(tmp_path, file):
    with Store(tmp_path) as store:
        for match in read_archive(file.read_bytes()):
            import_match(store, match)
        assert_holds_both_matches(store)


def test_an_upgrade_makes_the_summaries_again_under_the_present_rulings(tmp_path):
    shutil.copy(FIXTURES / "version-2.db", tmp_path / "flickref.db")
    with closing(sqlite3.connect(tmp_path / "flickref.db")) as old, old:
        assert old.execute("UPDATE summaries SET rules = 'out of date'").rowcount
    with Store(tmp_path) as store:
        assert_holds_both_matches(store)
