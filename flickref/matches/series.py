"""An ICF match is the best of three games, each of which is stored as a match of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from flickref.store import Store, StoredMatch
from flickref.store.summaries import MatchFilter, Summary
from referee.analysis.series import GAMES_TO_WIN, combined, is_best_of_three
from referee.corrections import cuts
from referee.model.log import Action, Entry, Names


@dataclass(frozen=True)
class Series:
    games: tuple[Summary, ...]  # in order of play, with the one in play
    number: int  # of the game that was asked about, from 1
    won: tuple[int, ...]  # games, for each side of that game

    @property
    def decided(self) -> bool:
        return max(self.won) >= GAMES_TO_WIN


def series_of(store: Store, stored: StoredMatch) -> Series | None:
    match = stored.result
    if not (match.rules and is_best_of_three(match.rules) and match.named):
        return None
    games = tuple(reversed(store.summaries.matches(MatchFilter(series_id=stored.series_id or stored.id))))
    sides = [[seat.name for seat in match.seats if seat.side == side.id] for side in match.sides]
    return Series(games, 1 + sum(int(game.id) < int(stored.id) for game in games), games_won(games, sides))


def games_won(games: Sequence[Summary], sides: Sequence[Sequence[str]]) -> tuple[int, ...]:
    teams = [frozenset(side) for side in sides]
    results = [game.result for game in games if game.counts and set(map(frozenset, game.result.sides)) == set(teams)]
    if not results:
        return (0,) * len(sides)
    match = combined(results)
    won = dict(zip(map(frozenset, match.sides), match.games, strict=True))
    return tuple(won[team] for team in teams)


def continued(store: Store, stored: StoredMatch) -> str | None:
    """The `series_id` of the game after this one, if the best of three needs one."""
    series = series_of(store, stored)
    return stored.series_id or stored.id if series and stored.result.finished and not series.decided else None


def next_names(store: Store, stored: StoredMatch) -> tuple[Entry, ...]:
    """The same players for the next game. Between the games of a best of three, they change sides."""
    seats = stored.result.seats
    if not continued(store, stored):
        return tuple(cuts.carried_names(stored.log))
    names = tuple(seat.name for seat in (*seats[1:], seats[0]))
    bearings_deg = tuple(seat.bearing_deg for seat in seats if seat.bearing_deg is not None)
    return Action(1, (), undoable=False), Names(names, bearings_deg if len(bearings_deg) == len(names) else ())
