"""Advice on the shots of stored matches, and when it may be shown."""

from contextlib import ExitStack
from threading import BoundedSemaphore, Lock
from typing import TYPE_CHECKING

from flickref.store import StoredMatch
from flickref.store.summaries import DEMO
from referee.model.refusal import Refusal

if TYPE_CHECKING:
    from referee.analysis.advice.adviser import Adviser
    from referee.analysis.advice.search import Advice

MOST_ASKING = 3  # requests that are searching or waiting to; each holds one of the server's threads
IN_PLAY = "There is no advice during a match that counts. It comes when the match is over."


class AdviceService:
    """One search runs at a time, and holds no lock of the store's, so the live boards go on meanwhile."""

    def __init__(self) -> None:
        self._asking, self._searching = BoundedSemaphore(MOST_ASKING), Lock()
        self._adviser: Adviser | None = None  # of the match that was last asked about, whose board it has measured

    @staticmethod
    def is_allowed(stored: StoredMatch) -> bool:
        """False while the match is still being played and will count. That holds for its chances too."""
        match = stored.result
        over = match.finished or stored.video is not None
        return over or match.practice or not stored.counted or stored.source == DEMO

    def advise(self, stored: StoredMatch, shot_id: int) -> "Advice":
        """Raises a `Refusal` that says why, if there is none to give."""
        from referee.analysis.advice.adviser import Adviser  # the physics is loaded only when it is first needed

        if not self.is_allowed(stored):
            raise Refusal(IN_PLAY)
        if not self._asking.acquire(blocking=False):
            raise Refusal("flickref is working out other advice just now. Try again in a moment.")
        with ExitStack() as stack:
            stack.callback(self._asking.release)
            stack.enter_context(self._searching)
            if self._adviser is None or self._adviser.match is not stored.result:
                self._adviser = Adviser(stored.result)
            return self._adviser.advise(shot_id)
