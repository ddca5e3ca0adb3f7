"""What one large load takes, and the questions asked of it, for sizing a machine. It has no target.

    python benchmarks/size.py [WORKS]

The default, a million generated works, needs about 75 GB of temporary space.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import httpx

from scholargraph import ScholarGraph

from measure import generated_records, highest, kept, served, size_of, status, with_peak
from questions import ask, named_questions, ordinary_queries


def ask_everything(store):
    """Ask a server that has its default limits, but no cache."""
    with ScholarGraph(store) as graph:
        questions = [
            ("one entity" if is_entity else "whole graph", name, graph.sparql(name, params))
            for name, params, is_entity in named_questions(graph)
        ]
        questions += [("ordinary", name, text) for name, text in ordinary_queries(graph)]
    times = {}
    with served(store, "--cache-mb", 0) as site, httpx.Client(trust_env=False) as client:
        for group, name, text in questions:
            try:
                times.setdefault(group, {})[name] = ask(client, site + "sparql", text).seconds
            except httpx.HTTPStatusError as error:
                print(
                    f"{name}, {group}: {error.response.status_code} {error.response.text.strip()}", flush=True
                )
    for group, seconds in times.items():
        slowest = ", ".join(
            f"{name} {seconds[name]:.2f}" for name in sorted(seconds, key=seconds.get)[:-6:-1]
        )
        print(
            f"{group}: {len(seconds)} answered, median {median(seconds.values()):.3f} s; slowest: {slowest}"
        )


def load_with_peaks(records, store):
    """Seconds, the peak memory in MB, and the most bytes of disk that the load used at any moment."""
    before = shutil.disk_usage(store.parent).used
    with highest(lambda: shutil.disk_usage(store.parent).used - before) as disk:
        seconds, peak = with_peak("load", records, "--store", store)
    return seconds, peak, disk[0]


def print_size(store, seconds, peak, disk):
    found = status(store)
    works, triples = found["totals"]["publications"], found["totals"]["triples"]
    print(f"{works:,} works, {triples:,} triples: {seconds:,.1f} s, peak memory {peak:,.0f} MB")
    print(f"{found['bytes'] / 1e6:,.0f} MB on disk, and at most {disk / 1e6:,.0f} MB during the load")
    in_generation = (f"generations/*/{name}" for name in ("graph/*", "columns*", "search.sqlite"))
    for part in ("archive.sqlite", "indexes/*", *in_generation):
        print(f"{part}: {size_of(store, part) / works / 1e3:.1f} kB a work", flush=True)


def main(works):
    with tempfile.TemporaryDirectory() as name:
        store = kept(Path(name), f"store-{works}")
        if not (store / "CURRENT").exists():
            print_size(store, *load_with_peaks(generated_records(Path(name), works), store))
        ask_everything(store)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
