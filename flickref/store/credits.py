"""What each result gives each of its players, kept so that SQL can add up the standings of many years at once.

Triggers list, in `uncredited`, the contests whose matches have changed. A contest is what gives one result: a pairing
of an event, a best of three, or else one match.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from flickref.store.database import Database
from flickref.store.players import PlayerTable
from flickref.store.repeats import sharing_play
from flickref.store.seasons import in_season
from flickref.store.summaries import CONTEST, MatchFilter, Summaries, Summary
from referee.analysis.series import GAMES_TO_WIN, combined
from referee.analysis.standings import Entrant, Result, Standing
from referee.model.board import Game

NOBODY = 0  # as a partner
UNCHECKED_LISTED = 3


class Division(NamedTuple):
    """Matches whose points may be added up."""

    game: Game
    scoring: str
    doubles: bool
    best_of_three: bool

    @classmethod
    def of(cls, match: Summary) -> "Division":
        doubles = any(len(side.players) > 1 for side in match.sides)
        return cls(Game(match.game or ""), match.scoring or "", doubles, match.best_of_three)


class Checking(NamedTuple):
    """How many of some results' matches a camera scored, and how many of those a person has signed off."""

    by_camera: int = 0
    checked: int = 0
    latest_unchecked: Sequence[Summary] = ()


class DivisionTotals(NamedTuple):
    division: Division
    players: list[Standing]  # not ranked yet
    pairs: list[Standing]
    checking: Checking


def results_of(matches: Sequence[Summary]) -> Iterator[tuple[list[Summary], Result]]:
    """Each result that some counting matches give, with the matches that it comes from, in the order of play.

    A pairing's latest match gives its result. The games of a best of three make one, in an event once it is decided.
    """
    contests = defaultdict(list)
    for match in sorted(matches, key=lambda match: int(match.id)):
        teams = frozenset(frozenset(side.players) for side in match.sides) if match.best_of_three else None
        contest = match.pairing_id or (match.series_id if match.best_of_three else match.id)
        contests[contest, Division.of(match), teams].append(match)
    for games in contests.values():
        if not games[0].best_of_three:
            yield games[-1:], games[-1].result
        elif (
            max((result := combined([game.result for game in games])).games) >= GAMES_TO_WIN or not games[0].pairing_id
        ):
            yield games, result


