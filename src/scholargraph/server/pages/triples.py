"""Everything that the graph says about one thing, as nested lists."""

import re
from collections import defaultdict
from typing import TypeAlias

from scholargraph.rdf.namespaces import compact
from scholargraph.rdf.neighbourhood import MOST_INCOMING, Neighbourhood
from scholargraph.server.pages.links import Linker, Shown

_FIRST = ("rdf:type", "dcterms:issued", "frbr:partOf", "dcterms:abstract", "kg:position", "pro:isHeldBy")

Properties: TypeAlias = list[tuple[str, list["Shown | Properties"]]]
"""Each property's name with its values. A value that is one of the thing's own nodes nests another."""


def listing(found: Neighbourhood, linker: Linker) -> dict[str, object]:
    """Return the template's values that list a thing's own properties, and the links to it."""
    nodes: defaultdict[object, defaultdict[str, list[object]]] = defaultdict(lambda: defaultdict(list))
    for triple in found.outgoing:
        nodes[triple.subject][compact(triple.predicate.value)].append(triple.object)

    def properties(node: object, depth: int) -> Properties:
        # An own node's type goes without saying.
        names = [name for name in nodes[node] if not depth or name != "rdf:type"]
        names.sort(key=lambda name: (_FIRST.index(name) if name in _FIRST else len(_FIRST), name))
        return [
            (name, [value(one, depth) for one in sorted(nodes[node][name], key=_order)]) for name in names
        ]

    def value(term: object, depth: int) -> Shown | Properties:
        is_own = term in nodes and term != found.subject and "rdfs:label" not in nodes[term]
        return properties(term, depth + 1) if is_own and depth < 2 else linker.term(term)

    incoming: defaultdict[str, list[Shown]] = defaultdict(list)
    for triple in found.incoming:
        incoming[compact(triple.predicate.value)].append(linker.term(triple.subject))
    return {
        "properties": properties(found.subject, 0),
        "incoming": sorted(incoming.items()),
        "most_incoming": MOST_INCOMING if found.is_cut else None,
    }


def _order(term: object) -> list[str]:
    """Make a sort key that puts numbers in their order, so that author 10 follows author 9."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split("([0-9]+)", str(term))]
