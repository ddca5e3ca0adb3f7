"""Starting and stopping the server."""

import errno
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from scholargraph.errors import ScholarGraphError
from scholargraph.server.app import make_app
from scholargraph.server.options import MAX_HEAD_BYTES, Options
from scholargraph.server.relay import relays
from scholargraph.server.site import Site
from scholargraph.store.generations import StoreFolder

_GRACE_SECONDS = 3
_HEAD_SECONDS = 30


class _BoundedHead(HttpToolsProtocol):
    """httptools is three times as fast as h11, but would wait for a request's head for ever, at any size."""

    _head_bytes: int | None = 0

    def connection_made(self, transport: object) -> None:
        super().connection_made(transport)  # type: ignore[arg-type]
        self._patience = self.loop.call_later(_HEAD_SECONDS, self.transport.close)

    def connection_lost(self, error: Exception | None) -> None:
        self._patience.cancel()
        super().connection_lost(error)

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            end = data.find(b"\r\n\r\n")
            self._head_bytes += len(data) if end < 0 else end
            if self._head_bytes > MAX_HEAD_BYTES:
                self._refuse()
                return
        super().data_received(data)
        if self._head_bytes and self._patience.cancelled():
            self._patience = self.loop.call_later(_HEAD_SECONDS, self.transport.close)

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        self._patience.cancel()
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def _refuse(self) -> None:
        body = (
            f"The address and headers may have up to {MAX_HEAD_BYTES:,} bytes. Send a long query by POST.\n"
        )
        head = (
            "HTTP/1.1 414 URI Too Long\r\ncontent-type: text/plain\r\ncontent-length: "
            f"{len(body)}\r\nconnection: close"
        )
        self.transport.write(f"{head}\r\n\r\n{body}".encode())
        self.transport.close()


@contextmanager
def listening(host: str, port: int) -> Iterator[socket.socket]:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, OverflowError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise ScholarGraphError(
                f"Port {port} is already in use on {host}. Stop what uses it, or choose another with --port."
            ) from error
        raise ScholarGraphError(
            f"Cannot listen on {host}, port {port} ({error}). Check --host and --port."
        ) from error
    with listener:
        yield listener


def serve(folder: StoreFolder, listener: socket.socket, options: Options) -> None:
    host, port = listener.getsockname()[:2]
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"

    def announce() -> None:
        print(
            f"Serving {address} with SPARQL at {address}sparql. Ctrl-C stops it.", file=sys.stderr, flush=True
        )

    with relays(options.allow_service, options.timeout) as services:
        config = uvicorn.Config(
            make_app(Site(folder, options, services), announce),
            http=_BoundedHead,
            ws="none",
            lifespan="on",
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        with _signals_absorbed():
            uvicorn.Server(config).run([listener])


@contextmanager
def _signals_absorbed() -> Iterator[None]:
    """uvicorn raises the signal again once it has shut down, so a clean stop would look like a crash."""
    is_main = threading.current_thread() is threading.main_thread()
    usual = {one: signal.signal(one, lambda *_: None) for one in (signal.SIGINT, signal.SIGTERM) if is_main}
    try:
        yield
    finally:
        for one, handler in usual.items():
            signal.signal(one, handler)
