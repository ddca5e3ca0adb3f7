"""Faults that people have reported against other tools. cases/README.md gives each right result."""

import datetime
import gzip
import json

import pytest
from pyoxigraph import RdfFormat, parse

from support import CASES, DOI, OA, ORCIDS, crossref


def load(graph, number, part=""):
    report = graph.load(sorted(CASES.glob(f"{number:02}-*{part}*".replace("**", "*"))))
    assert report.ok
    assert graph.validate(engine="pyshacl").conforms
    assert list(parse(b"\n".join(graph.lines()), RdfFormat.N_QUADS))
    return report


def test_01_old_dois_are_escaped_in_iris_only(graph):
    load(graph, 1)
    assert graph.values("?w bibo:doi ?x") == [
        "10.5555/(sici)0000-0019(199901)7:2<11::aid-zz3>3.0.co;2-#",
        "10.5555/citer",
        "10.5555/rate%zz",
    ]
    assert graph.values("?w cito:cites ?x . ?x a kg:Publication") == [
        DOI + "(sici)0000-0019(199901)7:2%3C11::aid-zz3%3E3.0.co;2-%23"
    ]
    assert graph.show("10.5555/rate%zz").iri == graph.show(DOI + "rate%25zz").iri == DOI + "rate%25zz"


def test_02_dois_ignore_ascii_case_only(graph):
    load(graph, 2)
    assert graph.count("?w a kg:Publication") == 2
    assert graph.values("?w cito:cites ?x") == [DOI + "moss.ab12"]
    graph.add(crossref("É"), crossref("é"))
    assert graph.count("?w a kg:Publication") == 4


def test_03_debris_on_a_reference_doi_is_repaired_and_reported(graph):
    load(graph, 3)
    assert graph.values("?w cito:cites ?x") == [DOI + "fen-7"]
    assert graph.found("repaired") == {
        ("reference.DOI", "10.5555/fen-7."),
        ("reference.DOI", "10.5555/fen‐7"),
    }


def test_04_bad_dates_are_not_invented(graph):
    load(graph, 4)
    assert graph.count("?w a kg:Publication") == 3
    assert graph.rows("SELECT ?w ?d { ?w dcterms:issued ?d }") == [(DOI + "d3", "2021-02")]
    assert {f.record for f in graph.findings() if f.field == "issued"} == {
        f"crossref:10.5555/d{n}" for n in "123"
    }


def test_05_online_and_print_dates_are_both_kept(graph):
    load(graph, 5)
    rows = graph.rows("SELECT ?o ?p ?y { ?w kg:onlineDate ?o ; kg:printDate ?p ; kg:year ?y }")
    assert rows == [(datetime.date(2020, 12, 28), "2021-03", 2020)]


def test_06_authors_keep_their_order(graph):
    load(graph, 6)
    authors = json.loads((CASES / "06-author-order.crossref.json").read_text())["message"]["author"]
    assert graph.authors() == [f"T. {author['family']}" for author in authors]


def test_07_a_consortium_is_no_person(graph):
    load(graph, 7)
    assert graph.authors() == ["Ilse Varnholt", "The Peat Core Working Group", "Sarwindo"]
    assert graph.values("?a kg:position 2 ; pro:isHeldBy/a ?x") == ["http://xmlns.com/foaf/0.1/Agent"]


def test_08_one_orcid_on_two_authors_identifies_neither(graph):
    load(graph, 8)
    people = graph.values("?x a foaf:Person")
    assert len(people) == 2
    assert ORCIDS[0] not in people
    assert graph.found("dropped") == {("author.ORCID", "0009-9999-0000-0019")}


def test_09_orcid_forms(graph):
    load(graph, 9)
    assert graph.values('?w dcterms:creator ?x FILTER(CONTAINS(STR(?x), "orcid"))') == [ORCIDS[2]] * 2
    assert len(graph.found("dropped")) == 2


def test_10_namesakes_stay_apart(graph):
    load(graph, 10)
    assert len(set(graph.values("?w dcterms:creator ?x"))) == 3


@pytest.mark.parametrize("order", [("openalex", "crossref"), ("crossref", "openalex")])
def test_11_a_cut_author_list_is_flagged_or_completed(graph, order):
    load(graph, 11, order[0])
    assert graph.count("?w kg:authorsIncomplete true") == (order[0] == "openalex")
    load(graph, 11, order[1])
    assert graph.authors() == [f"Kit Member{n:03}" for n in range(1, 104)]
    assert graph.count("?w kg:authorsIncomplete ?flag") == graph.count("?w kg:conflict ?c") == 0
    assert graph.count("?p a foaf:Person ; kg:openalexId ?id") == 100


