"""What every write answers with, and the key that makes a repeated one harmless."""

import logging
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace

from flickref.store import Store

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Receipt:
    id: str | None  # what to give to Undo; None if there is nothing to take back
    label: str
    match_id: str | None = None


def once(store: Store, key: str, write: Callable[[], Receipt]) -> Receipt:
    """Make a write in one transaction. A repeat of its key changes nothing, and gets the first answer."""

    def guarded() -> tuple[object, ...]:
        with store.events.watching() as touched:
            receipt = write()
        return astuple(replace(receipt, label=f"{receipt.label} {store.event_guard(touched)}".strip()))

    receipt = Receipt(*store.once(key, guarded))
    _log.info("%s on match %s: %s", write.__qualname__.partition(".<")[0], receipt.match_id, receipt.id)
    return receipt


def action_id(match_id: str, revision: int, entry_id: int) -> str:
    """Of a person's action in a match's log."""
    return f"action.{match_id}.{revision}.{entry_id}"


def edit_id(edit: int | None) -> str | None:
    return None if edit is None else f"edit.{edit}"


def board_id(number: int, match_id: str) -> str:
    """Of a board's turning away from a match."""
    return f"board.{number}.{match_id}"
