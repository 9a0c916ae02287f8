"""Spoils the log of a perfect camera at random, with the mistakes that a real one makes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import count
from math import cos, dist, sin, tau
from random import Random

from referee.inference.costs import SURE_MARGIN
from referee.model.board import Colour, Disc
from referee.model.observed import (
    Certainty,
    Change,
    Exit,
    Observation,
    Rival,
    Settled,
    Shot,
    Unexplained,
    Way,
)

Discs = tuple[Disc, ...]

LEAST_ODDS = -5.0  # a flick with lower odds is not logged
LONGEST_SPELL = 8  # entries for which a piece is missed, invented or miscoloured
OTHER_COLOUR = {Colour.FIRST: Colour.SECOND, Colour.SECOND: Colour.FIRST, Colour.WHITE: Colour.BLACK}
OTHER_WAY = {Way.HOLE: Way.DITCH, Way.DITCH: Way.HOLE, Way.POCKET: Way.JUMPED, Way.JUMPED: Way.POCKET}


class Mistake(StrEnum):
    MISSED_SHOT = "missed-shot"
    FAINT_SHOT = "faint-shot"  # a real one with low odds
    FALSE_SHOT = "false-shot"
    MISSED_PIECE = "missed-piece"
    GHOST = "ghost"
    WRONG_COLOUR = "wrong-colour"
    WRONG_EXIT = "wrong-exit"
    FALSE_EXIT = "false-exit"  # a piece that stayed is logged as gone, and is missed for a while


def spoiled(log: Sequence[Observation], mistakes: Sequence[Mistake], rng: Random) -> list[Observation]:
    """The log with each of these mistakes made once, at a shot drawn at random."""
    spoiler = _Spoiler(with_hands(log), rng)
    for mistake in mistakes:
        shots = [index for index, entry in enumerate(spoiler.log) if isinstance(entry, Shot) and entry.odds is None]
        spoiler.make(mistake, rng.choice(shots))
    return list(_with_unexplained(spoiler.log))


def with_hands(log: Sequence[Observation]) -> list[Observation]:
    """The log with every change between shots put down to a hand, as it is in simulated play."""
    result: list[Observation] = []
    board: Discs = ()
    for entry in log:
        if isinstance(entry, Shot) and (handled := _differing(board, entry.before)):
            result.append(Settled(entry.t, entry.before, handled))
        result.append(replace(entry, handled=_differing(board, entry.discs)) if isinstance(entry, Settled) else entry)
        board = entry.after if isinstance(entry, Shot) else entry.discs if isinstance(entry, Settled) else board
    return result


class _Spoiler:
    def __init__(self, log: list[Observation], rng: Random) -> None:
        self.log, self.rng, self.ids = log, rng, count(10**6)

    def make(self, mistake: Mistake, index: int) -> None:
        shot, rng = self.log[index], self.rng
        assert isinstance(shot, Shot)
        end = index + rng.randint(1, LONGEST_SPELL)
        lying = [disc for disc in shot.after if disc.colour is not Colour.STRIKER]
        struck = [disc for disc in lying if disc not in shot.before]
        match mistake:
            case Mistake.MISSED_SHOT:
                self.log[index] = Settled(shot.rest_t, tuple(lying))
            case Mistake.FAINT_SHOT:
                self.log[index] = _with_odds(shot, rng.gauss(1.0, 2.0))
            case Mistake.FALSE_SHOT:
                self.log.insert(index, _with_odds(self._hand_at_work(shot), rng.gauss(-1.0, 2.0)))
            case Mistake.MISSED_PIECE if lying:
                self._miss(rng.choice(lying).id, index + 1, end)
            case Mistake.GHOST if lying:
                self._invent(rng.choice(lying).colour, index, end)
            case Mistake.WRONG_COLOUR if coloured := [disc for disc in struck if disc.colour in OTHER_COLOUR]:
                self._miscolour(rng.choice(coloured), index, end)
            case Mistake.WRONG_EXIT if shot.exits:
                wrong = rng.choice(shot.exits)
                exits = tuple(replace(e, way=OTHER_WAY[e.way]) if e is wrong else e for e in shot.exits)
                self.log[index] = self._with_true_rival(replace(shot, exits=exits), shot)
            case Mistake.FALSE_EXIT if struck:
                disc = rng.choice(struck)
                self._miss(disc.id, index + 1, end)
                way = Way.POCKET if shot.disc.colour is Colour.STRIKER else Way.DITCH
                after = tuple(other for other in shot.after if other is not disc)
                logged = replace(shot, after=after, exits=(*shot.exits, Exit(shot.rest_t, disc.id, way)))
                self.log[index] = self._with_true_rival(logged, shot)

    def _hand_at_work(self, following: Shot) -> Shot:
        """A player's own disc, or the one opposite, set down with a slide just before a real shot."""
        disc, bearing_deg = replace(following.disc, id=next(self.ids)), following.bearing_deg
        if self.rng.random() < 0.5:
            colour = OTHER_COLOUR.get(disc.colour, disc.colour)
            disc, bearing_deg = replace(disc, colour=colour, at_mm=(-disc.at_mm[0], -disc.at_mm[1])), bearing_deg + 180
        t = following.t - 1.0
        return Shot(t, t + 0.3, disc, bearing_deg % 360, following.before, following.before)

    def _with_true_rival(self, logged: Shot, truth: Shot) -> Shot:
        """The camera's wrong accounts are seldom far ahead of the right one, and are then marked as doubtful."""
        cost = self.rng.expovariate(1 / 1.5)
        certainty = Certainty.POSSIBLE if cost < SURE_MARGIN else Certainty.SEEN
        exits = tuple(each if each in truth.exits else replace(each, certainty=certainty) for each in logged.exits)
        return replace(logged, exits=exits, rivals=(Rival(cost, truth.disc.colour, truth.after, truth.exits),))

    def _miss(self, id_: int, start: int, end: int) -> None:
        """The piece is found, under a new id, at `end` or when a shot moves it."""
        for index in range(start, min(end, len(self.log))):
            entry = self.log[index]
            if isinstance(entry, Shot) and any(path.disc == id_ for path in entry.paths):
                end = index
                break
            self._change_boards(index, lambda discs: tuple(disc for disc in discs if disc.id != id_))
        new_id = next(self.ids)
        self.log[end:] = [_renamed(entry, id_, new_id) for entry in self.log[end:]]

    def _invent(self, colour: Colour, start: int, end: int) -> None:
        angle, radius_mm = self.rng.uniform(0, tau), self.rng.uniform(40, 260)
        ghost = Disc(next(self.ids), colour, (radius_mm * cos(angle), radius_mm * sin(angle)))
        for index in range(start, min(end, len(self.log))):
            self._change_boards(index, lambda discs: (*discs, ghost))

    def _miscolour(self, disc: Disc, start: int, end: int) -> None:
        other = OTHER_COLOUR[disc.colour]
        for index in range(start, min(end, len(self.log))):
            self._change_boards(
                index, lambda discs: tuple(replace(d, colour=other) if d.id == disc.id else d for d in discs)
            )

    def _change_boards(self, index: int, changed: Callable[[Discs], Discs]) -> None:
        entry = self.log[index]
        if isinstance(entry, Settled):
            self.log[index] = replace(entry, discs=changed(entry.discs))
        elif isinstance(entry, Shot):
            self.log[index] = replace(entry, before=changed(entry.before), after=changed(entry.after))


