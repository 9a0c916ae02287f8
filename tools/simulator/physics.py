"""What one flick does: the product's physics, with the uneven wax and the mishaps that advice leaves out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil
from random import Random

import numpy as np

from referee.analysis.physics.records import Records, places_of
from referee.analysis.physics.slides import LOOK_AGAIN, NOBODY, Array, Movers, Slides, to_circle_mm
from referee.analysis.physics.surface import GENTLEST_MM_S, HARDEST_MM_S, Surface
from referee.analysis.physics.vectors import place
from referee.model.board import Board, CrokinoleBoard, Disc, Game
from referee.model.observed import Contact, Exit, Way

SLOWING_MM_S2 = {Game.CROKINOLE: 1200.0, Game.CARROM: 800.0}  # waxed and powdered wood
FIRM_MM_S = 2200.0  # real players' flicks
PATCH_MM = 120.0  # on uneven wax, a disc slides at most this far at one friction
TRAIL_S = 0.02  # between the points of a trail, so that slow paths stay smooth
RAIL_MM, RAIL_BOUNCE = 30.0, 0.4  # how far past the edge a disc's centre gets before it meets the rail, and its bounce
LIVELY_MM_S = 1100.0  # a lively disc leaves the surface only if it meets the rail or the frame this fast
ROLL_MM_S, ROLL_SLOWING, ROLL_TURN_RAD_S = 350.0, 0.35, 2.2  # least speed; share of the friction; how fast it curves
ROLL_STEP_S = 0.04  # its curve is made of straight runs this long


@dataclass(frozen=True)
class UnevenSurface(Surface):
    patchiness: float = 0.0  # the share by which uneven wax changes the friction from place to place


def lifelike_speed(rng: Random, least_mm_s: float, hard_share: float) -> float:
    """A flick's speed in mm/s: for that share a hard one, and otherwise from the least that will do to a firm one."""
    if rng.random() < hard_share:
        return rng.uniform(FIRM_MM_S, HARDEST_MM_S)
    least_mm_s = min(max(least_mm_s, GENTLEST_MM_S), FIRM_MM_S)
    return least_mm_s * (FIRM_MM_S / least_mm_s) ** (rng.random() ** 1.5)


def random_surface(game: Game, rng: Random) -> UnevenSurface:
    """Anything from a freshly waxed board to a sticky one."""
    return UnevenSurface(
        SLOWING_MM_S2[game] * 2 ** rng.uniform(-0.7, 0.8),
        disc_bounce=rng.uniform(0.7, 0.95),
        peg_bounce=rng.uniform(0.45, 0.85),
        frame_bounce=rng.uniform(0.6, 0.88),
        patchiness=rng.uniform(0, 0.35),
        throw=rng.uniform(0, 0.12),
    )


@dataclass(frozen=True)
class Flick:
    disc: Disc
    velocity: complex
    lively: bool = False  # the first disc to meet the rail hard bounces back; a coin jumps the frame
    rolls: bool = False  # the first disc that is struck hard gets up on its edge, and runs in a curve


@dataclass
class Outcome:
    """Times are seconds from the flick."""

    flick: Flick
    seconds: float
    after: dict[int, Disc]
    moved: set[int]
    contacts: list[Contact]
    exits: list[Exit]
    banked: bool  # the shot disc met carrom's frame, or a peg, before it met any piece
    rolled: int | None  # the disc that ran on its edge
    trails: dict[int, list[tuple[float, complex]]] = field(default_factory=dict)  # of the discs that moved

    def gone(self, way: Way) -> list[int]:
        return [exit_.disc for exit_ in self.exits if exit_.way is way]


def slide(board: Board, discs: Sequence[Disc], flick: Flick, surface: UnevenSurface | None = None) -> Outcome:
    """Follow a flick until everything has stopped."""
    outcome = first_wanted(board, discs, [flick], surface or UnevenSurface(SLOWING_MM_S2[board.game]), lambda _: True)
    assert outcome
    return outcome


def first_wanted(
    board: Board,
    discs: Sequence[Disc],
    flicks: Sequence[Flick],
    surface: UnevenSurface,
    is_wanted: Callable[[Outcome], bool],
) -> Outcome | None:
    """Follow all these flicks at once, and give the first outcome that is wanted. Only that one gets its trails."""
    slides = UnevenSlides(board, places_of([place(each.disc) for each in flicks], [discs]), flicks, surface)
    records = Records(slides.to_rest(keep_legs=True))
    for number, flick in enumerate(flicks):
        shot, ids = records.shot(number, flick.disc, discs), [disc.id for disc in (flick.disc, *discs)]
        visits = [Exit(t, ids[disc], Way.DITCH) for each, disc, t in slides.rail_visits if each == number]
        outcome = Outcome(
            flick,
            shot.rest_t,
            after={disc.id: Disc(disc.id, disc.colour, disc.at_mm) for disc in shot.after},
            moved={ids[disc] for disc in slides.travel_mm[number].nonzero()[0].tolist()},
            contacts=list(shot.contacts),
            exits=sorted([*shot.exits, *visits], key=lambda exit_: exit_.t),
            banked=bool(slides.banked[number]),
            rolled=None if slides.rolled[number] == NOBODY else ids[slides.rolled[number]],
        )
        if is_wanted(outcome):
            for leg in records.legs(number):
                if leg.seconds > 0:
                    trail, steps = outcome.trails.setdefault(ids[leg.disc], []), ceil(leg.seconds / TRAIL_S)
                    first = 1 if trail and trail[-1][0] >= leg.t - 1e-9 else 0
                    times = (leg.seconds * step / steps for step in range(first, steps + 1))
                    trail += [(leg.t + t, leg.place_after(t)) for t in times]
            return outcome
    return None


