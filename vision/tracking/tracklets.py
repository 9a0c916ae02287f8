"""Joins the blobs of successive frames into tracklets: chains that are plainly one disc."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, from_starting_line_mm, lengths
from vision.tracking.ends import chain_ends
from vision.tracking.episode import Episode
from vision.tracking.models import Measures, Model, log_odds, scaled
from vision.tracking.motion_model import link_measures

PLAIN = 3.0  # the log odds from which a step is taken, and by which it must beat each rival
ROUNDS = 3  # each gives the next more velocities to go by

# From the indices of blobs, those of blobs in the following frames, and their measures, to log odds.
Judge = Callable[[Array, Array, Measures], Array]


def _fitted(_tails: Array, _heads: Array, measures: Measures) -> Array:
    return log_odds(Model.STEP, measures)[:, 0]


def find_tracklets(episode: Episode, loose: Array, vacated: Array, judge: Judge = _fitted) -> list[Array]:
    """The indices of each tracklet's blobs. `loose` masks the episode's blobs that are no known disc at rest."""
    tails, heads = _steps(episode, loose)
    earlier, later = np.full((2, len(loose)), -1)
    for _ in range(ROUNDS):
        is_open = (later[tails] < 0) & (earlier[heads] < 0)
        if not is_open.any():
            break
        tails, heads = tails[is_open], heads[is_open]
        ends = chain_ends(episode, tails, earlier), chain_ends(episode, heads, later)
        odds = judge(tails, heads, link_measures(episode, *ends, vacated, np.nan))
        rivals = np.maximum(_best_rival(tails, odds), _best_rival(heads, odds))
        taken = (odds > PLAIN) & (odds > rivals + PLAIN)
        if not taken.any():
            break
        later[tails[taken]], earlier[heads[taken]] = heads[taken], tails[taken]
        tails, heads = tails[odds > -2 * PLAIN], heads[odds > -2 * PLAIN]
    tracklets, following = [], later.tolist()
    for blob in np.flatnonzero(loose & (earlier < 0)).tolist():
        tracklets.append([blob])
        while (blob := following[blob]) >= 0:
            tracklets[-1].append(blob)
    return [np.array(each) for each in tracklets]


def tracklet_measures(episode: Episode, tracklets: list[Array]) -> Measures:
    board, sizes = episode.board, np.array([len(each) for each in tracklets], int)
    indices, firsts = np.concatenate([*tracklets, np.zeros(0, int)]), sizes.cumsum() - sizes
    blobs, frames = episode.blobs[indices], episode.blob_frames[indices]
    at_mm, start_mm = blobs["at_mm"], np.repeat(blobs["at_mm"][firsts], sizes, axis=0)
    measures = {
        "carrom": isinstance(board, CarromBoard),
        "blobs": np.log(sizes),
        "best odds": np.maximum.reduceat(blobs["odds"].clip(-3, 8), firsts),
        "reach": scaled(np.maximum.reduceat(lengths(at_mm - start_mm), firsts)),
        "from the first frame": frames[firsts] == 0,
        "to the last frame": frames[firsts + sizes - 1] == len(episode.frames) - 1,
    }
    for name, values in {
        "odds": blobs["odds"].clip(-3, 8),
        "moving": blobs["moving"].clip(-6, 6),
        "held": blobs["held"].clip(-6, 6),
        "streak": scaled(lengths(blobs["streak_mm"])),
        "look error": np.log(blobs["look_error"]),
        "clear": scaled(episode.hands.clear_mm(at_mm, frames)),
        "from the edge": scaled(beyond_edge_mm(board, at_mm)),
        "from the line": scaled(from_starting_line_mm(board, at_mm)),
    }.items():
        measures[name] = np.add.reduceat(values, firsts) / sizes
    return measures


def measure_slowing(episode: Episode, tracklets: list[Array]) -> list[float]:
    """In mm/s², from each long stretch in which a disc slid freely, and as evenly slowing as the jitter can show."""
    found = []
    for tracklet in tracklets:
        blobs = episode.blobs[tracklet]
        free = (blobs["moving"] > 0) & (blobs["held"] < 0)
        if free.sum() < 6:
            continue
        at_mm, times = blobs["at_mm"][free], episode.times[episode.blob_frames[tracklet[free]]]
        along_mm = np.concatenate([[0], lengths(np.diff(at_mm, axis=0)).cumsum()])
        # The straight end of its way: an earlier part may hold a collision.
        straight = np.flatnonzero(along_mm[-1] - along_mm > 1.02 * lengths(at_mm - at_mm[-1]) + 2).max(initial=-1) + 1
        if len(times) - straight >= 6:
            (half, _, _), spread = np.polyfit(times[straight:] - times[-1], along_mm[straight:], 2, cov=True)
            if -half > 5 * np.sqrt(spread[0, 0]):
                found.append(-2 * float(half))
    return found


def _steps(episode: Episode, loose: Array) -> tuple[Array, Array]:
    """Pairs of blobs in successive frames. A blob with another all but at its own place needs no further choice."""
    indices = np.flatnonzero(loose)
    frames = np.split(indices, np.searchsorted(episode.blob_frames[indices], np.arange(1, len(episode.frames))))
    tails, heads = [np.zeros(0, int)], [np.zeros(0, int)]
    for here, following in pairwise(frames):
        if len(here) and len(following):
            stays = (
                distances(*(episode.blobs["at_mm"][each] for each in (here, following)))
                < episode.board.disc_radius_mm / 2
            )
            rows, columns = np.nonzero(stays | ~(stays.any(axis=1, keepdims=True) | stays.any(axis=0)))
            tails.append(here[rows])
            heads.append(following[columns])
    return np.concatenate(tails), np.concatenate(heads)


def _best_rival(owners: Array, odds: Array) -> Array:
    """For each step, the best odds among the other steps of the same owner."""
    best, second = np.full((2, owners.max() + 1), -np.inf)
    np.maximum.at(best, owners, odds)
    is_best = np.zeros(len(odds), bool)
    tops = np.flatnonzero(odds == best[owners])
    is_best[tops[np.unique(owners[tops], return_index=True)[1]]] = True
    np.maximum.at(second, owners[~is_best], odds[~is_best])
    return np.where(is_best, second[owners], best[owners])
