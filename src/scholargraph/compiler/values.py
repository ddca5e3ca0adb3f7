"""An RDF term in each row, as SQL, and when two such terms are the same."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from scholargraph.algebra.tree import Constant
from scholargraph.columns.kinds import SQL_TYPES, Kind
from scholargraph.compiler.statement import all_of, any_of, first_of
from scholargraph.planning.graphs import GraphSet

FLOATING = (Kind.FLOAT, Kind.DOUBLE)


class Value(NamedTuple):
    """The SQL for each kind that a term may have. In any row, at most one of them is not NULL."""

    sql: Mapping[Kind, str]
    is_certain: bool = False
    """Whether it is bound in every row."""
    found_in: GraphSet | None = None
    """The graphs in which it is known to be a subject or an object."""
    constant: Constant | None = None
    """The term, if it is the same in every row and known by now."""

    def of(self, kind: Kind) -> str:
        """Return the SQL for one kind, which is NULL if the value never has that kind."""
        return self.sql.get(kind, f"NULL::{SQL_TYPES[kind]}")

    def only(self, kinds: Collection[Kind]) -> "Value":
        """Return the value that is unbound wherever this one has another kind."""
        if self.sql.keys() <= set(kinds):
            return self
        return Value({kind: sql for kind, sql in self.sql.items() if kind in kinds})

    def uncertain(self) -> "Value":
        """Return the value as the right side of a left join has it, where it may be unbound."""
        return Value(self.sql, False, self.found_in)

    def where(self, condition: str) -> "Value":
        """Return the value that is unbound wherever a condition does not hold."""
        if condition == "true":
            return self
        return Value({kind: f"CASE WHEN {condition} THEN {sql} END" for kind, sql in self.sql.items()})

    @property
    def is_bound(self) -> str:
        """SQL for whether it is bound, which is never NULL."""
        return "true" if self.is_certain else any_of([f"{sql} IS NOT NULL" for sql in self.sql.values()])

    @property
    def identity(self) -> list[str]:
        """SQL for what to group by. In SQL, 0 equals -0, although they are different terms."""
        return [
            *self.sql.values(),
            *(is_minus_zero(self.sql[kind]) for kind in FLOATING if kind in self.sql),
        ]


UNBOUND = Value({})


def is_minus_zero(sql: str) -> str:
    return f"(signbit({sql}) AND {sql} = 0)"


def uncompressed(id: str) -> str:
    """Write SQL for an id that hides its range from DuckDB.

    DuckDB would otherwise join on a copy in a narrower type, and so could skip no block of the other table.
    """
    return f"({id} | 0)"


def one_of(values: Iterable[Value]) -> Value:
    """Merge values of which at most one is bound in any row, or that agree wherever several are."""
    choices = defaultdict(list)
    for value in values:
        for kind, sql in value.sql.items():
            choices[kind].append(sql)
    return Value({kind: first_of(choices[kind]) for kind in sorted(choices)})


def _paired(one: Value, other: Value, kinds: list[Kind]) -> Iterable[tuple[str, str]]:
    left, right = (Value({kind: value.of(kind) for kind in kinds}).identity for value in (one, other))
    return zip(left, right, strict=True)


def same_term(one: Value, other: Value) -> str:
    """Write the condition that two values are bound to the same term, in a form that DuckDB can hash.

    It may give NULL in place of false.
    """
    kinds = [kind for kind in one.sql if kind in other.sql]
    if len(kinds) > 1:
        return all_of([other.only(kinds).is_bound, same_or_both_unbound(one.only(kinds), other.only(kinds))])
    return all_of([f"{left} = {right}" for left, right in _paired(one, other, kinds)]) if kinds else "false"


def same_or_both_unbound(one: Value, other: Value) -> str:
    pairs = _paired(one, other, sorted({*one.sql, *other.sql}))
    return all_of([f"({left} IS NOT DISTINCT FROM {right})" for left, right in pairs])


def compatible(one: Value, other: Value) -> str:
    """Write the condition of a join on one variable, under which an unbound side goes with anything."""
    unbound = [f"NOT {value.is_bound}" for value in (one, other) if not value.is_certain]
    return any_of([*unbound, same_term(one, other)])
