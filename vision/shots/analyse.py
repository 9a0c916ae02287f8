"""The one place that decides what happened in an episode. It is a pure function of plain data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calibration.arrays import Array
from referee.model.board import Board, Colour, CrokinoleBoard
from referee.model.observed import Certainty
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import as_points
from vision.shots.changes import Change, changes, passes, resting_point
from vision.shots.flicks import flick_measures, hands_alone_cost
from vision.shots.launches import Launch, launches
from vision.shots.onsets import PLAIN_ONSET, Onsets
from vision.state.inventory import Inventory
from vision.tracking.association import Association
from vision.tracking.episode import Episode
from vision.tracking.graph import Graph
from vision.tracking.models import Model, log_odds
from vision.tracking.tracks import Fate, Track

SURE = 2.5  # the log odds from which something is believed without a doubt
UNLIKELIEST_SHOT = -4.5  # the log odds below which a shot isn't even put to the referee


@dataclass(frozen=True)
class Flick:
    """The account in which one launch was a shot."""

    launch: Launch
    odds: float  # the log odds of a shot in the episode, against hands alone
    own_odds: float  # and of its having been made with this disc, at this moment


@dataclass(frozen=True)
class Account:
    graph: Graph
    association: Association
    changes: dict[Track, Change]
    onsets: Onsets
    flicks: list[Flick]  # all that were weighed, the likeliest first

    @property
    def episode(self) -> Episode:
        return self.graph.episode

    @property
    def tracks(self) -> list[Track]:
        """One for each disc of the board before, in its order; then those that were not on it."""
        return self.association.tracks

    @property
    def flick(self) -> Flick | None:
        """The shot, if there may have been one."""
        return self.flicks[0] if self.flicks and self.flicks[0].odds > UNLIKELIEST_SHOT else None

    @property
    def certainty(self) -> Certainty:
        """Of there having been a shot."""
        if self.flick is None or self.flick.odds < SURE:
            return Certainty.POSSIBLE
        return Certainty.SEEN if self.flick.launch.was_seen else Certainty.INFERRED

    @property
    def may_have_begun_earlier(self) -> bool:
        """Whether a disc slid, and no flick was plainly seen."""
        return any(track.free.any() for track in self.tracks) and self.onsets.peaks.max() < PLAIN_ONSET

    @cached_property
    def struck(self) -> list[Track]:
        """The discs at rest that the shot moved, or may have."""
        if self.flick is None:
            return []
        return [
            track
            for track, change in self.changes.items()
            if track is not self.flick.launch.track
            and track.colour is not Colour.STRIKER
            and track.fate is not Fate.GHOST
            if change.struck > max(-SURE / 2, change.handled - SURE)
            and (track.origin is not None or _was_overlooked(track, self.episode.board))
        ]

    @cached_property
    def rivals(self) -> list[tuple[float, list[Track]]]:
        """Other ways in which the shot may have ended, each with the log odds against it; the likeliest first."""
        moved = [*self.struck, self.flick.launch.track] if self.flick else []
        rivals = self.association.rivals([each for each in moved if each in self.changes]) if moved else ()
        return sorted(rivals, key=lambda rival: rival[0])

    @property
    def awaited_mm(self) -> Array:
        """The hidden places that the account of a shot depends on. A later look at them may improve it."""
        if self.flick is None:
            return as_points([])
        launch, board = self.flick.launch, self.episode.board
        tracks = [*dict.fromkeys([*self.tracks, launch.track])]
        rests = np.array([resting_point(each) for each in tracks])
        gaps_mm = passes(self.graph, tracks, rests, (launch.track, np.array([launch.t, *launch.at_mm])))[0].min(axis=0)
        rivals = [
            track for against, others in self.rivals if against < SURE for track in others if track.fate is Fate.HIDDEN
        ]
        ends_mm = [
            track.end_mm
            for track, gap_mm in zip([*tracks, *rivals], [*gaps_mm, *[0] * len(rivals)], strict=True)
            if track.fate in (Fate.STAYED, Fate.HIDDEN, Fate.TAKEN) and track.colour is not Colour.STRIKER
            if gap_mm < 3 * board.disc_radius_mm or track is launch.track or track in self.struck or not launch.was_seen
            if track.origin is not None or track.fate is not Fate.TAKEN or track is launch.track
        ]
        # A disc that went under a hand in mid-board may have stopped there, whatever it was heading for.
        last_mm = as_points(
            [each.points["at_mm"][-1] for each in (launch.track, *self.struck) if each.fate.way and each.free.any()]
        )
        ends_mm += list(last_mm[beyond_edge_mm(board, last_mm) < -6 * board.disc_radius_mm])
        places_mm = as_points([*ends_mm, *([np.zeros(2)] if isinstance(board, CrokinoleBoard) else [])])
        return places_mm[self.episode.end.hidden.clear_mm(places_mm) < 2 * board.disc_radius_mm]


def _was_overlooked(track: Track, board: Board) -> bool:
    """Whether a disc that was not on the board before is borne out at an end of its track, and not only a streak.

    Carrom's tracks cross so often that a coin must have been seen to lie there. The referee counts any other.
    """
    lay_there = bool(resting_point(track)["moving"] < 0 < resting_point(track)["odds"]) and track.fate is not Fate.LOST
    return len(track.points) > 1 and (lay_there or (track.fate is Fate.FOUND and isinstance(board, CrokinoleBoard)))


def analyse(episode: Episode, inventory: Inventory) -> Account:
    """`inventory` is what was known before the episode, and is not changed."""
    remembered = [episode.end.slowing_mm_s2] if episode.end.slowing_mm_s2 else []
    graph = Graph(episode, inventory.discs, inventory.slowings or remembered)
    association = Association(graph, inventory)
    changed = changes(graph, association.tracks)
    onsets, flicks = Onsets(graph, changed), []
    for launch in launches(graph, association.tracks, changed, onsets):
        odds, own_odds = log_odds(Model.FLICK, flick_measures(graph, launch, changed, onsets))[0].tolist()
        # A disc that plainly was not flicked is no sign of a shot.
        odds = min(odds, own_odds + 2 * SURE) - launch.out_of_reach(episode)
        flicks.append(Flick(launch, odds + hands_alone_cost(launch, changed), own_odds))
    # The likeliest disc, among those that were flicked at a moment when there likely was a shot.
    flicks.sort(key=lambda each: np.logaddexp(0, -each.odds) + np.logaddexp(0, -each.own_odds))
    return Account(graph, association, changed, onsets, flicks)
