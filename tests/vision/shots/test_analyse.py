"""What is made of an episode, with no pictures."""

from itertools import groupby

import numpy as np
import pytest

from referee.model.board import CarromBoard, Colour, CrokinoleBoard
from referee.model.observed import Certainty, Change, Shot, Unexplained, Way
from tests.vision.shots.episodes import BLACK, RED, Hand, Mover, episode, flicking, log_of, shot_in, still
from vision.shots.analyse import analyse
from vision.shots.explain import described
from vision.shots.split import RAN_TOGETHER, parted

SHOOTER, STRIKING = flicking(0, 305), flicking(0, 253)


def flicked(*path, **how):
    return Mover(RED, [(0.3, 0, 305), *path], lined_up=True, **how)


def stroke(*path, **how):
    return Mover(Colour.STRIKER, [(0.3, 0, 253), *path], lined_up=True, **how)


def ways(shot):
    return {each.disc: each.way for each in shot.exits}


def test_a_takeout():
    discs = [flicked((0.45, 0, 132)), Mover(BLACK, [(0.45, 0, 100), (0.85, 60, -320)], gone=True)]
    shot = shot_in(episode(discs, [SHOOTER]))
    assert (shot.t, shot.disc.colour, shot.certainty) == (pytest.approx(0.3, abs=0.04), RED, Certainty.SEEN)
    assert [(each.by, each.on, each.certainty) for each in shot.contacts] == [(100, 2, Certainty.SEEN)]
    assert (ways(shot), [disc.at_mm for disc in shot.after], shot.doubts) == ({2: Way.DITCH}, [(0, 132)], ())


def test_a_reflection_that_runs_beside_the_disc_is_no_second_disc():
    disc = flicked((0.45, 0, 132), (0.9, 10, -20))
    reflection = Mover(RED, [(0.35, 24, 250), (0.45, 24, 132), (0.8, 12, 10)], gone=True, known=False, odds=-2)
    shot = shot_in(episode([disc, reflection], [SHOOTER]))
    assert (shot.exits, [(each.id, each.at_mm) for each in shot.after]) == ((), [(100, (10, -20))])
    assert len(shot.paths) == 1


def test_a_combination_is_a_chain_of_contacts():
    own, other = Mover(RED, [(0.45, 0, 150), (0.6, 0, 72)]), Mover(BLACK, [(0.6, 0, 40), (0.9, 0, -60)])
    shot = shot_in(episode([flicked((0.45, 0, 182)), own, other], [SHOOTER]))
    assert [(each.by, each.on) for each in shot.contacts] == [(100, 2), (2, 3)]


@pytest.mark.parametrize(
    ("beside_mm", "shift_mm", "certainties"),
    [
        (32, 3.0, [Certainty.SEEN]),
        (32, 0.3, []),
        (150, 1.5, []),  # nothing came near, so the shift is a misreading
        (150, 30.0, [Certainty.POSSIBLE]),  # it moved, but nothing says that the shot moved it
    ],
)
def test_a_graze_is_judged_by_the_shift_and_the_path(beside_mm, shift_mm, certainties):
    other = Mover(BLACK, [(0.5, beside_mm, 60), (0.6, beside_mm + shift_mm, 60)])
    shot = shot_in(episode([flicked((0.7, 0, -150)), other], [SHOOTER]))
    assert [each.certainty for each in shot.contacts] == certainties


def test_a_graze_is_only_possible_between_a_shift_that_is_noise_and_one_that_is_plain():
    def certainties(shift_mm):
        other = Mover(BLACK, [(0.5, 32, 60), (0.6, 32 + shift_mm, 60)])
        return tuple(each.certainty for each in shot_in(episode([flicked((0.7, 0, -150)), other], [SHOOTER])).contacts)

    bands = [band for band, _ in groupby(map(certainties, np.arange(0.3, 3.1, 0.3)))]
    assert bands == [(), (Certainty.POSSIBLE,), (Certainty.SEEN,)]


def test_a_track_goes_on_through_frames_that_lost_it():
    shot = shot_in(episode([flicked((0.9, 120, -200), unseen=(0.45, 0.75))], [SHOOTER]))
    (path,) = shot.paths
    assert np.interp(0.6, *np.transpose(path.points)[:2]) == pytest.approx(60, abs=5)
    assert (shot.exits, shot.doubts) == ((), ())


