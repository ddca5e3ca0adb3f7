"""Joining organisations, venues and works that no identifier joins."""

import csv
import io

import pytest

from scholargraph import UsageError

from support import DOI, OA, ORCIDS, ROR, Server, authorship, cites, crossref, openalex, person, ror, run

BASE, BOG = "http://localhost:7878/id/", "02mhbdp94"
TITLE = "Carbon storage in northern raised bogs"


def ranking(graph, query, **params):
    return [(row["name"], row["works"]) for row in graph.query(query, params)]


def funded(name, funder, id=None, award=()):
    return crossref(
        name, funder=[{"name": funder, "award": list(award), **({"DOI": f"10.13039/{id}"} if id else {})}]
    )


def hosted(number, doi, publisher, name, issn=None, **fields):
    source = {
        "id": f"{OA}S{number}",
        "display_name": "Bogs",
        "issn": [issn] if issn else [],
        "type": "journal",
    }
    source |= {"host_organization": OA + publisher, "host_organization_name": name}
    return openalex(number, doi, primary_location={"source": source}, **fields)


def acronyms(graph):
    names = [
        {"value": "Tarn Bog Foundation", "types": ["ror_display"]},
        {"value": "TBF", "types": ["acronym"]},
    ]
    other = [{"value": "The Bread Fund", "types": ["ror_display"]}, {"value": "TBF", "types": ["acronym"]}]
    graph.add(
        ror(BOG, "", ["1"], names=names),
        ror("00k4n6c32", "", ["2"], names=other),
        *(funded(f"a{n}", "Tarn Bog Foundation", 1, ["7"]) for n in range(20)),
        funded("bread", "The Bread Fund", 2),
        funded("short", "TBF", award=["7"]),
    )


def test_a_member_and_its_usual_partner_are_one_without_link(graph):
    graph.add(
        crossref("a", member="78", publisher="Fjord Press BV"),
        hosted(1, "a", "P1", "Fjord Press"),
        hosted(2, "b", "P1", "Fjord Press"),
        crossref("c", member="78", publisher="Fjord Press BV"),
    )
    assert [works for _, works in ranking(graph, "top-publishers")] == [3]
    assert graph.show(BASE + "organization/member/78").iri == OA + "P1"
    assert graph.values(f"<{OA}P1> owl:sameAs ?x") == [BASE + "organization/member/78"]
    graph.remove("W1", source="openalex")
    assert [works for _, works in ranking(graph, "top-publishers")] == [2, 1]


def test_an_issn_joins_them_too(graph):
    graph.add(
        crossref("a", member="78", publisher="Fjord Press", ISSN=["0028-0836"], container_title=["Bogs"])
    )
    graph.add(hosted(2, "b", "P1", "Fjord Press", "0028-0836"))
    assert ranking(graph, "top-publishers") == [("Fjord Press", 2)]
    graph.assert_equals_rebuild()


@pytest.mark.parametrize("join", ["none", "organizations"])
def test_a_journal_that_changed_hands_joins_no_publishers(graph, join):
    graph.add(
        *(crossref(name, member="78", publisher="Fjord Press") for name in "ab"),
        *(hosted(n, name, "P1", "Fjord Press") for n, name in enumerate("abcd", 1)),
        crossref("c", member="79", publisher="Fjord Press Asia"),
        crossref("d", member="80", publisher="Tarn Books"),
        crossref("e", member="81", publisher="Fjord Press"),
    )
    graph.link(join=join)
    assert graph.values(f"<{OA}P1> owl:sameAs ?x") == [BASE + "organization/member/78"]
    assert sorted(works for _, works in ranking(graph, "top-publishers")) == [1, 1, 1, 2]


def test_publishers_of_one_name_are_joined_on_request(graph):
    graph.add(
        crossref("a", member="78", publisher="Tarn Publications Ltd."),
        hosted(2, "b", "P1", "Tarn Publishing"),
    )
    assert graph.link().joined == {}
    assert len(ranking(graph, "top-publishers")) == 2
    assert graph.link(join="organizations").joined == {"organizations": 1}
    assert ranking(graph, "top-publishers") == [("Tarn Publishing", 2)]


