"""The planner on a graph in which averages mislead: one institution and one paper dwarf the others."""

import json

import pytest
from both_engines import Engines
from pyoxigraph import RdfFormat, parse

from scholargraph.sparql.messages import Request
from scholargraph.sparql.plans import Planner
from scholargraph.sparql.unknown_terms import UnknownTerms

PREFIX = "PREFIX : <urn:x:> "
AUTHORS = """SELECT ?author (COUNT(*) AS ?n) {{
    {{ SELECT DISTINCT ?work {{ ?work :at/:in* {} }} }} ?work :by ?author . ?author :name ?name
}} GROUP BY ?author"""


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    lines = [":lab :in :small .", *(f":unit{n} :in :large ." for n in range(150))]
    for n in range(6000):
        place = ":lab" if n < 5 else ":cern" if n < 10 else f":unit{n % 150}"
        lines.append(f':w{n} :at {place} ; :by :a{n} . :a{n} :name "{n}" .')
    lines += [f":w7 :by :a{n} ." for n in range(6000)]
    lines += [f":a{n} :sees :w{7 if n == 2 else 9} ." for n in range(100)]
    quads = list(parse(PREFIX + "\n".join(lines), RdfFormat.TURTLE))
    with Engines(tmp_path_factory.mktemp("skewed"), quads) as engines:
        yield engines


def plan(engines, query, engine="auto"):
    reply = engines.ask(PREFIX + query, engine, explain=True)
    return reply.engine, json.loads(reply.body)[1]


@pytest.mark.parametrize(
    ("institution", "engine", "authors"),
    [(":small", "oxigraph", 5), (":large", "columns", 5990), (":cern", "columns", 6000)],
)
def test_the_engine_suits_what_a_constant_really_leads_to(engines, institution, engine, authors):
    assert plan(engines, AUTHORS.format(institution))[0] == engine
    assert len(engines.ask(PREFIX + AUTHORS.format(institution), "auto")[1]) == authors


@pytest.mark.parametrize("order", ["", "ORDER BY ?place"])
def test_pages_come_from_one_engine_whatever_was_asked_before(engines, order):
    pattern = "<urn:x:{}> :sees ?work . ?work :by ?author ; :at ?place"
    query = PREFIX + "SELECT ?author {{ " + pattern + " }} {} LIMIT 2000 OFFSET {}"
    engines.ask(query.format("a1", order, 0), "auto")
    pages = [engines.ask(query.format("a2", order, start), "auto")[1] for start in (0, 2000, 4000)]
    assert len({row for page in pages for row in page}) == 6000


@pytest.mark.parametrize("is_descending", [False, True])
def test_sorting_by_copied_texts_keeps_the_order_of_terms(tmp_path, is_descending):
    members = ", ".join(f"<urn:x:member-{n * 7 % 300:03}>" for n in range(300))
    graph = f'{PREFIX} :list :has {members}, [], "b", " a", "~~", <<( :a :b :c )>> .'
    query = f"SELECT ?x {{ :list :has ?x }} ORDER BY {'DESC' if is_descending else 'ASC'}(?x)"
    with Engines(tmp_path, list(parse(graph, RdfFormat.TURTLE))) as engines:
        engine, text = plan(engines, query)
        found = [str(term) for (term,) in engines.ask(PREFIX + query, "auto")[1]]
    assert (engine, "CONCAT" in text) == ("oxigraph", True)
    blank, *others, triple = found[::-1] if is_descending else found
    assert (blank[:2], triple.strip("<( ")[:7]) == ("_:", "urn:x:a")
    assert others == [*(f"<urn:x:member-{n:03}>" for n in range(300)), '" a"', '"b"', '"~~"']


def test_the_columns_do_not_search_the_graph_for_a_listed_node_that_is_in_it(engines):
    query = "SELECT ?unit {{ VALUES ?top {{ {} }} ?unit :in* ?top }}"
    assert "base.written" not in plan(engines, query.format(":small"), "columns")[1]
    for listed, rows in ((":small", 2), (":small :absent", 2), (":at", 0)):
        assert len(engines.ask(PREFIX + query.format(listed), "columns")[1]) == rows


@pytest.mark.parametrize(
    ("query", "engine"),
    [
        ("ASK { ?w :by ?a . ?a :name ?n }", "oxigraph"),
        ("ASK { ?w :by ?a . ?a :by ?w }", "columns"),
        ("ASK { ?w :by ?a . ?a :name ?n FILTER(STRLEN(?n) > 9) }", "columns"),
        ("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o . ?o ?q ?r } }", "columns"),
    ],
)
def test_a_search_that_may_find_nothing_counts_as_reading_everything(engines, query, engine):
    assert plan(engines, query)[0] == engine


def test_many_mixed_terms_are_sorted_on_the_columns_each_kind_in_its_own_order(tmp_path):
    values = [*range(12_000, 0, -1), *(f'"{n}"' for n in range(9000))]
    quads = list(parse(f"{PREFIX} :s :p {', '.join(map(str, values))} .", RdfFormat.TURTLE))
    with Engines(tmp_path, quads) as engines:
        _, rows = engines.ask("SELECT ?o { ?s ?p ?o } ORDER BY ?s ?p ?o", "columns")
    assert [term.value for (term,) in rows] == [*sorted(map(str, range(9000))), *map(str, range(1, 12_001))]


@pytest.mark.parametrize(
    ("pattern", "is_brief"),
    [
        (":w1 ?p ?o", True),
        (":w1 :at ?place ; :by ?author", True),
        (":w1 :by ?a, ?b", False),
        (":w1 ?p ?a ; ?q ?b", False),
    ],
)
def test_look_ups_that_could_multiply_are_streamed(engines, pattern, is_brief):
    """Their plan also serves for :w7, which has 6,000 authors."""
    query = PREFIX + f"SELECT * {{ {pattern} }}"
    planner = Planner(engines.store, engines.folder, UnknownTerms(engines.store, engines.folder))
    found = planner.plan(Request(("", ""), query, "tsv", "nt"), query, None, lambda *_: None)
    assert found.is_brief == is_brief