@pytest.mark.parametrize(("path", "way"), [([(0.8, 0, 0)], Way.HOLE), ([(0.5, 0, 0), (0.65, 0, -230)], Way.DITCH)])
def test_a_disc_that_vanishes_went_where_it_was_heading(path, way):
    assert ways(shot_in(episode([flicked(*path, gone=True)], [SHOOTER]))) == {100: way}


def test_a_disc_that_turns_at_the_edge_has_been_in_the_ditch():
    shot = shot_in(episode([flicked((0.7, 75, -335), (1.0, 85, -240))], [SHOOTER]))
    assert (ways(shot), len(shot.after)) == ({100: Way.DITCH}, 1)


def test_a_shot_from_under_a_head_is_a_shot():
    head = Hand([(0.9, 0, 260), (1.2, 0, 600)], radius_mm=170)
    shot = shot_in(episode([Mover(RED, [(0.3, 0, 305), (0.9, 30, -60)], known=False)], [head]))
    assert (shot.t, shot.certainty) == (pytest.approx(0.3, abs=0.1), Certainty.INFERRED)
    assert shot.bearing_deg == pytest.approx(90, abs=10)


def test_the_account_waits_for_a_hand_that_hides_where_a_disc_stopped():
    account = analyse(*episode([flicked((0.9, 150, -100))], [SHOOTER, Hand([(0, 160, -120)], radius_mm=50)]))
    assert np.linalg.norm(account.awaited_mm - (150, -100), axis=1).min() < 50


BY_HAND = {
    "slid along the line": (
        [flicked((0.6, 80, 294), (0.9, 150, 265), held=(0, 2))],
        [[(0.3, 0, 355), (0.9, 175, 310)]],
    ),
    "pushed off": ([Mover(BLACK, [(0.5, 0, 100), (0.9, 0, 330)], gone=True)], [[(0.5, 0, 50), (0.6, 0, 110)]]),
    "lifted off": ([Mover(BLACK, [(0.5, 0, 100)], gone=True)], [[(0, 0, 400), (0.5, 0, 100), (1, 0, 500)]]),
    "put back": ([Mover(BLACK, [(0.5, 0, 100)], known=False)], [[(0, 0, 400), (0.5, 0, 100), (1, 0, 500)]]),
}


@pytest.mark.parametrize("name", BY_HAND)
def test_what_a_hand_does_is_no_shot(name):
    discs, paths = BY_HAND[name]
    log = log_of(episode([*discs, still(RED, -100, -100)], [Hand(path) for path in paths]))
    assert not any(isinstance(each, Shot | Unexplained) for each in log)


def test_a_disc_that_goes_with_no_hand_near_is_unexplained():
    log = log_of(episode([Mover(BLACK, [(0.5, 0, 100)], gone=True), still(RED, -100, -100)]))
    [doubt] = [each for each in log if isinstance(each, Unexplained)]
    assert (doubt.change, [disc.at_mm for disc in doubt.discs]) == (Change.VANISHED, [(0, 100)])


def test_discs_that_fly_to_the_ditch_with_no_hand_near_were_shot_although_the_shot_disc_was_never_seen():
    ends_mm = (-200, -280), (40, -340), (260, -220)
    struck = [Mover(BLACK, [(0.4, 34 * n - 34, 40), (0.6, *end_mm)], gone=True) for n, end_mm in enumerate(ends_mm)]
    shot = shot_in(episode(struck, [SHOOTER]))
    assert (shot.t, shot.certainty) == (pytest.approx(0.25, abs=0.15), Certainty.INFERRED)
    assert ways(shot) == dict.fromkeys((1, 2, 3, 100), Way.DITCH)


def test_a_hard_miss_that_moves_nothing_is_a_shot():
    shot = shot_in(episode([flicked((0.44, 90, -335), gone=True, odds=0.5), still(BLACK, -100, 0)], [SHOOTER]))
    assert (shot.odds > 0, shot.contacts, ways(shot)) == (True, (), {100: Way.DITCH})


def test_a_disc_that_is_lifted_off_during_a_shot_was_not_hit():
    lifted = Mover(BLACK, [(0.6, -200, -100)], gone=True)
    hand = Hand([(0, -400, -200), (0.6, -200, -100), (1.1, -450, -200)])
    shot = shot_in(episode([flicked((0.9, 60, -40)), lifted], [SHOOTER, hand]))
    assert (shot.contacts, shot.exits) == ((), ())


