"""Players. Each has an id, and a name that is only a label."""

from flickref.store.database import Database
from referee.model.names import name_key, tidy_name


class PlayerTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, name: str) -> int | None:
        return self._database.value("SELECT id FROM players WHERE key = ?", name_key(_storable(name)))

    def find_or_add(self, name: str) -> int:
        with self._database.writing():
            if known := self.find(name):
                return known
            name = tidy_name(_storable(name))
            added = self._database.write("INSERT INTO players (name, key) VALUES (?, ?)", name, name_key(name))
            self._database.write("UPDATE players SET person = id WHERE id = ?", added)
            return added

    def labels(self) -> dict[int, str]:
        """The present name for every id, those of merged players included."""
        return dict(self._database.rows("SELECT p.id, q.name FROM players p JOIN players q ON q.id = p.person"))

    def ids_of(self, player_id: int) -> list[int]:
        """A player's own id, and those of the players who were merged into them."""
        return [id_ for (id_,) in self._database.rows("SELECT id FROM players WHERE person = ?", player_id)]


def _storable(name: str) -> str:
    return name.encode(errors="replace").decode()
