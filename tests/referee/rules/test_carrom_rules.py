"""Each rule of carrom as a position, a stroke and a verdict. White plays from seat 0."""

from collections import Counter
from dataclasses import replace

import pytest

from referee.model.board import CarromBoard
from referee.model.log import CallFoul, TechnicalFoul, TypedRound
from referee.model.match import MarkKind, Queen
from referee.model.settings import Bonus, Offence, Opener, RedFirst
from tests.referee.kit import BLACK, QUEEN, STRIKER, WHITE, Carrom

W, B, Q, S = WHITE, BLACK, QUEEN, STRIKER
GOES_ON, PASSES = 0, 1


def going_back(play):
    return Counter(mark.colour for mark in play.last.marks if mark.kind is MarkKind.PUT_BACK)


def ruling(play):
    return play.last.valid, going_back(play), play.match.now.seat


@pytest.mark.parametrize(
    ("rules", "pocketed", "valid", "back", "turn"),
    [
        *(
            (rules, *row)
            for rules in ("traditional", "icf")
            for row in [
                ((), True, (), PASSES),
                ((W,), True, (), GOES_ON),
                ((B,), True, (), PASSES),
                ((W, B), True, (), GOES_ON),
                ((Q,), True, (), GOES_ON),
                ((S,), False, (W,), PASSES),
                ((S, B), False, (W,), PASSES),
                ((S, Q), False, (W, Q), GOES_ON),
                ((S, Q, W), False, (W, W, Q), GOES_ON),
            ]
        ),
        ("traditional", (S, W), False, (W, W), PASSES),
        ("icf", (S, W), False, (W, W), GOES_ON),
        ("icf", (S, W, W, B), False, (W, W, W), GOES_ON),
    ],
)
def test_a_stroke_in_mid_board(rules, pocketed, valid, back, turn):
    play = Carrom(rules).reach(white=6, black=6)
    play.strike(0, *pocketed)
    assert ruling(play) == (valid, Counter(back), turn)
    assert len(play.last.discs) == 13 - len([piece for piece in pocketed if piece is not S]) + len(back)


@pytest.mark.parametrize(
    ("settings", "pocketed", "turn"),
    [({"opposing_keeps_turn": True}, (B,), GOES_ON), ({"mixed_keeps_turn": False}, (W, B), PASSES)],
)
def test_the_house_may_read_the_turn_otherwise(settings, pocketed, turn):
    play = Carrom(**settings).reach()
    play.strike(0, *pocketed)
    assert play.match.now.seat == turn


@pytest.mark.parametrize(
    ("rules", "pocketed", "back", "turn", "queen"),
    [
        ("traditional", (W,), (), GOES_ON, Queen.COVERED),
        ("traditional", (), (Q,), PASSES, Queen.ON_BOARD),
        ("traditional", (B,), (Q,), PASSES, Queen.ON_BOARD),
        ("traditional", (S, W), (W, W, Q), PASSES, Queen.ON_BOARD),
        ("icf", (W,), (), GOES_ON, Queen.COVERED),
        ("icf", (S,), (W, Q), PASSES, Queen.ON_BOARD),
        ("icf", (S, W), (W, W), GOES_ON, Queen.TO_COVER),
    ],
)
def test_the_covering_stroke(rules, pocketed, back, turn, queen):
    play = Carrom(rules).reach(white=6)
    play.strike(0, Q)
    assert play.match.now.todo == "Cover the queen with this stroke."
    play.strike(0, *pocketed)
    assert (going_back(play), play.match.now.seat, play.match.now.queen) == (Counter(back), turn, queen)


@pytest.mark.parametrize(
    ("rules", "settings", "white", "pocketed", "turn", "queen"),
    [
        ("traditional", {}, 9, (Q,), GOES_ON, Queen.TO_COVER),
        ("traditional", {}, 9, (Q, W), GOES_ON, Queen.COVERED),
        ("traditional", {"cover_in_same_stroke": False}, 9, (Q, W), GOES_ON, Queen.TO_COVER),
        ("icf", {}, 9, (Q,), PASSES, Queen.ON_BOARD),
        ("icf", {}, 9, (Q, S), PASSES, Queen.ON_BOARD),
        ("icf", {}, 9, (Q, W), GOES_ON, Queen.TO_COVER),
        ("icf", {}, 9, (Q, W, W), GOES_ON, Queen.COVERED),
        ("icf", {}, 8, (Q, W), GOES_ON, Queen.COVERED),
    ],
)
def test_taking_the_queen(rules, settings, white, pocketed, turn, queen):
    play = Carrom(rules, **settings).reach(white=white)
    play.strike(0, *pocketed)
    assert (play.match.now.seat, play.match.now.queen) == (turn, queen)


