"""The smoother weighs the camera's odds and rival accounts against the turns and the count of the pieces."""

from dataclasses import replace

import pytest

from referee.inference.seating import find_seating
from referee.inference.smoother import smooth
from referee.log.reader import read_timeline
from referee.model.board import Disc
from referee.model.doubt import DoubtKind
from referee.model.log import AddDisc, CountFlick, DismissDoubt, RemoveDisc, SetPocketed
from referee.model.observed import Certainty, Change, Exit, Rival, Unexplained, Way, WeakDisc
from referee.model.refusal import Refusal
from tests.referee.kit import (
    BLACK,
    BLUE,
    DITCH,
    FIFTEEN,
    FIVE,
    HOLE,
    RED,
    STRIKER,
    TEN,
    WHITE,
    Carrom,
    Crokinole,
    polar,
)


def amend(play, **changes):
    play.log[-1] = replace(play.log[-1], **changes)


def with_odds(play, odds):
    amend(play, odds=odds, certainty=Certainty.POSSIBLE if odds < 2.5 else Certainty.SEEN)


def turns_up(play, disc):
    play.discs[disc.id] = disc
    play.log.append(Unexplained(play.t, play.t + 1, Change.APPEARED, (disc,)))
    play.settle()


def kinds(play):
    return [doubt.kind for doubt in play.match.doubts]


@pytest.mark.parametrize("watched", [False, True], ids=["from a full board", "from a board that seemed empty"])
@pytest.mark.parametrize("odds", [0.2, 2.0])
def test_a_lone_flick_that_more_likely_was_a_shot_stands_and_is_flagged(odds, watched):
    play = Crokinole()
    if watched:
        play.settle()
    for colour in (RED, RED, BLUE):
        play.lay(colour, TEN)
    play.miss(BLUE)
    with_odds(play, odds)
    assert (play.lengths, play.unsure) == ([1], [0])


def test_a_doubtful_flick_pays_for_the_discs_that_it_took_off():
    play = Crokinole()
    reds = [play.lay(RED, TEN) for _ in range(3)]
    play.shoot(BLUE, DITCH, hits=reds, moves=dict.fromkeys(reds, DITCH))
    with_odds(play, -3.0)
    assert (play.lengths, play.last.takeouts, play.unsure) == ([1], 3, [0])


def test_a_flick_that_was_nearly_kept_is_a_doubt_of_its_own_and_can_be_counted():
    play = Crokinole()
    flick = play.miss(BLUE)
    with_odds(play, -1.0)
    (doubt,) = play.match.lone_doubts
    assert (play.lengths, doubt.kind, doubt.t, doubt.flick) == ([], DoubtKind.LEFT_OUT, play.log[flick].t, flick)
    play.say(CountFlick(flick))
    assert (play.lengths, play.match.doubts) == ([1], ())
    with pytest.raises(Refusal, match="No such flick"):
        play.say(CountFlick(1))


def test_discs_that_go_by_themselves_with_no_shot_in_the_log_are_a_doubt():
    play = Crokinole()
    red = play.discs[play.lay(RED, TEN)]
    play.settle()
    play.log.append(Unexplained(2.0, 3.0, Change.VANISHED, (red,)))
    play.clear()
    assert [(doubt.t, doubt.discs) for doubt in play.match.lone_doubts] == [(2.0, (red,))]


@pytest.mark.parametrize("change", ["gone", "moved"])
def test_a_change_after_the_latest_shot_is_a_doubt_with_its_disc(change):
    play = Crokinole()
    play.crowd(4)
    disc = play.discs.pop(play.shot_disc)
    if change == "moved":
        disc = play.discs[disc.id] = replace(disc, at_mm=polar(FIVE, 0))
    play.settle()
    assert [(d.kind, d.discs, d.shot) for d in play.match.doubts] == [(DoubtKind.BOARD, (disc,), play.last.id)]


