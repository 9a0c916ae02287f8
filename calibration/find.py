"""Finds the board in a picture, with no help."""

from calibration.arcs import find_arcs
from calibration.camera import Array
from calibration.crokinole.measure import measure
from calibration.crokinole.search import search
from calibration.fit import BoardNotFound, Fit
from calibration.picture import Picture
from referee.board import Game


def find_board(picture_bgr: Array, game: Game | None = None) -> Fit:
    """The nearest board in the picture, of either game unless one is named. Raises `BoardNotFound`."""
    picture = Picture(picture_bgr)
    rings = search(picture, find_arcs(picture.sketch)) if game != Game.CARROM else None
    if rings is None:
        raise BoardNotFound(
            f"No {game or 'crokinole or carrom'} board was found in the picture. "
            "Show the whole board, well lit, from above if you can."
        )
    return measure(picture, rings)
