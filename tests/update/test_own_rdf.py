"""The user's own RDF beside the records."""

import gzip

import pytest
from rdflib import Graph

from support import DOI, OA, ORCIDS, authorship, crossref, openalex

STAFF = f"""@prefix : <https://library.example/> .
<{OA}A1> :department "Bogs" ; :room [ :number 05 ] ."""
JOIN = "?w dcterms:creator/owl:sameAs? ?p . ?p <https://library.example/department> ?x"


@pytest.mark.parametrize("syntax", ["turtle", "nt", "xml", "json-ld"])
@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))])
def test_each_syntax_is_told_by_its_content(graph, syntax, pack):
    assert graph.load(graph.file(pack(Graph().parse(data=STAFF).serialize(format=syntax)))).problems == []
    assert graph.values("?p ?room [ <https://library.example/number> ?x ]") == [5]


def test_n_quads_keep_their_graphs_and_graph_takes_the_rest(graph):
    graph.load(
        graph.file("<urn:a> <urn:b> <urn:c> <urn:theirs> .\n<urn:a> <urn:b> <urn:d> ."), graph="urn:mine"
    )
    assert graph.rows("SELECT ?g ?o { GRAPH ?g { ?s ?p ?o } } ORDER BY ?o") == [
        ("urn:theirs", "urn:c"),
        ("urn:mine", "urn:d"),
    ]
    assert graph.count("?s ?p ?o") == 0


def test_a_join_outlasts_a_change_of_iri_and_a_rebuild(graph):
    graph.add(openalex(1, authorships=[authorship("Ann Moe", 1)]))
    graph.load(graph.file(STAFF, "staff.ttl"))
    graph.add(openalex(1, year=2026, authorships=[authorship("Ann Moe", 1, ORCIDS[0])]))
    assert graph.values("?w dcterms:creator ?x") == [ORCIDS[0]]
    assert graph.values(JOIN) == ["Bogs"]
    graph.assert_equals_rebuild()


@pytest.mark.parametrize("name", [None, "urn:mine"])
def test_a_file_is_replaced_and_removed_with_its_blank_nodes(graph, name):
    path = graph.file(STAFF, "staff.ttl")
    graph.load(path, graph=name)
    assert not graph.load(path, graph=name).published
    graph.load(graph.file(STAFF.replace("05", "6"), "staff.ttl"), graph=name)
    assert [b'"6"' in line for line in graph.lines()].count(True) == 1
    assert len(graph.lines()) == 3
    path.unlink()
    graph.remove(path)
    assert (graph.lines(), graph.count("GRAPH ?g {}")) == ([], 0)


@pytest.mark.parametrize("first_to_go", [0, 1])
@pytest.mark.parametrize("first_to_come", [0, 1])
def test_a_shared_triple_stays_while_either_side_has_it(graph, first_to_come, first_to_go):
    own = graph.file(f"<{DOI}a> <https://w3id.org/scholargraph/ontology#year> +2021 .", "own.ttl")
    arrivals = [lambda: graph.load(own), lambda: graph.add(crossref("a"))]
    for arrive in arrivals[:: 1 - 2 * first_to_come]:
        arrive()
    one, other = [own, "10.5555/a"][:: 1 - 2 * first_to_go]
    graph.remove(one)
    assert graph.values("?w kg:year ?x") == [2021]
    graph.remove(other)
    assert graph.lines() == []


def test_the_built_in_shapes_check_only_our_entities(graph):
    graph.add(crossref("a"))
    text = f'<{DOI}a> <http://purl.org/dc/terms/title> "Mine" .'
    text += "<urn:w> a <https://w3id.org/scholargraph/ontology#Publication> ."
    assert graph.load(graph.file(text)).ok
    assert [(one.severity, one.value) for one in graph.validate().results] == [("warning", "Mine")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"@context": "http://127.0.0.1:1/context", "@id": "urn:a", "name": "x"}', "never fetched"),
        (STAFF + "\n:broken .", "line 3"),
    ],
)
def test_a_bad_file_is_named_and_its_earlier_version_stays(graph, text, message):
    graph.load(graph.file(STAFF, "staff"))
    (problem,) = graph.load(graph.file(text, "staff")).problems
    assert message in problem
    assert len(graph.lines()) == 3


def test_json_ld_is_known_whatever_key_comes_first(graph):
    text = '{"name": "Peat {\\"", "parts": [{}], "@id": "urn:x:a", "@context": {"name": "urn:x:name"}}'
    assert graph.load(graph.file(text, "thing.json")).ok
    assert graph.values("<urn:x:a> <urn:x:name> ?x") == ['Peat {"']
    assert graph.add(openalex(1, abstract_inverted_index={"@context": [0]})).read == {"openalex work": 1}
    assert graph.add({**crossref("a"), "@type": "Work"}).read == {"crossref work": 1}
