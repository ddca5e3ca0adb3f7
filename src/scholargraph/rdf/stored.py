"""Reading single values from a graph, which is quicker than a query for each."""

import re
from collections.abc import Iterable

from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad, Store

from scholargraph.rdf.namespaces import named
from scholargraph.reachability import reachable

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def linked(store: Store, subject: str, property: str) -> list[str]:
    """List the IRIs that a thing links to by a property."""
    quads = store.quads_for_pattern(NamedNode(subject), named(property), None, DefaultGraph())
    return [value.value for quad in quads if isinstance(value := quad.object, NamedNode)]


def linking(store: Store, property: str, target: str) -> list[str]:
    """List the IRIs that link to a thing by a property."""
    quads = store.quads_for_pattern(None, named(property), NamedNode(target), DefaultGraph())
    return [value.value for quad in quads if isinstance(value := quad.subject, NamedNode)]


def lineage(store: Store, subject: str, *properties: str) -> set[str]:
    """Find a thing and all that is above it by these properties."""
    return reachable(subject, lambda one: [up for name in properties for up in linked(store, one, name)])


def has(store: Store, subject: str, property: str) -> bool:
    """Say whether a thing has any value for a property."""
    quads = store.quads_for_pattern(NamedNode(subject), named(property), None, DefaultGraph())
    return next(quads, None) is not None


def is_a(store: Store, subject: str, kind: str) -> bool:
    """Say whether a thing is stated to be of the class with this prefixed name."""
    return Quad(NamedNode(subject), named("rdf:type"), named(kind)) in store


def is_linked_to(store: Store, property: str, target: str) -> bool:
    """Say whether anything links to a thing by a property."""
    quads = store.quads_for_pattern(None, named(property), NamedNode(target), DefaultGraph())
    return next(quads, None) is not None


def text(store: Store, subject: str, property: str) -> str | None:
    """Return the literal that sorts first among a thing's values for a property, or None if it has none."""
    return min(texts(store, subject, property), default=None)


def texts(store: Store, subject: str, property: str) -> list[str]:
    """List a thing's literals for a property."""
    quads = store.quads_for_pattern(NamedNode(subject), named(property), None, DefaultGraph())
    return [value.value for quad in quads if isinstance(value := quad.object, Literal)]


def number(store: Store, subject: str, property: str) -> float | None:
    """Return the first of a thing's values for a property that is a number, or None if it has none."""
    return next(
        (float(one) for one in sorted(texts(store, subject, property)) if _NUMBER.fullmatch(one)), None
    )


def as_stored(quads: Iterable[Quad]) -> list[Quad]:
    """Return these quads with each literal in the form that Oxigraph keeps, such as 1 for 01."""
    store = Store()
    store.extend(quads)
    return list(store)
