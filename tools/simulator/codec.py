"""A quick likeness of video compression, for frames that go to the pipeline with no file between."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from calibration.arrays import Array
from vision.sources.frames import PictureFrame

BLOCK_PX, SHRINK = 16, 4  # a block is kept or coded whole; its change is judged on a picture shrunk this much
KEY_FRAME_S = 2.0
MOST_BOXES = 40  # with more, as when the light changes, it is quicker to code the whole picture


def compressed(frames: Iterable[PictureFrame], crf: int, noise: float) -> Iterator[PictureFrame]:
    """The frames with their changed blocks put through JPEG, and the others kept from the frame before, as in H.264.

    `crf` is x264's measure of loss, and `noise` is the frames' own, in grey levels.
    """
    quality, least_change = int(np.clip(150 - 3.6 * crf, 20, 95)), 2 + noise + crf / 12
    key_t = -KEY_FRAME_S
    for frame in frames:
        small = _halved(_halved(frame.picture))
        if frame.t >= key_t + KEY_FRAME_S:
            key_t, coded, shown = frame.t, small, _through_jpeg(frame.picture, quality)
        elif boxes := _changed_boxes(cv2.absdiff(small, coded) > least_change):
            shown = shown.copy()
            for box in boxes:
                in_picture, in_small = (
                    np.s_[box[1] * side : (box[1] + box[3]) * side, box[0] * side : (box[0] + box[2]) * side]
                    for side in (BLOCK_PX, BLOCK_PX // SHRINK)
                )
                shown[in_picture], coded[in_small] = _through_jpeg(frame.picture[in_picture], quality), small[in_small]
        yield PictureFrame(frame.t, shown)


def _halved(picture: Array) -> Array:
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _changed_boxes(changed: Array) -> list[list[int]]:
    """The left, top, width and height, in blocks, of each group of blocks that has a change in the small picture."""
    side, (rows, columns, channels) = BLOCK_PX // SHRINK, changed.shape
    flat = changed.reshape(rows, columns * channels).view(np.uint8)
    blocks = cv2.dilate(flat, np.ones((side, side * channels), np.uint8), anchor=(0, 0))[::side, :: side * channels]
    boxes = cv2.connectedComponentsWithStats(np.ascontiguousarray(blocks))[2][1:, :4].tolist()
    return boxes if len(boxes) <= MOST_BOXES else [[0, 0, *blocks.shape[::-1]]]


def _through_jpeg(picture: Array, quality: int) -> Array:
    _, packed = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, quality))
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
