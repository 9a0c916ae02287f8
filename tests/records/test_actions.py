"""One tap is one change, however often it comes, and Undo takes back just that."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from referee.log import AddTwenty, EndMatch, Names, Setup, SetVerdict, TypedResult
from referee.refusal import Refusal
from referee.rules import RULE_SETS
from tests.live.puppet import simulated
from tests.records.events import key
from tests.records.matches import short_log

NCA = RULE_SETS["nca"]


@pytest.fixture
def services(site):
    return site.services


@pytest.fixture
def matches(services):
    return services.matches


@pytest.fixture
def halves(matches, store):
    """Two rounds between A and B, split into two matches."""
    first = store.create([Setup(discs=3), *simulated(rounds=2, discs=3), Names(("A", "B"))], "final.mp4")
    receipt = matches.split(key(), first, store.load(first).result.rounds[0].shots[-1].id)
    return first, receipt.match_id, receipt


def typed(matches, one, other, score=(5, 3), **more):
    return matches.type_result(key(), NCA, [[one], [other]], TypedResult(score), **more)


def test_join_from_two_devices_at_once_stores_one_match(matches, halves):
    first, second, _ = halves
    with ThreadPoolExecutor(4) as devices:
        list(devices.map(lambda tap: matches.join(tap, first, second), ["one", "one", "two", "three"]))
    assert [(match.id, match.shots) for match in matches.all()] == [(first, 12)]


def test_a_split_names_both_parts_and_its_undo_leaves_one_match(services, matches, halves):
    first, second, _ = halves
    assert {side.name for side in matches.load(second).result.sides} == {"A", "B"}
    step = matches.undoable(first)
    assert (step.label, services.undo(key(), step.id).label) == ("splitting the match", "Undone: splitting the match.")
    assert [(match.id, match.shots) for match in matches.all()] == [(first, 12)]
    assert matches.redoable(first).id == step.id


def test_a_split_is_not_undone_over_a_later_correction_and_a_join_keeps_it(services, matches, halves):
    first, second, split = halves
    shot = matches.load(second).result.shots[0]
    matches.correct(key(), second, SetVerdict(shot.id, not shot.valid))
    with pytest.raises(Refusal, match="would be lost"):
        services.undo(key(), split.id)
    matches.join(key(), first, second)
    assert matches.load(first).result.shots[6].valid != shot.valid


def test_a_page_from_before_a_split_cannot_correct_the_wrong_shot(matches, halves):
    first, *_ = halves
    with pytest.raises(Refusal, match="split"):
        matches.correct(key(), first, AddTwenty(0), revision=int(first))


def test_a_result_from_two_devices_counts_once_and_can_be_played_again_or_edited(services, matches):
    match_id = typed(matches, "Ann", "Bob").match_id
    assert typed(matches, "bob", "ann", (3, 5)).match_id == match_id
    typed(matches, "Ann", "Bob", again=True)
    matches.correct(key(), match_id, TypedResult((8, 0)))
    assert [(*line.players, line.points) for line in services.standings.tables()[0].lines] == [("Ann", 13), ("Bob", 3)]


def test_a_name_is_one_player_however_it_is_typed(services, matches, flickref, monkeypatch):
    for name in ("Zoé Roy", "zoé roy", "Zoe\u0301  Roy", " Zoé\nRoy", "Zoé\u00a0Roy\u200b"):
        typed(matches, name, "Bob", again=True)
    leader = services.standings.tables()[0].lines[0]
    assert (leader.players, leader.played) == (("Zoé Roy",), 5)
    monkeypatch.setenv("FLICKREF_DATA", str(services.store.folder))
    assert flickref("matches", "--player", "ZOE\u0301 ROY").out.count("Zoé Roy") == 5


def test_a_merge_has_its_own_undo_which_no_match_offers(services, matches, store):
    match_id = store.create(short_log("Bobby", "Ann"))
    typed(matches, "Bob", "Ann")
    merged = services.players.rename(key(), "bobby", "Bob")
    assert matches.load(match_id).result.seats[0].name == "Bob"
    assert matches.undoable(match_id).id.startswith("action")
    services.undo(key(), merged.id)
    assert sorted(services.players.names()) == ["Ann", "Bob", "Bobby"]


def test_points_of_different_rule_sets_and_of_doubles_are_never_added(services, matches):
    typed(matches, "A", "B", (8, 0))
    matches.type_result(key(), RULE_SETS["classic"], [["C"], ["B"]], TypedResult((105, 40)))
    matches.type_result(key(), NCA, [["A", "C"], ["B", "D"]], TypedResult((2, 6)))
    assert [(table.title, table.lines[0].points) for table in services.standings.tables()] == [
        ("Crokinole, nca rules: doubles, by player", 6),
        ("Crokinole, nca rules: pairs", 6),
        ("Crokinole, classic rules: singles", 105),
        ("Crokinole, nca rules: singles", 8),
    ]


def test_a_date_is_changed_and_a_match_left_out_of_the_standings(services, matches):
    match_id = typed(matches, "A", "B").match_id
    matches.set_date(key(), match_id, datetime(2024, 3, 1, 20))
    left_out = matches.set_counted(key(), match_id, False)
    assert services.standings.tables() == []
    services.undo(key(), left_out.id)
    assert services.standings.tables(last_day=datetime(2024, 3, 1).date())


@pytest.mark.parametrize("leave", ["new match", "stop"])
def test_leaving_a_running_match_can_be_undone(open_night, leave):
    night, entries = open_night(), iter(simulated())
    night.camera().play(entries, shots=3)
    before = night.match()["id"]
    left = night.manager.stop(key(), 1) if leave == "stop" else night.manager.board(1).new_match(key(), False)
    night.services.undo(key(), left.id)
    night.camera().play(entries, shots=1)
    assert (night.match()["id"], len(night.shots())) == (before, 4)


def test_ending_a_live_match_at_an_earlier_shot_moves_the_rest_and_is_one_step(open_night):
    night, entries = open_night(), iter(simulated())
    night.camera().play(entries, shots=4)
    stored = night.manager.board(1).stored
    ended = night.services.matches.correct(key(), stored.id, EndMatch(stored.result.shots[1].id))
    night.camera().pulse()
    assert (night.match()["id"] != stored.id, len(night.shots())) == (True, 2)
    night.services.undo(key(), ended.id)
    night.camera().play(entries, shots=1)
    assert (night.match()["id"], len(night.shots())) == (stored.id, 5)
