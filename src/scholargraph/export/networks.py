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
    unresolved = _unresolved(store, works, kind, notes)
    weights = _weights(kind, lists, unresolved)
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
    elif kind == "coupling":
        edges = _couplings(lists, unresolved, positions)
    else:
        edges = _pairs(lists.values(), positions)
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


def _unresolved(store: Store, works: Sequence[str], kind: str, notes: list[str]) -> dict[str, list[str]]:
    """Each work's unresolved references, if they bear on this kind of network, with a note on how."""
    if kind not in ("co-citation", "coupling"):
        return {}
    property = PREFIXES["kg"] + "unresolvedReference"
    found = {work: ids for work in works if (ids := _objects(store, work, property))}
    if found:
        effect = (
            "They were left out"
            if kind == "co-citation"
            else "A link has the larger of the overlaps in DOIs and in ids, which is a lower bound"
        )
        notes.append(
            f"{sum(map(len, found.values())):,} references of {len(found):,} works are OpenAlex ids that may "
            f"repeat their DOIs. {effect}. A harvest of those works resolves them."
        )
    return found


def _is_id(iri: str) -> bool:
    return iri.startswith("https://openalex.org/")


def _pairs(groups: Iterable[Iterable[str]], positions: dict[str, int]) -> Counter[tuple[int, int]]:
    """Count the groups that each two nodes are in together."""
    pairs: Counter[tuple[int, int]] = Counter()
    for group in groups:
        pairs.update(combinations(sorted(positions[one] for one in group if one in positions), 2))
    return pairs


def _couplings(
    cites: dict[str, list[str]], unresolved: dict[str, list[str]], positions: dict[str, int]
) -> Counter[tuple[int, int]]:
    """Count the references that each two works share: by their citations, or by ids alone if that is more."""
    by_citations = _pairs(_citers(cites, positions), positions)
    if not unresolved:
        return by_citations
    return by_citations | _pairs(_citers(_ids(cites, unresolved), positions), positions)


def _ids(cites: dict[str, list[str]], unresolved: dict[str, list[str]]) -> dict[str, list[str]]:
    return {work: [*filter(_is_id, cited), *unresolved.get(work, ())] for work, cited in cites.items()}


def _shared(lists: dict[str, list[str]]) -> Counter[str]:
    """Count the references that each work shares with any other."""
    listed = Counter(member for members in lists.values() for member in members)
    return Counter(
        {work: sum(listed[cited] > 1 for cited in references) for work, references in lists.items()}
    )


def _weights(kind: str, lists: dict[str, list[str]], unresolved: dict[str, list[str]]) -> dict[str, int]:
    """Each node's weight, from each work's list of authors or of references."""
    if kind == "coupling":
        shared = _shared(lists) | _shared(_ids(lists, unresolved))
        return {work: shared[work] for work in lists}
    listed = Counter(member for members in lists.values() for member in members)
    return {work: listed[work] for work in lists} if kind == "citation" else listed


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
