"""League tables and seasons, from the summaries alone."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from flickref.exports.sheets import standings_csv
from flickref.matches.receipts import Receipt, once
from flickref.store import Store
from flickref.store.summaries import MatchFilter, Summary
from referee.analysis.series import GAMES_TO_WIN, combined
from referee.analysis.standings import Result, Standing, standings
from referee.model.board import Game
from referee.model.names import name_key, tidy_name
from referee.model.refusal import Refusal

LONGEST_TITLE = 80


@dataclass(frozen=True)
class LeagueTable:
    title: str
    game: Game
    rules: str
    pairs: bool
    by_average: bool
    lines: tuple[Standing, ...]
    by_wins: bool = False  # of a best of three
    doubles: bool = False


@dataclass(frozen=True)
class Season:
    """The events that are put in it, and whatever was played between its dates."""

    id: int
    name: str
    first_day: date | None = None
    last_day: date | None = None
    friendlies: bool = False  # matches outside events count too
    by_average: bool = False


class StandingsService:
    draft_season = Season  # for the pages, which import nothing from here

    def __init__(self, store: Store) -> None:
        self._store = store

    def tables(
        self,
        game: Game | None = None,
        first_day: date | None = None,
        last_day: date | None = None,
        season: int | None = None,
    ) -> list[LeagueTable]:
        """One for each rule set, with singles and doubles apart. The one played last comes first."""
        choice = MatchFilter(game, first_day, last_day, counting=True)
        chosen = self.season(season) if season else None
        matches = self._of_season(chosen, choice) if chosen else self._store.summaries.matches(choice)
        groups = defaultdict(list)
        for match in matches:
            groups[match.game, match.scoring, any(len(side.players) > 1 for side in match.sides)].append(match)
        tables = []
        for (game_name, scoring, doubles), group in groups.items():
            results = results_of(group)
            by_wins, by_average = bool(results and results[0].games), bool(chosen and chosen.by_average)
            for kind, pairs in (("doubles, by player", False), ("pairs", True)) if doubles else (("singles", False),):
                lines = standings(results, pairs, by_average, by_wins)
                title = f"{game_name}, {scoring} rules: {kind}"
                table = LeagueTable(
                    title[0].upper() + title[1:],
                    Game(game_name or ""),
                    scoring or "",
                    pairs,
                    by_average,
                    lines,
                    by_wins,
                    doubles,
                )
                tables += [table] if lines else []
        return tables

    def csv(self, index: int = 0, **choice: Any) -> bytes:  # noqa: ANN401
        tables = self.tables(**choice)
        return standings_csv(tables[index].lines if index < len(tables) else ())

    def seasons(self) -> list[Season]:
        """The newest first."""
        rows = self._store.database.rows("SELECT id, name, terms FROM seasons ORDER BY id DESC")
        return [_season(id_, name, **json.loads(terms)) for id_, name, terms in rows]

    def season(self, id_or_name: int | str) -> Season:
        for season in self.seasons():
            if id_or_name == season.id or name_key(str(id_or_name)) == name_key(season.name):
                return season
        raise Refusal("There is no such season. The Club pages list them, under Past events.")

    def save_season(self, key: str, season: Season, event_ids: Sequence[int]) -> Receipt:
        """An `id` of 0 makes a new one."""
        name = tidy_name(season.name)
        if not 0 < len(name) <= LONGEST_TITLE:
            raise Refusal(f"Give the season a name, of {LONGEST_TITLE} characters at most.")
        if season.first_day and season.last_day and season.first_day > season.last_day:
            raise Refusal("The season ends before it begins. Check the dates.")

        def write() -> Receipt:
            database = self._store.database
            if any(name_key(each.name) == name_key(name) and each.id != season.id for each in self.seasons()):
                raise Refusal(f"There is a season called {name} already.")
            terms = json.dumps({k: v for k, v in vars(season).items() if k not in ("id", "name")}, default=str)
            id_ = (
                self.season(season.id).id if season.id else database.write("INSERT INTO seasons VALUES (NULL, '', '')")
            )
            database.write("UPDATE seasons SET name = ?, terms = ? WHERE id = ?", name, terms, id_)
            database.write("UPDATE events SET season_id = NULL WHERE season_id = ?", id_)
            for event_id in event_ids:
                database.write("UPDATE events SET season_id = ? WHERE id = ?", id_, event_id)
            return Receipt(None, "The season is saved.")

        return once(self._store, key, write)

    def delete_season(self, key: str, season_id: int) -> Receipt:
        def write() -> Receipt:
            self._store.database.write("DELETE FROM seasons WHERE id = ?", season_id)
            return Receipt(None, "The season is deleted. Its events and matches stay.")

        return once(self._store, key, write)

    def _of_season(self, season: Season, choice: MatchFilter) -> list[Summary]:
        dated = bool(season.first_day or season.last_day)
        first_day, last_day = season.first_day or date.min, season.last_day or date.max
        query = "SELECT id FROM events WHERE season_id = ? OR (? AND day BETWEEN ? AND ?)"
        rows = self._store.database.rows(query, season.id, dated, first_day.isoformat(), last_day.isoformat())
        matches = self._store.summaries.matches(replace(choice, event_ids=tuple(id_ for (id_,) in rows)))
        if dated and season.friendlies:
            friendlies = self._store.summaries.matches(replace(choice, in_event=False))
            matches += [match for match in friendlies if first_day <= match.started.date() <= last_day]
        return sorted(matches, key=lambda match: -int(match.id))


def result_of(match: Summary) -> Result:
    _, _, players, score, twenties = zip(*match.sides, strict=True)
    return Result(tuple(tuple(dict.fromkeys(side)) for side in players), score, twenties)


def results_of(matches: Sequence[Summary]) -> list[Result]:
    """One for each match; but the games of a best of three make one, and in an event only once it is decided."""
    results, series, pairings = [], defaultdict(list), set()
    for match in matches:
        if match.best_of_three:
            teams = frozenset(frozenset(side.players) for side in match.sides)
            series[match.pairing_id or match.series_id, teams].append(match)
        elif match.pairing_id is None or match.pairing_id not in pairings:  # a pairing has one result: the latest
            results.append(result_of(match))
            pairings.add(match.pairing_id)
    for games in series.values():
        result = combined([result_of(game) for game in games])
        if not games[0].pairing_id or max(result.games) >= GAMES_TO_WIN:
            results.append(result)
    return results


def _season(id_: int, name: str, first_day: str | None, last_day: str | None, **terms: bool) -> Season:
    first, last = (date.fromisoformat(day) if day else None for day in (first_day, last_day))
    return Season(id_, name, first, last, **terms)
