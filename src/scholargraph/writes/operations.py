"""Carrying out the operations of a SPARQL update, each on what those before it have left."""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad, Variable

from scholargraph import disk
from scholargraph.algebra.cursor import Unreadable
from scholargraph.algebra.parser import parse_query
from scholargraph.algebra.tree import PathPattern, Triple
from scholargraph.algebra.updates import (
    Clear,
    Create,
    Data,
    Load,
    Modify,
    Operation,
    Template,
    Transfer,
    parse_update,
)
from scholargraph.algebra.walking import descendants
from scholargraph.errors import QueryError, QuerySyntaxError, QueryTimeoutError
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.search.files import SEARCH_FILES
from scholargraph.sparql.client import QueryOptions, QueryRunner
from scholargraph.sparql.datasets import Graph
from scholargraph.sparql.results import QueryResult
from scholargraph.sparql.syntax_errors import update_syntax_message
from scholargraph.store.generation import Generation
from scholargraph.store.manifest import derived_folder
from scholargraph.update.scratch import write_scratch_graph
from scholargraph.writes.pending import PendingWrite, require_own, too_large, too_many_triples
from scholargraph.writes.requests import MOST_TRIPLES, Forbidden, Limits, SparqlUpdate

_NO_LOAD = "LOAD never fetches or reads anything. Use `scholargraph load`, or send the triples to /store."
_MOST_COMPARED = 100_000  # pairs of a pattern and a changed quad, beyond which a copy is quicker


def read_operations(update: SparqlUpdate, base_iri: str) -> list[Operation]:
    """Parse an update, and refuse whatever is wrong with it before any of it is carried out."""
    if message := update_syntax_message(update.text, base_iri):
        raise QuerySyntaxError(message)
    try:
        operations = parse_update(update.text, PREFIXES, base_iri)
    except Unreadable as error:
        raise QuerySyntaxError(f"The update cannot be run, because {error}. Keep to SPARQL 1.1.") from None
    if any(isinstance(one, Load) and not one.is_silent for one in operations):
        raise Forbidden(_NO_LOAD)
    names_graphs = any(isinstance(one, Modify) and (one.using or one.within) for one in operations)
    if names_graphs and (update.default_graphs or update.named_graphs):
        raise QueryError("An update with USING or WITH takes no using-graph-uri or using-named-graph-uri.")
    return operations


