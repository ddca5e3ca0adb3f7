"""A whole load beside the floor: pyoxigraph alone, loading the same finished triples.

    python benchmarks/load.py [PATH]

PATH defaults to the real corpus, or to 20,000 generated works where that is absent.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from pyoxigraph import RdfFormat, Store

from measure import judge, some_records, status, timed


def floor(triples, path):
    with triples.open("rb") as file:
        chunks = list(iter(lambda: b"".join(islice(file, 50_000)), b""))
    started = time.perf_counter()
    store = Store(path)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda chunk: store.bulk_load(chunk, RdfFormat.N_TRIPLES), chunks))
    store.optimize()
    return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        records = Path(sys.argv[1]) if len(sys.argv) > 1 else some_records(scratch)
        load = timed("load", records, "--store", scratch / "store")
        timed("export", "--store", scratch / "store", "-o", scratch / "graph.nt")
        least = floor(scratch / "graph.nt", scratch / "floor")
        found = status(scratch / "store")
    works, triples = found["totals"]["publications"], found["totals"]["triples"]
    print(
        f"{works:,} works, {triples:,} triples ({triples / works:.0f} a work), {found['bytes'] / 1e6:,.0f} MB"
    )
    print(f"load {load:.1f} s, floor {least:.1f} s")
    return judge("load / floor", load / least, at_most=3)


if __name__ == "__main__":
    sys.exit(not main())
