"""Reading triples and property paths, with their abbreviations."""

from collections import defaultdict

from pyoxigraph import NamedNode, Variable

from scholargraph.algebra.cursor import Cursor
from scholargraph.algebra.paths import spelt_out
from scholargraph.algebra.tree import (
    Alternatives,
    AnyBut,
    Inverse,
    Path,
    PathPattern,
    Repeated,
    Steps,
    Term,
    Triple,
)
from scholargraph.rdf.namespaces import named

_TYPE, _FIRST, _REST, _NIL = map(named, ("rdf:type", "rdf:first", "rdf:rest", "rdf:nil"))


class TripleParser:
    """Reads triples. A blank node's label means one node in everything that the same parser reads."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._blank_nodes: defaultdict[str, Variable] = defaultdict(cursor.fresh_variable)
        self._found: list[Triple | PathPattern] = []

    def same_subject(self) -> list[Triple | PathPattern]:
        """Read a subject with all its predicates and objects, and return the patterns that they make."""
        self._found = []
        subject = self._node()
        if not self._found or self._is_at_verb():
            self._properties(subject)
        return self._found

    def _is_at_verb(self) -> bool:
        cursor = self._cursor
        return cursor.token.kind == "variable" or cursor.is_at_iri() or cursor.is_at("a", "^", "!", "(")

    def _properties(self, subject: Term) -> None:
        """Read a subject's predicates and objects, with their semicolons and commas."""
        cursor = self._cursor
        while True:
            verb = cursor.variable() if cursor.token.kind == "variable" else self._path()
            while True:
                object = self._node()
                self._found += spelt_out(subject, verb, object, cursor.fresh_variable)
                if not cursor.skip(","):
                    break
            if not cursor.is_at(";"):
                return
            while cursor.skip(";"):
                pass
            if not self._is_at_verb():
                return

    def _node(self) -> Term:
        """Read a subject or an object. The triples inside [ ] or ( ) are added to those found."""
        cursor = self._cursor
        if cursor.token.kind == "variable":
            return cursor.variable()
        if cursor.token.text.startswith("_:"):
            if ":" in cursor.token.text[2:]:
                raise cursor.unexpected()
            return self._blank_nodes[cursor.take()]
        if cursor.skip("["):
            node = cursor.fresh_variable()
            if not cursor.is_at("]"):
                self._properties(node)
            cursor.expect("]")
            return node
        return self._list() if cursor.skip("(") else cursor.constant()

    def _list(self) -> Term:
        """Read the rest of an RDF collection, and return its first cell."""
        members = []
        while not self._cursor.skip(")"):
            members.append(self._node())
        rest: Term = _NIL
        for member in reversed(members):
            cell = self._cursor.fresh_variable()
            self._found += [Triple(cell, _FIRST, member), Triple(cell, _REST, rest)]
            rest = cell
        return rest

    def _path(self) -> Path:
        choices = [self._steps()]
        while self._cursor.skip("|"):
            choices.append(self._steps())
        return Alternatives(tuple(choices)) if len(choices) > 1 else choices[0]

    def _steps(self) -> Path:
        steps = [self._step()]
        while self._cursor.skip("/"):
            steps.append(self._step())
        return Steps(tuple(steps)) if len(steps) > 1 else steps[0]

    def _step(self) -> Path:
        cursor = self._cursor
        is_inverse = cursor.skip("^")
        path: Path
        if cursor.skip("("):
            path = self._path()
            cursor.expect(")")
        else:
            path = self._negated() if cursor.skip("!") else self._predicate()
        if cursor.token.kind == "number" and cursor.token.text.startswith("+"):
            # In `:p +1`, the standard reads the plus as the number's sign, and Oxigraph as part of the path.
            raise cursor.unexpected()
        if cursor.is_at("?", "*", "+"):
            path = Repeated(path, cursor.take())
        return Inverse(path) if is_inverse else path

    def _negated(self) -> Path:
        """Read the negated property set that follows an exclamation mark."""
        cursor = self._cursor
        forward: list[NamedNode] = []
        backward: list[NamedNode] = []
        is_list = cursor.skip("(")
        while True:
            predicates = backward if cursor.skip("^") else forward
            predicates.append(self._predicate())
            if not (is_list and cursor.skip("|")):
                break
        if is_list:
            cursor.expect(")")
        ahead, back = AnyBut(tuple(forward)), Inverse(AnyBut(tuple(backward)))
        if forward and backward:
            return Alternatives((ahead, back))
        return ahead if forward else back

    def _predicate(self) -> NamedNode:
        return _TYPE if self._cursor.skip("a") else self._cursor.iri()
