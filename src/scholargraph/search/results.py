"""Reading a generation's search index."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import DefaultGraph, Literal, NamedNode, Store

from scholargraph.errors import DamagedError, UsageError
from scholargraph.search.documents import KINDS, LABELS
from scholargraph.search.words import expression

_MATCHING = "FROM texts CROSS JOIN things ON id = texts.rowid / 2 WHERE texts MATCH :expression"
# BM25, with a name worth more than an abstract. An author with no identifier has a node for each of their
# works, so those give way to a namesake who has one. A Funder ID gives way to a namesake's ROR id.
_SCORE = (
    "-bm25(texts, 10, 5, 1) * (CASE WHEN iri LIKE '%/id/person/%' THEN 0.5 "
    "WHEN iri LIKE 'https://doi.org/10.13039/%' THEN 0.95 ELSE 1 END)"
)
_LABELS = [NamedNode(term[1:-1]) for term in LABELS]


class Hit(NamedTuple):
    iri: str
    label: str | None
    kind: str
    """work, person, organization, venue, subject, grant or other."""
    score: float
    """Higher is better. Scores compare only within one search."""


def search(
    path: Path, store: Store, text: str, kind: str | None, limit: int, *, first: str | None = None
) -> list[Hit]:
    """The best hits. `first` is the IRI that the text identifies, if it is an identifier."""
    if kind is not None and kind not in KINDS:
        raise UsageError(f"{kind!r} is not a kind of thing. Choose one of {', '.join(KINDS)}.")
    if limit < 1:
        raise UsageError("A limit is a whole number above 0.")
    values = {"expression": expression(text), "kind": kind and KINDS.index(kind), "first": first}
    of_kind = "kind = coalesce(:kind, kind)"
    # bm25 cannot run inside an aggregate, and the OFFSET keeps SQLite from moving it there.
    hits = f"SELECT iri, kind, {_SCORE} AS score {_MATCHING} AND {of_kind} LIMIT -1 OFFSET 0"
    with _opened(path) as db:
        rows = []
        if values["expression"]:
            rows = db.execute(
                f"SELECT iri, kind, max(score) FROM ({hits}) WHERE iri IS NOT :first GROUP BY iri "
                f"ORDER BY 3 DESC, iri LIMIT {min(int(limit), 2**62)}",
                values,
            ).fetchall()
        top = 1 + (rows[0][2] if rows else 0)
        rows[:0] = db.execute(f"SELECT iri, kind, {top} FROM things WHERE iri = :first AND {of_kind}", values)
    return [Hit(iri, label_of(store, iri), KINDS[kind], round(score, 4)) for iri, kind, score in rows[:limit]]


def count_by_kind(path: Path, text: str) -> dict[str, int]:
    if not (wanted := expression(text)):
        return {}
    with _opened(path) as db:
        rows = db.execute(
            f"SELECT kind, count(DISTINCT id) {_MATCHING} GROUP BY kind", {"expression": wanted}
        )
        return {KINDS[kind]: count for kind, count in rows}


def matching(path: Path, text: str) -> set[str]:
    if not (wanted := expression(text)):
        return set()
    with _opened(path) as db:
        return {iri for (iri,) in db.execute(f"SELECT iri {_MATCHING}", {"expression": wanted})}


def label_of(store: Store, iri: str) -> str | None:
    for predicate in _LABELS:
        quads = store.quads_for_pattern(NamedNode(iri), predicate, None, DefaultGraph())
        if labels := [quad.object.value for quad in quads if isinstance(quad.object, Literal)]:
            return min(labels)
    return None


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path.resolve().as_uri() + "?mode=ro&immutable=1", uri=True)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise
        raise DamagedError(f"The search index {path} is damaged ({error})") from error
