"""A typed score is checked against its rules."""

import pytest

from referee.corrections.actions import prepare
from referee.model.log import Ending, Setup, TypedResult, TypedRound
from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS
from referee.replay import replay
from referee.rules.typed import carrom_totals, forfeit_score


def typed(rules, *entries):
    return replay(prepare([], Setup(RULE_SETS[rules]), *entries))


@pytest.mark.parametrize(
    ("rules", "entry", "says"),
    [
        ("nca", TypedResult((62, 2)), "8 points in all"),
        ("nca", TypedResult((9, 3)), "8 points in all"),
        ("nca", TypedResult((0, 0)), "abandoned"),
        ("nca", TypedResult((4, 2)), "ended early"),
        ("nca", TypedResult((5, 3), (300, 0)), "48 discs"),
        ("nca", TypedResult((3, 2), ending=Ending.EARLY), "even number"),
        ("nca", TypedResult((4, 4), ending=Ending.FORFEIT), "higher score"),
        ("nca", TypedResult((62, 0), ending=Ending.FORFEIT), "8 points at most"),
        ("nca-race-9", TypedResult((8, 2)), "reached 9"),
        ("nca-race-9", TypedResult((9, 9)), "level"),
        ("nca-race-9", TypedResult((12, 8)), "over before"),
        ("classic", TypedResult((103, 40)), "0 or 5"),
        ("classic", TypedResult((105, 100)), "over before"),
        ("icf", TypedResult((40, 3)), "over before"),
        ("icf", TypedResult((10, 10)), "level"),
        ("icf", TypedResult((25, 3), (1, 0)), "no 20s"),
        ("points", TypedResult((30, 10)), "32 points"),
        ("nca", TypedRound((7, 0)), "0 or 5"),
        ("nca", TypedRound((995, 0)), "240 at most"),
        ("nca", TypedRound((15, 0), (1, 0)), "includes its 20s"),
        ("traditional", TypedRound((3, 4)), "loser does not"),
        ("icf", TypedRound((13, 0)), "12 at most"),
    ],
)
def test_the_impossible_is_refused_with_the_reason(rules, entry, says):
    with pytest.raises(Refusal, match=says):
        typed(rules, entry)


@pytest.mark.parametrize(
    ("rules", "score", "ending", "winner"),
    [
        ("nca", (4, 4), Ending.PLAYED, None),
        ("nca", (4, 2), Ending.EARLY, 0),
        ("nca", (2, 0), Ending.ABANDONED, None),
        ("nca", (0, 0), Ending.ABANDONED, None),
        ("nca-race-9", (10, 12), Ending.PLAYED, 1),
        ("nca-race-9", (9, 3), Ending.PLAYED, 0),
        ("classic", (105, 40), Ending.PLAYED, 0),
        ("gross", (150, 120), Ending.PLAYED, 0),
        ("three-player", (20, 60, 140), Ending.PLAYED, 2),
        ("icf", (20, 11), Ending.PLAYED, 0),
        ("traditional", (28, 40), Ending.PLAYED, 1),
        ("vortex", (0, 1), Ending.PLAYED, 1),
    ],
)
def test_the_possible_is_taken_and_replaces_what_was_typed_before(rules, score, ending, winner):
    forfeit = TypedResult(forfeit_score(RULE_SETS[rules], 1, len(score)), ending=Ending.FORFEIT)
    assert typed(rules, forfeit).winner == 1
    match = typed(rules, forfeit, TypedResult(score, ending=ending))
    assert (match.score, match.ending, match.winner, match.finished) == (score, ending, winner, True)


def test_a_carrom_board_is_worked_out_from_the_coins_left():
    match = typed("icf", TypedRound((12, 0)), TypedRound((10, 0)))
    assert [carrom_totals(match, left, queen) for left, queen in (((0, 4), 0), ((4, 0), 1))] == [(4, 0), (0, 7)]
