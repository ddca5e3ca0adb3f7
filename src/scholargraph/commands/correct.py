"""Applying a file of corrections: all of its rows, or none."""

import io
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from scholargraph.archive.records import Stored, pack
from scholargraph.commands.link import SETTING
from scholargraph.errors import InputError
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.loaders.corrections.rows import Correction
from scholargraph.model.matches import REFERENCE
from scholargraph.resolve.entities import NO_SUCH_FIELD
from scholargraph.snapshots import keys as lookup
from scholargraph.transform.entities import merged
from scholargraph.transform.records import contribution
from scholargraph.update import merge as worklist
from scholargraph.update.transaction import Update


def withdraw_corrections(update: Update, path: Path) -> None:
    """Take back all the corrections that came from this file."""
    file = _file_name(path)
    ours = [one.number for one in update.archive.of_source(corrections.SOURCE) if _is_from(one, file)]
    if not ours:
        raise InputError(f"No corrections came from {file}. `correct --list` gives the file of each.")
    update.remove(ours)


def apply_corrections(update: Update, path: Path, text: str) -> None:
    """Make the store's corrections from this file be the rows in its text."""
    file, stored = _file_name(path), update.archive.of_source(corrections.SOURCE)
    rows = corrections.read_corrections(
        str(path), io.StringIO(text), lambda raw: lookup.key_of(update.index, raw)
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


def _file_name(path: Path) -> str:
    return str(path.resolve()).encode(errors="backslashreplace").decode()


def _is_from(stored: Stored, file: str) -> bool:
    return stored.origin.rpartition(", line ")[0] == file


def _notes(update: Update, path: Path, rows: list[tuple[int, Correction]]) -> Iterator[str]:
    """Say which rows have no effect yet, and which erase a value, as one that lacks a cell would."""
    if clearing := [str(line) for line, row in rows if row.action == "set" and not row.value]:
        yield f"{path}: an empty value clears its field, at line {', '.join(clearing)}."
    if any(row.action == REFERENCE for _, row in rows) and not update.archive.setting(SETTING):
        yield "Corrections to references take effect once `scholargraph link` is on."
    for line, row in rows:
        if row.action != REFERENCE and not lookup.is_known(update.index, row.key):
            yield f"{path}, line {line}: nothing loaded matches {row.subject!r} yet. The correction is kept."


def _contradictions(
    update: Update, path: Path, rows: list[tuple[int, Correction]], others: list[tuple[str, Correction]]
) -> Iterator[str]:
    def canonical(key: str) -> str:
        return lookup.canonical(update.index, key)

    answers = {row.question(canonical): (origin, row) for origin, row in others}
    for line, row in rows:
        place, earlier = answers.setdefault(row.question(canonical), (f"line {line}", row))
        if row.contradicts(earlier):
            yield f"{path}, line {line}: contradicts {place}. Keep one of the two."


def _missing_fields(update: Update, path: Path, rows: list[tuple[int, Correction]]) -> Iterator[str]:
    """Name each row that sets a field which its subject does not have. Each subject is merged once."""

    @cache
    def missing_from(key: str) -> set[str]:
        job = worklist.job(update.index, [key], update.settings)
        entity = merged(job.tasks[0], job.context, job.settings)
        return {one.field for one in (entity.findings if entity else ()) if one.reason == NO_SUCH_FIELD}

    for line, row in rows:
        if row.action == "set" and row.attribute in missing_from(lookup.canonical(update.index, row.key)):
            yield f"{path}, line {line}: {row.subject} has no {row.field}. Check the subject and the field."
