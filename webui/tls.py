"""HTTPS in front of a plain listener on loopback. Waitress has no TLS of its own."""

import asyncio
import socket
import ssl
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from threading import Thread
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from webui.certificate import ensure_certificate
from webui.listeners import IDLE_CONNECTION_S, LOOPBACK, HttpListener, bind

CHUNK_BYTES = 2**16
MOST_CONNECTIONS = 100  # a phone that films opens two or three, and one that keeps score up to six
UNKNOWN_CLIENT = "0.0.0.0"  # one that has hung up already


class HttpsListener:
    """Serves `app` over HTTPS, at `port` of each address, until it is closed."""

    def __init__(
        self, app: WSGIApplication, addresses: Sequence[str], port: int, certificate: Path, most_body_bytes: int
    ) -> None:
        def with_real_client(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            # The relay connects from loopback, which the app would take for the laptop itself.
            client = front.clients.get(int(environ["REMOTE_PORT"]), UNKNOWN_CLIENT)
            return app(environ | {"REMOTE_ADDR": client, "REMOTE_HOST": client}, start_response)

        ensure_certificate(certificate, addresses)
        with ExitStack() as opening:
            inner = opening.enter_context(bind(LOOPBACK, 0))
            sockets = [opening.enter_context(bind(address, port)) for address in addresses]
            front = opening.enter_context(closing(TlsFront(sockets, certificate, inner.getsockname()[1])))
            opening.enter_context(closing(HttpListener(with_real_client, [inner], most_body_bytes, scheme="https")))
            self._running = opening.pop_all()

    def close(self) -> None:
        self._running.close()


class TlsFront:
    """Decrypts what comes to `sockets` and relays it to `inner_port`, in one thread that no stalled client can hold.

    `certificate` is a PEM file with the key in it.
    """

    def __init__(self, sockets: Iterable[socket.socket], certificate: Path, inner_port: int) -> None:
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(certificate)
        self._sockets, self._inner_port = list(sockets), inner_port
        self.clients: dict[int, str] = {}  # each one's address, by the port from which it is relayed
        self._writers: set[asyncio.StreamWriter] = set()
        self._loop, self._closed = asyncio.SelectorEventLoop(), asyncio.Event()
        self._thread = Thread(target=self._run, name="https", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closed.set)
        self._thread.join()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        servers = [
            await asyncio.start_server(
                self._relay, sock=each, ssl=self._context, ssl_handshake_timeout=IDLE_CONNECTION_S
            )
            for each in self._sockets
        ]
        await self._closed.wait()
        for server in servers:
            server.close()
        for client in self._writers:
            client.transport.abort()

    async def _relay(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        with closing(to_client), suppress(OSError, asyncio.CancelledError):
            if len(self._writers) >= MOST_CONNECTIONS:
                return
            self._writers.add(to_client)
            relay_port = 0
            try:
                from_app, to_app = await asyncio.open_connection(LOOPBACK, self._inner_port)
                relay_port = to_app.get_extra_info("sockname")[1]
                self.clients[relay_port] = to_client.get_extra_info("peername", (UNKNOWN_CLIENT,))[0]
                await asyncio.gather(_copy(from_client, to_app), _copy(from_app, to_client))
            finally:
                self.clients.pop(relay_port, None)
                self._writers.remove(to_client)


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    """Copies until either end closes, and then closes `target`, which ends the copy in the other direction."""
    with closing(target), suppress(OSError):
        while chunk := await source.read(CHUNK_BYTES):
            target.write(chunk)
            await target.drain()
