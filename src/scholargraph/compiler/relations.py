"""The solutions of a pattern, as a table of the statement, and what can be done to them without a join."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from pyoxigraph import Variable

from scholargraph.compiler.statement import Statement
from scholargraph.compiler.values import UNBOUND, Value
from scholargraph.planning.estimates import Estimate, united


class Relation(NamedTuple):
    """A table, in which each variable's value is made of plain columns. It may have other columns too."""

    table: str
    values: Mapping[Variable, Value]
    estimate: Estimate
    order: tuple[str, ...] = ()
    """The terms of the ORDER BY that puts the rows in their order, if they have one."""
    key: frozenset[str] | None = None
    """Columns whose values together tell all rows apart, even if no variable has them any longer.

    An empty set means that there is at most one row, and None that nothing is known.
    """

    def is_unique_in(self, values: Iterable[Value]) -> bool:
        """Say whether these values are known to tell all rows apart."""
        return self.key is not None and self.key <= columns_of(values)

    def value(self, variable: Variable) -> Value:
        return self.values.get(variable, UNBOUND)

    @property
    def certain(self) -> set[Variable]:
        """The variables that are bound in every row."""
        return {variable for variable, value in self.values.items() if value.is_certain}

    def only(self, variables: Collection[Variable]) -> "Relation":
        """Keep only these variables. The table and its rows stay as they are."""
        values = {variable: value for variable, value in self.values.items() if variable in variables}
        return self._replace(values=values, estimate=self.estimate.only(variables))

    def without(self, variables: Collection[Variable]) -> "Relation":
        return self.only(self.values.keys() - set(variables))


def columns_of(values: Iterable[Value]) -> frozenset[str]:
    return frozenset(sql for value in values for sql in value.sql.values())


class SelectList:
    """The select list of a table that is being written. Each expression that is added gets a new name."""

    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self.items: list[str] = []

    def add(self, sql: str) -> str:
        """Add an expression, and return its column's name."""
        name = self._statement.column()
        self.items.append(f"{sql} AS {name}")
        return name

    def add_value(self, value: Value) -> Value:
        """Add a column for each kind of a value, and return the value in those columns."""
        return value._replace(sql={kind: self.add(sql) for kind, sql in value.sql.items()})

    def __str__(self) -> str:
        if not self.items:
            self.add("true")  # a table must have a column
        return ", ".join(self.items)


def restricted(statement: Statement, relation: Relation, condition: str) -> Relation:
    """Keep the rows for which an SQL condition is true."""
    if condition == "true":
        return relation
    return relation._replace(table=statement.table(f"FROM {relation.table} WHERE {condition}"))


def distinct(statement: Statement, relation: Relation) -> Relation:
    """Return the different solutions, in no order, and in columns with new names."""
    columns = SelectList(statement)
    values = {variable: columns.add_value(value) for variable, value in relation.values.items()}
    if relation.is_unique_in(relation.values.values()):
        table = statement.table(f"SELECT {columns} FROM {relation.table}")
        return Relation(
            table, values, relation.estimate.adding(values).only(values), key=columns_of(values.values())
        )
    for value in relation.values.values():
        for sql in value.identity[len(value.sql) :]:  # the tests that tell 0 from -0
            columns.add(sql)
    table = statement.table(f"SELECT DISTINCT {columns} FROM {relation.table}")
    return Relation(table, values, relation.estimate.distinct(values), key=columns_of(values.values()))


def union(statement: Statement, branches: Sequence[Relation]) -> Relation:
    """Put the rows of several relations together. A variable is unbound in a branch that lacks it."""
    if len(branches) == 1:
        return branches[0]
    values = {}
    for variable in dict.fromkeys(variable for branch in branches for variable in branch.values):
        each = [branch.value(variable) for branch in branches]
        values[variable] = Value(
            {kind: statement.column() for kind in sorted({kind for value in each for kind in value.sql})},
            all(value.is_certain for value in each),
            each[0].found_in if len({value.found_in for value in each}) == 1 else None,
        )
    spare = f"true AS {statement.column()}"
    selects = []
    for branch in branches:
        columns = [
            f"{branch.value(variable).of(kind)} AS {name}"
            for variable, value in values.items()
            for kind, name in value.sql.items()
        ]
        selects.append(f"SELECT {', '.join(columns) or spare} FROM {branch.table}")
    estimate = united([branch.estimate for branch in branches])._replace(is_reflexive=False)
    return Relation(statement.table(" UNION ALL ".join(selects)), values, estimate)
