"""Guesses where squares lie in the picture, from the four-sided shapes that its straight edges enclose."""

import cv2
import numpy as np

from calibration.arcs import Arc
from calibration.camera import Array
from calibration.lens import USUAL_FOCAL
from calibration.plane import Plane, across

STRAIGHT_PX = 2.0
SHORTEST_PX = 12
MOST_LINES = 44
SMALLEST_SIDE_PX = 45
WIDEST_SPLAY = np.cos(np.radians(65))  # between opposite sides, as from a low camera close by
SHARPEST_CORNER = np.cos(np.radians(25))
BORDER_COVER = 0.45  # the picture's own borders stand in for a cropped frame, and count as this well covered
FOCALS = (0.4, 0.5, 0.62, 0.78, 1.0, 1.25, 1.6, 2.0)  # in picture diagonals
COMPLETED_DOUBT, CROPPED_DOUBT = 0.9, 0.85
SIZE_FAVOUR = 0.2  # the crossings of a board's own lines make many small shapes
TESTED = 200  # the best covered shapes are tested for symmetry
ANY_SYMMETRY = 0.06  # a worn board under many coins shows none, and then cover decides
MOST_QUADS = 8
THUMB_CELLS = 48
CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)


def find_quads(sketch: Array, arcs: list[Arc]) -> list[Plane]:
    """Planes that map the square from -1 to 1 onto shapes that could be a board's, the most symmetrical first."""
    size_px = sketch.shape[1::-1]
    quads, cover = _enclosed(*_lines(arcs, size_px), size_px)
    planes = [square_at(quad) for quad in quads]
    small = cv2.GaussianBlur(cv2.resize(sketch, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), (3, 3), 0.8)
    order = np.argsort(
        [-(_symmetry(small, plane) + ANY_SYMMETRY) * share for plane, share in zip(planes, cover, strict=True)]
    )
    chosen: list[Plane] = []
    while len(order) and len(chosen) < MOST_QUADS:
        chosen.append(planes[order[0]])
        order = order[np.abs(np.abs(chosen[-1].to_mm(quads[order])) - 1).max(axis=(1, 2)) > 0.08]
    return chosen


def square_at(corners_px: Array) -> Plane:
    """The plane in which these corners, clockwise from the top left, are at -1 and 1."""
    return Plane(cv2.getPerspectiveTransform(CORNERS, corners_px.astype(np.float32)))


def _lines(arcs: list[Arc], size_px: tuple[int, ...]) -> tuple[Array, Array, Array]:
    """The longest straight lines: a point of each, its direction, and which pixels along it have an edge."""
    bends = [cv2.approxPolyDP(arc.points.astype(np.float32), STRAIGHT_PX, False)[:, 0] for arc in arcs]
    ends = np.concatenate([np.empty((0, 2, 2)), *(np.stack([bend[:-1], bend[1:]], axis=1) for bend in bends)])
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    boldness = np.repeat([arc.boldness for arc in arcs], [len(bend) - 1 for bend in bends])
    left = np.argsort(-lengths * boldness)
    left = left[lengths[left] > SHORTEST_PX]
    span = int(np.linalg.norm(size_px))
    lines: list[tuple[Array, Array, Array]] = []
    while len(left) and len(lines) < 2 * MOST_LINES:
        members = left[:1]
        for slack in (0.02, 0.008, 0.004):  # a short piece aims badly, so it may miss by more far away
            point = np.average(ends[members].mean(axis=1), 0, lengths[members])
            spread = ((ends[members] - point) * np.sqrt(lengths[members])[:, None, None]).reshape(-1, 2)
            way = np.linalg.eigh(spread.T @ spread)[1][:, 1]
            along, off = (ends[left] - point) @ way, (ends[left] - point) @ across(way)
            joins = (np.abs(off) < 1.5 * STRAIGHT_PX + slack * np.abs(along)).all(axis=1)
            joins &= np.abs(off[:, 1] - off[:, 0]) < 1.5 + 0.04 * lengths[left]
            joins[0] = True
            members = left[joins]
        covered = np.zeros(2 * span)
        for (start, end), bold in zip(np.sort(along[joins]).astype(int) + span, boldness[members], strict=True):
            covered[start:end] = np.maximum(covered[start:end], bold)
        lines.append((point, way, covered))
        left = left[~joins]
    lines = sorted(lines, key=lambda line: -line[2].sum())[:MOST_LINES]
    for corner in (np.zeros(2), np.array(size_px) - 1.0):
        lines += [(corner, way, np.full(2 * span, BORDER_COVER)) for way in np.eye(2)]
    points, ways, covers = (np.array(part) for part in zip(*lines, strict=True))
    return points, ways, covers


