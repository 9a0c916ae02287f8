"""Proposes discs, and marks what hides the board, with either of two nets that were trained on renders."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.nets import ask, ask_large, scores_of
from calibration.straighten import Straightener
from referee.model.board import Board, CarromBoard
from vision.detection import inputs
from vision.detection.found import Candidate, Place, Proposal
from vision.detection.inputs import BLOCK_MM, Output
from vision.geometry import distances

SMALL_NET, BACKBONE, HEAD = (Path(__file__).with_name(f"{name}.onnx") for name in ("discs", "backbone", "head"))
LEAST_SCORE = 0.12
LEAST_CLOSE_SCORE = 0.02  # the large net's weak candidates are few, and the rest of the picture may vouch for one
SAME_DISC = 1.1  # votes this many radii apart are for one disc; touching discs are two radii apart
MEAN_TO_DEVIATION = 1.4  # the net gives a mean error along each axis
TIPS_IN = 0.8  # a coin whose middle is within this share of a pocket's radius has fallen
MIRRORS = ((), (0, 1), (0,), (1,))  # the axes to flip, x first

Net = Callable[[Array, Array], Array]  # from a batch of views and their hints, to what it says of each block


def _small_net(view: Array, hints: Array) -> Array:
    return ask(SMALL_NET, view=view, hints=hints)


def _large_net(view: Array, hints: Array) -> Array:
    return ask(HEAD, features=ask_large(BACKBONE, view=view), view=view, hints=hints)


class Proposer:
    def __init__(self, board: Board, straightener: Straightener) -> None:
        self._straightener, self._hints = straightener, inputs.hints(board, straightener)
        self._board, self._blocks_mm = board, inputs.blocks_mm(straightener)
        self._in_picture = straightener.in_picture.astype(np.uint8)

    def surface_bgr(self, view: Array) -> Array:
        return inputs.surface_bgr(view, self._hints)

    def propose(self, view: Array, views: int) -> Proposal:
        """From the mean of what the small net says of so many of the view's mirror images."""
        return self._proposal(_small_net, view, views, LEAST_SCORE)

    def propose_closely(self, view: Array, views: int) -> Proposal:
        """The same from the large net, which takes fifty times as long."""
        return self._proposal(_large_net, view, views, LEAST_CLOSE_SCORE)

    def _proposal(self, net: Net, view: Array, views: int, least_score: float) -> Proposal:
        table = inputs.contrast_table(self.surface_bgr(view))
        seen = cv2.LUT(np.array(cv2.split(cv2.copyTo(view, self._in_picture))).reshape(3, -1), table)
        seen = seen.reshape(3, *view.shape[:2])
        said = np.mean([self._ask(net, seen, axes) for axes in MIRRORS[:views]], axis=0)
        cover = (cv2.resize(said[Output.COVER], view.shape[:2]) > 0) & self._straightener.in_picture
        return Proposal(self._candidates(said, least_score), cover)

    def _ask(self, net: Net, seen: Array, axes: tuple[int, ...]) -> Array:
        flipped = tuple(2 - axis for axis in axes)
        hints = np.flip(self._hints, flipped).copy()
        hints[list(axes)] *= -1
        said = np.flip(net(np.flip(seen, flipped)[None], hints[None])[0], flipped)
        said[[Output.X + axis for axis in axes]] *= -1
        return said

    def _candidates(self, said: Array, least_score: float) -> tuple[Candidate, ...]:
        """Each block near a disc votes for where it stands. The surest vote gathers those round it."""
        scores = scores_of(said[Output.DISC])
        voting = scores > least_score
        votes, scores = said[:, voting].T, scores[voting]
        votes[:, [Output.X, Output.Y]] = self._blocks_mm[voting] + votes[:, [Output.X, Output.Y]] * BLOCK_MM
        places, weights = votes[:, [Output.X, Output.Y]], scores**2 * np.exp(-2 * votes[:, Output.ERROR])
        candidates, left = [], np.ones(len(votes), bool)
        for best in np.argsort(-scores):
            if left[best]:
                apart = np.linalg.norm(places - places[best], axis=1) / _radius_mm(votes[best])
                agreeing = left & (apart < SAME_DISC / 3)
                candidates.append(
                    self._candidate(weights[agreeing] @ votes[agreeing] / weights[agreeing].sum(), scores[best])
                )
                left &= apart > SAME_DISC
        return tuple(candidates)

    def _candidate(self, vote: Array, score: float) -> Candidate:
        in_hole, out = scores_of(vote[[Output.HOLE, Output.OUT]]).tolist()
        return Candidate(
            at_mm=(float(vote[Output.X]), float(vote[Output.Y])),
            radius_mm=_radius_mm(vote),
            height_mm=self._straightener.height_mm + float(vote[Output.RISE]) * BLOCK_MM,
            error_mm=MEAN_TO_DEVIATION * float(np.exp(vote[Output.ERROR])),
            score=float(score),
            place=self._place(vote),
            in_hole=in_hole,
            out=out,
        )

    def _place(self, vote: Array) -> Place:
        """As the net says, unless no disc could stand there."""
        board, at_mm = self._board, vote[[Output.X, Output.Y]]
        if isinstance(board, CarromBoard):
            if distances(at_mm, board.pockets_mm).min() < board.pocket_radius_mm * TIPS_IN:
                return Place.OUT
        elif np.linalg.norm(at_mm) < board.hole_radius_mm:
            return Place.HOLE if vote[Output.HOLE] > 0 else Place.SURFACE
        return Place.OUT if vote[Output.OUT] > 0 or inputs.beyond_edge_mm(board, at_mm) > 0 else Place.SURFACE


def _radius_mm(vote: Array) -> float:
    return inputs.USUAL_RADIUS_MM * float(np.exp(vote[Output.RADIUS]))
