"""Results, the rdflib view and the server, as threads and notebooks use them."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import httpx
import pytest
from rdflib import DCTERMS, Literal, URIRef

from support import DOI, crossref

NUMBERS = " ".join(map(str, range(150)))
PAIRS = f"SELECT ?a ?b {{ VALUES ?a {{ {NUMBERS} }} VALUES ?b {{ {NUMBERS} }} }} ORDER BY ?a ?b"
EVERY_PAIR = [(a, b) for a in range(150) for b in range(150)]


def pairs(rows):
    return [(row["a"], row["b"]) for row in rows]


def test_threads_read_one_result(examples):
    result, usual = examples.query(PAIRS), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(pairs, [result] * 4)) == [EVERY_PAIR] * 4
            shares = list(threads.map(pairs, [iter(result)] * 4))
    finally:
        sys.setswitchinterval(usual)
    assert sorted(pair for share in shares for pair in share) == EVERY_PAIR


HANDED_OVER = """
import sys
from concurrent.futures import ThreadPoolExecutor
from scholargraph import ScholarGraph
graph = ScholarGraph(sys.argv[1])
queries = ("SELECT * { ?s ?p ?o }", "CONSTRUCT WHERE { ?s ?p ?o }")
for whole in (*map(graph.query, queries), graph.to_rdflib()):
    rows, abandoned, kept = iter(whole), [iter(whole)], iter(whole)
    for _ in range(50):
        next(rows), next(abandoned[0]), next(kept)
    with ThreadPoolExecutor(1) as other:
        other.submit(abandoned.clear)
        print(50 + other.submit(lambda: len({repr(row) for row in rows})).result())
"""


def test_an_iterator_can_be_finished_or_dropped_by_another_thread(examples):
    done = subprocess.run([sys.executable, "-c", HANDED_OVER, examples.path], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == ([str(len(examples.lines()))] * 3, "")


@pytest.mark.parametrize(
    ("query", "rows"),
    [("SELECT * {}", [{}]), ("SELECT ?x {}", [{"x": None}]), ("SELECT ('a\\nb' AS ?x) {}", [{"x": "a\nb"}])],
)
def test_rows_that_are_empty_or_have_line_breaks(examples, query, rows):
    assert list(examples.query(query)) == rows


@pytest.mark.parametrize("way", ["stop", "close"])
def test_inside_an_event_loop_the_server_runs_in_the_background(graph, way):
    graph.add(crossref("a"))

    async def cell():
        return graph.serve(port=0, workers=1, access_log=False)

    server = asyncio.run(cell())
    asked = {"params": {"query": "ASK { ?w a kg:Publication }"}, "trust_env": False}
    assert httpx.get(server.url + "sparql", **asked).json()["boolean"]
    server.stop() if way == "stop" else graph.close()
    with pytest.raises(httpx.ConnectError):
        httpx.get(server.url + "sparql", **asked)


def test_rdflib_binds_a_variable_that_is_not_selected(graph):
    graph.add(crossref("a"), crossref("b"))
    view, work = graph.to_rdflib(), {"work": URIRef(DOI + "b")}
    pattern = "{ ?work dcterms:title ?title }"
    assert list(view.query(f"SELECT ?title {pattern}", initBindings=work)) == [(Literal("Study b"),)]
    assert list(view.query(f"SELECT (COUNT(*) AS ?n) {pattern}", initBindings=work)) == [(Literal(1),)]
    found = view.query(f"SELECT ?work {pattern}", initBindings={"title": Literal("Study a")})
    assert list(found) == [(URIRef(DOI + "a"),)]
    assert view.query("ASK {}", initBindings=work).askAnswer
    built = view.query(f"CONSTRUCT WHERE {pattern}", initBindings=work)
    assert list(built) == [(work["work"], DCTERMS.title, Literal("Study b"))]


def test_a_column_of_dates_sorts_whatever_their_precision(graph):
    issued = {"a": [2021, 3, 4], "b": [2020], "c": [2021, 2], "d": [None], "e": [2019, 12, 31]}
    graph.add(*(crossref(name, issued={"date-parts": [parts]}) for name, parts in issued.items()))
    frame = graph.query("SELECT ?day { ?w a kg:Publication OPTIONAL { ?w dcterms:issued ?day } }").to_pandas()
    assert list(frame.sort_values("day")["day"].dropna()) == ["2019-12-31", "2020", "2021-02", "2021-03-04"]
    days = graph.query("SELECT ?day { ?w dcterms:issued ?day FILTER(DATATYPE(?day) = xsd:date) }").to_pandas()
    assert sorted(days["day"]) == [date(2019, 12, 31), date(2021, 3, 4)]
