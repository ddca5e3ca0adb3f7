"""A generation's manifest: what it was made from, and what each of its files must hold."""

import errno
import json
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from scholargraph import disk
from scholargraph.columns.files import BASE_FILE, CHANGES_FILE, COLUMN_FILES
from scholargraph.errors import DamagedError
from scholargraph.search.files import ADDED_FILE, SEARCH_FILE, SEARCH_FILES

MANIFEST_FILE, GRAPH_FOLDER = "generation.json", "graph"
DERIVED_FOLDER = "derived"
"""While reasoning or a profile is on, a second graph with its columns: the first, and what follows from it.

It shares the first's tables by hard links. Oxigraph deletes far more slowly than it loads, so a single graph
would have to be made again whenever the inferences were.
"""
INCONSISTENCIES_FILE, PROFILES_FILE = "inconsistencies.json", "profiles.json"
_BESIDE_GRAPH = (*SEARCH_FILES, *COLUMN_FILES, INCONSISTENCIES_FILE, PROFILES_FILE)
BASES = {SEARCH_FILE: ADDED_FILE, BASE_FILE: CHANGES_FILE}
"""The files that a generation shares with its parent if it has the file of changes beside them."""
NEVER_READ = ("LOG", "LOCK")
"""How the names begin of the files that RocksDB writes but does not rely on."""
_FAULTS_OF_A_FILE = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EIO, errno.EBADMSG)
_CHUNK_BYTES = 1 << 20

# Files with another time that proved whole, in a store where the time cannot be put back.
_vouched_for: set[tuple[Path, int, int]] = set()


class Manifest(NamedTuple):
    """What a generation was made from, what it holds, and how to tell that its files are whole."""

    number: int
    archive: str
    """The id of the archive that it was derived from, and the revision that it reflects."""
    revision: int
    index_file: str
    rules: str
    """The rules and settings that turned its records into triples."""
    base_iri: str
    published: str
    tally: dict[str, int]
    """Its totals, under the name that the first release gave them."""
    unoptimized: int
    """Triples changed since the Oxigraph files were last compacted."""
    files: Mapping[str, int] = {}
    """The size of each of Oxigraph's files, the search index and the columns."""
    reasoning: str = ""
    """A fingerprint of the rules that made its inferences; empty if it has none."""
    checksums: Mapping[str, int] = {}
    """The CRC-32 of each file. The first release wrote none."""
    modified: Mapping[str, int] = {}
    """The modification time of each file, in seconds."""
    unread: Sequence[int] = ()
    """The numbers of the records that were damaged when it was made, and so are not in it."""
    revision_id: str = ""
    """Tells its revision from one of the same number in a backup that has since gone its own way."""
    profiles: Mapping[str, int] = {}
    """The profiles that are on, each with the number of triples that it adds."""
    sources: Sequence[str] = ()
    """The sources that its archive has records of."""

    @property
    def totals(self) -> dict[str, int]:
        return self.tally


def read_manifest(data: bytes) -> Manifest:
    """Parse a manifest, ignoring a later release's fields. Damage raises ValueError or TypeError."""
    fields = dict(json.loads(data))
    checksum = fields.pop("checksum", None)
    if fields.keys() & {"checksums", "modified"} and checksum != crc32(json.dumps(fields).encode()):
        raise ValueError(f"{MANIFEST_FILE} has changed")
    if missing := [name for name in Manifest._fields if name not in {*fields, *Manifest._field_defaults}]:
        raise ValueError(f"{MANIFEST_FILE} lacks {missing[0]!r}")
    return Manifest(**{name: fields[name] for name in Manifest._fields if name in fields})


def only_triples(manifest: Manifest) -> Manifest:
    """Return a manifest that says nothing of the search files and the columns."""
    files = {name: size for name, size in manifest.files.items() if name.startswith(GRAPH_FOLDER)}
    checksums = {name: value for name, value in manifest.checksums.items() if name.startswith(GRAPH_FOLDER)}
    return manifest._replace(files=files, checksums=checksums)


class _Sealed(NamedTuple):
    """What a manifest says of one file."""

    size: int
    checksum: int
    modified: int


