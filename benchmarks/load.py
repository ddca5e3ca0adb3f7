"""A whole load beside the floor, the last release and the plain pipeline; its size; and a look-up afterwards.

    python benchmarks/load.py [LARGE SMALL]

The floor is pyoxigraph alone, loading the same finished triples. The release's source is taken from git, and
runs with the libraries that are installed. The stores of generated works are kept for the other benchmarks.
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

from measure import COMMAND, generated_records, judge, kept, released_source, size_of, some_records, timed
from size import load_with_peaks, print_size

BARE = """
import sys
from pyoxigraph import QueryResultsFormat, Store
Store.read_only(sys.argv[1]).query(sys.argv[2]).serialize(sys.stdout.buffer, QueryResultsFormat.CSV)
"""


class Load(NamedTuple):
    seconds: float
    peak: float
    disk: float
    release: float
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


def compare(name, records, stores, scratch, runs):
    """Take turns with the release and the floor. Return the medians, and whether the targets are met."""
    store, old_store = stores
    triples, loads = scratch / "graph.nt", []
    for run in range(runs):
        for one in stores:
            shutil.rmtree(one, ignore_errors=True)
        ours = load_with_peaks(records, store)
        release = timed("load", records, "--store", old_store, source=released_source(scratch))
        if not run:
            timed("export", "--store", store, "-o", triples)
        os.sync()
        loads.append((*ours, release, floor(triples, scratch / "floor")))
        shutil.rmtree(scratch / "floor")
    triples.unlink()
    load = Load(*map(statistics.median, zip(*loads, strict=True)))
    print(f"{name}: the release {load.release:.1f} s, the floor {load.floor:.1f} s")
    print_size(store, load.seconds, load.peak, load.disk)
    met = [
        judge(f"{name}, load / floor", load.seconds / load.floor, at_most=2),
        judge(f"{name}, load / the release's", load.seconds / load.release, at_most=1.1),
    ]
    for part, pattern, target in (("store", "**/*", 0.85), ("index", "indexes/*", 0.5)):
        now, before = (size_of(one, pattern) / 1e6 for one in stores)
        sizes = f"{now:,.0f} MB / the release's {before:,.0f} MB"
        met.append(judge(f"{name}, {part} of {sizes}", now / before, at_most=target))
    return load, all(met)


def compare_generated(scratch, works):
    stores = kept(scratch, f"store-{works}"), kept(scratch, f"released-store-{works}")
    load, met = compare(f"{works:,} works", generated_records(scratch, works), stores, scratch, 1)
    kept(scratch, f"seconds-{works}").write_text(str(load.seconds))
    return load, met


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


def main(scratch, many=200_000, few=20_000):
    stores = scratch / "store", scratch / "released-store"
    _, is_met = compare("Real records", some_records(scratch), stores, scratch, 3)
    met = [is_met, look_up(stores[0]), beside_plain_pipeline(scratch)]
    small, _ = compare_generated(scratch, few)  # which has no targets of its own
    large, is_met = compare_generated(scratch, many)
    return all(
        [
            *met,
            is_met,
            judge("time, large / small", large.seconds / small.seconds, at_most=12),
            judge("peak GB of the large load", large.peak / 1000, at_most=1.5),
            judge("peak, large / small", large.peak / small.peak, at_most=2),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not main(Path(name), *map(int, sys.argv[1:])))
