"""A table's check and its lessons, on a live board."""

import numpy as np
import pytest

from calibration.fit import Fit
from flickref.live.messages import Seen, Surveyed
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Disc
from referee.model.observed import Calibrated, Settled, Shot
from tests.flickref.live.puppet import simulated
from tools.simulator.play import OVERHEAD
from vision.motion.hands import HandMap
from vision.state.reading import DETECTION, Reading
from vision.table.memory import readable
from vision.table.surface import SIDE
from vision.table.survey import Survey

WOOD = np.random.default_rng(0).normal(0, 0.02, (3, SIDE, SIDE))
PLAY = simulated(steps="stays hit_and_stay", rounds=0)
SHOTS = [entry for entry in PLAY if isinstance(entry, Shot)]


def survey(camera, discs=(), board=CrokinoleBoard(), looks=0.0):  # noqa: B008
    found = np.zeros(len(discs), DETECTION)
    found["at_mm"], found["look"] = np.reshape([disc.at_mm for disc in discs], (-1, 2)), looks
    found["finder"], found["fitted_radius_mm"] = 5, board.disc_radius_mm
    reading = Reading(0.0, found, HandMap(np.zeros((SIDE // 2,) * 2, bool)), hole_look=np.zeros((24, 3)))
    camera.show(Calibrated(0.0, board, OVERHEAD.numbers()), Settled(0.0, tuple(discs)))
    seen = Survey(Fit(board, OVERHEAD), WOOD, np.ones((SIDE, SIDE), bool), reading)
    camera.board.hear(Surveyed(camera.config.number, seen))


def tap(night, verb, step="", **more):
    return night.client.post("/boards/1/table", data={"do": verb, "step": step, **more})


def memories(night):
    return list(readable(night.store.tables.memories()).values())


@pytest.fixture
def camera(night):
    survey(night.camera())
    return night.camera()


def test_a_shot_of_the_check_that_arrives_after_it_is_not_counted(night, camera):
    tap(night, "begin")
    tap(night, "read", "empty")
    survey(camera)
    under_check = camera.config.number
    tap(night, "stop", "spread")
    assert camera.config.number > under_check
    assert camera.config.from_now
    camera.board.hear(Seen(under_check, SHOTS[0]))
    assert not night.shots()
    camera.show(SHOTS[0])
    assert len(night.shots()) == 1


def test_a_tap_that_comes_twice_or_from_an_old_page_skips_no_step(night, camera):
    tap(night, "begin")
    tap(night, "read", "empty")
    survey(camera)
    for verb in ("read", "stop", "play", "begin"):
        assert tap(night, verb, "empty").status_code == 200
    survey(camera)
    assert camera.board.table.check.step == "spread"
    assert "nothing is scored" in night.client.get("/api/boards").json[0]["advice"][0]


def test_a_board_full_of_discs_is_not_remembered_as_marks(night, camera):
    tap(night, "begin")
    tap(night, "read", "empty")
    survey(camera, [Disc(number, Colour.FIRST, (40.0 * number - 220, 120.0)) for number in range(12)])
    assert "too many" in tap(night, "keep", "marks").json["error"]


def test_a_round_in_play_is_put_aside_whole_and_only_after_asking(night, camera):
    camera.show(*PLAY)
    asked = tap(night, "begin").json
    assert asked["question"]
    assert not camera.board.table.is_checking
    tap(night, "begin", agreed=asked["error"])
    camera.show(Settled(99.0, ()))
    assert camera.board.table.is_checking
    assert night.match()["id"] == "2"
    assert night.store.load("1").result.now.discs


def test_undo_unlearns_a_mark_and_a_plain_removal_teaches_nothing(night, camera):
    discs = Disc(1, Colour.FIRST, (100.0, 100.0)), Disc(2, Colour.FIRST, (-150.0, 0.0))
    survey(camera, discs)
    night.correct("remove-disc", disc=2)
    camera.pulse()
    assert not memories(night)
    night.correct("remove-disc", disc=1, is_mark=True)
    camera.pulse()
    assert [mark.at_mm for mark in memories(night)[0].marks] == [(100, 100)]
    assert camera.config.tables
    assert camera.config.earlier[-1].discs == discs[1:]
    night.client.post("/undo", data={"action": night.services.matches.undoable("1").id})
    camera.pulse()
    assert not memories(night)
    assert not camera.config.tables


def test_a_coins_colour_is_taught_to_later_matches(night):
    camera, kinds = night.camera(), [Colour.WHITE] * 4 + [Colour.BLACK] * 4
    coins = [Disc(number, kind, (40.0 * number - 150, 120.0)) for number, kind in enumerate(kinds, 1)]
    survey(camera, coins, CarromBoard(), [(-0.6, -0.15, 0.2)] * 4 + [(-0.8, 0.1, -0.05)] * 4)
    night.correct("set-colour", disc=1, colour="black")
    camera.pulse()
    assert list(memories(night)[0].sets[-1].kinds) == kinds[::-1]
    assert camera.config.tables
