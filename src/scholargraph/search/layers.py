"""Reading a generation's search files as one: the base, without what was removed, and with what was added."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scholargraph.archive.database import is_damage
from scholargraph.errors import DamagedError
from scholargraph.search.documents import Document
from scholargraph.search.files import ADDED_FILE, REMOVED_FILE, SEARCH_FILE, SEARCH_FILES

_MATCHING = "FROM texts CROSS JOIN things ON things.id = texts.rowid / 2"


class Row(NamedTuple):
    """One row of a full-text index: a thing's label alone, or all its text."""

    rowid: int
    iri: str
    kind: int
    length: int
    """The number of its words."""


class Layer:
    """One search file."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def highest_id(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM things").fetchone()[0])

    def documents(self) -> Iterator[Document]:
        """Yield every document of a file of changes."""
        return self._db.execute("SELECT * FROM documents")

    def things(self, expression: str) -> dict[str, int]:
        """Return the IRI of each thing that an expression finds, with its kind."""
        return dict(self._db.execute(f"SELECT iri, kind {_MATCHING} WHERE texts MATCH ?", (expression,)))

    def rows(self, expression: str, kind: int | None) -> list[Row]:
        sql = f"""
            SELECT texts.rowid, iri, kind, sz {_MATCHING}
            CROSS JOIN texts_docsize ON texts_docsize.id = texts.rowid
            WHERE texts MATCH ? AND kind = coalesce(?, kind)
        """
        found = self._db.execute(sql, (expression, kind))
        return [Row(rowid, iri, kind, _length(sizes)) for rowid, iri, kind, sizes in found]

    def size(self) -> tuple[int, int]:
        """Return the number of rows and the number of words, from FTS5's "averages record"."""
        (record,) = self._db.execute("SELECT block FROM texts_data WHERE id = 1").fetchone()
        rows, *words = _varints(record) or [0]
        return rows, sum(words)

    def count(self, phrase: str) -> int:
        """Count the rows that have a phrase."""
        return int(
            self._db.execute("SELECT count(*) FROM texts WHERE texts MATCH ?", (phrase,)).fetchone()[0]
        )

    def scores(self, phrase: str, expression: str) -> dict[int, float]:
        """Return FTS5's BM25 for one phrase in each row that the expression finds, within this file alone."""
        # A name is worth more than an abstract.
        sql = "SELECT rowid, -bm25(texts, 10, 5, 1) FROM texts WHERE texts MATCH ?"
        if phrase == expression:
            return dict(self._db.execute(sql, (phrase,)))
        # The plus keeps SQLite from running the search again for each row.
        among = "AND +rowid IN (SELECT rowid FROM texts WHERE texts MATCH ?)"
        return dict(self._db.execute(f"{sql} {among}", (phrase, expression)))


class Layers(NamedTuple):
    """A generation's search files. `removed` has those documents of the base that no longer hold."""

    base: Layer
    added: Layer | None = None
    removed: Layer | None = None

    def things(self, expression: str) -> dict[str, int]:
        """Return the IRI of each thing that an expression finds, with its kind."""
        found = self.base.things(expression)
        if self.added and self.removed:
            for iri in self.removed.things(expression):
                del found[iri]
            found |= self.added.things(expression)
        return found


@contextmanager
def opened_layers(folder: Path) -> Iterator[Layers]:
    """Open the search files in a generation's folder."""
    has_changes = (folder / ADDED_FILE).exists() or (folder / REMOVED_FILE).exists()
    try:
        with ExitStack() as stack:
            layers = []
            for name in SEARCH_FILES if has_changes else (SEARCH_FILE,):
                uri = (folder / name).resolve().as_uri() + "?mode=ro&immutable=1"
                layers.append(Layer(stack.enter_context(closing(sqlite3.connect(uri, uri=True)))))
            yield Layers(*layers)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        raise DamagedError(f"The search index in {folder} is damaged ({error})") from error


@lru_cache(maxsize=4096)
def _length(sizes: bytes) -> int:
    return sum(_varints(sizes))


def _varints(data: bytes) -> list[int]:
    """Read SQLite's numbers of seven bits a byte, of which each but the last has its high bit set."""
    numbers, number = [], 0
    for byte in data:
        number = number << 7 | byte & 0x7F
        if byte < 0x80:
            numbers.append(number)
            number = 0
    return numbers
