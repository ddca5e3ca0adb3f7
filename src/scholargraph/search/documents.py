"""What is searchable in a graph: each labelled IRI, with its kind, its names and its abstract."""

from collections.abc import Iterable, Iterator

from pyoxigraph import DefaultGraph, Literal, NamedNode, Store

from scholargraph.rdf.namespaces import TERMS, named
from scholargraph.search.words import indexed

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
LABEL, OTHER_NAME, ABSTRACT, KIND = range(4)
_FIELDS = {
    "rdfs:label": LABEL,
    "skos:altLabel": OTHER_NAME,
    "dcterms:alternative": OTHER_NAME,
    "frapo:hasGrantNumber": OTHER_NAME,
    "kg:acronym": OTHER_NAME,
    "dcterms:abstract": ABSTRACT,
    "dcterms:description": ABSTRACT,
}
PREDICATES = frozenset(TERMS[name] for name in (*_FIELDS, "rdf:type"))
"""A change to any other leaves the documents as they are."""

Piece = tuple[str, int, str | int]
"""An IRI, a field, and that field's text or the kind's place in KINDS."""


_TYPE = named("rdf:type")
_FIELD_OF = {named(name): field for name, field in _FIELDS.items()}
_KIND_OF: dict[object, int] = {named(name): place for place, name in enumerate(_CLASSES.values())}


def kinds_of(store: Store, iri: str) -> list[str]:
    types = store.quads_for_pattern(NamedNode(iri), _TYPE, None, DefaultGraph())
    return [KINDS[place] for place in sorted(_KIND_OF[one.object] for one in types if one.object in _KIND_OF)]


def every_piece(store: Store) -> Iterator[Piece]:
    for predicate, field in _FIELD_OF.items():
        for quad in store.quads_for_pattern(None, predicate, None, DefaultGraph()):
            subject, text = quad.subject, quad.object
            if isinstance(subject, NamedNode) and isinstance(text, Literal):
                yield subject.value, field, indexed(text.value)
    for place, name in enumerate(_CLASSES.values()):
        for quad in store.quads_for_pattern(None, _TYPE, named(name), DefaultGraph()):
            if isinstance(subject := quad.subject, NamedNode):
                yield subject.value, KIND, place


def pieces_of(store: Store, iris: Iterable[str]) -> Iterator[Piece]:
    for iri in iris:
        for _, predicate, value, _ in store.quads_for_pattern(NamedNode(iri), None, None, DefaultGraph()):
            if predicate in _FIELD_OF and isinstance(value, Literal):
                yield iri, _FIELD_OF[predicate], indexed(value.value)
            elif predicate == _TYPE and value in _KIND_OF:
                yield iri, KIND, _KIND_OF[value]
