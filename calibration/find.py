"""Finds the board in a picture, with no help.

Each game makes cheap guesses from the picture's edges. They are tested in turn, the likeliest of each game first.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, zip_longest

import numpy as np

from calibration.arcs import find_arcs
from calibration.camera import Array
from calibration.carrom import measure as carrom
from calibration.carrom.quads import find_quads
from calibration.carrom.search import Sighted, by_frame, by_print
from calibration.crokinole import measure as crokinole
from calibration.crokinole.ellipses import centred, find_ellipses
from calibration.crokinole.rings import find_rings
from calibration.fit import BoardNotFound, Fit
from calibration.picture import Picture
from calibration.plane import Plane, apart_mm, turned
from referee.board import CARROM_HALF_MM, SHOOTING_LINE_MM, Game

LEAST_SCORE = 0.45
SURE_SCORE = 0.62
REACHES = (1.12, 1.8, 3.6)  # how far a board may reach beyond an ellipse: if that is its rim, its 10 or its 15 line


@dataclass(frozen=True)
class Candidate:
    score: float
    plane: Plane
    measure: Callable[[], Fit]


def find_board(picture_bgr: Array, game: Game | None = None) -> Fit:
    """The nearest board in the picture, of either game unless one is named. Raises `BoardNotFound`."""
    picture = Picture(picture_bgr)
    arcs = find_arcs(picture.sketch)
    searches = {Game.CROKINOLE: _crokinole(picture, arcs), Game.CARROM: _carrom(picture, arcs)}
    best = None
    for turn in zip_longest(*([searches[game]] if game else searches.values())):
        for candidate in turn:
            if candidate and candidate.score > (best.score if best else LEAST_SCORE):
                best = candidate
        if best and best.score > SURE_SCORE:
            break
    if best is None:
        raise BoardNotFound(
            f"No {game or 'crokinole or carrom'} board was found in the picture. "
            "Show the whole board, well lit, from above if you can."
        )
    return best.measure()


def find_near(picture_bgr: Array, game: Game, plane: Plane, within_mm: float) -> Fit | None:
    """The board that lies about where `plane` has it, with the axes nearest to that plane's."""
    picture = Picture(picture_bgr)
    if game == Game.CROKINOLE:
        candidates = _crokinole_near(picture, plane.scaled(1 / SHOOTING_LINE_MM), 1.25)
    else:
        frame = plane.scaled(1 / CARROM_HALF_MM)
        candidates = chain(*(_carrom_near(picture, frame, method) for method in (by_print, by_frame)))
    best = max(candidates, key=lambda candidate: candidate.score, default=None)
    if best is None or best.score < LEAST_SCORE:
        return None
    fit = best.measure()
    camera = min((turned(fit.camera, quarters * np.pi / 2) for quarters in range(4)), key=partial(apart_mm, plane))
    return replace(fit, camera=camera) if apart_mm(plane, camera) < within_mm else None


def _crokinole_near(picture: Picture, guess: Plane, reach: float) -> Iterator[Candidate]:
    if rings := find_rings(picture, guess, reach):
        yield Candidate(rings.proof.mean(), rings.plane, partial(crokinole.measure, picture, rings))


def _carrom_near(picture: Picture, guess: Plane, method: Callable[..., Iterator[Sighted]]) -> Iterator[Candidate]:
    for sighted in method(picture, guess):
        yield Candidate(sighted.score, sighted.plane, partial(carrom.measure, picture, sighted))


def _crokinole(picture: Picture, arcs: list[Array]) -> Iterator[Candidate | None]:
    ellipses = find_ellipses(arcs)
    guesses = [Plane(picture.from_sketch() @ guess.matrix) for ellipse in ellipses for guess in centred(ellipse, arcs)]
    for reach in REACHES:
        for guess in guesses:
            yield next(_crokinole_near(picture, guess, reach), None)


def _carrom(picture: Picture, arcs: list[Array]) -> Iterator[Candidate | None]:
    guesses = [Plane(picture.from_sketch() @ quad.matrix) for quad in find_quads(picture.sketch, arcs)]
    for method in (by_print, by_frame):
        for guess in guesses:
            yield from _carrom_near(picture, guess, method)
            yield None
