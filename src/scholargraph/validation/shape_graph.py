"""A file of shapes: its parameters, its names, and whatever in it no engine would check."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from pyoxigraph import Quad, RdfFormat, parse

from scholargraph.errors import InputError
from scholargraph.rdf.namespaces import PREFIXES, TERMS, compact
from scholargraph.rdf.terms import Nodes, integer, lines, string
from scholargraph.validation.patterns import python_pattern
from scholargraph.validation.values import Unsupported, lexical

SHACL = "<" + PREFIXES["sh"]
_PYTHON_KEYWORDS = {"and", "class", "in", "not", "or"}  # which rdflib does not list with the other terms
_PATH_SIGNS = {"zeroOrMorePath": "*", "oneOrMorePath": "+", "zeroOrOnePath": "?"}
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
            path for id in self._objects("sh:parameter") for path in self.values(id, "sh:path")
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
        """A node's values for the property with this prefixed name."""
        return self.nodes.get(id, {}).get(TERMS[name], [])

    def parameters(self, id: str) -> dict[str, list[str]]:
        """A shape's parameters: SHACL's by their local names, and the file's own by their IRIs."""
        parameters = {}
        for predicate, values in self.nodes.get(id, {}).items():
            if predicate.startswith(SHACL):
                parameters[predicate[len(SHACL) : -1]] = values
            elif predicate in self.own_parameters:
                parameters[predicate] = values
        return parameters

    def targeted(self) -> list[str]:
        """The active shapes that have a target."""
        return [
            id
            for id in self.nodes
            if any(name.startswith("target") for name in self.parameters(id)) and self.is_active(id)
        ]

    def is_active(self, id: str) -> bool:
        """Whether the shape is not switched off with sh:deactivated."""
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
        """A shape's label, or else its IRI. One with neither is named after the shape that it is part of."""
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
        """A SHACL path as SPARQL writes it."""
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
        """A blank node's properties, with those of the blank nodes that it leads to."""
        found: Nodes = {}
        waiting = [id]
        while waiting:
            if (one := waiting.pop())[0] == "_" and one not in found:
                found[one] = self.nodes.get(one, {})
                waiting += [value for values in found[one].values() for value in values]
        return found

    def name_what_would_be_skipped(self) -> None:
        """Add a note for whatever the engines would silently skip. Raises InputError for unusable shapes."""
        from difflib import get_close_matches

        from rdflib import SH

        used = {
            predicate[len(SHACL) : -1]
            for properties in self.nodes.values()
            for predicate in properties
            if predicate.startswith(SHACL)
        }
        if not used:
            raise InputError(
                "The file of shapes has no SHACL in it, so there is nothing to check. Check the file."
            )
        known = {str(term).removeprefix(PREFIXES["sh"]) for term in dir(SH)} | _PYTHON_KEYWORDS
        for name in sorted(used - known):
            near = "".join(f" Did you mean sh:{one}?" for one in get_close_matches(name, known, n=1))
            self.notes.append(f"sh:{name} is not a term of SHACL 1.0, so it was NOT CHECKED.{near}")
        for name in sorted(used & {"js", "jsFunctionName", "entailment"}):
            fix = "Remove it, and use --infer" if name == "entailment" else "Write that constraint in SPARQL"
            raise InputError(f"The shapes use sh:{name}, which cannot be run. {fix}.")
        for name in ("in", "or", "and", "xone", "languageIn", "ignoredProperties"):
            for head in self._objects(f"sh:{name}"):
                if head != TERMS["rdf:nil"] and not self.values(head, "rdf:first"):
                    raise InputError(f"sh:{name} takes a list, not {compact(head)}. Put the values in ( ).")
        undefined = {one for name in ("sh:node", "sh:not", "sh:property") for one in self._objects(name)}
        for one in sorted(undefined - self.nodes.keys()):
            if one.startswith("<"):
                self.notes.append(f"The shape {compact(one)} is not defined, so everything passes it.")
        if "rule" in used:
            self.notes.append("The file's sh:rule entries were not run: validation adds no triples.")
        self.notes += [f"{one} was not fetched: imports never are." for one in self._objects("owl:imports")]
        if not self.targeted():
            self.notes.append(
                "No shape has a target, so nothing was checked. Add one, such as sh:targetClass."
            )

    def translate_patterns(self) -> None:
        """Rewrite each sh:pattern, with its sh:flags, as Python reads it. Both engines use Python's."""
        for id, properties in self.nodes.items():
            if patterns := self.values(id, "sh:pattern"):
                flags = "".join(map(lexical, properties.pop(TERMS["sh:flags"], ())))
                patterns[:] = (string(python_pattern(lexical(one), flags)) for one in patterns)

    def fit_to_store(self) -> None:
        """Rewrite each constraint on a derived integer type as xsd:integer within that type's range.

        The store keeps every kind of integer as xsd:integer.
        """
        derived = re.compile(rf"\^\^<{re.escape(PREFIXES['xsd'])}(?:{'|'.join(_INTEGER_RANGES)})>$")
        for id in list(self.nodes):
            for values in self.nodes[id].values():
                values[:] = (derived.sub(f"^^{TERMS['xsd:integer']}", value) for value in values)
            name = "".join(map(compact, self.values(id, "sh:datatype"))).removeprefix("xsd:")
            if name in _INTEGER_RANGES:
                limits = zip(("sh:minInclusive", "sh:maxInclusive"), _INTEGER_RANGES[name], strict=True)
                self.nodes[f"_:{name}Range"] = {
                    TERMS[one]: [integer(limit)] for one, limit in limits if limit is not None
                }
                self.nodes[id][TERMS["sh:datatype"]] = [TERMS["xsd:integer"]]
                self.nodes[id].setdefault(TERMS["sh:node"], []).append(f"_:{name}Range")
                note = f"xsd:{name} was checked as xsd:integer within its range, since the store keeps it so."
                if note not in self.notes:
                    self.notes.append(note)

    def _objects(self, name: str) -> list[str]:
        return [value for id in self.nodes for value in self.values(id, name)]

    def _classes_of_classes(self) -> set[str]:
        """rdfs:Class, owl:Class and their subclasses in this graph."""
        kinds = {TERMS["rdfs:Class"], TERMS["owl:Class"]}
        while True:
            subclasses = {id for id in self.nodes if kinds.intersection(self.values(id, "rdfs:subClassOf"))}
            if subclasses <= kinds:
                return kinds
            kinds |= subclasses


def quads_of(nodes: Nodes) -> list[Any]:
    """Parse nodes in N-Triples syntax into pyoxigraph's quads."""
    return list(parse("".join(lines(nodes)), RdfFormat.N_TRIPLES))