def test_an_acronym_joins_what_it_usually_means_with_its_awards_and_is_marked(graph):
    acronyms(graph)
    graph.link()
    before = graph.lines()
    (earlier,) = graph.values('?x rdfs:label "TBF"')
    graph.link(join="organizations")
    assert ranking(graph, "top-funders") == [("Tarn Bog Foundation", 21), ("The Bread Fund", 1)]
    assert graph.count("?grant a frapo:Grant") == 1
    assert [(row["work"], row["text"], row["matched_to"]) for row in graph.query("matches")] == [
        (DOI + "short", "TBF", ROR + BOG)
    ]
    assert graph.values(f"<{ROR}{BOG}> kg:match [ kg:matchedProperty owl:sameAs ; kg:matchedTo ?x ]") == [
        earlier
    ]
    assert graph.show(earlier).iri == ROR + BOG
    assert len(list(graph.query("works", {"funder": earlier}))) == 21
    assert graph.validate(engine="pyshacl").conforms
    with Server(graph.path) as server:
        moved = server.http.get(
            earlier.removeprefix("http://localhost:7878/"), headers={"accept": "text/turtle"}
        )
        assert (moved.status_code, BOG in moved.headers["location"]) == (303, True)
    graph.assert_equals_rebuild()
    graph.link(join="none")
    assert graph.lines() == before


def test_a_join_is_remembered_and_falls_when_its_evidence_does(graph):
    acronyms(graph)
    graph.link(join="all")
    graph.add(*(funded(f"b{n}", "The Bread Fund", 2) for n in range(5)))
    assert ("TBF", 1) in ranking(graph, "top-funders")
    assert graph.link().joined == {"organizations": 0, "venues": 0, "works": 0, "people": 0}
    graph.link(off=True)
    assert graph.link().joined == {}


@pytest.mark.parametrize("row", ["different,{},," + BOG, "funder,TBF,,"])
def test_a_correction_overrides_a_join(graph, row):
    acronyms(graph)
    (earlier,) = graph.values('?x rdfs:label "TBF"')
    graph.link(join="organizations")
    graph.fix(row.format(earlier))
    assert ("TBF", 1) in ranking(graph, "top-funders")
    graph.fix()
    assert ("Tarn Bog Foundation", 21) in ranking(graph, "top-funders")


def test_a_correction_to_either_twin_is_to_both(graph):
    acronyms(graph)
    (earlier,) = graph.values('?x rdfs:label "TBF"')
    graph.add(openalex(1, "w", display_name=TITLE), openalex(2, display_name=TITLE))
    graph.link(join="all")
    graph.fix("set,10.5555/w,year,2006", f"set,{earlier},name,Our funder")
    assert graph.values(f'?w dcterms:title "{TITLE}" ; kg:year ?x') == [2006]
    assert ranking(graph, "top-funders")[0] == ("Our funder", 21)
    assert f"with {OA}W2, which stays" in graph.fix("exclude,10.5555/w").notes[0]


def test_a_funder_id_joins_the_namesake_that_lists_it(graph):
    graph.add(
        ror(BOG, "United States Bog Office", ["1", "2", "3"], preferred="1"),
        funded("a", "Bog Office", 2),
        funded("b", "Fen Programme", 3),
    )
    graph.link(join="organizations")
    assert ranking(graph, "top-funders") == [("United States Bog Office", 2), ("Fen Programme", 1)]


def test_a_general_name_joins_nothing(graph):
    graph.add(
        *(funded(f"a{n}", "Ministry of Health", 1) for n in range(3)),
        funded("b", "Ministry of Health (Fenland)"),
    )
    graph.add(openalex(1, funders=[{"id": OA + "F1", "display_name": "Ministry of Health"}]))
    assert graph.link(join="all").joined["organizations"] == 0


def test_a_venue_without_an_issn_joins_its_publishers_only_namesake(graph):
    def article(name, publisher, *issns):
        return crossref(name, container_title=["Bogs"], publisher=publisher, ISSN=issns)

    graph.add(
        article("a", "Fjord Press", "0028-0836"), article("b", "Fjord Press"), article("c", "Tarn Books")
    )
    graph.link(join="venues")
    assert ranking(graph, "top-venues") == [("Bogs", 2), ("Bogs", 1)]
    graph.add(article("d", "Fjord Press", "0036-8733"))
    assert ranking(graph, "top-venues") == [("Bogs", 1)] * 4