class Credits:
    def __init__(self, database: Database, players: PlayerTable, summaries: Summaries) -> None:
        self._database, self._players, self._summaries = database, players, summaries

    def totals(self, choice: MatchFilter) -> list[DivisionTotals]:
        """For a choice of game, days and season. The division with the latest result comes first."""
        self._summaries.refresh()
        test, values = _test(choice)
        query = f"""SELECT division, player_id, partner_id, max(match_id), sum(by_camera), sum(checked),
                    count(*), sum(won), sum(drawn), sum(points), sum(twenties)
                    FROM credits WHERE {test} GROUP BY division, player_id, partner_id"""
        with self._database.lock:
            self.write_changed()
            rows, names = self._database.rows(query, *values), self._players.labels()
            divisions = self._divisions()
        latest, by_camera, checked = Counter[int](), Counter[int](), Counter[int]()
        sums: dict[tuple[int, bool], dict[Entrant, list[Sequence[int]]]] = defaultdict(lambda: defaultdict(list))
        for division, player, partner, match_id, seen, signed, *counts in rows:
            by_camera[division] += seen
            checked[division] += signed
            latest[division] = max(latest[division], match_id)
            sums[division, False][(names[player],)].append(counts)
            if partner == NOBODY or player < partner:  # each partner has a row
                sums[division, True][_pair(names, player, partner)].append(counts)
        return [
            DivisionTotals(
                divisions[id_],
                _lines(sums[id_, False]),
                _lines(sums[id_, True]),
                Checking(by_camera[id_], checked[id_], self._unchecked(choice, id_)),
            )
            for id_ in sorted(latest, key=latest.__getitem__, reverse=True)
            if choice.game in (None, divisions[id_].game)
        ]

    def margins(self, choice: MatchFilter, division: Division, pairs: bool, level: Set[Entrant]) -> dict[Entrant, int]:
        """Each of these entrants' points won less points conceded, in their matches against the others."""
        names, people = self._players.labels(), {name for entrant in level for name in entrant}
        ids = json.dumps([NOBODY, *(id_ for id_, name in names.items() if name in people)])
        test, values = _test(choice)
        among = "IN (SELECT value FROM json_each(?))"
        query = f"""SELECT match_id, side, player_id, partner_id, points FROM credits
                    WHERE {test} AND division = ? AND player_id {among} {f"AND partner_id {among}" if pairs else ""}"""
        rows = self._database.rows(query, *values, self._id(division), *((ids, ids) if pairs else (ids,)))
        points: dict[int, dict[int, int]] = defaultdict(dict)  # by match and side
        seats = set()
        for match_id, side, player, partner, scored in rows:
            if (entrant := _pair(names, player, partner if pairs else NOBODY)) in level:
                points[match_id][side] = scored
                seats.add((entrant, match_id, side))
        margins = dict.fromkeys(level, 0)
        for entrant, match_id, side in seats:
            if len(met := points[match_id]) > 1:
                margins[entrant] += sum(met[side] - theirs for theirs in met.values())
        return margins

    def write_changed(self) -> None:
        if not (changed := {contest for (contest,) in self._database.rows("SELECT contest FROM uncredited")}):
            return
        with self._database.writing(derived=True) as connection:
            for match_ids in sharing_play(self._database):  # which of these counts depends on the others
                query = f"SELECT {CONTEST} FROM matches WHERE id IN (SELECT value FROM json_each(?))"
                contests = {contest for (contest,) in connection.execute(query, (json.dumps(match_ids),))}
                changed |= contests if contests & changed else set()
            connection.execute("DELETE FROM uncredited")
            connection.executemany("DELETE FROM credits WHERE contest = ?", [(contest,) for contest in changed])
            for games, result in results_of(
                self._summaries.as_stored(MatchFilter(counting=True, contests=tuple(changed)))
            ):
                rows = _rows(self._id(Division.of(games[0])), games, result)
                connection.executemany(f"REPLACE INTO credits VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def _unchecked(self, choice: MatchFilter, division_id: int) -> list[Summary]:
        test, values = _test(choice)
        query = f"""SELECT contest FROM credits INDEXED BY credits_unchecked
                    WHERE by_camera > checked AND division = ? AND {test} ORDER BY match_id DESC LIMIT ?"""
        rows = self._database.rows(query, division_id, *values, UNCHECKED_LISTED)
        if not rows:
            return []
        matches = self._summaries.as_stored(MatchFilter(counting=True, contests=tuple(contest for (contest,) in rows)))
        return [match for match in matches if match.shots and not match.checked][:UNCHECKED_LISTED]

    def _id(self, division: Division) -> int:
        terms = json.dumps(division)
        known = self._database.value("SELECT id FROM divisions WHERE terms = ?", terms)
        return known or self._database.write("INSERT INTO divisions (terms) VALUES (?)", terms)

    def _divisions(self) -> dict[int, Division]:
        terms = ((id_, json.loads(text)) for id_, text in self._database.rows("SELECT id, terms FROM divisions"))
        return {id_: Division(Game(game), *rest) for id_, (game, *rest) in terms}


def _rows(division_id: int, games: Sequence[Summary], result: Result) -> list[tuple[object, ...]]:
    first, deciders = games[0], result.games or result.score
    contest = -first.pairing_id if first.pairing_id else int(first.series_id)
    by_camera = [game for game in games if game.shots]
    rows: list[tuple[object, ...]] = []
    for side, players in enumerate(first.player_ids):
        leads, alone = deciders[side] == max(deciders), deciders.count(max(deciders)) == 1
        counts = leads and alone, leads and not alone, result.score[side], sum(result.twenties[side : side + 1])
        for player in players:
            partner = next((other for other in players if other != player), NOBODY)
            facts = int(first.id), side, contest, first.pairing_id, first.started.date().isoformat()
            checking = (0, 0) if rows else (len(by_camera), sum(game.checked for game in by_camera))  # in one row only
            rows.append((division_id, player, partner, *facts, *counts, *checking))
    return rows


def _test(choice: MatchFilter) -> tuple[str, list[object]]:
    tests = {
        "day >= ?": choice.first_day and choice.first_day.isoformat(),
        "day <= ?": choice.last_day and choice.last_day.isoformat(),
        in_season("credits.pairing_id", "credits.day"): choice.season_id,
    }
    used = {test: value for test, value in tests.items() if value is not None}
    return " AND ".join(used) or "1", list(used.values())


def _pair(names: dict[int, str], player: int, partner: int) -> Entrant:
    return (names[player],) if partner == NOBODY else tuple(sorted((names[player], names[partner])))


def _lines(counts: dict[Entrant, list[Sequence[int]]]) -> list[Standing]:
    lines = []
    for entrant, rows in counts.items():
        played, won, drawn, points, twenties = map(sum, zip(*rows, strict=True))
        lines.append(Standing(entrant, 1, played, won, drawn, played - won - drawn, points, twenties))
    return lines
