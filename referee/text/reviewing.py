"""Warnings about the way a recording was read: that its clock was changed, or that no shot was found in it."""

from collections.abc import Iterator, Sequence

from referee.model.log import Entry
from referee.model.match import Match
from referee.model.observed import NoShotFound, Settled, Shot, Slowness

WHAT_TO_TRY = (
    "Check that the green lines lie on the board's own, and that the recording starts a second or two before the flick."
    " If it is slow motion, set its speed: More on the match's page, or --slow-motion."
)


def review_warnings(entries: Sequence[Entry], match: Match) -> Iterator[str]:
    slowed = (entry for entry in entries if isinstance(entry, Slowness) and entry.times > 1)
    yield from dict.fromkeys(map(_slow_motion, slowed))
    if not match.shots and any(isinstance(entry, NoShotFound) for entry in entries):
        yield f"No shot was found. {_what_was_seen(entries, match)} {WHAT_TO_TRY}"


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
