"""Says, from the simulator's truth, what each of the tracker's models should have answered in an episode."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard, Colour, Disc
from referee.model.observed import Shot
from tools.simulator.states import Motion
from tools.video.recordings import MOTIONS, Recorded, Truth
from vision.geometry import distances, lengths
from vision.shots.changes import change_measures, changes, resting_point
from vision.shots.flicks import flick_measures, hands_alone_cost
from vision.shots.launches import Launch, launches
from vision.shots.onsets import Onsets, onset_measures
from vision.shots.update import HIDDEN_ERROR_MM
from vision.state.inventory import KnownDisc
from vision.state.reading import DETECTION
from vision.tracking.episode import Episode
from vision.tracking.graph import Graph
from vision.tracking.models import Measures, Model, table
from vision.tracking.rest import detection_measures, hole_measures
from vision.tracking.tracklets import PLAIN, find_tracklets, tracklet_measures
from vision.tracking.tracks import Fate, Track

NONE = -1  # in place of a piece
MATCH_MM = 13.0
OTHER_START_MM = 30.0  # a launch that is so much further than another from the true start is a wrong one
QUIET_SHARE = 0.4  # of the frames with no flick, that the onset model is fitted on
AT_REST, SLIDING, HELD, OFF, GONE = (MOTIONS.index(each) for each in (*Motion, None))


class Rows(NamedTuple):
    model: Model
    names: list[str]
    values: Array  # (rows, names)
    answers: Array  # (rows, answers); NaN where either would do
    offsets: Array  # (rows, answers): log odds that are added to the model's


def _rows(
    model: Model, measures: Measures, answers: Array, kept: Array | None = None, offsets: Array | float = 0
) -> Rows:
    names = sorted(measures)
    values = table(measures, names)
    answers = np.asarray(answers, np.float32).reshape(len(values), -1 if len(values) else np.shape(answers)[-1] or 1)
    kept = np.ones(len(values), bool) if kept is None else kept
    return Rows(model, names, values[kept], answers[kept], (np.zeros_like(answers) + offsets)[kept])


class Labels:
    def __init__(self, recording: Recorded, truth: Truth, episode: Episode) -> None:
        self._recording, self._episode, self._times = recording, episode, truth.times
        self._places_mm, self._motions = truth.places_mm, truth.motions
        self._is_practice = any(t < truth.times[-1] and truth.times[0] < end_t for t, end_t in recording.practice_s)

    @cached_property
    def _blob_pieces(self) -> Array:
        blobs = self._episode.blobs
        return self._pieces_at(blobs["at_mm"], self._episode.blob_frames, MATCH_MM + lengths(blobs["streak_mm"]) / 3)

    @cached_property
    def detection_pieces(self) -> Array:
        """Of two detections of one piece, the nearer has it."""
        at_mm = self._episode.end.detections["at_mm"]
        pieces = self._pieces_at(at_mm, -1, MATCH_MM)
        off_mm = lengths(at_mm - self._places_mm[-1, pieces])
        return np.where(((pieces[:, None] == pieces) & (off_mm[:, None] > off_mm)).any(axis=1), NONE, pieces)

    def true_board(self) -> list[KnownDisc]:
        """The discs in play at the start, as a tracker that had made no mistake would know them."""
        start, known = self._episode.start, []
        for piece in np.flatnonzero(self._motions[0] == AT_REST).tolist():
            at_mm, colour = self._places_mm[0, piece], self._recording.colours[piece]
            apart_mm = distances(at_mm, start.detections["at_mm"])[0]
            is_next = any(
                shot.disc.id == self._recording.ids[piece] and shot.t > self._times[0] for shot in self._recording.shots
            )
            if colour is Colour.STRIKER or is_next or start.hidden.mask.all():
                continue
            if apart_mm.min(initial=np.inf) < MATCH_MM:
                looks = start.detections[[apart_mm.argmin()]]
                disc = Disc(piece, colour, tuple(looks["at_mm"][0].tolist()), float(looks["error_mm"][0]))
            else:
                looks, disc = np.zeros(1, DETECTION), Disc(piece, colour, tuple(at_mm.tolist()), 1.0, seen=False)
                looks["look_error"], looks["radius_mm"] = 0.3, self._episode.board.disc_radius_mm
            known.append(KnownDisc(disc, looks, told={each: 10.0 * (each is not colour) for each in Colour}))
        return known

    def of_readings(self) -> Iterator[Rows]:
        episode = self._episode
        if episode.end.is_fresh and len(episode.end.detections):
            yield _rows(Model.DETECTION, detection_measures(episode), self.detection_pieces != NONE)
        if not isinstance(episode.board, CarromBoard):
            sunk = (self._motions == OFF) & (lengths(self._places_mm) < 2 * episode.board.hole_radius_mm)
            # The floor of a real hole is often dark, and may pass for a disc far more plainly than a drawn one does.
            floor = np.random.default_rng(len(episode.blobs)).uniform(-6, 4)
            dark = replace(
                episode, frames=[replace(each, holes=np.maximum(each.holes, floor)) for each in episode.frames]
            )
            for each in (episode, dark):
                yield _rows(Model.HOLE, hole_measures(each), np.array([(sunk.any(axis=0) & ~sunk[0]).any()]))

    def of_steps(self, graph: Graph) -> Iterator[Rows]:
        """The steps of each round, if the rounds before took the short true ones and half of the others."""
        found, rng = [], np.random.default_rng(0)

        def judge(tails: Array, heads: Array, measures: Measures) -> Array:
            pieces, at_mm = self._blob_pieces, self._episode.blobs["at_mm"]
            same = np.where(pieces[tails] == NONE, lengths(at_mm[tails] - at_mm[heads]) < MATCH_MM / 2, True)
            same &= pieces[tails] == pieces[heads]
            is_short = lengths(at_mm[tails] - at_mm[heads]) < MATCH_MM
            found.append(_rows(Model.STEP, measures, same, rng.random(len(same)) < np.where(is_short, 0.1, 0.4)))
            return np.where(same & (is_short | (rng.random(len(same)) < 0.5)), 2 * PLAIN, 0)

        find_tracklets(self._episode, graph.loose, graph.vacated, judge)
        yield from found

    def of_tracklets(self, graph: Graph) -> Iterator[Rows]:
        if graph.all_tracklets:
            unmoved = {*self._origin_pieces(graph)[list(graph.unmoved)].tolist(), NONE}
            real = [_commonest(self._blob_pieces[each]) not in unmoved for each in graph.all_tracklets]
            yield _rows(Model.TRACKLET, tracklet_measures(self._episode, graph.all_tracklets), np.array(real))

    def of_edges(self, graph: Graph) -> Iterator[Rows]:
        """Of the tails and heads that truly are discs."""
        firsts, lasts = (
            [_commonest(self._blob_pieces[each[part]]) for each in graph.tracklets]
            for part in (slice(3), slice(-3, None))
        )
        tail_pieces = np.array([*self._origin_pieces(graph)[graph.origins], *lasts], int)
        head_pieces = np.array([*firsts, *self.detection_pieces[graph.found]], int)
        (tails, heads), is_striker = graph.pairs, np.array([each is Colour.STRIKER for each in self._recording.colours])
        real = (tail_pieces[tails] != NONE) & (head_pieces[heads] != NONE)
        linked, tail_taken, head_taken = (
            np.zeros(len(tails), bool),
            np.zeros(len(tail_pieces), bool),
            np.zeros(len(head_pieces), bool),
        )
        gaps = (
            graph.heads["frame"][heads]
            - graph.tails["frame"][tails]
            + 0.6 * (graph.heads["blobs"][heads] == 0)
            + 0.3 * (graph.tails["blobs"][tails] == 0)
        )
        for pair in np.argsort(gaps, kind="stable").tolist():
            tail, head = tails[pair], heads[pair]
            if real[pair] and tail_pieces[tail] == head_pieces[head] and not (tail_taken[tail] or head_taken[head]):
                linked[pair] = tail_taken[tail] = head_taken[head] = True
        if real.any():
            yield _rows(Model.LINK, graph.link_measures(), linked, real)
        if len(head_pieces):
            new = ~head_taken[:, None] & (is_striker[head_pieces, None] == (True, False))
            yield _rows(Model.SOURCE, graph.source_measures(), new, head_pieces != NONE)
        if len(tail_pieces):
            fates = [
                Fate.FOUND if taken else self._fate(piece, end)
                for piece, end, taken in zip(tail_pieces, graph.tails, tail_taken, strict=True)
            ]
            answers = np.array(fates)[:, None] == np.arange(Fate.FOUND)
            yield _rows(Model.FATE, graph.fate_measures(is_striker[tail_pieces]), answers, tail_pieces != NONE)

    def of_changes(self, graph: Graph, tracks: list[Track]) -> Iterator[Rows]:
        if self._is_practice or not tracks:
            return
        hit = {
            disc
            for shot in self._recording.shots
            for contact in shot.contacts
            for disc in (contact.by, contact.on)
            if self._times[0] < contact.t <= self._times[-1] + 0.05 and disc != shot.disc.id
        }
        pieces = np.array([self._piece_of(graph, each) for each in tracks])
        struck = np.isin(np.array(self._recording.ids)[pieces], list(hit)) & (pieces != NONE)
        stirred = (self._motions != AT_REST).any(axis=0) | (lengths(self._places_mm[-1] - self._places_mm[0]) > 1)
        was_held = (self._motions == HELD).any(axis=0)[pieces]
        handled = (
            ~struck & (pieces != NONE) & np.where([each.origin is None for each in tracks], was_held, stirred[pieces])
        )
        yield _rows(Model.CHANGE, change_measures(graph, tracks), np.column_stack([struck, handled]))

    def of_onsets(self, graph: Graph, tracks: list[Track]) -> Iterator[Rows]:
        """Most frames have no flick, so only some of those are kept."""
        if self._is_practice:
            return
        flicked = np.isin(
            np.arange(len(self._times)), np.searchsorted(self._times, [each.t for each in self._recording.shots])
        )
        kept = flicked | (np.random.default_rng(len(self._episode.blobs)).random(len(flicked)) < QUIET_SHARE)
        kept[0] = False
        measures = onset_measures(graph, changes(graph, tracks))
        yield _rows(Model.ONSET, measures, flicked, kept, -np.log(QUIET_SHARE))

    def of_flicks(self, graph: Graph, tracks: list[Track]) -> Iterator[Rows]:
        if self._is_practice:
            return
        changed, shots = (
            changes(graph, tracks),
            [each for each in self._recording.shots if self._times[0] - 0.3 < each.t < self._times[-1]],
        )
        onsets = Onsets(graph, changed)
        found = launches(graph, tracks, changed, onsets)
        off_mm = np.array(
            [self._start_off_mm(graph, each, shots) if each.track in changed else np.inf for each in found]
        )
        own = (off_mm < off_mm.min(initial=np.inf) + OTHER_START_MM).tolist()
        for launch, is_own in zip(found, own, strict=True):
            is_shot = any(abs(shot.t - launch.t) < 0.7 for shot in shots)
            is_own |= is_shot and not any(own) and launch.track not in changed
            # A launch at another moment than the episode's shot says nothing of whether there was one.
            answers = np.array([np.nan if shots and not is_shot else is_shot, is_own])
            yield _rows(
                Model.FLICK,
                flick_measures(graph, launch, changed, onsets),
                answers,
                None,
                np.array([hands_alone_cost(launch, changed), 0]),
            )

    def _start_off_mm(self, graph: Graph, launch: Launch, shots: list[Shot]) -> float:
        """How far a launch is from where its disc was truly flicked; infinite if it was not, at about that time."""
        piece = self._piece_of(graph, launch.track, launch.first)
        for shot in shots:
            if piece != NONE and abs(shot.t - launch.t) < 0.5 and shot.disc.id == self._recording.ids[piece]:
                start_mm = self._places_mm[max(int(np.searchsorted(self._times, shot.t)) - 1, 0), piece]
                return float(np.nan_to_num(lengths(start_mm - launch.at_mm)))
        return np.inf

    def _pieces_at(self, points_mm: Array, frames: Array | int, within_mm: Array | float) -> Array:
        apart_mm = lengths(self._places_mm[frames] - points_mm[:, None])
        apart_mm = np.where(self._motions[frames] < OFF, apart_mm, np.inf)
        return np.where(apart_mm.min(axis=1) < within_mm, apart_mm.argmin(axis=1), NONE)

    def _origin_pieces(self, graph: Graph) -> Array:
        within_mm = [MATCH_MM + 3 * HIDDEN_ERROR_MM * (each.disc.error_mm >= HIDDEN_ERROR_MM) for each in graph.before]
        return self._pieces_at(graph.places_mm, 0, np.array(within_mm))

    def _piece_of(self, graph: Graph, track: Track, first: int = 0) -> int:
        if track.origin is not None:
            return int(self._origin_pieces(graph)[track.origin])
        points = track.points[max(first - 1, 0) :][:5] if first else resting_point(track)[None]
        return _commonest(
            self._pieces_at(points["at_mm"], points["frame"], MATCH_MM + lengths(points["streak_mm"]) / 3)
        )

    def _fate(self, piece: int, end: Array) -> Fate:
        """Of a piece that was last seen at this end."""
        board, motions, places_mm = (
            self._episode.board,
            self._motions[end["frame"] :, piece],
            self._places_mm[end["frame"] :, piece],
        )
        if motions[-1] in (AT_REST, SLIDING):
            if lengths(places_mm[-1] - end["at_mm"]) < 2 * MATCH_MM:
                return Fate.STAYED
            return Fate.HIDDEN if self._episode.end.hidden.clear_mm(places_mm[-1]) < board.disc_radius_mm else Fate.LOST
        for exit_ in (each for shot in self._recording.shots for each in shot.exits[::-1]):
            if (
                exit_.disc == self._recording.ids[piece]
                and self._times[end["frame"]] - 0.2 < exit_.t < self._times[-1] + 0.1
            ):
                return Fate[exit_.way.name]
        left = (motions >= HELD).argmax()
        if motions[left] == OFF and not isinstance(board, CarromBoard):
            return Fate.HOLE if lengths(places_mm[left]) < 2 * board.hole_radius_mm else Fate.DITCH
        return Fate.TAKEN


def _commonest(pieces: Array) -> int:
    return Counter(pieces.tolist()).most_common(1)[0][0]
