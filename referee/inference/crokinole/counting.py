"""Accounts for the crokinole discs that turn up with no shot to bring them, once the turns are known."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import dist

from referee.inference.costs import SURE_MARGIN, Costs
from referee.inference.crokinole.late_lifts import board_of, ruling_on
from referee.inference.inventory import MOST_HIDDEN, Absence, Inventory
from referee.log.amendments import TAP_MM, still_there
from referee.log.changes import NUDGE_MM
from referee.log.timeline import Discs, Play
from referee.model.board import Disc
from referee.model.doubt import Doubt, DoubtKind
from referee.model.observed import Certainty, Change, Shot, Way
from referee.model.settings import CrokinoleRules
from referee.rules.crokinole.ruling import in_play

DOUBTFUL_EXIT = 1.0  # the cost of an exit not having happened, where the camera was not sure of it
OUT_OF_SIGHT = "A disc went out of sight during this shot. Check the board."
VANISHED = "A disc went with no shot or hand to take it. If it is still on the board, add it."
EXTRA_DISC = "An extra disc showed up during this shot. Check the board."
DID_NOT_LEAVE = "A disc seemed to leave the board, but turned up again, so it was taken to have stayed."


@dataclass(frozen=True, eq=False)
class Sighting:
    """A disc as it went out of sight, or came into it, at the view `index`."""

    index: int
    disc: Disc
    cost: float = 0.0  # of its having stayed on the board
    exited: bool = False


@dataclass
class RoundCount:
    """Goes once through the views of a round, and pairs each disc that turns up with the likeliest that went."""

    inventory: Inventory
    rules: CrokinoleRules
    costs: Costs
    span: range  # the indices of the round's views
    gone: list[Sighting] = field(default_factory=list)
    strangers: list[Sighting] = field(default_factory=list)  # nothing accounts for them yet

    def restock(self) -> None:
        views = self.inventory.views
        watched_from: int | None = self.span.start
        first = views[self.span.start]
        if first.play.placed.begins and not (first.play.placed.partial or first.play.placed.missed):
            lying = in_play(first.discs, board_of(first.play), self.rules)
            self.strangers = [Sighting(self.span.start, disc) for disc in lying]
        for index in self.span[1:]:
            view, previous = views[index], views[index - 1].play
            if not view.shot and _shots_unseen_after(previous):
                self.strangers, watched_from = [], None
                continue
            lost, new = self._unaccounted(index)
            if len(lost) > MOST_HIDDEN:
                break
            for disc in new:
                self._turned_up(Sighting(index, disc), watched_from)
            for disc in lost:
                self._went(Sighting(index, disc))
            if view.shot:
                self.gone += self._exits(index, view.shot)
        self._leftovers()

    def _unaccounted(self, index: int) -> tuple[Discs, Discs]:
        """The discs in play that went, and those that came, for which neither a shot nor its ruling accounts."""
        view, play = self.inventory.views[index], self.inventory.views[index - 1].play
        lost, new, _ = self.inventory.changes_at(index)
        if (lost or new) and not view.shot:
            ruling = ruling_on(play, self.rules)
            void = {disc.id for disc in ruling.off}
            lost = tuple(disc for disc in lost if disc.id not in void)
            back = {disc.id for disc in new for old in ruling.back if dist(disc.at_mm, old.at_mm) < TAP_MM}
            new = tuple(disc for disc in new if not (disc.id in back or disc.id in play.handled or play.ruled_by_hand))
        if view.settled and play.next_board is not None and not play.placed.ends_round:
            new = tuple(disc for disc in new if still_there(disc, play.next_board))  # the others were only passing
        own = view.shot.disc.id if view.shot else None
        lost = tuple(disc for disc in lost if disc.id == own or in_play((disc,), board_of(play), self.rules))
        return lost, in_play(new, board_of(play), self.rules)

    def _exits(self, index: int, shot: Shot) -> Iterator[Sighting]:
        if self.inventory.views[index].play.amended:
            return
        started = {disc.id: disc for disc in (*self.inventory.views[index - 1].discs, shot.disc)}
        lying = {disc.id for disc in shot.after}
        for exit_ in shot.exits:
            if exit_.disc in started and exit_.disc not in lying:
                stays = [rival.cost for rival in shot.rivals if any(disc.id == exit_.disc for disc in rival.after)]
                usual = DOUBTFUL_EXIT if exit_.certainty is Certainty.POSSIBLE else self.costs.false_exit
                yield Sighting(index, started[exit_.disc], min(stays, default=usual), exited=True)

    def _turned_up(self, found: Sighting, watched_from: int | None) -> None:
        alike = [each for each in self.gone if each.disc.colour is found.disc.colour]
        lost = min(alike, key=lambda each: self._hiding_cost(each, found), default=None)
        turn = self.inventory.views[self.span.start].play.turn
        joined_late = turn is not None and turn.partial and watched_from is not None
        limit = self.costs.overlooked if joined_late else self.costs.ghost
        if found.disc.id in self.inventory.struck and not joined_late:
            limit += self.costs.ghost  # it is surely real
        if lost and self._hiding_cost(lost, found) < limit:
            self.gone.remove(lost)
            self._fill(lost, found)
        elif joined_late and found.disc.id in self.inventory.struck:
            self.inventory.fill_unless_added(Absence(found.disc.colour, self.span.start, found.index, None, found.disc))
        else:
            self.strangers.append(found)

    def _hiding_cost(self, lost: Sighting, found: Sighting) -> float:
        """The cost of the two being one disc. It is small if the camera half saw it then, just where it turned up."""
        first = self.inventory.views[lost.index]
        hints = [weak.at_mm for weak in first.play.weak]
        hints += (
            d.at_mm for rival in (first.shot.rivals if first.shot else ()) for d in rival.after if d.id == lost.disc.id
        )
        if any(dist(at_mm, found.disc.at_mm) < NUDGE_MM for at_mm in hints):
            return min(lost.cost, DOUBTFUL_EXIT)
        shots = [view for view in self.inventory.views[lost.index : found.index] if view.shot]
        return lost.cost + self.costs.still_hidden * len(shots)

    def _fill(self, lost: Sighting, found: Sighting) -> None:
        view = self.inventory.views[lost.index]
        absence = Absence(lost.disc.colour, lost.index, found.index, lost.disc, found.disc)
        if self.inventory.fill_unless_added(absence) and lost.exited and view.shot and view.play.shot:
            undone = [exit_ for exit_ in view.shot.exits if exit_.disc == lost.disc.id]
            view.shot = view.play.shot = replace(
                view.play.shot, exits=tuple(e for e in view.shot.exits if e not in undone)
            )
            if lost.cost > SURE_MARGIN or any(exit_.way is Way.HOLE for exit_ in undone):
                self._doubt(view.play, DID_NOT_LEAVE, found.disc)

    def _went(self, lost: Sighting) -> None:
        """A stranger that goes as it came, without ever having moved, was a ghost."""
        ghost = next((each for each in self.strangers if each.disc.id == lost.disc.id), None)
        handled = self.inventory.views[lost.index - 1].play.handled
        if ghost and self._may_be_ghost(ghost.disc) and lost.disc.id not in handled:
            self.strangers.remove(ghost)
            self.inventory.take_out(ghost.disc, self.inventory.views[ghost.index : lost.index], sure=True)
        else:
            self.gone.append(lost)

    def _leftovers(self) -> None:
        """Doubt each shot that lost or gained a disc, and take out the ghosts that a side has no disc for."""
        views = self.inventory.views
        for each in self.gone:
            if (shot := views[each.index].shot) and not each.exited:
                if not _nearly_ditched(each.disc, shot):
                    self._doubt(views[each.index].play, OUT_OF_SIGHT, each.disc)
            elif not (each.exited or self._edited) and each.disc.id in self._unexplained:
                self.inventory.doubt(DoubtKind.SHORTFALL, VANISHED, each.disc, views[each.index - 1 : self.span.stop])
        for each in self.strangers:
            span = [view for view in views[each.index :] if any(disc.id == each.disc.id for disc in view.discs)]
            if self._may_be_ghost(each.disc) and self._beyond_the_set(each.disc):
                self.inventory.take_out(each.disc, span, sure=False)
            elif views[each.index].shot:
                self._doubt(views[each.index].play, EXTRA_DISC, each.disc)

    @cached_property
    def _plays(self) -> list[Play]:
        return list(dict.fromkeys(self.inventory.views[index].play for index in self.span))

    @cached_property
    def _edited(self) -> bool:
        """A person has mended a board of this round, so its discs are as they say."""
        return any(play.edits for play in self._plays)

    @cached_property
    def _unexplained(self) -> set[int]:
        """The ids of the discs that the camera says changed with no hand at them, from just before the round on."""
        plays = (self.inventory.timeline.previous(self._plays[0]), *self._plays)
        return {disc.id for play in plays for change in play.unexplained for disc in change.discs}

    def _may_be_ghost(self, disc: Disc) -> bool:
        return disc.id not in self.inventory.struck and not self._edited

    def _beyond_the_set(self, disc: Disc) -> bool:
        """Whether no hand brought a disc, in a round whose every shot is accounted for."""
        return disc.id in self._unexplained and not self._plays[0].placed.partial

    def _doubt(self, play: Play, sentence: str, disc: Disc) -> None:
        if not play.edits:
            self.inventory.doubts.append(Doubt(play.t, DoubtKind.BOARD, sentence, (disc,), (play.id,)))


def take_out_flickers(inventory: Inventory, real: set[int]) -> None:
    """Take out whatever came by itself, never moved, and went by itself. `real` are ids known to be of discs."""
    plays = (inventory.timeline.opening, *inventory.timeline.plays)
    came, went = (
        {disc.id: disc for play in plays for each in play.unexplained if each.change is change for disc in each.discs}
        for change in (Change.APPEARED, Change.VANISHED)
    )
    for id_ in sorted((came.keys() & went.keys()) - real):
        span = [view for view in inventory.views if any(disc.id == id_ for disc in view.discs)]
        if id_ not in inventory.struck and not any(view.play.edits for view in span):
            inventory.take_out(came[id_], span, sure=True)


def restock(inventory: Inventory, rules: CrokinoleRules, costs: Costs) -> None:
    """Mend the boards of each round, from before its first shot to the first that settled after its last."""
    views = inventory.views
    starts = [
        i - 1 for i, view in enumerate(views) if view.shot and view.play.turn and _first_seen(view.play, inventory)
    ]
    for start, following in zip(starts, [*starts[1:], len(views)], strict=False):
        last = max(index for index in range(start, following) if views[index].shot)
        turn = views[last].play.turn
        end = min(following, last + 2) if turn and turn.ends_round else following
        RoundCount(inventory, rules, costs, range(start, end)).restock()


def _first_seen(play: Play, inventory: Inventory) -> bool:
    """Whether a play is the first that the camera saw of its round."""
    earlier = play
    while earlier.turn and not earlier.turn.begins:
        earlier = inventory.timeline.previous(earlier)
        if earlier.shot:
            return False
    return True


def _nearly_ditched(disc: Disc, shot: Shot) -> bool:
    """Whether the camera's next best account has a disc go in the ditch. Any other fate is then among its rivals."""
    exits = (exit_ for rival in shot.rivals[:1] for exit_ in rival.exits)
    return any(exit_.disc == disc.id and exit_.way is Way.DITCH for exit_ in exits)


def _shots_unseen_after(play: Play) -> bool:
    """Whether the board may have changed by play that the log does not hold."""
    following = play.next
    missed = following is not None and (following.shot is None or bool(following.turn and following.turn.missed))
    return play.gap or play.shot is None or missed
