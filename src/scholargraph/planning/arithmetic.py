"""The functions that a repaired query calls where Oxigraph's own arithmetic fails."""

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from pyoxigraph import Literal, NamedNode

from scholargraph.columns.kinds import DATATYPES, DECIMAL_PLACES, NUMBERS, Kind, classify

NAMESPACE = "urn:scholargraph:arithmetic:"
MULTIPLY, DIVIDE = NAMESPACE + "multiply", NAMESPACE + "divide"
_SCALE = 10**DECIMAL_PLACES


def _kind(term: object) -> Kind | None:
    """Return a term's kind if it is a number, or else None."""
    kind = classify(term)[0] if isinstance(term, Literal) else None
    return kind if kind in NUMBERS else None


def _written(number: Fraction | float, kind: Kind) -> Literal | None:
    """Write a result. A decimal is cut to the places that Oxigraph holds, and one too large is an error."""
    if kind is Kind.DECIMAL:
        scaled = int(number * _SCALE)
        text = format(Decimal(f"{scaled}e-{DECIMAL_PLACES}"), "f")
    else:
        text = str(number).replace("inf", "INF").replace("nan", "NaN")
    literal = Literal(text, datatype=NamedNode(DATATYPES[kind]))
    return literal if kind > Kind.DECIMAL or _kind(literal) else None


def _apply(
    operation: Callable[[Any, Any], Any], left: Literal, right: Literal, least: Kind
) -> Literal | None:
    """Apply an operation to two numbers, promoted to at least the kind `least`. An error gives None."""
    one, other = _kind(left), _kind(right)
    if one is None or other is None:
        return None
    kind = max(one, other, least)
    number = Fraction if kind <= Kind.DECIMAL else float
    try:
        return _written(operation(number(left.value), number(right.value)), kind)
    except ZeroDivisionError:
        if number is Fraction:
            return None
        # Floating-point division by zero gives an infinity or NaN, where Python raises.
        return _written(float(left.value) * math.copysign(math.inf, float(right.value)), kind)


FUNCTIONS: dict[NamedNode, Callable[..., Any]] = {
    NamedNode(MULTIPLY): lambda left, right: _apply(operator.mul, left, right, Kind.INTEGER),
    NamedNode(DIVIDE): lambda left, right: _apply(operator.truediv, left, right, Kind.DECIMAL),
}
