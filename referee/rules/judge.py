"""What refereeing the two games has in common: turns, the clock, rounds, and a person's last word."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from referee.log.amendments import Amendments, counts, still_there, unmoved
from referee.log.changes import Changes
from referee.log.seats import Seating
from referee.log.timeline import Discs, Play, Timeline
from referee.model.board import Colour, Disc
from referee.model.doubt import Doubt, DoubtKind, Reason, Topic
from referee.model.log import TypedRound, WayRound
from referee.model.match import JudgedShot, Now, Piece, Round
from referee.model.observed import Change
from referee.model.settings import Offence, Opener, Rules
from referee.rules.crokinole.zones import TWENTY
from referee.rules.doubts import OpenDoubts
from referee.rules.retakes import with_retake
from referee.rules.reuse import judged_or_reused
from referee.rules.starts import Placing, placing
from referee.text import wording

R = TypeVar("R", bound=Rules)

IGNORED_START_CALLS = 2  # once players have played on through this many, they or the camera use another line
CHANGED_UNSEEN = Reason(Topic.SHOT, "The board changed while it was out of view. If a shot was missed, add it.")
_REMINDERS = {
    WayRound.COUNT_TOTALS: "Count the board yourselves, and fix the totals if they differ.",
    WayRound.COUNT_TWENTIES: "Count the 20s yourselves, and fix them if they differ.",
}
_SUSPICIONS = {
    Offence.WRONG_TURN: Reason(Topic.PLAYER, "It was another player's turn. If a shot was missed, add it."),
    Offence.LATE: wording.CLOCK_RAN_OUT,
}


class Judge(ABC, Generic[R]):
    """Goes once through a timeline. It may look ahead, since a ruling follows what the players did next."""

    def __init__(self, timeline: Timeline, rules: R, seating: Seating) -> None:
        self.timeline, self.rules, self.seating = timeline, rules, seating
        self.relaxed = timeline.setup.relaxed or timeline.setup.players == 1
        self.sides = range(seating.sides)
        self.zeros = (0,) * seating.sides
        self.score = self.zeros
        self.amendments = Amendments()
        self.discs: Discs = self.amendments.edit(timeline.opening, (timeline.opening.settled or [()])[-1])
        self.turn = timeline.opening.next_seat
        self.previous = timeline.opening
        self.starts_ignored = 0
        self.doubts = OpenDoubts(timeline)
        self.opener: int | None = 0  # of the next round, or of the one in play
        self.ended = False  # by a person
        self.discs_each: int | None = None
        self.told_colours: tuple[Colour, ...] = ()
        # The round in play.
        self.plays: list[Play] = []
        self.shots: list[JudgedShot] = []
        self.partial = False

    @abstractmethod
    def begin_round(self, play: Play, seat: int) -> int | None:
        """Get ready for a round, and give the seat that opened it, or None if it was joined late."""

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

    def colours(self) -> tuple[Colour | None, ...]:
        """Each side's set in the round in play, or else in the one about to start."""
        return self.told_colours or tuple(map(self.colour, self.sides))

    def take_colours(self, colours: tuple[Colour, ...]) -> None:
        """A person has said which set each side played in a round that no camera saw."""
        self.told_colours = colours

    def round_inputs(self, first: Play) -> object:
        """What the round that begins with this play takes from the score, or from plays beyond the one after it."""
        return self.score

    def rounds(self) -> Iterator[Round]:
        play = self.timeline.plays[0] if self.timeline.plays else None
        while play:
            round_, last = judged_or_reused(self, play)
            yield round_
            self._pass(last)
            play = last.next

    def judge_round(self, play: Play) -> tuple[Round, Play]:
        """The round that begins with this play, and its last play."""
        while True:
            self.ended |= play.ends_match
            self.plays.append(play)
            over = self._take(play) if play.shot or play.added else True
            if over or play.next is None or play.ends_match:
                return self._close(finished=over), play
            self._pass(play)
            play = play.next

    def _pass(self, play: Play) -> None:
        if play.next_seat is not None:
            self.turn = play.next_seat % len(self.seating.seats)
        self.previous = play

    def now(self, rounds_finished: int) -> Now:
        timed = self.rules.clock_s and self.shots and not (self.timeline.paused or self.relaxed)
        turn = self.opener if self.turn is None and self.timeline.board is None else self.turn
        seat = None if turn is None else turn % len(self.seating.seats)
        now = self.describe(
            Now(
                round=rounds_finished + 1,
                seat=seat,
                side=None if seat is None else self.seating.side(seat),
                colours=self.colours(),
                deadline_t=self.previous.ready_t + self.rules.clock_s if timed else None,
                paused=self.timeline.paused,
            )
        )
        return with_retake(now, self.previous)

    def warnings(self) -> Iterator[str]:
        if self.starts_ignored >= IGNORED_START_CALLS:
            yield "Shots from the wrong place are no longer called, since you played on through them."

    def play_missed(self, play: Play, turn: int) -> bool:
        """Whether something else than the players' tidying may have changed the board before the next shot seen."""
        following = play.next
        if play.gap or not (following and following.shot) or (following.turn and following.turn.missed):
            return True
        return self.seating.shooter(following, turn) != turn

    def doubt_board(self, play: Play, sentence: str, discs: Discs) -> None:
        """Raise a doubt on the board that a play left, because of what then happened to these discs."""
        if play.no_fouls and not play.unexplained:
            return  # the players carry out rulings of their own
        t = play.unexplained[0].t if play.unexplained else play.shot.rest_t if play.shot else play.t
        self.doubts.add([Doubt(t, DoubtKind.BOARD, sentence, discs, (play.id,))])

    def moved_since(self, play: Play, changed: Changes) -> Discs:
        """The discs that were moved after a play by more than a hand's brush, or by nothing that the camera saw."""
        by_nothing = {disc.id for each in play.unexplained if each.change is Change.MOVED for disc in each.discs}
        slid = (now for was, now in changed.pairs if now.id in by_nothing and not unmoved(was, now))
        return tuple(dict.fromkeys((*changed.moved(play.handled), *slid)))

    def placing(self, off_mm: float, error_mm: float) -> Placing:
        policed = self.starts_ignored < IGNORED_START_CALLS and not self.relaxed
        return placing(off_mm, error_mm) if policed else Placing.GOOD

    def piece(self, disc: Disc) -> Piece:
        colours = [self.colour(side) for side in self.sides]
        side = colours.index(disc.colour) if disc.colour in colours else None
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
        seat = self.seating.shooter(play, (self.turn or 0) % len(self.seating.seats))
        # Who played one shot, on a person's word, must not move the seats and with them everyone's other shots.
        self.seating.sit(play, seat if play.seat is None else self.seating.shooter(replace(play, seat=None), seat))
        if not self.shots:
            self.amendments.clear()
            self.opener = self.begin_round(play, seat)
            self.partial = self.opener is None
        suspected = self._suspected(play, seat)
        missed = play.turn is not None and play.turn.missed > 0  # which has a doubt of its own, and explains the rest
        doubts = [*(play.shot.doubts if play.shot else ())]
        doubts += (_SUSPICIONS[offence] for offence in suspected if not (missed and offence is Offence.WRONG_TURN))
        if not missed and self._changed_unseen(play):
            self.doubts.add([Doubt(self.previous.ready_t, DoubtKind.BOARD, CHANGED_UNSEEN, shots=(play.id,))])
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
        self.doubts.add(Doubt(play.t, DoubtKind.CALL, sentence, shots=(play.id,)) for sentence in shot.doubts)
        suspected = () if play.ruled_by_hand else shot.suspected
        sentences = self.doubts.sentences(play.id)
        self.shots.append(replace(shot, doubts=sentences, suspected=suspected) if sentences or shot.doubts else shot)
        return over

    def _suspected(self, play: Play, seat: int) -> tuple[Offence, ...]:
        if play.right_as_played or play.no_fouls or self.relaxed:
            return ()
        wrong_turn = self.turn not in (None, seat) and play.seat is None
        late = self.shots and self.previous.shot and 0 < self.rules.clock_s < play.t - self.previous.ready_t
        return tuple(offence for offence, seen in ((Offence.WRONG_TURN, wrong_turn), (Offence.LATE, late)) if seen)

    def _close(self, finished: bool) -> Round:
        round_ = Round(self.plays[0].id, tuple(self.shots), self.zeros, self.zeros, self.zeros, finished)
        if self.shots:
            round_ = self.tally(replace(round_, partial=self.partial))
            reminders = [said for way, said in _REMINDERS.items() if finished and way in self.timeline.ways_round]
            round_ = replace(round_, doubts=(*round_.doubts, *reminders[:1]))
        round_ = self._counted_by_hand(replace(round_, colours=self.colours()))
        if any(play.round_confirmed or play.typed for play in self.plays):
            round_ = replace(round_, partial=False, doubts=(), confirmed=True, typed=any(p.typed for p in self.plays))
        if finished:
            if not round_.partial:
                round_ = replace(round_, awarded=self.award(round_.totals))
                self.score = tuple(map(sum, zip(self.score, round_.awarded, strict=True)))
            self.opener = None if self.opener is None else self._next_opener(self.opener, round_.totals)
            self.turn = self.opener if self.shots else None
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
        if typed:
            round_ = self._as_typed(round_, typed)
        shots = tuple(map(_with_twenties_by_hand, round_.shots, self.plays))
        return replace(round_, shots=shots, totals=tuple(max(0, t) for t in totals), twenties=tuple(twenties))

    def _as_typed(self, round_: Round, typed: TypedRound) -> Round:
        """The round with what a person entered beside its totals: the coins left, the queen, and the colours."""
        if len(typed.coins_left) == len(self.sides):
            round_ = replace(round_, coins_left=typed.coins_left, queen=None)
        if typed.queen in self.sides:
            round_ = replace(round_, queen=typed.queen)
        if len(typed.colours) == len(self.sides) and self.timeline.board is None:
            self.take_colours(typed.colours)
            white = typed.colours.index(Colour.WHITE) if Colour.WHITE in typed.colours else None
            round_ = replace(round_, colours=typed.colours, white=white)
        return round_

    def for_each_side(self, numbers: Sequence[int]) -> tuple[int, ...]:
        return (*numbers, *self.zeros)[: len(self.sides)]

    def _next_opener(self, first: int, totals: tuple[int, ...]) -> int:
        """The seat that starts the next round, if this one ends on these totals."""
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
