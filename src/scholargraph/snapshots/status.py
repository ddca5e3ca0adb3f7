"""What a store holds, in counts."""

from dataclasses import dataclass

from scholargraph.archive.format import FORMAT_VERSION
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.transform.report import all_totals
from scholargraph.transform.settings import Settings


@dataclass(frozen=True)
class Status:
    """What a store holds."""

    path: str
    format: int
    generation: int
    published_at: str
    base_iri: str
    omit: tuple[str, ...]
    records: dict[str, int]
    totals: dict[str, int]
    findings: dict[str, int]
    bytes: int


def status(snapshot: Snapshot) -> Status:
    manifest = snapshot.manifest
    index, archive = snapshot.with_archive()
    return Status(
        str(snapshot.folder.path),
        FORMAT_VERSION,
        manifest.number,
        manifest.published,
        manifest.base_iri,
        Settings.of(archive).omit,
        archive.counts(),
        all_totals(manifest.totals),
        index.findings.count_by_action(),
        snapshot.folder.size(),
    )
