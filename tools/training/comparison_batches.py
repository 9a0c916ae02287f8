"""Draws batches of close-ups. Rendering is slow, so each picture gets new paints, lamps, glare and errors here."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import avg_pool2d

from calibration.arrays import Array
from tools.training.batches import recoloured
from tools.training.comparison_examples import Pieces
from vision.detection.comparison import COLUMNS, KINDS, ROWS, Fact
from vision.detection.inputs import DARK

_ROWS, _COLUMNS = torch.tensor(ROWS).float()[:, None], torch.tensor(COLUMNS).float()


class Batch(NamedTuple):
    """A row for each piece of several pictures."""

    close_ups: Tensor  # in log contrast, channels first
    facts: Tensor
    sets: Tensor
    owners: Tensor  # the number of its picture


def draw(examples: list[Pieces], rng: Generator, size: int) -> Batch:
    pictures = [examples[index] for index in rng.integers(len(examples), size=size)]
    kept = [_kept(each, rng) for each in pictures]
    owners = torch.tensor(np.repeat(np.arange(size), [len(rows) for rows in kept]))
    colours, facts, sets = (
        torch.tensor(np.concatenate([getattr(each, name)[rows] for each, rows in zip(pictures, kept, strict=True)]))
        for name in ("colours", "facts", "sets")
    )
    colours = colours.permute(0, 3, 1, 2).float().contiguous()
    colours = torch.where(torch.rand(len(colours), 1, 1, 1) < 0.5, colours.flip(3), colours)
    surfaces = torch.tensor(np.array([each.surface_bgr for each in pictures])).float()[..., None, None]
    facts[:, : Fact.SIZE] *= torch.randn(size, 2).sign()[owners]
    colours = _mirroring(_repainted(colours, facts, sets, owners), facts, surfaces, owners)
    softness = (_sometimes(size, 0.25)[owners] * torch.rand(len(facts), 1, 1, 1)).sqrt()
    colours = torch.lerp(colours, avg_pool2d(colours, (5, 3), 1, (2, 1), count_include_pad=False), softness)
    # A poor calibration makes the pieces seem larger on one side of the board.
    slopes = torch.randn(size, 2) * (0.02 + 0.13 * _sometimes(size, 0.2).view(-1, 1))
    facts[:, Fact.SIZE] += (slopes[owners] * facts[:, : Fact.SIZE]).sum(1) + 0.04 * torch.randn(size)[owners]
    facts[:, Fact.SIZE] += 0.02 * torch.randn(len(facts))
    light = _Light(surfaces)
    colours = light.on(colours, facts[:, : Fact.SIZE], owners)
    # The surface goes through the same light as its pieces, as if it lay at some place on the board.
    levels = light.on(surfaces, 0.35 * torch.randn(size, 2), torch.arange(size)).mean(1, keepdim=True)
    return Batch(torch.log((colours + DARK) / (levels[owners] + DARK)), facts, sets, owners)


def _kept(pieces: Pieces, rng: Generator) -> Array:
    """The indices of some of the pieces that are in the view: often all of them, and never none."""
    luck = rng.random(len(pieces.sets)) + (np.abs(pieces.facts[:, : Fact.SIZE]).max(axis=1) > 1)
    return np.flatnonzero(luck <= max(min(rng.uniform(0.2, 2.2), 1), luck.min()))


def _sometimes(size: int, odds: float) -> Tensor:
    return (torch.rand(size, 1, 1, 1) < odds).float()


def _within(depth: Tensor, reach: float) -> Tensor:
    """A soft mask of each face, drawn out toward the lens by so many radii."""
    along = _ROWS - torch.minimum(_ROWS.clamp(min=0), depth.view(-1, 1, 1, 1))
    return (0.5 + 5 * (reach - torch.hypot(along, _COLUMNS))).clamp(0, 1)


def _repainted(colours: Tensor, facts: Tensor, sets: Tensor, owners: Tensor) -> Tensor:
    """Each set a little lighter or darker, and of a slightly different hue."""
    size = int(owners.max()) + 1
    gains = 0.1 * torch.randn(size, len(KINDS), 1, 1, 1) + 0.04 * torch.randn(size, len(KINDS), 3, 1, 1)
    return colours * (1 + gains[owners, sets] * _within(0.7 * facts[:, Fact.WALL], 1.0))


def _mirroring(colours: Tensor, facts: Tensor, surfaces: Tensor, owners: Tensor) -> Tensor:
    """Faces that mirror a lamp, which may make them as pale as the board. Only where their walls show well."""
    size, walls = len(surfaces), facts[:, Fact.WALL]
    lamps = torch.lerp(surfaces, surfaces.amax(1, keepdim=True), torch.rand(size, 1, 1, 1) ** 2)
    lamps = lamps * torch.exp(0.12 * torch.randn(size, 1, 1, 1))
    strongest = _sometimes(size, 0.25) * torch.rand(size, 1, 1, 1).sqrt()
    shares = (walls - 0.2).clamp(0, 0.95) * torch.empty_like(walls).uniform_(0.55, 1)
    shares = strongest[owners] * shares.view(-1, 1, 1, 1)
    faces = _within(0 * walls, 0.95)
    means = (colours * faces).sum((2, 3), keepdim=True) / faces.sum((2, 3), keepdim=True)
    colours = (colours + (lamps[owners] - means) * shares * faces).clamp(0, 255)
    # A varnished wall mirrors the board, and deepens its colour.
    boards = surfaces * surfaces / (surfaces.amax(1, keepdim=True) + 1)
    shares = 0.5 * shares * torch.rand(len(walls), 1, 1, 1) * (_within(0.65 * walls, 0.95) - faces)
    return colours + (boards[owners] - colours) * shares


class _Light:
    """For each picture: another camera, uneven and tinted light, and a veil of glare or flare over some of it."""

    def __init__(self, surfaces: Tensor) -> None:
        size = len(surfaces)
        self._middles, self._noise = torch.log(surfaces + DARK).mean(1, keepdim=True), torch.randn(size, 9, 1, 1)
        self._noise[:, 0] += 0.4  # cameras saturate colours more than the renderer does
        self._waves, self._phases = 2.2 * torch.randn(size, 5, 2), 7 * torch.rand(size, 5)
        self._uneven = _sometimes(size, 0.45) * torch.rand(size, 1, 1, 1)
        self._veil = _sometimes(size, 0.45) * 0.35 * torch.randn(size, 1, 1, 1).abs()
        # A veil has the colour of the lamp, or of the board that it lights.
        tints = (surfaces + DARK) / (surfaces + DARK).amax(1, keepdim=True)
        self._tints = (tints ** (3 * torch.rand(size, 1, 1, 1) ** 2) + 0.1 * torch.randn(size, 3, 1, 1)).clamp(0, 1)

    def on(self, colours: Tensor, places: Tensor, owners: Tensor) -> Tensor:
        fields = torch.sin((self._waves[owners] @ places[..., None])[..., 0] + self._phases[owners])[..., None, None]
        logs = recoloured(torch.log(colours + DARK), self._middles[owners], self._noise[owners])
        logs = logs + self._uneven[owners] * (0.55 * fields[:, :1] - 0.15 + 0.12 * fields[:, 1:4])
        colours = (logs.exp() - DARK).clamp(0, 255)
        veil = (self._veil[owners] * (fields[:, 4:] + 0.6)).clamp(0, 0.7) * self._tints[owners]
        return colours + (255 - colours) * veil
