"""Compiling axioms to rules, after the tables of OWL 2 RL. An axiom that gives no rule is reported."""

from collections.abc import Iterator
from itertools import chain, combinations

from pyoxigraph import BlankNode, Literal, NamedNode, Variable

from scholargraph.rdf.namespaces import named
from scholargraph.reasoning import equality
from scholargraph.reasoning.rules import (
    EQUAL,
    HAS_ALIAS,
    HIDDEN,
    SAME_AS,
    STATED_SAME,
    TYPE,
    Atom,
    Rule,
    Term,
    X,
    Y,
    Z,
    shown,
)
from scholargraph.reasoning.schema import Schema

# The commonest reasons for which an axiom is reported as unapplied.
_OUTSIDE = "not in OWL 2 RL"
_PARTLY_OUTSIDE = "not all of it is in OWL 2 RL"
_ONE_WAY = "OWL 2 RL applies it in one direction at most"

_EVERYTHING = {named("owl:Thing"), named("rdfs:Resource")}
_LITERALS = {named(name) for name in ("rdfs:Literal", "rdf:PlainLiteral", "rdf:langString", "rdf:XMLLiteral")}
_AXIOMATIC = {
    named("rdfs:subClassOf"),
    named("rdfs:subPropertyOf"),
    named("rdfs:domain"),
    named("rdfs:range"),
    named("owl:equivalentClass"),
    named("owl:equivalentProperty"),
    named("owl:inverseOf"),
    named("owl:disjointWith"),
}
_CONTRADICTIONS = (
    Rule(None, ((X, named("owl:differentFrom"), Y), (X, SAME_AS, Y)), "owl:differentFrom"),
    Rule(None, ((X, named("owl:differentFrom"), Y), (Y, SAME_AS, X)), "owl:differentFrom"),
    Rule(None, ((X, named("owl:differentFrom"), X),), "owl:differentFrom"),
    Rule(None, ((X, TYPE, named("owl:Nothing")),), "Nothing is an owl:Nothing"),
)


def _term(node: Term) -> Term:
    """Return the node itself, or a hidden IRI for a class or property that is a blank node.

    A query cannot name a blank node.
    """
    return NamedNode(HIDDEN + node.value) if isinstance(node, BlankNode) else node


def _is_a(member: Term, kind: Term) -> tuple[Atom, ...]:
    """Return the atom that says `member` is of this class, or no atom if the class sets no condition."""
    if kind is None or kind in _EVERYTHING or kind in _LITERALS:
        return ()
    return ((member, TYPE, _term(kind)),)


