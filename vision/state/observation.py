"""The close look that is taken at a board at rest: the disc finder, checked against the learned background."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import dist, hypot

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.camera import Array
from calibration.fit import Fit
from referee.board import CarromBoard, CrokinoleBoard
from vision.detection.checker import NEAR_CERTAIN
from vision.detection.evidence import weighed
from vision.detection.finder import DiscFinder
from vision.detection.found import Place, Sighting
from vision.detection.inputs import beyond_edge_mm
from vision.detection.opening import with_whole_opening
from vision.frame import Frame
from vision.geometry import distances, lengths
from vision.motion.background import FAINTEST, Background, Foreground, grown
from vision.motion.top_view import CELL_MM

# By how much the odds of a candidate being a disc change, where the bare surface:
ODDS_IF_NEW = 5.0  # looked otherwise
ODDS_IF_SAME = 0.02  # looked just the same
ODDS_IF_UNKNOWN = 0.25  # has never been seen: discs hid it, and what they uncover is mostly print
ODDS_IF_SMALL, SMALLEST = 0.15, 0.84  # and if it is this much smaller than the measured discs
MOST_IF_SAME = 0.9  # print can pass for a disc however often it is seen, so there the finder must be near certain
LEAST_SCORE = 0.1
NEWCOMER = 0.75  # the score that a disc needs if no track or earlier reading vouches for it
HOLE_DEPTH_MM = 6.0
MOUTH_MM = 6.0
RELIT_SHARE = 0.3  # of the surface: more than an arm hides
FRINGE_MM = 28.0  # of fingers and shadow, round what looks like a hand


@dataclass(frozen=True)
class BoardObservation:
    seen: Foreground
    sightings: tuple[Sighting, ...]  # on the surface, doubtful ones too
    in_hole: Sighting | None
    hidden: Array  # a mask on the glance's grid
    surface_lab: Array

    def hides(self, points_mm: ArrayLike, within_mm: float = 0.0) -> Array:
        return self.seen.rectifier.sample(self._clear_cells, np.reshape(points_mm, (-1, 2))) <= within_mm / CELL_MM

    @cached_property
    def _clear_cells(self) -> Array:
        return cv2.distanceTransform((~self.hidden).view(np.uint8), cv2.DIST_L2, 3)


def read(
    finder: DiscFinder, background: Background, frame: Frame, seen: Foreground, restless: Array, thorough: bool
) -> BoardObservation:
    """`restless` masks the cells that have changed lately."""
    found, cover = finder.find(frame, thorough, lone=background.blank)
    if background.blank:
        found = weighed(finder, finder.view(frame), found)
    hidden = _hidden(_on_glance_grid(cover, finder, seen), seen.solid_hands, restless, background.surface)
    standing = [each for each in found if each.place is not Place.OUT and not is_down(seen.rectifier.fit, each)]
    in_hole = next((each for each in found if each.place is Place.HOLE and each not in standing), None)
    scores = _scores(standing, background, seen, hidden).tolist()
    scored = [replace(each, score=score) for each, score in zip(standing, scores, strict=True)]
    if isinstance(finder.fit.board, CarromBoard):
        scored = with_whole_opening(scored)
    sightings = tuple(each for each in scored if each.score > LEAST_SCORE)
    return BoardObservation(seen, sightings, in_hole, hidden, finder.surface_lab)


def in_hole_mm(fit: Fit) -> Array:
    """Where a disc in the hole seems to stand."""
    return -HOLE_DEPTH_MM * fit.camera.lean((0, 0))


def is_down(fit: Fit, sighting: Sighting) -> bool:
    """Whether a disc has dropped into the hole or a pocket, or lies too far out to be in any play."""
    board, at_mm = fit.board, sighting.at_mm
    if isinstance(board, CarromBoard):
        pocketed = any(dist(at_mm, pocket) < board.pocket_radius_mm for pocket in board.pockets_mm)
        return pocketed or bool(beyond_edge_mm(board, at_mm) > 0)
    play_mm = max(board.hole_radius_mm - board.disc_radius_mm, 1) + 2 * fit.camera.mm_per_px((0, 0))[1]
    # The finder may take a sunken disc for one of any height, and so place it anywhere along the line of sight.
    in_hole = bool(distances(at_mm, np.outer(np.linspace(0, 1.2, 13), in_hole_mm(fit))).min() < play_mm)
    return in_hole or hypot(*at_mm) > min(board.edge_mm, board.rings_mm[2] + 1.2 * board.disc_radius_mm)


def _scores(sightings: list[Sighting], background: Background, seen: Foreground, hidden: Array) -> Array:
    fit, places = seen.rectifier.fit, np.reshape([each.at_mm for each in sightings], (-1, 2))
    scores, radii_mm = np.reshape([(each.score, each.radius_mm) for each in sightings], (-1, 2)).T
    learned = background.learned(places)
    telling = learned & ~seen.rectifier.sample(hidden, places)
    new = telling & ((lengths(seen.contrast(places)) > FAINTEST) | (seen.roughness(places) > FAINTEST))
    scores = np.where(telling & ~new & (scores < NEAR_CERTAIN), np.minimum(scores, MOST_IF_SAME), scores)
    odds = np.ones(len(scores))
    if not background.blank:
        odds = np.select([new, telling, ~learned], [ODDS_IF_NEW, ODDS_IF_SAME, ODDS_IF_UNKNOWN], 1.0)
        odds[radii_mm < SMALLEST * fit.board.disc_radius_mm] *= ODDS_IF_SMALL
    if isinstance(fit.board, CrokinoleBoard):  # from low down, the hole's mouth passes for a disc just in front of it
        odds[(lengths(places + fit.board.disc_height_mm * fit.camera.lean((0, 0))) < MOUTH_MM) & ~new] = 0
    return scores * odds / (scores * odds + 1.001 - scores)


def _on_glance_grid(mask: Array, finder: DiscFinder, seen: Foreground) -> Array:
    """Beyond the finder's view, its outermost cells stand in."""
    cells = np.rint(finder.straightener.to_cells(seen.rectifier.grid.grid_mm[0, :, 0])).astype(int)
    return mask[np.ix_(*[cells.clip(0, len(mask) - 1)] * 2)]


def _hidden(cover: Array, differs: Array, restless: Array, surface: Array) -> Array:
    """What looks like a hand, and the large differences from the background that behave like one.

    A difference that stays put, or spans the board, and doesn't look like a hand is light or a misjudged background.
    """
    behaves = restless if differs[surface].mean() < RELIT_SHARE else cover
    return cover | (differs & grown(cover | behaves, FRINGE_MM))
