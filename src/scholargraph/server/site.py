"""What every route shares: the generation being served, the workers, the cache and the site's address."""

import asyncio
import re
import weakref
from collections.abc import AsyncIterator, Sequence
from typing import IO
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Scope

from scholargraph.queries.catalogue import Catalogue
from scholargraph.rdf.iris import DEFAULT_BASE
from scholargraph.server.http import negotiation
from scholargraph.server.http.cache import Cache, is_repeatable
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.options import MEGABYTE, Options
from scholargraph.server.served import Follower, Served
from scholargraph.server.upkeep import Upkeep
from scholargraph.server.workers.pool import Workers
from scholargraph.server.writer import Writer
from scholargraph.sparql import messages
from scholargraph.sparql.messages import AUTO, Reply, ReplyKind
from scholargraph.store.folder import StoreFolder
from scholargraph.writes.requests import Limits

Formats = tuple[str | None, str | None]
Dataset = tuple[tuple[str, ...], tuple[str, ...]]

_LONGEST_NOTE = 1000
_STATUS = {
    ReplyKind.BAD_SYNTAX: 400,
    ReplyKind.DECLINED: 400,
    ReplyKind.NO_SUCH_DATASET: 400,
    ReplyKind.UPDATE_REFUSED: 403,
    ReplyKind.SERVICE_REFUSED: 403,
    ReplyKind.FAILED: 500,
}


