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
    folder: Path, store: Store, text: str, kind: str | None, limit: int, *, most_named: int = 0
) -> list[Hit]:
    """List the hits in a generation's folder that fit a text best.

    They are the first `limit`, and any more that are among the first `most_named` that are not works.
    """
    if kind is not None and kind not in KINDS:
        raise UsageError(f"{kind!r} is not a kind of thing. Choose one of {', '.join(KINDS)}.")
    best = _best_scores(folder, text, None if kind is None else KINDS.index(kind))
    found = [(-score * _weight(iri), iri, place) for (iri, place), score in best.items()]
    named = nsmallest(most_named, (one for one in found if KINDS[one[2]] != "work"))
    ranked = sorted({*nsmallest(int(limit), found), *named})
    return [Hit(iri, label_of(store, iri), KINDS[place], round(-score, 4)) for score, iri, place in ranked]


def scores_of(folder: Path, text: str, kind: str) -> dict[str, float]:
    """Return the score of every hit of one kind, by its IRI."""
    return {iri: score for (iri, _), score in _best_scores(folder, text, KINDS.index(kind)).items()}


def _best_scores(folder: Path, text: str, kind: int | None) -> dict[tuple[str, int], float]:
    """Score each thing, under its IRI and kind, by the better of its label and its whole text."""
    best: dict[tuple[str, int], float] = {}
    with opened_layers(folder) as layers:
        if parts := phrases(text):
            for row, score in scored_rows(layers, parts, kind):
                if score > best.get((row.iri, row.kind), 0):
                    best[row.iri, row.kind] = score
    return best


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
