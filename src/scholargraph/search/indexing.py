"""Writing a generation's search index: afresh, or as a copy of its parent's with the changes made."""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from pyoxigraph import Store

from scholargraph.search import documents
from scholargraph.search.documents import Piece
from scholargraph.search.words import TOKENIZER

# The text itself is not kept, since the graph has it. A thing has the row 2 * id for its label alone, and the
# next for all its text, if it has more: BM25 would otherwise rank a title lower for having an abstract.
_SCHEMA = f"""
CREATE TABLE things (id INTEGER PRIMARY KEY, iri TEXT NOT NULL UNIQUE, kind INTEGER NOT NULL);
CREATE VIRTUAL TABLE texts USING fts5 (label, other_names, abstract, content = '', tokenize = "{TOKENIZER}");
INSERT INTO texts (texts, rank) VALUES ('hashsize', 16000000);
"""
# A word that no search asks for, so that a phrase cannot run from one name into the next.
_BETWEEN = " \u0301 "

Document = tuple[str, int, tuple[str, str, str]]


def write_index(path: Path, store: Store) -> None:
    with _writing(path) as db:
        db.executescript(_SCHEMA + "BEGIN")
        _add(db, documents.every_piece(store))


def update_index(path: Path, store: Store, parent_path: Path, parent: Store, changed: Iterable[str]) -> None:
    """`changed` holds the N-Triples lines by which `store` may differ from `parent`."""
    parts = (line.split(" ", 2) for line in changed if line.startswith("<"))
    iris = {subject[1:-1] for subject, predicate, _ in parts if predicate in documents.PREDICATES}
    shutil.copyfile(parent_path, path)
    with _writing(path) as db:
        db.execute("BEGIN")
        # An index without content can forget a document only when told what it said.
        old = [
            row
            for iri, _, texts in _documents(db, documents.pieces_of(parent, iris))
            for row in _rows(db.execute("SELECT id FROM things WHERE iri = ?", (iri,)).fetchone()[0], texts)
        ]
        db.executemany("DELETE FROM things WHERE id = ? / 2", [row[:1] for row in old])
        db.executemany(
            "INSERT INTO texts (texts, rowid, label, other_names, abstract) VALUES ('delete', ?, ?, ?, ?)",
            sorted(old),  # FTS5 writes a segment each time the ids go down
        )
        _add(db, documents.pieces_of(store, iris))


@contextmanager
def _writing(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        # Nobody reads it until its generation is sealed, and a crash discards it.
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32768")
        yield db
        db.execute("COMMIT")
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _add(db: sqlite3.Connection, pieces: Iterable[Piece]) -> None:
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM things").fetchone()
    things: list[tuple[int, str, int]] = []
    texts: list[tuple[int, str, str, str]] = []

    def flush() -> None:
        db.executemany("INSERT INTO things VALUES (?, ?, ?)", things)
        db.executemany("INSERT INTO texts (rowid, label, other_names, abstract) VALUES (?, ?, ?, ?)", texts)
        things.clear()
        texts.clear()

    for id, (iri, kind, fields) in enumerate(_documents(db, pieces), last + 1):
        things.append((id, iri, kind))
        texts.extend(_rows(id, fields))
        if len(things) == 10_000:
            flush()
    flush()


def _rows(id: int, texts: tuple[str, str, str]) -> list[tuple[int, str, str, str]]:
    alone = (2 * id, texts[0], "", "")
    return [alone, (2 * id + 1, *texts)] if texts[1] or texts[2] else [alone]


def _documents(db: sqlite3.Connection, pieces: Iterable[Piece]) -> Iterator[Document]:
    """SQLite does the grouping, since a large graph's abstracts would not fit in memory."""
    db.execute("CREATE TEMP TABLE pieces (iri, field, value)")
    db.executemany("INSERT INTO pieces VALUES (?, ?, ?)", pieces)
    for iri, rows in groupby(db.execute("SELECT * FROM pieces ORDER BY 1, 2, 3"), itemgetter(0)):
        fields: tuple[list[str], ...] = ([], [], [], [])
        for _, field, value in rows:
            fields[field].append(value)
        labels, other_names, abstracts, kinds = fields
        if labels or abstracts:
            kind = int(kinds[0]) if kinds else len(documents.KINDS) - 1
            yield iri, kind, (_BETWEEN.join(labels), _BETWEEN.join(other_names), _BETWEEN.join(abstracts))
    db.execute("DROP TABLE pieces")
