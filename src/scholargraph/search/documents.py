"""What is searchable in a graph: each labelled IRI, with its kind, its names and its abstract."""

from collections.abc import Iterable, Iterator

from pyoxigraph import DefaultGraph, NamedNode, Store

from scholargraph.rdf.namespaces import TERMS, named
from scholargraph.rdf.terms import Nodes, Properties
from scholargraph.search.words import indexed
from scholargraph.validation.values import lexical

# A thing with several of these types is of the first kind that fits. The rest are of the kind "other".
_CLASSES = {
    "work": "kg:Publication",
    "person": "foaf:Person",
    "organization": "foaf:Organization",
    "venue": "kg:Venue",
    "subject": "skos:Concept",
    "grant": "frapo:Grant",
}
KINDS = (*_CLASSES, "other")
LABEL, OTHER_NAME, ABSTRACT = range(3)
_FIELDS = {
    TERMS["rdfs:label"]: LABEL,
    TERMS["skos:altLabel"]: OTHER_NAME,
    TERMS["dcterms:alternative"]: OTHER_NAME,
    TERMS["frapo:hasGrantNumber"]: OTHER_NAME,
    TERMS["kg:acronym"]: OTHER_NAME,
    TERMS["dcterms:abstract"]: ABSTRACT,
    TERMS["dcterms:description"]: ABSTRACT,
}
LABELS = (
    *(TERMS[name] for name in ("rdfs:label", "foaf:name", "skos:prefLabel", "schema:name")),
    "<http://schema.org/name>",
)
"""The properties of which the first that a thing has is its label.

Ours all have an rdfs:label; the user's own may not.
"""
_TYPE = TERMS["rdf:type"]
_KIND_OF = {TERMS[name]: place for place, name in enumerate(_CLASSES.values())}
_FIELD_PREDICATES = frozenset(_FIELDS)
_TELLING = frozenset((*_FIELDS, *LABELS, _TYPE))
_TELLING_NODES = [NamedNode(term[1:-1]) for term in _TELLING]
# A word that no search asks for, so that a phrase cannot run from one name into the next.
_BETWEEN = " \u0301 "

Document = tuple[str, int, str, str, str]
"""An IRI, its kind's place in KINDS, and its labels, other names and abstracts."""


def kinds_of(store: Store, iri: str) -> list[str]:
    quads = store.quads_for_pattern(NamedNode(iri), named("rdf:type"), None, DefaultGraph())
    return [KINDS[place] for place in _kinds(str(quad.object) for quad in quads)]


def documents_in(nodes: Nodes) -> Iterator[Document]:
    """Yield the document of each node that has a label or an abstract."""
    for subject, properties in nodes.items():
        if _FIELD_PREDICATES.isdisjoint(properties):
            continue
        fields: tuple[list[str], ...] = ([], [], [])
        for predicate in _FIELD_PREDICATES.intersection(properties):
            for term in properties[predicate]:
                if term[0] == '"':
                    fields[_FIELDS[predicate]].append(indexed(lexical(term)))
        if fields[LABEL] or fields[ABSTRACT]:
            kinds = _kinds(properties.get(_TYPE, ()))
            labels, other_names, abstracts = map(_BETWEEN.join, map(sorted, fields))
            yield subject[1:-1], kinds[0] if kinds else len(_CLASSES), labels, other_names, abstracts


def stored_documents(store: Store, iris: Iterable[str]) -> Iterator[Document]:
    """Yield the document of each of these IRIs that has one in a store."""
    for iri in iris:
        subject = NamedNode(iri)
        properties: Properties = {}
        for predicate in _TELLING_NODES:  # a work has ten times as many other triples
            for quad in store.quads_for_pattern(subject, predicate, None, DefaultGraph()):
                properties.setdefault(str(predicate), []).append(str(quad.object))
        properties[LABELS[0]] = next(filter(None, map(properties.get, LABELS)), [])
        yield from documents_in({f"<{iri}>": properties})


def affected_by(lines: Iterable[str]) -> set[str]:
    """Find the IRIs whose documents can change when these lines of N-Triples come or go."""
    parts = (line.split(" ", 2) for line in lines if line.startswith("<"))
    return {subject[1:-1] for subject, predicate, _ in parts if predicate in _TELLING}


def _kinds(types: Iterable[str]) -> list[int]:
    return sorted([_KIND_OF[type] for type in types if type in _KIND_OF])
