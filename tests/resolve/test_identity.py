"""One thing, one node; and two things, two."""

from collections import Counter

import pytest

from awkward import collaboration
from support import DOI, OA, ORCIDS, ROR, authorship, cites, crossref, entity, openalex, person, ror

FUNDER = "https://doi.org/10.13039/"


def test_an_openalex_citation_joins_when_its_target_arrives(graph):
    graph.add(openalex(1, referenced_works=[OA + "W2"]), crossref("c", reference=cites("b")))
    graph.add(openalex(2, "b"))
    assert graph.values("?w cito:cites ?x") == [DOI + "b"] * 2
    assert graph.values(f"<{DOI}b> kg:localCitationCount ?x") == [2]
    graph.remove("W2")
    assert graph.values("?w cito:cites ?x") == [DOI + "b", OA + "W2"]
    graph.assert_equals_rebuild()


def test_one_doi_on_two_ids_is_one_work_whose_counts_are_not_summed(graph):
    graph.add(
        openalex(1, "a", 2024, cited_by_count=9, referenced_works=[OA + "W7", OA + "W2"]),
        openalex(2, "a", 2025, cited_by_count=4, referenced_works=[OA + "W8"]),
    )
    assert graph.values("?w kg:citedByCount ?x") == [4]
    assert graph.values("?w cito:cites ?x") == [OA + "W7", OA + "W8"]


def test_an_author_id_with_two_orcids_joins_neither_until_its_record_decides(graph):
    graph.add(
        *(
            openalex(n, authorships=[authorship("Ann Moe", 5, orcid)])
            for n, orcid in enumerate([*ORCIDS[:2], None], 1)
        )
    )
    assert graph.values("?x a foaf:Person") == [OA + "A5", *ORCIDS[:2]]
    assert ("identity", "A5") in graph.found("noted")
    graph.add(entity("A5", "Ann B. Moe", orcid=ORCIDS[1]))
    assert graph.values(f"?x dcterms:creator <{ORCIDS[1]}>") == [OA + "W2", OA + "W3"]
    assert graph.values("?p rdfs:label ?x ; a foaf:Person") == ["Ann B. Moe", "Ann Moe"]
    graph.assert_equals_rebuild()


def test_an_orcid_from_crossref_reaches_the_authors_other_works(graph):
    graph.add(*(openalex(n, f"w{n}", authorships=[authorship("Ann Moe", 5)]) for n in (1, 2)))
    graph.add(crossref("w1", author=[person("A. Moe", ORCIDS[0])]))
    assert graph.values("?w dcterms:creator ?x") == [ORCIDS[0]] * 2
    assert graph.values("?a kg:bylineName ?x") == ["A. Moe", "Ann Moe"]
    graph.remove("10.5555/w1", source="crossref")
    assert graph.values("?x a foaf:Person") == [OA + "A5"]


def test_author_lists_are_aligned_in_crossrefs_order(graph):
    at = {"institutions": [{"id": OA + "I1", "display_name": "Fjell"}]}
    graph.add(
        crossref("a", author=[person("Ann Moe"), person("B. Quenby"), person("Runa Mardle")]),
        openalex(
            1,
            "a",
            authorships=[
                authorship("Bo Quenby", 2, **at),
                authorship("Oda Extra", 9),
                authorship("Moe, Ann", 1),
                authorship("Lio Extra", 8),
            ],
        ),
    )
    rows = graph.rows("SELECT ?n ?p { ?a kg:position ?n ; pro:isHeldBy ?p } ORDER BY ?n")
    assert [p for _, p in rows[:2]] == [OA + "A1", OA + "A2"]
    assert len(rows) == graph.count("?p a foaf:Person") == 3
    assert graph.values("?a kg:position ?x ; pro:relatesToOrganization ?o") == [2]
    assert graph.rows(
        "SELECT ?c ?o { ?x kg:field 'authorCount' ; kg:crossrefValue ?c ; kg:openalexValue ?o }"
    ) == [("3", "4")]
    assert ("author", "Oda Extra") in graph.found("dropped")


def test_aliases_cannot_make_one_person_of_two_co_authors(graph):
    graph.add(
        openalex(1, authorships=[authorship("Ann Moe", 1, ORCIDS[0])]),
        openalex(2, authorships=[authorship("Ann Moe", 2, ORCIDS[0])]),
        openalex(3, authorships=[authorship("Ann Moe", 1), authorship("Bo Quenby", 2)]),
    )
    assert len(graph.values(f"<{OA}W3> dcterms:creator ?x")) == 2


