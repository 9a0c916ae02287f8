"""Records the simulated clips that FOLDER lacks, and fits the tracker's models to their truth.

python -m tools.video.fit FOLDER --clips 300 [--again]

The models are first fitted one after another, on episodes that start from the true board. With `--again`, the product
follows each clip with the models that it has, and all are fitted afresh on the episodes as it met them.
"""

import argparse
import multiprocessing
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

from referee.model.board import Colour
from tools.video.labels import NONE, Labels, Rows
from tools.video.recordings import BAD_STARTS_SEED, Recorded, Truth, load, record_all
from vision.geometry import lengths
from vision.logbook import Logbook
from vision.motion.foreground import Foreground
from vision.motion.net import LEAST_ODDS, STREAK_UNIT_MM
from vision.shots.analyse import Account
from vision.state.inventory import Inventory
from vision.tracking.association import Association
from vision.tracking.episode import Episode
from vision.tracking.graph import Graph
from vision.tracking.models import WEIGHTS, Model

FADING = (1.0, 5.0)  # the least and the most by which the log odds of a clip's long streaks fall, on average
# Each needs the models of those before it.
STAGES = ("readings", "steps", "tracklets", "edges", "changes", "onsets", "flicks")


def _from_the_truth(recording: Recorded, stage: str) -> Iterator[Rows]:
    episodes = [each for each in recording.measurements if isinstance(each, Episode)]
    inventory = None
    for episode, truth in zip(episodes, recording.truths, strict=True):
        labels, inventory = Labels(recording, truth, episode), inventory or Inventory(episode.board)
        if stage == "readings":
            yield from labels.of_readings()
            continue
        inventory.discs = labels.true_board()
        for colour in sorted(set(recording.colours), key=list(Colour).index):
            own = [piece != NONE and recording.colours[piece] is colour for piece in labels.detection_pieces]
            for detection in episode.end.detections[own][:3]:
                inventory.sets.learn(colour, detection[None])
        graph = Graph(episode, inventory.discs, inventory.slowings)
        if stage in ("changes", "onsets", "flicks"):
            if all(
                each.disc.colour in inventory.sets.traits.keys() & inventory.sets.in_question
                for each in inventory.discs
            ):
                yield from getattr(labels, f"of_{stage}")(graph, Association(graph, inventory).tracks)
        else:
            yield from getattr(labels, f"of_{stage}")(graph)
        if STAGES.index(stage) >= STAGES.index("edges"):
            inventory.slowings = graph.slowings


def with_fainter_streaks(recording: Recorded) -> Recorded:
    """As if the motion net had seen fast discs less well, as it does real ones, which may be very faint."""
    rng = np.random.default_rng(len(recording.measurements))
    fading, measurements = rng.uniform(*FADING), []

    def faded(seen: Foreground) -> Foreground:
        blobs = seen.blobs.copy()
        blobs["odds"] -= fading * rng.uniform(0, 2, len(blobs)) * np.tanh(lengths(blobs["streak_mm"]) / STREAK_UNIT_MM)
        return replace(seen, blobs=blobs[blobs["odds"] > LEAST_ODDS])

    for each in recording.measurements:
        measurements.append(replace(each, frames=[*map(faded, each.frames)]) if isinstance(each, Episode) else each)
    return replace(recording, measurements=measurements)


def _as_met(recording: Recorded) -> list[Rows]:
    episodes = [each for each in recording.measurements if isinstance(each, Episode)]
    rows: list[Rows] = []
    if not episodes:
        return rows
    times = np.concatenate([each.times for each in episodes])
    truth = Truth(*(np.concatenate([getattr(each, part.name) for each in recording.truths]) for part in fields(Truth)))

    def label(account: Account) -> None:
        episode, graph = account.episode, account.graph
        part = np.searchsorted(times, episode.times).clip(max=len(times) - 1)
        labels = Labels(recording, Truth(truth.places_mm[part], truth.motions[part], truth.times[part]), episode)
        rows.extend(
            [*labels.of_readings(), *labels.of_steps(graph), *labels.of_tracklets(graph), *labels.of_edges(graph)]
        )
        for of_tracks in (labels.of_changes, labels.of_onsets, labels.of_flicks):
            rows.extend(of_tracks(graph, account.tracks))

    logbook = Logbook(explain=label)
    for measurement in recording.measurements:
        list(logbook.take(measurement))
    return rows


def _rows_of(stage: str | None, path: Path) -> list[Rows]:
    recording = load(path)
    if not _is_well_calibrated(recording):
        return []
    return (
        list(_from_the_truth(recording, stage))
        if stage
        else [*_as_met(recording), *_as_met(with_fainter_streaks(recording))]
    )


def _is_well_calibrated(recording: Recorded) -> bool:
    """Where the board was fitted wrongly, plain discs are not where the truth has them, and would be labelled false."""
    episodes = [each for each in recording.measurements if isinstance(each, Episode)]
    matched = [
        piece != NONE
        for episode, truth in zip(episodes, recording.truths, strict=True)
        for piece in Labels(recording, truth, episode).detection_pieces[episode.end.detections["finder"] > 4]
    ]
    return sum(matched) >= 0.95 * len(matched)


def fit(paths: list[Path], stage: str | None, processes: int | None) -> None:
    """Fits the models of one stage, or all of them, and writes them over the product's."""
    by_model: dict[Model, list[Rows]] = defaultdict(list)
    with multiprocessing.get_context("spawn").Pool(processes) as pool:
        for rows in pool.imap(partial(_rows_of, stage), Random(0).sample(paths, len(paths))):
            for each in rows:
                if len(each.values):
                    by_model[each.model].append(each)
        from tools.video.regression import fitted  # the workers that only label need no PyTorch

        results = pool.map(fitted, by_model.values(), chunksize=1)
    weights = dict(np.load(WEIGHTS)) if WEIGHTS.exists() else {}
    for model, (parts, report) in zip(by_model, results, strict=True):
        print(f"{model}: {report}", flush=True)
        weights |= {f"{model}.{name}": part for name, part in parts.items()}
    np.savez_compressed(WEIGHTS, **weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the recordings are kept")
    parser.add_argument("--clips", type=int, default=300)
    parser.add_argument("--again", action="store_true")
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES, help="fit only these from the truth")
    parser.add_argument("--processes", type=int)
    args = parser.parse_args()
    seeds = [*range(args.clips), *range(BAD_STARTS_SEED, BAD_STARTS_SEED + args.clips // 8)]
    record_all(args.folder, seeds, args.processes)
    paths = [path for seed in seeds for path in args.folder.glob(f"*-{seed}.xz")]
    for stage in [None] if args.again else args.stages:
        fit(paths, stage, args.processes)


if __name__ == "__main__":
    main()
