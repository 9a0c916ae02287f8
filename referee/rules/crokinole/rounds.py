"""How many discs a round of crokinole has, and what its totals earn."""

from referee.log.seats import Seating
from referee.log.timeline import Timeline
from referee.model.settings import CrokinoleRules, Scoring

SHORT_ROUND, LONG_ROUND = 8, 12  # discs for each side


def given_discs(timeline: Timeline, rules: CrokinoleRules, seating: Seating) -> int | None:
    """Each side's discs in a round, unless they must be read from the play."""
    doubles = len(seating.seats) == 4 and not timeline.setup.relaxed
    return timeline.setup.discs or rules.discs or (LONG_ROUND if doubles else None)


def award(totals: tuple[int, ...], scoring: Scoring) -> tuple[int, ...]:
    if scoring is Scoring.GROSS:
        return totals
    if scoring is Scoring.DIFFERENCE:
        return tuple(sum(max(0, total - other) for other in totals) for total in totals)
    return tuple(0 if total < max(totals) else 2 if totals.count(total) == 1 else 1 for total in totals)
