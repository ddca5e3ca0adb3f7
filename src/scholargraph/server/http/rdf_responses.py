"""Small graphs as responses. JSON-LD is compacted here, since Oxigraph writes it expanded."""

import json
from collections.abc import Iterable
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad, Triple, serialize
from starlette.responses import Response

from scholargraph.rdf.formats import RDF_FORMATS
from scholargraph.rdf.namespaces import PREFIXES, compact
from scholargraph.server.http.negotiation import CONTENT_TYPES

CONTEXT = {"@context": PREFIXES}
_XSD = PREFIXES["xsd"]


def rdf_response(triples: Iterable[Triple | Quad], format: str, headers: dict[str, str]) -> Response:
    if format == "jsonld":
        body: bytes | None = json.dumps(_compacted(triples), ensure_ascii=False, indent=1).encode()
    else:
        body = serialize(triples, format=RDF_FORMATS[format], prefixes=PREFIXES)  # type: ignore[arg-type]
    return Response(body, headers={**headers, "content-type": CONTENT_TYPES[format]})


def _compacted(triples: Iterable[Triple | Quad]) -> dict[str, Any]:
    """Make compact JSON-LD with the context inline, so that a client which fetches nothing can read it."""
    nodes: dict[str, dict[str, list[Any]]] = {}
    for triple in triples:
        properties = nodes.setdefault(_id(triple.subject), {})
        name = compact(triple.predicate.value)
        if name == "rdf:type" and isinstance(triple.object, NamedNode):
            properties.setdefault("@type", []).append(_id(triple.object))
        else:
            properties.setdefault(name, []).append(_value(triple.object))
    graph = [
        {
            "@id": id,
            **{name: values[0] if len(values) == 1 else values for name, values in properties.items()},
        }
        for id, properties in nodes.items()
    ]
    return {**CONTEXT, **(graph[0] if len(graph) == 1 else {"@graph": graph})}


def _id(term: object) -> str:
    return compact(term.value) if isinstance(term, NamedNode) else str(term)


def _value(term: object) -> object:
    if not isinstance(term, Literal):
        return {"@id": _id(term)}
    if term.language:
        return {"@value": term.value, "@language": term.language}
    datatype = term.datatype.value
    if (
        datatype == _XSD + "integer"
        and term.value.isascii()
        and term.value.isdigit()
        and len(term.value) < 16
    ):
        return int(term.value)
    if datatype == _XSD + "boolean" and term.value in ("true", "false"):
        return term.value == "true"
    return term.value if datatype == _XSD + "string" else {"@value": term.value, "@type": compact(datatype)}