class Compiler:
    """Compiles a schema, on construction, into `rules`, `facts` and a list of `unapplied` axioms."""

    def __init__(self, schema: Schema) -> None:
        self._schema, self._words = schema, schema.words
        self.rules: list[Rule] = [*equality.RULES, *_CONTRADICTIONS]
        self.facts: dict[Atom, str] = {}
        """What follows from the axioms alone, each with its axiom."""
        self.equalities: dict[Atom, str] = {}
        """Each owl:sameAs of the user's, with its axiom. Unlike `facts`, these can change without a rerun."""
        self.unapplied: list[str] = []
        self._subclasses()
        self._class_expressions()
        self._restrictions()
        self._properties()
        self._property_kinds()
        self._disjointness()
        self._individuals()

    def _add(
        self,
        head: Atom | None,
        body: tuple[Atom, ...],
        axiom: str,
        *,
        different: tuple[Term, Term] | None = None,
        resources: tuple[Variable, ...] = (),
    ) -> None:
        """Add a rule, or report its axiom as unapplied. With no head, the body is a contradiction."""
        atoms = (*body, head) if head else body
        if any(isinstance(term, BlankNode) or term is None for atom in atoms for term in atom):
            self._skip(axiom, "it has an individual with no name, or is incomplete")
        elif not all(isinstance(predicate, NamedNode) for _, predicate, _ in atoms):
            self._skip(axiom, "a literal stands for a property")
        elif not body:
            self._skip(axiom, "it is about everything")
        elif head and head[1] == SAME_AS:
            self._equate(head[0], head[2], body, axiom)
        elif head not in body:
            if head and head[1] in _AXIOMATIC:
                self._skip(axiom, "the axioms that it infers are not applied in their turn; state them")
            self.rules.append(Rule(head, body, axiom, different, resources))

    def _imply(self, member: Term, kind: Term, body: tuple[Atom, ...], axiom: str) -> None:
        """Add the rule that `member` is of this class whenever the body holds."""
        if not self._is_datatype(kind):
            for head in _is_a(member, kind):
                self._add(head, body, axiom)

    def _equate(self, one: Term, other: Term, body: tuple[Atom, ...], axiom: str) -> None:
        """Add the rule that two different resources are equal whenever the body holds."""
        self._add((one, EQUAL, other), body, axiom, different=(one, other), resources=(one, other))

    def _skip(self, axiom: str, reason: str) -> None:
        self.unapplied.append(f"{axiom}: {reason}")

    def _is_datatype(self, node: Term) -> bool:
        is_declared = self._schema.value(node, "rdf:type") == named("rdfs:Datatype")
        return is_declared or isinstance(node, Literal) or shown(node).startswith("xsd:")

    def _axioms(self, name: str) -> Iterator[tuple[Term, Term, str]]:
        """Yield the subject and object of each triple with this property, and the axiom in words."""
        for one, other in self._schema.pairs(name):
            yield one, other, f"{self._words(one)} {name} {self._words(other)}"

    def _list_axioms(self, name: str) -> Iterator[tuple[Term, list[Term], str]]:
        """Yield the subject and list of each triple with this property, and the axiom in words."""
        for node, items in self._schema.lists(name):
            axiom = f"{name} ({' '.join(map(self._words, items))})"
            if not isinstance(node, BlankNode):
                axiom = f"{shown(node)} {axiom}"
            if items:
                yield node, items, axiom
            else:
                self._skip(axiom, "its list is empty or broken")

    def _subclasses(self) -> None:
        for lower, upper, axiom in self._axioms("rdfs:subClassOf"):
            self._imply(X, upper, _is_a(X, lower), axiom)
            if not (self._is_recognised(lower) and self._is_enforced(upper)):
                self._skip(axiom, _PARTLY_OUTSIDE)
        for one, other, axiom in self._axioms("owl:equivalentClass"):
            self._imply(X, other, _is_a(X, one), axiom)
            self._imply(X, one, _is_a(X, other), axiom)
            if not (self._is_applied_both_ways(one) and self._is_applied_both_ways(other)):
                self._skip(axiom, _ONE_WAY)
        for lower, upper in self._schema.implied:
            axiom = f"{self._words(lower)} is narrower than {self._words(upper)}"
            self._imply(X, upper, _is_a(X, lower), axiom)

    def _parts(self, node: Term, *names: str) -> list[Term]:
        """List the items of a node's lists under these properties."""
        return [part for name in names for part in self._schema.items(self._schema.value(node, name))]

    def _is_recognised(self, node: Term, depth: int = 0) -> bool:
        """Say whether the rules find the members of this class."""
        name, value = self._schema.restriction(node)
        if not isinstance(node, BlankNode) or depth > 20:
            return not self._is_datatype(node)
        if name == "owl:someValuesFrom":
            inner = [value]
        else:
            inner = self._parts(node, "owl:intersectionOf", "owl:unionOf")
        if inner:
            return all(self._is_recognised(one, depth + 1) for one in inner)
        return name == "owl:hasValue" or bool(self._parts(node, "owl:oneOf"))

    def _is_enforced(self, node: Term, depth: int = 0) -> bool:
        """Say whether the rules draw all that follows from being in this class."""
        name, value = self._schema.restriction(node)
        if not isinstance(node, BlankNode) or depth > 20:
            return not self._is_datatype(node)
        inner = [value] if name == "owl:allValuesFrom" else self._parts(node, "owl:intersectionOf")
        if inner:
            return all(self._is_enforced(one, depth + 1) for one in inner)
        if (complement := self._schema.value(node, "owl:complementOf")) is not None:
            return self._is_recognised(complement, depth + 1)
        return name == "owl:hasValue" or (name.startswith("owl:max") and value.value in ("0", "1"))

    def _is_applied_both_ways(self, node: Term) -> bool:
        """Say whether the rules both find this class's members and draw all that follows for them."""
        return self._is_recognised(node) and self._is_enforced(node)

    def _class_expressions(self) -> None:
        for whole, parts, axiom in self._list_axioms("owl:intersectionOf"):
            self._imply(X, whole, tuple(atom for part in parts for atom in _is_a(X, part)), axiom)
            for part in parts:
                self._imply(X, part, _is_a(X, whole), axiom)
            if isinstance(whole, NamedNode) and not all(map(self._is_applied_both_ways, parts)):
                self._skip(axiom, _ONE_WAY)
        unions = chain(self._list_axioms("owl:unionOf"), self._list_axioms("owl:disjointUnionOf"))
        for whole, parts, axiom in unions:
            for part in parts:
                self._imply(X, whole, _is_a(X, part), axiom)
            if isinstance(whole, NamedNode):
                self._skip(axiom, _ONE_WAY)
        for whole, members, axiom in self._list_axioms("owl:oneOf"):
            for member in members:
                if not isinstance(member, Literal):
                    self.facts[member, TYPE, _term(whole)] = axiom

    def _restrictions(self) -> None:
        schema = self._schema
        for node, property in schema.pairs("owl:onProperty"):
            name, value = schema.restriction(node)
            p, axiom, member = _term(property), self._words(node), (X, TYPE, _term(node))
            if name == "owl:someValuesFrom" and not self._is_datatype(value):
                self._add(member, ((X, p, Y), *_is_a(Y, value)), axiom)
            elif name == "owl:allValuesFrom":
                self._imply(Y, value, (member, (X, p, Y)), axiom)
            elif name == "owl:hasValue":
                self._add(member, ((X, p, value),), axiom)
                self._add((X, p, value), (member,), axiom)
                if isinstance(value, NamedNode):
                    self._add(member, ((X, p, Y), (Y, HAS_ALIAS, value)), axiom)
            elif name.startswith("owl:max") and schema.value(node, "owl:onDataRange") is None:
                kind = schema.value(node, "owl:onClass")
                if value.value == "0":
                    self._add(None, (member, (X, p, Y), *_is_a(Y, kind)), axiom)
                elif value.value == "1":
                    self._at_most_one(property, (member, *_is_a(Y, kind), *_is_a(Z, kind)), axiom)

    def _at_most_one(self, property: Term, conditions: tuple[Atom, ...], axiom: str) -> None:
        """Add the rules that a property has one value at most, wherever the conditions hold."""
        body = (*conditions, (X, _term(property), Y), (X, _term(property), Z))
        self._equate(Y, Z, body, axiom)
        # Once equality has done its work, two values that are still different are literals.
        self._add(None, body, axiom, different=(Y, Z))

    def _properties(self) -> None:
        for lower, upper, axiom in self._axioms("rdfs:subPropertyOf"):
            self._add((X, _term(upper), Y), ((X, _term(lower), Y),), axiom)
        for name, (start, end) in (("owl:equivalentProperty", (X, Y)), ("owl:inverseOf", (Y, X))):
            for one, other, axiom in self._axioms(name):
                self._add((start, _term(other), end), ((X, _term(one), Y),), axiom)
                self._add((start, _term(one), end), ((X, _term(other), Y),), axiom)
        for name, member in (("rdfs:domain", X), ("rdfs:range", Y)):
            for property, kind, axiom in self._axioms(name):
                self._imply(member, kind, ((X, _term(property), Y),), axiom)
                if not self._is_enforced(kind):
                    is_datatype = self._is_datatype(kind)
                    self._skip(axiom, "datatypes are for SHACL to check" if is_datatype else _OUTSIDE)
        for property, steps, axiom in self._list_axioms("owl:propertyChainAxiom"):
            nodes = [X, *(Variable(f"v{n}") for n in range(1, len(steps))), Y]
            path = tuple(zip(nodes, map(_term, steps), nodes[1:], strict=False))
            self._add((X, _term(property), Y), path, axiom)
        for kind, keys, axiom in self._list_axioms("owl:hasKey"):
            shared = ((one, _term(key), Variable(f"v{n}")) for n, key in enumerate(keys) for one in (X, Y))
            self._equate(X, Y, (*shared, *_is_a(X, kind), *_is_a(Y, kind)), axiom)

    def _property_kinds(self) -> None:
        def each(kind: str) -> Iterator[tuple[Term, str]]:
            name = f"owl:{kind}Property"
            return ((_term(one), f"{self._words(one)} a {name}") for one in self._schema.instances(name))

        for p, axiom in each("Symmetric"):
            self._add((Y, p, X), ((X, p, Y),), axiom)
        for p, axiom in each("Transitive"):
            self._add((X, p, Z), ((X, p, Y), (Y, p, Z)), axiom)
        for p, axiom in each("Functional"):
            self._at_most_one(p, (), axiom)
        for p, axiom in each("InverseFunctional"):
            self._equate(X, Y, ((X, p, Z), (Y, p, Z)), axiom)
        for p, axiom in each("Irreflexive"):
            self._add(None, ((X, p, X),), axiom)
        for p, axiom in each("Asymmetric"):
            self._add(None, ((X, p, Y), (Y, p, X)), axiom)
        for _, axiom in each("Reflexive"):
            self._skip(axiom, _OUTSIDE)

    def _members(self, kind: str) -> Iterator[tuple[Term, Term, str]]:
        """Yield each pair of members of each node of this kind, such as owl:AllDifferent."""
        for node in self._schema.instances(kind):
            for one, other in combinations(self._parts(node, "owl:members", "owl:distinctMembers"), 2):
                yield one, other, f"{kind} has {self._words(one)} and {self._words(other)}"

    def _disjointness(self) -> None:
        unions = (
            (*pair, axiom)
            for _, parts, axiom in self._list_axioms("owl:disjointUnionOf")
            for pair in combinations(parts, 2)
        )
        stated = [*self._axioms("owl:disjointWith"), *self._members("owl:AllDisjointClasses"), *unions]
        for one, other, axiom in chain(stated, self._axioms("owl:complementOf")):
            self._add(None, (*_is_a(X, one), *_is_a(X, other)), axiom)
        for one, other, axiom in stated:
            if not (self._is_recognised(one) and self._is_recognised(other)):
                self._skip(axiom, _PARTLY_OUTSIDE)
        disjoint_properties = chain(
            self._axioms("owl:propertyDisjointWith"), self._members("owl:AllDisjointProperties")
        )
        for one, other, axiom in disjoint_properties:
            self._add(None, ((X, _term(one), Y), (X, _term(other), Y)), axiom)

    def _individuals(self) -> None:
        schema = self._schema
        for one, other, axiom in self._axioms("owl:sameAs"):
            if one != other and isinstance(other, NamedNode | BlankNode):
                self.equalities[one, STATED_SAME, other] = axiom
        for one, other, axiom in self._members("owl:AllDifferent"):
            self._add(None, ((one, SAME_AS, other),), axiom)
        for node, source in schema.pairs("owl:sourceIndividual"):
            target = schema.value(node, "owl:targetIndividual") or schema.value(node, "owl:targetValue")
            denied = (source, _term(schema.value(node, "owl:assertionProperty")), target)
            self._add(None, (denied,), "An owl:NegativePropertyAssertion")
        # A statement may use a class that has no name, and must reach the name that it was given.
        expressions = ("owl:onProperty", "owl:intersectionOf", "owl:unionOf", "owl:complementOf", "owl:oneOf")
        for member, kind, axiom in self._axioms("rdf:type"):
            is_expression = any(schema.value(kind, name) is not None for name in expressions)
            if isinstance(kind, BlankNode) and is_expression:
                self.facts[member, TYPE, _term(kind)] = axiom
                if not self._is_enforced(kind):
                    self._skip(axiom, _PARTLY_OUTSIDE)
        given = set(schema.instances("owl:Ontology"))
        for _, imported, axiom in self._axioms("owl:imports"):
            if imported not in given:
                self._skip(axiom, "imports are never fetched; add the file with --ontology")
        for node, _ in schema.pairs("http://www.w3.org/2003/11/swrl#head"):
            self._skip(f"The SWRL rule {self._words(node)}", _OUTSIDE)
