"""Reading a store's archive and index: findings, traces, counts and corrections."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import NamedTuple, get_args

from scholargraph.archive.faults import ArchiveFaults
from scholargraph.archive.format import FORMAT_VERSION
from scholargraph.archive.records import Archive
from scholargraph.errors import DamagedArchiveError, NotFoundError, OutdatedError, UsageError
from scholargraph.index.index import Index
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.model.findings import Action, Finding
from scholargraph.notices import warn
from scholargraph.rdf.iris import iri_of
from scholargraph.snapshots import keys as lookup
from scholargraph.snapshots.identifiers import occurs, published_index
from scholargraph.snapshots.provenance import Trace, trace, with_origin
from scholargraph.store.folder import StoreFolder
from scholargraph.store.generation import Generation
from scholargraph.transform.report import all_totals
from scholargraph.transform.settings import Settings
from scholargraph.update.writer import stems_from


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


@contextmanager
def reading(folder: StoreFolder, generation: Generation) -> Iterator[tuple[Index, Archive]]:
    with closing(Archive(folder.archive_path)) as archive:
        if not stems_from(generation.manifest, archive):
            raise OutdatedError(f"The archive in {folder.path} is not the one that its graph was made from")
        if generation.manifest.rules != Settings.of(archive).rules:
            raise OutdatedError(f"The graph in {folder.path} was built by another version of scholargraph")
        with published_index(folder, generation) as index:
            yield index, archive


def require_servable(folder: StoreFolder, generation: Generation) -> None:
    """Raise DamagedError if a server could not use this generation. Without its archive, it mostly can."""
    try:
        with reading(folder, generation):
            generation.open_store()
    except DamagedArchiveError as damage:
        warn(str(damage))


def status(folder: StoreFolder, generation: Generation) -> Status:
    manifest = generation.manifest
    with reading(folder, generation) as (index, archive):
        return Status(
            str(folder.path),
            FORMAT_VERSION,
            manifest.number,
            manifest.published,
            manifest.base_iri,
            Settings.of(archive).omit,
            archive.counts(),
            all_totals(manifest.tally),
            dict(index.db.execute("SELECT action, count(*) FROM findings GROUP BY action")),
            folder.size(),
        )


def findings(folder: StoreFolder, generation: Generation, action: str | None) -> list[Finding]:
    """The gravest first."""
    if action is not None and (action := re.sub("[-_]", " ", action.lower())) not in get_args(Action):
        raise UsageError(f"{action!r} is not an action. Choose one of {', '.join(get_args(Action))}.")
    order = "ORDER BY instr('held back dropped repaired warning noted', action), record, entity, field, value"
    with reading(folder, generation) as (index, archive):
        return [
            with_origin(archive, *found)
            for found in index.findings(f"action = coalesce(?, action) {order}", action)
        ]


class FindingGroup(NamedTuple):
    action: str
    field: str
    reason: str
    total: int


def finding_groups(folder: StoreFolder, generation: Generation) -> list[FindingGroup]:
    """The commonest first."""
    sql = "SELECT action, field, reason, count(*) FROM findings GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3"
    with reading(folder, generation) as (index, _):
        return list(map(FindingGroup._make, index.db.execute(sql)))


def findings_like(
    folder: StoreFolder,
    generation: Generation,
    *,
    action: str,
    field: str,
    reason: str,
    start: int,
    most: int,
) -> list[Finding]:
    """An empty reason stands for all the findings of that action."""
    condition = (
        "action = ?1 AND (?3 = '' OR field = ?2 AND reason = ?3) ORDER BY record, entity, value LIMIT ?4, ?5"
    )
    with reading(folder, generation) as (index, _):
        return [finding for _, finding in index.findings(condition, action, field, reason, start, most)]


def show(folder: StoreFolder, generation: Generation, identifier: str) -> Trace:
    with reading(folder, generation) as (index, archive):
        key = lookup.canonical_key(index, identifier)
        if key is None:
            raise NotFoundError(
                f"{identifier!r} is not an identifier. Give a DOI, ORCID iD, ROR id, OpenAlex id, "
                "ISSN or IRI."
            )
        if not lookup.is_known(index, key):
            if occurs(generation.open_store(), iri := iri_of(key, generation.manifest.base_iri)):
                raise NotFoundError(
                    f"No record has {identifier}: only your own RDF does. Query it with DESCRIBE <{iri}>."
                )
            raise NotFoundError(
                f"Nothing in the store has the identifier {identifier}. Check it, or load its record."
            )
        return trace(index, archive, key)


def listed_corrections(folder: StoreFolder) -> list[dict[str, str]]:
    """The corrections in force. If some are damaged, the error that names them carries the others."""
    with closing(Archive(folder.archive_path)) as archive:
        stored = archive.of_source(corrections.SOURCE)
    listed, faults = [], ArchiveFaults()
    for one in stored:
        if one.is_whole:
            row = corrections.decode_correction(one.body)
            listed.append(
                {**{name: getattr(row, name) for name in corrections.COLUMNS}, "origin": one.origin}
            )
        else:
            faults.records[one.number] = one.title
    if faults:
        error = faults.error(folder.archive_path)
        error.readable += listed
        raise error
    return listed
