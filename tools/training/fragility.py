"""Alters photos in ways that should not matter, and counts how their readings change. It needs no labels.

python -m tools.training.fragility PHOTO...
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.fit import BoardNotFound
from referee.rules.crokinole.zones import RING_POINTS
from tools.training.compare import Wanted, compare, in_play, summary
from vision.detection.photo import PhotoReading, read_photo
from vision.sources.photo import load_photo

SMALLEST_DISC_PX = 8.0  # radius
RING_STEP = RING_POINTS[0] - RING_POINTS[1]

Altered = tuple[Array, Array]  # the picture, and the 2 x 3 matrix that takes the original's pixels to it


def _turned(picture: Array, _: float) -> Altered:
    return cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE), np.array([(0, -1, len(picture) - 1), (1, 0, 0)])


def _mirrored(picture: Array, _: float) -> Altered:
    return cv2.flip(picture, 1), np.array([(-1, 0, picture.shape[1] - 1), (0, 1, 0)])


def _shrunk(picture: Array, radius_px: float) -> Altered:
    scale = max(SMALLEST_DISC_PX / radius_px, 0.4)
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.eye(2, 3) * scale


def _darkened(picture: Array, _: float) -> Altered:
    return cv2.convertScaleAbs(picture, alpha=0.45), np.eye(2, 3)


def _tinted(picture: Array, _: float) -> Altered:
    return cv2.transform(picture, np.diag([1.12, 0.98, 0.84])), np.eye(2, 3)


def _recompressed(picture: Array, _: float) -> Altered:
    packed = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 30))[1]
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR)), np.eye(2, 3)


def _cropped(picture: Array, _: float) -> Altered:
    top, left = np.array(picture.shape[:2]) // 20
    return picture[top:, left:], np.array([(1, 0, -left), (0, 1, -top)])


ALTERATIONS: tuple[Callable[[Array, float], Altered], ...] = (
    _turned,
    _mirrored,
    _shrunk,
    _darkened,
    _tinted,
    _recompressed,
    _cropped,
)


def changes(picture: Array, original: PhotoReading, alter: Callable[[Array, float], Altered]) -> Counter[str]:
    radius_px = original.fit.board.disc_radius_mm / original.fit.camera.mm_per_px((0, 0))[0]
    altered, matrix = alter(picture, radius_px)
    wanted = [
        Wanted(
            tuple(matrix @ (*disc.px, 1)),
            disc.colour,
            frozenset(disc.points + step * RING_STEP * disc.close for step in (-1, 0, 1)),
            optional=not in_play(disc) or (matrix @ (*disc.px, 1)).min() < 1,
        )
        for disc in original.discs
    ]
    try:
        return compare(wanted, read_photo(altered), radius_px * np.linalg.norm(matrix[0, :2]).item())
    except BoardNotFound:
        lost = sum(not each.optional for each in wanted)
        return Counter(pictures=1, refused=1, discs=lost, missed=lost)


def main() -> None:
    parser = argparse.ArgumentParser(description="Count how the readings of photos change when they are altered.")
    parser.add_argument("photos", type=Path, nargs="+")
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for path in parser.parse_args().photos:
        picture = load_photo(path)
        try:
            original = read_photo(picture)
        except BoardNotFound:
            print(f"{path.name}: no board")
            continue
        for alter in ALTERATIONS:
            name, counts = alter.__name__.lstrip("_"), changes(picture, original, alter)
            totals[name] += counts
            if not counts["exact"]:
                print(f"{path.name} {name}: {summary(counts)}", flush=True)
    for name, counts in totals.items():
        print(f"{name:12} {summary(counts)}")


if __name__ == "__main__":
    main()
