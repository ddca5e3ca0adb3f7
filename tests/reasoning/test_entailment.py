"""Our entailments beside owlrl's, and the W3C's tests of the RDFS and OWL RDF-Based regimes."""

import io
import random
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import owlrl
import pytest
from pyoxigraph import QueryResultsFormat, parse_query_results
from rdflib import OWL, RDF, RDFS, BNode, Graph, Namespace, URIRef
from test_reasoning import assert_equals_rebuild

from scholargraph.ontology import BUILT_IN, HIERARCHY

from support import DATA, EXAMPLES, HEAD

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
QT = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-query#")
SD = Namespace("http://www.w3.org/ns/sparql-service-description#")


def closed(graph):
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    return graph


def about(graph, individuals):
    """What it says of these, without what is trivially true or names a class that has no name."""
    return {
        (s, p, o)
        for s, p, o in graph
        if s in individuals
        and not isinstance(o, BNode)
        and not isinstance(p, BNode)
        and (p, o) not in ((OWL.sameAs, s), (RDF.type, OWL.Thing), (RDF.type, RDFS.Resource))
    }


def ours(graph):
    output = io.BytesIO()
    graph.export(output, "nt", infer=True)
    return Graph().parse(data=output.getvalue(), format="nt")


def random_world(seed):
    """An ontology and some statements, each a line of Turtle."""
    rng = random.Random(seed)
    C, P, I = (lambda k=kind, n=n: f":{k}{rng.randrange(n)}" for kind, n in (("C", 7), ("p", 5), ("i", 9)))  # noqa: E741

    def restriction(kind, value):
        return f"[ a owl:Restriction ; owl:onProperty {P()} ; owl:{kind} {value} ]"

    def expression(*kinds, depth=0):
        inner = expression(*kinds, depth=1) if not depth and rng.random() < 0.3 else C()
        return {
            "some": lambda: restriction("someValuesFrom", inner),
            "only": lambda: restriction("allValuesFrom", inner),
            "value": lambda: restriction("hasValue", I()),
            "and": lambda: f"[ a owl:Class ; owl:intersectionOf ( {C()} {inner} ) ]",
            "or": lambda: f"[ a owl:Class ; owl:unionOf ( {C()} {inner} ) ]",
        }[rng.choice(kinds)]()

    axioms = [
        lambda: f"{C()} rdfs:subClassOf {C()}",
        lambda: (
            f"{C()} owl:equivalentClass {rng.choice([C(), expression('some', 'only', 'value', 'and', 'or')])}"
        ),
        lambda: f"{expression('some', 'value', 'and', 'or')} rdfs:subClassOf {C()}",
        lambda: f"{C()} rdfs:subClassOf {expression('only', 'value', 'and', 'some')}",
        lambda: (
            f"{P()} {rng.choice(['rdfs:subPropertyOf', 'owl:equivalentProperty', 'owl:inverseOf'])} {P()}"
        ),
        lambda: f"{P()} rdfs:{rng.choice(['domain', 'range'])} {C()}",
        lambda: f"{P()} a owl:{rng.choice(['Symmetric', 'Transitive'])}Property",
        lambda: f"{P()} owl:propertyChainAxiom ( {' '.join(P() for _ in range(rng.randint(2, 3)))} )",
    ]
    equating = [
        lambda: f"{P()} a owl:{rng.choice(['Functional', 'InverseFunctional'])}Property",
        # owlrl does not compare a key's last property, so that is given twice.
        lambda: f"{C()} owl:hasKey ( {rng.choice([P(), ''])} {(last := P())} {last} )",
        lambda: f"{C()} rdfs:subClassOf {restriction('maxCardinality', 1)}",
        lambda: f"{I()} owl:sameAs {I()}",
    ]
    declared = [*(f":C{n} a owl:Class" for n in range(7)), *(f":p{n} a owl:ObjectProperty" for n in range(5))]
    chosen = [rng.choice(axioms)() for _ in range(8)] + [rng.choice(equating)() for _ in range(seed % 3)]
    statements = [f"{I()} {P()} {I()}" for _ in range(11)] + [f"{I()} a {C()}" for _ in range(6)]
    rng.shuffle(statements)
    return declared + chosen, statements


def turtle(lines):
    return HEAD + "".join(line + " .\n" for line in lines)


