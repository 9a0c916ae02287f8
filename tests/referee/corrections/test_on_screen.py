"""What is on screen is what counts: an action changes only what it names, or says so first."""

from dataclasses import replace

import pytest

from referee.corrections.actions import prepare
from referee.corrections.side_effects import warning
from referee.model import log
from referee.model.observed import Certainty
from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.flickref.live.puppet import simulated
from tests.referee.kit import BLACK, BLUE, DITCH, FIFTEEN, FIVE, HOLE, RED, TEN, WHITE, Carrom, Crokinole


def warned(play, entry):
    return warning(play.match, replay([*play.log, *prepare(play.log, entry)]), [entry])


def won_board():
    """White, who broke, has covered the queen and won with three black coins left."""
    play = Carrom().reach(white=1, black=3, queen=WHITE)
    play.strike(0, WHITE)
    return play


def test_between_carrom_boards_the_sides_keep_the_colours_of_the_board_just_played():
    play = won_board()
    for _ in range(2):
        match = play.match
        assert [side.discs for side in match.sides] == [WHITE, BLACK]
        assert (match.score, match.now.colours) == ((6, 0), (BLACK, WHITE))
        play.set_up()
    play.strike(1)
    assert [side.discs for side in play.match.sides] == [BLACK, WHITE]


@pytest.mark.parametrize(
    ("rules", "told", "following"), [("nca", (RED, BLUE), (RED, BLUE)), ("icf", (BLACK, WHITE), (WHITE, BLACK))]
)
def test_colours_that_a_photo_told_hold_for_the_next_round(rules, told, following):
    entries = [log.Setup(RULE_SETS[rules], 2)]
    entries += prepare(entries, log.TypedRound((5, 0), colours=told))
    match = replay(entries)
    assert (tuple(side.discs for side in match.sides), match.now.colours) == (told, following)


def test_a_typed_carrom_board_keeps_its_coins_and_queen_with_their_player():
    entries = [log.Setup(RULE_SETS["icf"], 2)]
    for entry in (log.Names(("Ann", "Bob")), log.TypedRound((7, 0), coins_left=(0, 4), queen=0), log.SwapSides()):
        entries += prepare(entries, entry)
    [board] = replay(entries).rounds
    assert (board.totals, board.coins_left, board.queen) == ((0, 7), (4, 0), 1)


def test_a_coin_added_to_or_removed_from_a_won_board_changes_its_points():
    play = won_board()
    last = play.last.id
    play.say(log.AddDisc(BLACK, (200, 200), last))
    assert (play.match.score, play.match.rounds[0].coins_left) == ((7, 0), (0, 4))
    play.say(log.Undo(), log.RemoveDisc(play.find(BLACK), last))
    assert (play.match.score, play.match.rounds[0].coins_left) == ((5, 0), (0, 2))
    play.set_up()
    play.strike(1)
    assert (play.match.score, play.lengths[1:]) == ((5, 0), [1])


def test_a_coin_added_or_removed_in_mid_board_changes_how_many_are_left():
    play = Carrom().reach(white=4, black=3)
    play.say(log.AddDisc(BLACK, (200, 200)))
    assert play.match.now.left == (4, 4)
    play.say(log.RemoveDisc(play.find(WHITE)))
    assert play.match.now.left == (3, 4)


def test_removing_a_false_last_coin_wins_the_board():
    play = Carrom().reach(white=2, black=3, queen=WHITE)
    play.strike(0, WHITE)
    play.say(log.RemoveDisc(play.find(WHITE)))
    assert play.match.score == (6, 0)


def test_ending_a_match_leaves_its_long_round_whole():
    """With the board empty after 16 shots, these could be a round of eight discs and the start of another."""
    play = Crokinole()
    play.play_round(twenties=(2, 0))
    play.play_round(each=4, twenties=(0, 1), order=(BLUE, RED))
    assert (play.lengths, play.match.score) == ([24], (2, 0))
    assert warned(play, log.EndMatch()) == ""
    play.say(log.EndMatch())
    assert (play.lengths, play.match.score, play.match.winner) == ([24], (2, 0), 0)


