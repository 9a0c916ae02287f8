"""A match as the JSON that scripts rely on."""

from collections.abc import Sequence
from typing import Any

from calibration.camera import Camera
from flickref.exports.text import warnings
from flickref.exports.tracks import tracks
from flickref.store import StoredMatch
from referee.model.board import Game
from referee.model.doubt import Doubt
from referee.model.log import Entry
from referee.model.match import JudgedShot, Piece, Round
from referee.model.observed import Calibrated

Json = dict[str, Any]


def match_json(stored: StoredMatch, with_tracks: bool = False) -> Json:
    """The tracks are most of its size, so what polls a live board goes without them."""
    match = stored.result
    tracked = tracks(match) if with_tracks else None
    shot_times = {shot.id: round(shot.t, 3) for shot in match.shots}
    return {
        "id": stored.id,
        "game": match.game and match.game.value,
        "rules": match.rules and match.rules.name,
        "t": round(stored.span_s[1] if stored.span_s else match.t, 3),
        "sides": [{"id": side.id, "name": side.name, "colour": side.colour} for side in match.sides],
        "rounds": [_round_json(round_, stored, tracked) for round_ in match.rounds],
        "score": list(match.score),
        "finished": match.finished,
        "winner": match.winner,
        "warnings": warnings(match),
        "doubts": [_doubt_json(doubt, shot_times) for doubt in match.doubts],
    }


def calibration_at(log: Sequence[Entry], t: float) -> Calibrated | None:
    """The calibration in force at `t` seconds, or else the log's first, if it has any."""
    all_ = [entry for entry in log if isinstance(entry, Calibrated)]
    return next((entry for entry in reversed(all_) if entry.t <= t), all_[0] if all_ else None)


def _doubt_json(doubt: Doubt, shot_times: dict[int, float]) -> Json:
    return {
        "t": round(doubt.t, 3),
        "kind": doubt.kind.value,
        "sentence": doubt.sentence,
        "discs": [{"mm": [round(part, 1) for part in disc.at_mm], "seen": disc.seen} for disc in doubt.discs],
        "shots": [shot_times[shot] for shot in doubt.shots if shot in shot_times],
    }


def _round_json(round_: Round, stored: StoredMatch, tracked: dict[int, Json] | None) -> Json:
    return {
        "totals": list(round_.totals),
        "awarded": list(round_.awarded),
        "finished": round_.finished,
        "partial": round_.partial,
        **({"white": round_.white} if stored.result.game is Game.CARROM else {}),
        "shots": [
            shot_json(shot, stored) | ({} if tracked is None else {"track": tracked.get(shot.id)})
            for shot in round_.shots
        ],
    }


def shot_json(shot: JudgedShot, stored: StoredMatch) -> Json:
    carrom = stored.result.game is Game.CARROM
    places_px = _places_px(shot.discs, None if shot.calibration is None else stored.log[shot.calibration])
    return {
        "t": round(shot.t, 3),
        "side": shot.side,
        "seat": shot.seat,
        "valid": shot.valid,
        "reason": shot.reason,
        "unsure": shot.unsure,
        "doubts": list(shot.doubts),
        **({"pocketed": [piece.value for piece in shot.pocketed]} if carrom else {"twenties": list(shot.twenties)}),
        "discs": [
            {
                "px": px,
                "mm": [round(part, 1) for part in disc.at_mm],
                **({"kind": disc.colour.value} if carrom else {"side": disc.side, "points": disc.points}),
                "close": disc.close,
            }
            for disc, px in zip(shot.discs, places_px, strict=True)
        ],
    }


def _places_px(discs: Sequence[Piece], calibrated: Entry | None) -> list[Any]:
    """Where the middle of each disc's top face is in the picture, or None for each if there is no calibration."""
    if not (discs and isinstance(calibrated, Calibrated)):
        return [None] * len(discs)
    camera = Camera.from_numbers(calibrated.camera)
    return camera.to_px([disc.at_mm for disc in discs], calibrated.board.disc_height_mm).round(1).tolist()
