"""Undo and redo: which entries of the log still stand."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.log import Correction, Entry, Redo, Setup, Undo
from referee.observed import Shot

Numbered = tuple[int, Entry]


@dataclass(frozen=True)
class History:
    standing: tuple[Numbered, ...]  # with their ids, and without `Undo`, `Redo` and what they took back
    can_undo: bool
    can_redo: bool


def history(entries: Sequence[Entry]) -> History:
    done: list[int] = []
    undone: list[int] = []
    dropped: set[int] = set()
    played, rules = False, None
    for id_, entry in enumerate(entries):
        if isinstance(entry, Undo | Redo):
            dropped.add(id_)
            source, target = (done, undone) if isinstance(entry, Undo) else (undone, done)
            if source:
                target.append(source.pop())
                dropped ^= {target[-1]}
        elif isinstance(entry, Correction) or (isinstance(entry, Setup) and played and rules):
            done.append(id_)
            undone.clear()
        played = played or isinstance(entry, Shot)
        rules = entry.rules if isinstance(entry, Setup) else rules
    standing = tuple((id_, entry) for id_, entry in enumerate(entries) if id_ not in dropped)
    return History(standing, bool(done), bool(undone))
