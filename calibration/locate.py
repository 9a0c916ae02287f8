"""Finds boards with the board net: roughly in the whole picture, and then closely in straightened views."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.board_map import (
    BLOCKS_MM,
    BLOCKS_PX,
    PLACE_UNIT_MM,
    SHIFT_UNIT_MM,
    STANDARD,
    VIEW_PX,
    VIEW_TO_MM,
    BoardOutput,
    net_inputs,
    normals_at,
    resized,
    sizes_of,
)
from calibration.nets import ask, scores_of
from calibration.picture import Picture
from calibration.plane import BOARD_MM, Plane, View, across, apart_mm, directions, upright
from referee.model.board import Game

WEIGHTS = Path(__file__).with_name("board.onnx")
GAMES = (Game.CROKINOLE, Game.CARROM)  # in the order of the net's outputs
FEWEST_BLOCKS = 6
INDEPENDENT = 20  # neighbouring blocks share their errors, so all of them count as this many
THINNING = 3  # later fits need only every so many
MOST_PASSES = 6
GOOD_MM = 3.0  # an error that is small enough for the lines to be traced
SETTLED_MM = 6.0  # the net is at its best once a view is this nearly straight
# How much the lines and edges of real boards differ. The one that sets the scale can't.
SPREADS_MM = {Game.CROKINOLE: np.array([5.5, 10, 0, 8]), Game.CARROM: np.array([20, 20, 0])}


@dataclass(frozen=True)
class Guess:
    game: Game
    plane: Plane


@dataclass(frozen=True)
class Landmarks:
    """Points of the picture, and where the net puts each on a board of the standard sizes."""

    game: Game
    px: Array
    standard_mm: Array
    rulers: Array  # two vectors for each, across and along the nearest lines, that measure a miss in its errors

    def misses(self, view: View, sizes_mm: Array) -> Array:
        """How far each point is from its place on a board of these sizes, and those from the usual, in errors.

        Only the sizes that are free to differ are read, so a fit may have others after those.
        """
        usual_mm, spreads_mm = sizes_of(STANDARD[self.game]), SPREADS_MM[self.game]
        sizes_mm = np.where(spreads_mm > 0, sizes_mm[: len(usual_mm)], usual_mm)
        off_mm = view.to_mm(self.px) - resized(self.standard_mm, self.game, usual_mm, sizes_mm)
        misses = 2 * np.arcsinh(self.rulers @ off_mm[..., None] / 2)  # one that is far off was of something else
        return np.append(misses, (sizes_mm - usual_mm) / np.maximum(spreads_mm, 1))

    def joined(self, other: "Landmarks") -> "Landmarks":
        parts = ((self.px, other.px), (self.standard_mm, other.standard_mm), (self.rulers, other.rulers))
        return Landmarks(self.game, *map(np.concatenate, parts))

    def turned(self, angle: float) -> "Landmarks":
        """On a round board whose x axis points to where `angle` did."""
        turn = Plane(np.eye(3)).turned(angle).matrix[:2, :2]
        return replace(self, standard_mm=self.standard_mm @ turn, rulers=self.rulers @ turn)


@dataclass(frozen=True)
class Alignment:
    """A board as the net sees it. Crokinole's axes are not yet turned to its seats."""

    game: Game
    plane: Plane
    sizes_mm: Array  # as `sizes_of` gives them
    landmarks: Landmarks
    error_mm: float  # of its lines' places, as the net judges it


def guesses(picture: Picture, corner_px: Array, span_px: Array) -> Iterator[Guess]:
    """The boards that the net sees in a part of the picture, the largest first."""
    to_px = np.vstack(
        [np.column_stack([np.diag(span_px / VIEW_PX), corner_px + (span_px / VIEW_PX - 1) / 2]), (0, 0, 1)]
    )
    said = _ask(picture, to_px, aligning=False)
    scores = scores_of(said[..., : BoardOutput.X])
    count, patches = cv2.connectedComponents((scores.sum(axis=-1) > 0.3).astype(np.uint8), connectivity=4)
    for patch in sorted((patches == index for index in range(1, count)), key=lambda patch: -scores[patch].sum()):
        if patch.sum() >= FEWEST_BLOCKS:
            game, blocks = GAMES[scores[patch].sum(axis=0).argmax()], said[patch]
            trust = scores[patch].max(axis=1) * np.exp(-blocks[:, BoardOutput.ERROR])
            places_mm = blocks[:, [BoardOutput.X, BoardOutput.Y]] * PLACE_UNIT_MM
            to_view, _ = _fitted(BLOCKS_PX[patch], places_mm, trust[:, None, None] * np.eye(2))
            cos, sin = trust @ blocks[:, [BoardOutput.TURN_COS, BoardOutput.TURN_SIN]]
            plane = Plane(to_px @ to_view).turned(np.arctan2(sin, cos) / 4 * (game is Game.CARROM))
            yield Guess(game, plane)


