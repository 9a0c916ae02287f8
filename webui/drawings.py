"""What `static/js/board/` needs to draw a board."""

from collections.abc import Sequence
from itertools import pairwise
from math import atan2, cos, degrees, dist, sin, tau
from typing import Any

from referee.model.board import Board, CarromBoard, Colour, CrokinoleBoard, Game, Point
from referee.model.match import Match, Piece
from referee.rules.crokinole.zones import RING_POINTS
from webui import words
from webui.display import tint

Json = dict[str, Any]

PLACES_TRIED = 24


def board(match: Match, mesh: Json | None = None) -> Json:
    """The board's measurements, for the scripts that draw it. `mesh` places it in the camera's picture."""
    return {
        "game": match.game,
        "sizes": sizes(match),
        "mesh": mesh,
        "turn_deg": turn_deg(match, mesh),
        "tints": {colour: tint(words.colour_of(match, colour)) for colour in Colour},
        "names": {colour: words.set_name(match, colour) for colour in Colour},
        "seats": [
            {"id": seat.id, "name": seat.name or match.sides[seat.side].name, "bearing_deg": seat.bearing_deg}
            for seat in match.seats
            if seat.bearing_deg is not None
        ],
    }


def turn_deg(match: Match, mesh: Json | None) -> float:
    """How far to turn the drawing so that it lies as the board does in the picture. A square board stays square."""
    if mesh is None:
        return 0
    grid = mesh["surface_px"]
    middle = len(grid) // 2
    centre, right, down = grid[middle][middle], grid[middle][middle + 1], grid[middle + 1][middle]
    angle_deg = degrees(atan2(centre[0] - down[0], right[0] - centre[0]))
    return 90 * round(angle_deg / 90) if match.game is Game.CARROM else angle_deg


def place_in_picture(match: Match, mesh: Json, seat: int) -> str:
    """Where a seat is, as the camera sees it. It is "" if no shot has placed it."""
    bearing_deg = match.seats[seat].bearing_deg
    if bearing_deg is None:
        return ""
    quarter = round((bearing_deg + turn_deg(match, mesh)) / 90) % 4
    return ("On the right", "At the bottom", "On the left", "At the top")[quarter]


def scene_now(match: Match) -> Json:
    """The board as it stands, with the paths of the last shot until the next round begins."""
    now = match.now
    cleared = not now.discs and not words.open_round(match)
    last = match.shots[-1] if match.shots and not cleared else None
    return {"discs": now.discs, "marks": now.marks, "seat": now.seat, "shot": last and {"observed": last.observed}}


def free_places(match: Match, discs: Sequence[Piece]) -> list[tuple[int, Point]]:
    """Where to put a disc that is added without pointing: the emptiest place for each value, or one for a coin."""
    measured = sizes(match)
    if isinstance(measured, CarromBoard):
        return [(0, _emptiest(measured.outer_circle_radius_mm / 2, discs))]
    zones_mm = pairwise((measured.hole_radius_mm, *measured.rings_mm))
    return [(points, _emptiest(sum(zone) / 2, discs)) for points, zone in zip(RING_POINTS, zones_mm, strict=True)]


def _emptiest(radius_mm: float, discs: Sequence[Piece]) -> Point:
    angles = (tau * step / PLACES_TRIED for step in range(PLACES_TRIED))
    places = [(round(radius_mm * cos(angle), 1), round(radius_mm * sin(angle), 1)) for angle in angles]
    return max(places, key=lambda place: min((dist(place, disc.at_mm) for disc in discs), default=0))


def sizes(match: Match) -> Board:
    return match.board or (CarromBoard() if match.game is Game.CARROM else CrokinoleBoard())
