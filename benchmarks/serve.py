"""Look-ups of differing DOIs with the cache off, beside the last release and `oxigraph serve-read-only`.

    python benchmarks/serve.py

wrk runs on loopback with 8 connections. The servers take turns, and each rate is the median of fifteen.
"""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

import httpx

from scholargraph import ScholarGraph

from measure import COMMAND, free_port, judge, released_source, running, some_records, timed

ACCEPT = "application/sparql-results+json"
SCRIPT = """
local paths, next_path = {}, 0
for line in io.lines("%s") do paths[#paths + 1] = line end
request = function()
  next_path = next_path %% #paths + 1
  return wrk.format("GET", "%s" .. paths[next_path], {Accept = "%s"})
end
"""


def look_up(iri):
    title, year = "<http://purl.org/dc/terms/title>", "<https://w3id.org/scholargraph/ontology#year>"
    return "?query=" + quote(f"SELECT ?title ?year {{ <{iri}> {title} ?title ; {year} ?year }}", safe="")


def rate(port, route, paths):
    script = paths.with_suffix(".lua")
    script.write_text(SCRIPT % (paths, route, ACCEPT))
    report = subprocess.check_output(
        ["wrk", "-t1", "-c8", "-d2s", "-s", script, f"http://127.0.0.1:{port}"], text=True
    )
    if "Non-2xx" in report:
        sys.exit(report)
    return float(re.search(r"Requests/sec:\s*([0-9.]+)", report)[1])


def main():
    oxigraph = shutil.which("oxigraph", path=Path(sys.executable).parent) or shutil.which("oxigraph")
    if not oxigraph or not shutil.which("wrk"):
        sys.exit("This needs wrk, and the oxigraph command from PyPI.")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        store, old_store, release = scratch / "store", scratch / "old-store", released_source(scratch)
        timed("load", some_records(scratch), "--store", store)
        timed("load", some_records(scratch), "--store", old_store, source=release)
        with ScholarGraph(store) as graph:
            rows = graph.query("SELECT ?w { ?w bibo:doi ?d ; dcterms:title ?t ; kg:year ?y }")
            queries = [look_up(row["w"]) for row in rows]
        (paths := scratch / "paths").write_text("\n".join(queries))
        files = store / "generations" / (store / "CURRENT").read_text().strip() / "graph"
        ours, old, theirs = free_port(), free_port(), free_port()
        with (
            running([*COMMAND, "serve", "--store", store, "--port", ours, "--cache-mb", 0], ours),
            running([*COMMAND, "serve", "--store", old_store, "--port", old, "--cache-mb", 0], old, release),
            running(
                [oxigraph, "serve-read-only", "--location", files, "--bind", f"127.0.0.1:{theirs}"], theirs
            ),
            httpx.Client(headers={"accept": ACCEPT}, trust_env=False) as client,
        ):
            servers = ((ours, "/sparql"), (old, "/sparql"), (theirs, "/query"))
            for query in queries[:50]:
                one, _, other = (
                    client.get(f"http://127.0.0.1:{port}{route}{query}").json() for port, route in servers
                )
                if one != other or not one["results"]["bindings"]:
                    sys.exit(f"The servers disagree on {query}")
            rounds = [[rate(port, route, paths) for port, route in servers] for _ in range(15)]
    our_rate, old_rate, their_rate = map(statistics.median, zip(*rounds, strict=True))
    print(f"Look-ups a second: {our_rate:,.0f}; the release {old_rate:,.0f}; oxigraph {their_rate:,.0f}")
    return all(
        [
            judge("scholargraph / the release", our_rate / old_rate, at_least=0.9),
            judge("scholargraph / oxigraph", our_rate / their_rate, at_least=0.5),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
