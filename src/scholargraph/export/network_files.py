"""A network as VOSviewer JSON or GraphML."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from xml.sax.saxutils import escape, quoteattr

from scholargraph.export.networks import Network

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def vosviewer(network: Network) -> Iterator[str]:
    """Its links have no direction, so two works that cite each other have one link, of strength 2."""
    strengths: Counter[tuple[int, int]] = Counter()
    for source, target, strength in network.edges:
        strengths[(target, source) if (target, source) in strengths else (source, target)] += strength
    items = [
        {
            "id": place,
            "label": node.label,
            **({"description": html.escape(node.title)} if node.title else {}),  # which it shows as HTML
            **({"url": node.iri} if node.iri.startswith(("http://", "https://")) else {}),
            "weights": {network.weight: node.weight},
            **({"scores": {"Pub. year": node.year}} if node.year else {}),
        }
        for place, node in enumerate(network.nodes, 1)
    ]
    links = [{"source_id": a + 1, "target_id": b + 1, "strength": n} for (a, b), n in strengths.items()]
    yield json.dumps({"network": {"items": items, "links": links}}, ensure_ascii=False) + "\n"


def graphml(network: Network) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    count = network.weight.lower().replace(" ", "_")
    for name, kind in (("label", "string"), ("title", "string"), ("year", "int"), (count, "int")):
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<key id="weight" for="edge" attr.name="weight" attr.type="int"/>\n'
    yield f'<graph edgedefault="{"directed" if network.is_directed else "undirected"}">\n'
    ids = [quoteattr(node.iri) for node in network.nodes]
    for id, node in zip(ids, network.nodes, strict=True):
        values = {"label": node.label, "title": node.title, "year": node.year, count: node.weight}
        data = (
            f'<data key="{k}">{escape(_NOT_IN_XML.sub("", str(v)))}</data>'
            for k, v in values.items()
            if v is not None
        )
        yield f"<node id={id}>{''.join(data)}</node>\n"
    for source, target, strength in network.edges:
        yield f'<edge source={ids[source]} target={ids[target]}><data key="weight">{strength}</data></edge>\n'
    yield "</graph>\n</graphml>\n"
