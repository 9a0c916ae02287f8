"""Between the physics' arrays and the records that the rules read."""

from cmath import phase
from collections.abc import Sequence
from functools import cached_property
from math import degrees
from typing import NamedTuple

import numpy as np

from referee.analysis.physics.slides import WAYS, Array, Slides
from referee.analysis.physics.vectors import place, point
from referee.model.board import Colour, Disc
from referee.model.observed import Contact, Exit, Shot

SHOT_DISC = 10**9  # the id of an imagined shot's disc, which no real one has


class Leg(NamedTuple):
    """A straight run of one disc, which is named by its column in the `Slides`."""

    disc: int
    t: float
    start: complex
    heading: complex
    speed_mm_s: float
    slowing_mm_s2: float
    seconds: float

    def place_after(self, seconds: float) -> complex:
        return self.start + self.heading * (self.speed_mm_s - self.slowing_mm_s2 * seconds / 2) * seconds


def places_of(starts: Sequence[complex] | Array, boards: Sequence[Sequence[Disc]]) -> Array:
    """For `Slides`: each start, then the discs of its board. One board serves for all the starts."""
    lying = np.full((len(boards), max(map(len, boards))), np.nan, complex)
    for row, discs in zip(lying, boards, strict=True):
        row[: len(discs)] = [place(disc) for disc in discs]
    return np.column_stack([starts, np.broadcast_to(lying, (len(starts), lying.shape[1]))])


class Records:
    """Writes any flick of some `Slides` as a camera would have logged it, without the paths."""

    def __init__(self, slides: Slides) -> None:
        self._slides = slides
        columns = [np.concatenate(column) for column in zip(*slides.collisions, strict=True)] or [np.zeros(0)] * 5
        order = columns[0].argsort(kind="stable")
        self._collisions = [column[order] for column in columns[1:]]
        self._firsts = columns[0][order].searchsorted(np.arange(len(slides.seconds) + 1)).tolist()

    def shot(self, flick: int, disc: Disc, before: Sequence[Disc], seat: complex = 1) -> Shot:
        """`disc` and `before` are the discs of that flick's row, in order. Times count from the flick."""
        slides, discs = self._slides, (disc, *before)
        own = slice(self._firsts[flick], self._firsts[flick + 1])
        collisions = zip(*(column[own].tolist() for column in self._collisions), strict=True)
        facts = (column[flick].tolist() for column in (slides.end, slides.way, slides.left_t, slides.travel_mm))
        after, exits = [], []
        for each, end, way, left_t, travel_mm in zip(discs, *facts, strict=False):
            if gone := WAYS[way]:
                exits.append(Exit(left_t, each.id, gone))
            else:
                after.append(Disc(each.id, each.colour, point(end), each.error_mm) if travel_mm else each)
        return Shot(
            t=0.0,
            rest_t=float(slides.seconds[flick]),
            disc=disc,
            bearing_deg=degrees(phase(seat)) % 360,
            before=tuple(before),
            after=tuple(after),
            contacts=tuple(Contact(t, discs[by].id, discs[on].id, at_mm=point(at)) for t, by, on, at in collisions),
            exits=tuple(sorted(exits, key=lambda exit_: exit_.t)),
        )

    def legs(self, flick: int) -> list[Leg]:
        """A flick's straight runs, in order of time. `Slides.to_rest` must have kept them."""
        owners, columns = self._legs
        own = (owners == flick).nonzero()[0]
        return [Leg(*facts) for facts in zip(*(column[own].tolist() for column in columns), strict=True)]

    @cached_property
    def _legs(self) -> tuple[Array, list[Array]]:
        steps = ((*movers, slid_s) for movers, slid_s in self._slides.legs)
        owners, *columns = (np.concatenate(column) for column in zip(*steps, strict=True))
        return owners, columns


def imagined_disc(colour: Colour, start: complex) -> Disc:
    return Disc(SHOT_DISC, colour, point(start), error_mm=0.0)
