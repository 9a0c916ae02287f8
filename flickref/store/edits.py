"""Changes that a match's own log can't hold, such as a split or a rename, recorded so that they can be undone."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from flickref.store.database import Database
from referee.model.refusal import Refusal

CHANGED_SINCE = "That can't be taken back, because something that it changed has been changed again since."


class CellChange(NamedTuple):
    table: str
    row_id: int
    column: str
    before: Any
    after: Any


class LogState(NamedTuple):
    """Where a match's log stood when an edit was last done or undone."""

    match_id: str
    revision: int
    length: int


@dataclass(frozen=True)
class RecordedEdit:
    id: int
    label: str
    undone: bool
    changes: tuple[CellChange, ...]
    logs: tuple[LogState, ...]


@dataclass
class NewEdit:
    id: int | None = None  # known once it has ended, and None if it changed nothing


class Edits:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._changes: list[CellChange] | None = None  # guarded by the transaction

    @contextmanager
    def recording(self, label: str) -> Iterator[NewEdit]:
        """One transaction, in which every `change` becomes part of one edit."""
        with self._database.writing():
            outer, self._changes = self._changes, (changes := list[CellChange]())
            try:
                yield (edit := NewEdit())
            finally:
                self._changes = outer
            if changes:
                query = "INSERT INTO edits (label, changes, sequence) VALUES (?, ?, 0)"
                edit.id = self._database.write(query, label, json.dumps(changes, default=_bytes_to_json))
                self._note_logs(edit.id, changes)

    def change(self, table: str, row_id: int, **values: object) -> None:
        with self._database.writing():
            for column, value in values.items():
                if (before := self._cell(table, row_id, column)) != value:
                    self._set(table, row_id, column, value)
                    if self._changes is not None:
                        self._changes.append(CellChange(table, row_id, column, before, value))

    def find(self, edit_id: int) -> RecordedEdit:
        rows = self._database.rows("SELECT label, undone, changes FROM edits WHERE id = ?", edit_id)
        if not rows:
            raise Refusal("There is no such change.")
        [(label, undone, changes)] = rows
        query = "SELECT CAST(match_id AS TEXT), log_id, length FROM edited WHERE edit_id = ?"
        logs = tuple(LogState(*row) for row in self._database.rows(query, edit_id))
        cells = tuple(CellChange(*change) for change in json.loads(changes, object_hook=_bytes_from_json))
        return RecordedEdit(edit_id, label, bool(undone), cells, logs)

    def latest(self, match_id: str, undone: bool) -> RecordedEdit | None:
        """The edit of a match that Undo would take back, or else the one that Redo would bring back."""
        of_match = "SELECT id FROM edits JOIN edited ON id = edit_id WHERE match_id = ? AND undone = ?"
        edit_id = self._database.value(f"{of_match} ORDER BY id DESC LIMIT 1", match_id, False)
        if undone:
            query = f"{of_match} AND id > ? ORDER BY sequence DESC LIMIT 1"
            edit_id = self._database.value(query, match_id, True, edit_id or 0)
        return self.find(edit_id) if edit_id else None

    def reverse(self, edit: RecordedEdit) -> None:
        """Undo an edit, or redo one that was undone."""
        with self._database.writing():
            for table, row_id, column, before, after in edit.changes if edit.undone else reversed(edit.changes):
                expected, wanted = (before, after) if edit.undone else (after, before)
                if self._cell(table, row_id, column) != expected:
                    raise Refusal(CHANGED_SINCE)
                try:
                    self._set(table, row_id, column, wanted)
                except sqlite3.IntegrityError:  # a player's old name has been taken
                    raise Refusal(CHANGED_SINCE) from None
            self._database.write("UPDATE edits SET undone = NOT undone WHERE id = ?", edit.id)
            self._note_logs(edit.id, list(edit.changes))

    def _note_logs(self, edit_id: int, changes: list[CellChange]) -> None:
        self._database.write("UPDATE edits SET sequence = (SELECT max(sequence) + 1 FROM edits) WHERE id = ?", edit_id)
        query = """REPLACE INTO edited SELECT ?, id, log_id, (SELECT count(*) FROM entries e WHERE e.log_id = m.log_id)
                   FROM matches m WHERE id = ?"""
        for match_id in {change.row_id for change in changes if change.table == "matches"}:
            self._database.write(query, edit_id, match_id)

    def _cell(self, table: str, row_id: int, column: str) -> object:
        return self._database.value(f"SELECT {column} FROM {table} WHERE id = ?", row_id)

    def _set(self, table: str, row_id: int, column: str, value: object) -> None:
        self._database.write(f"UPDATE {table} SET {column} = ? WHERE id = ?", value, row_id)


def _bytes_to_json(value: bytes) -> dict[str, str]:
    return {"hex": value.hex()}


def _bytes_from_json(value: dict[str, str]) -> bytes:
    return bytes.fromhex(value["hex"])
