"""What can go wrong with the data folder, in a player's words."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from referee.model.refusal import Refusal


class StoreError(Refusal):
    """The stored data can't be read or changed. The message says why, and what to do."""


class Unwritable(StoreError):
    """The disk is full, failing or read-only. What is stored may still be readable."""


class NoSuchMatch(StoreError):
    def __init__(self, match_id: str) -> None:
        super().__init__(f"There is no match {match_id[:40]!r}. Choose one from the list of matches.")


FULL = "The disk that holds {folder} is full. Nothing stored so far is lost: free some space and try again."
READ_ONLY = "flickref can't write in {folder}. Allow it to, or set FLICKREF_DATA to another folder."
BUSY = "Another program is holding the data in {folder}. Close it and try again."
DAMAGED = "The database in {folder} is damaged, or is not flickref's. It was left as it is: put a backup in its place."
VANISHED = (
    "The database in {folder} was deleted, moved or replaced while flickref ran, so this was not stored. "
    "Put it back, or stop flickref and start it again."
)
FAILING = "The disk that holds {folder} can't be used ({cause}). Check that it is connected and has space."

SQLITE_FAULTS = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: READ_ONLY,
    sqlite3.SQLITE_PERM: READ_ONLY,
    sqlite3.SQLITE_BUSY: BUSY,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_IOERR: FAILING,
}
SYSTEM_FAULTS = {
    errno.ENOSPC: FULL,
    errno.EACCES: READ_ONLY,
    errno.EPERM: READ_ONLY,
    errno.EROFS: READ_ONLY,
    errno.ENOTDIR: READ_ONLY,
    errno.EEXIST: READ_ONLY,
}
PRIMARY_CODE = 0xFF  # SQLite's extended result codes keep the plain one in their low byte


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turns a fault of the disk or the database into a `StoreError`."""
    try:
        yield
    except sqlite3.Error as fault:
        message = SQLITE_FAULTS.get(getattr(fault, "sqlite_errorcode", 0) & PRIMARY_CODE)
        if message is None:
            raise
        kind = StoreError if message in (BUSY, DAMAGED) else Unwritable
        raise kind(message.format(folder=folder, cause=fault)) from fault
    except OSError as fault:
        message = SYSTEM_FAULTS.get(fault.errno or 0, FAILING)
        raise Unwritable(message.format(folder=folder, cause=fault.strerror)) from fault
