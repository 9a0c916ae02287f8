"""The database's tables, as the steps that make each version from the one before."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from sqlite3 import Connection

from flickref.store.migrations.version_3 import to_version_3
from referee.model.names import name_key, numbered_names, tidy_name

_VERSION_1 = """
CREATE TABLE matches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,
    started TEXT NOT NULL,
    source TEXT NOT NULL,
    video BLOB,
    from_s REAL,
    to_s REAL,
    deleted INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE entries (
    match_id INTEGER NOT NULL REFERENCES matches,
    position INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (match_id, position)
);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE summaries (match_id INTEGER PRIMARY KEY);
CREATE TABLE seats (match_id INTEGER)
"""

_VERSION_2 = """
-- A match has one log at a time. A split, a join or a second review gives it a new one, and Undo the old one.
CREATE TABLE logs (id INTEGER PRIMARY KEY AUTOINCREMENT, match_id INTEGER NOT NULL REFERENCES matches);
INSERT INTO logs SELECT id, id FROM matches;
ALTER TABLE entries RENAME TO old_entries;
CREATE TABLE entries (
    log_id INTEGER NOT NULL REFERENCES logs,
    position INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (log_id, position)
);
INSERT INTO entries SELECT * FROM old_entries;
DROP TABLE old_entries;

ALTER TABLE matches ADD log_id INTEGER REFERENCES logs;
UPDATE matches SET log_id = id;
ALTER TABLE matches ADD replaced_by INTEGER REFERENCES matches;
ALTER TABLE matches ADD counted INTEGER NOT NULL DEFAULT 1;
ALTER TABLE matches ADD fingerprint TEXT;
ALTER TABLE matches ADD more_videos TEXT NOT NULL DEFAULT '[]';
ALTER TABLE matches ADD pairing_id INTEGER REFERENCES pairings;
ALTER TABLE matches ADD series_id INTEGER REFERENCES matches;
CREATE INDEX matches_by_series ON matches (series_id) WHERE series_id NOT NULL;
CREATE INDEX matches_by_fingerprint ON matches (fingerprint) WHERE fingerprint NOT NULL;
CREATE INDEX matches_by_pairing ON matches (pairing_id) WHERE pairing_id NOT NULL;

-- `person` is the player's own id, or that of the player into whom they were merged. Then they have no `key`.
CREATE TABLE players (id INTEGER PRIMARY KEY, name TEXT NOT NULL, key TEXT UNIQUE, person INTEGER REFERENCES players);
-- Whom each name of a `names` entry stands for.
CREATE TABLE named (
    log_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    place INTEGER NOT NULL,
    player_id INTEGER NOT NULL REFERENCES players,
    PRIMARY KEY (log_id, position, place)
);
CREATE TABLE photos (
    log_id INTEGER NOT NULL REFERENCES logs,
    round_id INTEGER NOT NULL,
    jpeg BLOB NOT NULL,
    PRIMARY KEY (log_id, round_id)
);

CREATE TABLE writes (key TEXT PRIMARY KEY, answer TEXT NOT NULL);
CREATE TABLE edits (
    id INTEGER PRIMARY KEY,
    label TEXT NOT NULL,
    changes TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    sequence INTEGER NOT NULL
);
CREATE TABLE edited (
    edit_id INTEGER NOT NULL REFERENCES edits,
    match_id INTEGER NOT NULL REFERENCES matches,
    log_id INTEGER NOT NULL,
    length INTEGER NOT NULL,
    PRIMARY KEY (match_id, edit_id)
);
CREATE TABLE files (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, kind TEXT NOT NULL, bytes INTEGER NOT NULL);
CREATE TABLE reviews (id TEXT PRIMARY KEY, request TEXT NOT NULL, failure TEXT);

CREATE TABLE seasons (id INTEGER PRIMARY KEY, name TEXT NOT NULL, terms TEXT NOT NULL);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    day TEXT NOT NULL,
    plan TEXT NOT NULL,
    active_s REAL NOT NULL,
    ended INTEGER NOT NULL DEFAULT 0,
    season_id INTEGER REFERENCES seasons ON DELETE SET NULL
);
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY,
    event_id INTEGER NOT NULL REFERENCES events,
    player_id INTEGER NOT NULL REFERENCES players,
    partner_id INTEGER REFERENCES players,
    pool INTEGER NOT NULL,
    present INTEGER NOT NULL DEFAULT 1
);
CREATE TABLE pairings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    event_id INTEGER NOT NULL REFERENCES events,
    knockout INTEGER NOT NULL,
    round INTEGER NOT NULL,
    slot INTEGER NOT NULL,
    sides TEXT NOT NULL,
    board INTEGER,
    stage INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX pairings_by_event ON pairings (event_id);
