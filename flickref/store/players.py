"""Players. Each has an id, and a name that is only a label."""

from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

from referee.model.names import name_key, tidy_name

if TYPE_CHECKING:
    from flickref.store.database import Database


class PlayerTable:
    def __init__(self, database: "Database") -> None:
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


def numbered_names(names: Sequence[str]) -> list[str]:
    """The names of different people, with a number after any that reads like an earlier one."""
    given, taken = {name_key(name) for name in names}, set[str]()
    result = []
    for name in names:
        if name_key(name) and name_key(name) in taken:
            name = next(each for n in count(2) if name_key(each := f"{tidy_name(name)} ({n})") not in given | taken)
        taken.add(name_key(name))
        result.append(name)
    return result


def _storable(name: str) -> str:
    return name.encode(errors="replace").decode()
