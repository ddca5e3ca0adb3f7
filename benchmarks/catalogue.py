"""The named queries: how their time grows with the graph, and beside Virtuoso.

    python benchmarks/catalogue.py [growth|virtuoso]

Each query goes over HTTP with the cache off. Its time is the least of up to five runs after a first
one, or that of the first if it takes seconds. A question about one entity is asked of three, chosen to have
about the same number of works in both graphs.
"""

import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import httpx

from scholargraph import ScholarGraph
from scholargraph.rdf.namespaces import PREFIXES

from measure import COMMAND, free_port, generated_store, judge, some_records, timed
from serve import running
from virtuoso import GRAPH, virtuoso

# For each kind of parameter: what links a work to it, and the number of works to look for.
ENTITIES = {
    "person": ("?work dcterms:creator ?x", 12),
    "institution": ("?work kg:institution/org:transitiveSubOrganizationOf? ?x", 100),
    "venue": ("?work frbr:partOf ?x", 60),
    "work": ("?work cito:cites ?x . ?x kg:localCitationCount ?n FILTER(?n > 15 && ?n < 25)", 20),
}
SAME_AS = {"other": "person", "institutions": "institution", "works": "work", "id": "work"}
# These look at every work or affiliation, whatever they are asked.
WHOLE_GRAPH = {"mentions", "unmatched-affiliations"}
DECLARED = "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in PREFIXES.items())


def chosen_entities(graph):
    chosen = {}
    for name, (pattern, wanted) in ENTITIES.items():
        rows = graph.query(f"SELECT ?x (COUNT(DISTINCT ?work) AS ?works) {{ {pattern} }} GROUP BY ?x")
        chosen[name] = [
            row["x"] for row in sorted(rows, key=lambda row: (abs(row["works"] - wanted), row["x"]))[:3]
        ]
    return chosen


def questions(graph):
    """Each query's name, whether it is about one entity, and its texts."""
    entities = chosen_entities(graph)
    for query in graph.queries():
        needed = [name for name, one in query.parameters.items() if one.is_required and name != "text"]
        text = (
            {"text": "university" if query.name != "mentions" else "bab* data"}
            if "text" in query.parameters
            else {}
        )
        if not needed:
            yield query.name, False, [graph.sparql(query.name, text)]
        if query.name not in WHOLE_GRAPH and (
            names := needed or ["institution"] * ("institution" in query.parameters)
        ):
            values = [
                {name: entities[SAME_AS.get(name, name)][n - (name == "other")] for name in names}
                for n in range(3)
            ]
            yield query.name, True, [graph.sparql(query.name, params) for params in values]


@contextmanager
def served(store):
    port = free_port()
    options = [
        "--port",
        port,
        "--cache-mb",
        0,
        "--timeout",
        900,
        "--workers",
        1,
        "--memory-mb",
        8192,
        "--no-access-log",
    ]
    with running([*COMMAND, "serve", "--store", store, *options], port):
        endpoint = f"http://127.0.0.1:{port}/sparql"
        # The worker opens the store at its first query.
        httpx.post(endpoint, data={"query": "ASK { ?s ?p ?o }"}, timeout=None, trust_env=False)
        yield endpoint


def ask(client, endpoint, text, **more):
    """Seconds, and the answer."""
    times = []
    while len(times) < 6 and sum(times) < 2:
        started = time.perf_counter()
        response = client.post(
            endpoint, data={"query": text, **more}, headers={"accept": "application/sparql-results+json"}
        )
        times.append(time.perf_counter() - started)
        response.raise_for_status()
    return min(times), response.json()["results"]["bindings"]


def growth(scratch):
    """Both graphs are asked each question in turn, so that a busy moment slows both."""
    stores, met = [generated_store(scratch, works) for works in (20_000, 200_000)], []
    asked = [list(questions(ScholarGraph(store))) for store in stores]
    with (
        served(stores[0]) as one,
        served(stores[1]) as other,
        httpx.Client(timeout=None, trust_env=False) as client,
    ):
        for (name, is_entity, few), (_, _, many) in zip(*asked, strict=True):
            small, large = (
                statistics.mean(ask(client, endpoint, text)[0] for text in texts)
                for endpoint, texts in ((one, few), (other, many))
            )
            about = "one entity" if is_entity else "whole graph"
            title = f"{name}, {about} ({small * 1000:,.0f} to {large * 1000:,.0f} ms)"
            met.append(judge(title, large / small, at_most=2 if is_entity else 12))
    return all(met)


def comparable(text, rows):
    """Which of the rows that tie at a limit are kept is open, so of those only the figure is compared."""

    def value(term):
        is_number = re.search("#(integer|decimal|double|int)$", term.get("datatype", ""))
        return (
            round(float(term["value"]), 3) if is_number else {"1": "true"}.get(term["value"], term["value"])
        )

    ranked_by, limit = re.search(r"\nORDER BY DESC\(\?(\w+)\)|$", text)[1], re.search(r"LIMIT (\d+)", text)
    values = [{name: value(term) for name, term in row.items()} for row in rows]
    if limit and ranked_by and len(rows) == int(limit[1]):
        least = min(row[ranked_by] for row in values)
        values = [row if row[ranked_by] > least else {ranked_by: least} for row in values]
    return Counter(frozenset(row.items()) for row in values)


def beside_virtuoso(scratch):
    store, parts = scratch / "store", scratch / "parts"
    parts.mkdir()
    timed("load", some_records(scratch), "--store", store)
    timed("export", "--store", store, "-o", parts / "graph.nt")
    ratios, differing = {True: [], False: []}, []
    with (
        ScholarGraph(store) as graph,
        served(store) as ours,
        virtuoso(scratch / "virtuoso", parts, "*.nt") as theirs,
        httpx.Client(timeout=20, trust_env=False) as client,
    ):
        for name, is_entity, (text, *_) in questions(graph):
            if "kg:matches" in text:
                continue
            title = f"{name}, {'one entity' if is_entity else 'whole graph'}"
            our_time, our_rows = ask(client, ours, text)
            try:
                their_time, their_rows = ask(client, theirs, DECLARED + text, **{"default-graph-uri": GRAPH})
            except httpx.HTTPError as error:
                said = error.response.text[:120] if isinstance(error, httpx.HTTPStatusError) else repr(error)
                print(f"{title}: Virtuoso gave no answer: {' '.join(said.split())}", flush=True)
                differing.append(name)
                continue
            agree = comparable(text, our_rows) == comparable(text, their_rows)
            differing += [name] * (not agree)
            ratios[is_entity].append(our_time / their_time)
            print(
                f"{title}: {our_time * 1000:.1f} ms, Virtuoso {their_time * 1000:.1f} "
                f"ms{'' if agree else '; the answers DIFFER'}",
                flush=True,
            )
    for is_entity, some in ratios.items():
        print(
            f"{len(some)} questions about {'one entity' if is_entity else 'the whole graph'}: "
            f"{statistics.geometric_mean(some):.2f}"
        )
    mean = statistics.geometric_mean([*ratios[True], *ratios[False]])
    return all(
        [
            judge("answers that differ", len(differing), at_most=0),
            judge("our time / Virtuoso's, geometric mean", mean, at_most=1),
        ]
    )


if __name__ == "__main__":
    parts = {"growth": growth, "virtuoso": beside_virtuoso}
    with tempfile.TemporaryDirectory() as name:
        met = [parts[part](Path(name)) for part in sys.argv[1:] or parts]
    sys.exit(not all(met))
