"""How one board at rest differs from another."""

from collections.abc import Collection
from math import dist, hypot
from typing import NamedTuple

from referee.log.amendments import TAP_MM
from referee.log.timeline import Discs
from referee.model.board import Colour, Disc

_STRIKER = Colour.STRIKER  # looking a member up in its enum is slow, and this is the referee's innermost loop
NUDGE_MM = 15.0  # a disc that lies less than its radius from where it did, plus the errors, has only been brushed


class Changes(NamedTuple):
    """The striker is never among them, since it belongs to no board."""

    gone: Discs = ()
    new: Discs = ()
    pairs: tuple[tuple[Disc, Disc], ...] = ()  # each other disc that differs at all, as it was and as it is

    def moved(self, handled: Collection[int] = ()) -> Discs:
        """The discs that lie elsewhere, as they lie now. One that a hand was seen at may be a little further off."""
        return tuple(
            now
            for was, now in self.pairs
            if was.seen and now.seen
            if dist(was.at_mm, now.at_mm)
            > (TAP_MM if now.id in handled else min(TAP_MM, NUDGE_MM + 2 * hypot(was.error_mm, now.error_mm)))
        )


def changes(was: Discs, now: Discs) -> Changes:
    """Discs are paired by their ids. Ids get lost, so those left over are paired by colour, the nearest first."""
    if was is now:
        return Changes()
    waiting = {disc.id: disc for disc in was if disc.colour is not _STRIKER}
    pairs, new = [], []
    for disc in now:
        old = waiting.get(disc.id)
        if old is not None and old.colour is disc.colour:
            del waiting[disc.id]
            if old.at_mm != disc.at_mm:
                pairs.append((old, disc))
        elif disc.colour is not _STRIKER:
            new.append(disc)
    if not (new and waiting):
        return Changes(tuple(waiting.values()), tuple(new), tuple(pairs))
    alike = [(old, disc) for old in waiting.values() for disc in new if old.colour is disc.colour]
    for old, disc in sorted(alike, key=lambda pair: dist(pair[0].at_mm, pair[1].at_mm)):
        if old.id in waiting and disc in new:
            del waiting[old.id]
            new.remove(disc)
            pairs.append((old, disc))
    return Changes(tuple(waiting.values()), tuple(new), tuple(pairs))
