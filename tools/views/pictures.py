"""Renders one position from three camera places, for docs/camera.md.

python -m tools.views.pictures docs/images
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from referee.model.board import Game
from tools.render.cameras import aim_camera
from tools.render.layouts import random_layout
from tools.render.scene import random_scene
from tools.render.stage import Stage

SEED = 7
SIZE_PX = (960, 720)
VIEWS = {"above": (0, 1200, 1000), "tilted": (45, 1300, 1300), "low": (72, 1600, 1750)}  # tilt, distance, focal length


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    rng = np.random.default_rng(SEED)
    scene = random_scene(rng, Game.CROKINOLE, plain=True)
    pieces = [laid.piece for laid in random_layout(rng, scene, 14, hole_odds=0.01)]
    for name, (tilt_deg, distance_mm, focal_px) in VIEWS.items():
        picture = Stage(scene, aim_camera(SIZE_PX, tilt_deg, 45, distance_mm, focal_px)).picture(pieces)
        small = cv2.resize(picture, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(folder / f"camera-{name}.jpg"), small, (cv2.IMWRITE_JPEG_QUALITY, 88))


if __name__ == "__main__":
    main()
