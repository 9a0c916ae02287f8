"""The settings that make a rule set, and the named sets."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, ClassVar

from referee.board import Game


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


class Base(StrEnum):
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


def _setting(default: object, meaning: str, most: int = 0, only: tuple[Style, ...] = ()) -> Any:  # noqa: ANN401
    """A field that a house-rules file may set: a number runs from 0 to `most`, and `only` names the styles using it."""
    return field(default=default, metadata={"meaning": meaning, "most": most, "only": only})


@dataclass(frozen=True)
class CrokinoleRules:
    """The defaults are `nca`."""

    game: ClassVar[Game] = Game.CROKINOLE

    name: str = "nca"
    sides: int = 2
    rounds: int = _setting(4, "Rounds in a game; 0 for no limit", 99)
    target: int = _setting(0, "The score that wins; 0 for none", 9999)
    discs: int = _setting(0, "Discs for each side in a round; 0 to read 8 or 12 from the play", 24)
    clock_s: int = _setting(0, "Seconds for a shot; 0 for no clock", 600)
    scoring: Scoring = _setting(Scoring.TWO_POINTS, "What a round's totals earn")
    play_on_level: bool = _setting(True, "A race goes on while the leaders are level")
    opener: Opener = _setting(Opener.NEXT_SEAT, "Who starts the next round")
    start: Start = _setting(Start.ON_LINE, "Where a shot starts")
    combinations: bool = _setting(True, "An own disc may be driven into the opposing one")
    any_disc_to_fifteen: bool = _setting(True, "On an open board, any struck disc may be the one to reach the 15")
    finish_in_fifteen: bool = _setting(True, "On an open board, the disc must stop in the 15, not only pass through")
    struck_discs_out: bool = _setting(True, "An invalid shot loses every disc struck; if not, opposing ones go back")
    line_discs_stay: bool = _setting(False, "A disc on the shooting line stays in play, worth nothing")
    restored_must_be_hit: bool = _setting(False, "A disc restored by an overturned call is one that must be hit")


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
    """The defaults are `traditional`."""

    game: ClassVar[Game] = Game.CARROM

    name: str = "traditional"
    style: Style = Style.TRADITIONAL
    rounds: int = _setting(0, "Boards in a game; 0 for no limit", 99)
    target: int = _setting(29, "The score that wins; 0 for none", 9999)
    clock_s: int = _setting(0, "Seconds for a stroke; 0 for no clock", 600)
    opener: Opener = _setting(Opener.NEXT_SEAT, "Who breaks the next board")
    base: Base = _setting(Base.EITHER_LINE, "Which base lines the striker must touch")
    queen_points: int = _setting(3, "What the queen is worth", 99, (*_BOOK, Style.POINTS))
    queen_until: int = _setting(0, "The score from which the queen earns nothing; 0 for none", 9999, _BOOK)
    board_limit: int = _setting(0, "The most that a board is worth; 0 for no limit", 99, _BOOK)
    striker_point: bool = _setting(True, "One more point where the loser's last stroke sank the striker", only=_BOOK)
    mixed_keeps_turn: bool = _setting(True, "An own coin keeps the turn, even beside an opposing one", only=_BOOK)
    opposing_keeps_turn: bool = _setting(False, "An opposing coin alone keeps the turn", only=_BOOK)
    last_coin_returns: bool = _setting(True, "A last coin goes back while the queen is uncovered", only=_BOOK)
    wrong_turn_loses: bool = _setting(False, "Playing out of turn loses the board", only=_BOOK)
    dues_are_owed: bool = _setting(True, "With no coin to give, a due is owed", only=(*_FAMILY, Style.ICF))
    cover_in_same_stroke: bool = _setting(True, "A coin that drops with the queen covers her", only=_FAMILY)
    any_coin_covers: bool = _setting(True, "Any coin covers the queen; if not, a white", only=(Style.POINTS,))
    hard_fouls: tuple[Offence, ...] = _setting(_HARD_FOULS, "The fouls that cost a piece", only=_VORTEX)
    red_first: RedFirst = _setting(RedFirst.NEVER, "When striking the red first earns a bonus", only=_VORTEX)
    red_first_bonus: Bonus = _setting(Bonus.STROKE, "What that bonus is", only=_VORTEX)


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
        base=Base.BOTH_LINES,
        queen_until=22,
        board_limit=12,
        last_coin_returns=False,
        wrong_turn_loses=True,
    ),
    CarromRules(name="vortex", style=Style.VORTEX, target=1, base=Base.BOTH_LINES),
)
RULE_SETS: dict[str, Rules] = {rules.name: rules for rules in _SETS}
DEFAULT_RULES: dict[Game, Rules] = {Game.CROKINOLE: RULE_SETS["nca"], Game.CARROM: RULE_SETS["traditional"]}
