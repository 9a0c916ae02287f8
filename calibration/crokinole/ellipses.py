"""Guesses where circles lie in the picture, from the ellipses that its arcs add up to."""

import cv2
import numpy as np

from calibration.arcs import STRIDE, Arc
from calibration.camera import Array
from calibration.plane import Plane, across, directions

UNIT_PX = 400.0  # conics are fitted in this unit, to keep their sums well scaled
PAIRED_ARCS = 70  # every pair of this many arcs proposes an ellipse
ON_ELLIPSE_PX = 1.6
SMALLEST_PX = 20  # half the long axis
FLATTEST = 0.14  # short axis over long, as at a tilt of 82 degrees
LEAST_COVER = 0.3  # of an ellipse's length, by arcs
MOST_ELLIPSES = 10
FURTHEST_CENTRE = 0.5  # perspective moves a circle's centre off its ellipse's by less than this share of the radius
VOTE_CELLS = 50


def find_ellipses(arcs: list[Arc]) -> list[Plane]:
    """Planes that map the unit circle onto the best supported ellipses, the best first."""
    if not arcs:
        return []
    lengths = np.array([len(arc.points) for arc in arcs])
    sums, slopes = _moments(arcs, lengths)
    bows = np.array([_bow_px(arc.points) for arc in arcs])
    curved = np.flatnonzero(bows > 1.5)[:PAIRED_ARCS]
    first, second = (curved[index] for index in np.triu_indices(len(curved)))
    conics = _fitted(sums[first] + sums[second])
    for _ in range(3):
        conics = conics[_shapes(conics)[2]]
        squares = (conics[:, :, None] * conics[:, None]).reshape(-1, 36)
        members = squares @ sums.T < (ON_ELLIPSE_PX / UNIT_PX) ** 2 * (squares @ slopes.T)
        members = members[members @ lengths > 3 * SMALLEST_PX]
        members = members[
            np.unique(members @ np.sqrt(np.arange(len(arcs)) + np.pi), return_index=True)[1]
        ]  # each set once
        conics = _fitted(members @ sums)
    centres, axes, sound = _shapes(conics)
    support = members @ (lengths * [arc.boldness for arc in arcs])
    cover = members @ lengths / (2 * np.pi * np.sqrt((axes**2).sum(axis=(1, 2)) / 2) + 1e-9)
    order = np.argsort(-support * np.minimum(cover, 1))
    order = order[(sound & (cover > LEAST_COVER))[order]]
    outlines = centres[:, None] + directions(np.arange(6) * np.pi / 3) @ axes
    planes: list[Plane] = []
    while len(order) and len(planes) < MOST_ELLIPSES:
        planes.append(Plane(np.vstack([np.column_stack([axes[order[0]], centres[order[0]]]), (0, 0, 1)])))
        order = order[np.abs(np.linalg.norm(planes[-1].to_mm(outlines[order]), axis=-1) - 1).max(axis=1) > 0.05]
    return planes


