"""How an event is played. The fields' names are a stored format."""

from dataclasses import dataclass
from enum import StrEnum

from referee.model.refusal import need
from referee.model.settings import Rules, player_counts

MOST_ENTRANTS, MOST_BOARDS, MOST_GAMES = 64, 32, 30


class Format(StrEnum):
    ROUND_ROBIN = "round-robin"
    POOLS = "pools"
    SWISS = "swiss"
    ROTATING = "rotating"
    KNOCKOUT = "knockout"  # with nothing before it


@dataclass(frozen=True)
class Plan:
    format: Format
    rules: Rules
    boards: int
    games: int = 0  # for each entrant; 0 for a whole round-robin
    pools: int = 1
    qualifiers: int = 0  # for the knockout; 0 for none
    knockout_rules: Rules | None = None  # None for the same
    cameras: tuple[int, ...] = ()  # the boards that have one
    seeds: tuple[int, ...] = ()  # the entrants of the knockout, once it has begun
    seeded_from: tuple[int, ...] = ()  # all who were here then, as the tables ranked them


def check_plan(plan: Plan, entrants: int, pairs: bool) -> None:
    """Refuses a plan that can't be played by this many entrants. `pairs` says that they are fixed pairs."""
    need(1 <= plan.boards <= MOST_BOARDS, f"An event has from 1 to {MOST_BOARDS} boards.")
    need(2 <= entrants <= MOST_ENTRANTS, f"An event has from 2 to {MOST_ENTRANTS} entrants.")
    need(0 <= plan.games <= MOST_GAMES, f"Give each player {MOST_GAMES} games at most.")
    need(plan.games or plan.format not in (Format.SWISS, Format.ROTATING), "Say how many games each will play.")
    need(plan.qualifiers in (0, *range(2, entrants + 1)), f"From 2 to {entrants} can go on to the play-offs.")
    if plan.format is Format.POOLS:
        need(2 <= plan.pools <= entrants // 2, "Make 2 pools or more, with at least 2 entrants in each.")
    if plan.format is Format.ROTATING:
        need(entrants >= 4 and not pairs, "Rotating partners takes 4 players or more, with one name on each line.")
    for rules in (plan.rules, plan.knockout_rules or plan.rules):
        need(rules.game is plan.rules.game, "The play-offs must be of the same game.")
        need(2 in player_counts(rules, False), f"The {rules.name} rules are not for two sides.")
        need(rules.rounds or rules.target, "An event's games need an end. Give the race a score to reach.")
