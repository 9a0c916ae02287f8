"""Serves the app through waitress: on loopback always, and on the laptop's own addresses while phones are let in."""

import errno
import logging
import os
import socket
from collections.abc import Iterable
from ipaddress import ip_address
from threading import Lock, Thread
from typing import Any

import ifaddr
from flask import Flask
from waitress import wasyncore
from waitress.server import create_server
from waitress.trigger import trigger

from webui.access import Access
from webui.requests import MOST_BODY_BYTES, Refused

LOOPBACK = "127.0.0.1"
THREADS = 8  # waitress reads and writes for slow clients itself, so a thread is held only while a route runs
MOST_CONNECTIONS = 450  # thirty browsers open 180; Windows can watch 512 sockets
IDLE_CONNECTION_S = 20


class Server:
    """Takes the port when it is made, so that a port in use is known before anything else starts."""

    def __init__(self, port: int, access: Access) -> None:
        self.access = access
        self._socket = _bind(LOOPBACK, port)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{LOOPBACK}:{self.port}"
        self._laptop: _Listener | None = None
        self._room: _Listener | None = None
        self._lock = Lock()

    def start(self, app: Flask) -> None:
        self._app = app
        self._laptop = _Listener(app, [self._socket])

    @property
    def room_urls(self) -> list[str]:
        return [f"http://{address}:{self.port}" for address in self.access.room_addresses]

    def open_room(self) -> None:
        with self._lock:
            if self._room:
                return
            sockets, failure = [], Refused("This laptop is on no network. Join the Wi-Fi that the phones use.", 409)
            for address in own_addresses():
                try:
                    sockets.append(_bind(address, self.port))
                except Refused as refusal:  # an adapter that is down still lists its address
                    failure = refusal
            if not sockets:
                raise failure
            self.access.room_addresses = tuple(bound.getsockname()[0] for bound in sockets)
            self._room = _Listener(self._app, sockets)

    def close_room(self) -> None:
        with self._lock:
            if self._room:
                self._room.close()
                self._room, self.access.room_addresses = None, ()
                self.access.renew_code()

    def close(self) -> None:
        self.close_room()
        if self._laptop:
            self._laptop.close()
        self._socket.close()


def own_addresses() -> list[str]:
    """The laptop's IPv4 addresses, read from its interfaces. Those of a home or club network come first."""
    listed = {ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)}
    usable = [text for text in listed if not ip_address(text).is_loopback and not ip_address(text).is_link_local]
    return sorted(usable, key=lambda text: (not text.startswith("192.168."), not text.startswith("10."), text))


class _Listener:
    def __init__(self, app: Flask, sockets: Iterable[socket.socket]) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page's first burst of requests is no fault
        self._channels: dict[int, Any] = {}
        self._server = create_server(
            app,
            self._channels,
            sockets=list(sockets),
            threads=THREADS,
            connection_limit=MOST_CONNECTIONS,
            channel_timeout=IDLE_CONNECTION_S,
            cleanup_interval=IDLE_CONNECTION_S // 4,
            max_request_body_size=MOST_BODY_BYTES,
            asyncore_use_poll=True,
            log_socket_errors=False,
            ident="flickref",
        )
        self._wake = trigger(self._channels)
        self._thread = Thread(target=self._server.run, name="server", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.task_dispatcher.shutdown(timeout=1)
        # Only the loop's own thread may close its sockets; it ends when none is left.
        self._wake.pull_trigger(lambda: wasyncore.close_all(self._channels))
        self._thread.join()


def _bind(address: str, port: int) -> socket.socket:
    try:
        return socket.create_server((address, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"can't be opened ({os.strerror(error.errno or 0)})"
        raise Refused(f"Port {port} {cause}. Choose another with --port.", 409) from None
