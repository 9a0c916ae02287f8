"""Undo and redo: which entries of the log still stand."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.model.log import Action, Correction, Entry, Pause, Redo, Setup, Undo
from referee.model.observed import Shot

Numbered = tuple[int, Entry]


@dataclass(frozen=True)
class History:
    """An action's id is that of its `Action` entry. A correction with no such entry is an action by itself."""

    standing: tuple[Numbered, ...]  # with their ids, and without `Action`, `Undo`, `Redo` and what was taken back
    actions: dict[int, range]  # the ids of the entries of each action that is a step of Undo
    undoable: tuple[int, ...]  # the latest comes last
    undone: tuple[int, ...]
    redoable: tuple[int, ...]


def history(entries: Sequence[Entry]) -> History:
    actions: dict[int, range] = {}
    done: list[int] = []
    undone: list[int] = []
    redoable: list[int] = []
    members = range(0)
    latest_shot, rules = -1, None
    for id_, entry in enumerate(entries):
        if isinstance(entry, Undo):
            if (action := _take(done, entry.action)) is not None:
                undone.append(action)
                redoable.append(action)
        elif isinstance(entry, Redo):
            if (action := _take(redoable, entry.action)) is not None:
                undone.remove(action)
                done.append(action)
        elif id_ not in members:
            members = range(id_ + 1, id_ + 1 + entry.size) if isinstance(entry, Action) else range(id_, id_ + 1)
            changes_rules = isinstance(entry, Setup) and latest_shot >= 0 and rules is not None
            if entry.undoable if isinstance(entry, Action) else isinstance(entry, Correction) or changes_rules:
                actions[id_] = range(members.start, min(members.stop, len(entries)))
                done.append(id_)
                redoable.clear()
        if isinstance(entry, Shot):
            latest_shot, members = id_, range(0)
        elif isinstance(entry, Setup):
            rules = entry.rules

    def is_old_pause(action: int, paused: bool) -> bool:
        """To undo a Resume, or to redo a Pause, would hide every shot that was played since."""
        members = (entries[id_] for id_ in actions[action])
        return action < latest_shot and any(isinstance(entry, Pause) and entry.paused == paused for entry in members)

    dropped = {id_ for action in undone for id_ in actions[action] if isinstance(entries[id_], Correction | Setup)}
    return History(
        tuple(
            (id_, entry)
            for id_, entry in enumerate(entries)
            if id_ not in dropped and not isinstance(entry, Action | Undo | Redo)
        ),
        actions,
        tuple(action for action in done if not is_old_pause(action, paused=False)),
        tuple(undone),
        tuple(action for action in redoable if not is_old_pause(action, paused=True)),
    )


def _take(actions: list[int], wanted: int | None) -> int | None:
    """Remove the action that is wanted, or with None the latest."""
    if wanted is None:
        return actions.pop() if actions else None
    return actions.pop(actions.index(wanted)) if wanted in actions else None
