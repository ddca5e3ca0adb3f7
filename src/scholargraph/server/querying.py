"""Running a request's query: from the cache if it is there, and otherwise in a worker."""

import asyncio
import weakref
from collections.abc import AsyncIterator
from typing import IO, NamedTuple

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from scholargraph.server.http import negotiation
from scholargraph.server.http.cache import Cache, is_repeatable
from scholargraph.server.http.headers import caching_headers, header, is_unchanged, note_header
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.http.relay import without_relays
from scholargraph.server.options import MEGABYTE, Options
from scholargraph.server.replies import FORMATS
from scholargraph.server.served import Served
from scholargraph.server.upkeep import Upkeep
from scholargraph.server.workers.pool import Workers
from scholargraph.sparql import messages
from scholargraph.sparql.messages import AUTO, Reply, ReplyKind

Formats = tuple[str | None, str | None]
"""The format for solutions and the one for triples. None means that the client accepts no such format."""

_STATUS = {
    ReplyKind.BAD_SYNTAX: 400,
    ReplyKind.DECLINED: 400,
    ReplyKind.NO_SUCH_DATASET: 400,
    ReplyKind.UPDATE_REFUSED: 403,
    ReplyKind.SERVICE_REFUSED: 403,
    ReplyKind.FAILED: 500,
}


class Mode(NamedTuple):
    """Which triples a query sees, and how it is run."""

    infer: bool = False
    engine: str = AUTO
    profile: str = ""
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()
    explain: bool = False
    """Whether to answer with the plan, and not run the query."""


USUAL = Mode()


class Querier:
    """Runs the queries of one server, and turns each failure into a Refusal."""

    def __init__(self, options: Options, services: dict[str, str], workers: Workers, upkeep: Upkeep) -> None:
        self._options, self._services, self._workers, self._upkeep = options, services, workers, upkeep
        self._cache = Cache(options.cache_mb * MEGABYTE)
        self._panel_slots = asyncio.Semaphore(2)  # so that pages leave workers for other clients
        self._shared: dict[str, asyncio.Task[Reply]] = {}

    async def respond(
        self, request: Request, served: Served, query: str, mode: Mode = USUAL, accept: str = ""
    ) -> Response:
        """Answer a query in the format that the client prefers, or else that `accept` names."""
        formats = negotiation.for_query(accept or header(request.scope, b"accept"))
        tag = served.tag(query, formats, *mode) if is_repeatable(query) else None
        headers = caching_headers(tag)
        if tag and is_unchanged(request, tag):
            return Response(status_code=304, headers=headers)
        answer = await self._run(request, served, query, formats, mode, tag)
        solutions_format, triples_format = formats
        format = triples_format if answer.kind is ReplyKind.TRIPLES else solutions_format
        headers["content-type"] = negotiation.CONTENT_TYPES[format or ""]
        headers["x-query-engine"] = answer.engine
        if answer.notes:
            headers |= note_header(answer.notes)
        if answer.file is None:
            return Response(answer.body, headers=headers)
        headers["content-length"] = str(answer.file.tell())
        response = StreamingResponse(_parts(answer.file, request.method), headers=headers)
        weakref.finalize(response, answer.file.close)
        return response

    async def ask(self, request: Request | None, served: Served, query: str, mode: Mode = USUAL) -> Reply:
        """Run a query whose answer the server will read itself. It stops if the request's client leaves."""
        tag = _tag(served, query, mode) if is_repeatable(query) else None
        return await self._run(request, served, query, FORMATS, mode, tag)

    def is_cached(self, served: Served, query: str, mode: Mode) -> bool:
        """Say whether `ask` would take its answer from the cache."""
        return self._cache.get(_tag(served, query, mode)) is not None

    async def ask_shared(self, served: Served, query: str, mode: Mode = USUAL) -> Reply:
        """Run a panel's query. Once begun, it outlives its request, and later requests for it join it."""

        async def answer_in_memory() -> Reply:
            answer = await self.ask(None, served, query, mode)
            if answer.file is None:
                return answer
            answer.file.close()
            raise Refusal(413, "This answer is too long for a panel.")

        def finish(task: asyncio.Task[Reply]) -> None:
            del self._shared[tag]
            self._panel_slots.release()
            if not task.cancelled():
                task.exception()  # or asyncio would log it, if nobody is waiting

        tag = _tag(served, query, mode)
        if cached := self._cache.get(tag):
            return cached
        if tag not in self._shared:
            await self._panel_slots.acquire()
            if tag in self._shared:
                self._panel_slots.release()
            else:
                self._shared[tag] = asyncio.create_task(answer_in_memory())
                self._shared[tag].add_done_callback(finish)
        return await asyncio.shield(self._shared[tag])

    async def _run(
        self,
        request: Request | None,
        served: Served,
        query: str,
        formats: Formats,
        mode: Mode,
        tag: str | None,
    ) -> Reply:
        """Run a query, or take its reply from the cache if it has a tag and is there."""
        if tag and (cached := self._cache.get(tag)):
            return cached

        async def client_gone() -> None:
            if request is None:
                await asyncio.Future()  # which never ends
            while request and (await request.receive())["type"] != "http.disconnect":
                pass

        asked = messages.Request(
            served.generation.for_worker,
            query,
            *formats,
            self._options.timeout,
            served.base,
            mode.default_graphs,
            mode.named_graphs,
            self._services,
            self._options.memory_mb * MEGABYTE,
            mode.infer,
            mode.engine,
            mode.explain,
            mode.profile,
        )
        try:
            answer = await self._workers.run(asked, client_gone)
        except Refusal as refusal:
            if refusal.status in (500, 504):  # damage can make a query crash, or never end
                self._upkeep.suspect(served)
            raise
        if answer.kind not in messages.RESULTS:
            self._refuse(served, answer)
        if tag and not answer.file:
            self._cache.put(tag, answer)
        return answer

    def _refuse(self, served: Served, answer: Reply) -> None:
        """Raise the refusal that goes with a worker's failure."""
        if answer.kind is ReplyKind.DAMAGED:
            reason = f"The graph in {served.generation.path} is damaged ({answer.body.decode()})"
            self._upkeep.report(served, reason, is_unusable=True)
            raise self._upkeep.refusal()
        if answer.kind is ReplyKind.FAILED:
            self._upkeep.suspect(served)
        if answer.kind is ReplyKind.NEEDS_TRIPLES_FORMAT:
            raise negotiation.not_acceptable(negotiation.TRIPLES)
        if answer.kind is ReplyKind.NEEDS_SOLUTIONS_FORMAT:
            raise negotiation.not_acceptable(negotiation.SOLUTIONS)
        if answer.kind in _STATUS:
            raise Refusal(_STATUS[answer.kind], without_relays(answer.body.decode(), self._services))


def _tag(served: Served, query: str, mode: Mode) -> str:
    return served.tag(query, FORMATS, *mode)


async def _parts(file: IO[bytes], method: str) -> AsyncIterator[bytes]:
    with file:
        file.seek(0)
        while method != "HEAD" and (part := file.read(1 << 16)):
            yield part
            await asyncio.sleep(0)  # a fast reader must not have the loop to itself
