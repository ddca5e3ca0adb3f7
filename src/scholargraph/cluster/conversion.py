"""A conversion from start to finish."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from distributed import Client, KilledWorker

from scholargraph.cluster import identity, input_files, records
from scholargraph.cluster.client import check_workers, connected_client
from scholargraph.cluster.entities import MergedWorks, Shared, write_things, write_works
from scholargraph.cluster.identity import Resolved
from scholargraph.cluster.output import Output, Written
from scholargraph.cluster.places import Place
from scholargraph.cluster.tables import Table, Tables
from scholargraph.errors import InputError, ServiceError, StoreError, UsageError
from scholargraph.formats.items import MEGABYTE
from scholargraph.keywords import StrPath
from scholargraph.model.findings import Finding
from scholargraph.progress import Progress
from scholargraph.transform.report import MOST_LISTED, LoadReport, all_totals
from scholargraph.transform.settings import Settings
from scholargraph.transform.steps import make_entities

# A partition's records, as JSON. Small ones keep a small input's workers busy; a worker needs
# about ten times a partition's size in memory.
_SMALL_BYTES, _MOST_SMALL, _LARGEST_BYTES = 40 * MEGABYTE, 32, 128 * MEGABYTE


def convert(
    paths: Sequence[StrPath],
    folder: StrPath,
    settings: Settings,
    scheduler: str | None,
    workers: int | None,
    partitions: int | None,
    progress: Progress,
) -> LoadReport:
    """Convert the records in `paths` to gzipped N-Triples in `folder`, on a Dask cluster."""
    if scheduler and workers:
        raise UsageError("The number of workers is for a local cluster. Leave it out, or the scheduler.")
    if partitions is not None and partitions < 1:
        raise UsageError("The number of partitions is a whole number above 0.")
    started, report, output = time.monotonic(), LoadReport(totals=Counter()), Output(Place.of(folder))
    with _translated_errors(output):
        groups = input_files.find_files(paths, output.folder, report)
        if not groups:
            raise InputError(" ".join(report.problems) or "Name at least one file or folder to convert.")
        output.begin()
        with connected_client(scheduler, workers) as client:
            progress("Waiting for a worker", 0, None)
            check_workers(client, output, settings)
            results = _run(client, groups, Shared(output, settings), partitions, progress)
        for written in results:
            _add(report, written.report)
        report.totals = all_totals(report.totals)
        output.finish([file for written in results for file in written.files], report, settings)
    report.seconds, report.published = time.monotonic() - started, True
    return report


def _run(
    client: Client, groups: list[list[Place]], shared: Shared, partitions: int | None, progress: Progress
) -> list[Written]:
    output, reading = shared.output, Tables(client, len(groups), progress)
    how = {"work": output.work, "base_iri": shared.settings.base_iri}
    cuts: list[input_files.Cut] = reading.gather(
        "Reading files", reading.step(input_files.cut, groups, range(len(groups)), **how)
    )
    pieces = [piece for cut in cuts for piece, _ in cut.pieces]
    count = partitions or _partitions(sum(size for cut in cuts for _, size in cut.pieces))
    tables, numbers = Tables(client, count, progress), range(count)

    versions, read = tables.split(tables.step(records.describe, [pieces[n::count] for n in numbers]), 2)
    newest = tables.step(records.keep_newest, tables.shuffle(versions), numbers, output=output)
    described, claims, kept = tables.split(newest, 3)
    described = tables.shuffle(described)
    del versions, newest  # so that the cluster can let go of them
    results = [*(Written(cut.report) for cut in cuts), *tables.gather("Reading records", read + kept)]

    own = frozenset(line for cut in cuts for line in cut.own_lines)
    steps = _ShuffleSteps(tables, described, shared, client.submit(frozenset, own, pure=False))
    make_entities(steps, claims, Resolved([], [], [], [], []))
    results += steps.written
    results.append(Written(LoadReport(totals={"own_triples": len(own)})))
    output.write_part("own", [sorted(own)], results[-1])
    return results


class _ShuffleSteps:
    """The steps of `transform.steps`, on a cluster."""

    def __init__(self, tables: Tables, described: Table, shared: Shared, own: object) -> None:
        self._tables, self._described, self._shared, self._own = tables, described, shared, own
        self.written: list[Written] = []

    def resolve(self, claims: Table, earlier: Resolved) -> Resolved:
        return identity.resolve(self._tables, claims, earlier)

    def imply_claims(self, resolved: Resolved) -> Table:
        return identity.imply_claims(self._tables, self._described, resolved)

    def rekey_awards(self, resolved: Resolved) -> Table:
        return identity.rekey_awards(self._tables, resolved)

    def merge_works(self, resolved: Resolved) -> MergedWorks:
        tables = self._tables
        findings = tables.step(
            _write_findings, resolved.findings, range(tables.partitions), output=self._shared.output
        )
        self.written += tables.gather("Resolving identifiers", findings)
        return write_works(tables, self._described, resolved, self._shared, self._own)

    def merge_things(self, resolved: Resolved, works: MergedWorks) -> None:
        self.written += works.written + write_things(self._tables, works, self._shared, self._own)


def _partitions(size: int) -> int:
    """Choose the number of partitions from the input alone, so that any cluster writes the same files."""
    return max(1, min(math.ceil(size / _SMALL_BYTES), _MOST_SMALL), math.ceil(size / _LARGEST_BYTES))


def _write_findings(findings: list[Finding], number: int, *, output: Output) -> Written:
    written = Written()
    output.write_findings(f"identity-{number:05}", findings, written)
    return written


def _add(report: LoadReport, part: LoadReport) -> None:
    for counts in ("read", "findings", "totals"):
        getattr(report, counts).update(getattr(part, counts))
    report.problem_count += part.problem_count
    report.problems = (report.problems + part.problems)[:MOST_LISTED]
    report.held_back = (report.held_back + part.held_back)[:MOST_LISTED]


@contextmanager
def _translated_errors(output: Output) -> Iterator[None]:
    unfinished = f"{output.folder.name} has no manifest, and the same command will start it again."
    try:
        yield
    except KilledWorker as error:
        raise ServiceError(
            f"Workers kept dying on one task, perhaps for want of memory. {unfinished} Give it more "
            "--partitions."
        ) from error
    except OSError as error:
        raise StoreError(
            f"The conversion stopped ({error}). {unfinished} Check the paths, their permissions and the "
            "free space."
        ) from error
