"""Serves the dashboard on loopback always, and on the laptop's own addresses while phones are let in."""

from threading import Lock

from flask import Flask

from webui.access import Access
from webui.addresses import own_addresses
from webui.camera_server import CameraServer
from webui.listeners import LOOPBACK, NO_NETWORK, HttpListener, bind
from webui.requests import Refused


class Server:
    """The dashboard's listeners. It takes the port when it is made, so that one in use is known at once."""

    def __init__(self, port: int, access: Access) -> None:
        self.access = access
        self._socket = bind(LOOPBACK, port)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{LOOPBACK}:{self.port}"
        self._laptop: HttpListener | None = None
        self._lan: HttpListener | None = None
        self.cameras: CameraServer | None = None  # closed with this one
        self._lock = Lock()

    def start(self, app: Flask) -> None:
        self._app = app
        self._laptop = HttpListener(app, [self._socket])

    @property
    def lan_urls(self) -> list[str]:
        return [f"http://{address}:{self.port}" for address in self.access.lan_addresses]

    def open_lan(self) -> None:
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
            self.access.lan_addresses = tuple(bound.getsockname()[0] for bound in sockets)
            self._lan = HttpListener(self._app, sockets)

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
