"""`validate`: checking a store, or RDF files, on request. A load checks each entity as it builds it."""

from collections.abc import Sequence
from pathlib import Path

from pyoxigraph import Quad, RdfFormat, parse

from scholargraph.errors import UsageError
from scholargraph.loaders.files import read_rdf
from scholargraph.plurals import counted
from scholargraph.progress import Progress
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.sparql.datasets import has_inferences, inferred_graph, own_graphs
from scholargraph.validation.checker import Breach
from scholargraph.validation.data import Data, ParsedData, StoredData
from scholargraph.validation.engines import validate
from scholargraph.validation.report import ValidationReport
from scholargraph.validation.second_values import second_values


class Validator:
    """One set of shapes and one engine, to be run on files or on a store."""

    def __init__(self, shapes: Path | None, engine: str, progress: Progress, *, infer: bool) -> None:
        if engine not in ("auto", "pyshacl"):
            raise UsageError(f"{engine!r} is not an engine. Choose auto or pyshacl.")
        self._shapes = read_rdf(shapes) if shapes else None
        self._is_reference, self._progress, self._infer = engine == "pyshacl", progress, infer

    def of_files(self, files: Sequence[Path]) -> ValidationReport:
        if self._infer:
            raise UsageError("Only a store has inferences. Load the files, and validate that.")
        return self._run(ParsedData(quad for file in files for quad in read_rdf(file)))

    def of_store(self, snapshot: Snapshot) -> ValidationReport:
        """Check the default graph. The built-in shapes, unlike the user's, see only what records gave.

        Of the user's own statements, they warn only of a second value.
        """
        theirs: set[Quad] = set()
        if self._shapes is None and snapshot.manifest.totals.get("own_triples"):
            index, _ = snapshot.with_archive()
            theirs.update(parse("".join(index.own_lines.only_own()), RdfFormat.N_QUADS))
        snapshot.generation.verify()
        store = snapshot.generation.open_derived()
        data = StoredData(store, theirs, [inferred_graph(store)] if self._infer else ())
        inferred = StoredData(store, set(), [inferred_graph(store)]) if has_inferences(store) else None
        report = self._run(data, inferred, list(second_values(store, theirs, theirs.__contains__)))
        if self._shapes and (graphs := len(list(own_graphs(store)))):
            report.notes.append(
                f"Only the default graph was checked, and not your {counted(graphs, 'named graph')}."
            )
        return report

    def _run(
        self, data: Data, inferred: Data | None = None, warnings: Sequence[Breach] = ()
    ) -> ValidationReport:
        return validate(
            data,
            self._shapes,
            reference=self._is_reference,
            progress=self._progress,
            inferred=inferred,
            warnings=warnings,
        )
