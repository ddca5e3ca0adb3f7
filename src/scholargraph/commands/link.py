"""`link`: turning it on and off, and the counts of what it has matched and joined."""

from dataclasses import dataclass, field
from typing import NamedTuple

from scholargraph.archive.records import Archive
from scholargraph.index.index import Index
from scholargraph.model.joins import PEOPLE
from scholargraph.model.matches import AFFILIATION, FUNDER, REFERENCE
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
    joined: dict[str, int] = field(default_factory=dict)
    """For each kind that is being joined, how many have been joined to another. For people, authorships."""


def switch(archive: Archive, kinds: tuple[str, ...] | None, *, on: bool) -> None:
    """Turn linking on or off. `kinds` says what to join too, or is None to leave that as it is."""
    set_linking(archive, on=on)
    if kinds is not None or not on:
        set_joining(archive, kinds or ())


def link_report(snapshot: Snapshot, seconds: float) -> LinkReport:
    index, archive = snapshot.with_archive()
    affiliations, funders, references = (
        Linked(*index.texts.count(kind)) for kind in (AFFILIATION, FUNDER, REFERENCE)
    )
    registered = sum(count for name, count in archive.counts().items() if name.startswith("ror "))
    return LinkReport(
        is_linking(archive), affiliations, funders, references, registered, seconds, _joined(index)
    )


def _joined(index: Index) -> dict[str, int]:
    counts = index.joins.count_by_kind()
    counts[PEOPLE] = index.signatures.count_joined()
    return {kind: counts[kind] for kind in index.joins.kinds()}
