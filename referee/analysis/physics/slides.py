"""Follows many flicks at once until everything has stopped.

A sliding disc runs straight and slows evenly, so each flick jumps from one event to the next: a collision, a disc
stopping, or one reaching an edge, the hole or a pocket. Discs don't spin. Every array has a row for each flick.
A *body* is a disc, or after the discs a peg, the hole or a pocket. Disc 0 is the one that is flicked.
"""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from referee.analysis.physics.surface import DROP_REACH_MM, DROP_SPEED_MM_S, PEG_RADIUS_MM, STRIKER_MASS, Surface
from referee.model.board import Board, CarromBoard, CrokinoleBoard, Point
from referee.model.observed import Way

Array = NDArray[Any]

WAYS = (None, Way.HOLE, Way.DITCH, Way.POCKET, Way.JUMPED)  # what the numbers in `Slides.way` stand for
SURFACE_FIELDS = tuple(field.name for field in fields(Surface))
NOBODY = -1
TOUCH_MM = 0.04  # two moving discs this near have met
PARTING_MM_S = 5.0  # discs part at least this fast, or one that pushes another would collide with it for ever
MOST_STEPS = 3000  # a break takes a few hundred
_STOP, _EDGE, LOOK_AGAIN = -2, -1, -3  # events that are with no other body


class Movers(NamedTuple):
    """The discs that are sliding, as they were when a step began. Each array has shape (movers,)."""

    flick: Array
    disc: Array
    t: Array
    at: Array
    heading: Array
    speed: Array
    slowing: Array


class Collisions(NamedTuple):
    """Disc `by` ran into disc `on`, in some of the flicks of one step."""

    flick: Array
    t: Array
    by: Array
    on: Array
    at: Array


