"""Referee simulated play as harsh as life, and mark the result. Each clip's episodes are recorded once, and kept."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from referee.model.observed import Certainty
from tools.benchmark.accuracy import marks_of_log
from tools.benchmark.marking import Marks
from tools.benchmark.material import MADE
from tools.video.recordings import FINAL_SEED, Recorded, load, record_all

FIRST_TUNING_SEED = 10_000  # lower seeds are those that the tracker's models are fitted on


def marks_for(recording: Recorded) -> Marks:
    return marks_of_log(recording.answers, recording.script.setup, recording.log())


def confidence_table(marks: Marks) -> Iterator[str]:
    """The calls by whether they were flagged, and again by how sure the camera was that there was a shot."""
    yield f"{'Calls':22}{'Given':>7}{'Right':>7}"
    counts = marks.by_confidence
    for kind in dict.fromkeys(["not flagged", "flagged", *Certainty, *(kind for kind, _ in counts)]):
        yield f"{kind:22}{counts[kind, True] + counts[kind, False]:7}{counts[kind, True]:7}"
    yield f"{'shots missed':22}{marks.counts['shots'] - len(marks.given):7}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.benchmark.hard", description=__doc__)
    parser.add_argument("--clips", type=int, default=40, help="of about ten shots each; half are carrom")
    parser.add_argument("--folder", type=Path, default=MADE / "hard", help="empty it after changing a net")
    parser.add_argument("--seed", type=int, default=0, help="of the first clip")
    parser.add_argument("--final", action="store_true", help="use the seeds and styles that are kept out of tuning")
    parser.add_argument("--processes", type=int)
    args = parser.parse_args()
    first = args.seed + (FINAL_SEED if args.final else FIRST_TUNING_SEED)
    record_all(args.folder, seeds := range(first, first + args.clips), args.processes)
    totals: dict[str, Marks] = defaultdict(Marks)
    for recording in (load(path) for seed in seeds for path in args.folder.glob(f"*-{seed}.xz")):
        marks = marks_for(recording)
        for name in (recording.name.rpartition("-")[0], "all"):
            totals[name].add(marks)
        if not args.final:
            print(f"{recording.name}: {marks}", *marks.faults[:12], sep="\n    ", flush=True)
    print(
        *(f"{name}: {totals[name]}" for name in sorted(totals, reverse=True)),
        "",
        *confidence_table(totals["all"]),
        sep="\n",
    )


if __name__ == "__main__":
    main()
