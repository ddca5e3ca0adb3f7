"""The folder that a conversion fills: parts, findings, and last of all the manifest."""

import gzip
import hashlib
import json
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import chain
from typing import IO, NamedTuple, cast

import msgspec

from scholargraph.cluster.places import Place
from scholargraph.errors import StoreError
from scholargraph.formats.folders import CONVERTED
from scholargraph.model.findings import Finding
from scholargraph.transform.report import MOST_LISTED, LoadReport
from scholargraph.transform.settings import Settings
from scholargraph.version import VERSION

_PARTS, _FINDINGS, _WORK, _MANIFEST = "parts", "findings", "unfinished", "manifest.json"


class File(NamedTuple):
    """A file that was written, as the manifest lists it."""

    path: str
    lines: int
    bytes: int
    sha256: str


class Written:
    """What one task wrote, and what it has to report."""

    def __init__(self, report: LoadReport | None = None) -> None:
        self.files: list[File] = []
        self.report = report or LoadReport()


class Output:
    """The output folder of a conversion."""

    def __init__(self, folder: Place) -> None:
        self.folder, self.work = folder, folder / _WORK
        self.marker = folder / CONVERTED

    def begin(self) -> None:
        """Take a new or empty folder, or clear one that an unfinished run left."""
        folder, system = self.folder, self.folder.system
        if (folder / _MANIFEST).exists():
            raise StoreError(f"{folder.name} holds a finished conversion. Give a new or empty folder.")
        if self.marker.exists():
            self._remove(_PARTS, _FINDINGS, _WORK)
        elif folder.exists() and (not system.isdir(folder.path) or self._has_visible_files()):
            raise StoreError(f"{folder.name} already holds files. Give a new or empty folder.")
        for name in (_PARTS, _FINDINGS, _WORK):
            system.makedirs((folder / name).path, exist_ok=True)
        system.pipe_file(self.marker.path, b"A conversion is finished when it has a manifest.json.\n")

    def write_part(self, name: str, batches: Iterable[list[str]], written: Written) -> None:
        chunks = ("".join(lines).encode() for lines in batches)
        self._write(f"{_PARTS}/{name}.nt.gz", chunks, written)

    def write_findings(self, name: str, findings: list[Finding], written: Written) -> None:
        lines = sorted(msgspec.json.encode(finding) + b"\n" for finding in findings)
        self._write(f"{_FINDINGS}/{name}.jsonl.gz", [b"".join(lines)], written)
        for finding in findings:
            written.report.findings[finding.action] += 1
        written.report.held_back += [one for one in findings if one.action == "held back"][:MOST_LISTED]

    def finish(self, files: list[File], report: LoadReport, settings: Settings) -> None:
        """Write the manifest, which marks the conversion as finished, and remove the work folder."""
        listed = [file._asdict() for file in sorted(files)]
        manifest = {
            "scholargraph": VERSION,
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "ok": report.ok,
            **msgspec.structs.asdict(settings),
            "records": dict(sorted(report.read.items())),
            "totals": dict(sorted(report.totals.items())),
            "problem_count": report.problem_count,
            "problems": report.problems,
            **{name: [one for one in listed if one["path"].startswith(name)] for name in (_PARTS, _FINDINGS)},
        }
        with (self.folder / _MANIFEST).replacing(self.work) as file:
            file.write(json.dumps(manifest, indent=1).encode() + b"\n")
        self._remove(_WORK)

    def _write(self, path: str, chunks: Iterable[bytes], written: Written) -> None:
        """Write chunks as a gzip file, unless all are empty. The same chunks give the same bytes."""
        chunks = filter(None, chunks)
        if (first := next(chunks, None)) is None:
            return
        lines = 0
        with (self.folder / path).replacing(self.work) as file:
            summed = _Summed(file)
            # Level 3 takes half the time of gzip's usual 6, for a fifth more bytes.
            with gzip.GzipFile("", "wb", 3, cast("IO[bytes]", summed), mtime=0) as packed:
                for chunk in chain([first], chunks):
                    packed.write(chunk)
                    lines += chunk.count(b"\n")
        written.files.append(File(path, lines, summed.size, summed.digest.hexdigest()))

    def _has_visible_files(self) -> bool:
        """Say whether the folder has files other than hidden ones, which file managers leave."""
        found = self.folder.system.find(self.folder.path)
        return any(not path.removeprefix(self.folder.path).lstrip("/").startswith(".") for path in found)

    def _remove(self, *names: str) -> None:
        for place in (self.folder / name for name in names):
            if place.exists():
                place.system.rm(place.path, recursive=True)


class _Summed:
    """A writer that counts and hashes the bytes that pass through it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.size, self.digest = file, 0, hashlib.sha256()

    def write(self, data: bytes) -> int:
        self.digest.update(data)
        self.size += len(data)
        return self._file.write(data)
