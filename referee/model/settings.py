"""The settings that make a rule set, and the named sets."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Annotated, ClassVar

from referee.model.board import Game


class Offence(StrEnum):
    BAD_START = "bad-start"
    WRONG_TURN = "wrong-turn"
    LATE = "late"
    STRIKER_POCKETED = "striker-pocketed"
    OFF_THE_BOARD = "off-the-board"
    WEAK_BREAK = "weak-break"
    BACKWARD_HIT = "backward-hit"
    NO_TOUCH = "no-touch"
    CALLED = "called"  # anything that only a person can see


class Scoring(StrEnum):
    TWO_POINTS = "two-points"
    DIFFERENCE = "difference"
    GROSS = "gross"


class Opener(StrEnum):
    NEXT_SEAT = "next-seat"
    LOSER = "loser"
    WINNER = "winner"


class Start(StrEnum):
    ON_LINE = "on-line"
    OUTER_RING = "outer-ring"


class BaseRule(StrEnum):
    EITHER_LINE = "either-line"
    BOTH_LINES = "both-lines"


class Style(StrEnum):
    TRADITIONAL = "traditional"
    POINTS = "points"
    ICF = "icf"
    VORTEX = "vortex"


class RedFirst(StrEnum):
    NEVER = "never"
    ALWAYS = "always"
    OWN_POCKETED = "own-pocketed"
    OPPOSING_POCKETED = "opposing-pocketed"
    OWN_STRUCK = "own-struck"


class Bonus(StrEnum):
    STROKE = "stroke"
    VORTEX = "vortex"


@dataclass(frozen=True)
class Meaning:
    """Marks a field that house rules may set."""

    text: str
    most: int = 0  # a number runs from 0 to this
    only: tuple[Style, ...] = ()  # the styles of carrom that use it, if not all


@dataclass(frozen=True)
class CrokinoleRules:
    """The settings of a crokinole rule set. The defaults are those of `nca`."""

    game: ClassVar[Game] = Game.CROKINOLE

    name: str = "nca"
    sides: int = 2
    rounds: Annotated[int, Meaning("Rounds in a game; 0 for no limit", 99)] = 4
    target: Annotated[int, Meaning("The score that wins; 0 for none", 9999)] = 0
    discs: Annotated[int, Meaning("Discs for each side in a round; 0 to read 8 or 12 from the play", 24)] = 0
    clock_s: Annotated[int, Meaning("Seconds for a shot; 0 for no clock", 600)] = 0
    scoring: Annotated[Scoring, Meaning("What a round's totals earn")] = Scoring.TWO_POINTS
    play_on_level: Annotated[bool, Meaning("A race goes on while the leaders are level")] = True
    opener: Annotated[Opener, Meaning("Who starts the next round")] = Opener.NEXT_SEAT
    start: Annotated[Start, Meaning("Where a shot starts")] = Start.ON_LINE
    combinations: Annotated[bool, Meaning("An own disc may be driven into the opposing one")] = True
    any_disc_to_fifteen: Annotated[bool, Meaning("With no disc to hit, any struck disc may reach the 15")] = True
    finish_in_fifteen: Annotated[bool, Meaning("To reach the 15 is to stop there, not pass through")] = True
    struck_discs_out: Annotated[bool, Meaning("A miss loses own discs struck; else opposing go back")] = True
    rebound_twenty: Annotated[bool, Meaning("An opposing 20 made by a rebound counts after a miss")] = True
    line_discs_stay: Annotated[bool, Meaning("A disc on the shooting line stays in play, worth nothing")] = False
    wrong_turn_invalid: Annotated[bool, Meaning("A shot confirmed as out of turn is invalid")] = False
    restored_must_be_hit: Annotated[bool, Meaning("A disc restored by a correction must be hit")] = False


_FAMILY = (Style.TRADITIONAL, Style.POINTS)
_BOOK = (Style.TRADITIONAL, Style.ICF)
_VORTEX = (Style.VORTEX,)
_HARD_FOULS = (
    Offence.STRIKER_POCKETED,
    Offence.OFF_THE_BOARD,
    Offence.WEAK_BREAK,
    Offence.BAD_START,
    Offence.BACKWARD_HIT,
    Offence.CALLED,
)


@dataclass(frozen=True)
class CarromRules:
    """The settings of a carrom rule set. The defaults are those of `traditional`."""

    game: ClassVar[Game] = Game.CARROM

    name: str = "traditional"
    style: Style = Style.TRADITIONAL
    rounds: Annotated[int, Meaning("Boards in a game; 0 for no limit", 99)] = 0
    target: Annotated[int, Meaning("The score that wins; 0 for none", 9999)] = 29
    clock_s: Annotated[int, Meaning("Seconds for a stroke; 0 for no clock", 600)] = 0
    opener: Annotated[Opener, Meaning("Who breaks the next board")] = Opener.NEXT_SEAT
    base: Annotated[BaseRule, Meaning("Which base lines the striker must touch")] = BaseRule.EITHER_LINE
    queen_points: Annotated[int, Meaning("What the queen is worth", 99, (*_BOOK, Style.POINTS))] = 3
    queen_until: Annotated[int, Meaning("The queen earns nothing from this score; 0: none", 9999, _BOOK)] = 0
    board_limit: Annotated[int, Meaning("The most that a board is worth; 0 for no limit", 99, _BOOK)] = 0
    striker_point: Annotated[bool, Meaning("Each foul in a losing stroke costs 1 more", only=_BOOK)] = True
    mixed_keeps_turn: Annotated[bool, Meaning("An own and an opposing coin keep the turn", only=_BOOK)] = True
    opposing_keeps_turn: Annotated[bool, Meaning("An opposing coin alone keeps the turn", only=_BOOK)] = False
    last_coin_returns: Annotated[bool, Meaning("A last coin before the queen only goes back", only=_BOOK)] = True
    icf_where_silent: Annotated[bool, Meaning("The ICF Laws fill this set's gaps", only=(Style.TRADITIONAL,))] = True
    wrong_turn_loses: Annotated[bool, Meaning("Playing out of turn loses the board", only=_BOOK)] = False
    dues_are_owed: Annotated[bool, Meaning("With no coin to give, a due is owed", only=(*_FAMILY, Style.ICF))] = True
    cover_in_same_stroke: Annotated[bool, Meaning("A coin sunk with the queen covers her", only=_FAMILY)] = True
    any_coin_covers: Annotated[bool, Meaning("Any coin covers, not only a white", only=(Style.POINTS,))] = True
    hard_fouls: Annotated[tuple[Offence, ...], Meaning("Fouls that cost a piece", only=_VORTEX)] = _HARD_FOULS
    red_first: Annotated[RedFirst, Meaning("When hitting red first earns a bonus", only=_VORTEX)] = RedFirst.NEVER
    red_first_bonus: Annotated[Bonus, Meaning("What that bonus is", only=_VORTEX)] = Bonus.STROKE


Rules = CrokinoleRules | CarromRules

_CLASSIC = CrokinoleRules(
    name="classic",
    rounds=0,
    target=100,
    discs=12,
    scoring=Scoring.DIFFERENCE,
    opener=Opener.LOSER,
    start=Start.OUTER_RING,
    combinations=False,
    any_disc_to_fifteen=False,
    struck_discs_out=False,
    line_discs_stay=True,
    wrong_turn_invalid=True,
)
_SETS: tuple[Rules, ...] = (
    CrokinoleRules(),
    *(CrokinoleRules(name=f"nca-race-{target}", rounds=0, target=target) for target in (5, 7, 9, 11)),
    _CLASSIC,
    replace(_CLASSIC, name="gross", scoring=Scoring.GROSS),
    replace(_CLASSIC, name="nines", rounds=9, target=0),
    replace(_CLASSIC, name="strict", line_discs_stay=False, clock_s=30),
    replace(_CLASSIC, name="three-player", sides=3, discs=8),
    CarromRules(),
    CarromRules(name="points", style=Style.POINTS, rounds=1, target=0, queen_points=5),
    CarromRules(
        name="icf",
        style=Style.ICF,
        rounds=8,
        target=25,
        clock_s=15,
        base=BaseRule.BOTH_LINES,
        queen_until=22,
        board_limit=12,
        last_coin_returns=False,
        wrong_turn_loses=True,
    ),
    CarromRules(name="vortex", style=Style.VORTEX, target=1, base=BaseRule.BOTH_LINES),
)
RULE_SETS: dict[str, Rules] = {rules.name: rules for rules in _SETS}
DEFAULT_RULES: dict[Game, Rules] = {Game.CROKINOLE: RULE_SETS["nca"], Game.CARROM: RULE_SETS["traditional"]}


def player_counts(rules: Rules, relaxed: bool = False) -> tuple[int, ...]:
    """How many can play. One player practises, and in a relaxed game two may play against one."""
    if isinstance(rules, CrokinoleRules) and rules.sides == 3:
        return (1, 3)
    each_alone = isinstance(rules, CarromRules) and rules.style is Style.POINTS
    return (1, 2, 3, 4) if relaxed or each_alone else (1, 2, 4)


def decided(rules: Rules, rounds_played: int, score: tuple[int, ...]) -> bool:
    """Whether a game is over."""
    level = score.count(max(score)) > 1
    if 0 < rules.rounds <= rounds_played:
        return not (level and isinstance(rules, CarromRules) and rules.style is Style.ICF)
    return 0 < rules.target <= max(score) and not (level and (isinstance(rules, CarromRules) or rules.play_on_level))
