"""Places and velocities as complex numbers, x + iy, in millimetres and seconds. A growing phase turns clockwise."""

from cmath import phase

from referee.model.board import Board, CarromBoard, Colour, Disc, Point


def place(disc: Disc) -> complex:
    return complex(*disc.at_mm)


def point(at: complex) -> Point:
    return at.real, at.imag


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def turn_rad(from_: complex, to: complex) -> float:
    """The angle between two directions. It is positive if the second points to the right of the first."""
    return phase(to * from_.conjugate())


def distance_to_segment_mm(at: complex, start: complex, end: complex) -> float:
    heading = unit(end - start)
    return abs(at - start - heading * min(max(dot(at - start, heading), 0.0), abs(end - start)))


def radius_mm(board: Board, colour: Colour) -> float:
    if isinstance(board, CarromBoard) and colour is Colour.STRIKER:
        return board.striker_radius_mm
    return board.disc_radius_mm
