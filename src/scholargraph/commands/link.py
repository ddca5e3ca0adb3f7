"""A store's linking as its user sees it: the setting, the counts, and the texts that are worth a look."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from scholargraph.archive.records import Archive
from scholargraph.errors import UsageError
from scholargraph.export.atomic_files import whole_file
from scholargraph.export.sheets import write_csv
from scholargraph.index.index import Index
from scholargraph.linking.candidates import Candidate, Publication
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.model.matches import AFFILIATION, FUNDER, REFERENCE, Match
from scholargraph.rdf.iris import iri_of
from scholargraph.snapshots.status import reading
from scholargraph.store.folder import StoreFolder
from scholargraph.store.generation import Generation

SETTING = "linking"


class Linked(NamedTuple):
    """Distinct texts of one kind."""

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


def settled_texts(archive: Archive) -> dict[str, str | None] | None:
    """What the corrections say that texts mean, by their keys. None while linking is off."""
    if not archive.setting(SETTING):
        return None
    rows = (corrections.decode_correction(one.body) for one in archive.of_source(corrections.SOURCE))
    said = sorted(
        (row.key, str(row.meaning or "")) for row in rows if row.action in (AFFILIATION, FUNDER, REFERENCE)
    )
    return {key: meaning or None for key, meaning in said}


def set_linking(archive: Archive, *, on: bool) -> None:
    if on != bool(archive.setting(SETTING)):
        archive.set_setting(SETTING, "on" * on)


def link_report(
    folder: StoreFolder, generation: Generation, seconds: float, review: Path | None
) -> LinkReport:
    sql = "SELECT count(*), count(matches), count(nullif(outcome, '[]')) FROM texts WHERE kind = ?"
    with reading(folder, generation) as (index, archive):
        affiliations, funders, references = (
            Linked(*index.db.execute(sql, (kind,)).fetchone()) for kind in (AFFILIATION, FUNDER, REFERENCE)
        )
        registered = sum(count for name, count in archive.counts().items() if name.startswith("ror "))
        if review:
            origins = {one.origin.rpartition(", line ")[0] for one in archive.of_source(corrections.SOURCE)}
            if str(review.resolve()) in origins:
                raise UsageError(
                    f"{review} holds corrections that are in force. Write the review to another file."
                )
            with whole_file(review) as file:
                write_csv(file, corrections.COLUMNS, _review_rows(index, generation.manifest.base_iri))
        return LinkReport(
            bool(archive.setting(SETTING)), affiliations, funders, references, registered, seconds
        )


def _review_rows(index: Index, base_iri: str) -> Iterator[tuple[str, ...]]:
    """Corrections, for the texts that most works have first. A guess is filled in if it is the only one."""
    rows = index.db.execute(
        "SELECT kind, min(t.text), min(outcome), count(DISTINCT work) FROM texts t CROSS JOIN "
        "text_uses u ON u.text = id "
        "WHERE outcome != '[]' GROUP BY key HAVING count(DISTINCT kind) = 1 AND NOT EXISTS "
        "(SELECT 1 FROM texts other WHERE other.key = t.key AND other.matches NOT NULL) ORDER BY 4 DESC, 1, 2"
    )
    for kind, text, outcome, works in rows:
        guesses = [(Match(*one), iri_of(one[0], base_iri)) for one in json.loads(outcome)]
        listed = "; or ".join(
            f"{iri} ({_label(index, match.target)}, {match.score:g})" for match, iri in guesses
        )
        yield (
            kind,
            text,
            "",
            guesses[0][1] if len(guesses) == 1 else "",
            f"In {works:,} work{'s' * (works > 1)}. Perhaps {listed}",
        )


def _label(index: Index, key: str) -> str:
    body = index.one("SELECT body FROM candidates WHERE key = ?", key)
    found: Candidate | None = body and msgspec.msgpack.decode(body, type=Candidate)
    if isinstance(found, Publication):
        return f"{found.label}, {found.year}"
    return ", ".join(filter(None, (found.names[0], found.city, found.country))) if found else "not loaded"
