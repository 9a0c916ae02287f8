"""Draws batches of rendered examples, turned, mirrored and lit anew, each with its frozen features."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import avg_pool2d, interpolate

from calibration.nets import ask_large
from tools.training.backbone import PATCHES, load_backbone
from tools.training.examples import LAYOUTS_A_SCENE, SCENES_A_SHARD, Target
from vision.detection.inputs import BLOCKS, DARK, HINTS, STRIDE, Hint
from vision.detection.proposer import BACKBONE

VECTORS = (Hint.LEAN_X, HINTS + Target.X)  # the layers that start an (x, y) pair
SHARD_SIZE = SCENES_A_SHARD * LAYOUTS_A_SCENE
MOST_SHARDS = 1000  # on a GPU; they take 38 GB
CROP_PATCHES, CENTRE_SHARE = 12, 0.2  # a CPU learns sooner from parts of many views than from a few whole ones
ROUNDING_NOISE = 0.15  # what 8-bit arithmetic adds to each feature
LOOK_EVERY = 20  # batches, for shards that were rendered meanwhile


class Batch(NamedTuple):
    features: Tensor
    views: Tensor  # in log contrast, channels first
    hints: Tensor
    targets: Tensor


class CachedBatches:
    """For a CPU, on which features are too slow to work out twice. Each example is varied once, and kept: 4.4 MB."""

    def __init__(self, folder: Path) -> None:
        self._shards = []
        for path in sorted(folder.glob("*.layers.npy")):
            cached = path.with_name(path.name.replace("layers.npy", "features.pt"))
            if not cached.exists():
                views, layers = varied(*_read_shard(path))
                features = torch.cat(
                    [torch.tensor(ask_large(BACKBONE, view=view[None].numpy())).half() for view in views]
                )
                torch.save([features, views.half(), layers.half()], cached.with_suffix(".part"))
                cached.with_suffix(".part").replace(cached)
            self._shards.append(torch.load(cached, mmap=True))

    def draw(self, rng: Generator, size: int) -> Batch:
        shards = [self._shards[index] for index in rng.integers(len(self._shards), size=size)]
        rows = rng.integers(len(shards[0][0]), size=size)
        crops = (_cropped([part[row] for part in shard], rng) for shard, row in zip(shards, rows, strict=True))
        features, views, layers = (torch.stack(parts).float() for parts in zip(*crops, strict=True))
        return Batch(features, views, layers[:, :HINTS], layers[:, HINTS:])


def _cropped(parts: list[Tensor], rng: Generator) -> list[Tensor]:
    """The same square of the features, the view and the layers. The edges and the centre get their share."""
    room = PATCHES - CROP_PATCHES
    corner = rng.integers(-2, room + 3, 2).clip(0, room)
    if rng.random() < CENTRE_SHARE:
        corner = room // 2 + rng.integers(-2, 3, 2)
    crops = []
    for each in parts:
        scale = each.shape[-1] // PATCHES
        (top, left), side = scale * corner, scale * CROP_PATCHES
        crops.append(each[:, top : top + side, left : left + side])
    return crops


class FreshBatches:
    """For a GPU, which holds the examples, varies them each time, and takes in new shards as they are rendered."""

    def __init__(self, folder: Path, device: str) -> None:
        self._folder, self._draws = folder, 0
        self._read: set[Path] = set()
        room, cells = MOST_SHARDS * SHARD_SIZE, BLOCKS * STRIDE
        self._views = torch.empty(room, cells, cells, 3, dtype=torch.uint8, device=device)
        self._layers = torch.empty(room, HINTS + len(Target), BLOCKS, BLOCKS, dtype=torch.half, device=device)
        self._backbone = load_backbone(BACKBONE).to(device, torch.bfloat16)

    def draw(self, rng: Generator, size: int) -> Batch:
        if self._draws % LOOK_EVERY == 0:
            self._take_new_shards()
        self._draws += 1
        held = min(len(self._read), MOST_SHARDS) * SHARD_SIZE
        rows = torch.tensor(rng.integers(held, size=size), device=self._views.device)
        views, layers = varied(self._views[rows], self._layers[rows])
        features = self._backbone(views.bfloat16())
        features += ROUNDING_NOISE * torch.randn_like(features)
        return Batch(features, views, layers[:, :HINTS], layers[:, HINTS:])

    def _take_new_shards(self) -> None:
        for path in sorted(set(self._folder.glob("*.layers.npy")) - self._read):
            first = len(self._read) % MOST_SHARDS * SHARD_SIZE  # once the room is full, the oldest go
            self._views[first : first + SHARD_SIZE], self._layers[first : first + SHARD_SIZE] = _read_shard(path)
            self._read.add(path)


def varied(views: Tensor, layers: Tensor) -> tuple[Tensor, Tensor]:
    """From views as they are stored, in 8 bits with channels last, to views as the nets take them."""
    views, layers = _turned(views.permute(0, 3, 1, 2).float(), layers.float())
    in_picture = views.amax(1, keepdim=True) > 0
    views = _relit(views).clamp(0, 255) * in_picture
    on_surface = (layers[:, Hint.BEYOND_EDGE] < 0) & (layers[:, Hint.OUT_OF_PICTURE] == 0)
    samples = views[..., ::STRIDE, ::STRIDE].masked_fill(~on_surface[:, None], torch.nan)
    level = samples.flatten(2).nanmedian(2).values.mean(1).nan_to_num(128).view(-1, 1, 1, 1)
    views = torch.log((views + DARK) / (level + DARK))
    return views.contiguous(memory_format=torch.channels_last), layers


def recoloured(logs: Tensor, middle: Tensor, noise: Tensor) -> Tensor:
    """Log colours through another camera. Contrast turns about `middle`; `noise` is normal, (batch, 9, 1, 1)."""
    saturation, contrast, exposure, hue, tint = noise.split([1, 1, 1, 3, 3], 1)
    grey = logs.mean(1, keepdim=True)
    hues = (logs - grey) * torch.exp(0.25 * saturation)
    hues = hues + 0.08 * hue * hues.roll(1, 1) + 0.05 * tint
    return middle + (grey + hues - middle) * torch.exp(0.16 * contrast) + 0.1 * exposure


def _read_shard(layers_path: Path) -> tuple[Tensor, Tensor]:
    views_path = layers_path.with_name(layers_path.name.replace("layers", "views"))
    return torch.from_numpy(np.load(views_path)), torch.from_numpy(np.load(layers_path))


def _turned(views: Tensor, layers: Tensor) -> tuple[Tensor, Tensor]:
    """Each example in one of the square's eight symmetries."""

    def at_random(other_views: Tensor, other_layers: Tensor) -> tuple[Tensor, Tensor]:
        chosen = torch.rand(len(views), 1, 1, 1, device=views.device) < 0.5
        return torch.where(chosen, other_views, views), torch.where(chosen, other_layers, layers)

    for axis in (0, 1):
        flipped = layers.flip(3 - axis)
        for x in VECTORS:
            flipped[:, x + axis] *= -1
        views, layers = at_random(views.flip(3 - axis), flipped)
    swapped = layers.mT.clone()
    for x in VECTORS:
        swapped[:, x], swapped[:, x + 1] = layers[:, x + 1].mT, layers[:, x].mT
    return at_random(views.mT, swapped)


