"""What a lens, a sensor and compression do to a clean picture."""

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from tools.render.materials import pick

MID_GREY = 85


def develop(picture: Array, rng: Generator, harsh: bool = False) -> Array:
    """A photo of the picture by some camera, good or bad. A `harsh` one may burn it out, and compress more."""
    levels = np.arange(256)[:, None] / 255
    gains = pick(rng, rng.uniform(0.85, 1.2), rng.uniform(0.4, 1.35)) * np.exp(rng.normal(0, 0.055, 3))
    gains *= np.clip(MID_GREY / (picture[::8, ::8].mean() + 1), 1, 2)  # a camera opens up for a dark scene
    if harsh and rng.random() < 0.25:
        gains *= max(rng.uniform(235, 300) / (np.quantile(picture[::8, ::8, 1], 0.75) * gains[1] + 40), 1)
    table = (levels * gains) ** rng.uniform(0.8, 1.3) * 255 + pick(rng, 0, rng.uniform(-8, 20))
    picture = cv2.GaussianBlur(picture, (0, 0), pick(rng, 0.45, rng.uniform(0.4, 0.9), rng.uniform(0.6, 1.4)))
    picture = cv2.LUT(picture, np.clip(table, 0, 255).astype(np.uint8)[:, None])
    if rng.random() < 0.08:  # a shaken camera
        streak = np.zeros((5, 5), np.float32)
        x, y = rng.integers(-2, 3, 2).tolist()
        cv2.line(streak, (2 - x, 2 - y), (2 + x, 2 + y), (1,))
        picture = cv2.filter2D(picture, -1, streak / streak.sum())
    height, width = picture.shape[:2]
    coarse = pick(rng, 1, 2, 2, 3)
    grain = rng.integers(0, 256, (height // coarse, width // coarse, 3), np.uint8)
    amount = rng.uniform(0.05, 0.3) ** 2
    picture = cv2.addWeighted(picture, 1, cv2.resize(grain, (width, height)), amount, -127.5 * amount)
    if rng.random() < 0.45:
        amount = rng.uniform(0.3, 1.5)
        picture = cv2.addWeighted(
            picture, 1 + amount, cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.8, 2)), -amount, 0
        )
    _, packed = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(20 if harsh else 35, 96))))
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
