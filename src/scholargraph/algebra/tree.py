"""The algebra of a query. Its terms are Oxigraph's, and a blank node in a pattern becomes a variable."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from pyoxigraph import BlankNode, Literal, NamedNode, Variable

Constant: TypeAlias = NamedNode | Literal
Term: TypeAlias = Constant | Variable


# Expressions


class Call(NamedTuple):
    """An operator or a function, with its arguments.

    The name is the operator's sign, the function's keyword in capitals, or an IRI. `IN` has its
    left side first, and `&&` and `||` take any number of arguments.
    """

    name: str
    arguments: tuple["Expression", ...]


class Exists(NamedTuple):
    pattern: "Pattern"


class Aggregate(NamedTuple):
    name: str
    argument: "Expression | None"
    """The expression that is aggregated, or None for the star of COUNT(*)."""
    is_distinct: bool = False
    separator: str = " "


Expression: TypeAlias = Term | Call | Exists | Aggregate


# Property paths


class Inverse(NamedTuple):
    path: "Path"


class Steps(NamedTuple):
    """Paths that follow one another, as in `a/b`."""

    steps: tuple["Path", ...]


class Alternatives(NamedTuple):
    choices: tuple["Path", ...]


class Repeated(NamedTuple):
    path: "Path"
    times: str
    """One of `?`, `*` and `+`."""


class AnyBut(NamedTuple):
    """A negated property set: one step forward by any predicate but these."""

    predicates: tuple[NamedNode, ...]


Path: TypeAlias = NamedNode | Inverse | Steps | Alternatives | Repeated | AnyBut


# Patterns


class Triple(NamedTuple):
    subject: Term
    predicate: NamedNode | Variable
    object: Term


class PathPattern(NamedTuple):
    """A pattern whose property path cannot be spelt out as triples."""

    subject: Term
    path: Alternatives | Repeated | AnyBut
    object: Term


class Join(NamedTuple):
    """Patterns that must all match. With no parts, it has one solution that binds nothing."""

    parts: tuple["Pattern", ...]


class Union(NamedTuple):
    branches: tuple["Pattern", ...]


class LeftJoin(NamedTuple):
    """OPTIONAL. The condition is the filters that stand directly inside it, which see both sides."""

    left: "Pattern"
    right: "Pattern"
    condition: Expression | None = None


class Minus(NamedTuple):
    left: "Pattern"
    right: "Pattern"


class Lateral(NamedTuple):
    """Oxigraph's LATERAL, which evaluates its right side once for each solution of its left."""

    left: "Pattern"
    right: "Pattern"


class Filter(NamedTuple):
    pattern: "Pattern"
    condition: Expression


class Bind(NamedTuple):
    pattern: "Pattern"
    variable: Variable
    expression: Expression


class Values(NamedTuple):
    variables: tuple[Variable, ...]
    rows: tuple[tuple[Constant | None, ...], ...]


class Graph(NamedTuple):
    name: NamedNode | Variable
    pattern: "Pattern"


class Service(NamedTuple):
    name: NamedNode | Variable
    pattern: "Pattern"
    is_silent: bool


class Named(NamedTuple):
    """A column of SELECT or a key of GROUP BY. For a plain variable, the expression is that variable."""

    expression: Expression
    variable: Variable


class Ordering(NamedTuple):
    expression: Expression
    is_descending: bool


class Select(NamedTuple):
    """A pattern with its solution modifiers, which apply in the order of these fields."""

    pattern: "Pattern"
    group_by: tuple[Named, ...] = ()
    having: Expression | None = None
    values: Values | None = None
    columns: tuple[Named, ...] = ()
    """The selected columns. A star has been replaced by the variables that it stands for."""
    order_by: tuple[Ordering, ...] = ()
    duplicates: str = ""
    """DISTINCT, REDUCED or nothing."""
    offset: int = 0
    limit: int | None = None


Pattern: TypeAlias = (
    Triple
    | PathPattern
    | Join
    | Union
    | LeftJoin
    | Minus
    | Lateral
    | Filter
    | Bind
    | Values
    | Graph
    | Service
    | Select
)
TemplateTriple: TypeAlias = tuple[Term | BlankNode, NamedNode | Variable, Term | BlankNode]


class Dataset(NamedTuple):
    """The graphs that FROM and FROM NAMED name."""

    default: tuple[NamedNode, ...]
    named: tuple[NamedNode, ...]


class Query(NamedTuple):
    """A whole query. Every form has its pattern and its modifiers in `select`."""

    form: str
    """SELECT, ASK, CONSTRUCT or DESCRIBE."""
    select: Select
    """For ASK, CONSTRUCT and DESCRIBE, the columns are the variables that the form uses."""
    template: tuple[TemplateTriple, ...] = ()
    described: tuple[NamedNode | Variable, ...] = ()
    dataset: Dataset | None = None
    base_iri: str | None = None


def join(*parts: Pattern) -> Pattern:
    """Join patterns, with no join directly inside another."""
    flat = [inner for part in parts for inner in parts_of(part)]
    return flat[0] if len(flat) == 1 else Join(tuple(flat))


def parts_of(pattern: Pattern) -> tuple[Pattern, ...]:
    """Return the parts of a join. Any other pattern is its own only part."""
    return pattern.parts if isinstance(pattern, Join) else (pattern,)


def star_columns(variables: Iterable[Variable]) -> tuple[Named, ...]:
    """Make columns of these variables, in the order in which Oxigraph gives those of a star."""
    return tuple(Named(one, one) for one in sorted(variables, key=str))


def plain_variables(columns: Iterable[Named]) -> set[Variable]:
    """Return the variables of those columns or keys that are no more than a variable."""
    return {variable for expression, variable in columns if expression == variable}


def conjunction(conditions: list[Expression]) -> Expression | None:
    """Return the condition that all of these hold, or None if there are none."""
    if len(conditions) > 1:
        return Call("&&", tuple(conditions))
    return conditions[0] if conditions else None


def conjuncts(condition: Expression | None) -> list[Expression]:
    """List the conditions that must all be true for this one to be."""
    if isinstance(condition, Call) and condition.name == "&&":
        return [inner for argument in condition.arguments for inner in conjuncts(argument)]
    return [] if condition is None else [condition]
