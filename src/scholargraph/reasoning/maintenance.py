"""Keeping inferences current: delete whatever may have lost a premise, then derive again from there."""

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
    """The draft has the parent's inferences, made by the same rules. Returns by how many they grew."""
    before, after = View(parent), View(draft.store)
    changed = {
        (t.subject, t.predicate, t.object) for t in parse("".join(journal), RdfFormat.N_TRIPLES, lenient=True)
    }
    removed = [triple for triple in changed if not after.is_asserted(triple) and before.is_asserted(triple)]
    added = [triple for triple in changed if after.is_asserted(triple) and not before.is_asserted(triple)]
    # The rules of equality match every triple, so they are left out for as long as nothing is equal.
    matcher = Matcher(reasoner.rules)
    plain = Matcher(rule for rule in reasoner.rules if all(relation(atom) for atom in rule.body))
    had_equals = Sizes(parent).count((EQUAL, None), 1)

    waiting = list(removed)
    while waiting:
        for triple in (matcher if had_equals else plain).conclusions(waiting.pop(), before):
            is_safe = triple in reasoner.facts or after.is_asserted(triple) or before.is_asserted(triple)
            if not is_safe and triple not in after.without:
                after.without.add(triple)
                waiting.append(triple)

    def holds(triple: Atom) -> bool:
        return triple in reasoner.facts or any((matcher if had_equals else plain).supports(triple, after))

    waiting = [triple for triple in (*after.without, *removed) if holds(triple)]
    for triple in waiting:
        after.add(triple)
    waiting += added
    has_equals = bool(had_equals)
    while waiting:
        premise = waiting.pop()
        has_equals |= premise[1] == EQUAL
        for triple in list((matcher if has_equals else plain).conclusions(premise, after)):
            if triple not in after:
                after.add(triple)
                waiting.append(triple)

    now_asserted = [quad for quad in map(placed, added) if quad in draft.store]
    gone, new = [*map(placed, after.without), *now_asserted], list(map(placed, after.added))
    draft.remove_quads(gone)
    draft.add_quads(new)
    return sum(quad.graph_name == REASONERS[0] for quad in new) - sum(
        quad.graph_name == REASONERS[0] for quad in gone
    )
