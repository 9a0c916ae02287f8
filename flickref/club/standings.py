"""The club's standings and its seasons, from the summaries alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

from flickref.club.league_table import LeagueTable, rules_title, standings_csv
from flickref.matches.receipts import Receipt, once
from flickref.store import Store
from flickref.store.seasons import Season
from flickref.store.summaries import MatchFilter, Summary
from referee.analysis.series import GAMES_TO_WIN, combined
from referee.analysis.standings import Result, standings
from referee.model.board import Game
from referee.model.names import name_key, tidy_name
from referee.model.refusal import Refusal, need

LONGEST_TITLE = 80


class Division(NamedTuple):
    """Matches whose points may be added up."""

    game: Game
    scoring: str
    doubles: bool

    def title(self, kind: str) -> str:
        return f"{self.game.capitalize()}, {rules_title(self.scoring)} rules: {kind}"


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
        by_average = self.season(season).by_average if season else False
        choice = MatchFilter(game, first_day, last_day, counting=True, season_id=season or None)
        tables = []
        matches = self._store.summaries.matches(choice)
        for division, results in results_by_division(matches).items():
            by_camera = tuple(match for match in matches if match.shots and _division(match) == division)
            by_wins = bool(results[0].games)
            kinds = {"doubles, by player": False, "pairs": True} if division.doubles else {"singles": False}
            for kind, pairs in kinds.items():
                lines = standings(results, pairs, by_average, by_wins)
                facts = division.game, division.scoring, pairs, by_average, lines, by_wins, division.doubles
                tables.append(LeagueTable(division.title(kind), *facts, by_camera))
        return tables

    def csv(self, index: int = 0, **choice: Any) -> bytes:  # noqa: ANN401
        tables = self.tables(**choice)
        return standings_csv(tables[index] if index < len(tables) else None)

    def seasons(self) -> list[Season]:
        """The newest first."""
        return self._store.seasons.all()

    def season(self, id_or_name: int | str) -> Season:
        for season in self.seasons():
            if id_or_name == season.id or name_key(str(id_or_name)) == name_key(season.name):
                return season
        raise Refusal("There is no such season. The Club pages list them, under Past events.")

    def save_season(self, key: str, season: Season) -> Receipt:
        """An `id` of 0 makes a new one."""
        name = tidy_name(season.name)
        need(0 < len(name) <= LONGEST_TITLE, f"Give the season a name, of {LONGEST_TITLE} characters at most.")
        if season.first_day and season.last_day and season.first_day > season.last_day:
            raise Refusal("The season ends before it begins. Check the dates.")

        def write() -> Receipt:
            if any(name_key(each.name) == name_key(name) and each.id != season.id for each in self.seasons()):
                raise Refusal(f"There is a season called {name} already.")
            self._store.seasons.save(replace(season, id=season.id and self.season(season.id).id, name=name))
            return Receipt(None, "The season is saved.")

        return once(self._store, key, write)

    def delete_season(self, key: str, season_id: int) -> Receipt:
        def write() -> Receipt:
            self._store.seasons.delete(season_id)
            return Receipt(None, "The season is deleted. Its events and matches stay.")

        return once(self._store, key, write)


def results_by_division(matches: Sequence[Summary]) -> dict[Division, list[Result]]:
    """The results of some matches that count. The division of the match that was stored last comes first."""
    divisions = defaultdict(list)
    for match in sorted(matches, key=lambda match: -int(match.id)):
        divisions[_division(match)].append(match)
    return {division: results for division, own in divisions.items() if (results := _results(own))}


def _division(match: Summary) -> Division:
    doubles = any(len(side.players) > 1 for side in match.sides)
    return Division(Game(match.game or ""), match.scoring or "", doubles)


def _results(newest_first: Sequence[Summary]) -> list[Result]:
    """One for each match; but the games of a best of three make one, and in an event only once it is decided."""
    results, series, pairings = [], defaultdict(list), set()
    for match in newest_first:
        if match.best_of_three:
            teams = frozenset(frozenset(side.players) for side in match.sides)
            series[match.pairing_id or match.series_id, teams].append(match)
        elif match.pairing_id is None or match.pairing_id not in pairings:  # a pairing has one result: the latest
            results.append(match.result)
            pairings.add(match.pairing_id)
    for games in series.values():
        result = combined([game.result for game in reversed(games)])
        if not games[0].pairing_id or max(result.games) >= GAMES_TO_WIN:
            results.append(result)
    return results
