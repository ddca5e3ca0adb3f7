"""Our entailments beside owlrl's, and the W3C's tests of the RDFS and OWL RDF-Based regimes."""

import io
import random
import re
from collections import Counter
from itertools import product
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from owl_oracle import closed
from pyoxigraph import QueryResultsFormat, parse_query_results
from rdflib import OWL, RDF, RDFS, BNode, Graph, Namespace, URIRef
from test_reasoning import assert_equals_rebuild

from scholargraph import NotFoundError
from scholargraph.ontology import BUILT_IN, HIERARCHY

from support import DATA, EXAMPLES, HEAD, ROOT

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
QT = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-query#")
SD = Namespace("http://www.w3.org/ns/sparql-service-description#")
X = Namespace("urn:x:")


def about(graph, individuals):
    return {triple for triple in graph if triple[0] in individuals}


def entailed(given, individuals):
    """What owlrl says of these, less the differences that the docs list. Our side is never filtered."""
    return about(given, individuals) | {
        (s, p, o)
        for s, p, o in about(closed(given), individuals)
        if not isinstance(o, BNode)
        and not isinstance(p, BNode)
        and (p, o) not in ((OWL.sameAs, s), (RDF.type, OWL.Thing), (RDF.type, RDFS.Resource))
    }


def ours(graph):
    output = io.BytesIO()
    graph.export(output, "nt", infer=True)
    lines = output.getvalue().splitlines()
    assert [line for line, times in Counter(lines).items() if times > 1] == []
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
    # So that something follows, both before the change and after it.
    lasting = next(line.split()[1] for line in statements[5:12] if " a " not in line)
    chosen.append(f"{lasting} rdfs:range {C()}")
    return declared + chosen, statements


def turtle(lines):
    return HEAD + "".join(line + " .\n" for line in lines)


def parsed(lines):
    return Graph().parse(data=turtle(lines), format="turtle")


def steps(derivation):
    yield derivation
    for premise in derivation.premises:
        yield from steps(premise)


