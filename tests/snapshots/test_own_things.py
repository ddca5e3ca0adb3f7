"""The user's own things in `show`, on pages and in `validate`; and what Python programs pass to `load`."""

import io
import json

import pytest
import rdflib

from scholargraph import UsageError

from support import DOI, EXAMPLES, HEAD, OA, Server, crossref, openalex, run


def test_show_traces_whatever_search_finds(graph, staffed):
    graph.add(openalex(1, "a"))
    own = (
        f"{HEAD} :peat rdfs:label 'Peat project' ; :made <{DOI}a> . <{OA}W1> :room 7 . "
        f":g {{ <{DOI}a> :note 'x' }}"
    )
    graph.load(graph.file(own, "projects.trig"))
    graph.update("INSERT DATA { <urn:x:ann> <urn:x:leads> <urn:x:peat> }")
    project = graph.show(graph.search("peat")[0].iri)
    assert (project.label, project.state) == ("Peat project", "in the graph")
    file = ("your RDF: projects.trig",)
    assert project.values == [
        ("Your statements", "rdfs:label", "Peat project", file),
        ("Your statements", "urn:x:made", DOI + "a", file),
        ("Your links to it", "urn:x:leads", "urn:x:ann", ("your RDF: written",)),
    ]
    assert [one[:3] for one in graph.show("W1").values if one.sources == file] == [
        ("Your statements, in the graph <urn:x:g>", "urn:x:note", "x"),
        ("Your links to it", "urn:x:made", "urn:x:peat"),
        (f"Your statements, as {OA}W1", "urn:x:room", "7"),
    ]
    assert (
        "urn:x:leads  urn:x:ann  [your RDF: written]"
        in run("show", "urn:x:peat", "--store", graph.path).stdout
    )
    unit = staffed.show(staffed.search("Water")[0].iri)
    assert ("", "rdfs:label", "Water", ("staff table",)) in unit.values


def test_a_page_finds_the_users_link_among_thousands(graph):
    citing = [crossref(f"c{n}", author=[], reference=[{"key": "1", "DOI": "10.5555/a"}]) for n in range(2500)]
    links = "".join(f":list{n} rdfs:label 'Reading list {n}' ; :recommends <{DOI}a> .\n" for n in range(12))
    graph.load(crossref("a"), citing, graph.file(HEAD + links))
    with Server(graph.path) as server:
        page = server.http.get("doi/10.5555/a", headers={"accept": "text/html"}).text
    assert [n for n in range(12) if f"Reading list {n}<" not in page] == []


def test_a_second_value_gets_a_warning_that_points_to_correct(graph):
    graph.add(crossref("a"), crossref("b"))
    own = (
        f"{HEAD} <{DOI}a> kg:year 2020 ; prism:keyword 'x', 'y' . <{DOI}b> kg:year 2021 ; "
        f"bibo:volume '1' . :mine kg:year 1, 2 ."
    )
    (note,) = graph.load(graph.file(own)).notes
    assert note.startswith(f"{DOI}a kg:year 2020: ")
    (warning,) = [one for one in graph.validate().results if one.constraint == "sh:MaxCount"]
    assert (warning.severity, warning.doi, warning.path, warning.value) == (
        "warning",
        "10.5555/a",
        "kg:year",
        "2020",
    )
    assert "scholargraph correct" in run("validate", "--store", graph.path).stdout
    assert "scholargraph correct" in graph.update(f"INSERT DATA {{ <{DOI}b> bibo:volume '2' }}").notes[0]


def test_dicts_load_as_their_files_do(graph, examples):
    class Work(dict):
        """pyalex's records are of such a class, and its pages are lists of them."""

    first, *rest = (json.loads(path.read_text()) for path in sorted(EXAMPLES.glob("*.json")))
    report = graph.load(first, ([Work(one)] for one in rest))
    assert (report.ok, report.outcomes, graph.lines()) == (True, {"new": 4}, examples.lines())
    assert graph.load(EXAMPLES).outcomes == {"unchanged": 4}


def test_what_is_no_record_is_named_and_the_rest_is_kept(graph):
    def failing():
        yield {
            "status": "ok",
            "message-type": "work-list",
            "message": {"items": [crossref("a"), crossref("b")]},
        }
        yield from (7, {"title": "x"}, crossref("c", score=float("nan")))
        raise ConnectionError("https://api.example/?api_key=s3cret")

    report = graph.load(failing())
    assert graph.values("?x a kg:Publication") == [DOI + "a", DOI + "b"]
    assert sorted(problem[:6] for problem in report.problems) == ["item 2", "item 3", "item 4", "item 5"]
    assert "s3cret" not in str(report.problems)
    for wrong in (7, None, b"{}", io.StringIO("{}")):
        with pytest.raises(UsageError, match="a record as a dict"):
            graph.load(wrong)


def test_an_rdflib_graph_loads_as_written_triples(graph):
    mine = rdflib.Graph().parse(data=f"{HEAD} :a :room [ :number 07 ] ; rdfs:label 'Tourbière'@fr .")
    graph.load(mine)
    assert not graph.load(mine).published
    assert graph.values("?a <urn:x:room>/<urn:x:number> ?x") == [7]
    dataset = rdflib.Dataset()  # whose `parse`, in rdflib 7.1, returns the default graph alone
    dataset.parse(data=f"{HEAD} :b :p 1 . :g {{ :c :p 2 }}", format="trig")
    graph.load(dataset, graph="urn:x:h")
    assert graph.rows("SELECT ?g ?n { GRAPH ?g { ?s ?p ?n } } ORDER BY ?n") == [
        ("urn:x:h", 1),
        ("urn:x:g", 2),
    ]
    assert graph.update("CLEAR ALL").deleted == 5
    mine.add((rdflib.URIRef("relative"), rdflib.RDF.type, rdflib.RDFS.Class))
    assert "'relative' is no absolute IRI" in graph.load(mine).problems[0]


def test_a_result_is_a_table_in_a_notebook(examples):
    shown = examples.query('SELECT ?s ?text { ?s ?p ?o BIND("<script>" AS ?text) } LIMIT 60')._repr_html_()
    assert (shown.count("<tr>"), shown.count("&lt;script&gt;"), "<script>" in shown) == (51, 50, False)
    assert "<th>text</th>" in shown
    assert "The first 50 of 60 rows." in shown
