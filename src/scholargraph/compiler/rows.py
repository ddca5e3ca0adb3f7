"""The rows for which an expression is being compiled, and the columns that it adds to them."""

import re

from pyoxigraph import Variable

from scholargraph.columns.kinds import XSD, Kind
from scholargraph.columns.nodes import DEFAULT_GRAPH_ID
from scholargraph.compiler.context import Context
from scholargraph.compiler.relations import Relation
from scholargraph.compiler.values import Value, uncompressed

_SIMPLE = re.compile(r"(c\d+|-?\d+|\$p\d+|NULL|true|false|'')(::\w+)*")
_COLUMN = re.compile(r"\bc\d+\b")
_TIMES = f"^{XSD}(date|dateTime|time|g(Year|YearMonth|Month|MonthDay|Day)|(d|dayTimeD|yearMonthD)uration) "


class Rows:
    """A relation that grows by a column for each part of an expression, so that no SQL is written twice."""

    def __init__(self, context: Context, relation: Relation) -> None:
        self.context = context
        self._relation = relation
        self._pending: dict[str, str] = {}
        """Columns that are yet to become a table, by name."""
        self._names: dict[str, str] = {}
        """The column that has been made for each piece of SQL, or for each look-up in the dictionary."""

    @property
    def relation(self) -> Relation:
        """The relation with all the columns so far. Reading this makes a table of any that are pending."""
        if self._pending:
            added = ", ".join(f"{sql} AS {name}" for name, sql in self._pending.items())
            self._pending = {}
            self._become(f"SELECT *, {added} FROM {self._relation.table}")
        return self._relation

    @relation.setter
    def relation(self, relation: Relation) -> None:
        assert not self._pending
        self._relation = relation

    def value(self, variable: Variable) -> Value:
        return self._relation.value(variable)

    def column(self, sql: str) -> str:
        """Return the name of a column that has this SQL's value."""
        if _COLUMN.fullmatch(sql):
            return sql
        if sql not in self._names or "random()" in sql or "uuid()" in sql:
            if not self._pending.keys().isdisjoint(_COLUMN.findall(sql)):
                self._relation = self.relation  # the columns that it reads must be in a table first
            self._names[sql] = name = self.context.statement.column()
            self._pending[name] = sql
        return self._names[sql]

    def short(self, sql: str) -> str:
        """Return SQL for the same value that can be repeated at no cost."""
        return sql if _SIMPLE.fullmatch(sql) else self.column(sql)

    def shortened(self, value: Value) -> Value:
        """Return the same value, in SQL that can be repeated at no cost."""
        return value._replace(sql={kind: self.short(sql) for kind, sql in value.sql.items()})

    def in_columns(self, value: Value) -> Value:
        """Return the same value, with a column for each of its kinds."""
        return value._replace(sql={kind: self.column(sql) for kind, sql in value.sql.items()})

    def decline_if(self, condition: str, reason: str) -> None:
        """Have the statement stop if a condition holds of any row."""
        self.context.statement.decline_if(self.relation.table, condition, reason)

    def decline_rare_times(self, *values: Value) -> None:
        """Have the statement stop if a value is a time, a duration or an unusual date.

        The columns hold those only as text, whereas Oxigraph compares them and computes with them.
        """
        for value in values:
            if Kind.OTHER in value.sql:
                reason = "a duration, a time of day or an unusual date among its values"
                self.decline_if(f"regexp_matches({value.sql[Kind.OTHER]}, '{_TIMES}')", reason)

    def node_text(self, id: str) -> str:
        """Return a column with the dictionary's text for a node."""
        # If all the ids were NULL, DuckDB would read every text.
        return self._from_dictionary(
            "nullif(text, '')", "id", uncompressed(f"coalesce({id}, {DEFAULT_GRAPH_ID})")
        )

    def node_id(self, text: str) -> str:
        """Return a column with the id of the node that has this text, if there is one."""
        return self._from_dictionary("id", "text", text)

    def _from_dictionary(self, wanted: str, given: str, sql: str) -> str:
        """Join the dictionary where its column `given` equals `sql`, and return its column `wanted`."""
        key, columns, statement = self.column(sql), self.context.columns, self.context.statement
        question = f"{wanted} of {key}"
        if question not in self._names:
            found, its_key = statement.column(), statement.column()
            dictionary = f"(SELECT {wanted} AS {found}, {given} AS {its_key} FROM {columns.dictionary})"
            sides = f"{self.relation.table} LEFT JOIN {dictionary}"
            if self.relation.estimate.rows < columns.statistics.nodes:
                sides = f"{dictionary} RIGHT JOIN {self.relation.table}"
            self._become(f"FROM {sides} ON {its_key} = {key}")
            self._names[question] = found
        return self._names[question]

    def _become(self, select: str) -> None:
        self._relation = self._relation._replace(table=self.context.statement.table(select))
