"""What one reading of a board at rest shows of the table itself, as plain data that can leave a board's process."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from referee.model.board import Disc, Point
from vision.geometry import as_points, distances
from vision.state.reading import Reading
from vision.table.looks import Examples, looks_of
from vision.table.surface import GRID_MM, Surface

PATCH_RADII = 2.2  # of a disc: a mark's patch takes in all that the reader keeps out of the background round a disc


@dataclass(frozen=True)
class Recognised:
    table_id: int
    quarter_turns: int  # clockwise, from the axes that it is remembered in to those of the present view


@dataclass(frozen=True, eq=False)
class Survey:
    fit: Fit
    look: Array  # (3, side, side), of the whole board with its discs
    bare: Array  # (side, side): the cells that surely show no disc and no hand
    reading: Reading = field(repr=False)
    recognised: Recognised | None = None

    def surface(self, marks_mm: Sequence[Point] = ()) -> Surface:
        """The bare cells, and those round places where what seems to be a disc is a mark."""
        return Surface.of(self.fit, self.look, self.bare | patches(marks_mm, self.fit.board.disc_radius_mm))

    def looks_at(self, places_mm: Sequence[Point]) -> tuple[list[int], Array]:
        """The indices of the places at which something was read, and the look of each such thing."""
        found = self.reading.detections
        apart_mm = distances(as_points(places_mm), found["at_mm"])
        matched = np.flatnonzero(apart_mm.min(axis=1, initial=np.inf) < self.fit.board.disc_radius_mm).tolist()
        return matched, looks_of(found[[apart_mm[index].argmin() for index in matched]])

    def examples(self, discs: Sequence[Disc]) -> tuple[list[Disc], Examples]:
        """Those of some discs that are in the reading, and the same as examples of their kinds."""
        matched, looks = self.looks_at([disc.at_mm for disc in discs])
        return [discs[index] for index in matched], Examples(tuple(discs[index].colour for index in matched), looks)


def patches(places_mm: Sequence[Point] | Array, disc_radius_mm: float) -> Array:
    """A mask of the cells round some places."""
    apart_mm = distances(GRID_MM, as_points(places_mm)).min(axis=1, initial=np.inf)
    return apart_mm.reshape(GRID_MM.shape[:2]) < PATCH_RADII * disc_radius_mm
