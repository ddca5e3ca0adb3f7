"""Mixed and hostile queries through both engines of a server on loopback, while loads keep publishing.

    python benchmarks/soak.py [SECONDS]

Every load revises all of a set of works to one new count, so an answer with two counts would be
half a load. Memory, processes and open files are compared between the first third and the last.
"""

import json
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from generate import write_file
from measure import COMMAND, free_port, judge, running, timed

WORKS = 50
HOSTILE = [
    ("SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }", {504}),
    ("ASK " + "{" * 30_000 + "}" * 30_000, {500}),
    ("ASK { FILTER(" + "SUBSTR(" * 40 + "'a'" + ",1)" * 40 + ") }", {504}),
    ("SELECT * { ?a ?b ?c . ?d ?e ?f }", {504, 507}),
    ("SELECT * { ?a ?b ?c . ?d ?e ?f } ORDER BY ?c", {500, 504}),
    ("ASK { ?s ?p", {400}),
    ("DROP ALL", {403}),
]


def revise(store, path, version):
    stamp = {"timestamp": 10**12 + 1000 * version}
    records = (
        {
            "DOI": f"10.5555/soak.{n}",
            "source": "Crossref",
            "indexed": stamp,
            "title": [f"Soak {n}"],
            "volume": str(version),
        }
        for n in range(WORKS)
    )
    path.write_text("\n".join(map(json.dumps, records)))
    timed("load", path, "--store", store)


def one_request(client, rng, published):
    """What was asked, and whether the answer was right."""
    number, kind, oldest = rng.randrange(WORKS), rng.random(), published[0]

    engine = rng.choice(["auto", "oxigraph", "columns"])

    def ask(query, **options):
        return client.post(
            "sparql", data={"query": query, "engine": engine}, headers={"accept": "text/csv"}, **options
        )

    if kind < 0.01:
        query, statuses = rng.choice(HOSTILE)
        return "hostile", ask(query).status_code in statuses
    if kind < 0.015:
        try:
            ask(HOSTILE[0][0], timeout=0.2)
        except httpx.TimeoutException:
            return "abandoned", True
        return "abandoned", False
    if kind < 0.2:
        return "description", f'"Soak {number}"' in client.get(f"doi/10.5555/soak.{number}").text
    if kind < 0.5:
        pattern = "?w bibo:doi ?d ; bibo:volume ?v FILTER(CONTAINS(?d, 'soak'))"
        rows = [
            row.split(",")
            for row in ask(f"SELECT ?v (COUNT(*) AS ?n) {{ {pattern} }} GROUP BY ?v").text.split()[1:]
        ]
        return "whole load", len(rows) == 1 and rows[0][1] == str(WORKS) and int(rows[0][0]) >= oldest
    answer = ask(f"SELECT ?t {{ <https://doi.org/10.5555/soak.{number}> dcterms:title ?t }} # {rng.random()}")
    return "look-up", answer.text.splitlines() == ["t", f"Soak {number}"]


def usage(pid):
    """The server's own memory in MB, its processes, and its open files."""
    proc = Path(f"/proc/{pid}")
    memory = int((proc / "status").read_text().partition("VmRSS:")[2].split()[0]) / 1024
    return (
        memory,
        1 + len((proc / f"task/{pid}/children").read_text().split()),
        len(list((proc / "fd").iterdir())),
    )


def main():
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 120
    with tempfile.TemporaryDirectory() as name:
        scratch, port = Path(name), free_port()
        store = scratch / "store"
        write_file(scratch / "records.gz", range(300))
        timed("load", scratch / "records.gz", "--store", store)
        revise(store, scratch / "revision", 0)
        options = [
            "--port",
            port,
            "--timeout",
            2,
            "--workers",
            4,
            "--memory-mb",
            512,
            "--max-result-mb",
            20,
            "--cache-mb",
            1,
        ]
        published, samples, deadline = [0], [], time.monotonic() + seconds

        def user(seed):
            rng, outcomes = random.Random(seed), Counter()
            with httpx.Client(base_url=f"http://127.0.0.1:{port}/", timeout=30, trust_env=False) as client:
                while time.monotonic() < deadline:
                    outcomes[one_request(client, rng, published)] += 1
            return outcomes

        with (
            running([*COMMAND, "serve", "--store", store, *options], port) as server,
            ThreadPoolExecutor(4) as threads,
        ):
            users = [threads.submit(user, seed) for seed in range(4)]
            while time.monotonic() < deadline:
                revise(store, scratch / "revision", published[0] + 1)
                published[0] += 1
                samples.append(usage(server.pid))
            outcomes = sum((one.result() for one in users), Counter())
        generations = len(list((store / "generations").iterdir()))
    wrong = {kind: count for (kind, is_right), count in outcomes.items() if not is_right}
    print(f"{outcomes.total():,} requests during {published[0]} loads; wrong answers: {wrong or 'none'}")
    print(f"{dict(outcomes)}; {generations} generations on disk")
    third = len(samples) // 3
    early, late = (map(max, zip(*some, strict=True)) for some in (samples[:third], samples[-third:]))
    growth = [
        judge(f"{what}, {first:.0f} then {last:.0f}", last / first, at_most=limit)
        for what, limit, first, last in zip(
            ("MB", "processes", "open files"), (1.15, 1, 1.25), early, late, strict=True
        )
    ]
    return all(growth) and not wrong


if __name__ == "__main__":
    sys.exit(not main())
