"""The held-out renders that boards and discs are measured on. They are slow to draw, so a folder may keep them."""

import pickle
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from referee.model.board import Game
from tools.render.stills import Still, random_still

VIEWS_DEG = {
    Game.CROKINOLE: {"overhead": (0, 20), "tilted": (25, 55), "low": (60, 81)},
    Game.CARROM: {"overhead": (0, 20), "tilted": (25, 55), "low": (55, 74)},
}


def held_out_stills(game: Game, view: str, count: int, first_seed: int, folder: Path | None) -> Iterator[Still]:
    """Every other one is of a worn board, through a harsher camera."""
    first_seed += 1000 * list(VIEWS_DEG[game]).index(view)
    for seed, tilt_deg in enumerate(np.linspace(*VIEWS_DEG[game][view], count), first_seed):
        kept = folder and folder / f"{game}-{seed}-{tilt_deg:.1f}.still"
        if kept and kept.exists():
            yield pickle.loads(kept.read_bytes())
            continue
        still = random_still(seed, game, tilt_deg, held_out=True, worn=seed % 2 == 1)
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(pickle.dumps(still))
        yield still
