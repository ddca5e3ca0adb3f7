"""Each export, read back by somebody else's parser."""

import csv
import html
import io
import json

import networkx
import openpyxl
import pybtex.database
import pytest
import rdflib
import rispy
from citeproc import Citation, CitationItem, CitationStylesBibliography, CitationStylesStyle, formatter
from citeproc.source.json import CiteProcJSON
from pylatexenc.latex2text import LatexNodes2Text

from scholargraph import UsageError
from scholargraph.export.bibliographies import ris
from scholargraph.export.entries import Entry, Values

from support import DOI, authorship, crossref, openalex, person, run
from world import iri, short

TITLE = '=HYPERLINK("x") 50% of {DNA} & Ørsted_1, $5'


@pytest.fixture
def awkward(graph):
    authors = [
        person("Åse Moe"),
        {"name": "Peat and Moss, Ltd"},
        {"given": "Jan", "family": "de la Mer", "suffix": "Jr."},
    ]
    journal = {"ISSN": ["0028-0836"], "container_title": ["@Nature"], "issue": "1-2", "page": "7-9"}
    graph.add(
        crossref("a_1", title=[TITLE], author=authors, **journal),
        crossref("b", title=["Unbalanced } \\ brace"], author=[person("Bo Moe")], type="book-chapter"),
        openalex(3, authorships=[authorship("Piet van der Berg", 1)], is_retracted=True),
    )
    return graph


def exported(graph, format, **options):
    output = io.BytesIO()
    graph.export(output, format, **options)
    return output.getvalue()


def test_bibtex(awkward):
    first, second, third = pybtex.database.parse_bytes(exported(awkward, "bibtex"), "bibtex").entries.values()
    assert (first.type, second.type) == ("article", "incollection")
    assert first.key != second.key
    assert first.persons["author"][2].lineage_names == ["Jr."]
    assert LatexNodes2Text().latex_to_text(first.fields["title"]) == TITLE
    assert [one.last_names for one in first.persons["author"]] == [["Moe"], ["{Peat and Moss, Ltd}"], ["Mer"]]
    assert [first.fields[name] for name in ("doi", "pages", "year", "month")] == [
        "10.5555/a_1",
        "7--9",
        "2021",
        "March",
    ]
    assert (third.persons["author"][0].prelast_names, third.fields["note"]) == (["van", "der"], "Retracted")


def test_ris(awkward):
    first, second, _ = rispy.loads(exported(awkward, "ris").decode())
    assert (first["title"], first["doi"], first["year"], first["date"]) == (
        TITLE,
        "10.5555/a_1",
        "2021",
        "2021/03/04/",
    )
    assert first["authors"] == ["Moe, Åse", "Peat and Moss Ltd,", "de la Mer, Jan, Jr."]
    assert (first["type_of_reference"], second["type_of_reference"]) == ("JOUR", "CHAP")


def test_csl_json(awkward):
    items = json.loads(exported(awkward, "csl-json"))
    assert items[0]["author"][1] == {"literal": "Peat and Moss, Ltd"}
    style = CitationStylesStyle("harvard-cite-them-right", validate=False)
    bibliography = CitationStylesBibliography(style, CiteProcJSON(items), formatter.plain)
    bibliography.register(Citation([CitationItem(DOI + "a_1")]))
    (printed,) = map(str, bibliography.bibliography())
    assert all(part in printed for part in ("Moe, Å.", "(2021)", "50% of {DNA}", "@Nature", "7–9"))


def test_no_cell_of_the_table_runs_as_a_formula(awkward, tmp_path):
    data = exported(awkward, "csv")
    assert data.startswith(b"\xef\xbb\xbf")
    first, *others = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert (first["title"], first["venue"], first["year"], len(others)) == (
        "'" + TITLE,
        "'@Nature",
        "2021",
        2,
    )
    awkward.export(tmp_path / "works.xlsx")
    header, row, *_ = openpyxl.load_workbook(tmp_path / "works.xlsx").active.iter_rows()
    cells = {name.value: (cell.value, cell.data_type) for name, cell in zip(header, row, strict=True)}
    assert [cells[name] for name in ("title", "issue", "year")] == [(TITLE, "s"), ("1-2", "s"), (2021, "n")]


# From the table in world.py. The preprint and the notice are no output.
NETWORKS = {
    "coauthorship": {"Ann Bo 2", "Ann Cy 1", "Bo Cy 1", "Cy Di 1"},
    "citation": {"a b 1", "b r 1", "a c 1", "b c 1", "c r 1"},
    "co-citation": {"a r 2", "a p 1", "a b 1", "b p 1", "p r 1", "b r 1"},
    "coupling": {"b c 2", "c d 1"},
}


