"""`report`: from a selection to a page or a workbook."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from scholargraph.archive.records import Archive
from scholargraph.commands.coverage import notes_on_coverage
from scholargraph.commands.query import checked_options
from scholargraph.errors import UsageError
from scholargraph.export.atomic_files import whole_file
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.rdf.iris import has_iri, iri_of
from scholargraph.report.contents import Report, make_report
from scholargraph.report.page import as_html
from scholargraph.report.scope import Scope, scope_of
from scholargraph.report.workbook import write_workbook
from scholargraph.snapshots.identifiers import identify
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.sparql.client import QueryRunner


def write_report(
    runner: QueryRunner, snapshot: Snapshot, path: Path, params: Mapping[str, object], title: str | None
) -> list[str]:
    """Write a report in the format that the file's name tells, and return what a reader should be told."""
    if (suffix := path.suffix.lower()) not in (".html", ".htm", ".xlsx"):
        hint = " For a PDF, print the page from a browser." if suffix == ".pdf" else ""
        raise UsageError(f"A report's name ends in .html or .xlsx, and {path} does not.{hint}")
    scope = checked_scope(snapshot, params)
    works = runner.run(snapshot.generation, scope.sparql, checked_options(False))
    report = report_on(snapshot, scope, (row["work"] for row in works), title)
    with whole_file(path) as file:
        if suffix == ".xlsx":
            write_workbook(file, report)
        else:
            file.write(as_html(report))
    return [*report.notes, *report.advice]


def checked_scope(snapshot: Snapshot, params: Mapping[str, object]) -> Scope:
    return scope_of(params, partial(identify, snapshot), int(snapshot.manifest.published[:4]))


def report_on(snapshot: Snapshot, scope: Scope, works: Iterable[str], title: str | None) -> Report:
    _, archive = snapshot.with_archive()
    store, manifest = snapshot.store, snapshot.manifest
    report = make_report(scope, works, store, archive, manifest, _corrected(snapshot, archive), title)
    report.notes.extend(notes_on_coverage(store, archive, scope, int(manifest.published[:4])))
    return report


def _corrected(snapshot: Snapshot, archive: Archive) -> frozenset[str]:
    """Return the IRIs of the things that a correction is about."""
    rows = (corrections.decode_correction(one.body) for one in archive.of_source(corrections.SOURCE))
    named = (key for row in rows for key in (row.key, *row.works.values()))
    base_iri = snapshot.manifest.base_iri
    return frozenset(
        iri_of(key, base_iri) for key in map(snapshot.lookup.in_graph, named) if key and has_iri(key)
    )
