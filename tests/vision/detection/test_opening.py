from dataclasses import replace

import numpy as np
import pytest

from vision.detection.found import LIKELY, Place, Sighting
from vision.detection.opening import is_opening, with_whole_opening

RADIUS_MM = 15.0
GREY = (50.0, 0.0, 0.0)
LATTICE = [
    2 * RADIUS_MM * (a + b * np.exp(1j * np.pi / 3)) for a in range(-2, 3) for b in range(-2, 3) if abs(a + b) < 3
]
OPENING = [Sighting((z.real, z.imag), RADIUS_MM, 8, 0.3, 0.99, Place.SURFACE, GREY, GREY) for z in LATTICE]


def believed(sightings):
    return {each.at_mm for each in with_whole_opening(sightings) if each.score > LIKELY}


def faint(sightings):
    return [replace(each, score=0.1) for each in sightings]


def test_faint_coins_that_complete_the_cluster_are_believed():
    assert believed(faint(OPENING[:3]) + OPENING[3:]) == believed(OPENING)


@pytest.mark.parametrize("at_mm", [(8.0, 0.0), (200.0, 0.0)], ids=["on a coin", "far away"])
def test_what_does_not_fit_the_gap_is_not(at_mm):
    assert len(believed([*OPENING[1:], replace(OPENING[0], at_mm=at_mm, score=0.3)])) == 18


def test_a_cluster_that_stays_short_vouches_for_nothing():
    assert len(believed(faint(OPENING[:1]) + OPENING[3:])) == 16


def test_a_broken_cluster_is_no_opening():
    places = [each.at_mm for each in OPENING]
    assert (is_opening(places, RADIUS_MM), is_opening([*places[1:], (150, 0)], RADIUS_MM)) == (True, False)
