"""The real records in other orders, and the ROR registry."""

import gzip
import hashlib
import json
import random
import subprocess

import pytest

from support import COMMAND, Scratch

pytestmark = pytest.mark.slow


def fingerprint(store):
    exported = subprocess.check_output([*COMMAND, "export", "--store", store])
    return hashlib.sha256(b"\n".join(sorted(exported.split(b"\n")))).hexdigest()


def test_order_and_batching_change_nothing(data, tmp_path):
    forwards = Scratch(tmp_path / "forwards")
    forwards.load(data / "corpus", data / "older-versions")

    backwards = Scratch(tmp_path / "backwards")
    backwards.load(data / "older-versions")
    backwards.load(sorted((data / "corpus").iterdir(), reverse=True))

    paths = [*(data / "corpus").iterdir(), *(data / "older-versions").iterdir()]
    lines = [line for path in sorted(paths) for line in gzip.decompress(path.read_bytes()).splitlines()]
    random.Random(1).shuffle(lines)
    shuffled = Scratch(tmp_path / "shuffled", workers=3)
    for start, end in ((0, -1000), (-1000, -10), (-10, None)):
        assert shuffled.load(shuffled.file(b"\n".join(lines[start:end]))).ok

    assert len({fingerprint(tmp_path / name) for name in ("forwards", "backwards", "shuffled")}) == 1


def test_the_ror_registry_loads(data, graph):
    assert graph.load(data / "ror").ok
    ids = {
        record["id"]
        for path in (data / "ror").iterdir()
        for record in map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    }
    assert set(graph.values("?x kg:status ?status")) == ids
