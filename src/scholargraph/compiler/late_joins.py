"""Joining names and the like after a grouping rather than before it, as in GROUP BY ?person ?name."""

from pyoxigraph import Variable

from scholargraph.algebra.scope import aggregates, certain, counts_distinct_rows, mentioned
from scholargraph.algebra.tree import Filter, Join, Select, Triple, join
from scholargraph.compiler.context import Context
from scholargraph.compiler.scans import has_no_duplicates
from scholargraph.planning.filters import is_movable

_LEAST_KEPT = 0.5  # a triple that keeps fewer of the rows is worth more as a filter


def without_late_joins(context: Context, select: Select) -> tuple[Select, list[Triple]]:
    """Take out of a grouped SELECT the triples that only lead from one of its keys to another.

    Its groups, joined with those triples, are the groups of the whole.
    """
    late: list[Triple] = []
    counted = tuple(aggregates(select))
    has_plain_keys = all(key == variable for key, variable in select.group_by)
    is_plain = has_plain_keys and is_movable(counted) and not counts_distinct_rows(counted)
    condition = select.pattern.condition if isinstance(select.pattern, Filter) else None
    joined = select.pattern.pattern if isinstance(select.pattern, Filter) else select.pattern
    if not (is_plain and isinstance(joined, Join) and has_no_duplicates(context)):
        return select, late
    parts, keys = list(joined.parts), [variable for _, variable in select.group_by]
    most = context.estimator.of(joined).rows / _LEAST_KEPT
    for triple in joined.parts:
        if not (isinstance(triple, Triple) and triple.subject in keys and triple.object in keys):
            continue
        rest = join(*(part for part in parts if part is not triple))
        elsewhere = mentioned((rest, condition, *counted, *late))
        is_leaf = not isinstance(triple.predicate, Variable) and triple.object not in elsewhere
        if is_leaf and triple.subject in certain(rest) and context.estimator.of(rest).rows <= most:
            parts = [part for part in parts if part is not triple]
            keys = [key for key in keys if key != triple.object]
            late.append(triple)
    if not late:
        return select, late
    pattern = join(*parts) if condition is None else Filter(join(*parts), condition)
    group_by = tuple(key for key in select.group_by if key.variable in keys)
    return select._replace(pattern=pattern, group_by=group_by), late
