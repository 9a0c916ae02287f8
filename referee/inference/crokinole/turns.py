"""The ways to read a run of flicks as rounds. Each has a cost, which grows with how unlikely it is, as log odds do."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from referee.inference.accounts import odds_of
from referee.inference.costs import SURE_MARGIN, Costs
from referee.inference.crokinole.counting import restock
from referee.inference.crokinole.flicks import TAKEN_BY_ONE_SHOT, BoardChange, change, read_flicks, readings
from referee.inference.inventory import Inventory
from referee.inference.play_model import Step, Taken, may_be_left_out
from referee.inference.shortest_path import Room
from referee.log.amendments import counts, still_there
from referee.log.seats import QUADRANT_DEG, Seating, apart_deg
from referee.log.timeline import Timeline, Turn
from referee.model.doubt import Doubt, DoubtKind
from referee.model.observed import Certainty, Shot
from referee.model.settings import CrokinoleRules, Opener
from referee.rules.crokinole.later_boards import left_lying
from referee.rules.crokinole.rounds import LONG_ROUND, SHORT_ROUND, given_discs
from referee.text import wording

# The camera's mistakes, beside those in `Costs`.
TRACE_OF_NO_SHOT = 1.25  # a flick that was no shot moved another disc, or left its own in play
SQUEEZED_IN = -2.0  # the flicks around it are no further apart than two in a row usually are
MISSED_WITHOUT_A_TRACE = 1.0  # on top, for a last shot that changed nothing on a board with discs to hit
MISSED_FIRST = 0.25  # on top, since it changes who side 0 is
MOST_UNEXPLAINED = 15.0  # one knock to the board may move them all
SWEPT_IN_MID_ROUND = 2.5  # on top
CHANGED_OUT_OF_VIEW = 1.0  # in all, unless the board is empty
START_UNSEEN = 8.0  # although the camera was watching
# The players' ways.
CATCHING_UP = 1.0  # out of turn, by a side that has shot less; or by anyone in a relaxed game
OTHER_STARTER = 2.5
CLEARED_EARLY = 6.0
BARELY_BEGUN = 9.0  # on top, if no more than a quarter of it was played
NOTHING_TO_CLEAR = 3.0  # on top, if the board was empty
PARTIAL_ENDS = 3.5
LONGER_ROUND = {0: 2.0, SHORT_ROUND: 6.0, LONG_ROUND: 0.0}  # by the discs of the round before
FIRST_EXTRA_DISC, EXTRA_DISC = 7.0, 1.0
ONE_SHORT = 1.0  # play seldom stops just before a round's last shot
SLOW_ON_AN_EMPTY_BOARD = 1.5
PAUSE_IN_MID_ROUND = 4.0
WHILE_CLEARING = 1.0  # a doubtful flick opens a round, at a time when hands are sweeping discs off the board
WARM_UP = 5.0
WARM_UP_IN_A_MATCH = 0.25  # on top
FIDGET = -0.1  # of two flicks in a row by one side, the first is more often the false one
WARM_UP_FLICK = 0.5
WARM_UP_LIKE_PLAY = 3.0  # a flick that the other side answered, if it struck a disc or left some on the board

LONG_PAUSE_S = 40.0  # nobody thinks this long over an empty board


class InRound(NamedTuple):
    shots: tuple[int, ...]  # by each side, with those that were missed
    turn: int | None  # a side
    starter: int | None  # None if the start was not seen
    discs: int  # for each side, as given or as in the round before; 0 if unknown
    last: int  # the index of the latest play that is in it
    last_seen: int | None
    unseen: int = 0  # shots that a person added since


class Between(NamedTuple):
    starter: int | None
    discs: int
    warming_up: bool = False
    first: bool = False  # no round has begun yet


State = InRound | Between
Edge = tuple[float, Taken | None, State]


class CrokinoleModel:
    def __init__(self, timeline: Timeline, rules: CrokinoleRules, seating: Seating, costs: Costs) -> None:
        self.timeline, self.rules, self.seating, self.costs = timeline, rules, seating, costs
        self.relaxed, self.given = timeline.setup.relaxed, given_discs(timeline, rules, seating)
        self.start: State = Between(None, self.given or 0, first=True)
        self.flicks, self.latest = read_flicks(timeline, rules)
        self.opening = timeline.opening
        self.readings = [readings(flick, rules, seating, self.relaxed, costs) for flick in self.flicks]
        self._beginnings: dict[tuple[Between, int], list[Edge]] = {}
        self._changes: dict[tuple[int | None, int], BoardChange] = {}

    def choices(self, state: State, index: int, room: Room) -> Iterator[Edge]:
        play = self.flicks[index].play
        if not (play.shot or play.added):
            whole = isinstance(state, Between) or (self.is_complete(state) and self._may_end(state))
            yield 0.0, Taken(None, begins=whole), Between(None, state.discs)
            return
        optional = may_be_left_out(play)
        if play.shot and optional and (isinstance(state, InRound) or play.shot.certainty is Certainty.POSSIBLE):
            yield self._no_shot_cost(state, index), None, state
        ending = 0.0
        if isinstance(state, InRound):
            if not self._must_end(state):
                yield from self._going_on(state, index, room)
            if not self._may_end(state):
                return
            ending, state = self._ending(state)
        if ending > room.left:
            return
        if (state, index) not in self._beginnings:
            self._beginnings[state, index] = list(self._beginning(state, index))
        for cost, taken, following in self._beginnings[state, index]:
            yield ending + cost, taken, following
        if optional:
            yield ending + self._warm_up_cost(state, index), None, state._replace(warming_up=True)

    def inputs(self, states: object, index: int) -> None:
        """Its search is quick enough to be made afresh."""

    def final_cost(self, state: State) -> float:
        return min(self.final_costs(state))

    def final_costs(self, state: State) -> tuple[float, float]:
        """If the latest round goes on, and if it is over."""
        if isinstance(state, Between) or self._must_end(state):
            return inf, 0.0
        changed = self._change(state.last_seen, len(self.flicks))
        going_on = self._unexplained(changed, state.unseen) + (ONE_SHORT if self._shots_left(state) == 1 else 0)
        if not self._may_end(state):
            return going_on, inf
        if self.is_complete(state) and (state.starter is not None or state.discs):
            return inf, 0.0
        if self._shots_left(state) == 1 and state.turn is not None and changed.new[self.seating.colours[state.turn]]:
            return going_on, self.costs.missed_with_a_sign
        return going_on, self._ending(state)[0] if changed.swept else inf

    def in_round(self, state: State) -> bool:
        return isinstance(state, InRound)

    def seemed_a_shot(self, index: int) -> bool:
        shot = self.flicks[index].play.shot
        return shot is not None and shot.certainty is not Certainty.POSSIBLE

    def turns(self, path: Sequence[Step[State]]) -> dict[int, Turn]:
        kept = [(flick.play, step, step.choice) for flick, step in zip(self.flicks, path, strict=True) if step.choice]
        going_on, over = self.final_costs(path[-1].state) if path else (0.0, 0.0)
        ends = [*(taken.begins for _, _, taken in kept[1:]), over <= going_on]
        return {
            play.id: Turn(
                colour=self.seating.colours[taken.player],
                missed=taken.missed,
                partial=step.state.starter is None,
                begins=taken.begins,
                turns_passed=taken.missed if taken.begins else 0,
                shots=dict(zip(self.seating.colours, step.state.shots, strict=True)),
                discs_each=self.discs_each(step.state),
                ends_round=ends_round,
                may_be_warm_up=step.margin < SURE_MARGIN,
            )
            for (play, step, taken), ends_round in zip(kept, ends, strict=False)
            if taken.player is not None and isinstance(step.state, InRound)
        }

    def take_stock(self, path: Sequence[Step[State]]) -> list[Doubt]:
        inventory = Inventory(self.timeline)
        other_colours = {
            shot.disc.id: step.choice.account.colour
            for flick, step in zip(self.flicks, path, strict=True)
            if (shot := flick.play.shot) and step.choice and step.choice.account
            if step.choice.account.colour is not shot.disc.colour
        }
        if other_colours:
            inventory.recolour(other_colours)
        restock(inventory, self.rules, self.costs)
        inventory.save()
        return [*inventory.doubts, *self._missed_last_shots()]

    def _missed_last_shots(self) -> Iterator[Doubt]:
        for play in self.timeline.plays:
            turn, left_to_us = play.turn, play.ends_round is None and not play.ends_match
            if play.shot and left_to_us and turn and turn.ends_round and turn.shots_left == 1 and not turn.partial:
                t = play.unexplained[0].t if play.unexplained else play.shot.rest_t
                yield Doubt(t, DoubtKind.MISSED_SHOT, wording.MISSED_LAST, shots=(play.id,))

    def _no_shot_cost(self, state: State, index: int) -> float:
        """A hand at work has to answer for the discs in play that the flick moved, unless they were being cleared."""
        flick, shot = self.flicks[index], self.flicks[index].play.shot
        assert shot
        plain = shot.certainty is not Certainty.POSSIBLE
        cost = max(0.0, odds_of(shot, self.costs))
        if flick.stayed or (flick.touched and plain):
            cost += TRACE_OF_NO_SHOT
        if flick.squeezed and plain:
            cost += SQUEEZED_IN
        if flick.disturbed and not plain and shot.odds is not None:  # a match stored with no odds keeps its shots
            in_play = flick.disturbed if isinstance(state, Between) and state.first and not state.warming_up else set()
            if isinstance(state, InRound) and state.last_seen is not None and not self.is_complete(state):
                in_play = flick.disturbed & {disc.id for disc in self.flicks[state.last_seen].staying}
            cost += self.costs.moved_by_hand * len(in_play)
        return cost + (FIDGET if flick.next_shot and flick.next_shot.disc.colour is shot.disc.colour else 0)

    def discs_each(self, state: InRound) -> int:
        return self.given or (LONG_ROUND if max(*state.shots, state.discs) > SHORT_ROUND else SHORT_ROUND)

    def is_complete(self, state: InRound) -> bool:
        return min(state.shots) >= self.discs_each(state)

    def _shots_left(self, state: InRound) -> int:
        return sum(max(0, self.discs_each(state) - shots) for shots in state.shots)

    def _must_end(self, state: InRound) -> bool:
        play = self.flicks[state.last].play
        return bool(play.ends_round) or play.ends_match

    def _may_end(self, state: InRound) -> bool:
        return self.flicks[state.last].play.ends_round is not False or self._must_end(state)

    def _after(self, side: int, turns: int = 1) -> int:
        return (side + turns * self.seating.step) % self.seating.sides

    def _ending(self, state: InRound) -> tuple[float, Between]:
        left = self._shots_left(state)
        if state.starter is None:
            return PARTIAL_ENDS if left and not self._must_end(state) else 0.0, Between(None, state.discs)
        cost = 0.0 if self._must_end(state) else min(CLEARED_EARLY, self.costs.missed * left)
        if cost and left == 1 and self.flicks[state.last].staying:
            changed = self.flicks[state.last].changed_since
            cost = self.costs.missed_with_a_sign if changed else cost + MISSED_WITHOUT_A_TRACE
        if cost and left > 1 and not (last := self.flicks[state.last]).play.gap:
            cost += BARELY_BEGUN if sum(state.shots) <= max(2, left / 3) else 0 if last.staying else NOTHING_TO_CLEAR
        starter = self._after(state.starter) if self.rules.opener is Opener.NEXT_SEAT else None
        return cost, Between(starter, self.discs_each(state) if left <= 1 else state.discs)

    def _going_on(self, state: InRound, index: int, room: Room) -> Iterator[Edge]:
        flick, previous = self.flicks[index], self.flicks[state.last].play
        turn = state.turn if previous.next_seat is None else self.seating.side(previous.next_seat)
        changed = self._change(state.last_seen, index) if flick.play.shot else None
        paused = flick.play.shot and not flick.before and flick.play.t - previous.ready_t > LONG_PAUSE_S
        most = CHANGED_OUT_OF_VIEW if self.flicks[index - 1].play.gap and flick.before else inf
        base = PAUSE_IN_MID_ROUND if paused else 0.0
        for side_cost, side, taken in self.readings[index]:
            if base + side_cost > room.left:
                continue
            for cost, missed in self._ways_to(side, side if turn is None else turn, changed, index):
                if cost and not missed and (self.relaxed or state.shots[side] < max(state.shots) - 1):
                    cost = CATCHING_UP
                if changed:
                    cost += min(most, self._unexplained(changed, missed + state.unseen))
                if flick.late and not (missed or flick.before):
                    cost += SLOW_ON_AN_EMPTY_BOARD
                extra, following = self._played(state, side, missed, index)
                yield base + side_cost + cost + extra, taken._replace(missed=missed) if missed else taken, following

    def _beginning(self, state: Between, index: int) -> Iterator[Edge]:
        flick = self.flicks[index]
        previous = self.flicks[index - 1] if index else None
        before = previous.play if previous else self.opening
        from_the_first = self.flicks[0].before if state.first and not state.warming_up else ()
        left_over = tuple(
            disc
            for disc in flick.before
            if previous and still_there(disc, previous.after) and all(disc.id != old.id for old in from_the_first)
        )
        changed = BoardChange(0, counts(flick.before) - counts(left_over), swept=False)
        starter = state.starter if before.next_seat is None else self.seating.side(before.next_seat)
        unwatched = before.gap or (state.first and not state.warming_up and all(self.opening.settled))
        said_to_be_first = before is self.opening and (before.deleted or before.ends_round)
        shot = flick.play.shot
        is_weak = shot and shot.odds is not None and shot.certainty is Certainty.POSSIBLE and not state.first
        for side_cost, side, taken in self.readings[index]:
            side_cost += WHILE_CLEARING if is_weak else 0
            for missed in range(1 + self.seating.sides if flick.play.shot and not said_to_be_first else 1):
                first = self._after(side, -missed)
                cost = self._missed_cost(first, missed, changed, index) + self._unexplained(changed, missed)
                cost += min(MOST_UNEXPLAINED, self.costs.unexplained * len(left_over))
                cost += MISSED_FIRST if missed else 0
                cost += 0 if starter in (None, first) or self.relaxed else OTHER_STARTER
                fresh = InRound((0,) * self.seating.sides, first, first, state.discs, index, None)
                begun = taken._replace(missed=missed, begins=True)
                yield side_cost + cost, begun, self._played(fresh, side, missed, index)[1]
            if flick.before and not before.round_confirmed:
                fresh = InRound((0,) * self.seating.sides, side, None, state.discs, index, None)
                cost = 0.0 if unwatched else START_UNSEEN
                cost += min(MOST_UNEXPLAINED, self.costs.unexplained * len(left_over))
                yield side_cost + cost, taken._replace(begins=True), self._played(fresh, side, 0, index)[1]

    def _ways_to(self, side: int, turn: int, changed: BoardChange | None, index: int) -> Iterator[tuple[float, int]]:
        """How the turn may have come to this side: (cost, shots missed on the way)."""
        missed = (side - turn) * self.seating.step % self.seating.sides
        if missed:
            yield self.costs.out_of_turn, 0
        else:
            yield 0.0, 0
            missed = self.seating.sides if changed and changed.new else 0
        if missed:
            yield self._missed_cost(turn, missed, changed, index), missed

    def _missed_cost(self, turn: int, missed: int, changed: BoardChange | None, index: int) -> float:
        gap = index > 0 and self.flicks[index - 1].play.gap
        colours = (self.seating.colours[self._after(turn, step)] for step in range(missed))
        signs = (gap or (changed and changed.new[colour]) for colour in colours)
        return sum(self.costs.missed_with_a_sign if sign else self.costs.missed for sign in signs)

    def _played(self, state: InRound, side: int, missed: int, index: int) -> tuple[float, InRound]:
        """The round after this shot and those missed before it, and the cost of any that it has no discs for."""
        shots, cost = list(state.shots), 0.0
        for step in range(missed, -1, -1):
            shooter, most = self._after(side, -step), max(shots)
            shots[shooter] += 1
            if shots[shooter] > (self.given or LONG_ROUND):
                first = most <= (self.given or LONG_ROUND) and not (self.relaxed or self.flicks[index].play.added)
                cost += FIRST_EXTRA_DISC if first else EXTRA_DISC
            elif not self.given and most == SHORT_ROUND < shots[shooter]:
                cost += LONGER_ROUND[state.discs]
        last_seen, unseen = (index, 0) if self.flicks[index].play.shot else (state.last_seen, state.unseen + 1)
        return cost, InRound(tuple(shots), self._after(side), state.starter, state.discs, index, last_seen, unseen)

    def _warm_up_cost(self, state: Between, index: int) -> float:
        flick = self.flicks[index]
        shot, following = flick.play.shot, flick.next_shot
        answered = shot and following and _answers(following, shot)
        like_play = answered and following and (flick.disturbed or left_lying(flick.after, following.before))
        cost = WARM_UP_LIKE_PLAY if like_play else WARM_UP_FLICK
        cost += max(0.0, -odds_of(flick.play.shot, self.costs)) if flick.play.shot else 0.0
        if not state.warming_up:
            cost += WARM_UP
            if not state.first:
                cost += WARM_UP_IN_A_MATCH + (TRACE_OF_NO_SHOT if flick.touched else 0)
        return cost

    def _change(self, seen: int | None, index: int) -> BoardChange:
        """From the board that one flick left to the one that another found, or past the last flick to the latest."""
        if (seen, index) not in self._changes:
            board = self.flicks[index].before if index < len(self.flicks) else self.latest
            self._changes[seen, index] = change(None if seen is None else self.flicks[seen], board)
        return self._changes[seen, index]

    def _unexplained(self, changed: BoardChange, unseen_shots: int) -> float:
        if not (changed.lost or changed.new):
            return 0.0
        lost = max(0, changed.lost - TAKEN_BY_ONE_SHOT * unseen_shots)
        discs = lost + max(0, changed.new.total() - unseen_shots)
        return min(MOST_UNEXPLAINED, self.costs.unexplained * discs) + (
            SWEPT_IN_MID_ROUND if changed.swept and lost else 0
        )


def _answers(shot: Shot, earlier: Shot) -> bool:
    """Whether a flick seems to be another player's than the one before, by its colour or by its seat."""
    return (
        shot.disc.colour is not earlier.disc.colour or apart_deg(shot.bearing_deg, earlier.bearing_deg) > QUADRANT_DEG
    )
