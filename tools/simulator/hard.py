"""Clips of play as harsh as life, through ordinary cameras, drawn from a seed."""

from dataclasses import replace
from math import exp, log
from random import Random

from tools.simulator.film import Clip
from tools.simulator.habits import Habit
from tools.simulator.mount import Mount
from tools.simulator.players import Script
from tools.simulator.scenery import Style

TILTS_DEG = {"overhead": (0, 15), "tilted": (20, 55), "low": (55, 70)}
SLOWING_MM_S2 = (120, 1300)
KIND_SHARE = 0.12  # of clips with gentle, tidy players and a good camera
# How often each camera comes up: the frames that it takes in a second, and those that its file holds.
RATES = {(15, 15): 8, (15, 30): 2, (20, 20): 2, (24, 24): 2, (25, 25): 4, (25, 50): 4, (30, 25): 6, (30, 30): 14}
RATES |= {(50, 50): 1, (60, 60): 2}
SIZES_PX = {(640, 480): 2, (720, 576): 2, (960, 720): 3, (1024, 576): 3, (1280, 720): 1}
_ALL = list(Habit)
_SHARED = _ALL[1 : _ALL.index(Habit.EARLY)]
HABITS = {
    "crokinole": _SHARED + _ALL[_ALL.index(Habit.EARLY) : _ALL.index(Habit.CATCH)],
    "carrom": _SHARED + _ALL[_ALL.index(Habit.CATCH) :],
}


def hard_clip(game: str, view: str, seed: int, style: Style = Style.VARIED, mount: Mount = Mount.FIXED) -> Clip:
    """About ten shots: a round, two short ones or the end of a long one, or some strokes of a carrom board."""
    rng = Random(f"{game} {view} {seed}")
    is_kind = rng.random() < KIND_SHARE
    script = replace(
        _crokinole(rng) if game == "crokinole" else _carrom(rng),
        seed=seed,
        untidy=0.0 if is_kind else rng.choice((0.0, 0.1, 0.2)),
        habits=_habits(rng, game, view, share=0.0 if is_kind else rng.choice((0.1, 0.1, 0.3, 0.5))),
        any_surface=True,
        slowing_mm_s2=exp(rng.uniform(*map(log, SLOWING_MM_S2))),
        lifelike=not is_kind,
    )
    clip = Clip(script, style, (960, 720), tilt_deg=rng.uniform(*TILTS_DEG[view]), mount=mount)
    if is_kind:
        return replace(clip, noise=1.0, crf=20)
    [(rate, stored_rate)] = rng.choices(list(RATES), list(RATES.values()))
    [size_px] = rng.choices(list(SIZES_PX), list(SIZES_PX.values()))
    return replace(
        clip,
        size_px=size_px,
        rate=rate,
        stored_rate=stored_rate,
        shutter_s=rng.choice((1.0, rng.uniform(0.5, 1), rng.uniform(0.05, 0.6))) / rate,
        noise=rng.uniform(1, 4),
        flicker=rng.choice((0.0, 0.0, 0.0, 0.03)),
        brightness=rng.choice((1.0, rng.uniform(0.8, 1.2), rng.uniform(0.45, 1))),
        drops_per_s=rng.choice((0.0, 0.0, rng.uniform(0.1, 0.5))),
        repeats_per_s=rng.choice((0.0, 0.0, rng.uniform(0.3, 3))),
        crf=rng.randint(20, 30),
        pale_pieces=style is not Style.PLAIN and rng.random() < (0.35 if game == "carrom" else 0.15),
        odd_clothes=rng.random() < 0.5,
    )


def _crokinole(rng: Random) -> Script:
    if rng.random() < 0.4:  # it begins in mid-round, on a board that is often crowded
        unfilmed = ["stays", *rng.choices(("hit_and_stay", "any"), (3, 1), k=rng.randint(2, 9))]
        return Script("nca", steps=" ".join(unfilmed) + " |" + " any" * 10, players=rng.choice((2, 2, 4)), discs=12)
    rounds, players, discs = rng.choice(((1, 2, 5), (1, 2, 6), (1, 4, 6), (2, 2, 3)))
    return Script("nca", rounds=rounds, players=players, discs=discs)


def _carrom(rng: Random) -> Script:
    unfilmed = rng.choice((0, rng.randint(2, 5), rng.randint(4, 12)))
    return Script("traditional", steps="any " * unfilmed + "| " * bool(unfilmed) + "any " * 9)


def _habits(rng: Random, game: str, view: str, share: float) -> str:
    """About that share of the game's habits. Those that hide a shot come up twice as often."""
    hiding = Habit.ARM, Habit.HEAD_STAYS, Habit.THUMB
    chosen = [habit for habit in HABITS[game] if rng.random() < share * (1 + (habit in hiding))]
    if view == "low":  # a head would hide the whole shot, and nobody would leave the camera there
        chosen = [habit for habit in chosen if habit is not Habit.HEAD_STAYS]
    return " ".join([Habit.QUICK] * (rng.random() < 0.75) + chosen)
