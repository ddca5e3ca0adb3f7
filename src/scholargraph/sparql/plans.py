"""Deciding how a query is to be answered: by which engine, and with what text if by Oxigraph."""

from collections.abc import Callable
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from pyoxigraph import NamedNode, Store, Variable

from scholargraph.algebra.cursor import Unreadable
from scholargraph.algebra.parser import parse_query
from scholargraph.algebra.scope import fresh_variables, is_grouped, is_page
from scholargraph.algebra.tree import AnyBut, Query, Service, Triple, parts_of
from scholargraph.algebra.walking import descendants
from scholargraph.algebra.writer import write_query
from scholargraph.columns.statistics import Statistics, read_statistics
from scholargraph.planning.filters import Search
from scholargraph.planning.repairs import repaired, with_separate_scopes
from scholargraph.planning.simplification import simplified
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.sparql.datasets import graphs_of
from scholargraph.sparql.messages import COLUMNS, OXIGRAPH, Request
from scholargraph.sparql.service_guard import without_services
from scholargraph.sparql.unknown_terms import UnknownTerms

_MOST_ROWS_IF_BRIEF = 10_000
_LONGEST_PLANNED, _LONGEST_LOOK_UP = 1 << 20, 1000  # characters
_LEAST_FOR_COLUMNS = 384 << 20  # bytes of memory, of which a worker that has started DuckDB uses over half


class Plan(NamedTuple):
    """How one query is to be answered, and why."""

    engine: str
    reason: str
    for_oxigraph: str
    """The query as Oxigraph is to run it, also if the columns decline."""
    tree: Query | None = None
    """The query for the columns to compile. It is None if the text was not parsed."""
    notes: tuple[str, ...] = ()
    suits_others: bool = False
    """Whether it is likely to be quick with any other constants that the statistics do not list as heavy."""
    rewritten: Query | None = None
    """The tree that `for_oxigraph` was written from, unless that is the user's own text."""
    is_brief: bool = False
    """Whether its result is sure to fit in memory, whichever subjects it looks up."""


