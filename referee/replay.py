"""From the match log to the judged match. Undo, recovery and judging again are all this one replay."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from referee.analysis.commentary import with_commentary
from referee.inference.costs import FITTED, Costs
from referee.inference.seating import find_seating
from referee.inference.smoother import smooth
from referee.log.findings import Findings
from referee.log.history import History, history
from referee.log.players import Places, latest_places, renumbered
from referee.log.reader import read_timeline
from referee.log.seats import Seating
from referee.log.timeline import Timeline
from referee.model import log
from referee.model.doubt import Doubt, DoubtKind
from referee.model.match import Match, Now, Step
from referee.model.observed import Shot
from referee.model.settings import DEFAULT_RULES, Rules
from referee.rules.scoring import Seatings, judge_match
from referee.text.descriptions import description
from referee.text.reviewing import review_warnings

_BOARD_CORRECTIONS = (log.AddDisc, log.RemoveDisc, log.SetColour, log.SetVerdict)


def replay(entries: Sequence[log.Entry], costs: Costs = FITTED) -> Match:
    """Judge a log. A correction that names nothing in it is ignored."""
    return replay_and_renumber(entries, costs)[0]


def replay_and_renumber(entries: Sequence[log.Entry], costs: Costs = FITTED) -> tuple[Match, Sequence[log.Entry]]:
    """The judged match, and the log with its players numbered as they are in that match."""
    past = history(entries)
    timeline = read_timeline(past.standing)
    if rules := _rules(timeline):
        match, entries = _judged(entries, past, timeline, rules, costs)
    else:
        match = Match(t=timeline.t, relaxed=timeline.setup.relaxed, now=Now(paused=timeline.paused))
    undo, redo = (
        Step(ids[-1], description(entries, past.actions[ids[-1]], match)) if ids else None
        for ids in (past.undoable, past.redoable)
    )
    match = replace(match, warnings=(*review_warnings(entries, match), *match.warnings))
    return replace(match, undo=undo, redo=redo, can_undo=undo is not None, can_redo=redo is not None), entries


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

    def timeline(self, numbered: Sequence[log.Entry], without: Collection[int] = ()) -> Timeline:
        return read_timeline([(id_, numbered[id_]) for id_, _ in self.past.standing if id_ not in without])

    def smoothed(self, numbered: Sequence[log.Entry], findings: Findings) -> Timeline:
        findings.apply_to(timeline := self.timeline(numbered))
        return timeline


def _judged(
    entries: Sequence[log.Entry], past: History, logged: Timeline, rules: tuple[Rules, ...], costs: Costs
) -> tuple[Match, Sequence[log.Entry]]:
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

    if late := _late_corrections(past):
        uncorrected = reader.timeline(numbered, without=late)
        smooth(uncorrected, rules[0], seatings[0][1], costs).apply_to(uncorrected)
        if changed := _changed_verdicts(match, judge_match(uncorrected, seatings), max(late)):
            findings = replace(findings, doubts=(*findings.doubts, *changed))
            match = judge_match(reader.smoothed(numbered, findings), seatings)
    return with_commentary(replace(match, warnings=(*findings.warnings, *match.warnings))), numbered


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
