"""What moved in each shot, as data: for the match's JSON, and as one CSV of a player's shots."""

import json
from cmath import phase
from collections.abc import Iterable, Iterator
from math import degrees
from typing import Any

from flickref.exports.sheets import csv_bytes
from flickref.store import Store, StoredMatch
from flickref.store.summaries import MatchFilter
from referee.analysis.report.swings import swings
from referee.analysis.shots.kinds import tries
from referee.analysis.shots.motion import measured_slowing_mm_s2
from referee.analysis.shots.turns import Turn, turns
from referee.model.board import Point
from referee.model.match import Match
from referee.model.names import name_key
from referee.model.observed import Certainty, Shot
from referee.model.refusal import Refusal

Json = dict[str, Any]

ENDS = 2  # a path's first and last points are where its disc lay, and were not seen in motion
COLUMNS = (
    *("match", "day", "game", "round", "shot", "t", "player", "valid", "unsure", "corrected", "kinds", "points"),
    *("chance", "disc", "start_x_mm", "start_y_mm", "heading_deg", "speed_mm_s", "inferred"),
)
JSON_COLUMNS = ("before", "contacts", "exits", "paths")


def tracks(match: Match) -> dict[int, Json]:
    """By the shot's id. A shot that a person added has none."""
    every = turns(match)
    slowing_mm_s2 = measured_slowing_mm_s2(turn.seen for turn in every if turn.seen)
    return {turn.shot.id: _track(turn, turn.seen, slowing_mm_s2) for turn in every if turn.seen}


def player_shots_csv(store: Store, choice: MatchFilter) -> bytes:
    """Every shot of the chosen player's, the earliest first."""
    player = store.players.find(choice.player or "")
    if player is None:
        raise Refusal("There is no player of that name. `flickref matches` shows who has played.")
    matches = sorted((each for each in store.summaries.matches(choice) if each.shots), key=lambda each: each.started)
    rows = _rows((store.load(each.id) for each in matches), store.players.labels()[player])
    return csv_bytes([(*COLUMNS, *JSON_COLUMNS), *rows])


def _rows(matches: Iterable[StoredMatch], name: str) -> Iterator[list[object]]:
    for stored in matches:
        match = stored.result
        seats = {seat.id for seat in match.seats if name_key(seat.name) == name_key(name)}
        tracked, kinds = tracks(match), {each.shot: " ".join(each.made) for each in tries(match)}
        rounds = {round_.id: number for number, round_ in enumerate(match.rounds, 1)}
        for number, swing in enumerate(swings(match), 1):
            shot, track = swing.shot, tracked.get(swing.shot.id, {})
            if shot.seat in seats:
                yield [
                    *(stored.id, stored.started.date().isoformat(), match.game, rounds[swing.turn.round.id], number),
                    *(round(shot.t, 3), name, int(shot.valid), int(shot.unsure), int(shot.corrected)),
                    *(kinds.get(shot.id), swing.points, None if swing.chance is None else round(swing.chance, 3)),
                    *(track.get("disc"), *track.get("start_mm", (None, None)), track.get("heading_deg")),
                    *(track.get("speed_mm_s"), " ".join(track.get("inferred", ()))),
                    *(json.dumps(track[name], separators=(",", ":")) if track else None for name in JSON_COLUMNS),
                ]


def _track(turn: Turn, seen: Shot, slowing_mm_s2: float | None) -> Json:
    launch, colours = turn.launch, {disc.id: disc.colour for disc in (seen.disc, *seen.before)}
    speed_mm_s = launch.speed_mm_s(slowing_mm_s2 or 0.0) if launch else None
    inferred = {
        "start": not seen.disc.seen or seen.certainty is not Certainty.SEEN,
        "heading": launch is not None and not launch.was_followed,
        "speed": launch is not None and speed_mm_s is not None and not (launch.was_followed and slowing_mm_s2),
    }
    return {
        "disc": seen.disc.id,
        "start_mm": _mm(seen.disc.at_mm),
        "heading_deg": round(degrees(phase(launch.heading)) % 360, 1) if launch else None,
        "speed_mm_s": None if speed_mm_s is None else round(speed_mm_s),
        "inferred": [name for name, is_so in inferred.items() if is_so],
        "rest_t": round(seen.rest_t, 3),
        "before": [{"id": disc.id, "mm": _mm(disc.at_mm), "seen": disc.seen} for disc in seen.before],
        "paths": [
            {
                "disc": path.disc,
                "colour": colours[path.disc].value if path.disc in colours else None,
                "certainty": (Certainty.SEEN if len(path.points) > ENDS else Certainty.INFERRED).value,
                "points": [[round(t, 3), *_mm((x, y))] for t, x, y in path.points],
            }
            for path in seen.paths
        ],
        "contacts": [
            {"t": round(each.t, 3), "by": each.by, "on": each.on, "certainty": each.certainty.value}
            for each in seen.contacts
        ],
        "exits": [
            {"t": round(each.t, 3), "disc": each.disc, "way": each.way.value, "certainty": each.certainty.value}
            for each in seen.exits
        ],
    }


def _mm(at_mm: Point) -> list[float]:
    return [round(part, 1) for part in at_mm]
