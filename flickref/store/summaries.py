"""What lists and statistics read in place of the logs. A summary is written with each change to its log."""

import json
import logging
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import chain, islice
from typing import Any, NamedTuple

from flickref.store.database import Database
from flickref.store.errors import StoreError
from flickref.store.players import PlayerTable
from flickref.store.repeats import note_play, recent_marks, repeats
from flickref.store.seasons import in_season
from flickref.store.stored import StoredMatch
from referee.analysis.practice import practice_score
from referee.analysis.series import is_best_of_three
from referee.analysis.shots.kinds import Try, tries
from referee.analysis.standings import Result, scoring_name
from referee.analysis.statistics import Tally, Trace, shot_map, tallies, total
from referee.model.board import Game, Point
from referee.model.log import Ending, Entry
from referee.model.match import Match
from referee.model.recent import Recent
from referee.replay import RECENT_LOGS, replay

# The sources that are no camera or recording.
BY_HAND, TYPED_IN, EVENT_CARD, DEMO = "Scored by hand", "Typed in", "Score card", "Demo"

MOST_PARSED = 5000  # summaries kept in memory; the largest event has 2,016

_log = logging.getLogger(__name__)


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
    rounds: int
    best_of_three: bool
    forfeit: bool
    practice: bool
    scoring: str | None  # matches whose points may be added have the same
    counts: bool  # it has a result and names, and nobody has left it out of the standings
    pairing_id: int | None
    series_id: str  # the id of the first game of its best of three, or else its own
    player_ids: tuple[tuple[int, ...], ...]  # of each side's named players, as they were before any merge
    practice_score: str = ""
    checked: bool = False  # a person has signed it off

    @property
    def by_hand(self) -> bool:
        return self.source == BY_HAND

    @property
    def result(self) -> Result:
        _, _, players, score, twenties = zip(*self.sides, strict=True)
        return Result(tuple(tuple(dict.fromkeys(side)) for side in players), score, twenties, forfeit=self.forfeit)

    def as_json(self) -> dict[str, Any]:
        shown = {name: getattr(self, name) for name in self._fields[: self._fields.index("unsure") + 1]}
        return shown | {"started": self.started.isoformat(), "sides": [side._asdict() for side in self.sides]}


class StoredTry(NamedTuple):
    match_id: str
    started: str  # the match, in ISO 8601
    shot: int  # its id
    points: int  # its swing
    made: dict[str, bool]  # for each kind of shot that it was


@dataclass(frozen=True)
class MatchFilter:
    """Which matches to read. The dates are the local ones on which they started, both included."""

    game: Game | None = None
    first_day: date | None = None
    last_day: date | None = None
    player: str | None = None
    counting: bool = False  # only those that enter the standings
    with_repeats: bool = True  # False leaves out those whose play counts in another match
    by_date: bool = False  # the last played comes first
    deleted: bool = False
    source: str | None = None
    finished: bool | None = None
    practice: bool | None = None
    event_ids: tuple[int, ...] | None = None
    in_event: bool | None = None
    series_id: str | None = None
    season_id: int | None = None
    contests: tuple[int, ...] | None = None  # as `CONTEST` gives them


EVERY_MATCH = MatchFilter()
CONTEST = "coalesce(-pairing_id, series_id, id)"  # SQL: the same for all the matches that make up one result
_WITH_SEATS = "{} JOIN seats ON id = seats.match_id"
_IS_PLAYER = "player_id IN (SELECT id FROM players WHERE person = ?)"


