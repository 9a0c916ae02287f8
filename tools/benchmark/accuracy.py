"""Film simulated play, referee it from the pixels, and mark the result."""

import argparse
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from random import Random

from calibration.fit import BoardNotFound
from flickref.exports.match_json import match_json
from flickref.store import StoredMatch
from referee.model.log import Setup
from referee.model.observed import Gap, Observation, Shot
from tools.benchmark.marking import Marks, mark
from tools.benchmark.motion import mark_motion
from tools.simulator.film import Clip, Film
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from tools.simulator.truth import Json, save, truth
from tools.video.recordings import FINAL_SEED
from vision.frame import Frame
from vision.pipeline import observe
from vision.status import Status

TILTS_DEG = {"overhead": (0, 10), "tilted": (25, 50), "low": (65, 75)}
SETS = [f"{game}-{view}" for game in ("crokinole", "carrom") for view in TILTS_DEG]


def refereed(script: Script, log: Iterable[Observation]) -> Json:
    return _match(script.setup, log)


def _match(setup: Setup, log: Iterable[Observation]) -> Json:
    entries = setup, *log
    return match_json(StoredMatch("1", "simulated", datetime.now(), "simulator", None, None, False, entries))


def seen_in(film: Film) -> list[Observation]:
    return [seen for seen in observe(film.frames()) if not isinstance(seen, Status)]


def marks_for(film: Film) -> Marks:
    script = film.clip.script
    return marks_of(truth(film), script.setup, film.frames())


def marks_of(wanted: Json, setup: Setup, frames: Iterable[Frame | Gap]) -> Marks:
    try:
        log = [seen for seen in observe(frames) if not isinstance(seen, Status)]
    except BoardNotFound:
        return mark(wanted, {"rounds": []})
    return marks_of_log(wanted, setup, log)


def marks_of_log(wanted: Json, setup: Setup, log: list[Observation]) -> Marks:
    marks = mark(wanted, _match(setup, log))
    marks.add(mark_motion(wanted, log))
    certainties = {round(entry.t, 3): entry.certainty.value for entry in log if isinstance(entry, Shot)}
    for t, flagged, right in marks.given:
        kinds = "flagged" if flagged else "not flagged", certainties.get(t, "added by the referee")
        marks.by_confidence.update((kind, right) for kind in kinds)
    return marks


def clip_for(name: str, seed: int, style: Style) -> Clip:
    """A short round; a whole carrom board takes long to draw, so from the side only its first strokes are played."""
    (game, view), rng = name.split("-"), Random(seed)
    seed = seed * len(TILTS_DEG) + list(TILTS_DEG).index(view)  # so that each view meets other boards
    untidy = rng.choice((0.0, 0.3))
    if game == "crokinole":
        script = Script("nca", seed, rounds=1, players=rng.choice((2, 2, 4)), discs=6, untidy=untidy)
    else:
        script = Script("traditional", seed, "any " * 8, rounds=int(view == "overhead"), untidy=untidy)
    return Clip(
        script,
        style,
        tilt_deg=rng.uniform(*TILTS_DEG[view]),
        distance_mm=rng.uniform(900, 1500) if view == "overhead" else None,
        shutter_s=1 / rng.uniform(50, 150),
        noise=rng.uniform(1, 4),
        flicker=rng.choice((0.0, 0.0, 0.03)),
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.benchmark.accuracy", description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"any of {', '.join(SETS)} (default: all)")
    parser.add_argument("--clips", type=int, default=4, help="for each set")
    parser.add_argument("--seed", type=int, default=0, help="of the first clip")
    parser.add_argument("--style", type=Style, choices=Style, default=Style.VARIED)
    parser.add_argument("--final", action="store_true", help="use the seeds and styles that are kept out of tuning")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save each clip that has a fault")
    args = parser.parse_args()
    if unknown := set(args.sets) - set(SETS):
        parser.error(f"there is no set {unknown.pop()}")
    first, style = (FINAL_SEED + args.seed, Style.HELD_OUT) if args.final else (args.seed, args.style)
    for name in args.sets or SETS:
        total = Marks()
        for seed in range(first, first + args.clips):
            film = Film(clip_for(name, seed, style))
            total.add(marks := marks_for(film))
            print(f"  seed {seed}: {marks}", *([] if args.final else marks.faults[:8]), sep="\n    ", flush=True)
            if marks.faults and args.keep:
                save(film, args.keep / f"{name}-{style}-{seed}.mp4")
        print(f"{name}: {total}", flush=True)


if __name__ == "__main__":
    main()
