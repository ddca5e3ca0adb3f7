"""Converting on Dask gives what loading gives. test_corpus.py shows the same for the real records."""

import gzip
import json
import random
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import fsspec
import networkx
import pytest
from distributed import Client
from moto.server import ThreadedMotoServer

from scholargraph import InputError, ScholarGraph, ServiceError, StoreError
from scholargraph.cluster.components import centres, connected, star_rows
from scholargraph.cluster.tables import Tables

from dask_cluster import Cluster, assert_as_loaded
from measure import free_port
from support import EXAMPLES, OA, authorship, crossref, json_lines, openalex, run
from tangle import random_record

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("convert")]

CASES = Path(__file__).parents[1] / "cases"
STAFF = """
<https://doi.org/10.5555/a> a <https://w3id.org/scholargraph/ontology#Publication> ;
    <urn:x:unit> [ <urn:x:name> "Peat" ] .
"""


@pytest.fixture(scope="module")
def bucket():
    """A stand-in for S3. Workers learn of it from their environment, as they would of real credentials."""
    port = free_port()
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
            patch.setenv(name, f"http://127.0.0.1:{port}")
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            patch.setenv(name, "stand-in")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        system = fsspec.filesystem("s3")
        system.mkdir("dumps")
        yield system
    server.stop()


@pytest.fixture(scope="module")
def cluster(bucket, tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


def check_tangle(cluster, graph, folder, seed):
    rng = random.Random(seed)
    paths = [
        graph.file(
            json_lines(random_record(rng, rng.choice((2000, 2001))) for _ in range(rng.randint(4, 30)))
        ),
        graph.file("merge_date,id,merge_into_id\n2001-01-01,W1,W2\n2001-01-01,A2,A1"),
        graph.file(f"work_id,deleted_date\nW{rng.randint(3, 6)},2001-01-01"),
        graph.file(STAFF, "staff.ttl"),
    ]
    loaded, converted = graph.load(paths), cluster.convert(paths, output=folder, partitions=3)
    assert_as_loaded(folder, graph)
    assert (converted.ok, converted.read) == (loaded.ok, loaded.read)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_tangled_records_with_merges_deletions_and_own_rdf(cluster, graph, tmp_path, seed):
    check_tangle(cluster, graph, tmp_path / "out", seed)


def test_the_reported_faults_with_settings_and_bad_input(cluster, graph, tmp_path):
    cut = graph.file(json_lines([crossref("whole")]) + '{"DOI": "10.5555/cut', "cut.jsonl")
    paths = [*CASES.glob("*.json*"), *CASES.glob("*.csv"), cut]
    settings = {"base_iri": "https://graph.example.org", "omit": "abstracts"}
    loaded = graph.load(paths, **settings)
    converted = cluster.convert(paths, output=tmp_path / "out", partitions=4, **settings)
    assert_as_loaded(tmp_path / "out", graph)
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_text())
    assert sorted(manifest["problems"]) == sorted(converted.problems) == sorted(loaded.problems)
    assert "cut.jsonl, line 2" in "".join(manifest["problems"])
    assert (manifest["ok"], manifest["base_iri"]) == (False, "https://graph.example.org/")


def test_an_organisation_that_every_work_mentions_reaches_its_worker_as_a_few_rows(
    cluster, graph, tmp_path, monkeypatch
):
    institution = {"id": OA + "I1", "display_name": "Fen University", "ror": "00k4n6c32"}
    works = [
        openalex(n, authorships=[authorship("Ann Moe", n, institutions=[institution])]) for n in range(1, 301)
    ]
    shuffle, largest = Tables.shuffle, []

    def watched(tables, *given):
        moved = shuffle(tables, *given)
        largest.extend(part["key"].value_counts().max() for part in tables.client.gather(moved) if len(part))
        return moved

    monkeypatch.setattr(Tables, "shuffle", watched)
    report = cluster.convert(graph.file(json_lines(works)), output=tmp_path / "out", partitions=3)
    assert (report.totals["publications"], report.totals["organizations"]) == (300, 1)
    assert max(largest) < 10


def test_components_agree_with_networkx_even_for_a_long_chain(cluster):
    rng = random.Random(1)
    edges = [(f"k{rng.randrange(400)}", f"k{rng.randrange(400)}") for _ in range(200)]
    edges += pairwise(f"chain{n:03}" for n in range(300))
    rng.shuffle(edges)
    with Client(cluster.address, set_as_default=False) as client:
        tables = Tables(client, 4, lambda *progress: None)
        stars = connected(tables, tables.step(star_rows, [edges[n::4] for n in range(4)]))
        found = {key: centre for part in client.gather(stars) for key, centre in centres(part).items()}
    components = networkx.connected_components(networkx.Graph(edges))
    assert found == {key: min(keys) for keys in components for key in keys - {min(keys)}}


