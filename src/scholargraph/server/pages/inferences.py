"""What the reasoner has concluded about one thing, and why."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from pyoxigraph import BlankNode, NamedNode, Quad, Store

from scholargraph.rdf.namespaces import INFERRED, compact, named
from scholargraph.reasoning.derivations import Derivation, derive
from scholargraph.server.pages.links import Linker, Shown
from scholargraph.server.served import Served

PER_PAGE = 25


class Inference(NamedTuple):
    """One inferred triple that has the thing at one end."""

    property: str
    other: Shown
    is_incoming: bool
    why: Derivation | None = None


def inferences(
    served: Served, linker: Linker, iri: str, start: int, most: int, *, explained: bool
) -> list[Inference]:
    """List some of a thing's inferences: its own properties, its classes, and then the links to it."""
    thing, found, store = NamedNode(iri), [], served.generation.open_derived()
    for subject, predicate, value, _ in islice(_quads(store, thing), start, start + most):
        is_incoming = subject != thing
        reasoner = served.reasoner if explained else None
        why = derive(reasoner, store, (subject, predicate, value)) if reasoner else None
        other = linker.term(subject if is_incoming else value)
        found.append(Inference(compact(predicate.value), other, is_incoming, why))
    return found


def _quads(store: Store, thing: NamedNode) -> Iterator[Quad]:
    graph = NamedNode(INFERRED)

    def order(quad: Quad) -> tuple[bool, bool, str]:
        is_ours = compact(quad.predicate.value) != quad.predicate.value
        is_class = quad.predicate == named("rdf:type")
        # What follows from the user's own ontology is what they look for.
        is_built_in = compact(str(quad.object)) != str(quad.object)[1:-1] if is_class else is_ours
        return is_built_in, is_class, str(quad)

    outgoing = sorted(store.quads_for_pattern(thing, None, None, graph), key=order)
    incoming = (quad for quad in store.quads_for_pattern(None, None, thing, graph) if quad.subject != thing)
    return (quad for quad in chain(outgoing, incoming) if not isinstance(quad.object, BlankNode))
