"""Finds a line that is known only roughly: the smooth course near it on which most of its stations agree."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.trace import Profiles, Sightings, unit

INKS = (unit(-np.ones(3)), unit(np.ones(3)))  # dark lines, and light ones
CAUTION = 0.5  # how much less a course counts for at the limit of the search
AMOUNTS = np.mgrid[-1:1:21j, -1:1:9j, -1:1:9j].reshape(3, -1).T.astype(np.float32)  # of each way of bending


def likeness(profiles: Profiles, ink: Array) -> Array:
    """How much each sample of each station looks like a line of this ink, from 0 to 1."""
    lines = cv2.GaussianBlur(profiles.lines(ink), (5, 1), 0.9)
    clutter = np.minimum(lines, 20).mean(axis=1, keepdims=True)  # a line counts for less in grain that is full of them
    return np.maximum(lines - clutter, 0) / (lines + 2 * clutter + 3) * profiles.in_view[:, None]


def agreed(lines: Sequence[Profiles], ink: Array, bends_mm: Array) -> tuple[float, Sightings]:
    """The best course of these lines, and how plain it is, from 0 to 1. The lines are numbered in their order.

    `bends_mm` has three columns, and a row for each station: the furthest that each way of bending may move it.
    """
    rows = [likeness(each, ink) for each in lines]
    width = min(each.shape[1] for each in rows)
    strength = np.concatenate([each[:, (each.shape[1] - width) // 2 :][:, :width] for each in rows])
    steps = np.concatenate([each.comb.px_per_mm / each.shrink for each in lines])[:, None] * bends_mm
    middle, stations = strength.shape[1] // 2, np.arange(len(strength))
    courses = (AMOUNTS @ steps.T.astype(np.float32) + middle + 0.5).astype(np.intp).clip(2, 2 * middle - 2)
    tally = strength.ravel()[courses + stations * strength.shape[1]].mean(axis=1)
    best = int((tally * (1 - CAUTION * (AMOUNTS**2).mean(axis=1) ** 0.5)).argmax())
    near = courses[best][:, None] + np.arange(-2, 3)
    values = np.take_along_axis(strength, near, axis=1)
    offsets = np.split(np.average(near, 1, values**2 + 1e-9) - middle, len(lines))
    seen = [each.comb.sighted(index, offsets[index], each.shrink, offsets[index]) for index, each in enumerate(lines)]
    return float(tally[best]), replace(Sightings.joined(seen), weight=values.max(axis=1))
