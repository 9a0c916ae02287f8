"""Reads one photo: the board, its discs, and what may be wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import hypot

import numpy as np

from calibration.arrays import Array
from calibration.find import find_board
from calibration.fit import Fit
from referee.model.board import Board, Colour, CrokinoleBoard, Game, Point
from referee.rules.crokinole.zones import TWENTY, zone
from vision.detection import doubts
from vision.detection.colours import to_code
from vision.detection.doubts import Doubt
from vision.detection.finder import DiscFinder
from vision.detection.found import LIKELY, Place, Sighting
from vision.detection.pieces import Piece, read_pieces
from vision.detection.unseen import unseen_parts

VIEWS = 3  # mirror images that the large net looks at; a fourth adds little but time
LOOSE_FIT_MM = 6.0  # a fit with a larger error may be wrong altogether; a smaller error only makes more calls close
RADIUS_ERROR_MM = 0.5  # of one disc's measured radius
LEANING_MM = 7.0  # a disc this near to the centre leans into the hole, and may really lie flat
RIM_ERROR_MM = 0.5  # a line call goes by the bottom edge, which a rounded rim hides


@dataclass(frozen=True)
class PhotoDisc:
    at_mm: Point
    px: Point  # the middle of its top face
    radius_mm: float
    height_mm: float
    colour: Colour  # in crokinole FIRST is the lightest set, side 0
    points: int  # 0 in carrom
    close: bool  # nearer to a line, or to lying flat in the hole, than this picture can resolve
    error_mm: float


@dataclass(frozen=True)
class PhotoReading:
    fit: Fit  # its board has the measured size of the discs
    discs: tuple[PhotoDisc, ...]  # without those in the ditch or a pocket
    palette: dict[Colour, str]  # "#rrggbb" for each set that was seen
    doubts: tuple[Doubt, ...]  # about this reading; advice on the view is in the fit

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(doubt.sentence for doubt in self.doubts))


def read_photo(picture_bgr: Array, game: Game | None = None) -> PhotoReading:
    """Find the board and read it. Raises `BoardNotFound`."""
    return read_board(picture_bgr, find_board(picture_bgr, game))


def read_board(picture_bgr: Array, fit: Fit) -> PhotoReading:
    """Read a photo whose board has been found."""
    finder = DiscFinder(fit)
    found, cover = read_pieces(finder, picture_bgr, VIEWS)
    pieces = [each for each in found if each.sighting.score > LIKELY]
    fit = replace(fit, board=_measured(fit.board, pieces))
    may_be_off = fit.error_mm > LOOSE_FIT_MM
    if fit.doubt and not may_be_off:
        fit = replace(fit, advice=(*fit.advice, fit.doubt), doubt="")
    reasons = (
        *([Doubt(fit.doubt)] if fit.doubt else []),
        *doubts.hidden_pieces(fit, unseen_parts(finder, finder.view(picture_bgr), cover, pieces)),
        *doubts.hidden_twenty(fit, [each.sighting for each in pieces if not _seems_sunk(fit, each.sighting)]),
        *doubts.unclear(fit, [each.sighting for each in found]),
        *doubts.odd_colours(fit, pieces),
    )
    discs = tuple(_scored(fit, each.sighting, each.colour, len(pieces)) for each in pieces)
    return PhotoReading(fit, discs, _palette(pieces), reasons)


def _measured(board: Board, pieces: Sequence[Piece]) -> Board:
    radii = [each.sighting.radius_mm for each in pieces if each.colour is not Colour.STRIKER]
    return replace(board, disc_radius_mm=float(np.median(radii))) if radii else board


def _palette(pieces: Sequence[Piece]) -> dict[Colour, str]:
    labs = {colour: [each.sighting.even_lab for each in pieces if each.colour is colour] for colour in Colour}
    return {colour: to_code(np.median(of, axis=0)) for colour, of in labs.items() if of}


def _seems_sunk(fit: Fit, disc: Sighting) -> bool:
    """From low down, a disc just in front of the hole shows its face where a 20 would, and 20s are the commoner."""
    if_sunk_mm = disc.at_mm + fit.camera.lean(disc.at_mm) * (disc.height_mm - doubts.TWENTY_TOP_MM)
    return isinstance(fit.board, CrokinoleBoard) and hypot(*if_sunk_mm) < LEANING_MM < hypot(*disc.at_mm) / 3


def _scored(fit: Fit, disc: Sighting, colour: Colour, measured_on: int) -> PhotoDisc:
    error_mm = hypot(disc.error_mm, fit.error_mm)
    points, close = 0, False
    if disc.place is Place.HOLE:
        points = TWENTY
    elif _seems_sunk(fit, disc):
        points, close = TWENTY, True
    elif isinstance(fit.board, CrokinoleBoard):
        call = zone(fit.board, disc.at_mm, hypot(error_mm, RIM_ERROR_MM, RADIUS_ERROR_MM / measured_on**0.5))
        points, close = call.points, call.close or hypot(*disc.at_mm) < LEANING_MM
    if isinstance(fit.board, CrokinoleBoard) and hypot(*disc.at_mm) < 2 * fit.board.hole_radius_mm:
        close |= abs(disc.in_hole - (points == TWENTY)) > doubts.WORTH_A_LOOK
    x, y = fit.camera.to_px(disc.at_mm, disc.height_mm).tolist()
    return PhotoDisc(disc.at_mm, (x, y), disc.radius_mm, disc.height_mm, colour, points, close, error_mm)
