"""Keeping in the archive the triples that the user has written, and that no file holds.

They are records of a thousand lines at most. New lines make new records, and a deletion rewrites only the
record that has the line, so a write costs the same however much has been written before.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pyoxigraph import Quad

from scholargraph.archive.records import pack
from scholargraph.model.records import RecordId
from scholargraph.rdf.terms import split_lines
from scholargraph.transform import own_rdf
from scholargraph.transform.records import contribution
from scholargraph.update.transaction import Update

_LINES_IN_RECORD = 1000


def keep_written(update: Update, added: Iterable[Quad], removed: Iterable[Quad], origin: str) -> None:
    """Add and remove written triples, whose literals must be as Oxigraph stores them."""
    shortened: defaultdict[int, set[str]] = defaultdict(set)
    for line, number in _holders(update, list(map(own_rdf.line_of, removed))):
        shortened[number].add(line)
    for number, gone in shortened.items():
        stored = update.archive.numbered(number)
        if kept := [line for line in split_lines(stored.body) if line not in gone]:
            _put(update, stored.record, stored.origin, kept)
        else:
            update.remove([number])

    lines = sorted(map(own_rdf.line_of, added))
    known = {line for line, _ in _holders(update, lines)}
    new = [line for line in lines if line not in known]
    for start in range(0, len(new), _LINES_IN_RECORD):
        record = RecordId(own_rdf.SOURCE, own_rdf.WRITTEN, uuid.uuid4().hex)
        _put(update, record, origin, new[start : start + _LINES_IN_RECORD])


def _holders(update: Update, lines: list[str]) -> Iterator[tuple[str, int]]:
    """Yield each of these lines that has been written, with the number of its record."""
    holders = update.index.own_lines.holders(lines)
    numbers = {number for some in holders.values() for number in some}
    written = {number for number in numbers if not own_rdf.file_of(update.archive, number)}
    return ((line, number) for line, some in holders.items() for number in some if number in written)


def _put(update: Update, record: RecordId, origin: str, lines: list[str]) -> None:
    body = "".join(lines).encode()
    update.put([(pack(record, "", origin, body), contribution(record, "", body))], replace=True)
