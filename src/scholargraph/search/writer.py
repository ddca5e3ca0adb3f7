"""Writing a generation's search files: afresh, or as its parent's with some changes."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from scholargraph import disk
from scholargraph.search.documents import Document
from scholargraph.search.files import ADDED_FILE, REMOVED_FILE, SEARCH_FILE
from scholargraph.search.layers import opened_layers
from scholargraph.search.words import TOKENIZER

# The text itself is not kept, since the graph has it. A thing has the row 2 * id for its label alone, and the
# next for all its text, if it has more: BM25 would otherwise rank a title lower for having an abstract.
_SCHEMA = f"""
CREATE TABLE things (id INTEGER PRIMARY KEY, iri TEXT NOT NULL, kind INTEGER NOT NULL);
CREATE VIRTUAL TABLE texts USING fts5 (label, other_names, abstract, content = '', tokenize = "{TOKENIZER}");
INSERT INTO texts (texts, rank) VALUES ('hashsize', 16000000);
"""
# The two files of changes do keep it, so that they can be merged into the base.
_DOCUMENTS = "CREATE TABLE documents (iri TEXT PRIMARY KEY, kind, label, other_names, abstract);"
_FORGET = "INSERT INTO texts (texts, rowid, label, other_names, abstract) VALUES ('delete', ?, ?, ?, ?)"
_BATCH = 10_000
# Each update copies the changes, and a merge copies the base. So they are merged at this share of the base.
_SHARE_TO_MERGE, _FEWEST_TO_MERGE = 0.05, 500


def write_afresh(folder: Path, documents: Iterable[Document]) -> None:
    with _writing(folder / SEARCH_FILE, None) as base:
        base.add(documents)


def is_due_to_merge(parent: Path, changes: int) -> bool:
    """Say whether the parent's changes, with this many more, are enough to merge into the base."""
    with opened_layers(parent) as layers:
        changes += sum(layer.highest_id() for layer in (layers.added, layers.removed) if layer)
        return changes > max(_FEWEST_TO_MERGE, _SHARE_TO_MERGE * layers.base.highest_id())


def write_merged(folder: Path, parent: Path, old: Iterable[Document], new: Iterable[Document]) -> None:
    """Write a base that has the parent's changes, has lost the `old` documents and has gained the `new`."""
    with _writing(folder / SEARCH_FILE, parent / SEARCH_FILE) as base, opened_layers(parent) as layers:
        if layers.added and layers.removed:
            base.remove(layers.removed.documents())
            base.add(layers.added.documents())
        base.remove(old)
        base.add(new)


def write_changes(folder: Path, parent: Path, old: Iterable[Document], new: Iterable[Document]) -> None:
    """Share the parent's base, and add to its changes the loss of `old` and the gain of `new`."""
    disk.link_or_copy(parent / SEARCH_FILE, folder / SEARCH_FILE)
    with (
        _writing(folder / ADDED_FILE, parent / ADDED_FILE, keeps_text=True) as added,
        _writing(folder / REMOVED_FILE, parent / REMOVED_FILE, keeps_text=True) as removed,
    ):
        listed = list(old)
        recent = {document for document in listed if added.has(document[0])}
        added.remove(recent)
        removed.add(document for document in listed if document not in recent)
        added.add(new)


class _Writer:
    def __init__(self, db: sqlite3.Connection, *, keeps_text: bool) -> None:
        self._db, self._keeps_text = db, keeps_text

    def has(self, iri: str) -> bool:
        return self._id_of(iri) is not None

    def add(self, documents: Iterable[Document]) -> None:
        (last,) = self._db.execute("SELECT coalesce(max(id), 0) FROM things").fetchone()
        numbered = enumerate(documents, last + 1)
        while some := list(islice(numbered, _BATCH)):
            self._db.executemany("INSERT INTO things VALUES (?, ?, ?)", [(id, *one[:2]) for id, one in some])
            self._db.executemany(
                "INSERT INTO texts (rowid, label, other_names, abstract) VALUES (?, ?, ?, ?)",
                [row for id, one in some for row in _rows(id, one)],
            )
            if self._keeps_text:
                self._db.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", [one for _, one in some])

    def remove(self, documents: Iterable[Document]) -> None:
        """Forget some documents. The full-text index has no content, so it must be told what they said."""
        remaining = iter(documents)
        while some := list(islice(remaining, _BATCH)):
            rows = [row for one in some for row in _rows(self._id_of(one[0]), one)]
            for table in ("things", "documents") if self._keeps_text else ("things",):
                self._db.executemany(f"DELETE FROM {table} WHERE iri = ?", [one[:1] for one in some])
            self._db.executemany(_FORGET, sorted(rows))  # FTS5 writes a segment each time the ids go down

    def _id_of(self, iri: str) -> Any:
        row = self._db.execute("SELECT id FROM things WHERE iri = ?", (iri,)).fetchone()
        return row and row[0]


@contextmanager
def _writing(path: Path, original: Path | None, *, keeps_text: bool = False) -> Iterator[_Writer]:
    """Open a copy of the original, or a new file if there is none."""
    is_copy = original is not None and original.exists()
    if original and is_copy:
        shutil.copyfile(original, path)
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        # Nobody reads it until its generation is sealed, and a crash discards it.
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32768")
        if not is_copy:
            db.executescript(_SCHEMA + _DOCUMENTS if keeps_text else _SCHEMA)
        db.execute("BEGIN")
        yield _Writer(db, keeps_text=keeps_text)
        db.execute("CREATE UNIQUE INDEX IF NOT EXISTS things_by_iri ON things (iri)")  # quicker made last
        db.execute("COMMIT")


def _rows(id: int, document: Document) -> list[tuple[int, str, str, str]]:
    _, _, labels, other_names, abstracts = document
    alone = (2 * id, labels, "", "")
    return [alone, (2 * id + 1, labels, other_names, abstracts)] if other_names or abstracts else [alone]
