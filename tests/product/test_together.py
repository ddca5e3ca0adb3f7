"""Every source and every feature at once, under a running server, must end as a rebuild would."""

import gzip
import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice

import httpx
import pytest

from scholargraph.columns.files import CHANGES_FILE

import generate
from support import DOI, ORCIDS, ROR, Server, cites, crossref, datacite, person, pubmed_xml, ror, writable
from world import RECORDS, iri
from world import STAFF as WORLD_STAFF

FJELL = ROR + "02mhbdp94"
STAFF = f"<{ORCIDS[0]}> <urn:x:memberOf> <urn:x:botany> . <urn:x:botany> a <urn:x:Unit> ."
ONTOLOGY = """
@prefix owl: <http://www.w3.org/2002/07/owl#> .
<urn:x:creditedTo> owl:propertyChainAxiom ( <http://purl.org/dc/terms/creator> <urn:x:memberOf> ) .
"""
ANN = person("Ann Moe", ORCIDS[0], affiliation=[{"name": "Dept. of Botany, University of Fjellvik"}])


def test_the_server_follows_each_change_and_ends_as_a_rebuild_would(graph):
    graph.add(*RECORDS, crossref("x", author=[ANN]))
    with Server(graph.path) as server:

        def served(pattern):
            asked = {"query": f"SELECT ?x {{ {pattern} }} ORDER BY ?x", "infer": "true"}
            return server.http.get("sparql", params=asked, headers={"accept": "text/csv"}).text.split()[1:]

        def whole():
            return sorted(
                server.http.get("store?default&infer=true", headers={"accept": "text/plain"}).text.split("\n")
            )

        credited, placed = "?x <urn:x:creditedTo> <urn:x:botany>", f"?x kg:institution <{FJELL}>"
        graph.link()
        graph.reason(graph.file(ONTOLOGY, "ontology.ttl"))
        graph.load(graph.file(STAFF, "staff.ttl"))
        assert (served(credited), served(placed)) == ([DOI + "x"], [])

        graph.add(
            ror("02mhbdp94", "University of Fjellvik"), crossref("y", author=[ANN], reference=cites("x"))
        )
        assert served(credited) == served(placed) == [DOI + "x", DOI + "y"]
        assert served(f"<{DOI}x> cito:isCitedBy ?x") == [DOI + "y"]

        graph.fix(f"same,{iri('Ann')},,{ORCIDS[0]}", "exclude,10.5555/y")
        assert served(credited) == [DOI + name for name in "abepx"]
        assert served(f"<{DOI}x> cito:isCitedBy ?x") == []

        graph.add(crossref("x", 2026, title=["Sphagnum revised"], author=[person("Bo Quenby")]))
        graph.remove("10.5555/p")
        assert (served(credited), served(placed)) == ([DOI + name for name in "abe"], [])
        assert served('?x a kg:Publication FILTER(kg:matches(?x, "sphagnum revised"))') == [DOI + "x"]

        before = whole()
        assert len(before) > graph.status().totals["inferred"] > 100
        graph.assert_equals_rebuild()
        assert server.http.get("health").json()["generation"] == graph.status().generation
        assert whole() == before


SCOPUS = (
    "Authors,Title,Year,Source title,Volume,DOI,Affiliations,Cited by,Document Type,Source,EID\n"
    "Moe A.,Study x,2021,Mires,3,10.5555/x,University of Fjellvik,7,Article,Scopus,2-s2.0-85000000001\n"
    "Moe A.,Carbon storage in northern raised bogs,2020,Mires,3,,,,Article,Scopus,2-s2.0-85000000002\n"
)
WEB_OF_SCIENCE = (
    "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Moe, A\nSO MIRES\nDT Article\n"
    "TI Carbon storage in northern raised bogs\nPY 2020\nVL 3\nUT WOS:000000000000001\nER\n\nEF\n"
)
BIBTEX = "@book{moe, author = {Moe, Ann}, title = {Raised Bogs}, year = 2001}"
EVERY_TRIPLE = "SELECT ?s ?p ?o { ?s ?p ?o }"


@contextmanager
def reading_all_the_while(server):
    """Ask both engines until the block ends. Every answer must be a 200."""
    statuses, done = Counter(), threading.Event()

    def read():
        with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as client:
            while not done.wait(0.3):
                for engine in ("oxigraph", "columns"):
                    statuses[client.get("queries/works-per-year", params={"engine": engine}).status_code] += 1

    with ThreadPoolExecutor(1) as threads:
        reader = threads.submit(read)
        try:
            yield
        finally:
            done.set()
        reader.result()
    assert set(statuses) == {200}


