"""Episodes written by hand: discs and hands that follow given paths, as thirty frames a second would show them."""

from dataclasses import dataclass

import numpy as np

from referee.model.board import Colour, CrokinoleBoard, Disc
from vision.detection.found import Place, Sighting
from vision.motion.hands import CELL_MM, FAR_MM, HandMap
from vision.shots.analyse import analyse
from vision.shots.episode import Blobs, Detection, Episode, Presence
from vision.shots.record import record_shot
from vision.state.board import BoardState, TrackedDisc
from vision.state.colours import colours_for

RED, BLACK = Colour.FIRST, Colour.SECOND
LOOKS = {  # each set's Lab colour, and its contrast with the board
    RED: ((42, 55, 35), (-0.7, 0.8, -0.1)),
    BLACK: ((12, 1, 0), (-1.2, 0, 0.1)),
    Colour.BLACK: ((12, 1, 0), (-1.2, 0, 0.1)),
    Colour.STRIKER: ((60, -10, -40), (-0.3, -0.3, 0.5)),
}
TIMES = np.arange(46) / 30
GRID_MM = (np.dstack(np.meshgrid(np.arange(108), np.arange(108))) - 53.5) * CELL_MM


@dataclass
class Mover:
    """A disc on a path of (t, x, y). It lies at the first point until then, and stays at the last unless `gone`."""

    colour: Colour
    path: list
    gone: bool = False
    known: bool = True  # the board before has it
    lined_up: bool = False
    unseen: tuple = (0, 0)  # the times between which it makes no blob

    def at(self, t):
        times, *axes = np.transpose(self.path)
        return np.array([np.interp(t, times, axis) for axis in axes])

    @property
    def radius_mm(self):
        return 20.5 if self.colour is Colour.STRIKER else 16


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


def episode(discs, hands=(), board=None, hole_odds=-6.0):
    board = board or CrokinoleBoard()
    maps = [_hand_map(hands, t) for t in TIMES]
    known = [each for each in discs if each.known]
    blobs = [
        (frame, each.at(t), LOOKS[each.colour][1], clear_mm)
        for frame, t in enumerate(TIMES)
        for each in discs
        if _is_on_board(each, t) and not _is_at_start(each, t) and not each.unseen[0] < t < each.unseen[1]
        if (clear_mm := maps[frame].clear_mm(each.at(t))) > 0
    ]
    frames, places, contrasts, clear = (np.array([blob[part] for blob in blobs]) for part in range(4))
    sets = [Colour.BLACK, Colour.STRIKER] if board.game == "carrom" else [RED, BLACK]
    shown = [each for each in discs if not each.gone and maps[-1].clear_mm(each.at(TIMES[-1])) > 0]
    return Episode(
        board,
        tuple(_tracked(number, each) for number, each in enumerate(known, 1)),
        {colour: np.array(LOOKS[colour][0], float) for colour in sets},
        {colour: np.array(LOOKS[colour][1]) for colour in sets},
        TIMES,
        Blobs(frames.astype(int), places.reshape(-1, 2), contrasts.reshape(-1, 3), clear),
        HandMap.stacked(maps),
        np.array([[_presence(each, t, hand_map) for each in known] for t, hand_map in zip(TIMES, maps, strict=True)]),
        tuple(_detection(each, maps[-1]) for each in shown),
        maps[-1],
        hole_odds,
    )


def state_of(episode):
    """The next new disc's id is 100."""
    colours = colours_for(episode.board)
    colours.looks = dict(episode.labs)
    return BoardState(colours, episode.before, 100)


def shot_in(episode, state=None):
    """The log's record of the episode's shot, or None."""
    account = analyse(episode)
    return account.flick and record_shot(state or state_of(episode), account, account.flick, None)


def _hand_map(hands, t):
    clear_mm = [np.linalg.norm(GRID_MM - hand.at(t), axis=-1) - hand.radius_mm for hand in hands]
    return HandMap(np.min([*clear_mm, np.full(GRID_MM.shape[:2], FAR_MM)], axis=0).clip(-FAR_MM).astype(np.int8))


def _is_on_board(disc, t):
    return not (disc.gone and t > disc.path[-1][0]) and (disc.known or t >= disc.path[0][0])


def _is_at_start(disc, t):
    return disc.known and np.linalg.norm(disc.at(t) - disc.at(0)) < 5 and _is_on_board(disc, t)


def _presence(disc, t, hand_map):
    if hand_map.clear_mm(disc.at(0)) < 0:
        return Presence.HIDDEN
    return Presence.PRESENT if _is_at_start(disc, t) else Presence.ABSENT


def _tracked(number, disc):
    lab, placed = np.array(LOOKS[disc.colour][0], float), disc.lined_up
    at_mm = tuple(disc.at(0).tolist())
    return TrackedDisc(Disc(number, disc.colour, at_mm), lab, disc.radius_mm, 1.0, placed, placed, patch=np.ones(1))


def _detection(disc, hand_map):
    at_mm, lab = tuple(disc.at(TIMES[-1]).tolist()), LOOKS[disc.colour][0]
    sighting = Sighting(at_mm, disc.radius_mm, 10, 0.5, 0.999, Place.SURFACE, lab, lab)
    return Detection(sighting, 0.5, not _is_at_start(disc, TIMES[-1]), float(hand_map.clear_mm(at_mm)))
