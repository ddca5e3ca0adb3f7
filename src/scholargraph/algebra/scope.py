"""Which variables a pattern mentions, may bind, and is certain to bind."""

from collections.abc import Collection, Iterator
from itertools import count

from pyoxigraph import Variable

from scholargraph.algebra.tree import (
    Aggregate,
    Bind,
    Exists,
    Filter,
    Graph,
    Join,
    Lateral,
    LeftJoin,
    Minus,
    PathPattern,
    Pattern,
    Select,
    Service,
    Triple,
    Union,
    Values,
    plain_variables,
)
from scholargraph.algebra.walking import descendants


def mentioned(node: object) -> set[Variable]:
    """Return every variable that stands anywhere in a pattern or an expression."""
    return set(descendants(node, Variable))


def in_scope(pattern: Pattern) -> set[Variable]:
    """Return the variables that a solution of the pattern may bind."""
    match pattern:
        case Triple() | PathPattern():
            return mentioned(pattern)
        case Join(parts) | Union(parts):
            return set().union(*map(in_scope, parts))
        case LeftJoin(left, right) | Lateral(left, right):
            return in_scope(left) | in_scope(right)
        case Minus(inner) | Filter(inner):
            return in_scope(inner)
        case Bind(inner, variable):
            return in_scope(inner) | {variable}
        case Values(variables):
            return set(variables)
        case Graph(name, inner) | Service(name, inner):
            return in_scope(inner) | mentioned(name)
        case Select():
            return {column.variable for column in pattern.columns}


def certain(pattern: Pattern) -> set[Variable]:
    """Return variables that every solution binds. An expression may fail, so its variable is never one."""
    match pattern:
        case Triple() | PathPattern():
            return mentioned(pattern)
        case Join(parts):
            return set().union(*map(certain, parts))
        case Union(branches):
            return set.intersection(*map(certain, branches))
        case Lateral(left, right):
            return certain(left) | certain(right)
        case LeftJoin(inner) | Minus(inner) | Filter(inner) | Bind(inner):
            return certain(inner)
        case Values(variables, rows):
            return {one for place, one in enumerate(variables) if all(row[place] is not None for row in rows)}
        case Graph(name, inner):
            return certain(inner) | mentioned(name)
        case Service():
            return set()
        case Select():
            return certain(pattern.pattern) & passed_through(pattern)


def passed_through(select: Select) -> set[Variable]:
    """Return the variables whose values a SELECT hands on from its pattern as they are."""
    plain = plain_variables(select.columns)
    if is_grouped(select):
        plain &= plain_variables(select.group_by)
    return plain


def aggregates(select: Select) -> list[Aggregate]:
    """List a SELECT's own aggregates, and not those of the sub-selects in it."""
    return list(descendants((select.columns, select.having, select.order_by), Aggregate, Exists))


def is_grouped(select: Select) -> bool:
    """Say whether a SELECT groups its solutions, by GROUP BY or by having an aggregate."""
    return bool(select.group_by or aggregates(select))


def is_page(select: Select) -> bool:
    """Say whether a SELECT has a LIMIT or an OFFSET."""
    return select.limit is not None or select.offset > 0


def counts_distinct_rows(node: object) -> bool:
    """Say whether a tree has COUNT(DISTINCT *), whose value changes if a variable is added or taken away."""
    return any(one.is_distinct and one.argument is None for one in descendants(node, Aggregate))


def fresh_variables(text: str, use: str) -> Iterator[Variable]:
    """Yield variables whose names occur nowhere in a text, nor among those for another `use`."""
    stems = (f"_{use}{number}_" for number in count())
    stem = next(one for one in stems if one not in text)
    return (Variable(f"{stem}{number}") for number in count())


def is_independent(pattern: Pattern, known: Collection[Variable]) -> bool:
    """Say whether a pattern's meaning is independent of the `known` variables around it.

    If so, matching it with their values put in gives the same as matching it alone and joining afterwards.
    """
    seen = mentioned(pattern).intersection(known)
    match pattern:
        case Triple() | PathPattern() | Values():
            return True
        case Join(parts) | Union(parts):
            return all(is_independent(part, seen) for part in parts)
        case Graph(_, inner):
            return is_independent(inner, seen)
        case Filter(inner) | Bind(inner):
            return seen <= certain(inner) and is_independent(inner, seen)
        case LeftJoin(left, right):
            return seen <= certain(left) and is_independent(left, seen) and is_independent(right, seen)
        case Minus(left, right):
            # Oxigraph counts the outer variables as shared by the two sides. That makes no difference only
            # if the sides always share a variable anyway.
            is_shared = bool(certain(left) & certain(right))
            return is_shared and is_independent(LeftJoin(left, right), seen)
        case Select():
            if not seen:
                return True
            is_whole = not is_page(pattern) and not pattern.values
            return is_whole and seen <= certain(pattern) and is_independent(pattern.pattern, seen)
        case _:
            return False
