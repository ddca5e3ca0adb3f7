"""One query worker as the server sees it: a process, and the jobs that it has been sent."""

import asyncio
import contextlib
import pickle
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import IO, NamedTuple, cast

from scholargraph import processes
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.options import MEGABYTE
from scholargraph.sparql import worker as query_worker
from scholargraph.sparql.worker import Request

_HEADER = processes.LENGTH.size


class Answer(NamedTuple):
    outcome: str
    body: bytes
    file: IO[bytes] | None = None
    """In place of the body, when that is large. Whoever takes the answer closes it."""


class Job:
    __slots__ = ("answer", "arrived", "client_gone", "expires", "request", "watcher")

    def __init__(
        self, request: Request, answer: asyncio.Future[Answer], client_gone: Callable[[], Awaitable[object]]
    ) -> None:
        self.request, self.answer, self.client_gone = request, answer, client_gone
        self.arrived = time.monotonic()
        self.expires = 0.0
        """If it was sent behind another job: the moment after which the worker will not start it."""
        self.watcher: asyncio.Future[object] | None = None

    def fail(self, refusal: Refusal) -> None:
        if not self.answer.done():
            self.answer.set_exception(refusal)


class Channel(asyncio.SubprocessProtocol):
    """It lives as long as its process. Jobs that it cannot finish go back through `on_return`."""

    def __init__(
        self, max_result_mb: int, on_free: Callable[[], None], on_return: Callable[[Job], None]
    ) -> None:
        self._max_result_mb, self._on_free, self._on_return = max_result_mb, on_free, on_return
        self.jobs: deque[Job | None] = deque()
        """The first is running. None stands for one that has been taken back."""
        self.started = 0.0
        self.last_took = 1.0
        self.is_open = False
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._received = bytearray()
        self._refusal: Refusal | None = None
        self._file: IO[bytes] | None = None

    async def start(self) -> None:
        command = processes.command(query_worker.__name__, "serve_queries")
        loop = asyncio.get_running_loop()
        self._process, _ = await loop.subprocess_exec(
            lambda: self, *command, stderr=subprocess.DEVNULL, **processes.detached()
        )
        self._requests = cast("asyncio.WriteTransport", self._process.get_pipe_transport(0))
        self.is_open = not self.ended.done()

    def send(self, job: Job, now: float) -> None:
        if not self.jobs:
            self.started = now
        self.jobs.append(job)
        if not self._requests.is_closing():  # else `connection_lost` is about to settle it
            self._requests.write(processes.frame((*job.request[:-1], job.expires)))

    def kill(self, refusal: Refusal | None = None) -> None:
        """The running job gets this answer once the process has really gone."""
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
            if isinstance(message, bytes):
                self._spool(message)
            else:
                self._finish(*message)
        if self.is_open and not self.jobs:
            self._on_free()

    def connection_lost(self, error: Exception | None) -> None:
        """The process has ended, and all that it wrote has been read."""
        self.is_open = False
        if self._file:
            self._file.close()
        if self.jobs and (running := self.jobs.popleft()):
            running.fail(
                self._refusal or Refusal(500, query_worker.death_message(self._process.get_returncode()))
            )
        for job in filter(None, self.jobs):
            self._on_return(job)
        self.jobs.clear()
        self.ended.set_result(None)

    def _finish(self, outcome: str, data: bytes) -> None:
        is_large = self._file and outcome in ("solutions", "triples")
        if is_large:
            self._spool(data)
            if not self.is_open:
                return
        job, file, now = self.jobs.popleft(), self._file, time.monotonic()
        self._file, self.last_took, self.started = None, now - self.started, now
        if job and outcome == "expired":
            self._on_return(job)
        elif job and not job.answer.done():
            job.answer.set_result(Answer(outcome, b"", file) if is_large else Answer(outcome, data))
            file = None if is_large else file
        if file:
            file.close()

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