class Slides:
    def __init__(self, board: Board, places: ArrayLike, velocities: ArrayLike, surfaces: Surface | Array) -> None:
        """`places` is complex, of shape (flicks, discs), with NaN for an absent disc; `velocities` is (flicks,).

        `surfaces` is one for all, or an array of shape (flicks, SURFACE_FIELDS), as `surface_rows` makes.
        """
        discs, flicked = np.asarray(places, complex), np.asarray(velocities, complex)
        flicks, self.discs = discs.shape
        rows = surface_rows([surfaces]) if isinstance(surfaces, Surface) else surfaces
        self.slowing, self.disc_bounce, self.peg_bounce, self.frame_bounce, self.throw = np.broadcast_to(
            rows, (flicks, rows.shape[1])
        ).T
        self.board = board
        fittings, self._reach_mm, self._lightness = _bodies(board, self.discs)
        self._first_sink = len(self._lightness)  # the hole or the pockets come last
        self._at = np.hstack([discs, np.broadcast_to(fittings, (flicks, len(fittings)))])  # NaN once a disc has left
        self._velocity = np.zeros_like(self._at)
        self._velocity[:, 0] = flicked
        self._moving = self._velocity != 0

        self.seconds = np.zeros(flicks)
        self.end = discs.copy()  # where each disc stopped, or left the surface
        self.way = np.zeros(discs.shape, np.int8)  # how it left: an index into WAYS
        self.left_t = np.zeros(discs.shape)
        self.travel_mm = np.zeros(discs.shape)
        self.hit_directly = np.zeros(discs.shape, bool)  # by disc 0
        self.first_hit = np.full(flicks, NOBODY)
        self.banked = np.zeros(flicks, bool)  # disc 0 met a peg or the frame before it met any disc
        self.work = 0  # pairs of bodies looked at, which the time taken follows
        self.collisions: list[Collisions] = []
        self.legs: list[tuple[Movers, Array]] = []  # each step's movers and how long they slid, if `to_rest` keeps them

    def to_rest(self, keep_legs: bool = False) -> Self:
        with np.errstate(invalid="ignore", divide="ignore"):  # NaN and infinity stand for "never"
            for _ in range(MOST_STEPS):
                flick, disc = self._moving.nonzero()
                if not len(flick):
                    break
                self._step(self._movers(flick, disc), keep_legs)
        return self

    def _movers(self, flick: Array, disc: Array) -> Movers:
        velocity = self._velocity[flick, disc]
        speed = abs(velocity)
        return Movers(
            flick, disc, self.seconds[flick], self._at[flick, disc], velocity / speed, speed, self.slowing[flick]
        )

    def _step(self, movers: Movers, keep_legs: bool) -> None:
        """Take each flick to its next event."""
        flick, disc = movers.flick, movers.disc
        until_s, other = self._next_events(movers)
        self.work += len(flick) * self._at.shape[1]
        step_s = np.full(len(self.seconds), np.inf)
        np.minimum.at(step_s, flick, until_s)
        slid_s = step_s[flick]
        if keep_legs:
            self.legs.append((movers, slid_s))
        self._advance(movers, slid_s)

        due = (until_s == slid_s).nonzero()[0]
        flicks_due = flick[due]
        due = due[np.concatenate([[True], flicks_due[1:] != flicks_due[:-1]])]  # one event for each flick
        flick, disc, other = flick[due], disc[due], other[due]
        if (collides := (other >= 0) & (other < self._first_sink)).any():
            self._collide(flick[collides], disc[collides], other[collides])
        if (at_edge := other == _EDGE).any():
            self._meet_edge(flick[at_edge], disc[at_edge])
        if (sinks := other >= self._first_sink).any():
            self._sink(flick[sinks], disc[sinks])

    def _advance(self, movers: Movers, slid_s: Array) -> None:
        flick, disc = movers.flick, movers.disc
        speed = movers.speed - movers.slowing * slid_s
        slid_mm = (movers.speed + speed) / 2 * slid_s
        going = speed > 1e-3
        self.end[flick, disc] = self._at[flick, disc] = movers.at + movers.heading * slid_mm
        self._velocity[flick, disc] = movers.heading * (speed * going)
        self._moving[flick, disc] = going
        self.travel_mm[flick, disc] += slid_mm
        self.seconds[flick] = movers.t + slid_s

    def _next_events(self, movers: Movers) -> tuple[Array, Array]:
        """For each mover, the seconds until its next event, and the body that it is with or else its kind."""
        speed, slowing = movers.speed, movers.slowing
        # Every body as the mover sees it: the real part lies ahead, and the imaginary part to its right.
        seen = (self._at[movers.flick] - movers.at[:, None]) * movers.heading.conj()[:, None]
        reach_mm, moving = self._reach_mm[movers.disc], self._moving[movers.flick]
        half_chord_mm = np.sqrt(reach_mm**2 - seen.imag**2)
        ahead = seen.real > 0
        clear_mm = np.empty((len(speed), seen.shape[1] + 2))
        clear_mm[:, _STOP] = speed**2 / (2 * slowing)
        clear_mm[:, _EDGE] = self._to_edge_mm(movers)
        clear_mm[:, :_STOP] = np.where((half_chord_mm > 0) & ahead & ~moving, seen.real - half_chord_mm, np.inf)
        if isinstance(self.board, CrokinoleBoard):
            hole, half_mm = seen.real[:, -1], half_chord_mm[:, -1]
            slow_from_mm = np.maximum((speed**2 - DROP_SPEED_MM_S**2) / (2 * slowing), hole - half_mm).clip(0)
            clear_mm[:, self._first_sink] = np.where(slow_from_mm < hole + half_mm, slow_from_mm, np.inf)
        other = clear_mm.argmin(axis=1)
        run_mm = np.maximum(clear_mm[np.arange(len(other)), other], 0)
        until_s = (speed - np.sqrt(np.maximum(speed**2 - 2 * slowing * run_mm, 0))) / slowing
        other[other >= seen.shape[1]] -= clear_mm.shape[1]

        mover, body = (moving[:, : self.discs] & (np.arange(self.discs) > movers.disc[:, None])).nonzero()
        if len(mover):
            apart_s, meets = self._pairs_stay_apart_s(movers, mover, body)
            np.minimum.at(until_s, mover, apart_s)
            first = apart_s == until_s[mover]
            other[mover[first]] = np.where(meets, body, LOOK_AGAIN)[first]
        return until_s, other

    def _pairs_stay_apart_s(self, movers: Movers, mover: Array, body: Array) -> tuple[Array, Array]:
        """For pairs of moving discs: a time before which they can't meet, and whether they do meet then.

        The exact time is the root of a quartic. Their gap along any one axis is only a quadratic, and is never more
        than the true gap. The axis taken is the line of their centres where they would touch, or pass closest, if
        neither slowed. So a step or two closes in on a collision, and none is stepped over.
        """
        flick = movers.flick[mover]
        heading, reach_mm = movers.heading[mover], self._reach_mm[movers.disc[mover], body]
        others_velocity = self._velocity[flick, body]
        apart = self._at[flick, body] - movers.at[mover]
        velocity = others_velocity - heading * movers.speed[mover]
        acceleration = movers.slowing[mover] * (heading - others_velocity / abs(others_velocity))
        course = apart * velocity.conj()
        speed_squared = abs(velocity) ** 2
        overlap = np.sqrt(np.maximum(reach_mm**2 * speed_squared - course.imag**2, 0))
        axis = apart + velocity * np.fmax((-course.real - overlap) / speed_squared, 0)
        axis = axis.conj() / abs(axis)
        gap_mm, closing, braking = (apart * axis).real - reach_mm, -(velocity * axis).real, (acceleration * axis).real
        room_mm = np.maximum(gap_mm, TOUCH_MM / 2)
        apart_s = 2 * room_mm / (closing + np.sqrt(closing**2 - 2 * braking * room_mm))
        apart_s = np.where(apart_s > 0, apart_s, np.inf)
        missed_by_mm = abs(apart + (velocity + acceleration * apart_s / 2) * apart_s) - reach_mm
        return apart_s, missed_by_mm < TOUCH_MM

    def _to_edge_mm(self, movers: Movers) -> Array:
        """How far each mover can slide before it leaves crokinole's surface, or meets carrom's frame."""
        if isinstance(self.board, CrokinoleBoard):
            return to_circle_mm(movers, self.board.edge_mm)
        limit_mm = self._frame_limit_mm(movers.disc)[:, None]
        at, heading = movers.at.view(float).reshape(-1, 2), movers.heading.view(float).reshape(-1, 2)
        across_mm = np.where(heading == 0, np.inf, (np.copysign(limit_mm, heading) - at) / heading)
        return np.minimum(across_mm[:, 0], across_mm[:, 1])

    def _frame_limit_mm(self, disc: Array) -> Array:
        assert isinstance(self.board, CarromBoard)
        return self.board.edge_mm - np.where(disc == 0, self.board.striker_radius_mm, self.board.disc_radius_mm)

    def _collide(self, flick: Array, disc: Array, body: Array) -> None:
        at, velocity, others_velocity = self._at[flick, disc], self._velocity[flick, disc], self._velocity[flick, body]
        normal = self._at[flick, body] - at
        normal /= abs(normal)
        approach = (velocity - others_velocity) * normal.conj()
        is_disc, closing = body < self.discs, np.maximum(approach.real, 0)
        parting = np.where(is_disc, self.disc_bounce[flick], self.peg_bounce[flick]) * closing
        lightness, others_lightness = self._lightness[disc], self._lightness[body]
        impulse = (closing + np.maximum(parting, PARTING_MM_S)) / (lightness + others_lightness)
        impulse = impulse * normal * (1 + 1j * self.throw[flick] * approach.imag / np.maximum(abs(approach), 1e-9))
        self._velocity[flick, disc] = velocity - impulse * lightness
        self._velocity[flick, body] = others_velocity + impulse * others_lightness
        self._moving[flick, disc], self._moving[flick, body] = self._velocity[flick, disc] != 0, is_disc

        untouched = self.first_hit[flick] == NOBODY
        self.banked[flick[untouched & ~is_disc]] = True
        self.first_hit[flick[untouched & is_disc]] = body[untouched & is_disc]
        direct = is_disc & ((disc == 0) | (body == 0))
        self.hit_directly[flick[direct], (disc + body)[direct]] = True
        forward = ((velocity + others_velocity) * normal.conj()).real >= 0
        where = at + normal * (self._reach_mm[disc, body] - self.board.disc_radius_mm)
        facts = flick, self.seconds[flick], np.where(forward, disc, body), np.where(forward, body, disc), where
        self.collisions.append(Collisions(*(fact[is_disc] for fact in facts)))

    def _meet_edge(self, flick: Array, disc: Array) -> None:
        if isinstance(self.board, CrokinoleBoard):
            self._leave(flick, disc, Way.DITCH)
            return
        wall = self._wall(flick, disc)
        outward = (self._velocity[flick, disc] * wall.conj()).real
        self._velocity[flick, disc] -= (1 + self.frame_bounce[flick]) * outward * wall
        self.banked[flick[self.first_hit[flick] == NOBODY]] = True

    def _wall(self, flick: Array, disc: Array) -> Array:
        """The direction from the centre to the side of the frame that each of these discs has run into."""
        at, velocity = self._at[flick, disc], self._velocity[flick, disc]
        x_way, y_way = np.sign(velocity.real), np.sign(velocity.imag)
        return np.where(at.real * x_way > at.imag * y_way, x_way, 1j * y_way)

    def _sink(self, flick: Array, disc: Array) -> None:
        if isinstance(self.board, CrokinoleBoard):
            self._at[flick, -1] = np.nan  # the hole takes one disc
        self._leave(flick, disc, Way.HOLE if isinstance(self.board, CrokinoleBoard) else Way.POCKET)

    def _leave(self, flick: Array, disc: Array, way: Way) -> None:
        self.way[flick, disc], self.left_t[flick, disc] = WAYS.index(way), self.seconds[flick]
        self._at[flick, disc], self._velocity[flick, disc], self._moving[flick, disc] = np.nan, 0, False


