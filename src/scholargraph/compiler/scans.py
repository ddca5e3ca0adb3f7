"""Reading the solutions of one triple pattern from the columns, and those of VALUES from its terms."""

from collections.abc import Collection, Iterable

from pyoxigraph import NamedNode, Variable

from scholargraph.algebra.tree import Constant, Term, Triple, Values
from scholargraph.columns.kinds import NUMBERED, SQL_TYPES, Kind
from scholargraph.columns.nodes import DEFAULT_GRAPH_ID
from scholargraph.columns.statistics import DEFAULT_GRAPH, OWN_GRAPHS, Part
from scholargraph.columns.tables import current_rows
from scholargraph.compiler.context import Context
from scholargraph.compiler.relations import Relation, SelectList, columns_of, union
from scholargraph.compiler.statement import Declined, all_of, any_of
from scholargraph.compiler.values import Value, same_term
from scholargraph.planning.estimator import Allowed, constants_for

_MOST_ASKED = 1000


def listed(context: Context, values: Values) -> Relation:
    """Compile VALUES."""
    if len(set(values.variables)) < len(values.variables):
        raise Declined("a variable twice in one VALUES")
    columns = SelectList(context.statement)
    by_variable = {
        variable: columns.add_value(context.constants.listed([row[place] for row in values.rows]))
        for place, variable in enumerate(values.variables)
    }
    if context.has_zero_length_paths:
        for place, variable in enumerate(values.variables):
            if _are_in_the_graph(context, [row[place] for row in values.rows]):
                by_variable[variable] = by_variable[variable]._replace(found_in=context.estimator.active)
    columns.add(f"unnest(range({len(values.rows)}))")  # so that it has its rows even if no term is bound
    return Relation(context.statement.table(f"SELECT {columns}"), by_variable, context.estimator.of(values))


def _are_in_the_graph(context: Context, terms: list[Constant | None]) -> bool:
    """Say whether these terms are known to be subjects or objects of the active graph.

    Asking Oxigraph about a few IRIs spares a path of length zero from searching every triple for them.
    """
    sampler = context.estimator.sampler
    if not sampler or DEFAULT_GRAPH not in context.estimator.active.names or len(terms) > _MOST_ASKED:
        return False
    return all(isinstance(term, NamedNode) and sampler.is_in_default_graph(term) for term in terms)


def scan(context: Context, triple: Triple, allowed: Allowed, but: Collection[NamedNode] = ()) -> Relation:
    """Match a triple by any predicate `but` these.

    Rows in which a variable has a value that is not `allowed` may be left out.
    """
    unwanted = {predicate.value for predicate in but}
    parts = [part for part in context.estimator.parts(triple, allowed) if part.predicate not in unwanted]
    if (objects := _constants(context, triple.object, allowed)) is not None:
        kinds = {kind for value in objects for kind in value.sql}
        parts = [part for part in parts if part.kind in kinds]
    if any(part.kind == Kind.UNSUPPORTED for part in parts):
        raise Declined("a pattern that matches triple terms or strings with a direction")
    conditions = [_in_active_graph(context)]
    if (subjects := _constants(context, triple.subject, allowed)) is not None:
        conditions.append(_is_in("s", [value.sql[Kind.NODE] for value in subjects if Kind.NODE in value.sql]))
    by_table = {
        "numbered": [part for part in parts if part.kind in NUMBERED],
        "written": [part for part in parts if part.kind not in NUMBERED],
    }
    tables = [table for table, its_parts in by_table.items() if its_parts] or ["numbered"]
    reads = [_read(context, triple, table, by_table[table], conditions, objects) for table in tables]
    found = union(context.statement, reads)
    return found._replace(
        estimate=context.estimator.of(triple, allowed), key=_key(context, triple, parts, found)
    )


