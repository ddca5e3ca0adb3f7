"""A store is rebuilt when the rules change, and only then."""

import hashlib
import io
import json
import os
import random
import shutil
from pathlib import Path

import pytest

import scholargraph
from scholargraph.index.index import SCHEMA
from scholargraph.transform import rules

from generate import records
from support import CASES, EXAMPLES, ROOT, crossref, run
from tangle import random_record
from world import RECORDS

PINNED = ROOT / "tests" / "pinned" / "rules.json"


def test_the_output_changes_only_with_the_version_of_the_rules(graph):
    rng = random.Random(1)
    graph.load(EXAMPLES, *sorted(CASES.glob("*.crossref.json")), *sorted(CASES.glob("*.openalex.jsonl")))
    graph.add(*RECORDS, *records(range(20)), *(random_record(rng, 2000) for _ in range(40)))
    assert graph.link(join="all").affiliations.texts
    assert graph.reason().inferred
    graph.export(output := io.BytesIO(), "nq", infer=True)
    parts = {
        "triples": output.getvalue().split(b"\n"),
        "findings": [
            (one.action, one.field, one.value, one.reason, one.record, one.entity) for one in graph.findings()
        ],
        "search words": graph.indexed_words(),
        "index tables": [
            line.partition("--")[0].split() for line in SCHEMA.split("\n") if line.partition("--")[0].strip()
        ],
    }
    found = {
        name: hashlib.sha256(ascii(sorted(part)).encode()).hexdigest()[:16] for name, part in parts.items()
    }
    assert found == json.loads(PINNED.read_text()).get(str(rules.RULES_VERSION)), (
        "If this change is meant, raise RULES_VERSION, and add these digests under it in "
        f"tests/pinned/rules.json. Never change an entry that a release had. {json.dumps(found)}"
    )


def test_editing_a_comment_rebuilds_nothing(graph, tmp_path):
    graph.add(crossref("a"))
    copy = shutil.copytree(Path(scholargraph.__file__).parent, tmp_path / "edited" / "scholargraph")
    for path in (copy / "resolve" / "works.py", copy / "ontology" / "shapes.ttl"):
        path.write_text(path.read_text() + "# A comment.\n")
    done = run("status", "--store", graph.path, env={**os.environ, "PYTHONPATH": str(copy.parent)})
    assert (done.returncode, done.stderr) == (0, "")
    assert "Generation  1," in done.stdout


def upgrade(monkeypatch, library):
    versions = rules._library_versions()
    monkeypatch.setattr(rules, "_library_versions", lambda: versions | {library: "99.0"})
    return f"{library} has changed from {versions[library]} to 99.0. Rebuilding"


@pytest.mark.parametrize("library", ["ftfy", "pycountry"])
@pytest.mark.parametrize("command", ["status", "load"])
def test_a_new_library_rebuilds_with_a_reason_and_progress(graph, monkeypatch, caplog, library, command):
    graph.add(crossref("a"), crossref("b"))
    reason, stages = upgrade(monkeypatch, library), []
    with scholargraph.ScholarGraph(graph.path, progress=lambda *stage: stages.append(stage)) as again:
        assert (again.status() if command == "status" else again.load([])).generation == 2
    assert reason in caplog.text
    assert ("Reading the archive", 2, 2) in stages
    assert graph.status().generation == 2


def test_a_new_rapidfuzz_matters_only_while_linking_is_on(graph, monkeypatch, caplog):
    graph.add(crossref("a"))
    with monkeypatch.context() as patch:
        upgrade(patch, "rapidfuzz")
        assert graph.status().generation == 1
    graph.link()
    reason = upgrade(monkeypatch, "rapidfuzz")
    assert graph.status().generation == 3
    assert reason in caplog.text
