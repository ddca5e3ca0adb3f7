"""Answering the queries on one generation, each by the engine that its plan names."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, Store, serialize

from scholargraph.algebra.tokens import tokens
from scholargraph.planning import arithmetic
from scholargraph.profiles.definitions import published
from scholargraph.rdf.formats import RDF_FORMATS, RESULT_FORMATS
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.sparql.datasets import Datasets
from scholargraph.sparql.messages import COLUMNS, OXIGRAPH, Reply, ReplyKind, Request
from scholargraph.sparql.plan_cache import PlanCache
from scholargraph.sparql.plans import Plan, Planner
from scholargraph.sparql.service_guard import guard_services
from scholargraph.sparql.unknown_terms import UnknownTerms
from scholargraph.store.manifest import DERIVED_FOLDER

if TYPE_CHECKING:
    from scholargraph.search.function import Matches
    from scholargraph.sparql.column_engine import ColumnEngine

_PART_BYTES = 1 << 18
_NOT_TRIPLES = (QuerySolutions, QueryBoolean)
_WRITTEN_PREFIXES = [(name + ":", name, iri) for name, iri in PREFIXES.items()]


class Parts:
    """A file that sends a large result ahead of the reply, in parts."""

    def __init__(self, send: Callable[[object], None]) -> None:
        self._send = send
        self.pending = bytearray()

    def write(self, data: bytes) -> int:
        self.pending += data
        while len(self.pending) >= _PART_BYTES:
            self._send(bytes(self.pending[:_PART_BYTES]))
            del self.pending[:_PART_BYTES]
        return len(data)

    def flush(self) -> None:
        """Do nothing: the reply carries what is left."""

    def start_again(self) -> None:
        """Take back all that has been written. An empty part tells the client to do the same."""
        self.pending.clear()
        self._send(b"")


class Answerer:
    """Answers the queries on one of a generation's graphs: the asserted one or the derived one."""

    def __init__(self, graph_path: str) -> None:
        self._store, self._folder = Store.read_only(graph_path), Path(graph_path).parent
        is_derived = self._folder.name == DERIVED_FOLDER
        self._generation = self._folder.parent if is_derived else self._folder
        self._profiles = published(self._generation)
        self._prefixes = cache(lambda name: self._profiles[name].prefixes())
        self._datasets = Datasets(self._store, self._profiles, has_derived=is_derived)
        self._planner = Planner(self._store, self._folder, UnknownTerms(self._store, self._generation))
        self._plans = PlanCache(self._planner.heavy_values)
        self._columns: ColumnEngine | None = None

    def close(self) -> None:
        """Close the columns, to free their memory. They are opened again if a query needs them."""
        if self._columns:
            self._columns.close()

    def with_prefixes(self, request: Request) -> Request:
        """Declare the prefixes of a request's profile, on the first line so that an error keeps its line."""
        if request.profile not in self._profiles:
            return request
        used = {token.text.partition(":")[0] for token in tokens(request.query) if token.kind == "name"}
        prefixes = self._prefixes(request.profile)
        declared = "".join(f"PREFIX {name}: <{prefixes[name]}> " for name in prefixes if name in used)
        return request._replace(query=declared + request.query)

    def answer(self, request: Request, parts: Parts) -> Reply:
        """Answer a request. A large result is sent ahead of the reply, through `parts`."""
        if "matches" not in request.query:
            return self._answer(request, None, parts)
        from scholargraph.search.function import Matches

        matches = Matches(self._generation)
        reply = self._answer(request, matches, parts)
        matches.check()
        return reply

    def _answer(self, request: Request, matches: "Matches | None", parts: Parts) -> Reply:
        text = _guarded(request.query, request.services, request.base_iri)
        dataset = self._datasets.choose(text, request)
        options = (  # all that a plan depends on besides the text
            request.engine,
            request.infer,
            request.profile,
            request.default_graphs,
            request.named_graphs,
            request.base_iri,
            request.memory,
            request.is_for_update,
        )
        if not request.explain and (plan := self._plans.find(text, options)):
            # A new constant may be ill-formed, and the error must be of the query as it was written.
            with suppress(SyntaxError):
                return self._carry_out(request, plan, matches, dataset, parts)
        search = matches.found if matches else None
        plan = self._planner.plan(
            request, text, search, lambda store, text: _ask(store, text, request, matches, {})
        )
        reply = self._carry_out(request, plan, matches, dataset, parts)
        if not request.explain:
            self._plans.keep(text, options, plan)
        return reply

    def _carry_out(
        self, request: Request, plan: Plan, matches: "Matches | None", dataset: dict[str, Any], parts: Parts
    ) -> Reply:
        """Answer by the plan's engine. Oxigraph takes over from the columns, unless they were asked for."""
        reason = plan.reason
        if plan.engine == COLUMNS:
            outcome = self._by_columns(request, plan, matches, parts)
            if isinstance(outcome, Reply):
                return outcome
            reason = outcome
            plan = plan._replace(engine=OXIGRAPH, reason=f"the columns declined, because {reason}")
        if request.engine == COLUMNS:
            message = f"The columns cannot answer this query, because {reason}."
            return Reply(ReplyKind.DECLINED, message.encode())
        if request.explain:
            return _explanation(plan, plan.for_oxigraph)
        return self._by_oxigraph(request, plan, matches, dataset, parts)

    def _by_oxigraph(
        self, request: Request, plan: Plan, matches: "Matches | None", dataset: dict[str, Any], parts: Parts
    ) -> Reply:
        # The rewritten text is guarded again, in case our parser has misread the query. By now it may name
        # only the relays.
        relays = request.services and {relay: relay for relay in request.services.values()}
        text = _guarded(plan.for_oxigraph, relays, request.base_iri)
        return _written(_ask(self._store, text, request, matches, dataset), request, plan, parts)

    def _by_columns(
        self, request: Request, plan: Plan, matches: "Matches | None", parts: Parts
    ) -> Reply | str:
        """Return the reply, or the reason why there is none."""
        from scholargraph.sparql.column_engine import CannotAnswer, ColumnEngine

        assert plan.tree
        self._columns = self._columns or ColumnEngine(
            self._store, self._folder, self._generation, self._planner
        )
        try:
            sql = self._columns.compile(request, plan.tree, matches.found if matches else None)
            if request.explain:
                values = "".join(f"\n-- ${name} = {value[:200]!r}" for name, value in sql.parameters.items())
                doubts = f"; they decline if it has {' or '.join(sql.doubts)}" if sql.doubts else ""
                return _explanation(plan._replace(reason=plan.reason + doubts), sql.text + values)
            with self._columns.result(plan.tree, sql) as result:
                return _written(result, request, plan, parts)
        except (CannotAnswer, MemoryError) as error:
            if isinstance(error, MemoryError) and request.engine == COLUMNS:
                raise
            parts.start_again()
            return str(error) or "it ran out of memory"


