"""The benchmarks take hours, so a mistake in what they ask must show here."""

import generate
from questions import named_questions


def test_every_named_query_is_asked_with_parameters_that_it_takes(graph):
    graph.add(*generate.records(range(60)))
    graph.load(  # a work with twenty citations, as the benchmarks look for
        [{**generate.Work(n).crossref(), "reference": [{"DOI": generate.doi(50)}]} for n in range(100, 118)]
    )
    asked = {name for name, params, _ in named_questions(graph) if graph.sparql(name, params)}
    assert asked == {query.name for query in graph.queries()}