@pytest.mark.parametrize("rules", ["traditional", "icf"])
@pytest.mark.parametrize("payer", [0, 1], ids=["own stroke", "opponent's stroke"])
def test_a_due_is_owed_and_paid_as_soon_as_there_is_a_coin(rules, payer):
    play = Carrom(rules).reach()
    play.strike(0, S)
    assert (play.last.todo, play.match.now.dues) == ("A coin is owed.", (1, 0))
    play.strike(1, *[W] * payer)
    if not payer:
        play.strike(0, W)
    assert (going_back(play), play.match.now.dues) == (Counter([W]), (0, 0))


def test_the_house_may_forgive_a_due():
    play = Carrom(dues_are_owed=False).reach()
    play.strike(0, S)
    assert play.match.now.dues == (0, 0)


def test_icf_bars_the_queen_while_a_due_is_owed():
    play = Carrom("icf").reach()
    play.strike(0, S)
    play.strike(1)
    play.strike(0, Q, W)
    assert ruling(play) == (True, Counter([Q, W]), PASSES)


@pytest.mark.parametrize("rules", ["traditional", "icf", "points"])
def test_three_tries_to_break_and_then_the_opponent_tries_as_black(rules):
    play, turns = Carrom(rules), []
    for seat in (0, 0, 0, 1):
        play.strike(seat, touch=False)
        turns.append(play.match.now.seat)
    assert turns == [0, 0, 1, 1]
    assert play.match.rounds[0].white == (None if rules == "points" else 0)


def test_icf_charges_only_the_turn_for_a_striker_pocketed_on_an_empty_try():
    play = Carrom("icf")
    play.strike(0, S, touch=False)
    assert (play.match.now.seat, play.match.now.dues) == (PASSES, (0, 0))


@pytest.mark.parametrize("rules", ["traditional", "icf"])
def test_a_piece_that_jumps_off_goes_on_the_centre_circle(rules):
    play = Carrom(rules).reach()
    play.strike(0, W, jumps=[B])
    assert ruling(play) == (True, Counter([B]), GOES_ON)
    assert play.last.todo == "Put a black coin back on the centre circle."


@pytest.mark.parametrize(
    ("rules", "start", "valid"),
    [
        ("traditional", (100, 220), True),
        ("traditional", (100, 195), False),
        ("icf", (100, 256), True),
        ("icf", (219, 253), True),  # on the base circle
        ("icf", (100, 225), False),
        ("icf", (245, 253), False),
        ("vortex", (100, 253), True),
        ("vortex", (100, 225), False),
        ("vortex", (240, 253), False),
    ],
)
def test_where_the_striker_may_start(rules, start, valid):
    play = Carrom(rules).reach(white=6)
    play.strike(0, W, start=start)
    assert ruling(play) == ((True, Counter(), GOES_ON) if valid else (False, Counter([W, W]), PASSES))


def test_an_icf_foul_costs_a_due_the_turn_and_what_went_down():
    play = Carrom("icf").reach(white=6)
    late = play.strike(0, W, Q, B, wait_s=16)
    assert (play.last.valid, play.last.suspected) == (True, (Offence.LATE,))
    play.say(CallFoul(late, Offence.LATE))
    assert ruling(play) == (False, Counter([W, W, Q]), PASSES)


@pytest.mark.parametrize(("rules", "score"), [("icf", (9, 0)), ("traditional", (0, 0))])
def test_playing_out_of_turn_loses_an_icf_board_once_confirmed(rules, score):
    play = Carrom(rules).reach(white=4, black=6)
    stroke = play.strike(1)
    assert (play.last.suspected, play.match.score) == ((Offence.WRONG_TURN,), (0, 0))
    play.say(CallFoul(stroke, Offence.WRONG_TURN))
    assert play.match.score == score