@pytest.mark.parametrize(("cost", "unsure"), [(1.0, [0]), (4.0, [])])
def test_a_rival_with_another_call_flags_the_shot_if_it_is_near(cost, unsure):
    play = Crokinole()
    play.shoot(BLUE, HOLE)
    amend(play, rivals=(Rival(cost, BLUE, (), (Exit(play.t, play.shot_disc, DITCH),)),))
    assert (play.last.twenties, play.unsure) == ((1, 0), unsure)


def test_the_turn_picks_the_rival_with_the_right_colour():
    play = Crokinole()
    play.play_round(each=2)
    play.shoot(RED, HOLE, seat=play.seats[BLUE])
    amend(play, rivals=(Rival(0.5, BLUE, (), play.log[-1].exits),))
    play.miss(RED)
    assert (play.match.shots[4].twenties, play.unsure) == ((1, 0), [])


def test_the_players_pick_the_rival_in_which_the_striker_went_down():
    play = Carrom()
    play.strike(0, WHITE)
    play.strike(0, STRIKER)
    amend(play, exits=(), rivals=(Rival(1.0, STRIKER, play.log[-1].after, play.log[-1].exits),))
    assert (play.last.valid, play.unsure) == (True, [1])
    play.put_back(WHITE)
    play.strike(1)
    assert (play.match.shots[1].valid, play.unsure) == (False, [])


def falsely_pocketed():
    """White seems to pocket a black coin, which is then overlooked for five strokes."""
    play = Carrom().reach()
    coin = replace(play.discs[play.find(BLACK)], id=999, at_mm=(200, -120))
    stroke = play.strike(0, BLACK)
    for seat in (1, 0, 1, 0, 1):
        play.strike(seat, scatter=False)
    return play, stroke, coin


def test_a_coin_that_turns_up_is_filled_in_backwards_and_was_not_pocketed():
    play, _, coin = falsely_pocketed()
    assert play.match.shots[2].pocketed == (BLACK,)
    turns_up(play, coin)
    play.strike(0)
    shots = play.match.shots
    assert (shots[2].pocketed, play.unsure, play.match.now.left) == ((), [2], (9, 9))
    assert all(coin.at_mm in {disc.at_mm for disc in shot.discs} for shot in shots[2:-1])


def test_what_a_person_says_went_down_holds_whatever_turns_up():
    play, stroke, coin = falsely_pocketed()
    play.say(SetPocketed(stroke, (BLACK,)))
    turns_up(play, coin)
    play.strike(0)
    assert play.match.shots[2].pocketed == (BLACK,)


def test_a_coin_that_a_person_added_is_not_filled_in_a_second_time():
    play, stroke, coin = falsely_pocketed()
    play.say(SetPocketed(stroke, ()), AddDisc(BLACK, (190, -110), stroke))
    turns_up(play, coin)
    play.strike(0, scatter=False)
    assert {len(shot.discs) for shot in play.match.shots} == {19}


def hidden_coin():
    play = Carrom().reach()
    coin = play.discs.pop(play.find(BLACK))
    for seat in (0, 1):
        play.strike(seat, scatter=False)
    return play, coin


def test_a_coin_that_cannot_be_seen_is_one_standing_doubt_until_it_is_dismissed():
    play, coin = hidden_coin()
    (doubt,) = play.match.doubts
    assert (doubt.kind, doubt.discs[0].at_mm, play.match.now.left) == (DoubtKind.SHORTFALL, coin.at_mm, (9, 9))
    assert play.unsure == [2, 3]
    play.say(DismissDoubt(doubt.t, doubt.kind, doubt.shot))
    play.strike(0, scatter=False)
    assert play.unsure == []


def test_a_hidden_coin_that_a_person_removes_stays_removed():
    play, coin = hidden_coin()
    play.say(RemoveDisc(coin.id))
    for seat in (0, 1):
        assert play.match.now.left == (9, 8)
        play.strike(seat, scatter=False)