class Operations:
    """Applies the operations of one update to a pending write. `scratch` is a folder that it may make."""

    def __init__(
        self,
        pending: PendingWrite,
        generation: Generation,
        update: SparqlUpdate,
        limits: Limits,
        scratch: Path,
    ) -> None:
        self._pending, self._generation, self._update = pending, generation, update
        self._limits, self._scratch = limits, scratch
        self._started = time.monotonic()
        self._runner = QueryRunner()
        self.notes: dict[str, None] = {}
        """The notes for the user, as an ordered set."""

    def close(self) -> None:
        self._runner.close()

    def apply(self, operation: Operation) -> None:
        """Carry out one operation, and raise QueryTimeoutError if the update's time has run out."""
        pending = self._pending
        match operation:
            case Data(is_deletion=True, quads=quads):
                pending.delete(self._filled(quads, [{}]))
            case Data(is_deletion=False, quads=quads):
                pending.insert(self._filled(quads, [{}]))
            case Modify():
                self._modify(operation)
            case Clear():
                self._clear(operation)
            case Transfer():
                self._transfer(operation)
            case Create(graph, is_silent) if not is_silent and pending.has(graph):
                raise QueryError(f"The graph {graph} exists already. Use CREATE SILENT, or leave it out.")
            case Load():
                self.notes[_NO_LOAD] = None
        self._time_left()

    def _clear(self, operation: Clear) -> None:
        pending = self._pending
        graphs: list[Graph]
        if not isinstance(operation.target, str):
            graphs = [operation.target]
        elif operation.target == "ALL":
            graphs = [DefaultGraph(), *pending.named_graphs()]
        else:
            graphs = [*pending.named_graphs()]
        for graph in graphs:
            require_own(graph)
            pending.delete(pending.quads_in(graph))

    def _transfer(self, operation: Transfer) -> None:
        pending = self._pending
        keyword, source, target, is_silent = operation
        if source == target or (is_silent and not pending.has(source)):
            return
        if not pending.has(source):
            raise QueryError(
                f"There is no graph {source} to {keyword.lower()}. Check its name, or add SILENT."
            )
        require_own(target)
        copies = []
        for subject, predicate, value, _ in pending.quads_in(source):
            copies.append(Quad(subject, predicate, value, target))
            if len(copies) > MOST_TRIPLES:
                raise too_many_triples()
        if keyword != "ADD":
            pending.delete(pending.quads_in(target), but=copies)
        pending.insert(copies)
        if keyword == "MOVE":
            pending.delete(pending.quads_in(source))

    def _modify(self, operation: Modify) -> None:
        result = self._solutions(operation)
        self.notes.update(dict.fromkeys(result.notes))
        if len(result) > MOST_TRIPLES:
            raise too_large("solutions of one WHERE clause")
        inserted: set[Quad] = set()
        for quad in self._filled(operation.inserted, result._terms()):
            inserted.add(quad)
            if len(inserted) > MOST_TRIPLES:
                raise too_many_triples()
        self._pending.delete(self._filled(operation.deleted, result._terms()), but=inserted)
        self._pending.insert(inserted)

    def _filled(self, template: Template, solutions: Iterable[Any]) -> Iterator[Quad]:
        """Yield a template's quads for each solution.

        As the standard says, a quad is left out if it has an unbound variable or is not legal RDF.
        """
        if not template:
            return
        for solution in solutions:
            self._time_left()
            fresh: defaultdict[BlankNode, BlankNode] = defaultdict(BlankNode)
            for quad in template:
                terms = [_value(term, solution, fresh) for term in quad]
                if None not in terms and not isinstance(terms[3], BlankNode):
                    with suppress(TypeError):
                        yield Quad(*terms)

    def _solutions(self, operation: Modify) -> QueryResult:
        """Answer an operation's WHERE clause, on the graph as the earlier operations have left it."""
        update, limits = self._update, self._limits
        default, named = update.default_graphs, update.named_graphs
        if operation.using:
            default, named = (tuple(dict.fromkeys(one.value for one in some)) for some in operation.using)
        elif operation.within:
            default = (operation.within.value,)
            graphs = self._pending.named_graphs() if "graph" in operation.query.lower() else ()
            named = tuple(one.value for one in graphs if isinstance(one, NamedNode))
        options = QueryOptions(
            update.infer,
            self._time_left(),
            limits.memory,
            default_graphs=default,
            named_graphs=named,
            services=limits.services,
            is_for_update=True,
        )
        query = f"{operation.query} LIMIT {MOST_TRIPLES + 1}"
        try:
            if self._may_see_changes(query):
                return self._on_changed_copy(query, options)
            return self._runner.run(self._generation, query, options)
        except QueryTimeoutError:
            raise self._timed_out() from None

    def _may_see_changes(self, query: str) -> bool:
        """Say whether the operations so far could alter a query's answer."""
        changed = [*self._pending.added, *self._pending.removed]
        if not changed:
            return False
        try:
            tree = parse_query(query, PREFIXES)
        except Unreadable:
            return True
        patterns = list(descendants(tree, Triple))
        if (
            not patterns
            or any(descendants(tree, PathPattern))
            or len(patterns) * len(changed) > _MOST_COMPARED
        ):
            return True
        return any(_may_match(pattern, quad) for pattern in patterns for quad in changed)

    def _on_changed_copy(self, query: str, options: QueryOptions) -> QueryResult:
        """Run a query on a scratch copy of the generation that has the changes so far."""
        path, pending = self._generation.path, self._pending
        try:
            write_scratch_graph(self._scratch, derived_folder(path), pending.added, pending.removed)
            for name in SEARCH_FILES:
                if (path / name).exists():
                    disk.link_or_copy(path / name, self._scratch / name)
            with closing(QueryRunner()) as runner:
                return runner.run_on_draft(self._scratch, query, options._replace(timeout=self._time_left()))
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _time_left(self) -> float | None:
        """Return the seconds that are left, or None if there is no limit. Raises QueryTimeoutError."""
        if self._limits.timeout is None:
            return None
        if (left := self._started + self._limits.timeout - time.monotonic()) <= 0:
            raise self._timed_out()
        return left

    def _timed_out(self) -> QueryTimeoutError:
        return QueryTimeoutError(
            f"The update timed out after {self._limits.timeout:g} s, and nothing was changed. Narrow it."
        )


def _may_match(pattern: Triple, quad: Quad) -> bool:
    """Say whether a pattern could match a quad. Any literal could, since Oxigraph stores 01 as 1."""
    return all(
        isinstance(wanted, Variable | Literal) or wanted == term
        for wanted, term in zip(pattern, quad.triple, strict=True)
    )


def _value(term: object, solution: Any, fresh: Mapping[BlankNode, BlankNode]) -> Any:
    """Return what a template's term stands for in one solution, whose new blank nodes are in `fresh`."""
    if isinstance(term, Variable):
        return solution[term]
    return fresh[term] if isinstance(term, BlankNode) else term
