"""What `static/js/board/` needs to draw a board."""

from collections.abc import Sequence
from itertools import pairwise
from math import atan2, cos, degrees, dist, sin, tau
from typing import TYPE_CHECKING, Any

from referee.model.board import Board, CarromBoard, Colour, CrokinoleBoard, Game, Point
from referee.model.match import Match, Piece
from referee.rules.crokinole.zones import RING_POINTS
from webui import words
from webui.display import tint

if TYPE_CHECKING:
    from vision.table.findings import Finding
    from vision.table.glare import Spot
    from vision.table.layouts import Layout

Json = dict[str, Any]

PLACES_TRIED = 24
LIGHT, DARK, RED = "#fdf8ec", "#1f1d1f", "#b3261e"
CHECK_COLOURS = {Colour.FIRST: LIGHT, Colour.SECOND: DARK, Colour.WHITE: LIGHT, Colour.BLACK: DARK, Colour.QUEEN: RED}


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


def check_board(match: Match, mesh: Json | None) -> Json:
    """The board for a table's check, whose pieces are plain light and dark ones, and no player's."""
    return board(match, mesh) | {
        "seats": [],
        "tints": {kind: tint(code) for kind, code in CHECK_COLOURS.items()},
    }


def laid_out(pieces: "Layout") -> Json:
    return {"discs": [{"id": id_, "colour": colour, "at_mm": at_mm} for id_, (colour, at_mm) in enumerate(pieces)]}


def places(match: Match, pieces: "Layout") -> list[Json]:
    """A dashed ring where each piece is to go."""
    radius_mm = sizes(match).disc_radius_mm
    return [{"kind": "place", "at_mm": at_mm, "radius_mm": radius_mm, "colour": colour} for colour, at_mm in pieces]


def rings(spots: Sequence["Spot"], label: str = "") -> list[Json]:
    """A ring round each place that is hard to read."""
    return [{"kind": "trouble", "at_mm": spot.at_mm, "radius_mm": spot.radius_mm, "label": label} for spot in spots]


def numbered_rings(findings: Sequence["Finding"]) -> list[Json]:
    return [ring for number, finding in enumerate(findings, 1) for ring in rings(finding.spots, str(number))]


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
