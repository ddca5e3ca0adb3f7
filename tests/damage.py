"""Ways to damage a store's files, and an account of what a file holds that owes nothing to the product."""

import json
import os
import sqlite3
from contextlib import closing, contextmanager

from scholargraph.formats.compression import zstd


@contextmanager
def unnoticed(path):
    """As a failing disk does it: the file's time stays the same."""
    before = path.stat()
    yield
    if path.exists():
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def overwrite(path, place, data):
    with path.open("r+b") as file:
        file.seek(place)
        file.write(data[: path.stat().st_size - place])


def replace_bytes(path, old, new):
    assert len(old) == len(new)
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def rot_tables(store):
    """Zero 64 bytes in each of the graph's larger tables, and leave their times as they were."""
    tables = [path for path in store.glob("generations/*/graph/*.sst") if path.stat().st_size > 20_000]
    assert tables
    for path in tables:
        with unnoticed(path):
            overwrite(path, path.stat().st_size // 3, bytes(64))


def spoil_record(store, id):
    """Change some bytes in the middle of one archived record, and nothing else."""
    with closing(sqlite3.connect(store / "archive.sqlite")) as archive, archive:
        ((number, body),) = archive.execute("SELECT number, body FROM records WHERE id = ?", (id,))
        spoilt = body[: len(body) // 2] + b"\xff\x00\xff" + body[len(body) // 2 + 3 :]
        archive.execute("UPDATE records SET body = ? WHERE number = ?", (spoilt, number))


def damage_at_random(path, random):
    """Returns what was done."""
    size = path.stat().st_size
    kinds = ["emptied", "cut", "deleted", *["a byte", "64 zeros", "noise", "a page"] * 2]
    kind, place = random.choice(kinds if size else ["deleted"]), random.randrange(size or 1)
    if kind == "deleted":
        path.unlink()
    elif kind in ("emptied", "cut"):
        os.truncate(path, place * (kind == "cut"))
    elif kind == "a byte":
        overwrite(path, place, bytes([path.read_bytes()[place] ^ 1 << random.randrange(8)]))
    elif kind == "a page":
        overwrite(path, place // 8192 * 8192, bytes(8192))
    else:
        overwrite(path, place, bytes(64) if kind == "64 zeros" else random.randbytes(64))
    return f"{kind} at {place}"


def content(path):
    """What a file means, apart from its free space and its white space; None if it cannot be read."""
    try:
        if path.suffix == ".json":
            return json.loads(path.read_bytes())
        if path.suffix == ".sqlite" and path.name != "search.sqlite":
            return _tables(path)
        return path.read_bytes().strip() if path.parent.name != "graph" else path.read_bytes()
    except (OSError, ValueError, TypeError, sqlite3.Error, zstd.ZstdError):
        return None


def _tables(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True)) as db:
        if db.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            return None
        names = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage").fetchall()
        tables = {name: db.execute(f'SELECT * FROM "{name}"').fetchall() for (name,) in names}
    if path.name == "archive.sqlite":
        tables["records"] = [
            (*row, body and zstd.decompress(body)) for *row, body in tables.get("records", ())
        ]
    return tables
