"""Updating 1,000 works, in a large store and a small one and beside the last release; and one linked work.

    python benchmarks/update.py [LARGE SMALL]

The update revises both sources' records of the same 1,000 works: counts, references, and for a fifth of them
the title and the authors. Each time is the median of five whole processes, which take turns.
"""

import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from generate import write_file
from measure import (
    generated_store,
    judge,
    kept,
    released_source,
    released_store,
    size_of,
    status,
    timed,
    with_peak,
)


def update_in_turn(stores, sources, scratch, small):
    """Return the median seconds of an update of each store."""
    rounds = []
    for version in range(1, 6):
        write_file(revision := scratch / "revision.jsonl.gz", range(0, small, 19)[:1000], version=version)
        rounds.append([timed("load", revision, "--store", one, source=sources.get(one)) for one in stores])
    generation = status(stores[0])["generation"]
    timed("load", revision, "--store", stores[0])
    if status(stores[0])["generation"] != generation:
        sys.exit("Reloading an unchanged file published a generation.")
    return map(statistics.median, zip(*rounds, strict=True))


def search_written(store):
    """The bytes of search files that the last update wrote, and of all that its generation has."""
    generation = store / "generations" / (store / "CURRENT").read_text().strip()
    written = size_of(generation, "search-*") or size_of(generation, "search.sqlite")
    return written, size_of(generation, "search*")


def one_linked_work(store, scratch):
    """Turn linking on, and return the median seconds and peak MB of adding a work that cites by text."""
    timed("link", "--store", store)
    measured = []
    for number in range(5):
        work = {
            "DOI": f"10.5555/citing-{number}",
            "source": "Crossref",
            "type": "journal-article",
            "title": [f"A late study of peat, part {number}"],
            "issued": {"date-parts": [[2026]]},
            "author": [{"given": "Ann", "family": "Moe"}],
            "reference": [
                {"key": "1", "unstructured": f"Quenby B. Sphagnum and its uses. Fen 12:{number} (2019)"}
            ],
        }
        (path := scratch / "one.json").write_text(json.dumps(work))
        measured.append(with_peak("load", path, "--store", store))
    return [statistics.median(column) for column in zip(*measured, strict=True)]


def main(scratch, many=200_000, few=20_000):
    small = shutil.copytree(generated_store(scratch, few), scratch / "small")
    large = shutil.copytree(generated_store(scratch, many), scratch / "large")
    old = shutil.copytree(released_store(scratch, many), scratch / "old")
    full = float(kept(scratch, f"seconds-{many}").read_text())
    in_small, in_large, by_release = update_in_turn(
        [small, large, old], {old: released_source(scratch)}, scratch, few
    )
    shutil.rmtree(old)
    written, whole = search_written(large)
    print(f"An update: {in_small:.2f} s; in the large store {in_large:.2f} s; the release {by_release:.2f} s")
    met = [
        judge("update / full load, in the large store", in_large / full, at_most=0.05),
        judge("update in the small store / in the large", in_small / in_large, at_least=0.5),
        judge("update / the release's", in_large / by_release, at_most=1.25),
        judge(f"search files written, {written / 1e6:.1f} MB / all of them", written / whole, at_most=0.1),
    ]
    (seconds, peak), (large_seconds, large_peak) = (one_linked_work(one, scratch) for one in (small, large))
    print(
        f"One linked work: {seconds:.2f} s, {peak:.0f} MB; large {large_seconds:.2f} s, {large_peak:.0f} MB"
    )
    met.append(
        judge("one linked work, time in the large store / the small", large_seconds / seconds, at_most=2)
    )
    met.append(judge("one linked work, memory likewise", large_peak / peak, at_most=2))
    return all(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not main(Path(name), *map(int, sys.argv[1:])))
