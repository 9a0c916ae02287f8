"""Weighs each candidate against the whole picture, which the net doesn't see: the other discs, and the symmetry.

Each test gives the factor by which it changes the odds that the candidate is a disc.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import dist, hypot

import cv2
import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard, Colour
from vision.detection.colours import gaps, to_lab
from vision.detection.finder import TURN, DiscFinder
from vision.detection.found import Place, Sighting
from vision.detection.opening import with_whole_opening
from vision.detection.sorting import QUEEN_REDNESS, redness, sort_kinds, sort_sides

SURE = 0.9  # the score of a disc that others are judged by
SAME_SET, OTHER_SET = 13.0, 24.0  # colour gaps
ODD_SIZE = 0.18  # as a share of the others' radius
FOR, AGAINST, PRINTED = 2.0, 0.1, 0.03
# Training fills the hole far more often than play does, so the net's odds there are cut: a little if it sees a set's
# colour, and otherwise by how many sets are in view.
HOLE_OF_A_SET = 0.7
HOLE_OF_NO_SET = (0.08, 0.15, 0.01, 0.01)
BARE_CENTRE = 0.4  # likewise for a lone queen on the centre spot
SPOT_MM = 6.0  # how near to a printed spot a candidate is taken to be on it
CLUSTER_MM = 100.0  # carrom's opening cluster is symmetric too
FROM_ABOVE_DEG = 25.0
SIZES = np.linspace(0.4, 1.5, 45)  # in discs' radii; the first ten are well inside a face
FAINT_EDGE = 0.25  # against the plainest
HOLE_BY_SIZE = ((1.02, 1.07, 1.2), (FOR, 0.7, AGAINST))  # a dark disc merges with the gap round it, and looks wider
PATCH_CELLS = (5, 5)


def weighed(finder: DiscFinder, view: Array, found: Sequence[Sighting]) -> list[Sighting]:
    """The same candidates, with better scores."""
    sure = [each for each in found if each.place is Place.SURFACE and each.score > SURE]
    if isinstance(finder.fit.board, CarromBoard):
        kinds = sort_kinds(sure, finder.surface_lab)
        queen = next((each for each, kind in zip(sure, kinds.colours, strict=True) if kind is Colour.QUEEN), None)
        odds = [_as_carrom_piece(finder, each, sure, kinds.looks, queen) for each in found]
    else:
        looks = list(sort_sides(sure, spare(found)).looks.values())
        odds = [_as_crokinole_disc(finder, each, sure, looks) * _fills_hole(finder, view, each, sure) for each in found]
    odds = [by * (PRINTED if _printed(finder, view, each) else 1) for each, by in zip(found, odds, strict=True)]
    scored = [
        replace(it, score=it.score * by / (it.score * by + 1 - it.score)) for it, by in zip(found, odds, strict=True)
    ]
    return with_whole_opening(scored) if isinstance(finder.fit.board, CarromBoard) else scored


def spare(found: Sequence[Sighting]) -> list[Sighting]:
    """The discs out of play whose colours are worth having."""
    return [each for each in found if each.place is Place.OUT and each.score > SURE]


def _gap(disc: Sighting, looks: list[Array]) -> float:
    return float(gaps(disc.even_lab, looks).min(initial=np.inf))


def _like_a_set(finder: DiscFinder, disc: Sighting) -> float:
    """A set's colour is no evidence where it is the board's too."""
    return FOR if _gap(disc, [finder.surface_lab]) > SAME_SET else 1


def _as_crokinole_disc(finder: DiscFinder, disc: Sighting, sure: Sequence[Sighting], looks: list[Array]) -> float:
    gap = _gap(disc, looks)
    if disc.place is Place.HOLE or hypot(*disc.at_mm) < SPOT_MM:
        return HOLE_OF_A_SET if gap < SAME_SET else HOLE_OF_NO_SET[len(looks)]
    if len(sure) > 2 and abs(disc.radius_mm / np.median([each.radius_mm for each in sure]) - 1) > ODD_SIZE:
        return AGAINST
    return _like_a_set(finder, disc) if gap < SAME_SET else AGAINST if gap > OTHER_SET and len(looks) > 1 else 1


def _fills_hole(finder: DiscFinder, view: Array, disc: Sighting, sure: Sequence[Sighting]) -> float:
    """The colour of an empty hole's floor reaches further out than a disc's would. Only a view from above shows it."""
    if disc.place is not Place.HOLE or not sure or finder.fit.camera.tilt_deg > FROM_ABOVE_DEG:
        return 1
    face = disc.at_mm + finder.fit.camera.lean(disc.at_mm) * (disc.height_mm - finder.straightener.height_mm)
    radii_mm = SIZES * np.median([each.radius_mm for each in sure])
    x, y = finder.straightener.to_cells(face + radii_mm[:, None, None] * TURN).astype(np.float32).T
    rays = cv2.remap(view, x, y, cv2.INTER_LINEAR).astype(float)
    change = np.median(np.linalg.norm(rays - np.median(rays[:, :10], axis=(0, 1)), axis=-1), axis=0)
    slope = np.convolve(np.gradient(change), (1, 2, 3, 2, 1), "same")
    edges = (slope >= np.roll(slope, 1)) & (slope >= np.roll(slope, -1)) & (slope > FAINT_EDGE * slope.max())
    size = SIZES[edges & (SIZES > 1 - ODD_SIZE / 2)].min(initial=SIZES[-1])
    return float(np.interp(size, *HOLE_BY_SIZE))


def _as_carrom_piece(
    finder: DiscFinder, disc: Sighting, sure: Sequence[Sighting], looks: dict[Colour, Array], queen: Sighting | None
) -> float:
    others = [each for each in sure if each is not disc]
    if _gap(disc, [looks[kind] for kind in (Colour.WHITE, Colour.BLACK) if kind in looks]) < SAME_SET:
        return _like_a_set(finder, disc)
    if len(others) > 2 and disc.radius_mm < (1 - ODD_SIZE) * np.median([each.radius_mm for each in others]):
        return AGAINST
    red = redness(np.array(disc.even_lab)) > QUEEN_REDNESS
    # From the side, print is taken for a disc that stands anywhere between it and the lens, by up to its height.
    if np.linalg.norm(np.linspace(disc.at_mm, _on_surface(finder, disc), 5), axis=1).min() > SPOT_MM:
        if red and not queen:
            return FOR**2  # the net is shy of red near the base circles, but symmetry will catch a real one
        return AGAINST if len(looks) == 4 and disc.score < SURE else 1  # every kind of piece is accounted for
    if red and queen and queen is not disc:
        return AGAINST**2
    ringed = sum(dist(each.at_mm, disc.at_mm) < 2.5 * each.radius_mm for each in others) > 4
    return 1 / AGAINST if ringed else BARE_CENTRE


def _on_surface(finder: DiscFinder, disc: Sighting) -> Array:
    """Where the disc's face would lie if it were only printed."""
    return disc.at_mm + finder.fit.camera.lean(disc.at_mm) * disc.height_mm


def _printed(finder: DiscFinder, view: Array, disc: Sighting) -> bool:
    """Whether a mark of the same colour is in the same place before the other seats."""
    x, y = _on_surface(finder, disc)
    if hypot(x, y) < CLUSTER_MM or disc.place is not Place.SURFACE:
        return False
    turned = np.array([(-y, x), (-x, -y), (y, -x)])
    raised = turned - finder.fit.camera.lean(turned) * finder.straightener.height_mm
    patches = [cv2.getRectSubPix(view, PATCH_CELLS, cell) for cell in finder.straightener.to_cells(raised).tolist()]
    alike = gaps(disc.lab, to_lab(np.median(patches, axis=(1, 2)))) < SAME_SET
    return bool(alike.sum() > 1 and _gap(disc, [finder.surface_lab]) > OTHER_SET)
