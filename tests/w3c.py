"""The W3C's SPARQL tests: their manifests, their data and their expected results."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import pyoxigraph as ox
from both_engines import plain, rounded

from scholargraph.columns.change_log import as_stored

PREFIXES = {
    "mf": "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#",
    "qt": "http://www.w3.org/2001/sw/DataAccess/tests/test-query#",
    "rs": "http://www.w3.org/2001/sw/DataAccess/tests/result-set#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
}
LISTED = "[] mf:entries/rdf:rest*/rdf:first ?test ."


class Evaluation(NamedTuple):
    name: str
    query: Path
    data: tuple[Path, ...]
    graphs: tuple[Path, ...]
    result: Path
    is_lax: bool
    """Whether duplicates may be dropped, as by REDUCED."""


def manifests(data):
    """Those of the query language itself. The entailment tests are the reasoner's."""
    return [
        path for path in sorted(data.glob("w3c/sparql1?/*/manifest.ttl")) if path.parent.name != "entailment"
    ]


def path_of(iri):
    return Path(unquote(urlsplit(iri.value).path))


def read(path, graph=None):
    quads = ox.parse(path=path, base_iri=path.as_uri(), rename_blank_nodes=True)
    return [ox.Quad(*quad.triple, graph) for quad in quads]


def _select(quads, pattern):
    store = ox.Store()
    store.extend(quads)
    return list(store.query(f"SELECT * {{ {pattern} }}", prefixes=PREFIXES))


def syntax_tests(manifest):
    """Each query's path, and whether it is valid."""
    rows = _select(
        read(manifest), f"{LISTED} ?test a ?type ; mf:action ?query FILTER(CONTAINS(STR(?type), 'Syntax'))"
    )
    return [
        (path_of(row["query"]), "Positive" in row["type"].value)
        for row in rows
        if "Update" not in row["type"].value
    ]


def evaluation_tests(manifest):
    pattern = f"""{LISTED} ?test a mf:QueryEvaluationTest ; mf:result ?result ; mf:action ?action .
        ?action qt:query ?query
        OPTIONAL {{ ?action qt:data ?data }} OPTIONAL {{ ?action qt:graphData ?graph }}
        OPTIONAL {{ ?test mf:resultCardinality ?lax }}"""
    rows = _select(read(manifest), pattern)
    for test in sorted({row["test"] for row in rows}, key=str):
        own = [row for row in rows if row["test"] == test]
        data, graphs = (
            tuple(sorted({path_of(row[name]) for row in own if row[name]})) for name in ("data", "graph")
        )
        name = f"{manifest.parent.name}/{test.value.rpartition('#')[2]}"
        yield Evaluation(
            name, path_of(own[0]["query"]), data, graphs, path_of(own[0]["result"]), bool(own[0]["lax"])
        )


def expected(path):
    """The answer in a result file, in the form that `Engines.ask` gives."""
    if path.suffix in (".srx", ".srj"):
        return plain(ox.parse_query_results(path=path))
    quads = read(path)
    if truth := _select(quads, "?set rs:boolean ?truth"):
        return truth[0]["truth"].value == "true"
    if not _select(quads, "?set a rs:ResultSet"):
        return set(quads)
    names = [row["name"].value for row in _select(quads, "?set rs:resultVariable ?name")]
    pattern = """?set rs:solution ?row OPTIONAL { ?row rs:index ?index }
        OPTIONAL { ?row rs:binding [ rs:variable ?name ; rs:value ?value ] }"""
    solutions = {}
    for row in sorted(
        _select(quads, pattern), key=lambda row: int(row["index"].value) if row["index"] else 0
    ):
        solutions.setdefault(row["row"], {})[row["name"] and row["name"].value] = row["value"]
    return names, [tuple(map(solution.get, names)) for solution in solutions.values()]


def as_graph(answer, *, in_order, is_lax):
    """An answer as triples in which neither blank nodes' labels nor numbers' spelling matters."""
    if isinstance(answer, bool):
        return answer
    quads = list(answer)
    if isinstance(answer, tuple):
        quads = []
        for place, row in enumerate(dict.fromkeys(answer[1]) if is_lax else answer[1]):
            node = ox.BlankNode()
            quads.append(ox.Quad(node, ox.NamedNode("urn:place"), ox.Literal(place * in_order)))
            quads += [
                ox.Quad(node, ox.NamedNode(f"urn:variable:{name}"), term)
                for name, term in zip(answer[0], row, strict=True)
                if term is not None
            ]
    dataset = ox.Dataset(_rounded(quad) for quad in ox.parse(as_stored(quads), ox.RdfFormat.N_QUADS))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def _rounded(quad):
    term = rounded(quad.object)
    return (
        ox.Quad(quad.subject, quad.predicate, ox.Literal(term[1], datatype=term[0]))
        if isinstance(term, tuple)
        else quad
    )
