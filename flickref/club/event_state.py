"""An event as it stands, read from its pairings and the summaries of their matches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from string import ascii_uppercase

from flickref.club.bracket import Tie, bracket, round_title
from flickref.club.league_table import LeagueTable
from flickref.club.seeding import seeded
from flickref.store import Store
from flickref.store.events import Pairing, Stage, StoredEvent
from flickref.store.summaries import MatchFilter, Summary
from referee.analysis.series import GAMES_TO_WIN, combined, games_that_count, is_best_of_three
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
    games_won: tuple[int, ...] = ()  # so far, in a best of three
    needless: Sequence[Summary] = ()  # games of a best of three that, after a correction, follow the deciding one

    @property
    def started(self) -> bool:
        return bool(self.matches) or self.pairing.stage is not Stage.WAITING

    @property
    def walkover(self) -> int | None:
        """The entrant who went through without play. A result that is entered afterwards takes its place."""
        return None if self.matches else self.pairing.walkover

    @property
    def live_score(self) -> tuple[int, ...]:
        """Of the match in play. Empty before it, and between the games of a best of three."""
        return self.in_order(self.matches[-1]).score if self.matches and not self.matches[-1].finished else ()

    @property
    def versus(self) -> str:
        return " v ".join(" & ".join(team) for team in self.teams)

    def in_order(self, match: Summary) -> Result:
        result = match.result
        if set(result.sides[0]) == set(self.teams[0]):
            return result
        return replace(result, sides=result.sides[::-1], score=result.score[::-1], twenties=result.twenties[::-1])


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
        for match in sorted(summaries, key=lambda match: int(match.id)):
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
        decided = (game for game in self.games if game.decided and game.matches and game.pairing.board == board)
        return max(decided, key=lambda game: int(game.matches[-1].id), default=None)

    def has_leaver(self, game: EventGame) -> bool:
        return not all(self.entrants[id_].present for id_ in game.pairing.entrants)

    def called_off(self, game: EventGame) -> bool:
        """Someone left before it had a score. Nothing waits for it, but a result on paper may still be entered."""
        return not game.matches and game.pairing.stage is Stage.OFF_BOARD and self.has_leaver(game)

    def round_title(self, ties: Sequence[Tie]) -> str:
        return round_title(len(ties))

    def title(self, game: EventGame) -> str:
        pairing = game.pairing
        if pairing.knockout:
            return round_title(len(self.bracket[pairing.round - 1])).removesuffix("s")
        if self.plan.format is Format.SWISS:
            return f"Swiss round {pairing.slot}{', a rematch' if pairing.id in self._rematches else ''}"
        pool = f", pool {_letter(self.entrants[pairing.entrants[0]].pool)}" if self.plan.pools > 1 else ""
        return f"Game {pairing.round}{pool}"

    @cached_property
    def _rematches(self) -> set[int]:
        """The ids of the pairings whose entrants have met before."""
        first: dict[frozenset[int], int] = {}
        pairings = (game.pairing for game in self.group_games if not self.called_off(game))
        return {each.id for each in pairings if first.setdefault(frozenset(each.entrants), each.id) != each.id}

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
        """Those who are here, the best first."""
        return self._ranked([entrant.id for entrant in self.entrants.values() if entrant.present])

    def seeds_for(self, qualifiers: int) -> tuple[int, ...]:
        """The seeds that the tables give now."""
        return self._seeded(self.ranked[:qualifiers])

    def draw_for(self, qualifiers: int) -> list[Tie]:
        """The first round that `seeds_for` would give."""
        return bracket(self.seeds_for(qualifiers), lambda *_: None)[0]

    def level_at_cut(self, qualifiers: int) -> list[int]:
        """Those whom the results don't part, if some of them would go on and some would not. The best come first."""
        inside, outside = self.ranked[:qualifiers], self.ranked[qualifiers:]
        ids = {tuple(sorted(self.entrants[id_].names)): id_ for id_ in self.ranked}
        level: set[int] = set()
        for table in self.tables:
            for _, lines in groupby(table.lines, key=lambda line: line.rank):
                same_rank = {ids[line.players] for line in lines if line.players in ids}
                if same_rank.intersection(inside) and same_rank.intersection(outside):
                    level |= same_rank
        merits = self._merits(self.ranked)
        if inside and outside and (last := merits.get(inside[-1])) and last == merits.get(outside[0]):
            level |= {id_ for id_, merit in merits.items() if merit == last}
        return [id_ for id_ in self.ranked if id_ in level]

    @property
    def play_offs_begun(self) -> bool:
        return any(game.matches for game in self.knockout_games.values())

    @cached_property
    def seeding_notice(self) -> str:
        """Empty unless a result has changed since the seeding, so that the tables now give other seeds."""
        then, count = self.plan.seeded_from, len(self.plan.seeds)
        now = tuple(self._ranked(then)[:count]) if then else ()
        if now == then[:count] or self._seeded(now) == self.plan.seeds:
            return ""
        changed = "The tables have changed since the play-offs were seeded, and now give other seeds."
        if self.play_offs_begun or self.event.ended:
            return f"{changed} The play-offs stand as they were drawn."
        return f"{changed} Seed them again, or play them as they were drawn."

    @cached_property
    def bracket(self) -> list[list[Tie]]:
        return bracket(self.plan.seeds, self._winner)

    @cached_property
    def overtaken(self) -> list[EventGame]:
        """Play-offs that had begun when an earlier result was changed, and so have the wrong entrants. None counts."""
        games = ((tie, self.knockout_games.get((tie.round, tie.slot))) for ties in self.bracket for tie in ties)
        return [
            game for tie, game in games if game and game.matches and set(game.pairing.entrants) != set(tie.entrants)
        ]

    @property
    def champion(self) -> tuple[str, ...] | None:
        winner = self.bracket[-1][0].winner if self.bracket else None
        return None if winner is None else self.entrants[winner].names

    @property
    def groups_over(self) -> bool:
        return all(game.decided or self.called_off(game) for game in self.group_games)

    def _ranked(self, entrant_ids: Sequence[int]) -> list[int]:
        merits = self._merits(entrant_ids)
        ranked = sorted(merits, key=lambda id_: (merits[id_], id_))
        return ranked + [id_ for id_ in entrant_ids if id_ in self.entrants and id_ not in merits]

    def _merits(self, entrant_ids: Sequence[int]) -> dict[int, tuple[float, ...]]:
        """Pools are compared place by place, and then by the averages. Those with few games come after all others."""
        ids = {tuple(sorted(self.entrants[id_].names)): id_ for id_ in entrant_ids if id_ in self.entrants}
        merits: dict[int, tuple[float, ...]] = {}
        for table in self.tables:
            for place, line in enumerate(line for line in table.lines if line.players in ids):
                averages = line.share_won if table.by_wins else 0, line.average, line.average_twenties
                merits[ids[line.players]] = line.few_games or not line.played, place, *(-each for each in averages)
        return merits

    def _seeded(self, qualifiers: Sequence[int]) -> tuple[int, ...]:
        return seeded(qualifiers, {id_: entrant.pool for id_, entrant in self.entrants.items()})

    def _winner(self, round_: int, slot: int, better: int, other: int) -> int | None:
        """A level game goes to the side with more 20s, and then to the better seed.

        A leaver gives a walkover. `advance` stores it at once, so that it stands whoever comes or goes later.
        """
        game = self.knockout_games.get((round_, slot))
        if game and set(game.pairing.entrants) != {better, other}:
            if game.matches:
                return None
        elif game and game.walkover:
            return game.walkover
        elif game and game.matches:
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
            return EventGame(pairing, teams, decided=bool(pairing.walkover))
        scoring, best_of_three = self._terms[pairing.knockout]
        expected = {frozenset(team) for team in teams}
        fitting = [m for m in tied if m.scoring == scoring and {frozenset(s.players) for s in m.sides} == expected]
        game = EventGame(pairing, teams, fitting, [match for match in tied if match not in fitting])
        counting = [match for match in fitting if match.counts]
        results = [game.in_order(match) for match in counting]
        if best_of_three and results:
            series = combined(results)
            game = replace(game, games_won=series.games, needless=counting[len(games_that_count(results)) :])
            results = [series] if max(series.games) >= GAMES_TO_WIN else []
        abandoned = bool(fitting) and fitting[-1].finished and not fitting[-1].counts and not pairing.knockout
        return replace(
            game, result=results[-1] if results else None, decided=bool(results or abandoned or game.walkover)
        )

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
