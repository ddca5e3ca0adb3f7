"""The SPARQL 1.1 Protocol for queries, and reading by the Graph Store Protocol."""

from pyoxigraph import NamedNode
from starlette.requests import Request
from starlette.responses import Response

from scholargraph.cleaning.urls import is_iri
from scholargraph.rdf.namespaces import WORKING
from scholargraph.server.http import negotiation
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.routes.dataset import service_description
from scholargraph.server.site import Site
from scholargraph.sparql.messages import AUTO, ENGINES, READ_ONLY


async def query(site: Site, request: Request) -> Response:
    """Answer a SPARQL query, or describe the service if a GET has none."""
    parameters = await Arguments.sent(request)
    if "update" in parameters:
        raise Refusal(403, READ_ONLY)
    queries = parameters.get("query", ())
    if not queries and request.method != "POST":
        return await service_description(site, request)
    if len(queries) != 1:
        raise Refusal(400, "Send exactly one query parameter.")
    dataset = _graphs(parameters, "default-graph-uri"), _graphs(parameters, "named-graph-uri")
    infer, engine = parameters.flag("infer"), parameters.one("engine") or AUTO
    if engine not in ENGINES:
        raise Refusal(400, f"engine must be one of {', '.join(ENGINES)}.")
    return await site.respond(request, site.current(), queries[0], dataset, infer=infer, engine=engine)


async def graph_store(site: Site, request: Request) -> Response:
    """Send every triple of the default graph, or of one named graph."""
    parameters = Arguments.of(request)
    graphs, served = _graphs(parameters, "graph"), site.current()
    if len(graphs) + ("default" in parameters) != 1:
        raise Refusal(400, "Ask for /store?default, or for /store?graph= and one IRI.")
    negotiation.require(request.headers.get("accept", ""), negotiation.TRIPLES)
    if graphs and (graphs[0] == WORKING or not served.store.contains_named_graph(NamedNode(graphs[0]))):
        raise Refusal(404, "The store has no graph of that name.")
    return await site.respond(
        request, served, "CONSTRUCT WHERE { ?s ?p ?o }", (graphs, ()), infer=parameters.flag("infer")
    )


def _graphs(parameters: Arguments, name: str) -> tuple[str, ...]:
    if name not in parameters:
        return ()
    graphs = tuple(filter(None, parameters[name]))  # forms send the field even when it is empty
    if not all(map(is_iri, graphs)):
        raise Refusal(400, f"{name} must be an absolute IRI.")
    return graphs
