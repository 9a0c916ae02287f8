"""Replays, imports and rebuilds happen while the database is free, and the standings' sums are kept right."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from random import Random

import pytest

from flickref.exports.archive import archive_json
from flickref.matches import long_jobs
from flickref.services import Services
from flickref.store import Store
from flickref.store.credits import Division, results_of
from flickref.store.summaries import MatchFilter
from referee import replay
from referee.analysis.standings import standings
from referee.model.log import RemoveDisc, SetVerdict, TypedResult
from referee.model.settings import RULE_SETS
from tests.flickref.club.events import key
from tests.flickref.live.puppet import simulated
from tests.flickref.matches.kit import short_log
from tests.flickref.store.test_fixtures import FIXTURES, assert_holds_both_matches


@pytest.fixture
def replays(store, monkeypatch):
    """For each replay from now on, whether the store was locked during it."""
    locked, judged = [], replay._judged
    monkeypatch.setattr(
        replay, "_judged", lambda *asked: locked.append(store.database.in_transaction) or judged(*asked)
    )
    return locked


def test_a_fix_and_its_undo_each_replay_once_while_the_database_is_free(site, store, replays):
    match_id = store.create(short_log("A", "B", seed=7))
    shot = next(shot for shot in store.load(match_id).result.shots if shot.discs)
    for entry in (RemoveDisc(shot.discs[0].id, shot.id), SetVerdict(shot.id, shot.valid)):
        replays.clear()
        receipt = site.services.matches.correct(key(), match_id, entry)
        assert site.client.get(f"/matches/{match_id}").status_code == 200
        assert replays == [False]
        site.services.undo(key(), receipt.id)
        assert replays == [False, False]


def test_a_live_shot_is_judged_while_the_database_is_free(open_night, monkeypatch):
    night, entries = open_night(), iter(simulated(seed=8))
    night.camera().play(entries, shots=1)
    locked, judged = [], replay._judged
    monkeypatch.setattr(
        replay, "_judged", lambda *asked: locked.append(night.store.database.in_transaction) or judged(*asked)
    )
    night.camera().play(entries, shots=3)
    assert set(locked) == {False}


def exports(store, count):
    stored = store.load(store.create(short_log("A", "B")))
    copies = (replace(stored, uid=str(seed), log=tuple(short_log("A", "B", seed=seed))) for seed in range(count))
    return [(f"{copy.uid}.json", json.dumps(archive_json(copy)).encode()) for copy in copies]


def test_an_import_judges_each_match_while_the_database_is_free(site, store, replays):
    files = exports(store, 3)
    replays.clear()
    assert site.services.matches.import_files(key(), files).label.count("added") == 3
    assert not any(replays)


def test_a_large_import_has_a_process_of_its_own_and_names_a_bad_file(site, store, monkeypatch):
    monkeypatch.setattr(long_jobs, "QUICK_BYTES", 0)
    files = [("empty.json", b""), *exports(store, 2)]
    said = "empty.json: The file is empty. Export the match again. Match 2: added. Match 3: added."
    assert [site.services.matches.import_files("one tap", files).label for _ in range(2)] == [said, said]
    assert len(store.summaries.matches()) == 3


@pytest.fixture
def upgraded(tmp_path):
    """Version 2's data, whose summaries say that the ICF game was played under other rules."""
    shutil.copy(FIXTURES / "version-2.db", tmp_path / "flickref.db")
    with closing(sqlite3.connect(tmp_path / "flickref.db")) as old, old:
        old.execute("UPDATE summaries SET rules = 'old rules' WHERE rules = 'icf'")
    return tmp_path


def test_pages_show_the_old_results_and_say_so_until_an_upgrade_has_caught_up(upgraded, open_night):
    night = open_night(sources=())
    night.store.summaries.waits_for_outdated = False
    for path in ("/matches", "/club", "/club/player?player=Zoë", "/club/event"):
        assert "is judging its matches again" in night.client.get(path).text, path
    assert "old rules" in night.client.get("/matches").text
    assert [line.points for table in night.services.standings.tables() for line in table.lines] == [25, 12, 2, 0]
    with long_jobs.catching_up(night.store):
        give_up_s = time.monotonic() + 60
        while night.store.summaries.outdated() and time.monotonic() < give_up_s:
            time.sleep(0.05)
    assert_holds_both_matches(night.store)
    assert "is judging" not in night.client.get("/matches").text


def test_the_summed_standings_are_those_that_the_matches_give(tmp_path):
    rng = Random(1)
    with Store(tmp_path) as store:
        store.database.rows("PRAGMA synchronous = OFF")
        services = Services(store)
        for _ in range(60):
            names, size = rng.sample("ABCDEFG", 4), rng.choice([1, 2])
            points = rng.choice([3, 4, 5])
            sides = [names[:size], names[size : 2 * size]]
            result = TypedResult((points, 8 - points))
            match_id = services.matches.type_result(key(), RULE_SETS["nca"], sides, result, again=True).match_id
            if rng.random() < 0.2:
                services.matches.delete(key(), match_id)
        services.matches.type_result(key(), RULE_SETS["nca"], [["Aa"], ["B"]], TypedResult((8, 0)))
        services.players.rename(key(), "Aa", "A")
        found = list(results_of(store.summaries.matches(MatchFilter(counting=True))))
        tables = services.standings.tables()
        for table in tables:
            results = [result for games, result in found if Division.of(games[0]).doubles == table.doubles]
            assert table.lines == standings(results, table.pairs)
        assert len(tables) == 3
        assert any(line.margin for table in tables for line in table.lines)
