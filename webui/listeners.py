"""Serves a Flask app on some sockets, in threads of its own."""

import errno
import json
import logging
import os
import socket
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from threading import Thread
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask
from waitress.trigger import trigger
from waitress.utilities import RequestEntityTooLarge
from werkzeug.http import parse_content_range_header

from webui.requests import MOST_BODY_BYTES, Refused

LOOPBACK = "127.0.0.1"
THREADS = 8  # waitress reads and writes for slow clients itself, so a thread is held only while a route runs
MOST_CONNECTIONS = 450  # thirty browsers open 180; Windows can watch 512 sockets
MOST_OPEN_FILES = 4096  # every listener's connections, and a file for each that is a download
IDLE_CONNECTION_S = 20
NO_NETWORK = "This laptop is on no network. Join the Wi-Fi that the phones use."


def bind(address: str, port: int) -> socket.socket:
    try:
        return socket.create_server((address, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"can't be opened ({os.strerror(error.errno or 0)})"
        raise Refused(f"Port {port} {cause}. Choose another with --port.", 409) from None


def is_free(addresses: Sequence[str], port: int) -> bool:
    with suppress(Refused, OverflowError):
        for address in addresses:
            bind(address, port).close()
        return True
    return False


def port_near(usual: int, addresses: Sequence[str]) -> int:
    """The usual port if it is free, so that a phone's page finds the laptop again after a restart."""
    if is_free(addresses, usual):
        return usual
    with bind(addresses[0], 0) as any_free:
        return any_free.getsockname()[1]


class HttpListener:
    """Serves `app` until it is closed. `scheme` is "https" where a `TlsFront` stands before the sockets."""

    def __init__(
        self,
        app: WSGIApplication,
        sockets: Iterable[socket.socket],
        most_body_bytes: int = MOST_BODY_BYTES,
        scheme: str = "http",
    ) -> None:
        _allow_open_files()
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page's first burst of requests is no fault
        self._channels: dict[int, Any] = {}
        self._server = create_server(
            _ranges_as_files(app),
            self._channels,
            sockets=list(sockets),
            threads=THREADS,
            connection_limit=MOST_CONNECTIONS,
            channel_timeout=IDLE_CONNECTION_S,
            cleanup_interval=IDLE_CONNECTION_S // 4,
            max_request_body_size=most_body_bytes + 1,
            url_scheme=scheme,
            asyncore_use_poll=True,
            log_socket_errors=False,
            ident="flickref",
        )
        for each in self._channels.values():
            if isinstance(each, BaseWSGIServer):
                each.channel_class = _Channel
        self._wake = trigger(self._channels)
        self._thread = Thread(target=self._server.run, name="server", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.task_dispatcher.shutdown(timeout=1)
        # Only the loop's own thread may close its sockets; it ends when none is left.
        self._wake.pull_trigger(lambda: wasyncore.close_all(self._channels))
        self._thread.join()


def _allow_open_files() -> None:
    """macOS starts a process with a limit of 256 open files, which a room's browsers would use up."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, MOST_OPEN_FILES)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _ranges_as_files(app: WSGIApplication) -> WSGIApplication:
    """Waitress sends a file without holding a thread. Flask hides a part of one in an iterator, so unwrap it."""

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        wrap, files, ranges = environ["wsgi.file_wrapper"], [], []

        def wrap_file(*arguments: object) -> object:
            files.append(wrap(*arguments))
            return files[-1]

        def start(status: str, headers: list[tuple[str, str]], *fault: Any) -> Any:  # noqa: ANN401
            if status.startswith("206") and (part := parse_content_range_header(dict(headers).get("Content-Range"))):
                ranges.append(part)
            return start_response(status, headers, *fault)

        body = app(environ | {"wsgi.file_wrapper": wrap_file}, start)
        if not (files and ranges and environ["REQUEST_METHOD"] == "GET"):
            return body
        files[-1].seek(ranges[0].start)  # waitress stops at the Content-Length
        return files[-1]

    return serve


class _JsonError(ErrorTask):
    """What waitress refuses before the app sees it is answered as the app would."""

    def execute(self) -> None:
        error = self.request.error
        too_large = f"That is too large. A file can have {self.channel.adj.max_request_body_size // 2**20} MiB at most."
        body = json.dumps({"error": too_large if isinstance(error, RequestEntityTooLarge) else error.body}).encode()
        self.status, self.content_length = f"{error.code} {error.reason}", len(body)
        self.response_headers.append(("Content-Type", "application/json"))
        self.set_close_on_finish()
        self.write(body)


class _Channel(HTTPChannel):
    error_task_class = _JsonError
