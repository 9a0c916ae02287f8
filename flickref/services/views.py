"""A match as the pages draw it, and their way of correcting it. Unlike `match_json`, this may change with the pages."""

from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from calibration.camera import Camera
from flickref.review.clips import shot_of
from flickref.store import Store, StoredMatch
from flickref.store.codec import decode_correction
from referee.board import CarromBoard, CrokinoleBoard, Game
from referee.checks import check
from referee.colours import set_names
from referee.history import history
from referee.log import Entry, Setup
from referee.observed import Calibrated
from referee.replay import replay
from webui.matches import Json

MESH_CELLS = 16  # interpolating between 50 mm steps is within a pixel, even in a low view
MESH_REACH = 1.2  # times the surface's edge, so that it takes in the ditch or the frame
STANDARD_BOARDS = {Game.CROKINOLE: CrokinoleBoard(), Game.CARROM: CarromBoard()}


class MatchViews:
    def __init__(self, store: Store) -> None:
        self._store = store

    def view(self, match_id: str) -> Json:
        return match_view(self._store.load(match_id))

    def shot(self, match_id: str, shot_id: int) -> Json:
        stored = self._store.load(match_id)
        shot = shot_of(stored, shot_id)
        return {**plain(shot), "mesh": _mesh_at(stored, shot.calibration)}

    def replay(self, match_id: str, shot_id: int) -> list[tuple[float, bytes]]:
        return self._store.replays.frames(match_id, shot_of(self._store.load(match_id), shot_id).t)

    def correct(self, match_id: str, correction: Json) -> None:
        amend(self._store, match_id, decode_correction(correction))


def amend(store: Store, match_id: str, *entries: Entry) -> None:
    """Store a person's entries, or refuse them all if one makes no sense after those before it."""
    with store.together():
        stored = store.load(match_id)
        log = stored.log
        for entry in entries:
            check(entry, stored.result if log is stored.log else replay(log))
            log += (entry,)
        store.append(match_id, *entries)


def setup_of(stored: StoredMatch) -> Setup:
    """The set-up that stands, which is not the last one if that was undone."""
    return next((entry for _, entry in reversed(history(stored.log).standing) if isinstance(entry, Setup)), Setup())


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
        "mesh": _mesh_at(stored, match.calibration),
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


def _mesh_at(stored: StoredMatch, entry_id: int | None) -> Json | None:
    entry = None if entry_id is None else stored.log[entry_id]
    return mesh(entry) if isinstance(entry, Calibrated) else None
