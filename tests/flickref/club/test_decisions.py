"""What an event has decided stays decided, or the organiser is told."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from flickref.club.bracket import bracket
from flickref.club.pairing import swiss_round
from flickref.club.seeding import seeded
from flickref.matches.editing import amend
from flickref.store.seasons import Season
from referee.model.event_plan import Format
from referee.model.log import Ending, TypedResult
from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS
from tests.flickref.club.events import Organiser, key
from tests.flickref.live.puppet import simulated
from tests.flickref.matches.kit import ONE_ROUND, rows_of


def names(state, entrant_ids):
    return "".join(state.entrants[id_].names[0] for id_ in entrant_ids)


def test_someone_who_wins_one_game_and_leaves_is_ranked_last_and_marked(services):
    organiser = Organiser(services, "ABCDEZ", boards=3)
    [first] = (game for game in organiser.state.on_board.values() if ("Z",) in game.teams)
    organiser.enter(first, (8, 0) if first.teams[0] == ("Z",) else (0, 8))
    organiser.leave("Z")
    organiser.play_all()
    *rest, last = organiser.state.tables[0].lines
    assert (last.players, last.rank, last.few_games, any(line.few_games for line in rest)) == (("Z",), 6, True, False)
    row = rows_of(services.events.csv(organiser.id, "tables"))[-1]
    assert (row["player"], row["average"], row["under_half_the_games"]) == ("Z", "8.0", "1")
    services.standings.save_season(key(), Season(0, "Winter", by_average=True, event_ids=(organiser.id,)))
    assert services.standings.tables(season=1)[0].lines[-1].players == ("Z",)


def test_a_walkover_stands_whoever_goes_home_or_comes_back(services):
    organiser = Organiser(services, "AB", Format.KNOCKOUT, boards=1)
    organiser.leave("A")
    organiser.leave("B")
    assert organiser.state.champion == ("B",)
    organiser.leave("A", present=True)
    assert organiser.state.champion == ("B",)
    services.events.take_back_walkover(key(), organiser.id, organiser.state.games[0].pairing.id)
    assert (organiser.state.champion, organiser.state.on_board[1].teams) == (None, (("A",), ("B",)))


def test_a_play_off_that_was_played_before_its_winner_left_can_still_be_entered(services):
    organiser = Organiser(services, "AB", Format.KNOCKOUT, boards=1)
    final = organiser.state.on_board[1]
    organiser.leave("A")
    organiser.enter(final, (6, 2))
    assert organiser.state.champion == ("A",)


@pytest.fixture
def knockout(services):
    """A has beaten D and then B. Gives the organiser, and the match of A's semi-final."""
    organiser = Organiser(services, "ABCD", Format.KNOCKOUT, boards=2)
    organiser.play_all()
    return organiser, organiser.state.games[0].matches[0].id


@pytest.mark.parametrize("way", ["fix", "undo", "delete", "leave out"])
def test_no_page_can_put_a_finalist_out_until_the_final_is_set_aside(services, knockout, way):
    (organiser, semi_final), matches = knockout, services.matches
    change = {
        "fix": lambda: matches.correct(key(), semi_final, TypedResult((3, 5))),
        "undo": lambda: services.undo(key(), matches.undoable(semi_final).id),
        "delete": lambda: matches.delete(key(), semi_final),
        "leave out": lambda: matches.set_counted(key(), semi_final, False),
    }[way]
    with pytest.raises(Refusal, match="who plays in the final, and A v B has begun"):
        change()
    assert organiser.state.champion == ("A",)
    services.events.set_aside(key(), organiser.id, organiser.state.games[-1].pairing.id)
    change()
    assert organiser.state.champion is None
    assert [game.versus for game in organiser.state.on_board.values()] == (["B v D"] if way == "fix" else [])


def test_a_semi_finals_score_may_change_if_its_winner_does_not(services, knockout):
    organiser, semi_final = knockout
    services.matches.correct(key(), semi_final, TypedResult((8, 0)))
    assert organiser.state.champion == ("A",)


def test_a_semi_final_that_a_command_overturns_leaves_no_champion(services, knockout):
    organiser, semi_final = knockout
    amend(services.store, semi_final, TypedResult((3, 5)))
    [final] = organiser.state.overtaken
    assert organiser.state.champion is None
    services.events.set_aside(key(), organiser.id, final.pairing.id)
    organiser.play_all()
    assert organiser.state.champion == ("B",)