def centred(ellipse: Plane, arcs: list[Arc]) -> Plane:
    """The same unit circle in perspective, about the place where circles inside it would have their centre.

    On such a circle, a point and the pole of its tangent lie in line with the centre, so each votes for that line.
    """
    behind = ellipse.to_mm(np.concatenate([arc.points[: -3 * STRIDE : 2] for arc in arcs]))
    ahead = ellipse.to_mm(np.concatenate([arc.points[3 * STRIDE :: 2] for arc in arcs]))
    points, normals = (ahead + behind) / 2, across(ahead - behind)
    ways = normals - points * (normals * points).sum(axis=1, keepdims=True)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True) + 1e-12
    telling = np.linalg.norm(points, axis=1) < 0.87
    points, ways = points[telling], ways[telling]
    nearest = points - ways * (points * ways).sum(axis=1, keepdims=True)
    votes = nearest[:, None] + ways[:, None] * np.linspace(-FURTHEST_CENTRE, FURTHEST_CENTRE, VOTE_CELLS)[:, None]
    cells = np.floor((votes / FURTHEST_CENTRE + 1) * VOTE_CELLS / 2).astype(int)
    # Wood grain piles up votes from one direction; a centre has them from all.
    heading = (np.arctan2(ways[:, 1], ways[:, 0]) % np.pi / np.pi * 7.999).astype(int)
    index = (cells[..., 1] * VOTE_CELLS + cells[..., 0]) * 8 + heading[:, None]
    counts = np.bincount(index[((cells >= 0) & (cells < VOTE_CELLS)).all(axis=-1)], minlength=8 * VOTE_CELLS**2)
    tally = np.sqrt(cv2.GaussianBlur(counts.reshape(VOTE_CELLS, -1, 8).astype(np.float32), (5, 5), 1)).sum(axis=-1)
    row, column = np.unravel_index(tally.argmax(), tally.shape)
    return _about(ellipse, ((np.array([column, row]) + 0.5) * 2 / VOTE_CELLS - 1) * FURTHEST_CENTRE)


def _about(ellipse: Plane, centre: Array) -> Plane:
    """The projective map that keeps the unit circle, and takes the origin to `centre`."""
    stretch = 1 / np.sqrt(1 - centre @ centre)
    boost = np.eye(3)
    boost[:2, :2] += stretch**2 / (1 + stretch) * np.outer(centre, centre)
    boost[2, :2] = boost[:2, 2] = stretch * centre
    boost[2, 2] = stretch
    return Plane(ellipse.matrix @ boost)


def _bow_px(arc: Array) -> float:
    chord = arc[-1] - arc[0]
    return float(np.abs((arc - arc[0]) @ across(chord)).max() / (np.hypot(*chord) + 1e-6))


def _moments(arcs: list[Arc], lengths: Array) -> tuple[Array, Array]:
    """For each arc, the quadratic forms that give any conic's squared value along it, and its squared gradient."""
    x, y = (np.concatenate([arc.points for arc in arcs]) / UNIT_PX - 1).T
    one, zero = np.ones_like(x), np.zeros_like(x)
    terms = ([x * x - y * y, x * y, x, y, one, y * y], [2 * x, y, one, zero, zero, zero])
    value, dx, dy = (
        np.array([part.T @ part for part in np.split(np.column_stack(term), np.cumsum(lengths)[:-1])]).reshape(-1, 36)
        for term in (*terms, [-2 * y, x, zero, one, zero, 2 * y])
    )
    return value, dx + dy


def _fitted(sums: Array) -> Array:
    """The least-squares conics whose x² and y² coefficients add up to one."""
    sums = sums.reshape(-1, 6, 6)
    free = np.linalg.solve(sums[:, :5, :5] + 1e-9 * np.eye(5), -sums[:, :5, 5:])[..., 0]
    return np.column_stack([free, np.ones(len(free))])


def _shapes(conics: Array) -> tuple[Array, Array, Array]:
    """Each conic's centre, the symmetric matrix that makes it of a unit circle, and whether it could be a board's."""
    a, b, d, e, f, _ = conics.T
    form = np.stack([a, b / 2, b / 2, 1 - a], axis=-1).reshape(-1, 2, 2)
    values, vectors = np.linalg.eigh(form)
    sound = values[:, 0] > FLATTEST**2 * values[:, 1]
    form[~sound], values[~sound] = np.eye(2), 1
    centres = -np.linalg.solve(form, np.stack([d, e], axis=-1)[..., None])[..., 0] / 2
    level = -(f + (d * centres[:, 0] + e * centres[:, 1]) / 2)
    radii = UNIT_PX * np.sqrt(np.maximum(level, 0)[:, None] / values)
    sound &= (radii[:, 0] > SMALLEST_PX) & (radii[:, 0] < 2 * UNIT_PX)
    return (centres + 1) * UNIT_PX, vectors * radii[:, None] @ vectors.transpose(0, 2, 1), sound