def _guarded(text: str, services: dict[str, str] | None, base_iri: str | None) -> str:
    """Limit a query's SERVICE calls to the allowed endpoints. With `services` None, all are allowed."""
    return text if services is None else guard_services(text, services, base_iri)


def _ask(
    store: Store, text: str, request: Request, matches: "Matches | None", dataset: dict[str, Any]
) -> Any:
    """Put a query to Oxigraph, with only the prefixes and the functions that it uses."""
    # Oxigraph parses each prefix that it is given, which would be a third of a look-up.
    prefixes = {name: iri for written, name, iri in _WRITTEN_PREFIXES if written in text}
    functions: dict[NamedNode, Any] = dict(arithmetic.FUNCTIONS) if arithmetic.NAMESPACE in text else {}
    if matches:
        functions[matches.name] = matches
    return store.query(
        text, prefixes=prefixes, base_iri=request.base_iri, custom_functions=functions or None, **dataset
    )


def _written(result: Any, request: Request, plan: Plan, parts: Parts) -> Reply:
    """Write a result in the format that was asked for."""
    if isinstance(result, _NOT_TRIPLES):
        if not request.solutions_format:
            return Reply(ReplyKind.NEEDS_SOLUTIONS_FORMAT)
        if plan.is_brief:  # giving Oxigraph a file costs a tenth of a look-up
            parts.write(result.serialize(None, RESULT_FORMATS[request.solutions_format]) or b"")
        else:
            result.serialize(parts, RESULT_FORMATS[request.solutions_format])  # type: ignore[arg-type]
        kind = ReplyKind.BOOLEAN if isinstance(result, QueryBoolean) else ReplyKind.SOLUTIONS
    elif not request.triples_format:
        return Reply(ReplyKind.NEEDS_TRIPLES_FORMAT)
    else:
        output: Any = parts
        if plan.engine == OXIGRAPH:
            result.serialize(output, RDF_FORMATS[request.triples_format])
        else:  # the columns give a parser of triples, which has no such method
            serialize(result, output, RDF_FORMATS[request.triples_format])
        kind = ReplyKind.TRIPLES
    return Reply(kind, bytes(parts.pending), plan.engine, plan.notes)


def _explanation(plan: Plan, text: str) -> Reply:
    return Reply(ReplyKind.PLAN, json.dumps([plan.reason, text]).encode(), plan.engine, plan.notes)
