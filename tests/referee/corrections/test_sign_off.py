"""Doubts as questions, which of them matter, the ways round them, and the camera's record."""

from copy import deepcopy
from dataclasses import replace

import pytest

from referee.corrections.actions import prepare
from referee.corrections.questions import questions
from referee.corrections.sign_off import is_checked, result_of, stake_of, that_matter
from referee.corrections.track_record import TrackRecord, offer, track_record, unaided
from referee.model import log
from referee.model.doubt import Doubt, DoubtKind, Topic
from referee.model.observed import Certainty
from referee.model.refusal import Refusal
from referee.text import wording
from tests.referee.kit import BLACK, BLUE, DITCH, FIFTEEN, HOLE, RED, TEN, WHITE, Carrom, Crokinole

HOLE_DOUBT = {"doubts": ("It was hard to see which disc, if any, went into the hole.",)}


def asked(play):
    return questions(play.match, play.match.doubts)


def answer(play, label):
    question = asked(play)[0]
    chosen = next(answer for answer in question.answers if answer.label == label)
    play.log += prepare(play.log, *question.entries(chosen))


def mattering(play):
    match = play.match
    return that_matter({question: stake_of(question, play.log, match) for question in asked(play)}, match)


@pytest.mark.parametrize(
    ("sentence", "topic"),
    [
        (wording.MAYBE_NO_TWENTY, Topic.HOLE),
        (wording.UNSURE_RESULT["crokinole"], Topic.HOLE),
        (wording.UNSURE_RESULT["carrom"], Topic.POCKET),
        (wording.UNSURE_PLACES, Topic.PIECE),
        (wording.START_IN_DOUBT, Topic.FOUL),
        (wording.PLAYED_ON, Topic.FOUL),
        ("Frames were lost during this shot.", Topic.VIEW),
        ("A hand hid the place where a disc stopped.", Topic.PIECE),
        ("The camera broke down.", Topic.VIEW),  # its words decide nothing
        (deepcopy(wording.CLOCK_RAN_OUT), Topic.FOUL),
    ],
)
def test_a_calls_doubt_has_its_topic(sentence, topic):
    assert Doubt(0, DoubtKind.CALL, sentence).topic is topic


@pytest.mark.parametrize(("label", "twenties"), [("Blue", (1, 0)), ("Red", (0, 1)), ("None", (0, 0))])
def test_a_doubt_about_the_hole_asks_whose_disc_went_in(label, twenties):
    play = Crokinole()
    play.shoot(BLUE, HOLE, **HOLE_DOUBT)
    [question] = asked(play)
    assert (question.text, [each.label for each in question.answers]) == ("Did a disc go in?", ["Blue", "Red", "None"])
    answer(play, label)
    assert (play.match.twenties, play.match.doubts) == (twenties, ())


def test_an_open_shot_that_did_go_in_becomes_valid():
    play = Crokinole()
    play.miss(BLUE, **HOLE_DOUBT)
    assert asked(play)[0].answers[0].label == "None"
    answer(play, "Blue")
    assert (play.last.valid, play.match.twenties) == (True, (1, 0))


def test_a_graze_asks_whether_it_hit():
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN)
    play.shoot(RED, TEN, hits=[play.shot_disc], certainty=Certainty.POSSIBLE)
    assert asked(play)[0].text == "Did it hit an opposing disc?"
    answer(play, "No")
    assert (play.last.valid, play.last.unsure) == (False, False)


def test_a_missed_shot_is_added_by_its_answer():
    play = Crokinole(discs=2)
    play.miss(BLUE)
    play.shoot(RED, FIFTEEN)
    del play.log[-1]
    play.settle()
    play.shoot(BLUE, DITCH, hits=[play.shot_disc], moves={play.shot_disc: DITCH})
    play.miss(RED)
    assert asked(play)[0].text == "Was a shot missed?"
    answer(play, "Yes, with no 20")
    assert (play.lengths, play.match.doubts) == ([4], ())


def test_in_carrom_a_doubt_about_the_pockets_asks_what_went_down():
    play = Carrom()
    play.strike(0, WHITE)
    play.log[-1] = replace(play.log[-1], doubts=(wording.UNSURE_RESULT["carrom"],))
    assert [each.label for each in asked(play)[0].answers[:2]] == ["White", "Nothing"]
    answer(play, "Black and white")
    assert (sorted(play.last.pocketed), play.last.unsure) == ([BLACK, WHITE], False)