def _enclosed(points: Array, ways: Array, covers: Array, size_px: tuple[int, ...]) -> tuple[Array, Array]:
    """The corners, clockwise, of the convex shapes whose sides are best covered by edges, and their merit."""
    span = covers.shape[1] // 2
    normals = across(ways)
    meets = (((points * normals).sum(axis=1) - points @ normals.T) / (ways @ normals.T + 1e-9)).clip(-span, span - 1)
    covered = np.take_along_axis(covers.cumsum(axis=1), meets.astype(int) + span, axis=1)
    alike = np.abs(ways @ ways.T)
    a, b = np.nonzero(np.triu(alike > WIDEST_SPLAY, 1))
    # For each line and each pair of opposite lines: the side that the pair cuts from it.
    sides = np.abs(meets[:, a] - meets[:, b])
    shares = np.abs(covered[:, a] - covered[:, b]) / (sides + 1)
    shares *= (sides > SMALLEST_SIDE_PX) & (np.maximum(alike[:, a], alike[:, b]) < SHARPEST_CORNER)
    both = np.sqrt(shares[a] * shares[b])
    cover = np.triu(np.sqrt(both * both.T))
    one, other = np.nonzero(cover > 0.3)
    round_it = np.column_stack([a[one], a[other], b[one], b[other]])
    quads = points[round_it] + ways[round_it] * meets[round_it, np.roll(round_it, -1, axis=1)][..., None]
    edges = np.roll(quads, -1, axis=1) - quads
    turns = (across(edges) * np.roll(edges, -1, axis=1)).sum(axis=-1)
    quads = np.where(turns[:, :1, None] > 0, quads, quads[:, ::-1])
    # A corner's area goes with the cube of its nearness, which differs only so much across one board.
    sound = (np.abs(np.sign(turns).sum(axis=1)) == 4) & (np.abs(turns).min(axis=1) > 0.3 * np.abs(turns).max(axis=1))
    quads, cover, round_it = quads[sound], cover[one, other][sound], round_it[sound]
    # Where the picture's border cuts the board short, its other three sides say where the fourth must be.
    borders = round_it >= len(points) - 4
    cut_short = borders.sum(axis=1) == 1
    completed = _completed(quads[cut_short], size_px)
    grown = np.abs(np.log(_areas(completed) / _areas(quads[cut_short])) - 0.3) < 0.4  # by nothing, up to double
    quads = np.concatenate([quads, completed[grown]])
    cover = np.concatenate([cover, COMPLETED_DOUBT * cover[cut_short][grown]])
    axes_px = (np.array(size_px) / 2, quads.mean(axis=1, keepdims=True))  # the second, for a cropped picture
    whole, cropped = (_squareness((quads - axis_px) / np.linalg.norm(size_px)) for axis_px in axes_px)
    cover *= np.maximum(whole, CROPPED_DOUBT * cropped)
    cover *= _areas(quads) ** SIZE_FAVOUR
    best = np.argsort(-cover)[:TESTED]
    return quads[best], cover[best]


