"""Uses what is remembered of a table while it is watched. Each part is first checked against what the camera sees."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.arrays import Array
from vision.geometry import as_points, distances, lengths
from vision.motion.background import Background
from vision.motion.sampler import Sample
from vision.state.reading import Reading
from vision.table.looks import LEAST_PIECES, Examples, looks_of
from vision.table.memory import TableMemory, recognise
from vision.table.surface import GRID_MM, SIDE, Surface, flat_in_view, turned
from vision.table.survey import PATCH_RADII, Recognised, Survey, patches

FACE_RADII = 1.25  # of a disc: the part of a mark's patch that a disc on it would change
SHIFTS = (0, 1, -1, SIDE, -SIDE)  # of a flat index: two calibrations may differ by a cell in any direction
MOST_GAIN = 1.5  # by which another camera or light may change a mark's contrast
SAME_MARK = 0.38  # the most that a mark may differ from its memory, as a share of how much it stands out
AT_A_MARK = 0.75  # in discs' radii
PIECE_ODDS = 1.0  # the large net's log odds from which something is compared with the examples


@dataclass(frozen=True, eq=False)
class _Patch:
    """A mark as it is remembered."""

    at_mm: Array
    face: Array  # the flat indices of its cells
    around: Array  # and of the bare ones round it

    @classmethod
    def at(cls, at_mm: Array, radius_mm: float, known: Array) -> "_Patch":
        radii = np.where(known, lengths(GRID_MM - at_mm) / radius_mm, np.inf)
        face, around = radii < FACE_RADII, (radii >= FACE_RADII) & (radii < PATCH_RADII)
        return cls(at_mm, np.flatnonzero(face), np.flatnonzero(around))

    def shows(self, look: Array, remembered: Array) -> bool:
        """Whether the mark is in a look: not cleaned off, and not under a disc."""
        if not (len(self.face) and len(self.around)):
            return False
        then = self._contrast(remembered, 0)
        for now in (self._contrast(look, shift) for shift in SHIFTS):
            due = then * np.clip((now * then).sum() / ((then**2).sum() + 1e-9), 1 / MOST_GAIN, MOST_GAIN)
            if np.linalg.norm(now - due) < SAME_MARK * np.linalg.norm(due):
                return True
        return False

    def _contrast(self, look: Array, shift: int) -> Array:
        cells = look.reshape(3, -1)
        return cells[:, self.face + shift] - np.median(cells[:, self.around], axis=1)[:, None]


class Recall:
    """The reader calls `prime` before each reading and `amended` after it. With no tables, neither changes anything."""

    def __init__(self, tables: Mapping[int, TableMemory]) -> None:
        self._tables = tables
        self.survey: Survey | None = None  # of the latest reading
        self._background: Background | None = None
        self._recognised: Recognised | None = None
        self._marks: list[_Patch] = []
        self._remembered = np.zeros(0)  # the surface's look in the present view, softened
        self._examples: Examples | None = None

    def prime(self, background: Background, sample: Sample, try_again: bool) -> None:
        """Know the table by what has been seen of it, and give the empty board its marks."""
        if background is not self._background:  # the board is seen from another place
            self._background, self._recognised, self._examples = background, None, None
        elif self._recognised or not try_again:
            return
        fit = sample.rectifier.fit
        if not self._tables:
            return
        seen = Surface.of(fit, background.empty, background.seen)
        self._recognised = recognise(self._tables, fit.board.game, seen)
        if not self._recognised:
            return
        table, turns = self._tables[self._recognised.table_id], self._recognised.quarter_turns
        radius_mm = fit.board.disc_radius_mm
        remembered = table.surface.through(seen.camera, seen.height_mm, turns).lit_as(seen).within(flat_in_view(fit))
        marks_mm = turned([mark.at_mm for mark in table.marks], turns)
        self._marks = [_Patch.at(at_mm, radius_mm, remembered.known) for at_mm in marks_mm]
        self._remembered = _softened(remembered.look)
        # Only marks are filled in. Print that is remembered from under discs is a little out, and leaves ghosts.
        showing = patches(self._marks_in(sample), radius_mm)
        background.recall(remembered.look, showing & remembered.known & ~background.seen)

    def amended(self, reading: Reading, sample: Sample, bare: Array) -> Reading:
        """Without the table's marks, and with its pieces' kinds and its slowing."""
        fit = sample.rectifier.fit
        if self._recognised:
            found, table = reading.detections, self._tables[self._recognised.table_id]
            from_marks_mm = distances(found["at_mm"], self._marks_in(sample)).min(axis=1, initial=np.inf)
            found = found[from_marks_mm > AT_A_MARK * fit.board.disc_radius_mm]
            if not reading.is_grey:
                self._name_kinds(found, table)
            reading = replace(reading, detections=found, slowing_mm_s2=table.slowing_mm_s2)
        self.survey = Survey(fit, sample.look, bare, reading, self._recognised)
        return reading

    def _marks_in(self, sample: Sample) -> Array:
        """The places of the marks that show."""
        look = _softened(sample.look) if self._marks else sample.look
        return as_points([mark.at_mm for mark in self._marks if mark.shows(look, self._remembered)])

    def _name_kinds(self, found: Array, table: TableMemory) -> None:
        pieces = found["chances"].any(axis=1) & (found["second"] > PIECE_ODDS)
        looks = looks_of(found[pieces])
        if len(looks) >= LEAST_PIECES:
            self._examples = next((each for each in reversed(table.sets) if each.are_of(looks)), None)
        if self._examples and len(looks):
            found["chances"][pieces] = self._examples.chances(looks, found["chances"][pieces])


def _softened(look: Array) -> Array:
    """Blurred by a cell, so that a sharper camera sees the same."""
    return np.array([cv2.GaussianBlur(each, (0, 0), 1) for each in look])
