"""A query's constants, as values. Oxigraph works out any expression that has no variable."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property

from pyoxigraph import Literal, NamedNode, Quad, QuerySolutions, Store, Variable

from scholargraph.algebra.tree import Aggregate, Call, Constant, Exists, Expression
from scholargraph.algebra.walking import descendants, replaced
from scholargraph.algebra.writer import write_expression
from scholargraph.columns.kinds import DATATYPES, SQL_TYPES, Kind, classify
from scholargraph.columns.reader import Columns
from scholargraph.compiler.statement import Declined, Statement
from scholargraph.compiler.values import UNBOUND, Value
from scholargraph.planning.arithmetic import FUNCTIONS
from scholargraph.planning.filters import MATCHES, is_movable
from scholargraph.planning.repairs import repaired_call

_ANYTHING = NamedNode("urn:x:")
_NOW = Call("NOW", ())


class Constants:
    """Turns terms into values, for one statement."""

    def __init__(self, statement: Statement, columns: Columns, base_iri: str | None) -> None:
        self._statement, self._columns, self.base_iri = statement, columns, base_iri
        self._ids: dict[str, int | None] = {}

    def look_up(self, iris: Iterable[str]) -> None:
        """Find the ids of many IRIs at once."""
        new = {iri for iri in iris if iri not in self._ids}
        if not new:
            return
        by_predicate = self._columns.statistics.by_predicate  # which has the predicates' ids at no cost
        self._ids |= {iri: by_predicate[iri][0].predicate_id if iri in by_predicate else None for iri in new}
        self._ids |= self._columns.ids([iri for iri in new if iri not in by_predicate])

    def ids(self, iris: Sequence[str]) -> list[int]:
        """Return the ids of those of these IRIs that the dictionary has."""
        self.look_up(iris)
        return [id for iri in iris if (id := self._ids[iri]) is not None]

    def value(self, term: Constant | None) -> Value:
        """Return the value that is this term in every row. None gives the unbound value."""
        if term is None:
            return UNBOUND
        term = self._stored(term)
        kind, text = self._classified(term)
        sql = f"{text}::BIGINT" if kind is Kind.NODE else self._statement.parameter(text, SQL_TYPES[kind])
        return Value({kind: sql}, True, constant=term)

    def listed(self, terms: Sequence[Constant | None]) -> Value:
        """Return a value whose SQL unnests lists, and so gives one row for each of these terms."""
        self.look_up(term.value for term in terms if isinstance(term, NamedNode))
        classified = [
            (None, None) if term is None else self._classified(self._stored(term)) for term in terms
        ]
        sql = {}
        for kind in sorted({kind for kind, _ in classified if kind}):
            texts = json.dumps([text if one is kind else None for one, text in classified])
            sql[kind] = f"unnest({self._statement.parameter(texts, 'JSON')}::VARCHAR[])::{SQL_TYPES[kind]}"
        return Value(sql, None not in terms)

    def evaluated(self, expression: Expression) -> Constant | None:
        """Return what Oxigraph makes of an expression with no variables, or None for an error."""

        def change(node: object) -> object:
            if not isinstance(node, Call):
                return node
            return self._now if node == _NOW else repaired_call(node)

        return self._ask(replaced(expression, change))

    @cached_property
    def _now(self) -> Constant | None:
        """The value of NOW(), which must be the same throughout a query."""
        return self._ask(_NOW)

    @cached_property
    def _store(self) -> Store:
        return Store()

    def _ask(self, expression: Expression) -> Constant | None:
        query = f"SELECT ({write_expression(expression)} AS ?value) {{}}"
        solutions = self._store.query(query, base_iri=self.base_iri, custom_functions=FUNCTIONS)
        assert isinstance(solutions, QuerySolutions)
        term = next(solutions)[0]
        if not isinstance(term, NamedNode | Literal | None):
            raise Declined("a triple term")
        return term

    def _stored(self, term: Constant) -> Constant:
        """Return a term as Oxigraph would store it, such as 1 for 01."""
        if isinstance(term, NamedNode) or term.language or term.datatype.value == DATATYPES[Kind.STRING]:
            return term
        self._store.add(Quad(_ANYTHING, _ANYTHING, term))
        [quad] = self._store
        self._store.remove(quad)
        assert isinstance(quad.object, Literal)
        return quad.object

    def _classified(self, term: Constant) -> tuple[Kind, str]:
        """Return a term's kind, and the text that casts to its value."""
        if isinstance(term, NamedNode):
            ids = self.ids([term.value])
            return (Kind.NODE, str(ids[0])) if ids else (Kind.NEW_IRI, term.value)
        kind, text = classify(term)
        if kind is Kind.UNSUPPORTED:
            raise Declined("a string with a direction")
        return kind, text


def is_constant(call: Call) -> bool:
    """Say whether a call gives the same for every row of every graph."""
    if any(True for wanted in (Variable, Exists, Aggregate) for _ in descendants(call, wanted)):
        return False
    return is_movable(call) and all(inner.name != MATCHES for inner in descendants(call, Call))
