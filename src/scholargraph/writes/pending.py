"""A write while it is worked out: the quads that it adds and deletes, each checked as the user's own."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from pyoxigraph import BlankNode, DefaultGraph, NamedNode, Quad

from scholargraph.archive.records import Archive
from scholargraph.index.own_lines import OwnLines
from scholargraph.rdf.namespaces import INFERRED, is_derived
from scholargraph.rdf.stored import as_stored
from scholargraph.reasoning.rules import shown
from scholargraph.sparql.datasets import Graph, own_graphs
from scholargraph.store.generation import Generation
from scholargraph.transform import own_rdf
from scholargraph.writes.requests import MOST_TRIPLES, Protected, TooLarge

_BATCH = 5000
_UNCHANGED = "Nothing was changed."


def too_large(what: str) -> TooLarge:
    return TooLarge(
        f"The write has more than {MOST_TRIPLES:,} {what}, which is the limit. {_UNCHANGED} Split it, or "
        "use `scholargraph load` for a file."
    )


def too_many_triples() -> TooLarge:
    return too_large("triples to insert and delete")


class PendingWrite:
    """A generation's graphs as the operations so far have left them. Nothing is written to the store."""

    def __init__(self, generation: Generation, own: OwnLines, archive: Archive, *, gives_paths: bool) -> None:
        """`gives_paths` says whether a refusal may give a file's whole path, and not only its name."""
        self._generation, self._store = generation, generation.open_store()
        self._own, self._archive, self._gives_paths = own, archive, gives_paths
        self.added: set[Quad] = set()
        """What the user has stated, which may include quads that the graph already has."""
        self.removed: set[Quad] = set()

    def insert(self, quads: Iterable[Quad]) -> None:
        """Insert these quads. Raises Protected for one in a derived graph."""
        for some in _batches(quads):
            for graph in {quad.graph_name for quad in some}:
                require_own(graph)
            self.added.update(quad for quad in some if quad not in self.removed)
            self.removed.difference_update(some)
            self._require_room()

    def delete(self, quads: Iterable[Quad], but: Iterable[Quad] = ()) -> None:
        """Delete these quads, other than some that are about to be inserted. Raises Protected."""
        staying = set(chain.from_iterable(_batches(but)))
        for listed in _batches(quads):
            some = [quad for quad in listed if quad not in staying and quad not in self.removed]
            stored = [quad for quad in some if quad in self._store]
            self._require_written(stored)
            self._refuse_derived(set(some).difference(stored, self.added))
            self.added.difference_update(some)
            self.removed.update(stored)
            self._require_room()

    def quads_in(self, graph: Graph) -> Iterator[Quad]:
        """Yield a graph's quads. Deleting them meanwhile is harmless."""
        is_inferred = graph == NamedNode(INFERRED)
        store = self._generation.open_derived() if is_inferred else self._store
        new = [quad for quad in self.added if quad.graph_name == graph and quad not in store]
        stored = store.quads_for_pattern(None, None, None, graph)
        return chain(new, (quad for quad in stored if quad not in self.removed))

    def has(self, graph: Graph) -> bool:
        """Say whether a graph exists: the default graph always, and a named one while it has a triple."""
        return graph == DefaultGraph() or any(self.quads_in(graph))

    def named_graphs(self) -> list[NamedNode | BlankNode]:
        """List the user's graphs, of which some may now be empty."""
        new = (quad.graph_name for quad in self.added if not isinstance(quad.graph_name, DefaultGraph))
        return list({*own_graphs(self._store), *new})

    def _require_room(self) -> None:
        if len(self.added) + len(self.removed) > MOST_TRIPLES:
            raise too_many_triples()

    def _require_written(self, quads: list[Quad]) -> None:
        """Refuse to delete a triple that a file or the records would bring back."""
        lines = [own_rdf.line_of(quad) for quad in quads]
        stated, holders = self._own.in_graph(lines), self._own.holders(lines)
        files = {number: self._file(number) for number in set(chain.from_iterable(holders.values()))}
        for quad, line in zip(quads, lines, strict=True):
            if stated.get(line, True):
                raise Protected(
                    f"The write would delete {_shown(quad)}, which is merged from the records or a staff "
                    f"table. {_UNCHANGED} Change such a value with `scholargraph correct`. To clear "
                    "only your own triples, delete them by their properties, or keep them in a named graph, "
                    "which the reasoner and the shapes do not read."
                )
            if its_files := [files[number] for number in holders.get(line, ()) if files[number]]:
                file = its_files[0]
                raise Protected(
                    f"The write would delete {_shown(quad)}, which comes from the file {file}. {_UNCHANGED} "
                    "Edit that file and load it again, or take it out with `scholargraph remove`."
                )

    def _file(self, number: int) -> str | None:
        return own_rdf.file_of(self._archive, number, is_whole_path=self._gives_paths)

    def _refuse_derived(self, absent: set[Quad]) -> None:
        """Refuse to delete an inference or a profile's triple, given quads that the asserted graph lacks."""
        for quad in absent:
            require_own(quad.graph_name)
            if not self._generation.manifest.reasoning or quad.graph_name != DefaultGraph():
                continue
            as_inferred = Quad(quad.subject, quad.predicate, quad.object, NamedNode(INFERRED))
            if as_inferred in self._generation.open_derived():
                raise Protected(
                    f"The write would delete {_shown(quad)}, which is inferred. {_UNCHANGED} `scholargraph "
                    "reason --explain` shows what it follows from, and `scholargraph correct` changes a "
                    "merged value."
                )


def require_own(graph: Graph) -> None:
    """Raise Protected if a graph is the reasoner's or a profile's."""
    if isinstance(graph, NamedNode) and is_derived(graph.value):
        raise Protected(
            f"The graph {graph} is inferred or derived from the others, so it cannot be written to. "
            f"{_UNCHANGED} Change the ontology, or a merged value with `scholargraph correct`."
        )


def _batches(quads: Iterable[Quad]) -> Iterator[list[Quad]]:
    """Yield the quads a batch at a time, in the form that Oxigraph keeps."""
    rest = iter(quads)
    while some := list(islice(rest, _BATCH)):
        yield as_stored(some)


def _shown(quad: Quad) -> str:
    return " ".join(shown(term)[:200] for term in quad.triple)
