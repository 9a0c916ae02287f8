import time
from collections import Counter
from dataclasses import replace
from datetime import date
from itertools import product
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from flickref.services import Services
from flickref.store import Store, events
from flickref.store.seasons import Season
from referee.model.event_plan import Format
from referee.model.log import Ending, Rejudge, TypedResult, TypedRound
from referee.model.observed import Settled, Shot
from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS
from tests.flickref.club.events import Organiser, key
from tests.flickref.live.puppet import simulated
from tests.flickref.matches.kit import ONE_ROUND, rows_of


def players(count):
    return [f"P{n:02}" for n in range(count)]


STEPS = st.lists(st.tuples(st.sampled_from(["play", "play", "one", "leave", "come"]), st.integers(0, 63)), max_size=7)


@settings(derandomize=True, max_examples=12, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.integers(3, 64), st.sampled_from(list(Format)), st.integers(1, 32), st.integers(0, 3), STEPS)
@example(64, Format.SWISS, 32, 3, [("play", 0), ("leave", 5), ("play", 0)])
@example(3, Format.ROUND_ROBIN, 1, 0, [("leave", 0), ("one", 0), ("come", 1), ("come", 0)])
def test_an_event_holds_while_people_come_and_go(count, format_, boards, games, steps):
    count = max(4, count) if format_ in (Format.ROTATING, Format.POOLS) else count
    games = games or (2 if format_ in (Format.SWISS, Format.ROTATING) or count > 12 else 0)
    with TemporaryDirectory() as folder, Store(folder) as store:
        store.database.rows("PRAGMA synchronous = OFF")
        organiser = Organiser(Services(store), players(count), format_, boards=boards, games=games, pools=2)
        entered = set()
        for step, n in steps:
            before = organiser.state
            playing = list(before.on_board.values())
            if step in ("play", "one"):
                for game in playing if step == "play" else playing[n % max(1, len(playing)) :][:1]:
                    organiser.enter(game, (6, 2))
                    organiser.enter(game, (5, 3))  # a correction replaces the result
                    entered.add(game.pairing.id)
            elif step == "leave" and before.entrants:
                organiser.leave(list(before.entrants.values())[n % len(before.entrants)].names[0])
            elif len(before.entrants) < 64 and format_ is not Format.KNOCKOUT:
                organiser.events.add_entrant(key(), organiser.id, [f"P{n:02}"])

            state = organiser.state
            assert {g.pairing.id for g in before.group_games if g.started} <= {g.pairing.id for g in state.games}
            assert {game.pairing.id for game in state.games if game.decided and not game.walkover} == entered
            called = [game for game in state.games if game.pairing.stage is events.Stage.ON_BOARD]
            seated = [name for game in called for team in game.teams for name in team]
            assert (len(seated), len(called)) == (len(set(seated)), len(state.on_board))
            assert called or all(game.decided or state.called_off(game) for game in state.games)
            assert not any(map(state.has_leaver, called))
            if format_ is Format.ROTATING:
                met = Counter(frozenset(team) for game in state.games for team in game.teams)
            else:
                met = Counter(frozenset(game.teams) for game in state.games)
            small = sum(entrant.present for entrant in state.entrants.values()) <= 2 * games + 2
            assert max(met.values(), default=1) == 1 or (small and format_ in (Format.SWISS, Format.ROTATING))
            seats = 4 if format_ is Format.ROTATING else 2
            for tables in (state.tables, organiser.services.standings.tables()[:1]):
                assert not tables or sum(line.played for t in tables for line in t.lines) == seats * len(entered)


def test_boards_cameras_and_first_shots_are_shared_out_evenly(services):
    games = Organiser(services, players(16), boards=8, cameras=(1, 2)).state.games
    filmed = Counter(team for game in games if game.pairing.board <= 2 for team in game.teams)
    assert (len(games), max(game.pairing.round for game in games)) == (120, 15)
    assert len(filmed) == 16
    assert max(filmed.values()) - min(filmed.values()) <= 2
    assert set(Counter(game.teams[0] for game in games).values()) == {7, 8}
    assert max(Counter((team, game.pairing.board) for game in games for team in game.teams).values()) <= 4


@pytest.mark.parametrize(("count", "format_"), list(product((7, 12), ("round-robin", "swiss", "rotating"))))
def test_a_chosen_number_of_games_leaves_nobody_more_than_one_short(services, count, format_):
    organiser = Organiser(services, players(count), Format(format_), boards=3, games=4)
    organiser.play_all()
    assert {played for _, played, _ in organiser.table()} <= ({4} if count == 12 else {3, 4})


