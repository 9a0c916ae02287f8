"""Episodes written by hand: discs and hands that follow given paths, as the motion net would report them."""

from dataclasses import dataclass, replace

import numpy as np

from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Disc
from referee.model.observed import Calibrated
from vision.logbook import Logbook
from vision.motion.foreground import Foreground
from vision.motion.hands import HandMap
from vision.motion.net import BLOB, BLOCK_MM
from vision.motion.top_view import REACH_MM
from vision.shots.analyse import analyse
from vision.shots.outcome import take_in
from vision.state.inventory import Inventory, KnownDisc
from vision.state.reading import DETECTION, NOT_FOUND, Reading
from vision.tracking.episode import Episode

RED, BLACK = Colour.FIRST, Colour.SECOND
LOOKS = {RED: (-0.7, 0.8, -0.1), BLACK: (-1.2, 0, 0.1), Colour.BLACK: (-1.2, 0, 0.1), Colour.STRIKER: (-0.3, -0.3, 0.5)}
FRAME_S = 1 / 30
TIMES = FRAME_S * np.arange(46)
GRID_MM = (np.dstack(np.meshgrid(*[np.arange(2 * REACH_MM / BLOCK_MM)] * 2)) + 0.5) * BLOCK_MM - REACH_MM


@dataclass
class Mover:
    """A disc on a path of (t, x, y). It lies at the first point until then, and stays at the last unless `gone`."""

    colour: Colour
    path: list
    gone: bool = False
    known: bool = True  # it is in play on the board before
    lined_up: bool = False  # it lies at its start, and is not in play
    unseen: tuple = (0, 0)  # the times between which it makes no blob
    odds: float = 6.0  # that the net gives its blobs
    held: tuple = (0, 0)  # the times between which fingers are at it

    def at(self, t):
        times, *axes = np.transpose(self.path)
        return np.array([np.interp(t, times, axis) for axis in axes])

    def shows(self, t):
        has_come = self.known or self.lined_up or t >= self.path[0][0]
        return has_come and not (self.gone and t > self.path[-1][0]) and not self.unseen[0] < t < self.unseen[1]

    def blob(self, t):
        streak_mm = self.at(t + FRAME_S / 4) - self.at(t - FRAME_S / 4)
        moving = np.linalg.norm(self.at(t) - self.at(t - FRAME_S)) + np.linalg.norm(streak_mm) > 2
        held = self.held[0] <= t < self.held[1] or (self.lined_up and t <= self.path[0][0])
        odds = 3.0 if held else self.odds, 5 if moving else -5, 3 if held else -7
        radius_mm = 20.5 if self.colour is Colour.STRIKER else 16
        return self.at(t), *odds, streak_mm, LOOKS[self.colour], 0.1 + np.linalg.norm(streak_mm) / 500, radius_mm


@dataclass
class Hand:
    path: list
    radius_mm: float = 35

    at = Mover.at


def still(colour, x, y):
    return Mover(colour, [(0, x, y)])


def flicking(x, y):
    """A hand that waits just outside a start, and leaves at half a second."""
    return Hand([(0.5, 1.17 * x, 1.17 * y), (0.8, 2 * x, 2 * y)])


def episode(discs, hands=(), board=None):
    """The episode, and what was known before it. A disc that is gone at the centre lies in the hole."""
    board = board or CrokinoleBoard()
    frames = [_frame(board, discs, hands, t) for t in TIMES]
    in_motion = any(((each.blobs["moving"] > 0) & (each.blobs["held"] < 0)).any() for each in frames)
    inventory = Inventory(board)
    for colour in [Colour.BLACK, Colour.STRIKER] if isinstance(board, CarromBoard) else [RED, BLACK]:
        inventory.sets.learn(colour, np.array([still(colour, 0, 0).blob(0)], BLOB))
    inventory.discs = [
        KnownDisc(Disc(number, each.colour, tuple(each.at(0).tolist())), _detections(np.array([each.blob(0)], BLOB)))
        for number, each in enumerate(discs, 1)
        if each.known and not each.lined_up
    ]
    inventory.ids, inventory.slowings = iter(range(100, 200)), [600.0]
    return Episode(board, _reading(frames[0]), frames, _reading(frames[-1]), in_motion), inventory


def shot_in(made):
    """The log's record of the episode's shot, or None. Its disc's id is 100."""
    episode_, inventory = made
    return take_in(analyse(episode_, inventory), inventory).shot


def log_of(made):
    """What is logged of the episode, after a board with the discs that were known."""
    episode_, _ = made
    first = replace(episode_, start=replace(episode_.start, hidden=HandMap(np.ones(GRID_MM.shape[:2], bool))))
    first = replace(first, frames=[replace(episode_.frames[0], t=-1.0), episode_.frames[0]], end=episode_.start)
    logbook = Logbook()
    list(logbook.take(Calibrated(0, episode_.board, ())))
    list(logbook.take(replace(first, in_motion=False)))
    return [*logbook.take(episode_), *logbook.finish()]


def _frame(board, discs, hands, t):
    mask = np.zeros(GRID_MM.shape[:2], bool)
    for hand in hands:
        mask |= np.linalg.norm(GRID_MM - hand.at(t), axis=-1) < hand.radius_mm
    hidden = HandMap(mask)
    blobs = np.array([each.blob(t) for each in discs if each.shows(t) and hidden.clear_mm(each.at(t)) > 0], BLOB)
    left = [each for each in discs if each.gone and t > each.path[-1][0]]
    holes_mm = board.pockets_mm if isinstance(board, CarromBoard) else [(0, 0)]
    in_holes = [[each for each in left if np.linalg.norm(each.at(t) - hole_mm) < 15] for hole_mm in holes_mm]
    off = [each for each in left if np.abs(each.at(t)).max() > 300 or any(each in inside for inside in in_holes)]
    sunk = np.array([each.blob(t + 1) for each in off], BLOB)
    return Foreground(t, blobs, sunk, hidden, np.array([5.0 if inside else -9.0 for inside in in_holes]))


def _reading(frame):
    is_full = len(frame.holes) == 1 and frame.holes[0] > 0
    hole_look = np.full((24, 3), -0.5 * is_full) * (1, 0.3, 0.3)
    return Reading(frame.t, _detections(frame.blobs), frame.hands, 3.0 if is_full else NOT_FOUND, hole_look)


def _detections(blobs):
    detections = np.zeros(len(blobs), DETECTION)
    detections[list(BLOB.names)] = blobs
    detections["error_mm"], detections["apart_mm"], detections["fitted_radius_mm"] = 0.6, 1, blobs["radius_mm"]
    detections["sunk"], detections["finder"], detections["second"], detections["bare_seen"] = -9, 5, np.nan, True
    return detections
