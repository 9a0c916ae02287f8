"""Squares the pieces that the rules say are on a carrom board with those that the camera sees."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import hypot
from typing import NamedTuple

from referee.inference.costs import Costs
from referee.inference.inventory import Absence, Inventory, View
from referee.model.board import Colour, Disc
from referee.model.observed import Change
from referee.rules.carrom.stroke import COINS, COINS_EACH

Count = tuple[int, ...]  # one number for each of KINDS
KINDS = (*COINS, Colour.QUEEN)
NONE: Count = (0, 0, 0)
FULL_SET: Count = (COINS_EACH, COINS_EACH, 1)

ON_THE_CENTRE_MM = 5.0

NOT_CARRIED_OUT = 2.5  # each piece that should have been put back, and was not
HIDDEN_WHEN_PUT_BACK = 3.0  # the centre is printed, and crowded
PUT_BACK_ASTRAY = 4.0
TAKEN_OFF = 6.0  # each piece that went for no reason
PUT_ON = 6.0  # each that a hand may have put in the centre, for a foul that the camera did not see
FROM_NOWHERE = 10.0  # each that turned up anywhere else, or that went with no hand near
CHANGED_OUT_OF_VIEW = 1.0
BEYOND_THE_SET = 4.0  # on top


def count_of(colours: Iterable[Colour]) -> Count:
    listed = list(colours)
    return listed.count(KINDS[0]), listed.count(KINDS[1]), listed.count(KINDS[2])


def count_discs(discs: Iterable[Disc]) -> Count:
    return count_of([disc.colour for disc in discs])


def minus(these: Count, those: Count) -> Count:
    return these[0] - those[0], these[1] - those[1], these[2] - those[2]


@dataclass(frozen=True)
class Look:
    """One sight of the board, and what each way of being wrong about it costs, for each of KINDS."""

    seen: Count
    ghosts: Count  # pieces that came from nowhere, and that no stroke ever moves
    hiding: tuple[float, ...]  # a piece drops out of sight
    going: tuple[float, ...]  # a piece really went
    coming: tuple[float, ...]  # a piece really came
    strays: Count = NONE  # pieces that came by themselves, away from the centre, and so hardly were put back


class Squared(NamedTuple):
    cost: float
    lying: Count  # really on the board
    overdue: Count  # still to be put back


def squarings(look: Look, lying: Count, hidden: Count, ordered: Count, overdue: Count, costs: Costs) -> list[Squared]:
    """The ways to account for a look at a board that should hold `lying`.

    Of those, `hidden` were out of sight at the last look (a negative number means ghosts), and `ordered` were to be
    put back since. `overdue` were to be put back earlier, and are not in `lying`.
    """
    if hidden == NONE and look.seen == lying:
        return [Squared(PUT_BACK_ASTRAY * sum(map(min, ordered, look.strays)), lying, NONE)]
    each = [
        _squarings_of_kind(look, kind, lying[kind], hidden[kind], ordered[kind], overdue[kind], costs)
        for kind in range(len(KINDS))
    ]
    return [
        Squared(one[0] + two[0] + three[0], (one[1], two[1], three[1]), (one[2], two[2], three[2]))
        for one, two, three in product(*each)
    ]


def _squarings_of_kind(
    look: Look, kind: int, lying: int, hidden: int, ordered: int, overdue: int, costs: Costs
) -> list[tuple[float, int, int]]:
    """Each (cost, lying, overdue): either the camera is wrong, or the board is the truth."""
    short = lying - look.seen[kind]
    if (lost := short - max(0, hidden)) > 0:
        due = min(lost, ordered)
        return [
            (due * HIDDEN_WHEN_PUT_BACK + (lost - due) * look.hiding[kind], lying, 0),
            (due * NOT_CARRIED_OUT + (lost - due) * look.going[kind], lying - lost, due),
        ]
    if short >= 0:
        return [(0.0, lying, 0)]
    coming = look.coming[kind] + (BEYOND_THE_SET if look.seen[kind] > FULL_SET[kind] else 0.0)
    ways = [(max(0, -short - overdue) * coming, look.seen[kind], 0)]
    if -short <= look.ghosts[kind]:
        ways.append((max(0, min(0, hidden) - short) * costs.ghost, lying, 0))
    return ways


def take_out_the_centre_circle(inventory: Inventory) -> None:
    """The printed circle is the size of a coin. One there that no hand brings, nothing moves, and that fades, is it."""
    plays = (inventory.timeline.opening, *inventory.timeline.plays)
    faded = [
        disc for play in plays for each in play.unexplained if each.change is Change.VANISHED for disc in each.discs
    ]
    for disc in faded:
        if disc.colour in COINS and hypot(*disc.at_mm) < ON_THE_CENTRE_MM and disc.id not in inventory.struck:
            span = [view for view in inventory.views if any(other.id == disc.id for other in view.discs)]
            if not any(disc.id in view.play.handled or view.play.edits for view in span):
                inventory.take_out(disc, span, sure=True)


def restock(inventory: Inventory, board: Sequence[tuple[int, Count]], suspects: set[int]) -> None:
    """Fill in the hidden pieces of one carrom board, and take out its ghosts.

    `board` gives the index of each view before and after a stroke, with how many pieces that view lacks. A negative
    number means ghosts, which are among the discs whose ids are `suspects`.
    """
    views, end = inventory.views, board[-1][0] + 1
    while end < len(views) and views[end].settled and not inventory.changes_at(end).gone:
        end += 1
    lacks = {views[index] for index, short in board if max(short) > 0}
    for kind, colour in enumerate(KINDS):
        lacking = [(index, short[kind]) for index, short in board]
        absences = _absences(inventory, colour, lacking, end)
        _take_out_ghosts(inventory, colour, lacking, suspects, lacks)
        for absence in absences:
            inventory.fill(absence)


def _absences(inventory: Inventory, colour: Colour, lacking: list[tuple[int, int]], end: int) -> list[Absence]:
    """One begins wherever the shortfall grows, and ends where it shrinks, or else at the view `end`."""
    absences: list[Absence] = []
    going_on: list[Absence] = []
    previous = lacking[0][0]
    for index, short in lacking:
        between = range(previous + 1, index + 1)
        previous = index
        if max(0, short) == len(going_on):
            continue
        changed = [(step, inventory.changes_at(step)) for step in between]
        lying = {disc.id for disc in inventory.views[index].discs}
        gone = [(step, d) for step, each in changed for d in each.gone if d.colour is colour and d.id not in lying]
        new = [(step, d) for step, each in changed for d in each.new if d.colour is colour and d.id in lying]
        new.sort(key=lambda each: each[1].id not in inventory.views[each[0]].play.handled)
        while len(going_on) < short:
            start, lost = gone.pop() if gone else (index, None)
            if lost is None and between and inventory.views[index - 1].settled:
                start = index - 1  # it was put back unseen
            going_on.append(Absence(colour, start, end, lost))
            absences.append(going_on[-1])
        while len(going_on) > max(0, short):
            absence = going_on.pop()
            absence.end, absence.found = new.pop() if new else (index, None)
    for index in range(previous + 1, end):
        for disc in inventory.changes_at(index).new:
            if going_on and disc.colour is colour:
                absence = going_on.pop()
                absence.end, absence.found = index, disc
    return absences


def _take_out_ghosts(
    inventory: Inventory, colour: Colour, lacking: list[tuple[int, int]], suspects: set[int], lacks: set[View]
) -> None:
    """`lacks` are the views that lack some piece. A ghost there may be that piece, in the wrong colour."""
    views = inventory.views
    spans: dict[int, tuple[Disc, list[View]]] = {}
    for index, short in lacking:
        candidates = [disc for disc in views[index].discs if disc.colour is colour and disc.id in suspects]
        candidates.sort(
            key=lambda disc: (disc.id in spans, not disc.seen, disc.id), reverse=True
        )  # the likeliest first
        for disc in candidates[: max(0, -short)]:
            spans.setdefault(disc.id, (disc, []))[1].append(views[index])
    for ghost, span in spans.values():
        settled = [view for view in views if view.settled and any(disc.id == ghost.id for disc in view.discs)]
        last = views[lacking[-1][0]]
        beyond_the_set = all(
            count_discs(view.discs)[KINDS.index(colour)] > FULL_SET[KINDS.index(colour)] for view in span
        )
        sure = beyond_the_set or last not in span or not ghost.seen
        inventory.take_out(
            ghost,
            [*span, *settled],
            sure=sure and not any(view in lacks for view in span),
        )
