"""A photo's reading, as the JSON that scripts rely on and as a drawing over the photo."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration import marks
from calibration.arrays import Array
from referee.model.board import Colour, CrokinoleBoard
from referee.text.colours import CROKINOLE_COLOURS, USUAL_PALETTE
from vision.detection.photo import PhotoDisc, PhotoReading

DRAWN_PX = (1000, 2400)  # a drawing's longer side: enough to letter a small photo, and no more than a screen shows
LINES, INK, HALO, CLOSE = (255, 220, 60), (255, 255, 255), (0, 0, 0), (0, 190, 255)
SHIFT = 4  # bits of a pixel that OpenCV draws to
FONT = cv2.FONT_HERSHEY_SIMPLEX


def photo_json(reading: PhotoReading) -> dict[str, Any]:
    fit, board = reading.fit, reading.fit.board
    return {
        "game": board.game.value,
        "board": {
            "centre_px": _rounded(marks.centre_px(fit)),
            "pegs_px": _rounded(marks.pegs_px(fit)),
            "pockets_px": _rounded(marks.pockets_px(fit)),
            "rings_mm": _rounded(board.rings_mm if isinstance(board, CrokinoleBoard) else ()),
            "disc_radius_mm": _rounded(board.disc_radius_mm),
        },
        "sides": _sides(reading),
        "discs": [_disc_json(disc) for disc in reading.discs],
        "warnings": list(reading.warnings),
        "warning_places": [
            {"warning": index, "px": _rounded(ring.px), "radius_px": _rounded(ring.radius_px)}
            for index, doubt in enumerate(reading.doubts)
            for ring in doubt.places
        ],
        "advice": list(fit.advice),
    }


def draw_reading(picture_bgr: Array, reading: PhotoReading) -> Array:
    """A copy of the photo with the board's lines, a ring and a label on each disc, and each warning's number.

    "?" marks a close call.
    """
    longest = max(picture_bgr.shape[:2])
    scale = float(np.clip(longest, *DRAWN_PX)) / longest
    drawing = cv2.resize(
        picture_bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    )
    pen, camera = round(longest * scale / 900), reading.fit.camera

    def trace(points_px: Array, colour: tuple[int, ...], width: int) -> None:
        points = np.round(((points_px + 0.5) * scale - 0.5) * 2**SHIFT).astype(np.int32)
        cv2.polylines(drawing, [points], False, colour, width, cv2.LINE_AA, SHIFT)

    for outline in marks.outlines_px(reading.fit):
        trace(outline, LINES, pen)
    turn = np.stack([along(np.linspace(0, 2 * np.pi, 40)) for along in (np.cos, np.sin)], axis=-1)
    for number, doubt in enumerate(reading.doubts, 1):
        for ring in doubt.places:
            trace(ring.px + ring.radius_px * turn, CLOSE, 2 * pen)
            corner_px = np.clip((np.array(ring.px) - 0.8 * ring.radius_px) * scale, 20 * pen, None)
            letter(drawing, str(number), corner_px, 22 * pen, CLOSE)
    for disc in reading.discs:
        rim = camera.to_px(disc.at_mm + disc.radius_mm * turn, disc.height_mm)
        trace(rim, INK, 2 * pen + 2)
        trace(rim, CLOSE if disc.close else _bgr(reading.palette[disc.colour]), 2 * pen)
    for disc in reading.discs:
        size_px = scale * reading.fit.board.disc_radius_mm / camera.mm_per_px(disc.at_mm)[0]
        letter(drawing, _label(disc), np.multiply(disc.px, scale), size_px * 0.85, CLOSE if disc.close else INK)
    for row, side in enumerate(_sides(reading)):
        size_px = 22 * pen
        at_px = np.array([1.6, 1.6 + 2.2 * row]) * size_px
        cv2.circle(drawing, at_px.astype(int).tolist(), size_px + pen, INK, -1, cv2.LINE_AA)
        cv2.circle(drawing, at_px.astype(int).tolist(), size_px, _bgr(side["colour"]), -1, cv2.LINE_AA)
        letter(drawing, str(side["points"]), at_px + np.array([2.8 * size_px, 0]), size_px, INK)
    return drawing


def _sides(reading: PhotoReading) -> list[dict[str, Any]]:
    """The JSON for crokinole's two or three sides. One with no disc in the picture gets the usual colour."""
    if not isinstance(reading.fit.board, CrokinoleBoard):
        return []
    palette = {Colour.FIRST: USUAL_PALETTE[Colour.FIRST], Colour.SECOND: USUAL_PALETTE[Colour.SECOND]} | reading.palette
    return [
        {"id": side, "colour": palette[colour], "points": sum(d.points for d in reading.discs if d.colour is colour)}
        for side, colour in enumerate(CROKINOLE_COLOURS)
        if colour in palette
    ]


def _disc_json(disc: PhotoDisc) -> dict[str, Any]:
    if disc.colour in CROKINOLE_COLOURS:
        what: dict[str, Any] = {"side": CROKINOLE_COLOURS.index(disc.colour), "points": disc.points}
    else:
        what = {"kind": disc.colour.value}
    return {"px": _rounded(disc.px), "mm": _rounded(disc.at_mm), **what, "close": disc.close}


def _rounded(numbers: ArrayLike) -> float | list[Any]:
    return np.round(np.asarray(numbers, float), 1).tolist()


def _label(disc: PhotoDisc) -> str:
    return (str(disc.points) if disc.colour in CROKINOLE_COLOURS else disc.colour.value[0].upper()) + "?" * disc.close


def _bgr(code: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(code[1:])[::-1])


def letter(drawing: Array, words: str, middle_px: Array, height_px: float, colour: tuple[int, ...]) -> None:
    """Write words round a point, with a dark halo so that they read on anything."""
    size = cv2.getFontScaleFromHeight(FONT, max(round(height_px), 8), 2)
    (wide, tall), _ = cv2.getTextSize(words, FONT, size, 2)
    x, y = np.round(middle_px + np.array([-wide, tall]) / 2).astype(int).tolist()
    halo = max(1, round(height_px / 12))
    for dx, dy in ((-halo, -halo), (halo, -halo), (-halo, halo), (halo, halo)):
        cv2.putText(drawing, words, (x + dx, y + dy), FONT, size, HALO, 2, cv2.LINE_AA)
    cv2.putText(drawing, words, (x, y), FONT, size, colour, 2, cv2.LINE_AA)
