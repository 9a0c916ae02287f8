"""The JPEGs that a worker makes: previews while someone watches, and the frames of each shot."""

import math
import time
from collections import deque
from weakref import WeakKeyDictionary

import cv2

from calibration.arrays import Array
from referee.model.observed import Shot
from vision.frame import Frame

QUALITY = 80
PREVIEW_SIDE_PX = 1280
CLIP_SIDE_PX = 1920  # a close call is enlarged from these, and a wrong one is read again from them
IDLE_PREVIEW_S = 3.0  # shows slow changes, as of the light
THUMBNAIL_PX = (160, 90)
VISIBLE_LEVELS = 24  # a smaller change in a thumbnail is noise, or too slight to be worth a new preview
BEFORE_SHOT_S = 1.0  # a shot is noticed some frames after its flick
MARGIN_S = 0.15
MOST_PIXELS = 90 * 1280 * 720  # three seconds of 720p, in 125 MB as decoded or 250 MB from a webcam


def jpeg(frame: Frame, most_side_px: int = PREVIEW_SIDE_PX) -> bytes:
    shrink = 2 ** max(0, math.ceil(math.log2(max(frame.size_px) / most_side_px)))
    return cv2.imencode(".jpg", frame.colour(shrink=shrink), (cv2.IMWRITE_JPEG_QUALITY, QUALITY))[1].tobytes()


class Jpegs:
    """Encodes a frame once, though it serves as a preview and in a replay."""

    def __init__(self) -> None:
        self._previews: WeakKeyDictionary[Frame, bytes] = WeakKeyDictionary()
        self._shown_t = self._shown_s = -math.inf
        self._shown: Array | None = None

    def preview(self, frame: Frame, behind: bool) -> bytes | None:
        """The frame as a JPEG for the live picture.

        None if it would look like the last one, or if the analysis is `behind` and needs the time.
        """
        due = frame.t > self._shown_t + IDLE_PREVIEW_S
        if frame.t <= self._shown_t or (behind and time.monotonic() < self._shown_s + IDLE_PREVIEW_S):
            return None
        thumbnail = cv2.resize(frame.grey(), THUMBNAIL_PX)
        if not due and self._shown is not None and cv2.norm(thumbnail, self._shown, cv2.NORM_INF) < VISIBLE_LEVELS:
            return None
        self._shown_t, self._shown_s, self._shown = frame.t, time.monotonic(), thumbnail
        self._previews[frame] = jpeg(frame)
        return self._previews[frame]

    def for_replay(self, frame: Frame) -> bytes:
        whole = max(frame.size_px) <= PREVIEW_SIDE_PX
        return (whole and self._previews.get(frame)) or jpeg(frame, CLIP_SIDE_PX)


class RecentFrames:
    """Holds on to the frames that a replay may need. None is converted until it is known to show a shot."""

    def __init__(self) -> None:
        self.in_shot = False
        self._frames: deque[Frame] = deque()

    def add(self, frame: Frame) -> None:
        self._frames.append(frame)
        while not self.in_shot and self._frames[0].t < frame.t - BEFORE_SHOT_S:
            self._frames.popleft()
        if len(self._frames) > max(3, MOST_PIXELS / math.prod(frame.size_px)):
            self._thin()

    def of(self, shot: Shot) -> list[Frame]:
        """The frames of a shot's replay: one from before the flick, those of the shot itself, and one at rest."""
        last = len(self._frames) - 1
        return [
            frame
            for index, frame in enumerate(self._frames)
            if index in (0, last) or shot.t - MARGIN_S <= frame.t <= shot.rest_t + MARGIN_S
        ]

    def _thin(self) -> None:
        """Drop the frame that leaves the smallest hole; of equals the latest, since discs are slowest then."""
        times = [frame.t for frame in self._frames]
        del self._frames[min(range(len(times) - 2, 0, -1), key=lambda at: round(times[at + 1] - times[at - 1], 2))]
