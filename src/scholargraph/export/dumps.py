"""RDF dumps, streamed from the store."""

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, cast

from pyoxigraph import DefaultGraph, RdfFormat, Store, serialize

from scholargraph.errors import StoreError, UsageError
from scholargraph.export.linksets import semopenalex_links
from scholargraph.rdf.namespaces import PREFIXES


def dump(store: Store, output: IO[bytes], format: RdfFormat, linkset: str | None) -> list[str]:
    """Formats that have named graphs get them all; the others get the default graph."""
    if linkset is None:
        store.dump(
            output, format, from_graph=None if format.supports_datasets else DefaultGraph(), prefixes=PREFIXES
        )
        if not format.supports_datasets and next(store.named_graphs(), None):
            return ["Your named graphs were left out, since this format has none. Use nq, trig or jsonld."]
    elif linkset == "semopenalex":
        serialize(semopenalex_links(store), output, format, prefixes={"owl": PREFIXES["owl"]})
    else:
        raise UsageError(f"There is no linkset {linkset!r}. Choose semopenalex.")
    return []


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that appears under its name only when it is complete. A name ending in .gz compresses it."""
    is_regular = path.is_file() or not path.exists()  # /dev/stdout and pipes cannot be renamed over
    target = path.resolve() if is_regular else path
    draft = target.with_name(f".{target.name}.{os.getpid()}.partial") if is_regular else path
    try:
        with draft.open("wb") as file:
            packer = gzip.GzipFile("", "wb", 6, file, mtime=0) if path.suffix == ".gz" else nullcontext(file)
            with packer as output:
                yield cast("IO[bytes]", output)
        if is_regular:
            draft.replace(target)
    except OSError as error:
        raise StoreError(
            f"Could not write {path} ({error.strerror or error}). Check the folder and its free space."
        ) from error
    finally:
        if is_regular:
            draft.unlink(missing_ok=True)
