"""Films simulated clips through the first half of the pipeline, and keeps their episodes with the truth about them."""

import lzma
import multiprocessing
import pickle
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.fit import BoardNotFound
from referee.model.board import Colour
from referee.model.observed import Calibrated, Gap, Observation, Shot
from tools.simulator.film import Film
from tools.simulator.habits import Habit
from tools.simulator.hard import TILTS_DEG, hard_clip
from tools.simulator.mount import Mount
from tools.simulator.players import Script, Unplayable
from tools.simulator.scenery import Style
from tools.simulator.states import Motion
from tools.simulator.truth import truth
from vision.frame import Frame
from vision.logbook import Logbook
from vision.tracking.episode import Episode
from vision.view import Measurement, ViewMonitor

FINAL_SEED = 1_000_000  # seeds from here on are for published figures: look into no failure among them
BAD_STARTS_SEED = 1000  # the thousand seeds from here on have shots from the wrong place, which other clips lack
MOTIONS = (*Motion, None)  # the last is of a piece that is out of sight


@dataclass(frozen=True)
class Truth:
    """Of one episode, in the axes that the product chose. Pieces are numbered in the order of `ids`."""

    places_mm: Array  # (frames, pieces, 2): where each seems to stand; NaN if it is out of sight
    motions: Array  # (frames, pieces): indices into MOTIONS
    times: Array  # (frames,): the moments that the frames show


@dataclass(frozen=True)
class Recorded:
    name: str
    script: Script
    answers: dict[str, Any]  # as the simulator writes them beside a clip
    measurements: list[Measurement]
    truths: list[Truth] = field(default_factory=list)  # one for each episode
    ids: tuple[int, ...] = ()
    colours: tuple[Colour, ...] = ()
    shots: tuple[Shot, ...] = ()
    practice_s: tuple[tuple[float, float], ...] = ()  # when players flicked discs that were no shots

    def log(self) -> list[Observation]:
        """What the second half of the pipeline makes of it."""
        logbook = Logbook()
        return [*(entry for each in self.measurements for entry in logbook.take(each)), *logbook.finish()]


def measured(frames: Iterable[Frame | Gap]) -> list[Measurement]:
    monitor, measurements = ViewMonitor(None, None, None), list[Measurement]()
    for frame in frames:
        measurements += monitor.skip(frame) if isinstance(frame, Gap) else monitor.see(frame)
    return [*measurements, *monitor.finish()]


def recorded(seed: int) -> Recorded:
    """Half of the seeds give carrom, a tenth classic crokinole, and a fifth a low view.

    Final seeds have woods and prints that no net has met.
    """
    rng = Random(seed)
    game, [view] = ("crokinole", "carrom")[seed % 2], rng.choices(list(TILTS_DEG), (2, 2, 1))
    style = Style.HELD_OUT if seed >= FINAL_SEED else rng.choice((Style.PLAIN, Style.VARIED, Style.VARIED))
    [mount] = rng.choices((Mount.FIXED, Mount.ARM, Mount.HAND), (18, 1, 1))
    clip = hard_clip(game, view, seed, style, mount)
    script = replace(clip.script, rules="classic") if seed % 10 == 8 else clip.script
    if BAD_STARTS_SEED <= seed < 2 * BAD_STARTS_SEED:
        script = replace(
            script, steps="any " + "bad_start any " * 3, rounds=0, discs=8 if game == "crokinole" else script.discs
        )
    film = Film(replace(clip, script=script))
    try:
        measurements = measured(film.compressed_frames())
    except BoardNotFound:
        measurements = []
    colours, truths = film.players.table.colours, []
    for each in measurements:
        if isinstance(each, Calibrated):
            to_product = _homography(film, each)
        elif isinstance(each, Episode):
            truths.append(_truth(film, each, to_product))
    practice_s = tuple((t, end_t) for habit, t, end_t in film.players.shown if habit is Habit.PRACTICE)
    name, pieces = f"{game}-{view}-{seed}", (tuple(colours), tuple(colours.values()))
    return Recorded(name, film.clip.script, truth(film), measurements, truths, *pieces, tuple(film.shots), practice_s)


def _homography(film: Film, calibrated: Calibrated) -> Array:
    """From the simulator's millimetres to the product's."""
    true_mm = np.array([(x, y) for x in (-220, 0, 220) for y in (-220, 0, 220)], float)
    seen_px = np.array([film.to_px(at_mm, 0, calibrated.t) for at_mm in true_mm])
    return cv2.findHomography(true_mm, Camera.from_numbers(calibrated.camera).to_mm(seen_px))[0]


def _truth(film: Film, episode: Episode, to_product: Array) -> Truth:
    ids, camera = list(film.players.table.colours), film.views[0].camera
    times = np.array([_moment(film, t) for t in episode.times.tolist()])
    places_mm = np.full((len(times), len(ids), 2), np.nan, np.float32)
    motions = np.full(places_mm.shape[:2], MOTIONS.index(None), np.uint8)
    for frame, t in enumerate(times.tolist()):
        for piece in film.pieces(t):
            at_mm = piece.at_mm + camera.lean(piece.at_mm) * piece.height_mm if piece.height_mm else piece.at_mm
            x, y, w = to_product @ (*at_mm, 1)
            places_mm[frame, ids.index(piece.id)] = x / w, y / w
            motions[frame, ids.index(piece.id)] = MOTIONS.index(piece.motion)
    return Truth(places_mm, motions, times)


def _moment(film: Film, t: float) -> float:
    """An episode may end between two frames, if nothing had changed."""
    try:
        return film.moment(t)
    except KeyError:
        return t


def save(recording: Recorded, folder: Path) -> None:
    """Numbers are kept to three digits, which makes the file a third of the size."""
    folder.mkdir(parents=True, exist_ok=True)
    for episode in (each for each in recording.measurements if isinstance(each, Episode)):
        for blobs in (each for frame in episode.frames for each in (frame.blobs, frame.sunk)):
            blobs.view(np.uint32)[:] &= 0xFFFFE000
    plain = [replace(each) if isinstance(each, Episode) else each for each in recording.measurements]
    (folder / f"{recording.name}.xz").write_bytes(
        lzma.compress(pickle.dumps(replace(recording, measurements=plain)), preset=2)
    )


def load(path: Path) -> Recorded:
    return pickle.loads(lzma.decompress(path.read_bytes()))


def _record_and_save(folder: Path, seed: int) -> None:
    cv2.setNumThreads(1)
    if not any(folder.glob(f"*-{seed}.xz")):
        try:
            save(recorded(seed), folder)
        except Unplayable:
            print(f"Seed {seed} can't be played.")


def record_all(folder: Path, seeds: Iterable[int], processes: int | None) -> None:
    with multiprocessing.get_context("spawn").Pool(processes) as pool:
        for _ in pool.imap_unordered(partial(_record_and_save, folder), seeds):
            pass
