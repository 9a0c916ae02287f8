"""Splitting a log into matches, and joining them again. What had been undone is left out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from referee import log
from referee.history import Numbered, history
from referee.observed import Calibrated, Palette, Settled, Shot
from referee.replay import replay

Log = tuple[log.Entry, ...]

_CARRIED_OVER = (log.Setup, log.Rejudge, Calibrated, Palette)
_OF_THE_FIRST = (log.Names, log.SwapSides, log.TypedResult)  # whenever they were logged, they spoke of the first match


def split(entries: Sequence[log.Entry], at: int) -> tuple[Log, Log]:
    """The logs before and from the entry `at`. The second starts with the set-up and the board of the first."""
    first: list[Numbered] = []
    second: list[Numbered] = []
    for id_, entry in history(entries).standing:
        named = getattr(entry, "shot", None)
        earlier = id_ < at if named is None else named < at or any(named == kept for kept, _ in first)
        (first if earlier or isinstance(entry, _OF_THE_FIRST) else second).append((id_, entry))
    latest = {type(entry): (id_, entry) for id_, entry in first if isinstance(entry, _CARRIED_OVER)}
    carried: list[Numbered] = [latest[kind] for kind in _CARRIED_OVER if kind in latest]
    carried += [(id_, _board(entry)) for id_, entry in first if isinstance(entry, Shot | Settled)][-1:]
    first += [(id_, entry) for id_, entry in second if isinstance(entry, log.Setup | log.Rejudge)]
    ended = _renumbered(first)
    if any(isinstance(entry, Shot | log.AddShot) for _, entry in second) and not replay(ended).finished:
        ended += (log.EndMatch(),)
    return ended, _renumbered(carried + second)


def join(first: Sequence[log.Entry], second: Sequence[log.Entry]) -> Log:
    """One log, with the first's set-up. Unless its rules allow more, the match ends where it did."""
    played = replay(first).next_match_at
    head = split(first, len(first) if played is None else played)[0]
    start = _renumbered([(id_, e) for id_, e in enumerate(head) if not isinstance(e, log.EndMatch | log.TypedResult)])
    own = (log.Setup, log.Rejudge, log.Names, log.SwapSides)
    return start + _renumbered([(id_, e) for id_, e in history(second).standing if not isinstance(e, own)], len(start))


def _board(entry: Shot | Settled) -> Settled:
    return entry if isinstance(entry, Settled) else Settled(entry.rest_t, entry.after)


def _renumbered(entries: Sequence[Numbered], start: int = 0) -> Log:
    """Give the entries ids from `start` on, and drop corrections that name what is no longer there."""
    ids: dict[int, int] = {}
    result: list[log.Entry] = []
    for id_, entry in entries:
        changes: dict[str, Any] = {}
        if (shot := getattr(entry, "shot", None)) is not None:
            changes["shot"] = ids.get(shot)
        if isinstance(entry, log.SetValue | log.SetColour | log.RemoveDisc) and -entry.disc in range(1, id_):
            changes["disc"] = -ids[-entry.disc] if -entry.disc in ids else None
        if None not in changes.values():
            ids[id_] = start + len(result)
            result.append(replace(entry, **changes) if changes else entry)
    return tuple(result)
