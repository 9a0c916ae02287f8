"""Serves the dashboard on loopback always, and on the laptop's own addresses while phones are let in."""

from contextlib import ExitStack, closing
from pathlib import Path
from threading import Lock

from flask import Flask

from webui.access import Access
from webui.addresses import own_addresses
from webui.camera_server import CameraServer
from webui.listeners import LOOPBACK, NO_NETWORK, HttpListener, bind, port_near
from webui.requests import MOST_BODY_BYTES, Refused

SECURE_PORT_OFFSET = 3  # the two ports between are the camera phones'


class Server:
    """The dashboard's listeners. It takes the port when it is made, so that one in use is known at once."""

    def __init__(self, port: int, access: Access) -> None:
        self.access = access
        self._socket = bind(LOOPBACK, port)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{LOOPBACK}:{self.port}"
        self._laptop: HttpListener | None = None
        self._lan: ExitStack | None = None
        self.cameras: CameraServer | None = None  # closed with this one
        self._lock = Lock()

    def start(self, app: Flask) -> None:
        self._app = app
        self._laptop = HttpListener(app, [self._socket])

    @property
    def lan_urls(self) -> list[str]:
        return [f"http://{address}:{self.port}" for address in self.access.lan_addresses]

    def open_lan(self, certificate: Path) -> None:
        """Scores and boards' cards are served plain, so that watching needs no warning. Scorers get HTTPS."""
        from webui.tls import HttpsListener  # slow to load, and most starts don't need it

        with self._lock:
            if self._lan:
                return
            sockets, failure = [], Refused(NO_NETWORK, 409)
            for address in own_addresses():
                try:
                    sockets.append(bind(address, self.port))
                except Refused as refusal:  # an adapter that is down still lists its address
                    failure = refusal
            if not sockets:
                raise failure
            addresses = tuple(bound.getsockname()[0] for bound in sockets)
            with ExitStack() as opening:
                opening.enter_context(closing(HttpListener(self._app, sockets)))
                port = port_near(self.port + SECURE_PORT_OFFSET, addresses)
                try:
                    opening.enter_context(
                        closing(HttpsListener(self._app, addresses, port, certificate, MOST_BODY_BYTES))
                    )
                except OSError as error:
                    raise Refused(
                        f"The laptop could not get ready for phones ({error.strerror or error}).", 409
                    ) from None
                self.access.lan_addresses, self.access.secure_port, self._lan = addresses, port, opening.pop_all()

    def close_lan(self) -> None:
        with self._lock:
            if self._lan:
                self._lan.close()
                self._lan, self.access.lan_addresses = None, ()
                self.access.renew_code()

    def close(self) -> None:
        self.close_lan()
        if self.cameras:
            self.cameras.close()
        if self._laptop:
            self._laptop.close()
        self._socket.close()
