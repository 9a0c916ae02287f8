"""What lists and statistics read in place of the logs. A change to a log drops its summary; reading makes it again."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

from flickref.store.database import Database
from flickref.store.errors import StoreError
from flickref.store.stored import StoredMatch
from referee.board import Game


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


@dataclass(frozen=True)
class Choice:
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
        return "matches JOIN summaries ON id = summaries.match_id AND " + " AND ".join(used), list(used.values())


EVERY_MATCH = Choice()


class Summaries:
    def __init__(self, database: Database, load: Callable[[str], StoredMatch]) -> None:
        self._database, self._load = database, load

    def matches(self, choice: Choice = EVERY_MATCH, limit: int = -1, skip: int = 0) -> list[Summary]:
        """The last stored comes first."""
        query = "SELECT id, started, source, game, rules, outcome FROM {} ORDER BY id DESC LIMIT ? OFFSET ?"
        return [_summary(*row) for row in self._rows(query, choice, limit, skip)]

    def count(self, choice: Choice = EVERY_MATCH) -> int:
        return self._rows("SELECT count(*) FROM {}", choice)[0][0]

    def players(self) -> list[str]:
        query = """SELECT name FROM {} JOIN seats ON id = seats.match_id
                   WHERE name != '' GROUP BY name ORDER BY max(id) DESC, name"""
        return [name for (name,) in self._rows(query, EVERY_MATCH)]

    def refresh(self) -> None:
        query = "SELECT id FROM matches WHERE id NOT IN (SELECT match_id FROM summaries)"
        for (match_id,) in self._database.rows(query):
            try:
                stored = self._load(str(match_id))
            except StoreError:  # one unreadable match must not hide the rest; opening it says what is wrong
                continue
            self._write(stored)

    def _rows(self, query: str, choice: Choice, *more: object) -> list[Any]:
        self.refresh()
        tables, values = choice.sql()
        return self._database.rows(query.format(tables), *values, *more)

    def _write(self, stored: StoredMatch) -> None:
        match = stored.result
        sides = [
            SideSummary(side.name, side.colour, [s.name for s in match.seats if s.side == side.id], score, twenties)
            for side, score, twenties in zip(match.sides, match.score, match.twenties, strict=True)
        ]
        outcome = sides, match.finished, match.winner, len(match.shots), sum(shot.unsure for shot in match.shots)
        row = stored.id, match.game, match.rules and match.rules.name, match.finished and match.named
        seats = [(stored.id, seat.id, seat.name, "{}") for seat in match.seats]
        with self._database.writing() as connection:
            newer = "SELECT 1 FROM entries WHERE match_id = ? AND position >= ?"
            if not connection.execute(newer, (stored.id, len(stored.log))).fetchone():
                connection.execute("REPLACE INTO summaries VALUES (?, ?, ?, ?, ?)", (*row, json.dumps(outcome)))
                connection.executemany("REPLACE INTO seats VALUES (?, ?, ?, ?)", seats)


def _summary(match_id: int, started: str, source: str, game: str | None, rules: str | None, outcome: str) -> Summary:
    sides, *rest = json.loads(outcome)
    sides = [SideSummary(*side) for side in sides]
    return Summary(str(match_id), datetime.fromisoformat(started), source, game, rules, sides, *rest)
