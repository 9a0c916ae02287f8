"""A match as the pages draw it. Unlike `match_json`, this may change with the pages."""

from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from calibration.camera import Camera
from flickref.services.editing import setup_of
from flickref.store import StoredMatch
from referee.board import CarromBoard, CrokinoleBoard, Game
from referee.colours import set_names
from referee.observed import Calibrated
from webui.matches import Json

MESH_CELLS = 16  # interpolating between 50 mm steps is within a pixel, even in a low view
MESH_REACH = 1.2  # times the surface's edge, so that it takes in the ditch or the frame
STANDARD_BOARDS = {Game.CROKINOLE: CrokinoleBoard(), Game.CARROM: CarromBoard()}


def match_view(stored: StoredMatch) -> Json:
    """All of `Match`. Only the last shot comes with its discs and paths, as `last`."""
    match = stored.result
    palette = dict(match.palette)
    rounds = [
        {**plain(round_, but=("shots",)), "shots": [plain(shot, but=("observed", "discs")) for shot in round_.shots]}
        for round_ in match.rounds
    ]
    return {
        **plain(match, but=("rounds",)),
        "id": stored.id,
        "length": len(stored.log),
        "board": plain(match.board or (match.game and STANDARD_BOARDS[match.game])),
        "palette": palette,
        "colour_names": set_names(palette, palette),
        "discs_given": setup_of(stored).discs,
        "named": match.named,
        "rounds": rounds,
        "last": plain(match.shots[-1]) if match.shots else None,
        "mesh": mesh_at(stored, match.calibration),
    }


@lru_cache(maxsize=32)
def mesh(calibrated: Calibrated) -> Json:
    """Where a grid over the board falls in the picture, so that a page needs no camera model to draw on it."""
    camera, board = Camera.from_numbers(calibrated.camera), calibrated.board
    reach_mm = MESH_REACH * board.edge_mm
    steps_mm = np.linspace(-reach_mm, reach_mm, MESH_CELLS + 1)
    grid_mm = np.dstack(np.meshgrid(steps_mm, steps_mm))
    return {
        "size_px": camera.size_px,
        "reach_mm": reach_mm,
        "surface_px": camera.to_px(grid_mm).round(2).tolist(),
        "top_px": camera.to_px(grid_mm, board.disc_height_mm).round(2).tolist(),
    }


def plain(value: object, but: tuple[str, ...] = ()) -> Any:  # noqa: ANN401
    """Dataclasses and tuples as JSON's objects and lists."""
    if isinstance(value, float):
        return round(value, 4)
    if isinstance(value, tuple):
        return [plain(each) for each in value]
    if is_dataclass(value):
        return {part.name: plain(getattr(value, part.name)) for part in fields(value) if part.name not in but}
    return value


def mesh_at(stored: StoredMatch, entry_id: int | None) -> Json | None:
    entry = None if entry_id is None else stored.log[entry_id]
    return mesh(entry) if isinstance(entry, Calibrated) else None
