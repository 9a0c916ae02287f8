"""Where phones that serve as cameras connect: two ports of their own, which give nothing of the dashboard."""

import logging
import socket
import ssl
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from threading import Lock, Thread

from cheroot import wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter
from flask import Flask

from webui.camera_app import MOST_UPLOAD_BYTES, PhoneCameras, create_camera_app
from webui.listeners import NO_NETWORK, HttpListener, bind, own_addresses
from webui.requests import Refused

THREADS = 24  # one for each phone, and some for uploads that the Wi-Fi has cut off
IDLE_CONNECTION_S = 8
STOPPING_S = 1

log = logging.getLogger(__name__)


class CameraServer:
    """A plain page explains the browser's warning, and leads to the HTTPS one. Neither listens until `open`."""

    def __init__(self, phones: PhoneCameras, certificate: Path, dashboard_port: int) -> None:
        self.urls: list[str] = []  # of the plain page, while it is open
        self._phones, self._certificate = phones, certificate
        self._ports = dashboard_port + 1, dashboard_port + 2
        self._addresses: list[str] = []
        self._running, self._lock = ExitStack(), Lock()

    def open(self) -> None:
        """Asked again, it follows the laptop to another network."""
        from webui.certificate import ensure_certificate  # its library is slow to load, and most starts need none

        with self._lock:
            addresses = [address for address in own_addresses() if _is_free([address], 0)]
            if addresses and addresses == self._addresses:
                return
            self._stop()
            if not addresses:
                raise Refused(NO_NETWORK, 409)
            plain_port, secure_port = (_port_near(port, addresses) for port in self._ports)
            app = create_camera_app(self._phones, secure_port)
            try:
                ensure_certificate(self._certificate, addresses)
                for address in addresses:
                    self._running.callback(_serve_securely(app, address, secure_port, self._certificate))
            except OSError as error:
                self._stop()
                raise Refused(f"The laptop could not get ready for phones ({error.strerror or error}).", 409) from None
            self._running.enter_context(closing(HttpListener(app, [bind(each, plain_port) for each in addresses])))
            self._addresses, self.urls = addresses, [f"http://{address}:{plain_port}/" for address in addresses]

    def resume(self) -> None:
        """If flickref stopped while phones were filming a match, let them carry on."""
        if self._phones.resume():
            with suppress(Refused):  # their boards say that no picture comes
                self.open()

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _stop(self) -> None:
        self._addresses, self.urls = [], []
        self._running.close()


def _is_free(addresses: Sequence[str], port: int) -> bool:
    with suppress(Refused, OverflowError):
        for address in addresses:
            bind(address, port).close()
        return True
    return False


def _port_near(usual: int, addresses: Sequence[str]) -> int:
    """The usual port if it is free, so that a phone's page finds the laptop again after a restart."""
    if _is_free(addresses, usual):
        return usual
    with bind(addresses[0], 0) as any_free:
        return any_free.getsockname()[1]


def _serve_securely(app: Flask, address: str, port: int, certificate: Path) -> Callable[[], None]:
    """Waitress has no TLS, so this is cheroot. Returns the way to stop it."""
    secure = _QuietServer(
        (address, port), app, THREADS, "flickref", timeout=IDLE_CONNECTION_S, shutdown_timeout=STOPPING_S
    )
    secure.ssl_adapter = _LateHandshake(str(certificate), str(certificate))
    secure.max_request_body_size, secure.max_request_header_size = 2 * MOST_UPLOAD_BYTES, 2**14
    secure.keep_alive_conn_limit = 4 * THREADS
    secure.prepare()
    Thread(target=secure.serve, name="phones", daemon=True).start()
    return secure.stop


class _QuietServer(wsgi.Server):
    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """Each phone breaks off one handshake to show its warning, and that is no news for the terminal."""
        log.debug(msg, exc_info=traceback)


class _LateHandshake(BuiltinSSLAdapter):
    """cheroot shakes hands in the thread that all connections pass, where one stalled phone would stop the rest."""

    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        secured = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return secured, {"wsgi.url_scheme": "https", "HTTPS": "on"}