def test_in_doubles_play_passes_to_the_right():
    play = Carrom("icf", seats=(90, 180, 270, 0))
    for seat in (0, 3, 2, 1):
        play.strike(seat)
    match = play.match
    assert [(shot.seat, shot.side, shot.unsure) for shot in match.shots] == [(s, s % 2, False) for s in (0, 3, 2, 1)]
    assert match.now.seat == 0


TO_COVER = "to cover"


@pytest.mark.parametrize(
    ("white", "black", "queen", "pocketed", "earlier", "totals"),
    [
        (1, 5, W, (W,), (0, 0), (8, 0)),
        (1, 5, B, (W,), (0, 0), (5, 0)),
        (1, 5, W, (W,), (21, 0), (8, 0)),
        (1, 5, W, (W,), (22, 0), (5, 0)),
        (1, 9, W, (W,), (0, 0), (12, 0)),
        (1, 5, None, (W, Q), (0, 0), (8, 0)),
        (1, 5, None, (W,), (0, 0), (0, 3)),
        (1, 5, None, (W,), (0, 22), (0, 1)),
        (1, 5, None, (W, S), (0, 0), (0, 4)),
        (1, 1, None, (W, B), (0, 0), (0, 3)),
        (4, 1, None, (B,), (0, 0), (0, 7)),
        (4, 1, None, (B,), (0, 22), (0, 4)),
        (4, 1, TO_COVER, (B,), (0, 0), (0, 7)),
        (4, 1, W, (B,), (0, 0), (0, 4)),
        (9, 1, None, (B, S), (0, 0), (0, 12)),
        (1, 1, TO_COVER, (W, B), (0, 0), (3, 0)),
        (1, 1, None, (Q, W, B), (0, 0), (3, 0)),
        (1, 1, None, (Q, W, B), (22, 0), (1, 0)),
        (1, 1, None, (Q, W, B, S), (0, 0), (0, 3 + 1)),
        (1, 1, W, (W, B, S), (0, 0), (0, 1 + 1)),
        (1, 1, B, (W, B, S), (0, 0), (0, 3 + 1)),
    ],
)
def test_the_last_coins_under_icf(white, black, queen, pocketed, earlier, totals):
    play = Carrom("icf")
    play.log.append(TypedRound(earlier))
    play.reach(white, black, queen)
    if queen == TO_COVER:
        play.strike(0, Q)
    play.strike(0, *pocketed)
    board = play.match.rounds[-1]
    assert (board.finished, board.totals, board.awarded, board.doubts) == (True, totals, totals, ())


@pytest.mark.parametrize("rules", ["traditional", "icf"])
def test_a_last_coin_with_the_striker_goes_back_with_a_due(rules):
    play = Carrom(rules).reach(white=1, queen=W)
    play.strike(0, W, S)
    assert (going_back(play), play.match.rounds[0].finished) == (Counter([W, W]), False)


@pytest.mark.parametrize(
    ("settings", "black", "queen", "pocketed", "totals"),
    [
        ({}, 4, W, (W,), (7, 0)),
        ({}, 4, B, (W,), (4, 0)),
        ({"queen_points": 5}, 9, W, (W,), (14, 0)),
        ({}, 1, None, (B,), (0, 4)),
        ({"last_coin_returns": False}, 4, None, (W,), (0, 3)),
        ({"striker_point": False}, 1, None, (B, S), (0, 4)),
    ],
)
def test_the_last_coins_under_traditional(settings, black, queen, pocketed, totals):
    play = Carrom(**settings).reach(1, black, queen)
    play.strike(0, *pocketed)
    assert play.match.score == totals


@pytest.mark.parametrize(("pocketed", "back"), [((B,), (B,)), ((Q, S), (Q, W))])
def test_the_house_may_do_without_the_icf_laws(pocketed, back):
    play = Carrom(icf_where_silent=False).reach(white=4, black=1)
    play.strike(0, *pocketed)
    assert (going_back(play), play.match.now.seat) == (Counter(back), PASSES)


def test_a_traditional_last_coin_goes_back_while_the_queen_is_uncovered():
    play = Carrom().reach(white=1)
    play.strike(0, W)
    assert ruling(play) == (True, Counter([W]), PASSES)