def test_12_authors_without_ids_keep_name_and_place(graph):
    load(graph, 12)
    assert len(set(graph.authors())) == len(set(graph.values("?a pro:isHeldBy ?x"))) == 6
    assert graph.count("?p a foaf:Person ; kg:openalexId ?id") == 0


def test_13_a_merge_log_is_followed_to_its_end(graph):
    load(graph, 13, "openalex")
    assert graph.values("?w cito:cites ?x FILTER NOT EXISTS { ?x a ?type }") == [OA + "W9900000113"]
    load(graph, 13, "csv")
    assert graph.rows("SELECT ?w ?c { ?w cito:cites ?c }") == [(OA + "W9900000013", OA + "W9900000313")]
    assert graph.show("W9900000113").iri == OA + "W9900000313"
    assert graph.values(f"<{OA}W9900000313> owl:sameAs ?x") == [OA + "W9900000113", OA + "W9900000213"]
    graph.assert_equals_rebuild()


@pytest.mark.parametrize("step", [1, -1])
def test_14_the_newest_version_wins(graph, step):
    path = graph.file("\n".join((CASES / "14-record-twice.openalex.jsonl").read_text().splitlines()[::step]))
    graph.load(path)
    assert (graph.authors(), graph.values("?w kg:citedByCount ?x")) == (["Inés Bolvane"], [5])
    assert graph.count("?w cito:cites ?c") == 0
    assert not graph.load(path).published


def test_15_all_of_an_authors_institutions_are_kept(graph):
    load(graph, 15)
    assert graph.count("?a pro:relatesToOrganization ?o") == 3
    under = f"?w kg:institution/org:transitiveSubOrganizationOf? <{OA}I9900000001>"
    assert graph.rows(f"SELECT (COUNT(DISTINCT ?w) AS ?n) {{ {under} }}") == [(1,)]
    assert graph.values("?o frapo:hasCountryCode ?x") == ["NA", "NO", "NO"]


def test_16_affiliation_text_invents_no_institution(graph):
    load(graph, 16)
    assert graph.values("?a kg:affiliationText ?x") == ["Bog Survey Unit, Nether Fjell"]
    assert graph.count("?o a foaf:Organization") == 0


def test_17_a_work_does_not_cite_itself(graph):
    load(graph, 17)
    assert (graph.count("?w cito:cites ?c"), graph.values("?w kg:localCitationCount ?x")) == (0, [0])
    assert graph.found("dropped") == {("reference.DOI", "10.5555/LOOP")}


def test_18_one_citation_from_two_sources(graph):
    load(graph, 18)
    assert graph.count("?w a kg:Publication") == 2
    assert graph.values("?w cito:cites ?x") == [DOI + "x2"]
    counts = (
        "?w kg:crossrefCitedByCount ?c ; kg:openalexCitedByCount ?o ; kg:citedByCount ?n ; "
        "kg:referenceText ?t"
    )
    assert graph.rows(f"SELECT ?c ?o ?n ?t {{ {counts} }}") == [(7, 9, 9, "Quenby T. Field notes, 1998.")]
    (citation,) = [value for value in graph.show("10.5555/x1").values if value.property == "cito:cites"]
    assert citation.sources == ("crossref:10.5555/x1", "openalex:W9900000018")


def test_19_a_preprint_its_article_and_a_review_are_one_output(graph):
    load(graph, 19)
    assert graph.count("?w a kg:Publication") == 3
    assert (
        graph.values("?x a kg:ResearchOutput")
        == graph.values("?r bibo:reviewOf/kg:preprintOf ?x")
        == [DOI + "v-final"]
    )
    graph.remove("10.5555/v-final")
    assert graph.values("?x a kg:ResearchOutput") == [DOI + "v-pre"]


def test_20_retractions_are_read_from_both_ends(graph):
    load(graph, 20)
    assert (
        graph.values("?x kg:retracted true")
        == graph.values("?n cito:retracts ?x")
        == [DOI + "r1", DOI + "r2"]
    )
    assert graph.values("?n cito:corrects ?x") == [DOI + "r3"]
    assert graph.values("?x kg:conflict [ kg:field 'retracted' ; kg:openalexValue 'false' ]") == [DOI + "r1"]
    assert DOI + "note2" not in graph.values("?x a kg:ResearchOutput")


def test_21_title_and_subtitle_have_one_colon(graph):
    load(graph, 21)
    assert graph.values("?w dcterms:title ?x") == ["FENMAP: Charting bogs by drone", "Reeds: A survey"]


