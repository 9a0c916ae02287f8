"""Clips of club play through ordinary cameras, drawn from a seed."""

from random import Random

from tools.simulator.film import Clip
from tools.simulator.habits import Habit
from tools.simulator.mount import Mount
from tools.simulator.players import Script
from tools.simulator.scenery import Style

TILTS_DEG = {"overhead": (0, 10), "tilted": (25, 50), "low": (60, 70)}
_ALL = list(Habit)
_SHARED = _ALL[1 : _ALL.index(Habit.EARLY)]
HABITS = {
    "crokinole": _SHARED + _ALL[_ALL.index(Habit.EARLY) : _ALL.index(Habit.CATCH)],
    "carrom": _SHARED + _ALL[_ALL.index(Habit.CATCH) :],
}


def hard_clip(game: str, view: str, seed: int, style: Style = Style.VARIED, mount: Mount = Mount.FIXED) -> Clip:
    """About ten shots by quick players: one round or two short ones, or some strokes of a carrom board."""
    rng = Random(seed)
    chosen = Random(seed // 2).sample(HABITS[game], len(HABITS[game]))[seed % 2 :: 2]  # two seeds share them all out
    if view == "low":  # a head would hide the whole shot, and nobody would leave the camera there
        chosen = [habit for habit in chosen if habit is not Habit.HEAD_STAYS]
    habits = " ".join([Habit.QUICK, *chosen])
    if game == "crokinole":
        rounds, players, discs = rng.choice(((1, 2, 5), (1, 2, 5), (1, 4, 6), (2, 2, 3)))
        script = Script("nca", seed, "", rounds, players, discs, 0.1, habits, any_surface=True)
    else:
        steps = rng.choice(("", "any any any any | ")) + "any " * 9
        script = Script("traditional", seed, steps, untidy=0.15, habits=habits, any_surface=True)
    return Clip(
        script,
        style,
        size_px=(960, 720) if view == "overhead" else (1024, 576),
        tilt_deg=rng.uniform(*TILTS_DEG[view]),
        shutter_s=1 / rng.choice((30, 30, 60, 120)),
        noise=rng.uniform(1, 3),
        flicker=rng.choice((0.0, 0.0, 0.0, 0.03)),
        mount=mount,
        drops_per_s=rng.choice((0.0, 0.0, 0.3)),
        crf=rng.randint(22, 30),
    )
