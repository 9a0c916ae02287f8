"""Training examples for the blob net: the blobs that the pipeline finds in a clip, and what each really is."""

from pathlib import Path
from unittest.mock import patch

import numpy as np

from calibration.arrays import Array
from calibration.fit import BoardNotFound
from referee.model.observed import Observation
from tools.simulator.film import Film
from tools.training.clips import Axes, filmed
from vision.geometry import from_segments_mm
from vision.motion import background
from vision.motion.background import Background
from vision.motion.blobs import LAYERS, RAYS, REACHES, unrolled
from vision.motion.top_view import Rectifier
from vision.pipeline import observe
from vision.sources.recording import Recording

ON_A_DISC, OFF_ANY_DISC = 1.0, 1.35  # radii from its middle; a blob between these is left out
TOUCH_MM = 20.0  # from a disc's rim to a fingertip
CARRIED_MM = 3.0
KEPT_AT_REST, KEPT_OF_JUNK = 0.08, 0.35  # of blobs that are much the same in frame after frame


def write_shard(folder: Path, number: int) -> None:
    """One clip's examples."""
    examples = [(np.zeros((0, RAYS, len(REACHES), LAYERS)), np.zeros((0, 2), bool))]
    if clip := filmed(folder, number):
        film, rng = clip[0], np.random.default_rng(number)
        frames, log = _blobs_in(clip[1])
        axes = Axes(film, log)
        for t, blobs_mm, seen in frames:
            truths, odds = _truths(film, t, axes.to_true_mm(t, blobs_mm))
            kept = rng.random(len(odds)) < odds
            examples.append((seen[kept], truths[kept]))
    seen, truths = map(np.concatenate, zip(*examples, strict=True))
    np.savez(part := folder / f"part-{number}.npz", seen=seen.astype(np.float16), truths=truths)
    part.replace(folder / f"{number:04}.blobs.npz")


def _blobs_in(video: Path) -> tuple[list[tuple[float, Array, Array]], list[Observation]]:
    """The time, the places and the net's inputs of each frame that is examined; and the log."""
    blobs: list[tuple[Array, Array]] = []

    def note(rectifier: Rectifier, change: Array, empty: Array, blobs_mm: Array, levels: tuple[float, float]) -> Array:
        blobs.append((blobs_mm, unrolled(rectifier, change, empty, blobs_mm, levels)))
        return blobs[-1][1]

    times: list[float] = []
    compare = Background.compare

    def note_time(self: Background, t: float, look: Array, resting: Array, disc_contrast: float) -> object:
        times.append(t)
        return compare(self, t, look, resting, disc_contrast)

    with patch.object(background, "unrolled", note), patch.object(Background, "compare", note_time):
        try:
            log = [entry for entry in observe(Recording(video).read("NONE")) if isinstance(entry, Observation)]
        except BoardNotFound:
            return [], []
    return [(t, *each) for t, each in zip(times, blobs, strict=True) if len(each[0])], log


def _truths(film: Film, t: float, blobs_mm: Array) -> tuple[Array, Array]:
    """Whether each blob is a disc, and a free one; and the chance with which to keep it as an example."""
    table, camera, half_s = film.players.table, film.view(t).camera, film.clip.shutter_s / 2
    truths, odds = np.zeros((len(blobs_mm), 2), bool), np.full(len(blobs_mm), KEPT_OF_JUNK)
    fingertips = np.array([hand.pose(t).at for hand in table.hands])
    shown = [(disc, track) for disc, track in table.tracks.items() if track.shows(t)]
    for disc, track in shown:
        pose, radius_mm = track.pose(t), film.scene.looks[table.colours[disc]].radius_mm
        streak_mm = np.array([(at.real, at.imag) for at in (track.pose(t - half_s).at, track.pose(t + half_s).at)])
        streak_mm += camera.lean(streak_mm) * pose.height_mm
        apart = from_segments_mm(blobs_mm, *streak_mm)[0] / radius_mm
        odds[(apart < OFF_ANY_DISC) & ~truths[:, 0]] = 0
        if apart.min() < ON_A_DISC and not film.is_covered(streak_mm.mean(axis=0), t):
            carried = pose.height_mm > CARRIED_MM and not pose.slope
            free = not carried and np.abs(fingertips - pose.at).min() > radius_mm + TOUCH_MM
            at_rest = free and track.pose(t - half_s) == track.pose(t + half_s)
            truths[apart.argmin()], odds[apart.argmin()] = (True, free), KEPT_AT_REST if at_rest else 1
    return truths, odds
