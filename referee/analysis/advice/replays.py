"""Replays a match's own shots through the physics: to measure how its board plays, and to see if the physics holds.

A shot's flick is known only roughly, so it is fitted too, within what its path allows. A *miss* is how far the physics
leaves a disc from where the camera saw it end, in units of what uneven wax and the camera's errors would explain.

Each collision multiplies the errors of the last, so a millimetre in a disc's place can change all that follows a second
one. A shot is therefore also reproduced if its *opening* is: the right disc is hit first, and both discs run as they
were seen to until they stop or hit another. That is the part of a shot on which the advice rests.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from referee.analysis.physics.records import places_of
from referee.analysis.physics.slides import NOBODY, SURFACE_FIELDS, WAYS, Array, Slides, surface_rows
from referee.analysis.physics.surface import Surface
from referee.analysis.physics.vectors import place, unit
from referee.analysis.shots.motion import measured_slowing_mm_s2, path_of
from referee.analysis.shots.turns import Turn
from referee.model.board import Disc
from referee.model.observed import Shot, Way

MOST_CONTACTS = 8  # a shot with more says little about the board, and is slow to replay
MOST_SHOTS, FEWEST_SHOTS = 32, 4  # replayed to measure a board
LEAST_REPRODUCED = 0.6  # the share of them that must come out as they did, for the physics to be trusted
# One unit of miss, along a disc's last run and across it: so many mm, and so much of the length of its path.
ALONG_MM, ALONG_SHARE, ACROSS_MM, ACROSS_SHARE = 5.0, 0.1, 4.0, 0.03
UNSEEN_RUN_MM = 100.0  # a disc that left the surface was last seen some way short of where it did
WRONG_FATE = 4.0  # the miss for a disc that left when it stayed, or the reverse
CLOSE_ENOUGH = 2.0  # the root mean square miss of a shot that is reproduced
FURTHEST_FLICK = 3.0  # standard errors from the measured one; an opening alone says too little to overrule that
LATE_WEIGHT = 0.3  # in the fit, of an ending that a second collision decided
# How boards differ from the default, as standard deviations. The slowing is measured from the paths instead.
SURFACE_SPREAD = {"disc_bounce": 0.08, "peg_bounce": 0.12, "frame_bounce": 0.08, "throw": 0.05}
LEAST_ERROR = 0.25  # of that spread stays, however many shots agree, since real discs spin
SLOWING_ERROR = 0.08  # a share: wax is uneven
SEARCH_FLICKS = 96


@dataclass(frozen=True)
class Table:
    """How one match's board plays."""

    surface: Surface
    errors: tuple[float, ...]  # what is left unknown of each of the surface's fields, as a standard deviation
    replayed: int
    reproduced: int

    @property
    def is_trusted(self) -> bool:
        return self.reproduced >= LEAST_REPRODUCED * self.replayed


