"""Which match a board is on, and that nothing shown is lost."""

import time
from dataclasses import replace

import pytest

from flickref.live import recorder
from flickref.live.messages import Ended, Handled, Seen
from flickref.live.recorder import RESUME_S, MatchDefaults
from flickref.store import Store, StoreError
from referee.model.board import Game
from referee.model.log import Setup
from referee.model.observed import Calibrated, Gap, Palette, Settled, Shot
from referee.model.settings import RULE_SETS
from tests.flickref.live.puppet import simulated

ONE_SHORT_ROUND = MatchDefaults(Game.CROKINOLE, Setup(replace(RULE_SETS["nca"], rounds=1), discs=2))


def kinds(entries):
    return [type(entry) for entry in entries]


def name(night, *names):
    sent = {"discs": 2, "name": list(names), "bearing": [90, 270]}
    assert night.client.post(f"/matches/{night.match()['id']}/setup", data=sent).status_code == 200


def test_the_match_s_time_is_that_of_the_latest_frame_handled(night):
    assert night.match()["t"] == 0
    night.camera().play(iter(simulated()), shots=1)
    night.manager.board(1).hear(Handled(61.5))
    assert night.match()["t"] == 61.5


def test_what_is_shown_is_already_in_the_store_with_its_rules_in_full(night, tmp_path):
    night.camera().play(iter(simulated()), shots=3)
    with Store(tmp_path) as other:
        stored = other.load(night.match()["id"])
    assert [round(shot.t, 3) for shot in stored.result.shots] == [shot["t"] for shot in night.shots()]
    assert Setup(RULE_SETS["nca"]) in stored.log


def test_starting_again_resumes_the_match_with_its_corrections(open_night):
    night = open_night()
    night.camera().play(iter(simulated()), shots=3)
    night.correct("add-twenty", side=1)
    before = night.match()

    night = open_night()
    camera = night.camera()
    assert night.match() == before
    assert kinds(camera.config.earlier).count(Shot) == 3
    assert camera.start_t > before["t"] - 0.001
    night.manager.board(1).hear(Handled(camera.start_t))
    assert isinstance(night.store.load(before["id"]).log[-1], Gap)


def test_another_night_has_a_new_match_and_offers_the_camera_its_old_fit_to_check(open_night, monkeypatch):
    night = open_night()
    night.camera().play(iter(simulated()), shots=1)
    old, tomorrow = night.match()["id"], time.time() + 2 * RESUME_S
    monkeypatch.setattr(recorder.time, "time", lambda: tomorrow)

    night = open_night()
    assert (night.match()["id"] != old, night.match()["game"], night.camera().start_t) == (True, None, 0)
    assert kinds(night.camera().config.earlier) == [Calibrated]


def test_other_options_on_the_command_line_start_a_new_match(open_night):
    classic = MatchDefaults(Game.CROKINOLE, Setup(RULE_SETS["classic"]))
    first = open_night().match()["id"]
    second = open_night(defaults=classic).match()["id"]
    assert first != second == open_night(defaults=classic).match()["id"] == open_night().match()["id"]


def test_a_board_of_the_other_game_starts_a_new_match(night):
    night.camera().play(iter(simulated()), shots=1)
    crokinole = night.match()["id"]
    night.camera().play(iter(simulated("traditional")), shots=1)
    assert (night.match()["rules"], len(night.shots())) == ("traditional", 1)
    assert night.store.load(crokinole).result.game is Game.CROKINOLE


@pytest.fixture
def finished(open_night):
    """A match that has been played to its end and cleared away."""
    night = open_night(defaults=ONE_SHORT_ROUND)
    night.camera().play(iter(simulated(discs=2)), shots=4)
    name(night, "Player 1", "Player 2")
    night.camera().show(Settled(night.match()["t"] + 5, ()))
    assert night.match()["finished"]
    return night