def _relit(views: Tensor) -> Tensor:
    """Other lamps, glare, focus, white balance, saturation, contrast and exposure. Views are in grey levels."""

    def noise(*shape: int) -> Tensor:
        return torch.randn(len(views), *shape, device=views.device)

    def sometimes(odds: float) -> Tensor:
        return torch.rand(len(views), 1, 1, 1, device=views.device) < odds

    def field(channels: int, bumps: int) -> Tensor:
        coarse = interpolate(noise(channels, bumps, bumps), size=24, mode="bicubic", align_corners=True)
        return interpolate(coarse, size=views.shape[2:], mode="bilinear")

    blurred = avg_pool2d(avg_pool2d(views, 3, 1, 1), 3, 1, 1)
    views = views + (blurred - views) * field(1, 2).clamp(0, 1) * sometimes(0.25)
    logs = torch.log(views + DARK)
    middle = logs[..., BLOCKS:-BLOCKS, BLOCKS:-BLOCKS].mean((1, 2, 3), keepdim=True)
    logs = recoloured(logs, middle, noise(9, 1, 1))
    steps = torch.linspace(-1, 1, views.shape[2], device=views.device)
    from_lamp = (steps - 0.35 * noise(1, 1, 1)).square() + (steps[:, None] - 0.35 * noise(1, 1, 1)).square()
    logs = logs + (0.3 - from_lamp.clamp(max=1.5)) * 0.7 * noise(1, 1, 1).abs().clamp(max=1.8) * sometimes(0.15)
    logs = logs + (0.2 * field(1, 3) + 0.07 * field(3, 2)) * sometimes(0.3)
    views = (logs.exp() - DARK).clamp(0, 255)
    veil = ((field(1, 3) + 0.3) * 0.25 * noise(1, 1, 1).abs()).clamp(0, 0.6) * sometimes(0.35)
    return views + (235 + 20 * noise(3, 1, 1) - views) * veil
