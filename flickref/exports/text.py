"""The words for a shot and a score that the terminal, the spreadsheets and the videos share."""

from collections.abc import Sequence

from referee.model.doubt import Doubt
from referee.model.match import JudgedShot, Match
from referee.text.wording import clock_time


def shooter(match: Match, shot: JudgedShot) -> str:
    return next((seat.name for seat in match.seats if seat.id == shot.seat), "") or match.sides[shot.side].name


def verdict(shot: JudgedShot) -> str:
    return ("valid" if shot.valid else "INVALID") + "?" * shot.unsure


def remark(shot: JudgedShot) -> str:
    return " ".join([shot.reason, *(f"Check: {doubt}" for doubt in shot.doubts)])


def warnings(match: Match) -> list[str]:
    """The match's warnings, and those of its doubts that no shot shows, for output that has no list of doubts."""
    return [*match.warnings, *map(timed, match.lone_doubts)]


def timed(doubt: Doubt) -> str:
    return f"At {clock_time(doubt.t)}: {doubt.sentence}"


def by_side(match: Match, numbers: Sequence[int]) -> str:
    return ", ".join(f"{side.name} {number}" for side, number in zip(match.sides, numbers, strict=False))
