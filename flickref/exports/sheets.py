"""Shots and games as CSV that a spreadsheet opens rightly."""

import csv
import io
from collections.abc import Iterable, Sequence

from flickref.exports.text import shooter, timed
from flickref.store import StoredMatch
from referee.analysis.standings import Result
from referee.model.board import Game
from referee.model.doubt import Doubt
from referee.model.match import JudgedShot

FORMULA_STARTS = ("=", "+", "-", "@")


def shots_csv(stored: StoredMatch) -> bytes:
    """A row for each shot. A doubt that names no shot goes in the row of the nearest in time."""
    match = stored.result
    carrom = match.game is Game.CARROM
    earned = ["pocketed"] if carrom else ["twenties", "opposing_twenties", "takeouts"]
    header = ["match", "round", "shot", "t", "side", "seat", "player", "valid", "unsure", "corrected", *earned]
    numbered = [(number, shot) for number, round_ in enumerate(match.rounds, 1) for shot in round_.shots]
    rows: list[Sequence[object]] = [[*header, "reason", "doubts", "other_doubts"]]

    def nearest_shot(doubt: Doubt) -> JudgedShot:
        return min((shot for _, shot in numbered), key=lambda shot: abs(shot.t - doubt.t))

    for shot_number, (round_number, shot) in enumerate(numbered, 1):
        own = shot.twenties[shot.side] if shot.twenties else 0
        rows.append(
            [
                *(stored.id, round_number, shot_number, round(shot.t, 2), shot.side, shot.seat, shooter(match, shot)),
                *(int(shot.valid), int(shot.unsure), int(shot.corrected)),
                *([" ".join(shot.pocketed)] if carrom else [own, sum(shot.twenties) - own, shot.takeouts]),
                shot.reason,
                " ".join(shot.doubts),
                " ".join(timed(doubt) for doubt in match.lone_doubts if nearest_shot(doubt) is shot),
            ]
        )
    return csv_bytes(rows)


def games_csv(games: Iterable[tuple[str, int | None, str, Result]]) -> bytes:
    """An event's games, each with its stage, its board and its match's id."""
    header = "stage", "board", "match", "first", "second", "first_points", "second_points", "first_20s", "second_20s"
    rows = [(*facts, *map(" & ".join, result.sides), *result.score, *result.twenties) for *facts, result in games]
    return csv_bytes([header, *rows])


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