def test_unequal_games_rank_by_average(services):
    organiser = Organiser(services, "ABC", boards=1)
    for game in organiser.state.games:
        if winner := {("A", "B"): "B", ("A", "C"): "A"}.get(tuple(sorted(team[0] for team in game.teams))):
            organiser.enter(game, (5, 3) if game.teams[0] == (winner,) else (3, 5))
    assert (organiser.table(), organiser.state.tables[0].by_average) == ([("B", 1, 5), ("A", 2, 8), ("C", 1, 3)], True)


def test_a_leavers_last_game_still_enters_the_table(services):
    organiser = Organiser(services, "ABCD", boards=2)
    game = organiser.state.on_board[1]
    organiser.leave(leaver := game.teams[0][0])
    organiser.enter(game, (8, 0))
    assert organiser.table()[0] == (leaver, 1, 8)
    assert sum((leaver,) in game.teams for game in organiser.state.games) == 1


def test_a_corrected_name_keeps_its_games_and_two_entrants_cannot_be_merged(services):
    organiser = Organiser(services, ["Ann", "Bbo", "Cy"], boards=1)
    before = [game.pairing for game in organiser.state.games]
    services.players.rename(key(), "Bbo", "Bob")
    assert [game.pairing for game in organiser.state.games] == before
    assert "Bob" in {name for name, *_ in organiser.table()}
    with pytest.raises(Refusal, match="Both are entered"):
        services.players.rename(key(), "Cy", "ann")


def test_a_result_under_other_rules_fills_no_pairing(services):
    organiser = Organiser(services, "AB", boards=1)
    services.matches.type_result(key(), RULE_SETS["classic"], [["A"], ["B"]], TypedResult((105, 40)))
    with pytest.raises(Refusal, match="8 points"):
        organiser.enter(organiser.state.on_board[1], (105, 40))
    match_id = organiser.enter(organiser.state.on_board[1]).match_id
    services.matches.correct(key(), match_id, Rejudge(RULE_SETS["classic"]))
    [game] = organiser.state.games
    assert (game.decided, len(game.strays)) == (False, 1)


def test_a_called_games_result_counts_once_wherever_it_is_typed(services):
    organiser = Organiser(services, "AB", boards=1)
    game = organiser.state.on_board[1]
    services.matches.type_result(key(), RULE_SETS["nca"], game.teams[::-1], TypedResult((3, 5)))
    assert organiser.state.games[0].result.score == (5, 3)
    organiser.enter(game, (6, 2))
    services.matches.type_result(key(), RULE_SETS["nca"], game.teams, TypedResult((6, 2)))
    assert [line.points for line in services.standings.tables()[0].lines] == [6, 2]


def test_a_cameras_result_with_unsure_calls_is_marked_until_someone_has_looked(open_night):
    night = open_night()
    organiser = Organiser(night.services, "AB", rules=replace(ONE_ROUND, discs=2), boards=1)
    night.camera().pulse()
    doubted = (
        replace(each, doubts=("A hand hid it.",)) if isinstance(each, Shot) else each for each in simulated(discs=2)
    )
    night.camera().play(doubted, shots=4)
    [game] = organiser.events.to_check(organiser.state)
    organiser.events.mark_checked(key(), game.pairing.id, "A test")
    assert organiser.events.to_check(organiser.state) == []


def test_pools_seed_a_knockout_with_its_own_rules_and_byes_for_the_best(services):
    organiser = Organiser(services, "ABCDEFGH", Format.POOLS, boards=4, pools=2, knockout_rules=RULE_SETS["nca-race-9"])
    organiser.play_all()
    assert [[name for name, *_ in organiser.table(pool)] for pool in (0, 1)] == [list("ADEH"), list("BCFG")]
    services.events.start_knockout(key(), organiser.id, 6)
    first_round = list(organiser.state.on_board.values())
    assert sorted(game.teams for game in first_round) == [(("C",), ("E",)), (("D",), ("F",))]
    with pytest.raises(Refusal, match="reached 9"):
        organiser.enter(first_round[0], (5, 3))
    organiser.play_all(won=(10, 4))
    assert organiser.state.champion == ("A",)
    with pytest.raises(Refusal, match="has begun"):
        organiser.enter(first_round[0], (4, 10))


def test_a_play_off_that_has_not_begun_follows_a_changed_result_and_a_leaver_gives_a_walkover(services):
    organiser = Organiser(services, "ABC", Format.KNOCKOUT, boards=1)
    organiser.enter(semi_final := organiser.state.on_board[1], (6, 2))
    organiser.enter(semi_final, (2, 6))
    assert organiser.state.on_board[1].teams == (("A",), ("C",))
    organiser.leave("A")
    assert organiser.state.champion == ("C",)


