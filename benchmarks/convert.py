"""The rate of `convert` for each core, and its parts in Virtuoso.

python benchmarks/convert.py
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import httpx

from measure import generated_records, some_records, with_peak
from virtuoso import GRAPH, virtuoso

COUNTS = {
    "triples": "?s ?p ?o",
    "publications": "?w a <https://w3id.org/scholargraph/ontology#Publication>",
    "citations": "?w <http://purl.org/spar/cito/cites> ?cited",
}


def convert(records, output):
    cores = len(os.sched_getaffinity(0))
    seconds, peak = with_peak("convert", records, "-o", output)
    manifest = json.loads((output / "manifest.json").read_text())
    works, read = manifest["totals"]["publications"], sum(manifest["records"].values())
    size = sum(part["bytes"] for part in manifest["parts"])
    print(
        f"{read:,} records, {works:,} works, {manifest['totals']['triples']:,} triples in {seconds:.1f} s: "
        f"{read / seconds / cores:.0f} records a second a core; peak {peak:,.0f} MB; parts "
        f"{size / 1e6:,.0f} MB",
        flush=True,
    )
    return manifest["totals"]


def counted(endpoint, pattern):
    query = f"SELECT (COUNT(*) AS ?n) FROM <{GRAPH}> {{ {pattern} }}"
    answer = httpx.post(endpoint, data={"query": query}, headers={"Accept": "text/csv"}, timeout=120)
    return int(answer.raise_for_status().text.split()[-1])


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        totals = convert(some_records(scratch), scratch / "corpus")
        with virtuoso(scratch / "virtuoso", scratch / "corpus" / "parts", "*.nt.gz") as server:
            found = {name: counted(server.endpoint, pattern) for name, pattern in COUNTS.items()}
        for name, count in found.items():
            print(f"{name}: {count:,} in Virtuoso, {totals[name]:,} in the manifest", flush=True)
        convert(generated_records(scratch, 200_000), scratch / "generated")
    return all(count == totals[name] for name, count in found.items())


if __name__ == "__main__":
    sys.exit(not main())
