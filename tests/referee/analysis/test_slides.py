import numpy as np
import pytest

from referee.analysis.physics.records import Records, imagined_disc, places_of
from referee.analysis.physics.slides import WAYS, Slides
from referee.analysis.physics.surface import STRIKER_MASS, Surface
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Disc
from referee.model.observed import Way
from referee.rules.carrom.geometry import rack

SURFACE = Surface(1000)


def slid(board, places, velocity, surface=SURFACE):
    return Slides(board, [places], [velocity], surface).to_rest(keep_legs=True)


def test_a_disc_slides_exactly_as_far_and_as_long_as_friction_allows():
    slides = slid(CrokinoleBoard(), [300], -600)
    assert slides.end[0, 0] == pytest.approx(300 - 600**2 / 2000)
    assert slides.seconds[0] == pytest.approx(0.6)


def test_a_disc_comes_straight_back_off_a_peg():
    peg = complex(*CrokinoleBoard().pegs_mm[0])
    slides = slid(CrokinoleBoard(), [2 * peg], -6 * peg)
    arrival_squared = abs(6 * peg) ** 2 - 2000 * (abs(peg) - 20.5)
    assert abs(slides.end[0, 0] - peg) - 20.5 == pytest.approx(SURFACE.peg_bounce**2 * arrival_squared / 2000)
    assert slides.banked[0]


def test_the_striker_is_heavier_than_a_coin_and_follows_it():
    slides = slid(CarromBoard(), [-36, 0], 400)
    shared = (1 + SURFACE.disc_bounce) * 400 / (1 + STRIKER_MASS)
    assert slides.travel_mm[0] == pytest.approx([(400 - shared) ** 2 / 2000, (STRIKER_MASS * shared) ** 2 / 2000])


def test_a_coin_drops_into_the_pocket_that_it_is_sent_at():
    slides = slid(CarromBoard(), [200 + 200j, 280 + 280j], 450 + 450j)
    shot = Records(slides).shot(0, imagined_disc(Colour.STRIKER, 200 + 200j), [Disc(7, Colour.WHITE, (280, 280))])
    assert [(each.disc, each.way) for each in shot.exits] == [(7, Way.POCKET)]
    assert [each.on for each in shot.contacts] == [7]


def test_the_hole_takes_one_disc():
    slides = slid(CrokinoleBoard(), [60, 25], -450, Surface(1000, disc_bounce=0.1))
    assert [WAYS[way] for way in slides.way[0]].count(Way.HOLE) == 1


def test_no_two_pieces_overlap_at_any_moment_of_a_break():
    board = CarromBoard()
    slides = slid(board, places_of([30 + 253j], [rack(board)])[0], -300 - 3000j)
    legs = Records(slides).legs(0)
    for t in np.linspace(0, slides.seconds[0], 300):
        now = dict(enumerate(places_of([30 + 253j], [rack(board)])[0]))
        now |= {leg.disc: leg.place_after(min(t - leg.t, leg.seconds)) for leg in legs if leg.t <= t}
        coins = np.array([at for disc, at in now.items() if disc and not slides.way[0, disc]])
        assert (abs(coins[:, None] - coins) + 99 * np.eye(len(coins))).min() > 2 * board.disc_radius_mm - 0.2


def test_a_flick_ends_the_same_alone_as_among_others():
    rng = np.random.default_rng(0)
    places = np.array([[300, 50 + 10j, -40 - 30j, np.nan], [300j, 20j, -80j, 60]] * 10)
    velocities = -places[:, 0] * rng.uniform(3, 8, 20) * np.exp(1j * rng.normal(0, 0.05, 20))
    together = Slides(CrokinoleBoard(), places, velocities, SURFACE).to_rest()
    for flick in range(20):
        alone = slid(CrokinoleBoard(), places[flick], velocities[flick])
        np.testing.assert_allclose(alone.end[0], together.end[flick], atol=1e-6)
