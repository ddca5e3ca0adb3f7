"""Users' shapes: split between the engines, and the W3C's core tests."""

import json
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from pyoxigraph import Store
from rdflib import RDF, SH, BNode, Graph, Namespace
from rdflib.collection import Collection

from scholargraph import InputError, ScholarGraph
from scholargraph.validation.rdflib_terms import quiet_literals

from support import CASES, HEAD, ROOT, crossref, openalex, run

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
SHT = Namespace("http://www.w3.org/ns/shacl-test#")
EXAMPLE_SHAPES = ROOT / "docs" / "examples"


def test_the_example_policy(graph):
    funded = {"funder": [{"name": "Fen Trust", "award": ["1"]}]}
    licence = [{"URL": "https://creativecommons.org/licenses/by/4.0/", "content-version": "vor"}]
    graph.add(
        *(crossref("a", license=licence, **funded), openalex(1, "a", open_access={"oa_status": "closed"})),
        crossref("b", funder=[{"name": "Fen Trust"}]),
        crossref("old", issued={"date-parts": [[2019]]}, **funded),
    )
    report = graph.validate(shapes=EXAMPLE_SHAPES / "open-access-policy.ttl")
    assert report.engine == "both"
    assert sorted((one.severity, one.doi, one.path) for one in report.results) == [
        ("info", "10.5555/b", "frapo:isFundedBy"),
        ("violation", "10.5555/a", "kg:oaStatus"),
        ("warning", "10.5555/b", "dcterms:license"),
    ]
    done = run("validate", "--store", graph.path, "--shapes", EXAMPLE_SHAPES / "open-access-policy.ttl")
    assert done.returncode == 1
    assert done.stdout.splitlines()[:3:2] == [
        "Funded works are open: 1 violation",
        "    10.5555/a  kg:oaStatus  closed",
    ]


def test_the_example_profile_names_the_doi_of_an_authorship(graph):
    graph.add(
        crossref(
            "a", issued={"date-parts": [[2021]]}, abstract="Peat", container_title=["Fen"], ISSN=["0028-0836"]
        )
    )
    report = graph.validate(shapes=EXAMPLE_SHAPES / "repository-profile.ttl")
    assert report.engine == "compiled"
    assert [(one.shape, one.doi, one.path) for one in report.results] == [
        ("Journal article", "10.5555/a", "dcterms:issued"),
        ("Author", "10.5555/a", "pro:isHeldBy"),
    ]


def test_a_split_shape_reports_what_pyshacl_alone_reports(world, tmp_path):
    (tmp_path / "s.ttl").write_text(f"""{HEAD}
        :Work sh:targetClass kg:ResearchOutput ; sh:not :Closed ; sh:pattern "[a-d]$" ; sh:property
            [ sh:path frbr:partOf ; sh:minCount 1 ],
            [ sh:path ( kg:authorship kg:position ) ; sh:maxCount 2 ],
            [ sh:path [ sh:inversePath cito:cites ] ; sh:node :Work2 ] .
        :Closed sh:property [ sh:path kg:oaStatus ; sh:hasValue "closed" ] .
        :Work2 sh:targetSubjectsOf kg:fwci ; sh:property [ sh:path kg:year ; sh:maxInclusive 2019 ] .
        :Any sh:nodeKind sh:Literal ;
            sh:target [ a sh:SPARQLTarget ; sh:select "SELECT ?this {{ ?this kg:retracted true }}" ] .
    """)
    split, whole = (world.validate(shapes=tmp_path / "s.ttl", engine=name) for name in ("auto", "pyshacl"))
    assert sorted(one[:5] for one in split.results) == sorted(one[:5] for one in whole.results)
    assert {one.constraint for one in split.results} == {
        f"sh:{name}" for name in "Not Pattern MinCount MaxCount Node MaxInclusive NodeKind".split()
    }
    assert {one.path for one in split.results} >= {"kg:authorship/kg:position", "^cito:cites"}


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        (":S sh:targetClass kg:Publication ; sh:path kg:year ; sh:in 2019 .", "sh:in takes a list"),
        (
            """:S sh:targetClass kg:Publication ;
            sh:sparql [ sh:select 'SELECT $this { FILTER(kg:matches($this, "a")) }' ] .""",
            "In the shape urn:x:S: .* no function kg:matches",
        ),
        (":S sh:targetClass kg:Publication ; sh:js [] .", "sh:js, which cannot be run"),
        (":S sh:targetClass kg:Publication ; sh:sparql [ sh:select 'SELECT {' ] .", "could not be applied"),
        (":S sh:targetClass kg:Publication ; sh:property [ sh:minCount 1 ] .", "not valid SHACL"),
    ],
)
def test_no_constraint_is_skipped_in_silence(world, tmp_path, shapes, message):
    (tmp_path / "s.ttl").write_text(HEAD + shapes)
    with pytest.raises(InputError, match=message):
        world.validate(shapes=tmp_path / "s.ttl")


