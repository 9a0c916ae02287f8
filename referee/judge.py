"""What refereeing the two games has in common: turns, the clock, rounds, and a person's last word."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from referee.amendments import Amendments, counts, still_there
from referee.board import Colour, Disc
from referee.crokinole.zones import TWENTY
from referee.match import JudgedShot, Now, Piece, Round
from referee.observed import Shot
from referee.rules import Offence, Opener, Rules
from referee.seating import Seating
from referee.starts import Placing, placing
from referee.timeline import Discs, Play, Timeline

R = TypeVar("R", bound=Rules)

IGNORED_START_CALLS = 2  # once players have played on through this many, they or the camera use another line
_SUSPICIONS = {
    Offence.WRONG_TURN: "It was another player's turn, so a shot may have been missed.",
    Offence.LATE: "The clock had run out.",
}


class Judge(ABC, Generic[R]):
    """Goes once through a timeline. It may look ahead, since a ruling follows what the players did next."""

    def __init__(self, timeline: Timeline, rules: R, seating: Seating) -> None:
        self.timeline, self.rules, self.seating = timeline, rules, seating
        self.sides = range(seating.sides)
        self.zeros = (0,) * seating.sides
        self.score = self.zeros
        self.amendments = Amendments()
        self.discs: Discs = self.amendments.edit(timeline.opening, (timeline.opening.settled or [()])[-1])
        self.turn = timeline.opening.next_seat
        self.previous = timeline.opening
        self.starts_ignored = 0
        self.idle_flicks = 0
        self.ended = False  # by a person
        self.discs_each: int | None = None
        # The round in play.
        self.plays: list[Play] = []
        self.shots: list[JudgedShot] = []
        self.partial = False

    @abstractmethod
    def begin_round(self, play: Play, seat: int) -> bool:
        """Get ready for a round, and say whether its start was missed."""

    @abstractmethod
    def judge(self, play: Play, shot: JudgedShot) -> tuple[JudgedShot, bool]:
        """Rule on a shot whose shooter is known, pass the turn, and say whether the round is over."""

    @abstractmethod
    def tally(self, round_: Round) -> Round:
        """Fill in the round's totals, and whatever else this game records."""

    @abstractmethod
    def award(self, totals: tuple[int, ...]) -> tuple[int, ...]: ...

    @abstractmethod
    def describe(self, now: Now) -> Now:
        """Add this game's part of where play stands."""

    @abstractmethod
    def colour(self, side: int) -> Colour | None: ...

    def idle(self, play: Play, shot: Shot) -> bool:
        """Whether what the players did shows that a flick was no part of the play."""
        return False

    def rounds(self) -> Iterator[Round]:
        for play in self.timeline.plays:
            self.ended |= play.ends_match
            if play.shot and not (play.amended or play.ends_round) and self.idle(play, play.shot):
                self.idle_flicks += 1
                continue
            self.plays.append(play)
            over = self._take(play) if play.shot or play.added else True
            if over or play.next is None or play.ends_match:
                yield self._close(finished=over)
            if play.next_seat is not None:
                self.turn = play.next_seat % len(self.seating.seats)
            self.previous = play

    def now(self, rounds_finished: int) -> Now:
        timed = self.rules.clock_s and self.shots and not self.timeline.paused
        seat = None if self.turn is None else self.turn % len(self.seating.seats)
        return self.describe(
            Now(
                round=rounds_finished + 1,
                seat=seat,
                side=None if seat is None else self.seating.side(seat),
                deadline_t=self.previous.ready_t + self.rules.clock_s if timed else None,
                paused=self.timeline.paused,
            )
        )

    def warnings(self) -> Iterator[str]:
        if self.starts_ignored >= IGNORED_START_CALLS:
            yield "Bad starts are no longer called, since the players played on through them."
        if self.idle_flicks:
            yield f"Strokes left out as practice, or as the striker being moved: {self.idle_flicks}."

    def play_missed(self, play: Play, turn: int) -> bool:
        """Whether something else than the players' tidying may have changed the board before the next shot seen."""
        following = play.next
        return play.gap or not (following and following.shot) or self.seating.shooter(following, turn) != turn

    def placing(self, off_mm: float, error_mm: float) -> Placing:
        return placing(off_mm, error_mm) if self.starts_ignored < IGNORED_START_CALLS else Placing.GOOD

    def piece(self, disc: Disc) -> Piece:
        side = next((side for side in self.sides if self.colour(side) is disc.colour), None)
        corrected = disc.id < 0 or disc.id in self.timeline.recoloured or self.amendments.value(disc) is not None
        return Piece(disc.id, disc.colour, disc.at_mm, disc.error_mm, disc.seen, side, corrected=corrected)

    def _changed_unseen(self, play: Play) -> bool:
        if not (play.shot and self.shots and self.previous.gap):
            return False
        lying = self.amendments.scoring(play.shot.before)
        if play.view != self.previous.view:
            return counts(lying) != counts(self.discs)
        return len(lying) != len(self.discs) or not all(still_there(disc, lying) for disc in self.discs)

    def _take(self, play: Play) -> bool:
        seat = self.seating.shooter(play, (self.turn or 0) % len(self.seating.seats), bool(self.shots))
        self.seating.sit(play, seat)
        if not self.shots:
            self.amendments.clear()
            self.partial = self.begin_round(play, seat)
        suspected = self._suspected(play, seat)
        doubts = [*(play.shot.doubts if play.shot else ()), *(_SUSPICIONS[offence] for offence in suspected)]
        if self._changed_unseen(play):
            doubts.append("The board changed while it was out of view, so play may have been missed.")
        shot = JudgedShot(
            id=play.id,
            t=play.t,
            rest_t=play.shot.rest_t if play.shot else play.t,
            side=self.seating.side(seat),
            seat=seat,
            valid=True,
            reason="",
            doubts=tuple(doubts),
            suspected=suspected,
            corrected=play.amended,
            observed=play.shot,
            calibration=play.calibration,
            seat_deg=self.seating.bearing_deg(seat),
        )
        shot, over = self.judge(play, shot)
        self.shots.append(replace(shot, doubts=(), suspected=()) if play.called else shot)
        return over

    def _suspected(self, play: Play, seat: int) -> tuple[Offence, ...]:
        if play.excused:
            return ()
        wrong_turn = self.turn not in (None, seat) and play.seat is None
        late = self.shots and self.previous.shot and 0 < self.rules.clock_s < play.t - self.previous.ready_t
        return (Offence.WRONG_TURN,) * wrong_turn + (Offence.LATE,) * bool(late)

    def _close(self, finished: bool) -> Round:
        round_ = Round(self.plays[0].id, tuple(self.shots), self.zeros, self.zeros, self.zeros, finished)
        if self.shots:
            round_ = self.tally(replace(round_, partial=self.partial))
        round_ = self._counted_by_hand(round_)
        if any(play.round_confirmed or play.typed for play in self.plays):
            round_ = replace(round_, partial=False, doubts=(), confirmed=True)
        if finished:
            if not round_.partial:
                round_ = replace(round_, awarded=self.award(round_.totals))
                self.score = tuple(map(sum, zip(self.score, round_.awarded, strict=True)))
            self.turn = self._opener(round_.totals) if self.shots and not self.partial else None
            self.plays, self.shots = [], []
        return round_

    def _counted_by_hand(self, round_: Round) -> Round:
        """Apply the latest typed totals, and the 20s added or removed since."""
        typed_id, typed = max((play.typed for play in self.plays if play.typed), default=(-1, None))
        totals = list(self.for_each_side(typed.totals) if typed else round_.totals)
        twenties = list(self.for_each_side(typed.twenties) if typed and typed.twenties else round_.twenties)
        for id_, change in sorted(change for play in self.plays for change in play.twenties):
            if change.side in self.sides and (id_ > typed_id or not (typed and typed.twenties)):
                count = max(change.count, -twenties[change.side])
                twenties[change.side] += count
                totals[change.side] += TWENTY * count * (id_ > typed_id)
        shots = tuple(map(_with_twenties_by_hand, round_.shots, self.plays))
        return replace(round_, shots=shots, totals=tuple(max(0, t) for t in totals), twenties=tuple(twenties))

    def for_each_side(self, numbers: Sequence[int]) -> tuple[int, ...]:
        return (*numbers, *self.zeros)[: len(self.sides)]

    def _opener(self, totals: tuple[int, ...]) -> int:
        """The seat that starts the next round, if this one ends on these totals."""
        first = self.shots[0].seat
        if self.rules.opener is Opener.NEXT_SEAT:
            return self.seating.after(first)
        wanted = min(totals) if self.rules.opener is Opener.LOSER else max(totals)
        in_turn = (self.seating.after(first, turns) for turns in self.seating.seats)
        return next(seat for seat in in_turn if totals[self.seating.side(seat)] == wanted)


def _with_twenties_by_hand(shot: JudgedShot, play: Play) -> JudgedShot:
    if not (play.twenties and shot.valid):
        return shot
    changes = [sum(c.count for _, c in play.twenties if c.side == side) for side in range(len(shot.twenties))]
    return replace(
        shot, twenties=tuple(max(0, own + change) for own, change in zip(shot.twenties, changes, strict=True))
    )
