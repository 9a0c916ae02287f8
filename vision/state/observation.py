"""The close look that is taken at a board at rest: the disc finder, checked against the learned background."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import dist, hypot

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from referee.model.board import CarromBoard, CrokinoleBoard
from vision.detection.circle import unit_circle
from vision.detection.evidence import weighed
from vision.detection.finder import DiscFinder
from vision.detection.found import LIKELY, NEAR_CERTAIN, Candidate, Place, Sighting
from vision.detection.inputs import beyond_edge_mm
from vision.detection.opening import with_whole_opening
from vision.frame import Frame
from vision.geometry import as_points, distances, lengths
from vision.motion.background import Background, grown
from vision.motion.foreground import FAINTEST, Foreground, patch_strength
from vision.motion.hands import HandMap
from vision.motion.movers import STILL_MM, unmatched_blobs
from vision.motion.top_view import CELL_MM

# By how much the odds of a candidate being a disc change, where the bare surface:
ODDS_IF_NEW = 0.1, 50.0  # looked otherwise: the blob net says by how much, within these bounds
ODDS_IF_SAME = 0.02  # looked just the same
ODDS_IF_UNKNOWN = 0.25  # has never been seen: discs hid it, and what they uncover is mostly print; on top
ODDS_IF_SMALL, SMALLEST = 0.15, 0.84  # and if it is this much smaller than the measured discs
MOST_IF_SAME = 0.9  # print can pass for a disc however often it is seen, so there the finder must be near certain
LEAST_SCORE = 0.1
NEWCOMER = 0.75  # the score that a disc needs if no track or earlier reading vouches for it
BLOB_SCORE, MOST_BLOBS = 0.25, 4  # of blobs in which the finder sees no disc
HOLE_DEPTH_MM = 6.0
MOUTH_MM = 6.0
RELIT_SHARE = 0.3  # of the surface: more than an arm hides
FRINGE_MM = 28.0  # of fingers and shadow, round what looks like a hand
LEAST_HAND_SHARE = 0.15  # of a patch that differs from the background, which must look or behave like a hand

_HOLE = np.concatenate([radius * unit_circle(12) for radius in (0.25, 0.5, 0.75)])  # in the hole's radii
_ROUND_THE_HOLE = np.concatenate([radius * unit_circle(16) for radius in (1.8, 2.6)])


@dataclass(frozen=True)
class BoardObservation:
    seen: Foreground
    sightings: tuple[Sighting, ...]  # on the surface, doubtful ones too
    hidden_mask: Array  # on the top view's grid
    hole_score: float  # the finder's, for a disc in crokinole's hole
    surface_lab: Array

    @cached_property
    def hidden(self) -> HandMap:
        return HandMap.of(self.hidden_mask, CELL_MM)

    @cached_property
    def hole_look(self) -> Array | None:
        """The cells of crokinole's hole against the surface round it, NaN where hidden; none if too few are in view."""
        rectifier = self.seen.rectifier
        if not isinstance(board := rectifier.fit.board, CrokinoleBoard):
            return None
        hole_mm, around_mm = (
            in_hole_mm(rectifier.fit) + board.hole_radius_mm * each for each in (_HOLE, _ROUND_THE_HOLE)
        )
        hole_shows, around_shows = (~rectifier.sample(self._covered, each) for each in (hole_mm, around_mm))
        if hole_shows.mean() < 0.25 or not around_shows.any():
            return None
        surface = np.median(rectifier.sample(self.seen.look, around_mm[around_shows]), axis=0)
        return np.where(hole_shows[:, None], rectifier.sample(self.seen.look, hole_mm) - surface, np.nan)

    @property
    def hole_spill(self) -> float:
        """How much has changed just outside the hole's rim, which a leaner covers and a 20 doesn't."""
        rectifier, board = self.seen.rectifier, self.seen.rectifier.fit.board
        assert isinstance(board, CrokinoleBoard)
        reach_mm, floor_mm = board.hole_radius_mm + CELL_MM, in_hole_mm(rectifier.fit)
        rim_mm = reach_mm * unit_circle(24)
        rim_mm = np.where((rim_mm @ floor_mm > 0)[:, None], rim_mm + floor_mm, rim_mm)
        changes = lengths(rectifier.sample(self.seen.raw, rim_mm)) * ~rectifier.sample(self._covered, rim_mm)
        return float(np.sort(changes)[-4])

    @cached_property
    def _covered(self) -> Array:
        standing_mm = [each.at_mm for each in self.sightings if each.score > LIKELY]
        return self.hidden_mask | self.seen.rectifier.footprints(standing_mm, CELL_MM)


