"""Tells whose each piece is, with a net that sees close-ups of all the pieces in a picture and compares them.

White is only white beside black, and a striker is only large beside coins. Training goes by this file too.
"""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.nets import ask
from calibration.plane import across
from calibration.straighten import Straightener
from referee.model.board import Board, CarromBoard, Colour
from vision.detection.found import Candidate, Place
from vision.detection.inputs import DARK, REACH_MM, USUAL_RADIUS_MM

WEIGHTS = Path(__file__).with_name("comparison.onnx")
KINDS = (Colour.WHITE, Colour.BLACK, Colour.QUEEN, Colour.STRIKER)
# The net gives a logit for each of KINDS, and then a point that lies near those of the same set's pieces.
KIND_LOGITS, SET_LOOK = slice(0, len(KINDS)), slice(len(KINDS), len(KINDS) + 4)
SAME_SET = 6.0  # this, less the squared distance between two such points, is the logit that they are of one set
# Where a close-up is sampled, in radii from the middle of the face. Its rows run toward the lens, where the wall shows.
COLUMNS, ROWS = (np.arange(24) - 11.5) / 6, (np.arange(32) - 11.5) / 6


class Fact(IntEnum):
    """What the net is told of a piece, beside its close-up."""

    X = 0  # its place, in REACH_MM
    Y = 1
    SIZE = 2  # the logarithm of its radius, in USUAL_RADIUS_MM
    WALL = 3  # how far a wall of the usual height reaches toward the lens, in radii
    OUT = 4  # 1 if it is out of play
    HOLE = 5
    CARROM = 6


def compare(
    view: Array, straightener: Straightener, board: Board, surface_bgr: Array, found: Sequence[Candidate]
) -> Array:
    """The net's outputs, a row for each candidate. The doubtful ones have little say about the others."""
    colours, facts = close_ups(view, straightener, board, found)
    contrasts = np.log((colours + DARK) / (surface_bgr.mean() + DARK)).transpose(0, 3, 1, 2)
    given = {"facts": facts[None], "weights": np.array([[each.score**2 for each in found]])}
    return np.mean([ask(WEIGHTS, close_ups=each[None], **given)[0] for each in (contrasts, contrasts[..., ::-1])], 0)


def close_ups(view: Array, straightener: Straightener, board: Board, found: Sequence[Candidate]) -> tuple[Array, Array]:
    """Each candidate's colours (candidates, ROWS, COLUMNS, BGR) in 8 bits, and its facts."""
    at_mm = np.array([each.at_mm for each in found])
    radii_mm, heights_mm = np.array([(each.radius_mm, each.height_mm) for each in found]).T
    lean = straightener.camera.lean(at_mm)
    slant = np.linalg.norm(lean, axis=1)
    angles = np.arctan2(-lean[:, 1], -lean[:, 0])
    down_mm = radii_mm[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    faces_mm = at_mm + lean * (heights_mm - straightener.height_mm)[:, None]
    grid_mm = faces_mm[:, None, None] + ROWS[:, None, None] * down_mm[:, None, None]
    grid_mm = grid_mm + COLUMNS[:, None] * across(down_mm)[:, None, None]
    cells = straightener.to_cells(grid_mm).astype(np.float32).reshape(len(found), -1, 2)
    colours = cv2.remap(view * straightener.in_picture[..., None], cells[..., 0], cells[..., 1], cv2.INTER_LINEAR)
    facts = (
        *(at_mm / REACH_MM).T,
        np.log(radii_mm / USUAL_RADIUS_MM),
        slant * straightener.height_mm / radii_mm,
        [each.place is Place.OUT for each in found],
        [each.place is Place.HOLE for each in found],
        np.full(len(found), isinstance(board, CarromBoard)),
    )
    return colours.reshape(len(found), len(ROWS), len(COLUMNS), 3), np.column_stack(facts).astype(np.float32)
