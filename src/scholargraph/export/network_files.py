"""A network as VOSviewer JSON or GraphML."""

import html
import json
import math
import re
from collections.abc import Iterator
from xml.sax.saxutils import escape, quoteattr

from scholargraph.export.network_nodes import Node
from scholargraph.export.networks import Network

_LEAST_FOR_VOSVIEWER = 3
_GRAPHML_KEYS = {
    "label": "string",
    "title": "string",
    "year": "int",
    "citation_count": "int",
    "mean_year": "double",
    "works_with_year": "int",
    "mean_citations": "double",
    "works_with_citations": "int",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def vosviewer(network: Network) -> Iterator[str]:
    """Yield a network as VOSviewer JSON.

    Its links have no direction, so two works that cite each other have one link, of strength 2.
    """
    strengths: dict[tuple[int, int], float] = {}
    for source, target, strength in network.edges:
        pair = (target, source) if (target, source) in strengths else (source, target)
        strengths[pair] = strengths.get(pair, 0) + strength
    items = [_vosviewer_item(number, node, network.weight) for number, node in enumerate(network.nodes, 1)]
    links = [
        {"source_id": source + 1, "target_id": target + 1, "strength": strength}
        for (source, target), strength in strengths.items()
    ]
    # VOSviewer lays items out by their links, so it refuses a network that has neither links nor positions.
    if not links:
        width = math.isqrt(len(items)) + 1
        for place, item in enumerate(items):
            item |= {"x": place % width, "y": place // width}
    yield json.dumps({"network": {"items": items, "links": links}}, ensure_ascii=False) + "\n"


def _vosviewer_item(number: int, node: Node, weight_name: str) -> dict[str, object]:
    item: dict[str, object] = {"id": number, "label": _as_html(node.label)}
    if node.title:
        item["description"] = _as_html(node.title)
    if node.iri and node.iri.startswith(("http://", "https://")):
        item["url"] = node.iri
    weights: dict[str, int] = {weight_name: node.weight}
    scores: dict[str, float | None] = {"Pub. year": node.year, "Citation count": node.citation_count}
    # Only a network of co-citations has both means and this weight, and its means are of the citing works.
    citing = " of citing works" if weight_name == "Citations" else ""
    for name, base, mean in (
        ("Avg. pub. year", "Documents with a year", node.mean_year),
        ("Avg. citations", "Documents with a citation count", node.mean_citations),
    ):
        if mean:
            weights[base], scores[name + citing] = mean.works, mean.value
    item["weights"] = weights
    if known := {name: score for name, score in scores.items() if score is not None}:
        item["scores"] = known
    return item


def vosviewer_notes(network: Network) -> list[str]:
    """List what a user should know before opening this network in VOSviewer."""
    if len(network.nodes) < _LEAST_FOR_VOSVIEWER:
        return [
            f"VOSviewer will not open this file: it needs at least three items, and the network has "
            f"{len(network.nodes)}. Select more works, or write graphml."
        ]
    return [] if network.edges else ["The network has no links, so its items are set out in rows."]


def _as_html(text: str) -> str:
    """Escape text for VOSviewer, which reads it as HTML and takes {braces} for a field to fill in."""
    return html.escape(text, quote=False).replace("{", "&#123;").replace("}", "&#125;")


def graphml(network: Network) -> Iterator[str]:
    """Yield a network as GraphML, in pieces."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    weight_key = network.weight.lower().replace(" ", "_")
    for name, kind in (_GRAPHML_KEYS | {weight_key: "int"}).items():
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    kind = "double" if network.is_fractional else "int"
    yield f'<key id="weight" for="edge" attr.name="weight" attr.type="{kind}"/>\n'
    direction = "directed" if network.is_directed else "undirected"
    yield f'<graph edgedefault="{direction}">\n'
    ids = [quoteattr(_NOT_IN_XML.sub("", node.id)) for node in network.nodes]
    for id, node in zip(ids, network.nodes, strict=True):
        values = _graphml_values(node) | {weight_key: node.weight}
        data = (
            f'<data key="{key}">{escape(_NOT_IN_XML.sub("", str(value)))}</data>'
            for key, value in values.items()
            if value is not None
        )
        yield f"<node id={id}>{''.join(data)}</node>\n"
    for source, target, strength in network.edges:
        yield f'<edge source={ids[source]} target={ids[target]}><data key="weight">{strength}</data></edge>\n'
    yield "</graph>\n</graphml>\n"


def _graphml_values(node: Node) -> dict[str, object]:
    """Return a node's value for each of `_GRAPHML_KEYS` that it may have."""
    values: dict[str, object] = {
        "label": node.label,
        "title": node.title,
        "year": node.year,
        "citation_count": node.citation_count,
    }
    if node.mean_year:
        values["mean_year"], values["works_with_year"] = node.mean_year
    if node.mean_citations:
        values["mean_citations"], values["works_with_citations"] = node.mean_citations
    return values
