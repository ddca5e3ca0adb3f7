"""A SELECT: its grouping, columns, order, DISTINCT, OFFSET and LIMIT."""

from collections.abc import Sequence

from pyoxigraph import Variable

from scholargraph.algebra.scope import aggregates, is_grouped, is_page, mentioned, passed_through
from scholargraph.algebra.tree import Aggregate, Exists, Ordering, Select, conjuncts
from scholargraph.algebra.walking import descendants, replaced
from scholargraph.columns.kinds import Kind
from scholargraph.compiler.context import Context
from scholargraph.compiler.expressions import extended, filtered, value_of
from scholargraph.compiler.functions.node_order import iri_place
from scholargraph.compiler.grouping import grouped
from scholargraph.compiler.joins import inner_join, narrowed_to
from scholargraph.compiler.late_joins import without_late_joins
from scholargraph.compiler.relations import Relation, distinct
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.scans import listed
from scholargraph.compiler.sorting import MIXED, sort_keys, tie_breaks
from scholargraph.compiler.statement import order_by
from scholargraph.compiler.values import Value
from scholargraph.planning.filters import is_movable

_MOST_ROWS = 2**61
# SPARQL leaves the order of mixed literals open. A sort of up to this many rows is declined if it meets such
# a mixture, so that both engines agree. On more, Oxigraph's order is slow and arbitrary, so ours is used.
_MOST_LEFT_TO_OXIGRAPH = 20_000


def select_solutions(context: Context, select: Select, wanted: Relation | None) -> Relation:
    """Compile a SELECT: its pattern, and then each of its modifiers in the standard's order."""
    wanted = wanted_within(select, wanted)
    if is_grouped(select):
        select, late = without_late_joins(context, select)
        relation = context.solutions(select.pattern, wanted, _needed_once(select))
        relation = narrowed_to(context.statement, relation, wanted)
        select, by_variable = _with_variables_for_aggregates(context, select)
        relation = grouped(context, relation, select.group_by, by_variable)
        for triple in late:
            relation = inner_join(context.statement, relation, context.solutions(triple))
    else:
        relation = context.solutions(select.pattern, wanted, _needed_once(select))
    relation = filtered(context, relation, conjuncts(select.having))
    if select.values:
        relation = inner_join(context.statement, relation, listed(context, select.values))
    for expression, variable in select.columns:
        if expression != variable:
            relation = extended(context, relation, variable, expression)
    relation = _projected(context, relation, select)
    return _sliced(context, relation, select) if is_page(select) else relation


def wanted_within(select: Select, wanted: Relation | None) -> Relation | None:
    """Return the part of `wanted` that may narrow a SELECT's own pattern. Nothing may narrow a page."""
    return None if wanted is None or is_page(select) else wanted.only(passed_through(select))


def _needed_once(select: Select) -> set[Variable] | None:
    """Return the variables that a SELECT reads, or None if it matters how often each solution occurs."""
    rest = (select.columns, select.group_by, select.having, select.order_by, select.values)
    counts_rows = not select.duplicates
    if is_grouped(select):
        counts_rows = any(
            one.argument is None or not (one.is_distinct or one.name in ("MIN", "MAX", "SAMPLE"))
            for one in aggregates(select)
        )
    return None if counts_rows or not is_movable(rest) else mentioned(rest)


def _with_variables_for_aggregates(
    context: Context, select: Select
) -> tuple[Select, dict[Variable, Aggregate]]:
    """Replace each aggregate by a variable, and return what the variables stand for. Equal ones share one."""
    variables: dict[str, Variable] = {}
    found: dict[Variable, Aggregate] = {}

    def change(node: object) -> object:
        if not isinstance(node, Aggregate):
            return node
        variable = variables.setdefault(repr(node), context.fresh_variable())
        found[variable] = node
        return variable

    parts = (select.columns, select.having, select.order_by)
    columns, having, order_by = replaced(parts, change, (Exists, Aggregate))
    return select._replace(columns=columns, having=having, order_by=order_by), found


def _projected(context: Context, relation: Relation, select: Select) -> Relation:
    """Order the rows, keep the chosen variables, and drop duplicates if asked to."""
    statement, chosen = context.statement, [column.variable for column in select.columns]
    if not select.duplicates:
        return _ordered(context, relation, select.order_by).only(chosen)
    keys = tuple(key for key, _ in select.order_by)
    is_by_chosen = (
        mentioned(keys) <= set(chosen) and all(map(is_movable, keys)) and not any(descendants(keys, Exists))
    )
    if is_by_chosen and (keys or not relation.order):
        return _ordered(context, distinct(statement, relation.only(chosen)), select.order_by)
    relation = _ordered(context, relation, select.order_by).only(chosen)
    identity = ", ".join(sql for value in relation.values.values() for sql in value.identity) or "true"
    window = f"PARTITION BY {identity}{order_by(relation.order)}"
    table = statement.table(f"FROM {relation.table} QUALIFY row_number() OVER ({window}) = 1")
    return relation._replace(table=table, estimate=relation.estimate.distinct(chosen))


def _ordered(context: Context, relation: Relation, orderings: Sequence[Ordering]) -> Relation:
    """Give a relation the order of an ORDER BY. Its rows are sorted only when that order is used."""
    if not orderings:
        return relation
    rows, order = Rows(context, relation), list[str]()
    for expression, is_descending in orderings:
        place = iri_place(rows, expression)
        sort = sort_keys(rows, Value({Kind.INTEGER: place}) if place else value_of(rows, expression))
        order += [f"{key} {'DESC NULLS LAST' if is_descending else 'ASC NULLS FIRST'}" for key in sort.keys]
        if sort.families and relation.estimate.rows <= _MOST_LEFT_TO_OXIGRAPH:
            table = f"(SELECT {sort.is_mixed} AS is_mixed FROM {rows.relation.table})"
            context.statement.decline_if(table, "is_mixed", MIXED)
    return rows.relation._replace(order=tuple(order))


def fully_ordered(context: Context, relation: Relation) -> Relation:
    """Break every tie in a relation's order, so that it is the same each time."""
    rows = Rows(context, relation)
    keys = [rows.column(key) for value in relation.values.values() for key in tie_breaks(rows, value)]
    used = {term.split()[0] for term in relation.order}
    return rows.relation._replace(order=(*relation.order, *(key for key in keys if key not in used)))


def _sliced(context: Context, relation: Relation, select: Select) -> Relation:
    """Apply OFFSET and LIMIT to a full order, so that the pages of a result fit together."""
    relation = fully_ordered(context, relation)
    limit = "" if select.limit is None else f" LIMIT {min(select.limit, _MOST_ROWS):d}"
    table = context.statement.table(
        f"FROM {relation.table}{order_by(relation.order)}{limit} OFFSET {min(select.offset, _MOST_ROWS):d}"
    )
    rows = relation.estimate.rows if select.limit is None else min(relation.estimate.rows, select.limit)
    return relation._replace(table=table, estimate=relation.estimate.with_rows(rows))