def test_a_copy_without_a_doi_joins_its_work_and_fills_its_gaps(graph):
    graph.add(
        openalex(1, "a", 2020, display_name=TITLE, cited_by_count=9),
        openalex(2, display_name=TITLE.upper() + ".", cited_by_count=1, language="en"),
        openalex(3, referenced_works=[OA + "W2"]),
        openalex(4, referenced_works=[OA + "W1", OA + "W2"]),
    )
    assert graph.link(join="works").joined == {"works": 1}
    assert graph.values("?x a kg:Publication") == [DOI + "a", OA + "W3", OA + "W4"]
    pattern = "[ dcterms:title ?t ; kg:citedByCount ?n ; kg:localCitationCount ?local ; dcterms:language [] ]"
    assert graph.rows(f"SELECT ?t ?n ?local {{ {pattern} }}") == [(TITLE, 9, 2)]
    assert graph.values("?x kg:match/kg:matchedProperty cito:cites") == [OA + "W3"]
    assert graph.show("W2").iri == DOI + "a"
    assert graph.status().totals["publications"] == 3
    graph.assert_equals_rebuild()


@pytest.mark.parametrize(
    "other",
    [
        {"doi": "b"},
        {"publication_year": 2022, "publication_date": "2022-03-04"},
        {"type": "dissertation"},
        {"biblio": {"volume": "8"}},
        {"authorships": [authorship("Ilse Varnholt"), authorship("Bo Quenby")]},
    ],
    ids=str,
)
def test_works_that_differ_in_anything_are_only_listed(graph, other):
    graph.add(
        openalex(1, "a", display_name=TITLE, biblio={"volume": "7"}), openalex(2, display_name=TITLE, **other)
    )
    assert graph.link(join="works").joined == {"works": 0}
    assert [row["note"] for row in graph.query("duplicates", {"kind": "work"})] == [f"{TITLE}, twice"]


def test_the_doubtful_of_every_kind_are_listed_as_corrections(graph):
    def work(name, issn, funder):
        more = {
            "container_title": ["Bogs"],
            "ISSN": [issn],
            "funder": [{"name": "Bog Fund", "DOI": f"10.13039/{funder}"}],
        }
        return crossref(name, title=[TITLE if name in "ab" else name], **more)

    graph.add(work("a", "0028-0836", 1), work("b", "0028-0836", 1), work("c", "0036-8733", 2))
    review = graph.path.parent / "review.csv"
    graph.link(review=review)
    listed = run("query", "duplicates", "--format", "csv", "--store", graph.path).stdout
    rows = list(csv.DictReader(io.StringIO(listed.removeprefix("\ufeff"))))
    assert sorted(row["kind"] for row in rows) == ["organization", "person", "venue", "work"]
    with review.open(encoding="utf-8-sig") as file:
        assert [(row["subject"], row["value"]) for row in csv.DictReader(file)] == [
            (row["subject"], row["value"]) for row in rows
        ]

    def decide(action, *kinds):
        with review.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(row | {"action": action, "apply": "x" * (row["kind"] in kinds)} for row in rows)
        graph.correct(review)
        return sorted(row["kind"] for row in graph.query("duplicates"))

    assert decide("same") == ["organization", "person", "venue", "work"]
    assert decide("different", "organization", "person", "venue", "work") == []
    assert decide("same", "organization", "person") == ["venue", "work"]
    assert ranking(graph, "top-funders") == [("Bog Fund", 3)]


def test_two_orcids_and_two_authors_of_one_work_are_not_even_doubtful(graph):
    venue = {"container_title": ["Bogs"], "ISSN": ["0028-0836"]}
    graph.add(
        *(crossref(f"a{n}", author=[person("Ann Moe", ORCIDS[n])], **venue) for n in (0, 1)),
        crossref("b", author=[person("Wei Wang"), person("Wei Wang")], reference=cites("a0"), **venue),
    )
    assert list(graph.query("duplicates")) == []


def test_the_command_takes_kinds_and_suggests_the_rest(graph):
    graph.add(crossref("a"))
    said = run("link", "--with", "people,venues", "--store", graph.path).stderr
    assert "as two: organizations, works. `scholargraph link --with all`" in said
    assert "--with" not in run("link", "--with", "all", "--store", graph.path).stderr
    for options, message in (
        ({"join": "authors"}, "Choose"),
        ({"join": "none works"}, "undoes"),
        ({"join": "all", "off": True}, "off"),
    ):
        with pytest.raises(UsageError, match=message):
            graph.link(**options)
