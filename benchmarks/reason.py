"""Reasoning and validation: beside other engines, beside the load, and as the graph grows.

    python benchmarks/reason.py [engines|corpus|growth|output|shapes]

Each of our times is that of a whole process, with the inferences stored and published.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import owlrl
import rdflib
import reasonable
from rdflib import OWL

from scholargraph.ontology import BUILT_IN

from generate import write_file
from measure import (
    COMMAND,
    generated_store,
    judge,
    released_source,
    released_store,
    some_records,
    status,
    timed,
    with_peak,
)


def seconds(function):
    started = time.perf_counter()
    function()
    return time.perf_counter() - started


def engines(scratch):
    """The same triples and ontology for all three, less our alias links. The others' reading is not timed."""
    store, triples = scratch / "small", scratch / "small.nt"
    write_file(scratch / "small.jsonl.gz", range(1000))
    timed("load", scratch / "small.jsonl.gz", "--store", store)
    lines = subprocess.check_output([*COMMAND, "export", "--store", store]).splitlines(keepends=True)
    triples.write_bytes(b"".join(line for line in lines if b"owl#sameAs" not in line))
    ours = timed("reason", "--store", store)
    graph = rdflib.Graph()
    for path in (*BUILT_IN, triples):
        graph.parse(path)
    other = reasonable.PyReasoner()
    other.from_graph(graph)
    second = seconds(other.reason)
    third = seconds(lambda: owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph))
    print(f"{len(lines):,} triples: ours {ours:.1f} s, reasonable {second:.1f} s, owlrl {third:.1f} s")
    return all(
        [
            judge("our rate / owlrl's", third / ours, at_least=40),
            judge("our rate / reasonable's", second / ours, at_least=1),
        ]
    )


def corpus(scratch):
    store = scratch / "reasoned"
    load = timed("load", some_records(scratch), "--store", store)
    reason = timed("reason", "--store", store)
    print(
        f"Load {load:.1f} s, reasoning {reason:.1f} s, {status(store)['totals']['inferred']:,} triples "
        "inferred"
    )
    return judge("reasoning / load", reason / load, at_most=1.5)


def growth(scratch):
    times = []
    for works in (20_000, 200_000):
        store = scratch / f"reasoned-{works}"
        shutil.copytree(generated_store(scratch, works), store)
        took, peak = with_peak("reason", "--store", store)
        times.append(took)
        print(
            f"{works:,} works: {took:.1f} s, {peak:,.0f} MB, {status(store)['totals']['inferred']:,} "
            "inferred",
            flush=True,
        )
    write_file(scratch / "revision.jsonl.gz", range(0, 19_000, 19), version=1)
    update = timed("load", scratch / "revision.jsonl.gz", "--store", store)
    print(f"Turning it off: {timed('reason', '--off', '--store', store):.1f} s", flush=True)
    shutil.rmtree(store)
    shutil.copytree(released_store(scratch, works), store)
    then, peak_then = with_peak("reason", "--store", store, source=released_source(scratch))
    print(f"The release: {then:.1f} s, {peak_then:,.0f} MB, {inferred_by_release(store):,} inferred")
    return all(
        [
            judge("time at 200,000 works / the release's", took / then, at_most=0.333),
            judge("memory there / the release's", peak / peak_then, at_most=1),
            judge("time at ten times the size", times[1] / times[0], at_most=12),
            judge("memory at 200,000 works, in GB", peak / 1000, at_most=2),
            judge(
                f"a whole load of 1,000 revised works ({update:.1f} s) / reasoning",
                update / took,
                at_most=0.1,
            ),
        ]
    )


def inferred_by_release(store):
    """Read from the manifest, since asking would rebuild the store."""
    generation = store / "generations" / (store / "CURRENT").read_text().strip()
    return json.loads((generation / "generation.json").read_text())["tally"]["inferred"]


def output(scratch):
    """Three times the size gives nine times the inferences, and may take nine times as long."""
    met = []
    for name, axiom, property, size in (
        ("a group of the same", "", f"<{OWL}sameAs>", 200),
        ("a transitive chain", f"<urn:p> a <{OWL}TransitiveProperty> .", "<urn:p>", 400),
    ):
        times = []
        for nodes in (size, 3 * size):
            store, file = scratch / f"output-{size}-{nodes}", scratch / "links.ttl"
            file.write_text(
                axiom + "".join(f"<urn:n{n}> {property} <urn:n{n + 1}> ." for n in range(nodes - 1))
            )
            timed("load", file, "--store", store)
            times.append(timed("reason", "--store", store))
            print(f"{name}, of {nodes}: {times[-1]:.1f} s, {status(store)['totals']['inferred']:,} inferred")
        met.append(judge(f"{name}, time at three times the size", times[1] / times[0], at_most=9))
    return all(met)


def shapes(scratch):
    store = scratch / "validated"
    timed("load", some_records(scratch), "--store", store)
    ours, reference = (timed("validate", "--store", store, "--engine", name) for name in ("auto", "pyshacl"))
    print(f"Validating the store: {ours:.1f} s; with pySHACL {reference:.1f} s")
    return judge("pySHACL's time / ours", reference / ours, at_least=10)


if __name__ == "__main__":
    parts = {"engines": engines, "corpus": corpus, "growth": growth, "output": output, "shapes": shapes}
    with tempfile.TemporaryDirectory() as name:
        met = [parts[part](Path(name)) for part in sys.argv[1:] or parts]
    sys.exit(not all(met))
