"""A whole load beside the floor and beside the plain pipeline, how it grows, and a look-up afterwards.

    python benchmarks/load.py

The floor is pyoxigraph alone, loading the same finished triples.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import pyshacl
import rdflib
from pyoxigraph import RdfFormat, Store

from scholargraph import ScholarGraph
from scholargraph.ontology import SHAPES

from measure import COMMAND, generated_records, judge, some_records, status, timed, with_peak

BARE = """
import sys
from pyoxigraph import QueryResultsFormat, Store
Store.read_only(sys.argv[1]).query(sys.argv[2]).serialize(sys.stdout.buffer, QueryResultsFormat.CSV)
"""


class Load(NamedTuple):
    seconds: float
    peak: float
    floor: float


def floor(triples, path):
    with triples.open("rb") as file:
        ends = [file.tell() for _ in iter(lambda: list(islice(file, 50_000)), [])]

        def load(span):
            store.bulk_load(os.pread(file.fileno(), span[1] - span[0], span[0]), RdfFormat.N_TRIPLES)

        started = time.perf_counter()
        store = Store(path)
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(load, pairwise([0, *ends])))
        store.optimize()
        return time.perf_counter() - started


def beside_floor(records, scratch, runs):
    """The medians of loads and floors taken in turn. The last store stays in `scratch`."""
    store, triples, loads = scratch / "store", scratch / "graph.nt", []
    for run in range(runs):
        shutil.rmtree(store, ignore_errors=True)
        seconds, peak = with_peak("load", records, "--store", store)
        if not run:
            timed("export", "--store", store, "-o", triples)
        os.sync()
        loads.append((seconds, peak, floor(triples, scratch / "floor")))
        shutil.rmtree(scratch / "floor")
    triples.unlink()
    found, load = status(store), Load(*map(statistics.median, zip(*loads, strict=True)))
    print(
        f"{found['totals']['publications']:,} works, {found['totals']['triples']:,} triples, "
        f"{found['bytes'] / 1e6:,.0f} MB: "
        f"load {load.seconds:.1f} s, floor {load.floor:.1f} s, peak {load.peak:,.0f} MB"
    )
    return load


def beside_plain_pipeline(scratch):
    """In this process, after a first load has paid for the imports. rdflib's terms are made beforehand."""
    records = generated_records(scratch, 2000)
    ScholarGraph(scratch / "first").load(records)
    with ScholarGraph(scratch / "timed") as graph:
        ours = graph.load(records).seconds
        triples, shapes = list(graph.to_rdflib()), rdflib.Graph().parse(SHAPES)
    started = time.perf_counter()
    plain = rdflib.Graph()
    for triple in triples:
        plain.add(triple)
    if not pyshacl.validate(plain, shacl_graph=shapes, allow_warnings=True)[0]:
        sys.exit("pySHACL found a violation.")
    store = Store(scratch / "plain")
    store.bulk_load(plain.serialize(format="nt"), RdfFormat.N_TRIPLES)
    store.optimize()
    theirs = time.perf_counter() - started
    print(f"2,000 works: ours {ours:.1f} s, plain pipeline {theirs:.1f} s")
    return judge("plain pipeline / load", theirs / ours, at_least=8)


def look_up(store):
    with ScholarGraph(store) as graph:
        (row,) = graph.query("top-cited", {"limit": 1})
    query = f"SELECT ?p ?o {{ <{row['work']}> ?p ?o }}"
    commands = {
        "ours": [*COMMAND, "query", query, "--store", store],
        "bare": [sys.executable, "-c", BARE, *store.glob("generations/*/graph"), query],
        "named": [*COMMAND, "query", "references", "-p", f"work={row['work']}", "--store", store],
    }
    seconds, answers = {name: [] for name in commands}, {}
    for _ in range(21):
        for name, command in commands.items():
            started = time.perf_counter()
            answers[name] = subprocess.check_output(command)
            seconds[name].append(time.perf_counter() - started)
    if answers["ours"] != answers["bare"]:
        sys.exit("The two look-ups gave different answers.")
    ours, bare, named = map(statistics.median, seconds.values())
    print(
        f"one DOI: ours {ours * 1000:.0f} ms, bare {bare * 1000:.0f} ms; a named query {named * 1000:.0f} ms"
    )
    return judge("query / bare pyoxigraph", ours / bare, at_most=4)


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        corpus = beside_floor(some_records(scratch), scratch, 3)
        met = [
            judge("load / floor", corpus.seconds / corpus.floor, at_most=2),
            look_up(scratch / "store"),
            beside_plain_pipeline(scratch),
        ]
        small, large = (beside_floor(generated_records(scratch, n), scratch, 1) for n in (20_000, 200_000))
        return all(
            [
                *met,
                judge("load / floor at 200,000", large.seconds / large.floor, at_most=2),
                judge("time, 200,000 / 20,000", large.seconds / small.seconds, at_most=12),
                judge("peak GB at 200,000", large.peak / 1000, at_most=1.5),
                judge("peak, 200,000 / 20,000", large.peak / small.peak, at_most=2),
            ]
        )


if __name__ == "__main__":
    sys.exit(not main())
