"""Starting and stopping the server."""

import asyncio
import errno
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

import uvicorn

from scholargraph.errors import DamagedArchiveError, ScholarGraphError
from scholargraph.notices import warn
from scholargraph.queries.catalogue import Catalogue
from scholargraph.server.app import make_app
from scholargraph.server.http.connection import Connection
from scholargraph.server.http.relay import relays
from scholargraph.server.options import Options
from scholargraph.server.site import Site
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.store.folder import StoreFolder

_GRACE_SECONDS = 3

OnReady = Callable[[uvicorn.Server], None]


@contextmanager
def listening(host: str, port: int) -> Iterator[socket.socket]:
    """Open a listening socket, or raise an error that says which option to change."""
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


def require_servable(snapshot: Snapshot) -> None:
    """Raise DamagedError if a server could not use this snapshot. Without its archive, it mostly can."""
    try:
        snapshot.with_archive()
        snapshot.generation.open_store()
    except DamagedArchiveError as damage:
        warn(str(damage))


class BackgroundServer:
    """A server that runs on a thread of its own, until it is stopped or the program ends."""

    def __init__(self, url: str, run: Callable[[OnReady], None]) -> None:
        self.url = url
        """Its home page. The endpoint is at `sparql` under it."""
        self._server: uvicorn.Server | None = None
        self._failure: BaseException | None = None
        self._started_or_failed = threading.Event()
        self._thread = threading.Thread(target=self._serve, args=(run,), daemon=True)
        self._thread.start()
        self._started_or_failed.wait()
        if not self._server:
            raise ScholarGraphError(f"The server could not start ({self._failure!r}).") from self._failure

    def _serve(self, run: Callable[[OnReady], None]) -> None:
        try:
            run(self._on_ready)
        except BaseException as error:  # uvicorn exits if it cannot start
            self._failure = error
        self._started_or_failed.set()

    def _on_ready(self, server: uvicorn.Server) -> None:
        self._server = server
        self._started_or_failed.set()

    def stop(self) -> None:
        """Give running queries a few seconds, then end the workers and free the port."""
        if self._server:
            self._server.should_exit = True
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<BackgroundServer at {self.url}{'' if self._thread.is_alive() else ', stopped'}>"


def serve(
    folder: StoreFolder, listener: socket.socket, options: Options, catalogue: Catalogue
) -> BackgroundServer | None:
    """Serve until interrupted; or in the background, if this thread's event loop must go on running."""
    host, port = listener.getsockname()[:2]
    if ":" in host:  # an IPv6 address
        host = f"[{host}]"
    address = f"http://{host}:{port}/"

    def announce(way_to_stop: str) -> None:
        said = f"Serving {address} with SPARQL at {address}sparql. {way_to_stop} stops it."
        print(said, file=sys.stderr, flush=True)

    if not _has_running_loop():
        with _signals_absorbed():
            _run(folder, listener, options, catalogue, lambda server: announce("Ctrl-C"))
        return None
    kept = listener.dup()  # the caller closes its own
    server = BackgroundServer(address, lambda on_ready: _run(folder, kept, options, catalogue, on_ready))
    announce("The returned server's stop(), or the graph's close(),")
    return server


def _has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _run(
    folder: StoreFolder, listener: socket.socket, options: Options, catalogue: Catalogue, on_ready: OnReady
) -> None:
    with listener, relays(options.allow_service, options.timeout) as services:
        config = uvicorn.Config(
            make_app(Site(folder, options, services, catalogue), lambda: on_ready(server)),
            http=Connection,
            ws="none",
            lifespan="on",
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        server: uvicorn.Server = uvicorn.Server(config)
        server.run([listener])


@contextmanager
def _signals_absorbed() -> Iterator[None]:
    """Ignore SIGINT and SIGTERM, except while uvicorn handles them.

    uvicorn raises the signal again once it has shut down, so a clean stop would look like a crash.
    """
    is_main = threading.current_thread() is threading.main_thread()
    usual = {one: signal.signal(one, lambda *_: None) for one in (signal.SIGINT, signal.SIGTERM) if is_main}
    try:
        yield
    finally:
        for one, handler in usual.items():
            signal.signal(one, handler)
