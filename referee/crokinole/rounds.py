"""Where a round of crokinole ends, and what its totals earn."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from referee.amendments import counts, still_there
from referee.match import JudgedShot
from referee.rules import Scoring
from referee.timeline import Discs, Play

SHORT_ROUND, LONG_ROUND = 8, 12  # discs for each side
STRAY_FLICKS = 2  # this many past the last disc are taken for clearing up, and more for a longer round
LONG_PAUSE_S = 40.0  # nobody thinks this long over an empty board


@dataclass(frozen=True)
class Progress:
    """How far a round has got."""

    shot_by: tuple[int, ...]  # each side's shots seen
    skipped: int  # turns that went by unseen; a false shot looks the same
    discs_each: int

    def turns_left(self, discs_each: int | None = None) -> int:
        return (discs_each or self.discs_each) * len(self.shot_by) - sum(self.shot_by) - self.skipped

    @property
    def all_shot(self) -> bool:
        return min(self.shot_by) >= self.discs_each


def progress(shots: Sequence[JudgedShot], sides: int, step: int, discs_each: int | None, cleared: bool) -> Progress:
    """With `discs_each` unknown, a round that goes on past 8 discs a side is one of 12."""
    shot_by = tuple(sum(shot.side == side for shot in shots) for side in range(sides))
    skipped = sum(((later.side - shot.side) * step - 1) % sides for shot, later in pairwise(shots))
    longer = len(shots) - SHORT_ROUND * sides > skipped + cleared * STRAY_FLICKS
    return Progress(shot_by, skipped, discs_each or (LONG_ROUND if longer else SHORT_ROUND))


@dataclass(frozen=True)
class Clearing:
    """What became of the discs in play before the next shot."""

    emptied: bool = False
    lost: int = 0
    bystanders_lost: int = 0  # those that no ruling on the last shot could have taken off


def _lost(discs: Discs, later: Discs) -> int:
    """After a cut no disc is in its old place, so on a full board only the colours count."""
    gone = sum(not still_there(disc, later) for disc in discs)
    return gone if len(later) <= 1 else min(gone, (counts(discs) - counts(later)).total())


def clearing(discs: Discs, struck: set[int], boards: Sequence[Discs]) -> Clearing:
    """One disc may be left on an emptied board: the next round's first, if that shot was missed, or a misreading."""
    if not boards:
        return Clearing()
    later = min(boards, key=len) if not any(still_there(disc, boards[-1]) for disc in discs) else boards[-1]
    lost = _lost(discs, later)
    emptied = len(later) <= 1 and (lost == len(discs) or lost >= 2)
    return Clearing(emptied, lost, _lost(tuple(disc for disc in discs if disc.id not in struck), later))


def overshoots(play: Play, room: int, false_ids: set[int]) -> bool:
    """Whether the shots from `play` on, while each leaves a disc for the next, are clearly more than `room`."""
    for _ in range(max(room, 0) + STRAY_FLICKS - 1):
        left = {disc.id for disc in play.shot.after} - false_ids if play.shot else set()
        if not (play.next and any(disc.id in left for disc in play.next_board or ())):
            return False
        play = play.next
    return True


def award(totals: tuple[int, ...], scoring: Scoring) -> tuple[int, ...]:
    if scoring is Scoring.GROSS:
        return totals
    if scoring is Scoring.DIFFERENCE:
        return tuple(sum(max(0, total - other) for other in totals) for total in totals)
    return tuple(0 if total < max(totals) else 2 if totals.count(total) == 1 else 1 for total in totals)
