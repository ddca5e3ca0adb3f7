"""ScholarGraph, the one way in.

Each method imports what it needs when it is called, so that a query does not pay for the loaders.
"""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, Self, TypeVar

from scholargraph.errors import DamagedError, UsageError
from scholargraph.queries.binding import bind
from scholargraph.queries.catalogue import Catalogue
from scholargraph.store.generations import Generation, StoreFolder
from scholargraph.store.querying import QueryRunner

if TYPE_CHECKING:
    import rdflib
    from pyoxigraph import Store

    from scholargraph.harvest.report import Estimate
    from scholargraph.model.findings import Finding
    from scholargraph.model.progress import Progress
    from scholargraph.pipeline.harvesting import Harvest, HarvestReport
    from scholargraph.pipeline.inferring import ReasoningReport
    from scholargraph.pipeline.inspection import Status
    from scholargraph.pipeline.link_state import LinkReport
    from scholargraph.pipeline.report import LoadReport
    from scholargraph.pipeline.trace import Trace
    from scholargraph.pipeline.update import Update
    from scholargraph.queries.header import Query
    from scholargraph.reasoning.explaining import Derivation
    from scholargraph.search.searching import Hit
    from scholargraph.store.results import QueryResult
    from scholargraph.validation.report import ValidationReport

