"""HTTPS in front of a plain listener on loopback. Waitress has no TLS of its own."""

import asyncio
import socket
import ssl
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from threading import Thread

from webui.listeners import IDLE_CONNECTION_S, LOOPBACK

CHUNK_BYTES = 2**16
MOST_CONNECTIONS = 100  # a phone opens two or three


class TlsFront:
    """Decrypts what comes to `sockets` and relays it to `inner_port`, in one thread that no stalled client can hold.

    `certificate` is a PEM file with the key in it.
    """

    def __init__(self, sockets: Iterable[socket.socket], certificate: Path, inner_port: int) -> None:
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(certificate)
        self._sockets, self._inner_port = list(sockets), inner_port
        self._clients: set[asyncio.StreamWriter] = set()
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
        for client in self._clients:
            client.transport.abort()

    async def _relay(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        with closing(to_client), suppress(OSError, asyncio.CancelledError):
            if len(self._clients) >= MOST_CONNECTIONS:
                return
            self._clients.add(to_client)
            try:
                from_app, to_app = await asyncio.open_connection(LOOPBACK, self._inner_port)
                await asyncio.gather(_copy(from_client, to_app), _copy(from_app, to_client))
            finally:
                self._clients.remove(to_client)


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    """Copies until either end closes, and then closes `target`, which ends the copy in the other direction."""
    with closing(target), suppress(OSError):
        while chunk := await source.read(CHUNK_BYTES):
            target.write(chunk)
            await target.drain()
