"""Reads a board at rest with every net, and learns the empty board from it."""

from typing import Protocol

import cv2
import numpy as np

from calibration.arrays import Array
from referee.model.board import CrokinoleBoard
from vision.detection.circle import unit_circle
from vision.detection.colours import from_code, to_code
from vision.detection.finder import DiscFinder
from vision.detection.found import LIKELY, Candidate, Place, Sighting
from vision.detection.inputs import beyond_edge_mm
from vision.detection.pieces import Piece, read_pieces
from vision.frame import Frame
from vision.geometry import as_points, distances, lengths
from vision.motion.background import Background
from vision.motion.foreground import Holes
from vision.motion.hands import HandMap
from vision.motion.net import BLOB, Output, blobs_near
from vision.motion.registration import RegisteredFrame
from vision.motion.sampler import Sample, Sampler
from vision.motion.top_view import CELL_MM, to_look
from vision.state.reading import COLOURS, DETECTION, NOT_FOUND, Reading

BLOB_ERROR_MM = 2.5  # of the motion net's place for a disc at rest
SHADOW_MM = 12.0  # round a disc or a hand, kept out of the background
COLOURLESS_LEVELS = 2.5  # between the channels of nine pixels in ten: a score bug may keep its colour

_HOLE = np.concatenate([radius * unit_circle(12) for radius in (0.3, 0.7)])  # in the hole's radii
_ROUND_THE_HOLE = 2.2 * unit_circle(16)


class Memory(Protocol):
    """What earlier matches have shown of a table: see `vision.table.recall`."""

    def prime(self, background: Background, sample: Sample, try_again: bool) -> None: ...

    def amended(self, reading: Reading, sample: Sample, bare: Array) -> Reading: ...


class BoardReader:
    def __init__(self, sampler: Sampler, memory: Memory | None = None) -> None:
        self._memory = memory
        self._sampler, self._finder = sampler, DiscFinder(sampler.rectifier.fit)

    def read(self, sample: Sample, second_opinion: bool) -> tuple[Reading, Sample]:
        """The reading, and the sample as it looks against the background that has learned from it."""
        sampler, rectifier, fit = self._sampler, sample.rectifier, sample.rectifier.fit
        if self._finder.fit.camera != fit.camera:
            self._finder = DiscFinder(fit)
        found, cover = self._finder.find(sample.frame)
        pieces = read_pieces(self._finder, sample.frame)[0] if second_opinion else []
        if not sampler.background.seen.any():
            likely_mm = [
                each.at_mm for each in (*found, *(piece.sighting for piece in pieces)) if _stands(each, LIKELY)
            ]
            hidden = rectifier.footprints(likely_mm, SHADOW_MM) | _grown(self._on_top_view(cover, sample))
            sampler.background.learn(sample.look, ~hidden)
        if self._memory:
            self._memory.prime(sampler.background, sample, try_again=second_opinion)
        sample = sampler.examine_again(sample)
        detections = self._detections(sample, [each for each in found if _stands(each)], pieces)
        if not second_opinion:
            detections["second"] = np.nan
        reading = Reading(
            sample.t,
            detections,
            HandMap(sample.foreground.hands.mask | ~rectifier.grid.in_picture[::2, ::2]),
            max((_log_odds(each.score) for each in found if each.place is Place.HOLE), default=NOT_FOUND),
            _hole_look(sample),
            to_look(from_code(to_code(self._finder.surface_lab))[None, None]).ravel(),
            _is_colourless(sample.frame),
            second_opinion,
        )
        sampler.background.learn(sample.look, bare := _bare(sample, detections))
        if self._memory:
            reading = self._memory.amended(reading, sample, bare)
        return reading, sampler.examine_again(sample)

    def _detections(self, sample: Sample, found: list[Sighting], pieces: list[Piece]) -> Array:
        """One for each place where any net sees a disc."""
        fit, blobs = sample.rectifier.fit, sample.foreground.blobs
        radius_mm, pieces = fit.board.disc_radius_mm, [each for each in pieces if _stands(each.sighting)]
        sightings = [*found, *(each.sighting for each in pieces)]
        sightings.sort(key=lambda each: -each.score)
        places_mm = as_points([each.at_mm for each in sightings])
        firsts = ~np.triu(distances(places_mm, places_mm) < radius_mm, 1).any(axis=0)
        sightings = [sightings[index] for index in np.flatnonzero(firsts)]
        alone = distances(blobs["at_mm"], places_mm[firsts]).min(axis=1, initial=np.inf) > radius_mm
        guesses = [
            Candidate((x, y), radius_mm, fit.board.disc_height_mm, BLOB_ERROR_MM, 0.0, Place.SURFACE)
            for x, y in blobs["at_mm"][alone & (beyond_edge_mm(fit.board, blobs["at_mm"]) < 0)].tolist()
        ]
        box = self._finder.straightener.box
        sightings += self._finder.refine(sample.frame.colour(box), box, guesses) if guesses else []

        places_mm = as_points([each.at_mm for each in sightings])
        detections = np.zeros(len(sightings), DETECTION)
        near = blobs_near(sample.said, Output.DISC, places_mm)
        has_peak, peaks = _nearest(places_mm, blobs["at_mm"], radius_mm)
        near[has_peak] = blobs[peaks]
        detections[list(BLOB.names or ())] = near
        detections["at_mm"], detections["apart_mm"] = places_mm, has_peak * lengths(near["at_mm"] - places_mm)
        detections["error_mm"] = np.hypot([each.error_mm for each in sightings], fit.error_mm)
        detections["fitted_radius_mm"] = [each.radius_mm for each in sightings]
        detections["lab"] = np.reshape([each.even_lab for each in sightings], (-1, 3))
        detections["sunk"] = blobs_near(sample.said, Output.SUNK, places_mm)["odds"]
        detections["bare_seen"] = sample.rectifier.sample(self._sampler.background.seen, places_mm)
        for name, said in (("finder", found), ("second", [each.sighting for each in pieces])):
            matched, indices = _nearest(places_mm, [each.at_mm for each in said], radius_mm)
            detections[name] = NOT_FOUND
            detections[name][matched] = [_log_odds(said[index].score) for index in indices]
        chances = [[pieces[index].chances.get(colour, 0) for colour in COLOURS] for index in indices]
        detections["chances"][matched] = np.reshape(chances, (-1, len(COLOURS)))
        return detections[~Holes(fit).under(places_mm).any(axis=1)]

    def _on_top_view(self, mask: Array, sample: Sample) -> Array:
        """A mask on the finder's grid, on the motion net's. Beyond the finder's view, its outermost cells stand in."""
        cells = np.rint(self._finder.straightener.to_cells(sample.rectifier.grid.grid_mm[0, :, 0])).astype(int)
        return mask[np.ix_(*[cells.clip(0, len(mask) - 1)] * 2)]