def observe_board(
    finder: DiscFinder, background: Background, frame: Frame, seen: Foreground, restless: Array
) -> BoardObservation:
    """`restless` masks the cells that have changed lately."""
    fit = seen.rectifier.fit
    found, cover = finder.find(frame, lone=background.blank)
    if background.blank:
        found = weighed(finder, finder.view(frame), found)
    hidden = _hidden(_on_top_view(cover, finder, seen), seen.solid_hands, restless, background.surface)
    standing = [each for each in found if each.place is not Place.OUT and not _is_down(fit, each)]
    hole_score = max((each.score for each in found if each.place is Place.HOLE and each not in standing), default=0.0)
    scores = _scores(standing, background, seen, hidden).tolist()
    scored = [replace(each, score=score) for each, score in zip(standing, scores, strict=True)]
    if isinstance(fit.board, CarromBoard):
        scored = with_whole_opening(scored)
    sightings = [each for each in scored if each.score > LEAST_SCORE]
    sightings += _overlooked(finder, background, frame, seen, sightings)
    return BoardObservation(seen, tuple(sightings), hidden, hole_score, finder.surface_lab)


def _overlooked(
    finder: DiscFinder, background: Background, frame: Frame, seen: Foreground, sightings: list[Sighting]
) -> list[Sighting]:
    """Doubtful discs, fitted where only a blob shows one."""
    fit, blobs_mm = seen.rectifier.fit, unmatched_blobs(seen, as_points([]))
    apart_mm = distances(blobs_mm, [each.at_mm for each in sightings]).min(axis=1, initial=np.inf)
    blobs_mm = blobs_mm[(apart_mm > 1.5 * fit.board.disc_radius_mm) & background.learned(blobs_mm)]
    guesses = [
        Candidate((x, y), fit.board.disc_radius_mm, fit.board.disc_height_mm, STILL_MM, BLOB_SCORE, Place.SURFACE)
        for x, y in blobs_mm[np.argsort(-lengths(seen.contrast(blobs_mm)))[:MOST_BLOBS]].tolist()
    ]
    guesses = [each for each in guesses if not (_is_down(fit, each) or _is_over_the_hole(fit, each))]
    box = finder.straightener.box
    return finder.refine(frame.colour(box), box, guesses) if guesses else []


def in_hole_mm(fit: Fit) -> Array:
    """Where a disc in the hole seems to stand."""
    return -HOLE_DEPTH_MM * fit.camera.lean((0, 0))


def _is_over_the_hole(fit: Fit, candidate: Candidate) -> bool:
    """Only the finder can tell a disc that leans there from one that lies flat."""
    return isinstance(fit.board, CrokinoleBoard) and dist(candidate.at_mm, in_hole_mm(fit)) < fit.board.hole_radius_mm


def _is_down(fit: Fit, sighting: Candidate) -> bool:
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
    new = telling & ((lengths(seen.contrast(places)) > FAINTEST) | (patch_strength(seen.patches(places)) > FAINTEST))
    scores = np.where(telling & ~new & (scores < NEAR_CERTAIN), np.minimum(scores, MOST_IF_SAME), scores)
    odds = np.ones(len(scores))
    if not background.blank:
        chances = background.disc_chances(seen, places)
        if_new = np.clip(chances / (1.001 - chances), *ODDS_IF_NEW)
        odds = np.select([new, telling, ~learned], [if_new, ODDS_IF_SAME, ODDS_IF_UNKNOWN * if_new], 1.0)
        odds[radii_mm < SMALLEST * fit.board.disc_radius_mm] *= ODDS_IF_SMALL
    if isinstance(fit.board, CrokinoleBoard):  # from low down, the hole's mouth passes for a disc just in front of it
        odds[(lengths(places + fit.board.disc_height_mm * fit.camera.lean((0, 0))) < MOUTH_MM) & ~new] = 0
    return scores * odds / (scores * odds + 1.001 - scores)


def _on_top_view(mask: Array, finder: DiscFinder, seen: Foreground) -> Array:
    """Beyond the finder's view, its outermost cells stand in."""
    cells = np.rint(finder.straightener.to_cells(seen.rectifier.grid.grid_mm[0, :, 0])).astype(int)
    return mask[np.ix_(*[cells.clip(0, len(mask) - 1)] * 2)]


def _hidden(cover: Array, differs: Array, restless: Array, surface: Array) -> Array:
    """What looks like a hand, and the large differences from the background that behave like one.

    A difference that stays put, or spans the board, and doesn't look like a hand is light or a misjudged background.
    """
    behaves = restless if differs[surface].mean() < RELIT_SHARE else cover
    count, labels = cv2.connectedComponents(differs.view(np.uint8))
    patches = np.asarray(labels, int)
    sizes, hand_sizes = (np.bincount(patches[mask], minlength=count) for mask in (differs, differs & (cover | behaves)))
    return cover | (differs & grown(cover | behaves, FRINGE_MM)) | (hand_sizes > LEAST_HAND_SHARE * sizes)[patches]
