"""Reading a SPARQL 1.1 Update into its operations.

A WHERE clause stays as text, for the query engines. No part is ever given to Oxigraph to run as an update.
Like the parser of queries it accepts too much, so Oxigraph must judge the text first.
"""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias

from pyoxigraph import BlankNode, DefaultGraph, NamedNode, Variable

from scholargraph.algebra.cursor import Cursor, failing_as_unreadable
from scholargraph.algebra.tree import Dataset, Term, Triple
from scholargraph.algebra.triple_parser import TripleParser

GraphName: TypeAlias = NamedNode | DefaultGraph
TemplateQuad: TypeAlias = tuple[
    Term | BlankNode, NamedNode | Variable, Term | BlankNode, GraphName | Variable
]
Template: TypeAlias = tuple[TemplateQuad, ...]


class Data(NamedTuple):
    """INSERT DATA or DELETE DATA."""

    is_deletion: bool
    quads: Template


class Modify(NamedTuple):
    """DELETE and INSERT with a WHERE clause."""

    deleted: Template
    inserted: Template
    query: str
    """A SELECT of the clause's solutions, to which a LIMIT may be added."""
    using: Dataset | None = None
    within: NamedNode | None = None
    """The graph that WITH names."""


class Clear(NamedTuple):
    """CLEAR or DROP, which are alike since an empty graph is not kept."""

    target: GraphName | Literal["NAMED", "ALL"]


class Transfer(NamedTuple):
    """ADD, COPY or MOVE, as its `keyword` says."""

    keyword: str
    source: GraphName
    target: GraphName
    is_silent: bool


class Create(NamedTuple):
    graph: NamedNode
    is_silent: bool


class Load(NamedTuple):
    """LOAD, whose address is not kept since nothing is ever fetched."""

    is_silent: bool


Operation: TypeAlias = Data | Modify | Clear | Transfer | Create | Load


def parse_update(text: str, prefixes: Mapping[str, str], base_iri: str) -> list[Operation]:
    """Read an update, with these prefixes already declared. Raises Unreadable."""
    with failing_as_unreadable():
        return list(_Parser(text, Cursor(text, prefixes, base_iri)).operations())


class _Parser:
    def __init__(self, text: str, cursor: Cursor) -> None:
        self._text, self._cursor = text, cursor

    def operations(self) -> Iterator[Operation]:
        cursor = self._cursor
        cursor.read_prologue()
        while not cursor.is_at(""):
            yield self._operation()
            if not cursor.is_at(""):
                cursor.expect(";")
            cursor.read_prologue()

    def _operation(self) -> Operation:
        cursor = self._cursor
        if cursor.is_at("INSERT", "DELETE", "WITH"):
            return self._change()
        keyword = cursor.take().upper()
        is_silent = cursor.skip("SILENT")
        if keyword == "LOAD":
            while not cursor.is_at(";", ""):
                cursor.take()
            return Load(is_silent)
        if keyword == "CREATE":
            cursor.expect("GRAPH")
            return Create(cursor.iri(), is_silent)
        if keyword in ("CLEAR", "DROP"):
            if cursor.skip("ALL"):
                return Clear("ALL")
            return Clear("NAMED" if cursor.skip("NAMED") else self._graph())
        source = self._graph()
        cursor.expect("TO")
        return Transfer(keyword, source, self._graph(), is_silent)

    def _graph(self) -> GraphName:
        if self._cursor.skip("DEFAULT"):
            return DefaultGraph()
        self._cursor.skip("GRAPH")
        return self._cursor.iri()

    def _change(self) -> Data | Modify:
        cursor = self._cursor
        within = cursor.iri() if cursor.skip("WITH") else None
        graph = within or DefaultGraph()
        is_deletion = cursor.take().upper() == "DELETE"
        if cursor.skip("DATA"):
            return Data(is_deletion, self._template(graph))
        if cursor.skip("WHERE"):
            start = cursor.token.start
            template = self._template(graph)
            return Modify(template, (), self._select(self._text[start : cursor.taken.end]))
        deleted = self._template(graph) if is_deletion else ()
        inserted = self._template(graph) if not is_deletion or cursor.skip("INSERT") else ()
        using = cursor.read_dataset("USING")
        cursor.expect("WHERE")
        return Modify(deleted, inserted, self._select(self._block()), using, within)

    def _select(self, clause: str) -> str:
        """Write a SELECT of a WHERE clause's solutions, with the declarations that it needs."""
        cursor = self._cursor
        prefixes = (
            f"PREFIX {name}: <{iri}> " for name, iri in cursor.prefixes.items() if f"{name}:" in clause
        )
        return f"BASE <{cursor.base_iri}> {''.join(prefixes)}SELECT * {clause}"

    def _block(self) -> str:
        """Take everything up to the matching brace, and return its text."""
        cursor = self._cursor
        start = cursor.token.start
        cursor.expect("{")
        depth = 1
        while depth:
            text = cursor.take()
            if text == "{":
                depth += 1
            elif text == "}":
                depth -= 1
        return self._text[start : cursor.taken.end]

    def _template(self, graph: GraphName) -> Template:
        return tuple(self._quads(TripleParser(self._cursor), graph))

    def _quads(self, triples: TripleParser, graph: GraphName | Variable) -> Iterator[TemplateQuad]:
        cursor = self._cursor
        cursor.expect("{")
        while not cursor.skip("}"):
            if cursor.skip("GRAPH"):
                yield from self._quads(triples, cursor.variable_or_iri())
            elif not cursor.skip("."):
                for s, p, o in (one for one in triples.same_subject() if isinstance(one, Triple)):
                    yield cursor.in_template(s), p, cursor.in_template(o), graph
