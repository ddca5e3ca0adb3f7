"""The report on the small literature of world.py, as a workbook, as a page, and from the server."""

import io
import re

import pytest
from report_files import Workbook

from scholargraph import UsageError

from support import Server, crossref, run
from world import iri, short


@pytest.fixture
def workbook(tmp_path):
    def made(graph, **params):
        graph.report(tmp_path / "report.xlsx", params)
        return Workbook(tmp_path / "report.xlsx")

    return made


def test_the_key_figures_stand_beside_the_previous_periods_with_their_bases(staffed, workbook):
    book = workbook(staffed, institution=iri("U"), year=2020)
    assert book.rows("Key figure", 4) == [
        ("Works", 1, 1, 1, 1),
        ("Open access", 0, 1, 100, 1),
        ("International collaboration", 100, 1, 100, 1),
        ("Mean citation impact", 1, 1, 2, 1),
        ("Median citation impact", 1, 1, 2, 1),
        ("In the most cited tenth", 0, 1, 100, 1),
        ("Citations", 2, 1, 10, 1),
        ("Retracted works", 0, 1, 0, 1),
    ]
    assert book.behind["Key figures", "Open access, 2019"] == {iri("a")}
    assert f"generation {staffed.status().generation} of the store" in book.sentences[None]


def test_the_figures_and_the_works_behind_them(staffed, workbook):
    book = workbook(staffed)
    assert book.rows("Works by type", 1) == [("Article", 6)]
    assert book.rows("Works by unit", 2) == [
        ("Earth", 3, 1.33),
        ("Soil", 2, 0.83),
        ("Water", 1, 0.5),
        ("Credited to no unit", 3, None),
    ]
    assert book.rows("Leading funders", 1) == [("Funder F1", 3), ("Funder F2", 1), ("Funder F3", 1)]
    assert book.rows("Article processing charges", 4) == [("Fjord Press", 1000, 1, 900, 1)]
    assert book.rows("Retracted works", 3) == [("Study r", None, 2017, "2020-06")]
    assert ("Staff tables", None, 1) in book.rows("Sources", 2)
    assert set(map(short, book.behind["Works by unit", "Earth"])) == set("abd")
    assert set(map(short, book.behind["Open access by route", "Not known"])) == set("er")
    assert "roll-up of sub-units is partial" in book.sentences["Leading funders"]
    for title in book.figures.keys() - {"Key figure"}:
        assert re.match(r"Base: .*\d.* Method: \w", book.sentences[title]), title


def test_a_unit_with_no_known_author_is_not_said_to_have_no_works(staffed, workbook):
    book = workbook(staffed, institution=iri("U"))
    rows = [(*row[:2], row[-1]) for row in book.rows("Works by unit", 7)]
    assert rows[:3] == [("Arts", 0, "1 of 2"), ("Law", 0, "1 of 1"), ("Music", None, "0 of 1")]
    assert "That holds for 1 work, which the units' own reports count" in book.sentences["Works by unit"]
    notes = workbook(staffed, unit="Music").sentences[None]
    assert "Of the 1 person in Music, 0 could be found among the authors" in notes


def test_what_is_not_known_is_not_zero(graph, workbook):
    graph.add(crossref("a"))
    book = workbook(graph, year=2021)
    assert {row[0]: row[1:] for row in book.rows("Key figure", 3)} == {
        "Works": (1, 1, None),
        "Retracted works": (0, 1, None),
        **{row[0]: (None, 0, None) for row in book.rows("Key figure", 0)[1:-1]},
    }
    assert "No works of 2020 are loaded" in book.sentences[None]
    assert "No works were selected" in workbook(graph, year=1999).sentences[None]


def test_a_cut_list_says_so_and_text_stays_text(graph, workbook, tmp_path):
    title = "=SUM(1) &lt;script&gt;"
    graph.add(*(crossref(f"w{n}", title=[f"{title} {n}"], is_referenced_by_count=n + 1) for n in range(12)))
    assert workbook(graph).rows("Most cited works", 0)[0] == ("=SUM(1) <script> 11",)
    graph.report(tmp_path / "report.html", title="R&D <b>")
    page = (tmp_path / "report.html").read_text()
    assert "Of 12, the page has the first 10 and the workbook all." in page
    assert "<h1>R&amp;D &lt;b&gt;</h1>" in page
    assert not re.search(r"<script|<link|<img|src=|url\(", page)


def test_a_wrong_request_is_explained_and_writes_nothing(world, tmp_path):
    with pytest.raises(UsageError, match="print the page from a browser"):
        world.report(tmp_path / "report.pdf")
    done = run("report", "-o", tmp_path / "report.html", "-p", "colour=red", "--store", world.path)
    assert "has no parameter colour" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_server_gives_the_same_report(staffed, tmp_path):
    staffed.report(tmp_path / "report.html", {"unit": "Earth", "from": 2020})
    with Server(staffed.path) as server:
        page = server.http.get("report?unit=Earth&from=2020")
        assert page.content == (tmp_path / "report.html").read_bytes()
        assert "<span>Topic</span> Topic T1 (2 works)<" in page.text
        assert "<span>Funder</span> Funder F1 (2 works)<" in page.text
        assert "<span>Partner institution</span> Institute P (2 works), level with Institute Q" in page.text
        assert "<span>Part of</span> Institute U<" in page.text
        assert "<span>Country abroad</span> Germany" in page.text
        book = Workbook(io.BytesIO(server.http.get("report?access=gold&access=green&format=xlsx").content))
        assert [short(work["Work"]) for work in book.works] == ["a", "c"]
        wrong = "unit=Fire", "format=pdf", "from=soon"
        assert [server.http.get(f"report?{one}").status_code for one in wrong] == [400] * 3
        for kind in ("org:OrganizationalUnit", "org:Membership", "kg:Credit"):
            path = staffed.values(f"?x a {kind}")[0].removeprefix("http://localhost:7878/")
            for accept in ("text/html", "text/turtle"):
                assert server.http.get(path, headers={"accept": accept}, follow_redirects=True).is_success


def test_a_corrected_work_is_marked_and_counted(graph, workbook):
    graph.add(crossref("a"), crossref("b"))
    graph.fix("set,10.5555/a,oa_status,gold,")
    book = workbook(graph)
    assert {row[0]: row[1] for row in book.rows("Sources", 2)} == {"Crossref": 2, "Corrections": 1}
    assert sorted(row["Sources"] for row in book.works) == ["Crossref", "Crossref; correction"]
