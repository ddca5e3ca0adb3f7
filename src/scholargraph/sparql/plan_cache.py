"""Reusing a plan for a query that differs only in what it looks up, since planning outlasts a look-up."""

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
_MOST_KEPT = 500  # plans of each of the two sorts
_LONGEST = 10_000  # characters of a query
_TYPE = named("rdf:type")


class _Template(NamedTuple):
    """A plan in which some of the constants may be replaced by others."""

    plan: Plan
    constants: list[str]
    """The IRIs, strings and comments of the query that was planned, as they were written."""
    free: frozenset[str]
    """The constants that may be replaced."""
    pieces: list[str]
    """The text for Oxigraph, split at its constants."""
    heavy_values: Callable[[], Set[str]]
    """Gives the values that have too many triples for this plan."""


class PlanCache:
    """The plans of recent queries. `options` is all that a plan depends on besides the query's text."""

    def __init__(self, heavy_values: Callable[[Query], Set[str]]) -> None:
        self._heavy_values = heavy_values
        self._templates: dict[Hashable, _Template] = {}
        """The plans that suit other constants, by the options and the text between the constants."""
        self._repeated: dict[Hashable, Plan] = {}
        """The plans that suit only their own text."""

    def find(self, text: str, options: Hashable) -> Plan | None:
        """Return the plan of the same query, or of one that differed only in free constants; or else None."""
        if len(text) > _LONGEST:
            return None
        if plan := self._repeated.get((options, text)):
            return plan
        pieces = _CONSTANT.split(text)
        template = self._templates.get((options, *pieces[::2]))
        if template is None:
            return None
        changes = {}
        for old, new in zip(template.constants, pieces[1::2], strict=True):
            if old == new:
                continue
            is_same_sort = new[0] == old[0]  # both IRIs, or both strings
            if old not in template.free or not is_same_sort or new[1:-1] in template.heavy_values():
                return None
            changes[old] = new
        if template.plan.rewritten:
            text = "".join([changes.get(piece, piece) for piece in template.pieces])
        plan = template.plan
        return Plan(plan.engine, plan.reason, text, None, plan.notes, is_brief=plan.is_brief)

    def keep(self, text: str, options: Hashable, plan: Plan) -> None:
        """Keep a query's plan, and drop the oldest if there are too many."""
        if plan.tree is None or len(text) > _LONGEST or len(plan.for_oxigraph) > 10 * _LONGEST:
            return
        for kept in (self._templates, self._repeated):
            if len(kept) >= _MOST_KEPT:
                del kept[next(iter(kept))]
        if not plan.suits_others:
            self._repeated[options, text] = plan
            return
        pieces, for_oxigraph = _CONSTANT.split(text), _CONSTANT.split(plan.for_oxigraph)
        free = _free_constants(plan.tree, pieces, plan.rewritten, for_oxigraph)
        heavy_values = cache(partial(self._heavy_values, plan.tree))
        self._templates[options, *pieces[::2]] = _Template(
            plan, pieces[1::2], free, for_oxigraph, heavy_values
        )


def _free_constants(
    query: Query, pieces: list[str], rewritten: Query | None, rewritten_pieces: list[str]
) -> frozenset[str]:
    """Find the constants, as they are written, that can be replaced in the text without changing the plan.

    Each tree comes with its text, split so that the constants are at the odd places.
    """
    first_brace = next((place for place in range(0, len(pieces), 2) if "{" in pieces[place]), 0)
    in_text, in_rewritten_text = Counter(pieces[1::2]), Counter(rewritten_pieces[1::2])
    in_rewritten_tree = Counter(map(id, descendants(rewritten, object)))
    free = set()
    for term in _looked_up(query):
        written = str(term)
        if in_text[written] != 1:
            continue
        place = pieces.index(written)
        is_datatype_or_separator = pieces[place - 1].rstrip().endswith(("^^", "="))
        if place < first_brace or is_datatype_or_separator:
            continue
        # Rewriting may repeat a constant. It may also write another term alike, as "1" in "1"^^xsd:integer.
        if rewritten is None or in_rewritten_text[written] == in_rewritten_tree[id(term)]:
            free.add(written)
    return frozenset(free)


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
