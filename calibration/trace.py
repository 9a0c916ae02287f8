"""Looks for a board's lines and edges where a view expects them, to a fraction of a pixel."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import cv2
import numpy as np

from calibration.camera import Array
from calibration.picture import Picture
from calibration.plane import View, across, directions, px_per_mm

FINEST_MM = 1.0  # lines are traced in a copy of the picture with about one pixel to this
WIDEST_LINE_MM = 8.0  # anything broader is a disc, a shadow or a ditch
LEAST_REACH_PX = 3.0  # a search must have room to miss, or finding something would prove nothing
FAINTEST = 1.0  # grey levels: less contrast than this is the rounding of a flat area
LEAST_STEP = 1.0  # grey levels a millimetre, for an edge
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
        reach = np.clip(reach_mm * self.comb.px_per_mm / self.shrink, LEAST_REACH_PX, 40)
        half = int(reach.max()) + 2 * self.margin
        self.offsets = np.arange(-half, half + 1)
        self.in_reach = np.abs(self.offsets) <= reach[:, None]
        room = self.comb.outwards * self.margin * self.shrink
        self.in_view = picture.holds(self.comb.at_px + room) & picture.holds(self.comb.at_px - room)
        colours = picture.sample(self.comb.grid_px(half, self.shrink, STATION_PX), self.shrink)
        self.colours = cv2.resize(colours, (len(self.offsets), len(reach)), interpolation=cv2.INTER_AREA)

    def line(self, index: int, ink: Array) -> Sightings:
        """The strongest thin line, at each station, that differs from its ground in the direction `ink`."""
        return self._peaks(index, self.ridges(ink))

    def edge(self, index: int) -> Sightings:
        """The strongest step at each station that changes colour as the middle of most stations does."""
        steps = np.gradient(self.colours, axis=1)
        change = unit(np.median(steps[:, len(self.offsets) // 2], axis=0))
        return self._peaks(index, np.maximum(steps @ change, 0))

    def ridges(self, ink: Array) -> Array:
        return ridges(self.colours @ ink.astype(np.float32), 2 * self.margin + 1)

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


def first_step(colours: Array, in_view: Array, step_mm: float) -> float:
    """How far along these rows the colour first changes plainly in most of them, or NaN."""
    if in_view.any(axis=1).mean() < 0.25:
        return np.nan
    steps = np.linalg.norm(np.gradient(colours, step_mm, axis=1), axis=-1) * in_view
    steps = cv2.GaussianBlur(np.median(steps[in_view.any(axis=1)], axis=0), (1, 7), 1.5).ravel()
    inner = steps[1:-1]
    peaks = (inner > steps[:-2]) & (inner >= steps[2:]) & (inner > max(steps.min() + LEAST_STEP, steps.max() / 2))
    return float((peaks.argmax() + 1) * step_mm) if peaks.any() else np.nan


def unit(vector: Array) -> Array:
    return vector / (np.linalg.norm(vector) + 1e-9)


def ink_of(lines: Sequence[Profiles]) -> Array:
    """The direction in colour from the ground to the lines that run down the middle of these profiles."""
    contrasts = []
    for profiles in lines:
        middle, margin = len(profiles.offsets) // 2, profiles.margin
        ground = profiles.colours[:, [middle - margin, middle + margin]].mean(axis=1)
        contrasts.append((profiles.colours[:, middle] - ground)[profiles.in_view])
    everywhere = np.concatenate(contrasts)
    return unit(np.median(everywhere, axis=0)) if len(everywhere) else np.zeros(3)
