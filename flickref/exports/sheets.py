"""Shots and standings as CSV that a spreadsheet opens rightly."""

import csv
import io
from collections.abc import Iterable, Sequence

from flickref.exports.text import shooter
from flickref.store import StoredMatch
from referee.board import Game
from referee.club.standings import Standing

FORMULA_STARTS = ("=", "+", "-", "@")


def shots_csv(stored: StoredMatch) -> bytes:
    match = stored.result
    carrom = match.game is Game.CARROM
    earned = ["pocketed"] if carrom else ["twenties", "opposing_twenties", "takeouts"]
    header = ["match", "round", "shot", "t", "side", "seat", "player", "valid", "unsure", "corrected", *earned]
    numbered = [(number, shot) for number, round_ in enumerate(match.rounds, 1) for shot in round_.shots]
    rows: list[Sequence[object]] = [[*header, "reason"]]
    for shot_number, (round_number, shot) in enumerate(numbered, 1):
        own = shot.twenties[shot.side] if shot.twenties else 0
        rows.append(
            [
                *(stored.id, round_number, shot_number, round(shot.t, 2), shot.side, shot.seat, shooter(match, shot)),
                *(int(shot.valid), int(shot.unsure), int(shot.corrected)),
                *([" ".join(shot.pocketed)] if carrom else [own, sum(shot.twenties) - own, shot.takeouts]),
                shot.reason,
            ]
        )
    return _csv(rows)


def standings_csv(table: Iterable[Standing]) -> bytes:
    counts = ("played", "won", "drawn", "lost", "points", "twenties")
    rows = [(line.rank, " & ".join(line.players), *(getattr(line, count) for count in counts)) for line in table]
    return _csv([("rank", "player", *counts), *rows])


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
