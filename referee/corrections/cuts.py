"""Splitting a log into matches, joining them again, and carrying corrections over. What was undone is left out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from math import dist
from typing import Any

from referee.log.amendments import TAP_MM
from referee.log.history import Numbered, history
from referee.log.players import Places
from referee.log.splicing import continuing
from referee.model import log
from referee.model.board import Disc
from referee.model.match import Match
from referee.model.observed import Calibrated, Observation, OddFrameRate, Palette, Settled, Shot, Slowness
from referee.replay import replay, replay_and_renumber

Log = tuple[log.Entry, ...]

SAME_SHOT_S = 0.5  # two readings of one recording time a flick this much alike
_CARRIED_OVER = (log.Setup, log.Rejudge, Slowness, OddFrameRate, Calibrated, Palette)
_OF_THE_FIRST = (log.Names, log.SwapSides, log.TypedResult)  # whenever they were logged, they spoke of the first match
_NAMES_A_DISC = log.SetValue | log.SetColour | log.RemoveDisc


def split(entries: Sequence[log.Entry], at: int, same_players: bool = False) -> tuple[Log, Log]:
    """The logs before and from the entry `at`. The second starts with the set-up and the board of the first."""
    match, standing = _standing(entries)
    first: list[Numbered] = []
    second: list[Numbered] = []
    for id_, entry in standing:
        named = getattr(entry, "shot", None)
        earlier = id_ < at if named is None else named < at or any(named == kept for kept, _ in first)
        (first if earlier or isinstance(entry, _OF_THE_FIRST) else second).append((id_, entry))
    latest = {type(entry): (id_, entry) for id_, entry in first if isinstance(entry, _CARRIED_OVER)}
    carried: list[Numbered] = sorted(latest.values(), key=lambda each: _CARRIED_OVER.index(type(each[1])))
    carried += [(id_, _board(entry)) for id_, entry in first if isinstance(entry, Shot | Settled)][-1:]
    first += [(id_, entry) for id_, entry in second if isinstance(entry, log.Setup | log.Rejudge)]
    ended = _relogged(first, match.places)
    if any(isinstance(entry, Shot | log.AddShot) for _, entry in second) and not replay(ended).finished:
        ended += (log.EndMatch(),)
    return ended, _relogged(carried + second, match.places) + (carried_names(entries) if same_players else ())


def join(first: Sequence[log.Entry], second: Sequence[log.Entry], shift_s: float = 0.0) -> Log:
    """One log, with the first's set-up. Unless its rules allow more, the match ends where it did.

    A second part from another recording needs `shift_s`, which is added to its times.
    """
    played = replay(first).next_match_at
    head = split(first, len(first) if played is None else played)[0]
    if shift_s:
        second = continuing(head, second, shift_s)
    (one, start), (other, rest) = _standing(head), _standing(second)
    start = [(id_, e) for id_, e in start if not isinstance(e, log.EndMatch | log.TypedResult)]
    own = (log.Setup, log.Rejudge, log.Names, log.SwapSides)
    rest = [(id_, entry) for id_, entry in rest if not isinstance(entry, own)]
    joined = _relogged(start, one.places)
    joined += _relogged(rest, other.places, len(joined))
    return joined if any(seat.name for seat in one.seats) else joined + carried_names(second)


def carried_names(entries: Sequence[log.Entry]) -> Log:
    """Entries that give another match this one's players, each with the same colour or in the same seat."""
    match = replay(entries)
    names = tuple(seat.name for seat in match.seats)
    if not any(names):
        return ()
    bearings_deg = tuple(seat.bearing_deg for seat in match.seats if seat.bearing_deg is not None)
    placed = not match.places and len(bearings_deg) == len(names)
    return log.Action(1, match.places, undoable=False), log.Names(names, bearings_deg if placed else ())


