"""Referee compressed clips of club play, and mark the result. The clips are filmed once, and kept in a folder."""

import argparse
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from referee.model.log import Setup
from referee.model.observed import Certainty
from referee.model.settings import RULE_SETS
from tools.benchmark.accuracy import FINAL_SEED, marks_of
from tools.benchmark.marking import Marks
from tools.benchmark.material import MADE, truth_of
from tools.simulator.film import Clip, Film
from tools.simulator.hard import hard_clip
from tools.simulator.mount import Mount
from tools.simulator.scenery import Style
from tools.simulator.truth import save
from vision.sources.recording import Recording

# Each with whether its board and light are plain, so that not every fault is the disc finder's.
KINDS = (
    ("crokinole", "overhead", Mount.FIXED, False),
    ("crokinole", "overhead", Mount.HAND, True),
    ("crokinole", "tilted", Mount.ARM, False),
    ("crokinole", "low", Mount.FIXED, True),
    ("carrom", "overhead", Mount.ARM, False),
    ("carrom", "tilted", Mount.FIXED, False),
    ("carrom", "tilted", Mount.HAND, True),
    ("carrom", "low", Mount.FIXED, True),
)


def clips(first_seed: int, style: Style) -> dict[str, Clip]:
    return {
        f"{game}-{view}-{mount}-{seed}": hard_clip(game, view, seed, Style.PLAIN if plain else style, mount)
        for seed, (game, view, mount, plain) in enumerate(KINDS, first_seed)
    }


def confidence_table(marks: Marks) -> Iterator[str]:
    """The calls by whether they were flagged, and again by how sure the camera was that there was a shot."""
    yield f"{'Calls':22}{'Given':>7}{'Right':>7}"
    counts = marks.by_confidence
    for kind in dict.fromkeys(["not flagged", "flagged", *Certainty, *(kind for kind, _ in counts)]):
        yield f"{kind:22}{counts[kind, True] + counts[kind, False]:7}{counts[kind, True]:7}"
    yield f"{'shots missed':22}{marks.counts['shots'] - len(marks.given):7}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.benchmark.hard", description=__doc__)
    parser.add_argument("names", nargs="?", default="*", help='which clips, such as "carrom-*" (default: all)')
    parser.add_argument("--folder", type=Path, default=MADE / "hard")
    parser.add_argument("--seed", type=int, default=0, help="of the first clip")
    parser.add_argument("--final", action="store_true", help="use the seeds and styles that are kept out of tuning")
    parser.add_argument("--film-only", action="store_true")
    args = parser.parse_args()
    first, style = (FINAL_SEED + args.seed, Style.HELD_OUT) if args.final else (args.seed, Style.VARIED)
    total = Marks()
    for name, clip in clips(first, style).items():
        path, script = args.folder / f"{name}.mp4", clip.script
        if not fnmatch(name, args.names):
            continue
        if not path.with_suffix(".json").exists():
            save(Film(clip), path, preset="superfast")
        if not args.film_only:
            setup = Setup(RULE_SETS[script.rules], script.players, script.discs)
            total.add(marks := marks_of(truth_of(path), setup, Recording(path)))
            print(f"{name}: {marks}", *([] if args.final else marks.faults[:12]), sep="\n    ", flush=True)
    if not args.film_only:
        print(f"all: {total}", "", *confidence_table(total), sep="\n")


if __name__ == "__main__":
    main()
