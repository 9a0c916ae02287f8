"""The databases that each release wrote in use. One is kept here; any beside the project are opened too."""

import json
import lzma
import sqlite3
from contextlib import closing

import pytest

from flickref.services import Services
from flickref.store import Store
from referee.model.log import TypedResult
from referee.model.names import name_key
from tests.flickref.club.events import key
from tests.flickref.matches.kit import ROOT

NIGHT = ROOT / "tests/flickref/store/fixtures/version-1-night.db.xz"
RELEASES = ROOT.parent / "shared" / "releases"
DATABASES = [NIGHT, *sorted(RELEASES.glob("*/*.db.xz"))]


def unnumbered(name):
    return name_key(name.removesuffix(" (2)"))


def unpack(file, folder):
    (folder / "flickref.db").write_bytes(lzma.decompress(file.read_bytes()))


@pytest.mark.parametrize("file", DATABASES, ids=lambda file: f"{file.parent.name}-{file.name}")
def test_a_released_database_opens_whole_and_gives_the_results_that_it_held(tmp_path, file):
    unpack(file, tmp_path)
    names, joined = {None: ""}, set()
    with closing(sqlite3.connect(tmp_path / "flickref.db")) as old:
        entries = old.execute("SELECT * FROM entries ORDER BY 1, 2").fetchall()
        outcomes = old.execute("SELECT match_id, outcome FROM summaries WHERE listed").fetchall()
        if old.execute("PRAGMA user_version").fetchone() > (1,):  # a summary then holds players' ids, not names
            names |= dict(old.execute("SELECT p.id, q.name FROM players p JOIN players q ON q.id = p.person"))
            joined = {id_ for (id_,) in old.execute("SELECT id FROM matches WHERE replaced_by NOT NULL")}
    with Store(tmp_path) as store:
        assert store.database.rows("SELECT * FROM entries ORDER BY 1, 2") == entries
        assert store.database.rows("PRAGMA foreign_key_check") == []
        services = Services(store)
        now = {int(match.id): match for match in (*services.matches.all(), *services.matches.all(deleted=True))}
        assert outcomes
        for match_id, outcome in outcomes:
            if match_id in joined:
                continue
            sides, finished, winner, shots, *_ = json.loads(outcome)
            match = now[match_id]
            assert (match.finished, match.winner, match.shots) == (finished, winner, shots)
            for side, (_, _, players, score, twenties) in zip(match.sides, sides, strict=True):
                assert (side.score, side.twenties) == (score, twenties)
                assert list(map(unnumbered, side.players)) == [unnumbered(names.get(each, each)) for each in players]


def test_spellings_merge_unless_they_have_met(tmp_path):
    unpack(NIGHT, tmp_path)
    with Store(tmp_path) as store:
        assert store.load("42").result.seats[0].name == "Ann"  # typed as "ann"
        assert store.load("36").result.sides[1].name == "hal (2) & Hal"


def test_a_night_that_was_open_carries_on(tmp_path):
    unpack(NIGHT, tmp_path)
    with Store(tmp_path) as store:
        events = Services(store).events
        state = events.state(events.open().id)
        assert [(*line.players, line.points) for line in state.tables[0].lines] == [("Ann", 13), ("Bob", 3), ("Cat", 0)]
        events.set_ended(key(), state.event.id, False)
        last = state.on_board[1]
        assert last.teams == (("Bob",), ("Cat",))
        events.enter_result(key(), last.pairing.id, TypedResult((2, 6)), "A test")
        assert [line.points for line in events.state(state.event.id).tables[0].lines] == [13, 6, 5]


@pytest.mark.skipif(not RELEASES.is_dir(), reason="the released databases are not here")
def test_events_keep_their_champions_and_their_seasons(tmp_path):
    unpack(RELEASES / "672c77f" / "events.db.xz", tmp_path)
    with closing(sqlite3.connect(tmp_path / "flickref.db")) as old:
        ticked = set(old.execute("SELECT season_id, id FROM events WHERE season_id NOT NULL"))
        seasons = old.execute("SELECT id, name, json_extract(terms, '$.first_day') FROM seasons").fetchall()
    with Store(tmp_path) as store:
        events, now = Services(store).events, store.seasons.all()
        champions = {event.name: champion for event in events.all() if (champion := events.state(event.id).champion)}
        assert champions == {"Cup": ("ann",), "Open": ("Mona Berg",)}
        assert {(season.id, event_id) for season in now for event_id in season.event_ids} == ticked != set()
        assert [(each.id, each.name, each.first_day and str(each.first_day)) for each in now[::-1]] == seasons
