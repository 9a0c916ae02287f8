"""Reads one picture with the large net: where the pieces are, whose they are, and how sure each answer is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard, Colour
from referee.text.colours import CROKINOLE_COLOURS
from vision.detection.comparison import KIND_LOGITS, KINDS, SET_LOOK, compare
from vision.detection.finder import DiscFinder
from vision.detection.found import LIKELY, Place, Sighting
from vision.detection.kinds import choose_kinds, weigh_kinds
from vision.detection.sides import part_sides
from vision.frame import Frame

SUREST = 1e-6  # no chance is taken to be nearer than this to 0 or 1
COLOUR_TRUST = 0.6  # of the log odds of a kind: on real photos the net is less often right than on renders
SPARE_WEIGHT = 0.4  # of a disc in the ditch, which is shaded and half hidden
MIDDLING_LIGHTNESS = 45.0  # in L*: a set that is not in view is taken to be this light


@dataclass(frozen=True)
class Piece:
    """Something that may be a piece, weighed against all else in its picture."""

    sighting: Sighting  # its `score` is the chance that it is a piece
    colour: Colour  # in the likeliest account of the whole picture. In crokinole, FIRST is the lightest set
    chances: dict[Colour, float]  # of each kind or side, if it is a piece; they add up to 1

    @property
    def log_odds(self) -> float:
        """That it is a piece."""
        chance = np.clip(self.sighting.score, SUREST, 1 - SUREST)
        return float(np.log(chance / (1 - chance)))


def read_pieces(finder: DiscFinder, picture: Frame | Array, views: int = 1) -> tuple[list[Piece], Array]:
    """Everything that may be a piece on the surface or in the hole, best first, and the cover as `find` gives it.

    Each of the `views`, up to four, is a mirror image that steadies the answer, and takes about 0.25 s of one core.
    """
    found, cover = finder.find_closely(picture, views)
    in_play = [each for each in found if each.place is not Place.OUT]
    if not in_play:
        return [], cover
    board, view = finder.fit.board, finder.view(picture)
    if isinstance(board, CarromBoard):
        in_play = [replace(each, score=each.score * (1 - each.out)) for each in in_play]
    everyone = in_play + [each for each in found if each.place is Place.OUT and each.score > LIKELY]
    said = compare(view, finder.straightener, board, finder.surface_bgr(view), everyone)
    if isinstance(board, CarromBoard):
        pieces = _with_kinds(in_play, COLOUR_TRUST * said[: len(in_play), KIND_LOGITS])
    else:
        pieces = _with_sides(everyone, said[:, SET_LOOK])[: len(in_play)]
    return sorted(pieces, key=lambda each: -each.sighting.score), cover


def _with_kinds(found: Sequence[Sighting], logits: Array) -> list[Piece]:
    scores = np.clip([each.score for each in found], SUREST, 1 - SUREST)
    kinds = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    weighed = weigh_kinds(np.column_stack([kinds + np.log(scores)[:, None], np.log1p(-scores)]))
    there = np.logaddexp.reduce(weighed[:, :-1], axis=1)
    scores, chances = np.exp(there), np.exp(weighed[:, :-1] - there[:, None])
    chosen = chances.argmax(axis=1)
    chosen[scores > LIKELY] = choose_kinds(kinds[scores > LIKELY])
    return [
        Piece(replace(each, score=score), KINDS[kind], dict(zip(KINDS, row, strict=True)))
        for each, score, kind, row in zip(found, scores.tolist(), chosen, chances.tolist(), strict=True)
    ]


def _with_sides(everyone: Sequence[Sighting], looks: Array) -> list[Piece]:
    """The discs in the ditch help to show what the sets look like."""
    weights = np.array([each.score**2 * (SPARE_WEIGHT if each.place is Place.OUT else 1) for each in everyone])
    sides, chances = part_sides(looks, weights)
    members = weights * (sides == np.arange(chances.shape[1])[:, None])
    seen = members.sum(axis=1)
    lightness = members @ [each.even_lab[0] for each in everyone] / np.maximum(seen, SUREST)
    ranks = np.argsort(np.argsort(-np.where(seen > 0, lightness, MIDDLING_LIGHTNESS)))
    names = [CROKINOLE_COLOURS[rank] for rank in ranks]
    return [
        Piece(each, names[side], dict(zip(names, row, strict=True)))
        for each, side, row in zip(everyone, sides, chances.tolist(), strict=True)
    ]
