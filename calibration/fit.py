"""The result of calibration."""

from dataclasses import dataclass

from calibration.camera import Camera
from referee.model.board import Board
from referee.model.refusal import Refusal


class BoardNotFound(Refusal):
    """The picture shows no board. The message says so in a player's words."""


@dataclass(frozen=True)
class Fit:
    """A measured board, and the camera that sees it."""

    board: Board
    camera: Camera
    error_mm: float = 0.5  # one standard deviation of the model's lines against those in the picture
    advice: tuple[str, ...] = ()  # sentences on what is poor about this view, and what a player can do about it
    doubt: str = ""  # a sentence on why the fit itself may be wrong, if lines had to be taken on trust