@pytest.mark.parametrize(
    "seed", [*range(9), *(pytest.param(n, marks=pytest.mark.slow) for n in range(9, 40))]
)
def test_random_ontologies_agree_with_owlrl_from_scratch_and_after_changes(graph, seed):
    ontology, statements = random_world(seed)
    individuals = {URIRef(f"urn:x:i{n}") for n in range(9)}
    graph.load(graph.file(turtle(statements[:12]), "data.ttl"))
    graph.reason(graph.file(turtle(ontology)))
    for some in (statements[:12], statements[5:]):
        graph.load(graph.file(turtle(some), "data.ttl"))
        expected = about(closed(Graph().parse(data=turtle(ontology + some))), individuals)
        assert about(ours(graph), individuals) == expected
    for triple in sorted(expected)[::15]:
        assert (
            "[asserted]" in (told := str(graph.explain(*(term.n3() for term in triple))))
            or "ontology" in told
        )
    assert_equals_rebuild(graph)


@pytest.mark.slow
def test_the_published_ontologies_state_our_hierarchy_and_give_what_owlrl_gives(graph, data):
    files = [path for path in sorted((data / "vocabularies").iterdir()) if path.suffix in (".ttl", ".nt")]
    published, attributed = Graph(), Graph().parse(HIERARCHY)
    for path in files:
        published.parse(path)
    # Each of these is stated there outright, or the other way round.
    assert [
        t for t in attributed if t not in published and (t[1] != OWL.inverseOf or t[::-1] not in published)
    ] == []

    graph.load(EXAMPLES)
    asserted = Graph().parse(data=b"\n".join(graph.lines()), format="nt")
    asserted.remove((None, OWL.sameAs, None))  # our aliases, which owlrl would copy each entity onto
    report = graph.reason(*files)
    assert report.inconsistencies == []
    assert any("owl:imports" in axiom for axiom in report.unapplied)
    individuals = {
        node
        for node in asserted.all_nodes()
        if isinstance(node, URIRef) and (node, None, None) not in published
    }
    for path in BUILT_IN:
        published.parse(path)
    individuals -= set(published.subjects())
    found = {triple for triple in about(ours(graph), individuals) if triple[1] != OWL.sameAs}
    assert found == about(closed(asserted + published), individuals)
    assert len(found) > 3 * len(asserted) / 2


# Each needs a trivial triple, which is not made. The test checks that they do fail.
EXCLUDED = {
    "paper-sparqldl-Q1": "owl:Nothing is a subclass of every class",
    "sparqldl-10": "everything is owl:sameAs itself",
    "sparqldl-11": "owl:Thing is a range of every property",
    "sparqldl-12": "owl:Thing is a domain of every property",
    "sparqldl-13": "everything is owl:sameAs itself",
}


def w3c_tests():
    if not DATA.is_dir():
        return [pytest.param(None, None, marks=pytest.mark.skip(reason="the W3C tests are absent"))]
    manifest = Graph().parse(DATA / "w3c/sparql11/entailment/manifest.ttl")
    found = []
    for test in manifest.items(next(manifest.objects(None, MF.entries))):
        action = manifest.value(test, MF.action)
        regimes = manifest.value(action, SD.entailmentRegime)
        if {one.rpartition("/")[2] for one in list(manifest.items(regimes)) or [regimes]} & {
            "RDFS",
            "OWL-RDF-Based",
        }:
            files = (
                manifest.value(action, QT.data),
                manifest.value(action, QT.query),
                manifest.value(test, MF.result),
            )
            found.append(
                pytest.param(
                    name := test.rpartition("#")[2],
                    [Path(unquote(urlsplit(one).path)) for one in files],
                    id=name,
                )
            )
    return found


def solutions(xml):
    parsed = parse_query_results(xml, QueryResultsFormat.XML)
    if not hasattr(parsed, "variables"):
        return bool(parsed)
    names = parsed.variables
    return Counter(
        frozenset((name, "_" if str(row[name])[0] == "_" else row[name]) for name in names) for row in parsed
    )


@pytest.mark.slow
@pytest.mark.parametrize(("name", "files"), w3c_tests())
def test_w3c(graph, name, files):
    data, query, expected = files
    graph.load(data)
    graph.reason()
    output = io.BytesIO()
    graph.query(query, infer=True).write(output, "xml")
    assert (solutions(output.getvalue()) == solutions(expected.read_bytes())) != (name in EXCLUDED)
