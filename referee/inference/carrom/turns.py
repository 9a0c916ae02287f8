"""The ways to read a run of carrom strokes as boards.

Under each account of a stroke, the rules say who plays next and what is put back. A history pays wherever the next
stroke, or the next board, says otherwise.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from referee.inference.carrom.boundaries import CLEARED_EARLY, NOT_SET_UP_AGAIN, SHORTEST_BOARD, Boundaries
from referee.inference.carrom.counting import (
    FULL_SET,
    KINDS,
    NONE,
    Count,
    count_discs,
    count_of,
    minus,
    restock,
    squarings,
)
from referee.inference.carrom.states import Between, Edge, InBoard, State, Table, agreeing, lying_in
from referee.inference.carrom.strokes import StrokeEvidence, StrokeReader
from referee.inference.costs import SURE_MARGIN, Costs
from referee.inference.inventory import Inventory, piece_word
from referee.inference.play_model import Step, Taken, may_be_left_out
from referee.inference.shortest_path import Room
from referee.log.seats import QUADRANT_DEG, Seating, apart_deg, from_a_seat, quadrant
from referee.log.timeline import Play, Timeline, Turn
from referee.model.board import Colour
from referee.model.doubt import Doubt, DoubtKind
from referee.model.rack import SETTING_UP, racked
from referee.model.settings import CarromRules
from referee.rules.carrom.judge import said_to_be_white
from referee.rules.carrom.ledger import ruled
from referee.rules.carrom.stroke import Stroke

# The camera's mistakes, beside those in `Costs`.
MISSED_WITHOUT_A_TRACE = 0.5  # on top: few strokes move nothing
NO_SUCH_SEAT = 3.0  # a stroke from a side at which nobody sits
MOVED_UNSEEN, MOST_MOVED_UNSEEN = 2.0, 6.0  # each piece that moved between two strokes, and all of them
NOT_WON = 5.0  # a board goes on that the rules say is over
UNKNOWN_START_MM = 1000.0  # the error of a start that was read at the wrong seat
# The players' ways.
RELAXED_TURN = 1.0
BLACK_BROKE = "The player who broke seems to be playing black. If the real break was missed, add it."
MOST_MISSED = 3  # strokes in a row


class CarromModel:
    def __init__(self, timeline: Timeline, rules: CarromRules, seating: Seating, costs: Costs) -> None:
        self.timeline, self.rules, self.seating, self.costs = timeline, rules, seating, costs
        reader = StrokeReader(timeline, rules, costs)
        self.strokes = [reader.read(play) for play in timeline.plays]
        self.board, self.suspects, self.latest = reader.board, reader.suspects, reader.latest()
        broken = any(last.moved or not last.racked for last in self.strokes[-1:])
        ends_set_up = broken and self.latest is not None and racked(self.latest[1], self.board)
        self.boundaries = Boundaries(self.strokes, self.board, rules, seating, costs, ends_set_up)
        view = next((play.view for play in timeline.plays if from_a_seat(play)), 0)
        table = Table(view, seating.places[0].bearing_deg if seating.places else 0.0)
        self.start: State = Between(table, timeline.opening.next_seat)
        self._seats: dict[tuple[int, Table], list[tuple[float, int, Table]]] = {}
        self._terms = rules, costs, seating.offsets_deg, seating.sides, seating.step, timeline.setup.relaxed

    def inputs(self, states: Iterable[State], index: int) -> object:
        """Within a board, the strokes since the last that was kept. Where one may end, the choices look further ahead.

        A stroke has the same `readings` object for as long as nothing that it was read from has changed.
        """
        first = index
        for state in states:
            if isinstance(state, Between) or self.boundaries.ending(state, self.strokes[index]) is not None:
                return None
            first = min(first, state.last)
        readings = [stroke.readings for stroke in self.strokes[first : index + 1]]
        return self._terms, readings, may_be_left_out(self.strokes[index].play)

    def choices(self, state: State, index: int, room: Room) -> Iterator[Edge]:
        stroke = self.strokes[index]
        play = stroke.play
        if not (play.shot or play.added):
            yield 0.0, Taken(None), Between(state.table)
            return
        optional = may_be_left_out(play) and not play.amended
        ending: float | None = 0.0
        if isinstance(state, InBoard):
            if not self.boundaries.must_end(state):
                if optional:
                    yield max(0.0, stroke.odds) + self.costs.moved_by_hand * stroke.moved, None, state
                yield from self._played(state, index, NOT_WON if state.won else 0.0, room)
            ending, state = self.boundaries.ending(state, stroke), self.boundaries.after_board(state)
        if ending is None or ending > room.left:
            return
        for cost, fresh in self.boundaries.beginnings(state, index):
            if ending + cost <= room.left:
                yield from self._played(fresh, index, ending + cost, room)
        if optional:
            yield from ((ending + cost, None, idle) for cost, idle in self.boundaries.idle(state, index))

    def final_cost(self, state: State) -> float:
        set_up = self.boundaries.ends_set_up
        if isinstance(state, Between):
            return NOT_SET_UP_AGAIN if state.warming_up and not set_up else 0.0
        if self.latest is None or state.won or self.boundaries.must_end(state):
            return 0.0
        look, lying = self.latest[0], lying_in(state.ledger)
        if sum(look.seen) - sum(lying) >= SETTING_UP or set_up:
            return self.boundaries.cleared_early(state)
        # What is still to be put back may be on its way.
        lying = tuple(max(n - due, min(n, seen)) for n, due, seen in zip(lying, state.ordered, look.seen, strict=True))
        ways = squarings(look, lying, state.hidden, NONE, state.overdue, self.costs)
        return min(CLEARED_EARLY, *(way.cost for way in ways))

    def in_round(self, state: State) -> bool:
        return isinstance(state, InBoard) and not state.won

    def seemed_a_shot(self, index: int) -> bool:
        return self.strokes[index].odds > SURE_MARGIN

    def turns(self, path: Sequence[Step[State]]) -> dict[int, Turn]:
        turns = {}
        for stroke, taken, state in self._kept(path):
            colour = state.ledger.colours[self.seating.side(taken.player or 0)]
            partial = state.breaker is None
            turns[stroke.play.id] = Turn(colour, taken.missed, partial, taken.begins, taken.turns_passed)
        return turns

    def take_stock(self, path: Sequence[Step[State]]) -> list[Doubt]:
        kept = [each for each in self._kept(path) if each[0].play.shot]
        for stroke, taken, state in kept:
            self._seat_as_taken(stroke.play, taken, state.table)
        inventory = Inventory(self.timeline)
        after_view = {view.play: index for index, view in enumerate(inventory.views) if view.shot}
        sets_seen: set[Count] = {FULL_SET}
        for board in _boards(kept):
            lacking = []
            for stroke, taken, state in board:
                assert stroke.before and taken.account
                told = minus(count_discs(taken.account.after), stroke.logged_after)
                index = after_view[stroke.play]
                lacking += [(index - 1, minus(taken.lying, stroke.before.seen)), (index, minus(state.hidden, told))]
            if any(short != NONE for _, short in lacking):
                restock(inventory, lacking, self.suspects)
            inventory.doubts += self._doubts_on_colours(*board[0])
            if (first := board[0])[0].racked and first[1].lying not in sets_seen:
                sets_seen.add(first[1].lying)
                inventory.doubts += _short_set(first[1].lying, [stroke.play for stroke, _, _ in board])
        inventory.save()
        return inventory.doubts

    def _doubts_on_colours(self, first: StrokeEvidence, taken: Taken, state: InBoard) -> list[Doubt]:
        """The breaker plays white. If the play says otherwise, the real break may have been run into this stroke."""
        black = state.breaker is not None and state.ledger.colours[self.seating.side(state.breaker)] is Colour.BLACK
        if not (black and taken.begins) or said_to_be_white(first.play, self.board) is not None:
            return []
        return [Doubt(first.play.t, DoubtKind.MISSED_SHOT, BLACK_BROKE, shots=(first.play.id,))]

    def _kept(self, path: Sequence[Step[State]]) -> Iterator[tuple[StrokeEvidence, Taken, InBoard]]:
        for stroke, step in zip(self.strokes, path, strict=True):
            if step.choice and isinstance(step.state, InBoard):
                yield stroke, step.choice, step.state

    def _seat_as_taken(self, play: Play, taken: Taken, table: Table) -> None:
        """Move a stroke whose start was misread to the seat that played it, and make no call on that start."""
        if play.shot and play.seat is None and taken.player is not None and from_a_seat(play):
            seat_deg = (table.first_seat_deg + self.seating.offsets_deg[taken.player]) % 360
            if apart_deg(seat_deg, play.shot.bearing_deg) > QUADRANT_DEG / 2:
                start = replace(play.shot.disc, error_mm=UNKNOWN_START_MM, seen=False)
                play.shot = replace(play.shot, disc=start, bearing_deg=seat_deg)

    def _played(self, state: InBoard, index: int, base: float, room: Room) -> Iterator[Edge]:
        """Each way in which a play may be the next stroke that was seen on this board."""
        stroke = self.strokes[index]
        base += max(0.0, -stroke.odds)
        for seat_cost, seat, table in self._seat_options(state, index):
            if base + seat_cost > room.left:
                continue
            for cost, missed, ready in self._ways_to(state, seat, index, base + seat_cost, room):
                if cost > room.left:
                    continue
                passed = (seat - (state.breaker or 0)) * self.seating.step % len(self.seating.seats)
                taken = Taken(seat, missed=missed, begins=state.last < 0, turns_passed=passed if missed else 0)
                yield from self._struck(
                    ready if table is ready.table else ready._replace(table=table), index, taken, cost, room
                )

    def _seat_options(self, state: InBoard, index: int) -> list[tuple[float, int, Table]]:
        """Each (cost, seat, table) for who made a play."""
        play, table, seats = self.strokes[index].play, state.table, self.seating.seats
        if play.seat is not None:
            return [(0.0, play.seat % len(seats), table)]
        if play.shot is None or not from_a_seat(play):
            return [(0.0, seat, table) for seat in (seats if state.turn is None else (state.turn,))]
        if (index, table) not in self._seats:
            from_deg, offsets_deg = quadrant(play.shot.bearing_deg) * QUADRANT_DEG, self.seating.offsets_deg
            if play.view != table.view:
                options = [(0.0, seat, Table(play.view, (from_deg - offsets_deg[seat]) % 360)) for seat in seats]
            else:
                there = [apart_deg(table.first_seat_deg + offset_deg, from_deg) < 1 for offset_deg in offsets_deg]
                away = self.costs.misread_seat if any(there) else NO_SUCH_SEAT
                options = [(0.0 if there[seat] else away, seat, table) for seat in seats]
            self._seats[index, table] = sorted(options)
        return self._seats[index, table]

    def _ways_to(
        self, state: InBoard, seat: int, index: int, base: float, room: Room
    ) -> Iterator[tuple[float, int, InBoard]]:
        """How the turn may have come to a seat: (cost with `base`, strokes missed on the way, the board by then)."""
        stroke, first = self.strokes[index], state.last < 0
        if stroke.before is None or (first and (stroke.racked or state.breaker is None)):
            if not first or state.turn in (None, seat):
                yield base, 0, state
            return
        since = self.strokes[index : index + 1] if first else self.strokes[state.last + 1 : index + 1]
        moved = sum(each.moved_before for each in since)
        gap = not first and any(each.play.gap for each in self.strokes[state.last : index])
        in_turn = state.turn == seat or stroke.play.seat is not None
        if not first:
            out_of_turn = RELAXED_TURN if self.timeline.setup.relaxed else self.costs.out_of_turn
            yield base + (0.0 if in_turn else out_of_turn) + min(MOST_MOVED_UNSEEN, MOVED_UNSEEN * moved), 0, state
        short = minus(minus(lying_in(state.ledger), state.hidden), stroke.before.seen)
        gone = tuple(colour for colour, n in zip(KINDS, minus(short, state.ordered), strict=True) for _ in range(n))
        sign = first or moved or gap or (gone and any(each.gone_before for each in since))
        if in_turn and not sign:
            return
        cost = base + (self.costs.missed_with_a_sign if sign else self.costs.missed + MISSED_WITHOUT_A_TRACE)
        boards = [(state, gone)]
        for missed in range(1, 1 + min(MOST_MISSED, len(self.seating.seats))):
            if cost > room.left:
                return
            boards = [
                (following, () if pocketed else still_gone)
                for board, still_gone in boards
                for pocketed in dict.fromkeys((still_gone, ()))
                if not (following := self._ruled(board, board.turn or 0, Stroke(pocketed))).won
            ]
            yield from ((cost, missed, board) for board, _ in boards if board.turn == seat)
            cost += self.costs.missed_with_a_sign if gap else self.costs.missed

    def _ruled(self, state: InBoard, seat: int, stroke: Stroke) -> InBoard:
        """The board after a stroke that the camera missed."""
        outcome, ledger, back = ruled(state.ledger, self.seating.side(seat), stroke, self.rules)
        turn = seat if outcome.again else self.seating.after(seat)
        return state._replace(ledger=ledger, turn=turn, ordered=count_of(back), won=outcome.totals is not None)

    def _struck(self, state: InBoard, index: int, taken: Taken, base: float, room: Room) -> Iterator[Edge]:
        """Each way to square the board before a stroke, to read the stroke, and to square the board after it."""
        stroke, costs, seat = self.strokes[index], self.costs, taken.player or 0
        play, side, expected = stroke.play, self.seating.side(seat), lying_in(state.ledger)
        befores = [(0.0, expected, NONE)]
        if stroke.before:
            befores = [*squarings(stroke.before, expected, state.hidden, state.ordered, state.overdue, costs)]
        strokes = min(SHORTEST_BOARD, state.strokes + 1)
        for before_cost, lying, overdue in befores:
            hidden = minus(lying, stroke.before.seen) if stroke.before else state.hidden
            before_cost += base + sum(costs.still_hidden * n if n > 0 else -costs.still_a_ghost * n for n in hidden)
            if before_cost > room.left:
                continue
            ledger = agreeing(state.ledger, lying, side)
            for reading in stroke.readings.within(room, before_cost):
                left = tuple(max(0, n) for n in minus(lying, reading.off))
                afters = [(0.0, left, NONE)]
                if reading.look:
                    afters = [*squarings(reading.look, left, hidden, NONE, overdue, costs)]
                for after_cost, really, _ in afters:
                    still_hidden = minus(really, stroke.after) if reading.look else hidden
                    cost = before_cost + reading.cost + after_cost
                    if hidden != NONE:
                        unstirred = sum(max(0, min(was, now)) for was, now in zip(hidden, still_hidden, strict=True))
                        cost += costs.stirred_unseen * unstirred * stroke.moved / max(1, sum(lying))
                    if cost > room.left:
                        continue
                    was = ledger
                    if really != left:  # the pieces that came or went had done so before the stroke
                        was = agreeing(ledger, minus(lying, minus(left, really)), side)
                    outcome, following, back = ruled(was, side, reading.stroke, self.rules)
                    turn = seat if outcome.again else self.seating.after(seat)
                    if play.technical_fouls:
                        following, fine = following.fined(self.seating.side(turn), play.technical_fouls)
                        back += fine
                    yield (
                        cost,
                        Taken(seat, reading.account, reading.result, reading.places, *taken[4:7], lying),
                        InBoard(
                            following,
                            turn if play.next_seat is None else play.next_seat % len(self.seating.seats),
                            state.table,
                            state.breaker,
                            still_hidden,
                            count_of((*back, *reading.jumped)),
                            overdue if really == left else NONE,
                            index,
                            strokes,
                            outcome.totals is not None,
                        ),
                    )


def _boards(
    kept: Sequence[tuple[StrokeEvidence, Taken, InBoard]],
) -> Iterator[list[tuple[StrokeEvidence, Taken, InBoard]]]:
    starts = [index for index, (_, taken, _) in enumerate(kept) if taken.begins or not index]
    for start, end in zip(starts, [*starts[1:], len(kept)], strict=False):
        yield list(kept[start:end])


def _short_set(lying: Count, plays: Sequence[Play]) -> list[Doubt]:
    """A standing doubt on a whole board that began with fewer pieces than a set has."""
    lacking = [piece_word(colour) for colour, n in zip(KINDS, minus(FULL_SET, lying), strict=True) if n > 0]
    sentence = f"A {' and a '.join(lacking)} could not be seen at the break. If your set is short, dismiss this."
    return [Doubt(plays[0].t, DoubtKind.SHORTFALL, sentence, shots=tuple(play.id for play in plays))] if lacking else []
