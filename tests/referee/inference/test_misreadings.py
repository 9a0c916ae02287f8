"""The referee settles what the camera can't: missed and false shots, warm-ups, and slow or hasty hands."""

from dataclasses import replace
from random import Random

import pytest

from referee.model.board import Disc
from referee.model.log import ConfirmRound, Names
from referee.model.observed import Certainty, Exit, Gap, Shot, Way
from referee.replay import replay
from tests.referee.kit import (
    BLACK,
    BLUE,
    DITCH,
    FIFTEEN,
    FIVE,
    HOLE,
    QUEEN,
    RED,
    STRIKER,
    TEN,
    WHITE,
    Carrom,
    Crokinole,
    polar,
)

POSSIBLE = Certainty.POSSIBLE


def maybe(play):
    """The camera was not sure that the latest flick was a shot."""
    play.log[-1] = replace(play.log[-1], certainty=POSSIBLE)


def fair_shot(play, colour, rng):
    """A shot as club players make them, with whatever is void removed afterwards."""
    targets = [disc.id for disc in play.discs.values() if disc.colour is not colour]
    if rng.random() < 0.2:
        play.shoot(colour, rng.choice((TEN, DITCH)))
        play.discs.pop(play.shot_disc, None)
    elif targets:
        target = rng.choice(targets)
        play.shoot(colour, rng.choice((TEN, FIVE, DITCH)), hits=[target], moves={target: rng.choice((DITCH, FIVE))})
    else:
        play.shoot(colour, rng.choice((HOLE, FIFTEEN)))
    play.settle()


def two_rounds(seed, discs, between=lambda play: None):
    play, rng = Crokinole(discs=discs), Random(seed)
    play.settle()
    for order in ((BLUE, RED), (RED, BLUE)):
        between(play)
        for colour in order * 8:
            fair_shot(play, colour, rng)
        play.clear()
    return play


def outline(match):
    return [side.discs for side in match.sides], [[(s.t, s.side) for s in r.shots] for r in match.rounds]


@pytest.mark.parametrize(("seed", "discs"), [(1, None), (2, 8)])
def test_no_missed_shot_splits_a_round_or_swaps_the_sides_and_each_is_flagged(seed, discs):
    play = two_rounds(seed, discs)
    good = play.match
    assert (play.lengths, play.unsure) == ([16, 16], [])
    for shot in (good.shots[n] for n in (0, 1, 7, 15, 16, 17, 30)):
        match = replay(play.log[: shot.id] + play.log[shot.id + 1 :])
        colours, rounds = outline(good)
        assert outline(match) == (colours, [[each for each in shots if each[0] != shot.t] for shots in rounds])
        assert any(round_.doubts for round_ in match.rounds)
        assert sum(shot.unsure for shot in match.shots) <= 2


@pytest.mark.parametrize("certainty", [Certainty.SEEN, POSSIBLE])
@pytest.mark.parametrize("colour", [BLUE, RED])
def test_no_false_shot_splits_a_round_or_swaps_the_sides(certainty, colour):
    play = Crokinole()
    play.settle()
    for order in ((BLUE, RED), (RED, BLUE)):
        play.crowd(16, order)
        play.clear()
    good = play.match
    for shot in (good.shots[n] for n in (0, 1, 8, 15, 16)):
        seen = shot.observed
        disc = Disc(999, colour, polar(304.8, play.seats[colour]))
        exits = (Exit(seen.t - 1.2, 999, Way.HOLE),)
        false = Shot(seen.t - 1.5, seen.t - 1, disc, play.seats[colour], seen.before, seen.before, exits=exits)
        match = replay([*play.log[: shot.id], replace(false, certainty=certainty), *play.log[shot.id :]])
        assert (outline(match), match.twenties) == (outline(good), (0, 0))
        assert sum(shot.unsure for shot in match.shots) <= (0 if certainty is POSSIBLE else 2)


def test_shots_that_the_camera_was_not_sure_of_stand_unflagged_if_the_round_needs_them():
    play = two_rounds(1, None)
    good = play.match
    for shot in good.shots[::5]:
        play.log[shot.id] = replace(shot.observed, certainty=POSSIBLE)
    assert (outline(play.match), play.unsure) == (outline(good), [])


