"""Which set each disc belongs to."""

import numpy as np

from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Disc
from vision.detection.colours import to_lab
from vision.motion.top_view import to_bgr
from vision.state.colours import LOOK, Sets
from vision.state.inventory import Inventory, KnownDisc
from vision.state.reading import COLOURS, DETECTION

RED, BLACK, BLUE = np.array([-0.7, 0.8, -0.1]), np.array([-1.3, -0.1, 0.2]), np.array([-0.7, -0.5, 0.8])
PLUM, WHITE = np.array([-0.95, 0.05, 0.25]), np.array([0.1, -0.05, 0.05])
SURFACE = np.array([5.2, 0.15, -0.2])
CLEAR, GLARE, BLUR = 0.07, 0.35, 0.5  # the net's errors


def seen(*looks, kind=None):
    """Sightings of one disc, each a look and its error."""
    detections = np.zeros(len(looks), DETECTION)
    detections["look"], detections["look_error"] = zip(*looks, strict=True)
    detections["radius_mm"], detections["chances"] = 15.5, [each is kind for each in COLOURS]
    detections["lab"] = [to_lab(to_bgr(SURFACE + look)) for look, _ in looks]
    detections["fitted_radius_mm"], detections["held"] = 15.5, -6
    return detections


def shot(sets, look, bearing_deg, error=CLEAR, aim=()):
    blobs = seen((look, error), *aim)
    costs = sets.shot_costs(blobs, bearing_deg, set(sets.traits), is_grey=False)
    colour, _ = min(costs, key=costs.get)
    sets.learn(colour, blobs)
    sets.note_seat(bearing_deg, colour)
    return colour


def shots(*each):
    sets = Sets(CrokinoleBoard())
    return [shot(sets, *arguments) for arguments in each]


def test_colours_are_numbered_as_they_are_shot():
    assert shots((RED, 90), (BLACK, 210), (BLUE, 330), (RED * 0.85, 95)) == ["first", "second", "third", "first"]


def test_partners_share_a_colour():
    assert shots((RED, 0), (BLACK, 90), (RED + 0.05, 180), (BLACK + 0.05, 270)) == ["first", "second"] * 2


def test_a_blur_takes_its_seats_colour():
    assert shots((RED, 90), (BLACK, 270), (0.55 * RED + 0.45 * BLACK, 265, BLUR))[-1] is Colour.SECOND


def test_a_disc_that_stops_in_glare_goes_by_how_it_looked_at_the_aim_too():
    torn = 0.45 * RED + 0.55 * BLACK
    assert shots((RED, 90), (BLACK, 270), (torn, 180, GLARE, [(RED, 2 * CLEAR)]))[-1] is Colour.FIRST


def test_a_partners_disc_that_glare_has_washed_out_is_no_third_colour():
    assert shots((RED, 0), (BLACK, 90), (RED / 2, 180, GLARE)) == ["first", "second", "first"]


def test_alike_sets_are_told_apart_by_their_seats_although_the_first_disc_was_a_blur():
    assert shots((PLUM * 0.7, 100, BLUR), (BLACK, 260), (PLUM, 90), (BLACK, 280)) == ["first", "second"] * 2


def test_a_second_set_that_passed_for_the_first_once_gets_another_chance():
    assert shots((PLUM, 100), (PLUM - 0.02, 260), (PLUM, 90), (BLACK, 280))[2:] == ["first", "second"]


def test_carrom_learns_its_colours_afresh_at_a_full_board_of_other_coins():
    def rack(white, black):
        return np.concatenate([seen((white, CLEAR), kind=Colour.WHITE), seen((black, CLEAR), kind=Colour.BLACK)] * 9)

    sets = Sets(CarromBoard())
    sets.teach(rack(WHITE, BLACK))
    sets.teach(rack(PLUM, BLUE)[:5])
    assert np.allclose(sets.traits[Colour.WHITE].means[LOOK], WHITE, atol=0.02)
    sets.teach(rack(PLUM, BLUE))
    assert np.allclose(
        [sets.traits[each].means[LOOK] for each in (Colour.WHITE, Colour.BLACK)], [PLUM, BLUE], atol=0.02
    )


def test_a_carrom_set_has_one_queen_and_nine_coins_of_a_colour():
    def coin(number, look, colour, odds=20.0, error=CLEAR):
        return KnownDisc(Disc(number, colour, (40.0 * number, 0.0)), seen((look, error)), odds)

    inventory = Inventory(CarromBoard())
    inventory.sets.teach(
        np.concatenate([seen((WHITE, CLEAR), kind=Colour.WHITE), seen((BLACK, CLEAR), kind=Colour.BLACK)])
    )
    whites = [coin(number, WHITE, Colour.WHITE) for number in range(9)]
    in_glare, queen, printed = (
        coin(9, BLACK / 3, Colour.WHITE, error=GLARE),
        coin(10, RED, Colour.QUEEN),
        coin(11, RED, Colour.QUEEN, 2.0),
    )
    kept = inventory.sorted_into_sets([*whites, in_glare, queen, printed], is_grey=False)
    assert [(each.disc.id, each.disc.colour) for each in kept[9:]] == [(9, Colour.BLACK), (10, Colour.QUEEN)]
