import numpy as np

from vision.detection.sides import part_sides

LIGHT, DARK, RED = (0, 0), (3.5, 0), (0, 3.5)


def parted(*looks, weights=None):
    return part_sides(np.array(looks, float), np.array(weights or [1] * len(looks), float))


def groups(sides):
    return sorted(np.flatnonzero(sides == side).tolist() for side in set(sides))


def test_two_sets_are_two_sure_sides():
    sides, chances = parted(LIGHT, DARK, LIGHT, DARK, DARK)
    assert groups(sides) == [[0, 2], [1, 3, 4]]
    assert (chances[range(5), sides] > 0.95).all()


def test_one_set_is_one_side():
    sides, chances = parted(LIGHT, (0.5, 0), (0, 0.6))
    assert groups(sides) == [[0, 1, 2]]
    assert (chances[range(3), sides] > 0.95).all()


def test_one_disc_of_each_set_is_enough():
    sides, chances = parted(LIGHT, DARK)
    assert groups(sides) == [[0], [1]]
    assert (chances[range(2), sides] > 0.95).all()


def test_a_lone_disc_is_in_no_doubt():
    sides, chances = parted(DARK)
    assert chances[0, sides[0]] == 1


def test_a_disc_between_the_sets_is_in_doubt():
    _, chances = parted(LIGHT, LIGHT, DARK, DARK, (1.7, 0))
    assert chances[-1].max() < 0.7


def test_one_odd_disc_is_no_third_side_but_several_are():
    two_sets = [LIGHT, DARK] * 4
    assert len(groups(parted(*two_sets, RED)[0])) == 2
    assert groups(parted(*two_sets, RED, RED, RED)[0])[-1] == [8, 9, 10]


def test_a_weak_candidate_founds_no_side():
    sides, _ = parted(LIGHT, LIGHT, DARK, (0, 9), weights=[1, 1, 1, 0.01])
    assert sides[0] == sides[1] != sides[2]
