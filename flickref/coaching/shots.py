"""A player's shots across their matches: how each kind went, and the shots themselves."""

from dataclasses import dataclass, replace
from datetime import date

from flickref.exports.tracks import player_shots_csv
from flickref.store import Store
from flickref.store.summaries import MatchFilter, StoredTry
from referee.analysis.shots.kinds import LABELS, Kind
from referee.analysis.shots.rates import Rate, Trend, trend
from referee.model.board import Game

CLUB_SEATS = 400  # the club's average is over this many of the latest players' matches, so that the page stays quick


@dataclass(frozen=True)
class KindRow:
    kind: Kind
    label: str
    rate: Rate
    points_per_try: float
    club: Rate  # of everyone else
    trend: Trend | None


class ShotService:
    def __init__(self, store: Store) -> None:
        self._store = store

    @staticmethod
    def choice(
        name: str, game: Game | None, first_day: date | None, last_day: date | None, season: int | None
    ) -> MatchFilter:
        """The matches that a player's page covers."""
        return MatchFilter(game, first_day, last_day, name, practice=False, season_id=season or None)

    def by_kind(self, choice: MatchFilter) -> list[KindRow]:
        """Each kind that the chosen player has tried."""
        own, rows = self._store.summaries.tries(choice), []
        others = self._store.summaries.others_tries(choice, CLUB_SEATS) if own else []
        for kind in Kind:
            if tries := [each for each in own if kind in each.made]:
                made, by_others = ([e.made[kind] for e in some if kind in e.made] for some in (tries, others))
                rate, club = Rate(sum(made), len(made)), Rate(sum(by_others), len(by_others))
                points = sum(each.points for each in tries) / len(tries)
                rows.append(KindRow(kind, LABELS[kind], rate, points, club, trend([(each, 1) for each in made])))
        return rows

    def of_kind(self, choice: MatchFilter, kind: Kind) -> list[StoredTry]:
        """The latest match first, and its shots in the order of play."""
        tries = [each for each in self._store.summaries.tries(choice) if kind in each.made]
        return sorted(tries, key=lambda each: (each.started, int(each.match_id)), reverse=True)

    def csv(self, choice: MatchFilter) -> bytes:
        """With their practices too."""
        return player_shots_csv(self._store, replace(choice, practice=None))
