"""Film a clip, and write its truth beside it. With no file named, remake the samples."""

import argparse
from dataclasses import fields
from pathlib import Path

from tools.simulator.film import Clip, Film
from tools.simulator.habits import Habit
from tools.simulator.mount import Mount
from tools.simulator.players import Script, Unplayable
from tools.simulator.scenery import Style
from tools.simulator.truth import save

ROOT = Path(__file__).parents[2]
_OPENING = "twenty stays takeout hit_and_stay miss hit_and_stay hit_and_stay takeout"
SAMPLES = {
    "rendered-crokinole": Clip(Script("nca", 8, _OPENING, rounds=2), Style.CLUB, tilt_deg=15, noise=1),
    "rendered-carrom": Clip(
        Script("traditional", 2, "break pocket pocket striker pocket", rounds=1), Style.CLUB, tilt_deg=12, noise=1
    ),
}


def remake_samples() -> None:
    for name, clip in SAMPLES.items():
        save(Film(clip), ROOT / "sample_videos" / f"{name}.mp4", preset="medium")


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m tools.simulator", description=__doc__, argument_default=argparse.SUPPRESS
    )
    parser.add_argument("video", nargs="?", type=Path, default=None, help="the MP4 file to write")
    parser.add_argument("--rules")
    parser.add_argument("--steps", help='plots, asides and cues, such as "twenty stays bump miss"')
    parser.add_argument("--habits", help=f"any of: {' '.join(Habit)}")
    parser.add_argument("--any-surface", action="store_true", help="let the seed draw the friction and the bounce")
    parser.add_argument("--lifelike", action="store_true", help="real players' flicks, fingers and hands that stay")
    parser.add_argument("--slowing-mm-s2", type=float)
    parser.add_argument("--mount", type=Mount, choices=Mount)
    for name in ("seed", "rounds", "players", "discs", "rate", "stored-rate", "crf"):
        parser.add_argument(f"--{name}", type=int)
    for name in (
        "untidy",
        "often",
        "tilt-deg",
        "distance-mm",
        "shutter-s",
        "noise",
        "flicker",
        "drops-per-s",
        "repeats-per-s",
    ):
        parser.add_argument(f"--{name}", type=float)
    parser.add_argument("--style", type=Style, choices=Style)
    given = vars(parser.parse_args())
    if not (path := given.pop("video")):
        remake_samples()
        return
    given.setdefault("rounds", 0 if "steps" in given else 1)
    script = Script(**{field.name: given.pop(field.name) for field in fields(Script) if field.name in given})
    try:
        save(Film(Clip(script, **given)), path)
    except (Unplayable, ValueError) as fault:
        parser.error(str(fault))


if __name__ == "__main__":
    main()
