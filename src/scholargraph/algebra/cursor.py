"""The parser's place in a query, and the terms that it reads there."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Variable, parse

from scholargraph.algebra.scope import fresh_variables
from scholargraph.algebra.tokens import Token, tokens
from scholargraph.algebra.tree import Constant, Dataset, Term
from scholargraph.rdf.namespaces import named

_END = Token("symbol", "", 0)
_PLAIN_STRING = re.compile(r'"[^"\\\ud800-\udfff]*"')
_ABSOLUTE = re.compile(r"<[A-Za-z][A-Za-z0-9+.-]*:[^\\]*>")


class Unreadable(Exception):
    """The parser cannot read a query. That does not make it invalid, which only Oxigraph can say."""


@contextmanager
def failing_as_unreadable() -> Iterator[None]:
    """Raise Unreadable for deep nesting, or for a term that Oxigraph rejects, while a text is parsed."""
    try:
        yield
    except RecursionError:
        raise Unreadable("it is nested too deeply for the parser") from None
    except (SyntaxError, ValueError) as error:
        raise Unreadable(f"the parser cannot read one of its terms ({error})") from None


class Cursor:
    """The tokens that are left of a query, with the prefixes and the base that are in force."""

    def __init__(self, query: str, prefixes: Mapping[str, str], base_iri: str | None) -> None:
        self.prefixes, self.base_iri = dict(prefixes), base_iri
        self.hidden: set[Variable] = set()
        """The variables that the parser has made up, which a star does not select."""
        self.taken = _END
        """The token that was taken last."""
        self._fresh = fresh_variables(query, "node")
        self._left = [_END, *reversed([token for token in tokens(query) if token.kind != "comment"])]

    @property
    def token(self) -> Token:
        """The next token, which has not been taken yet."""
        return self._left[-1]

    def is_at(self, *texts: str) -> bool:
        """Say whether one of these symbols or keywords is next. The end of the query is the empty text."""
        kind, text, _ = self._left[-1]
        return (text.upper() if kind == "word" and text != "a" else text) in texts

    def take(self) -> str:
        """Move past the next token, and return its text."""
        if self.token is _END:
            raise self.unexpected()
        self.taken = self._left.pop()
        return self.taken.text

    def skip(self, text: str) -> bool:
        """Take this symbol or keyword if it is next, and say whether it was."""
        if not self.is_at(text):
            return False
        self.take()
        return True

    def expect(self, text: str) -> None:
        if not self.skip(text):
            raise self.unexpected()

    def take_sign(self) -> str:
        """Take only the sign of the next number, as in `?a -1`, where the sign is an operator."""
        kind, text, start = self._left.pop()
        self._left.append(Token(kind, text[1:], start + 1))
        return text[0]

    def unexpected(self) -> Unreadable:
        """Make the error which says that the next token cannot be read."""
        return Unreadable(f"the parser cannot read {self.token.text[:40] or 'its end'!r}")

    def fresh_variable(self) -> Variable:
        """Make a hidden variable, such as one that stands for a blank node."""
        variable = next(self._fresh)
        self.hidden.add(variable)
        return variable

    def in_template(self, term: Term) -> Term | BlankNode:
        """Turn a variable that stands for a blank node back into one."""
        return BlankNode(term.value) if term in self.hidden else term

    def read_prologue(self) -> None:
        """Read any BASE and PREFIX declarations, and put them in force."""
        while self.is_at("BASE", "PREFIX"):
            if self.skip("BASE"):
                self.base_iri = self.iri().value
                continue
            self.take()
            prefix, colon, local = self.take().partition(":")
            if local or not colon:
                raise self.unexpected()
            self.prefixes[prefix] = self.iri().value

    def read_dataset(self, keyword: str) -> Dataset | None:
        """Read any graphs that are named after this keyword, which is FROM or USING."""
        default: list[NamedNode] = []
        named: list[NamedNode] = []
        while self.skip(keyword):
            graphs = named if self.skip("NAMED") else default
            graphs.append(self.iri())
        return Dataset(tuple(default), tuple(named)) if default or named else None

    def is_at_iri(self) -> bool:
        return self.token.kind in ("iri", "name") and not self.token.text.startswith("_:")

    def variable(self) -> Variable:
        if self.token.kind != "variable":
            raise self.unexpected()
        return Variable(self.take()[1:])

    def variable_or_iri(self) -> Variable | NamedNode:
        return self.variable() if self.token.kind == "variable" else self.iri()

    def iri(self) -> NamedNode:
        """Read an IRI in angle brackets or a prefixed name, and return it in full."""
        kind, text, _ = self.token
        prefix, _, local = text.partition(":")
        if kind == "name" and prefix in self.prefixes:
            self.take()
            return NamedNode(self.prefixes[prefix] + local.replace("\\", ""))
        if kind != "iri":
            raise self.unexpected()
        self.take()
        return NamedNode(text[1:-1] if _ABSOLUTE.fullmatch(text) else self._as_turtle(text))

    def string(self) -> str:
        if self.token.kind != "string":
            raise self.unexpected()
        written = self.take()
        return written[1:-1] if _PLAIN_STRING.fullmatch(written) else self._as_turtle(written)

    def constant(self) -> Constant:
        """Read a literal or an IRI."""
        kind, text, _ = self.token
        if kind == "number":
            return Literal(self.take(), datatype=_datatype_of_number(text))
        if text in ("true", "false"):
            return Literal(self.take() == "true")
        if kind != "string":
            return self.iri()
        value = self.string()
        if self.token.kind == "language":
            return Literal(value, language=self.take()[1:])
        return Literal(value, datatype=self.iri()) if self.skip("^^") else Literal(value)

    def _as_turtle(self, written: str) -> str:
        """Decode a string or resolve an IRI, which SPARQL does as Turtle does."""
        [triple] = parse(f"<a:> <a:> {written} .", RdfFormat.TURTLE, base_iri=self.base_iri)
        assert isinstance(triple.object, NamedNode | Literal)
        return triple.object.value


def _datatype_of_number(text: str) -> NamedNode:
    if "e" in text.lower():
        return named("xsd:double")
    return named("xsd:decimal" if "." in text else "xsd:integer")
