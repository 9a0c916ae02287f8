from itertools import product

import numpy as np
import pytest

from vision.detection import kinds
from vision.detection.kinds import choose_kinds, weigh_kinds

WHITE, BLACK, QUEEN, STRIKER, NOTHING = range(5)


def coins(count, kind, chance=0.999, other=NOTHING):
    row = np.full(5, 1e-7)
    row[[kind, other]] = chance, 1 - chance
    return [np.log(row)] * count


def chosen(rows):
    return choose_kinds(np.array(rows)[:, :NOTHING]).tolist()


def test_the_chances_are_those_of_trying_every_labelling():
    rows = np.log(np.random.default_rng(0).dirichlet(np.ones(5), 5))
    expected, by_counts = np.zeros((5, 5)), kinds._count_log_odds()
    for labels in product(range(5), repeat=5):
        counts = np.minimum(np.bincount(labels, minlength=5)[:NOTHING], np.subtract(kinds.COUNTS, 1))
        expected[range(5), labels] += np.exp(rows[range(5), labels].sum() + by_counts[tuple(counts)])
    assert np.exp(weigh_kinds(rows)) == pytest.approx(expected / expected.sum(axis=1, keepdims=True))


def test_the_less_likely_of_two_queens_is_something_else():
    assert chosen(coins(1, QUEEN, 0.9, BLACK) + coins(1, QUEEN, 0.99, BLACK)) == [BLACK, QUEEN]


def test_of_two_alike_only_one_is_the_queen():
    assert sorted(chosen(coins(2, QUEEN, 0.9, BLACK))) == [BLACK, QUEEN]


def test_a_red_spot_is_print_when_the_queen_is_elsewhere():
    spot, _ = np.exp(weigh_kinds(np.array(coins(1, QUEEN, 0.8) + coins(1, QUEEN))))
    assert spot[NOTHING] > 0.95


def test_a_tenth_white_coin_is_black_if_it_could_be():
    assert chosen(coins(9, WHITE) + coins(1, WHITE, 0.8, BLACK))[-1] == BLACK


def test_two_plain_sets_are_believed():
    assert chosen(coins(18, WHITE, other=BLACK) + coins(18, BLACK, other=WHITE)) == [WHITE] * 18 + [BLACK] * 18


def test_an_empty_board_has_no_kinds():
    assert weigh_kinds(np.zeros((0, 5))).shape == (0, 5)
    assert len(choose_kinds(np.zeros((0, 4)))) == 0
