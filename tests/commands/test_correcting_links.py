"""Corrections that add and remove links, files with a column for marks, and workbooks."""

import datetime
import zipfile

import pytest
from openpyxl import Workbook, load_workbook

from scholargraph import InputError

from support import DOI, OA, ROR, authorship, crossref, openalex, person, ror

FJELL, TARN = "02mhbdp94", "00k4n6c32"
HEADER = ["action", "subject", "field", "value", "note"]


def placed(name, *ids):
    return authorship(
        name, institutions=[{"id": f"{OA}I{id[-2:]}", "ror": ROR + id, "display_name": id} for id in ids]
    )


def workbook(graph, *sheets):
    book = Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path := graph.path.parent / "corrections.xlsx")
    return path


def test_an_institution_is_added_and_removed_for_a_work_or_one_author(graph):
    graph.add(
        openalex(1, "a", authorships=[placed("Ann Moe", FJELL), placed("Bo Quenby", FJELL)]), crossref("b")
    )
    before = graph.lines()
    places = "SELECT ?n ?x { ?a kg:position ?n ; pro:relatesToOrganization ?x } ORDER BY ?n"
    graph.fix(f"remove,10.5555/a,author.1.institution,{FJELL}", f"add,W1,author.1.institution,{TARN}")
    assert graph.rows(places) == [(1, ROR + TARN), (2, ROR + FJELL)]
    graph.fix("remove,10.5555/a,institution,I94", f"add,10.5555/b,institution,{FJELL}")
    assert (graph.rows(places), graph.values(f"?x kg:institution <{ROR}{FJELL}>")) == ([], [DOI + "b"])
    assert [one.sources for one in graph.show("10.5555/b").values if one.value == ROR + FJELL] == [
        ("correction",)
    ]
    graph.assert_equals_rebuild()
    graph.fix()
    assert graph.lines() == before


def test_a_funder_is_removed_with_its_awards_even_if_matched(graph):
    funders = [
        {"name": "Tarn Bog Foundation", "award": ["7"]},
        {"name": "Fen Fund", "DOI": "10.13039/2", "award": ["8"]},
    ]
    author = [person("Ann Moe", affiliation=[{"name": "Fjell University"}])]
    graph.add(
        ror(TARN, "Tarn Bog Foundation", ["1"]),
        ror(FJELL, "Fjell University"),
        crossref("a", funder=funders, author=author),
    )
    graph.link()
    assert graph.count("?w kg:match ?m ; a kg:Publication") == 2
    graph.fix(
        "remove,10.5555/a,funder,10.13039/1",
        f"remove,10.5555/a,institution,{FJELL}",
        f"add,10.5555/a,funder,{FJELL}",
    )
    assert graph.values("?w frapo:hasFundingAgency ?x") == ["https://doi.org/10.13039/2", ROR + FJELL]
    assert graph.values("?w frapo:isFundedBy/frapo:hasGrantNumber ?x") == ["8"]
    assert graph.count("?w kg:match|kg:institution ?m") == 0
    graph.assert_equals_rebuild()


def test_removing_what_a_work_does_not_have_leaves_a_finding(graph):
    graph.add(crossref("a"))
    graph.fix(f"remove,10.5555/a,institution,{FJELL}")
    assert graph.found("noted") == {("remove institution", FJELL)}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([f"add,10.5555/a,venue,{FJELL}"], "cannot be added or removed"),
        (["add,10.5555/a,funder,W1"], "identifies no organisation"),
        (["add,10.5555/a,funder,"], "is not an identifier"),
        ([f"add,{TARN},funder,{FJELL}"], "identifies no work"),
        ([f"add,10.5555/a,author.2.institution,{FJELL}"], "has no author.2.institution"),
        ([f"set,10.5555/a,funder,{FJELL}"], "Use the action add or remove"),
        ([f"add,10.5555/a,funder,{FJELL}", f"remove,10.5555/a,funder,{ROR}{FJELL}"], "contradicts line 2"),
    ],
)
def test_a_bad_edit_is_refused(graph, rows, message):
    graph.add(crossref("a"))
    with pytest.raises(InputError, match=message):
        graph.fix(*rows)
    assert graph.corrections() == []


def test_only_marked_rows_take_effect(graph):
    graph.add(*map(crossref, "abcd"))
    rows = [
        "action,subject,Apply",
        "exclude,10.5555/a,X",
        "exclude,10.5555/b,",
        "exclude,10.5555/c,no",
        "exclude,nonsense",
    ]
    report = graph.correct(graph.file("\n".join(rows), "review.csv"))
    assert graph.values("?w bibo:doi ?x") == ["10.5555/b", "10.5555/c", "10.5555/d"]
    assert "3 of 4 rows have no x under apply" in report.notes[0]
    with pytest.raises(InputError, match="line 6: 'maybe' is not a mark"):
        graph.correct(graph.file("\n".join([*rows, "exclude,10.5555/d,maybe"]), "review.csv"))


def test_a_review_as_a_workbook_does_nothing_until_it_is_marked(graph):
    graph.add(
        ror(FJELL, "Institute of Physics"),
        crossref("a", author=[person("Ann Moe", affiliation=[{"name": "=Institute of Physics"}])]),
    )
    graph.link(review=(path := graph.path.parent / "review.xlsx"))
    graph.correct(path)
    assert graph.values("?w kg:institution ?x") == []
    book = load_workbook(path)
    book.active["F2"] = "x"
    book.save(path)
    graph.correct(path)
    assert graph.values("?w kg:institution ?x") == [ROR + FJELL]


def test_a_workbooks_numbers_dates_and_flags_mean_what_they_show(graph):
    graph.add(crossref("a"), crossref("b"))
    table = [
        ["Corrections for the yearly report"],
        [],
        [name.title() for name in HEADER],
        ["set", "10.5555/a", "year", 2017.0, "two\nlines"],
        ["set", "10.5555/b", "date", datetime.datetime(2019, 6, 14)],
        ["set", "10.5555/b", "retracted", True],
    ]
    graph.correct(workbook(graph, [["Read me"]], table))
    assert graph.values("?w dcterms:issued ?d BIND(STR(?d) AS ?x)") == ["2017", "2019-06-14"]
    assert graph.values("?x kg:retracted true") == [DOI + "b"]
    assert sorted(row["origin"][-6:] for row in graph.corrections()) == ["line 4", "line 5", "line 6"]


def test_a_workbook_that_cannot_be_trusted_is_refused(graph):
    graph.add(crossref("a"))
    for sheets, message in (
        ([[HEADER, ["set", "10.5555/a", "title", "=A1"]]], "formula in D2 has no result"),
        ([[HEADER, ["set", "10.5555/a", "title", "#N/A"]]], "D2"),
        ([[HEADER], [HEADER]], "Keep one"),
        ([[["nothing"]]], "no header was found"),
    ):
        with pytest.raises(InputError, match=message):
            graph.correct(workbook(graph, *sheets))
    whole = workbook(graph, [HEADER]).read_bytes()
    with pytest.raises(InputError, match="damaged"):
        graph.correct(graph.file(whole[: len(whole) // 2], "cut.xlsx"))
    with zipfile.ZipFile(path := graph.path.parent / "large.xlsx", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/worksheets/sheet1.xml", bytes(110 << 20))
    with pytest.raises(InputError, match="unpacks to over 100 MB"):
        graph.correct(path)
