"""`link --review`: the doubtful texts and twins, as corrections that wait for a mark."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from scholargraph.errors import UsageError
from scholargraph.export.sheets import write_table
from scholargraph.formats.items import file_in
from scholargraph.index.index import Index
from scholargraph.linking.candidates import Publication
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.plurals import counted
from scholargraph.rdf.iris import iri_of
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.transform.own_rdf import file_name

Row = tuple[str, ...]


def write_review(snapshot: Snapshot, path: Path, twins: Iterable[Mapping[str, Any]]) -> None:
    """Write the uncertain texts, and then `twins`, which are the rows of the query `duplicates`."""
    index, archive = snapshot.with_archive()
    origins = {file_in(one.origin) for one in archive.of_source(corrections.SOURCE)}
    if file_name(str(path)) in origins:
        raise UsageError(f"{path} holds corrections that are in force. Write the review to another file.")
    rows = chain(_text_rows(index, snapshot.manifest.base_iri), map(_twin_row, twins))
    write_table(path, (*corrections.COLUMNS, corrections.MARK), ((*row, "") for row in rows))


def _text_rows(index: Index, base_iri: str) -> Iterator[Row]:
    """Yield a correction for each uncertain text. Its value is filled in if there is only one guess."""
    for kind, text, candidates, works in index.texts.uncertain():
        iris = [iri_of(match.target, base_iri) for match in candidates]
        guesses = "; or ".join(
            f"{iri} ({_label(index, match.target)}, {match.score:g})"
            for iri, match in zip(iris, candidates, strict=True)
        )
        yield (
            kind,
            text,
            "",
            iris[0] if len(iris) == 1 else "",
            f"In {counted(works, 'work')}. Perhaps {guesses}",
        )


def _twin_row(twin: Mapping[str, Any]) -> Row:
    uses = "" if twin["kind"] == "work" else f" The first has {counted(twin['works'], 'work')}."
    return (
        twin["action"],
        twin["subject"],
        "",
        twin["value"],
        f"One {twin['kind']}? {twin['note']}.{uses}",
    )


def _label(index: Index, key: str) -> str:
    found = index.candidates.with_key(key)
    if isinstance(found, Publication):
        return f"{found.label}, {found.year}"
    return ", ".join(filter(None, (found.names[0], found.city, found.country))) if found else "not loaded"
