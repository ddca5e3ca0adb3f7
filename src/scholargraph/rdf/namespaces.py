"""The vocabularies that the graph uses. Every query and export has these prefixes."""

from functools import cache

from pyoxigraph import NamedNode

PREFIXES = {
    "kg": "https://w3id.org/scholargraph/ontology#",
    "bibo": "http://purl.org/ontology/bibo/",
    "cito": "http://purl.org/spar/cito/",
    "dcterms": "http://purl.org/dc/terms/",
    "fabio": "http://purl.org/spar/fabio/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "frapo": "http://purl.org/cerif/frapo/",
    "frbr": "http://purl.org/vocab/frbr/core#",
    "org": "http://www.w3.org/ns/org#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prism": "http://prismstandard.org/namespaces/basic/2.0/",
    "pro": "http://purl.org/spar/pro/",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
    "sh": "http://www.w3.org/ns/shacl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "void": "http://rdfs.org/ns/void#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}

INFERRED = "https://w3id.org/scholargraph/graph/inferred"
"""The graph of what the reasoner concludes. It repeats no asserted triple."""
WORKING = "https://w3id.org/scholargraph/graph/working"
"""The graph of the reasoner's steps in between, such as membership of a class that has no name."""
PROFILE_GRAPHS = "https://w3id.org/scholargraph/graph/profile/"
"""How the names of the profiles' graphs begin."""


def is_derived(graph: str) -> bool:
    """Say whether an IRI names one of the reasoner's graphs or a profile's, and not the user's."""
    return graph in (INFERRED, WORKING) or graph.startswith(PROFILE_GRAPHS)


def profile_graphs(name: str) -> tuple[str, str]:
    """Name a profile's two graphs: of the triples that only it gives, and of those also inferred.

    They are kept apart so that a query meets each triple once, whether or not it asks for inferences.
    """
    return PROFILE_GRAPHS + name, f"{PROFILE_GRAPHS}{name}/inferred"


class _Terms(dict[str, str]):
    def __missing__(self, name: str) -> str:
        prefix, _, local = name.partition(":")
        self[name] = f"<{PREFIXES[prefix]}{local}>"
        return self[name]


TERMS = _Terms()
"""From a prefixed name to its term: ``TERMS["kg:year"]``."""


@cache
def named(name: str) -> NamedNode:
    """Return the node that a prefixed name stands for: ``named("kg:year")``."""
    return NamedNode(TERMS[name][1:-1])


def compact(term: str) -> str:
    """Write an IRI as a prefixed name if it is in one of the `PREFIXES`, and otherwise without brackets."""
    iri = term.removeprefix("<").removesuffix(">")
    for prefix, namespace in PREFIXES.items():
        if iri.startswith(namespace):
            return f"{prefix}:{iri[len(namespace) :]}"
    return iri
