"""Which stretches of a match go into a video, and where its chapters fall."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from flickref.exports.chapters import Chapter
from flickref.exports.overlay.story import Caption, round_word
from flickref.store.stored import Span
from referee.analysis.report.swings import swings
from referee.model.match import JudgedShot, Match

BEFORE_S, AFTER_S = 1.5, 1.2  # shown before a flick, and after the discs stop
SHORTEST_WAIT_S = 1.5  # cutting out less would only look like a stutter
HIGHLIGHTS, FEWEST_HIGHLIGHTS, SHOTS_PER_HIGHLIGHT = 12, 3, 5


class Cut(StrEnum):
    WHOLE = "whole"
    PLAY = "play"  # without the waiting
    HIGHLIGHTS = "highlights"


@dataclass(frozen=True)
class EditList:
    """Stretches of a recording, laid end to end."""

    spans: tuple[Span, ...]

    @property
    def length_s(self) -> float:
        return sum(to_s - from_s for from_s, to_s in self.spans)

    def place_s(self, t: float) -> float:
        """The time in the video of the recording's time `t`. One that was cut out comes at the cut."""
        return sum(min(max(t, from_s), to_s) - from_s for from_s, to_s in self.spans)


def highlights(match: Match) -> list[JudgedShot]:
    """The shots with the largest swings, as in the match report, and the one that ended the match, in order of play."""
    every = swings(match)
    notable = sorted((each for each in every if each.is_success or each.is_mistake), key=lambda each: -abs(each.size))
    count = min(HIGHLIGHTS, max(FEWEST_HIGHLIGHTS, len(every) // SHOTS_PER_HIGHLIGHT))
    chosen, shots = {each.shot.id for each in notable[:count]}, match.shots
    return [shot for shot in shots if shot.id in chosen or (match.finished and shot is shots[-1])]


def around(shots: Sequence[JudgedShot], captions: Sequence[Caption], within: Span) -> list[Span]:
    """A stretch for each shot, which lasts until its captions have been read. Those that nearly meet are joined."""
    read_by = {caption.shot: caption.to_s for caption in captions}
    spans: list[Span] = []
    for shot in sorted(shots, key=lambda shot: shot.t):
        from_s = max(within[0], shot.t - BEFORE_S)
        to_s = min(within[1], max(shot.rest_t + AFTER_S, read_by.get(shot.id, 0)))
        if spans and from_s < spans[-1][1] + SHORTEST_WAIT_S:
            spans[-1] = spans[-1][0], max(to_s, spans[-1][1])
        elif from_s < to_s:
            spans.append((from_s, to_s))
    return spans


def chapters(match: Match, shots: Sequence[JudgedShot], edit_list: EditList) -> list[Chapter]:
    """A chapter for each round that has any of these shots."""
    shown = {shot.id for shot in shots}
    starts: dict[str, float] = {}
    for number, round_ in enumerate(match.rounds, 1):
        if first := next((shot for shot in round_.shots if shot.id in shown), None):
            starts[f"{round_word(match)} {number}"] = edit_list.place_s(first.t - BEFORE_S) if starts else 0.0
    ends = pairwise([*starts.values(), edit_list.length_s])
    return [Chapter(title, from_s, to_s) for title, (from_s, to_s) in zip(starts, ends, strict=True) if from_s < to_s]
