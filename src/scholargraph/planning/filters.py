"""Moving each filter to where it can first be applied, and turning those that name values into joins."""

from collections.abc import Callable, Collection
from typing import TypeAlias

from pyoxigraph import Literal, NamedNode, Variable

from scholargraph.algebra.scope import certain, in_scope, mentioned
from scholargraph.algebra.tree import (
    Bind,
    Call,
    Constant,
    Expression,
    Filter,
    Join,
    LeftJoin,
    Minus,
    PathPattern,
    Pattern,
    Triple,
    Union,
    Values,
    conjunction,
    conjuncts,
    join,
)
from scholargraph.algebra.walking import descendants
from scholargraph.rdf.namespaces import named

MATCHES = named("kg:matches").value
Search: TypeAlias = Callable[[str], Collection[str]]
"""A function that returns the IRIs of the things that a search for a text finds."""

_STRING = named("xsd:string")
RANDOM = ("RAND", "UUID", "STRUUID", "BNODE")


class Listed(Values):
    """The values that a condition allows one variable to have. Joining them does the filter's work."""

    condition: Expression


def joined_parts(pattern: Pattern, search: Search | None) -> tuple[list[Pattern], list[Expression]]:
    """Take a pattern apart into the patterns that it joins and the conditions on their join.

    A condition that one of the parts can apply is moved into that part.
    """
    parts, conditions = _flattened(pattern)
    kept, bound = [], certain(pattern)
    visible = in_scope(pattern)
    for condition in conditions:
        needed = mentioned(condition) & visible
        if is_movable(condition) and needed <= bound:
            if _move_into(parts, condition, needed):
                continue
            if listed := _listed(condition, needed, search):
                parts.append(listed)
                continue
        kept.append(condition)
    return parts, kept


def is_movable(node: object) -> bool:
    """Say whether it makes no difference how often the expressions in a node are evaluated."""
    return not any(call.name in RANDOM for call in descendants(node, Call))


def all_but(conditions: list[Expression], taken: list[Expression]) -> list[Expression]:
    """List the conditions that are not among those `taken`. They are compared by identity, not equality."""
    return [one for one in conditions if not any(one is other for other in taken)]


def _flattened(pattern: Pattern) -> tuple[list[Pattern], list[Expression]]:
    """List the parts and the conditions of a group, with those of any nested groups that can be merged in."""
    if isinstance(pattern, Filter):
        parts, conditions = _flattened(pattern.pattern)
        return parts, conditions + conjuncts(pattern.condition)
    if not isinstance(pattern, Join):
        return [pattern], []
    parts, conditions = [], []
    for part in pattern.parts:
        inner_parts, inner_conditions = _flattened(part)
        # A nested group's filter does not see the other parts. So it may move out only if they could not
        # give a value to any of its variables.
        others = set().union(*(in_scope(other) for other in pattern.parts if other is not part))
        is_closed = (mentioned(tuple(inner_conditions)) & others) <= certain(part)
        if is_closed and all(map(is_movable, inner_conditions)):
            parts += inner_parts
            conditions += inner_conditions
        else:
            parts.append(part)
    return parts, conditions


def _move_into(parts: list[Pattern], condition: Expression, needed: set[Variable]) -> bool:
    """Move a condition into a part that binds all its variables, and say whether there was one.

    It goes into the left side of an OPTIONAL or a MINUS, under a BIND, or into each branch of a UNION. It is
    not moved if the plain triples and paths bind its variables.
    """
    plain = (part for part in parts if isinstance(part, Triple | PathPattern))
    if needed <= mentioned(tuple(plain)):
        return False
    for place, part in enumerate(parts):
        if not needed <= certain(part):
            continue
        match part:
            case LeftJoin(left) | Minus(left):
                parts[place] = part._replace(left=Filter(left, condition))
            case Bind(inner):
                parts[place] = part._replace(pattern=Filter(inner, condition))
            case Union(branches):
                parts[place] = Union(tuple(Filter(branch, condition) for branch in branches))
            case _:
                continue
        return True
    return False


def _listed(condition: Expression, needed: set[Variable], search: Search | None) -> Listed | None:
    """Turn a condition on one variable into the list of its values, or return None if that cannot be done."""
    if len(needed) != 1:
        return None
    [variable] = needed
    terms = _allowed_terms(condition, variable, search)
    if terms is None:
        return None
    listed = Listed((variable,), tuple((term,) for term in dict.fromkeys(terms)))
    listed.condition = condition
    return listed


def _allowed_terms(condition: Expression, variable: Variable, search: Search | None) -> list[Constant] | None:
    """List the only terms for which a condition is true, or return None if they cannot be listed."""
    match condition:
        case Call("=" | "SAMETERM", (left, right)) if variable in (left, right):
            return _equal_only_to_themselves([right if left == variable else left])
        case Call("IN", (same, *others)) if same == variable:
            return _equal_only_to_themselves(others)
        case Call("||", choices):
            lists = [_allowed_terms(choice, variable, search) for choice in choices]
            return None if None in lists else [term for terms in lists for term in terms or ()]
        case Call(name, (same, Literal() as text)) if name == MATCHES and same == variable and search:
            return list(map(NamedNode, search(text.value)))
    return None


def _equal_only_to_themselves(terms: list[Expression]) -> list[Constant] | None:
    """Return these terms if each is an IRI or a string, or else None.

    Any other literal may equal a different term, as 1 equals 1.0.
    """
    constants = [
        term
        for term in terms
        if isinstance(term, NamedNode)
        or (isinstance(term, Literal) and (term.language or term.datatype == _STRING))
    ]
    return constants if len(constants) == len(terms) else None


def filtered(parts: list[Pattern], conditions: list[Expression]) -> Pattern:
    """Join some patterns, and filter the join by the conditions if there are any."""
    condition = conjunction(conditions)
    return join(*parts) if condition is None else Filter(join(*parts), condition)
