"""The club's standings and its seasons."""

from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from flickref.club.league_table import LeagueTable, rules_title, standings_csv
from flickref.matches.receipts import Receipt, once
from flickref.store import Store
from flickref.store.credits import Division
from flickref.store.seasons import Season
from flickref.store.summaries import MatchFilter
from referee.analysis.standings import ranked
from referee.model.board import Game
from referee.model.names import name_key, tidy_name
from referee.model.refusal import Refusal, need

LONGEST_TITLE = 80


def title_of(division: Division, kind: str) -> str:
    return f"{division.game.capitalize()}, {rules_title(division.scoring)} rules: {kind}"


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
        choice, credits = MatchFilter(game, first_day, last_day, season_id=season or None), self._store.credits
        tables = []
        for division, players, pairs, checking in credits.totals(choice):
            kinds = {"doubles, by player": False, "pairs": True} if division.doubles else {"singles": False}
            for kind, of_pairs in kinds.items():
                margins, by_wins = partial(credits.margins, choice, division, of_pairs), division.best_of_three
                lines = ranked(pairs if of_pairs else players, margins, by_average, by_wins)
                facts = division.game, division.scoring, of_pairs, by_average, lines, by_wins, division.doubles
                tables.append(LeagueTable(title_of(division, kind), *facts, checking))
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
