"""What the players must do about a carrom ruling, and where the next stroke starts, in words and as marks."""

from dataclasses import dataclass

from referee.model.board import CarromBoard, Colour, Point
from referee.model.match import Mark, MarkKind
from referee.rules.carrom.geometry import CENTRE_MM
from referee.rules.carrom.stroke import COINS, pieces


@dataclass(frozen=True)
class Instruction:
    todo: str = ""
    marks: tuple[Mark, ...] = ()

    def __add__(self, other: "Instruction") -> "Instruction":
        return Instruction(f"{self.todo} {other.todo}".strip(), self.marks + other.marks)


def put_back(back: tuple[Colour, ...], jumped: tuple[Colour, ...], board: CarromBoard) -> Instruction:
    coins = tuple(colour for colour in back if colour in COINS)
    central = (*(colour for colour in back if colour not in COINS), *jumped)
    order = Instruction()
    for colours, where, radius_mm in (
        (central, "on the centre circle", board.disc_radius_mm),
        (coins, "in the outer circle", board.outer_circle_radius_mm),
    ):
        if colours:
            marks = tuple(Mark(MarkKind.PUT_BACK, CENTRE_MM, radius_mm, colour) for colour in colours)
            order += Instruction(f"Put {pieces(colours)} back {where}.", marks)
    return order


def next_stroke(to_cover: bool, spot_mm: Point | None, vortex: bool, board: CarromBoard) -> Instruction:
    if spot_mm:
        spot = Mark(MarkKind.START, spot_mm, board.striker_radius_mm)
        return Instruction("Play from where the opponent's striker stopped.", (spot,))
    if vortex:
        circles = (Mark(MarkKind.VORTEX, at_mm, board.diagonal_circle_radius_mm) for at_mm in board.diagonal_circles_mm)
        return Instruction("Play from the base or from a vortex circle, in any direction.", tuple(circles))
    return Instruction("Cover the queen with this stroke." if to_cover else "")