def aligned(picture: Picture, guess: Guess, transposed: bool = False) -> Alignment | None:
    """The board near a guess, if the net settles on one. Shown it `transposed`, the net makes other mistakes."""
    game, plane = guess.game, guess.plane
    for _ in range(MOST_PASSES):
        found = _align_once(picture, game, plane, transposed)
        if found is None or found.error_mm < GOOD_MM or apart_mm(plane, found.plane) < SETTLED_MM:
            break
        plane = upright(found.plane)
    return found


def assumed(guess: Guess, error_mm: float) -> Alignment:
    """A board of the standard sizes, just where the guess has it, with no word from the net."""
    places_mm = BOARD_MM * directions(np.arange(8) * np.pi / 4)
    landmarks = Landmarks(guess.game, guess.plane.to_px(places_mm), places_mm, np.tile(np.eye(2) / error_mm, (8, 1, 1)))
    return Alignment(guess.game, guess.plane, sizes_of(STANDARD[guess.game]), landmarks, error_mm)


def _align_once(picture: Picture, game: Game, plane: Plane, transposed: bool) -> Alignment | None:
    said = _ask(picture, plane.matrix @ VIEW_TO_MM, aligning=True, transposed=transposed)
    blocks_px = plane.to_px(BLOCKS_MM)
    scores = scores_of(said[..., GAMES.index(game)]) * picture.holds(blocks_px)
    on_board = scores > 0.3
    if on_board.sum() < 10 * FEWEST_BLOCKS:
        return None
    blocks, usual_mm = said[on_board], sizes_of(STANDARD[game])
    standard_mm = BLOCKS_MM[on_board] + blocks[:, [BoardOutput.SHIFT_X, BoardOutput.SHIFT_Y]] * SHIFT_UNIT_MM
    normals, errors_mm = (
        normals_at(standard_mm, game),
        np.exp(blocks[:, [BoardOutput.ERROR_ACROSS, BoardOutput.ERROR_ALONG]]),
    )
    rulers = np.stack([normals, across(normals)], axis=1) / errors_mm[..., None] * np.sqrt(INDEPENDENT / len(blocks))
    # How each point moves when one size grows by its spread.
    growth = [resized(standard_mm, game, usual_mm, usual_mm + more) - standard_mm for more in np.diag(SPREADS_MM[game])]
    to_view, oddness = _fitted(BLOCKS_MM[on_board], standard_mm, rulers, *growth)
    return Alignment(
        game,
        Plane(plane.matrix @ to_view),
        usual_mm + oddness * SPREADS_MM[game],
        Landmarks(game, blocks_px[on_board][::THINNING], standard_mm[::THINNING], rulers[::THINNING] * THINNING**0.5),
        float(np.median(errors_mm[:, 0])),
    )


def _ask(picture: Picture, view_to_px: Array, aligning: bool, transposed: bool = False) -> Array:
    """The net's outputs for each block of a view: the mean of what it says of the view and of its mirror image."""
    view, hints = net_inputs(picture.view(view_to_px), aligning)
    view = view.swapaxes(1, 2) if transposed else view
    said, mirrored = (ask(WEIGHTS, view=each[None], hints=hints[None])[0] for each in (view, view[..., ::-1]))
    mirrored[[BoardOutput.X, BoardOutput.TURN_SIN, BoardOutput.SHIFT_X]] *= -1
    said = ((said + mirrored[..., ::-1]) / 2).transpose(1, 2, 0).astype(float)
    if transposed:
        said[..., [BoardOutput.SHIFT_X, BoardOutput.SHIFT_Y]] = said[..., [BoardOutput.SHIFT_Y, BoardOutput.SHIFT_X]]
        return said.swapaxes(0, 1)
    return said


def _fitted(points: Array, places_mm: Array, rulers: Array, *growth: Array) -> tuple[Array, Array]:
    """The homography from places to points, and how much of each growth the places need, by robust least squares."""
    middle, spread = points.mean(axis=0), points.std(axis=0) + 1
    whole = np.column_stack([(points - middle) / spread, np.ones(len(points))])
    slants = -places_mm[..., None] * whole[:, None, :2]
    design = rulers @ np.dstack([np.kron(np.eye(2), whole[:, None]), slants, *(-each for each in growth)])
    wanted, priors = (rulers @ places_mm[..., None])[..., 0], np.diag([0] * 6 + [BOARD_MM / 5] * 2 + [1] * len(growth))
    trust = np.ones_like(wanted)
    for _ in range(3):
        trusted = (design * trust[..., None]).reshape(wanted.size, -1).T
        answer = np.linalg.lstsq(trusted @ design.reshape(wanted.size, -1) + priors, trusted @ wanted.ravel())[0]
        misses = design @ answer - wanted
        trust = 1 / (1 + (misses / (4 * np.median(np.abs(misses)) + 1e-9)) ** 2)
    to_points = np.vstack([np.column_stack([np.diag(spread), middle]), (0, 0, 1)])
    return to_points @ np.linalg.pinv(np.append(answer[:8], 1).reshape(3, 3)), answer[8:]
