"""Joins the blobs of successive frames into runs: stretches in which one disc plainly slid straight, or lay still."""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Array
from referee.inference.linear_programme import best_pairs
from vision.geometry import as_points, distances, from_segments_mm, lengths
from vision.motion.movers import FREE_MM, STILL_MM
from vision.shots.episode import Episode

JITTER_MM = 5.0  # of a blob's place
PALE, PALE_JITTER_MM = 0.17, 10.0  # the contrast of a disc that is much the board's colour, and its blob's jitter
SWERVE = 0.25  # of a step, by which friction, blur and uneven frame times put the next one out
CREEP_MM = 12.0  # a step so short needs no third blob to bear it out
ALIKE = 0.7  # the cosine between one disc's contrasts in two frames
FASTEST_MM_S = 8000.0  # a hard carrom break
SPEED_S = 0.075  # over which the velocity at a run's end is taken


@dataclass(frozen=True)
class Run:
    points: Array  # (n, 3): t, x_mm, y_mm
    contrasts: Array  # (n, 3)
    clear_mm: Array  # from any hand

    def velocity(self, end: int) -> Array:
        """In mm/s, at its first point (0) or its last (-1). Zero for a single blob."""
        points = self.points[::-1] if end else self.points
        if len(points) < 2:
            return np.zeros(2)
        other = max(1, int((np.abs(points[:, 0] - points[0, 0]) < SPEED_S).sum()) - 1)
        return (points[other, 1:] - points[0, 1:]) / (points[other, 0] - points[0, 0])

    @property
    def moving(self) -> Array:
        """Whether each blob is elsewhere than the one before."""
        steps = lengths(np.diff(self.points[:, 1:], axis=0)) > STILL_MM
        return np.concatenate([[True], steps])


def find_runs(episode: Episode) -> list[Run]:
    blobs = episode.blobs
    starts = np.searchsorted(blobs.frames, np.arange(len(episode.times) + 2))
    runs: list[list[int]] = []
    open_runs: list[list[int]] = []
    for frame in range(len(episode.times)):
        here, following = (np.arange(starts[each], starts[each + 1]) for each in (frame, frame + 1))
        owners: dict[int, list[int]] = {}
        if len(here) and open_runs:
            misses = _misses(episode, open_runs, here, following)
            gains = {(row, column): 1 - misses[row, column] for row, column in np.argwhere(misses < 1).tolist()}
            owners = {int(here[column]): open_runs[row] for row, column in best_pairs(gains)}
        open_runs = [owners.get(blob, []) for blob in here.tolist()]
        runs += [run for run in open_runs if not run]
        for run, blob in zip(open_runs, here.tolist(), strict=True):
            run.append(blob)
    points = np.column_stack([episode.times[blobs.frames], blobs.at_mm])
    return [Run(points[run], blobs.contrasts[run], blobs.clear_mm[run]) for run in runs]


def _misses(episode: Episode, runs: list[list[int]], here: Array, following: Array) -> Array:
    """How far each blob (columns) is from carrying on each run (rows), where 1 is too far."""
    blobs, times, frame = episode.blobs, episode.times, episode.blobs.frames[here[0]]
    last, earlier = np.array([(run[-1], run[-min(2, len(run))]) for run in runs]).T
    step_s = times[frame] - times[frame - 1]
    steps_mm = blobs.at_mm[here] - blobs.at_mm[last, None]
    expected_mm = (
        (blobs.at_mm[last] - blobs.at_mm[earlier]) * step_s / (times[frame - 1] - times[max(frame - 2, 0)] or 1)
    )
    # The blob of a pale disc is now its face, now its shadow, and now the print that it covers.
    sizes = lengths(blobs.contrasts[last])[:, None], lengths(blobs.contrasts[here])
    pale = np.minimum(*sizes) < PALE
    jitter_mm = np.where(pale, PALE_JITTER_MM, JITTER_MM)
    misses = lengths(steps_mm - expected_mm[:, None]) / (jitter_mm + SWERVE * lengths(expected_mm)[:, None])

    # A first step is believed if it is short, or if the next frame has a blob where it leads.
    first_steps = lengths(steps_mm) / CREEP_MM
    if len(following) and (last == earlier).any():
        onward_mm = steps_mm * (times[frame + 1] - times[frame]) / step_s
        off_mm = distances(blobs.at_mm[here] + onward_mm, blobs.at_mm[following]).min(axis=1).reshape(misses.shape)
        borne_out = 0.3 + off_mm / (jitter_mm + SWERVE * lengths(onward_mm))
        first_steps = np.where(lengths(steps_mm) < FASTEST_MM_S * step_s, np.minimum(first_steps, borne_out), np.inf)
    # A fast disc may show only twice between two hits: failing all else, two blobs that look the same are one.
    unlikeness = lengths(blobs.contrasts[here] - blobs.contrasts[last, None]) / lengths(blobs.contrasts[here])
    twins = (unlikeness < SWERVE) & (np.minimum(blobs.clear_mm[here], blobs.clear_mm[last, None]) >= FREE_MM)
    first_steps = np.where(
        twins, np.minimum(first_steps, 0.8 + 0.4 * lengths(steps_mm) / (FASTEST_MM_S * step_s)), first_steps
    )
    misses = np.where((last == earlier)[:, None], first_steps, misses)

    looks = blobs.contrasts[last] @ blobs.contrasts[here].T
    unlike = looks < ALIKE * sizes[0] * sizes[1]
    misses += unlike / 4
    unlike &= ~pale
    return np.where(unlike | _through_a_disc(episode, frame, blobs.at_mm[last], blobs.at_mm[here]), np.inf, misses)


def _through_a_disc(episode: Episode, frame: int, from_mm: Array, to_mm: Array) -> Array:
    """After a full hit the struck disc runs on as the other came, and the two would pass for one."""
    rested_t, gone_t = episode.departures.T
    there = (gone_t >= episode.times[max(frame - 2, 0)]) & (rested_t <= episode.times[frame])
    places_mm = as_points([each.disc.at_mm for each in episode.before])[there]
    gaps_mm, _ = from_segments_mm(places_mm, from_mm[:, None, None], to_mm[None, :, None])
    inside_mm = 1.3 * episode.board.disc_radius_mm
    return np.asarray(((gaps_mm < inside_mm) & (distances(from_mm, places_mm) > inside_mm)[:, None]).any(axis=-1))
