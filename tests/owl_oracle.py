"""What owlrl, an independent reasoner, concludes from a graph.

Its rules run as they are. Most of its time would go on look-ups in rdflib, so those are made quicker.
"""

from types import SimpleNamespace
from unittest.mock import patch

import owlrl
from rdflib import OWL, RDF, RDFS, Graph

# rdflib's namespaces make a term anew each time that a rule names it.
TERMS = {
    name: SimpleNamespace(**{term.fragment: term for term in dir(space)})
    for name, space in {"OWL": OWL, "RDF": RDF, "RDFS": RDFS}.items()
}


class QuickGraph(Graph):
    """Finds a whole triple in a set, as owlrl must for each conclusion that it draws."""

    def __init__(self):
        super().__init__(store="SimpleMemory")  # which has no named graphs, and is much quicker for it
        self._held = set()

    def add(self, triple):
        self._held.add(triple)
        return super().add(triple)

    def remove(self, pattern):
        self._held.difference_update(self.triples(pattern))
        return super().remove(pattern)

    def __contains__(self, triple):
        s, p, o = triple
        return super().__contains__(triple) if s is None or p is None or o is None else triple in self._held


def closed(triples):
    """A new graph with these triples and all that follows by OWL 2 RL."""
    graph = QuickGraph()
    for triple in triples:
        graph.add(triple)
    with patch.multiple(owlrl.OWLRL, **TERMS):
        owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    return graph