def test_crossref_wins_on_what_was_deposited_and_the_conflict_is_kept(graph):
    graph.add(
        crossref("a", title=["Peat"], issued={"date-parts": [[2020]]}, publisher="Fen Press", member="7"),
        openalex(
            1,
            "a",
            display_name="Moss",
            primary_location={"source": {"id": OA + "S1", "host_organization": OA + "P1", "type": "journal"}},
        ),
    )
    assert graph.rows(
        "SELECT ?t ?y ?p { ?w dcterms:title ?t ; kg:year ?y ; dcterms:publisher/rdfs:label ?p }"
    ) == [("Peat", 2020, "Fen Press")]
    conflicts = graph.rows(
        "SELECT ?f ?c ?o { ?x kg:field ?f ; kg:crossrefValue ?c ; kg:openalexValue ?o } ORDER BY ?f"
    )
    assert conflicts == [("title", "Peat", "Moss"), ("year", "2020", "2021")]


def test_a_partial_record_only_fills_gaps(graph):
    graph.add(
        crossref("a", 2020),
        {
            "DOI": "10.5555/a",
            "title": ["Newer"],
            "volume": "7",
            "indexed": {"date-time": "2026-01-01T00:00:00Z"},
        },
        {"DOI": "10.5555/a", "issue": "2"},
        {"DOI": "10.5555/a", "type": "chapter", "title": "From CSL", "page": "1-9", "source": "Crossref"},
    )
    fields = (
        "?w a fabio:JournalArticle ; dcterms:title ?t ; bibo:volume ?v ; prism:issueIdentifier ?i ; "
        "bibo:pageEnd ?p"
    )
    assert graph.rows(f"SELECT ?t ?v ?i ?p {{ {fields} }}") == [("Study a", "7", "2", "9")]


def test_issns_join_transitively_under_the_linking_issn(graph):
    graph.add(
        crossref("a", ISSN=["0028-0836", "1476-4687"], container_title=["Nature"]),
        crossref("b", ISSN=["1476-4687", "0036-8733"], container_title=["Nature"]),
        crossref("c", ISSN=["0036-8733"], container_title=["Misspelt"]),
    )
    assert graph.values("?w frbr:partOf ?x") == ["http://localhost:7878/id/venue/issn/0028-0836"] * 3
    assert graph.values("?v a fabio:Journal ; rdfs:label ?x") == ["Nature"]
    graph.add(entity("S1", "Own name", issn_l="1476-4687", issn=["1476-4687"], type="journal"))
    assert graph.rows("SELECT ?v ?n { ?v a fabio:Journal ; rdfs:label ?n }") == [
        ("http://localhost:7878/id/venue/issn/1476-4687", "Own name")
    ]
    graph.assert_equals_rebuild()


def test_a_loaded_book_is_the_venue_of_its_chapters(graph):
    titles = ["Peat Science", "Lecture Notes in Bogs"]
    graph.add(
        crossref(
            "ch", type="book-chapter", ISBN=["0-321-18578-1"], ISSN=["0028-0836"], container_title=titles
        )
    )
    assert graph.rows(
        "SELECT ?b ?s { ?w frbr:partOf [ a fabio:Book ; rdfs:label ?b ; frbr:partOf/rdfs:label ?s ] }"
    ) == [tuple(titles)]
    graph.add(crossref("book", type="book", ISBN=["9780321185785"]))
    assert graph.values(f"<{DOI}ch> frbr:partOf ?x") == graph.values("?x a fabio:Book") == [DOI + "book"]
    graph.assert_equals_rebuild()


def test_a_journal_record_is_a_venue_and_a_grant_record_a_grant(graph):
    project = {
        "project-title": [{"title": "Bogs"}],
        "funding": [{"funder": {"id": [{"id": "10.13039/1", "id-type": "DOI"}]}}],
    }
    graph.add(
        crossref("j", type="journal", ISSN=["0028-0836"]),
        crossref("g", type="grant", award="FT-1", project=[project]),
        crossref(
            "a", ISSN=["0028-0836"], funder=[{"DOI": "10.13039/1", "name": "Fen Trust", "award": ["ft 1"]}]
        ),
    )
    assert graph.values("?x a kg:Publication") == [DOI + "a"]
    assert graph.values("?w frbr:partOf/owl:sameAs ?x") == [DOI + "j"]
    assert graph.rows("SELECT ?g ?t { ?w frapo:isFundedBy ?g . ?g dcterms:title ?t }") == [
        (DOI + "g", "Bogs")
    ]


