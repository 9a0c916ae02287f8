"""An event as it stands, read from its pairings and the summaries of their matches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase

from flickref.club.bracket import Tie, bracket, round_title
from flickref.club.standings import LeagueTable, result_of
from flickref.store import Store
from flickref.store.events import Pairing, Stage, StoredEvent
from flickref.store.summaries import MatchFilter, Summary
from referee.analysis.series import GAMES_TO_WIN, combined, is_best_of_three
from referee.analysis.standings import Result, Standing, scoring_name, standings
from referee.model.event_plan import Format
from referee.model.settings import Rules

Teams = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class EventGame:
    """A pairing, with what has been played of it. The numbers are in the order of `teams`."""

    pairing: Pairing
    teams: Teams
    matches: Sequence[Summary] = ()  # one, or those of a best of three
    strays: Sequence[Summary] = ()  # tied to it, but since given other players or rules, so that they don't count
    result: Result | None = None
    decided: bool = False  # an abandoned game is, though it has no result

    @property
    def started(self) -> bool:
        return bool(self.matches) or self.pairing.stage is not Stage.WAITING

    def in_order(self, match: Summary) -> Result:
        result = result_of(match)
        if set(result.sides[0]) == set(self.teams[0]):
            return result
        return Result(result.sides[::-1], result.score[::-1], result.twenties[::-1])


class EventState:
    version = ""  # differs between any two states that `advance` gives

    def __init__(self, store: Store, event: StoredEvent, earlier: "EventState | None" = None) -> None:
        """The games that have not changed are taken from an `earlier` state, which is quicker."""
        self.event, self.plan = event, event.plan
        with store.database.lock:
            self.entrants = store.events.entrants(event.id)
            pairings = store.events.pairings(event.id)
            summaries = store.summaries.matches(MatchFilter(event_ids=(event.id,)))
        tied = defaultdict(list)
        for match in reversed(summaries):
            tied[match.pairing_id].append(match)
        self._terms = {k: (scoring_name(self.rules(k)), is_best_of_three(self.rules(k))) for k in (False, True)}
        same_terms = earlier and (earlier.plan, earlier.entrants) == (self.plan, self.entrants)
        known = {game.pairing.id: game for game in earlier.games} if earlier and same_terms else {}
        self.games: list[EventGame] = []
        for pairing in pairings:
            game, matches = known.get(pairing.id), tied.get(pairing.id, [])
            if not (game and game.pairing == pairing and [*game.matches, *game.strays] == matches):
                game = self._game(pairing, matches)
            self.games.append(game)

    @property
    def group_games(self) -> list[EventGame]:
        return [game for game in self.games if not game.pairing.knockout]

    @cached_property
    def knockout_games(self) -> dict[tuple[int, int], EventGame]:
        return {(game.pairing.round, game.pairing.slot): game for game in self.games if game.pairing.knockout}

    def moved(self, pairings: Sequence[Pairing]) -> "EventState":
        """The same event, once these pairings have got further."""
        after, changed = object.__new__(EventState), {pairing.id: pairing for pairing in pairings}
        after.event, after.plan, after.entrants, after._terms = self.event, self.plan, self.entrants, self._terms
        after.games = [replace(g, pairing=changed[g.pairing.id]) if g.pairing.id in changed else g for g in self.games]
        return after

    def rules(self, knockout: bool) -> Rules:
        return (self.plan.knockout_rules if knockout else None) or self.plan.rules

    def game(self, pairing_id: int) -> EventGame | None:
        return next((game for game in self.games if game.pairing.id == pairing_id), None)

    def last_on_board(self, board: int) -> EventGame | None:
        decided = (game for game in self.games if game.decided and game.pairing.board == board)
        return max(decided, key=lambda game: int(game.matches[-1].id), default=None)

    def has_leaver(self, game: EventGame) -> bool:
        return not all(self.entrants[id_].present for id_ in game.pairing.entrants)

    def round_title(self, ties: Sequence[Tie]) -> str:
        return round_title(len(ties))

    def title(self, game: EventGame) -> str:
        pairing = game.pairing
        if pairing.knockout:
            return round_title(len(self.bracket[pairing.round - 1])).removesuffix("s")
        number = pairing.slot if self.plan.format is Format.SWISS else pairing.round
        pool = f", pool {_letter(self.entrants[pairing.entrants[0]].pool)}" if self.plan.pools > 1 else ""
        return f"{'Swiss round' if self.plan.format is Format.SWISS else 'Game'} {number}{pool}"

    @cached_property
    def on_board(self) -> dict[int, EventGame]:
        return {game.pairing.board or 0: game for game in self.games if game.pairing.stage is Stage.ON_BOARD}

    @cached_property
    def next_on_board(self) -> dict[int, EventGame]:
        return {g.pairing.board: g for g in reversed(self.games) if g.pairing.board and not g.started}

    @cached_property
    def tables(self) -> list[LeagueTable]:
        """One for each pool. The knockout adds nothing to them."""
        if self.plan.format is Format.KNOCKOUT:
            return []
        return [self._table(pool) for pool in range(self.plan.pools)]

    @cached_property
    def ranked(self) -> list[int]:
        """Those who are here, the best first. Pools are compared place by place."""
        ids = {tuple(sorted(entrant.names)): entrant.id for entrant in self.entrants.values() if entrant.present}
        places = [
            (place, -line.average, ids[line.players])
            for table in self.tables
            for place, line in enumerate(line for line in table.lines if line.players in ids)
        ]
        return [id_ for *_, id_ in sorted(places)] if self.tables else list(ids.values())

    @cached_property
    def bracket(self) -> list[list[Tie]]:
        return bracket(self.plan.seeds, self._winner)

    @property
    def champion(self) -> tuple[str, ...] | None:
        winner = self.bracket[-1][0].winner if self.bracket else None
        return None if winner is None else self.entrants[winner].names

    @property
    def groups_over(self) -> bool:
        return all(game.decided for game in self.group_games)

    def _winner(self, round_: int, slot: int, better: int, other: int) -> int | None:
        """A level game goes to the side with more 20s, and then to the better seed."""
        game = self.knockout_games.get((round_, slot))
        if game and game.matches:
            if not (result := game.result):
                return None
            merits = [((result.games or result.score)[n], result.twenties[n : n + 1]) for n in (0, 1)]
            return game.pairing.entrants[merits[1] > merits[0]]
        if not self.entrants[other].present:
            return better
        return None if self.entrants[better].present else other

    def _game(self, pairing: Pairing, tied: Sequence[Summary]) -> EventGame:
        teams = tuple([tuple([name for id_ in team for name in self.entrants[id_].names]) for team in pairing.meeting])
        if not tied:
            return EventGame(pairing, teams)
        scoring, best_of_three = self._terms[pairing.knockout]
        expected = {frozenset(team) for team in teams}
        fitting = [m for m in tied if m.scoring == scoring and {frozenset(s.players) for s in m.sides} == expected]
        game = EventGame(pairing, teams, fitting, [match for match in tied if match not in fitting])
        results = [game.in_order(match) for match in fitting if match.counts]
        if best_of_three:
            result = combined(results) if results else None
            result = result if result and max(result.games) >= GAMES_TO_WIN else None
        else:
            result = results[-1] if results else None
        abandoned = bool(fitting) and fitting[-1].finished and not fitting[-1].counts and not pairing.knockout
        return EventGame(pairing, teams, fitting, game.strays, result, bool(result) or abandoned)

    def _table(self, pool: int) -> LeagueTable:
        entrants = [entrant for entrant in self.entrants.values() if entrant.pool == pool]
        ids, pairs = {entrant.id for entrant in entrants}, any(len(entrant.names) > 1 for entrant in entrants)
        results = [game.result for game in self.group_games if game.result and game.pairing.meeting[0][0] in ids]
        scoring, by_wins = self._terms[False]
        lines = standings(results, pairs, by_average=True, by_wins=by_wins)  # with equal games, it is the same order
        unequal, listed = len({line.played for line in lines}) > 1, {line.players for line in lines}
        unplayed = [tuple(sorted(entrant.names)) for entrant in entrants if entrant.present]
        lines += tuple(Standing(players, len(listed) + 1) for players in unplayed if players not in listed)
        title = f"Pool {_letter(pool)}" if self.plan.pools > 1 else "Table"
        return LeagueTable(title, self.plan.rules.game, scoring, pairs, unequal, lines, by_wins)


def _letter(pool: int) -> str:
    return ascii_uppercase[pool] if pool < len(ascii_uppercase) else str(pool + 1)
