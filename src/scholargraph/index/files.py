"""Looking at an index's file whatever its layout, and whether or not it is whole."""

from contextlib import closing
from pathlib import Path

from scholargraph.archive.checksums import Checksums
from scholargraph.archive.database import connect
from scholargraph.archive.faults import noting, page_faults
from scholargraph.errors import DamagedError
from scholargraph.store.manifest import Manifest


def generation_of(path: Path) -> int:
    """Return the number of the generation that an index reflects."""
    with closing(connect(path, write=False)) as db:
        return int(db.execute("SELECT generation FROM state").fetchone()[0])


def verify_index(path: Path, manifest: Manifest) -> None:
    """Read a generation's whole index, and raise DamagedError if a page or a value is wrong."""
    faults: list[str] = []
    with noting(faults), closing(connect(path, write=False)) as db:
        db.execute("BEGIN")
        faults += page_faults(db)
        checksums = Checksums(db)
        faults += [f"a value in its table {name} has changed" for name in checksums.mismatched()]
        if manifest.checksums and not checksums.are_kept():
            faults.append("its checksums have gone")
        if not faults and db.execute("SELECT generation FROM state").fetchone()[0] < manifest.number:
            faults.append("it is older than the graph")
    if faults:
        raise DamagedError(f"The index {path} is damaged: {faults[0]}")


def copy_index(path: Path, destination: Path) -> None:
    """Copy an index, as far as it can be read."""
    with (
        noting([]),
        closing(connect(path, write=False)) as index,
        closing(connect(destination, write=True, create=True)) as copy,
    ):
        index.backup(copy)
