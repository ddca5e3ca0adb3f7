"""The W3C's query tests, through both engines."""

import re
from itertools import groupby

import pytest
from both_engines import Declined, Engines
from pyoxigraph import NamedNode
from w3c import as_graph, evaluation_tests, expected, manifests, read, syntax_tests

from support import ROOT

ONE_FORM = "the store keeps one form of each number, so that 01 and 1 are one term"
REASONS = {
    ONE_FORM: """distinct/distinct-1 distinct/distinct-9 expr-builtin/dawg-str-1 expr-builtin/dawg-str-2
        expr-builtin/sameTerm-eq expr-builtin/sameTerm-not-eq expr-builtin/sameTerm-simple
        expr-equals/eq-graph-1 expr-equals/eq-graph-2 open-world/open-eq-01""",
    "it reads true and false only in small letters": "expr-builtin/case-insensitive-booleans",
    "it takes a date with a time zone for unequal to one without, and not for unknown": "open-world/date-2",
    "BNODE of one text gives one node in all rows": "functions/bnode01",
    "it gives the variable of GRAPH to each triple, and not to the group as a whole": """graph/graph-optional
        graph/graph-variable-scope negation/graph-minus aggregates/agg-empty-group-count-graph
        bindings/graph""",
    "GROUP_CONCAT keeps a language tag": "aggregates/agg-groupconcat-04 aggregates/agg-groupconcat-06",
    "a path of length zero misses a constant that the graph lacks": """property-path/zero_or_more_set_end
        property-path/zero_or_more_set_start property-path/zero_or_one_set_end
        property-path/zero_or_one_set_start""",
}
FAILS_IN_OXIGRAPH = {name: reason for reason, names in REASONS.items() for name in names.split()}


def quads_of(test):
    named = [
        test.query.with_name(name) for name in re.findall(r"FROM(?: NAMED)? <(.*?)>", test.query.read_text())
    ]
    graphs = {*test.graphs, *named}
    return [quad for path in test.data for quad in read(path)] + [
        quad for path in sorted(graphs) for quad in read(path, NamedNode(path.as_uri()))
    ]


def outcome(engines, test, engine):
    text = test.query.read_text()
    options = {"in_order": "ORDER BY" in text.upper().rpartition("}")[2], "is_lax": test.is_lax}
    try:
        answer = engines.ask(text, engine, base_iri=test.query.as_uri())
    except Declined:
        return "declines"
    except SyntaxError:
        return "declines" if engine == "columns" else "fails"
    return "passes" if as_graph(answer, **options) == as_graph(expected(test.result), **options) else "fails"


def outcomes(data, folder):
    """For each engine, what it makes of each evaluation test."""
    found = {"oxigraph": {}, "auto": {}, "columns": {}}
    tests = [test for manifest in manifests(data) for test in evaluation_tests(manifest)]

    def data_of(test):
        return test.data, test.graphs, test.name * ("FROM" in test.query.read_text())

    for number, (_, group) in enumerate(groupby(sorted(tests, key=data_of), data_of)):
        sharing = list(group)
        with Engines(folder / str(number), quads_of(sharing[0])) as engines:
            for engine, by_name in found.items():
                by_name |= {test.name: outcome(engines, test, engine) for test in sharing}
    return found


@pytest.mark.slow
def test_the_evaluation_tests(data, tmp_path):
    found = outcomes(data, tmp_path)
    failing = {
        engine: {name for name, one in by_name.items() if one == "fails"} for engine, by_name in found.items()
    }
    assert failing["oxigraph"] == FAILS_IN_OXIGRAPH.keys()
    assert failing["auto"] <= failing["oxigraph"]
    assert {FAILS_IN_OXIGRAPH.get(name, name) for name in failing["columns"]} <= {ONE_FORM}
    accepted = sum(one != "declines" for one in found["columns"].values())
    said = (ROOT / "docs" / "conformance.md").read_text()
    assert f"has {len(found['columns'])} query evaluation tests" in said
    assert f"accept {accepted} of" in said


def test_each_engine_takes_the_valid_queries_and_refuses_the_others(data, tmp_path):
    def is_taken(path, engine):
        try:
            engines.ask(path.read_text(), engine, base_iri=path.as_uri(), services={})
        except SyntaxError:
            return False
        except (Declined, RuntimeError):  # which come after the syntax has been judged
            pass
        return True

    tests = [test for manifest in manifests(data) for test in syntax_tests(manifest)]
    assert len(tests) > 290
    with Engines(tmp_path, []) as engines:
        for engine in ("oxigraph", "auto", "columns"):
            # Oxigraph reads the <?a&&?b> of that test as two comparisons, and not as an IRI.
            assert [path.name for path, is_valid in tests if is_taken(path, engine) != is_valid] == [
                "syn-bad-26.rq"
            ]