def _stands(sighting: Sighting, least_score: float = 0.0) -> bool:
    return sighting.place is Place.SURFACE and sighting.score > least_score


def _log_odds(score: float) -> float:
    return float(np.clip(np.log((score + 1e-6) / (1.000001 - score)), NOT_FOUND, -2 * NOT_FOUND))


def _nearest(these_mm: Array, those_mm: Array | list, within_mm: float) -> tuple[Array, Array]:
    """Which of these points have one of those near; and for each that has, the index of the nearest."""
    apart_mm = np.column_stack([distances(these_mm, those_mm), np.full(len(these_mm), within_mm)])
    nearest = apart_mm.argmin(axis=1)
    return nearest < len(those_mm), nearest[nearest < len(those_mm)]


def _bare(sample: Sample, detections: Array) -> Array:
    """The cells that surely show the empty board. Where it is known already, the least sign of a disc keeps it."""
    likely = detections["odds"].clip(-2, 3) + np.fmax(detections["finder"], detections["second"]) > -1
    kept_out = likely | (detections["bare_seen"] & (detections["odds"] > NOT_FOUND))
    seen = sample.foreground
    places_mm = [
        detections["at_mm"][kept_out],
        seen.blobs["at_mm"][(seen.blobs["odds"] > 0) & (seen.blobs["held"] > 0)],
        seen.sunk["at_mm"][seen.sunk["odds"] > 0],
    ]
    hands = np.kron(sample.said[Output.HAND] > -1, np.ones((2, 2), bool))
    return ~(sample.rectifier.footprints(np.vstack(places_mm), SHADOW_MM) | _grown(hands))


def _grown(mask: Array) -> Array:
    size = 2 * round(SHADOW_MM / CELL_MM) + 1
    return cv2.dilate(mask.view(np.uint8), np.ones((size, size), np.uint8)).view(bool)


def _hole_look(sample: Sample) -> Array | None:
    fit = sample.rectifier.fit
    if not isinstance(fit.board, CrokinoleBoard):
        return None
    hole, around = (
        sample.look.reshape(3, -1).T[sample.rectifier.cells(Holes(fit).floors_mm + fit.board.hole_radius_mm * each)]
        for each in (_HOLE, _ROUND_THE_HOLE)
    )
    return hole - np.median(around, axis=0)


def _is_colourless(frame: Frame) -> bool:
    as_filmed = frame.frame if isinstance(frame, RegisteredFrame) else frame  # which is far quicker to shrink
    return float(np.percentile(np.ptp(as_filmed.colour(shrink=8)[::2, ::2], axis=2), 90)) < COLOURLESS_LEVELS
