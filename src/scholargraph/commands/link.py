"""`link`: the counts of matched texts, and the review of those that are worth a look."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from scholargraph.archive.records import Archive
from scholargraph.errors import UsageError
from scholargraph.export.atomic_files import whole_file
from scholargraph.export.sheets import write_csv
from scholargraph.index.index import Index
from scholargraph.linking.candidates import Publication
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.model.matches import AFFILIATION, FUNDER, REFERENCE
from scholargraph.rdf.iris import iri_of
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.transform.settings import is_linking, set_joining, set_linking


class Linked(NamedTuple):
    """How many distinct texts of one kind there are, and how they fared."""

    texts: int
    matched: int
    uncertain: int


@dataclass(frozen=True)
class LinkReport:
    """The state of a store's linking."""

    is_on: bool
    affiliations: Linked
    funders: Linked
    references: Linked
    registered: int
    """How many ROR records are loaded."""
    seconds: float


def switch(archive: Archive, kinds: tuple[str, ...] | None, *, on: bool) -> None:
    """Turn linking on or off. `kinds` says what to join too, or is None to leave that as it is."""
    set_linking(archive, on=on)
    if kinds is not None or not on:
        set_joining(archive, kinds or ())


def link_report(snapshot: Snapshot, seconds: float, review: Path | None) -> LinkReport:
    """Count the texts, and write the uncertain ones to the file `review`, if one is given."""
    index, archive = snapshot.with_archive()
    affiliations, funders, references = (
        Linked(*index.texts.count(kind)) for kind in (AFFILIATION, FUNDER, REFERENCE)
    )
    registered = sum(count for name, count in archive.counts().items() if name.startswith("ror "))
    if review:
        origins = {one.origin.rpartition(", line ")[0] for one in archive.of_source(corrections.SOURCE)}
        if str(review.resolve()) in origins:
            raise UsageError(
                f"{review} holds corrections that are in force. Write the review to another file."
            )
        with whole_file(review) as file:
            write_csv(file, corrections.COLUMNS, _review_rows(index, snapshot.manifest.base_iri))
    return LinkReport(is_linking(archive), affiliations, funders, references, registered, seconds)


def _review_rows(index: Index, base_iri: str) -> Iterator[tuple[str, ...]]:
    """Yield a correction for each uncertain text. Its value is filled in if there is only one guess."""
    for kind, text, candidates, works in index.texts.uncertain():
        iris = [iri_of(match.target, base_iri) for match in candidates]
        guesses = "; or ".join(
            f"{iri} ({_label(index, match.target)}, {match.score:g})"
            for iri, match in zip(iris, candidates, strict=True)
        )
        counted = "1 work" if works == 1 else f"{works:,} works"
        yield kind, text, "", iris[0] if len(iris) == 1 else "", f"In {counted}. Perhaps {guesses}"


def _label(index: Index, key: str) -> str:
    found = index.candidates.with_key(key)
    if isinstance(found, Publication):
        return f"{found.label}, {found.year}"
    return ", ".join(filter(None, (found.names[0], found.city, found.country))) if found else "not loaded"
