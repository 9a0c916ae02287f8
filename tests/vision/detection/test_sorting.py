import numpy as np
import pytest

from referee.model.board import Colour
from vision.detection.colours import to_code, to_lab
from vision.detection.found import Place, Sighting
from vision.detection.sorting import sort_kinds, sort_sides

NATURAL, BLACK, RED, BLUE, GREEN = "#d9b98a", "#221e1c", "#b0222a", "#2050a8", "#3a9a30"
IVORY, BROWN, SLATE = "#efe6cf", "#7a5546", "#3c3c48"
PALE_BOARD = to_lab((150, 185, 215))
FIRST, SECOND, THIRD = Colour.FIRST, Colour.SECOND, Colour.THIRD


def disc(code, light=1.0, glare=0, radius_mm=16.0):
    lab = tuple(to_lab(np.array(list(bytes.fromhex(code[1:])))[::-1] * light + glare).tolist())
    return Sighting((0, 0), radius_mm, 10, 0.3, 1, Place.SURFACE, lab, lab)


def test_a_colour_survives_the_trip_through_lab():
    assert to_code(disc(RED).lab) == RED


@pytest.mark.parametrize(
    ("discs", "sides"),
    [
        ([], []),
        ([disc(BLACK), disc(NATURAL)], [SECOND, FIRST]),
        ([disc(NATURAL, light) for light in (0.75, 0.85, 0.95, 1.05)], [FIRST] * 4),
        ([disc(BLACK), disc(BLACK, glare=15)], [SECOND] * 2),
        ([disc(BLACK), disc(BLACK), disc(BLACK, glare=55), disc(RED), disc(RED, 0.7)], [SECOND] * 3 + [FIRST] * 2),
        ([disc(code) for code in (NATURAL, RED, BLACK) * 2], [FIRST, SECOND, THIRD] * 2),
        ([disc("#663a3a"), disc("#444440"), disc("#42423e")], [FIRST, SECOND, SECOND]),
    ],
    ids=["none", "two", "uneven light", "one dark colour", "glare and shade", "three players", "maroon and black"],
)
def test_sides_are_numbered_from_the_lightest(discs, sides):
    assert sort_sides(discs).colours == sides


def test_discs_in_the_ditch_say_which_side_a_lone_colour_is():
    assert sort_sides([disc(RED)], spare=[disc(BLACK), disc(RED)]).colours == [FIRST]
    assert sort_sides([disc(RED)], spare=[disc(IVORY), disc(RED)]).colours == [SECOND]


def test_a_disc_halfway_between_the_sets_is_in_doubt():
    discs = [disc(BLACK)] * 3 + [disc(IVORY)] * 3 + [disc("#858078")]
    assert sort_sides(discs).doubtful == [False] * 6 + [True]


@pytest.mark.parametrize(
    ("discs", "kinds"),
    [
        ([], ""),
        ([disc(IVORY), disc(BLACK), disc(RED), disc(IVORY, radius_mm=20.5)], "white black queen striker"),
        ([disc(BROWN), disc(SLATE), disc(BROWN), disc(SLATE)], "white black white black"),
        ([disc(BLACK), disc(BLACK, glare=20)], "black black"),
        ([disc(IVORY), disc(IVORY, 0.85)], "white white"),
        ([disc(BLACK), *(disc(BROWN, light) for light in (0.9, 1.1, 1.3, 1.6))], "black" + " white" * 4),
        ([disc(code, light) for code in (BROWN, SLATE) for light in (0.7, 0.9, 1.2, 1.5)], "white " * 4 + "black " * 4),
        ([disc(RED, 0.3)], "queen"),
        ([disc(IVORY), disc(BLACK), disc(RED, radius_mm=21)], "white black striker"),
        ([disc(BLACK), disc(GREEN, radius_mm=17)], "black striker"),
        ([disc(BLUE, radius_mm=20.5)], "striker"),
        ([disc(IVORY, radius_mm=22), disc(BLACK, radius_mm=22.5)], "white black"),
    ],
    ids=[
        "none",
        "a usual set",
        "brown is white",
        "only black",
        "only white",
        "dirty whites",
        "equally light sets in glare",
        "a queen in the dark",
        "a red striker",
        "a small green striker",
        "the striker alone",
        "large coins on a small board",
    ],
)
def test_carrom_pieces_are_named(discs, kinds):
    assert sort_kinds(discs, PALE_BOARD).colours == kinds.split()


def test_a_whole_set_whose_colours_run_together_is_parted_nine_and_nine():
    labs = [(36, 3, 3)] * 5 + [(28, 10, 16)] * 4 + [(38, 18, 22)] * 6 + [(41, 13, 12), (45, 16, 14), (58, 15, 13)]
    coins = [Sighting((0, 0), 16, 10, 0.3, 1, Place.SURFACE, lab, lab) for lab in labs]
    assert sort_kinds([*coins, disc(RED)], PALE_BOARD).colours == ["black"] * 9 + ["white"] * 9 + ["queen"]


def test_sets_that_are_plainly_uneven_stay_so():
    coins = [disc(IVORY)] * 10 + [disc(BLACK)] * 8
    assert sort_kinds(coins, PALE_BOARD).colours == ["white"] * 10 + ["black"] * 8


def test_a_faded_queen_is_known_in_blue_light():
    labs = [(30, -2, -20)] * 3 + [(90, -16, -12)] * 3 + [(56, 12, -18)]
    coins = [Sighting((0, 0), 16, 10, 0.3, 1, Place.SURFACE, lab, lab) for lab in labs]
    assert sort_kinds(coins, PALE_BOARD).colours[-1] is Colour.QUEEN
