"""Inference as a user meets it. test_entailment.py compares it with other reasoners."""

import io
import json

import pytest
from pyoxigraph import RdfFormat, parse

from scholargraph import NotFoundError, QueryError
from scholargraph.rdf.namespaces import INFERRED

from support import DOI, HEAD, OA, ORCIDS, Server, authorship, cites, crossref, openalex, run
from world import RECORDS, iri, short


def inferred(graph, pattern):
    """Each ?x, as often as the pattern binds it."""
    return sorted(
        short(row["x"]) for row in graph.query(f"PREFIX : <urn:x:> SELECT ?x {{ {pattern} }}", infer=True)
    )


def everything(graph):
    output = io.BytesIO()
    graph.export(output, "nq", infer=True)
    return sorted(output.getvalue().splitlines()), graph.status().totals


def assert_equals_rebuild(graph):
    before = everything(graph)
    assert sum(INFERRED.encode() in line for line in before[0]) == before[1]["inferred"]
    graph.rebuild()
    after = everything(graph)
    assert (set(after[0]) ^ set(before[0]), after[1]) == (set(), before[1])


def test_the_built_in_ontology(graph):
    graph.add(*RECORDS)
    graph.load(graph.file("<urn:g> { <urn:a> <urn:b> <urn:c> }"))
    with pytest.raises(QueryError, match="Run `scholargraph reason`"):
        graph.query("ASK {}", infer=True)
    before = graph.lines(), graph.rows("top-institutions")
    assert graph.reason().unapplied == []
    assert (graph.lines(), graph.rows("top-institutions")) == before
    assert graph.values("GRAPH ?x { ?s ?p ?o }") == ["urn:g"]
    assert inferred(graph, f"<{iri('a')}> cito:isCitedBy ?x") == ["b", "c"]
    assert inferred(graph, f"?x kg:institution <{iri('U')}>") == ["a", "b", "p"]
    assert inferred(graph, f"<{iri('L')}> org:transitiveSubOrganizationOf ?x") == ["D", "U"]
    assert inferred(graph, f"?x fabio:hasSubjectTerm <{iri('field')}>") == ["a", "b", "c", "d"]
    assert inferred(graph, f"?x a frbr:Expression, bibo:Document ; schema:author <{iri('Di')}>") == ["d"]
    assert inferred(graph, "GRAPH ?x { ?s ?p ?o } ?s ?p ?o FILTER NOT EXISTS { GRAPH ?x { ?s ?p ?o } }") == []
    assert not graph.query(f"ASK FROM <{INFERRED}> FROM NAMED <urn:g> {{ ?w a kg:Publication }}")
    assert not graph.reason(off=True).is_on
    assert (graph.lines(), graph.status().totals["inferred"]) == (before[0], 0)


def test_no_inference_outlives_its_premises_and_none_repeats_a_triple(graph):
    graph.add(*RECORDS)
    graph.reason()
    graph.add(crossref("z", reference=cites("a")))
    assert inferred(graph, f"<{iri('a')}> cito:isCitedBy ?x") == ["b", "c", DOI + "z"]
    own = graph.file(f"{HEAD} <{iri('a')}> cito:isCitedBy <{iri('b')}> .")
    graph.load(own)
    assert inferred(graph, f"<{iri('a')}> cito:isCitedBy ?x") == ["b", "c", DOI + "z"]
    graph.remove(own, "10.5555/z", "10.5555/a")
    assert inferred(graph, f"<{iri('a')}> cito:isCitedBy ?x") == []
    graph.add(openalex(1))  # which shows that the id has no DOI, and so repeats no other reference
    assert inferred(graph, f"<{OA}W1> cito:isCitedBy ?x") == ["b", "c"]
    # Only a said that D is part of U.
    assert inferred(graph, f"?x kg:institution <{iri('U')}>") == ["p"]
    assert_equals_rebuild(graph)


def test_the_users_same_as_joins_but_our_aliases_stay_bare(graph):
    graph.add(openalex(1, "a", authorships=[authorship("Ann Moe", 1, ORCIDS[0])]))
    graph.reason()
    assert inferred(graph, "?x kg:year ?year") == ["a"]
    staff = graph.file(f"{HEAD} :ann owl:sameAs <{OA}A1> ; :room [ :number 7 ] .")
    graph.load(staff)
    assert inferred(graph, "?x dcterms:creator :ann") == ["a"]
    assert inferred(graph, f"<{ORCIDS[0]}> :room/:number ?x") == [7]
    assert inferred(graph, "?x kg:year ?year") == ["a"]
    graph.add(openalex(2, "b", authorships=[authorship("Ann Moe", 1)]))
    assert inferred(graph, "?x dcterms:creator :ann") == ["a", "b"]
    assert_equals_rebuild(graph)
    graph.remove(staff)
    assert inferred(graph, "?x dcterms:creator :ann") == []


