"""The nodes of a network: their labels, and the values that a map can be coloured by."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from statistics import fmean
from string import ascii_lowercase
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.export.cited_works import CitedWork
from scholargraph.export.entries import Entries
from scholargraph.export.text_references import TEXT_NODE
from scholargraph.rdf import stored

_TITLE_IN_LABEL = 40


class Mean(NamedTuple):
    """A mean over a node's works, and how many of them have the value."""

    value: float | None
    works: int


class Node(NamedTuple):
    """A person, an institution, a country, a subject or a work. A value that is not known is None."""

    id: str
    label: str
    weight: int
    iri: str | None = None
    title: str | None = None
    year: int | None = None
    citation_count: int | None = None
    mean_year: Mean | None = None
    mean_citations: Mean | None = None


def with_means(store: Store, nodes: Iterable[Node], works_of: Mapping[str, list[str]]) -> list[Node]:
    """Give each node the mean year and the mean citation count of its works."""
    value = cache(lambda work, property: stored.number(store, work, property))

    def mean(node: Node, property: str) -> Mean:
        known = [one for work in works_of[node.id] if (one := value(work, property)) is not None]
        return Mean(round(fmean(known), 4) if known else None, len(known))

    return [
        node._replace(mean_year=mean(node, "kg:year"), mean_citations=mean(node, "kg:citedByCount"))
        for node in nodes
    ]


def work_nodes(store: Store, weights: Mapping[str, int], cited: Mapping[str, CitedWork]) -> list[Node]:
    """Make a node of each work, labelled by its first author and year where those are known.

    `cited` describes the works that are not loaded.
    """
    nodes = []
    for entry in Entries(store).read(weights):
        iri, values = entry.iri, entry.values
        if iri in cited:
            author, year, title = cited[iri]
        else:
            author = entry.authors[0].family if entry.authors else None
            year, title = values.number("kg:year"), values.one("dcterms:title")
        label = author or (title or "")[:_TITLE_IN_LABEL]
        if not label:
            label = bare_id(iri)
        elif year:
            label += f" ({year})"
        address = None if iri.startswith(TEXT_NODE) else iri
        nodes.append(Node(iri, label, weights[iri], address, title, year, values.number("kg:citedByCount")))
    return _told_apart(nodes)


def _told_apart(nodes: list[Node]) -> list[Node]:
    """Give works that have the same author and year a letter each, as in Moe (1996a)."""
    uses, seen = Counter(node.label for node in nodes), Counter[str]()
    for place, node in enumerate(nodes):
        if node.year and node.label.endswith(")") and 1 < uses[node.label] <= len(ascii_lowercase):
            letter = ascii_lowercase[seen[node.label]]
            nodes[place] = node._replace(label=f"{node.label.removesuffix(')')}{letter})")
            seen[node.label] += 1
    return nodes


def bare_id(work: str) -> str:
    """Return the DOI or the OpenAlex id in a work's IRI."""
    return work.split("/", 3)[-1]
