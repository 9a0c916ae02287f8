"""Cuts rendered examples into batches, turned, mirrored and recoloured."""

from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator

from calibration.arrays import Array
from tools.training.examples import Target
from vision.detection.inputs import HINTS, STRIDE, contrast_table, surface_bgr

CROP_BLOCKS = 28
CLOSE_UP_SHARE = 0.25
VECTORS = (0, HINTS + Target.X)  # the layers that start an (x, y) pair


class Batches:
    def __init__(self, folder: Path) -> None:
        self._kinds: tuple[list[tuple[Array, Array, Array]], ...] = ([], [])
        for path in sorted(folder.glob("*.layers.npy")):
            shard = path.name.split(".")[0]
            views, layers = (np.asarray(np.load(each, "r")) for each in (folder / f"{shard}.views.npy", path))
            surfaces = map(surface_bgr, views, layers[:, :HINTS])
            self._kinds[int(shard) % 2].extend(zip(views, layers, surfaces, strict=True))
        if not all(self._kinds):
            raise SystemExit(f"{folder} needs at least shards 0 and 1.")

    def draw(self, rng: Generator, size: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Views, hints and targets, channels first."""
        crops = [self._crop(rng) for _ in range(size)]
        views = torch.from_numpy(np.array([view for view, _ in crops])).permute(0, 3, 1, 2)
        layers = torch.from_numpy(np.array([layers for _, layers in crops]))
        return views, layers[:, :HINTS].contiguous(memory_format=torch.channels_last), layers[:, HINTS:]

    def _crop(self, rng: Generator) -> tuple[Array, Array]:
        examples = self._kinds[rng.random() < CLOSE_UP_SHARE]
        view, layers, surface = examples[rng.integers(len(examples))]
        room = layers.shape[-1] - CROP_BLOCKS
        top, left = np.clip(rng.integers(-room // 10, room + room // 10 + 1, 2), 0, room)  # the edges get their share
        stack = layers[:, top : top + CROP_BLOCKS, left : left + CROP_BLOCKS]
        layers = torch.tensor(stack).float().numpy()
        view = view[top * STRIDE : (top + CROP_BLOCKS) * STRIDE, left * STRIDE : (left + CROP_BLOCKS) * STRIDE]
        for axis in (0, 1):
            if rng.random() < 0.5:
                view, layers = cv2.flip(view, 1 - axis), np.flip(layers, 2 - axis)
                layers[np.add(VECTORS, axis)] *= -1
        if rng.random() < 0.5:
            view, layers = cv2.transpose(view), layers.transpose(0, 2, 1)
            for x in VECTORS:
                layers[[x, x + 1]] = layers[[x + 1, x]]
        return cv2.transform(cv2.LUT(view, contrast_table(surface)), recolouring(rng)), layers


def recolouring(rng: Generator) -> Array:
    """An affine map of log colours: other contrast, saturation, hue, tint and exposure."""
    saturation = np.exp(rng.normal(0, 0.25))
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    stray = rng.normal(0, 0.1, (3, 3))
    mix = (mix + stray - stray.mean(axis=1, keepdims=True)) * np.exp(rng.normal(0, 0.18))
    if rng.random() < 0.08:
        mix = mix[rng.permutation(3)]
    return np.column_stack([mix, rng.normal(0, 0.1) + rng.normal(0, 0.05, 3)])
