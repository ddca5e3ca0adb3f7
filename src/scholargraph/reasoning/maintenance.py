"""Keeping inferences current: delete whatever may have lost a premise, then infer again from there."""

from collections.abc import Iterable

from pyoxigraph import RdfFormat, Store, parse

from scholargraph.reasoning.matching import Matcher, View
from scholargraph.reasoning.materialisation import placed
from scholargraph.reasoning.reasoner import Reasoner
from scholargraph.reasoning.rules import EQUAL, Atom, relation
from scholargraph.reasoning.sizes import Sizes
from scholargraph.sparql.datasets import REASONERS
from scholargraph.store.draft import Draft


def maintain(reasoner: Reasoner, draft: Draft, parent: Store, journal: Iterable[str]) -> int:
    """Update a draft's inferences for the journal's changed triples. Returns the change in their number.

    The draft must start with the parent's inferences, made by the same rules.
    """
    before, after = View(parent), View(draft.store)
    triples = parse("".join(journal), RdfFormat.N_TRIPLES, lenient=True)
    changed = {(triple.subject, triple.predicate, triple.object) for triple in triples}
    removed = [triple for triple in changed if not after.is_asserted(triple) and before.is_asserted(triple)]
    added = [triple for triple in changed if after.is_asserted(triple) and not before.is_asserted(triple)]
    # The rules of equality match every triple, so they are left out for as long as nothing is equal.
    with_equality = Matcher(reasoner.rules)
    without_equality = Matcher(rule for rule in reasoner.rules if all(relation(atom) for atom in rule.body))
    had_equals = Sizes(parent).count((EQUAL, None), 1) > 0
    matcher = with_equality if had_equals else without_equality

    # Delete every inference that a removed triple was a premise of, directly or not.
    waiting = list(removed)
    while waiting:
        for triple in matcher.conclusions(waiting.pop(), before):
            is_safe = triple in reasoner.facts or after.is_asserted(triple) or before.is_asserted(triple)
            if not is_safe and triple not in after.without:
                after.without.add(triple)
                waiting.append(triple)

    def holds(triple: Atom) -> bool:
        return triple in reasoner.facts or any(matcher.supports(triple, after))

    # Put back those that have other support, and infer onwards from them and from the added triples.
    waiting = [triple for triple in (*after.without, *removed) if holds(triple)]
    for triple in waiting:
        after.add(triple)
    waiting += added
    while waiting:
        premise = waiting.pop()
        if premise[1] == EQUAL:
            matcher = with_equality
        for triple in list(matcher.conclusions(premise, after)):
            if triple not in after:
                after.add(triple)
                waiting.append(triple)

    now_asserted = [quad for quad in map(placed, added) if quad in draft.store]
    gone = [placed(triple) for triple in after.without] + now_asserted
    new = [placed(triple) for triple in after.added]
    draft.remove_quads(gone)
    draft.add_quads(new)
    gained = sum(quad.graph_name == REASONERS[0] for quad in new)
    lost = sum(quad.graph_name == REASONERS[0] for quad in gone)
    return gained - lost
