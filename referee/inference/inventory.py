"""Follows each piece from board to board: it is at a place, hidden, off the board, or in a hand.

Pieces don't come from nowhere. One that turns up was hidden until then, and one that never moves may be a ghost.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from math import dist

from referee.log.amendments import TAP_MM, counts, unmoved
from referee.log.changes import NUDGE_MM, Changes, changes
from referee.log.timeline import Discs, Play, Timeline, recolour, recoloured_shot
from referee.model.board import Colour, Disc, Point
from referee.model.doubt import Doubt, DoubtKind
from referee.model.log import AddDisc
from referee.model.observed import Change, Shot
from referee.rules.carrom.stroke import COINS, COINS_EACH

MOST_HIDDEN = 3  # pieces that drop out of sight at once; more than that have been cleared away
CARROM_SET = {**dict.fromkeys(COINS, COINS_EACH), Colour.QUEEN: 1}
UNSEEN_ID = -(10**8)  # pieces that were never seen get ids from here down, far below those of added discs
SPLIT_S = 1.5  # a piece that turns up less than this before a shot may have been set going by it
UNKNOWN_PLACE_MM = 20.0  # the error of a place that is only a guess
CANNOT_SEE = "A {} should be on the board, but could not be seen."
NO_PIECE = "Something that never moved was taken for a mark on the board, not a {}. If it is one, add it."


@dataclass(eq=False)
class View:
    """One board at rest: before a play's shot, after it, or settled some time later."""

    play: Play
    discs: Discs
    shot: Shot | None = None  # that led to it from the view before
    settled: bool = False


@dataclass
class Absence:
    """A piece that lay on the board unseen, in the views from `start` up to but not including `end`."""

    colour: Colour
    start: int
    end: int
    lost: Disc | None = None  # as last seen
    found: Disc | None = None  # as next seen, in the view `end`


