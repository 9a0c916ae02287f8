"""Makes version 3 of the database from version 2. Its logs hold kinds and fields that version 2 can't read."""

import json
from collections.abc import Callable
from pathlib import Path
from sqlite3 import Connection

from flickref.store.migrations.version_1_night import night_to_event
from referee.model.names import name_key, numbered_names, tidy_name
from referee.rules.house_rules import rules_text


def _decode_house_rules(connection: Connection) -> None:
    """Earlier versions kept each rules file's bytes, one to a character. Version 3 keeps its text."""
    for (value,) in connection.execute("SELECT value FROM settings WHERE key = 'house rules'").fetchall():
        texts = {name: rules_text(file.encode("latin-1")) for name, file in json.loads(value).items()}
        connection.execute("UPDATE settings SET value = ? WHERE key = 'house rules'", (json.dumps(texts),))


def _tidy_players(connection: Connection) -> None:
    """Names lose their control characters. One that then reads like another player's gets a number after it."""
    players = connection.execute("SELECT id, name FROM players WHERE key NOT NULL ORDER BY id").fetchall()
    players.sort(key=lambda player: player[1] != tidy_name(player[1]))
    names = numbered_names([tidy_name(name) if name_key(name) else "Player" for _, name in players])
    changed = [(name, name_key(name), id_) for (id_, old), name in zip(players, names, strict=True) if name != old]
    connection.executemany("UPDATE players SET name = ?, key = ? WHERE id = ?", changed)


