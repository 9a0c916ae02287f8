"""Signing a match off: which of its doubts could change a result, and whether it has been checked."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from referee.corrections.questions import DoubtQuestion
from referee.log.history import history
from referee.model import log
from referee.model.match import Match, Round
from referee.replay import replay


@dataclass(frozen=True)
class Stake:
    """What hangs on a question."""

    decides: bool  # one of its answers changes the points that some round gave
    narrowing: tuple[int, ...]  # for each round, the most that an answer takes off its winner's lead


def result_of(match: Match) -> tuple[tuple[int, ...], ...]:
    """As `log.SignOff` holds it."""
    return tuple(tuple(sorted(numbers)) for numbers in (*(round_.totals for round_ in match.rounds), match.score))


def is_checked(entries: Sequence[log.Entry], match: Match) -> bool:
    """Whether a person has signed off the result that the match now has."""
    if not match.finished or not any(isinstance(entry, log.SignOff) for entry in entries):
        return False
    return log.SignOff(result_of(match)) in (entry for _, entry in history(entries).standing)


def stake_of(question: DoubtQuestion, entries: Sequence[log.Entry], match: Match) -> Stake:
    """Judges the match once for each answer that would change it."""
    narrowing = [0] * len(match.rounds)
    for changes in filter(None, (answer.changes for answer in question.answers)):
        other = replay([*entries, log.Action(len(changes), match.places), *changes])
        if [round_.awarded for round_ in other.rounds] != [round_.awarded for round_ in match.rounds]:
            return Stake(True, ())
        for place, (round_, changed) in enumerate(zip(match.rounds, other.rounds, strict=True)):
            narrowing[place] = max(narrowing[place], _lead(round_) - _lead(changed))
    return Stake(False, tuple(narrowing))


def that_matter(stakes: Mapping[DoubtQuestion, Stake], match: Match) -> list[DoubtQuestion]:
    """The questions that could change a round's points: alone, or together with others of the same round."""
    together = Counter[int]()
    for stake in stakes.values():
        together.update(dict(enumerate(stake.narrowing)))
    at_risk = [place for place, round_ in enumerate(match.rounds) if 0 < _lead(round_) <= together[place]]
    return [
        question
        for question, stake in stakes.items()
        if stake.decides or any(stake.narrowing[place] for place in at_risk)
    ]


def _lead(round_: Round) -> int:
    best, second, *_ = sorted((*round_.totals, 0), reverse=True)
    return best - second
