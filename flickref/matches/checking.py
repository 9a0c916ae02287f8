"""Checking the camera's work: signing a match off, and how a board has done tonight."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any, TypeVar

from flickref.store import Store, StoredMatch
from flickref.store.codec import encode
from flickref.store.summaries import MatchFilter
from referee.corrections import sign_off, track_record
from referee.corrections.questions import DoubtQuestion, questions
from referee.corrections.track_record import Offer, TrackRecord
from referee.model.log import SignOff
from referee.model.match import JudgedShot, Match, Round

T = TypeVar("T")

TONIGHT = timedelta(hours=12)
MOST_REMEMBERED = 500  # stakes and records, each of which took a replay or more
MOST_REPLAYS_KEPT = 32  # one for each live board


@dataclass(frozen=True)
class CheckStep:
    """Where the check of a match stands: at a round, at a question, or with neither at the sign-off."""

    sign_off: SignOff
    round: Round | None = None
    question: DoubtQuestion | None = None
    questions_left: int = 0


class CheckService:
    encode = staticmethod(encode)
    ways_round = staticmethod(track_record.ways_round)

    def __init__(self, store: Store) -> None:
        self._store = store
        self._worked_out: dict[Hashable, Any] = {}
        self._unaided: dict[Hashable, Any] = {}

    def step(self, stored: StoredMatch) -> CheckStep:
        """It follows from the log alone, so Undo goes back a step, and a second device shows the same one."""
        match = stored.result
        signed = SignOff(sign_off.result_of(match))
        if round_ := next((round_ for round_ in match.rounds if round_.finished and not round_.confirmed), None):
            return CheckStep(signed, round=round_)
        # An answer that changes nothing leaves the other questions' stakes as they were.
        state = (
            stored.id,
            stored.revision,
            match.rules,
            tuple((round_.totals, round_.awarded, round_.typed) for round_ in match.rounds),
        )
        stakes = {
            question: _remembered(
                self._worked_out,
                MOST_REMEMBERED,
                (state, question),
                partial(sign_off.stake_of, question, stored.log, match),
            )
            for question in questions(match, match.doubts)
        }
        left = sign_off.that_matter(stakes, match)
        return CheckStep(signed, question=left[0] if left else None, questions_left=len(left))

    def questions_on(self, match: Match, shot: JudgedShot) -> list[DoubtQuestion]:
        return questions(match, (doubt for doubt in match.doubts if shot.id in doubt.shots))

    def offer(self, stored: StoredMatch) -> Offer | None:
        return None if stored.result.finished else track_record.offer(stored.log, self._by_camera(stored))

    def record_tonight(self, current: StoredMatch) -> TrackRecord:
        """Of the camera that is on this match: in it, and in its others of the last twelve hours."""
        since = datetime.now().astimezone() - TONIGHT
        record = self._record(current)
        for match in self._store.summaries.matches(MatchFilter(first_day=since.date(), source=current.source)):
            if match.id != current.id and match.shots and match.started.astimezone() >= since:
                key = match.id, match.shots, match.unsure, repr(match.sides)  # known without reading its log
                record += _remembered(self._worked_out, MOST_REMEMBERED, key, partial(self._record_of, match.id))
        return record

    def _record_of(self, match_id: str) -> TrackRecord:
        return self._record(self._store.load(match_id))

    def _record(self, stored: StoredMatch) -> TrackRecord:
        return track_record.track_record(stored.log, stored.result, self._by_camera(stored))

    def _by_camera(self, stored: StoredMatch) -> Match:
        key = stored.id, stored.revision, len(stored.log)
        return _remembered(
            self._unaided, MOST_REPLAYS_KEPT, key, partial(track_record.unaided, stored.log, stored.result)
        )


def _remembered(known: dict[Hashable, Any], most: int, key: Hashable, work_out: Callable[[], T]) -> T:
    """What `work_out` gives, unless it is `known` by this key. All is forgotten once there are `most`."""
    if (value := known.get(key)) is None:
        if len(known) >= most:
            known.clear()
        value = known[key] = work_out()
    return value
