"""What lists and statistics read in place of the logs. A change to a log drops its summary; reading makes it again."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain, islice
from typing import Any, NamedTuple

from flickref.store.database import Database
from flickref.store.errors import StoreError
from flickref.store.stored import StoredMatch
from referee.board import Game, Point
from referee.statistics import Tally, Trace, shot_map, tallies, total


class SideSummary(NamedTuple):
    name: str
    colour: str
    players: list[str]
    score: int
    twenties: int


class Summary(NamedTuple):
    id: str
    started: datetime
    source: str
    game: str | None
    rules: str | None
    sides: list[SideSummary]
    finished: bool
    winner: int | None
    shots: int
    unsure: int

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"started": self.started.isoformat(), "sides": [side._asdict() for side in self.sides]}


@dataclass(frozen=True)
class MatchFilter:
    """Which matches to read. The dates are the local ones on which they started, both included."""

    game: Game | None = None
    first_day: date | None = None
    last_day: date | None = None
    player: str | None = None
    counting: bool = False  # only finished ones whose players are all named, which enter the standings
    deleted: bool = False

    def sql(self) -> tuple[str, list[object]]:
        tests = {
            "deleted = ?": self.deleted,
            "game = ?": self.game,
            "substr(started, 1, 10) >= ?": self.first_day and self.first_day.isoformat(),
            "substr(started, 1, 10) <= ?": self.last_day and self.last_day.isoformat(),
            "id IN (SELECT match_id FROM seats WHERE name = ?)": self.player,
            "counts = ?": self.counting or None,
        }
        used = {test: value for test, value in tests.items() if value is not None}
        return " AND ".join(["matches JOIN summaries ON id = summaries.match_id AND listed", *used]), list(
            used.values()
        )


EVERY_MATCH = MatchFilter()
WITH_SEATS = "{} JOIN seats ON id = seats.match_id"


class Summaries:
    def __init__(self, database: Database, load: Callable[[str], StoredMatch]) -> None:
        self._database, self._load = database, load

    def matches(self, choice: MatchFilter = EVERY_MATCH, limit: int = -1, skip: int = 0) -> list[Summary]:
        """The last stored comes first."""
        query = "SELECT id, started, source, game, rules, outcome FROM {} ORDER BY id DESC LIMIT ? OFFSET ?"
        return [_summary(*row) for row in self._rows(query, choice, limit, skip)]

    def following(self, stored: StoredMatch, after_t: float) -> str | None:
        """The match from the same recording, or the same board on the same day, whose first shot comes next."""
        day = stored.started.date()
        query = "SELECT id FROM {} AND source = ? AND first_shot_t > ? ORDER BY first_shot_t, id DESC LIMIT 1"
        rows = self._rows(query, MatchFilter(stored.result.game, day, day), stored.source, after_t)
        return str(rows[0][0]) if rows else None

    def seated(self, choice: MatchFilter) -> dict[str, list[str]]:
        """Each match's names, in the order of the seats."""
        names = defaultdict(list)
        for match_id, name in self._rows(f"SELECT id, name FROM {WITH_SEATS} ORDER BY id, seat", choice):
            names[str(match_id)].append(name)
        return names

    def tallies_by_day(self, choice: MatchFilter) -> dict[str, Tally]:
        """The chosen player's, the earliest first."""
        days = defaultdict(list)
        query = f"SELECT substr(started, 1, 10), tally FROM {WITH_SEATS} AND name = ? ORDER BY started"
        for day, tally in self._rows(query, choice, choice.player):
            days[day].append(Tally(**json.loads(tally)))
        return {day: total(each) for day, each in days.items()}

    def traces(self, choice: MatchFilter, most: int) -> list[Trace]:
        """The chosen player's latest shots."""
        query = f"SELECT traces FROM {WITH_SEATS} AND name = ? AND traces != '[]' ORDER BY id DESC LIMIT ?"
        rows = self._rows(query, choice, choice.player, most)
        return [Trace(*trace) for trace in islice(chain.from_iterable(json.loads(row[0]) for row in rows), most)]

    def players(self) -> list[str]:
        query = f"SELECT name FROM {WITH_SEATS} AND name != '' GROUP BY name ORDER BY max(id) DESC, name"
        return [name for (name,) in self._rows(query, EVERY_MATCH)]

    def refresh(self) -> None:
        query = "SELECT id FROM matches WHERE id NOT IN (SELECT match_id FROM summaries)"
        for (match_id,) in self._database.rows(query):
            try:
                stored = self._load(str(match_id))
            except StoreError:  # one unreadable match must not hide the rest; opening it says what is wrong
                continue
            self._write(stored)

    def _rows(self, query: str, choice: MatchFilter, *more: object) -> list[Any]:
        self.refresh()
        tables, values = choice.sql()
        return self._database.rows(query.format(tables), *values, *more)

    def _write(self, stored: StoredMatch) -> None:
        summary, seats = rows_for(stored)
        with self._database.writing() as connection:
            newer = "SELECT 1 FROM entries WHERE match_id = ? AND position >= ?"
            if not connection.execute(newer, (stored.id, len(stored.log))).fetchone():
                connection.execute("REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?, ?)", summary)
                connection.executemany("REPLACE INTO seats VALUES (?, ?, ?, ?, ?)", seats)


def rows_for(stored: StoredMatch) -> tuple[tuple[object, ...], list[tuple[object, ...]]]:
    """A match's row in `summaries`, and its rows in `seats`."""
    match = stored.result
    sides = [
        SideSummary(side.name, side.colour, [s.name for s in match.seats if s.side == side.id], score, twenties)
        for side, score, twenties in zip(match.sides, match.score, match.twenties, strict=True)
    ]
    outcome = sides, match.finished, match.winner, len(match.shots), sum(shot.unsure for shot in match.shots)
    listed = bool(match.rounds or match.finished or stored.video)  # an idle live board has an empty match
    rules, first_shot_t = match.rules and match.rules.name, match.shots[0].t if match.shots else None
    summary = stored.id, match.game, rules, listed, match.finished and match.named, first_shot_t, json.dumps(outcome)
    return summary, [
        (stored.id, seat.id, seat.name, json.dumps(vars(tally)), _traces_json(shot_map(match, seat.id)))
        for seat, tally in zip(match.seats, tallies(match), strict=True)
    ]


def _traces_json(traces: Iterable[Trace]) -> str:
    def whole(point_mm: Point | None) -> list[int] | None:
        return [round(part) for part in point_mm] if point_mm else None

    return json.dumps([(whole(trace.start_mm), whole(trace.stop_mm), trace.valid, trace.scored) for trace in traces])


def _summary(match_id: int, started: str, source: str, game: str | None, rules: str | None, outcome: str) -> Summary:
    sides, *rest = json.loads(outcome)
    sides = [SideSummary(*side) for side in sides]
    return Summary(str(match_id), datetime.fromisoformat(started), source, game, rules, sides, *rest)
