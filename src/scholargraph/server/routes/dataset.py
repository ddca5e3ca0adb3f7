"""The documents that describe the site: the service description, VoID, the vocabulary and the shapes."""

from itertools import islice

from pyoxigraph import NamedNode, RdfFormat, parse
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from scholargraph.invented import NOTICE
from scholargraph.ontology import BUILT_IN
from scholargraph.rdf.formats import RDF_FORMATS, RESULT_FORMATS
from scholargraph.rdf.namespaces import PREFIXES, TERMS
from scholargraph.rdf.terms import Nodes, integer, iri, lines, node, string
from scholargraph.server.http import negotiation
from scholargraph.server.http.rdf_responses import CONTEXT, rdf_response
from scholargraph.server.replies import plain_rows
from scholargraph.server.site import Site
from scholargraph.sparql.datasets import own_graphs
from scholargraph.validation.built_in import built_in_shapes

_SD = "http://www.w3.org/ns/sparql-service-description#"
_FORMATS = [*(one.iri for one in RESULT_FORMATS.values()), *(one.iri for one in RDF_FORMATS.values())]
_VOCABULARIES = "kg bibo cito dcterms fabio foaf frapo frbr org prism pro skos".split()


def _respond(request: Request, nodes: Nodes) -> Response:
    format = negotiation.require(request.headers.get("accept", ""), negotiation.DESCRIPTIONS)
    triples = parse("".join(lines(nodes)), RdfFormat.N_TRIPLES)
    response = rdf_response(triples, "ttl" if format == "html" else format, {"vary": "Accept"})
    if format == "html":  # a browser shows plain text, and would download Turtle
        response.headers["content-type"] = "text/plain; charset=utf-8"
    return response


def _sd(name: str) -> str:
    return iri(_SD + name)


async def service_description(site: Site, request: Request) -> Response:
    """Describe the endpoint and its graphs in the SPARQL service description vocabulary."""
    address = site.address(request)
    endpoint, is_a = iri(address + "sparql"), TERMS["rdf:type"]
    names = [
        str(name) for name in islice(own_graphs(site.current().store), 1000) if isinstance(name, NamedNode)
    ]
    graphs = {iri(f"{address}sparql#graph-{number}"): name for number, name in enumerate(names, 1)}
    dataset, default = iri(address + "sparql#dataset"), iri(address + ".well-known/void#dataset")
    languages = ["SPARQL11Query", "SPARQL11Update"] if site.writer.is_on else ["SPARQL11Query"]
    service = {
        is_a: [_sd("Service")],
        _sd("endpoint"): [endpoint],
        _sd("supportedLanguage"): list(map(_sd, languages)),
        _sd("resultFormat"): [iri(name) for name in _FORMATS],
        _sd("feature"): [_sd("BasicFederatedQuery")] if site.options.allow_service else [],
        _sd("defaultDataset"): [dataset],
    }
    return _respond(
        request,
        {
            endpoint: service,
            dataset: {
                is_a: [_sd("Dataset")],
                _sd("defaultGraph"): [default],
                _sd("namedGraph"): list(graphs),
            },
            default: {is_a: [_sd("Graph")]},
            **{graph: {is_a: [_sd("NamedGraph")], _sd("name"): [name]} for graph, name in graphs.items()},
        },
    )


async def void(site: Site, request: Request) -> Response:
    """Describe the dataset in VoID: its size, classes, vocabularies and sources."""
    served, address = site.current(), site.address(request)
    manifest, page = served.generation.manifest, address + ".well-known/void"
    triples = manifest.totals.get("triples", 0)
    if manifest.totals.get("own_triples"):  # which may repeat ours, or lie in named graphs
        [row] = plain_rows(await site.querier.ask(request, served, "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"))
        triples = int(row["n"])
    by_class = (
        "SELECT ?class (COUNT(*) AS ?n) { ?s a ?class FILTER(isIRI(?class)) } GROUP BY ?class ORDER BY ?class"
    )
    partitions = {
        iri(f"{page}#class-{number}"): node(
            {"void:class": iri(row["class"]), "void:entities": integer(int(row["n"]))}
        )
        for number, row in enumerate(plain_rows(await site.querier.ask(request, served, by_class)), 1)
    }
    sources = {
        iri(credit.url): node(
            {
                "dcterms:title": string(credit.name),
                "dcterms:rights": string(credit.terms),
                "dcterms:license": credit.license and iri(credit.license),
            }
        )
        for credit in served.credits
    }
    dataset = node(
        {
            "rdf:type": TERMS["void:Dataset"],
            "dcterms:title": string(site.options.title),
            "dcterms:description": string(NOTICE) if served.is_invented else None,
            "dcterms:modified": f'"{manifest.published}"^^{TERMS["xsd:dateTime"]}',
            "void:sparqlEndpoint": iri(address + "sparql"),
            "void:uriLookupEndpoint": iri(address + "describe?iri="),
            "void:dataDump": iri(address + "store?default"),
            "void:triples": integer(triples),
            "void:classes": integer(len(partitions)),
        },
        {
            "void:vocabulary": [iri(PREFIXES[prefix].removesuffix("#")) for prefix in _VOCABULARIES],
            "void:classPartition": partitions,
            "dcterms:source": sources,
        },
    )
    document = node(
        {"rdf:type": TERMS["void:DatasetDescription"], "foaf:primaryTopic": iri(page + "#dataset")}
    )
    return _respond(request, {iri(page): document, iri(page + "#dataset"): dataset, **partitions, **sources})


def _turtle_document(request: Request, text: bytes) -> Response:
    format = negotiation.require(request.headers.get("accept", ""), negotiation.DESCRIPTIONS)
    if format in ("ttl", "html"):  # as written, with its comments; a browser shows plain text
        return Response(
            text,
            headers={"vary": "Accept"},
            media_type="text/turtle" if format == "ttl" else "text/plain",
        )
    return rdf_response(parse(text, RdfFormat.TURTLE), format, {"vary": "Accept"})


async def ontology(site: Site, request: Request) -> Response:
    """Serve the built-in ontology."""
    return _turtle_document(request, b"\n".join(path.read_bytes() for path in BUILT_IN))


async def shapes(site: Site, request: Request) -> Response:
    """Serve the built-in SHACL shapes."""
    return _turtle_document(request, built_in_shapes())


async def context(site: Site, request: Request) -> Response:
    """Serve the JSON-LD context."""
    return JSONResponse(CONTEXT, media_type="application/ld+json")


async def health(site: Site, request: Request) -> Response:
    """Report the current generation and its state, with the status 503 if it is damaged."""
    status = await site.upkeep.state()
    manifest = site.follower.newest().generation.manifest
    state = {"status": status, "generation": manifest.number, "published_at": manifest.published}
    return JSONResponse(state, 200 if status == "ok" else 503, {"cache-control": "no-store"})
