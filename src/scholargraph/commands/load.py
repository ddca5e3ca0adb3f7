"""`load`: reading files into a store."""

import os
from collections.abc import Iterator, Sequence

from scholargraph.archive.records import pack
from scholargraph.cleaning.urls import is_iri
from scholargraph.errors import InputError, UsageError
from scholargraph.formats.folders import list_files
from scholargraph.formats.items import MEGABYTE, Item, Problem, RdfFile
from scholargraph.keywords import StrPath
from scholargraph.loaders.files import read_file
from scholargraph.model.records import RecordId
from scholargraph.transform import own_rdf
from scholargraph.transform.records import contribution, decode_arrivals, describe_items
from scholargraph.transform.report import add_problem
from scholargraph.update.transaction import Update

_BATCH_BYTES = 2 * MEGABYTE
_BATCH_ITEMS = 2000


def load_paths(update: Update, paths: Sequence[StrPath], graph: str | None) -> None:
    """Put every record in these files and folders. `graph` is the named graph for RDF files."""
    for encoded in update.pool.map(describe_items, _batches(update, paths, graph)):
        arrivals = decode_arrivals(encoded)
        update.put(arrivals.records)
        for problem in arrivals.problems:
            add_problem(update.report, problem)
    if graph and not update.report.read.get(f"{own_rdf.SOURCE} {own_rdf.KIND}"):
        update.report.notes.append(
            "--graph applies to RDF files, and none was read. Records go to the default graph."
        )


def checked_graph(graph: str | None) -> str | None:
    if graph is not None and not is_iri(graph):
        raise UsageError(f"{graph!r} cannot name a graph. Give an IRI such as https://example.org/staff.")
    return graph


def _batches(update: Update, paths: Sequence[StrPath], graph: str | None) -> Iterator[list[Item]]:
    # Opening one of SQLite's files here, and closing it, would drop the locks that this process holds.
    files = [
        Problem(file, "a file of the store itself, which is no input. Check the path")
        if isinstance(file, str) and update.folder.owns(file)
        else file
        for file in list_files(paths, skip=update.folder.path)
    ]
    total = sum(os.path.getsize(file) for file in files if isinstance(file, str) and os.path.isfile(file))
    done = size = 0
    batch: list[Item] = []

    def on_read(count: int) -> None:
        nonlocal done
        done += count

    for file in files:
        if isinstance(file, Problem):
            add_problem(update.report, file)
            continue
        update.report.files += 1
        for found in read_file(file, on_read):
            if isinstance(found, Problem):
                add_problem(update.report, found)
                continue
            if isinstance(found, RdfFile):
                _put_rdf(update, found, graph)
                continue
            batch.append(found)
            size += len(found.body)
            if size >= _BATCH_BYTES or len(batch) >= _BATCH_ITEMS:
                update.progress("Reading records", done, total if total >= done else None)
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _put_rdf(update: Update, file: RdfFile, graph: str | None) -> None:
    name = own_rdf.file_name(file.origin)
    try:
        body, graphs = own_rdf.as_record(file, name, graph, update.settings.base_iri)
    except InputError as error:
        add_problem(update.report, Problem(file.origin, str(error)))
        return
    record = RecordId(own_rdf.SOURCE, own_rdf.KIND, name)
    update.put([(pack(record, "", file.origin, body), contribution(record, "", body))], replace=True)
    if graphs:
        shown = ", ".join(graphs if len(graphs) <= 3 else [*graphs[:3], "…"])
        update.report.notes.append(
            f"{file.origin} has named graphs ({shown}), which a plain query does not see. "
            "Query them with GRAPH ?g { ?s ?p ?o }."
        )
