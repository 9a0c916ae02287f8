"""The one history that the evidence was found to show, and how to write it into a timeline for the judges."""

from dataclasses import dataclass

from referee.log.reader import link, remove_play
from referee.log.timeline import Discs, Play, Timeline, Turn
from referee.model.board import Colour
from referee.model.doubt import Doubt
from referee.model.observed import Shot


@dataclass(frozen=True)
class Findings:
    """Everything is keyed by the ids of plays, so it holds however the seats are numbered."""

    left_out: frozenset[int]  # warm-up flicks, and hands at work
    turns: dict[int, Turn]
    boards: dict[int, tuple[Shot | None, list[Discs]]]  # each play's shot and settled boards, as they really were
    missed_first: int  # turns that went by before the first shot that was seen
    doubts: tuple[Doubt, ...]
    warnings: tuple[str, ...]

    def apply_to(self, timeline: Timeline) -> None:
        leave_out(timeline, self.left_out)
        for play in (timeline.opening, *timeline.plays):
            play.turn = self.turns.get(play.id)
            play.shot, play.settled = self.boards[play.id]
        timeline.missed_first = self.missed_first
        timeline.doubts = list(self.doubts)


def leave_out(timeline: Timeline, ids: frozenset[int]) -> None:
    """Take flicks out of a timeline. The board that each left becomes one that a hand left."""
    for play in [play for play in timeline.plays if play.id in ids]:
        _as_hands(play)
        timeline.previous(play).ready_t = play.ready_t
        remove_play(timeline, play)
    link(timeline)


def _as_hands(play: Play) -> None:
    if play.shot:
        after = tuple(disc for disc in play.shot.after if disc.colour is not Colour.STRIKER)
        play.settled = [after, *play.settled]
        play.handled |= {play.shot.disc.id}
