"""One query worker as the server sees it: a process, and the queries that it has been sent."""

import asyncio
import contextlib
import pickle
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import IO, cast

from scholargraph import processes
from scholargraph.columns.scratch import delete_abandoned
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.options import MEGABYTE
from scholargraph.sparql.messages import RESULTS, Reply, ReplyKind, Request, death_message
from scholargraph.sparql.starting import WORKER

_HEADER = processes.LENGTH.size


class PendingQuery:
    """A query that has been admitted, with the future of its reply."""

    __slots__ = ("answer", "arrived", "client_gone", "expires", "request", "watcher")

    def __init__(
        self, request: Request, answer: asyncio.Future[Reply], client_gone: Callable[[], Awaitable[object]]
    ) -> None:
        self.request, self.answer, self.client_gone = request, answer, client_gone
        self.arrived = time.monotonic()
        self.expires = 0.0
        """The moment after which the worker will not start it, if it was sent behind another query."""
        self.watcher: asyncio.Future[object] | None = None

    def fail(self, refusal: Refusal) -> None:
        if not self.answer.done():
            self.answer.set_exception(refusal)


class Channel(asyncio.SubprocessProtocol):
    """The pipes to one worker, for as long as it lives.

    Queries that it cannot finish go back through `on_return`.
    """

    def __init__(
        self, max_result_mb: int, on_free: Callable[[], None], on_return: Callable[[PendingQuery], None]
    ) -> None:
        self._max_result_mb, self._on_free, self._on_return = max_result_mb, on_free, on_return
        self.queries: deque[PendingQuery | None] = deque()
        """The queries sent, of which the first is running. None stands for one that has been taken back."""
        self.started = 0.0
        self.last_took = 1.0
        self.is_open = False
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._received = bytearray()
        self._refusal: Refusal | None = None
        self._file: IO[bytes] | None = None

    async def start(self) -> None:
        command = processes.command(*WORKER)
        loop = asyncio.get_running_loop()
        self._process, _ = await loop.subprocess_exec(
            lambda: self, *command, stderr=subprocess.DEVNULL, **processes.detached()
        )
        self._requests = cast("asyncio.WriteTransport", self._process.get_pipe_transport(0))
        self.is_open = not self.ended.done()

    def send(self, query: PendingQuery, now: float) -> None:
        if not self.queries:
            self.started = now
        self.queries.append(query)
        if not self._requests.is_closing():  # else `connection_lost` is about to deal with it
            self._requests.write(processes.frame(tuple(query.request._replace(expires=query.expires))))

    def kill(self, refusal: Refusal | None = None) -> None:
        """End the worker. The running query gets this refusal once the process has really gone."""
        if self.is_open:
            self.is_open, self._refusal = False, refusal
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        received = self._received
        received += cast("bytes", data)
        while self.is_open and len(received) >= _HEADER:
            end = _HEADER + processes.LENGTH.unpack_from(received)[0]
            if len(received) < end:
                break
            message = pickle.loads(received[_HEADER:end])
            del received[:end]
            if message == b"":  # the worker takes back its parts, to start again on the other engine
                self._discard_parts()
            elif isinstance(message, bytes):  # a part of a large result
                self._spool(message)
            else:
                self._finish(Reply.unpacked(message))
        if self.is_open and not self.queries:
            self._on_free()

    def connection_lost(self, error: Exception | None) -> None:
        """Fail or hand back the queries, now that the process has ended and its output has been read."""
        self.is_open = False
        self._discard_parts()
        delete_abandoned()
        if self.queries and (running := self.queries.popleft()):
            running.fail(self._refusal or Refusal(500, death_message(self._process.get_returncode())))
        for query in filter(None, self.queries):
            self._on_return(query)
        self.queries.clear()
        self.ended.set_result(None)

    def _finish(self, reply: Reply) -> None:
        is_large = self._file and reply.kind in RESULTS
        if is_large:
            self._spool(reply.body)
            if not self.is_open:
                return
        query, file, now = self.queries.popleft(), self._file, time.monotonic()
        self._file, self.last_took, self.started = None, now - self.started, now
        if query and reply.kind is ReplyKind.EXPIRED:
            self._on_return(query)
        elif query and not query.answer.done():
            query.answer.set_result(reply._replace(body=b"", file=file) if is_large else reply)
            file = None if is_large else file
        if file:
            file.close()

    def _discard_parts(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def _spool(self, part: bytes) -> None:
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115  # it goes with the answer
            self._file.write(part)
            self._file.flush()
        except OSError:
            self.kill(Refusal(507, "The server has no room for this result. Ask for less, or try later."))
            return
        if self._file.tell() > self._max_result_mb * MEGABYTE:
            limit = f"The result is larger than this server's limit of {self._max_result_mb} MB."
            self.kill(Refusal(507, f"{limit} Page it with LIMIT and OFFSET."))
