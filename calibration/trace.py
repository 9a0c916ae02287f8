"""Looks for a board's lines and edges where a view expects them, to a fraction of a pixel."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.picture import Picture
from calibration.plane import View, across, directions, px_per_mm

FINEST_MM = 1.0  # lines are traced in a copy of the picture with about one pixel to this
WIDEST_LINE_MM = 8.0  # anything broader is a disc, a shadow or a ditch
PROOF_REACH_MM = 12.0  # a search must have room to miss, or finding a line would prove nothing
HIT_PX = 1.5
LEAST_SCALE = 0.5  # pixels to the millimetre: where there are fewer, a search still reaches as many pixels as at this
FAINTEST = 1.0  # grey levels: less contrast than this is the rounding of a flat area
LEAST_STEP = 1.0  # grey levels a millimetre, for an edge
STEP_DOUBT = 0.3
STATION_PX = 7  # each sample averages this much of a line's length, against noise and grain
SIDES = directions(np.arange(4) * np.pi / 2).round()
DIAGONALS = directions(np.pi / 4 + np.arange(4) * np.pi / 2)


@dataclass(frozen=True)
class Curve:
    """Stations along a line of the board: a circle about the centre, or straight lines that far from it."""

    size_mm: float
    points_mm: Array
    normals: Array
    circular: bool

    @classmethod
    def ring(cls, radius_mm: float, count: int) -> Self:
        normals = directions((np.arange(count) + 0.5) * 2 * np.pi / count)
        return cls(radius_mm, radius_mm * normals, normals, True)

    @classmethod
    def square(cls, half_mm: float, half_length_mm: float, count: int) -> Self:
        """The middle of each side of a square, with `count` stations a side."""
        normals = np.repeat(SIDES, count, axis=0)
        along = np.tile(np.linspace(-half_length_mm, half_length_mm, count), 4)[:, None]
        return cls(half_mm, half_mm * normals + along * across(normals), normals, False)

    @classmethod
    def diagonals(cls, from_mm: float, to_mm: float, count: int) -> Self:
        outwards = np.repeat(DIAGONALS, count, axis=0)
        return cls(0.0, np.tile(np.linspace(from_mm, to_mm, count), 4)[:, None] * outwards, across(outwards), False)

    def side(self, index: int) -> Self:
        """One side of a square."""
        return replace(self, points_mm=np.split(self.points_mm, 4)[index], normals=np.split(self.normals, 4)[index])

    def sighted(self, index: int, points_px: Array, px_per_mm: Array, weight: Array) -> "Sightings":
        """The curve as seen at these points, one for each station."""
        return Sightings(points_px, np.full(len(weight), index), self.normals * (not self.circular), px_per_mm, weight)


@dataclass(frozen=True)
class Sightings:
    """Points of the picture that lie on curves of the board. Each array has a row for each point."""

    px: Array
    curve: Array  # which curve, as an index into a list of sizes
    normals: Array  # of a straight curve; zero on a circle
    px_per_mm: Array  # across the curve
    weight: Array  # 0 where nothing was seen, up to 1 where the curve is plain

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def misses_px(self, view: View, sizes_mm: Array) -> Array:
        """How far outside its curve each point lies."""
        x, y = view.to_mm(self.px).T
        nx, ny = self.normals.T
        level = np.where((nx == 0) & (ny == 0), np.hypot(x, y), x * nx + y * ny)
        return (level - sizes_mm[self.curve]) * self.px_per_mm


NOTHING_SEEN = Sightings(np.empty((0, 2)), np.empty(0, int), np.empty((0, 2)), np.empty(0), np.empty(0))


class Comb:
    """Where a curve's stations are in the picture, each with a tooth across the curve along which to look."""

    def __init__(self, view: View, curve: Curve) -> None:
        self.curve, self.at_px = curve, view.to_px(curve.points_mm)
        along = view.to_px(curve.points_mm + 0.1 * across(curve.normals)) - self.at_px
        self.outwards = -across(along) / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-12)
        step = view.to_px(curve.points_mm + curve.normals) - self.at_px
        self.px_per_mm = np.maximum((step * self.outwards).sum(axis=1), 1e-3)

    def grid_px(self, half: int, step_px: float, width: int) -> Array:
        """Places to sample: `width` rows for each station, each of them `half` steps to either side of the curve."""
        outwards = step_px * self.outwards[:, None]
        starts = (self.at_px[:, None] + across(outwards) * (np.arange(width) - width // 2)[:, None]).astype(np.float32)
        teeth = (outwards * np.arange(-half, half + 1)[:, None]).astype(np.float32)
        pairs = starts.view(np.complex64) + teeth.view(np.complex64)[:, None, :, 0]  # NumPy is slow along a short axis
        return pairs.view(np.float32).reshape(-1, 2 * half + 1, 2)

    def sighted(self, index: int, offsets: Array, step_px: float, weight: Array) -> Sightings:
        """The curve as seen this many steps outside each station. Its misses are then in steps too."""
        points_px = self.at_px + self.outwards * offsets[:, None] * step_px
        return self.curve.sighted(index, points_px, self.px_per_mm / step_px, weight)


class Profiles:
    """The picture's colours across a curve, at each of its stations."""

    def __init__(self, picture: Picture, view: View, curve: Curve, reach_mm: float) -> None:
        scale = px_per_mm(view)[0]
        self.comb, self.shrink = Comb(view, curve), picture.shrink_for(FINEST_MM * scale)
        self.margin = int(np.clip(WIDEST_LINE_MM * scale / self.shrink / 2, 2, 8)) + 1
        reach = np.clip(reach_mm * np.maximum(self.comb.px_per_mm / self.shrink, LEAST_SCALE), 2.5, 40)
        half = int(reach.max()) + 2 * self.margin
        self.offsets = np.arange(-half, half + 1)
        self.in_reach = np.abs(self.offsets) <= reach[:, None]
        room = self.comb.outwards * self.margin * self.shrink
        self.in_view = picture.holds(self.comb.at_px + room) & picture.holds(self.comb.at_px - room)
        colours = picture.sample(self.comb.grid_px(half, self.shrink, STATION_PX), self.shrink)
        self.colours = cv2.resize(colours, (len(self.offsets), len(reach)), interpolation=cv2.INTER_AREA)

    def line(self, index: int, ink: Array) -> Sightings:
        """The strongest thin line, at each station, that differs from its ground in the direction `ink`."""
        return self._peaks(index, self.lines(ink))

    def edge(self, index: int) -> Sightings:
        """The strongest step at each station that changes colour as the middle of most stations does."""
        steps = np.gradient(self.colours, axis=1)
        change = unit(np.median(steps[:, len(self.offsets) // 2], axis=0))
        return self._peaks(index, np.maximum(steps @ change, 0))

    def proof(self, ink: Array) -> float:
        """At what share of the stations, beyond chance, the plainest line about is just where it should be."""
        seen = self.line(0, ink)
        hits = (seen.weight > 0) & (np.linalg.norm(seen.px - self.comb.at_px, axis=1) < HIT_PX * self.shrink)
        chance = 2 * HIT_PX / self.in_reach.sum(axis=1)
        say = self.comb.px_per_mm / self.comb.px_per_mm.mean()  # where it is foreshortened, a line proves little
        beyond = say @ ((hits - chance * (seen.weight > 0)) / (1 - chance))
        return float(beyond / (say @ np.where(self.in_view, 1, 0.3)))  # out of view is less than a miss

    def lines(self, ink: Array) -> Array:
        """How strong a line each sample is. Print has the same ground on both sides, where an edge's shadow has not."""
        return np.maximum(self.ridges(ink) - STEP_DOUBT * self._steps, 0)

    @cached_property
    def _steps(self) -> Array:
        inside, outside = (np.roll(self.colours, side * self.margin, axis=1) for side in (1, -1))
        return np.sqrt(cv2.transform((outside - inside) ** 2, np.ones((1, 3))))

    def ridges(self, ink: Array) -> Array:
        return ridges(self.colours @ ink.astype(np.float32), 2 * self.margin + 1)

    def widths_px(self, strength: Array) -> Array:
        """How wide the peak in the middle of each row is, at half of its height."""
        middle = strength[:, len(self.offsets) // 2 + np.arange(-self.margin, self.margin + 1)]
        return np.clip(2 * middle / (middle.max(axis=1, keepdims=True) + 1e-6) - 0.5, 0, 1).sum(axis=1)

    def _peaks(self, index: int, strength: Array) -> Sightings:
        smooth = cv2.GaussianBlur(strength.astype(np.float32), (5, 1), 0.8)
        best = np.where(self.in_reach, smooth, -1).argmax(axis=1)
        window = best[:, None] + np.arange(-self.margin, self.margin + 1)
        around = np.take_along_axis(smooth, window, axis=1)
        peak = around[:, self.margin]
        # The middle of the peak's upper part is steadier than its top, which on a wide line is flat.
        mass = np.maximum(around - 0.4 * peak[:, None], 0)
        for side in (mass[:, self.margin :], mass[:, self.margin :: -1]):
            side *= np.logical_and.accumulate(side > 0, axis=1)
        offset = (mass * self.offsets[window]).sum(axis=1) / (mass.sum(axis=1) + 1e-9)
        seen = self.in_view & (peak > FAINTEST) & (peak >= around[:, [self.margin - 1, self.margin + 1]].max(axis=1))
        usual = np.median(peak[seen]) if seen.any() else 1.0
        return self.comb.sighted(index, offset, self.shrink, seen * np.minimum(peak / usual, 1))


def ridges(rows: Array, widest: int) -> Array:
    """How far each value stands above both of its sides, along the rows. A mere step scores nothing."""
    return cv2.morphologyEx(rows, cv2.MORPH_TOPHAT, np.ones((1, widest), np.uint8))


def likeliest_step(
    picture: Picture,
    view: View,
    starts_mm: Array,
    ways: Array,
    expected_mm: float,
    spread_mm: float,
    least_mm: float = 0,
) -> float:
    """How far along these rays the colour changes on most of them, given about where it should; or NaN."""
    step_mm = 0.5
    far_mm = np.arange(max(expected_mm - 3 * spread_mm, least_mm), expected_mm + 3 * spread_mm, step_mm)
    colours, in_view = picture.on_board(view, starts_mm[..., None, :] + ways[..., None, :] * far_mm[:, None], 1.0)
    shown = in_view.any(axis=1)
    if shown.mean() < 0.25:
        return np.nan
    colours = cv2.GaussianBlur(colours, (7, 1), 1.5)
    steps = np.median((np.linalg.norm(np.gradient(colours, step_mm, axis=1), axis=-1) * in_view)[shown], axis=0)
    steps -= np.quantile(steps[steps > 0], 0.25) if steps.any() else 0
    peaks = 1 + np.flatnonzero((steps[1:-1] > steps[:-2]) & (steps[1:-1] >= steps[2:]) & (steps[1:-1] > LEAST_STEP))
    if not len(peaks):
        return np.nan
    # The surface is plain up to its edge, so a step counts for less beyond another.
    before = np.maximum.accumulate(np.concatenate([[0.0], steps[peaks]]))[:-1]
    likelihood = (
        steps[peaks] ** 2
        / (steps[peaks] + 1.5 * before)
        * np.exp(-(((far_mm[peaks] - expected_mm) / spread_mm) ** 2) / 2)
    )
    return float(far_mm[peaks[likelihood.argmax()]])


def unit(vector: Array) -> Array:
    return vector / (np.linalg.norm(vector) + 1e-9)


def ink_of(lines: Sequence[Profiles], rough: Array) -> Array:
    """The direction in colour from the ground to the lines that run down the middle of these profiles.

    It is read where they show best, by a `rough` ink.
    """
    contrasts = []
    for profiles in lines:
        middle, margin = len(profiles.offsets) // 2, profiles.margin
        ground = profiles.colours[:, [middle - margin, middle + margin]].mean(axis=1)
        contrasts.append((profiles.colours[:, middle] - ground)[profiles.in_view])
    everywhere = np.concatenate(contrasts)
    plainest = everywhere[np.argsort(everywhere @ rough)[len(everywhere) // 2 :]]
    return unit(np.median(plainest, axis=0)) if len(plainest) else rough
