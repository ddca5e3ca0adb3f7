"""Corrections, and tracing each value to its source."""

import json

import pytest

from scholargraph import InputError, NotFoundError

from support import DOI, OA, ORCIDS, ROR, authorship, cites, crossref, openalex, person, ror, run


def sources(graph, identifier, property):
    return {
        value.value: value.sources for value in graph.show(identifier).values if value.property == property
    }


def test_two_dois_are_the_same_until_that_is_withdrawn(graph):
    graph.add(crossref("a"), crossref("b"), crossref("c", reference=cites("a", "b")))
    before = graph.lines()
    graph.fix("same,10.5555/a,,10.5555/b,deposited twice")
    assert graph.values("?x a kg:Publication") == [DOI + "b", DOI + "c"]
    assert graph.values("?w cito:cites ?x") == [DOI + "b"]
    assert graph.show("10.5555/a").aliases == [("doi:10.5555/a", "correction")]
    graph.fix("same,10.5555/a,,10.5555/b", withdraw=True)
    assert (graph.lines(), graph.corrections()) == (before, [])


def test_two_works_under_one_doi_are_parted(graph):
    graph.add(openalex(1, "a"), openalex(2, "a"))
    graph.fix("different,W2,,W1")
    assert graph.rows("SELECT ?w ?id { ?w kg:openalexId ?id } ORDER BY ?id") == [
        (OA + "W1", "W1"),
        (DOI + "a", "W2"),
    ]


def test_an_author_id_is_parted_from_an_orcid(graph):
    graph.add(*(openalex(n, authorships=[authorship("Ann Moe", n, ORCIDS[0])]) for n in (1, 2)))
    graph.fix(f"different,{ORCIDS[0]},,A2")
    assert graph.values("?w dcterms:creator ?x") == graph.values("?x a foaf:Person") == [OA + "A2", ORCIDS[0]]


def test_affiliation_text_means_an_organisation_also_in_later_works(graph):
    author = [person("Ann Moe", affiliation=[{"name": "Univ. Fjell"}])]
    graph.add(crossref("a", author=author), ror("02mhbdp94", "University of Fjell"))
    graph.fix('affiliation,"UNIV FJELL",,02mhbdp94')
    graph.add(crossref("b", author=author))
    assert graph.values("?w kg:institution ?x") == [ROR + "02mhbdp94"] * 2
    assert sources(graph, "10.5555/a", "kg:institution") == {ROR + "02mhbdp94": ("correction",)}
    graph.assert_equals_rebuild()


def test_a_set_field_outlasts_a_newer_record_and_a_deleted_row_is_withdrawn(graph):
    graph.add(crossref("a", volume="9"))
    rows = ["set,10.5555/a,year,1999", "set,10.5555/a,volume,", f"set,10.5555/a,author.1,{ORCIDS[0]}"]
    graph.fix(*rows)
    graph.add(crossref("a", 2026, volume="10"))
    assert graph.rows(
        "SELECT ?y ?p ?v { ?w kg:year ?y ; dcterms:creator ?p OPTIONAL { ?w bibo:volume ?v } }"
    ) == [(1999, ORCIDS[0], None)]
    assert sources(graph, "10.5555/a", "kg:year") == {"1999": ("correction",)}
    assert not graph.fix(*rows).published
    graph.fix(*rows[1:])
    assert graph.values("?w kg:year ?x") == [2021]


