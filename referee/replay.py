"""From the match log to the judged match. Undo, recovery and judging again are all this one replay."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from referee.analysis.commentary import with_commentary
from referee.inference.costs import DEFAULT_COSTS, Costs
from referee.inference.seating import find_seating
from referee.inference.smoother import smooth
from referee.log.findings import Findings
from referee.log.history import History, Numbered, history
from referee.log.players import Places, latest_places, renumbered
from referee.log.reader import read_timeline
from referee.log.seats import Seating
from referee.log.timeline import Timeline
from referee.model import log
from referee.model.doubt import Doubt, DoubtKind
from referee.model.match import Match, Now, Step
from referee.model.observed import Observation, Shot
from referee.model.recent import Recent
from referee.model.settings import DEFAULT_RULES, Rules
from referee.rules.doubts import with_more_doubts
from referee.rules.scoring import Seatings, judge_match
from referee.text.descriptions import description
from referee.text.reviewing import review_warnings

RECENT_LOGS = 12  # the latest of each of eight live boards, and those that a fix tries
RECENT_TIMELINES = 4
_BOARD_CORRECTIONS = (log.AddDisc, log.RemoveDisc, log.SetColour, log.SetVerdict)


def replay(entries: Sequence[log.Entry], costs: Costs = DEFAULT_COSTS) -> Match:
    """Judge a log. A correction that names nothing in it is ignored."""
    return replay_and_renumber(entries, costs)[0]


def replay_and_renumber(
    entries: Sequence[log.Entry], costs: Costs = DEFAULT_COSTS
) -> tuple[Match, Sequence[log.Entry]]:
    """The judged match, and the log with its players numbered as they are in that match."""
    return _recently_replayed((list(entries), costs))


def _replayed(entries: Sequence[log.Entry], costs: Costs) -> tuple[Match, Sequence[log.Entry]]:
    past = history(entries)
    match, numbered, timeline = _recently_judged((entries, list(past.standing), costs))
    if match.rules and (late := _late_corrections(past)):
        # Cut after the last entry that stays, this is as a rule a log that has just been judged.
        kept = [(id_, entry) for id_, entry in past.standing if id_ not in late]
        uncorrected = _recently_judged((entries[: kept[-1][0] + 1], kept, costs)).match
        match = with_more_doubts(match, timeline, _changed_verdicts(match, uncorrected, max(late)))
    match, entries = with_commentary(match) if match.rules else match, numbered
    undo, redo = (
        Step(ids[-1], description(entries, past.actions[ids[-1]], match)) if ids else None
        for ids in (past.undoable, past.redoable)
    )
    match = replace(match, warnings=(*review_warnings(entries, match), *match.warnings))
    return replace(match, undo=undo, redo=redo, can_undo=undo is not None, can_redo=redo is not None), entries


def _one_log(entries: Sequence[log.Entry], others: Sequence[log.Entry]) -> bool:
    """Stricter than equality, for which 0 is 0.0 and a word is its enum. Observations must be the very same objects."""
    return len(entries) == len(others) and all(
        one is other or (not isinstance(one, Observation) and repr(one) == repr(other))
        for one, other in zip(entries, others, strict=True)
    )


# One fix asks for the same log many times over: to check it, describe it, warn of it, summarise it and show it.
_recently_replayed = Recent[tuple[list[log.Entry], Costs], tuple[Match, Sequence[log.Entry]]](
    lambda asked: _replayed(*asked), RECENT_LOGS, lambda one, other: one[1] == other[1] and _one_log(one[0], other[0])
)


def _rules(timeline: Timeline) -> tuple[Rules, ...]:
    """Those that it was played under, then any others that it is judged again by. None until the game is known."""
    chosen = timeline.setup.rules
    game = timeline.board.game if timeline.board else chosen.game if chosen else None
    if game is None:
        return ()
    played = chosen if chosen and chosen.game is game else DEFAULT_RULES[game]
    rejudged = timeline.rejudged if timeline.rejudged and timeline.rejudged.game is game else played
    return tuple(dict.fromkeys((played, rejudged)))


@dataclass(frozen=True)
class _Reader:
    """Reads one log afresh whenever the numbering of its players, or what counts as a shot, has changed."""

    entries: Sequence[log.Entry]
    past: History
    rules: tuple[Rules, ...]
    unsmoothed: Places = ()  # the seats as they are numbered if every flick is a shot

    def seatings(self, timeline: Timeline) -> Seatings:
        seatings = [(rules, find_seating(timeline, rules)) for rules in self.rules]
        for _, seating in seatings:
            if not seating.places and len(places := latest_places(self.entries)) == len(seating.seats):
                seating.keep(places)  # every shot that was seen has been deleted
        return seatings

    def numbered(self, seating: Seating) -> Sequence[log.Entry]:
        return renumbered(self.entries, self.past, seating, self.unsmoothed)

    def timeline(self, numbered: Sequence[log.Entry]) -> Timeline:
        return read_timeline([(id_, numbered[id_]) for id_, _ in self.past.standing])

    def smoothed(self, numbered: Sequence[log.Entry], findings: Findings) -> Timeline:
        findings.apply_to(timeline := self.timeline(numbered))
        return timeline


class _Judged(NamedTuple):
    match: Match
    numbered: Sequence[log.Entry]
    timeline: Timeline


def _judged(entries: Sequence[log.Entry], standing: Sequence[Numbered], costs: Costs) -> _Judged:
    """The match that the `standing` entries of a log give."""
    past, logged = replace(history(entries), standing=tuple(standing)), read_timeline(standing)
    if not (rules := _rules(logged)):
        return _Judged(Match(t=logged.t, relaxed=logged.setup.relaxed, now=Now(paused=logged.paused)), entries, logged)
    reader = _Reader(entries, past, rules)
    first_seatings = reader.seatings(logged)
    reader = replace(reader, unsmoothed=first_seatings[-1][1].places)
    first_numbered = reader.numbered(first_seatings[-1][1])
    timeline = logged if _same(first_numbered, entries) else reader.timeline(first_numbered)
    findings = smooth(timeline, rules[0], first_seatings[0][1], costs)
    findings.apply_to(timeline)

    # Seats count from the first shot, which may have turned out to be another.
    seatings = reader.seatings(timeline)
    numbered = reader.numbered(seatings[-1][1])
    if not _same(numbered, first_numbered):
        timeline = reader.smoothed(numbered, findings)
    match = judge_match(timeline, seatings)
    return _Judged(replace(match, warnings=(*findings.warnings, *match.warnings)), numbered, timeline)


_recently_judged = Recent[tuple[Sequence[log.Entry], Sequence[Numbered], Costs], _Judged](
    lambda asked: _judged(*asked),
    RECENT_TIMELINES,
    lambda one, other: _one_log(one[0], other[0]) and one[1:] == other[1:],
)


def _same(entries: Sequence[log.Entry], others: Sequence[log.Entry]) -> bool:
    return list(entries) == list(others)


def _late_corrections(past: History) -> set[int]:
    """Those to an earlier board, which may change the verdicts that were already given on later shots."""
    late, latest_shot = set(), -1
    for id_, entry in past.standing:
        if isinstance(entry, Shot):
            latest_shot = id_
        elif isinstance(entry, _BOARD_CORRECTIONS) and entry.shot is not None and entry.shot < latest_shot:
            late.add(id_)
    return late


def _changed_verdicts(match: Match, uncorrected: Match, before_id: int) -> list[Doubt]:
    given = {shot.id: shot.valid for shot in uncorrected.shots}
    return [
        Doubt(shot.t, DoubtKind.CALL, "A fix to an earlier shot changed this call.", shots=(shot.id,))
        for shot in match.shots
        if shot.id < before_id and not shot.corrected and given.get(shot.id) == (not shot.valid)
    ]
