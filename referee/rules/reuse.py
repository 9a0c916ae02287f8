"""Spares a judge the finished rounds that it has ruled on before. A fix or a new shot leaves most as they were.

A round is reused only if the judge comes to it in the same state, and finds the same plays in it and on either side.
Every attribute of the judge and of the timeline counts unless it is named here, so that a new one is safe by default.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

from referee.log.amendments import Amendments
from referee.log.seats import Seating
from referee.log.timeline import Play
from referee.model.doubt import Doubt
from referee.model.match import Round
from referee.model.recent import Reusable

if TYPE_CHECKING:
    from referee.rules.judge import Judge

REUSED_ROUNDS = 200
_COMPARED_APART = {"timeline", "doubts", "previous", "score"}
_OF_NO_ROUND = {"opening", "plays", "t", "doubts", "dismissed", "gaps", "calibration", "view", "names", "result"}


class _Judged(NamedTuple):
    round: Round
    facts: list[tuple[object, ...]]  # of its plays
    next_facts: tuple[object, ...] | None  # of the play after them
    sentences: list[tuple[str, ...]]  # of the doubts that its plays had before they were judged
    raised: list[Doubt]
    set_aside: list[bool]  # for each of those
    state: dict[str, Any]  # the judge's, after it


_recent_rounds = Reusable[_Judged](REUSED_ROUNDS)


def judged_or_reused(judge: "Judge[Any]", first: Play) -> tuple[Round, Play]:
    """As `judge.judge_round(first)`."""
    if judge.plays:  # a round goes on that was not over when its match was ended
        return judge.judge_round(first)
    slot = type(judge), judge.rules.name, first.t
    terms = {name: _copied(value) for name, value in vars(judge.timeline).items() if name not in _OF_NO_ROUND}
    inputs = _state(vars(judge)), terms, judge.previous.facts(), judge.round_inputs(first)
    known = _recent_rounds.find(slot, inputs)
    if known and _still_holds(known, judge, plays := list(islice(_from(first), len(known.facts)))):
        vars(judge).update(_state(known.state))
        judge.previous = plays[-2] if len(plays) > 1 else judge.previous
        judge.score = tuple(map(sum, zip(judge.score, known.round.awarded, strict=True)))
        judge.doubts.add(known.raised)
        return known.round, plays[-1]
    earlier, had = len(judge.doubts.raised), judge.doubts.by_shot()
    round_, last = judge.judge_round(first)
    if round_.finished:
        plays, raised = list(takewhile(lambda play: play is not last.next, _from(first))), judge.doubts.raised[earlier:]
        facts, sentences = [play.facts() for play in plays], [had.get(play.id, ()) for play in plays]
        set_aside = [judge.doubts.is_set_aside(doubt) for doubt in raised]
        judged = _Judged(round_, facts, _next_facts(last), sentences, raised, set_aside, _state(vars(judge)))
        _recent_rounds.keep(slot, inputs, judged)
    return round_, last


def _from(play: Play | None) -> Iterator[Play]:
    while play:
        yield play
        play = play.next


def _next_facts(play: Play) -> tuple[object, ...] | None:
    return play.next.facts() if play.next else None


def _still_holds(known: _Judged, judge: "Judge[Any]", plays: Sequence[Play]) -> bool:
    return (
        [play.facts() for play in plays] == known.facts
        and _next_facts(plays[-1]) == known.next_facts
        and [judge.doubts.sentences(play.id) for play in plays] == known.sentences
        and [judge.doubts.is_set_aside(doubt) for doubt in known.raised] == known.set_aside
    )


def _state(attributes: dict[str, Any]) -> dict[str, Any]:
    """A copy of a judge's attributes that shares nothing with them that a judge changes in place."""
    return {name: _copied(value) for name, value in attributes.items() if name not in _COMPARED_APART}


def _copied(value: object) -> object:
    if isinstance(value, Seating | Amendments):
        vars(twin := copy(value)).update({name: _copied(each) for name, each in vars(value).items()})
        return twin
    return copy(value) if isinstance(value, list | dict | set) else value
