"""A low frame rate that a file hides by repeating its pictures."""

import cv2
import numpy as np
import pytest

from flickref.review.repeats import RepeatCheck
from vision.sources.frames import PictureFrame


def slow_rates(filmed_rates, stored_rate, px_s=200, stall_s=0.0):
    """One shot of a second is filmed at each rate, with a still second after it."""
    check = RepeatCheck()
    for number in range(2 * stored_rate * len(filmed_rates)):
        shot, since_s = divmod(number / stored_rate, 2)
        rate = filmed_rates[int(shot)]
        shown_s = min(int(since_s * rate + 1e-6) / rate, 1)
        shown_s = 0.3 if 0.3 < shown_s < 0.3 + stall_s else shown_s
        picture = cv2.circle(np.full((180, 320, 3), 180, np.uint8), (20 + round(px_s * shown_s), 90), 5, (0, 0, 0), -1)
        check.see(PictureFrame(number / stored_rate, picture), in_shot=since_s < 1.2)
    return [round(stretch.rate) for stretch in check.slow_stretches()]


@pytest.mark.parametrize(("filmed", "stored"), [(5, 30), (10, 30), (15, 30), (12, 60)])
def test_the_rate_of_new_pictures_is_found(filmed, stored):
    assert slow_rates([filmed], stored) == [filmed]


@pytest.mark.parametrize(("filmed", "stored"), [(30, 30), (24, 30), (30, 60), (25, 50), (20, 30)])
def test_repeats_that_leave_enough_pictures_are_no_fault(filmed, stored):
    assert slow_rates([filmed] * 3, stored) == []


def test_a_stall_or_a_still_board_is_no_low_rate():
    assert slow_rates([30] * 3, 30, stall_s=0.5) == slow_rates([30] * 3, 30, px_s=0) == []


def test_a_dip_is_named_only_if_it_lasts():
    assert slow_rates([30, 10, 30, 30], 30) == []
    assert slow_rates([30, 10, 10, 10, 30], 30) == [10]
