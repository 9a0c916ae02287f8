"""Which parts of a view the motion net is shown."""

import numpy as np

from vision.motion.patches import Patches

NOTHING = np.zeros((0, 2))


def look(noise=0.0, seed=0):
    """A bare board, with noise that is even over each patch, as compression leaves it."""
    return np.kron(np.random.default_rng(seed).normal(0, noise, (3, 52, 52)), np.ones((4, 4))).astype(np.float32)


def test_only_what_has_changed_is_looked_at_and_once_more_when_it_stops():
    moved = look()
    moved[0, 100:108, 40:48] = -1
    patches = Patches.of(look(), 0).followed_by(moved, 0, NOTHING)
    [(cells, _, _)] = patches.parts()
    assert moved[0][cells].sum() == moved[0].sum()
    assert moved[0][cells].size < moved[0].size / 8
    patches = patches.followed_by(moved, 0, NOTHING)
    assert len(patches.parts()) == 1
    assert patches.followed_by(moved, 0, NOTHING).parts() == []


def test_a_disc_that_was_said_to_move_is_looked_at_again_though_nothing_changed():
    patches = Patches.of(look(), 0).followed_by(look(), 0, np.array([(100.0, -200.0)]))
    assert patches.due[(416 - 200) // 16, (416 + 100) // 16]
    assert len(patches.parts()) == 1


def test_noise_does_not_hide_a_disc_that_creeps():
    crept = look(noise=0.03)
    crept[:, 100:104, 40:44] = 0.06
    assert Patches.of(look(), 0).followed_by(crept, 0, NOTHING).changed[25, 10]


def test_faint_noise_in_the_dark_is_no_change():
    dark, later = look(), look()
    dark[0, :16], later[0, :16] = -1.5, -1.475
    assert not Patches.of(dark, 0).followed_by(later, 0, NOTHING).changed.any()
