"""The named queries on generated works, beside the last release and Virtuoso.

    python benchmarks/catalogue.py [WORKS]

Each goes over HTTP with the cache off. The release runs its own wording of each query, and Virtuoso ours.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

import httpx

from scholargraph import ScholarGraph
from scholargraph.rdf.namespaces import PREFIXES

from measure import generated_store, judge, kept, released_source, released_store, timed
from questions import ask, comparable, named_questions, uncached
from virtuoso import GRAPH, virtuoso

DECLARED = "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in PREFIXES.items())
PATIENCE = 60  # seconds, which is then counted as the time


def one_question(client, servers, name, params):
    """Our answer, the release's and Virtuoso's, and a remark. An answer is None if it lacks the query."""
    ours, release, theirs = servers
    wording, old_wording = (
        client.get(f"{one}queries/{name}", params={**params, "view": "sparql"}) for one in (ours, release)
    )
    text = wording.raise_for_status().text
    our, old = ask(client, ours + "sparql", text), None
    if old_wording.is_success:
        old = ask(client, release + "sparql", old_wording.text, patience=PATIENCE)
    if "kg:matches" in text:
        return our, old, None, ""
    try:
        their = ask(
            client, theirs.endpoint, DECLARED + text, patience=PATIENCE, **{"default-graph-uri": GRAPH}
        )
    except httpx.HTTPStatusError as error:
        return our, old, None, f"Virtuoso refused it: {' '.join(error.response.text[:100].split())}"
    except httpx.TransportError:
        theirs.start()
        return our, old, None, "Virtuoso crashed on it"
    if their.rows is None:
        theirs.cancel_queries()
    if their.rows is None or comparable(our.rows) == comparable(their.rows):
        return our, old, their, ""
    by_release = "unknown"
    if old and old.rows is not None:
        columns = {name for row in old.rows for name in row}  # later releases add some
        in_its_columns = [{name: row[name] for name in columns & row.keys()} for row in our.rows]
        by_release = comparable(old.rows) == comparable(in_its_columns)
    remark = f"Virtuoso's {len(their.rows):,} rows DIFFER from our {len(our.rows):,}"
    return our, old, their, f"{remark}. The release agrees with ours: {by_release}"


def main(scratch, works):
    store, old_store = generated_store(scratch, works), released_store(scratch, works)
    database, parts = kept(scratch, f"virtuoso-{works}"), scratch / "parts"
    parts.mkdir()
    if not database.exists():
        timed("export", "--store", store, "-o", parts / "graph.nt")
    times, first_times = {False: [], True: []}, []
    with (
        ScholarGraph(store) as graph,
        virtuoso(database, parts, "*.nt") as theirs,
        uncached(store) as ours,
        uncached(old_store, released_source(scratch)) as release,
        httpx.Client(trust_env=False) as client,
    ):
        shutil.rmtree(parts)
        for name, params, is_entity in list(named_questions(graph)):
            *answers, remark = one_question(client, (ours, release, theirs), name, params)
            times[is_entity].append(seconds := [one and one.seconds for one in answers])
            first_times += [[one and one.at_first for one in answers]] * is_entity
            shown = ", ".join("none" if one is None else f"{one * 1000:,.1f}" for one in seconds)
            print(f"{name}, {'one entity' if is_entity else 'whole graph'}: {shown} ms. {remark}", flush=True)

    def over(place, is_entity):
        return geometric_mean(one[0] / one[place] for one in times[is_entity] if one[place])

    at_first = [geometric_mean(one[0] / one[place] for one in first_times if one[place]) for place in (1, 2)]
    print(
        "One entity, asked for the first time: {:.2f} of the release's time, {:.2f} of Virtuoso's".format(
            *at_first
        )
    )
    medians = (median(one[0] for one in times[is_entity]) * 1000 for is_entity in (False, True))
    print("Our medians: {:.1f} ms about the whole graph, {:.1f} ms about one entity".format(*medians))
    slow = sum(ours > 2 * theirs + 0.05 for ours, _, theirs in times[False] if theirs)
    return all(
        [
            judge(
                f"{len(times[False])} about the whole graph, over Virtuoso's time",
                over(2, False),
                at_most=0.333,
            ),
            judge("times as fast as the release", 1 / over(1, False), at_least=20),
            judge("of them slower than twice Virtuoso's time and 50 ms", slow, at_most=0),
            judge(f"{len(times[True])} about one entity, over Virtuoso's time", over(2, True), at_most=1),
            judge("over the release's time", over(1, True), at_most=1),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not main(Path(name), int(sys.argv[1]) if len(sys.argv) > 1 else 200_000))
