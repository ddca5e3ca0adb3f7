"""The asserted and the inferred triples as tables of DuckDB's, which the rules read and add to.

A triple is a row of `s`, `p`, `n` and `t`. An object that is a node has its id in `n`, and an empty `t`.
A literal has 0 in `n`, and in `t` the two digits of its kind followed by its text.
"""

import json
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection
from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Variable, parse

from scholargraph.columns.change_log import as_stored
from scholargraph.columns.kinds import DATATYPES, DECIMAL_PLACES, NUMBERED, Kind, classify
from scholargraph.columns.lines import write_lines, written_node
from scholargraph.columns.nodes import BLANK, DEFAULT_GRAPH_ID, dictionary
from scholargraph.columns.statistics import DEFAULT_GRAPH, Statistics
from scholargraph.columns.tables import current_rows
from scholargraph.rdf.namespaces import INFERRED, WORKING
from scholargraph.reasoning.rules import (
    HAS_ALIAS,
    SAME_AS,
    STATED_SAME,
    TYPE,
    Atom,
    Relation,
    Rule,
    Term,
    is_hidden,
)

_FIRST_NEW_ID = 1 << 50
_TRIPLE_TERM = 99  # in place of a kind
_NO_ROWS = "SELECT 0::BIGINT AS s, 0::BIGINT AS p, 0::BIGINT AS n, '' AS t LIMIT 0"