CREATE TABLE entered (match_id INTEGER NOT NULL REFERENCES matches, time TEXT NOT NULL, who TEXT NOT NULL, what TEXT);
CREATE INDEX entered_by_match ON entered (match_id);

DROP TABLE seats;
DROP TABLE summaries;
CREATE TABLE summaries (
    match_id INTEGER PRIMARY KEY REFERENCES matches,
    game TEXT,
    rules TEXT,
    scoring TEXT,
    listed INTEGER NOT NULL,
    finished INTEGER NOT NULL,
    practice INTEGER NOT NULL,
    counts INTEGER NOT NULL,
    first_shot_t REAL,
    outcome TEXT NOT NULL
);
CREATE TABLE seats (
    match_id INTEGER NOT NULL REFERENCES summaries ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    player_id INTEGER NOT NULL REFERENCES players,
    tally TEXT NOT NULL,
    traces TEXT NOT NULL,
    PRIMARY KEY (match_id, seat)
);
CREATE INDEX seats_by_player ON seats (player_id)
"""


def _to_version_1(connection: Connection, _: Path) -> None:
    _run(connection, _VERSION_1)


def _to_version_2(connection: Connection, folder: Path) -> None:
    _run(connection, _VERSION_2)
    _identify_players(connection)
    _list_files(connection, folder)


# A database's version is the number of these steps that it has been through.
STEPS: tuple[Callable[[Connection, Path], None], ...] = (_to_version_1, _to_version_2, to_version_3)


def _run(connection: Connection, script: str) -> None:
    for statement in script.split(";"):  # `executescript` would commit
        connection.execute(statement)


def _identify_players(connection: Connection) -> None:
    """Spellings of one name become one player, under the commonest of them, unless they sat at one board."""
    query = """SELECT log_id, position, json_extract(entry, '$.names') FROM entries
               WHERE entry LIKE '{"kind":"names"%' AND json_valid(entry) ORDER BY log_id, position"""
    lineups = [(log_id, position, json.loads(names)) for log_id, position, names in connection.execute(query)]
    uses = Counter(name for *_, names in lineups for name in names if name_key(name))
    met: dict[str, set[str]] = defaultdict(set)
    for *_, names in lineups:
        for name in names:
            met[name].update(names)

    people: dict[str, list[list[str]]] = defaultdict(list)  # for each key, each person's spellings
    for spelling, _ in uses.most_common():
        namesakes = people[name_key(spelling)]
        person = next((spellings for spellings in namesakes if met[spelling].isdisjoint(spellings)), None)
        if person is None:
            namesakes.append([spelling])
        else:
            person.append(spelling)

    everyone = [spellings for namesakes in people.values() for spellings in namesakes]
    labels = numbered_names([tidy_name(spellings[0]) for spellings in everyone])
    ids: dict[str, int] = {}
    for id_, (spellings, label) in enumerate(zip(everyone, labels, strict=True), 1):
        connection.execute("INSERT INTO players VALUES (?, ?, ?, ?)", (id_, label, name_key(label), id_))
        ids |= dict.fromkeys(spellings, id_)
    for log_id, position, names in lineups:
        rows = [(log_id, position, place, ids[name]) for place, name in enumerate(names) if name in ids]
        connection.executemany("INSERT INTO named VALUES (?, ?, ?, ?)", rows)


def _list_files(connection: Connection, folder: Path) -> None:
    """Version 1 kept no list of its replays and made videos, so for once they are known by their names."""
    for kind, pattern in (("replays", r"[0-9]+-[0-9]+\.[0-9]{3}\.zip"), ("made", r"[0-9a-f]{32}\.mp4")):
        files = [(file.stat(), file.name) for file in (folder / kind).glob("*") if re.fullmatch(pattern, file.name)]
        for stat, name in sorted(files, key=lambda file: file[0].st_mtime_ns):
            row = f"{kind}/{name}".encode(), kind, stat.st_size
            connection.execute("INSERT INTO files (path, kind, bytes) VALUES (?, ?, ?)", row)
