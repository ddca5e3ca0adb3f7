"""The last step of a statement, which writes each solution as a line of terms."""

from collections.abc import Sequence

from pyoxigraph import BlankNode, Variable

from scholargraph.algebra.tree import TemplateTriple, Term
from scholargraph.columns.kinds import DATATYPES, Kind
from scholargraph.columns.nodes import BLANK
from scholargraph.compiler.context import Context
from scholargraph.compiler.functions.lexical_forms import NODES, lexical_form, mark
from scholargraph.compiler.relations import Relation, distinct, restricted, union
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import all_of, first_of
from scholargraph.compiler.values import Value, uncompressed

_FREE_TEXT = (Kind.STRING, Kind.TAGGED, Kind.OTHER)


def lines_of(context: Context, relation: Relation, variables: Sequence[Variable], end: str = "") -> str:
    """Write a SELECT whose column `line` has each row's terms as in N-Triples, with tabs between them."""
    rows = Rows(context, relation)
    ids = [value.sql[Kind.NODE] for value in relation.values.values() if Kind.NODE in value.sql]
    texts = _node_texts(rows, ids)
    terms = []
    for variable in variables:
        by_kind = relation.value(variable).sql.items()
        written = [_written(rows, kind, texts.get(sql, sql)) for kind, sql in by_kind]
        terms.append(first_of([*written, "''"]))  # an unbound variable is written as nothing
    line = ", chr(9), ".join(terms) or "''"
    return f"SELECT concat({line}, '{end}') AS line, * FROM {rows.relation.table}"


def _node_texts(rows: Rows, ids: list[str]) -> dict[str, str]:
    """Fetch the text for several columns of nodes, with one pass over the dictionary."""
    statement, relation, columns = rows.context.statement, rows.relation, rows.context.columns
    ids = [*dict.fromkeys(ids)]
    if len(ids) < 2 or relation.estimate.rows > columns.statistics.nodes:
        return {id: rows.node_text(id) for id in ids}
    each = f"unnest([{', '.join(ids)}])"
    wanted = f"SELECT {uncompressed(each)} AS id FROM {relation.table}"
    needed = statement.table(f"FROM {columns.dictionary} SEMI JOIN ({wanted}) USING (id)")
    texts, joins = {}, []
    for id in ids:
        texts[id], key = statement.column(), statement.column()
        joins.append(f"LEFT JOIN (SELECT text AS {texts[id]}, id AS {key} FROM {needed}) ON {key} = {id}")
    rows.relation = relation._replace(table=statement.table(f"FROM {relation.table} {' '.join(joins)}"))
    return texts


def _written(rows: Rows, kind: Kind, sql: str) -> str:
    """Write SQL for a term as in N-Triples. For a node, `sql` gives its text and not its id."""
    if kind in NODES:
        return f"CASE WHEN prefix({sql}, '{BLANK}') THEN '_:' || {sql}[2:] ELSE '<' || {sql} || '>' END"
    text = lexical_form(rows, kind, sql)
    # Each of JSON's escapes is also one of N-Triples'.
    quoted = f"to_json({text})::VARCHAR" if kind in _FREE_TEXT else f"chr(34) || {text} || chr(34)"
    if kind is Kind.TAGGED:
        return f"{quoted} || '@' || {mark(sql)}"
    if kind is Kind.OTHER:
        return f"{quoted} || '^^<' || {mark(sql)} || '>'"
    return quoted if kind is Kind.STRING else f"{quoted} || '^^<{DATATYPES[kind]}>'"


def triples_of(context: Context, relation: Relation, template: Sequence[TemplateTriple]) -> str:
    """Write a SELECT of the N-Triples that a template makes, each once."""
    statement, rows = context.statement, Rows(context, relation)
    places = [context.fresh_variable() for _ in range(3)]
    blank_nodes: dict[BlankNode, Value] = {}

    def value_of(term: Term | BlankNode) -> Value:
        if not isinstance(term, BlankNode):
            return rows.value(term) if isinstance(term, Variable) else context.constants.value(term)
        if term not in blank_nodes:
            label = rows.column(f"'{BLANK}b' || replace(uuid()::VARCHAR, '-', '')")
            blank_nodes[term] = Value({Kind.NEW_IRI: label}, True)
        return blank_nodes[term]

    triples = [[rows.shortened(value_of(term)) for term in triple] for triple in template]
    branches = []
    for subject, predicate, object in triples:
        values = dict(zip(places, (subject.only(NODES), predicate.only(NODES), object), strict=True))
        conditions = [value.is_bound for value in values.values()]
        if Kind.NODE in predicate.sql and not predicate.constant:  # a blank node is no predicate
            place = context.columns.place(predicate.sql[Kind.NODE])
            conditions.append(f"coalesce({place} > {context.columns.last_blank_place}, true)")
        branches.append(restricted(statement, rows.relation._replace(values=values), all_of(conditions)))
    return lines_of(context, distinct(statement, union(statement, branches)), places, end=" .")
