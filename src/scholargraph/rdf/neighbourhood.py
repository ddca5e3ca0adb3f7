"""What the graph says about one IRI, found by bounded look-ups."""

from itertools import islice
from typing import NamedTuple

from pyoxigraph import BlankNode, DefaultGraph, NamedNode, Quad, Store, Triple

from scholargraph.rdf.iris import OWN_NODES
from scholargraph.rdf.namespaces import named

MOST_INCOMING = 200
# Enough for a work with ten thousand authors. Only the user's own RDF could say more.
_MOST_OUTGOING = 150_000

_LABEL = named("rdfs:label")


class Neighbourhood(NamedTuple):
    """The triples from and to one IRI, with the labels of what is at their other ends."""

    subject: NamedNode
    outgoing: list[Triple]
    incoming: list[Triple]
    is_cut: bool
    """Whether more links come in than are listed."""
    labels: list[Triple]

    @property
    def triples(self) -> list[Triple]:
        return list(dict.fromkeys([*self.outgoing, *self.incoming, *self.labels]))


def own_triples(store: Store, subject: NamedNode, base: str) -> list[Triple]:
    """List the subject's triples, then those of its blank nodes and own nodes, such as authorships."""
    default = DefaultGraph()
    own_prefixes = tuple(f"{base}id/{kind}/" for kind in OWN_NODES)
    outgoing: list[Triple] = []
    nodes: list[NamedNode | BlankNode] = [subject]
    described = set(nodes)
    for node in nodes:  # which grows as own nodes are found
        quads = store.quads_for_pattern(node, None, None, default)
        for quad in islice(quads, _MOST_OUTGOING - len(outgoing)):
            outgoing.append(quad.triple)
            value = quad.object
            if not isinstance(value, NamedNode | BlankNode):
                continue
            is_own = isinstance(value, BlankNode) or value.value.startswith(own_prefixes)
            if is_own and value not in described:
                described.add(value)
                nodes.append(value)
    return outgoing


def describe(store: Store, iri: str, base: str) -> Neighbourhood:
    """Look up the triples from and to an IRI, and up to three labels of each neighbour."""
    subject, default = NamedNode(iri), DefaultGraph()
    outgoing = own_triples(store, subject, base)
    described = {subject, *(triple.subject for triple in outgoing)}
    links: list[Quad] = list(islice(store.quads_for_pattern(None, None, subject, default), MOST_INCOMING + 1))
    incoming = [quad.triple for quad in links[:MOST_INCOMING]]
    ends = [*(triple.object for triple in outgoing), *(triple.subject for triple in incoming)]
    neighbours = dict.fromkeys(end for end in ends if isinstance(end, NamedNode) and end not in described)
    labels = [
        quad.triple
        for one in neighbours
        for quad in islice(store.quads_for_pattern(one, _LABEL, None, default), 3)
    ]
    return Neighbourhood(subject, outgoing, incoming, len(links) > MOST_INCOMING, labels)
