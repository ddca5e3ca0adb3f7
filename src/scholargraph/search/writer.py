"""Writing a generation's search index: afresh, or as a copy of its parent's with the changes made."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from scholargraph.search.documents import Document
from scholargraph.search.words import TOKENIZER

# The text itself is not kept, since the graph has it. A thing has the row 2 * id for its label alone, and the
# next for all its text, if it has more: BM25 would otherwise rank a title lower for having an abstract.
_SCHEMA = f"""
CREATE TABLE things (id INTEGER PRIMARY KEY, iri TEXT NOT NULL, kind INTEGER NOT NULL);
CREATE VIRTUAL TABLE texts USING fts5 (label, other_names, abstract, content = '', tokenize = "{TOKENIZER}");
INSERT INTO texts (texts, rank) VALUES ('hashsize', 16000000);
"""
_BATCH = 10_000


def write_index(path: Path, parent: Path | None, old: Iterable[Document], new: Iterable[Document]) -> None:
    """`old` is what the parent's index must forget. Having no content, it must be told what that said."""
    if parent:
        shutil.copyfile(parent, path)
    with _writing(path) as db:
        db.executescript("BEGIN" if parent else _SCHEMA + "BEGIN")
        _remove(db, iter(old))
        _add(db, iter(new))
        db.execute("CREATE UNIQUE INDEX IF NOT EXISTS things_by_iri ON things (iri)")


@contextmanager
def _writing(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        # Nobody reads it until its generation is sealed, and a crash discards it.
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32768")
        yield db
        db.execute("COMMIT")


def _remove(db: sqlite3.Connection, documents: Iterator[Document]) -> None:
    find = "SELECT id FROM things WHERE iri = ?"
    while some := list(islice(documents, _BATCH)):
        rows = [row for one in some for row in _rows(db.execute(find, one[:1]).fetchone()[0], one)]
        db.executemany("DELETE FROM things WHERE iri = ?", [one[:1] for one in some])
        db.executemany(
            "INSERT INTO texts (texts, rowid, label, other_names, abstract) VALUES ('delete', ?, ?, ?, ?)",
            sorted(rows),  # FTS5 writes a segment each time the ids go down
        )


def _add(db: sqlite3.Connection, documents: Iterator[Document]) -> None:
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM things").fetchone()
    numbered = enumerate(documents, last + 1)
    while some := list(islice(numbered, _BATCH)):
        db.executemany("INSERT INTO things VALUES (?, ?, ?)", [(id, *one[:2]) for id, one in some])
        db.executemany(
            "INSERT INTO texts (rowid, label, other_names, abstract) VALUES (?, ?, ?, ?)",
            [row for id, one in some for row in _rows(id, one)],
        )


def _rows(id: int, document: Document) -> list[tuple[int, str, str, str]]:
    _, _, labels, other_names, abstracts = document
    alone = (2 * id, labels, "", "")
    return [alone, (2 * id + 1, labels, other_names, abstracts)] if other_names or abstracts else [alone]
