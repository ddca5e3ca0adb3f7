"""Reading expressions."""

from collections.abc import Callable

from scholargraph.algebra.cursor import Cursor
from scholargraph.algebra.tree import Aggregate, Call, Exists, Expression, Pattern

_AGGREGATES = ("COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT")
_SYNONYMS = {"URI": "IRI", "ISURI": "ISIRI"}


class ExpressionParser:
    """Reads expressions, with one method for each level of precedence, from the loosest down.

    `group` reads a pattern in braces, for EXISTS.
    """

    def __init__(self, cursor: Cursor, group: Callable[[], Pattern]) -> None:
        self._cursor, self._group = cursor, group

    def expression(self) -> Expression:
        return self._chain("||", lambda: self._chain("&&", self._comparison))

    def _chain(self, operator: str, operand: Callable[[], Expression]) -> Expression:
        """Read operands that have this operator between them, as one call."""
        operands = [operand()]
        while self._cursor.skip(operator):
            operands.append(operand())
        return Call(operator, tuple(operands)) if len(operands) > 1 else operands[0]

    def _comparison(self) -> Expression:
        cursor, left = self._cursor, self._sum()
        if cursor.is_at("=", "!=", "<", "<=", ">", ">="):
            return Call(cursor.take(), (left, self._sum()))
        if cursor.skip("IN"):
            return Call("IN", (left, *self._arguments()))
        if cursor.skip("NOT"):
            cursor.expect("IN")
            return Call("!", (Call("IN", (left, *self._arguments())),))
        return left

    def _sum(self) -> Expression:
        cursor, total = self._cursor, self._product()
        while cursor.token.text.startswith(("+", "-")):
            sign = cursor.take_sign() if cursor.token.kind == "number" else cursor.take()
            total = Call(sign, (total, self._product()))
        return total

    def _product(self) -> Expression:
        product = self._unary()
        while self._cursor.is_at("*", "/"):
            product = Call(self._cursor.take(), (product, self._unary()))
        return product

    def _unary(self) -> Expression:
        cursor = self._cursor
        if cursor.token.kind == "number" and cursor.token.text.startswith(("+", "-")):
            return Call(cursor.take_sign(), (self.primary(),))  # as Oxigraph reads it
        if cursor.is_at("!", "+", "-"):
            return Call(cursor.take(), (self._unary(),))
        return self.primary()

    def primary(self) -> Expression:
        """Read a term, a call, or an expression in brackets."""
        cursor = self._cursor
        if cursor.skip("("):
            inner = self.expression()
            cursor.expect(")")
            return inner
        if cursor.token.kind == "variable":
            return cursor.variable()
        if cursor.is_at_iri():
            iri = cursor.iri()
            return Call(iri.value, self._arguments()) if cursor.is_at("(") else iri
        if cursor.token.kind != "word" or cursor.token.text in ("true", "false"):
            return cursor.constant()
        name = cursor.take().upper()
        if name == "NOT":
            cursor.expect("EXISTS")
            return Call("!", (Exists(self._group()),))
        if name == "EXISTS":
            return Exists(self._group())
        if name in _AGGREGATES:
            return self._aggregate(name)
        if name.startswith(("DISTINCT", "REDUCED", "HAVING", "ASC", "DESC", "TRUE", "FALSE")):
            raise cursor.unexpected()  # Oxigraph needs no space after a keyword, so this is no function
        return Call(_SYNONYMS.get(name, name), self._arguments())

    def _arguments(self) -> tuple[Expression, ...]:
        self._cursor.expect("(")
        arguments: list[Expression] = []
        while not self._cursor.skip(")"):
            if arguments:
                self._cursor.expect(",")
            arguments.append(self.expression())
        return tuple(arguments)

    def _aggregate(self, name: str) -> Aggregate:
        cursor, separator = self._cursor, " "
        cursor.expect("(")
        is_distinct = cursor.skip("DISTINCT")
        argument = None if name == "COUNT" and cursor.skip("*") else self.expression()
        if name == "GROUP_CONCAT" and cursor.skip(";"):
            cursor.expect("SEPARATOR")
            cursor.expect("=")
            separator = cursor.string()
        cursor.expect(")")
        return Aggregate(name, argument, is_distinct, separator)
