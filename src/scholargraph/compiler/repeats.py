"""Computing a sub-select once, although a query has it several times."""

from collections import Counter
from collections.abc import Hashable

from pyoxigraph import Variable

from scholargraph.algebra.scope import in_scope, is_grouped
from scholargraph.algebra.tree import Select
from scholargraph.algebra.walking import descendants
from scholargraph.compiler.context import Context
from scholargraph.compiler.modifiers import select_solutions, wanted_within
from scholargraph.compiler.relations import Relation, SelectList, columns_of
from scholargraph.planning.filters import is_movable


def repeated_selects(whole: Select) -> dict[int, Hashable]:
    """Find the sub-selects that mean the same as another, and return each one's meaning by its `id`.

    Only those that group or drop duplicates count, since all their rows are held in memory anyway.
    """
    inner = [one for one in descendants(whole.pattern, Select) if one.duplicates or is_grouped(one)]
    meanings = {id(one): _meaning(one) for one in inner if len(inner) > 1 and is_movable(one)}
    counts = Counter(meanings.values())
    return {identity: meaning for identity, meaning in meanings.items() if counts[meaning] > 1}


def shared_solutions(context: Context, select: Select, wanted: Relation | None) -> Relation:
    """Compile a SELECT, or read the table of an earlier one that means the same."""
    if id(select) not in context.repeated or _is_narrowed(context, select, wanted):
        return select_solutions(context, select, wanted)
    key = (context.estimator.active, context.repeated[id(select)])
    if earlier := context.shared.get(key):
        return _with_new_names(context, earlier)
    relation = select_solutions(context, select, None)
    if not relation.order:
        context.shared[key] = relation
    return relation


def _is_narrowed(context: Context, select: Select, wanted: Relation | None) -> bool:
    """Say whether only a part of its solutions is likely to be wanted here."""
    if (wanted := wanted_within(select, wanted)) is None or not wanted.values:
        return False
    return wanted.estimate.distinct(wanted.values).rows < context.estimator.of(select).rows


def _meaning(select: Select) -> Hashable:
    """Return a value that is equal for two SELECTs if they differ only in their inner variables' names.

    It lists the tree's nodes, with a number for each variable that cannot be seen from outside.
    """
    visible = in_scope(select)
    numbers: dict[Variable, int] = {}

    def token(node: object) -> Hashable:
        if isinstance(node, Variable) and node not in visible:
            return Variable, numbers.setdefault(node, len(numbers))
        return type(node), len(node) if isinstance(node, tuple) else node

    return tuple(map(token, descendants(select, object)))


def _with_new_names(context: Context, relation: Relation) -> Relation:
    """Read a relation again under new column names, so that it can be joined with itself."""
    columns = SelectList(context.statement)
    values = {variable: columns.add_value(value) for variable, value in relation.values.items()}
    key = columns_of(values.values()) if relation.is_unique_in(relation.values.values()) else None
    table = context.statement.table(f"SELECT {columns} FROM {relation.table}")
    return Relation(table, values, relation.estimate, key=key)
