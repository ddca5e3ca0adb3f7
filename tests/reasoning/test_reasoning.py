"""Inference as a user meets it. test_entailment.py compares it with other reasoners."""

import io
import json
import re

import pytest
from pyoxigraph import RdfFormat, parse

from scholargraph import InputError, NotFoundError, QueryError
from scholargraph.rdf.namespaces import INFERRED

from support import DOI, HEAD, OA, ORCIDS, Server, authorship, cites, crossref, entity, openalex, run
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


def test_a_statement_about_an_alias_counts_for_its_entity_and_counts_once(graph):
    ann, alias = f"<{ORCIDS[0]}>", f"<{OA}A1>"
    ontology = f"""{HEAD} :fromUnit owl:propertyChainAxiom ( dcterms:creator :memberOf ) .
        :memberOf rdfs:domain :Staff .
        [ owl:onProperty dcterms:creator ; owl:hasValue {alias} ] rdfs:subClassOf :ByAnn ."""
    graph.add(openalex(1, "a", authorships=[authorship("Ann Moe", 1)]))
    graph.load(graph.file(f"{HEAD} {alias} :memberOf :peat . :peat :head {alias} . {alias} :likes {alias} ."))
    graph.reason(graph.file(ontology))

    def assert_is_about(person):
        assert inferred(graph, "?x :fromUnit :peat ; a :ByAnn") == ["a"]
        assert inferred(graph, "?x a :Staff") == [short(person)]
        assert graph.query(
            f"ASK {{ <urn:x:peat> <urn:x:head> <{person}> . <{person}> <urn:x:likes> <{person}> }}",
            infer=True,
        )

    assert_is_about(OA + "A1")
    graph.add(entity("A1", "Ann Moe", orcid=ORCIDS[0]))  # which makes the id an alias
    assert_is_about(ORCIDS[0])
    assert f"{ann} owl:sameAs {alias}  [asserted]" in str(graph.explain(ann, "a", ":Staff"))
    assert_equals_rebuild(graph)
    graph.remove(OA + "A1")
    assert_is_about(OA + "A1")
    assert_equals_rebuild(graph)


def test_explain_knows_an_ontologys_prefixes(graph):
    graph.add(crossref("a"))
    graph.reason(graph.file(f"{HEAD} @prefix lib: <urn:lib:> . kg:Publication rdfs:subClassOf lib:Output ."))
    assert str(graph.explain("10.5555/a", "a", "lib:Output")).splitlines()[0] == (
        f"<{DOI}a> a lib:Output  [kg:Publication rdfs:subClassOf lib:Output]"
    )
    assert graph.explain("10.5555/a", "a", "urn:lib:Output").triple[2] == "<urn:lib:Output>"


def test_large_groups_and_long_chains_from_scratch_and_as_changes(graph):
    def lines(property, name, size):
        return "".join(f":{name}{n} {property} :{name}{n + 1} .\n" for n in range(size - 1))

    def count(pattern):
        return next(
            iter(graph.query(f"PREFIX : <urn:x:> SELECT (COUNT(*) AS ?n) {{ {pattern} }}", infer=True))
        )["n"]

    graph.load(graph.file(HEAD + lines("owl:sameAs", "s", 60) + ":s0 :room 7 ."))
    graph.reason(
        graph.file(
            f"{HEAD} :under a owl:TransitiveProperty . :near a owl:TransitiveProperty, "
            f"owl:SymmetricProperty ."
        )
    )
    graph.load(graph.file(HEAD + lines(":under", "u", 150) + lines(":near", "n", 50)))
    counts = [count(f"?a {property} ?b") for property in ("owl:sameAs", ":room", ":under", ":near")]
    assert counts == [60 * 59, 60, 150 * 149 // 2, 50 * 50]


@pytest.mark.parametrize(
    ("axiom", "statement"),
    [
        (":p a owl:TransitiveProperty, owl:SymmetricProperty", ":hub :p :n{}"),
        (":p a owl:InverseFunctionalProperty", ":n{} :p 1"),
        (":q owl:propertyChainAxiom ( :p :r )", ":n{0} :p :hub . :hub :r :n{0}"),
        (":p owl:sameAs :p", ":hub owl:sameAs :n{}"),
    ],
)
def test_too_many_inferences_are_refused_with_their_axiom(graph, axiom, statement):
    graph.add(crossref("a"))
    graph.reason(graph.file(f"{HEAD} {axiom} ."))
    before = everything(graph)
    word = re.search(r"owl:\w+", axiom)[0]
    with pytest.raises(InputError, match=f"limit of 5,000,000, through this axiom: .*{word}"):
        graph.load(graph.file(HEAD + " .\n".join(map(statement.format, range(5000))) + " ."))
    assert everything(graph) == before


def test_every_kind_of_value_is_copied_as_it_is(graph):
    values = r"""1, -1.50, 0.001, 100.0, 1e3, "NaN"^^xsd:float, true, "2020"^^xsd:gYear, "x"^^xsd:integer,
        "", "a\n\"\\\u0001é",
        "a b"@en, "a"@ar--rtl, "x y"^^:t, [], <<( :a :b "c d" )>>, 99999999999999999999"""
    graph.load(graph.file(f"{HEAD} :a :p {values} ."))
    constants = values.replace("[],", "").replace('<<( :a :b "c d" )>>,', "")
    graph.reason(graph.file(f"{HEAD} :p rdfs:subPropertyOf :q . :b :p {constants} ."))
    for engine in ("oxigraph", "auto"):
        lacking = "{ ?s :p ?o MINUS { ?s :q ?o } } UNION { ?s :q ?o MINUS { ?s :p ?o } }"
        assert not graph.query(f"PREFIX : <urn:x:> ASK {{ {lacking} }}", infer=True, engine=engine)
    assert inferred(graph, "?x :q ?o") == ["urn:x:a"] * 17 + ["urn:x:b"] * 15


def test_a_new_ontology_or_none_leaves_the_asserted_graph_alone(graph, caplog):
    graph.add(*RECORDS)
    indexes = set(graph.path.glob("indexes/*.sqlite"))
    tables = {path.stat().st_ino for path in graph.path.glob("generations/*/graph/*.sst")}
    graph.reason()
    graph.reason(graph.file(f"{HEAD} kg:Publication rdfs:subClassOf :Output ."))
    assert len(inferred(graph, "?x a :Output")) == 8
    assert "--infer" in graph.query("ASK { ?x a <urn:x:Output> }").notes[0]
    assert graph.check().ok
    graph.reason(off=True)
    assert {path.stat().st_ino for path in graph.path.glob("generations/*/graph/*.sst")} & tables
    assert (set(graph.path.glob("indexes/*.sqlite")), caplog.messages) == (indexes, [])


def test_an_import_that_is_given_too_is_not_asked_for(graph):
    graph.add(crossref("a"))
    importing = graph.file(f"{HEAD} :a a owl:Ontology ; owl:imports :b, :c .")
    (unapplied,) = graph.reason(importing, graph.file(f"{HEAD} :b a owl:Ontology .")).unapplied
    assert "urn:x:c" in unapplied
