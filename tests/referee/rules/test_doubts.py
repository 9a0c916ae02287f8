"""A doubt is a record of its own, which a person can dismiss or settle."""

from referee.model.doubt import DoubtKind
from referee.model.log import DismissDoubt, SetVerdict, Undo
from tests.referee.kit import BLUE, FIFTEEN, RED, Crokinole


def two_doubtful_shots():
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN, doubts=("A hand hid the board.",))
    play.miss(RED, doubts=("It was dark.",))
    return play


def test_the_match_lists_each_doubt_with_its_time_and_its_shot():
    match = two_doubtful_shots().match
    assert [(d.t, d.kind, d.sentence, d.shot) for d in match.doubts] == [
        (shot.t, DoubtKind.CALL, shot.doubts[0], shot.id) for shot in match.shots
    ]


def test_dismissing_a_doubt_clears_only_that_one_and_can_be_undone():
    play = two_doubtful_shots()
    first, second = play.match.doubts
    play.say(DismissDoubt(first.t, first.kind, first.shot))
    assert (play.match.doubts, play.unsure, play.match.shots[0].corrected) == ((second,), [1], False)
    play.say(Undo())
    assert play.match.doubts == (first, second)


def test_ruling_on_a_shot_settles_its_doubts():
    play = two_doubtful_shots()
    play.say(SetVerdict(play.last.id, False))
    assert [doubt.shot for doubt in play.match.doubts] == [play.match.shots[0].id]