@dataclass
class Inventory:
    """The boards of a timeline in one run. `save` writes what was mended back into the timeline."""

    timeline: Timeline
    views: list[View] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def __post_init__(self) -> None:
        for play in (self.timeline.opening, *self.timeline.plays):
            if play.shot:
                self.views += (View(play, play.shot.before), View(play, play.shot.after, play.shot))
            self.views += (View(play, board, settled=True) for board in play.settled)

    def save(self) -> None:
        boards = defaultdict(list)
        for view in self.views:
            boards[view.play].append(view.discs)
        for play, own in boards.items():
            if play.shot:
                before, after, *own = own
                if before is not play.shot.before or after is not play.shot.after:
                    play.shot = replace(play.shot, before=before, after=after)
            play.settled = own

    def changes_at(self, index: int) -> Changes:
        """How a view differs from the one before it. A disc that was shot, or was seen to leave, is no change."""
        was, view = self.views[index - 1].discs if index else (), self.views[index]
        if view.shot:
            left = {exit_.disc for exit_ in view.shot.exits} - {disc.id for disc in view.discs}
            was = tuple(disc for disc in (*was, view.shot.disc) if disc.id not in left)
        return changes(was, view.discs)

    @cached_property
    def struck(self) -> set[int]:
        """The ids of the discs that some shot moved. They are surely real."""
        ids: set[int] = set()
        for earlier, view in pairwise(self.views):
            if view.shot:
                was = {disc.id: disc for disc in earlier.discs}
                ids.update(d.id for d in view.discs if d.id in was and not unmoved(was[d.id], d))
                ids.update((view.shot.disc.id, *(exit_.disc for exit_ in view.shot.exits)))
        return ids

    def settle_colours(self) -> None:
        """Give each disc one colour for life: the last that it was read as twice running, if the set allows."""
        readings: dict[int, list[Colour]] = defaultdict(list)
        for view in self.views:
            for disc in (view.shot.disc, *view.discs) if view.shot else view.discs:
                readings[disc.id].append(disc.colour)
        mixed = {id_: read for id_, read in readings.items() if read.count(read[0]) < len(read)}
        if mixed:
            exempt = self._exchanged() | {id_ for id_, read in mixed.items() if Colour.STRIKER in read}
            self.recolour({id_: self._likeliest(id_, read) for id_, read in mixed.items() if id_ not in exempt})

    def recolour(self, colours: dict[int, Colour]) -> None:
        for view in self.views:
            view.discs = recolour(view.discs, colours)
            if view.shot:
                view.shot = view.play.shot = recoloured_shot(view.shot, colours)

    def join_split_tracks(self) -> None:
        """Make one piece of two, where one came from nowhere as a shot began and one of its colour vanished in it.

        The camera lost a fast piece at its start, and took the rest of its run for that of a piece it had overlooked.
        """
        for index, view in enumerate(self.views):
            if view.shot and view.play.shot and (previous := self.timeline.previous(view.play)).unexplained:
                since_t = view.shot.t - SPLIT_S
                came = [each for each in previous.unexplained if each.change is Change.APPEARED and each.t > since_t]
                for newcomer in (disc for each in came for disc in each.discs):
                    if (lost := self._vanished_near(index, newcomer)) and not (previous.edits or view.play.edits):
                        self._join(index, lost, newcomer)

    def _vanished_near(self, index: int, newcomer: Disc) -> Disc | None:
        """The nearest piece of a newcomer's colour that vanished in a shot, or was left behind as a stale image."""
        before, view = self.views[index - 1], self.views[index]
        stale = {disc.id for each in view.play.unexplained if each.change is Change.VANISHED for disc in each.discs}
        lying = {disc.id: disc for disc in view.discs}
        gone = {disc.id for disc in self.changes_at(index).gone}
        candidates = [
            disc
            for disc in before.discs
            if disc.colour is newcomer.colour and disc.id != newcomer.id
            if disc.id in gone or (disc.id in stale and dist(disc.at_mm, lying.get(disc.id, disc).at_mm) < NUDGE_MM)
            if disc.id in gone or disc.id in lying
        ]
        there = any(disc.id == newcomer.id for disc in before.discs)
        return min(candidates, key=lambda disc: dist(disc.at_mm, newcomer.at_mm), default=None) if there else None

    def _join(self, index: int, lost: Disc, newcomer: Disc) -> None:
        """The piece lay where `lost` did, and is the `newcomer` from the shot at the view `index` on."""
        for view in self.views[: index - 1]:
            if view.settled:
                view.discs = _without(view.discs, newcomer.id)
        before, shot_view = self.views[index - 1], self.views[index]
        before.discs = (*_without(_without(before.discs, newcomer.id), lost.id), replace(lost, id=newcomer.id))
        for view in self.views[index:]:
            if view.play is not shot_view.play:
                break
            view.discs = _without(view.discs, lost.id)
        if shot := shot_view.play.shot:
            rivals = (rival for rival in shot.rivals if all(exit_.disc != lost.id for exit_ in rival.exits))
            kept = tuple(rival for rival in rivals if all(disc.id != lost.id for disc in rival.after))
            shot_view.shot = shot_view.play.shot = replace(shot, rivals=kept)
        for play in (self.timeline.previous(shot_view.play), shot_view.play):
            left = (
                replace(each, discs=_without(_without(each.discs, lost.id), newcomer.id)) for each in play.unexplained
            )
            play.unexplained = tuple(each for each in left if each.discs)

    def find_hidden_discs(self) -> set[int]:
        """Fill in each disc that went unseen, and was found again just where it lay. Gives their ids."""
        lost: list[Absence] = []
        ids: set[int] = set()
        for index, view in enumerate(self.views[1:], 1):
            changed, earlier = self.changes_at(index), self.views[index - 1]
            if earlier.play is not view.play and (earlier.play.gap or not view.play.shot):
                lost = []
                continue
            for disc in changed.new:
                if absence := next((each for each in lost if each.lost and _same_place(each.lost, disc)), None):
                    lost.remove(absence)
                    ids.update(each.id for each in (absence.lost, disc) if each)
                    self.fill_unless_added(replace(absence, end=index, found=disc))
            lost += (Absence(disc.colour, index, index, disc) for disc in changed.gone)
            if len(changed.gone) > MOST_HIDDEN:
                lost = []
        return ids

    def fill_unless_added(self, absence: Absence) -> bool:
        """Fill in a hidden disc, unless a person added one of its colour meanwhile. Says whether it was filled in."""
        edits = (edit for view in self.views[absence.start : absence.end] for _, edit in view.play.edits)
        if any(isinstance(edit, AddDisc) and edit.colour is absence.colour for edit in edits):
            return False
        self.fill(absence)
        return True

    def fill(self, absence: Absence) -> None:
        """Put a hidden piece on the boards that lacked it, with a doubt if its place is not known."""
        span = self.views[absence.start : absence.end]
        place, sure = self._hiding_place(absence)
        for index, view in enumerate(span, absence.start):
            ids = {disc.id for disc in view.discs}
            if place.id not in ids and not (absence.found and absence.found.id in ids):
                meets_it = absence.found and index == absence.end - 1 and self.views[absence.end].shot
                view.discs += (replace(place, id=absence.found.id) if absence.found and meets_it else place,)
        if not sure:
            self.doubt(DoubtKind.SHORTFALL, CANNOT_SEE.format(piece_word(absence.colour)), place, span)

    def take_out(self, ghost: Disc, span: Sequence[View], sure: bool) -> None:
        """Take what is no piece off some boards, with a doubt unless that is sure."""
        for view in span:
            view.discs = tuple(disc for disc in view.discs if disc.id != ghost.id)
        if not sure:
            self.doubt(DoubtKind.BOARD, NO_PIECE.format(piece_word(ghost.colour)), ghost, span)

    def doubt(self, kind: DoubtKind, sentence: str, disc: Disc, span: Iterable[View]) -> None:
        """Raise one doubt on every shot that left one of these boards."""
        plays = list(dict.fromkeys(view.play for view in span if view.play.shot and (view.shot or view.settled)))
        if plays:
            self.doubts.append(Doubt(plays[0].t, kind, sentence, (disc,), tuple(play.id for play in plays)))

    def _hiding_place(self, absence: Absence) -> tuple[Disc, bool]:
        """The piece as it lay while hidden, and whether that place is sure."""
        lost, found, first = absence.lost, absence.found, self.views[absence.start]
        last = self.views[absence.end] if found else None
        id_ = lost.id if lost else found.id if found else UNSEEN_ID - absence.start
        lay_still = lost is not None and not (first.shot and _was_moving(lost.id, first.shot))
        if found and last and (last.shot is None or (lost and _same_place(lost, found))):
            sure = lost is None or first.shot is not None or dist(lost.at_mm, found.at_mm) < TAP_MM
            return replace(found, id=id_, seen=False), sure
        guesses = self._weak_places(absence)
        if lost and lay_still and not (guesses and first.shot and found is None):
            return replace(lost, seen=False), found is not None
        guesses += _path_places(found.id, last.shot)[:1] if found and last and last.shot else []
        guesses += _path_places(lost.id, first.shot)[-1:] if lost and first.shot else []
        guesses += [disc.at_mm for disc in (found, lost) if disc]
        return Disc(id_, absence.colour, guesses[0] if guesses else (0.0, 0.0), UNKNOWN_PLACE_MM, seen=False), False

    def _weak_places(self, absence: Absence) -> list[Point]:
        """Where the camera thought that there might be a piece of this colour, the likeliest first."""
        plays = dict.fromkeys(view.play for view in self.views[absence.start : absence.end])
        weak = [each for play in plays for each in play.weak if each.colour is absence.colour]
        return [each.at_mm for each in sorted(weak, key=lambda each: -each.odds)]

    def _likeliest(self, id_: int, readings: list[Colour]) -> Colour:
        colour = next((one for one, other in pairwise(reversed(readings)) if one is other), readings[-1])
        if colour is readings[0] or colour not in CARROM_SET:
            return colour
        first = next(view for view in self.views if any(disc.id == id_ for disc in view.discs))
        return colour if counts(first.discs)[colour] < CARROM_SET[colour] else readings[0]

    def _exchanged(self) -> set[int]:
        """The ids of discs that swapped colours in one shot. It was their ids that were mixed up, not their colours."""
        ids: set[int] = set()
        for earlier, view in pairwise(self.views):
            if view.shot:
                was = {disc.id: disc for disc in (*earlier.discs, view.shot.disc)}
                changed = [disc for disc in view.discs if was.get(disc.id, disc).colour is not disc.colour]
                if changed and counts(changed) == counts(was[disc.id] for disc in changed):
                    ids.update(disc.id for disc in changed)
        return ids


def piece_word(colour: Colour) -> str:
    if colour in COINS:
        return f"{colour} coin"
    return "queen" if colour is Colour.QUEEN else "disc"


def _without(discs: Discs, id_: int) -> Discs:
    return tuple(disc for disc in discs if disc.id != id_)


def _same_place(lost: Disc, found: Disc) -> bool:
    return lost.colour is found.colour and (dist(lost.at_mm, found.at_mm) < NUDGE_MM or unmoved(lost, found))


def _was_moving(id_: int, shot: Shot) -> bool:
    named = (shot.disc.id, *(path.disc for path in shot.paths), *(contact.on for contact in shot.contacts))
    return id_ in named


def _path_places(id_: int, shot: Shot) -> list[Point]:
    return [(x, y) for path in shot.paths if path.disc == id_ for _, x, y in path.points]