def test_a_result_that_changes_the_seeds_says_so_until_they_are_drawn_again(services):
    organiser = Organiser(services, "ABC", boards=1)
    organiser.play_all()
    services.events.start_knockout(key(), organiser.id, 2)
    [game] = (game for game in organiser.state.group_games if ("A",) not in game.teams)
    match_id, c_wins = game.matches[0].id, (2, 6) if game.teams[0] == ("B",) else (6, 2)
    assert "seeds" not in services.matches.correct(key(), match_id, TypedResult(c_wins[::-1])).label
    assert "now give other seeds" in services.matches.correct(key(), match_id, TypedResult(c_wins)).label
    assert "Seed them again" in organiser.state.seeding_notice
    services.events.start_knockout(key(), organiser.id, 2)
    assert (organiser.state.seeding_notice, names(organiser.state, organiser.state.plan.seeds)) == ("", "AC")


def test_a_corrected_best_of_three_ends_at_two_games(services):
    organiser = Organiser(services, "AB", rules="icf", boards=1)
    game = organiser.state.on_board[1]
    for number, score in enumerate([(25, 3), (4, 25), (25, 5)], 1):
        last = organiser.enter(game, score, number).match_id
    assert "the third doesn't count" in organiser.enter(game, (25, 4), 2).label
    result = organiser.state.games[0].result
    assert (result.games, result.score, services.matches.series(last).won) == ((2, 0), (50, 7), (2, 0))
    assert [line.points for line in services.standings.tables()[0].lines] == [50, 7]


def test_one_forfeit_gives_up_a_best_of_three(services):
    organiser = Organiser(services, "AB", rules="icf", boards=1)
    match_id = organiser.enter(organiser.state.on_board[1], (0, 25), ending=Ending.FORFEIT).match_id
    assert (organiser.state.games[0].result.games, organiser.state.on_board) == ((0, 2), {})
    assert services.matches.series(match_id).decided
    assert services.standings.tables()[0].lines[0].won == 1


def test_pool_mates_never_meet_in_the_first_round():
    rng = Random(1)
    for pools in range(2, 7):
        for qualifiers in range(4, 4 * pools + 1):
            places = [(place, pool) for place in range(4) for pool in rng.sample(range(pools), pools)]
            pool_of = {entrant: pool for entrant, (_, pool) in enumerate(places[:qualifiers])}
            seeds = seeded(list(pool_of), pool_of)
            ties = bracket(seeds, lambda *_: None)[0]
            assert (sorted(seeds), seeds[:2]) == (list(pool_of), (0, 1))
            assert all(len({pool_of.get(each) for each in tie.entrants}) == 2 for tie in ties), (pools, qualifiers)
            byes = [places[tie.entrants[0]][0] for tie in ties if tie.bye]
            assert sorted(byes) == [place for place, _ in places[: len(byes)]]


def test_the_bracket_is_the_draw_that_was_shown(services):
    organiser = Organiser(services, "ABCDEFGHI", Format.POOLS, boards=3, pools=3)
    organiser.play_all()
    shown = organiser.state.seeds_for(6)
    with pytest.raises(Refusal, match="changed meanwhile"):
        services.events.start_knockout(key(), organiser.id, 6, shown[::-1])
    draw = organiser.state.draw_for(6)
    services.events.start_knockout(key(), organiser.id, 6, shown)
    assert organiser.state.bracket[0] == draw


def test_a_swiss_of_six_does_not_pair_itself_into_a_corner():
    a, b, c, d, e, f = range(6)
    played = [((one,), (other,)) for one, other in ((a, d), (b, e), (f, c), (a, f), (e, d), (b, c))]
    for later in (2, 1, 0):  # by neighbours alone, the third round is AB, EF and CD, which leaves two triangles
        played += swiss_round([a, b, e, f, c, d], played, Counter(), later)
    assert len({frozenset(meeting) for meeting in played}) == 15


