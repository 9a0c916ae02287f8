"""Renders examples for the comparison net: a close-up of each piece in a picture, with its facts and its set."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from calibration.straighten import Straightener
from referee.model.board import Game
from referee.text.colours import CROKINOLE_COLOURS
from tools.render.layouts import Laid
from tools.render.materials import pick
from tools.render.stills import Still
from tools.training.examples import PLAIN_SHARE, random_stage, random_still_on, straightener_for
from vision.detection import inputs
from vision.detection.comparison import KINDS, close_ups
from vision.detection.found import Candidate, Place

SCENES_A_SHARD, LAYOUTS_A_SCENE = 20, 5
TRAINING = 5  # keeps these seeds apart from those of other renders
MOST_PIECES = 28  # of one picture; those in play come first


@dataclass(frozen=True)
class Pieces:
    """Those of one picture."""

    colours: Array
    facts: Array
    sets: Array  # the index of a carrom piece's kind, or of a crokinole disc's side
    surface_bgr: Array


def write_shard(folder: Path, shard: int) -> None:
    rng = np.random.default_rng([TRAINING, shard])
    examples = [each for _ in range(SCENES_A_SHARD) for each in _examples(rng)]
    (part := folder / f"{shard}.part").write_bytes(pickle.dumps(examples))
    part.replace(folder / f"{shard:04}.pieces")


def read_examples(folder: Path) -> list[Pieces]:
    return [each for path in sorted(folder.glob("*.pieces")) for each in pickle.loads(path.read_bytes())]


def _examples(rng: Generator) -> list[Pieces]:
    stage, believed = random_stage(rng, pick(rng, Game.CROKINOLE, Game.CARROM, weights=(1, 3)))
    straightener, examples = straightener_for(believed), []
    hints = inputs.hints(believed.board, straightener)
    for _ in range(LAYOUTS_A_SCENE):
        still = random_still_on(stage, rng, mess=pick(rng, 0, 0, 0.6))
        seen = [laid for laid, shown in zip(still.discs, still.shown, strict=True) if shown >= PLAIN_SHARE]
        seen = sorted(seen, key=lambda laid: laid.place is Place.OUT)[:MOST_PIECES]
        if seen:
            view, found = straightener.view(still.picture), [_as_found(laid, still, straightener, rng) for laid in seen]
            sets = [(KINDS if laid.colour in KINDS else CROKINOLE_COLOURS).index(laid.colour) for laid in seen]
            colours, facts = close_ups(view, straightener, believed.board, found)
            examples.append(Pieces(colours, facts, np.array(sets), inputs.surface_bgr(view, hints)))
    return examples


def _as_found(laid: Laid, still: Still, straightener: Straightener, rng: Generator) -> Candidate:
    """A piece with the errors that the finder makes."""
    piece, error = laid.piece, pick(rng, 1, 1, 1, 2.5)
    face_mm = straightener.camera.to_mm(still.fit.camera.to_px(piece.at_mm, piece.top_mm), straightener.height_mm)
    x, y = (face_mm + rng.normal(0, 0.7 * error, 2)).tolist()
    radius_mm = piece.look.radius_mm * float(np.exp(rng.normal(0, 0.02 * error)))
    return Candidate((x, y), radius_mm, straightener.height_mm, 1.0, 1.0, laid.place)
