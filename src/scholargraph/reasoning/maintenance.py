"""Keeping inferences current: delete whatever may have lost a premise, then infer again from there."""

from collections.abc import Iterable, Iterator

from pyoxigraph import BlankNode, NamedNode, Quad, Store

from scholargraph.reasoning import equality
from scholargraph.reasoning.matching import Matcher, View
from scholargraph.reasoning.reasoner import Reasoner
from scholargraph.reasoning.rules import EQUAL, HAS_ALIAS, SAME_AS, STATED_SAME, Atom, Term, graph_for
from scholargraph.sparql.datasets import REASONER_GRAPHS
from scholargraph.store.draft import Draft

_INFERRED, _WORKING = REASONER_GRAPHS


def maintain(
    reasoner: Reasoner, draft: Draft, parent: Store, changed: set[Atom], most_steps: int, *, has_own: bool
) -> int:
    """Update a draft's inferences after some triples may have changed, and return the change in their number.

    The draft must start with the parent's inferences, made by the same rules. `has_own` says whether the user
    has stated anything, before or now. If it raises TooManySteps, it has not yet changed anything.
    """
    stated_before = set(_triples(parent.quads_for_pattern(None, STATED_SAME, None, _WORKING)))
    before = View(parent, stated_before, most_steps)
    after = View(draft.store, reasoner.equalities, most_steps)
    changed_equalities = stated_before ^ reasoner.equalities
    links = {
        (one, HAS_ALIAS, other)
        for one, p, other in changed | changed_equalities
        if p in (SAME_AS, STATED_SAME)
    }
    changed = changed | links
    removed = [triple for triple in changed if not after.is_asserted(triple) and before.is_asserted(triple)]
    added = [triple for triple in changed if after.is_asserted(triple) and not before.is_asserted(triple)]
    aliases = {alias for _, p, alias in (*removed, *added) if p == HAS_ALIAS} if has_own else set()

    # The rules of equality match every triple, so they are left out for as long as nothing is equal.
    rules = reasoner.rules_for(has_own=has_own)
    with_equality = Matcher(rules)
    had_equals = any(parent.quads_for_pattern(None, EQUAL, None, _WORKING))
    matcher = with_equality if had_equals else Matcher(set(rules) - set(equality.WITHIN_GROUPS))

    # Delete every inference that a removed triple was a premise of, directly or not.
    after.without.update(stated_before - reasoner.equalities)
    waiting = [*removed, *after.without]
    while waiting:
        for triple in matcher.conclusions(waiting.pop(), before):
            is_safe = triple in reasoner.facts or after.is_asserted(triple) or before.is_asserted(triple)
            if not is_safe and triple not in after.without:
                after.without.add(triple)
                waiting.append(triple)

    def holds(triple: Atom) -> bool:
        return triple in reasoner.facts or any(matcher.supports(triple, after))

    # Put back those that have other support, and infer onwards from them and from the added triples.
    waiting = [one for one in (*after.without, *removed, *(changed_equalities - stated_before)) if holds(one)]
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

    return _store_changes(draft, after, added, aliases, has_own=has_own)


def _store_changes(
    draft: Draft, after: View, asserted: list[Atom], aliases: set[Term], *, has_own: bool
) -> int:
    """Write a view's changes to the draft, and return the change in the size of the inferred graph.

    The newly `asserted` triples cease to be inferences. The inferences about `aliases`, which are the nodes
    that became aliases or ceased to be, may move between the inferred and the working graph.
    """
    gone = {*after.without, *asserted}
    moving = {triple for alias in aliases for triple in _inferred_about(draft.store, alias)} - gone
    is_alias = after.is_alias if has_own else lambda term: False
    old = {
        quad
        for s, p, o in gone | moving
        for g in REASONER_GRAPHS
        if (quad := Quad(s, p, o, g)) in draft.store
    }
    new = {Quad(s, p, o, graph_for((s, p, o), is_alias)) for s, p, o in after.added | moving}
    draft.remove_quads(list(old - new))
    draft.add_quads(list(new - old))
    gained = sum(quad.graph_name == _INFERRED for quad in new)
    lost = sum(quad.graph_name == _INFERRED for quad in old)
    return gained - lost


def _inferred_about(store: Store, node: NamedNode | BlankNode) -> Iterator[Atom]:
    for graph in REASONER_GRAPHS:
        yield from _triples(store.quads_for_pattern(node, None, None, graph))
        yield from _triples(store.quads_for_pattern(None, None, node, graph))


def _triples(quads: Iterable[Quad]) -> Iterator[tuple[Term, Term, Term]]:
    return ((quad.subject, quad.predicate, quad.object) for quad in quads)