@pytest.mark.parametrize(("opener", "breaker"), [(Opener.NEXT_SEAT, 1), (Opener.WINNER, 0)])
def test_the_next_breaker_plays_white(opener, breaker):
    play = Carrom(opener=opener)
    play.strike(0, Q, *[W] * 9)
    play.set_up()
    assert play.match.now.seat == breaker
    play.strike(breaker, Q, *[W] * 9)
    first, second = play.match.rounds
    assert (first.white, second.white, second.totals[breaker], second.queen) == (0, breaker, 12, breaker)


@pytest.mark.parametrize(
    ("rules", "boards", "winner"),
    [
        ("traditional", [(12, 0), (12, 0), (4, 0), (1, 0)], 0),
        ("icf", [(0, 12), (0, 12), (0, 1)], 1),
        ("icf", [(2, 0), (0, 1)] * 4, 0),
        ("icf", [(1, 0), (0, 1)] * 4 + [(0, 2)], 1),
    ],
)
def test_when_a_game_ends(rules, boards, winner):
    play = Carrom(rules)
    for totals in boards:
        assert not play.match.finished
        play.log.append(TypedRound(totals))
    assert (play.match.finished, play.match.winner) == (True, winner)


def test_points_counts_each_players_coins_until_the_board_is_empty():
    play = Carrom("points", seats=(90, 180, 270), players=3)
    play.strike(0, W, B)
    play.strike(0)
    play.strike(2, Q)
    play.strike(2, B)
    play.strike(2)
    assert (play.match.rounds[0].totals, play.match.score) == ((3, 0, 6), (0, 0, 0))
    play.strike(1, *[W] * 8, *[B] * 7)
    match = play.match
    assert (match.score, match.winner, any(shot.unsure for shot in match.shots)) == ((3, 23, 6), 1, False)


@pytest.mark.parametrize(
    ("settings", "strokes", "back", "total"),
    [
        ({}, [(W, B), (S,)], (B,), 2),
        ({}, [(W,), (S, B)], (B, W), 0),
        ({}, [(Q,), ()], (Q,), 0),
        ({"any_coin_covers": False}, [(Q,), (B,)], (Q,), 1),
        ({}, [(W,) * 9 + (B,) * 9], (B,), 26),
    ],
)
def test_what_goes_back_in_points(settings, strokes, back, total):
    play = Carrom("points", **settings)
    for pocketed in strokes:
        play.strike(0, *pocketed)
    assert (going_back(play), play.match.rounds[0].totals[0]) == (Counter(back), total)


@pytest.mark.parametrize(
    ("stroke", "valid", "back", "turn"),
    [
        ({"pocketed": (W,)}, True, (), GOES_ON),
        ({"pocketed": (B,)}, True, (), PASSES),
        ({"touch": False}, False, (), PASSES),
        ({"pocketed": (S,)}, False, (W,), PASSES),
        ({"pocketed": (S, W)}, False, (W, W), PASSES),
        ({"jumps": (B,)}, False, (W, B), PASSES),
    ],
)
def test_a_vortex_stroke_and_the_vortex_that_any_foul_gives(stroke, valid, back, turn):
    play = Carrom("vortex").reach(white=6)
    play.strike(0, *stroke.get("pocketed", ()), touch=stroke.get("touch", True), jumps=stroke.get("jumps", ()))
    assert ruling(play) == (valid, Counter(back), turn)
    assert sum(mark.kind is MarkKind.VORTEX for mark in play.match.now.marks) == (0 if valid else 4)


def test_the_house_may_make_a_hard_foul_soft():
    play = Carrom("vortex", hard_fouls=()).reach(white=6)
    play.strike(0, S)
    assert ruling(play) == (False, Counter(), PASSES)


@pytest.mark.parametrize(
    ("scatter", "pocketed", "valid"), [(True, (), True), (False, (W,), False), (False, (W, B), True)]
)
def test_a_vortex_break_must_send_two_pieces_out(scatter, pocketed, valid):
    play = Carrom("vortex")
    play.strike(0, *pocketed, scatter=scatter)
    assert play.last.valid is valid


