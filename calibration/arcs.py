"""The smooth stretches of a picture's edges, from which both games' boards are guessed."""

import cv2
import numpy as np

from calibration.camera import Array

STRIDE = 4  # an edge's direction is taken over this many pixels each way
SHARPEST_TURN = np.cos(np.radians(32))  # between two strides of one arc
SHORTEST_PX = 14
MOST_ARCS = 600
FAINT_EDGE = (10, 28)  # Canny's thresholds, which keep a worn line
PLAIN_EDGE = (45, 110)  # and those that leave the wood's grain out, where it would break up the lines


def find_arcs(sketch: Array) -> list[Array]:
    """Chains of edge pixels without a corner, the longest first."""
    smooth = cv2.GaussianBlur(sketch, (5, 5), 0.9)
    dx, dy = cv2.Sobel(smooth, cv2.CV_16S, 1, 0), cv2.Sobel(smooth, cv2.CV_16S, 0, 1)
    arcs = [
        arc
        for low, high in (FAINT_EDGE, PLAIN_EDGE)
        for arc in _smooth_runs(cv2.Canny(dx, dy, low, high, L2gradient=True), dx, dy)
    ]
    by_middle = {tuple(arc[len(arc) // 2] // 3): arc for arc in sorted(arcs, key=len)}  # both passes find plain edges
    return sorted(by_middle.values(), key=len, reverse=True)[:MOST_ARCS]


def _smooth_runs(edges: Array, dx: Array, dy: Array) -> list[Array]:
    chains = [chain[:, 0] for chain in cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]]
    chains = [chain for chain in chains if len(chain) > 2 * SHORTEST_PX]
    if not chains:
        return []
    points = np.concatenate(chains)
    ahead = (np.roll(points, -STRIDE, axis=0) - points).astype(np.float32)
    ahead /= np.hypot(*ahead.T)[:, None] + 1e-6
    behind = np.roll(ahead, STRIDE, axis=0)
    # A contour runs along a thin edge and back: keeping the brighter side on one hand takes it once.
    x, y = points.T
    leftwards = dx[y, x] * (ahead + behind)[:, 1:] - dy[y, x] * (ahead + behind)[:, :1]
    smooth = ((ahead * behind).sum(axis=1) > SHARPEST_TURN) & (leftwards.max(axis=1) > -leftwards.min(axis=1))
    smooth[np.cumsum([len(chain) for chain in chains]) - 1] = False
    starts, ends = np.flatnonzero(np.diff(smooth, prepend=False)).reshape(-1, 2).T
    long = ends - starts >= SHORTEST_PX
    return [points[start:end].astype(float) for start, end in zip(starts[long], ends[long], strict=True)]