def served_triples(server):
    """Every triple that a query sees with the inferences and the profile. Both engines must give the same."""
    answers = [
        server.ask(
            EVERY_TRIPLE,
            "text/tab-separated-values",
            params={"infer": "true", "profile": "bibo", "engine": engine},
        )
        for engine in ("oxigraph", "columns")
    ]
    assert [one.headers.get("x-query-engine") for one in answers] == ["oxigraph", "columns"], answers[1].text[
        :300
    ]
    by_oxigraph, by_columns = (Counter(one.content.split(b"\n")) for one in answers)
    assert (by_oxigraph - by_columns, by_columns - by_oxigraph) == ({}, {})
    return by_oxigraph


def turn_everything_on(graph, server, more):
    """Change the store in every way, with `more` arriving once everything is on."""

    def served(pattern, **params):
        query = f"SELECT ?x {{ {pattern} }} ORDER BY ?x"
        return server.ask(query, "text/csv", params=params).text.split()[1:]

    graph.link(join="all")
    graph.staff(graph.file(WORLD_STAFF, "staff.csv"), iri("U"))
    graph.reason(graph.file(ONTOLOGY, "ontology.ttl"))
    graph.profile("bibo")
    assert server.write(f"INSERT DATA {{ {STAFF} <urn:x:a> <urn:x:b> 1 }}").status_code == 204
    graph.load(
        more,
        [ror("02mhbdp94", "University of Fjellvik"), datacite("set", related=[("Cites", "x")])],
        graph.file(f"<PubmedArticleSet>{pubmed_xml(99000001, 'x')}</PubmedArticleSet>"),
        graph.file(SCOPUS),
        graph.file(WEB_OF_SCIENCE),
        bibliography := graph.file(BIBTEX),
    )
    graph.fix(f"same,{iri('Ann')},,{ORCIDS[0]}", "set,10.5555/b,year,2019", "exclude,10.5555/d")
    graph.remove(bibliography, "10.5555/p")
    graph.add(crossref("x", 2026, title=["Sphagnum revised"], author=[ANN]))
    assert server.write("DELETE WHERE { <urn:x:a> <urn:x:b> ?any }").status_code == 204

    assert served(f"<{DOI}x> kg:source ?x") == ["crossref", "pubmed", "scopus"]
    assert served(f"<{DOI}x> kg:institution ?x") == [FJELL]
    assert served('?w kg:scopusId "2-s2.0-85000000002" ; kg:wosId ?x') == ["WOS:000000000000001"]
    assert served('?x dcterms:title "Raised Bogs"') == served("<urn:x:a> ?p ?x") == []
    assert served('?x kg:creditedTo/rdfs:label "Soil"') == [DOI + "a", DOI + "b"]
    assert served("?x <urn:x:creditedTo> <urn:x:botany>", infer="true") == [DOI + name for name in "abex"]
    assert served(f"?x bibo:cites <{DOI}x>", profile="bibo") == [DOI + "set"]


def assert_everything_equals_a_rebuild(graph, more):
    with writable(graph.path, "--timeout", 600) as server:
        server.http.timeout = 600
        with reading_all_the_while(server):
            turn_everything_on(graph, server, more)
        assert list(graph.path.glob(f"generations/*/{CHANGES_FILE}")), "the columns should have been updated"
        before = served_triples(server)
        graph.assert_equals_rebuild()
        after = served_triples(server)
        assert (before - after, after - before) == ({}, {})
    assert graph.check().ok


@pytest.mark.slow
def test_everything_at_once_equals_a_rebuild_on_both_engines(graph):
    graph.add(*RECORDS, crossref("x", author=[ANN]), *generate.records(range(110)))
    assert_everything_equals_a_rebuild(graph, list(generate.records(range(100, 104), version=1)))


@pytest.mark.slow
def test_the_same_with_real_records_of_every_source(graph, data):
    def every_hundredth(name):
        with gzip.open(data / "corpus" / f"{name}-works.jsonl.gz") as lines:
            return list(map(json.loads, islice(lines, 0, None, 100)))

    sources = data / "sources"
    graph.add(*RECORDS, crossref("x", author=[ANN]), *every_hundredth("crossref"))
    graph.load(sources / "bibliographies/scopus", sources / "datacite/single")
    later = [sources / "bibliographies/wos", sources / "pubmed/efetch", *every_hundredth("openalex")]
    assert_everything_equals_a_rebuild(graph, later)
