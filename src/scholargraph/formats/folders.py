"""Finding the files in the folders that a user names."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from scholargraph.formats.containers import is_passed_over
from scholargraph.formats.items import Problem
from scholargraph.keywords import StrPath

STANDARD_INPUT = "-"
CONVERTED = ".scholargraph-convert"
"""A file that marks a conversion's output. Found among the input, that would pass for the user's own RDF."""


def list_files(paths: Iterable[StrPath], skip: Path) -> Iterator[str | Problem]:
    """List the files to read, in a fixed order.

    `skip` is the store, which may lie in a folder that is loaded.
    """
    for given in (os.fspath(path) for path in paths):
        if given != STANDARD_INPUT and not os.path.exists(given):
            yield Problem(given, "no such file or folder. Check the path")
        elif not os.path.isdir(given):
            yield given
        elif found := list(_walk(given, {os.path.realpath(skip)})):
            yield from found
        else:
            yield Problem(given, "the folder holds no files to load. Check the path")


def _walk(folder: str, seen: set[str]) -> Iterator[str | Problem]:
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        yield Problem(folder, f"cannot be listed ({error.strerror}). Check its permissions")
        return
    for path in (os.path.join(folder, name) for name in names if not is_passed_over(name)):
        if os.path.isdir(path):
            if not os.path.exists(os.path.join(path, CONVERTED)):
                yield from _walk(path, seen)
        # A broken link is worth a message; a pipe is not.
        elif os.path.isfile(path) or not os.path.exists(path):
            yield path