@pytest.mark.parametrize(("sure", "doubtful", "matter"), [(3, 1, 0), (1, 1, 1), (2, 2, 2), (3, 2, 0)])
def test_only_doubts_that_could_change_a_round_are_asked_and_two_may_do_so_together(sure, doubtful, matter):
    """Each doubtful 20 may have been Red's, which takes 40 off Blue's lead."""
    play = Crokinole(discs=sure + doubtful)
    for turn in range(sure + doubtful):
        play.shoot(BLUE, HOLE, **(HOLE_DOUBT if turn < doubtful else {}))
        play.miss(RED)
    assert (len(asked(play)), len(mattering(play))) == (doubtful, matter)


def test_a_match_is_checked_until_its_result_changes():
    play = Crokinole(discs=1, rounds=1)
    with pytest.raises(Refusal, match="not over"):
        play.say(log.SignOff(result_of(play.match)))
    play.play_round(each=1, twenties=(1, 0))
    signed = log.SignOff(result_of(play.match))
    play.say(signed, log.Names(("Ann", "Bob")))
    assert is_checked(play.log, play.match)
    play.say(log.AddTwenty(1, shot=play.last.id))
    assert not is_checked(play.log, play.match)
    with pytest.raises(Refusal, match="changed meanwhile"):
        play.say(signed)


def offered(play):
    return offer(play.log, unaided(play.log, play.match))


def test_the_second_doubt_about_the_hole_offers_counting_by_hand_even_if_the_first_was_settled():
    play = Crokinole(discs=2)
    play.shoot(BLUE, HOLE, **HOLE_DOUBT)
    answer(play, "Blue")
    assert offered(play) is None
    play.shoot(RED, HOLE, **HOLE_DOUBT)
    assert offered(play).cause == "20s are hard to see here."
    play.say(log.WorkAround(offered(play).way))
    play.shoot(BLUE, HOLE, **HOLE_DOUBT)
    play.miss(RED)
    assert (offered(play), play.match.doubts, play.match.rounds[0].totals) == (None, (), (40, 20))
    assert "Count the 20s yourselves" in play.match.rounds[0].doubts[0]


def test_with_no_fouls_called_later_shots_stand_and_earlier_calls_stay():
    play = Crokinole()
    play.miss(BLUE)
    play.say(log.WorkAround(log.WayRound.NO_FOULS))
    play.shoot(RED, TEN)
    play.shoot(BLUE, TEN)
    play.take_off(play.shot_disc)  # the players call that one themselves
    play.shoot(RED, FIFTEEN)
    match = play.match
    assert [shot.valid for shot in match.shots] == [False, True, True, True]
    assert (match.rounds[0].totals, match.doubts, match.shots[1].headline) == ((0, 25), (), "Played")
    play.say(log.WorkAround(log.WayRound.NO_FOULS, on=False))
    play.miss(BLUE)
    assert not play.last.valid


@pytest.mark.parametrize("no_fouls", [False, True])
def test_with_no_fouls_called_a_carrom_stroke_may_start_off_the_base(no_fouls):
    play = Carrom()
    play.say(log.WorkAround(log.WayRound.NO_FOULS, no_fouls))
    play.strike(0, WHITE, start=(0, 205))
    assert play.last.valid == no_fouls


def test_the_record_counts_calls_that_were_changed_and_not_those_agreed_with():
    play = Crokinole(discs=3)
    play.play_round(each=3, twenties=(1, 1))
    first, second, third, *_ = (shot.id for shot in play.match.shots)

    def record():
        return track_record(play.log, play.match, unaided(play.log, play.match))

    play.say(log.SetVerdict(first, True), log.ConfirmRound(first))
    assert record() == TrackRecord(6, 0)
    play.say(log.TypedRound((25, 20), shot=first))
    assert record() == TrackRecord(6, 1)
    play.say(log.Undo(), log.AddTwenty(1, -1, second), log.SetVerdict(third, True))
    assert record() == TrackRecord(6, 2)