def test_what_is_not_applied_or_inconsistent_is_named(graph):
    graph.add(crossref("a"), crossref("b"))
    ontology = f"""{HEAD}
        <urn:x:> owl:imports <http://127.0.0.1:9/never> .
        :Funded rdfs:subClassOf [ owl:onProperty frapo:isFundedBy ; owl:minCardinality 1 ] .
        :kindOf rdfs:subPropertyOf rdfs:subClassOf .
        :Draft owl:disjointWith bibo:Document .
        :pages a owl:FunctionalProperty .  :code a owl:InverseFunctionalProperty .
        <{DOI}a> a :Draft ; :pages 3, 4 ; :code "x" ; owl:differentFrom :c .
        <{DOI}b> :pages 5, 5.0 .  :c :code "x" .
    """
    done = run("reason", "--store", graph.path, "--ontology", graph.file(ontology, "own.ttl"))
    assert done.returncode == 1
    assert "Not applied: <urn:x:Funded> rdfs:subClassOf (frapo:isFundedBy min 1)" in done.stderr
    assert "rdfs:subClassOf: the axioms that it infers are not applied" in done.stderr
    assert "imports are never fetched" in done.stderr
    assert f"with <urn:x:Draft> owl:disjointWith bibo:Document:\n  <{DOI}a> a <urn:x:Draft>\n" in done.stdout
    assert f"with owl:differentFrom:\n  <{DOI}a> owl:differentFrom <urn:x:c>" in done.stdout
    found = json.loads(run("reason", "--store", graph.path, "--format", "json").stdout)["inconsistencies"]
    pages = [one["triples"] for one in found if "FunctionalProperty" in one["axiom"]]
    assert pages == [
        [f'{who} <urn:x:pages> "{n}"^^xsd:integer' for n in (3, 4)] for who in (f"<{DOI}a>", "<urn:x:c>")
    ]
    assert "Inconsistencies with the ontology" in graph.add(crossref("d")).notes[0]
    graph.remove(graph.path.parent / "own.ttl")
    assert (graph.reason().ontologies, inferred(graph, "?x a :Draft")) == ([], [])


def test_a_derivation_goes_down_to_asserted_triples(graph):
    graph.add(*RECORDS)
    graph.reason()
    printed = run("reason", "--store", graph.path, "--explain", "W2", "kg:institution", "I1").stdout
    b, L, D, U = (f"<{iri(name)}>" for name in "bLDU")
    leaves = {
        line.strip().removesuffix("  [asserted]") for line in printed.splitlines() if "[asserted]" in line
    }
    part_of = "org:transitiveSubOrganizationOf"
    assert leaves == {f"{b} kg:institution {L}", f"{L} {part_of} {D}", f"{D} {part_of} {U}"}
    assert printed.startswith(f"{b} kg:institution {U}  [kg:institution owl:propertyChainAxiom")
    assert graph.explain("10.5555/b", "schema:name", "Study b").premises[0].reason == "asserted"
    with pytest.raises(NotFoundError, match="neither asserted nor inferred"):
        graph.explain("W3", "kg:institution", "I1")


def test_over_http_and_in_exports(graph, tmp_path):
    graph.add(crossref("a", reference=cites("b")))
    asked = "ASK { ?w cito:isCitedBy ?other }"
    with Server(graph.path) as server:
        assert server.ask(asked, params={"infer": "true"}).status_code == 400
        graph.reason()
        assert [
            server.ask(asked, params={"infer": flag}).json()["boolean"] for flag in ("true", "false")
        ] == [True, False]
        assert "isCitedBy" in server.http.get("store?default&infer=true").text
        assert INFERRED not in server.http.get("sparql").text
    graph.export(tmp_path / "all.nt", infer=True)
    triples = list(parse(path=tmp_path / "all.nt", format=RdfFormat.N_TRIPLES))
    totals = graph.status().totals
    assert len(triples) == len(set(triples)) == totals["triples"] + totals["inferred"]
    graph.export(tmp_path / "all.nq", infer=True)
    assert "is the reasoner's" in graph.load(tmp_path / "all.nq").problems[0]
    graph.backup(tmp_path / "copy")
    assert run("query", asked, "--infer", "--store", tmp_path / "copy").stdout == "true\n"
