"""Makes the log of a second recording follow on from that of a first: one clock, and one set of colours and ids."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from itertools import permutations
from math import dist
from typing import Any

from referee.model import log
from referee.model.board import Colour, Disc
from referee.model.observed import Calibrated, Contact, Exit, Gap, Palette, Path, Settled, Shot
from referee.text.colours import CROKINOLE_COLOURS

_TIMES = ("t", "rest_t", "end_t")
_TIMED_PARTS = ("contacts", "exits", "paths", "rivals")
_DISC_IDS: dict[type, tuple[str, ...]] = {
    Disc: ("id",),
    Contact: ("by", "on"),
    **dict.fromkeys((Exit, Path, log.SetValue, log.SetColour, log.RemoveDisc), ("disc",)),
}


def continuing(first: Sequence[log.Entry], second: Sequence[log.Entry], shift_s: float) -> list[log.Entry]:
    """Each recording's camera starts its clock, its discs' ids and its numbering of the colours afresh."""
    boards = [e.discs if isinstance(e, Settled) else (e.disc, *e.after) for e in first if isinstance(e, Shot | Settled)]
    first_id = 1 + max((disc.id for board in boards for disc in board), default=0)
    colours = _same_colours(_palette(first), _palette(second))

    def changed(value: Any) -> Any:  # noqa: ANN401
        if isinstance(value, Colour):
            return colours.get(value, value)
        if isinstance(value, tuple):
            return tuple(map(changed, value))
        if not is_dataclass(value) or isinstance(value, type | log.Setup | log.Rejudge):
            return value
        parts = {field.name: changed(getattr(value, field.name)) for field in fields(value)}
        parts |= {name: parts[name] + first_id for name in _DISC_IDS.get(type(value), ()) if parts[name] >= 0}
        if isinstance(value, Settled):
            parts["handled"] = tuple(id_ + first_id for id_ in value.handled)
        return replace(value, **parts)

    entries: list[log.Entry] = [retimed(changed(entry), lambda t: t + shift_s) for entry in second]
    for id_, entry in enumerate(entries):
        if isinstance(entry, Calibrated):
            entries[id_] = replace(entry, new_view=True)
            break
    return entries


def retimed(value: Any, new_time: Callable[[float], float]) -> Any:  # noqa: ANN401
    """An entry, or a part of one, on another clock."""
    if isinstance(value, Path):
        return replace(value, points=tuple((new_time(t), x, y) for t, x, y in value.points))
    times = {name: new_time(t) for name in _TIMES if (t := getattr(value, name, None)) is not None}
    value = replace(value, **times) if times else value
    if isinstance(value, Gap):
        return replace(value, flicks_t=tuple(map(new_time, value.flicks_t)))
    parts = {
        name: tuple(retimed(each, new_time) for each in part)
        for name in _TIMED_PARTS
        if (part := getattr(value, name, ()))
    }
    return replace(value, **parts) if parts else value


def _palette(entries: Sequence[log.Entry]) -> dict[Colour, bytes]:
    shades = next((entry.colours for entry in reversed(entries) if isinstance(entry, Palette)), ())
    return {colour: bytes.fromhex(shade[1:]) for colour, shade in shades if colour in CROKINOLE_COLOURS}


def _same_colours(first: dict[Colour, bytes], second: dict[Colour, bytes]) -> dict[Colour, Colour]:
    """What the first recording calls each of the second's sets."""
    sets = CROKINOLE_COLOURS[: max(2, len(first), len(second))]

    def difference(order: tuple[Colour, ...]) -> float:
        pairs = zip(sets, order, strict=True)
        return sum(dist(second[own], first[other]) for own, other in pairs if own in second and other in first)

    if len(first) < len(sets) or not second:
        return {}
    return dict(zip(sets, min(permutations(sets), key=difference), strict=True))
