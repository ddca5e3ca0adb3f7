"""`update`: changing the user's own triples, by SPARQL Update or by the Graph Store Protocol."""

import os
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from pyoxigraph import DefaultGraph, NamedNode, Quad, RdfFormat

from scholargraph.commands.access import StoreAccess
from scholargraph.errors import NotFoundError, UsageError
from scholargraph.formats.rdf_files import parse_rdf
from scholargraph.formats.text import read_text
from scholargraph.keywords import StrPath
from scholargraph.store.generation import Generation
from scholargraph.update.transaction import Update
from scholargraph.update.written import keep_written
from scholargraph.writes.operations import Operations, read_operations
from scholargraph.writes.pending import PendingWrite, require_own
from scholargraph.writes.requests import MOST_BYTES, GraphWrite, Limits, SparqlUpdate, TooLarge, UpdateReport

_PATIENCE = 30  # seconds for which a write with no timeout waits for another


class _Behind(Exception):
    """The archive has records that the graph lacks, as after a crash."""


def update_text(given: StrPath) -> str:
    """Return an update's text, which is read from a file if it is given as a path."""
    is_path = not isinstance(given, str) or ("\n" not in given and "{" not in given and os.path.isfile(given))
    if is_path or (isinstance(given, str) and re.fullmatch(r"[^\s<{]+\.(ru|rq|sparql)", given)):
        return read_text(Path(given))
    return str(given)


def run_update(access: StoreAccess, asked: SparqlUpdate, limits: Limits, *, is_local: bool) -> UpdateReport:
    """Run a SPARQL update, whole or not at all. `is_local` says that a refusal may give a file's path."""
    if len(asked.text.encode(errors="replace")) > MOST_BYTES:
        raise TooLarge(
            f"An update may have up to {MOST_BYTES >> 20} MB. Split it, or load the triples as a file."
        )

    def work_out(update: Update, generation: Generation, pending: PendingWrite) -> list[str]:
        with closing(Operations(pending, generation, asked, limits, update.draft_path)) as operations:
            for operation in read_operations(asked, update.settings.base_iri):
                operations.apply(operation)
        return list(operations.notes)

    return _write(access, work_out, limits, is_local=is_local)


def write_graph(access: StoreAccess, asked: GraphWrite, limits: Limits) -> tuple[UpdateReport, bool]:
    """Replace, add to or delete one graph. It also returns whether the graph is new."""
    graph, was_there = NamedNode(asked.graph) if asked.graph else DefaultGraph(), True

    def quads(base_iri: str) -> Iterator[Quad]:
        for data, media_type in asked.documents:
            syntax = RdfFormat.from_media_type(media_type)
            assert syntax
            parsed = parse_rdf(data, syntax, base_iri, uuid.uuid4().hex)
            if not parsed and syntax == RdfFormat.JSON_LD and re.search(rb'"[^@"][^"]*"\s*:', data):
                raise UsageError("The JSON has no triples, so nothing was changed. Give it an @context.")
            for subject, predicate, value, named in parsed:
                if named not in (graph, DefaultGraph()):
                    raise UsageError(f"The document has the graph {named}. Send each graph by itself.")
                yield Quad(subject, predicate, value, graph)

    def work_out(update: Update, generation: Generation, pending: PendingWrite) -> list[str]:
        nonlocal was_there
        require_own(graph)
        was_there, new = pending.has(graph), list(quads(asked.graph or update.settings.base_iri))
        if asked.method == "DELETE" and not was_there:
            raise NotFoundError("The store has no graph of that name.")
        if asked.method != "POST":
            pending.delete(pending.quads_in(graph), but=new)
        pending.insert(new)
        return []

    return _write(access, work_out, limits, is_local=False), not was_there


def _write(
    access: StoreAccess,
    work_out: Callable[[Update, Generation, PendingWrite], list[str]],
    limits: Limits,
    *,
    is_local: bool,
) -> UpdateReport:
    report, started, patience = UpdateReport(), time.monotonic(), limits.timeout or _PATIENCE

    def change(update: Update) -> None:
        if (generation := update.current) is None:
            raise _Behind
        pending = PendingWrite(generation, update.index.own_lines, update.archive, gives_paths=is_local)
        report.notes = work_out(update, generation, pending)
        report.inserted = sum(quad not in generation.open_store() for quad in pending.added)
        report.deleted = len(pending.removed)
        keep_written(update, pending.added, pending.removed, "an update")

    while True:
        try:
            done = access.amend(change, patience=patience)
            break
        except _Behind:
            access.change(lambda update: None, patience=patience)
    report.notes += done.notes
    report.generation, report.seconds = done.generation, time.monotonic() - started
    return report
