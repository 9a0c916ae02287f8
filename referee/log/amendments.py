"""The discs as the camera sees them, amended by what people have said of them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from math import dist, hypot

from referee.log.timeline import Discs, Play, recolour
from referee.model.board import Colour, Disc
from referee.model.log import AddDisc, RemoveDisc
from referee.model.observed import Shot

STILL_MM = 3.0  # two readings of a disc at rest differ by less than this, plus their errors
OVERLAP_MM = 20.0  # discs this near would overlap, so they are one
TAP_MM = 40.0  # how far from a disc a person's finger may land on a small picture


def unmoved(disc: Disc, later: Disc) -> bool:
    return dist(disc.at_mm, later.at_mm) <= STILL_MM + 2 * hypot(disc.error_mm, later.error_mm)


def still_there(disc: Disc, board: Iterable[Disc]) -> Disc | None:
    """The same disc on a later board if it has not moved, whatever its id has become."""
    for other in board:
        if (other.id == disc.id or other.colour is disc.colour) and (other is disc or unmoved(disc, other)):
            return other
    return None


def counts(discs: Iterable[Disc]) -> Counter[Colour]:
    return Counter([disc.colour for disc in discs])


@dataclass
class Amendments:
    """Each amendment holds until its disc is seen to move, or until the camera finds the disc that it added."""

    added: list[Disc] = field(default_factory=list)
    restored: list[Disc] = field(default_factory=list)  # taken off by a call that was then overturned
    false: list[Disc] = field(default_factory=list)  # the camera sees them, and a person says that they are not there
    void: list[Disc] = field(default_factory=list)  # left lying after a person ruled them out
    values: list[tuple[Disc, int]] = field(default_factory=list)
    colours: dict[int, Colour] = field(default_factory=dict)
    _known: set[int] = field(default_factory=set)  # ids that are accounted for, so are not an added disc newly found

    def lying(self, seen: Discs) -> Discs:
        """What is on the board, to be hit."""
        return self._amend(recolour(seen, self.colours) if self.colours else seen, self.added, self.false)

    def scoring(self, seen: Discs) -> Discs:
        return self._amend(self.lying(seen), self.restored, self.void)

    def real(self, discs: Discs) -> Discs:
        """Without those that are there on a person's word alone: nobody can clear them away."""
        imagined = {disc.id for disc in self.added + self.restored}
        return tuple(disc for disc in discs if disc.id not in imagined)

    def value(self, disc: Disc) -> int | None:
        if not self.values:
            return None
        return next((points for valued, points in reversed(self.values) if still_there(valued, (disc,))), None)

    def through(self, shot: Shot) -> Shot:
        """Follow a shot, and give it back with the boards as they lay."""
        self._see(shot.before)
        self._known.add(shot.disc.id)
        before = self.lying(shot.before + self._struck_unseen(shot))
        self._see(shot.after)
        (disc,), after = recolour((shot.disc,), self.colours), self.lying(shot.after)
        unchanged = disc is shot.disc and before is shot.before and after is shot.after
        return shot if unchanged else replace(shot, disc=disc, before=before, after=after)

    def edit(self, play: Play, discs: Discs) -> Discs:
        """Take in the corrections to the board after a play."""
        self._adopt(discs)
        named = {disc.id: disc for board in (*play.settled, discs) for disc in board} if play.edits else {}
        for id_, edit in play.edits:
            if isinstance(edit, AddDisc):
                named[-id_] = Disc(-id_, edit.colour, edit.at_mm, error_mm=0.0)
                self.added.append(named[-id_])
            elif edit.disc not in named:
                continue
            elif isinstance(edit, RemoveDisc):
                self.added = [disc for disc in self.added if disc.id != edit.disc]
                self.restored = [disc for disc in self.restored if disc.id != edit.disc]
                self.false.append(named[edit.disc])
            else:
                self.values.append((named[edit.disc], edit.points))
        return self.scoring(discs)

    def clear(self) -> None:
        """A new round. Whatever the camera mistook for a disc may still be there."""
        self.added, self.restored, self.void, self.values = [], [], [], []

    def _amend(self, discs: Discs, more: list[Disc], fewer: list[Disc]) -> Discs:
        if fewer:
            discs = tuple(disc for disc in discs if not any(still_there(gone, (disc,)) for gone in fewer))
        return discs + tuple(disc for disc in more if not self._found(disc, discs)) if more else discs

    def _found(self, missing: Disc, seen: Discs) -> Disc | None:
        def could_be(disc: Disc) -> bool:
            newcomer = disc.id not in self._known and disc.colour is missing.colour
            reach_mm = TAP_MM if newcomer else OVERLAP_MM if missing.id < 0 else 0
            return disc.id >= 0 and dist(disc.at_mm, missing.at_mm) < reach_mm

        return next((disc for disc in seen if disc.id == missing.id or could_be(disc)), None)

    def _adopt(self, discs: Discs) -> None:
        """An added or restored disc that the camera has found is the camera's own from now on."""
        if self.added or self.restored:
            self._adopt_found(discs)
        self._known.update([disc.id for disc in discs if disc.id >= 0])

    def _adopt_found(self, discs: Discs) -> None:
        seen = tuple(disc for disc in discs if not any(disc is own for own in self.added + self.restored))
        for disc in self.added:
            if (found := self._found(disc, seen)) and found.id not in self._known:
                self.colours[found.id] = disc.colour
        self.added = [disc for disc in self.added if not self._found(disc, seen)]
        self.restored = [disc for disc in self.restored if not self._found(disc, seen)]

    def _see(self, seen: Discs) -> None:
        self._adopt(seen)
        self.false = [now for disc in self.false if (now := still_there(disc, seen))]
        lying = (*seen, *self.added, *self.restored)
        self.void = [now for disc in self.void if (now := still_there(disc, lying))]
        self.values = [(now, points) for disc, points in self.values if (now := still_there(disc, lying))]

    def _struck_unseen(self, shot: Shot) -> Discs:
        """Added discs that the camera first saw when this shot moved them, under the camera's ids."""
        if not self.added:
            return ()
        strangers: dict[int, Colour | None] = dict.fromkeys(exit_.disc for exit_ in shot.exits)
        strangers |= {disc.id: disc.colour for disc in shot.after}
        starts_mm = {path.disc: path.points[0][1:] for path in shot.paths if path.points}
        struck = []
        for id_, colour in strangers.items():
            candidates = [disc for disc in self.added if colour in (None, disc.colour)]
            if id_ not in self._known and candidates:
                disc = min(candidates, key=lambda d: dist(d.at_mm, starts_mm.get(id_, d.at_mm)))
                self.added.remove(disc)
                struck.append(replace(disc, id=id_))
        return tuple(struck)
