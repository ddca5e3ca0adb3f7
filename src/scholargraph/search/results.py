"""Searching a generation: its best hits, their number, or all of them."""

from collections import Counter
from heapq import nsmallest
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import DefaultGraph, Literal, NamedNode, Store

from scholargraph.errors import UsageError
from scholargraph.search.documents import KINDS, LABELS
from scholargraph.search.layers import opened_layers
from scholargraph.search.ranking import scored_rows
from scholargraph.search.words import phrases

_LABELS = [NamedNode(term[1:-1]) for term in LABELS]


class Hit(NamedTuple):
    """One thing that a search has found."""

    iri: str
    label: str | None
    kind: str
    """work, person, organization, venue, subject, grant or other."""
    score: float
    """Higher is better. Scores compare only within one search."""


def search(
    folder: Path, store: Store, text: str, kind: str | None, limit: int, *, first: str | None = None
) -> list[Hit]:
    """List the best hits in a generation's folder.

    `first` is the IRI that the text identifies, if it is an identifier.
    """
    if kind is not None and kind not in KINDS:
        raise UsageError(f"{kind!r} is not a kind of thing. Choose one of {', '.join(KINDS)}.")
    if limit < 1:
        raise UsageError("A limit is a whole number above 0.")
    wanted = None if kind is None else KINDS.index(kind)
    best: dict[tuple[str, int], float] = {}
    with opened_layers(folder) as layers:
        if parts := phrases(text):
            for row, score in scored_rows(layers, parts, wanted):
                if row.iri != first and score > best.get((row.iri, row.kind), 0):
                    best[row.iri, row.kind] = score
        kind_of_first = layers.kind_of(first) if first else None
    ranked = nsmallest(
        int(limit), ((-score * _weight(iri), iri, place) for (iri, place), score in best.items())
    )
    if first and kind_of_first is not None and wanted in (None, kind_of_first):
        top = -ranked[0][0] if ranked else 0
        ranked.insert(0, (-top - 1, first, kind_of_first))
    return [
        Hit(iri, label_of(store, iri), KINDS[place], round(-score, 4)) for score, iri, place in ranked[:limit]
    ]


def _weight(iri: str) -> float:
    """Return the factor by which a thing gives way to a namesake with a better identifier."""
    if "/id/person/" in iri:  # an author with no identifier, who has a node for each of their works
        return 0.5
    return 0.95 if iri.startswith("https://doi.org/10.13039/") else 1  # a Funder ID, beside a ROR id


def count_by_kind(folder: Path, text: str) -> dict[str, int]:
    counts = Counter(matching(folder, text).values())
    return {KINDS[place]: counts[place] for place in sorted(counts)}


def matching(folder: Path, text: str) -> dict[str, int]:
    """Return the IRI of every thing that a search finds, with its kind's place in KINDS."""
    if not (parts := phrases(text)):
        return {}
    with opened_layers(folder) as layers:
        return layers.things(" ".join(parts))


def label_of(store: Store, iri: str) -> str | None:
    for predicate in _LABELS:
        quads = store.quads_for_pattern(NamedNode(iri), predicate, None, DefaultGraph())
        if labels := [quad.object.value for quad in quads if isinstance(quad.object, Literal)]:
            return min(labels)
    return None
