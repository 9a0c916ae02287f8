"""What is printed on the boards of both games, and the marks that use leaves on them."""

import string

import numpy as np
from numpy.random import Generator

from referee.model.board import CarromBoard, CrokinoleBoard
from tools.render.decoys import DIAGONAL, SEATS, print_decoys
from tools.render.ink import Ink, arc
from tools.render.materials import Bgr, any_colour, any_paint, black, near, pick, red, white
from tools.render.scene import Scene


def print_board(scene: Scene, rng: Generator) -> Ink:
    ink = Ink()
    if not scene.plain:
        _marks(ink, scene, rng)
        for _ in range(pick(rng, 0, 0, 3, 8)):  # stickers and inlays
            _logo(ink, rng.uniform(110, 330) * np.exp(1j * rng.uniform(0, 7)), scene.body.lines, rng)
    if isinstance(scene.board, CrokinoleBoard):
        _crokinole(ink, scene.board, scene.body.lines, rng)
    else:
        _carrom(ink, scene.board, scene.body.lines, scene.held_out, rng)
        if scene.varied:
            _ornaments(ink, scene.board, scene.body.lines, rng)
    if scene.decoys:
        print_decoys(ink, scene, rng)
    return ink


def random_words(rng: Generator, most: int = 10) -> str:
    return "".join(rng.choice(list(string.ascii_uppercase + "aeosc0 "), rng.integers(2, most + 1)))


def _crokinole(ink: Ink, board: CrokinoleBoard, colour: Bgr, rng: Generator) -> None:
    fifteen, ten, five = board.rings_mm
    if rng.random() < 0.1:  # painted or inlaid zones
        for radius in (five, ten, fifteen):
            ink.fill(arc(0, radius), any_colour(rng), rng.uniform(0.1, 0.6))
    for _ in range(pick(rng, 0, 0, 1, 2, 4)):
        _logo(ink, pick(rng, rng.uniform(130, 290), 315) * np.exp(1j * rng.uniform(0, 7)), colour, rng)
    for radius in board.rings_mm:
        ink.line(arc(0, radius), colour, board.line_width_mm)
    if rng.random() < 0.15:
        ink.line(arc(0, board.hole_radius_mm + rng.uniform(0.5, 12)), colour, board.line_width_mm)
    start, end = pick(rng, ten, fifteen, 0, weights=(12, 1, 1)), pick(rng, five, five, board.edge_mm)
    numbered, size, weight = rng.random() < 0.5, rng.uniform(10, 24), int(rng.integers(1, 4))
    numbers = {"20": board.hole_radius_mm + 8 + size * 0.6, "15": fifteen - 8 - size * 0.6}
    numbers |= {"10": rng.uniform(fifteen + 25, ten - 18), "5": rng.uniform(ten + 30, five - 18)}
    for seat in SEATS:
        ink.line(np.array([start, end]) * seat * DIAGONAL, colour, board.line_width_mm)
        for number, radius in numbers.items() if numbered else ():
            ink.text(number, radius * seat, -seat, size, colour, weight)


def _carrom(ink: Ink, board: CarromBoard, colour: Bgr, held_out: bool, rng: Generator) -> None:
    accent = pick(rng, red, any_paint, black, weights=(10, 1, 0.5))(rng)
    inner, outer = board.base_lines_mm
    thin, radius = rng.uniform(0.8, 2.2), (outer - inner) / 2
    thick, spot = (
        pick(rng, thin, rng.uniform(3, 6.5), weights=(1, 3)),
        radius * pick(rng, 1, *rng.uniform(0.6, 0.95, 3)),
    )
    along = board.base_half_length_mm - radius
    circled, wedged, arrow_end = rng.random() < 0.9, rng.random() < 0.5, rng.uniform(390, 450)
    curl_at, curl = abs(complex(*board.diagonal_circles_mm[0])), board.diagonal_circle_radius_mm
    for seat in SEATS:
        diagonal = seat * DIAGONAL
        for offset, width in ((inner, thin), (outer, thick)):
            ink.line((offset + np.array([-1j, 1j]) * along) * seat, colour, width)
        ink.fill(arc((inner + radius + along) / 2**0.5 * diagonal, 9), colour, wedged)
        for end in (-along, along) if circled else ():
            centre = (inner + radius + 1j * end) * seat
            ink.fill(arc(centre, radius), colour, 0)
            ink.fill(arc(centre, spot), accent)
            ink.line(arc(centre, radius), colour, thin)
            ink.line(arc(centre, spot), colour, thin / 2)
        ink.line(np.array([curl_at - curl, arrow_end]) * diagonal, colour, thin)
        ink.line(arc(curl_at * diagonal, curl, float(np.angle(diagonal)) + 0.7, 2 * np.pi - 1.4), colour, thin)
        ink.fill((arrow_end + np.array([8, -8 + 3j * thin, -8 - 3j * thin])) * diagonal, colour)
        if rng.random() < 0.6:
            lettering = pick(rng, colour, accent)
            ink.text(random_words(rng), (inner + radius) * seat, -seat, rng.uniform(8, 20), lettering, 2)
    for _ in range(pick(rng, 0, 0, 1, 2, 6)):
        _logo(ink, pick(rng, 160, 320) * pick(rng, *SEATS) + complex(*rng.normal(0, 25, 2)), colour, rng)
    _centre(ink, board.outer_circle_radius_mm, (colour, accent), thin, held_out, rng)


