"""One tap is one change, however often it comes, and Undo takes back just that."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from flickref.live.messages import Seen
from flickref.live.recorder import MatchDefaults
from referee.model.log import AddTwenty, EndMatch, Names, Setup, SetVerdict, TypedResult
from referee.model.observed import Settled, Shot
from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS
from tests.flickref.club.events import key
from tests.flickref.live.puppet import simulated
from tests.flickref.matches.kit import ONE_ROUND, short_log
from tests.vision.sources import clips
from vision.sources.recording import Recording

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
        ("Crokinole, Tournament rules: doubles, by player", 6),
        ("Crokinole, Tournament rules: pairs", 6),
        ("Crokinole, Home rules: singles", 105),
        ("Crokinole, Tournament rules: singles", 8),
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


def test_a_match_from_another_night_is_resumed_and_its_clock_runs_on(open_night):
    night, entries = open_night(), iter(simulated())
    night.camera().play(entries, shots=3)
    before = night.match()
    night = open_night(sources=["Another camera"])
    night.manager.resume(key(), before["id"], 1)
    assert night.camera().start_t >= before["t"]
    night.camera().play(entries, shots=1)
    assert (night.match()["id"], len(night.shots())) == (before["id"], 4)


def test_a_shot_in_flight_as_the_last_match_is_cleared_begins_the_next(open_night):
    night, entries = (
        open_night(defaults=MatchDefaults(None, Setup(ONE_ROUND, 2, 2))),
        iter(simulated(discs=2, rounds=2)),
    )
    night.camera().play(entries, shots=4)
    old, old_config = night.match(), night.camera().config.number
    night.camera().show(Settled(old["t"] + 2, ()))
    night.manager.board(1).hear(Seen(old_config, next(each for each in entries if isinstance(each, Shot))))
    assert (night.match()["id"] != old["id"], len(night.shots())) == (True, 1)


@pytest.mark.parametrize("live", [True, False])
def test_a_friendly_icf_match_goes_on_with_the_sides_changed_and_counts_once(open_night, live):
    night = open_night()
    matches, icf = night.services.matches, Setup(RULE_SETS["icf"], 2)
    match_id = night.match()["id"] if live else matches.start_game(key(), icf, ["A", "B"]).match_id
    matches.set_up(key(), match_id, icf, Names(("A", "B")))
    for breaker, score in (("A", (25, 3)), ("B", (10, 25))):
        assert matches.load(match_id).result.sides[0].name == breaker
        matches.correct(key(), last := match_id, TypedResult(score))
        match_id = (night.manager.board(1).new_match(key(), True) if live else matches.rematch(key(), last)).match_id
    assert (matches.series(last).won, matches.series(match_id).won) == ((0, 2), (0, 0))
    assert [(*line.players, line.played, line.won) for line in night.services.standings.tables()[0].lines] == [
        ("A", 1, 1),
        ("B", 1, 0),
    ]


def test_two_recordings_are_joined_by_hand_on_one_timeline(matches, store, tmp_path):
    files = [clips.write(tmp_path / name) for name in ("one.mp4", "two.mp4")]
    first, second = (store.create(short_log(), file.name, file, span_s=(0, 1)) for file in files)
    matches.join(key(), first, second)
    joined = matches.load(first)
    assert (joined.videos, len(joined.result.shots)) == (tuple(files), 12)
    assert joined.result.shots[6].t == pytest.approx(joined.result.shots[0].t + Recording(files[0]).duration_s)


def test_practice_is_listed_and_exported_and_stays_out_of_the_standings(services, store, flickref, monkeypatch):
    match_id = store.create([Setup(NCA, 1), *simulated(discs=3), Names(("A",)), EndMatch()])
    monkeypatch.setenv("FLICKREF_DATA", str(store.folder))
    for command in (["matches"], ["export", match_id, "--format", "csv"], ["rejudge", match_id, "--rules", "classic"]):
        assert flickref(*command).status == 0
    assert (len(services.matches.all(practice=True)), services.standings.tables()) == (1, [])
