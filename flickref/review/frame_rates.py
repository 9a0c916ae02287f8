"""Finds the stretches of a recording whose pictures are too far apart to follow a shot, or are timed too fast."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from calibration.arrays import Array
from referee.model.log import Entry
from referee.model.observed import OddFrameRate, Settled, Shot
from referee.replay import replay
from vision.sources.health import LEAST_RATE
from vision.sources.recording import Recording
from vision.sources.stills import LEAST_HOLD_S

WINDOW = 15  # intervals between pictures, over which a rate is measured
HIGH_RATE = 65.0  # frames a second; ordinary video has 60 at most
HIGH_CAMERA_RATES = (90, 100, 120, 144, 200, 240)  # at which cameras and screens really film
RATE_SLACK = 0.03
LEAST_SLOW_S = 5.0  # a phone's rate dips for a moment whenever it refocuses
LEAST_FAST_FRAMES = 30
QUICKEST_TURN_S = 1.5  # between shots, as a rule; no players keep that up


def with_odd_frame_rates(
    recording: Recording, log: Sequence[Entry], repeating: Iterable[OddFrameRate] = ()
) -> list[Entry]:
    """A review's log, with an `OddFrameRate` at the start of each stretch in which the rate may have cost shots.

    `repeating` are the stretches that were seen to have too few new pictures, whatever their timestamps say.
    """
    entries, timed = list(log), list(_odd_stretches(recording.picture_times_s(), log))
    hidden = [one for one in repeating if not any(one.t < other.end_t and other.t < one.end_t for other in timed)]
    for odd in timed + hidden:
        later = (n for n, entry in enumerate(entries) if isinstance(entry, Shot | Settled) and entry.t >= odd.t)
        entries.insert(next(later, len(entries)), odd)
    return entries


def _odd_stretches(times_s: Array, log: Sequence[Entry]) -> Iterator[OddFrameRate]:
    if len(times_s) <= WINDOW:
        return
    intervals_s = np.diff(times_s)
    windows = sliding_window_view(np.pad(intervals_s, WINDOW // 2, mode="reflect"), WINDOW)
    usual_s, longest_s = np.median(windows, axis=1), (1 + RATE_SLACK) / LEAST_RATE
    # A screen recorder leaves long waits while nothing moves, so those count only if the whole file is like that.
    slow = (usual_s > longest_s) & ((usual_s < LEAST_HOLD_S) | (np.median(intervals_s) > longest_s))
    fast = windows.mean(axis=1) < 1 / HIGH_RATE
    for first, last in _runs(slow):
        if times_s[last] - times_s[first] >= min(LEAST_SLOW_S, np.ptp(times_s) / 2):
            yield _stretch(times_s, first, last)
    for first, last in _runs(fast):
        if last - first >= LEAST_FAST_FRAMES:
            stretch = _stretch(times_s, first, last)
            filmed_so = any(abs(stretch.rate / rate - 1) < RATE_SLACK for rate in HIGH_CAMERA_RATES)
            if not (filmed_so and fast.mean() > 0.95 and _reads_as_play(log)):
                yield stretch


def _runs(flags: Array) -> Iterator[tuple[int, int]]:
    """The first and last picture of each run of flagged intervals."""
    start = 0
    for flagged, run in groupby(flags.tolist()):
        end = start + len(list(run))
        if flagged:
            yield start, end
        start = end


def _stretch(times_s: Array, first: int, last: int) -> OddFrameRate:
    from_s, to_s = float(times_s[first]), float(times_s[last])
    return OddFrameRate(round(from_s, 3), round(to_s, 3), round((last - first) / max(to_s - from_s, 0.001), 1))


def _reads_as_play(log: Sequence[Entry]) -> bool:
    """Whether shots were found, at a human pace and with no sign of others missed. A high rate is then a true one."""
    match = replay(log)
    waits_s = [later.t - earlier.t for earlier, later in pairwise(match.shots)]
    return bool(match.shots) and not match.lone_doubts and (not waits_s or median(waits_s) > QUICKEST_TURN_S)