class Summaries:
    def __init__(self, database: Database, players: PlayerTable, load: Callable[[str], StoredMatch]) -> None:
        self._database, self._players, self._load = database, players, load
        self._changed: set[str] = set()  # in the present transaction
        self._complete = False
        self.waits_for_outdated = True  # False while another process makes them again
        self._names: dict[int, str] = {}
        self._parsed: dict[tuple[Any, ...], Summary] = {}  # by its row, under those names

    def matches(self, choice: MatchFilter = EVERY_MATCH, limit: int = -1, skip: int = 0) -> list[Summary]:
        """The last stored comes first, unless the choice is `by_date`."""
        self.refresh()
        return self.as_stored(choice, limit, skip)

    def as_stored(self, choice: MatchFilter, limit: int = -1, skip: int = 0) -> list[Summary]:
        """`matches`, without first writing the summaries that are due."""
        order = "substr(started, 1, 19) DESC, id DESC" if choice.by_date else "id DESC"
        query = f"""SELECT id, started, source, game, rules, outcome, practice, scoring,
                    counts AND counted AND id NOT IN ({self._repeated_ids()}), pairing_id,
                    coalesce(series_id, id) FROM {{}} ORDER BY {order} LIMIT ? OFFSET ?"""
        with self._database.lock:
            rows, names = self._select(query, choice, limit, skip), self._players.labels()
            if names != self._names or len(self._parsed) > MOST_PARSED:
                self._names, self._parsed = names, {}
            parsed = self._parsed
        return [parsed.get(row) or parsed.setdefault(row, _summary(row, names)) for row in rows]

    def counted_instead(self, match_id: str) -> list[str]:
        """The matches that hold this one's play too, and keep it out of the standings."""
        self.refresh()
        return [str(other) for other in repeats(self._database).get(int(match_id), ())]

    def following(self, stored: StoredMatch, after_t: float) -> str | None:
        """The match from the same recording, or the same board on the same day, whose first shot comes next."""
        day = stored.started.date()
        query = "SELECT id FROM {} AND first_shot_t > ? ORDER BY first_shot_t, id DESC LIMIT 1"
        rows = self._rows(query, MatchFilter(stored.result.game, day, day, source=stored.source), after_t)
        return str(rows[0][0]) if rows else None

    def with_a_player_twice(self) -> str | None:
        """A match, even a deleted one, in which two players who have been merged both sat."""
        self.refresh()
        self.write_missing()
        return self._database.value(
            """SELECT match_id FROM seats JOIN players ON players.id = player_id
               WHERE person IN (SELECT person FROM players WHERE person != id)
               GROUP BY match_id, person HAVING count(DISTINCT player_id) > 1"""
        )

    def tallies_by_day(self, choice: MatchFilter) -> dict[str, Tally]:
        """The chosen player's, the earliest first."""
        days = defaultdict(list)
        query = f"SELECT substr(started, 1, 10), tally FROM {_WITH_SEATS} AND {_IS_PLAYER} ORDER BY started"
        for day, tally in self._rows(
            query, replace(choice, with_repeats=False), self._players.find(choice.player or "")
        ):
            days[day].append(Tally(**json.loads(tally)))
        return {day: total(each) for day, each in days.items()}

    def traces(self, choice: MatchFilter, most: int) -> list[Trace]:
        """The chosen player's latest shots."""
        query = f"SELECT traces FROM {_WITH_SEATS} AND {_IS_PLAYER} AND traces != '[]' ORDER BY id DESC LIMIT ?"
        rows = self._rows(query, replace(choice, with_repeats=False), self._players.find(choice.player or ""), most)
        return [Trace(*trace) for trace in islice(chain.from_iterable(json.loads(row[0]) for row in rows), most)]

    def tries(self, choice: MatchFilter) -> list[StoredTry]:
        """The chosen player's, the earliest first."""
        query = f"SELECT id, started, tries FROM {_WITH_SEATS} AND {_IS_PLAYER} ORDER BY started, id"
        return _stored_tries(self._rows(query, choice, self._players.find(choice.player or "")))

    def others_tries(self, choice: MatchFilter, most_seats: int) -> list[StoredTry]:
        """Those of everyone but the chosen player, from the latest matches."""
        query = f"""SELECT id, started, tries FROM {_WITH_SEATS} AND NOT {_IS_PLAYER} AND tries != '[]'
                    ORDER BY started DESC LIMIT ?"""
        player = self._players.find(choice.player or "")
        return _stored_tries(self._rows(query, replace(choice, player=None), player, most_seats))

    def players(self) -> list[str]:
        """The name of everyone who has played, the most recent first."""
        query = f"SELECT player_id FROM {_WITH_SEATS} GROUP BY player_id ORDER BY max(id) DESC, player_id"
        rows, names = self._rows(query, EVERY_MATCH), self._players.labels()
        return list(dict.fromkeys(names[player_id] for (player_id,) in rows))

    def invalidate(self, match_id: str) -> None:
        """Call in the transaction that changes a match's log."""
        self._database.write("DELETE FROM summaries WHERE match_id = ?", match_id)
        self._changed.add(match_id)

    def write_changed(self) -> None:
        while self._changed:
            self._write(self._changed.pop())

    def refresh(self) -> None:
        """Write those that are due. The first call also makes again any that an upgrade has outdated."""
        with self._database.lock:
            if self._database.in_transaction:
                self.write_changed()
            if self.waits_for_outdated and not self._complete:
                any_written = self.catch_up()
                self._complete = not (any_written and self._database.in_transaction)  # which may yet be rolled back

    def outdated(self) -> int:
        """How many matches are still to be judged again after an upgrade."""
        return self._database.value("SELECT count(*) FROM outdated")

    def catch_up(self) -> bool:
        """Make each outdated or missing summary again, the newest first. Says whether there was any."""
        due = "(id IN outdated OR id NOT IN (SELECT match_id FROM summaries))"
        match_ids = self._database.rows(f"SELECT id FROM matches WHERE {due} ORDER BY id DESC")
        for (match_id,) in match_ids:
            if self._database.rows(f"SELECT 1 FROM matches WHERE id = ? AND {due}", match_id):  # or another process has
                with suppress(StoreError):
                    foresee(self._load(str(match_id)).log)
                with self._database.writing_in_turn(derived=True):
                    self._write(str(match_id))
        return bool(match_ids)

    def write_missing(self, event_id: int | None = None) -> None:
        """For what can't go by a part of the matches: make the summaries that version 1 left none of, or an event's."""
        query = """SELECT id FROM outdated JOIN matches ON id = match_id
                   WHERE id NOT IN (SELECT match_id FROM summaries)
                   AND (? IS NULL OR pairing_id IN (SELECT id FROM pairings WHERE event_id = ?))"""
        for (match_id,) in self._database.rows(query, event_id, event_id):
            self._write(str(match_id))

    def _repeated_ids(self) -> str:
        """For SQL: the matches that are left out because their play counts in another."""
        return ", ".join(map(str, repeats(self._database)))

    def _rows(self, query: str, choice: MatchFilter, *more: object) -> list[Any]:
        self.refresh()
        return self._select(query, choice, *more)

    def _select(self, query: str, choice: MatchFilter, *more: object) -> list[Any]:
        tests = {
            "deleted = ?": choice.deleted,
            "game = ?": choice.game,
            "substr(started, 1, 10) >= ?": choice.first_day and choice.first_day.isoformat(),
            "substr(started, 1, 10) <= ?": choice.last_day and choice.last_day.isoformat(),
            f"id IN (SELECT match_id FROM seats WHERE {_IS_PLAYER})": choice.player
            and (self._players.find(choice.player) or 0),
            "(counts AND counted) = ?": choice.counting or None,
            "source = ?": choice.source,
            "finished = ?": choice.finished,
            "id IN (SELECT id FROM matches, (SELECT ? AS one) WHERE id = one OR series_id = one)": choice.series_id
            and int(choice.series_id),
            f"{CONTEST} IN (SELECT value FROM json_each(?))": choice.contests and json.dumps(choice.contests),
            "practice = ?": choice.practice,
            in_season("pairing_id", "substr(started, 1, 10)"): choice.season_id,
            "(pairing_id NOT NULL) = ?": choice.in_event,
            "pairing_id IN (SELECT id FROM pairings WHERE event_id IN (SELECT value FROM json_each(?)))": (
                None if choice.event_ids is None else json.dumps(choice.event_ids)
            ),
        }
        used = {test: value for test, value in tests.items() if value is not None}
        tables = "matches JOIN summaries ON id = summaries.match_id AND listed AND replaced_by IS NULL"
        if choice.counting or not choice.with_repeats:
            tables += f" AND id NOT IN ({self._repeated_ids()})"
        return self._database.rows(query.format(" AND ".join([tables, *used])), *used.values(), *more)

    def _write(self, match_id: str) -> None:
        with self._database.writing(derived=True) as connection:
            for table in ("summaries", "outdated"):
                connection.execute(f"DELETE FROM {table} WHERE match_id = ?", (match_id,))
            try:
                stored = self._load(match_id)
                query = """SELECT person.name, player_id FROM named JOIN players ON players.id = player_id
                           JOIN players person ON person.id = players.person WHERE log_id = ? ORDER BY position"""
                summary, seats = rows_for(stored, dict(self._database.rows(query, stored.revision)))
            except StoreError:  # one unreadable match must not hide the rest; opening it says what is wrong
                return
            except Exception:  # nor may a fault of the referee's keep a shot out of the log
                _log.exception("Match %s could not be summarised", match_id)
                return
            connection.execute("INSERT INTO summaries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", summary)
            connection.executemany("INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?)", seats)
            note_play(connection, stored)


