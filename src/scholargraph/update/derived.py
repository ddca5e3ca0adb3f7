"""The last stage: making a generation's derived graph, which adds the inferences and profiles to its triples.

It is patched from the parent's where that is quicker. Otherwise it starts as a copy of the finished graph,
which costs next to nothing. So neither a new ontology nor the end of reasoning touches the asserted triples.
"""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pyoxigraph import DefaultGraph, Quad, RdfFormat, parse

from scholargraph.columns.files import BASE_FILE
from scholargraph.columns.statistics import read_statistics
from scholargraph.profiles.definitions import Profile, published
from scholargraph.progress import Progress
from scholargraph.reasoning.maintenance import maintain
from scholargraph.reasoning.matching import TooManySteps
from scholargraph.reasoning.reasoner import Reasoner
from scholargraph.sparql.client import QueryOptions, QueryRunner
from scholargraph.store.draft import Draft
from scholargraph.store.generation import Generation, open_published
from scholargraph.store.manifest import (
    DERIVED_FOLDER,
    GRAPH_FOLDER,
    INCONSISTENCIES_FILE,
    PROFILES_FILE,
    verify_files,
)
from scholargraph.update.columns import writing_columns

# One look-up in patching the inferences takes as long as making them afresh does for this many triples.
_TRIPLES_PER_STEP, _LEAST_STEPS = 2, 30_000


class Derived(NamedTuple):
    """What a finished derived graph holds."""

    is_afresh: bool = True
    inferred: int = 0
    inconsistencies: int = 0
    profiles: Mapping[str, int] = {}


@dataclass(frozen=True)
class Deriving:
    """What the derived graph of one draft is made from."""

    folder: Path
    """The draft's folder, in which the graph, the columns and the search files are finished."""
    triples: int
    base_iri: str
    reasoner: Reasoner | None
    most_inferred: float
    has_own: bool
    """Whether the user has stated anything, now or in the parent."""
    profiles: Mapping[str, Profile]
    progress: Progress

    def run(self, parent: Generation | None, journal: list[str] | None, *, compact: bool) -> Derived:
        """Write the derived graph, if one is wanted. `journal` has the lines that the draft has changed."""
        if not (self.reasoner or self.profiles):
            return Derived()
        if parent and journal is not None and self._can_patch(parent):
            _verify(parent, f"{DERIVED_FOLDER}/{GRAPH_FOLDER}/")
            with suppress(TooManySteps):
                return self._patch(parent, journal, compact=compact)
            shutil.rmtree(self.folder / DERIVED_FOLDER)
        if parent:
            _verify(parent, (f"{GRAPH_FOLDER}/", BASE_FILE))
        return self._afresh()

    def _can_patch(self, parent: Generation) -> bool:
        fingerprint = self.reasoner.fingerprint if self.reasoner else ""
        is_alike = parent.manifest.reasoning == fingerprint and published(parent.path) == self.profiles
        return is_alike and (parent.path / DERIVED_FOLDER).exists()

    def _afresh(self) -> Derived:
        with closing(self._draft(self.folder)) as draft:
            inferred = self._infer(self.reasoner, draft) if self.reasoner else 0
            return self._finish(draft, self.folder, Derived(True, inferred), compact=True)

    def _patch(self, parent: Generation, journal: list[str], *, compact: bool) -> Derived:
        source, inferred = parent.path / DERIVED_FOLDER, parent.manifest.totals.get("inferred", 0)
        most_steps = max(_LEAST_STEPS, (self.triples + inferred) // _TRIPLES_PER_STEP)
        with closing(self._draft(source)) as draft:
            changed = self._follow(draft, journal)
            if self.reasoner:
                self.progress("Reasoning", 0, None)
                triples = {(s, p, o) for s, p, o, graph in changed if graph == DefaultGraph()}
                inferred += maintain(
                    self.reasoner, draft, parent.open_derived(), triples, most_steps, has_own=self.has_own
                )
                if inferred > self.most_inferred:
                    raise TooManySteps  # so that the axiom is found and named
            return self._finish(draft, source, Derived(False, inferred, 0, parent.manifest.profiles), compact)

    def _draft(self, source: Path) -> Draft:
        return Draft(self.folder / DERIVED_FOLDER / GRAPH_FOLDER, source / GRAPH_FOLDER, journalled=False)

    def _follow(self, draft: Draft, journal: list[str]) -> set[Quad]:
        """Make the same changes as were made to the asserted triples, and return those that it concerns."""
        store = open_published(self.folder / GRAPH_FOLDER)
        changed = set(parse("".join(journal), RdfFormat.N_QUADS, lenient=True))
        present = {quad for quad in changed if quad in store}
        draft.remove_quads(list(changed - present))
        draft.add_quads(list(present))
        return changed

    def _infer(self, reasoner: Reasoner, draft: Draft) -> int:
        import duckdb  # which most updates need only in another process

        from scholargraph.columns.writer import write_temporary_columns
        from scholargraph.reasoning.materialisation import materialise

        with self._scratch(draft) as scratch:
            columns, statistics = self.folder, read_statistics(self.folder)
            try:
                if statistics is None:
                    columns, statistics = scratch, write_temporary_columns(draft.store, scratch)
                rules = reasoner.rules_for(has_own=self.has_own)
                inferred, working = materialise(
                    rules, reasoner.facts, columns, statistics, scratch, self.most_inferred, self.progress
                )
            except duckdb.IOException as error:
                raise OSError(str(error).splitlines()[0]) from error
            self.progress("Storing the inferences", 0, None)
            draft.add_file(working)
            return draft.add_file(inferred)

    def _add_profiles(self, draft: Draft, before: Mapping[str, int]) -> dict[str, int]:
        from scholargraph.update.profiles import keep_profile

        sizes = {}
        with closing(QueryRunner()) as runner:
            run = partial(runner.run_on_draft, self.folder, options=QueryOptions(base_iri=self.base_iri))
            for name, profile in self.profiles.items():
                with self._scratch(draft) as scratch:
                    sizes[name] = before.get(name, 0) + keep_profile(
                        profile, draft, run, scratch, self.progress
                    )
        return sizes

    def _finish(self, draft: Draft, source: Path, derived: Derived, compact: bool) -> Derived:
        folder = self.folder / DERIVED_FOLDER
        if self.profiles:
            derived = derived._replace(profiles=self._add_profiles(draft, derived.profiles))
            kept = {name: profile.queries for name, profile in self.profiles.items()}
            (folder / PROFILES_FILE).write_text(json.dumps(kept))
        draft.drain()
        if self.reasoner:
            found = self.reasoner.inconsistencies(draft.store)
            (folder / INCONSISTENCIES_FILE).write_text(json.dumps(found))
            derived = derived._replace(inconsistencies=len(found))
        self.progress("Writing the graph", 0, None)
        with (
            draft.finishing(optimize=compact),
            writing_columns(folder, draft, source, self.triples, only_adds=derived.is_afresh),
        ):
            pass
        return derived

    @contextmanager
    def _scratch(self, draft: Draft) -> Iterator[Path]:
        with TemporaryDirectory(dir=draft.log.folder) as name:
            yield Path(name)


def _verify(parent: Generation, start: str | tuple[str, ...]) -> None:
    """Verify the files whose names start so. A query that met damage here could not be stopped."""
    names = [name for name in parent.manifest.checksums if name.startswith(start)]
    verify_files(parent.path, parent.manifest, names)
