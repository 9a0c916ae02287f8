"""History, standings and players' statistics, from the summaries alone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from flickref.services.views import STANDARD_BOARDS
from flickref.store import Store, StoredMatch
from flickref.store.summaries import MatchFilter, Summary
from referee.board import Game
from referee.club.standings import Result, Standing, head_to_head, standings
from referee.statistics import Tally, Trace, figures, shot_map, tallies, total

Json = dict[str, Any]

PAGE_MATCHES = 30
MAPPED_SHOTS = 400  # more would only blot out the board


def history(store: Store, choice: MatchFilter, page: int = 0) -> Json:
    matches = store.summaries.matches(choice, PAGE_MATCHES + 1, page * PAGE_MATCHES)
    return {"matches": [match.as_json() for match in matches[:PAGE_MATCHES]], "more": len(matches) > PAGE_MATCHES}


def result_of(match: Summary) -> Result:
    _, _, players, score, twenties = zip(*match.sides, strict=True)
    return Result(tuple(map(tuple, players)), score, twenties)


def with_game(store: Store, choice: MatchFilter) -> MatchFilter:
    """The two games' points don't add up, so with no game chosen this takes the one played last."""
    latest = [] if choice.game else store.summaries.matches(replace(choice, counting=True), 1)
    return replace(choice, game=choice.game or Game(next((match.game for match in latest), None) or Game.CROKINOLE))


def table(store: Store, choice: MatchFilter, pairs: bool = False) -> Sequence[Standing]:
    return standings(_results(store, with_game(store, choice)), pairs)


def player_record(store: Store, choice: MatchFilter) -> Json:
    """The chosen player's statistics, how they moved from day to day, and the record against each opponent."""
    choice = with_game(store, choice)
    assert choice.game and choice.player is not None
    results = _results(store, choice)
    by_day = store.summaries.tallies_by_day(choice)
    traces = store.summaries.traces(choice, MAPPED_SHOTS)
    return {
        "game": choice.game,
        "board": STANDARD_BOARDS[choice.game],
        "standing": next((line for line in standings(results) if line.players == (choice.player,)), None),
        "opponents": _against_each(results, choice.player),
        "player": _statistics(choice.player, total(by_day.values()), traces, choice.game),
        "days": [{"day": day, "figures": figures(tally, choice.game)} for day, tally in by_day.items() if tally.shots],
    }


def match_statistics(stored: StoredMatch) -> list[Json]:
    """For each seat."""
    match = stored.result
    if not (match.game and match.shots):
        return []
    seats = zip(match.seats, tallies(match), strict=True)
    return [_statistics(seat.name, tally, shot_map(match, seat.id), match.game) for seat, tally in seats]


def _statistics(name: str, tally: Tally, traces: Iterable[Trace], game: Game) -> Json:
    return {"name": name, "figures": figures(tally, game), "traces": list(traces)}


def _results(store: Store, choice: MatchFilter) -> list[Result]:
    return [result_of(match) for match in store.summaries.matches(replace(choice, counting=True))]


def _against_each(results: Iterable[Result], player: str) -> list[Json]:
    met = defaultdict(list)
    for result in results:
        for opponent in (name for side in result.sides if player not in side for name in side):
            met[opponent].append(result)
    records = ((name, head_to_head(each, player, name)) for name, each in sorted(met.items(), key=lambda m: -len(m[1])))
    return [{"name": name, "own": own, "theirs": theirs} for name, (own, theirs) in records]
