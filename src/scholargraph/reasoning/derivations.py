"""Why a triple holds: a shallow derivation, down to asserted triples and the ontology."""

import re
from collections.abc import Mapping
from textwrap import indent
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.reasoning.matching import Matcher, View
from scholargraph.reasoning.reasoner import Reasoner
from scholargraph.reasoning.rules import (
    EQUAL,
    HAS_ALIAS,
    SAME_AS,
    STATED_SAME,
    Atom,
    Rule,
    Term,
    is_hidden,
    shown,
)


class Derivation(NamedTuple):
    """Why a triple holds: it is asserted, or an axiom gives it from premises that have derivations."""

    triple: tuple[str, str, str]
    reason: str
    """The axiom that gives the triple from the premises, or "asserted"."""
    premises: tuple["Derivation", ...] = ()

    def __str__(self) -> str:
        premises = (indent(str(one), "  ") for one in self.premises)
        return "\n".join([f"{' '.join(self.triple)}  [{self.reason}]", *premises])


def derive(reasoner: Reasoner, store: Store, goal: Atom) -> Derivation | None:
    """Find a derivation of a triple, or return None if the triple does not hold.

    The search is breadth-first, one step further back at a time, so the premises never form a cycle.
    """
    view, matcher = View(store, reasoner.equalities), Matcher(reasoner.rules)
    proved: dict[Atom, Derivation] = {}
    open_steps: list[tuple[Atom, Rule, list[Atom]]] = []

    def is_proved(triple: Atom) -> bool:
        if triple not in proved:
            reason = "asserted" if view.is_asserted(triple) else reasoner.facts.get(triple)
            if reason:
                proved[triple] = Derivation(_written(triple), reason)
        return triple in proved

    def conclude(triple: Atom, rule: Rule, premises: list[Atom]) -> bool:
        """Record that a rule proves a triple, if all its premises are proved. Returns whether it did."""
        if triple in proved or not all(map(is_proved, premises)):
            return False
        proved[triple] = Derivation(_written(triple), rule.axiom, tuple(proved[one] for one in premises))
        if [_written(one) for one in premises] == [_written(triple)]:  # a step between names for owl:sameAs
            proved[triple] = proved[premises[0]]
        return True

    frontier = [goal] if goal in view else []
    seen = {goal}
    while frontier and not is_proved(goal):
        steps = []
        for triple in frontier:
            for rule, premises in matcher.supports(triple, view):
                if conclude(triple, rule, premises):
                    break
                steps.append((triple, rule, premises))
        open_steps += steps
        while any([conclude(*step) for step in open_steps]):  # noqa: C419  # each step must have its turn
            pass
        wanted = (one for triple, _, premises in steps if triple not in proved for one in premises)
        frontier = [one for one in dict.fromkeys(wanted) if one not in seen and not is_proved(one)]
        seen.update(frontier)
    return proved.get(goal)


def with_prefixes(derivation: Derivation, prefixes: Mapping[str, str]) -> Derivation:
    """Return a derivation with the IRIs in these namespaces written as prefixed names."""

    def short(text: str) -> str:
        if text.startswith('"'):
            return text
        for name, namespace in prefixes.items():
            text = re.sub(rf"<{re.escape(namespace)}([\w-]+)>", rf"{name}:\1", text)
        return text

    subject, predicate, value = map(short, derivation.triple)
    premises = tuple(with_prefixes(one, prefixes) for one in derivation.premises)
    return Derivation((subject, predicate, value), short(derivation.reason), premises)


def _written(triple: Atom) -> tuple[str, str, str]:
    subject, predicate, value = map(_written_term, triple)
    return subject, predicate, value


def _written_term(term: Term) -> str:
    """Write a term as the user should see it, without the reasoner's hidden names."""
    if term in (EQUAL, HAS_ALIAS, STATED_SAME):
        return shown(SAME_AS)
    return "[]" if is_hidden(term) else shown(term)
