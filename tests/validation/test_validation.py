"""The compiled checks and pySHACL give the same report, and a violation holds its entity back."""

import json

import pytest
from rdflib import RDF, SH, XSD, BNode, Graph, Literal, URIRef
from rdflib.collection import Collection

from scholargraph import UsageError
from scholargraph.validation.built_in import built_in_shapes

from support import DOI, OA, ORCIDS, cites, crossref, openalex, person, run

SHAPES_GRAPH = Graph().parse(data=built_in_shapes())
NOT_CONSTRAINTS = {SH.path, SH.message, SH.severity, SH.property, RDF.type}


def breaking_values(parameter, argument):
    """Values that break one constraint, worked out from the shapes file alone."""
    many = [Literal(f"v{n}") for n in range(3)]
    return {
        SH.minCount: list,
        SH.maxCount: lambda: many[: int(argument) + 1],
        SH.datatype: lambda: [Literal("x", lang="en") if argument == XSD.string else Literal("x")],
        SH.nodeKind: lambda: [Literal("text")],
        SH.pattern: lambda: [Literal('NOT "so"\n')],
        SH.minLength: lambda: [Literal("")],
        SH.minInclusive: lambda: [Literal(int(argument) - 1)],
        SH.maxInclusive: lambda: [Literal(int(argument) + 1)],
        SH["in"]: lambda: [Literal(False)],
        SH.node: lambda: [Literal("2021-02-30", datatype=XSD.date)],
    }[parameter]()


def planted():
    """A graph with one node for each constraint of each shape, and the result that each must give."""
    data, expected = Graph(), set()
    for shape in SHAPES_GRAPH.subjects(RDF.type, SH.NodeShape):
        for inner in SHAPES_GRAPH.objects(shape, SH.property):
            path = SHAPES_GRAPH.value(inner, SH.path)
            for parameter, argument in SHAPES_GRAPH.predicate_objects(inner):
                if parameter in NOT_CONSTRAINTS:
                    continue
                focus = URIRef(f"urn:planted:{len(expected)}")
                if target := SHAPES_GRAPH.value(shape, SH.targetClass):
                    data.add((focus, RDF.type, target))
                if target := SHAPES_GRAPH.value(shape, SH.targetObjectsOf):
                    data.add((URIRef("urn:owner"), target, focus))
                for value in breaking_values(parameter, argument):
                    data.add((focus, path, value))
                name = parameter.fragment
                expected.add(
                    (
                        str(focus),
                        f"sh:{name[0].upper()}{name[1:]}",
                        str(SHAPES_GRAPH.value(inner, SH.message)),
                    )
                )
    data.add((BNode(), RDF.type, URIRef("https://w3id.org/scholargraph/ontology#Publication")))
    return data, expected


def test_both_engines_report_a_breach_of_each_constraint_alike(graph):
    data, expected = planted()
    path = graph.file(data.serialize(format="nt"), "planted.nt")
    compiled, reference = graph.validate(path), graph.validate(path, engine="pyshacl")
    assert (compiled.engine, reference.engine) == ("compiled", "pyshacl")
    assert sorted(compiled.results) == sorted(reference.results)
    assert len(expected) > 200
    assert expected <= {(result.focus, result.constraint, result.message) for result in compiled.results}
    assert any(result.constraint == "sh:NodeKind" and not result.path for result in compiled.results)


def test_dates_of_each_precision_pass_and_others_fail(graph):
    options = Collection(SHAPES_GRAPH, next(SHAPES_GRAPH.objects(None, SH["or"])))
    assert {SHAPES_GRAPH.value(option, SH.datatype) for option in options} == {
        XSD.date,
        XSD.gYearMonth,
        XSD.gYear,
    }
    values = ['"2021"^^xsd:gYear', '"2021-03"^^xsd:gYearMonth', '"2021-03-04"^^xsd:date', '"2021"', "2021"]
    nodes = "".join(
        f"<urn:{n}> a <http://purl.org/cerif/frapo/Grant> ; kg:startDate {value} ."
        for n, value in enumerate(values)
    )
    path = graph.file(
        f"@prefix xsd: <{XSD}> . @prefix kg: <https://w3id.org/scholargraph/ontology#> . {nodes}"
    )
    for engine in ("auto", "pyshacl"):
        assert [result.focus for result in graph.validate(path, engine=engine).results] == ["urn:3", "urn:4"]


def test_a_violation_holds_back_one_entity_and_links_to_it_stay(graph):
    bad = crossref(
        "bad", is_referenced_by_count=-1, author=[person("Ann Moe", ORCIDS[0])], reference=cites("good")
    )
    report = graph.add(bad, crossref("good", reference=cites("bad")))
    assert not report.ok
    assert [(found.entity, found.value) for found in report.held_back] == [(DOI + "bad", "-1")] * 2
    assert graph.values("?x a kg:Publication") == [DOI + "good"]
    assert graph.values("?w cito:cites ?x") == [DOI + "bad"]
    assert graph.values("?w kg:localCitationCount ?x") == [0]
    assert graph.count(f"<{ORCIDS[0]}> ?p ?o") == 0
    assert graph.show("10.5555/bad").state == "held back"
    assert graph.add(crossref("bad", 2026)).ok
    assert graph.count("?w a kg:Publication") == 2
    graph.assert_equals_rebuild()


def test_a_violation_on_an_own_node_holds_back_its_work(graph):
    report = graph.add(openalex(1, concepts=[{"id": OA + "C1", "score": 7}]))
    assert [found.field for found in report.held_back] == ["kg:score"]
    assert graph.count("?s ?p ?o") == 0


def test_warnings_load_and_are_counted(graph):
    report = graph.add(crossref("bare", title=[], issued=None, author=[]))
    assert (report.ok, report.findings) == (True, {"warning": 3})
    assert {result.path for result in graph.validate().results} == {
        "dcterms:title",
        "dcterms:issued",
        "kg:authorship",
    }


@pytest.mark.parametrize("second", [json.dumps(crossref("bad", is_referenced_by_count=-1)), "{broken"])
def test_strict_leaves_the_store_unchanged(graph, second):
    graph.add(crossref("a"))
    before = graph.lines(), graph.status().records
    report = graph.load(graph.file(json.dumps(crossref("b")) + "\n" + second), strict=True)
    assert (report.ok, report.published) == (False, False)
    graph.rebuild()
    assert (graph.lines(), graph.status().records) == before


def test_the_command_reports_as_a_table_json_and_rdf(graph):
    path = graph.file(
        "<urn:o> a <http://xmlns.com/foaf/0.1/Organization> ; <http://xmlns.com/foaf/0.1/name> 'Fjell' ."
    )
    table, as_json, as_rdf = (run("validate", path, "--format", name) for name in ("table", "json", "ttl"))
    assert (table.returncode, as_json.returncode, as_rdf.returncode) == (1, 1, 1)
    assert "Name an organisation with rdfs:label" in table.stdout
    assert [result["severity"] for result in json.loads(as_json.stdout)["results"]] == [
        "violation",
        "warning",
    ]
    report = Graph().parse(data=as_rdf.stdout)
    assert list(report.objects(None, SH.conforms)) == [Literal(False)]
    assert set(report.objects(None, SH.focusNode)) == {URIRef("urn:o")}


def test_an_empty_list_of_files_does_not_pass_for_conforming(graph):
    with pytest.raises(UsageError, match="list of files is empty"):
        graph.validate([])