def test_input_and_output_on_s3(bucket, cluster, examples, tmp_path):
    for path in EXAMPLES.glob("*.json"):
        bucket.pipe_file(f"dumps/in/{path.name}.gz", gzip.compress(path.read_bytes()))
    bucket.pipe_file("dumps/in/README.txt", b"Notes that come with a download.")
    cluster.convert("s3://dumps/in", output="s3://dumps/in/earlier", base_iri="https://old.example/")
    report = cluster.convert("s3://dumps/in", "s3://dumps/none", output="s3://dumps/out", partitions=2)
    assert report.problems == ["s3://dumps/none: no such file, or no files to load. Check the path."]
    bucket.invalidate_cache()
    bucket.get("dumps/out", str(tmp_path / "out"), recursive=True)
    assert_as_loaded(tmp_path / "out", examples)


def test_an_unfinished_run_has_no_manifest_and_can_be_run_again(cluster, examples, tmp_path):
    def interrupt(stage, done, total):
        if stage.startswith("Merging people") and done == total:
            raise KeyboardInterrupt

    out = tmp_path / "out"
    with pytest.raises(KeyboardInterrupt):
        ScholarGraph(progress=interrupt).convert(
            EXAMPLES, output=out, scheduler=cluster.address, partitions=3
        )
    assert list(out.glob("parts/works-00002*"))
    assert not (out / "manifest.json").exists()
    cluster.convert(EXAMPLES / "*.json", output=out)
    assert_as_loaded(out, examples)
    with pytest.raises(StoreError, match="holds a finished conversion"):
        cluster.convert(EXAMPLES, output=out)


def test_an_earlier_output_among_the_input_is_not_taken_for_ones_own_rdf(cluster, graph, examples, tmp_path):
    given, out = shutil.copytree(EXAMPLES, tmp_path / "in"), tmp_path / "out"
    cluster.convert(given, output=given / "earlier", base_iri="https://old.example/")
    out.mkdir()
    (out / ".DS_Store").touch()
    cluster.convert(given, output=out)
    assert_as_loaded(out, examples)
    assert graph.load(given).totals["own_triples"] == 0
    with pytest.raises(InputError, match="earlier: the output of a conversion"):
        cluster.convert(given / "earl*", output=tmp_path / "other")


def test_a_script_with_no_guard_gets_a_local_cluster_and_the_same_bytes(cluster, tmp_path):
    script = (
        f"from scholargraph import ScholarGraph\nScholarGraph().convert({str(CASES)!r}, output='local', "
        "partitions=2)"
    )
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=200
    )
    assert (done.returncode, done.stderr) == (0, "")
    again = run(
        "convert", CASES, "-o", tmp_path / "remote", "--scheduler", cluster.address, "--partitions", 2
    )
    assert again.returncode == 1
    assert "has named graphs" in again.stderr
    local, remote = (
        json.loads((tmp_path / name / "manifest.json").read_text()) for name in ("local", "remote")
    )
    assert len(local["parts"]) >= 6
    assert (local["parts"], local["findings"]) == (remote["parts"], remote["findings"])
    assert not (tmp_path / "scholargraph-data").exists()


def test_mistakes_are_named_and_harm_nothing(cluster, tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(StoreError, match="already holds files"):
        cluster.convert(EXAMPLES, output=tmp_path)
    with pytest.raises(InputError, match="no such file or folder"):
        cluster.convert(tmp_path / "missing", output=tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
    with pytest.raises(ServiceError, match="cannot see"):
        cluster.convert(EXAMPLES, output="memory://only-here")
    monkeypatch.setattr("scholargraph.transform.rules.RULES_VERSION", 0)
    with pytest.raises(ServiceError, match="another version"):
        cluster.convert(EXAMPLES, output=tmp_path / "out")
    monkeypatch.setattr("scholargraph.cluster.client._CONNECT_SECONDS", 0.2)
    with pytest.raises(ServiceError, match="No Dask scheduler answers"):
        ScholarGraph().convert(EXAMPLES, output=tmp_path / "out", scheduler=f"tcp://127.0.0.1:{free_port()}")