@pytest.mark.parametrize("count", [5, 6, 7, 9])
def test_a_swiss_has_no_rematch_and_no_second_bye_that_it_could_avoid(count):
    for seed in range(6):
        rng, played, games = Random(seed), [], Counter()
        for round_ in range(rounds := count - 1 + count % 2):
            byes = Counter({entrant: round_ - games[entrant] for entrant in range(count)})
            played += swiss_round(rng.sample(range(count), count), played, byes, rounds - round_ - 1)
            games = Counter(entrant for meeting in played for [entrant] in meeting)
            assert max(games.values()) - min(games[entrant] for entrant in range(count)) <= 1
        assert len({frozenset(meeting) for meeting in played}) == len(played) == count * (count - 1) // 2


def test_a_rematch_that_cannot_be_avoided_is_named(services):
    organiser = Organiser(services, "AB", Format.SWISS, boards=1, games=2)
    organiser.play_all()
    assert list(map(organiser.state.title, organiser.state.games)) == ["Swiss round 1", "Swiss round 2, a rematch"]


def test_a_leavers_game_frees_its_board_and_is_called_again_if_they_come_back(services):
    organiser = Organiser(services, "AB", boards=1)
    organiser.leave("A")
    assert (organiser.state.on_board, services.cards.card(1).game, organiser.state.groups_over) == ({}, None, True)
    organiser.leave("A", present=True)
    assert set(organiser.state.on_board[1].teams) == {("A",), ("B",)}


def test_a_camera_turns_from_a_leavers_game_to_the_next(open_night):
    night = open_night()
    organiser = Organiser(night.services, "ABC", rules=replace(ONE_ROUND, discs=2), boards=1, cameras=(1,))
    night.camera().pulse()
    organiser.leave(leaver := organiser.state.on_board[1].teams[0][0])
    night.camera().pulse()
    night.camera().play(iter(simulated(discs=2)), shots=4)
    assert sorted(name for name, played, _ in organiser.table() if played) == sorted({*"ABC"} - {leaver})


def test_an_event_can_be_in_two_seasons(services):
    organiser = Organiser(services, "AB", boards=1)
    organiser.play_all()
    for name in ("Winter", "The year"):
        services.standings.save_season(key(), Season(0, name, event_ids=(organiser.id,)))
    assert [len(services.standings.tables(season=id_)) for id_ in (1, 2)] == [1, 1]


def test_a_players_record_keeps_each_tables_points_apart_and_follows_the_season(services):
    organiser = Organiser(services, "AB", boards=1)
    organiser.play_all()
    services.standings.save_season(key(), Season(0, "Winter", event_ids=(organiser.id,)))
    services.matches.type_result(key(), RULE_SETS["classic"], [["A"], ["B"]], TypedResult((105, 40)))
    services.matches.type_result(key(), RULE_SETS["nca"], [["A", "C"], ["B", "D"]], TypedResult((6, 2)))

    def points(**choice):
        return {table["title"]: table["standing"].points for table in services.players.record("A", **choice)["tables"]}

    assert points(season=1) == {"Crokinole, Tournament rules: singles": 5}
    assert points() == points(season=1) | {
        "Crokinole, Home rules: singles": 105,
        "Crokinole, Tournament rules: doubles": 6,
    }


@pytest.mark.parametrize(
    ("rules", "score", "ranked_by"),
    [
        ("nca", (5, 3), "points, then 20s, then head to head"),
        ("traditional", (29, 3), "points, then head to head"),
        ("icf", (25, 3), "matches won, then points, then head to head"),
    ],
)
def test_a_table_and_its_csv_say_what_it_is_ranked_by(site, rules, score, ranked_by):
    site.services.matches.type_result(key(), RULE_SETS[rules], [["A"], ["B"]], TypedResult(score))
    assert f"By {ranked_by}." in site.client.get("/club").text
    assert rows_of(site.client.get("/club?csv=0").data)[0]["ranked_by"] == ranked_by


@pytest.mark.parametrize(("won", "level"), [((5, 3), ""), ((4, 4), "ABCD")])
@pytest.mark.parametrize("pools", [1, 2])
def test_the_draw_names_those_whom_the_results_dont_part_at_the_cut(services, won, level, pools):
    organiser = Organiser(services, "ABCD", Format.POOLS if pools > 1 else Format.ROUND_ROBIN, boards=2, pools=pools)
    organiser.play_all(won)
    state = organiser.state
    assert "".join(sorted(names(state, state.level_at_cut(2)))) == level
    assert state.level_at_cut(4) == []
