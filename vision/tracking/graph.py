"""Lays out all that an episode shows as a graph: the discs before, the tracklets, and the detections after."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from calibration.arrays import Array
from referee.model.board import CrokinoleBoard
from vision.geometry import as_points, distances, lengths
from vision.motion.net import BLOB
from vision.state.inventory import KnownDisc
from vision.tracking.ends import chain_ends, ends_at
from vision.tracking.episode import Episode
from vision.tracking.models import Measures, Model, log_odds
from vision.tracking.motion_model import fate_measures, link_measures, source_measures
from vision.tracking.rest import detection_measures, hole_measures
from vision.tracking.tracklets import find_tracklets, measure_slowing, tracklet_measures

SAME_PLACE_MM = 7.0  # between a blob or a detection, and the disc at rest that it shows
HOPELESS = -6.0  # the log odds of a tracklet or a detection that is not worth weighing
MOST_TRACKLETS = 90


class Graph:
    """Tails are the discs before that may have moved, then the tracklets' last blobs.

    Heads are the tracklets' first blobs, then the detections that are no unmoved disc.
    """

    def __init__(self, episode: Episode, before: Sequence[KnownDisc], slowings: Sequence[float] = ()) -> None:
        """`slowings` are what earlier episodes measured on this table, in mm/s²."""
        self.episode, self.before, self._slowings = episode, before, slowings
        self.places_mm = as_points([each.disc.at_mm for each in before])
        blobs, frames = episode.blobs, np.arange(len(episode.frames))[:, None]
        shows = distances(blobs["at_mm"], self.places_mm) < SAME_PLACE_MM
        present = np.zeros((len(frames), len(before)), bool)
        np.logical_or.at(present, episode.blob_frames, shows & (blobs["odds"] > -1)[:, None])
        absent = ~present & (episode.hands.clear_mm(self.places_mm, frames) > episode.board.disc_radius_mm / 2)
        # Once a place has been empty twice running, what shows there later is another disc, or this one come back.
        left = np.logical_or.accumulate(absent & np.roll(absent, 1, axis=0) & present.cumsum(axis=0).astype(bool))
        self.last_present = np.where(present & ~left, frames, 0).max(axis=0)
        self.first_absent = np.where(absent & (frames > self.last_present), frames, len(frames)).min(axis=0)
        self.was_present, self._left = np.asarray(present.any(axis=0)), left[-1]
        self.loose = ~(shows & (episode.blob_frames[:, None] < self.first_absent)).any(axis=1)
        self.loose &= (blobs["odds"] > -1) | (blobs["moving"] > 0)  # what is faint and still, the readings will judge

    @cached_property
    def detection_odds(self) -> Array:
        """What no net takes for a disc is not made one by where it lies."""
        found = self.episode.end.detections
        most = np.fmax(np.maximum(found["odds"], found["finder"]), found["second"])
        odds = log_odds(Model.DETECTION, detection_measures(self.episode))[:, 0]
        return np.where(most < 0, np.minimum(odds, most), odds)

    @cached_property
    def hole_odds(self) -> float:
        """NaN in carrom."""
        if not isinstance(self.episode.board, CrokinoleBoard):
            return np.nan
        return log_odds(Model.HOLE, hole_measures(self.episode)).item()

    @cached_property
    def pocket_gains(self) -> Array:
        """For each pocket, the log odds that it shows a piece which it did not before, or 0. Crokinole has one 0."""
        board, sunk = self.episode.board, self.episode.newly_sunk
        if isinstance(board, CrokinoleBoard):
            return np.zeros(1)
        standing_mm = self.episode.end.detections["at_mm"][self.detection_odds > 0]
        sunk = sunk[distances(sunk["at_mm"], standing_mm).min(axis=1, initial=np.inf) > board.disc_radius_mm]
        is_in = distances(board.pockets_mm, sunk["at_mm"]) < board.pocket_radius_mm
        return (is_in * sunk["odds"]).max(axis=1, initial=0)

    @cached_property
    def unmoved(self) -> dict[int, int]:
        """The discs that plainly lie where they did, or nearly, each with the index of its detection."""
        apart_mm = distances(self.places_mm, self.episode.end.detections["at_mm"])
        near = (apart_mm < SAME_PLACE_MM) & ~self._left[:, None] & (self.detection_odds > 2)
        near &= (near.sum(axis=0) == 1) & (near.sum(axis=1, keepdims=True) == 1)
        return dict(zip(*(each.tolist() for each in np.nonzero(near)), strict=True))

    @cached_property
    def origins(self) -> Array:
        """The indices of the discs before that are tails."""
        return np.array([index for index in range(len(self.before)) if index not in self.unmoved], int)

    @cached_property
    def found(self) -> Array:
        """The indices of the detections that are heads."""
        wanted = self.detection_odds > HOPELESS
        wanted[list(self.unmoved.values())] = False
        return np.flatnonzero(wanted)

    @cached_property
    def vacated(self) -> Array:
        """The tails at the discs before."""
        blobs = np.zeros(len(self.origins), BLOB)
        for blob, index in zip(blobs, self.origins.tolist(), strict=True):
            known = self.before[index]
            blob["at_mm"], blob["odds"] = (
                known.disc.at_mm,
                known.looks["odds"][-1] if self.was_present[index] else -3 * known.disc.seen,
            )
            blob["moving"] = blob["held"] = -6
            for name in ("look", "look_error", "radius_mm"):
                blob[name] = known.looks[name][-1]
        ends = ends_at(self.episode, blobs, self.last_present[self.origins])
        ends["until"] = self.first_absent[self.origins] - 1
        return ends

    @cached_property
    def all_tracklets(self) -> list[Array]:
        loose = self.loose.copy()
        # A disc that only the finder is sure of has faint blobs in some frames and none in others.
        near = distances(self.episode.blobs["at_mm"], self.places_mm[list(self.unmoved)]) < SAME_PLACE_MM
        return find_tracklets(self.episode, loose & ~near.any(axis=1), self.vacated)

    @cached_property
    def _weighed_tracklets(self) -> tuple[list[Array], Array]:
        odds = log_odds(Model.TRACKLET, tracklet_measures(self.episode, self.all_tracklets))[:, 0]
        kept = np.sort(np.argsort(-odds)[: min(MOST_TRACKLETS, (odds > HOPELESS / 2).sum())])
        return [self.all_tracklets[index] for index in kept], odds[kept]

    @property
    def tracklets(self) -> list[Array]:
        return self._weighed_tracklets[0]

    @property
    def head_odds(self) -> Array:
        """That each head is a disc."""
        return np.concatenate([self._weighed_tracklets[1], self.detection_odds[self.found]])

    @cached_property
    def slowings(self) -> list[float]:
        """The earlier measures of the table's slowing, then this episode's."""
        return [*self._slowings, *measure_slowing(self.episode, self.tracklets)]

    @property
    def slowing(self) -> float:
        return float(np.median(self.slowings)) if self.slowings else np.nan

    @cached_property
    def tails(self) -> Array:
        tails = self._tracklet_ends(-1)
        # A disc that a hand covers may lie there for as long as the hand does.
        frames = np.arange(len(self.episode.frames))[:, None]
        in_view = self.episode.hands.clear_mm(tails["at_mm"], frames) > self.episode.board.disc_radius_mm / 2
        tails["until"] = np.where(in_view & (frames > tails["frame"]), frames, len(frames)).min(axis=0) - 1
        return np.concatenate([self.vacated, tails])

    @cached_property
    def heads(self) -> Array:
        found = self.episode.end.detections[self.found]
        at_rest = ends_at(self.episode, found, np.full(len(found), len(self.episode.frames) - 1))
        at_rest["odds"], at_rest["clear_mm"] = (
            self.detection_odds[self.found],
            self.episode.end.hidden.clear_mm(found["at_mm"]),
        )
        return np.concatenate([self._tracklet_ends(0), at_rest])

    @cached_property
    def pairs(self) -> tuple[Array, Array]:
        """The indices of each tail and head that could be one disc."""
        tails, heads = self.tails[:, None], self.heads
        ahead = heads["frame"] - tails["frame"]
        at_one_place = lengths(heads["at_mm"] - tails["at_mm"]) < 2 * self.episode.board.disc_radius_mm
        at_rest = (heads["blobs"] == 0) | (tails["blobs"] == 0)
        rows, columns = np.nonzero((ahead > 0) | ((ahead == 0) & at_rest & (at_one_place | (tails["blobs"] == 0))))
        return rows, columns

    def link_measures(self) -> Measures:
        tails, heads = self.pairs
        measures = link_measures(self.episode, self.tails[tails], self.heads[heads], self.vacated, self.slowing)
        # Where a disc has few others to be taken for, it is known again after a long way unseen.
        alike = lengths(self.tails["look"][:, None] - self.heads["look"]) < 3 * np.hypot(
            self.tails["look_error"][:, None], self.heads["look_error"]
        )
        sooner = alike[tails] & (self.heads["frame"] > self.tails["frame"][tails, None])
        sooner &= self.heads["frame"] < self.heads["frame"][heads, None]
        later = alike.T[heads] & (self.tails["frame"] < self.heads["frame"][heads, None])
        later &= self.tails["frame"] > self.tails["frame"][tails, None]
        return {**measures, "alike sooner": np.log1p(sooner.sum(axis=1)), "alike later": np.log1p(later.sum(axis=1))}

    def source_measures(self) -> Measures:
        return source_measures(self.episode, self.heads)

    def fate_measures(self, is_striker: Array | bool) -> Measures:
        return {**self._fate_measures, "striker": is_striker}

    @cached_property
    def _fate_measures(self) -> Measures:
        return fate_measures(self.episode, self.tails, self.hole_odds, self.slowing)

    def _tracklet_ends(self, end: int) -> Array:
        onward = np.full(len(self.episode.blobs), -1)
        for tracklet in self.tracklets:
            inward = tracklet[::-1] if end else tracklet
            onward[inward[:-1]] = inward[1:]
        return chain_ends(self.episode, np.array([each[end] for each in self.tracklets], int), onward)