def test_a_misspelt_constraint_is_named(world, tmp_path):
    (tmp_path / "s.ttl").write_text(f"{HEAD} :S sh:targetClass kg:Publication ; sh:path :p ; sh:minCont 1 .")
    done = run("validate", "--store", world.path, "--shapes", tmp_path / "s.ttl")
    assert (
        "sh:minCont is not a term of SHACL 1.0, so it was NOT CHECKED. Did you mean sh:minCount"
        in done.stderr
    )


def test_a_shape_that_checks_nothing_is_named_and_integers_compare_as_stored(world, tmp_path):
    (tmp_path / "s.ttl").write_text(f"""{HEAD} :S sh:targetClass kg:Publicaton ; sh:node :Undefined .
        :T sh:targetNode <https://doi.org/10.5555/a> ; sh:path kg:year ; sh:hasValue "2019"^^xsd:int .""")
    report = world.validate(shapes=tmp_path / "s.ttl")
    assert [note.split(",")[0] for note in report.notes] == [
        "The shape urn:x:Undefined is not defined",
        "Nothing is a kg:Publicaton",
    ]
    assert report.results == []


def stored(graph, case):
    (shapes,) = CASES.glob(f"{case}-*.shapes.ttl")
    graph.load(shapes.with_name(shapes.name.replace(".shapes", "")))
    return shapes


def test_30_a_derived_integer_has_the_same_verdict_once_stored(graph):
    shapes = stored(graph, 30)
    assert graph.validate(shapes=shapes).results == []
    graph.load(graph.file("<urn:w> <https://kg.example/cited> -1 ."))
    assert [one.value for one in graph.validate(shapes=shapes).results] == ["-1"]


def test_31_reasoning_hides_no_error_unless_asked_to(graph):
    shapes = stored(graph, 31)
    graph.reason()
    assert [one.constraint for one in graph.validate(shapes=shapes).results] == ["sh:Class"]
    assert graph.validate(shapes=shapes, infer=True).results == []


def test_37_a_sparql_constraint_shows_progress_and_its_time(graph):
    shapes, stages = stored(graph, 37), []
    report = ScholarGraph(graph.path, progress=lambda stage, *_: stages.append(stage)).validate(shapes=shapes)
    assert [one.focus for one in report.results] == ["https://kg.example/w1"]
    assert "Checking https://kg.example/S with pySHACL" in stages
    assert list(report.seconds) == ["https://kg.example/S"]


def outcome(graph, report):
    def term(node):
        """A path by its structure; any other blank node as such."""
        if not isinstance(node, BNode):
            return node
        if (node, RDF.first, None) in graph:
            return tuple(map(term, Collection(graph, node)))
        return frozenset(
            (p, term(o))
            for p, o in graph.predicate_objects(node)
            if p.endswith("Path") and p != SH.resultPath
        )

    fields = (
        SH.focusNode,
        SH.resultPath,
        SH.value,
        SH.sourceConstraintComponent,
        SH.resultSeverity,
        SH.sourceShape,
    )
    results = Counter(
        tuple(term(graph.value(result, field)) for field in fields)
        for result in graph.objects(report, SH.result)
    )
    return graph.value(report, SH.conforms).toPython(), results


@pytest.mark.slow
def test_the_w3c_core_tests(data, graph, monkeypatch):
    monkeypatch.setattr("rdflib.NORMALIZE_LITERALS", False)
    failed, engines = {"auto": set(), "pyshacl": set()}, Counter()
    for path in sorted((data / "w3c/shacl/core").glob("*/*.ttl")):
        with quiet_literals():
            manifest = Graph().parse(path)
        for test in manifest.subjects(RDF.type, SHT.Validate):
            action = manifest.value(test, MF.action)
            file, shapes = (
                Path(unquote(urlsplit(manifest.value(action, one)).path))
                for one in (SHT.dataGraph, SHT.shapesGraph)
            )
            for engine in ("auto", "pyshacl"):
                report = graph.validate(file, shapes=shapes, engine=engine)
                engines[report.engine] += engine == "auto"
                with quiet_literals():
                    found = Graph().parse(data=report.serialize("nt"), format="nt")
                if outcome(found, found.value(None, RDF.type, SH.ValidationReport)) != outcome(
                    manifest, manifest.value(test, MF.result)
                ):
                    failed[engine].add(f"{path.parent.name}/{path.stem}")
    assert engines.total() == 98
    assert failed["auto"] <= failed["pyshacl"], failed
    assert failed["auto"] <= {
        "property/uniqueLang-002"
    }  # which takes "1"^^xsd:boolean for something other than true
    said = " ".join((ROOT / "docs/conformance.md").read_text().split())
    assert f"{engines['compiled']} run wholly on the compiled engine, {engines['both']} on both" in said


