"""What owlrl, an independent reasoner, concludes from a graph."""

import owlrl
from rdflib import Graph


def closed(triples):
    """A new graph with these triples and all that follows by OWL 2 RL."""
    graph = Graph(store="SimpleMemory")  # which has no named graphs, and is much quicker for it
    graph += triples
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    return graph
