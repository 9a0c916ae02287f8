"""Tries the picture's ellipses in turn, until one of them is part of a crokinole board."""

import numpy as np

from calibration.camera import Array
from calibration.crokinole.ellipses import centred, find_ellipses
from calibration.crokinole.rings import Rings, find_rings
from calibration.picture import Picture
from calibration.plane import Plane

REACHES = (1.12, 1.8, 3.6)  # how far the board may reach beyond an ellipse: if that is its rim, its 10 or its 15 line
LEAST_PROOF = 0.4
SURE_PROOF = 0.7


def search(picture: Picture, arcs: list[Array]) -> Rings | None:
    ellipses = find_ellipses(arcs)
    guesses = [Plane(picture.from_sketch() @ guess.matrix) for ellipse in ellipses for guess in centred(ellipse, arcs)]
    best = None
    for reach in REACHES:
        for guess in guesses:
            rings = find_rings(picture, guess, reach)
            if rings and np.mean(rings.proof) > (np.mean(best.proof) if best else LEAST_PROOF):
                best = rings
                if np.mean(best.proof) > SURE_PROOF:
                    return best
    return best