def seal(path: Path, manifest: Manifest, parent: Manifest | None, *, is_derived_afresh: bool = True) -> None:
    """Write the manifest of a finished generation, which marks it as whole.

    A file that is shared keeps the checksum that it had. That saves reading it, and keeps any damage that it
    has suffered from being taken for its content. The derived graph shares those of the parent's; or if it
    was made afresh, those of the graph beside it.
    """
    sealed = _seal_folder(path, _files_in(parent, ""))
    if (path / DERIVED_FOLDER).exists():
        shared = sealed if is_derived_afresh else _files_in(parent, f"{DERIVED_FOLDER}/")
        derived = _seal_folder(path / DERIVED_FOLDER, shared)
        disk.sync_folder(path / DERIVED_FOLDER)
        sealed |= {f"{DERIVED_FOLDER}/{name}": one for name, one in derived.items()}
    fields = manifest._replace(
        files={name: one.size for name, one in sealed.items()},
        checksums={name: one.checksum for name, one in sealed.items()},
        modified={name: one.modified for name, one in sealed.items()},
    )._asdict()
    fields["checksum"] = crc32(json.dumps(fields).encode())
    disk.write_durably(path / MANIFEST_FILE, json.dumps(fields, indent=1))
    disk.sync_folder(path.parent)


def _files_in(manifest: Manifest | None, folder: str) -> dict[str, _Sealed]:
    if manifest is None:
        return {}
    return {
        name.removeprefix(folder): _Sealed(manifest.files[name], checksum, manifest.modified[name])
        for name, checksum in manifest.checksums.items()
        if name.startswith(folder)
    }


def _seal_folder(path: Path, shared: Mapping[str, _Sealed]) -> dict[str, _Sealed]:
    sealed = {}
    beside = [path / name for name in _BESIDE_GRAPH if (path / name).exists()]
    for file in (*sorted((path / GRAPH_FOLDER).iterdir()), *beside):
        name = file.relative_to(path).as_posix()
        is_inherited = is_shared(name) or (name in BASES and path / BASES[name] in beside)
        if is_inherited and name in shared:
            sealed[name] = shared[name]
        elif not file.name.startswith((*NEVER_READ, ".")):
            found = file.stat()
            # Earlier than any later write can be, and an even second, which every file system can hold.
            modified = int(found.st_mtime) // 2 * 2 - 2
            sealed[name] = _Sealed(found.st_size, _checksum(file, None), modified)
            with suppress(OSError):
                os.utime(file, (modified, modified))
            disk.sync_file(file)
    disk.sync_folder(path / GRAPH_FOLDER)
    return sealed


def derived_folder(path: Path) -> Path:
    """Return the folder of a generation's graph that has any inferences. The first release had but one."""
    return path / DERIVED_FOLDER if (path / DERIVED_FOLDER).is_dir() else path


def is_shared(name: str) -> bool:
    """Whether a file is one of RocksDB's tables, which never change and so pass to later generations."""
    return name.endswith(".sst")


def glance_over(path: Path, manifest: Manifest) -> None:
    """Raise DamagedError for a file that is missing, has another size, or was written to and differs.

    Only a file whose time has changed is read. If it is whole, as after a copy, its time is put back.
    """
    for name, size in manifest.files.items():
        file = path / name
        try:
            found = file.stat()
        except (FileNotFoundError, NotADirectoryError):
            raise DamagedError(f"The graph's file {file} is missing") from None
        if found.st_size != size:
            raise DamagedError(f"The graph's file {file} has {found.st_size:,} bytes in place of {size:,}")
        modified, state = manifest.modified.get(name), (file, found.st_mtime_ns, found.st_ctime_ns)
        if modified is not None and found.st_mtime_ns != modified * 10**9 and state not in _vouched_for:
            verify_files(path, manifest, [name])
            with suppress(OSError):
                os.utime(file, (modified, modified))
            _vouched_for.add(state)


def verify_files(
    path: Path, manifest: Manifest, names: Iterable[str], stop: threading.Event | None = None
) -> None:
    """Read these files whole, and raise DamagedError for one that differs. `stop` ends it early."""
    for name in names:
        try:
            found = _checksum(path / name, stop)
        except OSError as error:
            if error.errno not in _FAULTS_OF_A_FILE:  # and not, say, a want of permission or of descriptors
                raise
            raise DamagedError(f"The graph's file {path / name} cannot be read ({error.strerror})") from error
        if stop and stop.is_set():
            return
        if found != manifest.checksums[name]:
            raise DamagedError(f"The graph's file {path / name} is damaged: it does not match its checksum")


def _checksum(path: Path, stop: threading.Event | None) -> int:
    checksum = 0
    with path.open("rb") as file:
        while not (stop and stop.is_set()) and (chunk := file.read(_CHUNK_BYTES)):
            checksum = crc32(chunk, checksum)
    return checksum
