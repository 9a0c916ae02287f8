"""Marks a refereed match against a clip's truth. Both are match JSON."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from tools.simulator.truth import Json

SAME_SHOT_S = 0.5
SAME_DISC_MM = 12.0  # under a disc's radius, so that no disc stands in for its neighbour


@dataclass
class Marks:
    counts: Counter[str] = field(default_factory=Counter)
    errors_mm: list[float] = field(default_factory=list)  # of each disc that was found, after each shot
    faults: list[str] = field(default_factory=list)
    path_errors_mm: list[float] = field(default_factory=list)  # of each point of each path
    given: list[tuple[float, bool, bool]] = field(default_factory=list)  # each call's time; if flagged; if right
    by_confidence: Counter[tuple[str, bool]] = field(default_factory=Counter)  # calls of each kind, wrong and right

    def add(self, other: "Marks") -> None:
        self.counts += other.counts
        self.errors_mm += other.errors_mm
        self.faults += other.faults
        self.path_errors_mm += other.path_errors_mm
        self.given += other.given
        self.by_confidence += other.by_confidence

    def __str__(self) -> str:
        n = self.counts
        figures = [f"{name} {n[name]}/{n['shots']}" for name in ("calls", "boards", "unsure", "silent")]
        figures.append(f"rounds {n['exact']}/{n['rounds']}")
        if self.errors_mm:
            figures.append(
                f"placing {np.percentile(self.errors_mm, 95):.2f} mm (95th percentile of {len(self.errors_mm)})"
            )
        if self.path_errors_mm:
            figures.append(f"contacts {n['contacts_found']}/{n['contacts']} and {n['contacts_invented']} invented")
            figures.append(f"paths {n['paths_right']}/{n['paths']}")
            figures.append(f"off the path {np.percentile(self.path_errors_mm, 95):.1f} mm (95th percentile)")
        return ", ".join(figures)


def shots_of(match: Json) -> list[Json]:
    return [shot for round_ in match["rounds"] for shot in round_["shots"]]


def mark(truth: Json, match: Json) -> Marks:
    """A shot that is invented counts as one more shot, and a wrong one."""
    marks, wanted, given = Marks(), shots_of(truth), shots_of(match)
    pairs = pair([shot["t"] for shot in wanted], [shot["t"] for shot in given], SAME_SHOT_S)
    for number, want in enumerate(wanted):
        marks.add(_mark_shot(want, given[pairs[number]] if number in pairs else None))
    for number, shot in enumerate(given):
        if number not in pairs.values():
            marks.counts.update(shots=1, unsure=shot["unsure"], silent=not shot["unsure"])
            marks.given.append((shot["t"], shot["unsure"], False))
            marks.faults.append(f"{shot['t']:.1f} s: no such shot")
    if "totals" in truth["rounds"][0]:
        due, got = ([(r["totals"], r["awarded"]) for r in m["rounds"] if r["shots"]] for m in (truth, match))
        marks.counts.update(rounds=max(len(due), len(got)), exact=sum(a == b for a, b in zip(due, got, strict=False)))
        marks.faults += [f"rounds {got} should be {due}"] * (got != due)
    return marks


def _mark_shot(want: Json, got: Json | None) -> Marks:
    where = f"{want['t']:.1f} s ({want['plot']})"
    if got is None:
        return Marks(Counter(shots=1, silent=1), faults=[f"{where}: missed"])
    # A board looks the same after a quarter turn, so the product's axes may be any of four.
    wrong, errors_mm = min(
        (_mark_discs(want, got, 1j**turns) for turns in range(4)), key=lambda m: (len(m[0]), sum(m[1]))
    )
    right = call_of(got) == call_of(want)
    faults = [f"{where}: {fault}" for fault, _ in wrong]
    faults += [f"{where}: called {call_of(got)}, should be {call_of(want)}: {got['reason']}"] * (not right)
    silent = not got["unsure"] and not (right and all(flagged for _, flagged in wrong))
    counts = Counter(shots=1, calls=right, boards=not wrong, unsure=got["unsure"], silent=silent)
    return Marks(counts, errors_mm, faults, given=[(got["t"], got["unsure"], right)])


def call_of(shot: Json) -> tuple[Any, ...]:
    scored = {side: count for side, count in enumerate(shot.get("twenties") or ()) if count}
    return shot["side"], shot["valid"], scored or sorted(shot.get("pocketed") or ())


def _mark_discs(want: Json, got: Json, turn: complex) -> tuple[list[tuple[str, bool]], list[float]]:
    """Each fault, with whether the product flagged it; and how far off each disc was placed."""
    truly, said = [complex(*d["mm"]) for d in want["discs"]], [complex(*d["mm"]) * turn for d in got["discs"]]
    pairs = pair(truly, said, SAME_DISC_MM)
    faults = [(f"missed a disc at {at:.0f}", False) for number, at in enumerate(truly) if number not in pairs]
    faults += [
        (f"invented a disc at {at:.0f}", False) for number, at in enumerate(said) if number not in pairs.values()
    ]
    for i, j in pairs.items():
        true, read = want["discs"][i], got["discs"][j]
        for key in {"kind", "side", "points"} & set(true):
            if read.get(key) != true[key]:
                flagged = key == "points" and read["close"]
                faults.append((f"{key} {read.get(key)} at {truly[i]:.0f} should be {true[key]}", flagged))
    return faults, [abs(truly[i] - said[j]) for i, j in pairs.items()]


def pair(wanted: list[Any], given: list[Any], reach: float) -> dict[int, int]:
    """Which of the given times or places goes with which of those wanted."""
    gains = np.maximum(reach - np.abs(np.subtract.outer(wanted, given)), 0)
    return {int(i): int(j) for i, j in zip(*linear_sum_assignment(-gains), strict=True) if gains[i, j] > 0}
