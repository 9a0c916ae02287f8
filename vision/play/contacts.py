"""What hit what: every disc that moved was struck by one that moved before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import dist, hypot

import numpy as np

from referee.observed import Certainty, Contact, Exit
from vision.geometry import lengths
from vision.play.tracks import LOST_S, Track
from vision.state.board import TrackedDisc

TOUCHING_MM = 10.0  # the gap, on a path through coarse blobs, that still counts as seen to touch
GRAZING_MM = 16.0  # and within which a tiny shift may be a graze
PLAIN_SHIFT_MM = 6.0  # needs no path to explain it
SURE_SHIFT_MM = 1.5  # two readings of an unmoved disc differ by less; more in a poor view
FAINT_SHARE = 0.55  # of that: a possible graze
EARLY_MM_PER_S = 5.0  # of two passes as near, the first made the contact
LATE_MM_PER_S = 600.0  # the gap that is as bad as a second's mismatch between a pass and a departure


@dataclass(frozen=True)
class _Pass:
    gap_mm: float
    t: float
    by: Track
    on: Track


def find_contacts(tracks: Sequence[Track], after: Mapping[int, TrackedDisc]) -> tuple[Contact, ...]:
    """The first contact of each disc that moved. `tracks` starts with the shot disc; `after` is by id."""
    contacts: list[Contact] = []
    waiting = [track for track in tracks[1:] if _shift(track, after) > FAINT_SHARE or _hidden(track, after)]
    passes = [_nearest_pass(tracks[0], track) for track in waiting]
    while passes:
        best = min(passes, key=lambda each: each.gap_mm)
        passes = [each for each in passes if each.on is not best.on]
        waiting = [track for track in waiting if track is not best.on]
        if (certainty := _certainty(best, after)) is None:
            continue
        struck_t = next((c.t for c in contacts if c.on == best.by.piece.disc.id), 0.0)
        disc = best.on.piece.disc
        t = round(max(best.t, struck_t + 0.001), 3)
        contacts.append(Contact(t, best.by.piece.disc.id, disc.id, certainty, disc.at_mm))
        passes += [_nearest_pass(best.on, track) for track in waiting]
    return tuple(sorted(contacts, key=lambda contact: contact.t))


def after_its_contacts(exit_: Exit, contacts: Sequence[Contact]) -> Exit:
    """An exit is timed by the last sight of the disc, which may come before it was known to strike another."""
    touched = (contact.t + 0.001 for contact in contacts if exit_.disc in (contact.by, contact.on))
    return replace(exit_, t=round(max([exit_.t, *touched]), 3))


def _hidden(track: Track, after: Mapping[int, TrackedDisc]) -> bool:
    return track.piece.disc.id in after and not after[track.piece.disc.id].disc.seen


def _shift_mm(track: Track, after: Mapping[int, TrackedDisc]) -> float:
    now = after.get(track.piece.disc.id)
    return dist(track.piece.disc.at_mm, now.disc.at_mm) if now else np.inf


def _shift(track: Track, after: Mapping[int, TrackedDisc]) -> float:
    """How far a disc moved, where 1 is the least that is sure."""
    was, now = track.piece.disc, after.get(track.piece.disc.id)
    return _shift_mm(track, after) / max(SURE_SHIFT_MM, 1.5 * hypot(was.error_mm, now.disc.error_mm if now else 0))


def _certainty(nearest: _Pass, after: Mapping[int, TrackedDisc]) -> Certainty | None:
    shift = _shift(nearest.on, after)
    if shift > 1 and nearest.gap_mm < TOUCHING_MM:
        return Certainty.SEEN
    if _shift_mm(nearest.on, after) > PLAIN_SHIFT_MM and shift > 2:
        return Certainty.INFERRED
    return Certainty.POSSIBLE if nearest.gap_mm < (GRAZING_MM if shift else TOUCHING_MM / 2) else None


def _nearest_pass(by: Track, on: Track) -> _Pass:
    """Where one disc's path came nearest to another's resting place, at about the time that it left."""
    path = np.array(by.points)
    if len(path) == 1:
        path = np.vstack([path, path])
    # A disc flies straight until it hits, so each stretch is also carried on for as long again.
    onward = path[1:] + np.diff(path, axis=0)
    starts, ends = np.vstack([path[:-1], path[1:]]), np.vstack([path[1:], onward])
    runs, offsets = ends[:, 1:] - starts[:, 1:], np.array(on.piece.disc.at_mm) - starts[:, 1:]
    shares = ((offsets * runs).sum(axis=1) / ((runs**2).sum(axis=1) + 1e-9)).clip(0, 1)
    gaps_mm = lengths(offsets - shares[:, None] * runs) - by.piece.radius_mm - on.piece.radius_mm
    gaps_mm = gaps_mm.clip(0) + TOUCHING_MM / 2 * (np.arange(len(gaps_mm)) >= len(path) - 1)
    times = starts[:, 0] + shares * (ends[:, 0] - starts[:, 0])
    if on.loose:
        rested_t, left_t = on.points[0][0], on.points[1][0] if len(on.points) > 1 else np.inf
        gaps_mm += LATE_MM_PER_S * np.maximum(rested_t - LOST_S - times, times - left_t - LOST_S / 2).clip(0)
    best = int(np.argmin(gaps_mm + EARLY_MM_PER_S * times))
    return _Pass(float(gaps_mm[best]), float(times[best]), by, on)
