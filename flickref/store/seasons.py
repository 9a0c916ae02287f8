"""Seasons. An event may be in any number of them."""

import json
from dataclasses import dataclass
from datetime import date

from flickref.store.database import Database


@dataclass(frozen=True)
class Season:
    """The events that are put in it, and those between its dates."""

    id: int
    name: str
    first_day: date | None = None
    last_day: date | None = None
    friendlies: bool = False  # matches outside events count too, between the dates
    by_average: bool = False
    event_ids: tuple[int, ...] = ()


class SeasonTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Season]:
        """The newest first."""
        query = """SELECT id, name, first_day, last_day, friendlies, by_average,
                   (SELECT json_group_array(event_id) FROM season_events WHERE season_id = seasons.id)
                   FROM seasons ORDER BY id DESC"""
        return [
            Season(id_, name, _day(first), _day(last), bool(friendlies), bool(by_average), tuple(json.loads(events)))
            for id_, name, first, last, friendlies, by_average, events in self._database.rows(query)
        ]

    def save(self, season: Season) -> None:
        """An `id` of 0 makes a new one."""
        days = (day and day.isoformat() for day in (season.first_day, season.last_day))
        with self._database.writing():
            self.delete(season.id)
            row = season.id or None, season.name, *days, season.friendlies, season.by_average
            id_ = self._database.write("INSERT INTO seasons VALUES (?, ?, ?, ?, ?, ?)", *row)
            query = "INSERT INTO season_events SELECT ?, id FROM events WHERE id IN (SELECT value FROM json_each(?))"
            self._database.write(query, id_, json.dumps(season.event_ids))

    def delete(self, season_id: int) -> None:
        self._database.write("DELETE FROM seasons WHERE id = ?", season_id)


def in_season(pairing_id: str, day: str) -> str:
    """An SQL test of a match, given the expressions for its pairing and its day. It takes one value: a season's id."""
    between_dates = """coalesce(s.first_day, s.last_day) NOT NULL
                       AND {} BETWEEN coalesce(s.first_day, '0000') AND coalesce(s.last_day, '9999-99')"""
    return f"""EXISTS (SELECT 1 FROM seasons s WHERE s.id = ? AND CASE
        WHEN {pairing_id} IS NULL THEN s.friendlies AND {between_dates.format(day)}
        ELSE (SELECT e.id IN (SELECT event_id FROM season_events WHERE season_id = s.id)
                     OR {between_dates.format("e.day")}
              FROM pairings p JOIN events e ON e.id = p.event_id WHERE p.id = {pairing_id}) END)"""


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None
