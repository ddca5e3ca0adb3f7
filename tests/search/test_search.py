import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scholargraph import QuerySyntaxError

from support import DOI, ORCIDS, Scratch, Server, crossref, person, run

TITLES = {
    "a": "Spectral element methods",
    "b": "An element of spectral theory",
    "c": "Überblick: Ångström, Łódź and the STRAẞE",
    "d": "高性能计算的新方法",
    "e": "ガラスの東京都市計画",
    "f": "भारत का इतिहास",
    "g": "COVID-19 and C++ NOT near",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with Scratch(tmp_path_factory.mktemp("search") / "store") as graph:
        graph.add(
            *(crossref(name, title=[title]) for name, title in TITLES.items()),
            crossref(
                "h", title=["Bogs"], abstract="We use a spectral element. " + "More words follow. " * 40
            ),
            crossref("i", title=["On bogs and fens"], author=[person("Ilse Varnholt", ORCIDS[0])]),
        )
        yield graph


def found(graph, text):
    return "".join(hit.iri.removeprefix(DOI) for hit in graph.search(text, kind="work"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("element spectral", "abh"),
        ('"spectral element"', "ah"),
        ("“spectral elem”*", "ah"),
        ("spectr", ""),
        ("SPECTR* theory", "b"),
        ("bogs", "hi"),
        ("bogs spectral", "h"),
        ("uberblick angstrom lodz strasse", "c"),
        ("U\u0308BERBLICK", "c"),
        ("计算", "d"),
        ("算计", ""),
        ("東京 ｶﾞﾗｽ", "e"),
        ("カラス", ""),
        ("भारत", "f"),
        ("भरत", ""),
        ("covid-19 NOT (near", "g"),
        ("10.5555/B", "b"),
        ("", ""),
    ],
)
def test_what_is_found_best_first(library, text, expected):
    assert found(library, text) == expected


def test_an_identified_person_comes_before_namesakes(library):
    assert library.search("varnholt")[0][:3] == (ORCIDS[0], "Ilse Varnholt", "person")


@settings(max_examples=200)
@given(st.text(st.characters(codec=None) | st.sampled_from("\"*^:()-+{}' \x00\u0301")))
@pytest.mark.slow
def test_any_text_is_a_search(library, text):
    assert found(library, text + " absent") == ""


def test_sparql_and_the_command_find_the_same(library):
    pattern = '?x a kg:Publication FILTER(kg:matches(?x, "spectral element"))'
    assert library.values(pattern) == [DOI + name for name in "abh"]
    printed = run("search", "-spectral", "methods", "--store", library.path).stdout
    assert printed.splitlines()[1].startswith(f"{DOI}a,Spectral element methods,work,")
    with pytest.raises(QuerySyntaxError, match="takes a thing and a text"):
        library.query("SELECT * { ?x a kg:Publication FILTER(kg:matches(?x)) }")


def test_the_index_follows_each_change_as_a_rebuild_would(graph):
    def state():
        return [graph.search(word) for word in ("peat", "moss", "fen", "varnholt", "study")]

    graph.add(
        crossref("a", title=["Peat"], abstract="Fen"), crossref("b", title=["Peat and moss"]), crossref("c")
    )
    with Server(graph.path) as server:
        graph.add(crossref("a", 2026, title=["Moss"], abstract="Fen"))
        assert [hit["iri"] for hit in server.http.get("search?q=peat&format=json").json()] == [DOI + "b"]
        assert not json.loads(server.ask(f'ASK {{ FILTER(kg:matches(<{DOI}a>, "peat")) }}').text)["boolean"]
    graph.remove("10.5555/b")
    graph.load(graph.file('<urn:bog> <http://www.w3.org/2000/01/rdf-schema#label> "Peat bog"@en .'))
    assert [(hit.iri, hit.kind) for hit in graph.search("peat")] == [("urn:bog", "other")]
    before = state()
    graph.rebuild()
    assert state() == before
    graph.load(omit="abstracts")
    assert graph.search("fen") == []


def test_a_damaged_index_is_made_again(graph):
    graph.add(crossref("a"))
    (index,) = graph.path.glob("generations/*/search.sqlite")
    index.write_bytes(b"x" * index.stat().st_size)
    assert graph.values('?x kg:year ?y FILTER(kg:matches(?x, "study"))') == [DOI + "a"]