class Site:
    """One running server, as its routes see it."""

    def __init__(
        self, folder: StoreFolder, options: Options, services: dict[str, str], catalogue: Catalogue
    ) -> None:
        self.folder, self.options, self.catalogue = folder, options, catalogue
        self.workers = Workers(options)
        self.describing = asyncio.Semaphore(2)
        """Limits the pages and documents being made in threads, which compete with the loop for the GIL."""
        self.exporting = asyncio.Semaphore(1)
        """Limits the long downloads being made, so that pages do not wait behind them."""
        self._services = services
        self._panel_slots = asyncio.Semaphore(2)  # so that pages leave workers for other clients
        self._shared: dict[str, asyncio.Task[Reply]] = {}
        self._cache = Cache(options.cache_mb * MEGABYTE)
        self.follower = Follower(folder)
        self.upkeep = Upkeep(folder, self.follower, self.workers)
        self.writer = Writer(folder.path, Limits(options.timeout, options.memory_mb * MEGABYTE, services))

    def current(self) -> Served:
        """Return the generation to answer from. One that is known to be damaged is refused."""
        served = self.follower.newest()
        if served.is_unusable:
            raise self.upkeep.refusal()
        return served

    @property
    def sources(self) -> Sequence[str]:
        """The sources of the newest generation's records, which every page credits."""
        return self.follower.newest().generation.manifest.sources

    def address(self, request: Request) -> str:
        """Return the public address: the base IRI if one was set, or else where this request came to."""
        base = self.follower.newest().base
        host = request.headers.get("host", "")
        if base != DEFAULT_BASE or not re.fullmatch(r"([A-Za-z0-9.-]+|\[::1\])(:[0-9]+)?", host):
            return base
        return f"{request.scope['scheme']}://{host}/"

    async def ask(
        self,
        request: Request | None,
        served: Served,
        query: str,
        formats: Formats,
        dataset: Dataset = ((), ()),
        tag: str | None = None,
        infer: bool = False,
        engine: str = AUTO,
        explain: bool = False,
        profile: str = "",
    ) -> Reply:
        """Run a query, or take its reply from the cache if it has a tag and is there."""
        if tag and (cached := self._cache.get(tag)):
            return cached

        async def client_gone() -> None:
            if request is None:
                await asyncio.Future()
            while request and (await request.receive())["type"] != "http.disconnect":
                pass

        options = self.options
        asked = messages.Request(
            served.generation.for_worker,
            query,
            *formats,
            options.timeout,
            served.base,
            *dataset,
            self._services,
            options.memory_mb * MEGABYTE,
            infer,
            engine,
            explain,
            profile,
        )
        try:
            answer = await self.workers.run(asked, client_gone)
        except Refusal as refusal:
            if refusal.status in (500, 504):  # damage can make a query crash, or never end
                self.upkeep.suspect(served)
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
            self.upkeep.report(served, reason, is_unusable=True)
            raise self.upkeep.refusal()
        if answer.kind is ReplyKind.FAILED:
            self.upkeep.suspect(served)
        if answer.kind is ReplyKind.NEEDS_TRIPLES_FORMAT:
            raise negotiation.not_acceptable(negotiation.TRIPLES)
        if answer.kind is ReplyKind.NEEDS_SOLUTIONS_FORMAT:
            raise negotiation.not_acceptable(negotiation.SOLUTIONS)
        if answer.kind in _STATUS:
            raise Refusal(_STATUS[answer.kind], self._public(answer))

    async def ask_cached(
        self,
        request: Request | None,
        served: Served,
        query: str,
        formats: Formats,
        *,
        infer: bool = False,
        engine: str = AUTO,
        profile: str = "",
    ) -> Reply:
        tag = served.tag(query, formats, ((), ()), infer, engine, profile) if is_repeatable(query) else None
        return await self.ask(
            request, served, query, formats, tag=tag, infer=infer, engine=engine, profile=profile
        )

    def is_cached(
        self, served: Served, query: str, formats: Formats, *, infer: bool, engine: str, profile: str
    ) -> bool:
        return self._cache.get(served.tag(query, formats, ((), ()), infer, engine, profile)) is not None

    async def ask_shared(
        self, served: Served, query: str, formats: Formats, *, infer: bool = False, profile: str = ""
    ) -> Reply:
        """Run a panel's query. Once begun, it outlives its asker, and later askers join it."""

        async def whole() -> Reply:
            answer = await self.ask_cached(None, served, query, formats, infer=infer, profile=profile)
            if answer.file is None:
                return answer
            answer.file.close()
            raise Refusal(413, "This answer is too long for a panel.")

        def finish(task: asyncio.Task[Reply]) -> None:
            del self._shared[tag]
            self._panel_slots.release()
            if not task.cancelled():
                task.exception()  # or asyncio would log it, if nobody is waiting

        tag = served.tag(query, formats, ((), ()), infer, AUTO, profile)
        if cached := self._cache.get(tag):
            return cached
        if tag not in self._shared:
            await self._panel_slots.acquire()
            if tag in self._shared:
                self._panel_slots.release()
            else:
                self._shared[tag] = asyncio.create_task(whole())
                self._shared[tag].add_done_callback(finish)
        return await asyncio.shield(self._shared[tag])

    async def respond(
        self,
        request: Request,
        served: Served,
        query: str,
        dataset: Dataset = ((), ()),
        *,
        infer: bool = False,
        accept: str = "",
        engine: str = AUTO,
        profile: str = "",
    ) -> Response:
        """Reply a query in the format that the client prefers."""
        formats = negotiation.for_query(accept or header(request.scope, b"accept"))
        tag = served.tag(query, formats, dataset, infer, engine, profile) if is_repeatable(query) else None
        headers = caching_headers(tag)
        if tag and is_unchanged(request, tag):
            return Response(status_code=304, headers=headers)
        answer = await self.ask(request, served, query, formats, dataset, tag, infer, engine, profile=profile)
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

    def _public(self, answer: Reply) -> str:
        message = answer.body.decode()
        for endpoint, relay in self._services.items():
            message = message.replace(relay, endpoint)
        return message


def header(scope: Scope, name: bytes) -> str:
    """Return a header's value, several times as fast as Starlette does, which matters on a look-up."""
    return ",".join([value.decode("latin-1") for found, value in scope["headers"] if found == name])


def note_header(notes: Sequence[str]) -> dict[str, str]:
    return {"x-query-note": quote(" ".join(notes), safe=" :/#<>.")[:_LONGEST_NOTE]} if notes else {}


def caching_headers(tag: str | None) -> dict[str, str]:
    if tag is None:
        return {"vary": "Accept", "cache-control": "no-store"}
    return {"vary": "Accept", "etag": tag, "cache-control": "no-cache"}  # keep it, but ask before using it


def is_unchanged(request: Request, tag: str) -> bool:
    return request.method != "POST" and tag[2:] in header(request.scope, b"if-none-match")


async def _parts(file: IO[bytes], method: str) -> AsyncIterator[bytes]:
    with file:
        file.seek(0)
        while method != "HEAD" and (part := file.read(1 << 16)):
            yield part
            await asyncio.sleep(0)  # a fast reader must not have the loop to itself
