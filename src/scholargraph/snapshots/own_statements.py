"""What the user's own RDF, and no record, says of one thing in the default graph."""

from itertools import islice

from pyoxigraph import DefaultGraph, NamedNode, Quad, RdfFormat, Store, parse

from scholargraph.index.index import EACH, as_json
from scholargraph.snapshots.identifiers import published_index
from scholargraph.store.folder import StoreFolder
from scholargraph.store.generation import Generation

_MOST = 2000


def own_statements(folder: StoreFolder, generation: Generation, store: Store, iri: str) -> list[Quad]:
    """Those from it, and those among the first links to it."""
    if not generation.manifest.tally.get("own_triples"):
        return []
    links = islice(store.quads_for_pattern(None, None, NamedNode(iri), DefaultGraph()), _MOST)
    own = "SELECT line FROM user_stored WHERE NOT is_ours AND "
    with published_index(folder, generation) as index:
        lines = index.column(own + "line > ? AND line < ? LIMIT ?", f"<{iri}> ", f"<{iri}>!", _MOST)
        lines += index.column(own + f"line IN {EACH}", as_json([f"{quad} .\n" for quad in links]))
    quads = parse("".join(dict.fromkeys(lines)), RdfFormat.N_QUADS)
    return [quad for quad in quads if quad.graph_name == DefaultGraph()]