def _with_odds(shot: Shot, odds: float) -> Shot:
    odds = max(odds, LEAST_ODDS)
    return replace(shot, odds=odds, certainty=Certainty.POSSIBLE if odds < SURE_MARGIN else Certainty.SEEN)


def _renamed(entry: Observation, old: int, new: int) -> Observation:
    def named(id_: int) -> int:
        return new if id_ == old else id_

    def board(discs: Discs) -> Discs:
        return tuple(replace(disc, id=new) if disc.id == old else disc for disc in discs)

    if isinstance(entry, Settled):
        return replace(entry, discs=board(entry.discs), handled=tuple(map(named, entry.handled)))
    if not isinstance(entry, Shot):
        return entry
    return replace(
        entry,
        before=board(entry.before),
        after=board(entry.after),
        contacts=tuple(replace(each, by=named(each.by), on=named(each.on)) for each in entry.contacts),
        exits=tuple(replace(each, disc=named(each.disc)) for each in entry.exits),
        paths=tuple(replace(each, disc=named(each.disc)) for each in entry.paths),
        rivals=tuple(replace(each, after=board(each.after)) for each in entry.rivals),
    )


def _differing(was: Discs, now: Discs) -> tuple[int, ...]:
    """The ids of the pieces that came, went or moved."""
    old, new = ({disc.id: disc.at_mm for disc in discs if disc.colour is not Colour.STRIKER} for discs in (was, now))
    return tuple(id_ for id_ in old | new if id_ not in old or id_ not in new or dist(old[id_], new[id_]) > 1)


def _with_unexplained(log: Sequence[Observation]) -> Iterator[Observation]:
    """The log with a record of each change between shots that no hand made."""
    board: Discs = ()
    t = 0.0
    for entry in log:
        if isinstance(entry, Shot | Settled):
            now, handled = (entry.before, ()) if isinstance(entry, Shot) else (entry.discs, entry.handled)
            ids = set(_differing(board, now)) - set(handled)
            was_ids, now_ids = {disc.id for disc in board}, {disc.id for disc in now}
            for change, discs, wanted in (
                (Change.APPEARED, now, ids - was_ids),
                (Change.VANISHED, board, ids - now_ids),
                (Change.MOVED, now, ids & was_ids & now_ids),
            ):
                if wanted:
                    yield Unexplained(t, entry.t, change, tuple(disc for disc in discs if disc.id in wanted))
            board, t = (entry.after, entry.rest_t) if isinstance(entry, Shot) else (entry.discs, entry.t)
        yield entry
