"""Says, for each frame of an episode, how likely it is that a disc was flicked since the frame before.

It weighs all that begins to move round that frame, so it does not depend on one disc having been followed rightly.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from calibration.arrays import Array
from calibration.nets import scores_of
from referee.model.board import CarromBoard
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, from_starting_line_mm, lengths, starting_line_mm
from vision.motion.net import is_free
from vision.shots.changes import Change, resting_point
from vision.tracking.episode import Episode
from vision.tracking.graph import Graph
from vision.tracking.models import Measures, Model, log_odds, scaled
from vision.tracking.tracks import Track

# The stretches over which each series is measured: their first and last frames, counted from the frame in question.
STRETCHES = ((-20, -7), (-6, -3), (-2, -2), (-1, -1), (0, 0), (1, 1), (2, 3), (4, 7), (8, 16))
PLAIN_ONSET = 0.5  # the chance of a flick within a few frames
SPREAD = 2  # frames to either side, over which the odds of one flick may be shared


class Onsets:
    def __init__(self, graph: Graph, changes: Mapping[Track, Change]) -> None:
        self._times = graph.episode.times
        self.chances = scores_of(log_odds(Model.ONSET, onset_measures(graph, changes))[:, 0])  # (frames,)
        self.chances[0] = 0

    def near(self, frame: int, spread: int = SPREAD) -> float:
        """How many flicks are to be expected within so many frames of this one."""
        return float(self.chances[max(frame - spread, 0) : frame + spread + 1].sum())

    @cached_property
    def peaks(self) -> Array:
        """(frames,): at the likeliest frame of each flick, the chance of that flick; and zero elsewhere."""
        windows = sliding_window_view(np.pad(self.chances, SPREAD), 2 * SPREAD + 1)
        return np.where(self.chances == windows.max(axis=1), windows.sum(axis=1), 0)

    def likeliest_s(self, first: int, last: int) -> tuple[float, float, float]:
        """The quartiles of the time of a flick that came between these two frames."""
        frames = np.arange(min(first + 1, last), last + 1)
        chances = self.chances[frames] + 1e-9
        # Of two separate moments, the likelier is taken, and not one between them.
        apart = np.abs(frames - frames[:, None])
        chances *= apart[(chances @ (apart <= SPREAD)).argmax()] <= 3 * SPREAD
        times = self._times[np.append(max(frames[0] - 1, 0), frames)]
        early, usual, late = np.interp((0.25, 0.5, 0.75), np.append(0, chances.cumsum()) / chances.sum(), times)
        return float(early), float(usual), float(late)


def onset_measures(graph: Graph, changes: Mapping[Track, Change]) -> Measures:
    """A row for each frame."""
    episode, steps_s = graph.episode, np.diff(graph.episode.times, prepend=np.nan)
    measures = {
        "carrom": isinstance(episode.board, CarromBoard),
        "in motion": episode.in_motion,
        "step": np.log(steps_s / np.nanmedian(steps_s) + 0.01),
        "slowing in a step": np.log(graph.slowing * steps_s**2 + 0.01),
        "frames before": np.log1p(np.arange(len(steps_s))),
        "frames left": np.log1p(np.arange(len(steps_s))[::-1]),
    }
    for name, series in _series(graph, changes).items():
        padded = np.pad(series, (-STRETCHES[0][0], STRETCHES[-1][1]), constant_values=np.nan)
        windows = sliding_window_view(padded, len(series))
        for first, last in STRETCHES:
            stretch = windows[first - STRETCHES[0][0] : last - STRETCHES[0][0] + 1]
            measures[f"{name} from {first}"] = np.nan_to_num(np.fmax.reduce(stretch), nan=0)
    for name, signs in _signs(graph, changes).items():
        measures |= {f"next {name} {part}": value for part, value in _next_sign_measures(graph, signs).items()}
    return measures


def _series(graph: Graph, changes: Mapping[Track, Change]) -> dict[str, Array]:
    """What each frame shows. Each series is zero where it shows nothing."""
    episode, board, blobs = graph.episode, graph.episode.board, graph.episode.blobs
    count, frames = len(episode.frames), episode.blob_frames
    is_disc, moves = scores_of(blobs["odds"]) * (beyond_edge_mm(board, blobs["at_mm"]) < 0), scores_of(blobs["moving"])
    slides = is_disc * moves * scores_of(-blobs["held"] - 1)
    at_the_line = np.exp(-((from_starting_line_mm(board, blobs["at_mm"]) / 40) ** 2))
    at_a_hand = episode.hands.clear_mm(blobs["at_mm"], frames) < 4 * board.disc_radius_mm
    lined_up = is_disc * (1 - moves) * at_the_line * at_a_hand

    def most(values: Array) -> Array:
        series = np.zeros(count)
        np.maximum.at(series, frames, values)
        return series

    strides_mm, struck = np.zeros(count), np.zeros(count)
    for track, change in changes.items():
        points = track.points
        strides = lengths(np.diff(points["at_mm"], axis=0)) / np.maximum(np.diff(points["frame"]), 1)
        np.maximum.at(strides_mm, points["frame"][1:], strides * track.free[1:])
        first, last = resting_point(track)[["frame", "until"]].item()
        struck[first + 1 : last + 2] += scores_of(np.array(change.struck)) / max(last + 1 - first, 1)
    masks = episode.hands.mask
    covered = episode.hands.clear_mm(starting_line_mm(board)[::4], np.arange(count)[:, None]) < 0
    return {
        "sliding": np.sqrt(np.bincount(frames, slides, count)),
        "sliding from a hand": most(slides * at_a_hand),
        "streak": scaled(most(lengths(blobs["streak_mm"]) * is_disc)),
        "stride": scaled(strides_mm),
        "lined up": most(lined_up),
        "left the line": most(lined_up * _is_soon_gone(episode)),
        "carried": most(is_disc * moves * scores_of(blobs["held"])),
        "struck": np.sqrt(struck),
        "line covered": np.sqrt(covered.mean(axis=1)),
        "hands moved": np.sqrt((masks != np.roll(masks, 1, axis=0)).mean(axis=(1, 2))) * (np.arange(count) > 0),
    }


def _is_soon_gone(episode: Episode) -> Array:
    """For each blob, whether no plain one is near its place from two to four frames later."""
    blobs, frames = episode.blobs, episode.blob_frames
    gone = np.zeros(len(blobs), bool)
    for frame in np.unique(frames[blobs["held"] > -3]).tolist():
        later = blobs[(frames >= frame + 2) & (frames <= frame + 4) & (blobs["odds"] > 1)]
        apart_mm = distances(blobs["at_mm"][frames == frame], later["at_mm"]).min(axis=1, initial=np.inf)
        gone[frames == frame] = (apart_mm > 2 * episode.board.disc_radius_mm) & (frame + 2 < len(episode.frames))
    return gone


def _signs(graph: Graph, changes: Mapping[Track, Change]) -> dict[str, Array]:
    """Rows of frame, x_mm, y_mm and speed in mm/s: where each slide was first seen, each hit, and each streak."""
    slides, hits = [], []
    for track, change in changes.items():
        points = track.points
        for first in track.sets_off:
            last = min(first + 2, len(points) - 1)
            way_mm = lengths(points["at_mm"][last] - points["at_mm"][first])
            if way_mm > 0 and (took_s := track.times[last] - track.times[first]) > 0:
                slides.append((points["frame"][first], *points["at_mm"][first], way_mm / took_s))
        if change.struck > 0:
            rest = resting_point(track)
            hits.append((rest["until"] + 1, *rest["at_mm"], np.nan))
    episode, blobs = graph.episode, graph.episode.blobs
    streaks_mm, frames = lengths(blobs["streak_mm"]), episode.blob_frames
    streaks = np.column_stack([frames, blobs["at_mm"], streaks_mm / np.gradient(episode.times)[frames]])
    is_streak = is_free(blobs) & (blobs["odds"] > 0) & (streaks_mm > 2 * episode.board.disc_radius_mm)
    return {"slide": np.reshape(slides, (-1, 4)), "hit": np.reshape(hits, (-1, 4)), "streak": streaks[is_streak]}


def _next_sign_measures(graph: Graph, signs: Array) -> Measures:
    """How well a flick at each frame, from the nearest hand on the starting line, would lead to the next sign."""
    episode, frames = graph.episode, np.arange(len(graph.episode.frames))
    signs = np.vstack([signs[signs[:, 0].argsort(kind="stable")], (len(frames), np.nan, np.nan, np.nan)])
    following = np.searchsorted(signs[:, 0], frames)
    sign, line_mm = signs[following], starting_line_mm(episode.board)[::4]
    sign_frames = sign[:, 0].astype(int).clip(max=len(frames) - 1)
    wait_s = episode.times[sign_frames] - (episode.times + episode.times[np.maximum(frames - 1, 0)]) / 2
    detours_mm = 4 * episode.hands.clear_mm(line_mm, frames[:, None]).clip(0)
    way_mm = (lengths(sign[:, None, 1:3] - line_mm) + detours_mm).min(axis=1)
    return {
        "in frames": np.log1p(np.where(following < len(signs) - 1, sign_frames - frames, 100)),
        "after the last": np.log1p(np.where(following > 0, frames - signs[following - 1, 0], 100)),
        "way": scaled(way_mm),
        "pace": np.log((sign[:, 3] * wait_s + np.nan_to_num(graph.slowing) * wait_s**2 / 2 + 15) / (way_mm + 15)),
        "slide needed": np.log(((way_mm + 15) / (wait_s + 1e-3)) ** 2 / 2 / graph.slowing),
    }
