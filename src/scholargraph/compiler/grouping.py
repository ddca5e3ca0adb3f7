"""GROUP BY and the aggregates. As in Oxigraph, only COUNT and SAMPLE pass over a row that has no value."""

from collections.abc import Callable, Mapping, Sequence

from pyoxigraph import Variable

from scholargraph.algebra.tree import Aggregate, Named
from scholargraph.columns.kinds import NUMBERS, SQL_TYPES, Kind
from scholargraph.compiler.context import Context
from scholargraph.compiler.expressions import extended, value_of
from scholargraph.compiler.functions.lexical_forms import text_of
from scholargraph.compiler.functions.numbers import decimal_quotient, promoted
from scholargraph.compiler.relations import Relation, SelectList, columns_of
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.sorting import MIXED, sort_keys, tie_breaks
from scholargraph.compiler.statement import any_of
from scholargraph.compiler.values import FLOATING, Value, is_minus_zero, one_of

_Finish = Callable[[Rows], Value]
"""A function that makes an aggregate's value, after the grouping, from the columns that it added."""


def grouped(
    context: Context, relation: Relation, keys: Sequence[Named], aggregates: Mapping[Variable, Aggregate]
) -> Relation:
    """Return a row for each group, which binds its keys and a variable for each aggregate."""
    solutions = relation
    for expression, variable in keys:
        if expression != variable:
            relation = extended(context, relation, variable, expression)
    by = {variable: relation.value(variable) for _, variable in keys}
    rows = Rows(context, relation)
    identity = [rows.column(sql) for value in by.values() for sql in value.identity]
    if keys and not identity:
        identity = [rows.column("true")]
    groups = _Groups(rows, identity, solutions)
    values = {variable: groups.columns.add_value(value) for variable, value in by.items()}
    finishes = {variable: groups.aggregate(aggregate) for variable, aggregate in aggregates.items()}
    table = context.statement.table(
        f"SELECT {groups.columns} FROM {rows.relation.table} GROUP BY {', '.join(identity) or '()'}"
    )
    for is_mixed in groups.mixtures:
        context.statement.decline_if(table, is_mixed, MIXED)
    estimate = relation.estimate.adding(by).distinct(by)
    after = Rows(context, Relation(table, values, estimate, key=columns_of(values.values())))
    values |= {variable: after.in_columns(finish(after)) for variable, finish in finishes.items()}
    return after.relation._replace(values=values, estimate=after.relation.estimate.adding(aggregates))


