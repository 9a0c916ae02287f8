"""Decides carrom's kinds for a whole picture together, since a set has one queen and nine coins of each colour.

Each candidate comes with its own odds of being nothing, or a piece of each kind. The counts of the kinds have odds
too. Summing over all ways to label the candidates is cheap, as only the counts so far need to be remembered.
"""

import numpy as np

from calibration.arrays import Array
from vision.detection.comparison import KINDS

SET_COINS = 9  # of each colour
# What it costs, in log odds, for a picture to show more than one set has.
SPARE_COIN, SECOND_SET = 3.0, 9.0  # for each coin past nine, until a second set explains them better
SPARE_QUEEN = 7.0
SPARE_STRIKER = 1.5  # each player may have brought one
WHOLE_SET = -1.5  # many pictures are taken before anything is pocketed
COUNTS = (SET_COINS + 4, SET_COINS + 4, 3, 4)  # of each kind that are told apart; the last stands for any more


def weigh_kinds(log_chances: Array) -> Array:
    """Each candidate's chances, given all the others. Both are logarithms, (candidates, KINDS and then nothing)."""
    totals = _totals(log_chances, np.logaddexp)
    return totals - np.logaddexp.reduce(totals, axis=1, keepdims=True)


def choose_kinds(log_chances: Array) -> Array:
    """The likeliest labelling of pieces that are known to be there, as indices into KINDS. Takes (pieces, KINDS)."""
    tie_breaks = 1e-6 * np.sin(np.arange(log_chances.size) ** 2).reshape(log_chances.shape)
    never_nothing = np.full(len(log_chances), -np.inf)
    return _totals(np.column_stack([log_chances + tie_breaks, never_nothing]), np.maximum).argmax(axis=1)


def _count_log_odds() -> Array:
    """For each count of white, black, queens and strikers."""
    white, black, queens, strikers = np.indices(COUNTS)
    spare_coins = np.maximum(white - SET_COINS, 0) + np.maximum(black - SET_COINS, 0)
    cost = np.minimum(SPARE_COIN * spare_coins, SECOND_SET)
    cost += SPARE_QUEEN * np.maximum(queens - 1, 0) + SPARE_STRIKER * np.maximum(strikers - 1, 0)
    return -cost - WHOLE_SET * ((white == SET_COINS) & (black == SET_COINS) & (queens == 1))


def _totals(log_chances: Array, combine: np.ufunc) -> Array:
    """For each candidate and label, the log odds of all the labellings that agree: summed, or the best of them."""
    ahead = [_count_log_odds()]  # by the counts so far, the odds of all that the later candidates could be
    for chances in log_chances[:0:-1]:
        ahead.append(combine.reduce(_by_label(ahead[-1], chances)))
    so_far = np.full(COUNTS, -np.inf)
    so_far[0, 0, 0, 0] = 0
    totals = np.zeros(log_chances.shape)
    for index, chances in enumerate(log_chances):
        totals[index] = combine.reduce((so_far + _by_label(ahead.pop(), chances)).reshape(len(chances), -1), axis=1)
        counted = so_far + chances[-1]
        for kind in range(len(KINDS)):
            before, after = np.moveaxis(so_far + chances[kind], kind, 0), np.moveaxis(counted, kind, 0)
            combine(after[1:], before[:-1], out=after[1:])
            combine(after[-1], before[-1], out=after[-1])
        so_far = counted
    return totals


def _by_label(ahead: Array, chances: Array) -> Array:
    """What lies ahead of each count, once one more candidate has taken each label. Gives (labels, *COUNTS)."""
    one_more = [ahead.take(np.arange(1, size + 1), kind, mode="clip") for kind, size in enumerate(COUNTS)]
    return np.stack([*one_more, ahead]) + chances.reshape(-1, 1, 1, 1, 1)
