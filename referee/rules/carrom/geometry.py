"""The calls in carrom that are a matter of where things lay."""

from collections import Counter
from itertools import count, pairwise
from math import cos, dist, hypot, radians, sin, sqrt

from referee.log.amendments import counts
from referee.log.timeline import Discs
from referee.model.board import CarromBoard, Colour, Disc, Point
from referee.model.observed import Shot
from referee.model.settings import BaseRule, CarromRules, Style
from referee.rules.carrom.stroke import COINS

CENTRE_MM = (0.0, 0.0)
UNSEEN_ID = -(10**9)  # pieces that nobody has placed get ids from here, far below those of added discs
BY_EYE_MM = 15.0  # how well players put the striker where another one stopped
DETOUR_MM = 50.0  # a path this much longer than the straight way has come off the frame
GLANCE_MM = 30.0  # a striker seen this near the frame may have glanced off it between two frames
WORN_BASE_ERROR_MM = 8.0  # base lines that can't be seen may not be where the Laws put them


def rack(board: CarromBoard) -> Discs:
    """The opening position, for a board that is scored by hand."""
    step_mm = 2 * board.disc_radius_mm
    spots = [(step_mm, 60 * n) for n in range(6)] + [(step_mm * (sqrt(3) if n % 2 else 2), 30 * n) for n in range(12)]
    coins = [(COINS[n % 2], (r * cos(radians(deg)), r * sin(radians(deg)))) for n, (r, deg) in enumerate(spots)]
    return tuple(Disc(UNSEEN_ID + n, *piece) for n, piece in enumerate([(Colour.QUEEN, CENTRE_MM), *coins]))


def amended(discs: Discs, left: Counter[Colour], stroke_id: int) -> Discs:
    """The board with these counts. Until a piece is seen to go back, it is shown in the centre."""
    kept = [disc for colour in left for disc in [d for d in discs if d.colour is colour][: left[colour]]]
    ids = count(UNSEEN_ID * (stroke_id + 2))
    return (*kept, *(Disc(next(ids), colour, CENTRE_MM, seen=False) for colour in (left - counts(discs)).elements()))


def _from_seat(at_mm: Point, seat_deg: float) -> Point:
    """(toward the player from the centre, along the base)."""
    x, y = cos(radians(seat_deg)), sin(radians(seat_deg))
    return at_mm[0] * x + at_mm[1] * y, at_mm[1] * x - at_mm[0] * y


def off_base_mm(at_mm: Point, seat_deg: float, board: CarromBoard, rules: CarromRules) -> float:
    """How far the striker started from any legal place on the player's base."""
    depth_mm, along_mm = _from_seat(at_mm, seat_deg)
    inner_mm, outer_mm = board.base_lines_mm
    middle_mm, half_gap_mm, radius_mm = (inner_mm + outer_mm) / 2, (outer_mm - inner_mm) / 2, board.striker_radius_mm
    if rules.base is BaseRule.EITHER_LINE:
        across_mm, end_mm = radius_mm + half_gap_mm, board.base_half_length_mm + radius_mm
    else:
        across_mm = max(0.0, radius_mm - half_gap_mm)
        covering_circle_mm = board.base_half_length_mm - half_gap_mm + across_mm
        end_mm = middle_mm - radius_mm * sqrt(2) if rules.style is Style.VORTEX else covering_circle_mm
    return max(abs(depth_mm - middle_mm) - across_mm, abs(along_mm) - end_mm)


def off_vortex_mm(at_mm: Point, board: CarromBoard) -> float:
    nearest_mm = min(dist(at_mm, centre_mm) for centre_mm in board.diagonal_circles_mm)
    return nearest_mm + board.striker_radius_mm - board.diagonal_circle_radius_mm


def weak_break(shot: Shot, board: CarromBoard, doubt_errors: float) -> bool:
    """Fewer than two pieces went wholly out of the outer circle. `doubt_errors` widens the circle."""
    limit_mm = board.outer_circle_radius_mm + board.disc_radius_mm
    pieces = [disc for disc in shot.after if disc.colour is not Colour.STRIKER]
    out = sum(hypot(*disc.at_mm) > limit_mm + doubt_errors * disc.error_mm for disc in pieces)
    return out + sum(exit_.disc != shot.disc.id for exit_ in shot.exits) < 2


def first_hit(shot: Shot) -> tuple[float, Disc] | None:
    before = {disc.id: disc for disc in shot.before}
    return next(((c.t, before[c.on]) for c in shot.contacts if c.by == shot.disc.id and c.on in before), None)


def backward_hit(shot: Shot, seat_deg: float, board: CarromBoard, doubt_errors: float) -> bool:
    """The striker went straight to a piece on or behind the base line. `doubt_errors` moves that line up the table."""
    hit = first_hit(shot)
    if hit is None:
        return False
    t, piece = hit
    reach_mm = _from_seat(piece.at_mm, seat_deg)[0] + board.disc_radius_mm + doubt_errors * piece.error_mm
    if reach_mm < board.base_lines_mm[0]:
        return False
    way = [(x, y) for path in shot.paths if path.disc == shot.disc.id for at_t, x, y in path.points if at_t <= t]
    if not way:
        return doubt_errors > 0
    length_mm = sum(dist(*leg) for leg in pairwise([shot.disc.at_mm, *way, piece.at_mm]))
    if length_mm > dist(shot.disc.at_mm, piece.at_mm) + DETOUR_MM:
        return False
    from_frame_mm = board.edge_mm - board.striker_radius_mm - max(abs(mm) for at_mm in way for mm in at_mm)
    return doubt_errors > 0 or from_frame_mm > GLANCE_MM
