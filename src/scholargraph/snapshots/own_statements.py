"""What the user's own RDF, and no record, says of one thing in the default graph."""

from itertools import islice

from pyoxigraph import DefaultGraph, NamedNode, Quad, RdfFormat, parse

from scholargraph.snapshots.snapshot import Snapshot

_MOST = 2000


def own_statements(snapshot: Snapshot, iri: str) -> list[Quad]:
    """List the user's statements that have this subject, and those among the first links to it."""
    if not snapshot.manifest.totals.get("own_triples"):
        return []
    own = snapshot.index.own_lines
    links = islice(snapshot.store.quads_for_pattern(None, None, NamedNode(iri), DefaultGraph()), _MOST)
    incoming = own.in_graph([f"{quad} .\n" for quad in links])
    lines = own.only_own_about(iri, _MOST)
    lines += [line for line, is_from_records in incoming.items() if not is_from_records]
    quads = parse("".join(dict.fromkeys(lines)), RdfFormat.N_QUADS)
    return [quad for quad in quads if quad.graph_name == DefaultGraph()]
