"""Bibliometric networks among some works, by full counting."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from pyoxigraph import DefaultGraph, NamedNode, Store

from scholargraph.errors import UsageError
from scholargraph.export.entries import Entries, values_of
from scholargraph.rdf.namespaces import PREFIXES

NETWORKS = ("coauthorship", "citation", "co-citation", "coupling")


class Node(NamedTuple):
    """A person or a work in a network."""

    iri: str
    label: str
    title: str | None
    year: int | None
    weight: int


class Network(NamedTuple):
    """A network's nodes, heaviest first, and the weighted edges between them."""

    nodes: list[Node]
    edges: list[tuple[int, int, int]]
    """Each edge's source and target, as positions in `nodes`, and its strength."""
    is_directed: bool
    weight: str
    """What a node's weight counts."""
    notes: list[str]


def build_network(
    store: Store, works: Sequence[str], kind: str, most_nodes: int, most_authors: int
) -> Network:
    """Build a network of one of the `NETWORKS` kinds among these works. A limit of 0 means no limit."""
    if kind not in NETWORKS:
        raise UsageError(f"{kind!r} is not a network. Choose one of {', '.join(NETWORKS)}.")
    if min(most_nodes, most_authors) < 0:
        raise UsageError("A network's limits are whole numbers, with 0 for no limit.")
    property = PREFIXES["dcterms"] + "creator" if kind == "coauthorship" else PREFIXES["cito"] + "cites"
    lists = {work: _objects(store, work, property) for work in works}
    notes = []
    if kind == "coauthorship" and most_authors:
        lists = {work: authors for work, authors in lists.items() if len(authors) <= most_authors}
        if left_out := len(works) - len(lists):
            notes.append(
                f"Works with more than {most_authors} authors were left out ({left_out:,}): see "
                "--max-authors."
            )
    weights = _weights(kind, lists)
    ranked = sorted(weights, key=lambda iri: (-weights[iri], iri))
    name = {"coauthorship": "Documents", "coupling": "Shared references"}.get(kind, "Citations")
    if 0 < most_nodes < len(ranked):
        notes.append(
            f"Of {len(ranked):,} nodes, the {most_nodes:,} with the most {name.lower()} were kept: see "
            "--max-nodes."
        )
        del ranked[most_nodes:]
    positions = {iri: position for position, iri in enumerate(ranked)}
    if kind == "citation":
        edges = Counter(
            (positions[work], positions[cited])
            for work in positions
            for cited in lists[work]
            if cited in positions
        )
    else:
        edges = Counter()
        groups = _citers(lists, positions) if kind == "coupling" else lists.values()
        for group in groups:
            edges.update(combinations(sorted(positions[one] for one in group if one in positions), 2))
    nodes = _people(store, ranked, weights) if kind == "coauthorship" else _works(store, ranked, weights)
    return Network(
        nodes=nodes,
        edges=sorted((source, target, strength) for (source, target), strength in edges.items()),
        is_directed=kind == "citation",
        weight=name,
        notes=notes,
    )


def _objects(store: Store, subject: str, property: str) -> list[str]:
    quads = store.quads_for_pattern(NamedNode(subject), NamedNode(property), None, DefaultGraph())
    return [value.value for quad in quads if isinstance(value := quad.object, NamedNode)]


def _weights(kind: str, lists: dict[str, list[str]]) -> dict[str, int]:
    """Each node's weight, from each work's list of authors or of references."""
    listed = Counter(member for members in lists.values() for member in members)
    if kind == "citation":
        return {work: listed[work] for work in lists}
    if kind == "coupling":
        return {work: sum(listed[cited] > 1 for cited in references) for work, references in lists.items()}
    return listed


def _citers(references: dict[str, list[str]], works: Iterable[str]) -> Iterable[list[str]]:
    """For each cited work, those of `works` that cite it."""
    citers = defaultdict(list)
    for work in works:
        for cited in references[work]:
            citers[cited].append(work)
    return citers.values()


def _people(store: Store, people: list[str], weights: dict[str, int]) -> list[Node]:
    return [
        Node(iri, values_of(store, iri).one("rdfs:label") or iri, None, None, weights[iri]) for iri in people
    ]


def _works(store: Store, works: list[str], weights: dict[str, int]) -> list[Node]:
    nodes = []
    for entry in Entries(store).read(works):
        title, year = entry.values.one("dcterms:title"), entry.values.number("kg:year")
        name = entry.authors[0].family if entry.authors else (title or "")[:40]
        if not name:
            label = entry.iri.split("/", 3)[-1]
        elif year:
            label = f"{name} ({year})"
        else:
            label = name
        nodes.append(Node(entry.iri, label, title, year, weights[entry.iri]))
    return nodes
