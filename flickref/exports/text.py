"""A match as people read it in a terminal."""

from collections.abc import Sequence

from flickref.store import StoredMatch
from flickref.terminal import plain, table
from referee.match import JudgedShot, Match, Round
from referee.wording import clock_time


def match_text(stored: StoredMatch) -> str:
    match = stored.result
    lines = [f"Match {stored.id}: {match.game}, {match.rules and match.rules.name} rules ({stored.source})"]
    for number, round_ in enumerate(match.rounds, 1):
        lines += ["", f"{'Board' if match.game == 'carrom' else 'Round'} {number}: {_round_text(match, round_)}"]
        if round_.shots:
            rows = [(clock_time(shot.t), shooter(match, shot), verdict(shot), remark(shot)) for shot in round_.shots]
            lines.append(table(rows, indent="  "))
    if not match.rounds:
        lines += ["", "No shot was seen."]
    lines += ["", f"Score: {by_side(match, match.score)}. {outcome(match)}"]
    return plain("\n".join([*lines, *(f"Warning: {warning}" for warning in match.warnings)]))


def shooter(match: Match, shot: JudgedShot) -> str:
    return next((seat.name for seat in match.seats if seat.id == shot.seat), "") or match.sides[shot.side].name


def verdict(shot: JudgedShot) -> str:
    return ("valid" if shot.valid else "INVALID") + "?" * shot.unsure


def remark(shot: JudgedShot) -> str:
    return " ".join([shot.reason, *(f"Check: {doubt}" for doubt in shot.doubts)])


def by_side(match: Match, numbers: Sequence[int]) -> str:
    return ", ".join(f"{side.name} {number}" for side, number in zip(match.sides, numbers, strict=False))


def outcome(match: Match) -> str:
    if not match.finished:
        return "Not finished."
    return "Drawn." if match.winner is None else f"{match.sides[match.winner].name} won."


def _round_text(match: Match, round_: Round) -> str:
    if round_.partial:
        award = "its start was not seen, so it awards nothing"
    else:
        award = f"awards {'-'.join(map(str, round_.awarded))}" if round_.finished else "not finished"
    return " ".join([f"{by_side(match, round_.totals)}; {award}.", *round_.doubts])
