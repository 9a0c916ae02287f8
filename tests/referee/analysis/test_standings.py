from referee.analysis.standings import Result, head_to_head, standings


def singles(one, other, score, twenties=()):
    return Result(((one,), (other,)), score, twenties)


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