def _centre(ink: Ink, radius: float, colours: tuple[Bgr, Bgr], thin: float, held_out: bool, rng: Generator) -> None:
    colour, accent = colours
    for share in (1, *rng.uniform(0.55, 0.95, pick(rng, 0, 0, 1, 2))):
        ink.line(arc(0, radius * share), colour, thin * rng.uniform(1, 2))
    design = "petals" if held_out else pick(rng, "star", "wheel", "none", weights=(6, 2, 1))
    points, wide, dot = pick(rng, 8, 8, 8, 4, 6, 12, 16), rng.uniform(6, 13), rng.uniform(4, 13)
    pair = pick(rng, colours, colours, (colour, colour), (accent, any_paint(rng)))
    for index in range(points):
        way = np.exp(2j * np.pi * index / points)
        if design == "star":
            ray = np.array([0, 24 + 1j * wide, radius * 0.95, 24 - 1j * wide, 0]) * way
            ink.fill(ray[:3] if wide > 8 else ray, pair[index % 2])
            ink.line(ray, colour, thin / 2)
        elif design == "wheel":
            ink.line(arc(way * radius * 0.75, radius * wide / 22, float(np.angle(way)) + 1.9, 2.5), colour, thin * 1.5)
            ink.fill(arc(way * radius * 0.68, dot), pair[index % 2], dot < 8 or points <= 8)
        elif design == "petals":
            ink.fill(((arc(0, 1).real + 1.4) * radius * 0.38 + 1j * wide * arc(0, 1).imag) * way, pair[index % 2])
    ring = rng.uniform(14.5, 19)
    ink.fill(arc(0, ring), colour, rng.random() < 0.2)
    ink.fill(arc(0, ring * pick(rng, 1, rng.uniform(0.65, 1))), accent, rng.random() < 0.92)
    ink.line(arc(0, ring), colour, thin)


def _ornaments(ink: Ink, board: CarromBoard, colour: Bgr, rng: Generator) -> None:
    """Bold rings round the centre, and arcs or spots before the pockets."""
    for share in rng.uniform(0.75, 1.05, pick(rng, 0, 0, 1, 2)):
        ink.line(arc(0, board.outer_circle_radius_mm * share), pick(rng, colour, red(rng)), rng.uniform(2, 9))
    kind, size, accent = pick(rng, "none", "none", "none", "arc", "spot"), rng.uniform(0.3, 1), red(rng)
    for pocket in board.pockets_mm:
        if kind == "arc":
            ink.line(arc(complex(*pocket), board.pocket_radius_mm * (1.1 + size)), colour, 1.5)
        elif kind == "spot":
            ink.fill(arc(complex(*pocket) * 0.83, 12 * size), accent)


def _logo(ink: Ink, at_mm: complex, lines: Bgr, rng: Generator) -> None:
    colour, size = pick(rng, lines, red(rng), any_colour(rng)), rng.uniform(8, 22)
    kind = pick(rng, "words", "badge", "leaf")
    if kind == "leaf":
        ink.fill(at_mm + size * rng.uniform(0.45, 1.1, 22) * np.exp(2j * np.pi * np.arange(22) / 22), colour)
        return
    if kind == "badge":
        ink.line(arc(at_mm, size * 1.3), colour, rng.uniform(1, 3))
    ink.text(random_words(rng, 2 if kind == "badge" else 8), at_mm, -at_mm / abs(at_mm), size * 0.8, colour, 2)


def _marks(ink: Ink, scene: Scene, rng: Generator) -> None:
    """Scratches, stains, chips and powder."""
    for _ in range(pick(rng, 0, 5, 20, 60)):
        at_mm = complex(*rng.uniform(-370, 370, 2))
        colour = pick(rng, white(rng), black(rng), near(rng, scene.body.surface.bgr, 0.4))
        wander = at_mm + np.cumsum(rng.normal(0, 1, (6, 2)) @ (1, 1j)) * rng.uniform(1, 9)
        if rng.random() < 0.6:
            ink.line(wander, colour, rng.uniform(0.5, 2.5), rng.uniform(0.1, 0.5))
        else:
            ink.fill(wander, colour, rng.uniform(0.05, 0.5))
