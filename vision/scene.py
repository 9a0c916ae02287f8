"""One board in one view: its background, its discs, and the last moments of film."""

from collections import deque
from dataclasses import replace

import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from referee.model.board import Board
from vision.detection.finder import DiscFinder
from vision.frame import Frame
from vision.geometry import as_points, distances, lengths
from vision.motion.background import Background
from vision.motion.buffer import BufferedFrame, FrameBuffer
from vision.motion.foreground import Foreground
from vision.motion.movers import SAME_PLACE_MM
from vision.motion.top_view import Rectifier
from vision.state.board import BoardState
from vision.state.observation import BoardObservation, observe_board

MAYBE_A_DISC = 0.35  # a sighting that scores this much is kept out of the background
STANDING_S = 1.5  # no hand keeps quite still for longer
RESTLESS = 0.2  # the change in a cell that shows that it has not
BLUR_MM = 8.0  # by which smoothing widens a disc


class Scene:
    def __init__(self, fit: Fit, frame: Frame, state: BoardState) -> None:
        self.state, self.buffer = state, FrameBuffer()
        self._rectifier, self._finder = Rectifier.of(fit), DiscFinder(fit)
        self.background = Background(self._rectifier, self._rectifier.look(frame))
        self._resting = self._rectifier.footprints([], 0)
        self._snapshots: deque[tuple[float, Array]] = deque(maxlen=6)

    @property
    def fit(self) -> Fit:
        return self._rectifier.fit

    @property
    def grid_mm(self) -> Array:
        return self._rectifier.grid.grid_mm

    def aim(self, fit: Fit) -> None:
        """Frames from now on have the board in another place."""
        self._rectifier = Rectifier.of(fit)
        self.background.aim(self._rectifier)

    def resize_discs(self, board: Board) -> None:
        """The same board, with its discs measured."""
        self._rectifier = replace(self._rectifier, fit=replace(self.fit, board=board))
        self.background.aim(self._rectifier)

    def add(self, frame: Frame) -> BufferedFrame:
        return self.buffer.add(frame, self._rectifier)

    def unbuffered(self, frame: Frame) -> BufferedFrame:
        return BufferedFrame(frame, self._rectifier)

    def foreground(self, frame: BufferedFrame) -> Foreground:
        if frame.look is None:
            frame.look = frame.rectifier.look(frame.frame)
        if frame.foreground is None:
            frame.foreground = self.background.compare(frame.t, frame.look, self._resting, self.state.faintest_contrast)
            if not self._snapshots or frame.t > self._snapshots[-1][0] + STANDING_S / 3:
                self._snapshots.append((frame.t, frame.foreground.evened))
        return frame.foreground

    def observe(self, frame: BufferedFrame) -> BoardObservation:
        seen = self.foreground(frame)
        if self._finder.fit.camera != frame.rectifier.fit.camera:
            self._finder = DiscFinder(frame.rectifier.fit)
        earlier = next((look for t, look in reversed(self._snapshots) if t < frame.t - STANDING_S), None)
        restless = seen.solid_hands & (True if earlier is None else lengths(seen.evened - earlier) > RESTLESS)
        return observe_board(self._finder, self.background, frame.frame, seen, restless)

    def learn(self, frame: BufferedFrame, observation: BoardObservation) -> None:
        """Take in the bare surface, and the looks of the discs, from a moment of rest."""
        places_mm = self.state.places_mm()
        maybe_mm = as_points([each.at_mm for each in observation.sightings if each.score > MAYBE_A_DISC])
        self.background.learn(observation.seen, np.vstack([places_mm, maybe_mm]), observation.hidden_mask)
        self._resting = self._rectifier.footprints([each.at_mm for each in self.state.in_play], BLUR_MM)
        self.buffer.forget_foregrounds()
        frame.foreground = None
        self.remember_looks(frame, observation)

    def remember_looks(self, frame: BufferedFrame, observation: BoardObservation) -> None:
        """Of the discs that it shows. One at a hand's fingertips is never seen better."""
        discs, places_mm = self.state.discs, self.state.places_mm()
        found = distances(places_mm, [each.at_mm for each in observation.sightings]).min(axis=1, initial=np.inf)
        clear = observation.hidden.clear_mm(places_mm) > self.fit.board.disc_radius_mm
        unknown = np.array([each.patch is None or each.held for each in discs], bool)
        self.state.remember_looks(self.foreground(frame), (found < SAME_PLACE_MM) & (clear | unknown))
