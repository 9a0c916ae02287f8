"""The doubts that still stand in a match, once people have had their say."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from math import inf

from referee.log.timeline import Timeline
from referee.model.doubt import Doubt, Topic
from referee.model.log import WayRound
from referee.model.match import JudgedShot, Match

SAME_MOMENT_S = 0.5  # two readings of one recording time a doubt this much alike

# What people are not asked about shot by shot, once they count it at the end of each round.
_COUNTED_BY_HAND = {WayRound.COUNT_TWENTIES: {Topic.HOLE}, WayRound.COUNT_TOTALS: set(Topic) - {Topic.FOUL}}


class OpenDoubts:
    """A doubt goes when a person dismisses it. It leaves a shot when a person rules on that shot."""

    def __init__(self, timeline: Timeline) -> None:
        self._dismissed = timeline.dismissed
        self._called = {play.id for play in timeline.plays if play.ruled_by_hand}
        self._unasked = {topic for way in timeline.ways_round for topic in _COUNTED_BY_HAND.get(way, ())}
        self.raised: list[Doubt] = []  # all that were added, whether or not they stand
        self._doubts: list[Doubt] = []
        self._sentences: dict[int, list[str]] = defaultdict(list)
        self.add(timeline.doubts)

    def add(self, doubts: Iterable[Doubt]) -> None:
        for doubt in doubts:
            self.raised.append(doubt)
            if self.is_set_aside(doubt):
                continue
            shots = tuple(shot for shot in doubt.shots if shot not in self._called)
            if shots or not doubt.shots:
                self._doubts.append(replace(doubt, shots=shots))
            for shot in shots:
                self._sentences[shot].append(doubt.sentence)

    def is_set_aside(self, doubt: Doubt) -> bool:
        """Whether a person has dismissed it, or has taken over what it is about."""
        if any(kind is doubt.kind and abs(t - doubt.t) < SAME_MOMENT_S for t, kind in self._dismissed):
            return True
        return bool(self._unasked) and doubt.topic in self._unasked

    def sentences(self, shot: int) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._sentences.get(shot, ())))

    def by_shot(self) -> dict[int, tuple[str, ...]]:
        return {shot: self.sentences(shot) for shot in self._sentences}

    def of_match(self, shots: Collection[int], until_t: float) -> tuple[Doubt, ...]:
        """Those of a match that has these shots and ends at this time, in order of time."""
        own = (doubt for doubt in self._doubts if (doubt.shot in shots if doubt.shots else doubt.t < until_t))
        return tuple(sorted(dict.fromkeys(own), key=lambda doubt: doubt.t))


def with_more_doubts(match: Match, timeline: Timeline, doubts: Sequence[Doubt]) -> Match:
    """The match that was judged from `timeline`, with further doubts on its shots."""
    if not doubts:
        return match
    more = OpenDoubts(replace(timeline, doubts=list(doubts)))

    def doubted(shot: JudgedShot) -> JudgedShot:
        return replace(shot, doubts=(*shot.doubts, *said)) if (said := more.sentences(shot.id)) else shot

    rounds = tuple(replace(round_, shots=tuple(map(doubted, round_.shots))) for round_ in match.rounds)
    standing = (*match.doubts, *more.of_match({shot.id for shot in match.shots}, inf))
    return replace(match, rounds=rounds, doubts=tuple(sorted(standing, key=lambda doubt: doubt.t)))
