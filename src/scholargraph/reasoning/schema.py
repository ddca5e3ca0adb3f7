"""An ontology's triples, with its hierarchies closed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations

from pyoxigraph import BlankNode, Literal

from scholargraph.rdf.namespaces import compact
from scholargraph.reachability import reachable
from scholargraph.reasoning.rules import Atom, Term, shown

_RESTRICTIONS = {
    "owl:someValuesFrom": "some",
    "owl:allValuesFrom": "only",
    "owl:hasValue": "value",
    "owl:hasSelf": "self",
    "owl:minCardinality": "min",
    "owl:maxCardinality": "max",
    "owl:cardinality": "exactly",
    "owl:minQualifiedCardinality": "min",
    "owl:maxQualifiedCardinality": "max",
    "owl:qualifiedCardinality": "exactly",
}
_LISTS = {"owl:intersectionOf": " and ", "owl:unionOf": " or ", "owl:oneOf": ", "}


class Hierarchy:
    """The direct parents of each class, or of each property."""

    def __init__(self, edges: Iterable[tuple[Term, Term]]) -> None:
        self.parents: defaultdict[Term, set[Term]] = defaultdict(set)
        for lower, upper in edges:
            self.parents[lower].add(upper)
            self.parents.setdefault(upper, set())

    def above(self, node: Term) -> set[Term]:
        """Return the node and all its ancestors."""
        return reachable(node, lambda one: self.parents.get(one, ()))


class Schema:
    """An ontology's triples by prefixed property name, with its class and property hierarchies."""

    def __init__(self, triples: Iterable[Atom]) -> None:
        self._by_name: defaultdict[str, dict[Term, list[Term]]] = defaultdict(dict)
        for subject, predicate, value in dict.fromkeys(triples):
            self._by_name[compact(predicate.value)].setdefault(subject, []).append(value)
        self.properties = Hierarchy(
            [*self.pairs("rdfs:subPropertyOf"), *self._both_ways("owl:equivalentProperty")]
        )
        self.classes = Hierarchy(
            [
                *self.pairs("rdfs:subClassOf"),
                *self._both_ways("owl:equivalentClass"),
                *((whole, part) for whole, parts in self.lists("owl:intersectionOf") for part in parts),
                *((part, whole) for whole, parts in self.lists("owl:unionOf") for part in parts),
            ]
        )
        self.implied: list[tuple[Term, Term]] = []
        """Pairs of restrictions of which the first is a subclass of the second, though no axiom says so."""
        while new := [
            pair for pair in self._narrower_restrictions() if pair[1] not in self.classes.above(pair[0])
        ]:
            self.implied += new
            for lower, upper in new:
                self.classes.parents[lower].add(upper)

    def pairs(self, name: str) -> list[tuple[Term, Term]]:
        """List the subject and object of each triple with this property."""
        return [(subject, value) for subject, values in self._by_name[name].items() for value in values]

    def value(self, subject: Term, name: str) -> Term:
        """Return the subject's first value for this property, or None."""
        return next(iter(self._by_name[name].get(subject, ())), None)

    def instances(self, name: str) -> list[Term]:
        """List the nodes that are stated to be of this class."""
        return [subject for subject, kind in self.pairs("rdf:type") if shown(kind) == name]

    def lists(self, name: str) -> list[tuple[Term, list[Term]]]:
        """List the subject and the list's items, for each triple with this property."""
        return [(subject, self.items(head)) for subject, head in self.pairs(name)]

    def items(self, head: Term) -> list[Term]:
        """List the items of an RDF list, or none if the list is broken."""
        cells: dict[Term, Term] = {}
        while head is not None and shown(head) != "rdf:nil":
            if head in cells or (first := self.value(head, "rdf:first")) is None:
                return []
            cells[head] = first
            head = self.value(head, "rdf:rest")
        return list(cells.values()) if head is not None else []

    def restriction(self, node: Term) -> tuple[str, Term]:
        """Return the property that gives a restriction's kind, and its value; ("", None) for another node."""
        for name in _RESTRICTIONS:
            if (value := self.value(node, name)) is not None:
                return name, value
        return "", None

    def words(self, node: Term, depth: int = 0) -> str:
        """Write a class or property in words, much as Protégé does."""
        if not isinstance(node, BlankNode):
            return shown(node)
        if depth > 6:
            return "…"
        for name, between in _LISTS.items():
            if (head := self.value(node, name)) is not None:
                return f"({between.join(self.words(one, depth + 1) for one in self.items(head))})"
        for name, word in (
            ("owl:complementOf", "not"),
            ("owl:inverseOf", "inverse"),
            ("owl:onDatatype", "restricted"),
        ):
            if (inner := self.value(node, name)) is not None:
                return f"({word} {self.words(inner, depth + 1)})"
        name, value = self.restriction(node)
        if name:
            is_count = isinstance(value, Literal) and name != "owl:hasValue"
            parts = [self.value(node, "owl:onProperty"), value, self.value(node, "owl:onClass")]
            property, filler, *more = (
                self.words(part, depth + 1) if part is not None else "" for part in parts
            )
            words = [property, _RESTRICTIONS[name], value.value if is_count else filler, *more]
            return f"({' '.join(words).strip()})"
        return "[]"

    def _both_ways(self, name: str) -> Iterator[tuple[Term, Term]]:
        return (pair for one, other in self.pairs(name) for pair in ((one, other), (other, one)))

    def _narrower_restrictions(self) -> Iterator[tuple[Term, Term]]:
        """Yield each pair of restrictions of which the hierarchies make the first the narrower."""
        for kind in ("owl:someValuesFrom", "owl:allValuesFrom"):
            found = [(node, self.value(node, "owl:onProperty"), filler) for node, filler in self.pairs(kind)]
            classes = {filler: self.classes.above(filler) for _, _, filler in found}
            properties = {property: self.properties.above(property) for _, property, _ in found}
            for (one, property, filler), (other, other_property, other_filler) in permutations(found, 2):
                if property == other_property and other_filler in classes[filler]:
                    yield one, other
                elif filler == other_filler and other_property in properties[property]:
                    yield (one, other) if kind == "owl:someValuesFrom" else (other, one)
