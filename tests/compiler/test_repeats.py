"""What is compiled once and used again: a sub-select within a query, and a statement between queries."""

import json

import pytest
from both_engines import Engines, comparable
from pyoxigraph import RdfFormat, parse

from scholargraph.sparql import column_engine

PREFIX = "PREFIX : <urn:x:> "
GRAPH = """:a :at :x, :y ; :year 1 . :b :at :x ; :year 2 . :c :at :z ; :year 3 . :d :year 4 . :e :year 5 .
    :x :in :top . :y :in :top . :z :in :z . GRAPH :g { :c :at :x . :x :in :top }"""
WORKS = "{ SELECT DISTINCT ?w { ?w :at/:in :top } }"


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    with Engines(tmp_path_factory.mktemp("repeats"), list(parse(PREFIX + GRAPH, RdfFormat.TRIG))) as engines:
        yield engines


@pytest.mark.parametrize(
    ("second", "is_shared"),
    [
        (WORKS, True),
        ("{ SELECT DISTINCT ?w { ?w :at ?unit . ?unit :in :top } }", True),
        ("{ SELECT DISTINCT ?w { ?w :at ?w . ?w :in :top } }", False),
        ("{ SELECT DISTINCT ?w { ?w :at ?unit . ?other :in :top } }", False),
        ("{ SELECT DISTINCT ?w { { ?w :at ?unit } UNION { ?unit :in :top } } }", False),
        (WORKS.replace(":top", ":z"), False),
        (WORKS.replace("?w", "?v"), False),
        (WORKS.replace("DISTINCT", ""), False),
        (f"GRAPH :g {WORKS}", False),
    ],
)
def test_a_sub_select_is_shared_only_with_one_that_means_the_same(engines, second, is_shared):
    query = PREFIX + f"SELECT * {{ {{ {WORKS} ?w :year ?y }} UNION {{ {second} }} }}"
    assert comparable(engines.ask(query, "columns")) == comparable(engines.ask(query, "oxigraph"))
    sql = json.loads(engines.ask(query, "columns", explain=True).body)[1]
    assert sql.count("FROM base.numbered") == (3 if is_shared else 5)


def test_a_shared_sub_select_can_be_joined_with_itself(engines):
    counted = "{ SELECT (COUNT(*) AS ?n) { ?w :at ?unit } }"
    [(n,)] = engines.ask(PREFIX + f"SELECT ?n {{ {counted} {counted} }}", "columns")[1]
    assert n.value == "4"


def test_random_sub_selects_are_not_shared(engines):
    drawn = "{ SELECT DISTINCT (RAND() AS ?r) { :a :year ?y } }"
    assert len(set(engines.ask(PREFIX + f"SELECT ?r {{ {drawn} UNION {drawn} }}", "columns")[1])) == 2


@pytest.mark.parametrize(("value", "compiled", "answers"), [("1", 1, 1), ("RAND()", 1, 2), ("NOW()", 2, 2)])
def test_a_repeated_query_is_compiled_again_only_for_the_time(engines, monkeypatch, value, compiled, answers):
    calls, compile_query = [], column_engine.compile_query
    monkeypatch.setattr(
        column_engine, "compile_query", lambda *given: calls.append(1) or compile_query(*given)
    )
    query = PREFIX + f"SELECT ({value} AS ?v) {{ :a :year ?y }}"
    found = {engines.ask(query, "columns")[1][0] for _ in range(2)}
    assert (len(calls), len(found)) == (compiled, answers)


def test_a_kept_statement_serves_only_its_own_dataset(engines):
    query = PREFIX + "SELECT ?w { ?w :at :x }"
    for graphs, works in ((None, 2), (("urn:x:g",), 1), (None, 2)):
        assert len(engines.ask(query, "columns", default_graphs=graphs)[1]) == works
