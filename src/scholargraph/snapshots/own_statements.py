"""What the user's own RDF, and no record, says of one thing."""

from pyoxigraph import DefaultGraph, Quad, RdfFormat, parse

from scholargraph.snapshots.snapshot import Snapshot

MOST = 10_000
"""How many of the user's statements from a thing are read, and how many to it."""


def own_lines_about(snapshot: Snapshot, iri: str) -> tuple[list[str], bool]:
    """List the user's N-Quads that have this subject or this object, and say whether there are more."""
    if not snapshot.manifest.totals.get("own_triples"):
        return [], False
    own = snapshot.index.own_lines
    outgoing, incoming = own.only_own_about(iri, MOST + 1), own.only_own_links_to(iri, MOST + 1)
    lines = list(dict.fromkeys([*outgoing[:MOST], *incoming[:MOST]]))
    return lines, max(len(outgoing), len(incoming)) > MOST


def own_statements(snapshot: Snapshot, iri: str) -> list[Quad]:
    """List those of them that are in the default graph."""
    quads = parse("".join(own_lines_about(snapshot, iri)[0]), RdfFormat.N_QUADS)
    return [quad for quad in quads if quad.graph_name == DefaultGraph()]
