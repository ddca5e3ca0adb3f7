"""Property paths, each followed from the end that is known."""

from pyoxigraph import Variable

from scholargraph.algebra.paths import can_be_empty, occurrences, spelt_out
from scholargraph.algebra.tree import (
    Alternatives,
    AnyBut,
    Inverse,
    Path,
    PathPattern,
    Repeated,
    Term,
    Triple,
    Values,
    join,
)
from scholargraph.compiler.context import Context
from scholargraph.compiler.joins import all_compatible, inner_join, narrowed_to, semi_join
from scholargraph.compiler.relations import Relation, SelectList, columns_of, distinct, restricted, union
from scholargraph.compiler.scans import listed, scan
from scholargraph.compiler.statement import Declined
from scholargraph.compiler.values import Value, same_term
from scholargraph.planning.estimates import Estimate


def path_solutions(context: Context, pattern: PathPattern, wanted: Relation | None) -> Relation:
    """Match a path. As in Oxigraph, an alternative gives a pair once, however many ways lead there."""
    start, path, end = pattern
    if isinstance(path, AnyBut):
        predicate = context.fresh_variable()
        return scan(context, Triple(start, predicate, end), {}, but=path.predicates).without([predicate])
    if isinstance(path, Alternatives):
        choices = [_steps(context, start, choice, end, wanted) for choice in path.choices]
        choices = [narrowed_to(context.statement, choice, wanted) for choice in choices]
        return distinct(context.statement, union(context.statement, choices))
    if context.graph_variable:
        raise Declined("a path with ?, * or + inside GRAPH with a variable")
    if _how_well_known(end, wanted) > _how_well_known(start, wanted):
        start, path, end = end, Repeated(Inverse(path.path), path.times), start
    found = _repeated(context, start, path, end, wanted)
    is_seeded = wanted is not None and start in wanted.certain
    return found if is_seeded else found._replace(estimate=_size(context, pattern))


def _size(context: Context, pattern: PathPattern) -> Estimate:
    """Estimate a path that no wanted rows narrow, including any pairs of a node with itself."""
    estimate = context.estimator.of(pattern)
    to_themselves = context.columns.statistics.nodes if estimate.is_reflexive else 0
    return estimate.with_rows(estimate.rows + to_themselves)


def _how_well_known(term: Term, wanted: Relation | None) -> int:
    """Rank an end of a path as a place to start: a constant, then a wanted variable, then any other."""
    if not isinstance(term, Variable):
        return 2
    return 1 if wanted is not None and term in wanted.certain else 0


def _steps(context: Context, start: Term, path: Path, end: Term, wanted: Relation | None) -> Relation:
    """Match a path that may have several steps, and forget the nodes between them."""
    found = context.solutions(join(*spelt_out(start, path, end, context.fresh_variable)), wanted)
    return found.only([term for term in (start, end, context.graph_variable) if isinstance(term, Variable)])


def _repeated(context: Context, start: Term, path: Repeated, end: Term, wanted: Relation | None) -> Relation:
    """Match a path with ?, * or + from its start, and then keep the rows that reach its end."""
    statement = context.statement
    reached = end if isinstance(end, Variable) and end != start else context.fresh_variable()
    starts = None
    if isinstance(start, Variable) and wanted is not None and start in wanted.certain:
        starts = distinct(statement, wanted.only([start]))
    found = _steps(context, start, path.path, reached, starts)
    if starts is not None:
        found = inner_join(statement, starts, found)
    if path.times != "?":
        found = _closure(context, found, path.path, reached)
    if path.times != "+":
        found = distinct(statement, union(statement, [found, _zero_steps(context, start, reached, starts)]))
    if reached == end:
        return found
    last = found.value(end) if isinstance(end, Variable) else context.constants.value(end)
    return restricted(statement, found, same_term(found.value(reached), last)).without([reached])


def _closure(context: Context, first: Relation, path: Path, reached: Variable) -> Relation:
    """Extend the first steps by a path, again and again, until nothing new is reached."""
    statement = context.statement
    before, after = context.fresh_variable(), context.fresh_variable()
    edges = _steps(context, before, path, after, None)
    if can_be_empty(path) or len(spelt_out(before, path, after, context.fresh_variable)) > 1:
        statement.keep(edges.table)
    kinds = sorted({*first.value(reached).sql, *edges.value(after).sql})
    begun, continued = SelectList(statement), SelectList(statement)
    values = {variable: begun.add_value(value) for variable, value in first.without([reached]).values.items()}
    for value in values.values():
        continued.add_value(value)
    values[reached] = begun.add_value(Value({kind: first.value(reached).of(kind) for kind in kinds}, True))
    continued.add_value(Value({kind: edges.value(after).of(kind) for kind in kinds}))
    is_next = same_term(edges.value(before), values[reached])
    table = statement.table(
        f"SELECT {begun} FROM {first.table} UNION "
        f"SELECT {continued} FROM {edges.table} JOIN {statement.next_table()} ON {is_next}"
    )
    values[reached] = values[reached]._replace(found_in=first.value(reached).found_in)
    estimate = first.estimate.with_rows(first.estimate.rows * context.estimator.growth(path))
    return Relation(table, values, estimate, key=columns_of(values.values()))


def _zero_steps(context: Context, start: Term, reached: Variable, starts: Relation | None) -> Relation:
    """Match a path of length zero.

    It leads from a constant to itself, or from each subject and object of the graph to itself. Only those
    among the `starts` are needed, if any are given.
    """
    if not isinstance(start, Variable):
        return listed(context, Values((reached,), ((start,),)))
    if starts is None or starts.value(start).found_in != context.estimator.active:
        nodes = context.solutions(occurrences(start, context.fresh_variable)).only([start])
        if starts is not None:
            nodes = semi_join(context.statement, nodes, starts, all_compatible(nodes, starts), keep=True)
            nodes = nodes._replace(estimate=starts.estimate)
        starts = distinct(context.statement, nodes)
    values = dict.fromkeys((start, reached), starts.value(start))
    return Relation(starts.table, values, starts.estimate.adding([reached]))
