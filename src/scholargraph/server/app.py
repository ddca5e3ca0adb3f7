"""The routes, and what wraps every request."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from urllib.parse import unquote

from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scholargraph.errors import NotFoundError, UsageError
from scholargraph.server.http.access_log import AccessLog
from scholargraph.server.http.addresses import ROUTES
from scholargraph.server.http.headers import header
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages import editor, home, quality, questions, report, search, works
from scholargraph.server.pages.rendering import STATIC, refusal_page
from scholargraph.server.routes import dataset, graph_store, linked_data, sparql
from scholargraph.server.site import Site
from scholargraph.snapshots.snapshot import Superseded
from scholargraph.sparql.messages import READ_ONLY

Handler = Callable[[Site, Request], Awaitable[Response]]

_MOST_ATTEMPTS = 5
_LEAST_COMPRESSED = 1024  # bytes
_FOR_ALL = [(b"x-content-type-options", b"nosniff")]
_WITHOUT_ORIGIN = [*_FOR_ALL, (b"vary", b"Origin")]
HANDLERS: dict[str, Handler] = {
    "/sparql": sparql.query,
    "/sparql/": sparql.query,
    "/store": graph_store.graph_store,
    "/id/{rest:path}": linked_data.minted,
    **{f"/{name}/{{rest:path}}": linked_data.public for name in ROUTES},
    "/describe": linked_data.any_iri,
    "/ontology": dataset.ontology,
    "/shapes": dataset.shapes,
    "/context.jsonld": dataset.context,
    "/.well-known/void": dataset.void,
    "/health": dataset.health,
    "/": home.home,
    "/search": search.search,
    "/works": works.works,
    "/queries": questions.catalogue,
    "/queries/{name}": questions.named,
    "/editor": editor.editor,
    "/report": report.report,
    "/quality": quality.quality,
    "/{rest:path}": linked_data.own,
}


def make_app(site: Site, on_ready: Callable[[], None]) -> ASGIApp:
    """Make the ASGI application, which calls `on_ready` once its workers have started."""

    @asynccontextmanager
    async def lifespan(app: object) -> AsyncIterator[None]:
        try:
            await site.workers.start()
            site.upkeep.start()
            on_ready()
            yield
        finally:
            site.writer.stop()
            await site.upkeep.stop()
            await site.workers.stop()

    routes = [Route(path, _Endpoint(site, handler)) for path, handler in HANDLERS.items()]
    static = Mount("/static", _compressing(ExceptionMiddleware(StaticFiles(directory=STATIC))))
    router = Router([static, *routes], redirect_slashes=False, lifespan=lifespan)
    for_other_origins = CORSMiddleware(
        router,
        allow_origins=site.options.cors_origin,
        allow_methods=("GET", "HEAD", *(graph_store.WRITING if site.writer.is_on else ("POST",))),
        allow_headers=("*",),
        expose_headers=("ETag", "Retry-After", "X-Query-Engine", "X-Query-Note"),
    )
    return _Front(site, router, for_other_origins)


def _compressing(app: ASGIApp) -> ASGIApp:
    return GZipMiddleware(app, minimum_size=_LEAST_COMPRESSED, compresslevel=3)


class _Endpoint:
    """One route as an ASGI application. It checks the method, and turns errors into responses."""

    def __init__(self, site: Site, handler: Handler) -> None:
        self._site, self._handler = site, handler
        self._methods: tuple[str, ...] = ("GET", "HEAD")
        if handler in (sparql.query, editor.editor):
            self._methods += ("POST",)
        elif handler is graph_store.graph_store and site.writer.is_on:
            self._methods += graph_store.WRITING

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["site"] = self._site
        try:
            if scope["method"] in self._methods:
                response = await self._handle(Request(scope, receive))
            elif scope["method"] == "OPTIONS":
                response = Response(status_code=204, headers={"allow": ", ".join(self._methods)})
            else:
                raise Refusal(405, READ_ONLY, allow=", ".join(self._methods))
        except Refusal as refusal:
            response = self._refuse(scope, refusal)
            # Its frames hold a generation, and are in a cycle that only a rare full collection would free.
            refusal.__traceback__ = None
        except asyncio.CancelledError:  # the time allowed for shutting down is over
            response = Refusal(503, "The server is stopping. Try again shortly.", retry_after="2").response()
        except (UsageError, NotFoundError) as error:
            response = self._refuse(scope, Refusal(400 if isinstance(error, UsageError) else 404, str(error)))
        except Exception as error:
            if (explained := await self._site.upkeep.explain(error)) is None:
                raise
            response = self._refuse(scope, explained)
        is_short = 0 < len(getattr(response, "body", b"")) < _LEAST_COMPRESSED  # a stream has no body
        await (response if is_short else _compressing(response))(scope, receive, send)

    async def _handle(self, request: Request) -> Response:
        """Answer from one generation, starting again whenever a writer has overtaken it."""
        for _attempt in range(_MOST_ATTEMPTS):
            try:
                return await self._handler(self._site, request)
            except Superseded as superseded:
                self._site.follower.advance_to(superseded.generation)
        raise Refusal(503, "The graph is changing too fast to be read. Try again shortly.", retry_after="2")

    def _refuse(self, scope: Scope, refusal: Refusal) -> Response:
        is_browser = header(scope, b"accept").startswith("text/html") and self._handler is not sparql.query
        return refusal_page(Request(scope), refusal) if is_browser else refusal.response()


class _Front:
    """Takes off the base IRI's path, if the proxy has not, and writes the access log.

    Routing, CORS and compression are used only where they have work, since they cost a sixth of a look-up.
    """

    def __init__(self, site: Site, app: ASGIApp, for_other_origins: ASGIApp) -> None:
        self._site, self._app, self._for_other_origins = site, app, for_other_origins
        self._sparql = _Endpoint(site, sparql.query)
        self._log = AccessLog() if site.options.access_log else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, size, asked = time.monotonic(), 0, 0, scope["raw_path"]
        prefix = "/" if asked == b"/sparql" else self._site.follower.newest().base_path
        if prefix != "/" and asked.startswith(prefix.encode()):
            scope["raw_path"] = asked[len(prefix.encode()) - 1 :]
            scope["path"] = unquote(scope["raw_path"].decode(errors="replace"))

        has_origin = bool(header(scope, b"origin"))
        added = _FOR_ALL if has_origin else _WITHOUT_ORIGIN
        app = self._sparql if asked == b"/sparql" else self._app
        if has_origin:
            app = self._for_other_origins

        async def noting(message: Message) -> None:
            nonlocal status, size
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *added]
            else:
                size += len(message.get("body", b""))
            await send(message)

        try:
            await app(scope, receive, noting)
        finally:
            if self._log:
                self._log.add(scope, asked, status, size, time.monotonic() - started)
