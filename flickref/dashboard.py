"""Wires the store, the boards and the pages together, and serves them."""

import gc
import logging
import platform
import signal
import sys
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from threading import Event, Thread

from flask import Flask

from flickref import log_file
from flickref.live.awake import stay_awake
from flickref.live.manager import BoardManager
from flickref.live.phones import PhonePairings
from flickref.live.recorder import MatchDefaults
from flickref.matches.long_jobs import catching_up
from flickref.matches.photos import Busy
from flickref.services import Services
from flickref.store import NoSuchMatch, Store, StoreError
from vision.sources.cameras import listing_trouble
from webui import USUAL_PORT
from webui.access import Access
from webui.app import create_app
from webui.camera_server import CameraServer
from webui.pages import add_pages
from webui.requests import Refused
from webui.routes import phones
from webui.server import Server

ANY_PORT = 0
OBJECTS_BETWEEN_COLLECTIONS = 20_000
CERTIFICATE = "phones.pem"
RUNNING_AT = "dashboard"  # a setting in the store: the address of the flickref that has claimed it

_log = logging.getLogger(__name__)


def build_app(services: Services, manager: BoardManager, server: Server) -> Flask:
    pairings = PhonePairings(services.store, manager)
    server.cameras = CameraServer(pairings, services.store.folder / CERTIFICATE, server.port)
    phone_routes = phones.blueprint(server, server.cameras, pairings)
    app = create_app([phone_routes], server.access, {NoSuchMatch: 404, Busy: 429, StoreError: 507})
    add_pages(app, services, manager)
    app.extensions["server"] = server
    return app


def serve(
    store: Store,
    say: Callable[[str], None],
    sources: Sequence[str] | None = None,
    defaults: MatchDefaults = MatchDefaults(),  # noqa: B008
    port: int | None = None,
    page: str | None = "/",
    lan: bool = False,
) -> None:
    """Serve until Ctrl-C, opening `page` in the browser. `say` tells the person at the terminal.

    If `sources` is None there are no boards; if it is empty, one for each camera that shows a board.
    """
    if page and sources == [] and _show_running(store, say):
        return
    log_file.start(store.folder)
    collect_garbage_seldom()
    with (
        closing(_server(port)) as server,
        catching_up(store),
        closing(BoardManager(store, defaults)) as manager,
        closing(Services(store, manager)) as services,
        suppress(KeyboardInterrupt),
    ):
        _log.info("The dashboard starts, on %s with Python %s", sys.platform, platform.python_version())
        stop = Event()
        signal.signal(signal.SIGTERM, lambda *_: stop.set())
        if sources is not None:
            store.claim()
            with suppress(StoreError):  # a full disk is reported where it matters
                store.remember(RUNNING_AT, server.url)
            manager.open(sources)
        server.start(build_app(services, manager, server))
        if sources is not None and server.cameras:
            server.cameras.resume()
        say(f"The dashboard is at {server.url}{page or '/'}  (Ctrl-C stops it)")
        if sources == [] and not manager.cameras():
            say(listing_trouble() or "No webcam is connected. Plug one in, or use a phone as the camera.")
        if lan:
            say(_let_phones_in(server, store.folder / CERTIFICATE))
        if page:  # some browsers don't return until they are closed
            Thread(target=webbrowser.open, args=(server.url + page,), daemon=True).start()
        stay_awake(manager, stop)


def collect_garbage_seldom() -> None:
    """A replay makes many short-lived objects. At Python's usual pace, every other one sets off a full collection."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


def _show_running(store: Store, say: Callable[[str], None]) -> bool:
    """Opens the dashboard of a flickref that already uses this store, and says whether there was one."""
    try:
        store.claim()
    except StoreError:
        if not (url := store.recall(RUNNING_AT)):
            raise
        say(f"flickref is running already, at {url}")
        webbrowser.open(url)
        return True
    return False


def _let_phones_in(server: Server, certificate: Path) -> str:
    try:
        server.open_lan(certificate)
    except Refused as refusal:  # the night can go on without them
        return f"{refusal} Then open the dashboard to them under Phones."
    return f"Phones can open {' or '.join(server.lan_urls)}  The scorer's code is {server.access.code}."


def _server(port: int | None) -> Server:
    if port is None:
        with suppress(Refused):
            return Server(USUAL_PORT, Access())
    return Server(port or ANY_PORT, Access())
