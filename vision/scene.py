"""One board in one view: its background, its discs, and the last moments of film."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from calibration.camera import Array
from calibration.fit import Fit
from referee.board import CrokinoleBoard
from vision.detection.finder import DiscFinder
from vision.detection.found import Candidate, Place, Sighting
from vision.frame import Frame
from vision.geometry import lengths
from vision.motion.background import Background, Foreground
from vision.motion.top_view import Rectifier
from vision.state.board import BoardState, TrackedDisc
from vision.state.observation import BoardObservation, in_hole_mm, read

RECENT_S = 0.8  # long enough to hold the aim that came before a flick
MAYBE_A_DISC = 0.35  # a sighting that scores this much is kept out of the background
STANDING_S = 1.5  # no hand keeps quite still for longer
RESTLESS = 0.2  # the change in a cell that shows that it has not
BLOB_ERROR_MM = 2.5
BLUR_MM = 8.0  # by which smoothing widens a disc


@dataclass(frozen=True)
class Lens:
    """The two ways of looking through one calibration."""

    rectifier: Rectifier

    @cached_property
    def finder(self) -> DiscFinder:
        return DiscFinder(self.rectifier.fit)


@dataclass
class BufferedFrame:
    """A frame, and what has been worked out from it so far."""

    frame: Frame
    lens: Lens
    look: Array | None = None
    seen: Foreground | None = None
    reading: BoardObservation | None = None

    @property
    def t(self) -> float:
        return self.frame.t


class Scene:
    def __init__(self, fit: Fit, frame: Frame, table: BoardState) -> None:
        self.table = table
        self.recent: deque[BufferedFrame] = deque()
        self._lens = Lens(Rectifier.of(fit))
        self._rectifier = self._lens.rectifier
        self.background = Background(self._rectifier, self._rectifier.look(frame))
        self.resting = self._rectifier.footprints([], 0)
        self._former: tuple[float, list[TrackedDisc]] = (-np.inf, [])
        self._snapshots: deque[tuple[float, Array]] = deque(maxlen=6)

    @property
    def fit(self) -> Fit:
        return self._rectifier.fit

    @property
    def grid_mm(self) -> Array:
        return self._rectifier.grid.grid_mm

    def aim(self, fit: Fit) -> None:
        """The board has moved in the picture, at some time in the last few frames: those since get the new fit."""
        self._lens = Lens(Rectifier.of(fit))
        self._rectifier = self._lens.rectifier
        self.background.aim(self._rectifier)
        for moment in reversed(self.recent):
            moved = BufferedFrame(moment.frame, self._lens)
            if len(self.seen(moved).blobs_mm) > len(self.seen(moment).blobs_mm) and moment is not self.recent[-1]:
                break
            moment.lens, moment.look, moment.seen = moved.lens, moved.look, moved.seen

    def resize_discs(self, radius_mm: float) -> None:
        board = replace(self.fit.board, disc_radius_mm=radius_mm)
        self._rectifier = replace(self._rectifier, fit=replace(self.fit, board=board))
        self.background.aim(self._rectifier)

    def add(self, frame: Frame) -> BufferedFrame:
        while self.recent and self.recent[0].t < frame.t - RECENT_S:
            self.recent.popleft()
        self.recent.append(BufferedFrame(frame, self._lens))
        return self.recent[-1]

    def at(self, t: float) -> BufferedFrame:
        return min(self.recent, key=lambda moment: abs(moment.t - t))

    def since(self, t: float) -> list[BufferedFrame]:
        return [moment for moment in self.recent if moment.t > t]

    def pieces_at(self, t: float) -> list[TrackedDisc]:
        """The table as it was known a moment ago: a disc that is being pushed off may have left it since."""
        changed_t, former = self._former
        return former if t < changed_t else self.table.pieces

    def glance_at(self, frame: Frame) -> Foreground:
        return self.seen(BufferedFrame(frame, self._lens))

    def look(self, moment: BufferedFrame) -> Array:
        if moment.look is None:
            moment.look = moment.lens.rectifier.look(moment.frame)
        return moment.look

    def seen(self, moment: BufferedFrame) -> Foreground:
        if moment.seen is None:
            moment.seen = self.background.compare(
                moment.t, self.look(moment), self.resting, self.table.faintest_contrast
            )
            if not self._snapshots or moment.t > self._snapshots[-1][0] + STANDING_S / 3:
                self._snapshots.append((moment.t, moment.seen.evened))
        return moment.seen

    def read(self, moment: BufferedFrame, thorough: bool = False) -> BoardObservation:
        if moment.reading and moment.reading.seen is moment.seen:
            return moment.reading
        seen = self.seen(moment)
        earlier = next((look for t, look in reversed(self._snapshots) if t < moment.t - STANDING_S), None)
        restless = lengths(seen.evened - (np.inf if earlier is None else earlier)) > RESTLESS
        moment.reading = read(
            moment.lens.finder, self.background, moment.frame, seen, restless & seen.solid_hands, thorough
        )
        return moment.reading

    def sight(self, moment: BufferedFrame, at_mm: Array, score: float) -> Sighting:
        """Fit a disc where only a blob shows one."""
        (x, y), radius_mm = at_mm.tolist(), self.fit.board.disc_radius_mm
        guess = Candidate((x, y), radius_mm, self.fit.board.disc_height_mm, BLOB_ERROR_MM, score, Place.SURFACE)
        box = moment.lens.finder.straightener.box
        return moment.lens.finder.refine(moment.frame.colour(box), box, [guess])[0]

    def settle(
        self, moment: BufferedFrame, reading: BoardObservation, lined_up: Sighting | None = None, aiming: bool = False
    ) -> None:
        self._former = moment.t, self.table.pieces
        self.table.settle(reading, lined_up)
        self.learn(moment, reading, aiming)

    def learn(self, moment: BufferedFrame, reading: BoardObservation, aiming: bool = False) -> None:
        """Take in the bare surface, and the looks of the table's pieces, from a moment of rest.

        The hole's look is taken only at first and while a player is `aiming`: at other times it may hold a 20.
        """
        places = self.table.places_mm()
        maybe = np.reshape([s.at_mm for s in reading.sightings if s.score > MAYBE_A_DISC], (-1, 2))
        if isinstance(self.fit.board, CrokinoleBoard) and not aiming and self.background.learned((0, 0))[0]:
            maybe = np.vstack([maybe, in_hole_mm(self.fit)])
        self.background.learn(reading.seen, np.vstack([places, maybe]), reading.hidden)
        self.resting = self._rectifier.footprints(places, BLUR_MM)
        for stale in self.recent:
            stale.seen = None
        self.table.remember_looks(self.seen(moment))