def test_of_two_doubtful_flicks_one_is_kept_and_flagged():
    play = Crokinole()
    play.crowd(3)
    for _ in range(2):
        play.miss(RED)
        maybe(play)
    play.miss(BLUE)
    assert (play.lengths, 3 in play.unsure) == ([5], True)


def test_a_doubtful_flick_that_left_no_trace_is_not_shown_until_the_turns_confirm_it():
    play = Crokinole()
    play.crowd(3)
    play.miss(RED)
    maybe(play)
    assert (play.lengths, play.unsure) == ([3], [])
    play.miss(BLUE)
    assert (play.lengths, play.unsure) == ([5], [])


def flicks(*colours, to=FIFTEEN):
    def warm_up(play):
        for colour in colours:
            play.shoot(colour, to)
            play.clear()

    return warm_up


@pytest.mark.parametrize(
    "warm_up",
    [flicks(RED, RED), flicks(BLUE, BLUE, BLUE, to=HOLE), flicks(RED), flicks(*(RED, BLUE) * 3, to=HOLE)],
    ids=["one side", "20s", "one flick", "by turns"],
)
@pytest.mark.parametrize("discs", [None, 8])
def test_warm_up_flicks_before_a_round_are_no_shots(warm_up, discs):
    match, good = two_rounds(3, discs, warm_up).match, two_rounds(3, discs).match
    assert [[(s.side, s.valid) for s in r.shots] for r in match.rounds] == [
        [(s.side, s.valid) for s in r.shots] for r in good.rounds
    ]
    assert (match.sides, match.score, match.twenties) == (good.sides, good.score, good.twenties)
    assert sum(shot.unsure for shot in match.shots) <= 2


def test_names_given_before_a_warm_up_go_by_the_first_real_shot():
    play = Crokinole()
    play.say(Names(("Ann", "Bob")))
    flicks(RED, RED, RED)(play)
    play.crowd(4)
    assert [(side.name, side.discs) for side in play.match.sides] == [("Ann", BLUE), ("Bob", RED)]


def test_what_may_be_a_warm_up_or_a_short_round_awards_nothing_until_it_is_confirmed():
    play = Crokinole(rounds=1)
    play.play_round(each=5, twenties=(2, 1))
    play.t += 60
    play.crowd(8, (RED, BLUE))
    match = play.match
    assert (match.score, match.finished, "warm-up" in match.warnings[0]) == ((0, 0), False, True)
    play.say(ConfirmRound(match.rounds[0].id))
    assert (play.match.score, play.match.finished) == ((2, 0), True)


@pytest.mark.parametrize("discs", [None, 8])
def test_discs_cancelled_in_pairs_change_no_count_even_if_they_look_like_shots(discs):
    play = Crokinole(discs=discs)
    play.crowd(16)
    while len(play.discs) > 2:
        blue, red = list(play.discs)[:2]
        play.take_off(red)
        play.shoot(BLUE, DITCH, hits=[blue], moves={blue: DITCH})
        maybe(play)
    play.clear()
    play.miss(RED)
    assert (play.lengths, play.match.rounds[0].totals, play.unsure) == ([16, 1], (80, 85), [])


def test_a_twenty_that_is_left_in_the_hole_counts_once():
    play = Crokinole()
    play.shoot(BLUE, HOLE)
    sunk = play.lay(BLUE, 1)
    play.settle()
    play.shoot(RED, FIFTEEN, moves={sunk: HOLE})
    play.miss(BLUE)
    assert (play.match.twenties, play.match.shots[1].valid, play.unsure) == ((1, 0), True, [])


def test_a_void_disc_that_is_removed_as_the_next_shot_starts_raises_no_flag():
    play = Crokinole()
    play.shoot(BLUE, TEN)
    void = play.discs[play.shot_disc]
    play.clear()
    play.shoot(RED, HOLE)
    play.log[-1] = replace(play.log[-1], before=(void,))
    assert (play.last.valid, play.unsure) == (True, [])


def test_a_forgotten_void_disc_is_flagged_once():
    play = Crokinole()
    play.crowd(2)
    play.shoot(BLUE, TEN)
    void = play.shot_disc
    play.miss(RED)
    play.take_off(void)
    play.miss(BLUE)
    assert play.unsure == [2]


