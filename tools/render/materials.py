"""Colours, and the woods, paints and cloths that are made of them."""

import colorsys
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from calibration.arrays import Array

Bgr = tuple[float, float, float]
Range = tuple[float, float]
T = TypeVar("T")

TILE = 512
TILES_OF_A_KIND = 48
TILE_SPREAD = 36  # grey levels to one standard deviation of a tile


class Pattern(Enum):
    GRAIN = auto()
    MOTTLE = auto()
    CLOTH = auto()
    BURL = auto()  # kept out of training


def pick(rng: Generator, *choices: T, weights: tuple[float, ...] | None = None) -> T:
    return choices[rng.choice(len(choices), p=weights and np.divide(weights, sum(weights)))]


def seed_from(rng: Generator) -> int:
    return int(rng.integers(2**31))


def bgr(channels: ArrayLike) -> Bgr:
    blue, green, red = np.clip(np.asarray(channels), 0, 255).tolist()
    return blue, green, red


def hsv(rng: Generator, hue_deg: Range, saturation: Range, value: Range) -> Bgr:
    """A colour from within these ranges."""
    rgb = colorsys.hsv_to_rgb(rng.uniform(*hue_deg) / 360 % 1, rng.uniform(*saturation), rng.uniform(*value))
    return bgr(np.array(rgb[::-1]) * 255)


def pale_wood(rng: Generator) -> Bgr:
    return hsv(rng, (22, 50), (0.15, 0.6), (0.68, 0.95))


def brown_wood(rng: Generator) -> Bgr:
    return hsv(rng, (10, 42), (0.35, 0.85), (0.35, 0.8))


def black(rng: Generator) -> Bgr:
    return hsv(rng, (0, 360), (0, 0.35), (0.04, 0.24))


def white(rng: Generator) -> Bgr:
    return hsv(rng, pick(rng, (25, 60), (0, 360)), (0, 0.16), (0.78, 1))


def red(rng: Generator) -> Bgr:
    return hsv(rng, (-22, 10), (0.6, 0.95), (0.42, 0.92))


def deep_paint(rng: Generator) -> Bgr:
    return hsv(rng, pick(rng, (195, 235), (0, 360)), (0.4, 0.9), (0.15, 0.48))


def any_paint(rng: Generator) -> Bgr:
    return hsv(rng, (0, 360), (0.15, 0.95), (0.3, 0.95))


def any_colour(rng: Generator) -> Bgr:
    return pick(rng, pale_wood, brown_wood, black, white, red, deep_paint, any_paint)(rng)


def near(rng: Generator, colour: Bgr, spread: float) -> Bgr:
    """A colour that differs by about `spread` in brightness, and less in hue."""
    return bgr(np.array(colour) * np.exp(rng.normal(0, spread) + rng.normal(0, spread / 3, 3)))


def noise(rng: Generator, shape: tuple[int, ...], across: int, down: int | None = None) -> Array:
    """Smooth noise of about unit spread, with so many bumps across and down."""
    bumps = rng.standard_normal((down or across, across), np.float32)
    return cv2.resize(bumps, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


@dataclass(frozen=True)
class Material:
    bgr: Bgr
    pattern: Pattern
    contrast: float
    seed: int
    texel_mm: float = 1.5

    def figure(self, points_mm: Array) -> Array:
        """The pattern at these points, in 8 bits round 128."""
        places = points_mm * np.complex64(np.exp(1j * self.seed) / self.texel_mm) + np.complex64(
            self.seed % TILE + 256j
        )
        return look_up(_tile(self.pattern, self.seed % TILES_OF_A_KIND), places, cv2.BORDER_REFLECT)

    def colours(self, points_mm: Array) -> Array:
        depth = (np.arange(256)[:, None] - 128) / TILE_SPREAD * self.contrast
        table = np.clip(self.bgr * np.exp(depth * (1.35, 1.05, 0.75)), 0, 255)  # the darker grain is the redder
        return cv2.applyColorMap(self.figure(points_mm), table.astype(np.uint8)[:, None])


def random_material(rng: Generator, colour: Bgr, pattern: Pattern, most_contrast: float) -> Material:
    return Material(colour, pattern, most_contrast * rng.uniform(0.35, 1) ** 2, seed_from(rng), rng.uniform(0.8, 2.2))


def look_up(texture: Array, places: Array, border: int = cv2.BORDER_CONSTANT) -> Array:
    """A texture's values at complex places."""
    return cv2.remap(
        texture, places.real.astype(np.float32), places.imag.astype(np.float32), cv2.INTER_LINEAR, borderMode=border
    )


@cache
def _tile(pattern: Pattern, seed: int) -> Array:
    rng, shape = np.random.default_rng([pattern.value, seed]), (TILE, TILE)
    across = np.linspace(0, 1, TILE, dtype=np.float32)
    if pattern is Pattern.GRAIN:
        growth = across * rng.uniform(15, 70) + noise(rng, shape, 7, 3) * rng.uniform(0.5, 5)
        growth += noise(rng, shape, 30, 24) * rng.uniform(0, 0.5)
        knots = np.zeros(shape, np.float32)
        for x, y in rng.random((pick(rng, 0, 2, 6, 20), 2)):
            away = np.hypot(across - x, (across[:, None] - y) * rng.uniform(0.6, 1)) / rng.uniform(0.005, 0.02)
            growth += rng.uniform(1, 6) * np.exp(-away / 2.5)  # the grain rings a knot
            knots += rng.uniform(-1, 5) * np.exp(-(np.minimum(away, 6) ** 2))
        figure = -((growth % 1) ** 2) * rng.uniform(0.5, 4) + noise(rng, shape, 300, 24) * rng.uniform(0.3, 1) - knots
        figure += noise(rng, shape, 40, 4) * rng.uniform(0.2, 1) + noise(rng, shape, 14, 50) * rng.uniform(0, 0.5)
        figure += (across > rng.random()) * rng.normal(0, 2)  # a joint between two veneers
    elif pattern is Pattern.BURL:
        figure = np.sin(noise(rng, shape, 14) * 7 + noise(rng, shape, 60)) + noise(rng, shape, 28)
    elif pattern is Pattern.CLOTH:
        figure = np.sign(noise(rng, shape, *rng.integers(6, 50, 2).tolist())) + noise(rng, shape, 200) * 0.4
    else:
        figure = sum(noise(rng, shape, bumps) * rng.uniform(0.2, 1) for bumps in (6, 20, 70, 300))
    return np.clip(128 + TILE_SPREAD * (figure - figure.mean()) / figure.std(), 0, 255).astype(np.uint8)
