"""`correct`: applying a file of corrections, with all of its rows or none."""

import io
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

import msgspec

from scholargraph.archive.faults import ArchiveFaults
from scholargraph.archive.records import Archive, Stored, pack
from scholargraph.errors import InputError
from scholargraph.formats.items import file_in
from scholargraph.index.merge_inputs import own_records, read_batch
from scholargraph.loaders import registry
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.loaders.corrections.rows import Correction
from scholargraph.model.matches import REFERENCE
from scholargraph.rdf.iris import iri_of
from scholargraph.resolve.entities import NO_SUCH_FIELD
from scholargraph.store.folder import StoreFolder
from scholargraph.transform.entities import merged
from scholargraph.transform.own_rdf import file_name
from scholargraph.transform.records import contribution
from scholargraph.transform.settings import is_linking
from scholargraph.update.transaction import Update


def withdraw_corrections(update: Update, path: Path) -> None:
    """Take back all the corrections that came from this file."""
    file = file_name(str(path))
    ours = [one.number for one in update.archive.of_source(corrections.SOURCE) if _is_from(one, file)]
    if not ours:
        raise InputError(f"No corrections came from {file}. `correct --list` gives the file of each.")
    update.remove(ours)


def apply_corrections(update: Update, path: Path, text: str) -> None:
    """Make the store's corrections from this file be the rows in its text."""
    file, stored = file_name(str(path)), update.archive.of_source(corrections.SOURCE)
    rows, unmarked = corrections.read_corrections(str(path), io.StringIO(text), update.lookup)
    if unmarked:
        update.report.notes.append(
            f"{path}: {unmarked:,} of {unmarked + len(rows):,} rows have no x under {corrections.MARK}, "
            "so they take no effect."
        )
    others = [
        (one.origin, corrections.decode_correction(one.body)) for one in stored if not _is_from(one, file)
    ]
    faults = list(_contradictions(update, path, rows, others))
    update.report.notes += _notes(update, path, rows)
    listed = {row.record(file) for _, row in rows}
    update.remove([one.number for one in stored if _is_from(one, file) and one.record not in listed])
    encoded = [(row.record(file), f"{file}, line {line}", msgspec.json.encode(row)) for line, row in rows]
    update.put(
        [
            (pack(record, "", origin, body), contribution(record, "", body))
            for record, origin, body in encoded
        ],
        replace=True,
    )
    if faults := [*faults, *_missing_fields(update, path, rows)]:
        raise corrections.refusal(faults)


def _is_from(stored: Stored, file: str) -> bool:
    return file_in(stored.origin) == file


def _notes(update: Update, path: Path, rows: list[tuple[int, Correction]]) -> Iterator[str]:
    """Say which rows have no effect yet, and which erase a value, as one that lacks a cell would."""
    if clearing := [str(line) for line, row in rows if row.action == "set" and not row.value]:
        yield f"{path}: an empty value clears its field, at line {', '.join(clearing)}."
    if any(row.action == REFERENCE for _, row in rows) and not is_linking(update.archive):
        yield "Corrections to references take effect once `scholargraph link` is on."
    for line, row in rows:
        if row.action == "exclude" and (twins := _twins_of(update, row.key)):
            yield (
                f"{path}, line {line}: `link` had joined {row.subject} with {' and '.join(twins)}, "
                "which stays. To leave that out too, give it a row."
            )
        if row.action == "same" and (source := _source_of_both(update, row)):
            yield (
                f"{path}, line {line}: {source} has a record of each of the two works. Where they differ, as "
                "in citations or open access, the newer record's value is used. Check the result with "
                "`show`, or use `exclude` on the duplicate instead."
            )
        if row.action != REFERENCE and row.key not in row.works and not update.lookup.is_known(row.key):
            yield f"{path}, line {line}: nothing loaded matches {row.subject!r} yet. The correction is kept."


def _source_of_both(update: Update, row: Correction) -> str | None:
    """Name a source that has a record of each of two works which are not one yet."""
    pair = {update.index.aliases.canonical(key) for key in (row.key, str(row.meaning))}
    if len(pair) < 2:
        return None
    first, second = (
        {
            one.record.source
            for one in own_records(update.index, update.archive, key)
            if one.record.kind == "work"
        }
        for key in pair
    )
    return min(map(registry.title_of, first & second), default=None)


def _twins_of(update: Update, key: str) -> list[str]:
    joins, key = update.index.joins, update.index.aliases.canonical(key)
    twins = [*joins.led_by([key]), *(join.leader for join in joins.among([key]).values())]
    return [iri_of(twin, update.settings.base_iri) for twin in sorted(twins)]


def _contradictions(
    update: Update, path: Path, rows: list[tuple[int, Correction]], others: list[tuple[str, Correction]]
) -> Iterator[str]:
    canonical = update.index.aliases.canonical
    answers = {row.question(canonical): (origin, row) for origin, row in others}
    for line, row in rows:
        place, earlier = answers.setdefault(row.question(canonical), (f"line {line}", row))
        if row.contradicts(earlier):
            yield f"{path}, line {line}: contradicts {place}. Keep one of the two."


def _missing_fields(update: Update, path: Path, rows: list[tuple[int, Correction]]) -> Iterator[str]:
    """Name each row about a field which its subject does not have. Each subject is merged once."""

    @cache
    def missing_from(key: str) -> set[str]:
        batch = read_batch(update.index, [key], update.settings)
        entity = merged(batch.inputs[0], batch.context, batch.settings)
        misfits = (one for one in (entity.findings if entity else ()) if one.reason == NO_SUCH_FIELD)
        return {one.record or one.field for one in misfits}

    canonical, file = update.index.aliases.canonical, file_name(str(path))
    for line, row in rows:
        if row.action in ("set", "add", "remove") and not missing_from(canonical(row.key)).isdisjoint(
            (row.attribute, row.record(file).name)
        ):
            yield f"{path}, line {line}: {row.subject} has no {row.field}. Check the subject and the field."
        elif any(row.record(file).name in missing_from(canonical(work)) for work in row.works.values()):
            yield f"{path}, line {line}: its work has no author with that IRI. Copy it from the graph."


def listed_corrections(folder: StoreFolder) -> list[dict[str, str]]:
    """List the corrections in force. If some are damaged, the error that names them carries the others."""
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
