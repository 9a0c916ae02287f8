"""A match as people read it in a terminal."""

from flickref.cli.terminal import plain, table
from flickref.exports.text import by_side, remark, shooter, verdict, warnings
from flickref.store import StoredMatch
from referee.analysis.practice import practice_score
from referee.model.match import Match, Round
from referee.text.wording import clock_time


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
    score = practice_score(match) if match.practice else by_side(match, match.score)
    lines += ["", f"Score: {score}. {outcome(match)}"]
    return plain("\n".join([*lines, *(f"Warning: {warning}" for warning in warnings(match))]))


def outcome(match: Match) -> str:
    if not match.finished:
        return "Not finished."
    if match.practice:
        return "The practice is over."
    return "Drawn." if match.winner is None else f"{match.sides[match.winner].name} won."


def _round_text(match: Match, round_: Round) -> str:
    if round_.partial:
        award = "its start was not seen, so it awards nothing"
    else:
        award = f"awards {'-'.join(map(str, round_.awarded))}" if round_.finished else "not finished"
    return " ".join([f"{by_side(match, round_.totals)}; {award}.", *round_.doubts])