def _areas(quads: Array) -> Array:
    return np.abs((across(quads[:, 2] - quads[:, 0]) * (quads[:, 3] - quads[:, 1])).sum(axis=1)) / 2 + 1


def _completed(quads: Array, size_px: tuple[int, ...]) -> Array:
    """Each shape with its side on the picture's border moved to where the usual lens would see a square end."""
    middles = (quads + np.roll(quads, -1, axis=1)) / 2
    border = np.abs(np.dstack([middles, middles - size_px + 1])).min(axis=2).argmin(axis=1)
    order = (border[:, None] + np.arange(4)) % 4
    focal_px, axis_px = USUAL_FOCAL * np.linalg.norm(size_px), np.array(size_px) / 2
    rays = np.dstack([(np.take_along_axis(quads, order[..., None], axis=1) - axis_px) / focal_px, np.ones(order.shape)])
    a, b, c, d = rays.transpose(1, 0, 2)  # a to b is the border, and c to d the side opposite
    away = np.cross(np.cross(c, b), np.cross(d, a))
    away /= np.linalg.norm(away, axis=1, keepdims=True)
    away *= np.sign(((away - c * away[:, 2:]) * (b - c)).sum(axis=1, keepdims=True))
    along = np.cross(away, np.cross(c, d))  # square to that, and in line with the opposite side
    normal = np.cross(away, along)
    d = d * (c * normal).sum(axis=1, keepdims=True) / ((d * normal).sum(axis=1, keepdims=True) + 1e-12)
    side = np.linalg.norm(d - c, axis=1, keepdims=True)
    square = np.stack([d + side * away, c + side * away, c, d], axis=1)
    in_front = square[..., 2].min(axis=1) > 0.5 * square[..., 2].max(axis=1)
    return np.where(in_front[:, None, None], square[..., :2] / square[..., 2:] * focal_px + axis_px, quads)


def _squareness(quads: Array) -> Array:
    """From 0 to 1: how nearly some ordinary lens would see a square as each shape, given in diagonals from its axis."""
    rays = np.dstack([quads, np.ones(quads.shape[:2])])
    a, b, c, d = rays.transpose(1, 0, 2)
    # The depths at which the rays' ends make a parallelogram.
    whole = (np.cross(b, d) * c).sum(axis=1, keepdims=True) + 1e-12
    to_b, to_d = (np.cross(a, d) * c).sum(axis=1, keepdims=True), (np.cross(b, a) * c).sum(axis=1, keepdims=True)
    one, other = b * to_b / whole - a, d * to_d / whole - a
    lenses = np.array([(1, 1, focal**2) for focal in FOCALS]).T
    first, second, both = one**2 @ lenses, other**2 @ lenses, one * other @ lenses
    skew = np.hypot(first - second, 2 * both) / (first + second + 1e-12)
    return 1 / (1 + (skew.min(axis=1) / 0.25) ** 2)


def _symmetry(small: Array, plane: Plane) -> float:
    """How much of the detail inside the shape is the same under all eight turns and flips of a square."""
    cell = 1.92 / THUMB_CELLS
    to_plane = np.array([[cell, 0, cell / 2 - 0.96], [0, cell, cell / 2 - 0.96], [0, 0, 1]])
    matrix = np.array([[0.25, 0, -0.375], [0, 0.25, -0.375], [0, 0, 1]]) @ plane.matrix @ to_plane
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    thumb = cv2.warpPerspective(small, matrix, (THUMB_CELLS,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    grey = cv2.cvtColor(thumb, cv2.COLOR_BGR2GRAY).astype(np.float32)
    detail = np.clip(grey - cv2.blur(grey, (5, 5)), -8, 8)
    # Grain is the same flipped, so only what survives a quarter turn counts.
    shared = detail + detail[::-1]
    shared = (shared + shared[:, ::-1]) / 4
    return float(max((shared * shared.T).mean(), 0) / ((detail**2).mean() + 0.5))
