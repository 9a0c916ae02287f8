"""The SQLite file: its tables, its version, and the ways in to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from flickref.store.errors import DAMAGED, StoreError, explained

FILE_NAME = "flickref.db"
LOCK_NAME = "live.lock"
APPLICATION_ID = int.from_bytes(b"flik")
PATIENCE_S = 10.0  # for another process's write, which takes milliseconds

# A database's version is the number of these steps that it has been through.
STEPS = (
    """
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
    CREATE TABLE summaries (
        match_id INTEGER PRIMARY KEY REFERENCES matches,
        game TEXT,
        rules TEXT,
        listed INTEGER NOT NULL,
        counts INTEGER NOT NULL,
        first_shot_t REAL,
        outcome TEXT NOT NULL
    );
    CREATE TABLE seats (
        match_id INTEGER NOT NULL REFERENCES summaries ON DELETE CASCADE,
        seat INTEGER NOT NULL,
        name TEXT NOT NULL,
        tally TEXT NOT NULL,
        traces TEXT NOT NULL,
        PRIMARY KEY (match_id, seat)
    );
    CREATE INDEX seats_by_name ON seats (name)
    """,
)


class Database:
    """One connection, which threads take in turn."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.turn = RLock()
        self._claim: sqlite3.Connection | None = None
        with explained(folder):
            folder.mkdir(parents=True, exist_ok=True)
            self._connection = self._connect(FILE_NAME)
        try:
            self._prepare()
        except StoreError:
            self.close()
            raise

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.turn, explained(self.folder):
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk when it ends. One inside another is part of the outer one."""
        with self.turn, explained(self.folder):
            if self.in_transaction:
                yield self._connection
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield self._connection

    def claim(self) -> None:
        """SQLite's own lock on an empty file works on every system, and a kill frees it."""
        with explained(self.folder):
            self._claim = self._claim or self._connect(LOCK_NAME, patience_s=0)
            try:
                if not self._claim.in_transaction:
                    self._claim.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as fault:
                if fault.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise StoreError(
                    f"Another flickref is already refereeing with the data in {self.folder}. "
                    "Use its dashboard, stop it, or set FLICKREF_DATA to another folder."
                ) from None

    def copy_to(self, target: Path) -> None:
        """A copy as of one moment, through a connection of its own, so that writers don't wait for it."""
        with explained(target.parent), closing(self._connect(FILE_NAME)) as reader:
            reader.execute("VACUUM INTO ?", (str(target),))

    def close(self) -> None:
        with self.turn:
            self._connection.close()
            if self._claim:
                self._claim.close()

    def _connect(self, name: str, patience_s: float = PATIENCE_S) -> sqlite3.Connection:
        return sqlite3.connect(self.folder / name, timeout=patience_s, isolation_level=None, check_same_thread=False)

    def _prepare(self) -> None:
        version = self._version()  # before anything is written, so that a file we don't understand is left alone
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
            self.rows(f"PRAGMA {pragma}")
        if version < len(STEPS):
            with self.writing() as connection:
                for step in STEPS[self._version() :]:  # another process may have got there first
                    for statement in step.split(";"):
                        connection.execute(statement)
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {len(STEPS)}")

    def _version(self) -> int:
        [(version, application, tables)] = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
        )
        if tables and application != APPLICATION_ID:
            raise StoreError(DAMAGED.format(folder=self.folder))
        if version > len(STEPS):
            raise StoreError(
                f"The data in {self.folder} was written by a newer flickref, and was left as it is. "
                "Upgrade flickref, or set FLICKREF_DATA to another folder."
            )
        return version
