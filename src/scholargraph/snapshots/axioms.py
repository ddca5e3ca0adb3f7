"""A store's axioms: those of its ontologies, and any in the user's own RDF."""

from pyoxigraph import DefaultGraph, RdfFormat, parse

from scholargraph.archive.records import Archive
from scholargraph.index.index import Index
from scholargraph.reasoning.reasoner import Reasoner
from scholargraph.reasoning.rules import Atom
from scholargraph.transform.settings import ontologies

_AXIOM_SIGNS = (
    "/owl#",
    "/rdf-schema#sub",
    "/rdf-schema#domain",
    "/rdf-schema#range",
    "/rdf-schema#Class",
    "#Property>",
    "-ns#first",
    "-ns#rest",
    "-ns#type> _:",
    "/swrl#",
)


def stored_reasoner(archive: Archive, index: Index) -> Reasoner | None:
    """Make the reasoner for a store, or return None while reasoning is off."""
    if (given := ontologies(archive)) is None:
        return None
    # A triple that the records give too is no axiom: it can only be one of our alias links.
    own = index.own_lines.only_own(containing=_AXIOM_SIGNS)
    return Reasoner(_triples("".join(given.values())), _triples("".join(own)))


def _triples(lines: str) -> list[Atom]:
    quads = parse(lines, RdfFormat.N_QUADS)
    return [
        (quad.subject, quad.predicate, quad.object) for quad in quads if quad.graph_name == DefaultGraph()
    ]
