"""The size of the index, a load, an update and one linked work, beside the last release.

    python benchmarks/release.py [LARGE SMALL]

The release's source is taken from git, and runs with the libraries that are installed. The two take
turns. Times are medians of whole processes, except the one load of each generated size.
"""

import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from generate import write_file
from load import floor
from measure import ROOT, generated_records, judge, released_source, some_records, timed, with_peak


def size(store, pattern):
    return sum(path.stat().st_size for path in store.glob(pattern) if path.is_file())


def compare_loads(name, records, sources, scratch, runs):
    """Judge the time and the index. The last stores stay in `scratch`, under the names of the sources."""
    seconds = {side: [] for side in sources}
    for _ in range(runs):
        for side, source in sources.items():
            shutil.rmtree(scratch / side, ignore_errors=True)
            seconds[side].append(timed("load", records, "--store", scratch / side, source=source))
    old, new = map(statistics.median, seconds.values())
    before, after = (size(scratch / side, "indexes/*") for side in sources)
    whole_before, whole_after = (size(scratch / side, "**/*") for side in sources)
    timed("export", "--store", scratch / "new", "-o", scratch / "graph.nt")
    least = floor(scratch / "graph.nt", scratch / "floor")
    shutil.rmtree(scratch / "floor")
    (scratch / "graph.nt").unlink()
    print(f"{name}: load {old:.1f} s, now {new:.1f} s, floor {least:.1f} s ({new / least:.2f} times)")
    print(f"{name}: index {before / 1e6:,.0f} MB, now {after / 1e6:,.0f} MB")
    print(f"{name}: store {whole_before / 1e6:,.0f} MB, now {whole_after / 1e6:,.0f} MB")
    return [
        judge(f"{name}, store / release's", whole_after / whole_before, at_most=0.85),
        judge(f"{name}, index / release's", after / before, at_most=0.5),
        judge(f"{name}, load / release's", new / old, at_most=1.1),
    ]


def compare_updates(sources, scratch, small):
    seconds = {side: [] for side in sources}
    for version in range(1, 6):
        write_file(revision := scratch / "revision.jsonl.gz", range(0, small, 19)[:1000], version=version)
        for side, source in sources.items():
            seconds[side].append(timed("load", revision, "--store", scratch / side, source=source))
    old, new = map(statistics.median, seconds.values())
    generation = scratch / "new" / "generations" / (scratch / "new" / "CURRENT").read_text().strip()
    written = size(generation, "search-*") or size(generation, "search.sqlite")
    print(
        f"update of 1,000 works: {old:.2f} s, now {new:.2f} s, writing {written / 1e6:.1f} MB of search files"
    )
    return [
        judge("update / release's", new / old, at_most=1.25),
        judge("search files written / all of them", written / size(generation, "search*"), at_most=0.1),
    ]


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


def main():
    large, small = map(int, sys.argv[1:3]) if len(sys.argv) > 2 else (200_000, 20_000)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        sources = {"old": released_source(scratch), "new": ROOT / "src"}
        met = compare_loads("real records", some_records(scratch), sources, scratch, 3)
        met += compare_loads(f"{large:,} works", generated_records(scratch, large), sources, scratch, 1)
        met += compare_updates(sources, scratch, small)
        shutil.rmtree(scratch / "old")
        timed("load", generated_records(scratch, small), "--store", scratch / "small")
        few, many = (one_linked_work(scratch / side, scratch) for side in ("small", "new"))
        print(
            f"one linked work: {few[0]:.2f} s and {few[1]:.0f} MB; "
            f"in the large store {many[0]:.2f} s and {many[1]:.0f} MB"
        )
        met.append(judge("one linked work, time in the large store / the small", many[0] / few[0], at_most=2))
        met.append(judge("one linked work, memory likewise", many[1] / few[1], at_most=2))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
