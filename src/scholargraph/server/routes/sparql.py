"""The SPARQL 1.1 Protocol: queries, and updates for whoever has the token."""

from starlette.requests import Request
from starlette.responses import Response

from scholargraph.server.http.arguments import UPDATE_TYPE, Arguments, media_type
from scholargraph.server.http.headers import header, note_header
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.querying import Mode
from scholargraph.server.routes.dataset import service_description
from scholargraph.server.site import Site
from scholargraph.writes.requests import MOST_BYTES, SparqlUpdate


async def query(site: Site, request: Request) -> Response:
    """Answer a SPARQL query or make an update; or describe the service, if a GET has neither."""
    if request.method == "POST":
        authorization = header(request.scope, b"authorization")
        if media_type(request) == UPDATE_TYPE:
            site.writer.require_token(authorization)
        if site.writer.accepts(authorization):  # a writer may send more, and the body that is read is kept
            await Arguments.sent(request, MOST_BYTES)
    parameters = await Arguments.sent(request)
    if "update" in parameters:
        return await _update(site, request, parameters)
    queries = parameters.get("query", ())
    if not queries and request.method != "POST":
        return await service_description(site, request)
    if len(queries) != 1:
        raise Refusal(400, "Send exactly one query parameter.")
    mode = Mode(
        parameters.flag("infer"),
        parameters.engine(),
        parameters.one("profile"),
        parameters.graphs("default-graph-uri"),
        parameters.graphs("named-graph-uri"),
    )
    return await site.querier.respond(request, site.current(), queries[0], mode)


async def _update(site: Site, request: Request, parameters: Arguments) -> Response:
    site.writer.require_token(header(request.scope, b"authorization"))
    if request.method != "POST":
        raise Refusal(405, "Send an update by POST.", allow="POST")
    if len(parameters["update"]) != 1 or parameters.keys() & {"query", "profile"}:
        raise Refusal(400, "Send exactly one update parameter, and no query or profile.")
    graphs = parameters.graphs("using-graph-uri"), parameters.graphs("using-named-graph-uri")
    asked = SparqlUpdate(parameters["update"][0], parameters.flag("infer"), *graphs)
    with site.writer.place_in_queue():
        report, _ = await site.writer.write(asked)
    return Response(status_code=204, headers=note_header(report.notes))
