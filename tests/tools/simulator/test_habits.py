from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from referee.model.observed import Certainty, Path, Shot
from tools.benchmark.motion import mark_motion
from tools.simulator.film import Clip, Film
from tools.simulator.habits import Habit
from tools.simulator.hard import HABITS
from tools.simulator.mount import Mount
from tools.simulator.play import exact_log, play
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from tools.simulator.truth import truth

SMALL = {"style": Style.CLUB, "size_px": (320, 240)}
PLOTS = {Habit.ROLL: "roll", Habit.LEANER: "leaner", Habit.BOUNCE: "bounce_back", Habit.JUMP: "jump"}


@pytest.mark.parametrize(
    ("game", "script"),
    [
        ("crokinole", Script("nca", rounds=4, any_surface=True)),
        ("carrom", Script("traditional", steps="any " * 14, any_surface=True)),
    ],
)
def test_every_habit_comes_up_and_time_runs_forward(game, script):
    shown = set()
    for seed in range(3):
        players = play(replace(script, seed=seed, habits=" ".join(HABITS[game])))
        plots = {call.plot for round_ in players.rounds for call in round_.calls}
        shown |= {habit for habit, _, _ in players.shown} | {habit for habit, plot in PLOTS.items() if plot in plots}
        assert all(a.t <= b.t for a, b in pairwise(exact_log(players)))
    assert shown == set(HABITS[game])


def test_a_head_that_stays_hides_the_disc_as_it_is_flicked():
    film = Film(Clip(Script(steps="stays", habits="head-stays", often=1), **SMALL))
    (shot,) = (entry for entry in exact_log(film.players) if isinstance(entry, Shot))
    x, y = film.to_px(shot.disc.at_mm, 10, shot.t).round().astype(int)
    covered = film.picture(shot.t - 0.1)[y, x]
    del film.players.table.tracks[shot.disc.id]
    assert (film.picture(shot.t - 0.1)[y, x] == covered).all()
    assert (film.picture(0)[y, x] != covered).any()


def test_the_truth_follows_a_hand_held_camera():
    film = Film(Clip(Script(steps="stays pause pause"), mount=Mount.HAND, **SMALL))
    (call,) = film.players.rounds[0].calls
    places = [film.to_px(call.discs[0].at_mm, 10, call.rest_t + later) for later in range(1, 5)]
    assert np.ptp(places, axis=0).max() > 2
    for later, place in enumerate(places, 1):
        blue, _, red = film.picture(call.rest_t + later)[round(place[1]), round(place[0])]
        assert red > 2.5 * blue


def test_dropped_frames_leave_holes_in_the_times():
    frames = Film(Clip(Script(steps="stays"), drops_per_s=2, rate=10, **SMALL)).frames()
    assert {round(10 * (b.t - a.t)) for a, b in pairwise(frames)} > {1}


@pytest.mark.parametrize(
    ("spoil", "lost"),
    [
        (lambda shot: shot, {}),
        (lambda shot: replace(shot, contacts=()), {"contacts_found": 1}),
        (
            lambda shot: replace(shot, contacts=[replace(c, certainty=Certainty.POSSIBLE) for c in shot.contacts]),
            {"contacts_found": 1},
        ),
        (
            lambda shot: replace(shot, contacts=[replace(c, on=99) for c in shot.contacts]),
            {"contacts_found": 1, "contacts_invented": -1},
        ),
        (lambda shot: replace(shot, paths=shot.paths[:1]), {"paths_right": 1}),
        (
            lambda shot: replace(shot, paths=[Path(p.disc, (*p.points, (9, 250, 250))) for p in shot.paths]),
            {"paths_right": 2},
        ),
    ],
)
def test_marking_notices_wrong_contacts_and_paths(spoil, lost):
    film = Film(Clip(Script(steps="stays takeout"), **SMALL))
    first, second = (entry for entry in exact_log(film.players) if isinstance(entry, Shot))
    counts = mark_motion(truth(film), [first, spoil(second)]).counts
    perfect = {"contacts_found": 1, "contacts_invented": 0, "paths_right": 3}
    assert {name: best - counts[name] for name, best in perfect.items() if counts[name] != best} == lost
