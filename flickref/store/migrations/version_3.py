"""Makes version 3 of the database from version 2. Its logs hold kinds and fields that version 2 can't read."""

import json
from collections.abc import Callable
from pathlib import Path
from sqlite3 import Connection

from flickref.store.migrations.version_1_night import night_to_event
from referee.rules.house_rules import rules_text


def _decode_house_rules(connection: Connection) -> None:
    """Earlier versions kept each rules file's bytes, one to a character. Version 3 keeps its text."""
    for (value,) in connection.execute("SELECT value FROM settings WHERE key = 'house rules'").fetchall():
        texts = {name: rules_text(file.encode("latin-1")) for name, file in json.loads(value).items()}
        connection.execute("UPDATE settings SET value = ? WHERE key = 'house rules'", (json.dumps(texts),))


# Each change is one SQL statement, or a function of the connection. They run in order, in one transaction.
CHANGES: tuple[str | Callable[[Connection], None], ...] = (
    # The rulings have changed, so every summary is made again from its log.
    "DELETE FROM summaries",
    _decode_house_rules,
    night_to_event,
)


def to_version_3(connection: Connection, _: Path) -> None:
    for change in CHANGES:
        if isinstance(change, str):
            connection.execute(change)
        else:
            change(connection)
