"""ScholarGraph, the one way in.

Each method imports what it needs when it is called, so that a query does not pay for the loaders.
"""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal, Self, Unpack

from scholargraph.commands.access import StoreAccess
from scholargraph.commands.query import answer, bound_text, checked_options, find
from scholargraph.errors import UsageError
from scholargraph.keywords import (
    ExportOptions,
    HarvestOptions,
    Inputs,
    Paths,
    ServeOptions,
    Several,
    StrPath,
    flat,
)
from scholargraph.notices import warn
from scholargraph.queries.catalogue import Catalogue
from scholargraph.sparql.client import QueryRunner
from scholargraph.store.folder import StoreFolder

if TYPE_CHECKING:
    import rdflib

    from scholargraph.commands.check import CheckReport
    from scholargraph.commands.harvest import Harvest, HarvestReport
    from scholargraph.commands.link import LinkReport
    from scholargraph.commands.reason import ReasoningReport
    from scholargraph.commands.staff_report import StaffReport
    from scholargraph.harvest.report import Estimate
    from scholargraph.model.findings import Finding
    from scholargraph.progress import Progress
    from scholargraph.queries.header import Query
    from scholargraph.reasoning.derivations import Derivation
    from scholargraph.search.results import Hit
    from scholargraph.server.lifecycle import BackgroundServer
    from scholargraph.snapshots.provenance import Trace
    from scholargraph.snapshots.snapshot import Snapshot
    from scholargraph.snapshots.status import Status
    from scholargraph.sparql.results import Explanation, QueryResult
    from scholargraph.transform.report import LoadReport
    from scholargraph.validation.report import ValidationReport
    from scholargraph.writes.requests import UpdateReport


