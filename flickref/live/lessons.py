"""Teaches a table's memory from two kinds of correction: a disc that is a mark, and a coin's colour.

They say how things look. No ruling is ever passed on.
"""

from flickref.store import Store, StoredMatch
from referee.log.history import history
from referee.model.board import Disc, Game
from referee.model.log import RemoveDisc, SetColour
from referee.model.observed import Settled, Shot
from vision.table.looks import LEAST_PIECES, as_corrected
from vision.table.memory import TableMemory, readable, recognise
from vision.table.survey import Survey

Lesson = RemoveDisc | SetColour


class Teacher:
    """Follows one board's match, and keeps the memory in step with the lessons that stand in its log."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._log: tuple[str, int] | None = None  # the match and its revision, which number the lessons
        self._length = 0
        self._standing: dict[str, Lesson] = {}
        self._waiting: dict[str, Lesson] = {}  # for a reading that shows their disc

    def follow(self, stored: StoredMatch, survey: Survey | None) -> list[Lesson]:
        """Learn what is new, and unlearn what was undone. Gives the lessons that changed the memory."""
        changed = []
        if (stored.uid, stored.revision) != self._log:
            self._log, self._standing, self._waiting = (stored.uid, stored.revision), lessons_in(stored), {}
        elif len(stored.log) != self._length:
            standing = lessons_in(stored)
            changed += [each for key, each in self._standing.items() if key not in standing and self._unlearn(key)]
            self._waiting = {k: it for k, it in standing.items() if k in self._waiting or k not in self._standing}
            self._standing = standing
        self._length = len(stored.log)
        for key, lesson in list(self._waiting.items()):
            disc = next((disc for disc in last_board(stored) if disc.id == lesson.disc), None)
            if disc and not (survey and survey.examples([disc])[0]):
                continue
            if disc and survey and self._learn(key, lesson, disc, stored, survey):
                changed.append(lesson)
            del self._waiting[key]
        return changed

    def _learn(self, key: str, lesson: Lesson, disc: Disc, stored: StoredMatch, survey: Survey) -> bool:
        game, surface = survey.fit.board.game, survey.surface()
        memories = readable(self._store.tables.memories())
        known = recognise(memories, game, surface)
        memory = memories[known.table_id] if known else TableMemory(game, surface)
        if isinstance(lesson, RemoveDisc):
            memory = memory.with_mark(survey, known.quarter_turns if known else 0, disc.at_mm, key)
        else:
            discs, read = survey.examples([each for each in last_board(stored) if each.id not in marks_in(stored)])
            if len(discs) < LEAST_PIECES:
                return False
            given = {each.disc: each.colour for each in self._standing.values() if isinstance(each, SetColour)}
            memory = memory.with_set(as_corrected(read, [given.get(each.id, each.colour) for each in discs], key))
        self._store.tables.save(known.table_id if known else None, game, memory.to_bytes())
        return True

    def _unlearn(self, key: str) -> bool:
        for table_id, memory in readable(self._store.tables.memories()).items():
            if key in memory.lessons:
                memory, table = memory.without(key), self._store.tables.find(table_id)
                if memory.marks or memory.sets or (table and table.verdict):
                    self._store.tables.save(table_id, memory.game, memory.to_bytes())
                else:
                    self._store.tables.forget(table_id)
                return True
        return False


def lessons_in(stored: StoredMatch) -> dict[str, Lesson]:
    """By a name that no other match's has. Crokinole's sets are learned anew in each match, so give no lessons."""
    if not any(isinstance(entry, RemoveDisc | SetColour) for entry in stored.log):
        return {}
    is_carrom = stored.result.game is Game.CARROM
    return {
        f"{stored.uid} {stored.revision} {id_}": entry
        for id_, entry in history(stored.log).standing
        if (isinstance(entry, RemoveDisc) and entry.is_mark) or (isinstance(entry, SetColour) and is_carrom)
    }


def marks_in(stored: StoredMatch) -> set[int]:
    """The ids of the discs that people have called marks."""
    return {each.disc for each in lessons_in(stored).values() if isinstance(each, RemoveDisc)}


def last_board(stored: StoredMatch) -> tuple[Disc, ...]:
    """As the camera logged it."""
    latest = next((entry for entry in reversed(stored.log) if isinstance(entry, Shot | Settled)), Settled(0, ()))
    return latest.after if isinstance(latest, Shot) else latest.discs
