"""The server's writes: who may make one, and the process that makes them, one at a time."""

import asyncio
import hmac
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from scholargraph import processes
from scholargraph.errors import (
    BusyError,
    NotFoundError,
    QueryTimeoutError,
    ScholarGraphError,
    StoreError,
    UsageError,
)
from scholargraph.notices import warn
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.http.relay import without_relays
from scholargraph.sparql.messages import READ_ONLY
from scholargraph.sparql.service_guard import ServiceRefused
from scholargraph.writes.requests import (
    Forbidden,
    GraphWrite,
    Limits,
    Protected,
    SparqlUpdate,
    TooLarge,
    UpdateReport,
)

TOKEN_VARIABLE = "SCHOLARGRAPH_WRITE_TOKEN"
SHORTEST_TOKEN = 16
MOST_WAITING = 16
_STATUS = {
    Forbidden: 403,
    ServiceRefused: 403,
    NotFoundError: 404,
    Protected: 409,
    TooLarge: 413,
    QueryTimeoutError: 504,
}
_BUSY = "Other writes are ahead of this one, and nothing was changed. Try again shortly."

Written = tuple[UpdateReport, bool]
"""A write's report, and whether it made a new graph."""


def _busy() -> Refusal:
    return Refusal(503, _BUSY, retry_after="2")


def token_digest() -> bytes | None:
    """Return the hash of the token that the environment sets, if it sets one. The token is never kept."""
    if not (token := os.environ.get(TOKEN_VARIABLE, "").strip()):
        return None
    if len(token) < SHORTEST_TOKEN or not re.fullmatch("[!-~]+", token):
        raise UsageError(
            f"{TOKEN_VARIABLE} must have at least {SHORTEST_TOKEN} characters, all ASCII and with no spaces. "
            "Make one with `openssl rand -hex 32`, or unset it to serve read-only."
        )
    return sha256(token.encode()).digest()


class Writer:
    """Makes the writes of one server, in a process of its own so that readers never wait for them."""

    def __init__(self, store: Path, limits: Limits) -> None:
        self._store, self._limits, self._digest = store, limits, token_digest()
        self.is_on = self._digest is not None
        self._turn = asyncio.Lock()
        self._admitted = 0
        self._process: processes.Process | None = None

    def accepts(self, authorization: str) -> bool:
        """Say whether an Authorization header has the token. The time taken tells nothing of that."""
        scheme, _, token = authorization.partition(" ")
        is_same = hmac.compare_digest(sha256(token.strip().encode()).digest(), self._digest or b"")
        return is_same and scheme.lower() == "bearer"

    def require_token(self, authorization: str) -> None:
        if not self.is_on:
            raise Refusal(403, READ_ONLY)
        if not self.accepts(authorization):
            message = "A write needs this server's token, in the header Authorization: Bearer."
            raise Refusal(401, message, www_authenticate="Bearer")

    @contextmanager
    def place_in_queue(self) -> Iterator[None]:
        """Hold a place among the waiting writes, from before the body is read. A full queue is refused."""
        if self._admitted > MOST_WAITING:
            raise _busy()
        self._admitted += 1
        try:
            yield
        finally:
            self._admitted -= 1

    async def write(self, asked: SparqlUpdate | GraphWrite) -> Written:
        """Wait for this write's turn, and make it. Any failure is raised as a Refusal."""
        try:
            async with asyncio.timeout(self._limits.timeout):
                await self._turn.acquire()
        except TimeoutError:
            raise _busy() from None
        try:
            if not (self._process and self._process.is_alive()):
                self.stop()
                self._process = processes.Process(__name__, "serve_writes")
            status, answer = await asyncio.to_thread(self._process.call, (self._store, asked, self._limits))
        except processes.WorkerDied:
            self.stop()
            raise Refusal(
                500,
                "The write's process was killed. The write was made whole or not at all. Query to see which.",
            ) from None
        finally:
            self._turn.release()
        if isinstance(answer, str):
            if status == 503:
                raise _busy()
            raise Refusal(status, without_relays(answer, self._limits.services or {}))
        return answer  # type: ignore[no-any-return]

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.stop()


def serve_writes() -> None:
    """Make writes for the server, and answer each with its status and its report or its message."""
    from scholargraph.commands.access import StoreAccess
    from scholargraph.commands.update import run_update, write_graph
    from scholargraph.store.folder import StoreFolder

    def answer(
        request: tuple[Path, SparqlUpdate | GraphWrite, Limits], send: object
    ) -> tuple[int, Written | str]:
        store, asked, limits = request
        access = StoreAccess(StoreFolder(store), lambda *progress: None, None)
        try:
            if isinstance(asked, GraphWrite):
                return 200, write_graph(access, asked, limits)
            return 200, (run_update(access, asked, limits, is_local=False), False)
        except BusyError:
            return 503, _BUSY
        except StoreError as error:  # which names paths of this machine
            warn(str(error))
            return 500, "The store could not be written to, and is as it was. Its operator's log says why."
        except ScholarGraphError as error:
            return _STATUS.get(type(error), 400), str(error)

    processes.answer_requests(answer)
