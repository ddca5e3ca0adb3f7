"""Compiling a whole query."""

from pyoxigraph import NamedNode

from scholargraph.algebra.tree import Query, Repeated
from scholargraph.algebra.walking import descendants
from scholargraph.columns.reader import Columns
from scholargraph.compiler.constants import Constants
from scholargraph.compiler.context import Context
from scholargraph.compiler.exists import witnesses
from scholargraph.compiler.modifiers import fully_ordered
from scholargraph.compiler.output import lines_of, triples_of
from scholargraph.compiler.patterns import solutions
from scholargraph.compiler.repeats import repeated_selects
from scholargraph.compiler.statement import Declined, Sql, Statement
from scholargraph.planning.estimator import Estimator
from scholargraph.planning.filters import Search


def compile_query(query: Query, columns: Columns, estimator: Estimator, search: Search | None) -> Sql:
    """Write the statement whose rows are the lines of a query's result. Raises Declined.

    They are TSV without its header for SELECT, and N-Triples for CONSTRUCT. ASK has a line if it is true.
    """
    if query.form == "DESCRIBE":
        raise Declined("DESCRIBE")
    if query.form == "CONSTRUCT" and not query.template:
        raise Declined("an empty template")
    statement = Statement()
    constants = Constants(statement, columns, query.base_iri)
    constants.look_up(iri.value for iri in descendants((query.select, query.template), NamedNode))
    context = Context(
        statement,
        columns,
        constants,
        estimator,
        search,
        compile=solutions,
        witnesses=witnesses,
        repeated=repeated_selects(query.select),
        shared={},
        has_zero_length_paths=any(path.times != "+" for path in descendants(query.select, Repeated)),
    )
    relation = context.solutions(query.select)
    if query.form == "ASK":
        return statement.finished(f"SELECT '' AS line FROM {relation.table} LIMIT 1")
    if query.form == "CONSTRUCT":
        return statement.finished(triples_of(context, relation, query.template))
    if relation.order:
        relation = fully_ordered(context, relation)
    variables = [column.variable for column in query.select.columns]
    return statement.finished(lines_of(context, relation, variables), relation.order)