def _key(context: Context, triple: Triple, parts: list[Part], found: Relation) -> frozenset[str] | None:
    """Find the fewest columns that tell a pattern's solutions apart. The statistics of a base are exact."""
    if len(parts) == 1 and not (part := parts[0]).is_change:
        for term, degrees in ((triple.subject, part.subjects), (triple.object, part.objects)):
            if degrees.distinct == part.rows:
                return columns_of([found.values[term]] if isinstance(term, Variable) else [])
    return columns_of(found.values.values()) if has_no_duplicates(context) else None


def has_no_duplicates(context: Context) -> bool:
    """Say whether a triple pattern gives each solution once, which it may not in a union of graphs."""
    graphs = context.estimator.active.names
    return bool(context.graph_variable) or (len(graphs) == 1 and OWN_GRAPHS not in graphs)


def _constants(context: Context, term: Term, allowed: Allowed) -> list[Value] | None:
    terms = constants_for(term, allowed)
    return None if terms is None else [context.constants.value(one) for one in terms]


def _is_in(sql: str, choices: Iterable[object]) -> str:
    written = ", ".join(sorted(set(map(str, choices))))
    return f"{sql} IN ({written})" if written else "false"


def _in_active_graph(context: Context) -> str:
    """Write the condition that a row's `g` is one of the active graphs."""
    names = context.estimator.active.names
    ids = context.constants.ids([name for name in names if name not in (DEFAULT_GRAPH, OWN_GRAPHS)])
    named = _is_in("g", [*ids, DEFAULT_GRAPH_ID] if DEFAULT_GRAPH in names else ids)
    if OWN_GRAPHS not in names:
        return named
    apart = context.constants.ids(context.columns.statistics.graphs_apart)
    return any_of([named, f"NOT {_is_in('g', apart)}"])


def _read(
    context: Context,
    triple: Triple,
    table: str,
    parts: list[Part],
    conditions: list[str],
    objects: list[Value] | None,
) -> Relation:
    """Match a triple against some parts of one table."""
    kinds = sorted({Kind(part.kind) for part in parts})
    conditions = [*conditions, _is_in("kind", map(int, kinds))]
    predicates = {part.predicate_id for part in parts}
    active = context.estimator.active
    in_graph = active.parts(context.columns.statistics, None)
    if any(part.kind in kinds and part.predicate_id not in predicates for part in in_graph):
        conditions.append(_is_in("p", predicates))
    object = Value({kind: _object_as(kind, kinds) for kind in kinds}, True, active)
    if objects is not None:
        conditions.append(_is_one_of(object, objects))
    places = [
        (triple.subject, Value({Kind.NODE: "s"}, True, active)),
        (triple.predicate, Value({Kind.NODE: "p"}, True)),
        (triple.object, object),
        (context.graph_variable, Value({Kind.NODE: "g"}, True)),
    ]
    values: dict[Variable, Value] = {}
    for term, value in places:
        if not isinstance(term, Variable):
            continue
        if term in values:  # the variable stands twice in the triple
            conditions.append(same_term(values[term], value))
        else:
            values[term] = value
    columns = SelectList(context.statement)
    values = {variable: columns.add_value(value) for variable, value in values.items()}
    rows = current_rows(table, all_of(conditions), is_changed=any(part.is_change for part in parts))
    return Relation(
        context.statement.table(f"SELECT {columns} FROM {rows}"), values, context.estimator.of(triple)
    )


def _object_as(kind: Kind, kinds: list[Kind]) -> str:
    """Write SQL for the column `o` as one of the `kinds` that are read. It is NULL for the others."""
    is_as_stored = kind in NUMBERED or SQL_TYPES[kind] == "VARCHAR"
    # DuckDB may cast before it has looked at the kind.
    cast = "o" if is_as_stored else f"TRY_CAST(o AS {SQL_TYPES[kind]})"
    return cast if len(kinds) == 1 else f"CASE WHEN kind = {kind} THEN {cast} END"


def _is_one_of(object: Value, constants: list[Value]) -> str:
    if object.sql.keys() == {Kind.NODE}:
        return _is_in("o", [value.sql[Kind.NODE] for value in constants if Kind.NODE in value.sql])
    return any_of([same_term(object, value) for value in constants])