class Planner:
    """Plans the queries on one generation."""

    def __init__(self, store: Store, folder: Path, unknown: UnknownTerms) -> None:
        self._store, self._folder = store, folder
        self._empty = Store()
        self._unknown = unknown

    @cached_property
    def statistics(self) -> Statistics | None:
        """The statistics of the graph's columns, or None if it keeps none."""
        return read_statistics(self._folder)

    def heavy_values(self, query: Query) -> set[str]:
        """List the values that have many triples with a predicate that the query may match."""
        parts = self.statistics.parts if self.statistics else []
        predicates = [triple.predicate for triple in descendants(query, Triple)]
        if not any(isinstance(one, Variable) for one in predicates) and not any(descendants(query, AnyBut)):
            named = {iri.value for iri in descendants(query, NamedNode)}
            parts = [part for part in parts if part.predicate in named]
        return {
            text for part in parts for column in (part.subjects, part.objects) for text in column.heaviest
        }

    def plan(
        self, request: Request, text: str, search: Search | None, parse: Callable[[Store, str], Any]
    ) -> Plan:
        """Plan a query. `parse` gives a text to a store, and so raises whatever Oxigraph has against it."""
        if request.engine == OXIGRAPH:
            return Plan(OXIGRAPH, "it was asked for", text)
        try:
            if len(text) > _LONGEST_PLANNED:
                raise Unreadable("it is too long for the parser")
            tree = parse_query(text, PREFIXES, request.base_iri)
            notes = self._unknown.notes(tree, request)
            plan = self._plan(request, text, tree, search)._replace(notes=notes)
        except Unreadable as error:
            tree, plan = None, Plan(OXIGRAPH, str(error), text)
        except RecursionError:
            tree, plan = None, Plan(OXIGRAPH, "it is nested too deeply for the planner", text)
        is_for_columns = COLUMNS in (request.engine, plan.engine)
        if is_for_columns or plan.for_oxigraph != text or request.explain:
            # Oxigraph will not run the user's own text, yet must judge it, since our parser accepts more
            # than SPARQL. On an empty store, a query costs no more than its syntax.
            calls_out = tree is None or any(descendants(tree, Service))
            parse(self._empty, without_services(text) if calls_out else text)
        return plan

    def _plan(self, request: Request, text: str, tree: Query, search: Search | None) -> Plan:
        fresh_variable = fresh_variables(text, "plan").__next__
        is_writable = tree.form != "SELECT" or bool(tree.select.columns)  # see `write_query`
        as_parsed = tree
        tree = with_separate_scopes(simplified(as_parsed), fresh_variable)

        def planned(engine: str, reason: str, query: Query, *, suits_others: bool = False) -> Plan:
            """Make a plan whose text for Oxigraph is this query, repaired."""
            plan = Plan(engine, reason, text, tree, suits_others=suits_others and tree is as_parsed)
            query = repaired(query, fresh_variable)
            if is_writable and query is not as_parsed:
                query = query._replace(base_iri=None) if query.base_iri == request.base_iri else query
                return plan._replace(for_oxigraph=write_query(query), rewritten=query)
            return plan

        if request.engine == COLUMNS:
            return Plan(COLUMNS, "it was asked for", text, tree)
        if _only_looks_up(tree):
            plan = planned(OXIGRAPH, "it only looks up the subjects that it names", tree, suits_others=True)
            return plan._replace(is_brief=self._is_brief(list(descendants(tree.select, Triple))))
        if self.statistics is None:
            return planned(OXIGRAPH, "this graph keeps no columns", tree, suits_others=True)
        if any(descendants(tree, Service)):
            return planned(OXIGRAPH, "it has SERVICE", tree)
        # Importing these at the top would add a twentieth to a whole process that looks one thing up.
        from scholargraph.planning.choice import choose, reads_everything_first
        from scholargraph.planning.estimator import Estimator
        from scholargraph.planning.samples import Sampler

        graphs, sampler = graphs_of(request, tree.dataset), Sampler(self._store, self.statistics)
        choice = choose(tree, Estimator(self.statistics, graphs, fresh_variable, sampler), search)
        suits_others = False
        # The pages of a result must come from one engine, whether or not some of them reuse a plan.
        may_suit_others = not reads_everything_first(tree.select) if is_page(tree.select) else choice.is_quick
        if may_suit_others and search is None and len(text) < _LONGEST_LOOK_UP:
            # With no samples, each constant is taken to be as heavy as one can be that is not listed.
            cautious = choose(tree, Estimator(self.statistics, graphs, fresh_variable), None)
            if cautious.is_quick:
                choice, suits_others = cautious, True
        engine = COLUMNS if choice.prefers_columns and tree.form != "DESCRIBE" else OXIGRAPH
        reason = choice.reason
        if engine == COLUMNS and request.memory and request.memory < _LEAST_FOR_COLUMNS:
            engine, reason = OXIGRAPH, f"the columns need {_LEAST_FOR_COLUMNS >> 20} MB of memory"
        return planned(engine, reason, choice.for_oxigraph, suits_others=suits_others)

    def _is_brief(self, looked_up: list[Triple]) -> bool:
        """Say whether some look-ups cannot multiply into a large result."""
        if len(looked_up) <= 1:
            return True
        statistics = self.statistics
        if statistics is None:
            return False
        matched = (
            statistics.by_predicate.get(one.value, []) if isinstance(one, NamedNode) else statistics.parts
            for _, one, _ in looked_up
        )
        return prod(sum(part.subjects.most for part in parts) for parts in matched) <= _MOST_ROWS_IF_BRIEF


def _only_looks_up(query: Query) -> bool:
    """Say whether a query is nothing but triples with constant subjects, which any order suits."""
    parts = parts_of(query.select.pattern)
    is_plain = not (is_grouped(query.select) or query.select.order_by)
    return is_plain and all(isinstance(one, Triple) and isinstance(one.subject, NamedNode) for one in parts)