@pytest.mark.parametrize("engine", ["auto", "pyshacl"])
def test_patterns_and_flags_are_those_of_sparql(graph, engine):
    """Oxigraph's REGEX is the oracle. It writes a subtraction, and a space in brackets, in other ways."""
    texts = ["abc", "a b c", "ABC", "abc\n", "a\nc", "a.c", "Éa", "9", "bcd", "a#c", "]"]
    patterns = [
        *(
            (r"^a b c$", "x"),
            (r"^a[ ]b", "x"),
            ("^abc$", ""),
            ("^c$", "m"),
            ("a.c", "s"),
            ("a.c", "q"),
            ("A B", "ix"),
        ),
        *(
            (r"^\p{L}+$", ""),
            (r"^[\p{Lu}\d]", ""),
            (r"\P{L}", ""),
            (r"^[^\p{Ll}]", ""),
            (r"[\]$]", ""),
            ("^[a-z-[aeiou]]+$", ""),
        ),
    ]
    shapes = "".join(
        f":s{n} sh:targetObjectsOf :p ; sh:pattern {json.dumps(pattern)} ; sh:flags '{flags}' .\n"
        for n, (pattern, flags) in enumerate(patterns)
    )
    file = graph.file(f"{HEAD} :a :p {', '.join(map(json.dumps, texts))} . {shapes}")
    results = graph.validate(file, shapes=file, engine=engine).results
    for n, (pattern, flags) in enumerate(patterns):
        theirs = json.dumps(pattern.replace("-[", "--[").replace("[ ]", r"\x20"))
        failing = [
            one
            for one in texts
            if not Store().query(f"ASK {{ FILTER REGEX({json.dumps(one)}, {theirs}, '{flags}') }}")
        ]
        assert sorted(one.value for one in results if one.shape == f"urn:x:s{n}") == sorted(failing), pattern
    case = CASES / "58-unicode-pattern.ttl"
    assert [one.focus[-3:] for one in graph.validate(case, shapes=case, engine=engine).results] == ["bad"]


def test_a_target_class_that_reaches_only_some_says_so(graph):
    graph.add(crossref("a"), crossref("b"), crossref("c", type="dataset"))
    shapes = graph.file(
        f"{HEAD} :s sh:targetClass bibo:Document ; sh:property [ sh:path :p ; sh:minCount 1 ] ."
    )
    said = "bibo:Document checked 1, and NOT the 2 more that are of that class only by inference. "
    assert said + "Run `scholargraph reason`" in graph.validate(shapes=shapes).notes[0]
    graph.reason()
    assert said + "Add --infer" in graph.validate(shapes=shapes).notes[0]
    report = graph.validate(shapes=shapes, infer=True)
    assert (report.notes, len(report.results)) == ([], 3)


def test_pyshacls_results_stand_under_one_heading_for_each_constraint(graph):
    graph.add(*map(crossref, "abcde"))
    shapes = f"""{HEAD} :s sh:targetClass kg:Publication ; sh:property [ sh:path ( :p :q ) ; sh:minCount 1 ] ;
        sh:sparql [ sh:message "See {{?value}}" ;
        sh:select "SELECT $this ?value {{ $this bibo:doi ?value }}" ] ."""
    lines = run("validate", "--store", graph.path, "--shapes", graph.file(shapes)).stdout.splitlines()
    assert [line for line in lines if not line.startswith("    ")] == [
        "urn:x:s: 10 violations",
        "  The value breaks sh:SPARQL.",
        "  The value breaks sh:minCount.",
    ]
    assert lines[2].endswith("See 10.5555/a")


@pytest.mark.parametrize("engine", ["auto", "pyshacl"])
def test_literals_that_the_store_rewrites_have_the_same_verdict_once_stored(graph, engine):
    prefixes = "PREFIX : <urn:x:> PREFIX sh: <http://www.w3.org/ns/shacl#> "
    prefixes += "PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> "
    stamp, local = '"2020-01-01T00:00:00+00:00"^^xsd:dateTimeStamp', '"2020-01-01T00:00:00"^^xsd:dateTime'
    graph.load(graph.file(f"{prefixes} :d a :D ; :price 1.50 ; :at {stamp} ; :local {local} .", "d.ttl"))

    def conforms(constraint):
        shapes = graph.file(f"{prefixes} :S sh:targetClass :D ; {constraint} .", "shapes.ttl")
        return graph.validate(shapes=shapes, engine=engine).conforms

    assert conforms("sh:property [ sh:path :price ; sh:in (1.00 1.50) ; sh:hasValue 1.50 ]")
    assert conforms(f"sh:property [ sh:path :at ; sh:datatype xsd:dateTimeStamp ; sh:hasValue {stamp} ]")
    assert not conforms("sh:property [ sh:path :local ; sh:datatype xsd:dateTimeStamp ]")
    assert not conforms("sh:not [ sh:path :price ; sh:hasValue 1.50 ]")
