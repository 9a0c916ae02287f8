"""The costs of a carrom board ending and of the next beginning, and of the flicks between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, product

from referee.inference.carrom.counting import (
    FULL_SET,
    KINDS,
    NONE,
    Count,
    minus,
)
from referee.inference.carrom.states import Between, InBoard, as_counter, lying_in
from referee.inference.carrom.strokes import StrokeEvidence
from referee.inference.costs import SURE_MARGIN, Costs
from referee.log.seats import Seating, quadrant
from referee.model.board import CarromBoard, Colour
from referee.model.rack import SETTING_UP
from referee.model.settings import CarromRules, Opener, Style
from referee.rules.carrom.judge import said_to_be_white
from referee.rules.carrom.ledger import Ledger, new_ledger
from referee.rules.carrom.stroke import COINS

START_UNSEEN = 8.0  # of a board, although the camera was watching
HIDDEN_IN_THE_RACK = 2.2
SHORT_SET = 2.0  # each piece that the set lacks
BREAKER_PLAYS_BLACK = 9.0
OTHER_BREAKER = 2.0
CLEARED_EARLY = 6.0
BARELY_BEGUN, SHORTEST_BOARD = 4.0, 4  # on top, for a board of fewer strokes than this
WARM_UP = 5.0
STRIKER_TRIED = 2.1  # a warm-up that leaves the rack as it is
WARM_UP_FLICK, WARM_UP_COIN = 0.5, 1.0
WARM_UP_LIKE_PLAY = 1.5  # on top, if the next flick came from where the rules would have it
WARM_UP_PLAYED_OUT = 20.0
NOT_SET_UP_AGAIN = 20.0  # after a warm-up
LEFTOVER_FLICK = 0.3  # players pocket what is left of a board that was won
BRUSHED_IN_SETTING_UP = 2  # pieces


@dataclass(frozen=True)
class Boundaries:
    strokes: Sequence[StrokeEvidence]
    board: CarromBoard
    rules: CarromRules
    seating: Seating
    costs: Costs
    ends_set_up: bool  # the latest board is a rack, and has been set up since the last flick

    def must_end(self, state: InBoard) -> bool:
        play = self.strokes[state.last].play
        return bool(play.ends_round) or play.ends_match

    def ending(self, state: InBoard, following: StrokeEvidence) -> float | None:
        """The cost of the board being over before a play, or None if it can't be."""
        if self.must_end(state):
            return 0.0
        if self.strokes[state.last].play.ends_round is False:
            return None
        if state.won:
            return 0.0
        if following.before is None:
            return None
        surplus = sum(following.before.seen) - sum(lying_in(state.ledger))
        return self.cleared_early(state) if following.racked or surplus >= SETTING_UP else None

    def cleared_early(self, state: InBoard) -> float:
        return CLEARED_EARLY + (BARELY_BEGUN if state.strokes < SHORTEST_BOARD and state.breaker is not None else 0.0)

    def after_board(self, state: InBoard) -> Between:
        last = self.strokes[state.last].play
        in_order = state.breaker is not None and self.rules.opener is Opener.NEXT_SEAT
        breaker = self.seating.after(state.breaker or 0) if in_order else None
        leftovers = minus(lying_in(state.ledger), state.hidden) if state.won and not last.gap else None
        breaker = breaker if last.next_seat is None else last.next_seat
        return Between(state.table, breaker, leftovers, watched=not (last.gap or last.ends_round))

    def idle(self, state: Between, index: int) -> Iterator[tuple[float, Between]]:
        """The ways in which a flick between boards may be no stroke."""
        stroke = self.strokes[index]
        assert stroke.before
        seen, taken_off = stroke.before.seen, max(0, sum(stroke.before.seen) - sum(stroke.after))
        if seen == NONE:
            yield 0.0, state
        if state.leftovers and min(minus(state.leftovers, seen)) >= 0 and not stroke.racked:
            yield LEFTOVER_FLICK, state
        brushed = max(0, stroke.moved - BRUSHED_IN_SETTING_UP)
        if stroke.odds < SURE_MARGIN:
            yield max(0.0, stroke.odds) + self.costs.moved_by_hand * brushed, state
        if self._set_up_again[index]:
            begun = 0.0 if state.warming_up else STRIKER_TRIED if stroke.racked and not stroke.moved else WARM_UP
            cost = max(0.0, -stroke.odds) + begun + self._warm_up_cost(index, taken_off)
            yield cost, state._replace(warming_up=True, leftovers=None)

    @cached_property
    def _set_up_again(self) -> list[bool]:
        """For each play, whether a rack is seen at some time after it. Without one it can't have been a warm-up."""
        last = max((index for index, stroke in enumerate(self.strokes) if stroke.racked), default=0)
        return [self.ends_set_up or index < last for index in range(len(self.strokes))]

    def _warm_up_cost(self, index: int, taken_off: int) -> float:
        """A warm-up seldom keeps to the turns, or clears a colour. The camera misreads it as often as it does play."""
        stroke = self.strokes[index]
        following = islice((each for each in self.strokes[index + 1 :] if each.odds > 0), 1)
        assert stroke.before and stroke.play.shot
        cost = WARM_UP_FLICK + WARM_UP_COIN * taken_off
        if any(was and not now for was, now in zip(stroke.before.seen[: len(COINS)], stroke.after, strict=False)):
            cost += WARM_UP_PLAYED_OUT
        for later in following:
            if later.play.shot and later.before and not later.racked:
                same_seat = quadrant(later.play.shot.bearing_deg) == quadrant(stroke.play.shot.bearing_deg)
                if same_seat == bool(taken_off):
                    cost += WARM_UP_LIKE_PLAY
                if not stroke.play.handled:
                    cost += self.costs.overlooked * sum(map(abs, minus(later.before.seen, stroke.after)))
        return cost

    def beginnings(self, state: Between, index: int) -> Iterator[tuple[float, InBoard]]:
        """The boards that a play may be the first seen stroke of, as they stood before it or before a missed break."""
        stroke = self.strokes[index]
        said = said_to_be_white(stroke.play, self.board)
        whites = (0,) if self.rules.style is Style.POINTS else (0, 1) if said is None else (said,)
        rack = FULL_SET if stroke.before is None else stroke.before.seen if stroke.racked else stroke.unbroken
        if rack is not None:
            for breaker, white, (set_cost, lying) in product(self.seating.seats, whites, self._sets(stroke, rack)):
                cost = set_cost + (0.0 if state.breaker in (None, breaker) else OTHER_BREAKER)
                if len(whites) > 1 and self.seating.side(breaker) != white:
                    cost += BREAKER_PLAYS_BLACK
                ledger = self._new_ledger(white, lying, from_break=True)
                yield cost, InBoard(ledger, breaker, state.table, breaker, minus(lying, rack))
        if stroke.before and not stroke.racked:
            watched = state.watched or stroke.unbroken is not None
            cost = NOT_SET_UP_AGAIN if state.warming_up else START_UNSEEN if watched else 0.0
            for white, (set_cost, lying) in product(whites, self._positions(stroke.before.seen)):
                ledger = self._new_ledger(white, lying, from_break=False)
                yield cost + set_cost, InBoard(ledger, None, state.table, None, minus(lying, stroke.before.seen))

    def _sets(self, stroke: StrokeEvidence, rack: Count) -> Iterator[tuple[float, Count]]:
        """The pieces that a rack may really have, each with its cost: from those seen up to the full set."""
        ghosts = stroke.before.ghosts if stroke.before and stroke.racked else NONE
        each = []
        for seen, full, may_be_ghosts in zip(rack, FULL_SET, ghosts, strict=True):
            ways = [(SHORT_SET * abs(full - seen), seen)]
            ways += [(HIDDEN_IN_THE_RACK * (n - seen) + SHORT_SET * (full - n), n) for n in range(seen + 1, full + 1)]
            if 0 < seen - full <= may_be_ghosts:
                ways = [(0.0, full)]
            each.append(ways)
        for ways_taken in product(*each):
            yield sum(cost for cost, _ in ways_taken), tuple(count for _, count in ways_taken)

    def _positions(self, seen: Count) -> Iterator[tuple[float, Count]]:
        """The pieces that a board may really have when play is joined late: those seen, or one more that turns up."""
        yield 0.0, seen
        for kind in range(len(KINDS)):
            if seen[kind] < FULL_SET[kind]:
                yield self.costs.overlooked, tuple(n + (each == kind) for each, n in enumerate(seen))

    def _new_ledger(self, white: int, lying: Count, from_break: bool) -> Ledger:
        anyones = self.rules.style is Style.POINTS
        colours = tuple(None if anyones else COINS[side != white] for side in range(self.seating.sides))
        return _first_ledger(colours, lying, from_break)


@lru_cache(maxsize=256)
def _first_ledger(colours: tuple[Colour | None, ...], lying: Count, from_break: bool) -> Ledger:
    return new_ledger(colours, as_counter(lying), from_break).agreeing_with(as_counter(lying), 0, None)
