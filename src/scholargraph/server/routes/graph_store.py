"""The SPARQL 1.1 Graph Store Protocol: reading a graph, and writing one for whoever has the token."""

import uuid
from email import message_from_bytes, policy

from pyoxigraph import NamedNode, RdfFormat
from starlette.requests import Request
from starlette.responses import Response

from scholargraph.rdf.namespaces import INFERRED, WORKING
from scholargraph.server.http import negotiation
from scholargraph.server.http.arguments import Arguments, media_type, read_body
from scholargraph.server.http.headers import header, note_header
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.querying import Mode
from scholargraph.server.site import Site
from scholargraph.writes.requests import MOST_BYTES, GraphWrite

WRITING = ("PUT", "POST", "DELETE")
_MULTIPART = "multipart/form-data"
_ONE_GRAPH = "Ask for /store?default, or for /store?graph= and one IRI."


async def graph_store(site: Site, request: Request) -> Response:
    """Send every triple of the default graph or of one named graph, or change that graph."""
    parameters = Arguments.of(request)
    if request.method in WRITING:
        return await _write(site, request, parameters)
    graphs, served = parameters.graphs("graph"), site.current()
    if len(graphs) + ("default" in parameters) != 1:
        raise Refusal(400, _ONE_GRAPH)
    negotiation.require(request.headers.get("accept", ""), negotiation.TRIPLES)
    store = served.generation.open_derived() if graphs == (INFERRED,) else served.store
    if graphs and (graphs[0] == WORKING or not store.contains_named_graph(NamedNode(graphs[0]))):
        raise Refusal(404, "The store has no graph of that name.")
    mode = Mode(parameters.flag("infer"), profile=parameters.one("profile"), default_graphs=graphs)
    return await site.querier.respond(request, served, "CONSTRUCT WHERE { ?s ?p ?o }", mode)


async def _write(site: Site, request: Request, parameters: Arguments) -> Response:
    site.writer.require_token(header(request.scope, b"authorization"))
    if "if-match" in request.headers or "if-none-match" in request.headers:
        raise Refusal(400, "A write cannot be conditional, so nothing was changed. Use an update with WHERE.")
    graphs, headers = parameters.graphs("graph"), {}
    if request.method == "POST" and not parameters:  # the store is to name a new graph
        graphs = (f"{site.current().base}id/graph/{uuid.uuid4()}",)
        headers["location"] = graphs[0]
    if len(graphs) + ("default" in parameters) != 1:
        raise Refusal(400, _ONE_GRAPH)
    with site.writer.place_in_queue():
        documents = () if request.method == "DELETE" else await _documents(request)
        report, is_new = await site.writer.write(
            GraphWrite(request.method, min(graphs, default=None), documents)
        )
    headers |= note_header(report.notes)
    return Response(status_code=201 if is_new and report.inserted else 204, headers=headers)


async def _documents(request: Request) -> tuple[tuple[bytes, str], ...]:
    """Read the RDF of a request's body, or of each file in it, with its media type."""
    if media_type(request) != _MULTIPART:
        is_plain = media_type(request) == "application/json"  # which Oxigraph would take for JSON-LD
        syntax = _known(None if is_plain else RdfFormat.from_media_type(media_type(request)))
        return ((await read_body(request, MOST_BYTES), syntax),)
    head = f"content-type: {request.headers['content-type']}\r\n\r\n".encode("latin-1")
    form = message_from_bytes(head + await read_body(request, MOST_BYTES), policy=policy.HTTP)
    if form.defects or not form.is_multipart():
        raise Refusal(400, "The form's parts cannot be told apart. Check its boundary.")
    documents = []
    for part in form.iter_parts():
        by_name = RdfFormat.from_extension((part.get_filename() or "").rpartition(".")[2])
        data = part.get_payload(decode=True)
        syntax = _known(by_name or RdfFormat.from_media_type(part.get_content_type()))
        documents.append((data if isinstance(data, bytes) else b"", syntax))
    return tuple(documents)


def _known(syntax: RdfFormat | None) -> str:
    if syntax is None:
        raise Refusal(
            415,
            "Send the triples as text/turtle, application/n-triples, application/rdf+xml or "
            "application/ld+json, and say which in Content-Type.",
        )
    return syntax.media_type
