"""One SQL statement in the making: its tables, its column names and its parameters."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

DECLINED = "declined: "
"""What the message begins with when a running statement meets a value that it cannot handle exactly."""
_MOST_TABLES = 600
_TABLE, _PARAMETER = re.compile(r"\bt\d+\b"), re.compile(r"\$(p\d+)")


class Declined(Exception):
    """The columns cannot answer a query exactly. The message completes "it has …"."""


class Sql(NamedTuple):
    """A finished statement, with the values of its parameters."""

    text: str
    parameters: dict[str, str]
    doubts: list[str]
    """The reasons for which it may yet decline as it runs."""


class Statement:
    """A list of named tables, each of which may read the earlier ones.

    No two columns have the same name, so a join needs no qualifiers. Whatever comes from the query's text
    must go through `parameter`.
    """

    def __init__(self) -> None:
        self._tables: dict[str, str] = {}
        self._kept: set[str] = set()
        self._parameters: dict[str, str] = {}
        self._guards: dict[str, str] = {}
        self._columns = count(1)

    def column(self) -> str:
        """Return a column name that has not been used yet."""
        return f"c{next(self._columns)}"

    def parameter(self, text: str, type: str = "VARCHAR") -> str:
        """Return SQL for a bound value, cast to a type."""
        name = self._parameters.setdefault(text, f"p{len(self._parameters) + 1}")
        return f"${name}::VARCHAR" + ("" if type == "VARCHAR" else f"::{type}")

    def next_table(self) -> str:
        """Return the name that the next table will have, for one that reads itself."""
        return f"t{len(self._tables) + 1}"

    def table(self, select: str) -> str:
        """Add a table, and return its name."""
        if len(self._tables) >= _MOST_TABLES:
            raise Declined("too many parts")
        name = self.next_table()
        self._tables[name] = select
        return name

    def keep(self, table: str) -> None:
        """Have a table computed only once, although a recursion reads it at each step."""
        self._kept.add(table)

    def decline_if(self, table: str, condition: str, reason: str) -> None:
        """Have the statement stop if a condition holds of any row of a table.

        The reason is written into the SQL as it is, so it must never come from the query.
        """
        self._guards[f"SELECT error('{DECLINED}{reason}') AS line FROM {table} WHERE {condition}"] = reason

    def finished(self, lines: str, order: Sequence[str] = ()) -> Sql:
        """Finish the statement with a SELECT that has the column `line`, and any columns of the `order`.

        A table that is read twice is computed once, and one that is never read is left out. The guards are
        branches of a UNION with the result, since DuckDB would move or drop a filter within it.
        """
        with_guards = " UNION ALL BY NAME ".join([f"({lines})", *self._guards])
        select = f"SELECT line FROM ({with_guards}){order_by(order)}"
        reads = Counter(_TABLE.findall(select))
        definitions = []
        for name, body in reversed(self._tables.items()):
            if reads[name]:
                is_kept = reads[name] > 1 or name in self._kept
                definitions.append(f"{name} AS {'' if is_kept else 'NOT '}MATERIALIZED ({body})")
                reads.update(_TABLE.findall(body))
        text = "WITH RECURSIVE\n" + ",\n".join(reversed(definitions)) + f"\n{select}"
        used = set(_PARAMETER.findall(text))
        parameters = {name: value for value, name in self._parameters.items() if name in used}
        return Sql(text, parameters, [*dict.fromkeys(self._guards.values())])


def order_by(terms: Sequence[str]) -> str:
    return f" ORDER BY {', '.join(terms)}" if terms else ""


def all_of(conditions: list[str]) -> str:
    return f"({' AND '.join(conditions)})" if conditions else "true"


def any_of(conditions: list[str]) -> str:
    return f"({' OR '.join(conditions)})" if conditions else "false"


def first_of(choices: list[str]) -> str:
    """Write SQL for the first of these that is not NULL."""
    if len(choices) > 1:
        return f"coalesce({', '.join(choices)})"
    return choices[0] if choices else "NULL"
