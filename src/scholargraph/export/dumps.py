"""RDF dumps, streamed from the store."""

from itertools import chain
from typing import IO

from pyoxigraph import DefaultGraph, RdfFormat, Store, serialize

from scholargraph.errors import UsageError
from scholargraph.export.linksets import LINKSETS
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.sparql.datasets import Graph, has_inferences, inferred_graph, own_graphs


def dump(store: Store, output: IO[bytes], format: RdfFormat, linkset: str | None, infer: bool) -> list[str]:
    """Write the whole graph, or a linkset, as RDF. Returns notes on what was left out.

    Formats that have no named graphs get the default graph, with the inferences if asked for.
    """
    if linkset is None:
        return _dump_graphs(store, output, format, infer)
    if linkset not in LINKSETS:
        raise UsageError(f"There is no linkset {linkset!r}. Choose {' or '.join(LINKSETS)}.")
    serialize(
        LINKSETS[linkset](store), output, format, prefixes={name: PREFIXES[name] for name in ("owl", "skos")}
    )
    return []


def _dump_graphs(store: Store, output: IO[bytes], format: RdfFormat, infer: bool) -> list[str]:
    graphs: list[Graph] = [DefaultGraph()]
    if format.supports_datasets:
        graphs.extend(own_graphs(store))
    if infer:
        graphs.append(inferred_graph(store))
    if len(graphs) == 1:
        store.dump(output, format, from_graph=DefaultGraph(), prefixes=PREFIXES)
    elif not has_inferences(store):
        store.dump(output, format, prefixes=PREFIXES)
    else:
        quads = chain.from_iterable(store.quads_for_pattern(None, None, None, graph) for graph in graphs)
        triples = (quad.triple for quad in quads)
        serialize(quads if format.supports_datasets else triples, output, format, prefixes=PREFIXES)
    if not format.supports_datasets and next(own_graphs(store), None):
        return ["Your named graphs were left out, since this format has none. Use nq, trig or jsonld."]
    return []
