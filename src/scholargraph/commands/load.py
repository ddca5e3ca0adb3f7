"""`load`: reading files, and what a program passes, into a store."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from pyoxigraph import RdfFormat, parse

from scholargraph.archive.records import Packed, pack
from scholargraph.cleaning.urls import is_iri
from scholargraph.errors import InputError, UsageError
from scholargraph.formats.folders import list_files
from scholargraph.formats.items import MEGABYTE, Item, Problem, RdfFile
from scholargraph.keywords import StrPath
from scholargraph.loaders import registry
from scholargraph.loaders.files import read_file
from scholargraph.loaders.objects import Given, Statements
from scholargraph.model.records import RecordId
from scholargraph.transform import own_rdf
from scholargraph.transform.records import contribution, decode_arrivals, describe_items
from scholargraph.transform.report import add_problem
from scholargraph.update.transaction import Update
from scholargraph.update.written import keep_written

_BATCH_BYTES = 2 * MEGABYTE
_BATCH_ITEMS = 2000


def load_inputs(update: Update, given: Iterable[Given], graph: str | None) -> None:
    """Put every record in these files, folders and objects. `graph` is the named graph for RDF."""
    for encoded in update.pool.map(describe_items, _batches(update, given, graph)):
        arrivals = decode_arrivals(encoded)
        update.put([(_with_full_path(packed), contributed) for packed, contributed in arrivals.records])
        for problem in arrivals.problems:
            add_problem(update.report, problem)
    if graph and not any(kind.startswith(f"{own_rdf.SOURCE} ") for kind in update.report.read):
        update.report.notes.append(
            "--graph applies to RDF files, and none was read. Records go to the default graph."
        )


def _with_full_path(packed: Packed) -> Packed:
    """Give an entry its file's full path, by which `remove` tells two files of one name apart."""
    if not registry.only_fills_gaps(packed.record.source) or packed.origin.startswith(
        ("standard input", "item ")
    ):
        return packed
    return packed._replace(origin=own_rdf.file_name(packed.origin))


def checked_graph(graph: str | None) -> str | None:
    if graph is not None and not is_iri(graph):
        raise UsageError(f"{graph!r} cannot name a graph. Give an IRI such as https://example.org/staff.")
    return graph


def _batches(update: Update, given: Iterable[Given], graph: str | None) -> Iterator[list[Item]]:
    reading = _InputReader(update)
    batch: list[Item] = []
    size = 0
    for found in reading.all_of(given):
        if isinstance(found, Problem):
            add_problem(update.report, found)
        elif isinstance(found, RdfFile):
            _put_rdf(update, found, graph)
        elif isinstance(found, Statements):
            _put_statements(update, found, graph)
        else:
            batch.append(found)
            size += len(found.body)
            if size >= _BATCH_BYTES or len(batch) >= _BATCH_ITEMS:
                done, total = reading.done or sum(update.report.read.values()), reading.total
                update.progress("Reading records", done, total if total >= done else None)
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


class _InputReader:
    """Reads the files among some inputs, and counts their bytes."""

    def __init__(self, update: Update) -> None:
        self._folder, self._report = update.folder, update.report
        self.done = self.total = 0

    def all_of(self, given: Iterable[Given]) -> Iterator[Item | RdfFile | Statements | Problem]:
        for are_paths, some in groupby(given, lambda one: isinstance(one, str | os.PathLike)):
            inputs: Any = some
            yield from self._files(inputs) if are_paths else inputs

    def _files(self, paths: Iterable[StrPath]) -> Iterator[Item | RdfFile | Problem]:
        files = list(list_files(paths, skip=self._folder.path))
        self.total += sum(
            os.path.getsize(one) for one in files if isinstance(one, str) and os.path.isfile(one)
        )
        for file in files:
            if isinstance(file, Problem):
                yield file
            # Opening and closing one of SQLite's files would drop the locks that this process holds.
            elif self._folder.owns(file):
                yield Problem(file, "a file of the store itself, which is no input. Check the path")
            else:
                self._report.files += 1
                yield from read_file(file, self._count)

    def _count(self, size: int) -> None:
        self.done += size


def _put_statements(update: Update, given: Statements, graph: str | None) -> None:
    quads = own_rdf.moved_to(graph, given.quads)
    try:
        graphs = own_rdf.named_graphs(quads)
    except InputError as error:
        add_problem(update.report, Problem(given.origin, str(error)))
        return
    keep_written(update, parse(own_rdf.canonical_lines(quads), RdfFormat.N_QUADS), (), "an rdflib graph")
    _note_graphs(update, given.origin, graphs)


def _put_rdf(update: Update, file: RdfFile, graph: str | None) -> None:
    name = own_rdf.file_name(file.origin)
    try:
        body, graphs = own_rdf.as_record(file, name, graph, update.settings.base_iri)
    except InputError as error:
        add_problem(update.report, Problem(file.origin, str(error)))
        return
    record = RecordId(own_rdf.SOURCE, own_rdf.KIND, name)
    update.put([(pack(record, "", file.origin, body), contribution(record, "", body))], replace=True)
    _note_graphs(update, file.origin, graphs)


def _note_graphs(update: Update, origin: str, graphs: list[str]) -> None:
    if graphs:
        shown = ", ".join(graphs if len(graphs) <= 3 else [*graphs[:3], "…"])
        update.report.notes.append(
            f"{origin} has named graphs ({shown}), which a plain query does not see. "
            "Query them with GRAPH ?g { ?s ?p ?o }."
        )
