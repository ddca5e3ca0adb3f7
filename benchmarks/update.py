"""Updating 1,000 works, in a store of 200,000 and in one of 20,000.

    python benchmarks/update.py [LARGE SMALL]

The update revises both sources' records of the same 1,000 works: counts, references, and for a
fifth of them the title and the authors. Each time is the median of three successive revisions.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from generate import write_file, write_folder
from measure import judge, status, timed


def measure(scratch, works, revisions):
    records, store = scratch / f"records-{works}", scratch / f"store-{works}"
    write_folder(records, works)
    full = timed("load", records, "--store", store)
    found = status(store)
    updates = [timed("load", revision, "--store", store) for revision in revisions]
    generation = status(store)["generation"]
    timed("load", revisions[-1], "--store", store)
    if status(store)["generation"] != generation:
        sys.exit("Reloading an unchanged file published a generation.")
    print(
        f"{works:,} works ({found['totals']['triples']:,} triples, {found['bytes'] / 1e6:,.0f} MB): "
        f"load {full:.1f} s, updates {', '.join(f'{seconds:.2f}' for seconds in updates)} s",
        flush=True,
    )
    return full, statistics.median(updates)


def main():
    large, small = map(int, sys.argv[1:3]) if len(sys.argv) > 2 else (200_000, 20_000)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        revisions = [scratch / f"revision-{version}.jsonl.gz" for version in (1, 2, 3)]
        for version, path in enumerate(revisions, 1):
            write_file(path, range(0, small, 19)[:1000], version=version)
        _, in_small = measure(scratch, small, revisions)
        full, in_large = measure(scratch, large, revisions)
    return all(
        [
            judge("update / full load, in the large store", in_large / full, at_most=0.05),
            judge("update in the small store / in the large", in_small / in_large, at_least=0.5),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
