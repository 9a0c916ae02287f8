"""The tables that are remembered. Each one's memory is in the format of `vision.table.memory`."""

from dataclasses import dataclass
from datetime import date

from flickref.store.database import Database

MOST_TABLES = 48  # each board's process is sent them all; the one that learned something longest ago goes first


@dataclass(frozen=True)
class RememberedTable:
    id: int
    game: str
    day: date  # when it last learned something
    verdict: str  # its last check's headline; "" if corrections alone have taught it


class RememberedTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[RememberedTable]:
        rows = self._database.rows("SELECT id, game, day, verdict FROM remembered_tables ORDER BY id")
        return [RememberedTable(id_, game, date.fromisoformat(day), verdict) for id_, game, day, verdict in rows]

    def find(self, table_id: int | None) -> RememberedTable | None:
        return next((table for table in self.all() if table.id == table_id), None)

    def memories(self) -> dict[int, bytes]:
        return dict(self._database.rows("SELECT id, memory FROM remembered_tables"))

    def save(self, table_id: int | None, game: str, memory: bytes, verdict: str | None = None) -> int:
        """Gives the table's id, which is a new one for None. With no `verdict`, the last one stays."""
        with self._database.writing():
            old = self.find(table_id)
            row = old and old.id, game, date.today().isoformat(), verdict or (old.verdict if old else ""), memory
            saved_id = self._database.write("REPLACE INTO remembered_tables VALUES (?, ?, ?, ?, ?)", *row)
            kept = "SELECT id FROM remembered_tables ORDER BY id = ? DESC, day DESC, id DESC LIMIT ?"
            self._database.write(f"DELETE FROM remembered_tables WHERE id NOT IN ({kept})", saved_id, MOST_TABLES)
        return saved_id

    def forget(self, table_id: int) -> None:
        self._database.write("DELETE FROM remembered_tables WHERE id = ?", table_id)
