"""Reading a SPARQL 1.1 query into its algebra.

It accepts some invalid queries, so whoever acts on the tree first has Oxigraph judge the text.
"""

from collections.abc import Iterable, Mapping

from pyoxigraph import NamedNode, Variable

from scholargraph.algebra.cursor import Cursor, failing_as_unreadable
from scholargraph.algebra.expression_parser import ExpressionParser
from scholargraph.algebra.scope import in_scope, mentioned
from scholargraph.algebra.tree import (
    Bind,
    Constant,
    Dataset,
    Expression,
    Filter,
    Graph,
    Lateral,
    LeftJoin,
    Minus,
    Named,
    Ordering,
    Pattern,
    Query,
    Select,
    Service,
    TemplateTriple,
    Triple,
    Union,
    Values,
    conjunction,
    join,
    parts_of,
    star_columns,
)
from scholargraph.algebra.triple_parser import TripleParser

_AFTER_A_MODIFIER = ("HAVING", "ORDER", "LIMIT", "OFFSET", "VALUES", "}", "")


def parse_query(text: str, prefixes: Mapping[str, str], base_iri: str | None = None) -> Query:
    """Read a query, with these prefixes already declared. Raises Unreadable."""
    with failing_as_unreadable():
        return _Parser(Cursor(text, prefixes, base_iri)).query()


