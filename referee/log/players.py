"""Keeps what people entered with the players whom they meant.

Seats and sides count from the first shooter, so a later edit can renumber them. Each `Action` records the seats that
its author saw, and here its numbers are turned into today's.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from referee.log.history import History
from referee.log.seats import Seating, apart_deg
from referee.model import log
from referee.model.log import SeatKey

T = TypeVar("T")
Places = tuple[SeatKey, ...]
Label = tuple[str, float | None]  # a seat's name, and its bearing if the name was placed in the picture
OTHER_COLOUR_DEG = 360.0  # more than any angle, so that colour decides before bearing


def latest_places(entries: Sequence[log.Entry]) -> Places:
    return next((entry.places for entry in reversed(entries) if isinstance(entry, log.Action) and entry.places), ())


def labels(names: log.Names, swaps: int, places: Places, seats: int) -> list[Label]:
    """Until the camera has placed the seats, names that were placed in the picture sit clockwise as they are."""
    placed = list(zip(names.names, names.bearings_deg, strict=False))
    seated: list[Label]
    if not placed:
        seated = [(name, None) for name in names.names]
    elif not places:
        seated = [*sorted(placed, key=lambda label: (label[1] - placed[0][1]) % 360)]
    else:
        taken = _pair(seats, len(placed), lambda seat, n: apart_deg(placed[n][1], places[seat].bearing_deg))
        seated = [placed[taken[seat]] if seat in taken else ("", None) for seat in range(seats)]
    seated = [*seated, *[("", None)] * seats][:seats]
    return [(seated[(seat - swaps) % seats][0], seated[seat][1]) for seat in range(seats)]


def renumbered(entries: Sequence[log.Entry], past: History, seating: Seating, unsmoothed: Places) -> list[log.Entry]:
    """The log with every seat and side numbered as in `seating`. Entries that nothing pins count by `unsmoothed`."""
    places, seats, sides = seating.places, len(seating.seats), seating.sides
    result = list(entries)
    standing = {id_ for id_, _ in past.standing}
    seen = _places_seen(entries, unsmoothed)
    for id_, (then, _) in seen.items():
        if isinstance(names := entries[id_], log.Names) and not names.bearings_deg and then and places:
            first = _by_place(then, places)[0]
            padded = [*names.names, *[""] * seats][:seats]
            if first:
                result[id_] = log.Names((*padded[-first:], *padded[:-first], *names.names[seats:]))
    labels_now = labels(*_names_before(result, standing, len(result)), places, seats)
    for id_, (then, by_camera) in seen.items():
        if isinstance(entries[id_], log.Names):
            continue
        moves = _by_place(then, places) if then and places else {}
        if not by_camera:
            labels_then = labels(*_names_before(entries, standing, id_), (), seats)
            moves = _by_label(labels_then, labels_now, places) or moves
        result[id_] = _moved(entries[id_], moves, sides)
    return result


def _places_seen(entries: Sequence[log.Entry], unsmoothed: Places) -> dict[int, tuple[Places, bool]]:
    """For each entry that numbers players: the places that it counts by, and whether the camera had any by then.

    One that came before the camera's first shot, or with no `Action`, means what the next person to act was shown.
    """
    seen: dict[int, tuple[Places, bool]] = {}
    waiting: dict[int, bool | None] = {}
    action, members = log.Action(0), range(0)
    for id_, entry in enumerate(entries):
        if isinstance(entry, log.Action) and not any(isinstance(e, log.Pause) for e in entries[id_ + 1 : id_ + 2]):
            action, members = entry, range(id_ + 1, id_ + 1 + entry.size)
            waiting = {early: bool(entry.places) if placed is None else placed for early, placed in waiting.items()}
            if entry.places:
                seen |= {early: (entry.places, bool(placed)) for early, placed in waiting.items()}
                waiting = {}
        elif isinstance(entry, log.NumbersPlayers):
            if id_ in members and action.places:
                seen[id_] = action.places, True
            else:
                waiting[id_] = False if id_ in members else None
    return seen | {id_: (unsmoothed, True) if placed is None else ((), False) for id_, placed in waiting.items()}


def _names_before(entries: Sequence[log.Entry], standing: set[int], end: int) -> tuple[log.Names, int]:
    """The names in force, and how often they were swapped since they were given."""
    swaps = 0
    for id_ in range(end - 1, -1, -1):
        if id_ in standing:
            if isinstance(entry := entries[id_], log.Names):
                return entry, swaps
            if isinstance(entry, log.SwapSides):
                swaps += 1
    return log.Names(()), swaps


def _pair(count: int, others: int, cost: Callable[[int, int], float]) -> dict[int, int]:
    """Pair off two sets of numbers, the cheapest pair first."""
    pairs: dict[int, int] = {}
    for _, one, other in sorted((cost(one, other), one, other) for one in range(count) for other in range(others)):
        if one not in pairs and other not in pairs.values():
            pairs[one] = other
    return pairs


def _by_place(then: Places, now: Places) -> dict[int, int]:
    def cost(was: int, seat: int) -> float:
        away_deg = apart_deg(then[was].bearing_deg, now[seat].bearing_deg)
        return away_deg if then[was].colour is now[seat].colour else away_deg + OTHER_COLOUR_DEG

    nearest = {was: min((cost(was, seat), seat) for seat in range(len(now)))[1] for was in range(len(then))}
    return nearest | _pair(len(then), len(now), cost)


def _by_label(then: Sequence[Label], now: Sequence[Label], places: Places) -> dict[int, int]:
    """With no camera, a person can only have meant a name. If all the names are new, they meant a seat."""
    if {name for name, _ in then if name} & {name for name, _ in now}:
        return _pair(len(then), len(now), lambda was, seat: 0 if then[was][0] == now[seat][0] != "" else 1)
    bearings_deg = [bearing_deg for _, bearing_deg in then if bearing_deg is not None]
    if places and len(bearings_deg) == len(then):
        return _pair(len(then), len(places), lambda was, seat: apart_deg(bearings_deg[was], places[seat].bearing_deg))
    return {}


def _moved(entry: log.Entry, seats: dict[int, int], sides: int) -> log.Entry:
    """`seats` gives each seat's new number."""
    side_of = _pair(sides, sides, lambda was, side: 0 if seats.get(was, was) % sides == side else 1)

    def reordered(numbers: tuple[T, ...]) -> tuple[T, ...]:
        return (
            tuple(numbers[was] for was in sorted(side_of, key=side_of.__getitem__))
            if len(numbers) == sides
            else numbers
        )

    match entry:
        case log.AddShot(seat=int(seat)) | log.SetTurn(seat=seat):
            return replace(entry, seat=seats.get(seat, seat))
        case log.AddTwenty(side=side) | log.SetWhite(side=side):
            return replace(entry, side=side_of.get(side, side))
        case log.TypedRound():
            return replace(
                entry,
                totals=reordered(entry.totals),
                twenties=reordered(entry.twenties),
                coins_left=reordered(entry.coins_left),
                queen=None if entry.queen is None else side_of.get(entry.queen, entry.queen),
                colours=reordered(entry.colours),
            )
        case log.TypedResult():
            return replace(entry, score=reordered(entry.score), twenties=reordered(entry.twenties))
    return entry
