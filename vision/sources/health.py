"""How a live source is doing, in a player's words."""

import math
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Array
from vision.frame import Frame
from vision.sources.frames import Size

LEAST_SIDE_PX = 540  # below this a pixel covers more of the board than a line is wide
LEAST_RATE = 20  # a takeout is then over in four or five frames
NOTICED_BEHIND_S = 2.0
COMPARE_EVERY_S = 0.25
SAMPLE_STEP_PX = 6


@dataclass(frozen=True)
class Health:
    trouble: str | None = None  # why there is no picture, and what to do
    advice: tuple[str, ...] = ()  # what is poor about the picture that there is
    size_px: Size | None = None  # as delivered, whatever the camera claims
    rate: float | None = None  # frames a second, as counted


def advice_on(size_px: Size | None, rate: float | None, when_slow: str, behind_s: float) -> tuple[str, ...]:
    advice = []
    if behind_s >= NOTICED_BEHIND_S:
        advice.append(
            f"The calls are {behind_s:.0f} seconds behind the play. "
            "If this grows, plug in the laptop's charger and close other programs."
        )
    if size_px and min(size_px) < LEAST_SIDE_PX:
        advice.append(
            f"The picture is only {size_px[0]} by {size_px[1]} pixels, too few for close calls. "
            "Use a camera or a setting of 1280 by 720."
        )
    if rate and rate < LEAST_RATE:
        advice.append(f"Too few pictures come each second to follow fast shots. {when_slow}".strip())
    return tuple(advice)


class FreezeCheck:
    """Notices a camera that repeats one picture exactly, noise and all."""

    def __init__(self) -> None:
        self.changed_t = self._compared_t = -math.inf
        self._samples: Array = np.zeros(0)

    def is_frozen(self, frame: Frame, most_s: float) -> bool:
        if most_s < math.inf and frame.t - self._compared_t >= COMPARE_EVERY_S:
            samples, self._compared_t = frame.grey()[::SAMPLE_STEP_PX, ::SAMPLE_STEP_PX], frame.t
            if not np.array_equal(samples, self._samples):
                self._samples, self.changed_t = samples.copy(), frame.t
        return frame.t - self.changed_t > most_s
