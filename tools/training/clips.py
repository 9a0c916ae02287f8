"""Short clips of club play on many boards, for the models that judge video."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from referee.model.observed import Calibrated, Observation
from tools.simulator.film import Clip, Film
from tools.simulator.hard import TILTS_DEG, hard_clip
from tools.simulator.mount import Mount
from tools.simulator.players import Unplayable
from tools.simulator.scenery import Style

CLIPS = 80
FIRST_SEED = 10_000  # apart from the seeds that the benchmark uses
OPENINGS = {
    "crokinole": ("any any", "twenty any", "twenty twenty", "leaner any", "twenty leaner", "any any any | any any"),
    "carrom": ("any any", "any any | any any", "any any any any any any | any any"),
}


def training_clip(number: int) -> Clip:
    """Four shots."""
    rng, game = Random(number), ("crokinole", "carrom")[number // 2 % 2]
    [view], [mount] = rng.choices(list(TILTS_DEG), (4, 4, 3)), rng.choices(list(Mount), (5, 2, 2))
    clip = hard_clip(game, view, FIRST_SEED + number, rng.choice((Style.VARIED, Style.VARIED, Style.PLAIN)), mount)
    script = replace(clip.script, steps=f"{rng.choice(OPENINGS[game])} any any", rounds=0, discs=None, often=0.55)
    return replace(clip, script=script, stored_rate=None, repeats_per_s=0.0)


def filmed(folder: Path, number: int) -> tuple[Film, Path] | None:
    """The clip and its file, which is written if it is missing; none if its script can't be played."""
    try:
        film, path = Film(training_clip(number)), folder / f"{number:04}.mp4"
    except Unplayable:
        return None
    if not path.exists():
        film.write(part := folder / f"part-{number}.mp4", preset="superfast")
        part.replace(path)
    return film, path


class Axes:
    """Converts between the film's millimetres and the pipeline's, which may be turned and a little out of scale."""

    def __init__(self, film: Film, log: Sequence[Observation]) -> None:
        fits = [entry for entry in log if isinstance(entry, Calibrated)]
        self._views = fits[:1] + [each for each in fits[1:] if each.new_view]
        marks_mm = [(x, y) for x in (-200.0, 200.0) for y in (-200.0, 200.0)]
        self._matrices = []
        for view in self._views:
            read_mm = Camera.from_numbers(view.camera).to_mm([film.to_px(mark, 0, view.t) for mark in marks_mm])
            self._matrices.append(cv2.findHomography(read_mm, np.array(marks_mm))[0])

    def to_true_mm(self, t: float, points_mm: Array) -> Array:
        return cv2.perspectiveTransform(points_mm[None], self._matrix(t))[0]

    def from_true_mm(self, t: float, points_mm: Array) -> Array:
        return cv2.perspectiveTransform(points_mm[None], np.linalg.inv(self._matrix(t)))[0]

    def _matrix(self, t: float) -> Array:
        return self._matrices[max(bisect_right(self._views, t + 1e-3, key=lambda each: each.t) - 1, 0)]