def edge(source, target, weight):
    return f"{' '.join(sorted((short(source), short(target))))} {weight}"


@pytest.mark.parametrize("kind", NETWORKS)
def test_networks(world, kind):
    read = networkx.parse_graphml(exported(world, "graphml", network=kind))
    assert {edge(*one) for one in read.edges(data="weight")} == NETWORKS[kind]
    assert kind != "citation" or (read.has_edge(iri("b"), iri("a")) and not read.has_edge(iri("a"), iri("b")))
    network = json.loads(exported(world, "vosviewer", network=kind))["network"]
    urls = {item["id"]: item["url"] for item in network["items"]}
    assert {
        edge(urls[one["source_id"]], urls[one["target_id"]], one["strength"]) for one in network["links"]
    } == NETWORKS[kind]


def test_a_network_says_what_its_limits_left_out(world, tmp_path):
    done = run(
        "export", "--store", world.path, "-o", tmp_path / "n.graphml", "--max-authors", 2, "--max-nodes", 2
    )
    assert "more than 2 authors were left out (1)" in done.stderr
    assert "Of 5 nodes, the 2 with" in done.stderr
    assert dict(networkx.read_graphml(tmp_path / "n.graphml").nodes(data="label")) == {
        iri("Ann"): "Ann Moe",
        iri("Bo"): "Bo Moe",
    }


def test_a_query_selects_the_works(world, tmp_path):
    assert run("export", "--store", world.path, "-o", tmp_path / "ann.ris", "-p", "person=A1").returncode == 0
    assert [one["doi"][-1] for one in rispy.load(tmp_path / "ann.ris")] == ["e", "b", "a"]
    part = rdflib.Graph().parse(data=exported(world, "ttl", query="SELECT ?w { ?w kg:oaStatus 'closed' }"))
    described = {short(str(subject)) for subject in part.subjects(rdflib.RDFS.label)}
    assert described & {*"abcdUDLPQ", "Ann", "Di"} == {*"bUDLPQ", "Ann"}
    with pytest.raises(UsageError, match="holds no loaded work"):
        world.export(tmp_path / "x.bib", query="top-authors")
    assert not (tmp_path / "x.bib").exists()


def test_ris_as_zotero_imports_it(graph):
    editor = {"editor": [person("Ed Moe")]}
    graph.add(
        crossref("1", type="edited-book", **editor),
        crossref("2", type="proceedings", **editor),
        crossref("3", type="book-chapter", page="7-9", article_number="e1", **editor),
        crossref("4", type="posted-content", subtype="preprint"),
        crossref("5", article_number="e1002"),
    )
    entries = rispy.loads(exported(graph, "ris").decode())
    wanted = ("type_of_reference", "secondary_authors", "tertiary_authors", "start_page")
    assert [tuple(map(one.get, wanted)) for one in entries] == [
        ("BOOK", None, ["Moe, Ed"], None),
        ("BOOK", None, ["Moe, Ed"], None),
        ("CHAP", ["Moe, Ed"], None, "7"),
        ("MANSCPT", None, None, None),
        ("JOUR", None, None, "e1002"),
    ]


def test_ris_writes_a_year_with_four_digits_in_both_of_its_dates():
    issued = Values(list, {"dcterms:issued": ["0999-03-04"]})
    entry = Entry(DOI + "old", issued, frozenset(), [], [], Values(list), None, False, {})
    (record,) = rispy.loads("".join(ris([entry])))
    assert (record["year"], record["date"]) == ("0999", "0999/03/04/")


def test_a_network_as_vosviewer_can_read_it(graph):
    title, group = "The {111} face of a < b", "R&D <Peat> Group"
    graph.add(crossref("a", title=[html.escape(title)], author=[{"name": html.escape(group)}]), crossref("b"))
    (note,) = graph.export(io.BytesIO(), "vosviewer", network="citation")
    assert "at least three items" in note
    graph.add(crossref("c"))
    items = json.loads(exported(graph, "vosviewer", network="citation"))["network"]["items"]
    assert len({(item["x"], item["y"]) for item in items}) == 3
    texts = items[0]["description"], items[0]["label"]
    assert not set("".join(texts)) & set("<>{}")
    assert html.unescape(texts[0]) == title
    assert html.unescape(texts[1]).startswith("R&D")
