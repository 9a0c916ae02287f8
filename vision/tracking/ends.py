"""The places where discs were last seen, or first seen, and how they were moving there."""

import numpy as np

from calibration.arrays import Array
from vision.geometry import lengths
from vision.motion.net import BLOB
from vision.tracking.episode import Episode

# A blob's fields, and then these.
END = np.dtype(
    [
        *BLOB.descr,
        ("frame", np.int32),
        ("until", np.int32),  # the last frame in which it may still have been there, unseen
        ("velocity", np.float32, 2),  # in mm/s; NaN if it was seen only once
        ("step_s", np.float32),  # the time between frames there
        ("clear_mm", np.float32),  # from any hand
        ("blobs", np.int32),  # in its tracklet; none for a disc of the board before, or of the board after
    ]
)
_BLOB_FIELDS = list(BLOB.names or ())


def ends_at(episode: Episode, blobs: Array, frames: Array) -> Array:
    """Of discs at rest. `blobs` has at least a blob's fields."""
    ends = np.zeros(len(blobs), END)
    ends[_BLOB_FIELDS] = blobs[_BLOB_FIELDS]
    ends["frame"] = ends["until"] = frames
    ends["step_s"] = episode.steps_s[frames]
    ends["clear_mm"] = episode.hands.clear_mm(blobs["at_mm"], frames)
    return ends


def chain_ends(episode: Episode, indices: Array, onward: Array) -> Array:
    """The ends at these blobs, of the chains that `onward` leads along: it has each blob's neighbour, or -1."""
    blobs, times = episode.blobs, episode.times[episode.blob_frames]
    ends = ends_at(episode, blobs[indices], episode.blob_frames[indices])
    ends["blobs"], other, furthest = 1, indices, indices
    for _ in range(4):  # a slow disc's velocity needs several steps to stand out from the jitter
        goes_on = onward[furthest] >= 0
        furthest = np.where(goes_on, onward[furthest], furthest)
        is_near = lengths(blobs["at_mm"][other] - ends["at_mm"]) < episode.board.disc_radius_mm
        other = np.where(is_near, furthest, other)
        ends["blobs"] += goes_on
        # A disc's look is surer from several blobs, and surest from the plainest.
        plainer = blobs["look_error"][furthest] < ends["look_error"]
        for name in ("look", "look_error", "radius_mm"):
            ends[name][plainer] = blobs[name][furthest[plainer]]
    with np.errstate(invalid="ignore"):
        ends["velocity"] = (blobs["at_mm"][other] - ends["at_mm"]) / (times[other] - times[indices])[:, None]
    return ends


def courses(ends: Array) -> Array:
    """Each end's direction of travel, as a complex number of size 1; NaN if it is not known, or the disc is still."""
    velocity = ends["velocity"][:, 0] + 1j * ends["velocity"][:, 1]
    moves = np.abs(velocity) * ends["step_s"] > 1
    return np.where(moves, velocity * (1 / (np.abs(velocity) + 1e-9)), np.nan)
