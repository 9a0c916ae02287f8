"""Finds the board in a picture, with no help.

Each game makes cheap guesses from the picture's edges. They are tested in turn, the likeliest of each game first.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, tee, zip_longest

import numpy as np

from calibration.arcs import Arc, find_arcs
from calibration.camera import Array
from calibration.candidate import SMALLEST_PX, Candidate
from calibration.carrom.quads import find_quads
from calibration.carrom.search import by_frame, by_print
from calibration.crokinole.bullseye import find_bullseyes
from calibration.crokinole.ellipses import centred, find_ellipses
from calibration.crokinole.search import by_rings
from calibration.fit import BoardNotFound, Fit
from calibration.picture import Picture
from calibration.plane import Plane, apart_mm, px_per_mm, turned
from referee.board import CARROM_HALF_MM, SHOOTING_LINE_MM, Game

NO_ROOM = 0.21  # a board of this radius, over the picture's length, leaves no room for a larger one
LONGEST = 12  # times its breadth: a longer picture is a mere strip
REACHES = (1.12, 1.8, 3.6)  # how far a board may reach beyond an ellipse: if that is its rim, its 10 or its 15 line


Test = Callable[[Picture, Plane], Iterator[Candidate]]
Guess = tuple[Plane, Test]  # the plane maps a unit circle or square onto the picture


def find_board(picture_bgr: Array, game: Game | None = None) -> Fit:
    """The nearest board in the picture, of either game unless one is named. Raises `BoardNotFound`."""
    short_px, long_px = sorted(picture_bgr.shape[:2])
    has_room = short_px > max(SMALLEST_PX, long_px / LONGEST)
    best = _search(Picture(picture_bgr), game) if has_room else None
    if best is None:
        raise BoardNotFound(
            f"No {game or 'crokinole or carrom'} board was found in the picture. "
            "Show the whole board, well lit, from above if you can."
        )
    return best.fit()


def find_near(picture_bgr: Array, game: Game, plane: Plane, within_mm: float) -> Fit | None:
    """The board that lies about where `plane` has it, with the axes nearest to that plane's."""
    picture = Picture(picture_bgr)
    if game == Game.CROKINOLE:
        candidates = by_rings(1.25, picture, plane.scaled(1 / SHOOTING_LINE_MM))
    else:
        frame = plane.scaled(1 / CARROM_HALF_MM)
        candidates = chain(*(method(picture, frame) for method in (by_print, by_frame)))
    best = max(candidates, key=lambda candidate: candidate.score, default=None)
    if best is None or not best.credible:
        return None
    fit = best.fit()
    camera = min((turned(fit.camera, quarters * np.pi / 2) for quarters in range(4)), key=partial(apart_mm, plane))
    return replace(fit, camera=camera) if apart_mm(plane, camera) < within_mm else None


def _search(picture: Picture, game: Game | None) -> Candidate | None:
    arcs = find_arcs(picture.sketch)
    guessers = {Game.CROKINOLE: _circle_guesses(picture, arcs), Game.CARROM: _square_guesses(picture, arcs)}
    best = None
    for guess, test in filter(None, _in_turn([guessers[game]] if game else list(guessers.values()))):
        if best and best.sure and (best.covers(guess) or px_per_mm(guess)[0] < best.radius_px):
            continue
        for candidate in test(picture, guess):
            if candidate.credible and (best is None or candidate.beats(best)):
                best = candidate
            if candidate.sure:
                break
        if best and best.sure and best.radius_px > NO_ROOM * max(picture.size_px):
            break
    return best


def _in_turn(guessers: list[Iterator[Guess]]) -> Iterator[Guess | None]:
    """One guess of each in turn; the first is tested before the others are even made."""
    yield next(guessers[0], None)
    yield from chain.from_iterable(zip_longest(*reversed(guessers)))


def _circle_guesses(picture: Picture, arcs: list[Arc]) -> Iterator[Guess]:
    def reaching(circles: Iterable[Plane], reaches: tuple[float, ...]) -> Iterator[Guess]:
        for circle in circles:
            guess = picture.from_sketch(circle)
            for reach in reaches:
                if SMALLEST_PX < reach * px_per_mm(guess)[0] < max(picture.size_px):
                    yield guess, partial(by_rings, reach)

    first, again = tee(centred(ellipse, arcs) for ellipse in find_ellipses(arcs))
    yield from reaching(first, REACHES[:1])
    yield from reaching(find_bullseyes(picture.sketch), REACHES[:1])
    yield from reaching(again, REACHES[1:])


def _square_guesses(picture: Picture, arcs: list[Arc]) -> Iterator[Guess]:
    guesses = [picture.from_sketch(quad) for quad in find_quads(picture.sketch, arcs)]
    for method in (by_print, by_frame):
        for guess in guesses:
            yield guess, method