def test_an_excluded_work_takes_its_citations_and_authors_with_it(graph):
    graph.add(
        openalex(1, "a", authorships=[authorship("Ann Moe", 1)]),
        crossref("a", reference=cites("b")),
        crossref("b"),
    )
    graph.fix("exclude,W1")
    assert graph.rows("SELECT ?w ?n { ?w kg:localCitationCount ?n }") == [(DOI + "b", 0)]
    assert graph.count(f"<{OA}A1> ?p ?o") == 0
    assert graph.show("10.5555/a").state == "left out by a correction"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("merge,10.5555/a,,10.5555/b", "not an action"),
        ("exclude,peat", "not an identifier"),
        ("set,10.5555/a,colour,red", "not a field"),
        ("set,10.5555/a,date,03/04/2021", "not a value for date"),
        (f"same,10.5555/a,,{ORCIDS[0]}", "are not two works"),
        ("affiliation,Fjell,,W1", "identifies no organisation"),
        (f"set,10.5555/a,author.9,{ORCIDS[0]}", "has no author.9"),
        ("set,10.5555/a,country,NO", "has no country"),
        ("set,10.5555/a,oa_status,golden", "not a value for oa_status"),
        ("set,10.5555/a,title,Other", "contradicts line 2"),
        ("set,10.5555/a,volume,Peat, moss, and more", "6 cells under 5 headings"),
        ('set,10.5555/a,volume,"open', "never closed"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_applied(graph, row, message):
    graph.add(crossref("a"))
    with pytest.raises(InputError, match=f"corrections.csv, line 3: .*{message}"):
        graph.fix("set,10.5555/a,title,Mine", row)
    assert (graph.values("?w dcterms:title ?x"), graph.corrections()) == (["Study a"], [])


def test_files_keep_their_own_rows_and_may_not_contradict_each_other(graph):
    graph.add(openalex(1, "a"))
    for name in ("one.csv", "two.csv"):
        graph.fix("set,W1,year,2001", name=name)
    with pytest.raises(InputError, match=r"three.csv, line 2: contradicts .*\.csv, line 2"):
        graph.fix("set,10.5555/a,year,2002", name="three.csv")
    graph.fix(name="two.csv", withdraw=True)
    assert graph.values("?w kg:year ?x") == [2001]


def test_a_correction_waits_for_its_work(graph):
    graph.add(crossref("a"))
    assert "nothing loaded matches" in graph.fix("set,10.5555/b,title,Mine").notes[0]
    graph.add(crossref("b"))
    assert graph.values("?w dcterms:title ?x") == ["Mine", "Study a"]


def test_show_credits_each_value_and_gives_the_raw_records(graph):
    records = [
        crossref("a", title=["Peat"], reference=cites("x", "y"), ISSN=["0000-0000"]),
        openalex(
            1,
            "a",
            display_name="Moss",
            referenced_works=[OA + "W2", OA + "W3"],
            fwci=2,
            authorships=[authorship("Ilse Varnholt", 1)],
        ),
    ]
    graph.add(
        *records, openalex(2, "x"), crossref("notice", update_to=[{"DOI": "10.5555/a", "type": "retraction"}])
    )
    cr, oa = "crossref:10.5555/a", "openalex:W1"
    assert sources(graph, "W1", "cito:cites") == {DOI + "x": (cr, oa), DOI + "y": (cr,)}
    assert sources(graph, "W1", "kg:unresolvedReference") == {OA + "W3": (oa,)}
    assert sources(graph, "W1", "dcterms:title") == {"Peat": (cr,)}
    assert sources(graph, "W1", "kg:retracted") == {"true": ("crossref:10.5555/notice",)}
    assert sources(graph, "A1", "foaf:name") == {
        "Ilse Varnholt": ("crossref (1 mention)", "openalex (1 mention)")
    }
    shown = json.loads(run("show", "doi:10.5555/A", "--format", "json", "--store", graph.path).stdout)
    assert [record["content"] for record in shown["records"]] == records
    said = {"crossref": "Peat", "openalex": "Moss"}
    assert shown["conflicts"] == [{"field": "title", **said, "values": said}]
    assert [(found["value"], found["origin"][-6:]) for found in shown["findings"]] == [
        ("0000-0000", "line 1")
    ]
    assert graph.show("10.5555/y").state == "only linked to"
    with pytest.raises(NotFoundError):
        graph.show("10.5555/unknown")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "action,subject,field,new value\nset,10.5555/a,title,Mine",
            "line 2: set needs the column 'value'.*new value",
        ),
        ("action,subject,value\nset,10.5555/a,Mine", "needs the column 'field'"),
        ("action,subject,ror\naffiliation,Fjell,02mhbdp94", "affiliation needs the column 'value'"),
        ("action,subject,field,value,Value\nset,10.5555/a,title,Mine,", "two columns named 'value'"),
    ],
)
def test_a_column_that_a_row_needs_must_be_in_the_header(graph, text, said):
    graph.add(crossref("a"))
    with pytest.raises(InputError, match=said):
        graph.correct(graph.file(text))
    assert graph.values("?w dcterms:title ?x") == ["Study a"]
    assert graph.correct(graph.file("action,subject\nexclude,10.5555/a")).totals["publications"] == 0
