"""What each shot gained or cost, in points and in the chance of winning the round."""

from dataclasses import dataclass, field
from enum import StrEnum

from referee.analysis.report.chances import chances, shares_of_the_win
from referee.analysis.shots.situations import CarromSituation, CrokinoleSituation
from referee.analysis.shots.turns import Turn, turns
from referee.model.match import JudgedShot, Match, Queen
from referee.rules.carrom.stroke import COINS

LISTED = 3  # of each player's costliest shots, and of their best
NOTABLE_CHANCE = 0.03  # a smaller swing is within the estimate's own error
# A point is worth at least this much chance, so that shots still rank once a round is as good as decided.
CHANCE_PER_POINT = {CrokinoleSituation: 0.004, CarromSituation: 0.04}


class Cause(StrEnum):
    TWENTY_GIVEN = "20s given away"
    MISSED_HIT = "Missed hits"
    SHORT = "Short of the 15"
    OWN_DISC_LOST = "Own discs lost"
    DUE = "Dues"
    UNCOVERED_QUEEN = "Uncovered queens"
    OPPOSING_COIN = "Opposing coins pocketed"


FAULTS = {
    Cause.TWENTY_GIVEN: "Gave a 20 away",
    Cause.MISSED_HIT: "Missed the hit",
    Cause.SHORT: "Short of the 15",
    Cause.OWN_DISC_LOST: "Lost an own disc",
    Cause.DUE: "A foul, and a due",
    Cause.UNCOVERED_QUEEN: "Queen not covered",
    Cause.OPPOSING_COIN: "Opponent's coin",
}


@dataclass(frozen=True)
class Swing:
    turn: Turn
    before: tuple[float, ...] | None  # each side's chance; None in a round of which too little is known
    after: tuple[float, ...] | None

    @property
    def shot(self) -> JudgedShot:
        return self.turn.shot

    @property
    def points(self) -> int:
        return self.turn.points

    @property
    def chance(self) -> float | None:
        """What the shot added to the chance of the shooter's side."""
        return self.after[self.shot.side] - self.before[self.shot.side] if self.before and self.after else None

    @property
    def size(self) -> float:
        """What shots are ranked by. It is positive for a gain."""
        return (self.chance or 0.0) + CHANCE_PER_POINT[type(self.turn.before)] * self.points

    @property
    def is_mistake(self) -> bool:
        """A shot that the camera is unsure of, or never saw, is not called one."""
        sure = self.turn.seen is not None and not self.shot.unsure
        return sure and self.size <= -NOTABLE_CHANCE

    @property
    def fault(self) -> str:
        """What a mistake is listed as. The call's own headline may praise it, since it was valid."""
        shot, turn = self.shot, self.turn
        if loss := _loss(turn):
            return FAULTS[loss[0]]
        if not shot.valid or isinstance(turn.before, CarromSituation) or turn.seen is None:
            return shot.headline
        if not shot.had_to_hit:
            return "Missed the 20"
        if not any(shot.twenties) and all(disc.id != turn.seen.disc.id for disc in shot.discs):
            return f"{shot.headline}, but didn't stay"
        return shot.headline if shot.takeouts or any(shot.twenties) else "Hit, but no takeout"

    @property
    def is_success(self) -> bool:
        return self.shot.valid and not self.shot.unsure and self.size >= NOTABLE_CHANCE and self.points >= 0


@dataclass(frozen=True)
class Loss:
    cause: Cause
    times: int
    points: int  # that those shots lost in all
    chance: float = field(default=0.0, compare=False)  # likewise, so over several rounds it may exceed 1


@dataclass(frozen=True)
class PlayerReport:
    seat: int
    costliest: tuple[Swing, ...]
    best: tuple[Swing, ...]
    losses: tuple[Loss, ...]  # the dearest first


@dataclass(frozen=True)
class Report:
    swings: tuple[Swing, ...]  # in the order of play
    players: tuple[PlayerReport, ...]  # those who have shot


def report(match: Match) -> Report:
    every = swings(match)
    own = ((seat.id, [swing for swing in every if swing.shot.seat == seat.id]) for seat in match.seats)
    return Report(tuple(every), tuple(_player_report(seat, theirs) for seat, theirs in own if theirs))


def swings(match: Match) -> list[Swing]:
    every = turns(match)
    last = {turn.round.id: turn for turn in every}
    return [
        Swing(turn, chances(turn.before), chances(turn.after))
        if not match.practice and _was_followed(last[turn.round.id])
        else Swing(turn, None, None)
        for turn in every
    ]


def _was_followed(last: Turn) -> bool:
    """The round was seen from its start, and nobody has typed in a result that its shots contradict."""
    totals = last.round.totals
    if last.round.partial or (last.round.typed and not last.after.is_over):
        return False
    winners = [total == max(totals) for total in totals]
    return not last.round.typed or winners == [share > 0 for share in shares_of_the_win(last.after)]


def _player_report(seat: int, own: list[Swing]) -> PlayerReport:
    ranked = sorted(own, key=lambda swing: swing.size)
    losses: dict[Cause, Loss] = {}
    for swing in own:
        if swing.turn.seen and not swing.shot.unsure and (found := _loss(swing.turn)):
            cause, points = found
            had, chance = losses.get(cause, Loss(cause, 0, 0)), max(0.0, -(swing.chance or 0.0))
            losses[cause] = Loss(cause, had.times + 1, had.points + points, had.chance + chance)
    return PlayerReport(
        seat,
        costliest=tuple(swing for swing in ranked if swing.is_mistake)[:LISTED],
        best=tuple(swing for swing in reversed(ranked) if swing.is_success)[:LISTED],
        losses=tuple(sorted(losses.values(), key=lambda loss: (-loss.points, -loss.times))),
    )


def _loss(turn: Turn) -> tuple[Cause, int] | None:
    """What went wrong with a shot, and the points that this lost. Each shot has one cause, so that losses add up."""
    shot, before, after = turn.shot, turn.before, turn.after
    own_lost = max(0, before.totals[shot.side] - after.totals[shot.side])
    if isinstance(before, CrokinoleSituation) and isinstance(after, CrokinoleSituation):
        given = sum(after.twenties) - sum(before.twenties) - after.twenties[shot.side] + before.twenties[shot.side]
        if given:
            others_gain = after.totals[shot.side] - before.totals[shot.side] - turn.points
            return Cause.TWENTY_GIVEN, max(0, others_gain, -turn.points)
        if not shot.valid and turn.seen and not before.after(turn.seen)[0]:  # not for a bad start, or a called foul
            return Cause.MISSED_HIT if shot.had_to_hit else Cause.SHORT, max(0, -turn.points)
        kept = {disc.id for disc in after.discs}
        gone = any(disc.colour is before.shot_colour and disc.id not in kept for disc in before.discs)
        return (Cause.OWN_DISC_LOST, own_lost) if gone and own_lost else None
    assert isinstance(before, CarromSituation) and isinstance(after, CarromSituation)
    if not shot.valid and own_lost:
        return Cause.DUE, own_lost
    if before.ledger.queen is Queen.TO_COVER and after.ledger.queen is Queen.ON_BOARD:
        return Cause.UNCOVERED_QUEEN, before.rules.queen_points
    own = before.ledger.colours[shot.side]
    opposing = sum(colour in COINS and colour is not own for colour in shot.pocketed) if own else 0
    return (Cause.OPPOSING_COIN, opposing) if opposing else None