def test_only_the_preferred_funder_id_is_a_ror_alias(graph):
    graph.add(
        crossref("a", funder=[{"DOI": "10.13039/1", "name": "Commission", "award": ["17"]}]),
        crossref("b", funder=[{"DOI": "10.13039/2", "name": "Horizon"}]),
        openalex(1, funders=[{"id": OA + "F3", "display_name": "Erasmus", "ror": ROR + "00k4n6c32"}]),
        openalex(2, grants=[{"funder": OA + "F1", "award_id": "17"}]),
        entity("F1", "Commission", ids={"doi": FUNDER + "1", "ror": ROR + "00k4n6c32"}),
    )
    graph.add(ror("00k4n6c32", "Commission", ["1", "2"], preferred="1"))
    assert graph.values(f"?x frapo:hasFundingAgency <{ROR}00k4n6c32>") == [DOI + "a", OA + "W2"]
    assert graph.values(f"?x kg:listedUnder <{ROR}00k4n6c32>") == [FUNDER + "2", OA + "F3"]
    assert graph.values("?g frapo:isAwardedBy ?x") == [ROR + "00k4n6c32"]
    graph.assert_equals_rebuild()


def test_a_funder_id_on_two_ror_records_joins_neither(graph):
    graph.add(ror("00k4n6c32", "One", ["1"]), ror("02mhbdp94", "Two", ["1"]))
    assert graph.values(f"<{FUNDER}1> kg:listedUnder ?x") == [ROR + "00k4n6c32", ROR + "02mhbdp94"]
    assert graph.count("?a owl:sameAs ?b") == 0


def test_both_sources_funder_and_award_are_one_on_a_shared_work(graph):
    for name, funder in (("a", {"DOI": "10.13039/1"}), ("b", {})):
        title = f"Trust {name}"
        award = {"funder": f"{OA}F{ord(name)}", "funder_display_name": title, "award_id": "X-1"}
        graph.add(
            crossref(name, funder=[{"name": title, "award": ["X-1"], **funder}]),
            openalex(ord(name), name, grants=[award]),
        )
    assert (
        graph.values("?w frapo:hasFundingAgency ?x")
        == graph.values("?x a frapo:FundingAgency")
        == [FUNDER + "1", OA + "F98"]
    )
    assert graph.count("?w frapo:isFundedBy ?g") == graph.count("?g a frapo:Grant") == 2


def test_ror_schema_2_beats_schema_1_in_any_order(graph):
    old = {
        "id": ROR + "02mhbdp94",
        "name": "Old",
        "country": {"country_code": "CO"},
        "external_ids": {"FundRef": {"all": ["9"]}},
    }
    graph.add(old)
    assert graph.rows("SELECT ?n ?c ?f { ?o rdfs:label ?n ; frapo:hasCountryCode ?c ; owl:sameAs ?f }") == [
        ("Old", "CO", FUNDER + "9")
    ]
    graph.add(ror("02mhbdp94", "New"), old)
    assert graph.values("?o rdfs:label ?x") == ["New"]


def test_a_field_of_the_wrong_type_costs_only_that_field(graph):
    report = graph.add(
        crossref(
            "a",
            volume={"no": 1},
            issue=4,
            author=[person("Ann Moe"), 7],
            license={"URL": "https://l.example/"},
        )
    )
    assert report.ok
    assert graph.rows("SELECT ?i ?l { ?w prism:issueIdentifier ?i ; dcterms:license ?l }") == [
        ("4", "https://l.example/")
    ]
    assert graph.authors() == ["Ann Moe"]
    assert graph.found("dropped") == {("volume", "{'no': 1}"), ("author", "7")}


def test_an_id_on_unrelated_names_is_noted(graph):
    graph.add(
        *(
            crossref(name[:2], author=[person(name, ORCIDS[0])])
            for name in ("Ann Moe", "A. Moe", "Bo Quenby")
        ),
        openalex(1, authorships=[authorship("Runa Mardle", 1, raw_author_name="Oda Pellick")]),
    )
    assert graph.found("noted") == {("name", "Bo Quenby"), ("raw_author_name", "Oda Pellick")}