@pytest.mark.parametrize("strokes", [0, 2])
def test_a_coin_that_is_kept_as_hidden_and_never_seen_again_went_down_if_its_player_goes_on(strokes):
    play = Carrom().reach()
    coin = replace(play.discs[play.find(WHITE)], at_mm=(300, 290), seen=False)
    play.strike(0, WHITE)
    amend(play, exits=(), after=(coin, *play.log[-1].after))
    for _ in range(strokes):
        play.strike(0, WHITE)
        amend(play, before=(coin, *play.log[-1].before), after=(coin, *play.log[-1].after))
    play.strike(0)
    shots = play.match.shots
    assert (shots[2].pocketed, len(shots[-2].discs), play.unsure) == ((WHITE,), 18 - strokes, [])


def test_a_coin_that_turns_up_as_a_stroke_begins_is_the_one_that_vanished_in_it():
    play = Carrom().reach()
    lost = play.discs.pop(play.find(BLACK))
    play.discs[999] = newcomer = replace(lost, id=999, at_mm=(0, -200))
    play.log.append(Unexplained(play.t + 2.6, play.t + 3, Change.APPEARED, (newcomer,)))
    play.strike(0)
    amend(play, before=(lost, *play.log[-1].before))
    play.strike(1)
    assert ({len(shot.discs) for shot in play.match.shots}, play.match.doubts) == ({19}, ())


def test_hands_at_work_between_the_shots_do_not_make_play_look_like_a_warm_up():
    play = Crokinole()
    play.settle()
    for _ in range(4):
        for colour in (BLUE, RED, BLUE):
            play.shoot(colour, FIFTEEN, hits=list(play.discs)[-1:])
            play.miss(colour)
            with_odds(play, -3.0)
        play.take_off(list(play.discs)[-1])
    assert play.lengths == [12]


def test_the_centre_circle_that_fades_in_and_out_is_no_coin():
    play = Carrom().reach(white=6)
    for seat in (0, 1):
        circle = Disc(990 + seat, WHITE, (0, 1))
        play.log.append(Unexplained(play.t, play.t + 1, Change.APPEARED, (circle,)))
        play.strike(seat)
        amend(play, before=(*play.log[-1].before, circle), after=(*play.log[-1].after, circle))
        play.log.append(Unexplained(play.t, play.t + 1, Change.VANISHED, (circle,)))
        play.settle()
    assert ([len(shot.discs) for shot in play.match.shots[-3:]], play.unsure) == ([16] * 3, [])


def test_a_weak_disc_gives_a_lost_coin_its_place():
    play = Carrom().reach()
    play.strike(0, BLACK)
    amend(play, exits=(), weak=(WeakDisc((200, -120), BLACK, -0.5),))
    assert (play.last.pocketed, play.last.unsure) == ((), True)
    assert (200, -120) in {disc.at_mm for disc in play.last.discs}


def test_a_tenth_white_coin_that_never_moves_is_a_ghost():
    play, ghost = Carrom().reach(), Disc(999, WHITE, (219, 253))
    for seat in (0, 1, 0):
        play.strike(seat)
        amend(play, before=(*play.log[-1].before, ghost), after=(*play.log[-1].after, ghost))
    assert ({len(shot.discs) for shot in play.match.shots}, play.unsure) == ({19}, [])


def test_a_crokinole_disc_that_nobody_shot_and_that_never_moves_is_taken_out_with_a_doubt():
    play = Crokinole()
    play.shoot(BLUE, HOLE)
    turns_up(play, Disc(999, BLUE, polar(TEN, 0)))
    play.shoot(RED, FIFTEEN)
    assert (play.last.valid, play.match.rounds[0].totals, play.last.unsure) == (True, (20, 15), True)


def test_a_disc_that_turns_up_undoes_a_doubtful_twenty():
    play = Crokinole()
    play.shoot(BLUE, HOLE)
    amend(play, exits=(replace(play.log[-1].exits[0], certainty=Certainty.POSSIBLE),))
    play.miss(RED)
    turns_up(play, Disc(999, BLUE, polar(FIFTEEN, 0)))
    play.miss(BLUE)
    assert (play.match.twenties, [len(shot.discs) for shot in play.match.shots]) == ((0, 0), [1, 1, 1])