def surface_rows(surfaces: Sequence[Surface]) -> Array:
    """An array of shape (surfaces, fields), for flicks that each have a surface of their own."""
    return np.array([[getattr(surface, name) for name in SURFACE_FIELDS] for surface in surfaces], float)


def to_circle_mm(movers: Movers, radius_mm: ArrayLike) -> Array:
    """How far each mover can slide before it leaves a circle round the board's centre."""
    centre = -movers.at * movers.heading.conj()
    return np.fmax(centre.real + np.sqrt(np.square(radius_mm) - centre.imag**2), 0)


def _bodies(board: Board, discs: int) -> tuple[Array, Array, Array]:
    """The places of the pegs and the hole, or of the pockets; how near each disc's centre must come to each body's
    to meet it, of shape (discs, bodies); and one over the mass of each disc and peg."""
    radii_mm, lightness = np.full(discs, board.disc_radius_mm), np.ones(discs)
    pegs: tuple[Point, ...]
    if isinstance(board, CarromBoard):
        radii_mm[0], lightness[0] = board.striker_radius_mm, 1 / STRIKER_MASS
        pegs, sinks, sink_mm = (), board.pockets_mm, board.pocket_radius_mm
    else:
        pegs, sinks, sink_mm = board.pegs_mm, ((0.0, 0.0),), DROP_REACH_MM
    solid_mm = radii_mm[:, None] + np.concatenate([radii_mm, np.full(len(pegs), PEG_RADIUS_MM)])
    return (
        np.array([complex(*at_mm) for at_mm in (*pegs, *sinks)]),
        np.hstack([solid_mm, np.full((discs, len(sinks)), sink_mm)]),
        np.concatenate([lightness, np.zeros(len(pegs))]),
    )
