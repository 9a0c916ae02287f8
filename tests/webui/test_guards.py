import http.client
import json
import socket
import ssl
from contextlib import ExitStack, closing

import pytest
from flask import Blueprint, request, send_file

from webui import access as access_module
from webui import server as server_module
from webui.access import COOKIE, FREE_GUESSES, Access, laptop_only, scorer_only
from webui.app import create_app
from webui.listeners import MOST_CONNECTIONS, THREADS, is_free, port_near
from webui.requests import MOST_BODY_BYTES, MOST_FORM_BYTES, Refused, field
from webui.server import Server
from webui.tls import HttpsListener

PHONE = {"REMOTE_ADDR": "192.0.2.7"}


def small_app(access):
    routes = Blueprint("routes", __name__)
    routes.add_url_rule("/score", "score", lambda: {})
    routes.add_url_rule("/camera", "camera", scorer_only(lambda: {}))
    routes.add_url_rule("/code", "code", laptop_only(lambda: {}))
    routes.add_url_rule("/change", "change", lambda: {"name": field("name", str)}, methods=["POST"])
    return create_app([routes], access)


@pytest.fixture
def access():
    return Access()


@pytest.fixture
def laptop(access):
    return small_app(access).test_client()


@pytest.fixture
def phone(laptop):
    laptop.environ_base.update(PHONE)
    laptop.application.config["PREFERRED_URL_SCHEME"] = "https"
    return laptop


@pytest.fixture
def server(access):
    running = Server(0, access)
    running.start(small_app(access))
    yield running
    running.close()


def statuses(client):
    replies = [client.get(path) for path in ("/score", "/camera", "/code")]
    return [reply.status_code for reply in (*replies, client.post("/change", json={"name": "x"}))]


def status_at(address, port, method="GET", path="/score", headers=None):
    connection = http.client.HTTPConnection(address, port, timeout=5)
    try:
        connection.request(method, path, headers=headers or {})
        return connection.getresponse().status
    finally:
        connection.close()


def test_the_laptop_may_do_everything(laptop):
    assert statuses(laptop) == [200, 200, 200, 200]


def test_a_phone_only_watches_until_it_gives_the_code(phone, access):
    assert statuses(phone) == [200, 401, 403, 401]
    assert phone.post("/scorer", data={"code": f"{access.code[:3]} {access.code[3:]}"}).status_code == 200
    assert statuses(phone) == [200, 200, 403, 200]
    access.renew_code()
    assert statuses(phone) == [200, 401, 403, 401]


def test_the_code_and_its_cookie_are_worth_nothing_unencrypted(phone, access):
    assert phone.post("http://localhost/scorer", data={"code": access.code}).status_code == 403
    assert "; Secure" in phone.post("/scorer", data={"code": access.code}).headers["Set-Cookie"]
    cookie = phone.get_cookie(COOKIE)
    phone.set_cookie(COOKIE, cookie.value, secure=False)
    assert [phone.get(f"{scheme}://localhost/camera").status_code for scheme in ("https", "http")] == [200, 401]


@pytest.mark.parametrize(("back", "to"), [("/boards/1?x=1", "/boards/1?x=1"), ("//elsewhere.example", None)])
def test_the_code_leads_back_only_to_a_page_of_ours(phone, access, back, to):
    assert phone.post("/scorer", data={"code": access.code, "back": back}).json["to"] == to


def test_wrong_guesses_are_slowed_even_if_the_next_is_right(phone, access):
    assert {phone.post("/scorer", data={"code": "é"}).status_code for _ in range(FREE_GUESSES)} == {403}
    assert phone.post("/scorer", data={"code": access.code}).status_code == 429


@pytest.mark.parametrize("origin", ["http://elsewhere.example", "http://localhost:1", "null"])
def test_another_page_cannot_drive_it(laptop, origin):
    assert laptop.post("/change", json={"name": "x"}, headers={"Origin": origin}).status_code == 403
    assert laptop.post("/change", json={"name": "x"}, headers={"Origin": "http://localhost"}).status_code == 200


def test_a_name_that_is_not_ours_gets_nothing(laptop):
    assert laptop.get("/score", headers={"Host": "localhost.elsewhere.example"}).status_code == 403


def test_a_flood_is_refused_for_that_address_alone(monkeypatch):
    monkeypatch.setattr(access_module, "REQUESTS_PER_S", 3)
    client = small_app(Access()).test_client()
    assert 429 in [client.get("/score", environ_overrides=PHONE).status_code for _ in range(30)]
    assert client.get("/score").status_code == 200