class UnevenSlides(Slides):
    """Adds uneven wax, discs that come back off the rail or jump the frame, and discs that roll on their edge."""

    def __init__(self, board: Board, places: Array, flicks: Sequence[Flick], surface: UnevenSurface) -> None:
        super().__init__(board, places, [flick.velocity for flick in flicks], surface)
        self.patchiness = surface.patchiness
        self.lively = np.array([flick.lively for flick in flicks])
        self.may_roll = np.array([flick.rolls for flick in flicks])
        self.any_lively, self.any_roll = self.lively.any(), self.may_roll.any()
        self.rolled = np.full(len(flicks), NOBODY)
        self.rail_visits: list[tuple[int, int, float]] = []  # the flick, the disc and the time

    def _movers(self, flick: Array, disc: Array) -> Movers:
        movers = super()._movers(flick, disc)
        if self.patchiness:
            at = movers.at + movers.heading * np.minimum(movers.speed**2 / (4 * movers.slowing), PATCH_MM / 2)
            movers.slowing[:] *= 1 + self.patchiness * np.sin(at.real / 70 + 1) * np.sin(at.imag / 90 + 2)
        if self.any_roll:
            movers.slowing[self.rolled[flick] == disc] *= ROLL_SLOWING
        return movers

    def _next_events(self, movers: Movers) -> tuple[Array, Array]:
        until_s, other = super()._next_events(movers)
        if not (self.patchiness or self.any_roll):
            return until_s, other
        most_s = PATCH_MM / movers.speed
        if self.any_roll:
            most_s[self.rolled[movers.flick] == movers.disc] = ROLL_STEP_S
        return np.minimum(until_s, most_s), np.where(most_s < until_s, LOOK_AGAIN, other)

    def _advance(self, movers: Movers, slid_s: Array) -> None:
        super()._advance(movers, slid_s)
        if self.any_roll:
            rolls = self.rolled[movers.flick] == movers.disc
            self._velocity[movers.flick[rolls], movers.disc[rolls]] *= np.exp(1j * ROLL_TURN_RAD_S * slid_s[rolls])

    def _collide(self, flick: Array, disc: Array, body: Array) -> None:
        super()._collide(flick, disc, body)
        if self.any_roll:
            first = self.may_roll[flick] & (body < self.discs)
            self.may_roll[flick[first]] = False
            rolls = first & (abs(self._velocity[flick, body]) > ROLL_MM_S)
            self.rolled[flick[rolls]] = body[rolls]

    def _to_edge_mm(self, movers: Movers) -> Array:
        to_edge_mm = super()._to_edge_mm(movers)
        if not (self.any_lively and isinstance(self.board, CrokinoleBoard)):
            return to_edge_mm
        to_rail_mm = to_circle_mm(movers, self.board.edge_mm + RAIL_MM)
        fast = movers.speed**2 - 2 * movers.slowing * to_rail_mm > LIVELY_MM_S**2
        return np.where(self.lively[movers.flick] & fast, to_rail_mm, to_edge_mm)

    def _meet_edge(self, flick: Array, disc: Array) -> None:
        if not self.any_lively:
            super()._meet_edge(flick, disc)
            return
        at, velocity = self._at[flick, disc], self._velocity[flick, disc]
        is_rail = isinstance(self.board, CrokinoleBoard)
        out = at / abs(at) if is_rail else self._wall(flick, disc)
        outward = (velocity * out.conj()).real
        hard = self.lively[flick] & (outward > LIVELY_MM_S) & (is_rail | (disc != 0))
        super()._meet_edge(flick[~hard], disc[~hard])
        flick, disc = flick[hard], disc[hard]
        self.lively[flick] = False
        if is_rail:
            self._velocity[flick, disc] = RAIL_BOUNCE * (velocity - 2 * outward * out)[hard]
            self.rail_visits += zip(flick.tolist(), disc.tolist(), self.seconds[flick].tolist(), strict=True)
        else:
            self._leave(flick, disc, Way.JUMPED)
