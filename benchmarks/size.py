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
from questions import ask, named_questions, ordinary_queries

from scholargraph import ScholarGraph

from measure import generated_records, highest, kept, served, status, with_peak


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


def load(scratch, works, store):
    records = generated_records(scratch, works)
    before = shutil.disk_usage(store.parent).used
    with highest(lambda: shutil.disk_usage(store.parent).used - before) as disk:
        seconds, peak = with_peak("load", records, "--store", store)
    found = status(store)
    in_generation = (f"generations/*/{name}" for name in ("graph/*", "columns*", "search.sqlite"))
    for part in ("archive.sqlite", "indexes/*", *in_generation):
        print(f"{part}: {sum(path.stat().st_size for path in store.glob(part)) / works / 1e3:.1f} kB a work")
    print(f"{found['totals']['publications']:,} works, {found['totals']['triples']:,} triples")
    print(f"{seconds:,.0f} s ({seconds / works * 1000:.2f} ms a work), peak memory {peak:,.0f} MB")
    print(
        f"{found['bytes'] / 1e9:.1f} GB on disk, and at most {disk[0] / 1e9:.1f} GB during the load",
        flush=True,
    )


def main(works):
    with tempfile.TemporaryDirectory() as name:
        store = kept(Path(name), f"store-{works}")
        if not (store / "CURRENT").exists():
            load(Path(name), works, store)
        ask_everything(store)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
