"""A file of shapes: each shape's parameters and name, and the rewriting that the engines need."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from pyoxigraph import Quad, RdfFormat, parse

from scholargraph.rdf.namespaces import PREFIXES, TERMS, compact
from scholargraph.rdf.stored import as_stored
from scholargraph.rdf.terms import Nodes, Properties, integer, lines, string
from scholargraph.validation.patterns import python_pattern
from scholargraph.validation.values import Unsupported, lexical

SHACL = "<" + PREFIXES["sh"]
_PATH_SIGNS = {"zeroOrMorePath": "*", "oneOrMorePath": "+", "zeroOrOnePath": "?"}
_TIME_ZONE = string("(Z|[+-][0-9]{2}:[0-9]{2})$")
_INTEGER_RANGES = {
    "nonNegativeInteger": (0, None),
    "positiveInteger": (1, None),
    "nonPositiveInteger": (None, 0),
    "negativeInteger": (None, -1),
    "byte": (-(2**7), 2**7 - 1),
    "short": (-(2**15), 2**15 - 1),
    "int": (-(2**31), 2**31 - 1),
    "unsignedByte": (0, 2**8 - 1),
    "unsignedShort": (0, 2**16 - 1),
    "unsignedInt": (0, 2**32 - 1),
    "long": (None, None),
    "unsignedLong": (0, None),
}


class ShapeGraph:
    """A shapes graph as nodes in N-Triples syntax, with notes on whatever in it goes unchecked."""

    def __init__(self, quads: Iterable[Quad]) -> None:
        self.nodes: Nodes = defaultdict(dict)
        for subject, predicate, value, _ in dict.fromkeys(quads):
            self.nodes[str(subject)].setdefault(str(predicate), []).append(str(value))
        self.notes: list[str] = []
        self.own_parameters = {
            path for id in self.objects("sh:parameter") for path in self.values(id, "sh:path")
        }
        """The parameters of the file's own constraint components."""
        kinds = self._classes_of_classes()
        for id, properties in self.nodes.items():
            if kinds.intersection(properties.get(TERMS["rdf:type"], ())) and self.parameters(id):
                # A shape that is also a class targets its instances.
                properties[TERMS["rdf:type"]] = [
                    TERMS["sh:PropertyShape" if self.values(id, "sh:path") else "sh:NodeShape"]
                ]
                properties.setdefault(TERMS["sh:targetClass"], []).append(id)

    def values(self, id: str, name: str) -> list[str]:
        """List a node's values for the property with this prefixed name."""
        return self.nodes.get(id, {}).get(TERMS[name], [])

    def objects(self, name: str) -> list[str]:
        """List every node's values for the property with this prefixed name."""
        return [value for id in self.nodes for value in self.values(id, name)]

    def parameters(self, id: str) -> dict[str, list[str]]:
        """Return a shape's parameters: SHACL's by their local names, and the file's own by their IRIs."""
        parameters = {}
        for predicate, values in self.nodes.get(id, {}).items():
            if predicate.startswith(SHACL):
                parameters[predicate[len(SHACL) : -1]] = values
            elif predicate in self.own_parameters:
                parameters[predicate] = values
        return parameters

    def targeted(self) -> list[str]:
        """List the active shapes that have a target."""
        return [
            id
            for id in self.nodes
            if any(name.startswith("target") for name in self.parameters(id)) and self.is_active(id)
        ]

    def is_active(self, id: str) -> bool:
        """Say whether a shape is in use, and not switched off with sh:deactivated."""
        return not any(lexical(flag) in ("true", "1") for flag in self.values(id, "sh:deactivated"))

    def items(self, head: str) -> Iterator[str]:
        """Yield the items of an RDF list. Raises Unsupported if the list is malformed."""
        seen = set()
        while head != TERMS["rdf:nil"]:
            first, rest = self.values(head, "rdf:first"), self.values(head, "rdf:rest")
            if head in seen or not first or not rest:
                raise Unsupported("a malformed list")
            seen.add(head)
            yield first[0]
            head = rest[0]

    def name(self, id: str) -> str:
        """Return a shape's label, or else its IRI, or else the name of the shape that it is part of."""
        seen = set()
        while id[0] == "_" and id not in seen and not self.values(id, "rdfs:label"):
            seen.add(id)
            id = next((whole for whole in self.nodes if id in self.values(whole, "sh:property")), id)
        names = [*self.values(id, "rdfs:label"), *self.values(id, "sh:name")]
        if names:
            return lexical(min(names))
        if id[0] != "_":
            return compact(id)
        targets = (
            compact(one)
            for name, some in self.parameters(id).items()
            if name.startswith("target")
            for one in some
        )
        return f"The shape for {', '.join(targets)}"

    def path_text(self, path: str) -> str:
        """Write a SHACL path as SPARQL does."""
        if path[0] != "_":
            return compact(path)
        if self.values(path, "rdf:first"):
            return "/".join(map(self.path_text, self.items(path)))
        name, (inner, *_) = next(iter(self.parameters(path).items()), ("", [""]))
        if name == "alternativePath":
            return f"({'|'.join(map(self.path_text, self.items(inner)))})"
        text = f"({self.path_text(inner)})" if inner.startswith("_") else compact(inner)
        return "^" + text if name == "inversePath" else text + _PATH_SIGNS.get(name, "")

    def blank_part(self, id: str) -> Nodes:
        """Return a blank node's properties, with those of the blank nodes that it leads to."""
        found: Nodes = {}
        waiting = [id]
        while waiting:
            one = waiting.pop()
            if one.startswith("_") and one not in found:
                found[one] = self.nodes.get(one, {})
                waiting += [value for values in found[one].values() for value in values]
        return found

    def translate_patterns(self) -> None:
        """Rewrite each sh:pattern, with its sh:flags, as Python reads it. Both engines use Python's."""
        for id, properties in self.nodes.items():
            if patterns := self.values(id, "sh:pattern"):
                flags = "".join(map(lexical, properties.pop(TERMS["sh:flags"], ())))
                patterns[:] = (string(python_pattern(lexical(one), flags)) for one in patterns)

    def fit_to_store(self) -> None:
        """Rewrite the shapes' literals and datatypes in the forms in which the store keeps the data's.

        It keeps 1.50 as 1.5, every kind of integer as xsd:integer, and xsd:dateTimeStamp as xsd:dateTime.
        """
        for id in list(self.nodes):
            for values in self.nodes[id].values():
                values[:] = map(_stored_term, values)
            name = "".join(map(compact, self.values(id, "sh:datatype"))).removeprefix("xsd:")
            if name in _INTEGER_RANGES:
                limits = zip(("sh:minInclusive", "sh:maxInclusive"), _INTEGER_RANGES[name], strict=True)
                in_range = {TERMS[one]: [integer(limit)] for one, limit in limits if limit is not None}
                self._widen(id, name, "xsd:integer", "within its range", in_range)
            elif name == "dateTimeStamp":
                self._widen(id, name, "xsd:dateTime", "with a time zone", {TERMS["sh:pattern"]: [_TIME_ZONE]})

    def _widen(self, id: str, name: str, kept_as: str, condition: str, constraints: Properties) -> None:
        """Make a shape ask for the datatype that the store keeps, and for what made its own narrower."""
        self.nodes[f"_:{name}Range"] = constraints
        self.nodes[id][TERMS["sh:datatype"]] = [TERMS[kept_as]]
        self.nodes[id].setdefault(TERMS["sh:node"], []).append(f"_:{name}Range")
        note = f"xsd:{name} was checked as {kept_as} {condition}, since the store keeps it so."
        if note not in self.notes:
            self.notes.append(note)

    def _classes_of_classes(self) -> set[str]:
        """Return rdfs:Class, owl:Class and their subclasses in this graph."""
        kinds = {TERMS["rdfs:Class"], TERMS["owl:Class"]}
        while True:
            subclasses = {id for id in self.nodes if kinds.intersection(self.values(id, "rdfs:subClassOf"))}
            if subclasses <= kinds:
                return kinds
            kinds |= subclasses


def _stored_term(term: str) -> str:
    """Write a term as Oxigraph gives it back, which differs only for some typed literals."""
    if not (term.startswith('"') and term.endswith(">")):
        return term
    [quad] = as_stored(parse(f"<urn:s> <urn:p> {term} .", RdfFormat.N_TRIPLES))
    return str(quad.object)


def quads_of(nodes: Nodes) -> list[Any]:
    """Parse nodes in N-Triples syntax into pyoxigraph's quads."""
    return list(parse("".join(lines(nodes)), RdfFormat.N_TRIPLES))
