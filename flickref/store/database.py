"""The SQLite file: opening it, bringing it up to date, and transactions."""

import sqlite3
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Any

from flickref.store.errors import DAMAGED, VANISHED, StoreError, Unwritable, explained
from flickref.store.migrations.schema import STEPS

FILE_NAME = "flickref.db"
LOCK_NAME = "live.lock"
APPLICATION_ID = int.from_bytes(b"flik")
OWNER_ONLY = stat.S_IRWXU
PATIENCE_S = 10.0  # for another process's write, which takes milliseconds
# On macOS a plain sync leaves the data in the drive's cache, which a power cut loses.
PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON", "temp_store = MEMORY")


class Database:
    """One connection, which threads take in turn. Where nothing can be written, it reads a copy in memory."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / FILE_NAME
        self.lock = RLock()
        self.before_commit: Callable[[], None] = lambda: None
        self.after_commit: Callable[[], None] = lambda: None
        self.after_rollback: Callable[[], None] = lambda: None
        self._claim: sqlite3.Connection | None = None
        self._unwritable: Unwritable | None = None
        try:
            self._open_file()
        except Unwritable as fault:
            if not _has_content(self._file):
                raise
            self._open_copy()
            self._unwritable = fault

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    @property
    def writable(self) -> bool:
        return self._unwritable is None

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.lock, explained(self.folder):
            return self._connection.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:  # noqa: ANN401
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(query, *values)), None)

    def write(self, statement: str, *values: object) -> int:
        """Returns the id of the row that it inserted, if any."""
        with self.writing() as connection:
            return connection.execute(statement, values).lastrowid or 0

    @contextmanager
    def writing(self, derived: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk when it ends. One inside another is part of the outer one.

        `derived` marks rows that can be made again, and so may go to the copy in memory.
        """
        with self.lock, explained(self.folder):
            if self.in_transaction:
                yield self._connection
                return
            if not derived:
                self._require_file()
            self._connection.execute("BEGIN IMMEDIATE")
            try:
                with self._connection:
                    yield self._connection
                    self.before_commit()
            except BaseException:
                self.after_rollback()
                raise
            self.after_commit()

    @contextmanager
    def writing_in_turn(self, derived: bool = False) -> Iterator[sqlite3.Connection]:
        """One of a long job's many transactions. It leaves the database free afterwards for as long as it held it.

        SQLite keeps no queue: a writer that waits only tries again and again, and would never find a gap otherwise.
        """
        with self.writing(derived) as connection:
            began_s = time.monotonic()
            yield connection
        if not self.in_transaction:
            time.sleep(time.monotonic() - began_s)

    def claim(self) -> None:
        """Become the one process that serves this data, until closed."""
        self._require_file()
        with explained(self.folder):
            self._claim = self._claim or try_lock(self.folder / LOCK_NAME)
        if not self._claim:
            raise StoreError(
                f"Another flickref is already refereeing with the data in {self.folder}. "
                "Use its dashboard, stop it, or set FLICKREF_DATA to another folder."
            )

    def copy_to(self, target: Path) -> None:
        """A copy as of one moment. It takes a connection of its own, so that writers don't wait for it."""
        with explained(target.parent):
            _keep_private(target)
            if self._unwritable:
                self._connection.execute("VACUUM INTO ?", (str(target),))
                return
            with closing(_connect(self._file)) as reader:
                reader.execute("VACUUM INTO ?", (str(target),))

    def close(self) -> None:
        with self.lock:
            self._connection.close()
            if self._claim:
                self._claim.close()

    def _require_file(self) -> None:
        """SQLite would go on writing to a file that has been deleted or replaced, and all of that would be lost."""
        if self._unwritable:
            raise Unwritable(str(self._unwritable))
        with suppress(OSError):
            if self._file.stat().st_ino == self._inode:
                return
        raise StoreError(VANISHED.format(folder=self.folder))

    def _open_file(self) -> None:
        with explained(self.folder):
            self.folder.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
            _keep_private(self._file)
            self._connection = _connect(self._file)
            self._inode = self._file.stat().st_ino
        try:
            version = self._version()  # before anything is written, so that a file we don't understand is left alone
            for pragma in PRAGMAS:
                self.rows(f"PRAGMA {pragma}")
            if version < len(STEPS):
                self._upgrade()
        except StoreError:
            self.close()
            raise

    def _open_copy(self) -> None:
        """An ordinary reader needs to write the WAL's index. These two don't; the second ignores the WAL."""
        wal = self._file.with_name(f"{FILE_NAME}-wal")
        mode = "mode=ro&readonly_shm=1" if _has_content(wal) else "immutable=1"
        self._connection = _connect(":memory:")
        with explained(self.folder), closing(sqlite3.connect(f"{self._file.as_uri()}?{mode}", uri=True)) as reader:
            reader.backup(self._connection)
        self.rows("PRAGMA foreign_keys = ON")
        self._upgrade()

    def _upgrade(self) -> None:
        with self.writing(derived=True) as connection:
            for step in STEPS[self._version() :]:  # another process may have got there first
                step(connection, self.folder)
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


def try_lock(file: Path) -> sqlite3.Connection | None:
    """Hold a lock until the result is closed. SQLite's own works on every system, and a kill frees it."""
    holder = _connect(file, patience_s=0)
    try:
        holder.execute("PRAGMA journal_mode = OFF")  # so that it works on a full disk, and leaves one file only
        holder.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as fault:
        holder.close()
        if fault.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return None
    return holder


def _connect(file: Path | str, patience_s: float = PATIENCE_S) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=patience_s, isolation_level=None, check_same_thread=False)


def _keep_private(file: Path) -> None:
    """Make or mend a database so that only its owner can read it: it holds streams' passwords and phones' tokens.

    SQLite gives new journals the database's own mode. On Windows, the user's folder is private already.
    """
    if not file.exists():  # closing a file that is in use would drop SQLite's locks on it
        file.touch(OWNER_ONLY & ~stat.S_IXUSR)
    for each in file.parent.glob(f"{file.name}*"):
        with suppress(OSError):  # someone else's file, or a disk that has no permissions
            if (mode := stat.S_IMODE(each.stat().st_mode)) & ~OWNER_ONLY:
                each.chmod(mode & OWNER_ONLY)


def _has_content(file: Path) -> bool:
    with suppress(OSError):
        return file.stat().st_size > 0
    return False
