"""BM25 over all of a generation's search files, exactly as FTS5 would give it for one file with all the rows.

BM25 weighs a phrase by how rare it is, and a row by how long it is, among all the rows. FTS5 knows
only those in its own file, so a score would depend on whether a thing came in a build or an update.
It has no function for how often a row has a phrase, but that follows from its score for the phrase.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from scholargraph.search.layers import Layers, Row

_K1, _B = 1.2, 0.75  # as FTS5 has them
_LEAST_WEIGHT = 1e-6


class _Collection(NamedTuple):
    """What BM25 needs to know of a set of rows, for one phrase."""

    rows: int
    words: int
    rows_with_phrase: int

    def score(self, frequency: int, length: int) -> float:
        return self._most() * frequency / (frequency + self._damping(length))

    def frequency(self, score: float, length: int) -> int:
        """Undo `score`."""
        return round(score * self._damping(length) / (self._most() - score))

    def _most(self) -> float:
        """Return the score that a row approaches as it has the phrase more and more often."""
        rarity = math.log((self.rows - self.rows_with_phrase + 0.5) / (self.rows_with_phrase + 0.5))
        return (rarity if rarity > 0 else _LEAST_WEIGHT) * (_K1 + 1)

    def _damping(self, length: int) -> float:
        return _K1 * (1 - _B + _B * length * self.rows / self.words)


def scored_rows(layers: Layers, phrases: list[str], kind: int | None) -> Iterator[tuple[Row, float]]:
    """Yield each row that has all the phrases and is of this kind, with its score."""
    expression = " ".join(phrases)
    gone = layers.removed.things(expression) if layers.removed else {}
    found = {layers.base: [row for row in layers.base.rows(expression, kind) if row.iri not in gone]}
    if layers.added:
        found[layers.added] = layers.added.rows(expression, kind)
    totals = {layer: [0.0] * len(rows) for layer, rows in found.items() if rows}
    for phrase in phrases if totals else ():
        own = {layer: _Collection(*layer.size(), layer.count(phrase)) for layer in layers if layer}
        whole = own[layers.base]
        if layers.added and layers.removed:
            parts = zip(whole, own[layers.added], own[layers.removed], strict=True)
            whole = _Collection(*(base + added - removed for base, added, removed in parts))
        for layer, sums in totals.items():
            scores, rescored = layer.scores(phrase, expression), _rescoring(own[layer], whole)
            for place, row in enumerate(found[layer]):
                sums[place] += rescored(scores[row.rowid], row.length)
    for layer, sums in totals.items():
        yield from zip(found[layer], sums, strict=True)


def _rescoring(part: _Collection, whole: _Collection) -> Callable[[float, int], float]:
    """Make the function from a row's score and length in a part of the rows to its score in the whole."""
    return cache(lambda score, length: whole.score(part.frequency(score, length), length))
