"""Writes footage of a board with its right answers, as one zip file that names nobody and can be passed on."""

import json
import math
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import file_digest
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from flickref.exports.match_json import Json, calibration_at
from flickref.exports.video import NO_PICTURES, write_video
from flickref.exports.yuv import Canvas, Form
from referee.model.board import Game
from referee.model.observed import Calibrated
from referee.model.refusal import Refusal
from vision.frame import Frame
from vision.sources.frames import PictureFrame

FORMAT_VERSION = 1
BORDER_MM = (
    110.0  # kept beyond the playing surface: the ditch and the rail, or the frame, and a flicking hand's fingers
)
BLANK_YUV = (80, 128, 128)  # a plain grey, which is not taken for a covered lens or for bars round the picture
OUTLINE_POINTS = 96
FURTHEST_PX = 2**20  # a point of the outline that is almost beside the lens lies far outside any picture


def write_case(
    target: Path,
    frames: Iterable[Frame],
    rate: float,
    calibrations: Sequence[Calibrated],
    answers: Json,
    rules_file: str | None = None,
) -> str:
    """Writes a zip file of NAME.mp4 and NAME.json, and gives NAME, which is the game and a hash of the pictures.

    The video has no sound, and everything but the board is blanked, so the answers' `px` are still the camera's own.
    `frames` come at about `rate` a second, at the size that the `calibrations` saw. `answers` has `rounds` and
    `options`, and any other fields of the format in docs/reference/formats.md. All times are on the frames' clock,
    and are written from the first frame. `rules_file` is the text of house rules, which then join the options.
    """
    with TemporaryDirectory(dir=target.parent, prefix=".flickref-") as folder:
        video, unfinished, times = Path(folder, "video.mp4"), Path(folder, "case.zip"), list[float]()
        write_video(video, _boards_only(frames, calibrations, times), rate)
        with video.open("rb") as file:
            name = f"{calibrations[0].board.game}-{file_digest(file, 'sha256').hexdigest()[:8]}"
        labels = _labels(answers, calibrations[0], times[0], times[-1] + 1 / rate)
        with zipfile.ZipFile(unfinished, "w") as archive, video.open("rb") as file:
            if rules_file:
                labels["options"] = ["--rules", f"{name}.toml", *labels["options"]]
                archive.writestr(zipfile.ZipInfo(f"{name}.toml"), rules_file)  # a bare `ZipInfo` has no date
            archive.writestr(zipfile.ZipInfo(f"{name}.json"), json.dumps(labels))
            with archive.open(zipfile.ZipInfo(f"{name}.mp4"), "w", force_zip64=True) as member:
                shutil.copyfileobj(file, member)
        unfinished.replace(target)
    return name


def blank(frame: Frame) -> PictureFrame:
    """A frame of the same time and size that shows nothing."""
    return PictureFrame(frame.t, _plain_picture(frame.size_px))


@lru_cache(maxsize=1)
def _plain_picture(size_px: tuple[int, int]) -> Array:
    return np.full((*size_px[::-1], 3), round((BLANK_YUV[0] - 16) * 255 / 219), np.uint8)


def _labels(answers: Mapping[str, object], calibrated: Calibrated, from_t: float, to_t: float) -> Json:
    def moved(shot: Json) -> Json:
        return shot | {key: round(shot[key] - from_t, 3) for key in ("t", "rest_t") if key in shot}

    board, labels = calibrated.board, json.loads(json.dumps(answers))
    mm_per_px = Camera.from_numbers(calibrated.camera).mm_per_px((0, 0))[0]
    return {
        "version": FORMAT_VERSION,
        "game": board.game.value,
        "disc_radius_px": round(board.disc_radius_mm / mm_per_px, 1),
        "seconds": round(to_t - from_t, 2),
        **labels,
        "rounds": [round_ | {"shots": [*map(moved, round_["shots"])]} for round_ in labels["rounds"]],
    }


def _boards_only(
    frames: Iterable[Frame], calibrations: Sequence[Calibrated], times: list[float]
) -> Iterator[tuple[float, Canvas]]:
    """Each frame with its seconds from the first, blanked outside the board. Adds each frame's own time to `times`."""
    rest = iter(frames)
    if (first := next(rest, None)) is None:
        raise Refusal(NO_PICTURES)
    sizes_px = [Camera.from_numbers(each.camera).size_px for each in calibrations]
    width, height = (max(sides) for sides in zip(*sizes_px, strict=True))
    form = Form((width // 2 * 2, height // 2 * 2), Form.like(first).matrix_code)
    for frame in chain([first], rest):
        times.append(frame.t)
        canvas = Canvas(_padded(frame, (width, height)), form)
        outsides = _outside_the_board(calibration_at(calibrations, frame.t) or calibrations[0], form.size_px)
        for plane, outside, level in zip(canvas.planes, outsides, BLANK_YUV, strict=True):
            np.copyto(plane, level, where=outside)
        yield frame.t - first.t, canvas


def _padded(frame: Frame, size_px: tuple[int, int]) -> Frame:
    """If the camera was changed for one with a smaller picture, its pixels keep their places."""
    if frame.size_px == size_px:
        return frame
    right, bottom = (whole - own for whole, own in zip(size_px, frame.size_px, strict=True))
    return PictureFrame(frame.t, cv2.copyMakeBorder(frame.colour(), 0, bottom, 0, right, cv2.BORDER_CONSTANT))


@lru_cache(maxsize=1)
def _outside_the_board(calibrated: Calibrated, size_px: tuple[int, int]) -> tuple[Array, Array, Array]:
    """Which samples of the Y, U and V planes lie outside the board and its border, as arrays of booleans."""
    angles = np.linspace(0, math.tau, OUTLINE_POINTS, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    if calibrated.board.game is Game.CARROM:
        directions /= np.abs(directions).max(axis=1, keepdims=True)  # a square
    outline_px = Camera.from_numbers(calibrated.camera).to_px(directions * (calibrated.board.edge_mm + BORDER_MM))
    outside = np.ones(size_px[::-1], np.uint8)
    cv2.fillPoly(outside, [np.clip(outline_px, -FURTHEST_PX, FURTHEST_PX).round().astype(np.int32)], (0,))
    chroma = outside[::2, ::2].astype(bool)
    return outside.astype(bool), chroma, chroma