class ScholarGraph:
    """A store of scholarly records, and the graph that is made from them.

    `path` defaults to $SCHOLARGRAPH_STORE, else ./scholargraph-data. The first `load` creates it.
    `progress` is called during long jobs with a stage's name, the amount done and the total or None.
    `workers` is the number of processes that a load uses; by default one for each core, up to 8.
    `queries` is a folder of .rq files to add to the named queries; by default $SCHOLARGRAPH_QUERIES.
    """

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        progress: Progress | None = None,
        workers: int | None = None,
        queries: StrPath | None = None,
    ) -> None:
        self.path = (
            Path(path or os.environ.get("SCHOLARGRAPH_STORE") or "scholargraph-data").expanduser().absolute()
        )
        self._folder = StoreFolder(self.path)
        self._progress: Progress = progress or (lambda stage, done, total: None)
        self._workers = workers
        queries = queries or os.environ.get("SCHOLARGRAPH_QUERIES")
        self._catalogue = Catalogue(Path(queries).expanduser().absolute() if queries else None)
        self._access = StoreAccess(self._folder, self._progress, workers)
        self._runner = QueryRunner()
        self._servers: list[BackgroundServer] = []
        weakref.finalize(self, self._runner.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"ScholarGraph({str(self.path)!r})"

    def close(self) -> None:
        """Stop the process that runs queries, and any server in the background. The graph stays usable."""
        while self._servers:
            self._servers.pop().stop()
        self._runner.close()

    def load(
        self,
        *paths: Inputs,
        strict: bool = False,
        graph: str | None = None,
        base_iri: str | None = None,
        omit: Several | None = None,
    ) -> LoadReport:
        """Add files, folders, archives or "-" for standard input; or records as dicts, or an rdflib graph.

        Each may also come in a list or an iterator. A graph's triples are kept as `update` keeps them.
        What is good is kept, and the report names what is not. With `strict`, any unreadable input
        or violation leaves the store unchanged. `graph` is the named graph for RDF files.
        `base_iri` and `omit` are settings of the store, which last until they are given again.
        """
        from scholargraph.commands.load import checked_graph, load_inputs
        from scholargraph.loaders.objects import read_objects
        from scholargraph.transform.settings import checked_settings

        given, target, settings = read_objects(paths), checked_graph(graph), checked_settings(base_iri, omit)
        return self._access.change(
            lambda update: load_inputs(update, given, target), strict=strict, settings=settings
        )

    def convert(
        self,
        *paths: Paths,
        output: StrPath,
        scheduler: str | None = None,
        partitions: int | None = None,
        base_iri: str | None = None,
        omit: Several | None = None,
    ) -> LoadReport:
        """Write the triples that `load` would make as gzipped parts in `output`. The store is not touched.

        It runs on the Dask cluster at `scheduler`, or else on a local one. Paths may be fsspec URLs.
        """
        from scholargraph.cluster.conversion import convert
        from scholargraph.transform.settings import Settings, checked_settings

        settings = Settings.named(checked_settings(base_iri, omit).get)
        return convert(flat(paths), output, settings, scheduler, self._workers, partitions, self._progress)

    def harvest(self, *, from_file: Paths = (), **options: Unpack[HarvestOptions]) -> HarvestReport:
        """Fetch works and load them, or resume the same harvest where it stopped."""
        from scholargraph.commands import harvest

        asked = harvest.read_selection(from_file, options)
        return harvest.harvest(self._folder, asked, self._progress, self._workers, changes_only=False)

    def estimate(self, *, from_file: Paths = (), **options: Unpack[HarvestOptions]) -> Estimate:
        """Estimate the works, requests and OpenAlex credits of a `harvest`. The store is not touched."""
        from scholargraph.commands import harvest

        return harvest.dry_run(harvest.read_selection(from_file, options))

    def sync(self, *, full: bool = False, resolve_references: bool = True) -> HarvestReport:
        """Repeat every earlier harvest: for its changes where a service can tell them, or in `full`.

        It also goes on finding the DOIs of cited works, unless `resolve_references` is off.
        """
        from scholargraph.commands import harvest

        self._folder.require()
        return harvest.harvest(
            self._folder,
            None,
            self._progress,
            self._workers,
            changes_only=not full,
            resolve_references=resolve_references,
        )

    def harvests(self) -> list[Harvest]:
        """List the harvests that `sync` repeats."""
        from scholargraph.commands import harvest

        return self._access.without_graph(lambda: harvest.harvests(self._folder))

    def forget_harvest(self, number: int) -> None:
        """Stop repeating a harvest. Its works stay."""
        from scholargraph.commands import harvest

        self._folder.require()
        harvest.forget(self._folder, number)

    def remove(self, *identifiers: Paths, source: str | None = None) -> LoadReport:
        """Remove the records of these entities, from one source or all; or what a file gave, by its path."""
        from scholargraph.commands.remove import remove_entities

        given = [os.fspath(one) for one in flat(identifiers)]
        return self._access.amend(lambda update: remove_entities(update, given, source))

    def correct(self, path: StrPath, *, withdraw: bool = False) -> LoadReport:
        """Apply a CSV or xlsx file of corrections in place of its earlier version, or take its rows back."""
        from scholargraph.commands.correct import apply_corrections, withdraw_corrections
        from scholargraph.formats.workbooks import table_text
        from scholargraph.loaders.corrections.rows import is_header

        self._folder.require()
        if withdraw:
            return self._access.change(lambda update: withdraw_corrections(update, Path(path)))
        text = table_text(Path(path), is_header)
        return self._access.amend(lambda update: apply_corrections(update, Path(path), text))

    def corrections(self) -> list[dict[str, str]]:
        """List the corrections in force."""
        from scholargraph.commands.correct import listed_corrections

        return self._access.without_graph(lambda: listed_corrections(self._folder))

    def staff(
        self,
        path: StrPath,
        institution: str | None = None,
        *,
        review: StrPath | None = None,
        withdraw: bool = False,
        columns: Mapping[str, Several] | None = None,
        grace: int = 12,
        dates: str | None = None,
    ) -> StaffReport:
        """Load an institution's staff table in place of that file's earlier version, or take it back.

        Later loads keep its units' credits current. `review` is a file to write the doubtful people to.
        `columns` gives the headings that are not the usual ones, as in {"unit": "Institut"}. A member's works
        count for `grace` months after they leave. `dates` is "day-first" or "month-first".
        """
        from scholargraph.commands import staff

        self._folder.require()
        if withdraw:
            return staff.withdraw_staff(self._access, Path(path))
        if review:
            self._folder.refuse_as_output(Path(review))
        options = staff.StaffOptions(
            institution, Path(review) if review else None, columns or {}, grace, dates
        )
        return staff.apply_staff(self._access, Path(path), options)

    def report(
        self, output: StrPath, params: Mapping[str, object] | None = None, *, title: str | None = None
    ) -> list[str]:
        """Write a report on the selected works, as an .html page or an .xlsx workbook. Returns its notes."""
        from scholargraph.commands.report import write_report

        self._folder.refuse_as_output(Path(output))
        return self._access.read(
            lambda snapshot: write_report(self._runner, snapshot, Path(output), params or {}, title)
        )

    def link(
        self, *, off: bool = False, review: StrPath | None = None, join: str | Iterable[str] | None = None
    ) -> LinkReport:
        """Turn the matching of affiliation, funder and reference text on, or `off`.

        Later loads keep it current. `review` is a file to write the doubtful cases to, as corrections.
        `join` says which of "organizations", "venues", "works" and "people" to join too, or "all" or "none".
        The store remembers it.
        """
        from scholargraph.commands.link import link_report, switch
        from scholargraph.commands.review import write_review
        from scholargraph.transform.settings import checked_kinds

        self._folder.require()
        if off and review:
            raise UsageError("There is nothing to review while linking is off.")
        kinds = None if join is None else checked_kinds(join)
        if off and kinds:
            raise UsageError("Nothing can be joined while linking is off.")
        if path := Path(review) if review else None:
            self._folder.refuse_as_output(path)
        done = self._access.change(lambda update: switch(update.archive, kinds, on=not off))
        for note in done.notes:
            warn(note)

        def report(snapshot: Snapshot) -> LinkReport:
            if path:
                twins = answer(
                    self._runner, snapshot, self._catalogue.find("duplicates"), {}, checked_options(False)
                )
                write_review(snapshot, path, twins)
            return link_report(snapshot, done.seconds)

        return self._access.read(report)

    def reason(self, *ontologies: Paths, off: bool = False) -> ReasoningReport:
        """Turn inference on, with the built-in ontology, those added before, and these.

        Later loads keep it current. `off` removes the inferences and forgets the ontologies.
        """
        from scholargraph.commands import reason

        self._folder.require()
        given = reason.read_ontologies(map(Path, flat(ontologies)), off=off)
        done = self._access.change(lambda update: reason.set_reasoning(update.archive, given))
        return self._access.read(lambda snapshot: reason.reasoning_report(snapshot, done.seconds))

    def explain(self, subject: str, predicate: str, object: str) -> Derivation:
        """Derive a triple from asserted ones. Each term is written as in SPARQL, or as an identifier."""
        from scholargraph.commands.reason import explain

        return self._access.read(lambda snapshot: explain(snapshot, subject, predicate, object))

    def profile(self, *names: Paths, off: bool = False) -> dict[str, int]:
        """Keep the graph available in other models: "bibo", "opencitations", "vivo", or a folder of queries.

        `off` turns these off, or all if none is named. Returns how many triples each that is on adds.
        """
        from scholargraph.commands.profile import switch_profiles

        self._folder.require()
        if (given := [os.fspath(one) for one in flat(names)]) or off:
            self._access.change(lambda update: switch_profiles(update.archive, given, off=off))
        return self._access.read(lambda snapshot: dict(snapshot.manifest.profiles))

    def update(self, update: StrPath, *, infer: bool = False, timeout: float | None = None) -> UpdateReport:
        """Run SPARQL Update, as text or an .ru file, on your own triples. It is done whole or not at all.

        A WHERE clause reads the whole graph, and with `infer` the inferences too. Deleting a triple that is
        merged, inferred or from a loaded file raises QueryError.
        """
        from scholargraph.commands.update import run_update, update_text
        from scholargraph.writes.requests import Limits, SparqlUpdate

        asked = SparqlUpdate(update_text(update), infer)
        limits = Limits(checked_options(infer, timeout).timeout)
        return run_update(self._access, asked, limits, is_local=True)

    def rebuild(self) -> LoadReport:
        """Make the graph afresh from the archive."""
        self._folder.require()
        return self._access.change(lambda update: None, rebuild=True)

    def check(self, *, repair: bool = False) -> CheckReport:
        """Read the archive, the generation and the index whole, and report any damage.

        With `repair`, a damaged generation or index is made again, if the archive is whole.
        """
        from scholargraph.commands.check import check

        return self._access.without_graph(
            lambda: check(self._folder, self._progress, self._workers, mend=repair)
        )

    def backup(self, destination: StrPath, *, salvage: bool = False) -> list[str]:
        """Copy the archive to a new folder, and verify the copy. It builds its graph when first used.

        A damaged archive is refused. With `salvage`, whatever is whole is copied, and the rest is returned.
        """
        from scholargraph.commands import backup

        copy = backup.salvage if salvage else backup.back_up
        return self._access.without_graph(lambda: copy(self._folder, Path(destination))) or []

    def query(
        self,
        query: StrPath,
        params: Mapping[str, object] | None = None,
        *,
        timeout: float | None = None,
        infer: bool = False,
        memory_mb: int | None = None,
        engine: str = "auto",
        profile: str | None = None,
    ) -> QueryResult:
        """Run SPARQL text, an .rq file or a named query. With `infer` it sees inferred triples too.

        On Linux it may take `memory_mb` of memory; by default, three quarters of the machine's.
        `engine` is auto, oxigraph or columns. The last raises QueryError for a query that it cannot run.
        With `profile` it also sees the triples of that profile, which must be on.
        """
        found = self._catalogue.find(query)
        options = checked_options(infer, timeout, memory_mb, engine, profile)
        return self._access.read(lambda snapshot: answer(self._runner, snapshot, found, params, options))

    def explain_query(
        self,
        query: StrPath,
        params: Mapping[str, object] | None = None,
        *,
        infer: bool = False,
        memory_mb: int | None = None,
        engine: str = "auto",
        profile: str | None = None,
    ) -> Explanation:
        """Say which engine `query` would use, why, and with what plan. The query is not run."""
        found, options = self._catalogue.find(query), checked_options(infer, None, memory_mb, engine, profile)
        return self._access.read(
            lambda snapshot: self._runner.explain(
                snapshot.generation, bound_text(snapshot, found, params), options
            )
        )

    def queries(self) -> list[Query]:
        """List the named queries, each with its question, notes and parameters."""
        return self._catalogue.listed()

    def sparql(self, query: StrPath, params: Mapping[str, object] | None = None) -> str:
        """Return the text that `query` would run."""
        found = self._catalogue.find(query)
        return self._access.read(lambda snapshot: bound_text(snapshot, found, params))

    def search(self, text: str, *, kind: str | None = None, limit: int = 20) -> list[Hit]:
        """List the best matches in titles, abstracts and names.

        "Quotes" make a phrase, and a final * a prefix.
        `kind` is work, person, organization, venue, subject, grant or other.
        """
        return self._access.read(lambda snapshot: find(self._runner, snapshot, text, kind, limit))

    def show(self, identifier: str) -> Trace:
        """Trace one entity, by any of its identifiers, with the source of each value."""
        from scholargraph.snapshots.provenance import show

        return self._access.read(lambda snapshot: show(snapshot, identifier))

    def findings(self, action: str | None = None) -> list[Finding]:
        """List what was "held back", "dropped", "repaired", given a "warning" or "noted", and why."""
        from scholargraph.snapshots.findings import findings

        return self._access.read(lambda snapshot: list(findings(snapshot, action)))

    def iter_findings(self, action: str | None = None) -> Iterator[Finding]:
        """Yield what `findings` lists, one at a time and all from one generation, for use in one thread."""
        from scholargraph.snapshots.findings import findings

        return self._access.stream(lambda snapshot: findings(snapshot, action))

    def status(self) -> Status:
        """Count what the store holds."""
        from scholargraph.snapshots.status import status

        return self._access.read(status)

    def validate(
        self,
        *files: Paths,
        shapes: StrPath | None = None,
        engine: Literal["auto", "pyshacl"] = "auto",
        infer: bool = False,
    ) -> ValidationReport:
        """Check the store, or else these RDF files, against the built-in shapes or the given ones.

        It sees asserted triples only, unless `infer` adds the store's inferences.
        """
        from scholargraph.commands.validate import Validator

        validator = Validator(Path(shapes) if shapes else None, engine, self._progress, infer=infer)
        if files:
            if not (given := flat(files)):
                raise UsageError("The list of files is empty. Name some, or leave it out to check the store.")
            return validator.of_files(list(map(Path, given)))
        return self._access.read(validator.of_store)

    def export(
        self,
        output: StrPath | IO[bytes],
        format: str | None = None,
        *,
        query: StrPath | None = None,
        params: Mapping[str, object] | None = None,
        **options: Unpack[ExportOptions],
    ) -> list[str]:
        """Write the graph, or the works that a query selects. Returns notes on anything that was left out.

        The format follows the file's name: RDF (nt, nq, ttl, trig, jsonld, rdfxml), a bibliography
        (csl-json, bibtex, ris), a table (csv, xlsx) or a network (vosviewer, graphml). `params` alone go
        to the query "works". With `profile`, the RDF is in that model alone.
        """
        from scholargraph.export.exports import Export, export_format, export_to

        export = Export(export_format(format, output, options.get("network")), **options)
        if isinstance(output, str | os.PathLike):
            self._folder.refuse_as_output(Path(output))
        selecting = self._catalogue.find(query or "works") if query or params else None

        def write(snapshot: Snapshot) -> list[str]:
            works = (
                answer(self._runner, snapshot, selecting, params, checked_options(export.infer))
                if selecting
                else None
            )
            if export.profile:
                from scholargraph.commands.profile import export_profile

                return export_profile(output, export, snapshot.generation, works, self._progress)
            return export_to(output, export, snapshot.generation, self._folder.archive_path, works)

        return self._access.read(write)

    def to_rdflib(self) -> rdflib.Graph:
        """Return a read-only rdflib graph over the store as it is now. It is a view, not a copy."""
        from scholargraph.sparql.rdflib_view import rdflib_view

        return self._access.read(lambda snapshot: rdflib_view(snapshot.generation))

    def serve(
        self, host: str = "127.0.0.1", port: int = 7878, **options: Unpack[ServeOptions]
    ) -> BackgroundServer | None:
        """Serve SPARQL and linked data until interrupted.

        Inside a running event loop, as in a notebook, it serves in the background and returns the server.
        """
        from scholargraph.server.lifecycle import listening, require_servable, serve
        from scholargraph.server.options import Options
        from scholargraph.server.writer import token_digest

        checked = Options(**options)
        token_digest()  # a short token is refused before anything starts
        with listening(host, port) as socket:
            self._access.read(require_servable)
            self.queries()  # a mistake in one of the user's is better reported now
            self._runner.close()
            if server := serve(self._folder, socket, checked, self._catalogue):
                self._servers.append(server)
        return server
