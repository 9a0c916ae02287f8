"""What a phone's token opens, and what it doesn't."""

import http.client
import json
import re
import socket
import ssl
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest

from flickref.dashboard import CERTIFICATE
from tests.flickref.live.puppet import simulated
from tests.vision.sources.phones import packed
from webui import camera_app, camera_server
from webui.certificate import ensure_certificate
from webui.listeners import THREADS


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    monkeypatch.setattr(camera_server, "own_addresses", lambda: ["127.0.0.1"])


def scan(night):
    """The token in the QR code that the laptop shows."""
    night.client.post("/phones/open-cameras")
    return re.findall(r'alt="QR code for [^"]*#([^"]+)"', night.client.get("/phones").text)[-1]


class Phone:
    def __init__(self, night, token, device="mine"):
        self.token, self.device, self.stream = token, device, device
        self.plain_port = urlsplit(night.server.cameras.urls[0]).port
        self.port = int(re.search(rb"https://127.0.0.1:(\d+)", self.ask("GET", "/", plain=True)[1])[1])
        self.trust = ssl.create_default_context(cafile=night.store.folder / CERTIFICATE)

    def ask(self, method, path, body=None, plain=False, **headers):
        if plain:
            connection = http.client.HTTPConnection("127.0.0.1", self.plain_port, timeout=60)
        else:
            connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=self.trust)
        with closing(connection):
            connection.request(method, path, body, {"Authorization": f"Bearer {self.token}", **headers})
            reply = connection.getresponse()
            return reply.status, reply.read()

    def join(self, earlier=""):
        body = json.dumps({"earlier": earlier, "device": self.device, "stream": self.stream})
        status, answer = self.ask("POST", "/join", body)
        self.token = json.loads(answer).get("token", self.token)
        return status

    def send(self, **options):
        return self.ask("POST", f"/video?stream={self.stream}&codec=h264", packed(1, []), **options)[0]


def cameras(night):
    return [board["camera"] for board in night.client.get("/api/boards").json]


def test_nothing_listens_until_asked_or_after_being_turned_off(open_night):
    night = open_night(sources=())
    night.client.get("/phones")
    assert not night.server.cameras.urls
    phone = Phone(night, scan(night))
    night.client.post("/phones/close-cameras")
    for port in (phone.plain_port, phone.port):
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))
    assert scan(night) != phone.token


def test_a_token_sends_pictures_and_does_nothing_else_until_it_is_revoked(open_night):
    night = open_night(sources=())
    phone = Phone(night, scan(night))
    assert (phone.send(), phone.join(), phone.send(), phone.send(plain=True)) == (403, 200, 200, 403)
    assert {phone.ask("GET", path, plain=plain)[0] for path in ("/api/boards", "/phones") for plain in (0, 1)} == {404}
    assert Phone(night, "güess").join() == 403
    night.client.post("/phones/revoke?phone=Phone 1")
    assert (phone.send(), phone.join()) == (403, 403)


def test_each_phone_has_one_board_however_often_it_scans(open_night, monkeypatch):
    monkeypatch.setattr("flickref.live.phones.SENDING_S", 3600)
    night = open_night(sources=())
    first, late = Phone(night, scan(night)), Phone(night, scan(night), "yours")
    assert (first.join(), late.join()) == (200, 409)
    assert Phone(night, scan(night), "yours").join() == 200
    again = Phone(night, scan(night))
    again.stream = "new-tab"
    assert (again.join(earlier=first.token), again.send(), first.send()) == (200, 200, 409)
    assert cameras(night) == ["Phone 1", "Phone 2"]


def test_a_phone_in_mid_match_carries_on_after_a_restart(open_night):
    night = open_night(sources=())
    token = scan(night)
    Phone(night, token).join()
    night.camera().play(iter(simulated()), 2)
    night = open_night(sources=())
    night.server.cameras.resume()
    assert (Phone(night, token).send(), len(night.shots())) == (200, 2)


@pytest.mark.parametrize("turned_off", [False, True])
def test_a_phone_that_has_filmed_no_shot_yet_carries_on_too_unless_phones_were_turned_off(open_night, turned_off):
    night = open_night(sources=())
    token = scan(night)
    Phone(night, token).join()
    if turned_off:
        night.client.post("/phones/close-cameras")
    night = open_night(sources=())
    night.server.cameras.resume()
    if turned_off:
        assert not night.server.cameras.urls
    else:
        assert (Phone(night, token).send(), cameras(night)) == (200, ["Phone 1"])


def test_sizes_and_rates_are_limited_and_a_stalled_phone_holds_up_no_other(open_night, monkeypatch):
    monkeypatch.setattr(camera_app, "REQUESTS_PER_S", 0)
    monkeypatch.setattr(camera_app, "REQUEST_BURST", 2)
    night = open_night(sources=())
    phone = Phone(night, scan(night))
    with ExitStack() as stalled:
        for _ in range(2 * THREADS):  # some before the handshake, and some in mid-upload
            stalled.enter_context(socket.create_connection(("127.0.0.1", phone.port)))
            plain = socket.create_connection(("127.0.0.1", phone.port))
            secure = stalled.enter_context(phone.trust.wrap_socket(plain, server_hostname="127.0.0.1"))
            secure.sendall(b"POST /video HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9\r\n\r\n{")
        assert phone.ask("POST", "/video", **{"Content-Length": str(camera_app.MOST_UPLOAD_BYTES + 1)})[0] == 413
        assert (phone.join(), phone.send(), phone.send()) == (200, 200, 429)


def test_the_certificate_lasts_until_it_lacks_an_address_or_is_damaged(tmp_path):
    def made_for(address):
        ensure_certificate(tmp_path / "phones.pem", [address])
        return (tmp_path / "phones.pem").read_bytes()

    home, same, club, back = map(made_for, ["192.0.2.1", "192.0.2.1", "192.0.2.2", "192.0.2.1"])
    assert home == same != club == back
    (tmp_path / "phones.pem").write_bytes(club[:300])
    assert b"END CERTIFICATE" in made_for("192.0.2.1")
