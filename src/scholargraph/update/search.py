"""Gathering what an update changes in the search files, and writing them.

Reading text back from Oxigraph is slow. So a new entity brings its own documents, and only a
subject that has changed, or that the user's own RDF also describes, is read from the store.
"""

import pickle
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import msgspec
from pyoxigraph import Store

from scholargraph.index.index import Index
from scholargraph.index.work_lists import KeySet
from scholargraph.rdf.terms import split_lines
from scholargraph.search import writer
from scholargraph.search.documents import Document, affected_by, stored_documents
from scholargraph.search.files import SEARCH_FILE
from scholargraph.store.generation import Generation
from scholargraph.store.manifest import verify_files
from scholargraph.transform.batches import Diff

_decode = msgspec.msgpack.Decoder(list[Document]).decode
_BATCH = 50_000


class SearchChanges:
    """The documents that an update adds and changes. `spool` is an empty file for them to wait in."""

    def __init__(self, index: Index, own_lines: KeySet, spool: IO[bytes]) -> None:
        self._own = index.own_lines if index.own_lines.has_any() else None
        self._spool, self._batches, self._new_count = spool, 0, 0
        self._changed = affected_by(line for lines in own_lines.batches(_BATCH) for line in lines)

    def note(self, diff: Diff, added: bytes) -> None:
        """Take in what one batch of entities has changed, given the N-Triples that it added."""
        pickle.dump(diff.documents, self._spool)
        self._batches += 1
        self._new_count += diff.document_count
        self._changed.update(diff.changed_documents)
        if self._own:
            self._changed.update(self._own.described(affected_by(split_lines(added))))

    def note_lines(self, lines: Iterable[str]) -> None:
        """Take in lines of N-Triples that have come or gone, and that belong to no entity."""
        self._changed.update(affected_by(lines))

    def write(self, folder: Path, store: Store, parent: Generation | None) -> None:
        """Write the search files of the generation in this folder, whose triples are all in `store`."""
        new = self._new_documents(store)
        if parent is None:
            writer.write_afresh(folder, new)
            return
        old = stored_documents(parent.open_store(), self._changed)
        if writer.is_due_to_merge(parent.path, self._new_count + 2 * len(self._changed)):
            # The copy gets a new checksum, under which any damage would pass for its content.
            verify_files(parent.path, parent.manifest, [SEARCH_FILE])
            writer.write_merged(folder, parent.path, old, new)
        else:
            writer.write_changes(folder, parent.path, old, new)

    def _new_documents(self, store: Store) -> Iterator[Document]:
        self._spool.seek(0)
        for _ in range(self._batches):
            yield from (one for one in _decode(pickle.load(self._spool)) if one[0] not in self._changed)
        yield from stored_documents(store, self._changed)
