"""Starting and stopping the server."""

import errno
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from scholargraph.errors import ScholarGraphError
from scholargraph.queries.catalogue import Catalogue
from scholargraph.server.app import make_app
from scholargraph.server.connection import Connection
from scholargraph.server.options import Options
from scholargraph.server.relay import relays
from scholargraph.server.site import Site
from scholargraph.store.generations import StoreFolder

_GRACE_SECONDS = 3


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


def serve(folder: StoreFolder, listener: socket.socket, options: Options, catalogue: Catalogue) -> None:
    host, port = listener.getsockname()[:2]
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"

    def announce() -> None:
        print(
            f"Serving {address} with SPARQL at {address}sparql. Ctrl-C stops it.", file=sys.stderr, flush=True
        )

    with relays(options.allow_service, options.timeout) as services:
        config = uvicorn.Config(
            make_app(Site(folder, options, services, catalogue), announce),
            http=Connection,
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
