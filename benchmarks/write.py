"""A small SPARQL update beside a load of one record: as the graph grows, and after much has been written.

    python benchmarks/write.py

Times are medians of five whole processes, which take turns.
"""

import shutil
import statistics
import sys
import tempfile
from itertools import count
from pathlib import Path

from generate import write_file
from measure import generated_store, judge, timed

NUMBERS = count(10_000_000)
WRITTEN = 500_000


def compare(name, store, scratch):
    def load():
        write_file(scratch / "one.jsonl.gz", [next(NUMBERS)])
        return timed("load", scratch / "one.jsonl.gz", "--store", store)

    def update():
        old, new = "<urn:a> <urn:p> ?old", f"<urn:a> <urn:p> {next(NUMBERS)}"
        text = f"DELETE {{ {old} }} INSERT {{ {new} }} WHERE {{ OPTIONAL {{ {old} }} }}"
        return timed("update", text, "--store", store)

    loads, updates = map(statistics.median, zip(*((load(), update()) for _ in range(5)), strict=True))
    return judge(
        f"{name}: an update ({updates:.2f} s) / a load ({loads:.2f} s)", updates / loads, at_most=1.25
    )


def main(scratch):
    met = []
    for works in (20_000, 200_000):
        store = shutil.copytree(generated_store(scratch, works), scratch / f"written-{works}")
        met.append(compare(f"{works:,} works", store, scratch))
    many = f"INSERT {{ ?s <urn:cites> ?o }} WHERE {{ SELECT * {{ ?s cito:cites ?o }} LIMIT {WRITTEN} }}"
    print(f"Writing {WRITTEN:,} triples: {timed('update', many, '--store', store):.1f} s")
    return all([*met, compare("After that", store, scratch)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not main(Path(name)))
