"""Applying a file of corrections: all of its rows, or none."""

import io
from collections.abc import Iterator
from pathlib import Path

import msgspec

from scholargraph.archive.records import pack
from scholargraph.errors import InputError
from scholargraph.loaders import corrections
from scholargraph.loaders.containers.files import read_text
from scholargraph.loaders.corrections import Correction
from scholargraph.model.matches import REFERENCE
from scholargraph.pipeline import lookup, worklist
from scholargraph.pipeline.build import merged
from scholargraph.pipeline.describe import contribution
from scholargraph.pipeline.link_state import SETTING
from scholargraph.pipeline.update import Update
from scholargraph.resolve.entities import NO_SUCH_FIELD


def apply_corrections(update: Update, path: Path, *, withdraw: bool) -> None:
    """Make the store's corrections from this file be the file's rows, or take them all back."""
    file = str(path.resolve()).encode(errors="backslashreplace").decode()
    stored = update.archive.of_source(corrections.SOURCE)
    ours = [one for one in stored if one.origin.rpartition(", line ")[0] == file]
    if withdraw:
        if not ours:
            raise InputError(f"No corrections came from {file}. `correct --list` gives the file of each.")
        update.remove([one.number for one in ours])
        return
    source = io.StringIO(read_text(path))
    rows = corrections.read_corrections(str(path), source, lambda raw: lookup.key_of(update.index, raw))
    numbers = {one.number for one in ours}
    others = [
        (one.origin, corrections.decode_correction(one.body)) for one in stored if one.number not in numbers
    ]
    faults = list(_contradictions(update, path, rows, others))
    listed = {row.record(file) for _, row in rows}
    update.remove([one.number for one in ours if one.record not in listed])
    for line, row in rows:
        if row.action == REFERENCE:
            if line == next(n for n, one in rows if one.action == REFERENCE) and not update.archive.setting(
                SETTING
            ):
                update.report.notes.append(
                    "Corrections to references take effect once `scholargraph link` is on."
                )
        elif not lookup.is_known(update.index, row.key):
            update.report.notes.append(
                f"{path}, line {line}: nothing loaded matches {row.subject!r} yet. The correction is kept."
            )
        record, body = row.record(file), msgspec.json.encode(row)
        update.put(
            [(pack(record, "", f"{file}, line {line}", body), contribution(record, "", body))], replace=True
        )
        if row.action == "set" and _has_no_such_field(update, row):
            faults.append(
                f"{path}, line {line}: {row.subject} has no {row.field}. Check the subject and the field."
            )
    if faults:
        raise corrections.refusal(faults)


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


def _has_no_such_field(update: Update, row: Correction) -> bool:
    job = worklist.job(update.index, [lookup.canonical(update.index, row.key)], update.settings)
    entity = merged(job.tasks[0], job.context, job.settings)
    found = entity.findings if entity else ()
    return any(one.reason == NO_SUCH_FIELD and one.field == row.attribute for one in found)
