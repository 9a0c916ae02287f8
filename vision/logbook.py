"""Turns episodes into log entries. Each difference between two boards is put down to a shot, a hand, or a doubt."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

from referee.model.board import Board, CarromBoard, Colour, Disc, Point
from referee.model.observed import Calibrated, Change, Gap, Observation, Palette, Settled, Shot, Unexplained
from vision.detection.colours import PLAINLY_TWO, gaps
from vision.shots.analyse import SURE, Account, analyse
from vision.shots.outcome import Outcome, take_in
from vision.shots.split import parted
from vision.shots.update import is_where_it_was
from vision.state.inventory import Inventory
from vision.tracking.episode import Episode

SIZE_SAMPLES = 60  # resting places, from which the discs are measured
OTHER_SIZE_MM = 0.2
LOOK_BACK = 16  # frames before an episode, in which a flick may have been hidden
TURNED_GREY = "The picture lost its colour, so the discs' sides may be wrong from here. Add light."

Explain = Callable[[Account], None]
Discs = tuple[Disc, ...]


class Logbook:
    def __init__(self, earlier: Sequence[Observation] = (), explain: Explain | None = None) -> None:
        """`earlier` is the log of a match that is being resumed. `explain` is given each account that is logged."""
        self._earlier, self._explain = earlier, explain
        self._inventory: Inventory | None = None
        self._calibrated: Calibrated | None = None
        self._logged: Discs | None = None  # the last board, if there has been one in this view
        self._palette: dict[Colour, Any] = {}  # each set's Lab colour, as last logged
        self._radii_mm: dict[str, dict[Point, float]] = defaultdict(dict)
        self._waiting: Account | None = None  # of a shot that hands hid a part of
        self._since: list[Episode] = []  # those that have come meanwhile
        self._quiet: Episode | None = None  # the last few frames, if nothing was logged of them
        self._is_grey = False
        self.wants_second_opinion = False  # the last episode did not add up

    @property
    def is_waiting(self) -> bool:
        return self._waiting is not None

    def take(self, measurement: Episode | Calibrated | Gap) -> Iterator[Observation]:
        self.wants_second_opinion = False
        if isinstance(measurement, Episode):
            yield from self._take_episode(measurement)
            return
        if isinstance(measurement, Gap) or measurement.new_view:
            yield from self.finish()
            self._quiet = None
        if isinstance(measurement, Calibrated):
            self._inventory = self._inventory or Inventory(measurement.board, self._earlier)
            if measurement.new_view:
                self._inventory.forget_places()
                self._logged = None
            measurement = self._calibrated = replace(measurement, board=self._measured(measurement.board))
        yield measurement

    def finish(self) -> Iterator[Observation]:
        """Log a shot that was waiting for hands to lift, and what has come since."""
        waiting, since, self._waiting, self._since = self._waiting, self._since, None, []
        if waiting:
            yield from self._log(waiting)
        for episode in since:
            yield from self._log(self._analysed(episode))

    def _take_episode(self, episode: Episode) -> Iterator[Observation]:
        if self._waiting and not episode.in_motion:
            self._waiting = self._analysed(self._waiting.episode.completed(episode.end))
            self._since.append(episode)
            if not len(self._waiting.awaited_mm) or not episode.awaits_hands:
                yield from self.finish()
            return
        if self._waiting:  # a disc has come out from under a hand; or the next shot has begun, and is parted off again
            episode, self._waiting, self._since = self._waiting.episode.joined([*self._since, episode]), None, []
        account = self._analysed(episode)
        if episode.in_motion:
            quiet, self._quiet = self._quiet, None
            if quiet and account.may_have_begun_earlier:
                account = self._analysed(quiet.joined([episode]))
        while parts := parted(account):
            yield from self._log(self._analysed(parts[0]))
            account = self._analysed(parts[1])
        if episode.in_motion and episode.awaits_hands and len(account.awaited_mm):
            self._waiting = account
        else:
            yield from self._log(account)

    def _analysed(self, episode: Episode) -> Account:
        assert self._inventory is not None
        if episode.end.has_second_opinion:
            self._inventory.sets.teach(episode.end.detections[episode.end.detections["second"] > SURE / 2])
        return analyse(episode, self._inventory)

    def _log(self, account: Account) -> Iterator[Observation]:
        assert self._inventory is not None
        episode, inventory = account.episode, self._inventory
        from_t, t = round(float(episode.times[0]), 3), round(float(episode.end.t), 3)
        if self._explain:
            self._explain(account)
        if episode.end.is_grey and not self._is_grey and self._palette:
            yield Gap(t, t, TURNED_GREY)
        self._is_grey = episode.end.is_grey
        outcome, was = take_in(account, inventory), self._logged
        yield from self._sizes(account, from_t)
        # A shot with other discs may open a new match, and the last match keeps its own colours.
        yield from self._colours(from_t, changed_too=outcome.shot is None)
        if shot := outcome.shot:
            yield from self._board(from_t, shot.t, shot.before, replace(outcome, weak=(), covers=()))
            yield from self._unexplained(shot.t, shot.rest_t, _due(shot), shot.after, frozenset())
            self._logged = tuple(disc for disc in shot.after if disc.colour is not Colour.STRIKER)
            yield shot
            yield from self._colours(shot.rest_t, changed_too=True)
        yield from self._board(from_t, t, inventory.in_play, outcome)
        if not outcome.shot and was is not None and _outline(was) == _outline(inventory.in_play):
            quiet = self._quiet.joined([episode]) if self._quiet else episode
            self._quiet = replace(quiet, frames=quiet.frames[-LOOK_BACK:], doubts=())
        else:
            self._quiet = None
        doubtful = any(each.odds > -SURE for each in outcome.weak) or any(each.odds < SURE for each in inventory.discs)
        self.wants_second_opinion |= doubtful and shot is not None

    def _board(self, from_t: float, t: float, discs: Discs, outcome: Outcome) -> Iterator[Observation]:
        """A board at rest, if it is news."""
        was, self._logged = self._logged, discs
        if was is None or _outline(was) != _outline(discs):
            yield from self._unexplained(from_t, t, was, discs, outcome.handled) if was is not None else ()
            changed = {id_ for id_, *_ in _outline(was or ()) ^ _outline(discs)}
            yield Settled(t, discs, tuple(sorted(outcome.handled & changed)), outcome.weak, outcome.covers)

    def _unexplained(
        self, from_t: float, t: float, was: Discs, now: Discs, handled: frozenset[int]
    ) -> Iterator[Unexplained]:
        before, after = ({disc.id: disc for disc in discs if disc.id not in handled} for discs in (was, now))
        for change, discs in {
            Change.VANISHED: [disc for id_, disc in before.items() if id_ not in after],
            Change.APPEARED: [disc for id_, disc in after.items() if id_ not in before],
            Change.MOVED: [disc for id_, disc in after.items() if not is_where_it_was(disc, before.get(id_, disc))],
        }.items():
            if discs:
                self.wants_second_opinion = True
                yield Unexplained(from_t, t, change, tuple(discs))

    def _colours(self, t: float, changed_too: bool) -> Iterator[Palette]:
        assert self._inventory is not None
        labs = dict(self._inventory.sets.labs)
        changed = any(gaps(lab, self._palette.get(colour, lab)).item() > PLAINLY_TWO for colour, lab in labs.items())
        if labs.keys() != self._palette.keys() or (changed and changed_too):
            self._palette = labs
            yield Palette(t, self._inventory.sets.palette())

    def _sizes(self, account: Account, t: float) -> Iterator[Calibrated]:
        """The board again, when more has been learned of its discs' size."""
        assert self._calibrated is not None
        found, odds = account.episode.end.detections, account.graph.detection_odds
        for track in account.tracks:
            radii_mm = self._radii_mm["striker_radius_mm" if track.colour is Colour.STRIKER else "disc_radius_mm"]
            if track.detection is not None and odds[track.detection] > SURE and len(radii_mm) < SIZE_SAMPLES:
                x, y = (found["at_mm"][track.detection] // account.episode.board.disc_radius_mm).tolist()
                radii_mm[x, y] = float(found["fitted_radius_mm"][track.detection])
        if (board := self._measured(self._calibrated.board)) != self._calibrated.board:
            self._calibrated = Calibrated(max(t, self._calibrated.t), board, self._calibrated.camera)
            yield self._calibrated

    def _measured(self, board: Board) -> Board:
        """With the sizes of the discs as measured, where that changes them enough to tell."""
        for size, radii_mm in self._radii_mm.items():
            radius_mm = round(median(radii_mm.values()), 2) if radii_mm else None
            if radius_mm and (size == "disc_radius_mm" or isinstance(board, CarromBoard)):
                changes: dict[str, Any] = {size: radius_mm}
                board = replace(board, **changes) if abs(radius_mm - getattr(board, size)) > OTHER_SIZE_MM else board
        return board


def _due(shot: Shot) -> Discs:
    """The discs that should lie on the surface after a shot. Those that it moved are wherever it left them."""
    after, left = {disc.id: disc for disc in shot.after}, {each.disc for each in shot.exits}
    moved = {each.disc for each in shot.paths}
    due = (
        disc
        for disc in (shot.disc, *shot.before)
        if disc.id in after or (disc.id not in left and disc.colour is not Colour.STRIKER)
    )
    return tuple(after.get(disc.id, disc) if disc.id in moved else disc for disc in due)


def _outline(discs: Discs) -> set[tuple[int, Colour, Point]]:
    """What makes one board another: a hand that passes over a disc doesn't."""
    return {(disc.id, disc.colour, disc.at_mm) for disc in discs}
