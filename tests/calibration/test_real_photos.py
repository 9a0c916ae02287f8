"""The hardest of the model-labelled photographs, turned and darkened."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from calibration import marks
from calibration.find import find_board

PHOTOS = Path(__file__).parents[3] / "shared" / "photos"
HARD = [
    "carrom-faded-hand",
    "carrom-webcam-cropped",
    "carrom-worn-edge-row",
    "crokinole-b-washed-out",
    "crokinole-birch-6",
    "crokinole-home-walnut-tilted",
    "crokinole-match-low-screw-pegs",
    "crokinole-match-three-boards-empty",
    "crokinole-product-3",
]


@pytest.mark.skipif(not PHOTOS.is_dir(), reason="the photographs are not in the repository")
@pytest.mark.parametrize("name", HARD)
def test_the_board_and_its_marks_are_found(name):
    labels = json.loads((PHOTOS / f"{name}.json").read_text())
    picture = cv2.convertScaleAbs(cv2.transpose(cv2.imread(str(PHOTOS / f"{name}.jpg"))), alpha=0.6)
    fit = find_board(picture)
    found = np.vstack([marks.centre_px(fit), marks.pegs_px(fit), marks.pockets_px(fit)])[:, ::-1]
    labelled = np.array([labels["centre_px"], *labels.get("pegs_px", ()), *labels.get("pockets_px", ())])
    assert fit.board.game == labels["game"]
    assert np.linalg.norm(labelled[:, None] - found, axis=-1).min(axis=1).max() < labels["disc_radius_px"]