def test_the_disc_of_a_flick_that_was_left_out_undoes_no_exit():
    play = Crokinole()
    play.shoot(BLUE, HOLE)
    amend(play, exits=(replace(play.log[-1].exits[0], certainty=Certainty.POSSIBLE),))
    play.shoot(BLUE, FIFTEEN)
    with_odds(play, -3.0)
    play.clear()
    play.miss(RED)
    assert (play.lengths, play.match.twenties) == ([2], (1, 0))


def test_a_carrom_board_that_the_camera_muddles_is_no_warm_up():
    play = Carrom()
    for stroke in range(10):
        play.strike(stroke % 2)
        amend(play, before=play.log[-1].before[stroke % 3 * 2 :], after=play.log[-1].after[stroke % 2 * 3 :])
    assert play.lengths == [10]


def test_a_colour_that_the_camera_thinks_better_of_holds_from_the_start():
    play = Crokinole()
    play.play_round(each=1)
    play.shoot(RED, FIFTEEN, seat=play.seats[BLUE])
    play.discs[play.shot_disc] = replace(play.discs[play.shot_disc], colour=BLUE)
    play.miss(RED)
    assert ([shot.side for shot in play.match.shots], play.unsure) == ([0, 1, 0, 1], [])


@pytest.mark.parametrize("mistake", ["read at the wrong seat", "a false flick before it", "missed"])
def test_one_misread_break_swaps_no_sides(mistake):
    play = Carrom()
    if mistake == "a false flick before it":
        play.strike(1, touch=False)
        with_odds(play, 1.0)
    play.strike(0)
    if mistake == "missed":
        play.log.pop()
    elif mistake == "read at the wrong seat":
        amend(play, bearing_deg=270, disc=replace(play.log[-1].disc, at_mm=polar(253, 270), seen=False))
    for seat, pocketed in ((1, [BLACK]), (1, []), (0, [WHITE]), (0, [])):
        play.strike(seat, *pocketed)
    match = play.match
    assert ([shot.side for shot in match.shots[-4:]], match.rounds[0].white) == ([1, 1, 0, 0], 0)
    assert all(shot.valid for shot in match.shots)


@pytest.mark.parametrize("missed", [0, 23], ids=["first", "last"])
def test_under_classic_a_missed_first_or_last_shot_swaps_no_sides(missed):
    play = Crokinole("classic")
    play.settle()
    play.shoot(BLUE, HOLE)
    play.crowd(23, (RED, BLUE))
    play.settle()
    play.clear()
    del play.log[play.match.shots[missed].id]
    assert ([side.discs for side in play.match.sides], kinds(play)) == ([BLUE, RED], [DoubtKind.MISSED_SHOT])


def test_a_stroke_that_only_the_boards_show_is_a_doubt_with_what_it_did():
    play = Carrom().reach()
    coin = play.discs[play.find(WHITE)]
    play.log.pop(play.strike(0, WHITE))
    play.strike(0)
    (doubt,) = play.match.doubts
    assert (doubt.kind, doubt.discs[0], doubt.shot) == (DoubtKind.MISSED_SHOT, coin, play.last.id)


def test_smoothing_leaves_the_timeline_as_it_was():
    play, _, coin = falsely_pocketed()
    turns_up(play, coin)
    play.strike(1, touch=False)
    play.strike(0)
    timeline = read_timeline(list(enumerate(play.log)))
    was, seating = repr(timeline), find_seating(timeline, play.rules)
    findings = smooth(timeline, play.rules, seating)
    assert (repr(timeline), smooth(timeline, play.rules, seating)) == (was, findings)
    assert findings.left_out and Way.POCKET not in {e.way for s, _ in findings.boards.values() if s for e in s.exits}
