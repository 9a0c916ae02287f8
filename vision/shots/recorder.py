"""Turns the frames between two rest states into an episode. This is where pixels end."""

from dataclasses import dataclass, replace
from math import hypot

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard, Colour
from vision.detection.found import LIKELY
from vision.geometry import as_points, distances, from_starting_line_mm, lengths
from vision.motion.foreground import FAINTEST, Foreground, patch_strength
from vision.motion.hands import HandMap
from vision.motion.movers import FREE_MM, SAME_PLACE_MM
from vision.shots.episode import Blobs, Detection, Episode, Presence
from vision.shots.hole import HoleWatch
from vision.state.board import BoardState
from vision.state.observation import NEWCOMER, BoardObservation

KEPT_SHARE = 0.5  # of a disc's patch, which noise and shade may change
BARE_SHARE = 0.35  # and the most that is left of it where the surface is bare
FRINGE_MM = 6.0  # a hand this near to a disc changes its look
OWN_BLOB_MM = 14.0  # how far from a resting disc its blob may lie
LEANING_MM = 26.0  # from the centre, within which a disc changes the hole's look


@dataclass(frozen=True)
class Sample:
    """What is kept of one frame."""

    t: float
    hands: HandMap
    presence: Array
    blobs_mm: Array
    contrasts: Array
    clear_mm: Array


class EpisodeRecorder:
    def __init__(self, state: BoardState, start: Foreground, hole: HoleWatch) -> None:
        self._state, self.start, self._hole = state, start, hole
        self._discs, self.places_mm = tuple(state.discs), state.places_mm()
        self._patches = np.full(start.patches(self.places_mm).shape, np.nan)
        for row, each in zip(self._patches, self._discs, strict=True):
            row[:] = np.nan if each.patch is None else each.patch
        self.samples: list[Sample] = []
        self.add(start)

    def presence(self, seen: Foreground) -> Array:
        """A disc that looks as it did is there, and a bare surface is bare, however near a hand may be."""
        patches, size = seen.patches(self.places_mm), lengths(self._patches)
        covered = seen.hands.clear_mm(self.places_mm) < seen.rectifier.fit.board.disc_radius_mm + FRINGE_MM
        present, bare = lengths(patches - self._patches) < KEPT_SHARE * size, lengths(patches) < BARE_SHARE * size
        bare &= patch_strength(patches) < FAINTEST  # beside a dark disc, a pale sleeve is nearly bare
        hidden = (covered & ~bare) | np.isnan(size)
        return np.where(present, Presence.PRESENT, np.where(hidden, Presence.HIDDEN, Presence.ABSENT))

    def add(self, seen: Foreground) -> Sample:
        self.samples = [each for each in self.samples if each.t < seen.t]
        presence = self.presence(seen)
        kept = (distances(seen.blobs_mm, self.places_mm[presence == Presence.PRESENT]) > OWN_BLOB_MM).all(axis=1)
        # What was there from the start and is no disc is print that the background lacks, or a shadow.
        was_a_disc = (distances(seen.blobs_mm, self.places_mm) < OWN_BLOB_MM).any(axis=1)
        kept &= (seen.blobs_clear_mm > 0) & (was_a_disc | seen.changed_since(self.start, seen.blobs_mm))
        blobs = seen.blobs_mm[kept], seen.blob_contrasts[kept], seen.blobs_clear_mm[kept]
        self.samples.append(Sample(seen.t, seen.hands, presence, *blobs))
        return self.samples[-1]

    def episode(self, end: BoardObservation, in_motion: bool) -> Episode:
        """Up to an observation, whose frame is the last."""
        self.add(end.seen)
        samples = (
            self.samples if len(self.samples) > 1 else [replace(self.samples[0], t=end.seen.t - 1e-3), *self.samples]
        )
        frames = np.repeat(np.arange(len(samples)), [len(each.blobs_mm) for each in samples])
        parts = [(each.blobs_mm, each.contrasts, each.clear_mm) for each in samples]
        return Episode(
            end.seen.rectifier.fit.board,
            self._discs,
            self._labs(),
            dict(self._state.contrasts),
            np.array([each.t for each in samples]),
            Blobs(frames, *(np.concatenate(each) for each in zip(*parts, strict=True))),
            HandMap.stacked([each.hands for each in samples]),
            np.array([each.presence for each in samples]),
            self._detections(end),
            end.hidden,
            self._hole_odds(end),
            in_motion,
        )

    def completed(self, episode: Episode, first: BoardObservation, later: BoardObservation) -> Episode:
        """The same episode, with what a later observation shows of the places that were hidden at its end."""

        def uncovered(points_mm: Array) -> Array:
            was_mm = episode.hidden.clear_mm(points_mm)
            return (was_mm < FREE_MM) & (later.hidden.clear_mm(points_mm) > np.maximum(was_mm, 0))

        kept = [each for each in episode.after if not uncovered(np.array(each.sighting.at_mm))]
        kept_mm = [each.sighting.at_mm for each in kept]
        shown = [
            each
            for each in self._detections(later)
            if uncovered(np.array(each.sighting.at_mm))
            and (distances(each.sighting.at_mm, kept_mm) > SAME_PLACE_MM).all()
        ]
        presence = episode.presence.copy()
        repaired = uncovered(self.places_mm) & (presence[-1] == Presence.HIDDEN)
        presence[-1, repaired] = self.presence(later.seen)[repaired]
        return replace(
            episode,
            presence=presence,
            after=(*kept, *shown),
            hidden=HandMap(np.maximum(episode.hidden.cells, later.hidden.cells)),
            hole_odds=self._hole_odds(later) if first.hole_look is None else episode.hole_odds,
        )

    def _labs(self) -> dict[Colour, Array]:
        """Until the first stroke, the striker's colour is known only from where it is lined up."""
        labs, board = dict(self._state.colours.looks), self.start.rectifier.fit.board
        for each in (each for each in self._discs if each.held and each.score > NEWCOMER):
            if isinstance(board, CarromBoard) and from_starting_line_mm(board, each.disc.at_mm) < FREE_MM:
                labs.setdefault(Colour.STRIKER, each.lab)
        return labs

    def _detections(self, end: BoardObservation) -> tuple[Detection, ...]:
        places_mm, fit = as_points([each.at_mm for each in end.sightings]), end.seen.rectifier.fit
        now, then = end.seen.patches(places_mm), self.start.patches(places_mm)
        new = patch_strength(now - then) > np.maximum(FAINTEST, KEPT_SHARE * patch_strength(now))
        return tuple(
            Detection(each, hypot(each.error_mm, fit.error_mm), is_new, clear_mm)
            for each, is_new, clear_mm in zip(end.sightings, new.tolist(), end.hidden.clear_mm(places_mm), strict=True)
        )

    def _hole_odds(self, end: BoardObservation) -> float:
        handled = min(each.hands.clear_mm((0, 0)) for each in self.samples) < FREE_MM
        standing_mm = [*self.places_mm, *(each.at_mm for each in end.sightings if each.score > LIKELY / 2)]
        return self._hole.odds(end, bool(handled or (lengths(as_points(standing_mm)) < LEANING_MM).any()))
