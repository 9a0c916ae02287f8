"""Flicks that the camera did not see, and carrom's coins that are lost from sight."""

from dataclasses import replace

import numpy as np
import pytest

from referee.model.board import CarromBoard, Colour
from referee.model.observed import Way
from tests.vision.shots.episodes import BLACK, RED, Hand, Mover, episode, flicking, shot_in, still
from vision.shots.analyse import analyse

CARROM = CarromBoard()
CORNER_MM = CARROM.pockets_mm[int(np.argmax(np.sum(CARROM.pockets_mm, axis=1)))]


def slowing(colour, from_t, from_y, speed):
    """A disc that slides down the middle from `from_y`, and slows as the episodes' table does."""
    waits = np.linspace(0, speed / 600, 30)
    path = [(from_t + wait, 40, from_y - speed * wait + 300 * wait**2) for wait in waits]
    return Mover(colour, path, known=False, lined_up=True)


def test_the_onset_is_at_the_frame_in_which_a_disc_sets_off():
    made, inventory = episode([slowing(RED, 0.3, 303, 600)], [flicking(40, 303)])
    peaks = analyse(made, inventory).onsets.peaks
    assert made.times[peaks.argmax()] == pytest.approx(0.33, abs=0.07)
    assert peaks.max() > 0.5 > peaks.sum() - peaks.max()


def test_a_flick_under_a_head_is_timed_by_the_disc_that_comes_out():
    shot = shot_in(episode([slowing(RED, 0.2, 303, 600)], [Hand([(0, 40, 330)], radius_mm=230)]))
    assert shot.t == pytest.approx(0.2, abs=0.1)
    assert not shot.disc.seen


def test_a_disc_that_lay_inside_the_line_started_there():
    shot = shot_in(episode([slowing(RED, 0.4, 190, 500), still(BLACK, -100, 0)], [Hand([(0, 45, 240)])]))
    assert shot.disc.at_mm == pytest.approx((40, 190), abs=3)


def stroke(coin):
    striker = Mover(Colour.STRIKER, [(0.3, -100, -250), (0.45, 75, 75), (1.0, 60, 170)], known=False, lined_up=True)
    return episode([striker, coin], [flicking(-100, -250)], CARROM)


def test_a_coin_that_shows_in_a_pocket_is_not_put_down_to_a_faint_mark():
    made, inventory = stroke(Mover(Colour.BLACK, [(0.45, 100, 100), (0.7, *CORNER_MM)], gone=True, unseen=(0.46, 0.71)))
    mark = made.start.detections[-1:].copy()
    mark["at_mm"], mark["odds"], mark["finder"] = (200, 210), 1, -5
    end = replace(made.end, detections=np.concatenate([made.end.detections, mark]))
    assert [each.way for each in shot_in((replace(made, end=end), inventory)).exits] == [Way.POCKET]


def test_a_coin_that_is_first_seen_sliding_is_not_added_to_the_board_before():
    shot = shot_in(stroke(Mover(Colour.BLACK, [(0.5, 130, 130), (1.0, 250, 240)], known=False)))
    assert shot.before == ()