T = TypeVar("T")
StrPath = str | os.PathLike[str]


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
        self._runner = QueryRunner()
        weakref.finalize(self, self._runner.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"ScholarGraph({str(self.path)!r})"

    def close(self) -> None:
        """Stop the process that runs queries. The graph can still be used, and will start another."""
        self._runner.close()

    def load(
        self,
        *paths: StrPath | Iterable[StrPath],
        strict: bool = False,
        graph: str | None = None,
        base_iri: str | None = None,
        omit: Iterable[str] | None = None,
    ) -> LoadReport:
        """Add files, folders, archives or "-" for standard input.

        What is good is kept, and the report names what is not. With `strict`, any unreadable input
        or violation leaves the store unchanged. `graph` is the named graph for RDF files.
        `base_iri` and `omit` are settings of the store, which last until they are given again.
        """
        from scholargraph.model.urls import is_iri
        from scholargraph.pipeline.changes import load_paths, nothing_to_load
        from scholargraph.pipeline.settings import checked_settings

        if graph is not None and not is_iri(graph):
            raise UsageError(f"{graph!r} cannot name a graph. Give an IRI such as https://example.org/staff.")
        settings = checked_settings(base_iri, omit)
        given = _flat(paths)
        if not self._folder.archive_path.exists() and (refused := nothing_to_load(given, self.path)):
            return refused  # a mistyped path should not leave an empty store behind
        return self._change(lambda update: load_paths(update, given, graph), strict=strict, settings=settings)

    def convert(
        self,
        *paths: StrPath | Iterable[StrPath],
        output: StrPath,
        scheduler: str | None = None,
        partitions: int | None = None,
        base_iri: str | None = None,
        omit: Iterable[str] | None = None,
    ) -> LoadReport:
        """Write the triples that `load` would make as gzipped parts in `output`. The store is not touched.

        It runs on the Dask cluster at `scheduler`, or else on a local one. Paths may be fsspec URLs.
        """
        from scholargraph.cluster.converting import convert
        from scholargraph.pipeline.settings import Settings, checked_settings

        settings = Settings.named(checked_settings(base_iri, omit).get)
        return convert(_flat(paths), output, settings, scheduler, self._workers, partitions, self._progress)

    def harvest(self, *, from_file: StrPath | Iterable[StrPath] = (), **criteria: Any) -> HarvestReport:
        """Fetch works and load them, or resume the same harvest where it stopped.

        The criteria are the options of `scholargraph harvest`: doi, orcid, ror, issn, funder, topic,
        expand and related, each one value or several; search, filter, from_year, to_year, limit,
        source, depth, cap and ror_dump.
        """
        from scholargraph.pipeline import harvesting

        selection, notes = harvesting.read_selection(map(Path, _flat([from_file])), criteria)
        report = harvesting.harvest(
            self._folder, selection, self._progress, self._workers, changes_only=False
        )
        report.harvests[0].notes += notes
        return report

    def estimate(self, *, from_file: StrPath | Iterable[StrPath] = (), **criteria: Any) -> Estimate:
        """How many works, requests and OpenAlex credits `harvest` would take. The store is not touched."""
        from scholargraph.pipeline import harvesting

        selection, notes = harvesting.read_selection(map(Path, _flat([from_file])), criteria)
        found = harvesting.dry_run(selection)
        found.notes.extend(notes)
        return found

    def sync(self, *, full: bool = False) -> HarvestReport:
        """Repeat every earlier harvest: for its changes where a service can tell them, or in `full`."""
        from scholargraph.pipeline import harvesting

        self._folder.require()
        return harvesting.harvest(self._folder, None, self._progress, self._workers, changes_only=not full)

    def harvests(self) -> list[Harvest]:
        """The harvests that `sync` repeats."""
        from scholargraph.pipeline import harvesting

        self._folder.require()
        return harvesting.harvests(self._folder)

    def forget_harvest(self, number: int) -> None:
        """Stop repeating a harvest. Its works stay."""
        from scholargraph.pipeline import harvesting

        self._folder.require()
        harvesting.forget(self._folder, number)

    def remove(self, *identifiers: str, source: str | None = None) -> LoadReport:
        """Remove the records of these entities, from one source or all; or RDF files, by their paths."""
        from scholargraph.pipeline.changes import remove_entities

        self._folder.require()
        return self._change(lambda update: remove_entities(update, list(map(os.fspath, identifiers)), source))

    def correct(self, path: StrPath, *, withdraw: bool = False) -> LoadReport:
        """Apply a CSV of corrections in place of its earlier version, or take its rows back."""
        from scholargraph.pipeline.correcting import apply_corrections

        self._folder.require()
        return self._change(lambda update: apply_corrections(update, Path(path), withdraw=withdraw))

    def corrections(self) -> list[dict[str, str]]:
        """The corrections in force."""
        from scholargraph.pipeline.inspection import listed_corrections

        return self._read(lambda generation: listed_corrections(self._folder))

    def link(self, *, off: bool = False, review: StrPath | None = None) -> LinkReport:
        """Turn the matching of affiliation, funder and reference text on, or `off`.

        Later loads keep it current. `review` is a file to write the uncertain texts to, as corrections.
        """
        from scholargraph.pipeline import link_state

        self._folder.require()
        if off and review:
            raise UsageError("There is nothing to review while linking is off.")
        done = self._change(lambda update: link_state.set_linking(update.archive, on=not off))
        path = Path(review) if review else None
        return self._read(
            lambda generation: link_state.link_report(self._folder, generation, done.seconds, path)
        )

    def reason(self, *ontologies: StrPath, off: bool = False) -> ReasoningReport:
        """Turn inference on, with the built-in ontology, those added before, and these.

        Later loads keep it current. `off` removes the inferences and forgets the ontologies.
        """
        from scholargraph.pipeline import inferring

        self._folder.require()
        given = inferring.read_ontologies(map(Path, ontologies), off=off)
        done = self._change(lambda update: inferring.set_reasoning(update.archive, given))
        return self._read(lambda generation: inferring.reasoning_report(self._folder, generation, done))

    def explain(self, subject: str, predicate: str, object: str) -> Derivation:
        """How a triple follows from asserted ones. Each term is written as in SPARQL, or as an identifier."""
        from scholargraph.pipeline.inferring import explain

        return self._read(lambda generation: explain(self._folder, generation, subject, predicate, object))

    def rebuild(self) -> LoadReport:
        """Make the graph afresh from the archive."""
        self._folder.require()
        return self._change(lambda update: None, rebuild=True)

    def backup(self, destination: StrPath) -> None:
        """Copy the archive to a new folder, which is a store that builds its graph when first used."""
        from scholargraph.pipeline.inspection import back_up

        self._folder.require()
        back_up(self._folder, Path(destination))

    def query(
        self,
        query: StrPath,
        params: Mapping[str, object] | None = None,
        *,
        timeout: float | None = None,
        infer: bool = False,
    ) -> QueryResult:
        """Run SPARQL text, an .rq file or a named query. With `infer` it sees inferred triples too."""
        if timeout is not None and not timeout > 0:
            raise UsageError("A timeout is a number of seconds above 0.")
        found = self._catalogue.find(query)
        return self._read(
            lambda generation: self._runner.run(
                generation, self._bound(generation, found, params), timeout, infer
            )
        )

    def queries(self) -> list[Query]:
        """The named queries, each with its question, notes and parameters."""
        return self._catalogue.listed()

    def sparql(self, query: StrPath, params: Mapping[str, object] | None = None) -> str:
        """The text that `query` would run."""
        found = self._catalogue.find(query)
        return self._read(lambda generation: self._bound(generation, found, params))

    def search(self, text: str, *, kind: str | None = None, limit: int = 20) -> list[Hit]:
        """The best matches in titles, abstracts and names. "Quotes" make a phrase, and a final * a prefix.

        `kind` is work, person, organization, venue, subject, grant or other.
        """
        from scholargraph.pipeline.identifying import find

        return self._read(
            lambda generation: find(self._folder, generation, _opened(generation), text, kind, limit)
        )

    def show(self, identifier: str) -> Trace:
        """One entity, by any of its identifiers, with the source of each value."""
        from scholargraph.pipeline.inspection import show

        return self._read(lambda generation: show(self._folder, generation, identifier))

    def findings(self, action: str | None = None) -> list[Finding]:
        """What was "held back", "dropped", "repaired", given a "warning" or "noted", and why."""
        from scholargraph.pipeline.inspection import findings

        return self._read(lambda generation: findings(self._folder, generation, action))

    def status(self) -> Status:
        from scholargraph.pipeline.inspection import status

        return self._read(lambda generation: status(self._folder, generation))

    def validate(
        self,
        *files: StrPath,
        shapes: StrPath | None = None,
        engine: Literal["auto", "pyshacl"] = "auto",
        infer: bool = False,
    ) -> ValidationReport:
        """Check the store, or else these RDF files, against the built-in shapes or the given ones.

        It sees asserted triples only, unless `infer` adds the store's inferences.
        """
        from scholargraph.loaders.containers.files import read_rdf
        from scholargraph.pipeline.inspection import validate_store
        from scholargraph.validation.data import ParsedData
        from scholargraph.validation.engines import validate

        if engine not in ("auto", "pyshacl"):
            raise UsageError(f"{engine!r} is not an engine. Choose auto or pyshacl.")
        if files and infer:
            raise UsageError("Only a store has inferences. Load the files, and validate that.")
        given = read_rdf(Path(shapes)) if shapes else None
        how: dict[str, Any] = {"reference": engine == "pyshacl", "progress": self._progress}
        if files:
            return validate(ParsedData(quad for file in files for quad in read_rdf(Path(file))), given, **how)
        return self._read(
            lambda generation: validate_store(self._folder, generation, given, infer=infer, **how)
        )

    def export(
        self,
        output: StrPath | IO[bytes],
        format: str | None = None,
        *,
        query: StrPath | None = None,
        params: Mapping[str, object] | None = None,
        **options: Any,
    ) -> list[str]:
        """Write the graph, or the works that a query selects. Returns notes on anything that was left out.

        The format follows the file's name: RDF (nt, nq, ttl, trig, jsonld, rdfxml), a bibliography
        (csl-json, bibtex, ris), a table (csv, xlsx) or a network (vosviewer, graphml). `params` alone go
        to the query "works". The options are those of `scholargraph export`: network, max_nodes,
        max_authors, linkset and infer.
        """
        from scholargraph.export.dumps import whole_file
        from scholargraph.export.exporting import Export, export_format, selected_works, write_export

        path = Path(output) if isinstance(output, str | os.PathLike) else None
        export = Export(export_format(format, path, options.get("network")), **options)
        selecting = self._catalogue.find(query or "works") if query or params else None

        def write(generation: Generation) -> list[str]:
            store = _opened(generation)
            works: list[str] | None = None
            notes: list[str] = []
            if selecting:
                result = self._runner.run(
                    generation, self._bound(generation, selecting, params), None, export.infer
                )
                works, notes = selected_works(store, result)
            with whole_file(path) if path else nullcontext(output) as file:
                return notes + write_export(store, file, export, works, generation.manifest.base_iri)  # type: ignore[arg-type]

        return self._read(write)

    def to_rdflib(self) -> rdflib.Graph:
        """A read-only rdflib graph over the store as it is now. It is a view, not a copy."""
        from scholargraph.store.rdflib_view import rdflib_view

        return self._read(lambda generation: rdflib_view(Generation(generation.path)))

    def serve(self, host: str = "127.0.0.1", port: int = 7878, **limits: Any) -> None:
        """Serve SPARQL and linked data until interrupted. `limits` are those of `scholargraph serve`."""
        from scholargraph.server.options import Options
        from scholargraph.server.running import listening, serve

        options = Options(**limits)
        with listening(host, port) as socket:
            self.status()  # which rebuilds whatever the server could not use
            self.queries()  # a mistake in one of the user's is better reported now
            self.close()
            serve(self._folder, socket, options, self._catalogue)

    def _bound(self, generation: Generation, query: Query, params: Mapping[str, object] | None) -> str:
        def identify(given: str, wanted: str) -> str:
            from scholargraph.pipeline.identifying import identifier

            return identifier(self._folder, generation, _opened(generation))(given, wanted)

        return bind(query, params or {}, identify)

    def _change(self, change: Callable[[Update], None], **options: Any) -> LoadReport:
        from scholargraph.pipeline.update import change_store

        return change_store(self._folder, change, progress=self._progress, workers=self._workers, **options)

    def _read(self, read: Callable[[Generation], T]) -> T:
        """Read the current generation, first making it again if it proves to be damaged."""
        self._folder.require()
        try:
            with self._folder.open_current() as generation:
                return read(generation)
        except DamagedError:
            self.rebuild()
        with self._folder.open_current() as generation:
            return read(generation)


def _opened(generation: Generation) -> Store:
    from scholargraph.store.draft import open_published

    return open_published(generation.graph_path)


def _flat(paths: Iterable[StrPath | Iterable[StrPath]]) -> list[StrPath]:
    return [path for given in paths for path in ([given] if isinstance(given, str | os.PathLike) else given)]