def foresee(log: Sequence[Entry]) -> None:
    """Do the slow part of a log's summary before the database is locked. Storing it soon after then finds that done."""
    with suppress(Exception):  # which will come again, and be logged, when the summary is written
        _recent_figures(match := replay(log))
        recent_marks(match)


def rows_for(stored: StoredMatch, ids: Mapping[str, int]) -> tuple[tuple[object, ...], list[tuple[object, ...]]]:
    """A match's row in `summaries`, and its rows in `seats`. They hold players' ids, so a rename leaves them be."""
    match = stored.result
    sides = [
        (side.name, side.colour, [ids.get(seat.name) for seat in match.seats if seat.side == side.id], score, twenties)
        for side, score, twenties in zip(match.sides, match.score, match.twenties, strict=True)
    ]
    unsure = sum(shot.unsure for shot in match.shots) + len(match.lone_doubts)
    best_of_three = bool(match.rules and is_best_of_three(match.rules))
    outcome = (
        *(sides, match.finished, match.winner, len(match.shots), unsure, len(match.rounds)),
        *(best_of_three, match.ending is Ending.FORFEIT),
    )
    # An idle live board has an empty match.
    listed = bool(match.rounds or match.finished or stored.video or stored.source == BY_HAND) and stored.source != DEMO
    practice = len(match.sides) == 1
    counts = match.finished and match.named and not practice and match.ending is not Ending.ABANDONED
    rules = (match.rules.name, scoring_name(match.rules)) if match.rules else (None, None)
    first_shot_t = match.shots[0].t if match.shots else None
    more = {"practice_score": practice_score(match) if practice else "", "checked": stored.checked}
    shown = json.dumps([*outcome, more])
    summary = stored.id, match.game, *rules, listed, match.finished, practice, counts, first_shot_t, shown
    figures = zip(match.seats, _recent_figures(match), strict=False)
    return summary, [(stored.id, seat.id, ids[seat.name], *own) for seat, own in figures if seat.name in ids]