def carry_over(old: Sequence[log.Entry], seen: Sequence[Observation]) -> Log:
    """A new reading of the same recording, with the old set-up and names, and each correction whose shot is in it."""
    match, standing = _standing(old)
    twins = {id_: twin for id_, entry in standing if isinstance(entry, Shot) and (twin := _same_shot(entry, seen))}
    old_id = {twin.t: id_ for id_, twin in twins.items()}
    timed: list[tuple[float, int, log.Entry]] = [
        (entry.t, old_id.get(entry.t, -1) if isinstance(entry, Shot) else -1, entry) for entry in seen
    ]
    t, latest = -1.0, None
    for id_, entry in standing:
        if isinstance(entry, Observation):
            t = max(t, entry.t + SAME_SHOT_S)
            latest = id_ if isinstance(entry, Shot) else latest
            continue
        if isinstance(entry, _NAMES_A_DISC) and entry.disc >= 0:
            shot = latest if entry.shot is None else entry.shot
            was, twin = old[shot] if shot is not None else None, twins.get(-1 if shot is None else shot)
            if not (isinstance(was, Shot) and twin and (disc := _same_disc(entry.disc, was, twin))):
                continue
            entry = replace(entry, disc=disc.id)
        timed.append((t, id_, entry))
    numbered = [(id_, entry) for _, id_, entry in sorted(timed, key=lambda each: each[0])]
    return _relogged(numbered, _places_in_new_reading(match, twins, replay(seen)))


def _places_in_new_reading(match: Match, twins: dict[int, Shot], new: Match) -> Places:
    """Two readings may number the colours differently, and turn the board, so their shots tell who is who."""
    twin_of = {twins[shot.id].t: shot.seat for shot in match.shots if shot.id in twins}
    turns = [(shot.seat - twin_of[shot.t]) % len(new.seats) for shot in new.shots if shot.t in twin_of]
    if not turns or len(new.places) != len(match.places):
        return match.places
    turn = max(set(turns), key=turns.count)
    return new.places[turn:] + new.places[:turn]


def _same_shot(shot: Shot, seen: Sequence[Observation]) -> Shot | None:
    near = [entry for entry in seen if isinstance(entry, Shot) and abs(entry.t - shot.t) < SAME_SHOT_S]
    return min(near, key=lambda entry: abs(entry.t - shot.t), default=None)


def _same_disc(id_: int, shot: Shot, twin: Shot) -> Disc | None:
    near = [(dist(was.at_mm, disc.at_mm), disc) for was in shot.after if was.id == id_ for disc in twin.after]
    apart_mm, disc = min(near, key=lambda each: each[0], default=(TAP_MM, None))
    return disc if apart_mm < TAP_MM else None


def _standing(entries: Sequence[log.Entry]) -> tuple[Match, list[Numbered]]:
    """The match, and the entries that still stand, with the players numbered as they are in it."""
    match, numbered = replay_and_renumber(entries)
    return match, [(id_, numbered[id_]) for id_, _ in history(entries).standing]


def _board(entry: Shot | Settled) -> Settled:
    return entry if isinstance(entry, Settled) else Settled(entry.rest_t, entry.after)


def _relogged(entries: Sequence[Numbered], places: Places, start: int = 0) -> Log:
    """Give the entries ids from `start` on, and drop corrections that name what is no longer there.

    People's entries that followed one another in the old log were one action, or else came before there were any.
    """
    ids: dict[int, int] = {}
    result: list[log.Entry] = []
    runs = groupby(enumerate(entries), lambda each: (each[1][0] - each[0], isinstance(each[1][1], Observation)))
    for (_, by_camera), run in runs:
        header_at, kept = start + len(result), list[log.Entry]()
        for _, (id_, entry) in run:
            changes: dict[str, Any] = {}
            if (shot := getattr(entry, "shot", None)) is not None:
                changes["shot"] = ids.get(shot)
            if isinstance(entry, _NAMES_A_DISC) and -entry.disc in range(1, id_):
                changes["disc"] = -ids[-entry.disc] if -entry.disc in ids else None
            if None not in changes.values():
                kept.append(replace(entry, **changes) if changes else entry)
                ids[id_] = header_at + len(kept) - by_camera
        if by_camera:
            result += kept
        elif kept:
            undoable = not any(isinstance(entry, log.Setup) for entry in kept)
            result += (log.Action(len(kept), places, undoable), *kept)
    return tuple(result)
