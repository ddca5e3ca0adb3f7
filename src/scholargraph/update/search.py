"""Gathering what an update changes in the search index.

Reading text back from Oxigraph is slow. So a new entity brings its own documents, and only a
subject that has changed, or that the user's own RDF also describes, is read from the store.
"""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from pyoxigraph import Store

from scholargraph.index.index import Index, as_json
from scholargraph.search.documents import Document, affected_by, stored_documents
from scholargraph.search.writer import write_index
from scholargraph.store.generation import open_published
from scholargraph.store.manifest import GRAPH_FOLDER, SEARCH_FILE
from scholargraph.transform.batches import Changes

_decode = msgspec.msgpack.Decoder(list[Document]).decode


class Searchable:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._is_shared = bool(index.one("SELECT 1 FROM user_lines"))
        self._changed = affected_by(line for (line,) in index.db.execute("SELECT line FROM user_changed"))

    def note(self, changes: Changes) -> None:
        self._index.db.execute("INSERT INTO documents VALUES (?)", (changes.documents,))
        self._changed.update(changes.retold)
        if self._is_shared:
            self._changed.update(
                self._index.column(
                    "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM user_lines "
                    "WHERE line > '<' || value || '>' AND line < '<' || value || '>!')",
                    as_json(list(affected_by(changes.added.decode().split("\n")))),
                )
            )

    def write(self, generation: Path, store: Store, parent: Path | None) -> None:
        old = stored_documents(open_published(parent / GRAPH_FOLDER), self._changed) if parent else ()
        write_index(generation / SEARCH_FILE, parent and parent / SEARCH_FILE, old, self._new(store))

    def _new(self, store: Store) -> Iterator[Document]:
        for (encoded,) in self._index.db.execute("SELECT encoded FROM documents"):
            yield from (one for one in _decode(encoded) if one[0] not in self._changed)
        yield from stored_documents(store, self._changed)
