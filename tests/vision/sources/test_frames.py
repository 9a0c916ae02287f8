import cv2
import numpy as np
import pytest

from vision.sources.colours import converter
from vision.sources.frames import Layout, PictureFrame, PlanarFrame

X, Y = np.meshgrid(np.arange(121.0), np.arange(96.0))
RAMPS = np.dstack([2 * X, 2 * Y, X + Y])


def planar(steps):
    """The ramps as planes, each sample standing for the middle of the pixels that it covers."""
    planes = []
    for (across, down), (step_x, step_y) in zip([(2, 0), (0, 2), (1, 1)], steps, strict=True):
        x, y = np.meshgrid(np.arange(0, 121, step_x) + (step_x - 1) / 2, np.arange(0, 96, step_y) + (step_y - 1) / 2)
        planes.append(np.round(across * x + down * y).astype(np.uint8))
    return PlanarFrame(0, planes, Layout((121, 96), steps, lambda yuv: yuv))


FRAMES = {
    "bgr": PictureFrame(0, RAMPS.astype(np.uint8)),
    "4:2:0": planar(((1, 1), (2, 2), (2, 2))),
    "4:2:2": planar(((1, 1), (2, 1), (2, 1))),
    "halved": planar(((2, 2), (4, 4), (4, 4))),
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
@pytest.mark.parametrize("box", [None, (8, 16, 72, 80), (10, 6, 100, 92)])
@pytest.mark.parametrize("shrink", [1, 2, 4, 8])
def test_colour_puts_every_pixel_in_its_place(frame, box, shrink):
    left, top, right, bottom = box or (0, 0, 121, 96)
    width, height = (right - left) // shrink, (bottom - top) // shrink
    part = RAMPS[top : top + height * shrink, left : left + width * shrink]
    wanted = cv2.resize(part, (width, height), interpolation=cv2.INTER_AREA)

    got = frame.colour(box, shrink)

    assert got.shape == wanted.shape
    error = (got - wanted)[2:-2, 2:-2]
    assert np.abs(error).max() <= 1
    assert np.abs(error.mean(axis=(0, 1))).max() <= 0.5  # a quarter of a pixel


@pytest.mark.parametrize(("transfer", "grey_signal", "white_signal"), [(18, 0.38, 0.75), (16, 0.38, 0.58)])
def test_hdr_shows_mid_grey_and_white_as_an_ordinary_camera_would(transfer, grey_signal, white_signal):
    """The signal levels are those that ITU-R BT.2408 gives for an 18 % grey card and for paper white."""
    yuv = np.array([[(16 + 219 * signal, 128, 128) for signal in (grey_signal, white_signal, 1)]]).astype(np.uint8)

    grey, white, brightest = converter(9, False, transfer)(yuv)[0, :, 1]

    assert 100 <= grey <= 125
    assert 225 <= white < brightest