def test_22_markup_leaves_words_whole(graph):
    load(graph, 22)
    assert graph.values("?w dcterms:title ?x") == ['Growth of Sphagnum under CO2 & "dry" air at pH < 5']
    assert "<i>Sphagnum</i>" in graph.show("10.5555/m1").records[0].content["title"][0]


def test_23_an_abstract_is_rebuilt_from_its_index(graph):
    load(graph, 23)
    assert graph.values("?w dcterms:abstract ?x") == ["the bog & the fen: $n=3$ sites."]


def test_24_junk_identifiers_are_no_keys(graph):
    load(graph, 24)
    assert graph.values("?j a fabio:Journal ; rdfs:label ?x") == ["Annals of Sleet", "Bog Letters"]
    assert graph.count("?j bibo:issn|bibo:isbn ?id") == 0
    assert graph.found("dropped") >= {("ISSN", "0000-0000"), ("ISBN", "http://id.crossref.org/isbn/")}


def test_25_a_repeated_concept_keeps_its_highest_score(graph):
    load(graph, 25)
    assert graph.values("?w kg:tagging/kg:score ?x") == [0.43]


def test_26_links_are_iris(graph):
    load(graph, 26)
    assert graph.values("?c kg:wikidata ?x") == ["http://www.wikidata.org/entity/Q999999991"]
    assert graph.values("?w kg:keywordTerm ?x") == [OA + "keywords/fen%20(type%20%22b%22)"]
    assert graph.values("?w kg:oaUrl ?x") == ["https://repo.example/a%20b%5B1%5D.pdf"]


def test_27_old_grants_and_new_awards_meet(graph):
    load(graph, 27)
    assert graph.values("?x a kg:Publication") == [OA + f"W9900000{n}27" for n in "012"]
    assert graph.rows("SELECT ?n ?f { ?g frapo:hasGrantNumber ?n ; frapo:isAwardedBy ?f }") == [
        ("FT-1", OA + "F9900000001")
    ]
    assert graph.count("?w frapo:isFundedBy ?g ; frapo:hasFundingAgency ?f") == 2


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_28_the_container_is_told_by_content(graph, pack):
    graph.load(graph.file(pack((CASES / "28-container-format.crossref.json").read_bytes()), "misnamed.jsonl"))
    assert graph.count("?w a kg:Publication") == 2


def test_29_funders_of_one_name_stay_apart(graph):
    load(graph, 29)
    assert len(set(graph.values("?g frapo:isAwardedBy ?x"))) == graph.count("?g a frapo:Grant") == 3
    assert graph.values("?x frapo:hasFundingAgency/kg:unresolved true") == [DOI + "g2"]


def test_30_counts_get_the_same_verdict_before_and_after_storage(graph, tmp_path):
    graph.add(crossref("a", is_referenced_by_count=4))
    graph.export(tmp_path / "graph.nt")
    assert graph.values("?w kg:citedByCount ?n BIND(DATATYPE(?n) AS ?x)") == [
        "http://www.w3.org/2001/XMLSchema#integer"
    ]
    assert graph.validate().results == graph.validate(tmp_path / "graph.nt").results == []
    assert graph.validate(
        CASES / "30-integer-datatypes.ttl", shapes=CASES / "30-integer-datatypes.shapes.ttl"
    ).conforms


def test_31_validation_sees_asserted_data_only(graph):
    report = graph.validate(
        CASES / "31-inference-hides-errors.ttl", shapes=CASES / "31-inference-hides-errors.shapes.ttl"
    )
    assert [result.constraint for result in report.results] == ["sh:Class"]


def test_32_two_sources_count_once_and_named_graphs_are_explained(graph):
    load(graph, 18)
    assert graph.count("?w bibo:doi '10.5555/x1'") == 1
    report = load(graph, 32, "trig")
    assert "GRAPH ?g" in report.notes[0]
    assert graph.values("GRAPH ?x { ?w a ?type }") == [
        "https://kg.example/crossref",
        "https://kg.example/openalex",
    ]


def test_33_a_year_filter_finds_every_precision(graph):
    graph.add(*(crossref(f"p{n}", issued={"date-parts": [[2021, 3, 4][:n]]}) for n in (1, 2, 3)))
    assert graph.values("?w kg:year ?y ; dcterms:issued ?d FILTER(?y >= 2020) BIND(STR(?d) AS ?x)") == [
        "2021",
        "2021-03",
        "2021-03-04",
    ]