def assert_explains(graph, goals, ontology, statements, closure):
    """Each derivation is of its goal, through true triples, from statements that were really made."""
    given, stated, proofs = parsed(statements), parsed(ontology), []
    for goal in goals:
        derivation = graph.explain(*(term.n3() for term in goal))
        assert set(parsed([" ".join(derivation.triple)])) == {goal}
        used = []
        for step in steps(derivation):
            if "[]" in step.triple:  # membership of a class that has no name
                continue
            (triple,) = parsed([line := " ".join(step.triple)])
            assert triple in closure or triple[1:] == (OWL.sameAs, triple[0]), str(derivation)
            assert (step.reason == "asserted") == (triple in given), str(derivation)
            assert step.reason != "ontology" or triple in stated, str(derivation)
            used += [line] * (step.reason == "asserted")
        proofs.append((len(list(steps(derivation))), goal, used))
    # owlrl is slow, so it confirms only of the longest that its statements suffice.
    _, goal, used = max(proofs)
    assert goal in closed(parsed(ontology + used))


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(n, marks=pytest.mark.slow) for n in range(8, 40))]
)
def test_random_ontologies_agree_with_owlrl_from_scratch_and_after_changes(graph, seed):
    ontology, statements = random_world(seed)
    individuals = {X[f"i{n}"] for n in range(9)}
    graph.load(graph.file(turtle(statements[:12]), "data.ttl"))
    assert graph.reason(graph.file(turtle(ontology))).inconsistencies == []
    before = entailed(parsed(ontology + statements[:12]), individuals)
    assert about(ours(graph), individuals) == before

    graph.load(graph.file(turtle(statements[5:]), "data.ttl"))
    given = parsed(ontology + statements[5:])
    expected = entailed(given, individuals)
    assert about(ours(graph), individuals) == expected

    inferred = sorted(expected - set(given))
    assert inferred, "nothing follows in this world, so it tests nothing"
    assert_explains(graph, inferred[:: len(inferred) // 3 + 1], ontology, statements[5:], expected)
    untrue = {*product(individuals, [X.p0], individuals), *before} - expected
    with pytest.raises(NotFoundError):  # if it can be, one that was true before the change
        graph.explain(*(term.n3() for term in min(untrue & before or untrue)))
    assert_equals_rebuild(graph)


# An axiom of each kind that the docs name, statements that it bears on, and all that then follows.
# A random world has few of these, and in many a key or a cardinality finds nothing to equate.
ON_P = "a owl:Restriction ; owl:onProperty :p"
SAME = ":b owl:sameAs :c . :c owl:sameAs :b"
RULES = [
    (":C rdfs:subClassOf :D", ":a a :C . :b a :D", ":a a :D"),
    (":C owl:equivalentClass :D", ":a a :C . :b a :D", ":a a :D . :b a :C"),
    (":p rdfs:subPropertyOf :q", ":a :p 1 . :b :q 2", ":a :q 1"),
    (":p owl:equivalentProperty :q", ":a :p :b . :b :q :c", ":a :q :b . :b :p :c"),
    (":p rdfs:domain :C ; rdfs:range :D", ":a :p :b", ":a a :C . :b a :D"),
    (":p owl:inverseOf :q", ":a :p :b . :b :q :c", ":b :q :a . :c :p :b"),
    (":p a owl:SymmetricProperty", ":a :p :b", ":b :p :a"),
    (":p a owl:TransitiveProperty", ":a :p :b . :b :p :c . :c :p :d", ":a :p :c, :d . :b :p :d"),
    (":r owl:propertyChainAxiom ( :p :q )", ":a :p :b . :b :q :c . :c :p :d", ":a :r :c"),
    (
        f":C owl:equivalentClass [ {ON_P} ; owl:hasValue 1 ]",
        ":a :p 1 . :b a :C . :c :p 2",
        ":a a :C . :b :p 1",
    ),
    (f"[ {ON_P} ; owl:someValuesFrom :C ] rdfs:subClassOf :D", ":a :p :b . :b a :C ; :p :c", ":a a :D"),
    (f":C rdfs:subClassOf [ {ON_P} ; owl:allValuesFrom :D ]", ":a a :C ; :p :b . :b :p :c", ":b a :D"),
    (":E owl:intersectionOf ( :C :D )", ":a a :C, :D . :b a :E . :c a :C", ":a a :E . :b a :C, :D"),
    (":E owl:unionOf ( :C :D )", ":a a :C . :b a :D . :c a :E", ":a a :E . :b a :E"),
    (":C owl:oneOf ( :a :b )", ":c :p :a", ":a a :C . :b a :C"),
    (":p a owl:FunctionalProperty", ":a :p :b, :c", SAME),
    (":p a owl:InverseFunctionalProperty", ":b :p :a . :c :p :a", SAME),
    (":C owl:hasKey ( :p :p )", ":b a :C ; :p 1 . :c a :C ; :p 1 . :d :p 1 . :a a :C ; :p 2", SAME),
    (f":C rdfs:subClassOf [ {ON_P} ; owl:maxCardinality 1 ]", ":a a :C ; :p :b, :c . :d :p :a, :d", SAME),
    (
        f":C rdfs:subClassOf [ {ON_P} ; owl:maxQualifiedCardinality 1 ; owl:onClass :D ]",
        ":a a :C ; :p :b, :c, :d . :b a :D . :c a :D",
        SAME,
    ),
    (":b owl:sameAs :c", ":a :p :b . :c :q :d", ":c owl:sameAs :b . :a :p :c . :b :q :d"),
]


def test_each_kind_of_axiom_gives_what_it_should_and_no_more(graph):
    axioms, statements, conclusions = (
        [re.sub(r"(?<!\w):(\w)", rf":\g<1>{n}", line) for n, line in enumerate(lines)]
        for lines in zip(*RULES, strict=True)
    )
    individuals = {X[f"{name}{n}"] for name in "abcd" for n in range(len(RULES))}
    expected = about(parsed(axioms + statements + conclusions), individuals)
    assert entailed(parsed(axioms + statements), individuals) == expected
    graph.load(graph.file(turtle(statements), "data.ttl"))
    (in_part,) = graph.reason(graph.file(turtle(axioms))).unapplied
    assert "owl:unionOf" in in_part  # a member of a union need not be in any one of its classes
    assert about(ours(graph), individuals) == expected
    graph.load(graph.file(turtle([":z :z :z"]), "data.ttl"))
    assert about(ours(graph), individuals) == entailed(parsed(axioms), individuals)


@pytest.mark.slow
def test_the_published_ontologies_state_our_hierarchy_and_give_what_owlrl_gives(graph, data):
    files = [path for path in sorted((data / "vocabularies").iterdir()) if path.suffix in (".ttl", ".nt")]
    published, attributed = Graph(), Graph().parse(HIERARCHY)
    for path in files:
        published.parse(path)
    assert len(attributed) > 20
    # Each of these is stated there outright, or the other way round.
    assert [
        t for t in attributed if t not in published and (t[1] != OWL.inverseOf or t[::-1] not in published)
    ] == []

    graph.load(EXAMPLES)
    asserted = Graph().parse(data=b"\n".join(graph.lines()), format="nt")
    aliases = set(asserted.triples((None, OWL.sameAs, None)))  # which owlrl would copy each entity onto
    asserted.remove((None, OWL.sameAs, None))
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
    individuals |= {alias for _, _, alias in aliases}
    assert aliases
    assert {subject for subject in asserted.subjects() if subject not in individuals} == set()
    found = about(ours(graph), individuals)
    assert found == entailed(asserted + published, individuals) | aliases
    assert len(found) > 3 * len(asserted) / 2


# Each needs these triples, which are not made. Without them it must give a part of the answer, and with
# them all of it, so that they are the whole reason.
EXAMPLE, NAMES = "http://example.org/", "foo://bla/names#"
ITSELF = " . ".join(f"<{EXAMPLE}test#{name}> owl:sameAs <{EXAMPLE}test#{name}>" for name in "abx")
EXCLUDED = {
    "paper-sparqldl-Q1": f"owl:Nothing rdfs:subClassOf <{EXAMPLE}Student>",
    "sparqldl-10": ITSELF,
    # And a range from the domain of its inverse, for which OWL 2 RL has no rule.
    "sparqldl-11": f"<{NAMES}parent> rdfs:range owl:Thing, <{NAMES}Parent>",
    "sparqldl-12": f"<{NAMES}child> rdfs:domain owl:Thing",
    "sparqldl-13": ITSELF,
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


def test_the_docs_count_the_w3c_tests_that_are_run(data):
    names = [test.id for test in w3c_tests()]
    assert set(EXCLUDED) <= set(names)
    claim = re.search(
        r"W3C's (\d+) entailment tests.*?, (\d+) pass",
        " ".join((ROOT / "docs/conformance.md").read_text().split()),
    )
    assert (int(claim[1]), int(claim[2])) == (len(names), len(names) - len(EXCLUDED))


def solutions(xml):
    """The variables and the rows, with blank nodes alike. An ASK has one row, which is its answer."""
    results = parse_query_results(xml, QueryResultsFormat.XML)
    if not hasattr(results, "variables"):
        return set(), Counter([bool(results)])
    names = results.variables
    return set(names), Counter(
        frozenset((name, "_" if str(row[name])[0] == "_" else row[name]) for name in names) for row in results
    )


@pytest.mark.slow
@pytest.mark.parametrize(("name", "files"), w3c_tests())
def test_w3c(graph, name, files):
    def answer():
        output = io.BytesIO()
        graph.query(query, infer=True).write(output, "xml")
        return solutions(output.getvalue())

    data, query, result = files
    expected = solutions(result.read_bytes())
    # Some expect no rows, which an unread file would give too.
    assert graph.load(data).totals["own_triples"] == len(Graph().parse(data))
    assert graph.reason().inconsistencies == []
    if name in EXCLUDED:
        assert answer()[1] < expected[1]
        graph.load(graph.file(turtle([EXCLUDED[name]]), "trivial.ttl"))
    assert answer() == expected
