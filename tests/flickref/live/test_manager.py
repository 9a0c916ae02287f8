"""Choosing cameras."""

import time

import pytest

from flickref.live import manager
from flickref.live.probe import CameraProbe
from referee.model.board import Game
from tests.flickref.live.puppet import GREY, simulated
from vision.sources.cameras import CameraInfo

LEFT, RIGHT, FACE = "Webcam #00000a", "Webcam #00000b", "Built-in #00000c"
PASSWORD = "s3cret"
STREAM = f"rtsp://club:{PASSWORD}@127.0.0.1:8554/board"


@pytest.fixture
def plug_in(open_night, monkeypatch):
    """Connects these cameras, in this order, and starts with no source. Every one but FACE shows a board."""
    monkeypatch.setattr(manager, "probe_camera", lambda key: CameraProbe(GREY, None if key == FACE else Game.CROKINOLE))

    def start(*keys):
        cameras = [CameraInfo(number, key.partition(" #")[0], key, "", {}) for number, key in enumerate(keys)]
        monkeypatch.setattr(manager, "list_cameras", lambda: cameras)
        return settled(open_night(sources=[]))

    return start


def settled(night):
    while night.manager.looking:
        time.sleep(0.01)
    return night


def boards(night):
    return {board["board"]: board["camera"] for board in night.client.get("/api/boards").json}


def key_of(night, name):
    return next(each["key"] for each in night.manager.cameras() if name in each["name"])


def test_with_no_source_each_camera_that_shows_a_board_gets_one(plug_in):
    night = plug_in(FACE, LEFT, RIGHT)
    assert boards(night) == {1: LEFT, 2: RIGHT}
    assert night.client.get(f"/cameras/{key_of(night, 'Built-in')}/picture").data == GREY


def test_two_webcams_of_one_model_keep_their_boards_when_the_system_renumbers_them(plug_in):
    plug_in(LEFT, RIGHT)
    assert boards(plug_in(RIGHT, LEFT)) == {1: LEFT, 2: RIGHT}


def test_a_match_in_progress_comes_back_while_its_camera_is_unplugged(plug_in):
    plug_in(LEFT, RIGHT).camera(2).play(iter(simulated()), shots=2)
    night = plug_in()
    assert (boards(night), len(night.shots(2))) == ({2: RIGHT}, 2)


def test_a_match_goes_on_under_another_camera(plug_in):
    night = plug_in(LEFT, FACE)
    old = night.camera()
    old.play(iter(simulated()), shots=2)
    use = f"/cameras?do=use&camera={key_of(night, 'Built-in')}"
    assert night.client.post(use, data={"board": 1}).json["to"] == "/boards/1"
    assert (old.closed, boards(night), len(night.shots())) == (True, {1: FACE}, 2)
    assert night.client.post(use).status_code == 409


def test_stopping_a_board_frees_its_camera_and_leaves_the_others(plug_in):
    night = plug_in(LEFT, RIGHT)
    camera = night.camera(1)
    night.client.post("/boards/1?do=stop")
    assert (camera.closed, boards(night), night.client.get("/api/boards/1").status_code) == (True, {2: RIGHT}, 404)


def test_a_stream_is_remembered_and_its_password_is_never_shown_or_put_in_a_match(plug_in):
    assert plug_in().client.post("/cameras?do=add", data={"address": STREAM}).status_code == 200
    night = plug_in()
    night.camera().play(iter(simulated()), shots=1)
    assert night.manager.board(1).address == STREAM
    pages = ("/cameras", "/play", "/boards/1", "/api/boards", "/api/boards/1")
    assert not any(PASSWORD in night.client.get(path).text for path in pages)
    assert PASSWORD not in repr(night.store.load(night.match()["id"]))


@pytest.mark.parametrize("address", ["clip.mp4", "file:///clip.mp4", "0", "http://", "http://" + "x" * 999])
def test_only_a_stream_s_address_can_be_typed_in(plug_in, address):
    night = plug_in()
    assert night.client.post("/cameras?do=add", data={"address": address}).status_code == 400
    assert night.manager.cameras() == []
