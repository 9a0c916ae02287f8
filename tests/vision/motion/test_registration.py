"""A picture that sways is laid back on the one in which the board was fitted."""

import cv2
import numpy as np
import pytest

from calibration.find import find_board
from calibration.follow import shifted
from calibration.plane import Plane
from tools.simulator.film import Clip, Film
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from vision.motion.registration import Registration
from vision.sources.frames import PictureFrame

RIM_MM = np.array([(300, 0), (0, 300), (-300, 0), (0, -300)])


@pytest.fixture(scope="module", params=["nca", "traditional"])
def fitted(request):
    picture = Film(Clip(Script(request.param, 0, "any"), Style.CLUB, size_px=(720, 540), tilt_deg=30)).picture(0)
    return picture, find_board(picture)


def moved(picture, step):
    homography = np.vstack([cv2.getRotationMatrix2D((360, 270), 0.3 * step, 1 - 0.003 * step), (2e-6 * step, 0, 1)])
    homography[:2, 2] += 2.5 * step, -1.5 * step
    return PictureFrame(step / 30, cv2.warpPerspective(picture, homography, (720, 540))), homography


def test_a_drifting_picture_is_followed_to_within_a_pixel(fitted):
    picture, fit = fitted
    registration, rim_px = Registration(fit, PictureFrame(0, picture)), fit.camera.to_px(RIM_MM)
    for step in range(1, 9):
        frame, homography = moved(picture, step)
        assert registration.follow(frame)
    true_px = Plane(homography).to_px(rim_px)
    assert Plane(registration.homography).to_px(rim_px) == pytest.approx(true_px, abs=1)
    assert shifted(fit.camera, registration.homography).to_px(RIM_MM) == pytest.approx(true_px, abs=1.5)


def test_a_picture_that_is_only_dimmer_is_left_alone(fitted):
    picture, fit = fitted
    registration, dimmer = Registration(fit, PictureFrame(0, picture)), PictureFrame(1, picture // 2)
    assert registration.follow(dimmer)
    assert registration.registered(dimmer) is dimmer


def test_another_picture_is_not_followed(fitted):
    picture, fit = fitted
    assert not Registration(fit, PictureFrame(0, picture)).follow(PictureFrame(1, np.roll(picture, 90, axis=(0, 1))))
