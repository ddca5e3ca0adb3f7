"""A plan is reused for a query with other constants only where that gives the query's own answer."""

import pytest
from both_engines import Engines, comparable
from pyoxigraph import RdfFormat, parse

from scholargraph.sparql.plans import Planner

GRAPH = """PREFIX : <urn:x:>
    :a :volume "1" ; :year 1 ; :name "a", "a"@en ; :cites :b .  :ab :cites :a .
    :b :volume "2" ; :year 1 ; :name "b", "a"@en ; :cites :a .  :bb :cites :b .
    :c :gap " " ; :volume "2" ; :year 2 ; :name "b", "b"@en ."""


@pytest.fixture
def engines(tmp_path):
    with Engines(tmp_path, list(parse(GRAPH, RdfFormat.TURTLE))) as engines:
        yield engines


@pytest.mark.parametrize(
    ("query", "first", "second", "plans"),
    [
        ("SELECT * { @ :year ?y ; :name ?n }", "<urn:x:a>", "<urn:x:c>", 1),
        ("SELECT * { VALUES ?s { @ } ?s :year ?y ; :name ?n }", "<urn:x:a>", "<urn:x:c>", 1),
        ("SELECT * { @ :cites* ?o . ?o :name ?n }", "<urn:x:a>", "<urn:x:c>", 1),
        ("SELECT * { ?s :volume @ ; :name ?n }", '"1"', '"2"', 1),
        ("SELECT * { ?s :volume @ ; :year 1 }", '"1"', '"2"', 2),
        ("SELECT * { ?s :name @, 'a'@en }", '"a"', '"b"', 2),
        (
            "SELECT * {{SELECT (STRLEN(GROUP_CONCAT(?v; SEPARATOR=@)) AS ?c) {?s :gap ' '; :name ?v}}}",
            '" "',
            '"--"',
            2,
        ),
        ("SELECT * { @ :name ?n . :a :cites ?o }", "<urn:x:a>", "<urn:x:b>", 2),
        ("PREFIX w: @ SELECT * { w: :name ?n . w:b :cites ?o }", "<urn:x:a>", "<urn:x:b>", 2),
        (
            "SELECT * { :a :name ?n ; :cites ?o FILTER(IF('x' = 'x', true, ?o = @)) }",
            "<urn:x:a>",
            "<urn:x:b>",
            2,
        ),
    ],
)
def test_the_second_query_gets_its_own_answer(engines, monkeypatch, query, first, second, plans):
    texts = ["PREFIX : <urn:x:> " + query.replace("@", constant, 1) for constant in (first, second)]
    expected = [comparable(engines.ask(text, "oxigraph")) for text in texts]
    planned, plan = [], Planner.plan
    monkeypatch.setattr(Planner, "plan", lambda *arguments: planned.append(1) or plan(*arguments))
    assert [comparable(engines.ask(text, "auto")) for text in texts] == expected
    assert all(rows for _, rows in expected)
    assert len(planned) == plans