@pytest.mark.parametrize("change", ["moved", "added", "added at the end"])
def test_a_change_of_the_board_that_nothing_explains_is_flagged(change):
    play = Crokinole()
    play.crowd(4)
    if change == "moved":
        play.discs[play.shot_disc] = replace(play.discs[play.shot_disc], at_mm=polar(FIVE, 0))
    else:
        play.lay(RED, FIVE)
    play.settle()
    if change != "added at the end":
        play.miss(BLUE)
    assert play.unsure == [3]


def test_discs_that_come_with_no_shot_at_all_are_warned_of():
    play = Crokinole()
    for colour in (BLUE, RED, BLUE):
        play.settle()
        play.lay(colour, TEN)
    assert "no shot was seen" in play.match.warnings[0]


def without_striker(play, *exits):
    shot = play.log[-1]
    exits = tuple(Exit(shot.rest_t, shot.disc.id, Way.POCKET, certainty) for certainty in exits)
    play.log[-1] = replace(shot, after=shot.after[:-1], exits=shot.exits + exits)


def test_a_striker_that_is_caught_is_no_foul():
    play = Carrom()
    play.strike(0, WHITE)
    without_striker(play)
    assert (play.last.valid, play.last.pocketed, play.unsure) == (True, (WHITE,), [])


@pytest.mark.parametrize("paid", [False, True])
def test_a_striker_that_may_have_gone_down_did_so_if_the_due_is_paid(paid):
    play = Carrom()
    play.strike(0, WHITE)
    play.strike(0)
    without_striker(play, POSSIBLE)
    play.put_back(*[WHITE] * paid)
    play.strike(1)
    assert (play.match.shots[1].valid, play.unsure) == (not paid, [1])


@pytest.mark.parametrize("seen_to_jump", [False, True])
def test_a_coin_that_jumps_off_and_is_put_back_was_not_pocketed(seen_to_jump):
    play = Carrom()
    play.strike(0, jumps=[WHITE])
    if not seen_to_jump:
        play.log[-1] = replace(play.log[-1], exits=())
    play.put_back(WHITE)
    play.strike(1)
    first = play.match.shots[0]
    assert (first.valid, first.pocketed, len(first.discs), play.unsure) == (True, (), 19, [])


@pytest.mark.parametrize("when", ["as a doubtful stroke", "as the next stroke starts", "a stroke late"])
def test_a_late_due(when):
    play = Carrom()
    play.strike(0, WHITE)
    play.strike(0, STRIKER)
    if when == "a stroke late":
        play.strike(1)
    before = tuple(play.discs.values())
    play.put_back(WHITE)
    if when != "a stroke late":
        play.log.pop()
        play.strike(1, touch=when != "as a doubtful stroke")
        play.log[-1] = replace(play.log[-1], before=before)
    if when == "as a doubtful stroke":
        maybe(play)
        play.strike(1)
    play.strike(0)
    assert (play.lengths, play.unsure, play.match.now.left) == ([4], [1] * (when == "a stroke late"), (9, 9))


def test_the_turn_settles_doubtful_carrom_strokes():
    play = Carrom()
    play.strike(0)
    for seat, touch in ((0, False), (1, False), (1, True)):
        play.strike(seat, touch=touch)
        maybe(play)
    play.strike(0)
    assert ([shot.seat for shot in play.match.shots], play.unsure) == ([0, 1, 0], [])


@pytest.mark.parametrize("warm_up", ["a trial break", "one player on and on", "the striker alone"])
def test_a_carrom_warm_up_is_no_board(warm_up):
    play = Carrom()
    for pocketed in {"a trial break": [(BLACK,)], "one player on and on": [(), (), (WHITE,), (), (), ()]}.get(
        warm_up, [(), ()]
    ):
        play.strike(1, *pocketed, touch=warm_up != "the striker alone")
    play.set_up()
    play.strike(0, WHITE)
    assert (play.lengths, play.last.side, play.last.own_pocketed) == ([1], 0, 1)
    assert ["warm-up" in warning for warning in play.match.warnings] == [True] * (warm_up == "one player on and on")


def test_a_missed_break_leaves_the_sides_and_the_board_as_they_were():
    play = Carrom()
    play.log.pop(play.strike(0))
    play.strike(1, BLACK)
    play.strike(1)
    play.strike(0, QUEEN, *[WHITE] * 9)
    assert (play.match.score, play.match.rounds[0].white, play.unsure) == ((11, 0), 0, [0])


