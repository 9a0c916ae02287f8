"""A board at rest as it was read, in plain data: all that may be a disc, with what each net says of it."""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Array
from referee.model.board import Colour
from vision.motion.hands import HandMap
from vision.motion.net import BLOB

COLOURS = tuple(Colour)
NOT_FOUND = -5.0  # in place of the log odds of a net that saw nothing at a place

# A blob's fields, from the motion net, with `at_mm` fitted to the full-size picture; and then these.
DETECTION = np.dtype(
    [
        *BLOB.descr,
        ("error_mm", np.float32),  # one standard deviation of `at_mm`, with the calibration's own
        ("apart_mm", np.float32),  # from where the motion net puts it
        ("fitted_radius_mm", np.float32),
        ("lab", np.float32, 3),  # its colour as the picture shows it, in even light
        ("sunk", np.float32),  # the motion net's log odds that it is in the hole, the ditch or a pocket
        ("finder", np.float32),  # the small disc net's log odds that it is a disc on the surface
        ("second", np.float32),  # the large net's; NaN if that was not asked
        ("chances", np.float32, len(COLOURS)),  # of each colour, as the large net says; all zero if it did not
        ("bare_seen", bool),  # whether the bare surface there has ever been seen
    ]
)


@dataclass(frozen=True, eq=False)
class Reading:
    t: float
    detections: Array  # of DETECTION
    hidden: HandMap  # what hands hid, and what lies outside the picture
    hole_finder: float = NOT_FOUND  # the small disc net's log odds that a disc lies in crokinole's hole
    hole_look: Array | None = None  # (cells, 3) of the hole, against the surface round it
    surface_look: Array | None = None  # the usual one, which all other looks are against
    is_grey: bool = False  # the picture has no colour
    has_second_opinion: bool = False
    is_fresh: bool = True  # if not, these are the detections of an earlier reading, since which nothing has changed
    slowing_mm_s2: float | None = None  # the table's, if it is remembered