def test_the_next_match_begins_by_itself_and_learns_its_own_colours(finished):
    old, camera = finished.match(), finished.camera()
    assert kinds(camera.config.earlier) == [Calibrated]
    calibrated, palette, *rest = simulated(discs=2)
    camera.show(calibrated, Palette(0, tuple((discs, "#123456") for discs, _ in palette.colours)))
    assert finished.match()["sides"] == old["sides"]

    camera.play(iter(rest), shots=1)
    new = finished.match()
    assert (new["id"] != old["id"], len(finished.shots()), new["sides"][0]["colour"]) == (True, 1, "#123456")
    assert not finished.store.load(new["id"]).result.named
    assert finished.store.load(old["id"]).result.sides[0].colour == old["sides"][0]["colour"]


def test_the_next_match_begins_even_if_the_board_was_never_seen_empty(open_night):
    night = open_night(defaults=ONE_SHORT_ROUND)
    old = night.match()["id"]
    entries = simulated(discs=2, rounds=2)
    night.camera().play((each for each in entries if not isinstance(each, Settled) or each.discs or each.t < 2), 6)
    assert (night.match()["id"] != old, len(night.shots())) == (True, 2)
    assert len(night.store.load(old).result.shots) == 4


def test_a_correction_that_reopens_the_match_brings_the_camera_back_to_it(finished):
    sent = {"game": "crokinole", "crokinole-rules": "nca-race-5", "discs": 2}
    finished.client.post(f"/matches/{finished.match()['id']}/setup", data=sent)
    finished.camera().pulse()
    assert kinds(finished.camera().config.earlier).count(Shot) == 4


@pytest.mark.parametrize("same_players", [True, False])
def test_a_rematch_keeps_the_players_and_a_new_match_only_the_rules(finished, same_players):
    old = finished.match()["id"]
    finished.client.post("/boards/1", data={"do": "rematch" if same_players else "new-match"})
    match = finished.store.load(finished.match()["id"]).result
    assert (finished.match()["id"] != old, match.named, match.rules.rounds) == (True, same_players, 1)
    assert kinds(finished.camera().config.earlier) == [Calibrated]


def test_of_what_was_seen_for_the_last_match_only_a_shot_in_flight_enters_the_new_one(night):
    entries = iter(simulated())
    night.camera().play(entries, shots=1)
    old, old_config = night.match(), night.camera().config.number
    night.manager.board(1).new_match("key", same_players=False)
    shot = next(each for each in entries if isinstance(each, Shot))
    for seen in (Settled(shot.t, shot.before), shot):
        night.manager.board(1).hear(Seen(old_config, seen))
    assert kinds(night.camera().config.earlier) == [Calibrated, Palette, Shot]
    assert (len(night.shots()), len(night.store.load(old["id"]).result.shots)) == (1, 1)


def test_deleting_the_live_match_starts_another(night):
    night.camera().play(iter(simulated()), shots=1)
    night.services.matches.delete("key", night.match()["id"])
    night.camera().pulse()
    assert night.shots() == []


def test_a_full_disk_is_named_and_the_shots_wait_unshown(night, monkeypatch):
    entries = iter(simulated())
    night.camera().play(entries, shots=1)

    def full(*_):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as disk:
        disk.setattr(night.store, "append", full)
        night.camera().play(entries, shots=2)
        assert (len(night.shots()), night.client.get("/api/boards").json[0]["trouble"]) == (1, "The disk is full.")
    night.camera().pulse()
    assert (len(night.shots()), night.client.get("/api/boards").json[0]["trouble"]) == (3, None)


def test_a_recording_resumes_where_it_was_but_plays_afresh_once_it_has_ended(open_night):
    night = open_night(sources=["clip.mp4"])
    night.camera().play(iter(simulated()), shots=2)
    t = night.match()["t"]
    night = open_night(sources=["clip.mp4"])
    assert night.camera().start_t == pytest.approx(t, abs=0.01)
    night.manager.board(1).hear(Ended())
    night = open_night(sources=["clip.mp4"])
    assert (night.camera().start_t, night.shots()) == (0, [])
