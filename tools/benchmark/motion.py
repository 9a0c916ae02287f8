"""Marks the contacts and paths in a log against a clip's truth."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from calibration.arrays import Array
from referee.model.observed import Certainty, Observation, Shot
from tools.benchmark.marking import SAME_DISC_MM, SAME_SHOT_S, Marks, pair, shots_of
from tools.simulator.truth import Json

SAME_START_MM = 150.0  # the shot disc's start may have been hidden, and it is known by being the shot disc anyway
MOVED_MM = 10.0  # a disc that moves less need have no path
ON_PATH_MM = 16.0  # about a disc's radius


def mark_motion(truth: Json, log: Iterable[Observation]) -> Marks:
    """Only shots that were found are marked. A contact that is only `possible` is neither found nor invented."""
    wanted, given = shots_of(truth), [entry for entry in log if isinstance(entry, Shot)]
    marks = Marks()
    for i, j in pair([shot["t"] for shot in wanted], [shot.t for shot in given], SAME_SHOT_S).items():
        # A board looks the same after a quarter turn, so the product's axes may be any of four.
        turn = min((1j**turns for turns in range(4)), key=lambda turn: _misfit_mm(wanted[i], given[j], turn))
        marks.add(_mark_shot(wanted[i], given[j], turn))
    return marks


def _misfit_mm(want: Json, got: Shot, turn: complex) -> float:
    starts = np.array([complex(*at) for at in want["starts"].values()])
    misfit_mm = min(abs(complex(*got.disc.at_mm) * turn - complex(*want["starts"][str(want["disc"])])), SAME_START_MM)
    return misfit_mm + sum(float(np.abs(starts - complex(*disc.at_mm) * turn).min()) for disc in got.before)


def _mark_shot(want: Json, got: Shot, turn: complex) -> Marks:
    lying = [int(disc) for disc in want["starts"] if int(disc) != want["disc"]]
    starts = [complex(*want["starts"][str(disc)]) for disc in lying]
    pairs = pair(starts, [complex(*disc.at_mm) * turn for disc in got.before], SAME_DISC_MM)
    true_ids = {got.before[j].id: lying[i] for i, j in pairs.items()} | {got.disc.id: want["disc"]}

    touched = {frozenset((contact["by"], contact["on"])) for contact in want["contacts"]}
    sure = [contact for contact in got.contacts if contact.certainty is not Certainty.POSSIBLE]
    said = {frozenset(true_ids.get(disc, -disc) for disc in (contact.by, contact.on)) for contact in sure}
    counts = Counter(contacts=len(touched), contacts_found=len(touched & said), contacts_invented=len(said - touched))

    drawn = {true_ids.get(path.disc): [complex(x, y) * turn for _, x, y in path.points] for path in got.paths}
    errors_mm: list[float] = []
    for disc, points in want["paths"].items():
        true, path = np.array([complex(x, y) for _, x, y in points]), np.array(drawn.get(int(disc), []))
        if np.abs(true - true[0]).max() > MOVED_MM:
            counts["paths"] += 1
            if len(path):
                errors_mm += (off_mm := _distances_mm(path, true)).tolist()
                missed_mm = np.median(_distances_mm(true, path))
                counts["paths_right"] += int(max(off_mm.max(), missed_mm) < ON_PATH_MM)
    return Marks(counts, path_errors_mm=errors_mm)


def _distances_mm(points: Array, line: Array) -> Array:
    """From each point to the nearest place on a line of straight pieces."""
    steps, from_starts = np.diff(line, append=line[-1]), points[:, None] - line
    shares = np.clip((from_starts * steps.conjugate()).real / (np.abs(steps) ** 2 + 1e-9), 0, 1)
    return np.abs(from_starts - shares * steps).min(axis=1)