# Each change is one SQL statement, or a function of the connection. They run in order, in one transaction.
CHANGES: tuple[str | Callable[[Connection], None], ...] = (
    # The rulings have changed, so every summary is made again from its log. Until then, the old result is shown.
    "CREATE TABLE outdated (match_id INTEGER PRIMARY KEY)",
    "INSERT INTO outdated SELECT id FROM matches",
    "UPDATE summaries SET outcome = substr(outcome, 1, length(outcome) - 1) || ', false, {}]'",
    "UPDATE seats SET tally = '{}', traces = '[]'",
    "ALTER TABLE seats ADD tries TEXT NOT NULL DEFAULT '[]'",  # the player's shots, by kind
    # An event may be in several seasons. `events.season_id` stays, empty, as older SQLites can't drop a column.
    "CREATE TEMP TABLE old_seasons AS SELECT * FROM seasons",
    "CREATE TEMP TABLE old_events AS SELECT season_id, id FROM events WHERE season_id NOT NULL",
    "UPDATE events SET season_id = NULL",
    "DROP TABLE seasons",
    """CREATE TABLE seasons (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        first_day TEXT,
        last_day TEXT,
        friendlies INTEGER NOT NULL,
        by_average INTEGER NOT NULL
    )""",
    """INSERT INTO seasons SELECT id, name, json_extract(terms, '$.first_day'), json_extract(terms, '$.last_day'),
        json_extract(terms, '$.friendlies'), json_extract(terms, '$.by_average') FROM old_seasons""",
    """CREATE TABLE season_events (
        season_id INTEGER NOT NULL REFERENCES seasons ON DELETE CASCADE,
        event_id INTEGER NOT NULL REFERENCES events,
        PRIMARY KEY (season_id, event_id)
    )""",
    "INSERT INTO season_events SELECT * FROM old_events",
    "DROP TABLE old_seasons",
    "DROP TABLE old_events",
    "ALTER TABLE pairings ADD walkover INTEGER",  # the entrant who went through without play
    _decode_house_rules,
    night_to_event,
    _tidy_players,
    "ALTER TABLE matches ADD imported INTEGER NOT NULL DEFAULT 0",
    # Both are made with the summaries: see flickref.store.repeats.
    """CREATE TABLE played (
        match_id INTEGER NOT NULL REFERENCES summaries ON DELETE CASCADE,
        mark TEXT NOT NULL,
        from_t REAL NOT NULL,
        to_t REAL NOT NULL
    )""",
    "CREATE INDEX played_by_match ON played (match_id)",
    "CREATE INDEX played_by_mark ON played (mark)",
    """CREATE TABLE same_play (
        match_id INTEGER NOT NULL REFERENCES summaries ON DELETE CASCADE,
        other_id INTEGER NOT NULL REFERENCES summaries ON DELETE CASCADE
    )""",
    # Version 2 left a second review out for good, even if the first was a fragment. A person's choice is an edit.
    """UPDATE matches SET counted = 1 WHERE NOT counted
       AND EXISTS (SELECT 1 FROM matches first WHERE first.fingerprint = matches.fingerprint AND first.id < matches.id)
       AND NOT EXISTS (SELECT 1 FROM edits JOIN edited ON edits.id = edit_id JOIN matches chosen ON chosen.id = match_id
                       WHERE chosen.fingerprint = matches.fingerprint AND instr(changes, '"counted"'))""",
    # Photos that are being checked. The reading, the fixes and the keys of the taps that made them are JSON.
    """CREATE TABLE held_photos (
        token TEXT PRIMARY KEY,
        read_s REAL NOT NULL,
        jpeg BLOB NOT NULL,
        reading TEXT,
        fixes TEXT,
        keys TEXT NOT NULL DEFAULT '[]'
    )""",
    """CREATE TABLE remembered_tables (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        game TEXT NOT NULL,
        day TEXT NOT NULL,
        verdict TEXT NOT NULL,
        memory BLOB NOT NULL
    )""",
    # The standings: see flickref.store.credits.
    "CREATE TABLE divisions (id INTEGER PRIMARY KEY, terms TEXT NOT NULL UNIQUE)",
    """CREATE TABLE credits (
        division INTEGER NOT NULL,
        player_id INTEGER NOT NULL,
        partner_id INTEGER NOT NULL,
        match_id INTEGER NOT NULL,
        side INTEGER NOT NULL,
        contest INTEGER NOT NULL,
        pairing_id INTEGER,
        day TEXT NOT NULL,
        won INTEGER NOT NULL,
        drawn INTEGER NOT NULL,
        points INTEGER NOT NULL,
        twenties INTEGER NOT NULL,
        by_camera INTEGER NOT NULL,
        checked INTEGER NOT NULL,
        PRIMARY KEY (division, player_id, partner_id, match_id)
    ) WITHOUT ROWID""",
    "CREATE INDEX credits_unchecked ON credits (division, match_id) WHERE by_camera > checked",
    "CREATE INDEX credits_by_contest ON credits (contest)",
    "CREATE INDEX matches_by_contest ON matches (coalesce(-pairing_id, series_id, id))",
    "CREATE TABLE uncredited (contest INTEGER NOT NULL)",
    "INSERT INTO uncredited SELECT coalesce(-pairing_id, series_id, id) FROM matches",
    """CREATE TRIGGER uncredit_match AFTER UPDATE ON matches BEGIN INSERT INTO uncredited VALUES
       (coalesce(-old.pairing_id, old.series_id, old.id)), (coalesce(-new.pairing_id, new.series_id, new.id)); END""",
    *(
        f"""CREATE TRIGGER uncredit_{name} AFTER {event} BEGIN INSERT INTO uncredited
            SELECT coalesce(-pairing_id, series_id, id) FROM matches WHERE id IN ({ids}); END"""
        for name, event, ids in (
            ("new_summary", "INSERT ON summaries", "new.match_id"),
            ("old_summary", "DELETE ON summaries", "old.match_id"),
            ("old_repeat", "DELETE ON same_play", "old.match_id, old.other_id"),
        )
    ),
)


def to_version_3(connection: Connection, _: Path) -> None:
    for change in CHANGES:
        if isinstance(change, str):
            connection.execute(change)
        else:
            change(connection)
