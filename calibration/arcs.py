"""The smooth stretches of a picture's edges, from which both games' boards are guessed."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.camera import Array

STRIDE = 4  # an edge's direction is taken over this many pixels each way
SHARPEST_TURN = np.cos(np.radians(32))  # between two strides of one arc
SHORTEST_PX = 14
MOST_ARCS = 600
BOLD_EDGE = 150.0
FAINT_EDGE = (10, 28)  # Canny's thresholds, which keep a worn line
PLAIN_EDGE = (45, 110)  # and those that leave the wood's grain out, where it would break up the lines


@dataclass(frozen=True)
class Arc:
    points: Array
    boldness: float  # up to 1 for a plain edge; grain is long too, but faint


def find_arcs(sketch: Array) -> list[Arc]:
    """Chains of edge pixels without a corner, the longest and boldest first."""
    smooth = cv2.GaussianBlur(sketch, (5, 5), 0.9)
    dx, dy = cv2.Sobel(smooth, cv2.CV_16S, 1, 0), cv2.Sobel(smooth, cv2.CV_16S, 0, 1)
    arcs = []
    for low, high in (FAINT_EDGE, PLAIN_EDGE):
        arcs += _smooth_runs(cv2.Canny(dx, dy, low, high, L2gradient=True), dx, dy)
    arcs.sort(key=lambda arc: len(arc.points) * arc.boldness)
    by_middle = {(arc.points[len(arc.points) // 2] // 3).tobytes(): arc for arc in arcs}  # one edge may be found twice
    return sorted(by_middle.values(), key=lambda arc: -len(arc.points) * arc.boldness)[:MOST_ARCS]


def _smooth_runs(edges: Array, dx: Array, dy: Array) -> list[Arc]:
    chains = cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    long_chains = [chain for chain in chains if len(chain) > 2 * SHORTEST_PX]
    if not long_chains:
        return []
    points = np.concatenate(long_chains)[:, 0]
    places = points.astype(np.float32).view(np.complex64)[:, 0]
    ahead = np.roll(places, -STRIDE) - places
    ahead /= np.abs(ahead) + 1e-6
    behind = np.roll(ahead, STRIDE)
    # A contour runs along a thin edge and back: keeping the brighter side on one hand takes it once.
    way, index = (ahead + behind) / 2, points[:, 1] * edges.shape[1] + points[:, 0]
    slopes_x, slopes_y = (np.take(slopes.reshape(-1, 3), index, axis=0).T for slopes in (dx, dy))
    blue, green, red = (x * way.imag - y * way.real for x, y in zip(slopes_x, slopes_y, strict=True))
    rise, fall = np.maximum(np.maximum(blue, green), red), -np.minimum(np.minimum(blue, green), red)
    smooth = ((ahead * behind.conj()).real > SHARPEST_TURN) & (rise > fall)
    smooth[np.cumsum([len(chain) for chain in long_chains]) - 1] = False
    runs = np.flatnonzero(np.diff(smooth, prepend=False)).reshape(-1, 2)
    starts, ends = runs[runs[:, 1] - runs[:, 0] >= SHORTEST_PX].T
    total = np.cumsum(rise, dtype=float)
    boldness = np.sqrt(np.clip((total[ends - 1] - total[starts]) / (ends - starts) / BOLD_EDGE, 0, 1))
    return [Arc(points[start:end].astype(float), bold) for start, end, bold in zip(starts, ends, boldness, strict=True)]
