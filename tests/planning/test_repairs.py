"""The answers that Oxigraph loses in silence, and the hints for a query that is probably mistaken."""

import pytest
from both_engines import Engines
from pyoxigraph import RdfFormat, parse

from scholargraph import QuerySyntaxError

from support import CASES, run

RIGHT = {
    "38-decimal-arithmetic": [[(167, 0)]],
    "39-group-concat-values": [[("2019;2021",)], [("2021;2019",)]],
    "40-zero-length-path": [[("https://doi.org/10.5555/absent",)]],
    "41-group-concat-language": [[("",)]],
}


@pytest.mark.parametrize("name", RIGHT)
def test_the_reported_cases_are_right_unless_raw_oxigraph_is_asked_for(examples, name):
    def rows(engine):
        return [tuple(row.values()) for row in examples.query(CASES / f"{name}.rq", engine=engine)]

    assert [rows(engine) in RIGHT[name] for engine in ("auto", "columns", "oxigraph")] == [True, True, False]


def test_a_term_that_occurs_nowhere_gets_a_note_with_the_nearest(examples, server):
    query = "SELECT * { ?w kg:yaer ?y ; a kg:Publication OPTIONAL { ?w kg:retracted ?r } }"
    note = "kg:yaer occurs nowhere in the graph. The nearest term is kg:year."
    assert examples.query(query).notes == (note,)
    assert run("query", query, "--store", examples.path).stderr == f"Note: {note}\n"
    assert server.ask(query).headers["x-query-note"] == note
    assert note in server.http.get("editor", params={"query": query}).text


def test_no_named_query_has_such_a_term(examples):
    plain = [one for one in examples.queries() if not any(p.is_required for p in one.parameters.values())]
    notes = [note for one in plain for note in examples.query(one.name).notes]
    assert [note for note in notes if not note.startswith("The roll-up is partial")] == []


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?year ?title (COUNT(*) AS ?n) { ?w kg:year ?year ; dcterms:title ?title } GROUP BY ?year",
        "ASK { SELECT (COUNT(*) AS ?n) (STR(?title) AS ?text) { ?w dcterms:title ?title } }",
    ],
)
def test_a_variable_that_is_missing_from_group_by_is_named(examples, query):
    with pytest.raises(QuerySyntaxError, match=r"\?title is selected but not grouped"):
        examples.query(query)


@pytest.mark.parametrize("has_columns", [True, False])
@pytest.mark.parametrize(
    ("pattern", "rows"),
    [
        (":a :p?/:absent? ?c", 2),
        ("?_node0_0 :p :b . :a :p?/:absent? ?c", 2),
        ("?a :p ?d { ?a :p ?e FILTER EXISTS { ?a :q ?d } }", 1),
        ("?a :p ?d { ?a :p ?e BIND(EXISTS { ?a :q ?d } AS ?has) } FILTER(?has)", 1),
        ("?a :p ?d FILTER EXISTS { ?a :q ?d }", 0),
        ("?s !:q ?o . ?s :p ?o", 2),
        (":a !:q :b ; :q ?c", 2),
    ],
)
def test_the_rows_do_not_depend_on_how_oxigraph_would_join(tmp_path, pattern, rows, has_columns):
    quads = list(parse("PREFIX : <urn:x:> :a :p :b ; :q :c ; :r :b .", RdfFormat.TURTLE))
    with Engines(tmp_path, quads) as engines:
        query = f"PREFIX : <urn:x:> SELECT * {{ {pattern} }}"
        for engine in ("auto", "columns") if has_columns else ("auto",):
            assert len(engines.ask(query, engine, has_columns=has_columns)[1]) == rows


@pytest.mark.parametrize("engine", ["auto", "columns"])
@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT (IF('all' = 'all', 0, COUNT(*)) AS ?n) { VALUES ?v { 1 2 3 } }", 1),
        ("SELECT (IF('all' = 'all', 0, COUNT(*)) AS ?n) { VALUES ?v { } }", 1),
        ("SELECT (0 AS ?n) { VALUES ?v { 1 2 3 } } HAVING ('a' = 'a' || COUNT(*) > 5)", 1),
        ("SELECT (IF('all' = 'all', 0, COUNT(*)) AS ?n) { VALUES ?v { 1 2 2 } } GROUP BY ?v", 2),
    ],
)
def test_an_aggregate_in_a_branch_that_is_ruled_out_still_groups_the_rows(examples, engine, query, rows):
    assert list(examples.query(query, engine=engine)) == [{"n": 0}] * rows