def test_a_missed_last_stroke_is_read_from_the_board_and_flagged():
    play = Carrom().reach(white=3, black=2, queen=WHITE)
    play.log.pop(play.strike(0, WHITE, WHITE, WHITE))
    play.settle()
    assert play.last.unsure
    play.set_up()
    assert (play.match.score, len(play.match.rounds[0].doubts)) == ((5, 0), 1)


@pytest.mark.parametrize("struck", [False, True], ids=["found where it lay", "found when it is struck"])
def test_a_coin_that_a_hand_hides_for_two_strokes_was_there_all_along(struck):
    play = Carrom()
    play.strike(0)
    coin = play.discs.pop(play.find(BLACK))
    play.strike(1, scatter=False)
    play.strike(0, scatter=False)
    found = replace(coin, id=999, at_mm=(300, 0) if struck else coin.at_mm)
    play.discs[999] = found
    if struck:
        play.log[-1] = replace(play.log[-1], after=(found, *play.log[-1].after))
    play.strike(1)
    assert ([len(shot.discs) for shot in play.match.shots], play.unsure) == ([19] * 4, [])


def test_a_disc_that_a_hand_hides_must_still_be_hit():
    play = Crokinole()
    play.crowd(1)
    blue = play.discs.pop(play.shot_disc)
    play.shoot(RED, HOLE)
    play.discs[999] = replace(blue, id=999)
    play.miss(BLUE)
    assert (play.match.shots[1].valid, play.match.rounds[0].totals, play.unsure) == (False, (15, 0), [])


def test_a_queen_that_is_still_on_the_board_did_not_go_down():
    play = Carrom()
    queen = play.discs[play.find(QUEEN)]
    play.strike(0, WHITE, QUEEN)
    play.discs[999] = replace(queen, id=999)
    play.log[-1] = replace(play.log[-1], after=(play.discs[999], *play.log[-1].after))
    assert (play.last.pocketed, play.last.unsure) == ((WHITE,), True)


def test_a_coin_that_may_have_gone_down_did_so_once_the_player_goes_on():
    play = Carrom()
    play.strike(0, WHITE)
    play.log[-1] = replace(play.log[-1], exits=(replace(play.log[-1].exits[0], certainty=POSSIBLE),))
    assert play.last.unsure
    play.strike(0)
    assert (play.match.shots[0].pocketed, play.unsure) == ((WHITE,), [])


def test_a_coin_that_lies_in_sight_in_the_net_was_pocketed():
    play = Carrom()
    coin = play.discs[play.find(WHITE)]
    play.strike(0, WHITE)
    in_net = replace(coin, at_mm=polar(490, 45))
    play.log[-1] = replace(play.log[-1], exits=(), after=(in_net, *play.log[-1].after))
    play.strike(0)
    assert (play.match.shots[0].pocketed, play.unsure) == ((WHITE,), [0])


def test_a_camera_that_restarts_on_a_changed_board_splits_no_round():
    play = Crokinole()
    play.crowd(6)
    play.log.append(Gap(play.t, play.t + 5, "The camera was lost."))
    play.discs = {}
    play.lay(RED, FIVE)
    play.crowd(4)
    assert (play.lengths, play.unsure) == ([10], [6])


def test_a_long_warm_up_by_both_sides_is_mentioned():
    play = Crokinole()
    flicks(*(BLUE, RED) * 2)(play)
    play.crowd(16)
    assert (play.lengths, play.match.warnings) == ([16], ("From 0:03 to 0:19: 4 flicks were left out as a warm-up.",))


def test_a_round_that_the_camera_muddles_is_still_a_round():
    play = Crokinole()
    for _ in range(4):
        play.crowd(3)
        play.take_off(play.shot_disc)
    assert (play.lengths, bool(play.unsure)) == ([12], True)


def test_a_doubtful_stroke_that_sank_the_striker_was_one_if_the_due_is_paid():
    play = Carrom()
    play.strike(0, WHITE)
    play.strike(0, STRIKER, touch=False)
    maybe(play)
    play.put_back(WHITE)
    assert [shot.valid for shot in play.match.shots] == [True, False]
