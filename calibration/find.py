"""Finds the board in a picture, with no help: a net says where it is, and its lines and edges make that exact."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from calibration.arrays import Array
from calibration.blurred_fill import is_enlarged, sharp_part
from calibration.carrom.measure import measure_carrom
from calibration.crokinole.measure import measure_crokinole
from calibration.fit import BoardNotFound, Fit
from calibration.locate import Alignment, Guess, aligned, assumed, guesses
from calibration.picture import Picture
from calibration.plane import BOARD_MM, Plane, apart_mm, px_per_mm, turned, upright
from referee.model.board import CarromBoard, Game

SMALLEST_PX = 60  # radius; on a smaller board no disc could be read
LONGEST = 12  # times its breadth: a longer picture is a mere strip
PART = 0.55  # of each side: a board that is small in the picture is looked for in such parts of it
CORNERS = ((0.5, 0.5), (0, 1), (1, 1), (0, 0), (1, 0))  # of those parts, as shares of the room that they have
# The net's error, in millimetres, up to which it is believed: with hardly any other proof, and when everything shows.
BELIEVED_MM = (5.0, 14.0)


def find_board(picture_bgr: Array, game: Game | None = None) -> Fit:
    """The nearest board in the picture, of either game unless one is named. Raises `BoardNotFound`."""
    short_px, long_px = sorted(picture_bgr.shape[:2])
    other = None  # the game of a board that was not asked for
    if short_px > max(SMALLEST_PX, long_px / LONGEST):
        picture = Picture(picture_bgr)
        for guess in _guesses(picture):
            if guess.game != other and (fit := _best_fit(picture, guess)):
                if game in (None, guess.game):
                    return _original_of(fit, picture, picture_bgr)
                other = guess.game
    if other:
        raise BoardNotFound(
            f"This is a {other} board, not a {game} one. Choose {other}, or leave the game to flickref."
        )
    raise BoardNotFound(
        f"No {game or 'crokinole or carrom'} board was found in the picture. "
        "Show the whole board, well lit, from above if you can."
    )


def _original_of(fit: Fit, picture: Picture, picture_bgr: Array) -> Fit:
    """The fit itself, unless it is of the blurred copy behind a phone's post. Then it is the board in front of that."""
    part = sharp_part(picture_bgr)
    if part and part.span_px.min() > 2 * SMALLEST_PX and not part.holds(fit.camera):
        for guess in guesses(picture, *part):
            inner = _measured(picture, aligned(picture, guess)) if guess.game is fit.board.game else None
            if inner and is_enlarged(inner.camera, fit.camera):
                return inner
    return fit


def find_near(picture_bgr: Array, game: Game, plane: Plane, within_mm: float) -> Fit | None:
    """The board that lies about where `plane` has it, with the axes nearest to that plane's."""
    for fit in _fits_near(Picture(picture_bgr), Guess(Game(game), upright(plane))):
        turns = (turned(fit.camera, quarters * np.pi / 2) for quarters in range(4))
        camera = min(turns, key=partial(apart_mm, plane))
        if apart_mm(plane, camera) < within_mm:
            return replace(fit, camera=camera)
    return None


def _fits_near(picture: Picture, guess: Guess) -> Iterator[Fit]:
    """A guess can lead the net astray, so a board whose lines don't show must also be found without it."""
    for found in (aligned(picture, guess), assumed(guess, sum(BELIEVED_MM) / 2)):  # the net may not know this board
        if (fit := _measured(picture, found)) and not fit.doubt:
            yield fit
    for unaided in guesses(picture, np.zeros(2), np.array(picture.size_px, float)):
        if unaided.game is guess.game and (fit := _measured(picture, aligned(picture, unaided))):
            yield fit


def _best_fit(picture: Picture, guess: Guess) -> Fit | None:
    """A carrom board is the same when transposed, so one that gives no sure fit gets a second look that way."""
    fit = _measured(picture, aligned(picture, guess))
    if guess.game is not Game.CARROM or (fit and not fit.doubt):
        return fit
    fits = filter(None, (fit, _measured(picture, aligned(picture, guess, transposed=True))))
    return min(fits, key=lambda each: (bool(each.doubt), not _has_base(each), each.error_mm), default=None)


def _has_base(fit: Fit) -> bool:
    return isinstance(fit.board, CarromBoard) and fit.board.base_seen


def _guesses(picture: Picture) -> Iterator[Guess]:
    size_px = np.array(picture.size_px, float)
    yield from guesses(picture, np.zeros(2), size_px)
    for corner in CORNERS:
        yield from guesses(picture, (1 - PART) * size_px * corner, PART * size_px)


def _measured(picture: Picture, found: Alignment | None) -> Fit | None:
    """The less sure the net is, the more of the board must be traced in the picture."""
    if found is None or found.error_mm > BELIEVED_MM[1] or BOARD_MM * px_per_mm(found.plane)[0] < SMALLEST_PX:
        return None
    proof, fit = (measure_crokinole if found.game is Game.CROKINOLE else measure_carrom)(picture, found)
    return fit if proof > 0 and found.error_mm < np.interp(proof, (0, 1), BELIEVED_MM) else None
