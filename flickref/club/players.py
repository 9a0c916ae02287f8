"""Players' names, and their records."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import Any

from flickref.club.standings import title_of
from flickref.matches.receipts import Receipt, edit_id, once
from flickref.store import Store
from flickref.store.credits import Division, results_of
from flickref.store.summaries import MatchFilter
from referee.analysis.standings import Result, head_to_head, standings
from referee.analysis.statistics import figures, total
from referee.corrections.checks import LONGEST_NAME
from referee.model.board import CarromBoard, CrokinoleBoard, Game
from referee.model.names import name_key, tidy_name
from referee.model.refusal import Refusal

MAPPED_SHOTS = 400  # more would only blot out the board


def checked_name(name: str) -> str:
    if not name_key(name):
        raise Refusal("A player needs a name.")
    if len(tidy_name(name)) > LONGEST_NAME:
        raise Refusal(f"A name has {LONGEST_NAME} characters at most.")
    return tidy_name(name)


class PlayerService:
    def __init__(self, store: Store) -> None:
        self._store = store

    def names(self) -> list[str]:
        """The most recent first."""
        return self._store.summaries.players()

    def rename(self, key: str, name: str, new_name: str) -> Receipt:
        """A name that another player has merges the two, under that player's own spelling."""
        return once(self._store, key, lambda: self._rename(name, checked_name(new_name)))

    def record(
        self,
        name: str,
        game: Game | None = None,
        first_day: date | None = None,
        last_day: date | None = None,
        season: int | None = None,
    ) -> dict[str, Any]:
        """A player's statistics, how they moved from day to day, and their results in each table of the standings."""
        summaries = self._store.summaries
        name = self._store.players.labels().get(self._store.players.find(name) or 0, tidy_name(name))
        choice = MatchFilter(game, first_day, last_day, name, practice=False, season_id=season or None)
        latest = summaries.matches(choice, 1)
        game = game or Game((latest[0].game if latest else None) or Game.CROKINOLE)
        choice = replace(choice, game=game)
        results = defaultdict(list)
        for games, result in reversed(list(results_of(summaries.matches(replace(choice, counting=True))))):
            results[Division.of(games[0])].append(result)
        by_day = summaries.tallies_by_day(choice)
        traces = summaries.traces(choice, MAPPED_SHOTS)
        return {
            "game": game,
            "board": CrokinoleBoard() if game is Game.CROKINOLE else CarromBoard(),
            "tables": [
                {
                    "title": title_of(division, "doubles" if division.doubles else "singles"),
                    "standing": next(line for line in standings(own) if line.players == (name,)),
                    "opponents": _against_each(own, name),
                }
                for division, own in results.items()
            ],
            "player": {"name": name, "figures": figures(total(by_day.values()), game), "traces": traces},
            "days": [{"day": day, "figures": figures(tally, game)} for day, tally in by_day.items() if tally.shots],
        }

    def _rename(self, name: str, new_name: str) -> Receipt:
        players, edits = self._store.players, self._store.edits
        player, other = players.find(name), players.find(new_name)
        if player is None:
            if other:  # a second device has just done it
                return Receipt(None, f"The name is {new_name} already.")
            raise Refusal("There is no player of that name.")
        old_name = players.labels()[player]
        if other is None or other == player:
            with edits.recording(f"renaming {old_name} to {new_name}") as edit:
                edits.change("players", player, name=new_name, key=name_key(new_name))
            return Receipt(edit_id(edit.id), f"{old_name} is now {new_name}.")
        kept_name = players.labels()[other]
        with edits.recording(f"merging {old_name} into {kept_name}") as edit:
            for id_ in players.ids_of(player):
                edits.change("players", id_, person=other, key=None)
        self._store.require_consistent()
        return Receipt(edit_id(edit.id), f"{old_name} and {kept_name} are now one player.")


def _against_each(results: Iterable[Result], player: str) -> list[dict[str, Any]]:
    met = defaultdict(list)
    for result in results:
        for opponent in (name for side in result.sides if player not in side for name in side):
            met[opponent].append(result)
    records = ((name, head_to_head(each, player, name)) for name, each in sorted(met.items(), key=lambda m: -len(m[1])))
    return [{"name": name, "own": own, "theirs": theirs} for name, (own, theirs) in records]
