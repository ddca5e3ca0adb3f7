"""Reusing a plan for a query that differs only in what it looks up, since planning takes longer."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Set
from functools import cache, partial
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from scholargraph.algebra.tokens import COMMENT, IRI, STRING
from scholargraph.algebra.tree import Constant, PathPattern, Query, Triple, Values
from scholargraph.algebra.walking import descendants
from scholargraph.rdf.namespaces import named
from scholargraph.sparql.plans import Plan

_CONSTANT = re.compile(f"({IRI}|{STRING}|{COMMENT})", re.DOTALL)
_MOST_SHAPES, _LONGEST = 500, 10_000
_TYPE = named("rdf:type")


class _Shape(NamedTuple):
    plan: Plan
    constants: list[str]
    """The IRIs, strings and comments of the query that was planned, as they were written."""
    free: frozenset[str]
    """Those of them in whose place another may stand."""
    pieces: list[str]
    """The text for Oxigraph, split at its constants."""
    heavy_values: Callable[[], Set[str]]
    """Gives the values that have too many triples for this plan."""


class Shapes:
    """Plans, by the text between their queries' constants."""

    def __init__(self, heavy_values: Callable[[Query], Set[str]]) -> None:
        self._heavy_values = heavy_values
        self._shapes: dict[Hashable, _Shape] = {}
        self._repeated: dict[Hashable, Plan] = {}
        """The plans that suit only their own text."""

    def find(self, text: str, options: Hashable) -> Plan | None:
        if len(text) > _LONGEST:
            return None
        if plan := self._repeated.get((options, text)):
            return plan
        pieces = _CONSTANT.split(text)
        if (shape := self._shapes.get((options, *pieces[::2]))) is None:
            return None
        changes = {}
        for old, new in zip(shape.constants, pieces[1::2], strict=True):
            if old != new:
                if old not in shape.free or new[0] != old[0] or new[1:-1] in shape.heavy_values():
                    return None
                changes[old] = new
        if shape.plan.rewritten:
            text = "".join([changes.get(piece, piece) for piece in shape.pieces])
        plan = shape.plan
        return Plan(plan.engine, plan.reason, text, None, plan.notes, is_brief=plan.is_brief)

    def keep(self, text: str, options: Hashable, plan: Plan) -> None:
        if plan.tree is None or len(text) > _LONGEST or len(plan.for_oxigraph) > 10 * _LONGEST:
            return
        for kept in (self._shapes, self._repeated):
            if len(kept) >= _MOST_SHAPES:
                del kept[next(iter(kept))]
        if not plan.suits_others:
            self._repeated[options, text] = plan
            return
        pieces, for_oxigraph = _CONSTANT.split(text), _CONSTANT.split(plan.for_oxigraph)
        prologue = next((place for place in range(0, len(pieces), 2) if "{" in pieces[place]), 0)
        in_text, in_plan = Counter(pieces[1::2]), Counter(for_oxigraph[1::2])
        # Rewriting may repeat a constant. It may also write another term alike, as "1" in "1"^^xsd:integer.
        copies = Counter(map(id, descendants(plan.rewritten, object)))
        free = frozenset(
            written
            for term in _looked_up(plan.tree)
            if in_text[written := str(term)] == 1
            and (place := pieces.index(written)) > prologue
            and not pieces[place - 1].rstrip().endswith(("^^", "="))  # a datatype or a separator
            and (plan.rewritten is None or in_plan[written] == copies[id(term)])
        )
        heavy_values = cache(partial(self._heavy_values, plan.tree))
        self._shapes[options, *pieces[::2]] = _Shape(plan, pieces[1::2], free, for_oxigraph, heavy_values)


def _looked_up(query: Query) -> list[Constant]:
    """List the constants that are written once, as a subject, as an object that is no class, or in VALUES.

    The parser makes one object of each, however many triples it then stands in.
    """
    terms: list[object] = [
        end for path in descendants(query, PathPattern) for end in (path.subject, path.object)
    ]
    for subject, predicate, value in descendants(query, Triple):
        terms += [subject] if predicate == _TYPE else [subject, value]
    ends = set(terms)
    for values in descendants(query, Values):
        if len(values.rows) == 1 and ends.issuperset(values.variables):
            terms += values.rows[0]
    everywhere = Counter(term for kind in (NamedNode, Literal) for term in descendants(query, kind))
    here = Counter(map(id, terms))
    return [
        term for term in terms if isinstance(term, NamedNode | Literal) and everywhere[term] == here[id(term)]
    ]
