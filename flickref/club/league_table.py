"""A league table as people read it: its title, what it is ranked by, and its CSV."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from flickref.exports.sheets import csv_bytes
from flickref.store.credits import Checking
from referee.analysis.standings import Standing
from referee.model.board import Game
from referee.rules.house_rules import TITLES

COLUMNS = (
    *("rank", "player", "played", "won", "drawn", "lost", "points", "twenties"),
    *("average", "average_twenties", "share_won", "head_to_head", "under_half_the_games", "ranked_by"),
)


@dataclass(frozen=True)
class LeagueTable:
    title: str
    game: Game
    rules: str  # as `scoring_name` gives it
    pairs: bool
    by_average: bool
    lines: tuple[Standing, ...]
    by_wins: bool = False  # of a best of three
    doubles: bool = False
    checking: Checking = field(default_factory=Checking)

    @property
    def ranked_by(self) -> str:
        """Such as "points, then 20s, then head to head"."""
        steps = ["points", "20s"] if self.game is Game.CROKINOLE else ["points"]
        if self.by_average:
            steps = [f"{step} a {'match' if self.by_wins else 'game'}" for step in steps]
        if self.by_wins:
            steps.insert(0, "the share of matches won" if self.by_average else "matches won")
        if self.by_wins and not self.by_average and any(line.drawn for line in self.lines):
            steps[0] += ", with a draw as half"
        return ", then ".join([*steps, "head to head"])

    @property
    def rules_title(self) -> str:
        return rules_title(self.rules)


def rules_title(scoring: str) -> str:
    """A name from `scoring_name` in the pages' words: "nca, 3 rounds" is "Tournament, 3 rounds"."""
    name = next((name for name in TITLES if scoring == name or scoring.startswith((f"{name}, ", f"{name} ("))), None)
    return TITLES[name] + scoring.removeprefix(name) if name else scoring


def standings_csv(table: LeagueTable | None) -> bytes:
    return csv_bytes([COLUMNS, *(_rows(table) if table else ())])


def tables_csv(tables: Sequence[LeagueTable]) -> bytes:
    """An event's tables, each row under its table's title."""
    return csv_bytes([("table", *COLUMNS), *((table.title, *row) for table in tables for row in _rows(table))])


def _rows(table: LeagueTable) -> Iterable[tuple[object, ...]]:
    for line in table.lines:
        yield (
            *(line.rank, " & ".join(line.players), line.played, line.won, line.drawn, line.lost),
            *(line.points, line.twenties),
            *(round(each, 2) for each in (line.average, line.average_twenties, line.share_won)),
            *(line.margin, int(line.few_games), table.ranked_by),
        )