def test_what_is_no_person_and_a_doubled_funder_id(graph):
    authors = [
        {"given": "&NA;", "family": "&NA;"},
        {"family": "the NOTES Development Group"},
        {"family": "Team"},
    ]
    graph.add(
        crossref(
            "a",
            author=authors,
            funder=[{"DOI": f"10.13039/{FUNDER}1"}],
            container_title=["J Bog", "Journal of Bogs"],
        )
    )
    assert graph.values("?p a foaf:Person ; rdfs:label ?x") == ["Team"]
    assert graph.values("?w frapo:hasFundingAgency ?x") == [FUNDER + "1"]
    assert graph.rows("SELECT ?t ?a { ?j a fabio:Journal ; rdfs:label ?t ; skos:altLabel ?a }") == [
        ("Journal of Bogs", "J Bog")
    ]


def projection(year, **fields):
    dated = {"updated_date": f"{year}-01-01"} if year else {}
    return {"id": OA + "W1", **dated, **fields}


@pytest.mark.parametrize(
    ("year", "listed", "retracted", "cited"),
    [
        (2024, ["W7"], [], ["W7"]),
        (2024, [], [], []),
        (None, ["W7"], [], ["W7"]),
        (None, [], [], []),
        (2027, ["W6"], [True], ["W7", "W8"]),
    ],
)
def test_a_projection_overrules_its_full_record_only_if_it_is_newer(graph, year, listed, retracted, cited):
    graph.add(
        crossref("a", reference=[{"DOI": "10.5555/b"}]),
        openalex(1, "a", 2026, is_retracted=False, referenced_works=[OA + id for id in listed]),
        projection(year, is_retracted=True, referenced_works=[OA + "W7", OA + "W8"]),
    )
    assert graph.values("?w kg:retracted ?x") == retracted
    assert graph.values("?w cito:cites|kg:unresolvedReference ?x") == [DOI + "b", *(OA + id for id in cited)]
    assert graph.values("?c kg:field ?x") == ["retracted"] * len(retracted)
    assert (("retracted", "true") in graph.found("dropped")) == (not retracted)


def test_a_later_projection_withdraws_its_own_sources_retraction_and_no_other(graph):
    graph.add(openalex(1, "a", 2024, is_retracted=True), projection(2026, is_retracted=False))
    assert graph.values("?w kg:retracted ?x") == []
    graph.add(crossref("notice", update_to=[{"DOI": "10.5555/a", "type": "retraction"}]))
    assert graph.values("?w kg:retracted ?x") == [True]


def test_an_older_projection_keeps_no_funder_licence_or_flag_alive(graph):
    old = {"DOI": "10.5555/a", "indexed": {"date-time": "2020-01-01T00:00:00Z"}}
    graph.add(
        crossref("a", 2026),
        {**old, "funder": [{"name": "Fund"}], "license": [{"URL": "https://l.example/"}]},
        entity("S1", "Mires", 2026, is_in_doaj=False),
        {"id": OA + "S1", "updated_date": "2020-01-01", "is_in_doaj": True},
    )
    assert graph.count("?w frapo:hasFundingAgency|dcterms:license|kg:inDoaj ?x") == 0


def test_thousands_of_authors_with_few_surnames_are_lined_up(graph):
    deposited, profiled = collaboration(600)
    del profiled["authorships"][0]
    graph.add(deposited, profiled)
    bylines = [f"{one['given']} {one['family']}" for one in deposited["author"]]
    spelt = Counter((frozenset(name[::3][:2]), name[6:]) for name in bylines)
    held = dict(graph.rows("SELECT ?n ?who { ?a kg:position ?n ; pro:isHeldBy ?who }"))
    paired = {n: who for n, who in held.items() if who.startswith(OA)}
    assert len(paired) > 0.6 * sum(count == 1 for count in spelt.values())
    for n, who in paired.items():
        assert bylines[int(who.removeprefix(OA + "A")) - 5_000_000_000][6:] == bylines[n - 1][6:]
    assert sum(who == f"{OA}A{5_000_000_000 + n - 1}" for n, who in paired.items()) > 0.95 * len(paired)