@pytest.mark.parametrize("offered", [False, True])
def test_a_vortex_circle_is_a_legal_start_only_after_a_foul(offered):
    play = Carrom("vortex")
    play.strike(0)
    play.strike(1, touch=not offered)
    play.strike(0, start=CarromBoard().diagonal_circles_mm[2])
    assert (play.last.side, play.last.valid) == (0, offered)


@pytest.mark.parametrize(
    ("y_mm", "via", "offered", "valid"),
    [
        (300, (), False, False),
        (228, (), False, False),
        (200, (), False, True),
        (300, [(50, -349)], False, True),
        (300, (), True, True),
    ],
)
def test_vortex_forbids_a_direct_backward_hit(y_mm, via, offered, valid):
    play = Carrom("vortex")
    play.strike(0)
    play.strike(1, touch=not offered)
    piece = play.find(B)
    play.discs[piece] = replace(play.discs[piece], at_mm=(120, y_mm))
    play.strike(0, first=piece, via=via)
    assert play.last.valid is valid


@pytest.mark.parametrize(("white", "pocketed", "winner"), [(0, (Q,), 0), (1, (W, Q), 0), (1, (Q, W), 1), (2, (Q,), 1)])
def test_vortex_is_won_with_the_red_after_all_ones_colour(white, pocketed, winner):
    play = Carrom("vortex")
    play.strike(0, *[W] * (9 - white))
    play.strike(0, *pocketed)
    assert (play.match.finished, play.match.winner) == (True, winner)


@pytest.mark.parametrize(
    ("fouled", "from_base", "valid"), [(False, False, True), (False, True, False), (True, True, True)]
)
def test_with_all_down_vortex_is_played_from_where_the_opponent_stopped(fouled, from_base, valid):
    play = Carrom("vortex")
    play.strike(0, *[W] * 9)
    play.strike(0)
    play.strike(1, touch=not fouled)
    assert [m.at_mm for m in play.match.now.marks if m.kind is MarkKind.START] == [play.stop_mm] * (not fouled)
    play.strike(0, start=None if from_base else play.stop_mm)
    assert (play.last.side, play.last.valid) == (0, valid)


@pytest.mark.parametrize(
    ("settings", "pocketed", "turn", "circles"),
    [
        ({}, (), PASSES, 0),
        ({"red_first": RedFirst.ALWAYS}, (), GOES_ON, 0),
        ({"red_first": RedFirst.OPPOSING_POCKETED}, (), PASSES, 0),
        ({"red_first": RedFirst.OPPOSING_POCKETED, "red_first_bonus": Bonus.VORTEX}, (B,), GOES_ON, 4),
    ],
)
def test_the_house_may_reward_striking_the_red_first(settings, pocketed, turn, circles):
    play = Carrom("vortex", **settings).reach()
    play.strike(0, *pocketed, first=play.find(Q))
    assert (play.match.now.seat, len(play.match.now.marks)) == (turn, circles)


@pytest.mark.parametrize(("pocketed", "back"), [((), 1), ((S,), 2), ((S, W), 3)])
def test_an_improper_stroke_ends_the_turn_and_the_striker_costs_a_second_due(pocketed, back):
    play = Carrom("icf").reach(white=5)
    play.strike(0, *pocketed, start=(0, 200))
    assert ruling(play) == (False, Counter({W: back}), PASSES)


@pytest.mark.parametrize(("pocketed", "points"), [((W,), 3 + 1), ((W, S), 3 + 2)])
def test_an_improper_stroke_that_loses_the_board_costs_one_more_point(pocketed, points):
    play = Carrom("icf").reach(white=1)
    play.strike(0, *pocketed, start=(0, 200))
    assert play.match.score == (0, points)


def test_an_improper_try_at_the_break_that_touches_nothing_costs_only_the_turn():
    play = Carrom("icf")
    play.strike(0, touch=False, start=(0, 200))
    assert (ruling(play), play.match.now.dues) == ((False, Counter(), PASSES), (0, 0))


def test_a_technical_foul_costs_a_due_and_keeps_the_turn():
    play = Carrom("icf").reach(white=5)
    play.say(TechnicalFoul())
    assert (play.match.now.seat, play.match.now.waiting, play.match.now.left) == (0, True, (6, 9))
    play.put_back(W)
    play.strike(0)
    assert (play.unsure, play.match.now.dues) == ([], (0, 0))
