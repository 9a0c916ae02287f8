"""Warnings about the way a recording was read: its clock, its frame rate, or that no shot was found in it."""

from collections.abc import Iterator, Sequence

from referee.model.log import Entry
from referee.model.match import Match
from referee.model.observed import NoShotFound, OddFrameRate, Settled, Shot, Slowness
from referee.text.wording import clock_time

ORDINARY_RATE = 30  # frames a second
WHAT_TO_TRY = (
    "Check that the green lines lie on the board's own, and that the recording starts a second or two before the flick."
    " If it is slow motion, set its speed: More on the match's page, or --slow-motion."
)


def review_warnings(entries: Sequence[Entry], match: Match) -> Iterator[str]:
    slowed = (entry for entry in entries if isinstance(entry, Slowness) and entry.times > 1)
    yield from dict.fromkeys(map(_slow_motion, slowed))
    began_t = next((entry.t for entry in entries if isinstance(entry, Shot | Settled)), 0.0)
    odd = [entry for entry in entries if isinstance(entry, OddFrameRate) and entry.end_t >= began_t]
    if slow := [stretch for stretch in odd if stretch.rate < ORDINARY_RATE]:
        yield (
            f"{_with_rate(slow, 'only')}, too few to follow a fast shot, so shots may be missed or miscalled. "
            f"Film in more light, at {ORDINARY_RATE} frames a second."
        )
    if fast := [stretch for stretch in odd if stretch.rate > ORDINARY_RATE]:
        yield (
            f"{_with_rate(fast, 'as many as')}. If it plays too fast there, its timing is broken, and shots may be "
            "missed or miscalled. Review the camera's own files, from before they were joined or converted."
        )
    if not match.shots and any(isinstance(entry, NoShotFound) for entry in entries):
        yield f"No shot was found. {_what_was_seen(entries, match)} {WHAT_TO_TRY}"


def _with_rate(stretches: Sequence[OddFrameRate], extent: str) -> str:
    span = f"from {clock_time(stretches[0].t)} to {clock_time(stretches[-1].end_t)}"
    where = span.capitalize() if len(stretches) == 1 else f"In {len(stretches)} stretches {span}"
    longest = max(stretches, key=lambda stretch: stretch.end_t - stretch.t)
    return f"{where}, the recording has {extent} {max(1, round(longest.rate))} frames a second"


def _slow_motion(slowness: Slowness) -> str:
    source = "as you asked" if slowness.by_person else "as the camera noted in the file"
    return f"This was read as slow motion, {slowness.times:g} times slower than the play, {source}."


def _what_was_seen(entries: Sequence[Entry], match: Match) -> str:
    boards = [entry.discs for entry in entries if isinstance(entry, Settled)]
    board = f"A {match.game} board was seen"
    if flicks := sum(isinstance(entry, Shot) for entry in entries):
        return f"{board}, and discs moved on it {_times(flicks)}, but that was taken for hands at work or for practice."
    if not boards:
        return f"{board}, but it was never still and clear for long enough to read its discs."
    if len(boards) > 1:
        return f"{board}, and its discs changed {_times(len(boards) - 1)}, with no flick in sight."
    if count := len(boards[0]):
        return f"{board} with {count} {'disc' if count == 1 else 'discs'} on it, and none changed its place."
    return f"{board}, and no disc came to rest on it."


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
