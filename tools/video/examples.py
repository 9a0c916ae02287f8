"""Top views of simulated play, with the truth about each piece in them: what the motion net learns from."""

from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from calibration.fit import Fit
from referee.model.board import CarromBoard
from tools.simulator.codec import compressed
from tools.simulator.film import Film
from tools.simulator.hard import TILTS_DEG, hard_clip
from tools.simulator.painter import Painter
from tools.simulator.players import Unplayable
from tools.simulator.scenery import Style
from tools.simulator.sensor import Sensor
from tools.simulator.states import Motion, PieceState
from vision.motion.net import hints
from vision.motion.top_view import Rectifier, to_look
from vision.sources.frames import PictureFrame

FIRST_SEED = 100_000  # the clips that costs are fitted on have lower seeds, and those kept for figures higher ones
FRAMES = 60  # of each clip
MOST_PIECES = 40
LOOKALIKES = 12


class Column(IntEnum):
    """Of the table of a frame's pieces. A piece keeps its row through a clip."""

    SHOWN = 0
    X = 1  # where it seems to be in the top view, in millimetres
    Y = 2
    STREAK_X = 3  # how far it moves during the exposure
    STREAK_Y = 4
    SUNK = 5
    HELD = 6
    RADIUS = 7
    LUMA = 8  # and two hues: its set's look against the surface's


class Examples(NamedTuple):
    """Of one clip. Each frame but the first is an example, with the one before it as the earlier frame."""

    looks: Array  # (FRAMES + 1, 3, side, side), against the surface's usual look; the last is of the empty board
    hands: Array  # (FRAMES, side, side), the share of each cell that is hidden, in 8 bits
    pieces: Array  # (FRAMES, MOST_PIECES, columns)
    times: Array  # (FRAMES,)
    hints: Array
    lookalikes_mm: Array  # (LOOKALIKES, 2): print that may be taken for a disc


def examples(number: int) -> Examples:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(number)
    game, view = ("crokinole", "carrom")[number % 2], str(rng.choice(list(TILTS_DEG), p=(0.4, 0.4, 0.2)))
    try:
        film = Film(hard_clip(game, view, FIRST_SEED + number, Style.PLAIN if rng.random() < 0.25 else Style.VARIED))
    except Unplayable:
        return examples(number + FIRST_SEED)
    clip, camera, times = film.clip, film.views[0].camera, _times(film, rng)
    rectifier = Rectifier.of(Fit(film.scene.board, camera))
    sensor = Sensor(clip.size_px, clip.noise, clip.flicker, rng, clip.brightness)
    frames = [PictureFrame(t, sensor.expose(t, film.picture(t))) for t in times]
    empty = Painter(film.scene, camera).picture((), (), ())
    frames.append(PictureFrame(times[-1] + 10, sensor.expose(times[-1], empty)))
    if rng.random() < 0.8:
        frames = list(compressed(frames, clip.crf, clip.noise))
    told = hints(rectifier)
    looks = np.array([to_look(frame.straightened(rectifier.grid)) for frame in frames])
    hands = np.array([rectifier.grid.view(film.people_mask(t).astype(np.uint8) * 255) for t in times])
    probes = np.flatnonzero(told[0] < 0)[::53]
    flat = looks.reshape(len(looks), 3, -1)[..., probes]
    usual = np.median(flat[-1], axis=-1) + np.median(flat - flat[-1], axis=-1)
    looks -= usual[..., None, None]
    pieces = _pieces(film, rectifier, times, looks, hands)
    return Examples(looks.astype(np.float16), hands, pieces, np.array(times), told, _lookalikes_mm(film, rng))


def _times(film: Film, rng: Generator) -> list[float]:
    """Short bursts of frames: most round a flick or while discs slide, and some while hands are at work."""
    numbers: list[int] = []
    rate, last = film.clip.rate, int(film.seconds * film.clip.rate) - 1
    while len(set(numbers)) < min(FRAMES, last):
        shot = film.shots[rng.integers(len(film.shots))]
        from_t, count = (
            (shot.t - rng.uniform(0, 0.12), 5),
            (shot.t + (shot.rest_t - shot.t) * rng.random() ** 2, 3),
            (shot.rest_t - rng.uniform(0, 0.4), 3),
            (rng.uniform(0, film.seconds), 3),
        )[rng.choice(4, p=(0.25, 0.25, 0.1, 0.4))]
        steps = np.maximum(1, np.rint(rate * rng.choice((0.025, 0.025, 0.05, 0.1), count)))
        numbers += (round(from_t * rate) + steps.cumsum() - steps[0]).clip(0, last).astype(int).tolist()
    return [number / rate for number in sorted(list(dict.fromkeys(numbers))[:FRAMES])]


def _pieces(film: Film, rectifier: Rectifier, times: list[float], looks: Array, hands: Array) -> Array:
    table = np.zeros((FRAMES, MOST_PIECES, Column.LUMA + 3), np.float32)
    half_s, camera, colours = film.clip.shutter_s / 2, rectifier.fit.camera, film.players.table.colours
    rows = {id_: row % MOST_PIECES for row, id_ in enumerate(colours)}
    faces: dict[str, list[Array]] = {colour: [] for colour in colours.values()}
    for frame, t in enumerate(times):
        opened, closed = ({each.id: each for each in film.pieces(t + step)} for step in (-half_s, half_s))
        for piece in film.pieces(t):
            lean = camera.lean(piece.at_mm)
            at_mm = piece.at_mm + lean * piece.height_mm
            streak_mm = np.subtract(closed.get(piece.id, piece).at_mm, opened.get(piece.id, piece).at_mm)
            radius_mm = film.scene.looks[piece.colour].radius_mm
            row = 1, *at_mm, *streak_mm, piece.motion is Motion.OFF, _is_held(piece), radius_mm
            table[frame, rows[piece.id], : Column.LUMA] = row
            face_mm = at_mm + lean * film.scene.board.disc_height_mm / 2 + radius_mm / 2 * np.array(_CROSS)
            cells = rectifier.cells(face_mm)
            if piece.motion is not Motion.OFF and np.hypot(*streak_mm) < 5 and not hands[frame].take(cells).any():
                faces[piece.colour].append(looks[frame].reshape(3, -1)[:, cells].mean(axis=1))
    for id_, colour in colours.items():
        table[:, rows[id_], Column.LUMA :] = np.median(faces[colour], axis=0) if faces[colour] else np.nan
    return table


_CROSS = ((0, 0), (1, 0), (0, 1), (-1, 0), (0, -1))


def _is_held(piece: PieceState) -> bool:
    return piece.motion is Motion.HELD or (piece.touched and piece.motion is Motion.AT_REST)


def _lookalikes_mm(film: Film, rng: Generator) -> Array:
    """The centre, carrom's base circles or crokinole's pegs, and some other places."""
    board = film.scene.board
    if isinstance(board, CarromBoard):
        end = complex(board.base_half_length_mm - board.disc_radius_mm, np.mean(board.base_lines_mm))
        ends = np.outer([end, -end.conjugate()], 1j ** np.arange(4)).ravel()
        marks = np.column_stack([ends.real, ends.imag])
    else:
        marks = np.reshape(board.pegs_mm, (-1, 2))
    return np.vstack([(0, 0), marks, rng.uniform(-300, 300, (LOOKALIKES, 2))])[:LOOKALIKES].astype(np.float32)