def measure_table(turns: Sequence[Turn]) -> Table | None:
    """None if too few shots were followed to measure it."""
    slowing = measured_slowing_mm_s2(turn.seen for turn in turns if turn.seen)
    if slowing is None:
        return None
    surface = Surface(slowing)
    # A shot that hit nothing would be reproduced by any physics.
    telling = [
        turn
        for turn in turns
        if turn.seen and 0 < len(turn.seen.contacts) <= MOST_CONTACTS and can_be_replayed(turn, surface)
    ]
    if len(telling) < FEWEST_SHOTS:
        return None
    replays = _Replays(telling[:: 1 + (len(telling) - 1) // MOST_SHOTS][:MOST_SHOTS], surface)
    for width in (1.5, 0.8, 0.4):
        replays.search_flicks(width)
        for _ in range(2):
            replays.refine(fit_surface=True)
    for width in (1.5, 0.4):
        replays.search_flicks(width)
        replays.refine(fit_surface=False)
    errors = SLOWING_ERROR * slowing, *np.maximum(replays.surface_errors, LEAST_ERROR * replays.spread)[1:].tolist()
    # Discs that leave the board, or run into others, would pass under a wrong slowing or bounce. Those that stop don't.
    reproduced, stops = replays.reproduced(), replays.opens_with_a_stop()
    counted = reproduced[stops] if stops.sum() >= FEWEST_SHOTS else reproduced
    return Table(Surface(*replays.surface.tolist()), errors, len(counted), int(counted.sum()))


def replayed_velocity(turn: Turn, surface: Surface) -> complex | None:
    """The flick, near the measured one, with which the physics does what this shot did. None if none is found."""
    if not can_be_replayed(turn, surface):
        return None
    replays = _Replays([turn] * 6, surface)  # each copy searches for itself
    for width in (1.5, 0.8, 0.4, 0.15):
        replays.search_flicks(width)
        replays.refine(fit_surface=False)
    costs = np.where(replays.reproduced(), replays.costs, np.inf)
    return complex(replays.velocities(replays.flicks[:, None])[costs.argmin(), 0]) if costs.min() < np.inf else None


def can_be_replayed(turn: Turn, surface: Surface) -> bool:
    if turn.seen is None or turn.launch is None or turn.shot.unsure:
        return False
    return bool(turn.launch.speed_mm_s(surface.slowing_mm_s2))


class _Misses(NamedTuple):
    """Each has shape (shots, tries, discs)."""

    end: Array  # the miss where a disc ended, as along + i across
    wrong: Array  # whether its fate is wrong
    moved: Array  # whether it moved, in either account
    waypoint: Array  # the miss where it was last seen before a second collision, as x + iy; 0 if it had none
    first_hit: Array  # the first disc that was hit, of shape (shots, tries)


class _Replays:
    """`flicks` has shape (shots, 2): how far each fitted heading and speed is from the measured one, in its errors."""

    def __init__(self, turns: Sequence[Turn], surface: Surface) -> None:
        shots = [turn.seen for turn in turns if turn.seen]
        launches = [turn.launch for turn in turns if turn.launch]
        self.board, self.rng = turns[0].before.board, np.random.default_rng(0)
        self.surface = self.usual_surface = surface_rows([surface])[0]
        self.spread = self.surface_errors = np.array([SURFACE_SPREAD.get(name, 0) for name in SURFACE_FIELDS])
        self.places = places_of([place(shot.disc) for shot in shots], [shot.before for shot in shots])
        self.measured = np.array([each.heading * (each.speed_mm_s(surface.slowing_mm_s2) or 0) for each in launches])
        self.errors = np.array([(each.heading_error_rad, each.speed_error) for each in launches])
        endings = np.full((*self.places.shape, 5), np.nan, complex)
        for row, shot in zip(endings, shots, strict=True):
            row[: 1 + len(shot.before)] = [_ending(shot, disc) for disc in (shot.disc, *shot.before)]
        self.end, self.heading, way, along_mm, across_mm = np.moveaxis(endings[:, None], -1, 0)  # (shots, 1, discs)
        self.way, self.along_mm, self.across_mm = way.real, along_mm.real, across_mm.real
        self.first_hit = np.array([_first_hit(shot) for shot in shots])
        self.waypoint = np.full(self.places.shape, np.nan, complex)
        self.is_late = np.zeros(self.places.shape, bool)  # a second collision decided where this disc ended
        for number, shot in enumerate(shots):
            for column, disc in enumerate((shot.disc, *shot.before)):
                self.is_late[number, column], self.waypoint[number, column] = _opening(shot, disc)
        self.flicks, self.costs = np.zeros((len(shots), 2)), np.zeros(len(shots))

    def velocities(self, flicks: Array) -> Array:
        """From shape (shots, tries, 2) to (shots, tries)."""
        changes = flicks * self.errors[:, None]
        return self.measured[:, None] * np.exp(changes[..., 1] + 1j * changes[..., 0])

    def misses(self, flicks: Array, surfaces: Array) -> _Misses:
        """`surfaces` has a row for each try, or is one row for all."""
        shots, tries = flicks.shape[:2]
        rows = np.broadcast_to(surfaces, (shots, tries, len(self.surface))).reshape(shots * tries, -1)
        slides = Slides(self.board, self.places.repeat(tries, 0), self.velocities(flicks).ravel(), rows)
        slides.to_rest(keep_legs=True)
        end, way, travel_mm = (each.reshape(shots, tries, -1) for each in (slides.end, slides.way, slides.travel_mm))
        off_mm, known = (end - self.end) * self.heading.conj(), ~np.isnan(self.way)
        miss = np.nan_to_num(off_mm.real / self.along_mm + 1j * (off_mm.imag / self.across_mm))
        moved = (travel_mm > ALONG_MM) | (abs(self.end - self.places[:, None]) > ALONG_MM)
        passes_mm = _nearest_offsets_mm(slides, self.waypoint.repeat(tries, 0)).reshape(shots, tries, -1)
        unit_mm = ACROSS_MM + ACROSS_SHARE * np.nan_to_num(abs(self.waypoint - self.places))
        waypoint = np.where(np.isnan(passes_mm), 0, passes_mm) / unit_mm[:, None]
        return _Misses(miss, known & (way != self.way), known & moved, waypoint, slides.first_hit.reshape(shots, tries))

    def search_flicks(self, width: float) -> None:
        """Try flicks at random round each fitted one, and keep the best. This finds which discs are hit."""
        steps = self.rng.normal(0, width, (len(self.flicks), SEARCH_FLICKS, 2))
        steps[:, 0] = 0
        self._keep_best(self.flicks[:, None] + steps)

    def refine(self, fit_surface: bool) -> None:
        """One Gauss-Newton step for every flick, and for the surface that they share. Large misses count for little."""
        fitted = self.spread.nonzero()[0] if fit_surface else np.zeros(0, int)
        shots, nudge = len(self.flicks), 0.02
        nudges = nudge * np.eye(3 + len(fitted))[:, 1:]  # the first try is not nudged
        surfaces = np.tile(self.surface, (len(nudges), 1))
        surfaces[:, fitted] += nudges[:, 2:] * self.spread[fitted]
        miss, wrong, weights = self._terms(self.misses(self.flicks[:, None] + nudges[:, :2], surfaces))
        slopes = (miss[:, 1:] - miss[:, :1]) / nudge  # (shots, unknowns, terms)
        smooth = (abs(slopes) < 50).all(axis=1) & ~wrong.any(axis=1)  # no nudge changed what this disc hits
        weighted = slopes.conj() * (weights[:, 0] * smooth / (1 + abs(miss[:, 0]) ** 2 / 2))[:, None]
        curvature, gradient = (weighted @ slopes.transpose(0, 2, 1)).real, (weighted * miss[:, :1]).real.sum(axis=2)

        # Every unknown is in units of its own spread, so what was known beforehand adds 1 to its curvature.
        offsets = (self.surface - self.usual_surface)[fitted] / self.spread[fitted]
        whole, pull = np.eye(2 * shots + len(fitted)), np.concatenate([self.flicks.ravel(), offsets])
        for shot in range(shots):
            unknowns = np.r_[2 * shot, 2 * shot + 1, 2 * shots : len(pull)]
            whole[np.ix_(unknowns, unknowns)] += curvature[shot]
            pull[unknowns] += gradient[shot]
        step = -np.linalg.solve(whole, pull).clip(-1, 1)
        self.surface, self.surface_errors = self.surface.copy(), self.spread.copy()
        self.surface_errors[fitted] *= np.sqrt(np.linalg.inv(whole).diagonal()[2 * shots :])
        self.surface[fitted] = (self.surface[fitted] + step[2 * shots :] * self.spread[fitted]).clip(0, 1)
        self._keep_best(self.flicks[:, None] + step[: 2 * shots].reshape(-1, 1, 2) * np.array([0, 0.5, 1])[:, None])

    def reproduced(self) -> Array:
        """For each shot, whether the whole of it or its opening comes out as it did."""
        end, wrong, moved, waypoint, first_hit = (
            each[:, 0] for each in self.misses(self.flicks[:, None], self.surface)
        )
        columns = np.arange(end.shape[1])
        opens = (columns == 0) | (columns == self.first_hit[:, None])
        ends_early, passes = opens & ~self.is_late, ~np.isnan(self.waypoint)
        opening = _is_close(np.where(passes, waypoint, end), passes | (ends_early & moved), wrong & ends_early)
        opening &= (first_hit == self.first_hit) & self.is_late.any(axis=1)
        opening &= (abs(self.flicks) <= FURTHEST_FLICK).all(axis=1)
        return _is_close(end, moved, wrong) | opening

    def opens_with_a_stop(self) -> Array:
        """For each shot, whether a disc was seen to slide to a stop with no second collision."""
        stopped = (self.way[:, 0] == WAYS.index(None)) & (abs(self.end[:, 0] - self.places) > ALONG_MM)
        return (stopped & ~self.is_late).any(axis=1)

    def _terms(self, misses: _Misses) -> tuple[Array, Array, Array]:
        """What the fit sums: the misses of the endings and then the waypoints, the wrong fates, and the weights."""
        weights = np.where(self.is_late, LATE_WEIGHT, 1.0)[:, None]
        return (
            np.concatenate([misses.end, misses.waypoint], axis=2),
            np.concatenate([misses.wrong, np.zeros_like(misses.wrong)], axis=2),
            np.concatenate([weights, np.ones_like(weights)], axis=2),
        )

    def _keep_best(self, flicks: Array) -> None:
        miss, wrong, weights = self._terms(self.misses(flicks, self.surface))
        costs = (weights * (np.log1p(abs(miss) ** 2 / 2) + WRONG_FATE * wrong)).sum(axis=2)
        costs += (flicks**2).sum(axis=2) / 2
        self.flicks, self.costs = flicks[np.arange(len(flicks)), costs.argmin(axis=1)], costs.min(axis=1)


def _is_close(misses: Array, counted: Array, wrong: Array) -> Array:
    """For each shot. The arguments have shape (shots, discs)."""
    squares = (np.minimum(abs(misses), WRONG_FATE) ** 2 * counted).sum(axis=1)
    return ~wrong.any(axis=1) & (squares <= CLOSE_ENOUGH**2 * counted.sum(axis=1))


def _nearest_offsets_mm(slides: Slides, places: Array) -> Array:
    """From each of `places`, of shape (flicks, discs), to the nearest point of that disc's path. NaN stays NaN."""
    offsets = slides.end - places
    for movers, slid_s in slides.legs:
        at = movers.flick, movers.disc
        slid_mm = (movers.speed - movers.slowing * slid_s / 2) * slid_s
        along_mm = ((places[at] - movers.at) * movers.heading.conj()).real.clip(0, slid_mm)
        offset = movers.at + movers.heading * along_mm - places[at]
        offsets[at] = np.where(abs(offset) < abs(offsets[at]), offset, offsets[at])
    return offsets


def _first_hit(shot: Shot) -> int:
    """The first disc that was struck, counting those on the board from 1."""
    struck = next((contact.on for contact in shot.contacts if contact.by == shot.disc.id), None)
    return next((column for column, disc in enumerate(shot.before, 1) if disc.id == struck), NOBODY)


def _opening(shot: Shot, disc: Disc) -> tuple[bool, complex]:
    """Whether a collision after the first involved this disc; and if it was in the first too, its *waypoint*.

    That is where it was last seen before its second collision. It is NaN for any other disc.
    """
    first = next((contact for contact in shot.contacts if contact.by == shot.disc.id), None)
    later = (contact.t for contact in shot.contacts if contact is not first and disc.id in (contact.by, contact.on))
    second_t = min(later, default=inf)
    if first is None or second_t == inf or disc.id not in (first.by, first.on):
        return second_t < inf, np.nan
    return True, next((at for t, at in reversed(path_of(shot, disc.id)) if t < second_t), np.nan)


def _ending(shot: Shot, disc: Disc) -> tuple[complex, complex, float, float, float]:
    """Where a disc ended, its last heading, how it left (an index into WAYS), and its units of miss in mm.

    They are NaN for a disc that a hand took, or that was hidden.
    """
    path = [place(disc), *(at for _, at in path_of(shot, disc.id))]
    way = next((exit_.way for exit_ in shot.exits if exit_.disc == disc.id), None)
    rest = next((place(each) for each in shot.after if each.id == disc.id and each.seen), None)
    if way is None and rest is None:
        return np.nan, np.nan, np.nan, np.nan, np.nan
    end = 0j if way is Way.HOLE else path[-1] if way or rest is None else rest
    length_mm = sum(abs(to - from_) for from_, to in pairwise([*path, end]))
    # The run on which it was last seen gives the heading, so a disc that ends off that line counts as wide, not long.
    runs = (last - at for last in (path[-1], end) for at in reversed(path))
    heading = next((unit(run) for run in runs if abs(run) > 5 * ALONG_MM), None)
    along_mm = ALONG_MM + ALONG_SHARE * length_mm + (UNSEEN_RUN_MM if way else 0)
    across_mm = ACROSS_MM + ACROSS_SHARE * (length_mm + (UNSEEN_RUN_MM if way else 0))
    return end, heading or 1, WAYS.index(way), along_mm, across_mm if heading else along_mm
