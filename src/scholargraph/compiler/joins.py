"""Joining two relations, so that DuckDB hashes the smaller and never compares every row with every other."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from pyoxigraph import Variable

from scholargraph.compiler.context import Context
from scholargraph.compiler.relations import Relation, SelectList, distinct, restricted, union
from scholargraph.compiler.statement import Statement, all_of
from scholargraph.compiler.values import Value, compatible, one_of, same_or_both_unbound
from scholargraph.planning.estimates import joined, left_joined

_TOO_MANY_TO_HASH = 200_000  # rows
_WORTH_NARROWING = 4  # the factor by which a semi-join must be expected to shrink a relation


def shared(left: Relation, right: Relation) -> list[Variable]:
    return [variable for variable in left.values if variable in right.values]


def can_hash(left: Relation, right: Relation) -> bool:
    """Say whether a join needs no condition, or has an equality among its conditions."""
    return not shared(left, right) or bool(left.certain & right.certain)


def all_compatible(left: Relation, right: Relation) -> str:
    """Write the condition that a row of each side agrees on every variable that both bind."""
    return all_of([compatible(left.values[one], right.values[one]) for one in shared(left, right)])


def inner_join(statement: Statement, left: Relation, right: Relation) -> Relation:
    """Join two relations on their shared variables, which may be unbound in some rows."""
    if not can_hash(left, right):
        return _join_by_cases(statement, left, right)
    columns, values = SelectList(statement), {**left.values, **right.values}
    for variable in shared(left, right):
        one, other = left.values[variable], right.values[variable]
        if one.is_certain and other.is_certain:
            values[variable] = Value(one.only(other.sql).sql, True, one.found_in or other.found_in)
        elif one.is_certain or other.is_certain:
            values[variable] = one if one.is_certain else other
        else:
            values[variable] = columns.add_value(one_of([one, other]))
    hashed, probing = sorted((right, left), key=lambda side: side.estimate.rows)
    table = statement.table(
        f"SELECT {', '.join(['*', *columns.items])} FROM {probing.table} JOIN {hashed.table} "
        f"ON {all_compatible(left, right)}"
    )
    estimate = joined(left.estimate, right.estimate)
    return Relation(table, values, estimate, left.order + right.order, _key_of_join(left, right))


def _matches_once(side: Relation, other: Relation) -> bool:
    """Say whether a row of the other side can have only one partner on this side."""
    return side.is_unique_in(side.values[variable] for variable in side.certain & other.certain)


def _key_of_join(left: Relation, right: Relation) -> frozenset[str] | None:
    """Find the columns that tell a join's rows apart, or return None if none are known to.

    The left side's columns are preferred, since those give the shared variables' values.
    """
    if _matches_once(right, left):
        return left.key
    of_left = frozenset[str]() if _matches_once(left, right) else left.key
    if of_left is None or right.key is None:
        return None
    equal = {
        sql: left.values[variable].sql.get(kind, sql)
        for variable in left.certain & right.certain
        for kind, sql in right.values[variable].sql.items()
    }
    return of_left | {equal.get(column, column) for column in right.key}


def _join_by_cases(statement: Statement, left: Relation, right: Relation) -> Relation:
    """Join on a variable that may be unbound: where both sides have it, and where either does not."""
    variable = shared(left, right)[0]

    def where_bound(side: Relation) -> Relation:
        value = side.values[variable]
        kept = restricted(statement, side, value.is_bound)
        return kept._replace(values={**side.values, variable: value._replace(is_certain=True)})

    def where_unbound(side: Relation) -> Relation:
        return restricted(statement, side, f"NOT {side.values[variable].is_bound}").without([variable])

    cases = [(where_bound(left), where_bound(right))]
    if variable not in left.certain:
        cases.append((where_unbound(left), right))
    if variable not in right.certain:
        cases.append((where_bound(left), where_unbound(right)))
    whole = union(statement, [inner_join(statement, *sides) for sides in cases])
    return whole._replace(estimate=joined(left.estimate, right.estimate))


def left_join(statement: Statement, left: Relation, right: Relation, condition: str) -> Relation:
    """Join two relations, and keep the rows on the left that have no partner too.

    The condition must imply that the shared variables are compatible.
    """
    columns = SelectList(statement)
    values = {**{variable: value.uncertain() for variable, value in right.values.items()}, **left.values}
    for variable in shared(left, right):
        if variable not in left.certain:
            values[variable] = columns.add_value(one_of([left.values[variable], right.values[variable]]))
    sides = f"{left.table} LEFT JOIN {right.table}"
    if left.estimate.rows < right.estimate.rows:
        sides = f"{right.table} RIGHT JOIN {left.table}"
    table = statement.table(f"SELECT {', '.join(['*', *columns.items])} FROM {sides} ON {condition}")
    key = left.key if _matches_once(right, left) else None
    return Relation(table, values, left_joined(left.estimate, right.estimate), left.order + right.order, key)


def semi_join(
    statement: Statement, left: Relation, right: Relation, condition: str, *, keep: bool
) -> Relation:
    """Keep the rows on the left that have a partner on the right. Without `keep`, drop them."""
    if right.estimate.rows > _TOO_MANY_TO_HASH + 4 * left.estimate.rows and left.certain & right.certain:
        # DuckDB always hashes the right side, so a large one is first cut down to the left side's keys.
        keys = distinct(statement, left.only(left.certain & right.certain))
        right = semi_join(statement, right, keys, all_compatible(right, keys), keep=True)
    table = statement.table(
        f"FROM {left.table} {'SEMI' if keep else 'ANTI'} JOIN {right.table} ON {condition}"
    )
    return left._replace(table=table)


def narrowed_to(statement: Statement, relation: Relation, wanted: Relation | None) -> Relation:
    """Drop the rows that go with no row of `wanted`, if that is likely to leave few."""
    if wanted is None or not (known := wanted.certain & relation.certain):
        return relation
    wanted = wanted.only(known)
    if _WORTH_NARROWING * wanted.estimate.rows > relation.estimate.rows:
        return relation
    rows = joined(relation.estimate, wanted.estimate.distinct(known))
    if _WORTH_NARROWING * rows.rows > relation.estimate.rows:
        return relation
    narrowed = semi_join(statement, relation, wanted, all_compatible(relation, wanted), keep=True)
    return narrowed._replace(estimate=rows)


class Keys(NamedTuple):
    """The different values that some variables have in an outer relation, so that each is worked on once.

    Each variable has a copy, which later joins leave as it is. A result is joined back to its outer rows by
    the copies, since the variable itself may have been unbound there and bound since.
    """

    relation: Relation
    copies: Mapping[Variable, Variable]

    def belongs_to(self, result: Relation, outer: Relation) -> str:
        """Write the condition that a row of the result was made from the key of an outer row."""
        pairs = ((outer.values[variable], result.value(copy)) for variable, copy in self.copies.items())
        return all_of([same_or_both_unbound(*pair) for pair in pairs])


def keys_of(context: Context, outer: Relation, variables: Collection[Variable]) -> Keys:
    keys = distinct(context.statement, outer.only(variables))
    copies = {variable: context.fresh_variable() for variable in keys.values}
    values = {**keys.values, **{copy: keys.values[variable] for variable, copy in copies.items()}}
    return Keys(keys._replace(values=values), copies)
