"""Every route of the whole dashboard, against malformed requests and against a phone without the code."""

import io
import json
import random
import re
from dataclasses import fields

import pytest

from flickref.live import manager
from flickref.live.probe import CameraProbe
from flickref.store.codec import KINDS
from tests.flickref.live.puppet import simulated
from webui.requests import MOST_BODY_BYTES

PHONE = {"REMOTE_ADDR": "192.0.2.7"}
BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,*/*;q=0.8"}
ODD = (
    *(None, True, False, 0, 1, -1, 3, 5, 20, 2.5, -0.0, 10**9, 10**30, 1e308, float("nan")),
    *("", "x", "<b>x</b>", "\0", "\ud800", "é" * 5000, "first", "queen", "carrom", "crokinole", "nca", "late", "../x"),
    *([], [0], [1, 2], [-5, 10**8], ["a", "b"], [None], [[0, 0]] * 4, [[0, 0], [900, 0], [900, 700], [0, 700]], {}),
)
TYPED = ("", "0", "1", "2", "5", "-1", "9" * 15, "9" * 30, "x", "é" * 99, "\0", "[1]", "{", "0000-01-01", "9999-12-31")
LIKELY = {
    "game": ("crokinole", "carrom"),
    "do": ("pause", "rematch", "use", "add", "forget", "split", "join", "date", "resume", "restore", "count"),
    "crokinole-rules": ("nca", "(race)", "(keep)", "three-player", "icf"),
    "mode": ("relaxed", "practice"),
    "base": ("nca", "vortex"),
    "ending": ("forfeit-0", "early"),
    "handles_px": ("[[0, 0], [0, 0], [0, 0], [0, 0]]",),
}
FIELDS = (
    *LIKELY,
    *("crokinole-target", "name", "bearing", "discs", "address", "board", "camera", "code", "entry", "shot", "round"),
    *("disc", "at", "revision", "action", "after", "points", "twenties", "left", "queen", "photo", "match", "save"),
    *("page", "player", "since", "until", "score", "side-0", "side-1", "seat", "kind", "other", "day", "t", "csv"),
    *("season", "path", "from", "to", "size", "offset"),
)
LEFT_ALONE = ("/phones/open", "/play")  # their forms open ports and start cameras


@pytest.fixture
def played(open_night, monkeypatch):
    monkeypatch.setattr(manager, "probe_camera", lambda _: CameraProbe(trouble="No picture."))

    def start(rules):
        night = open_night()
        night.camera().play(iter(simulated(rules)), shots=6)
        monkeypatch.setattr(night.services.videos, "annotate", lambda *_, **__: {"id": "0"})
        return night

    return start


def requests_to(night, value_for):
    for rule in night.app.url_map.iter_rules():
        path = re.sub(r"<any\((\w+).*?>", r"\1", rule.rule)
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield method, re.sub(r"<(?:\w+:)?(\w+)>", lambda part: value_for(part[1]), path)


def test_no_malformed_request_breaks_a_route(played):
    night, dice = played("nca"), random.Random(1)
    shot = str(night.store.load("1").result.shots[0].id)

    def values(name):
        return [dice.choice(LIKELY.get(name, ("1", shot)) if dice.random() < 0.7 else TYPED)] * dice.choice((1, 2, 5))

    for _ in range(12):
        for method, path in requests_to(night, lambda _: dice.choice(["1", "1", "1", shot, "0", "9" * 30, "%00", "é"])):
            if method == "POST" and path in LEFT_ALONE:
                continue
            sent = {name: values(name) for name in dice.sample(FIELDS, dice.choice((2, 12, 40)))}
            with night.client.open(path, method=method, query_string=sent) as reply:
                assert reply.status_code < 500, (method, path, sent)


@pytest.mark.parametrize("rules", ["nca", "icf"])
def test_no_correction_however_odd_breaks_the_pages(played, rules):
    night, dice = played(rules), random.Random(2)
    shots = [shot.id for shot in night.store.load("1").result.shots]
    accepted = 0
    for kind in dice.choices(list(KINDS), k=350):
        sent = {part.name: dice.choice(ODD) for part in fields(KINDS[kind]) if dice.random() < 0.8}
        if "shot" in sent:
            sent["shot"] = dice.choice([sent["shot"], *shots])
        data = {"entry": json.dumps({"kind": kind, **sent})}
        reply = night.client.post("/matches/1/fix", data=data)
        if reply.status_code == 409:
            reply = night.client.post("/matches/1/fix", data={**data, "agreed": reply.json["error"]})
        assert reply.status_code in (200, 400), (kind, sent)
        if reply.status_code == 200 and reply.json["undo"]:
            accepted += 1
            for path in ("/matches/1", "/matches/1/fix", "/matches/1/setup", "/boards/1", "/api/boards/1"):
                assert night.client.get(path).status_code == 200, (kind, sent)
            night.client.post(reply.json["undo"])
    assert accepted > 8


def test_a_phone_without_the_code_can_change_nothing_and_sees_neither_a_picture_nor_the_code(played):
    night = played("nca")
    shot = str(night.store.load("1").result.shots[0].id)
    night.server.access.code = "987654"
    allowed = set()
    for method, path in requests_to(night, lambda name: shot if "shot" in name else "1"):
        for headers in ({}, BROWSER):
            with night.client.open(path, method=method, headers=headers, environ_overrides=PHONE) as reply:
                assert not re.search(rb"(?<![\d.])987 ?654(?!\d)", reply.data), path
                assert not reply.mimetype.startswith(("image/", "video/")), path
                assert b"data:image/" not in reply.data, path
                if reply.status_code not in (401, 403):
                    allowed.add((method, path))
    writes = {path for method, path in allowed if method != "GET"}
    assert {path for path in writes if not path.startswith("/photo")} <= {"/scorer"}
    assert {("GET", "/boards/1"), ("GET", "/matches/1"), ("GET", "/api/boards/1"), ("POST", "/photo")} <= allowed


def test_an_unchanged_board_is_answered_without_a_body(played):
    night = played("nca")
    known = {"Known-Version": re.search(r'data-version="(.*?)"', night.client.get("/boards/1").text)[1]}
    assert night.client.get("/boards/1", headers=known).status_code == 204
    night.correct("add-twenty", side=0)
    assert night.client.get("/boards/1", headers=known).status_code == 200


@pytest.mark.parametrize("path", ["/matches/999", "/nowhere", "/boards/9"])
def test_a_browser_gets_an_error_as_a_page_and_a_program_as_json(site, path):
    as_page, as_json = site.client.get(path, headers=BROWSER), site.client.get(path)
    assert (as_page.status_code, as_page.mimetype, as_json.status_code) == (404, "text/html", 404)
    assert f"<h1>{as_json.json['error']}" in as_page.text.replace("&#39;", "'")
    assert site.client.get("/api/boards/9", headers=BROWSER).json["error"]


def test_an_oversize_body_is_refused_in_json(site):
    reply = site.client.post("/photo", environ_overrides={"CONTENT_LENGTH": str(MOST_BODY_BYTES + 1)})
    assert (reply.status_code, "64 MiB" in reply.json["error"]) == (413, True)


def test_only_routes_that_take_files_take_more_than_a_form(site):
    roomy = set()
    for method, path in requests_to(site, lambda _: "1"):
        for kind in ("application/x-www-form-urlencoded", "multipart/form-data; boundary=x") if method != "GET" else ():
            reply = site.client.open(path, method=method, data=bytes(2**20 + 1), content_type=kind)
            if not (reply.status_code == 413 and "The limit here is" in reply.json["error"]):
                roomy.add((path, kind.partition("/")[0]))
    assert roomy == {(path, "multipart") for path in ("/photo", "/matches", "/uploads/1")}
    assert site.client.post("/scorer", data={"code": "1" * 2**16}, environ_overrides=PHONE).status_code == 413


def test_the_overlay_shows_no_message_when_its_board_is_missing(site):
    reply = site.client.get("/boards/9/overlay", headers=BROWSER)
    assert reply.status_code == 200
    assert not re.sub(r"<.*?>", "", reply.text.partition("<body>")[2], flags=re.DOTALL).strip()


def test_a_lost_camera_is_not_shown_as_well(night):
    night.camera().pulse("No picture is coming from the camera.")
    assert re.search(r'tag bad">Board 1: camera lost', night.client.get("/cameras").text)


def test_a_rules_file_and_players_are_offered_again_on_a_later_night(open_night):
    night = open_night()
    night.camera().play(iter(simulated()), shots=2)

    def upload(text):
        return night.client.post("/rules", data={"file": (io.BytesIO(text.encode()), "club.toml")})

    assert "target" in upload('rules = "nca"\ntarget = -1').json["error"]
    upload('\ufeffrules = "nca"\r\nrounds = 6')
    sent = {"game": "crokinole", "crokinole-rules": "club.toml", "discs": 12, "name": ["Player 1", "Player 2", "", ""]}
    night.client.post("/matches/1/setup", data=sent)
    match = night.store.load("1").result
    assert (match.rules.rounds, match.discs_each, match.named) == (6, 12, True)

    offered = open_night().client.get("/play/new").text
    assert 'value="club.toml" checked' in offered
    assert '<option value="Player 2">' in offered


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (
            'my clip.mp4 is a photo, not a video. Use: flickref score "/data/my clip.mp4"',
            "my clip.mp4 is a photo, not a video.",
        ),
        ("/home/A B/recordings/3f/my clip.mp4 is empty. Copy it again.", "my clip.mp4 is empty. Copy it again."),
        (r"C:\Users\A\my clip.mp4 is empty. Copy it again.", "my clip.mp4 is empty. Copy it again."),
    ],
)
def test_a_failed_review_names_no_command_and_no_folder(site, monkeypatch, said, shown):
    failed = {"id": "a", "label": "my clip.mp4", "state": "failed", "ended": True, "result": said}
    monkeypatch.setattr(site.services.reviews, "reviews", lambda: [failed])
    assert f'"notice">{shown}<' in site.client.get("/matches/review").text
