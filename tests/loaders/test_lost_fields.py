"""Fields that are easily lost or misread, with the cases from 42 on that concern them."""

import io
import json

import pytest

from support import CASES, DOI, authorship, crossref, openalex

CC_BY = "https://creativecommons.org/licenses/by/4.0/"


def entry(graph, number):
    assert graph.load(sorted(CASES.glob(f"{number}-*"))).ok
    graph.export(output := io.BytesIO(), "csl-json")
    return json.loads(output.getvalue())[0]


def family(name):
    return " ".join(filter(None, (name.get("non-dropping-particle"), name.get("family"))))


@pytest.mark.parametrize(
    ("number", "role", "families"),
    [
        (42, "editor", ["Zandrel", "Ardwin", "Moorcrest"]),
        (43, "author", ["Limoeiro", "Foxmere", "Brookvale"]),
        (44, "author", ["Smedwick", "Brownell"]),
        (45, "author", ["Van den Bergel", "De Schaffel"]),
        (46, "author", ["架空", "見本"]),
    ],
)
def test_names_keep_their_parts_and_their_order(graph, number, role, families):
    names = entry(graph, number)[role]
    assert list(map(family, names)) == families
    assert [name.get("suffix") for name in names if "suffix" in name] == ["Filho", "3rd", "Jr."] * (
        number == 43
    )


@pytest.mark.parametrize(
    ("number", "field", "value"),
    [
        (47, "container-title", "exampleRxiv"),
        (48, "issued", {"date-parts": [[2019, 6, 14]]}),
        (49, "container-title", "Proceedings of the Workshop on Buoys"),
    ],
)
def test_a_value_in_an_unusual_field_is_read(graph, number, field, value):
    assert entry(graph, number)[field] == value


def test_a_group_that_openalex_lists_as_an_author_keeps_its_name_whole(graph):
    graph.add(openalex(1, authorships=[authorship("R Core Team")]))
    graph.export(output := io.BytesIO(), "csl-json")
    assert json.loads(output.getvalue())[0]["author"] == [{"literal": "R Core Team"}]


def test_59_a_funder_id_under_an_unrelated_name_leaves_a_finding(graph):
    graph.load(CASES / "59-funder-id-misassigned.jsonl")
    (finding,) = graph.findings("noted")
    assert finding.value == "Tidewater Infant Research Fund"
    assert "599900001" in finding.reason
    assert "University of Exampleton" in finding.reason


def test_is_oa_counts_where_there_is_no_route(graph):
    flags = (True, False, None)
    graph.add(
        *(openalex(n, open_access={"is_oa": flag, "oa_status": None}) for n, flag in enumerate(flags, 1))
    )
    assert sorted((row["route"], row["works"]) for row in graph.query("open-access")) == [
        ("closed", 1),
        ("open", 1),
        ("unknown", 1),
    ]


def test_openalexs_old_proceedings_are_papers_and_crossrefs_are_volumes(graph):
    graph.add(openalex(1, "a", type="proceedings"), crossref("b", type="proceedings"))
    assert graph.values("?x a fabio:ProceedingsPaper, kg:ResearchOutput") == [DOI + "a"]
    assert graph.values("?x a fabio:AcademicProceedings") == [DOI + "b"]


def licensed(name, url, *start):
    licence = {
        "URL": url,
        "content-version": "vor",
        **({"start": {"date-parts": [list(start)]}} if start else {}),
    }
    return crossref(name, license=[licence], funder=[{"name": "Fen Fund"}])


def test_a_licence_has_one_iri_however_it_is_spelt(graph):
    spellings = [CC_BY, "http://creativecommons.org/licenses/by/4.0", CC_BY + "legalcode", CC_BY + "deed.de"]
    others = ["https://creativecommons.org/licenses/by/3.0/de/", "https://example.org/terms"]
    graph.add(*(licensed(n, url) for n, url in enumerate(spellings + others)))
    assert {row["licence"]: row["works"] for row in graph.query("licences")} == {
        CC_BY: 4,
        **dict.fromkeys(others, 1),
    }
    assert graph.values(f"<{CC_BY}> owl:sameAs ?x") == sorted(spellings[1:])
    assert graph.show(spellings[1]).label == "CC BY 4.0"


def test_a_licence_under_embargo_is_not_open_yet(graph):
    graph.add(
        licensed("at-once", CC_BY, 2021, 3, 4),
        licensed("past", CC_BY, 2022, 3, 4),
        licensed("later", CC_BY, 2999, 1, 2),
    )
    assert [(row["work"], str(row["open_from"])) for row in graph.query("funded-not-open")] == [
        (DOI + "later", "2999-01-02")
    ]
    assert [row["unknown_with_cc"] for row in graph.query("open-access-share")] == [2]
    assert [(row["works"], row["embargoed"]) for row in graph.query("licences")] == [(3, 1)]


def test_an_authorless_item_with_a_stock_title_is_no_output(graph):
    stock = [
        "Editorial Board",
        "TABLE OF CONTENTS",
        "Author index volume 20 and 21",
        "GRH volume 14 issue 2 Cover and Front matter",
    ]
    graph.add(
        *(crossref(n, title=[title], author=[]) for n, title in enumerate(stock)),
        crossref("signed", title=["Editorial Board"]),
        crossref("book", title=["Index"], author=[], type="book"),
        crossref("paper", title=["Contents of bog water"], author=[]),
    )
    assert graph.values("?x a kg:ResearchOutput") == [DOI + name for name in ("book", "paper", "signed")]
    assert graph.found("noted") == {("title", title) for title in stock}
    graph.fix("set,10.5555/0,type,journal-article")
    assert graph.count("?x a kg:ResearchOutput") == 4


def test_an_old_record_keeps_its_publisher_though_its_venue_has_no_name(graph):
    graph.add(openalex(1, host_venue={"publisher": "Fjord Press", "type": "publisher"}))
    assert graph.values("?w dcterms:publisher/rdfs:label ?x") == ["Fjord Press"]