class _Parser:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._triples = TripleParser(cursor)
        self._expressions = ExpressionParser(cursor, self._group)

    def query(self) -> Query:
        cursor = self._cursor
        cursor.read_prologue()
        if cursor.is_at("SELECT"):
            select, dataset = self._select()
            query = Query("SELECT", select, dataset=dataset)
        elif cursor.skip("ASK"):
            dataset = self._cursor.read_dataset("FROM")
            query = Query("ASK", self._with_modifiers(self._where()), dataset=dataset)
        elif cursor.skip("CONSTRUCT"):
            query = self._construct()
        else:
            cursor.expect("DESCRIBE")
            query = self._describe()
        if not cursor.is_at(""):
            raise cursor.unexpected()
        return query._replace(base_iri=cursor.base_iri)

    def _select(self) -> tuple[Select, Dataset | None]:
        cursor, columns = self._cursor, []
        cursor.expect("SELECT")
        duplicates = cursor.take().upper() if cursor.is_at("DISTINCT", "REDUCED") else ""
        is_star = cursor.skip("*")
        while not is_star and (cursor.token.kind == "variable" or cursor.is_at("(")):
            columns.append(self._named())
        dataset = self._cursor.read_dataset("FROM")
        select = self._with_modifiers(self._where())
        chosen = self._star(select) if is_star else tuple(columns)
        return select._replace(columns=chosen, duplicates=duplicates), dataset

    def _star(self, select: Select) -> tuple[Named, ...]:
        variables = in_scope(select.pattern) | mentioned(select.values)
        return star_columns(variables - self._cursor.hidden)

    def _construct(self) -> Query:
        is_short = not self._cursor.is_at("{")  # in CONSTRUCT WHERE, the pattern is also the template
        triples = [] if is_short else self._template()
        dataset = self._cursor.read_dataset("FROM")
        pattern = self._where()
        if is_short:
            triples = [part for part in parts_of(pattern) if isinstance(part, Triple)]
        template: tuple[TemplateTriple, ...] = tuple(
            (self._cursor.in_template(subject), predicate, self._cursor.in_template(object))
            for subject, predicate, object in triples
        )
        select = self._with_modifiers(pattern)._replace(columns=star_columns(mentioned(template)))
        return Query("CONSTRUCT", select, template, dataset=dataset)

    def _template(self) -> list[Triple]:
        cursor, triples = self._cursor, list[Triple]()
        cursor.expect("{")
        while not cursor.skip("}"):
            if not cursor.skip("."):
                triples += [one for one in self._triples.same_subject() if isinstance(one, Triple)]
        return triples

    def _describe(self) -> Query:
        cursor, described = self._cursor, list[NamedNode | Variable]()
        is_star = cursor.skip("*")
        while cursor.token.kind == "variable" or cursor.is_at_iri():
            described.append(cursor.variable_or_iri())
        dataset = self._cursor.read_dataset("FROM")
        select = self._with_modifiers(self._where() if cursor.is_at("WHERE", "{") else join())
        columns = self._star(select) if is_star else star_columns(mentioned(tuple(described)))
        select = select._replace(columns=columns)
        return Query("DESCRIBE", select, described=tuple(described), dataset=dataset)

    def _where(self) -> Pattern:
        self._cursor.skip("WHERE")
        return self._group()

    def _with_modifiers(self, pattern: Pattern) -> Select:
        """Read the solution modifiers that follow a pattern."""
        cursor = self._cursor
        group_by, having, order_by = [], [], []
        if cursor.skip("GROUP"):
            cursor.expect("BY")
            while not cursor.is_at(*_AFTER_A_MODIFIER):
                group_by.append(self._named())
        if cursor.skip("HAVING"):
            while not cursor.is_at(*_AFTER_A_MODIFIER):
                having.append(self._expressions.primary())
        if cursor.skip("ORDER"):
            cursor.expect("BY")
            while not cursor.is_at(*_AFTER_A_MODIFIER):
                is_descending = cursor.is_at("ASC", "DESC") and cursor.take().upper() == "DESC"
                order_by.append(Ordering(self._expressions.primary(), is_descending))
        numbers = {}
        while cursor.is_at("LIMIT", "OFFSET"):
            keyword = cursor.take().upper()
            numbers[keyword] = int(cursor.take())
        return Select(
            pattern,
            tuple(group_by),
            conjunction(having),
            self._values() if cursor.skip("VALUES") else None,
            order_by=tuple(order_by),
            offset=numbers.get("OFFSET", 0),
            limit=numbers.get("LIMIT"),
        )

    def _named(self) -> Named:
        """Read a variable, or an expression with or without AS."""
        cursor, variable = self._cursor, None
        if cursor.skip("("):
            expression = self._expressions.expression()
            variable = cursor.variable() if cursor.skip("AS") else None
            cursor.expect(")")
        else:
            expression = self._expressions.primary()
        if variable is None:
            variable = expression if isinstance(expression, Variable) else cursor.fresh_variable()
        return Named(expression, variable)

    def _group(self) -> Pattern:
        pattern, condition = self._group_and_filters()
        return pattern if condition is None else Filter(pattern, condition)

    def _group_and_filters(self) -> tuple[Pattern, Expression | None]:
        """Read a group in braces, and return its pattern apart from the condition of its filters."""
        cursor = self._cursor
        parts: list[Pattern] = []
        conditions: list[Expression] = []
        cursor.expect("{")
        if cursor.is_at("SELECT"):
            select, _ = self._select()
            cursor.expect("}")
            return select, None
        while not cursor.skip("}"):
            if cursor.skip("FILTER"):
                conditions.append(self._expressions.primary())
            elif cursor.skip("OPTIONAL"):
                parts = [LeftJoin(join(*parts), *self._group_and_filters())]
            elif cursor.skip("MINUS"):
                parts = [Minus(join(*parts), self._group())]
            elif cursor.skip("LATERAL"):
                parts = [Lateral(join(*parts), self._group())]
            elif cursor.skip("BIND"):
                expression, variable = self._named()
                parts = [Bind(join(*parts), variable, expression)]
            elif not cursor.skip("."):
                parts += self._joined()
        return join(*parts), conjunction(conditions)

    def _joined(self) -> Iterable[Pattern]:
        """Read a part of a group that is simply joined to the rest."""
        cursor = self._cursor
        if cursor.skip("VALUES"):
            return [self._values()]
        if cursor.skip("GRAPH"):
            return [Graph(cursor.variable_or_iri(), self._group())]
        if cursor.skip("SERVICE"):
            is_silent = cursor.skip("SILENT")
            return [Service(cursor.variable_or_iri(), self._group(), is_silent)]
        if cursor.is_at("{"):
            branches = [self._group()]
            while cursor.skip("UNION"):
                branches.append(self._group())
            return [Union(tuple(branches))] if len(branches) > 1 else branches
        return self._triples.same_subject()

    def _values(self) -> Values:
        cursor = self._cursor
        variables, rows = [], []
        has_brackets = cursor.skip("(")
        while cursor.token.kind == "variable":
            variables.append(cursor.variable())
        if has_brackets:
            cursor.expect(")")
        cursor.expect("{")
        while not cursor.skip("}"):
            if has_brackets:
                cursor.expect("(")
            elif len(variables) != 1:
                raise cursor.unexpected()
            rows.append(tuple(self._value() for _ in variables))
            if has_brackets:
                cursor.expect(")")
        return Values(tuple(variables), tuple(rows))

    def _value(self) -> Constant | None:
        return None if self._cursor.skip("UNDEF") else self._cursor.constant()