class _Groups:
    """The columns of one GROUP BY."""

    def __init__(self, rows: Rows, identity: list[str], solutions: Relation) -> None:
        self._rows, self._identity, self._solutions = rows, identity, solutions
        self.columns = SelectList(rows.context.statement)
        self.mixtures: list[str] = []
        """Columns that say whether a group has literals that cannot be ordered."""

    def aggregate(self, aggregate: Aggregate) -> _Finish:
        """Add the columns that an aggregate needs, and return the function that makes its value."""
        if aggregate.argument is None:
            return self._count_rows(is_distinct=aggregate.is_distinct)
        value = self._rows.in_columns(value_of(self._rows, aggregate.argument))
        # If the group's keys and the value together tell all rows apart, DISTINCT has nothing to drop.
        # GROUP_CONCAT still needs it, since two values may have one text.
        key = self._solutions.key
        is_unique = key is not None and key <= {*self._identity, *value.sql.values()}
        if is_unique and aggregate.name != "GROUP_CONCAT":
            aggregate = aggregate._replace(is_distinct=False)
        match aggregate.name:
            case "COUNT":
                counts = [f"count({self._each(value, kind, aggregate)})" for kind in value.sql]
                return self._as_it_is(Value({Kind.INTEGER: " + ".join(counts) or "0::BIGINT"}, True))
            case "SUM" | "AVG":
                return self._sum(value, aggregate)
            case "GROUP_CONCAT":
                return self._concatenation(value, aggregate)
            case "SAMPLE":
                return self._extreme("min", value, tie_breaks(self._rows, value), "true")
            case _:  # MIN or MAX
                order = sort_keys(self._rows, value)
                if order.families:
                    self.mixtures.append(self.columns.add(order.is_mixed))
                keys = order.keys
                if len(value.sql) != 1 or len(keys) != 1:
                    keys = keys + tie_breaks(self._rows, value)
                return self._extreme(aggregate.name.lower(), value, keys, _in_all_rows(value))

    def _as_it_is(self, value: Value) -> _Finish:
        """Add a value that SQL's aggregates give directly, so that nothing is left to finish."""
        added = self.columns.add_value(value)
        return lambda after: added

    def _each(self, value: Value, kind: Kind, aggregate: Aggregate) -> str:
        """Write the argument of an SQL aggregate over one kind."""
        sql = value.sql[kind]
        if aggregate.is_distinct and kind in FLOATING:
            self._rows.decline_if(is_minus_zero(sql), "DISTINCT over a negative zero")
        return f"DISTINCT {sql}" if aggregate.is_distinct else sql

    def _count_rows(self, *, is_distinct: bool) -> _Finish:
        identity = [sql for value in self._solutions.values.values() for sql in value.identity]
        counted = f"DISTINCT row({', '.join(identity) or 'true'})" if is_distinct else "*"
        return self._as_it_is(Value({Kind.INTEGER: f"count({counted})"}, True))

    def _sum(self, value: Value, aggregate: Aggregate) -> _Finish:
        """Compile SUM or AVG. Each kind is summed apart, and the result has the widest kind in the group."""
        numbers = value.only(NUMBERS)
        arguments = {kind: self._each(numbers, kind, aggregate) for kind in numbers.sql}
        sums = {kind: self.columns.add(f"sum({argument})") for kind, argument in arguments.items()}
        count = self.columns.add(" + ".join(f"count({one})" for one in arguments.values()) or "0::BIGINT")
        is_valid = self.columns.add(_in_all_rows(numbers))

        def finish(after: Rows) -> Value:
            results = [Value({Kind.INTEGER: "0::BIGINT"}).where(f"{count} = 0")]
            for kind in sums:
                total = after.short(_total({one: sql for one, sql in sums.items() if one <= kind}, kind))
                if aggregate.name == "SUM":
                    result = Value({kind: total})
                elif kind in FLOATING:
                    result = Value({kind: f"({total} / {promoted(count, Kind.INTEGER, kind)})"})
                else:
                    result = Value(
                        {Kind.DECIMAL: decimal_quotient(after, (kind, total), (Kind.INTEGER, count))}
                    )
                has_wider = any_of([f"{sql} IS NOT NULL" for one, sql in sums.items() if one > kind])
                results.append(result.where(f"{sums[kind]} IS NOT NULL AND NOT {has_wider}"))
            return one_of(results).where(is_valid)

        return finish

    def _concatenation(self, value: Value, aggregate: Aggregate) -> _Finish:
        """Join the texts in the order of a sub-select if there is one, and else in their own."""
        rows = self._rows
        text = rows.column(text_of(rows, value))
        order = ", ".join([*rows.relation.order, text])
        once = only_first = ""
        if aggregate.is_distinct and rows.relation.order:
            place = f"row_number() OVER (PARTITION BY {', '.join([*self._identity, text])} ORDER BY {order})"
            only_first = f"FILTER ({rows.column(place)} = 1)"
        elif aggregate.is_distinct:
            once = "DISTINCT "
        separator = rows.context.statement.parameter(aggregate.separator)
        joined = f"coalesce(string_agg({once}{text}, {separator} ORDER BY {order}) {only_first}, '')"
        return self._as_it_is(Value({Kind.STRING: joined}).where(f"count({text}) = count(*)"))

    def _extreme(self, end: str, value: Value, keys: list[str], is_valid: str) -> _Finish:
        """Take the term with the least keys or the greatest, as `end` is "min" or "max"."""
        if len(keys) == 1 and len(value.sql) == 1:
            [(kind, sql)] = value.sql.items()
            chosen = f"{end}({sql})" if keys == [sql] else f"arg_{end}({sql}, {keys[0]})"
            return self._as_it_is(Value({kind: chosen}).where(is_valid))
        order = ", ".join(f"{key} {'ASC NULLS FIRST' if end == 'min' else 'DESC NULLS LAST'}" for key in keys)
        firsts = {
            kind: f"first({sql} ORDER BY {order}) FILTER ({value.is_bound})"
            for kind, sql in value.sql.items()
        }
        return self._as_it_is(Value(firsts).where(is_valid))


def _in_all_rows(value: Value) -> str:
    """Write an aggregate that says whether a value is bound in every row of a group."""
    return "true" if value.is_certain else f"coalesce(bool_and({value.is_bound}), true)"


def _total(sums: Mapping[Kind, str], widest: Kind) -> str:
    """Write SQL that adds up the sums of several kinds. DuckDB has made each of them wider than its kind."""
    if widest is Kind.INTEGER:
        return f"TRY_CAST({sums[widest]} AS BIGINT)"
    to = Kind.DOUBLE if widest in FLOATING else widest
    total = " + ".join(f"coalesce({promoted(sql, kind, to)}, 0)" for kind, sql in sums.items())
    return f"TRY(({total})::{SQL_TYPES[widest]})"
