"""Every route of the whole dashboard, against malformed requests and against a phone without the code."""

import json
import random
import re
from dataclasses import fields

import pytest

from flickref import dashboard
from flickref.live import manager
from flickref.live.probe import CameraProbe
from flickref.store.codec import KINDS
from tests.live.puppet import simulated

PHONE = {"REMOTE_ADDR": "192.0.2.7"}
ODD = (
    *(None, True, False, 0, 1, -1, 3, 5, 20, 2.5, -0.0, 10**9, 10**30, 1e308, float("nan")),
    *("", "x", "<b>x</b>", "\0", "\ud800", "é" * 5000, "first", "queen", "carrom", "crokinole", "nca", "late", "../x"),
    *([], [0], [1, 2], [-5, 10**8], ["a", "b"], [None], [[0, 0]] * 4, [[0, 0], [900, 0], [900, 700], [0, 700]], {}),
)
NAMES = (
    "game",
    "handles_px",
    "paused",
    "same_players",
    "address",
    "board",
    "rules",
    "names",
    "bearings_deg",
    "discs",
    "code",
)
RAW = (b"", b"null", b"[]", b"{", b"\xff\xfe", b'"x"', b"[" * 5000)


@pytest.fixture
def played(open_night, monkeypatch):
    monkeypatch.setattr(manager, "probe_camera", lambda _: CameraProbe(trouble="No picture."))
    monkeypatch.setattr(dashboard, "score_upload", lambda *_: {})

    def start(rules):
        night = open_night()
        night.camera().play(iter(simulated(rules)), shots=6)
        return night

    return start


def requests_to(night, value_for):
    for rule in night.app.url_map.iter_rules():
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield method, re.sub(r"<(?:\w+:)?(\w+)>", lambda part: value_for(part[1]), rule.rule)


def test_no_malformed_request_breaks_a_route(played):
    night, dice = played("nca"), random.Random(1)
    shot = str(night.store.load("1").result.shots[0].id)
    for _ in range(25):
        for method, path in requests_to(night, lambda _: dice.choice(["1", "1", "1", shot, "0", "9" * 30, "%00", "é"])):
            if method == "DELETE" and path.endswith("/1"):
                continue
            sent = json.dumps({name: dice.choice(ODD) for name in NAMES}) if dice.random() < 0.8 else dice.choice(RAW)
            query = {name: dice.choice(["", "9" * 30, "carrom", "[1]"]) for name in dice.sample([*NAMES, "name"], 3)}
            reply = night.client.open(path, method=method, data=sent, query_string=query)
            assert reply.status_code < 500, (method, path, query, sent)
            reply.close()


@pytest.mark.parametrize("rules", ["nca", "icf"])
def test_no_correction_however_odd_breaks_the_match(played, rules):
    night, dice = played(rules), random.Random(2)
    shots = [shot.id for shot in night.store.load("1").result.shots]
    accepted = 0
    for kind in dice.choices(list(KINDS), k=500):
        sent = {part.name: dice.choice(ODD) for part in fields(KINDS[kind]) if dice.random() < 0.8}
        if "shot" in sent:
            sent["shot"] = dice.choice([sent["shot"], *shots])
        reply = night.client.post("/matches/1/corrections", data=json.dumps({"kind": kind, **sent}))
        assert reply.status_code in (200, 400), (kind, sent)
        if reply.status_code == 200:
            accepted += 1
            for path in ("/matches/1/view", "/boards/1/state", "/api/boards/1"):
                assert night.client.get(path).status_code == 200, (kind, sent)
            night.client.post("/matches/1/corrections", json={"kind": "undo"})
    assert accepted > 20


def test_a_phone_without_the_code_can_change_nothing_and_see_no_picture(played):
    night = played("nca")
    shot = str(night.store.load("1").result.shots[0].id)
    allowed = set()
    for method, path in requests_to(night, lambda name: shot if "shot" in name else "1"):
        with night.client.open(path, method=method, json={}, environ_overrides=PHONE) as reply:
            if reply.status_code not in (401, 403):
                allowed.add((method, path))
                assert not reply.mimetype.startswith(("image/", "video/")), path
                assert b"data:image/" not in reply.data, path
                assert night.server.access.code.encode() not in reply.data or reply.is_json, path
    assert {each for each in allowed if each[0] != "GET"} == {("POST", "/scorer"), ("POST", "/photo")}
    assert {("GET", "/boards/1"), ("GET", "/boards/1/state"), ("GET", "/api/boards/1")} <= allowed


def test_an_unchanged_board_is_answered_without_a_body(played):
    night = played("nca")
    version = night.client.get("/boards/1/state").json["version"]
    assert night.client.get(f"/boards/1/state?version={version}").status_code == 204
    night.correct("add-twenty", side=0)
    assert night.client.get(f"/boards/1/state?version={version}").status_code == 200


def test_house_rules_and_players_are_offered_again_on_a_later_night(open_night):
    night = open_night()
    night.camera().play(iter(simulated()), shots=2)
    assert (
        "target" in night.client.post("/choices/rules?name=club.toml", data='rules = "nca"\ntarget = -1').json["error"]
    )
    night.client.post("/choices/rules?name=club.toml", data='\ufeffrules = "nca"\r\nrounds = 6'.encode())
    sent = {"rules": "club.toml", "discs": 12, "names": ["Player 1", "Player 2"], "bearings_deg": [90, 270]}
    night.client.post("/matches/1/setup", json=sent)
    match = night.store.load("1").result
    assert (match.rules.rounds, match.discs_each, match.named) == (6, 12, True)

    offered = open_night().client.get("/choices").json
    assert (offered["last_rules"], set(offered["players"])) == ({"crokinole": "club.toml"}, {"Player 1", "Player 2"})
