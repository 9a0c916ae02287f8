"""What each carrom stroke, and the boards round it, say for themselves, before the turns are weighed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import hypot
from typing import NamedTuple

from referee.inference.accounts import Account, odds_of
from referee.inference.carrom import counting
from referee.inference.carrom.accounts import hiding_cost, stroke_accounts
from referee.inference.carrom.counting import KINDS, NONE, Count, Look, count_discs, count_of
from referee.inference.costs import SURE_MARGIN, Costs
from referee.inference.inventory import Inventory
from referee.inference.shortest_path import Room
from referee.log.amendments import Amendments
from referee.log.changes import Changes, changes
from referee.log.seats import QUADRANT_DEG, quadrant
from referee.log.timeline import Discs, Play, Timeline
from referee.model.board import CarromBoard, Colour, Disc
from referee.model.log import AddDisc, RemoveDisc
from referee.model.observed import Change, Shot
from referee.model.rack import RACK_STRAYS, racked
from referee.model.recent import Reusable
from referee.model.settings import CarromRules, Offence, Style
from referee.rules.carrom.geometry import off_base_mm
from referee.rules.carrom.reading import StrokeReading, as_called, fallen, pieces_only, read_stroke, with_vortex_fouls
from referee.rules.carrom.stroke import Stroke
from referee.rules.starts import Placing, placing

UNSEEN = Account(0.0, Colour.STRIKER, (), ())  # of a stroke that a person added
REUSED_STROKES = 2000  # several long games
UNSEEN_FOUL = 2.0  # under `vortex`, where a fair start depends on the play so far


class Reading(NamedTuple):
    """One account of a stroke, as the rules would be told it."""

    cost: float
    account: Account | None
    stroke: Stroke
    result: tuple[Colour, ...]  # the pieces pocketed, sorted
    places: frozenset[int]
    off: Count  # pocketed or jumped
    jumped: tuple[Colour, ...]
    look: Look | None  # at the board that it left


class Readings:
    """The readings of a stroke. Most accounts are too dear ever to be tried, so each is read only when it is."""

    def __init__(self, accounts: Sequence[Account], read: Callable[[Account], list[Reading]]) -> None:
        self._accounts, self._read = accounts, read
        self._ready: list[list[Reading]] = []

    def within(self, room: Room, spent: float) -> Iterator[Reading]:
        """Those that there is room for once `spent` has been paid, those of the cheapest account first."""
        for index, account in enumerate(self._accounts):
            if spent + account.cost > room.left:
                return
            if index == len(self._ready):
                self._ready.append(self._read(account))
            yield from self._ready[index]


class StrokeEvidence(NamedTuple):
    play: Play
    readings: Readings
    before: Look | None = None  # None for a play that the camera did not see
    after: Count = NONE  # as the camera saw it, and people amended it
    logged_after: Count = NONE
    odds: float = 0.0  # that it was a stroke
    moved: int = 0  # pieces that it moved or took off
    moved_before: int = 0  # pieces that moved since the last flick, with no hand seen at them
    gone_before: bool = False  # a piece that was in plain sight after the last flick has gone, with no hand at it
    racked: bool = False  # before it
    unbroken: Count | None = None  # the pieces of a rack that was seen since the last flick, and is broken now


_recent_evidence = Reusable[StrokeEvidence](REUSED_STROKES)


def _lost_for_good(inventory: Inventory) -> set[int]:
    """The ids of the pieces that were hidden when they were last logged, and that no stroke sent off the board."""
    seen = {disc.id: disc.seen for view in inventory.views for disc in view.discs}
    left = {exit_.disc for view in inventory.views if view.shot for exit_ in view.shot.exits}
    return {id_ for id_, is_seen in seen.items() if not is_seen} - left


def _never_moved(inventory: Inventory) -> set[int]:
    """The ids of the pieces that no stroke ever moves, and that no hand was seen to bring."""
    handled = {id_ for view in inventory.views if view.settled for id_ in view.play.handled}
    return {disc.id for view in inventory.views for disc in view.discs} - inventory.struck - handled


class StrokeReader:
    """Reads the plays of a timeline in order, with the boards as people have amended them."""

    def __init__(self, timeline: Timeline, rules: CarromRules, costs: Costs) -> None:
        self.rules, self.costs = rules, costs
        self.board = timeline.board if isinstance(timeline.board, CarromBoard) else CarromBoard()
        inventory = Inventory(timeline)
        self.lost = _lost_for_good(inventory)
        self.suspects = self.lost | _never_moved(inventory)  # the ids of those that may be ghosts
        self.amendments = Amendments() if any(play.edits for play in (timeline.opening, *timeline.plays)) else None
        self.previous, self._previous_facts = timeline.opening, timeline.opening.facts()
        self._terms = rules, costs, self.board, frozenset(self.lost), frozenset(self.suspects)
        self.lying: Discs = ()  # after the latest flick
        self._follow_edits(timeline.opening)

    def read(self, play: Play) -> StrokeEvidence:
        facts = play.facts()
        if play.shot:
            shot = self.amendments.through(play.shot) if self.amendments else play.shot
            inputs = self._terms, facts, self._previous_facts, play.next_board, self.lying, shot
            known = _recent_evidence.find(play.t, inputs)
            known = known or _recent_evidence.keep(play.t, inputs, self._read_seen(play, play.shot, shot))
            evidence, self.lying = known._replace(play=play), pieces_only(shot.after)
        else:
            stroke = as_called(StrokeReading(Stroke(play.added.pocketed if play.added else ())), play)[0].stroke
            reading = Reading(0.0, None, stroke, (), frozenset(), count_of(stroke.pocketed), (), None)
            evidence = StrokeEvidence(play, Readings([UNSEEN], lambda _: [reading]))
        self._follow_edits(play)
        self.previous, self._previous_facts = play, facts
        return evidence

    def latest(self) -> tuple[Look, Discs] | None:
        """The latest board, if one has settled since the last play."""
        last = self.previous
        if not last.settled or last.being_retaken:
            return None
        discs = pieces_only(self.amendments.lying(last.settled[-1]) if self.amendments else last.settled[-1])
        return self._look_between(discs), discs

    def _follow_edits(self, play: Play) -> None:
        if self.amendments:
            self.amendments.edit(play, play.settled[-1] if play.settled else play.shot.after if play.shot else ())

    def _read_seen(self, play: Play, logged: Shot, shot: Shot) -> StrokeEvidence:
        """`shot` is the `logged` one as people amended it. Whatever this depends on must be in `read`'s `inputs`."""
        # The readings are made later, and must neither see the play change nor keep its timeline alive.
        alone = replace(play, next=None, settled=list(play.settled), edits=list(play.edits))
        before, after = pieces_only(shot.before), pieces_only(shot.after)
        plain = read_stroke(shot)
        odds = odds_of(shot, self.costs)
        if not (plain.stroke.touched or shot.contacts or shot.exits):
            odds = min(odds, SURE_MARGIN)  # players slide the striker to one another, and seldom miss everything
        in_stroke = changes(before, after)
        watched = self.previous.shot is not None and self.previous.view == play.view
        since = changes(self.lying, before) if watched else Changes()
        is_racked = racked(before, self.board)
        return StrokeEvidence(
            alone,
            Readings(
                stroke_accounts(play, logged, self.costs, self.lost),
                partial(self._readings, alone, logged, shot, plain, is_racked),
            ),
            self._look_between(before),
            count_discs(after),
            count_discs(logged.after),
            odds,
            len(in_stroke.gone) + len(in_stroke.moved()),
            len(since.moved(self.previous.handled)),
            any(disc.seen and disc.id not in self.previous.handled for disc in since.gone),
            is_racked,
            None if is_racked else self._unbroken(before),
        )

    def _readings(
        self, play: Play, logged: Shot, shot: Shot, plain: StrokeReading, breaking: bool, account: Account
    ) -> list[Reading]:
        """`shot` is the `logged` one as people have amended its boards, and `plain` is how the rules read that."""
        seen = count_discs(account.after)
        if shot is not logged:
            seen = counting.minus(seen, counting.minus(count_discs(logged.after), count_discs(shot.after)))
        look = self._look(_with_hidden(seen, account, logged), account.after, play, [counting.FROM_NOWHERE] * 3)
        pocketed, jumped = fallen(shot, account.after, account.exits)
        reading = plain
        if (pocketed, jumped) != (plain.stroke.pocketed, plain.jumped):
            reading = StrokeReading(replace(plain.stroke, pocketed=pocketed), jumped)
        readings = []
        for cost, offences in self._fouls(reading, shot, breaking):
            stroke = reading.stroke.with_fouls(offences) if offences else reading.stroke
            if play.ruled_by_hand:
                if play.verdict is False and not stroke.fouls:
                    cost += self.costs.false_exit  # a person who agrees with a foul means the one that was shown
                stroke = as_called(replace(reading, stroke=stroke), play)[0].stroke
            result, off = tuple(sorted(stroke.pocketed)), count_of((*stroke.pocketed, *jumped))
            readings.append(
                Reading(account.cost + cost, account, stroke, result, account.places(logged), off, jumped, look)
            )
        return readings

    def _fouls(self, reading: StrokeReading, shot: Shot, breaking: bool) -> list[tuple[float, tuple[Offence, ...]]]:
        """Fouls that are a matter of millimetres may go either way here. The judge calls them."""
        seat_deg = quadrant(shot.bearing_deg) * QUADRANT_DEG
        start = placing(off_base_mm(shot.disc.at_mm, seat_deg, self.board, self.rules), shot.disc.error_mm)
        ways: list[tuple[float, tuple[Offence, ...]]] = [(0.0, ())]
        if start is not Placing.GOOD:
            ways.append((0.0, (Offence.BAD_START,)))
        if self.rules.style is Style.VORTEX:
            suspected = with_vortex_fouls(reading, shot, self.board, breaking, seat_deg)
            ways += [(0.0, (offence,)) for offence in (*suspected.stroke.offences, *suspected.doubtful)]
            ways.append((UNSEEN_FOUL, (Offence.BAD_START,)))
        return ways

    def _look_between(self, discs: Discs) -> Look:
        """A look at the board some time after the previous play."""
        previous = self.previous
        known = {disc.id for disc in self.lying} | {disc.id for each in previous.unexplained for disc in each.discs}
        put_on = {
            disc.colour
            for board in previous.settled
            for disc in board
            if disc.id not in known and self._is_central(disc)
        }
        coming = [counting.PUT_ON if colour in put_on else counting.FROM_NOWHERE for colour in KINDS]
        return self._look(count_discs(discs), discs, previous, coming, out_of_view=previous.gap)

    def _look(self, seen: Count, discs: Discs, after: Play, coming: list[float], out_of_view: bool = False) -> Look:
        hiding = tuple([hiding_cost(after, colour, self.costs) for colour in KINDS])
        ghosts = count_discs([disc for disc in discs if disc.id in self.suspects])
        if any(isinstance(edit, AddDisc | RemoveDisc) for _, edit in after.edits):
            return Look(seen, NONE, hiding, (0.0,) * 3, (0.0,) * 3)  # a person has counted this board
        if out_of_view:
            unwatched = (counting.CHANGED_OUT_OF_VIEW,) * len(KINDS)
            return Look(seen, ghosts, hiding, unwatched, unwatched)
        by_nothing = {
            disc.colour for each in after.unexplained if each.change is Change.VANISHED for disc in each.discs
        }
        going = tuple([counting.FROM_NOWHERE if colour in by_nothing else counting.TAKEN_OFF for colour in KINDS])
        came = {disc.id for each in after.unexplained if each.change is Change.APPEARED for disc in each.discs}
        strays = (
            count_discs([disc for disc in discs if disc.id in came and not self._is_central(disc)]) if came else NONE
        )
        return Look(seen, ghosts, hiding, going, tuple(coming), strays)

    def _is_central(self, disc: Disc) -> bool:
        return hypot(*disc.at_mm) < self.board.outer_circle_radius_mm

    def _unbroken(self, before: Discs) -> Count | None:
        rack = next((discs for discs in reversed(self.previous.settled) if racked(discs, self.board)), None)
        if rack is None or self.previous.gap or len(rack) - len(before) > RACK_STRAYS:
            return None
        return count_discs(rack) if len(changes(rack, before).moved()) > RACK_STRAYS else None


def _with_hidden(seen: Count, account: Account, shot: Shot) -> Count:
    """The pieces that an account has paid for. A hidden one may be a piece that came from nowhere in the stroke."""
    if not account.hidden:
        return seen
    lying = {disc.id for disc in shot.after}
    left = {exit_.disc for exit_ in shot.exits} - lying
    strangers = count_discs(changes(tuple(disc for disc in shot.before if disc.id not in left), shot.after).new)
    return tuple(
        n + max(0, more) for n, more in zip(seen, counting.minus(count_discs(account.hidden), strangers), strict=True)
    )