def test_an_icf_match_is_the_best_of_three_and_the_table_counts_matches_won(services):
    organiser = Organiser(services, "AB", rules="icf", boards=1)
    game = organiser.state.on_board[1]
    [first], [second] = game.teams
    for number, score in enumerate([(0, 25), (25, 24), (25, 23)], 1):
        assert not organiser.state.games[0].decided
        last = organiser.enter(game, score, number).match_id
    series = services.matches.series(last)
    assert ([match.sides[0].name for match in series.games], series.won) == ([first, second, first], (2, 1))
    for table in (organiser.state.tables[0], services.standings.tables()[0]):
        assert [(*line.players, line.played, line.won, line.points) for line in table.lines] == [
            (first, 1, 1, 50),
            (second, 1, 0, 72),
        ]


def test_a_forfeit_counts_and_an_abandoned_game_only_frees_its_board(services):
    organiser = Organiser(services, "ABC", boards=1)
    organiser.enter(organiser.state.on_board[1], (8, 0), ending=Ending.FORFEIT)
    organiser.enter(organiser.state.on_board[1], (2, 0), ending=Ending.ABANDONED)
    assert (sum(played for _, played, _ in organiser.table()), len(organiser.state.on_board)) == (2, 1)


def test_a_card_scores_only_the_game_on_its_board(services):
    organiser = Organiser(services, "ABCD", rules=ONE_ROUND, boards=2)
    own, other = (services.cards.card(board).stored.id for board in (1, 2))
    with pytest.raises(Refusal, match="moved on"):
        services.cards.save_round(key(), 1, other, TypedRound((30, 5)), 0, None, "")
    [scorer] = organiser.state.on_board[1].teams[1]
    services.cards.save_round(key(), 1, own, TypedRound((30, 5)), 0, None, scorer)
    with pytest.raises(Refusal, match="moved on"):
        services.cards.save_round(key(), 1, own, TypedRound((30, 5)), 0, None, "")
    [note] = services.events.notes(organiser.state.games)
    assert (note.who, note.what) == (f"{scorer}, on board 1's card", "round 1, 30\u20135")
    token = services.cards.token(1)
    assert (services.cards.board_of(token), services.cards.board_of("2" + token[1:])) == (1, None)
    services.cards.renew_codes(key())
    assert services.cards.board_of(token) is None


def test_a_camera_takes_each_game_of_its_board_with_the_events_rules(open_night):
    night = open_night()
    organiser = Organiser(night.services, "ABC", rules=replace(ONE_ROUND, discs=2), boards=1, cameras=(1,))
    for seed in (1, 2):
        night.camera().pulse()
        teams = organiser.state.on_board[1].teams
        assert tuple((side["name"],) for side in night.match()["sides"]) == teams
        night.camera().play(iter(simulated(discs=2, seed=seed)), shots=4)
        assert night.match()["finished"]
        night.camera().show(Settled(night.match()["t"] + 5, ()))
    assert [game.decided for game in organiser.state.games] == [True, True, False]


def test_an_event_that_is_left_open_takes_nothing_from_next_week(open_night, monkeypatch):
    night = open_night()
    organiser = Organiser(night.services, "AB", boards=1)
    night.camera().pulse()
    next_week = time.time() + 7 * 86400
    monkeypatch.setattr(events.time, "time", lambda: next_week)
    night.camera().pulse()
    assert (night.manager.board(1).stored.pairing_id, night.services.cards.card(1).game) == (None, None)
    night.services.events.set_ended(key(), organiser.id, False)
    night.camera().pulse()
    assert night.manager.board(1).stored.pairing_id == organiser.state.games[0].pairing.id


def test_past_events_keep_their_tables_and_a_season_leaves_out_friendlies(services):
    organiser = Organiser(services, ["A&B", "C&D"], boards=1)
    organiser.play_all()
    services.events.set_ended(key(), organiser.id, True)
    services.matches.type_result(key(), RULE_SETS["nca"], [["C", "D"], ["A", "B"]], TypedResult((8, 0)))
    assert [(row["player"], row["points"]) for row in rows_of(services.events.csv(organiser.id, "tables"))] == [
        ("A & B", "5"),
        ("C & D", "3"),
    ]
    today = date.today()
    seasons = (
        Season(0, "Chosen", event_ids=(organiser.id,)),
        Season(0, "Dated", today, today),
        Season(0, "All", today, today, friendlies=True),
    )
    for season in seasons:
        services.standings.save_season(key(), season)
    leaders = [services.standings.tables(season=id_)[1].lines[0] for id_ in (1, 2, 3)]
    assert [(line.players, line.points) for line in leaders] == [(("A", "B"), 5), (("A", "B"), 5), (("C", "D"), 11)]
