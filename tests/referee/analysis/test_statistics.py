import pytest

from referee.analysis.statistics import Figure, Tally, figures, shot_map, tallies, total
from referee.model.board import Game
from tests.referee.kit import BLUE, DITCH, FIFTEEN, HOLE, QUEEN, RED, STRIKER, TEN, WHITE, Carrom, Crokinole, polar


def test_a_short_crokinole_match_worked_out_by_hand():
    play = Crokinole(discs=2)
    play.shoot(BLUE, FIFTEEN)  # an open try that misses the 20
    play.shoot(RED, HOLE, hits=[100], moves={100: DITCH})  # a takeout 20
    play.miss(BLUE)
    play.shoot(RED, HOLE)  # red holds with a perfect round
    play.play_round((RED, BLUE), each=2, twenties=(1, 1))  # a tie, so red steals a point
    blue, red = tallies(play.match)
    both = {"shots": 4, "rounds": 2, "hammer_rounds": 1, "steal_rounds": 1}
    assert blue == Tally(**both, invalid=2, twenties=1, open_tries=4, open_twenties=1)
    assert red == Tally(
        **both,
        invalid=1,
        twenties=3,
        open_tries=3,
        open_twenties=2,
        takeout_tries=1,
        takeouts=1,
        takeout_twenties=1,
        perfect_rounds=1,
        holds=1,
        steals=1,
    )
    assert Figure("Open 20s", 3, 7) in figures(total((blue, red)), Game.CROKINOLE)


@pytest.mark.parametrize(("count", "doubles", "triples"), [(1, 0, 0), (2, 1, 0), (3, 0, 1)])
def test_takeouts_by_size(count, doubles, triples):
    play = Crokinole()
    reds = [play.lay(RED, TEN) for _ in range(count)]
    play.shoot(BLUE, TEN, hits=reds, moves=dict.fromkeys(reds, DITCH))
    blue = tallies(play.match)[0]
    assert (blue.takeouts, blue.double_takeouts, blue.triple_takeouts) == (1, doubles, triples)


@pytest.mark.parametrize(("seat", "tries"), [(0, 0), (180, 1)])
def test_an_own_disc_in_the_way_is_no_open_try(seat, tries):
    play = Crokinole()
    play.lay(BLUE, TEN)  # on the x axis
    play.shoot(BLUE, HOLE, seat=seat)
    assert tallies(play.match)[0].open_tries == tries


def test_a_short_carrom_board_worked_out_by_hand():
    play = Carrom()
    for pocketed in [(WHITE, WHITE), (QUEEN,), (WHITE,), (STRIKER, WHITE)]:
        play.strike(0, *pocketed)
    play.put_back(WHITE, WHITE)
    play.strike(1)
    play.strike(0, WHITE)
    white = tallies(play.match)[0]
    assert white == Tally(shots=5, invalid=1, pocketing_strokes=3, coins=4, longest_run=3, queens=1, boards=1)
    assert (white + white).longest_run == 3


def test_the_map_shows_every_shot_from_the_bottom_seat():
    play = Crokinole()
    play.miss(BLUE)
    play.shoot(RED, FIFTEEN, seat=290)
    (trace,) = shot_map(play.match, 1)
    assert trace.start_mm == pytest.approx(polar(304.8, 110))
    assert trace.stop_mm == pytest.approx(polar(FIFTEEN, 180))
