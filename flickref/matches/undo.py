"""One Undo for two histories: the actions in a match's log, and the edits that the store records."""

import re
from collections.abc import Sequence
from typing import Protocol

from flickref.matches.editing import amend, foresee
from flickref.matches.receipts import Receipt, action_id, edit_id, once
from flickref.store import Store, StoredMatch
from flickref.store.edits import LogState, RecordedEdit
from referee.corrections import actions
from referee.log.history import Numbered, history
from referee.model.log import Entry, Redo, Undo
from referee.model.observed import Calibrated, Gap, Palette, Settled
from referee.model.refusal import Refusal

_ID = re.compile(r"(action|edit|board)((?:\.[0-9]{1,15}){1,3})")


class LiveBoards(Protocol):
    def resume(self, key: str, match_id: str, number: int | None = None) -> Receipt: ...

    def is_live(self, match_id: str) -> bool: ...


class UndoService:
    def __init__(self, store: Store, boards: LiveBoards | None) -> None:
        self._store, self._boards = store, boards

    def reverse(self, key: str, receipt_id: str, redo: bool) -> Receipt:
        parts = _ID.fullmatch(receipt_id)
        match (parts[1], *parts[2].split(".")[1:]) if parts else ():
            case ("action", match_id, revision, entry_id):
                foresee(self._store, match_id, (Redo if redo else Undo)(action=int(entry_id)))
                return once(
                    self._store, key, lambda: self._reverse_action(match_id, int(revision), int(entry_id), redo)
                )
            case ("edit", edit):
                return once(self._store, key, lambda: self._reverse_edit(int(edit), redo))
            case ("board", number, match_id) if self._boards:
                return self._boards.resume(key, match_id, int(number))
        raise Refusal("There is no such change.")

    def next_step(self, match_id: str, redo: bool) -> Receipt | None:
        """What Undo, or Redo, would do to a match now."""
        stored = self._store.load(match_id)
        step = stored.result.redo if redo else stored.result.undo
        edit = self._store.edits.latest(match_id, undone=redo)
        state = edit and next(state for state in edit.logs if state.match_id == match_id)
        if edit and state and state.revision == stored.revision:
            action_is_later = step is not None and step.id >= state.length
            if not action_is_later and (not redo or _unchanged(stored, state)):
                return Receipt(edit_id(edit.id), edit.label, match_id)
        return Receipt(action_id(match_id, stored.revision, step.id), step.text, match_id) if step else None

    def _reverse_action(self, match_id: str, revision: int, entry_id: int, redo: bool) -> Receipt:
        stored = self._store.load(match_id)
        if stored.revision != revision or stored.replaced_by:
            raise Refusal("That can't be taken back from here: the match has been split or joined since.")
        changed = amend(self._store, match_id, Redo(action=entry_id) if redo else Undo(action=entry_id)) is not None
        said = _said(actions.describe(stored.log, entry_id), redo)
        return Receipt(action_id(match_id, revision, entry_id) if changed else None, said, match_id)

    def _reverse_edit(self, id_: int, redo: bool) -> Receipt:
        edit = self._store.edits.find(id_)
        match_id = min((state.match_id for state in edit.logs), key=int, default=None)
        if edit.undone != redo:
            return Receipt(None, _said(edit.label, redo), match_id)
        self._refuse_to_lose_play(edit)
        self._store.edits.reverse(edit)
        for change in edit.changes:
            if change.column == "log_id":
                self._store.summaries.invalidate(str(change.row_id))
        if any(change.table == "players" for change in edit.changes):
            self._store.require_consistent()
        return Receipt(edit_id(id_), _said(edit.label, redo), match_id)

    def _refuse_to_lose_play(self, edit: RecordedEdit) -> None:
        """Putting an old log back would drop whatever has been added to the present one."""
        if any(change.column == "log_id" for change in edit.changes):
            for state in edit.logs:
                if not _unchanged(self._store.load(state.match_id), state):
                    raise Refusal(
                        f"Match {state.match_id} has been played on or corrected since, and that would be lost. "
                        "Undo its later changes first, or use Split or Join."
                    )


def _said(phrase: str, redo: bool) -> str:
    return f"{'Redone' if redo else 'Undone'}: {phrase}."


def _unchanged(stored: StoredMatch, state: LogState) -> bool:
    return stored.revision == state.revision and _play(stored.log) == _play(stored.log[: state.length])


def _play(log: Sequence[Entry]) -> list[Numbered]:
    return [each for each in history(log).standing if not isinstance(each[1], Settled | Calibrated | Palette | Gap)]
