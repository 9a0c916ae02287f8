"""Takes out of a timeline what the referee has found to be no shot, and notes what it found of the rest."""

from dataclasses import dataclass, field

from referee.log.reader import link, remove_play
from referee.log.timeline import Timeline, Turn
from referee.model.board import Colour

LONG_WARM_UP = 4  # flicks; so many might have been play, so a person is told of them


@dataclass(frozen=True)
class Sifting:
    left_out: frozenset[int] = frozenset()  # ids of warm-up flicks, and of hands at work
    turns: dict[int, Turn] = field(default_factory=dict)
    missed_first: int = 0  # turns that went by before the first shot that was seen
    warnings: tuple[str, ...] = ()

    def apply_to(self, timeline: Timeline) -> None:
        for play in list(timeline.plays):
            play.turn = self.turns.get(play.id)
            if play.id in self.left_out and play.shot:
                play.settled.insert(0, tuple(disc for disc in play.shot.after if disc.colour is not Colour.STRIKER))
                previous = timeline.previous(play)
                previous.ready_t = play.ready_t
                remove_play(timeline, play)
        timeline.missed_first = self.missed_first
        link(timeline)
