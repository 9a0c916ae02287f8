"""Makes version 3 of the database from version 2. Its logs hold kinds and fields that version 2 can't read."""

from collections.abc import Callable
from pathlib import Path
from sqlite3 import Connection

# Each change is one SQL statement, or a function of the connection. They run in order, in one transaction.
CHANGES: tuple[str | Callable[[Connection], None], ...] = (
    # The rulings have changed, so every summary is made again from its log.
    "DELETE FROM summaries",
)


def to_version_3(connection: Connection, _: Path) -> None:
    for change in CHANGES:
        if isinstance(change, str):
            connection.execute(change)
        else:
            change(connection)
