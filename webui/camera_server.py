"""Where phones that serve as cameras connect: two ports of their own, which give nothing of the dashboard."""

from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from threading import Lock

from flask import Flask

from webui.addresses import own_addresses
from webui.camera_app import MOST_UPLOAD_BYTES, PhoneCameras, create_camera_app
from webui.listeners import NO_NETWORK, HttpListener, bind, is_free, port_near
from webui.requests import Refused


class CameraServer:
    """Serves phones a plain page that explains the browser's warning, and the HTTPS one. Neither until `open`."""

    def __init__(self, phones: PhoneCameras, certificate: Path, dashboard_port: int) -> None:
        self.urls: list[str] = []  # of the plain page, while it is open
        self._phones, self.certificate = phones, certificate
        self._ports = dashboard_port + 1, dashboard_port + 2
        self._addresses: list[str] = []
        self._running, self._lock = ExitStack(), Lock()

    def open(self) -> None:
        """Starts to listen. A later call moves to the laptop's new addresses, if it has joined another network."""
        with self._lock:
            addresses = [address for address in own_addresses() if is_free([address], 0)]
            if addresses and addresses == self._addresses:
                return
            self._stop()
            if not addresses:
                raise Refused(NO_NETWORK, 409)
            plain_port, secure_port = (port_near(port, addresses) for port in self._ports)
            app = create_camera_app(self._phones, secure_port)
            try:
                self._serve_securely(app, addresses, secure_port)
            except OSError as error:
                self._stop()
                raise Refused(f"The laptop could not get ready for phones ({error.strerror or error}).", 409) from None
            plain = HttpListener(app, [bind(each, plain_port) for each in addresses], MOST_UPLOAD_BYTES)
            self._running.enter_context(closing(plain))
            self._addresses, self.urls = addresses, [f"http://{address}:{plain_port}/" for address in addresses]

    def resume(self) -> None:
        """If flickref stopped while phones were filming, let them carry on."""
        if self._phones.resume():
            with suppress(Refused):  # their boards say that no picture comes
                self.open()

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _serve_securely(self, app: Flask, addresses: Sequence[str], port: int) -> None:
        from webui.tls import HttpsListener  # slow to load, and most starts don't need it

        listener = HttpsListener(app, addresses, port, self.certificate, MOST_UPLOAD_BYTES)
        self._running.enter_context(closing(listener))

    def _stop(self) -> None:
        self._addresses, self.urls = [], []
        self._running.close()
