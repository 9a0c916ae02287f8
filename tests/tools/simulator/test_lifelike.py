"""The harsh clips, and the truth that training reads from a film."""

import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pytest

from tools.render.discs import Piece
from tools.render.stage import Stage
from tools.simulator.film import Clip, Film
from tools.simulator.hard import hard_clip
from tools.simulator.painter import TO_LIGHT, Painter, Streak
from tools.simulator.play import play
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from tools.simulator.states import Motion
from tools.simulator.track import Pose

SMALL = {"style": Style.CLUB, "size_px": (480, 360)}


@pytest.fixture(scope="module")
def takeout():
    return Film(Clip(Script(steps="stays takeout", slowing_mm_s2=200, lifelike=True), **SMALL))


def test_hard_clips_span_real_play():
    clips = [hard_clip("crokinole", "tilted", seed) for seed in range(30)]
    calls = [call for clip in clips for round_ in play(clip.script).rounds for call in round_.calls]
    slowings, speeds = [clip.script.slowing_mm_s2 for clip in clips], [call.speed_mm_s for call in calls]
    assert 120 <= min(slowings) < 160 < 1000 < max(slowings) <= 1300
    assert min(speeds) < 300 < 4800 < max(speeds) <= 5000
    assert {"miss", "double"} <= {call.plot for call in calls if call.speed_mm_s > 3000}
    assert {clip.script.lifelike for clip in clips} == {True, False}
    assert max(clip.shutter_s * clip.rate for clip in clips) == pytest.approx(1)


def test_a_disc_is_held_then_rests_then_slides_and_the_one_it_hits_goes_off(takeout):
    shot = takeout.shots[1]
    stories = {shot.disc.id: [], shot.before[0].id: []}
    for t in np.arange(takeout.shots[0].rest_t + 0.01, takeout.seconds, 0.01):
        for piece in takeout.pieces(t):
            if stories[piece.id][-1:] != [piece.motion]:
                stories[piece.id].append(piece.motion)
    assert stories[shot.disc.id][:3] == [Motion.HELD, Motion.AT_REST, Motion.SLIDING]
    assert stories[shot.before[0].id] == [Motion.AT_REST, Motion.SLIDING, Motion.OFF]
    flicked = next(piece for piece in takeout.pieces(shot.t) if piece.id == shot.disc.id)
    assert flicked.touched
    assert np.hypot(*flicked.velocity_mm_s) == pytest.approx(takeout.calls[1].speed_mm_s, rel=0.01)


def test_the_hand_stays_after_the_flick_and_the_mask_shows_it(takeout):
    shot = takeout.shots[0]
    mask = takeout.people_mask(shot.t + 0.15)
    assert (mask == takeout.people_mask(shot.t + 0.45)).all()
    x, y = takeout.to_px(np.multiply(shot.disc.at_mm, 1.1), 10, shot.t).astype(int)
    assert mask[y - 15 : y + 15, x - 15 : x + 15].any()
    assert mask.mean() < 0.15


def test_a_streak_is_even_and_stops_as_much_light_as_its_disc(takeout):
    scene, painter = takeout.scene, Painter(takeout.scene, takeout.views[0].camera)
    look = scene.looks[takeout.shots[1].disc.colour]
    empty = TO_LIGHT[painter.picture([], [])].sum(axis=2)
    resting = empty - TO_LIGHT[painter.picture([Piece(look, (0.0, 150.0))], [])].sum(axis=2)
    poses = tuple(Pose(complex(x, 150)) for x in np.linspace(-80, 80, 13))
    streak = empty - TO_LIGHT[painter.picture([], [Streak(look, poses)])].sum(axis=2)
    assert streak.sum() == pytest.approx(resting.sum(), rel=0.1)
    x, y = painter.camera.to_px([(x, 150) for x in range(-50, 51, 2)], 10).round().astype(int).T
    assert streak[y, x] / resting.max() == pytest.approx(0.2, abs=0.05)  # a disc 32 mm wide, over 160 mm


def test_redrawing_only_what_changed_gives_the_whole_picture(takeout):
    scene, camera = takeout.scene, takeout.views[0].camera
    pieces = [Piece(scene.looks[takeout.shots[0].disc.colour], (33.0 * n, 150.0)) for n in range(3)]
    painter = Painter(scene, camera)
    painter.picture(pieces, [])
    left = pieces[::2]
    assert np.abs(painter.picture(left, []).astype(int) - Stage(scene, camera).picture(left)).max() <= 8


@pytest.mark.parametrize(("rate", "stored_rate", "steps"), [(25, 50, {0, 1}), (30, 25, {1, 2})])
def test_a_file_at_another_rate_repeats_or_skips_the_cameras_frames(takeout, rate, stored_rate, steps):
    film = Film(replace(takeout.clip, rate=rate, stored_rate=stored_rate))
    seen = Counter()
    for a, b in pairwise(islice(film.frames(), 30)):
        step = round((film.moment(b.t) - film.moment(a.t)) * rate)
        assert b.t - a.t == pytest.approx(1 / stored_rate)
        assert (a.picture == b.picture).all() == (step == 0)
        seen[step] += 1
    assert set(seen) == steps


def test_compressed_frames_follow_the_play(takeout):
    for plain, coded in zip(takeout.frames(), takeout.compressed_frames(), strict=True):
        error = np.abs(plain.picture[::3, ::3, 1].astype(int) - coded.picture[::3, ::3, 1])
        assert error.mean() > 0
        assert (error > 40).sum() < 10


def test_filming_needs_no_pyav():
    code = "import sys; sys.modules['av'] = None; import tools.simulator.hard, tools.simulator.truth"
    subprocess.run([sys.executable, "-c", code], check=True)
