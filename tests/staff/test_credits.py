"""Finding the staff among the authors, and crediting their units."""

import csv
import json
import random

import openpyxl
import pytest

from scholargraph import InputError, UsageError
from scholargraph.archive.records import Archive

from support import DOI, OA, ORCIDS, Scratch, authorship, crossref, openalex, person, run
from tangle import random_record
from world import iri, short

HERE, ELSEWHERE = ({"id": f"{OA}I{n}", "display_name": f"College {n}"} for n in (1, 2))
HEADER = "Name,ORCID iD,OpenAlex id,Unit,Start date,End date"


def by(name, number, orcid=None, at=(HERE,)):
    return authorship(name, number, orcid, institutions=list(at))


def work(number, *authors, date="2021-03-04"):
    return openalex(number, authorships=list(authors), publication_date=date, publication_year=None)


def staff(graph, *rows, name="staff.csv", **options):
    return graph.staff(graph.file("\n".join([HEADER, *rows]), name), "I1", **options)


def credited(graph):
    rows = graph.rows("SELECT ?work ?name { ?work kg:creditedTo/rdfs:label ?name }")
    return sorted(f"{work.removeprefix(OA)} {name}" for work, name in rows)


def test_units_count_each_work_once_with_fractions_beside(staffed):
    columns = "parent_name", "works", "fractional", "members", "matched"
    for engine in ("oxigraph", "columns"):
        rows = {row["name"]: tuple(map(row.get, columns)) for row in staffed.query("units", engine=engine)}
        assert rows == {
            "Earth": ("Institute U", 3, 1.333, 2, 2),
            "Soil": ("Earth", 2, 0.833, 1, 1),
            "Water": ("Earth", 1, 0.5, 1, 1),
            "Arts": ("Institute U", 0, 0, 2, 1),
            "Law": ("Arts", 0, 0, 1, 1),
            "Music": ("Arts", None, None, 1, 0),
        }


def test_the_summary_says_who_was_not_found_and_what_was_not_credited(staffed):
    summary = staffed.summary
    assert (summary.by_identifier, summary.by_name, summary.unused_columns) == (2, 1, ["Salary"])
    assert [(one.line, one.name) for one in summary.not_found] == [(5, "Zed Ulvang")]
    assert (summary.credited, summary.without_institution, summary.elsewhere, summary.outside_membership) == (
        3,
        1,
        1,
        1,
    )


def test_a_unit_selects_works_by_name_path_or_iri(staffed):
    def works(unit):
        return "".join(sorted(short(row["work"]) for row in staffed.query("works", {"unit": unit})))

    (water,) = staffed.values("?x a org:OrganizationalUnit ; rdfs:label 'Water'")
    assert [works(one) for one in ("earth", "Earth / Soil", water, ["Law", "Water"])] == [
        "abd",
        "ab",
        "d",
        "d",
    ]
    assert [row["name"] for row in staffed.query("author-metrics", {"unit": "Earth"})] == [
        "Ann Moe",
        "Di Moe",
    ]
    with pytest.raises(UsageError, match="Did you mean 'Water'"):
        works("Wat")


def test_memberships_are_org_triples_and_the_graph_conforms(staffed):
    pattern = (
        f"?m org:member <{iri('Ann')}> ; org:memberDuring/kg:endDate ?end ; "
        f"org:organization/org:unitOf/org:unitOf <{iri('U')}> BIND(STR(?end) AS ?x)"
    )
    assert staffed.values(pattern) == ["2019-12-31"]
    assert staffed.validate().conforms


def test_show_says_why_a_work_is_credited_or_not(staffed):
    shown = " ".join(run("show", iri("b"), "--store", staffed.path).stdout.split())
    assert "Earth / Soil" in shown
    assert "staff.csv, line 2) is a member from 2015-01-01 until 2019-12-31 with 12 more months" in shown
    assert "but it gives them only other institutions" in shown


def test_an_unused_column_reaches_neither_the_graph_nor_the_archive(staffed):
    archive = Archive(staffed.path / "archive.sqlite")
    (table,) = archive.of_source("staff")
    archive.close()
    assert b"Ulvang" in table.body
    assert b"61234" not in table.body + b"".join(staffed.lines())


