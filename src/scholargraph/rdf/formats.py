"""The names of the RDF and SPARQL result formats."""

from pyoxigraph import QueryResultsFormat, RdfFormat

from scholargraph.errors import UsageError

RDF_FORMATS = {
    "ttl": RdfFormat.TURTLE,
    "nt": RdfFormat.N_TRIPLES,
    "nq": RdfFormat.N_QUADS,
    "trig": RdfFormat.TRIG,
    "jsonld": RdfFormat.JSON_LD,
    "rdfxml": RdfFormat.RDF_XML,
}
RESULT_FORMATS = {
    "json": QueryResultsFormat.JSON,
    "xml": QueryResultsFormat.XML,
    "csv": QueryResultsFormat.CSV,
    "tsv": QueryResultsFormat.TSV,
}
_OTHER_NAMES = {
    "turtle": "ttl",
    "ntriples": "nt",
    "n-triples": "nt",
    "nquads": "nq",
    "n-quads": "nq",
    "json-ld": "jsonld",
    "json": "jsonld",
    "rdf": "rdfxml",
    "xml": "rdfxml",
    "owl": "rdfxml",
}


def rdf_format(name: str) -> RdfFormat:
    """Find an RDF format by its name or its usual file extension."""
    found = RDF_FORMATS.get(_OTHER_NAMES.get(name.lower(), name.lower()))
    if found is None:
        raise UsageError(f"{name!r} is not an RDF format. Choose one of {', '.join(RDF_FORMATS)}.")
    return found