@pytest.mark.parametrize(
    "sent", [b"", b"[]", b"\xff", b'{"name": 1}', b'{"name": "\\ud800"}', b'{"name": "", "x": 1e999}', b"[" * 99999]
)
def test_a_malformed_body_gets_a_sentence(laptop, sent):
    reply = laptop.post("/change", data=sent)
    assert reply.status_code == 400
    assert reply.json["error"].startswith("The request")


def test_oversize_json_is_refused(laptop):
    assert laptop.post("/change", json={"name": "x" * MOST_FORM_BYTES}).status_code == 413


def test_an_oversize_upload_is_refused_before_it_is_sent(server):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=5)) as connection:
        connection.request("POST", "/change", headers={"Content-Length": str(MOST_BODY_BYTES + 1)})
        reply = connection.getresponse()
        assert (reply.status, "64 MiB" in json.load(reply)["error"]) == (413, True)


def test_paused_video_downloads_starve_nobody_and_go_on_from_the_right_place(access, tmp_path):
    with (tmp_path / "video").open("wb") as video:
        video.write(b"0123456789")
        video.truncate(2**30)
    app = small_app(access)
    app.add_url_rule("/video", "video", lambda: send_file(tmp_path / "video", "video/mp4"))
    with closing(Server(0, access)) as server, ExitStack() as paused:
        server.start(app)

        def download(part):
            connection = paused.enter_context(closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=5)))
            connection.request("GET", "/video", headers={"Range": f"bytes={part}"})
            return paused.enter_context(connection.getresponse())

        downloads = [download("4-") for _ in range(3 * THREADS)]
        assert status_at("127.0.0.1", server.port) == 200
        assert {reply.read(3) for reply in downloads} == {b"456"}
        assert download("2-5").read() == b"2345"


def test_a_port_in_use_is_named(server):
    with pytest.raises(Refused, match=f"Port {server.port} is in use"):
        Server(server.port, Access())


def test_stalled_and_abandoned_pages_starve_nobody(server):
    stalled = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(180)]
    for connection in stalled:
        connection.sendall(b"POST /change HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
    assert status_at("127.0.0.1", server.port) == 200
    for connection in stalled:
        connection.close()


def test_a_low_limit_on_open_files_is_raised_to_fit_the_connections(access):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))  # as on macOS
    try:
        with closing(Server(0, access)) as server:
            server.start(small_app(access))
            assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 2 * MOST_CONNECTIONS
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


def test_the_lan_is_reachable_only_while_it_is_open(server, monkeypatch, tmp_path):
    monkeypatch.setattr(server_module, "own_addresses", lambda: ["127.0.0.2"])  # loopback too, and so safe to open
    try:
        server.open_lan(tmp_path / "phones.pem")
    except Refused:
        pytest.skip("this system has one loopback address")
    assert server.lan_urls == [f"http://127.0.0.2:{server.port}"]
    assert status_at("127.0.0.2", server.port) == 200
    server.close_lan()
    for port in (server.port, server.access.secure_port):
        with pytest.raises(ConnectionRefusedError):
            status_at("127.0.0.2", port)
    assert status_at("127.0.0.1", server.port) == 200


def test_https_tells_the_app_who_really_asks(tmp_path):
    app = small_app(Access())
    app.add_url_rule("/who", "who", lambda: f"{request.scheme} {request.remote_addr}")
    port, certificate = port_near(99999, ["127.0.0.1"]), tmp_path / "phones.pem"
    if not is_free(["127.0.0.2"], 0):
        pytest.skip("this system has one loopback address")
    with closing(HttpsListener(app, ["127.0.0.1"], port, certificate, MOST_BODY_BYTES)):
        context = ssl.create_default_context()
        context.load_verify_locations(certificate)
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        with closing(
            http.client.HTTPSConnection("127.0.0.1", port, source_address=("127.0.0.2", 0), context=context)
        ) as phone:
            phone.request("GET", "/who")
            assert phone.getresponse().read() == b"https 127.0.0.2"


def test_a_laptop_on_no_network_says_so(server, monkeypatch, tmp_path):
    monkeypatch.setattr(server_module, "own_addresses", list)
    with pytest.raises(Refused, match="on no network"):
        server.open_lan(tmp_path / "phones.pem")