def test_people_are_found_by_identifier_through_aliases_and_else_by_a_name_that_is_clear(graph, tmp_path):
    graph.add(
        work(1, by("A. Varnholt", 1, ORCIDS[0])),
        work(2, by("Bo Quenby", 2, ORCIDS[1])),
        work(3, by("Cy Ost", 3)),
        work(4, by("Cy Ost", 4)),
        work(5, by("Åse Müller-Lund", 5)),
        work(6, by("Eli Ulvang", 6, at=[ELSEWHERE])),
        work(7, by("Y. Wang", 7)),
        work(8, by("J. Ormerod", 8)),
    )
    summary = staff(
        graph,
        f"Ann Married,{ORCIDS[0]},,One,,",
        "Bo Quenby,,A2,Two,,",
        "Cy Ost,,,Three,,",
        '"Muller-Lund, Ase",,,Four,,',
        "Eli Ulvang,,,Five,,",
        "Yi Wang,,,Six,,",
        "Jo Ormerod,,,Seven,,",
        "Jan Ormerod,,,Eight,,",
        review=tmp_path / "review.csv",
    )
    assert credited(graph) == ["W1 One", "W2 Two", "W5 Four"]
    assert [one.name for one in summary.ambiguous] == ["Cy Ost", "Yi Wang", "Jo Ormerod", "Jan Ormerod"]
    with (tmp_path / "review.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["line"], row["outcome"], row["candidate"]) for row in csv.DictReader(file)]
    assert rows[1:4] == [("4", "ambiguous", OA + "A3"), ("4", "ambiguous", OA + "A4"), ("6", "not found", "")]


def test_other_spellings_match_and_near_misses_and_strangers_are_for_review(graph, tmp_path):
    names = "Felix Kühnle", "Eli Bo Cy Al-Moe", "Jeff Ulvang", "Abel M. Quenby", "Di Ost"
    graph.add(*(work(n, by(name, n)) for n, name in enumerate(names, 1)))
    rows = "Felix Kuehnle,,", "Eli Al-Moe,,", "Jeffrey Ulvang,,", "Quenby Abel,,", "Gus Lie,,A5"
    summary = staff(graph, *(f"{row},Soil,," for row in rows), review=tmp_path / "review.csv")
    assert credited(graph) == ["W1 Soil", "W2 Soil", "W5 Soil"]
    assert "The identifier of Gus Lie (line 6) is that of Di Ost" in summary.notes[0]
    with (tmp_path / "review.csv").open(encoding="utf-8-sig") as file:
        assert [row["candidate_name"] for row in csv.DictReader(file)] == list(names[2:])


def test_units_of_one_name_are_told_apart_by_their_institutions(graph, caplog):
    graph.add(work(1, by("Ann Moe", 1)), work(2, by("Bo Lie", 2, at=[ELSEWHERE])))
    staff(graph, "Ann Moe,,,Soil,,", "Cy Ost,,,Law,,")
    graph.staff(graph.file("Name,Faculty,Unit\nBo Lie,Earth,Soil"), "I2")
    with pytest.raises(UsageError, match="College 2 / Earth / Soil, 1 work"):
        graph.query("works", {"unit": "Soil"})
    assert [row["work"] for row in graph.query("works", {"unit": "College 2 / Soil"})] == [OA + "W2"]
    assert not graph.query("works", {"unit": "Law"})
    assert "No member of Law was found" in caplog.text


def test_the_dates_of_membership_and_the_time_after_leaving(graph):
    dates = "2017-12-31", "2018-02-01", "2019-06-30", "2020-06-30", "2020-07-01", None
    graph.add(*(work(n, by("Ann Moe", 1), date=date) for n, date in enumerate(dates, 1)))
    rows = "Ann Moe,,A1,Soil,2018-02-01,2019-06", "Ann Moe,,A1,Water,2020-07,"
    staff(graph, *rows)
    assert credited(graph) == ["W2 Soil", "W3 Soil", "W4 Soil", "W5 Water"]
    staff(graph, *rows, grace=0)
    assert credited(graph) == ["W2 Soil", "W3 Soil", "W5 Water"]


def test_only_a_work_written_elsewhere_alone_is_left_out_and_a_share_is_split(graph):
    graph.add(
        work(1, by("Ann Moe", 1, at=[ELSEWHERE]), by("Cy Ost", 3)),
        work(2, by("Ann Moe", 1, at=[ELSEWHERE, HERE]), by("Bo Lie", 2), by("Cy Ost", 3), by("Di Ost", 4)),
        work(3, by("Ann Moe", 1, at=[])),
    )
    staff(graph, "Ann Moe,,A1,Soil,,", "Ann Moe,,A1,Water,,", "Bo Lie,,A2,Soil,,")
    assert credited(graph) == ["W2 Soil", "W2 Water", "W3 Soil", "W3 Water"]
    shares = {row["name"]: row["fractional"] for row in graph.query("units")}
    assert shares == {"Soil": 1 / 8 + 1 / 4 + 1 / 2, "Water": 1 / 8 + 1 / 2}


def test_a_table_replaces_its_earlier_version_and_can_be_withdrawn(graph):
    graph.add(work(1, by("Ann Moe", 1)))
    before = graph.lines()
    staff(graph, "Ann Moe,,,Soil,,")
    staff(graph, "Ann Moe,,,Water,,")
    with pytest.raises(InputError, match="line 3"):
        staff(graph, "Ann Moe,,,Fire,,", "Bo Lie,,,Fire,soon,")
    assert credited(graph) == ["W1 Water"]
    graph.staff(graph.path.parent / "staff.csv", withdraw=True)
    assert graph.lines() == before


def test_later_loads_bring_and_take_away_credits(graph):
    graph.load()
    assert "No loaded work names" in staff(graph, "Ann Moe,,,Soil,,", f"Bo Lie,{ORCIDS[0]},,Law,,").notes[0]
    graph.add(work(1, by("Ann Moe", 1)), crossref("a", author=[person("B. Lie", ORCIDS[0])]))
    assert credited(graph) == ["W1 Soil", f"{DOI}a Law"]
    graph.add(work(2, by("Ann Moe", 2)))
    assert credited(graph) == [f"{DOI}a Law"]
    graph.assert_equals_rebuild()


@pytest.mark.parametrize("seed", range(4))
def test_an_update_equals_a_rebuild_among_tangled_records(graph, seed):
    rng = random.Random(seed)
    graph.add(*(random_record(rng, 2020) for _ in range(25)))
    if seed % 2:
        graph.link(join="all")
    rows = "Ann Moe,,,Soil,,", "Bo Quenby,,A2,Law,2019,", f"Al Moe,{ORCIDS[0]},,Soil,,2021"
    staff(graph, *rows)
    seen = credited(graph)
    for year in (2021, 2022, 2023):
        graph.add(*(random_record(rng, year) for _ in range(6)))
        seen += credited(graph)
    assert seen
    graph.assert_equals_rebuild()


def test_the_commands_of_a_research_office(tmp_path):
    with Scratch(tmp_path / "store") as graph:
        graph.add(work(1, by("Ann Moe", 1)))
    book, path, store = openpyxl.Workbook(), tmp_path / "staff.xlsx", ("--store", tmp_path / "store")
    for row in (["Surname", "First name", "Department"], ["Moe", "Ann", '=1+1 "} <b>'], ["Lie", "Bo", "Law"]):
        book.active.append(row)
    book.active["C2"].data_type = "s"
    book.save(path)
    assert "scholargraph staff" in run("load", path, *store).stderr
    done = run("staff", path, "--institution", "College 1", "-f", "json", *store)
    assert json.loads(done.stdout)["credited"] == 1
    assert "Bo Lie (line 3)" in done.stderr
    assert run("report", "-o", tmp_path / "report.html", "-p", "institution=I1", *store).returncode == 0
    assert "=1+1 &#34;} &lt;b&gt;" in (tmp_path / "report.html").read_text()


def test_a_person_who_is_two_authors_is_one_member(graph):
    graph.add(work(1, by("Cy Ost", 1)), work(2, by("Cy Ost", 2)))
    staff(graph, "Cy Ost,,A1; A2,One,,", "Di Absent,,,One,,")
    (row,) = graph.query("units")
    assert (row["works"], row["members"], row["matched"]) == (2, 2, 1)
    assert "Of the 2 people in One, 1 could be found" in " ".join(
        graph.report(graph.path.with_name("r.html"), {"unit": "One"})
    )
