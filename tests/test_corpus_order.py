"""The real records in other orders."""

import gzip
import hashlib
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

    paths = [*(data / "corpus").iterdir(), *(data / "older-versions").iterdir()]
    lines = [line for path in sorted(paths) for line in gzip.decompress(path.read_bytes()).splitlines()]
    random.Random(1).shuffle(lines)
    shuffled = Scratch(tmp_path / "shuffled", workers=3)
    for start, end in ((0, -1000), (-1000, -10), (-10, None)):
        assert shuffled.load(shuffled.file(b"\n".join(lines[start:end]))).ok

    assert fingerprint(forwards.path) == fingerprint(shuffled.path)