def _figures(match: Match) -> list[tuple[str, str, str]]:
    """Each seat's tally, traces and tries, as JSON. Empty if nobody is named."""
    if not any(seat.name for seat in match.seats):
        return []
    tried = tries(match)
    return [
        (json.dumps(vars(tally)), _traces_json(shot_map(match, seat.id, tried)), _tries_json(tried, seat.id))
        for seat, tally in zip(match.seats, tallies(match), strict=True)
    ]


_recent_figures = Recent(_figures, RECENT_LOGS, operator.is_)


def _traces_json(traces: Iterable[Trace]) -> str:
    def whole(point_mm: Point | None) -> list[int] | None:
        return [round(part) for part in point_mm] if point_mm else None

    return json.dumps([(whole(t.start_mm), whole(t.stop_mm), t.valid, t.scored, whole(t.coin_mm)) for t in traces])


def _tries_json(tried: Iterable[Try], seat: int) -> str:
    return json.dumps([(each.shot, each.points, each.made) for each in tried if each.seat == seat and each.made])


def _stored_tries(rows: Iterable[tuple[int, str, str]]) -> list[StoredTry]:
    return [StoredTry(str(id_), started, *each) for id_, started, text in rows for each in json.loads(text)]


def _summary(row: tuple[Any, ...], names: Mapping[int, str]) -> Summary:
    match_id, started, source, game, rules, outcome, practice, scoring, counts, pairing_id, series_id = row
    stored_sides, finished, winner, shots, unsure, rounds, best_of_three, forfeit, more = json.loads(outcome)
    sides = []
    for unnamed, colour, ids, score, twenties in stored_sides:
        players = [names.get(id_, "") for id_ in ids]
        sides.append(SideSummary(" & ".join(filter(None, players)) or unnamed, colour, players, score, twenties))
    return Summary(
        *(str(match_id), datetime.fromisoformat(started), source, game, rules, sides, finished, winner, shots, unsure),
        *(rounds, best_of_three, forfeit, bool(practice), scoring, bool(counts), pairing_id, str(series_id)),
        tuple(tuple(filter(None, ids)) for _, _, ids, _, _ in stored_sides),
        **more,
    )