def test_ending_a_match_makes_no_shot_of_a_flick_that_was_left_out():
    play = Crokinole(discs=2)
    play.crowd(4)
    play.shoot(BLUE, FIFTEEN)
    play.log[-1] = replace(play.log[-1], certainty=Certainty.POSSIBLE)
    score = play.match.score
    assert play.lengths == [4]
    play.say(log.EndMatch())
    assert (play.lengths, play.match.score, play.match.next_match_at) == ([4], score, None)


def test_ending_a_match_in_mid_round_says_first_that_the_round_will_be_scored():
    play = Crokinole(discs=2)
    play.play_round(each=2, twenties=(1, 0))
    play.shoot(RED, HOLE)
    assert "Round 2 is not over, and would be scored as it stands. The score would be Blue 2 and Red 2." in warned(
        play, log.EndMatch()
    )


@pytest.mark.parametrize("discs", [None, 8])
@pytest.mark.parametrize("place", [0, 5, 15])
def test_a_shot_added_to_a_full_round_drops_none_that_was_seen(discs, place):
    play = Crokinole(discs=discs)
    play.play_round(twenties=(2, 1))
    play.play_round(order=(RED, BLUE), twenties=(0, 1))
    before = play.match
    play.say(log.AddShot(before.shots[place].id))
    assert {shot.id for shot in before.shots} < {shot.id for shot in play.match.shots}
    assert (play.lengths, play.match.score, play.match.undo.text) == ([17, 16], (2, 2), "adding a missed shot")
    play.say(log.Undo())
    assert play.match.rounds == before.rounds


def test_a_fix_between_rounds_says_first_that_it_changes_the_finished_one():
    play = Crokinole(discs=1)
    play.play_round(each=1)
    assert "Round 1 is over, and would change from 0\N{EN DASH}0 to 20\N{EN DASH}0." in warned(play, log.AddTwenty(0))
    assert warned(play, log.AddTwenty(0, shot=play.last.id)) == ""


def test_a_fix_that_ends_a_race_sooner_says_first_what_is_left_out():
    play = Crokinole(discs=1, rounds=0, target=2)
    play.play_round(each=1)
    play.miss(RED)
    assert "over after round 1, leaving out 1 later shot." in warned(
        play, log.AddTwenty(0, shot=play.match.shots[0].id)
    )


def test_a_side_has_no_more_20s_than_discs():
    play = Crokinole()
    play.play_round(twenties=(7, 0))
    play.say(log.AddTwenty(0))
    with pytest.raises(Refusal, match="8 discs"):
        play.say(log.AddTwenty(0))


def test_only_one_shot_is_taken_again_at_a_time():
    play = Crokinole()
    first, second = play.shoot(BLUE, FIFTEEN), play.miss(RED)
    play.say(log.TakeAgain(second))
    assert (play.match.now.retaking, play.match.now.side) == (True, 1)
    with pytest.raises(Refusal, match="already"):
        play.say(log.TakeAgain(first))
    play.miss(RED)
    assert not play.match.now.retaking


@pytest.mark.parametrize(("rules", "twenties"), [("classic", (1, 0)), ("nca", (0, 0))])
@pytest.mark.parametrize("shot_disc_ends", [TEN, DITCH, HOLE])
def test_under_classic_an_invalid_shot_loses_only_the_disc_that_was_shot(rules, twenties, shot_disc_ends):
    play = Crokinole(rules)
    play.lay(RED, FIVE)
    own = play.lay(BLUE, FIFTEEN)
    play.shoot(BLUE, shot_disc_ends, hits=[own], moves={own: HOLE})
    assert (play.last.valid, play.last.twenties) == (False, twenties)


def test_giving_the_first_carrom_stroke_to_the_other_player_hands_them_no_later_board():
    entries = [log.Setup(RULE_SETS["traditional"], 2), *simulated("traditional", rounds=2), log.Names(("Ann", "Bo"))]
    before = replay(entries)
    after = replay([*entries, *prepare(entries, log.SetTurn(1, before.shots[0].id))])
    assert after.shots[0].seat == 1
    assert (after.seats, after.rounds[-1].awarded) == (before.seats, before.rounds[-1].awarded)
