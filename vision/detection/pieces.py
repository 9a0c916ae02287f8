"""Reads one picture with the large net: where the pieces are, whose they are, and how sure each answer is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard, Colour
from vision.detection.colours import gaps
from vision.detection.finder import DiscFinder
from vision.detection.found import LIKELY, Place, Sighting
from vision.detection.inputs import KINDS
from vision.detection.kinds import choose_kinds, weigh_kinds
from vision.detection.sorting import sort_sides
from vision.frame import Frame

SUREST = 1e-6  # no chance is taken to be nearer than this to 0 or 1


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
    if isinstance(finder.fit.board, CarromBoard):
        pieces = _with_kinds(in_play)
    else:
        pieces = _with_sides(in_play, [each for each in found if each.place is Place.OUT and each.score > 0.9])
    return sorted(pieces, key=lambda each: -each.sighting.score), cover


def _with_kinds(found: Sequence[Sighting]) -> list[Piece]:
    scores = np.clip([each.score for each in found], SUREST, 1 - SUREST)
    kinds = np.reshape([each.kind_logits for each in found], (-1, len(KINDS)))
    kinds -= np.logaddexp.reduce(kinds, axis=1, keepdims=True)
    weighed = weigh_kinds(np.column_stack([kinds + np.log(scores)[:, None], np.log1p(-scores)]))
    there = np.logaddexp.reduce(weighed[:, :-1], axis=1)
    scores, chances = np.exp(there), np.exp(weighed[:, :-1] - there[:, None])
    chosen = chances.argmax(axis=1)
    chosen[scores > LIKELY] = choose_kinds(kinds[scores > LIKELY])
    return [
        Piece(replace(each, score=score), KINDS[kind], dict(zip(KINDS, row, strict=True)))
        for each, score, kind, row in zip(found, scores.tolist(), chosen, chances.tolist(), strict=True)
    ]


def _with_sides(found: Sequence[Sighting], spare: Sequence[Sighting]) -> list[Piece]:
    looks = sort_sides([each for each in found if each.score > LIKELY] or found, spare).looks
    pieces = []
    for each in found:
        nearness = (gaps(each.even_lab, list(looks.values()))[0] + 1) ** -4
        chances = dict(zip(looks, (nearness / nearness.sum()).tolist(), strict=True))
        pieces.append(Piece(each, list(looks)[nearness.argmax()], chances))
    return pieces
