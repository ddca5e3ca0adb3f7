"""Applying rules to single triples, forwards or backwards, by look-ups."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad, Store, Variable

from scholargraph.reasoning.rules import HAS_ALIAS, SAME_AS, STATED_SAME, Atom, Relation, Rule, Term, relation
from scholargraph.sparql.datasets import REASONER_GRAPHS

Binding = dict[Variable, Term]
_STEPS_TO_STORE = 8  # what a changed inference costs later, in look-ups
_GRAPHS = (DefaultGraph(), *REASONER_GRAPHS)


class TooManySteps(Exception):
    """A view has been looked through so often that making the inferences afresh would be quicker."""


class View:
    """A store's asserted and inferred triples, as they would be with some taken out and others put in."""

    def __init__(self, store: Store, equalities: Container[Atom], most_steps: float = math.inf) -> None:
        """Make a view that raises TooManySteps after `most_steps` look-ups.

        `equalities` has the user's own owl:sameAs triples. Any other owl:sameAs links an entity to an alias.
        """
        self._store, self._equalities, self._steps_left = store, equalities, most_steps
        self.without: set[Atom] = set()
        self.added: set[Atom] = set()
        self._added_by: defaultdict[tuple[int, Term], list[Atom]] = defaultdict(list)

    def is_asserted(self, triple: Atom) -> bool:
        return any(self._alias_links(triple)) if triple[1] == HAS_ALIAS else Quad(*triple) in self._store

    def is_alias(self, term: Term) -> bool:
        return isinstance(term, NamedNode) and any(self._alias_links((None, HAS_ALIAS, term)))

    def _step(self, steps: int = 1) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooManySteps

    def _alias_links(self, wanted: Atom) -> Iterator[Atom]:
        """Yield the links from entities to their aliases that match a pattern."""
        for entity, _, alias, _ in self._store.quads_for_pattern(
            wanted[0], SAME_AS, wanted[2], DefaultGraph()
        ):
            is_link = isinstance(alias, NamedNode) and alias != entity
            if is_link and (entity, STATED_SAME, alias) not in self._equalities:
                yield entity, HAS_ALIAS, alias

    def __contains__(self, triple: Atom) -> bool:
        return triple in self.added or (
            triple not in self.without and any(Quad(*triple, g) in self._store for g in _GRAPHS)
        )

    def add(self, triple: Atom) -> None:
        self._step(_STEPS_TO_STORE)
        if triple in self.without:
            self.without.remove(triple)
        else:
            self.added.add(triple)
            for position, term in enumerate(triple):
                self._added_by[position, term].append(triple)

    def matches(self, wanted: Atom) -> Iterator[Atom]:
        """Yield the triples that match a pattern, in which None stands for any term.

        At least one term must be given.
        """
        if not _is_possible(wanted):
            return
        self._step()
        if wanted[1] == HAS_ALIAS:
            yield from self._alias_links(wanted)
            return
        # The subject or the object narrows the search more than the predicate does.
        position = next(position for position in (0, 2, 1) if wanted[position] is not None)
        added = self._added_by.get((position, wanted[position]), [])[:]
        self._step(len(added))
        for triple in added:
            if all(given is None or given == term for given, term in zip(wanted, triple, strict=True)):
                yield triple
        for graph in _GRAPHS:
            for quad in self._store.quads_for_pattern(*wanted, graph):
                self._step()
                if (triple := (quad.subject, quad.predicate, quad.object)) not in self.without:
                    yield triple


class Matcher:
    """Rules indexed by the relations in their bodies and heads, to apply to one triple at a time."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_body: defaultdict[Relation, list[tuple[Rule, int]]] = defaultdict(list)
        self._by_head: defaultdict[Relation, list[Rule]] = defaultdict(list)
        for rule in rules:
            self._by_head[relation(rule.conclusion)].append(rule)
            for place, atom in enumerate(rule.body):
                self._by_body[relation(atom)].append((rule, place))

    def conclusions(self, premise: Atom, view: View) -> Iterator[Atom]:
        """Yield what follows in one step from this triple, together with any others in the view."""
        for rule, place in (*self._by_body.get(relation(premise), ()), *self._by_body.get(None, ())):
            if (binding := _unified(rule.body[place], premise, {})) is not None:
                for found in _solutions(rule, [*rule.body[:place], *rule.body[place + 1 :]], binding, view):
                    triple = _filled(rule.conclusion, found)
                    if _is_possible(triple) and not (triple[1] == SAME_AS and triple[0] == triple[2]):
                        yield triple

    def supports(self, conclusion: Atom, view: View) -> Iterator[tuple[Rule, list[Atom]]]:
        """Yield each rule that gives this triple in one step, with its premises."""
        for rule in (*self._by_head.get(relation(conclusion), ()), *self._by_head.get(None, ())):
            if (binding := _unified(rule.conclusion, conclusion, {})) is not None:
                for found in _solutions(rule, list(rule.body), binding, view):
                    yield rule, [_filled(atom, found) for atom in rule.body]


def _is_possible(triple: Atom) -> bool:
    """Say whether RDF allows this subject and predicate. None counts as allowed."""
    subject, predicate, _ = triple
    return isinstance(subject, NamedNode | BlankNode | None) and isinstance(predicate, NamedNode | None)


def _filled(atom: Atom, binding: Binding) -> Atom:
    """Return the atom with each variable replaced by its value, or by None if it has none."""
    subject, predicate, value = (binding.get(term) if isinstance(term, Variable) else term for term in atom)
    return subject, predicate, value


def _unified(atom: Atom, triple: Atom, binding: Binding) -> Binding | None:
    """Extend the binding so that the atom equals the triple, or return None if it cannot."""
    binding = dict(binding)
    for wanted, term in zip(atom, triple, strict=True):
        expected = binding.setdefault(wanted, term) if isinstance(wanted, Variable) else wanted
        if expected != term:
            return None
    return binding


def _solutions(rule: Rule, atoms: list[Atom], binding: Binding, view: View) -> Iterator[Binding]:
    """Yield each extension of the binding that satisfies the atoms and the rule's conditions."""
    if rule.different:
        one, other = rule.different
        if binding.get(one) is not None and binding[one] == binding.get(other):
            return
    if rule.but and rule.head and binding.get(rule.head[1], rule.head[1]) in rule.but:
        return
    if any(isinstance(binding.get(variable), Literal) for variable in rule.resources):
        return
    if not atoms:
        yield binding
        return

    def openness(atom: Atom) -> tuple[bool, int, bool]:
        """Return a sort key that puts first the atom that the binding narrows most."""
        is_linked = any(isinstance(term, Variable) and term in binding for term in atom)
        subject, predicate, value = (term is None for term in _filled(atom, binding))
        return not is_linked, subject + 2 * predicate + value, subject

    first, *rest = sorted(atoms, key=openness)
    for triple in view.matches(_filled(first, binding)):
        if (extended := _unified(first, triple, binding)) is not None:
            yield from _solutions(rule, rest, extended, view)
