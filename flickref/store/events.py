"""Events, their entrants and their pairings. A match is tied to its pairing by `matches.pairing_id`."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from enum import IntEnum
from hashlib import blake2b
from typing import NamedTuple

from flickref.store.codec import structure, unstructure
from flickref.store.database import Database
from referee.model.event_plan import Plan
from referee.model.refusal import Refusal
from referee.model.teams import Meeting

IDLE_S = 12 * 3600.0  # an event that is left for longer waits until someone says that it goes on


class Stage(IntEnum):
    """How far a pairing has got."""

    WAITING = 0
    ON_BOARD = 1
    OFF_BOARD = 2


@dataclass(frozen=True)
class StoredEvent:
    id: int
    name: str
    day: date
    plan: Plan
    active_s: float  # when something last happened in it
    ended: bool

    @property
    def idle(self) -> bool:
        return not self.ended and time.time() > self.active_s + IDLE_S


class StoredEntrant(NamedTuple):
    id: int
    names: tuple[str, ...]
    pool: int
    present: bool


class Pairing(NamedTuple):
    id: int
    event_id: int
    knockout: bool
    round: int  # the sitting, or the round of the knockout
    slot: int  # the round of a Swiss, or the place in the bracket's round
    meeting: Meeting
    board: int | None  # None for any that is free
    stage: Stage
    walkover: int | None = None  # the entrant who went through because the other had left

    @property
    def entrants(self) -> tuple[int, ...]:
        return (*self.meeting[0], *self.meeting[1])


class Entered(NamedTuple):
    """Who entered something for a match of an event."""

    match_id: str
    time: datetime
    who: str
    what: str


# Triggers see every way in which a result can change: a fix, an Undo, a split, a deletion, an import.
_WATCH = (
    "CREATE TEMP TABLE touched (pairing_id INTEGER NOT NULL UNIQUE)",
    """CREATE TEMP TRIGGER touch_by_match AFTER UPDATE ON matches BEGIN
       INSERT OR IGNORE INTO touched VALUES (old.pairing_id), (new.pairing_id); END""",
    """CREATE TEMP TRIGGER touch_by_entry AFTER INSERT ON entries BEGIN
       INSERT OR IGNORE INTO touched SELECT pairing_id FROM logs JOIN matches ON matches.id = match_id
       WHERE logs.id = new.log_id; END""",
    """CREATE TEMP TRIGGER touch_by_walkover AFTER UPDATE OF walkover ON pairings BEGIN
       INSERT OR IGNORE INTO touched VALUES (new.id); END""",
)


class EventTable:
    def __init__(self, database: Database) -> None:
        self._database = database
        for statement in _WATCH:
            database.rows(statement)

    @contextmanager
    def watching(self) -> Iterator[list[Pairing]]:
        """Use inside a transaction. Once it ends, the list holds each pairing whose outcome may have changed inside."""
        self._database.rows("DELETE FROM touched")
        yield (touched := list[Pairing]())
        touched += self._pairings("id IN touched")

    def add(self, name: str, day: date, plan: Plan) -> int:
        query = "INSERT INTO events (name, day, plan, active_s) VALUES (?, ?, ?, ?)"
        return self._database.write(query, name, day.isoformat(), json.dumps(unstructure(plan)), time.time())

    def update(self, event_id: int, **values: object) -> None:
        for column, value in values.items():
            value = json.dumps(unstructure(value)) if isinstance(value, Plan) else value
            self._database.write(f"UPDATE events SET {column} = ? WHERE id = ?", value, event_id)

    def all(self) -> list[StoredEvent]:
        """The newest first."""
        return self._events("1")

    def open(self) -> StoredEvent | None:
        return next(iter(self._events("NOT ended")), None)

    def load(self, event_id: int) -> StoredEvent:
        if events := self._events("id = ?", event_id):
            return events[0]
        raise Refusal("There is no such event.")

    def version(self, event_id: int) -> str:
        """Changes whenever the event, its entrants, its pairings or their results do."""
        query = """SELECT events.*,
            (SELECT group_concat(name || person) FROM players),
            (SELECT group_concat(id || ' ' || player_id || present) FROM entrants WHERE event_id = events.id),
            (SELECT group_concat(id || sides || stage || ifnull(board, '') || ' ' || ifnull(walkover, ''))
             FROM pairings WHERE event_id = events.id),
            (SELECT count(*) FROM entered),
            (SELECT group_concat(m.id || ' ' || p.id || deleted || counted || counts || listed || scoring || outcome)
             FROM pairings p JOIN matches m ON pairing_id = p.id JOIN summaries ON match_id = m.id
             WHERE event_id = events.id AND replaced_by IS NULL)
            FROM events WHERE id = ?"""
        parts = (str(part) for row in self._database.rows(query, event_id) for part in row)
        return blake2b("\n".join(parts).encode(), digest_size=12).hexdigest()

    def add_entrant(self, event_id: int, player_ids: Sequence[int], pool: int) -> int:
        query = "INSERT INTO entrants (event_id, player_id, partner_id, pool) VALUES (?, ?, ?, ?)"
        return self._database.write(query, event_id, *(*player_ids, None)[:2], pool)

    def set_present(self, entrant_id: int, present: bool) -> None:
        self._database.write("UPDATE entrants SET present = ? WHERE id = ?", present, entrant_id)

    def remove_entrant(self, entrant_id: int) -> None:
        self._database.write("DELETE FROM entrants WHERE id = ?", entrant_id)

    def entrants(self, event_id: int) -> dict[int, StoredEntrant]:
        """In the order in which they were entered."""
        name = "(SELECT q.name FROM players p JOIN players q ON q.id = p.person WHERE p.id = {})"
        query = f"""SELECT id, {name.format("player_id")}, {name.format("partner_id")}, pool, present FROM entrants
                    WHERE event_id = ? ORDER BY id"""
        return {
            id_: StoredEntrant(id_, (player, partner) if partner else (player,), pool, bool(present))
            for id_, player, partner, pool, present in self._database.rows(query, event_id)
        }

    def with_a_player_twice(self) -> str | None:
        """The name of an event that two merged players both entered."""
        return self._database.value(
            """SELECT events.name FROM entrants JOIN players ON players.id IN (player_id, partner_id)
               JOIN events ON events.id = event_id GROUP BY event_id, person HAVING count(*) > 1"""
        )

    def add_pairing(
        self, event_id: int, knockout: bool, round_: int, slot: int, meeting: Meeting, board: int | None
    ) -> int:
        query = "INSERT INTO pairings (event_id, knockout, round, slot, sides, board) VALUES (?, ?, ?, ?, ?, ?)"
        return self._database.write(query, event_id, knockout, round_, slot, json.dumps(meeting), board)

    def move_pairing(self, pairing: Pairing) -> None:
        """Store a pairing's stage and its board."""
        query = "UPDATE pairings SET stage = ?, board = ? WHERE id = ?"
        self._database.write(query, pairing.stage, pairing.board, pairing.id)

    def set_walkover(self, pairing_id: int, entrant_id: int | None) -> None:
        """With None, the game waits to be called again."""
        stage = Stage.WAITING if entrant_id is None else Stage.OFF_BOARD
        query = "UPDATE pairings SET walkover = ?, stage = ?, board = NULL WHERE id = ?"
        self._database.write(query, entrant_id, stage, pairing_id)

    def remove_pairing(self, pairing_id: int) -> None:
        """Any match that was tied to it stays, as a friendly."""
        with self._database.writing():
            self._database.write("UPDATE matches SET pairing_id = NULL WHERE pairing_id = ?", pairing_id)
            self._database.write("DELETE FROM pairings WHERE id = ?", pairing_id)

    def pairings(self, event_id: int) -> list[Pairing]:
        """In the order of play."""
        return self._pairings("event_id = ?", event_id)

    def pairing(self, pairing_id: int) -> Pairing:
        if pairings := self._pairings("id = ?", pairing_id):
            return pairings[0]
        raise Refusal("That game is no longer on the schedule. Look at the event's page again.")

    def match_ids(self, pairing_id: int) -> list[str]:
        """Of the matches that are tied to a pairing, even those in which nothing has been played."""
        query = "SELECT id FROM matches WHERE pairing_id = ? AND NOT deleted AND replaced_by IS NULL ORDER BY id"
        return [str(id_) for (id_,) in self._database.rows(query, pairing_id)]

    def note(self, match_id: str, who: str, what: str) -> None:
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        self._database.write("INSERT INTO entered VALUES (?, ?, ?, ?)", match_id, now, who, what)

    def notes(self, match_ids: Sequence[str]) -> list[Entered]:
        query = "SELECT * FROM entered WHERE match_id IN (SELECT value FROM json_each(?)) ORDER BY rowid"
        rows = self._database.rows(query, json.dumps([int(id_) for id_ in match_ids]))
        return [Entered(str(id_), datetime.fromisoformat(when), who, what) for id_, when, who, what in rows]

    def _events(self, test: str, *values: object) -> list[StoredEvent]:
        query = f"SELECT id, name, day, plan, active_s, ended FROM events WHERE {test} ORDER BY id DESC"
        return [
            StoredEvent(id_, name, date.fromisoformat(day), structure(json.loads(plan), Plan, "The event"), *rest)
            for id_, name, day, plan, *rest in self._database.rows(query, *values)
        ]

    def _pairings(self, test: str, *values: object) -> list[Pairing]:
        query = f"""SELECT id, event_id, knockout, round, slot, sides, board, stage, walkover FROM pairings WHERE {test}
                    ORDER BY knockout, round, id"""
        rows = self._database.rows(query, *values)
        meetings = json.loads(f"[{','.join(row[5] for row in rows)}]")  # one call is far quicker than thousands
        stages, pairings = tuple(Stage), []
        for row, (one, other) in zip(rows, meetings, strict=True):
            id_, event_id, knockout, round_, slot, _, board, stage, walkover = row
            meeting = tuple(one), tuple(other)
            pairings.append(
                Pairing(id_, event_id, bool(knockout), round_, slot, meeting, board, stages[stage], walkover)
            )
        return pairings
