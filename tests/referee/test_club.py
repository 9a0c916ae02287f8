from collections import Counter
from itertools import combinations

import pytest

from referee.club.pairings import rotate_partners, round_robin
from referee.club.standings import Result, head_to_head, standings


def singles(one, other, score, twenties=()):
    return Result(((one,), (other,)), score, twenties)


def games(schedule):
    return [pairing.sides for sitting in schedule for pairing in sitting]


def order(table):
    return [(*row.players, row.rank) for row in table]


def test_standings_go_by_points_then_twenties_then_head_to_head():
    results = [singles("A", "B", (2, 6), (1, 1)), singles("A", "C", (6, 2), (1, 9)), singles("B", "C", (2, 6), (1, 0))]
    assert order(standings(results)) == [("C", 1), ("B", 2), ("A", 3)]
    assert order(standings([*results, singles("A", "D", (1, 1))]))[0] == ("A", 1)


def test_players_whom_nothing_separates_share_a_rank():
    (first, second) = standings([singles("B", "A", (4, 4))])
    assert (order((first, second)), first.drawn, first.won) == ([("A", 1), ("B", 1)], 1, 0)


def test_doubles_count_for_each_partner_or_for_the_pair():
    results = [Result((("A", "B"), ("C", "D")), (6, 2)), Result((("B", "A"), ("C", "E")), (3, 5))]
    assert [(*row.players, row.points) for row in standings(results)][:3] == [("A", 9), ("B", 9), ("C", 7)]
    assert order(standings(results, pairs=True)) == [("A", "B", 1), ("C", "E", 2), ("C", "D", 3)]
    assert [(row.won, row.lost, row.points) for row in head_to_head(results, "A", "E")] == [(0, 1, 3), (1, 0, 5)]
    assert head_to_head(results, "A", "B")[0].played == 0


@pytest.mark.parametrize(
    ("count", "boards", "sittings"), [(2, 1, 1), (5, 2, 5), (5, 1, 10), (8, 4, 7), (8, 9, 7), (11, 3, 19)]
)
def test_a_round_robin_has_every_meeting_once_in_the_fewest_sittings(count, boards, sittings):
    entrants = [(f"P{n}",) for n in range(count)]
    schedule = round_robin(entrants, boards)
    assert Counter(map(frozenset, games(schedule))) == Counter(map(frozenset, combinations(entrants, 2)))
    assert len(schedule) == sittings
    for sitting in schedule:
        assert len({side for pairing in sitting for side in pairing.sides}) == 2 * len(sitting) <= 2 * boards


def test_a_late_comer_meets_everyone_and_a_leaver_nobody_more():
    pairs = [("A", "B"), ("C", "D"), ("E", "F"), ("G", "H")]
    played = [(("B", "A"), ("C", "D")), (("E", "F"), ("G", "H"))]
    rest = games(round_robin([*pairs[:3], ("I", "J")], 2, played))
    assert Counter(side for sides in rest for side in sides) == {pairs[0]: 2, pairs[1]: 2, pairs[2]: 3, ("I", "J"): 3}


def test_eleven_people_on_three_boards_play_equally_and_with_new_partners():
    schedule = rotate_partners([f"P{n}" for n in range(11)], boards=3, games=7)
    sides = [side for game in games(schedule) for side in game]
    turns = Counter(name for side in sides for name in side)
    assert (len(turns), max(turns.values()) - min(turns.values())) == (11, 1)
    assert len(set(map(frozenset, sides))) == len(sides)


def test_whoever_has_played_least_goes_on_next():
    (sitting,) = rotate_partners("ABCDE", boards=1, games=1, played=[(("A", "B"), ("C", "D"))])
    assert any("E" in side for side in sitting[0].sides)
    assert rotate_partners("ABC", boards=1, games=3) == ()