class Tables:
    """The default graph of some attached columns, and the table `inferred`, which starts with the facts.

    Each inferred row has the `step` that added it, counting from 1.
    """

    def __init__(
        self, connection: DuckDBPyConnection, statistics: Statistics, facts: list[Atom], rules: list[Rule]
    ) -> None:
        self._connection, self._statistics = connection, statistics
        self._parts = [part for part in statistics.parts if part.graph == DEFAULT_GRAPH]
        self.step = self.size = 0
        named = (terms for rule in rules for terms in (rule.head or (), *rule.body, rule.but))
        self._terms = self._number({TYPE, *(term for terms in (*facts, *named) for term in terms)})
        connection.execute(
            f"""CREATE TEMP TABLE inferred AS SELECT *, 0::INTEGER AS step FROM ({_NO_ROWS});
            CREATE TEMP TABLE alias_links AS {_NO_ROWS}"""
        )
        self._grown: dict[tuple[int, int], int] = {}
        """The last step that added to each predicate's id, with the class's id if it is rdf:type."""
        self._classes = {id for (id,) in self.fetch(f"SELECT DISTINCT n FROM {self.asserted((TYPE, None))}")}
        self.load(
            "facts", ("s", "p", "n", "t"), [(self.id(s), self.id(p), *self._terms[o]) for s, p, o in facts]
        )
        self.add("SELECT DISTINCT s::BIGINT AS s, p::BIGINT AS p, n::BIGINT AS n, t FROM facts", None)
        connection.execute(
            f"""INSERT INTO alias_links
            SELECT s, {self.id(HAS_ALIAS)}, n, t FROM {self.asserted((SAME_AS, None))}
            ANTI JOIN (FROM inferred WHERE p = {self.id(STATED_SAME)}) USING (s, n)
            WHERE t = '' AND s <> n AND n NOT IN (FROM blank_nodes)"""
        )

    def fetch(self, sql: str) -> list[Any]:
        return self._connection.execute(sql).fetchall()

    def load(self, name: str, columns: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> None:
        """Make a temporary table of text columns from Python's rows, replacing any table of that name."""
        selected = ", ".join(f"one[{place}] AS {column}" for place, column in enumerate(columns, 1))
        self._connection.execute(
            f"""CREATE OR REPLACE TEMP TABLE {name} AS
            SELECT {selected} FROM (SELECT unnest($1::JSON::VARCHAR[][]) AS one)""",
            [json.dumps([list(map(str, row)) for row in rows])],
        )

    def id(self, node: Term) -> int:
        return self._terms[node][0]

    def constant(self, term: Term) -> tuple[str, str]:
        """Write SQL for a constant's `n` and `t`."""
        id, text = self._terms[term]
        return f"{id}::BIGINT", f"decode(unhex('{text.encode().hex()}'))" if text else "''"

    def asserted(self, relation: Relation) -> str:
        """Write SQL for a relation's asserted rows."""
        parts, condition = self._parts, f"g = {DEFAULT_GRAPH_ID}"
        if relation:
            predicate, _ = relation
            if predicate == HAS_ALIAS:
                return "alias_links"
            parts = [part for part in parts if part.predicate == predicate.value]
            condition += f" AND p = {self.id(predicate)}"
        reads = []
        for table, object in (("numbered", _NUMBERED_OBJECT), ("written", _WRITTEN_OBJECT)):
            if its_parts := [part for part in parts if (part.kind in NUMBERED) == (table == "numbered")]:
                if all(part.kind == Kind.NODE for part in its_parts):
                    object = "o AS n, '' AS t"
                rows = current_rows(table, condition, is_changed=any(part.is_change for part in its_parts))
                reads.append(f"SELECT s, p, {object} FROM {rows}")
        return f"(FROM ({' UNION ALL '.join(reads) or _NO_ROWS}) WHERE {self._is_of(relation)})"

    def inferred(self, relation: Relation, condition: str = "true") -> str:
        """Write SQL for those of a relation's inferred rows that meet a condition."""
        return f"(SELECT s, p, n, t FROM inferred WHERE {self._is_of(relation)} AND {condition})"

    def rows(self, relation: Relation) -> str:
        """Write SQL for all of a relation's rows."""
        if not self.last_growth(relation):
            return self.asserted(relation)
        return f"(FROM {self.asserted(relation)} UNION ALL FROM {self.inferred(relation)})"

    def last_growth(self, relation: Relation) -> int:
        """Return the last step that added to a relation, or 0 if none has."""
        if relation is None:
            return max(self._grown.values(), default=0)
        return self._grown.get(self._ids_of(relation), 0)

    def has_rows(self, relation: Relation) -> bool:
        """Say whether a relation may have any rows."""
        if relation is None or relation[0] == HAS_ALIAS or self.last_growth(relation):
            return True
        predicate, kind = relation
        return self.id(kind) in self._classes if kind else predicate.value in self._statistics.by_predicate

    def add(self, rows: str, relation: Relation) -> None:
        """Add the rows that an SQL query gives, as one step, except those that are already known.

        The rows must be distinct, and all of `relation` unless that is None.
        """
        self.step += 1
        if relation is None:  # so that the few rows are hashed, and not the graph
            self._connection.execute(f"CREATE OR REPLACE TEMP TABLE concluded AS {rows}")
            if not self.fetch("FROM concluded LIMIT 1"):
                return
            rows, known = "FROM concluded", f"(FROM {self.rows(None)} SEMI JOIN concluded USING (s, p, n, t))"
        else:
            known = self.rows(relation)
        unknown = f"ANTI JOIN {known} AS known USING (s, p, n, t)" if self.has_rows(relation) else ""
        [(added,)] = self.fetch(
            f"INSERT INTO inferred SELECT s, p, n, t, {self.step} FROM ({rows}) {unknown}"
        )
        self.size += added
        if added and relation:
            self._grown[self._ids_of(relation)] = self.step
        elif added:
            kind = f"CASE WHEN p = {self.id(TYPE)} THEN n ELSE 0 END"
            grown = self.fetch(f"SELECT DISTINCT p, {kind} FROM inferred WHERE step = {self.step}")
            self._grown |= dict.fromkeys(grown, self.step)

    def write(self, folder: Path) -> tuple[Path, Path]:
        """Write the inferred rows as N-Quads, and return the files of the inferred and the working graph."""
        aliases = "SELECT n FROM alias_links"
        hidden = ", ".join(str(id) for term, (id, _) in self._terms.items() if is_hidden(term))
        self._connection.execute(
            f"""CREATE TEMP TABLE working AS SELECT rowid AS place FROM inferred
                WHERE s IN ({hidden}) OR p IN ({hidden}) OR n IN ({hidden})
                    OR (p <> {self.id(SAME_AS)} AND (s IN ({aliases}) OR n IN ({aliases})));
            CREATE TEMP TABLE predicates AS FROM nodes WHERE id IN (SELECT p FROM inferred)"""
        )
        subject, predicate = written_node("subject.text"), written_node("predicate.text")
        object = f"CASE WHEN t = '' THEN {written_node('object.text')} ELSE {_written_literal()} END"
        paths = folder / "inferred.nq", folder / "working.nq"
        for graph, join, path in zip((INFERRED, WORKING), ("ANTI", "SEMI"), paths, strict=True):
            lines = f"""SELECT concat_ws(' ', {subject}, {predicate}, {object}, '<{graph}> .')
                FROM (SELECT s, p, n, t FROM inferred {join} JOIN working ON place = inferred.rowid)
                JOIN predicates AS predicate ON predicate.id = p
                JOIN nodes AS subject ON subject.id = s JOIN nodes AS object ON object.id = n"""
            write_lines(self._connection, lines, path, {})
        return paths

    def _ids_of(self, relation: tuple[Term, Term]) -> tuple[int, int]:
        predicate, kind = relation
        return self.id(predicate), self.id(kind) if kind else 0

    def _is_of(self, relation: Relation) -> str:
        """Write the SQL condition that a row belongs to a relation."""
        if relation is None:
            return "true"
        predicate, kind = relation
        of_class = " AND n = {} AND t = {}".format(*self.constant(kind)) if kind else ""
        return f"p = {self.id(predicate)}{of_class}"

    def _number(self, terms: set[Term]) -> dict[Term, tuple[int, str]]:
        """Return each term's `n` and `t`, giving new ids to the nodes that the columns lack.

        It also creates `nodes` and `blank_nodes`, which include those new nodes.
        """
        nodes = {term for term in terms if isinstance(term, NamedNode | BlankNode)}
        texts = {BLANK + one.value if isinstance(one, BlankNode) else one.value: one for one in nodes}
        self.load("wanted", ("text",), ((text,) for text in texts))
        known = dictionary(self._statistics)
        ids = dict(self.fetch(f"SELECT text, id FROM {known} SEMI JOIN wanted USING (text)"))
        new = dict(zip(sorted(texts.keys() - ids.keys()), count(_FIRST_NEW_ID)))
        self.load("new_nodes", ("text", "id"), new.items())
        self._connection.execute(
            f"""CREATE TEMP VIEW nodes AS
                SELECT id, text FROM {known} UNION ALL SELECT id::BIGINT, text FROM new_nodes;
            CREATE TEMP TABLE blank_nodes AS SELECT id FROM nodes WHERE text >= '{BLANK}' AND text < '$'"""
        )
        values = (term for term in terms - nodes if not isinstance(term, Variable))
        of_nodes = {texts[text]: (id, "") for text, id in (ids | new).items()}
        return of_nodes | {value: (0, _text_of(value)) for value in values}


def _text_of(value: Term) -> str:
    """Return the `t` of a literal or a triple term, in the form that the store gives it back."""
    [stored] = parse(as_stored([Quad(TYPE, TYPE, value)]), RdfFormat.N_QUADS)
    if not isinstance(literal := stored.object, Literal):
        return f"{_TRIPLE_TERM}<<( {literal} )>>"
    kind, text = classify(literal)
    if kind is Kind.UNSUPPORTED:
        kind, text = Kind.TAGGED, f"{literal.language}--{literal.direction} {literal.value}"
    return f"{kind:02}{text}"


_NUMBERED_OBJECT = (
    f"CASE WHEN kind = {Kind.NODE} THEN o ELSE 0 END AS n, "
    f"CASE WHEN kind = {Kind.NODE} THEN '' ELSE '{Kind.INTEGER:02}' || o END AS t"
)
# For a triple term, the columns have its whole line; and for a string with a direction, its tag after an @.
_WRITTEN_OBJECT = rf"""0::BIGINT AS n, CASE
    WHEN kind <> {Kind.UNSUPPORTED} THEN lpad(kind::VARCHAR, 2, '0') || o
    WHEN prefix(o, '@') THEN '{Kind.TAGGED:02}' || o[2:]
    ELSE '{_TRIPLE_TERM}' || regexp_extract(o, '^ \S+ \S+ (.*) \.$', 1) END AS t"""


def _written_literal() -> str:
    """Write SQL that turns `t` into N-Triples. Each of JSON's escapes is also one of theirs."""
    mark, marked = "split_part(t[3:], ' ', 1)", "to_json(substr(t, strpos(t, ' ') + 1))::VARCHAR"
    digits = (
        f"lpad(ltrim(t[3:], '-'), greatest(length(ltrim(t[3:], '-')), {DECIMAL_PLACES + 1})::INTEGER, '0')"
    )
    decimal = (
        f"CASE WHEN t[3] = '-' THEN '-' ELSE '' END || {digits}[:-{DECIMAL_PLACES + 1}] "
        f"|| rtrim(rtrim('.' || {digits}[-{DECIMAL_PLACES}:], '0'), '.')"
    )
    forms = {
        kind: f"""'"' || {decimal if kind is Kind.DECIMAL else "t[3:]"} || '"^^<{datatype}>'"""
        for kind, datatype in DATATYPES.items()
    } | {
        Kind.STRING: "to_json(t[3:])::VARCHAR",
        Kind.TAGGED: f"{marked} || '@' || {mark}",
        Kind.OTHER: f"{marked} || '^^<' || {mark} || '>'",
    }
    cases = " ".join(f"WHEN '{kind:02}' THEN {sql}" for kind, sql in forms.items())
    return f"CASE t[:2] {cases} ELSE t[3:] END"