@pytest.mark.parametrize(
    ("path", "hands", "way"),
    [
        ([(0.7, 345, -345)], [], Way.POCKET),
        ([(0.6, 0, -350), (1.0, 200, -100)], [Hand([(0.9, 230, -70), (1.05, 230, -70), (1.3, 600, 0)])], None),
    ],
)
def test_a_striker_that_is_caught_was_not_pocketed(path, hands, way):
    shot = shot_in(episode([stroke(*path, gone=True)], [STRIKING, *hands], CarromBoard()))
    assert (ways(shot).get(100), shot.after) == (way, ())


@pytest.mark.parametrize(("end_mm", "way"), [((345, -345), Way.POCKET), ((0, -380), Way.JUMPED)])
def test_a_coin_that_jumps_off_was_not_pocketed(end_mm, way):
    coin = Mover(Colour.BLACK, [(0.4, 0, 60), (0.7, *end_mm)], gone=True)
    assert ways(shot_in(episode([stroke((0.4, 0, 96)), coin], [STRIKING], CarromBoard()))) == {2: way}


def test_an_account_explains_itself():
    text = described(analyse(*episode([flicked((0.8, 0, 0), gone=True)], [SHOOTER])))
    assert "a shot (seen)" in text
    assert "was flicked from (0, 305) mm at 0.3" in text
    assert "to (0, 0) mm, hole" in text


@pytest.mark.parametrize("seed", range(25))
def test_any_episode_has_a_record_that_adds_up(seed):
    rng = np.random.default_rng(seed)
    board, colours = ((CrokinoleBoard(), (RED, BLACK)), (CarromBoard(), (Colour.BLACK,)))[seed % 2]

    def path():
        times = np.sort(rng.uniform(0.1, 1.4, rng.integers(1, 4)))
        return [(t, *rng.uniform(-230, 230, 2)) for t in times]

    others = [
        Mover(colours[n % len(colours)], path(), rng.random() < 0.3, n == 0 or rng.random() < 0.8) for n in range(4)
    ]
    first = (flicked, stroke)[seed % 2]((0.7, *rng.uniform(-150, 150, 2)), gone=rng.random() < 0.3)
    made = episode([first, *others], [(SHOOTER, STRIKING)[seed % 2], Hand(path())], board)
    if shot := shot_in(made):
        started = {shot.disc.id, *(disc.id for disc in shot.before)}
        assert len(started) == len(shot.before) + 1
        assert {id_ for each in shot.contacts for id_ in (each.by, each.on)} | set(ways(shot)) <= started
        assert made[0].times[0] <= shot.t <= shot.rest_t <= made[0].times[-1]


def two_shots(first_path, second_path, *others, **how):
    """The records of a red shot, and of a black one from the other side that starts at 0.9 s."""
    second = Mover(BLACK, [(0.9, 0, -305), *second_path], known=False, **how)
    hand = Hand([(1.0, 0, -357), (1.3, 0, -610)])
    discs = [flicked(*first_path, gone=first_path[-1][1:] == (-150, 330)), second, *others]
    made, inventory = episode(discs, [SHOOTER, hand])
    first, second = (shot_in((part, inventory)) for part in parted(analyse(made, inventory)))
    return first, second, RAN_TOGETHER in second.doubts


def test_a_second_shot_may_take_out_the_disc_that_the_first_has_just_left():
    first, second, overlaps = two_shots([(0.6, 0, 60), (1.1, 0, 60), (1.3, -150, 330)], [(1.1, 15, 31)])
    assert ([disc.at_mm for disc in first.after], first.exits) == ([pytest.approx((0, 60), abs=1)], ())
    assert (second.t, second.disc.colour, overlaps) == (pytest.approx(0.9, abs=0.05), BLACK, False)
    assert [(each.by, each.on) for each in second.contacts] == [(second.disc.id, first.disc.id)]
    assert ways(second) == {first.disc.id: Way.DITCH}


def test_a_disc_that_still_slides_at_the_second_shot_belongs_to_the_first():
    first, second, overlaps = two_shots([(1.2, 150, -100)], [(1.3, 0, 0)], gone=True)
    assert ([disc.at_mm for disc in first.after], first.exits, overlaps) == ([(150, -100)], (), True)
    assert (second.contacts, ways(second), second.after) == ((), {second.disc.id: Way.HOLE}, first.after)


def test_one_shot_is_not_parted():
    discs = [flicked((1.0, 0, 132)), Mover(BLACK, [(1.0, 0, 100), (1.3, 60, -320)], gone=True)]
    assert parted(analyse(*episode(discs, [SHOOTER]))) is None
