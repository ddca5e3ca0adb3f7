"""Finding the input through fsspec, and cutting it into pieces that any worker can read.

A compressed file can only be read from its start, so one task streams it. Its records go to the
work folder a piece at a time, which keeps even one huge file out of memory.
"""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from glob import has_magic
from pathlib import Path
from typing import NamedTuple

import msgspec

from scholargraph.cluster.places import Place
from scholargraph.errors import InputError
from scholargraph.formats.compression import compress, decompress
from scholargraph.formats.containers import is_wanted
from scholargraph.formats.folders import CONVERTED, STANDARD_INPUT, list_files
from scholargraph.formats.items import MEGABYTE, Item, Problem, RdfFile
from scholargraph.keywords import StrPath
from scholargraph.loaders.files import read_source
from scholargraph.transform import own_rdf
from scholargraph.transform.encoding import encode
from scholargraph.transform.report import LoadReport, add_problem

_PIECE_BYTES = 8 * MEGABYTE
_TASK_BYTES = 4 * MEGABYTE  # of packed input, so that small files share a task
_TASK_FILES = 1000
_IN_NAMED_GRAPH = (
    "has named graphs, which N-Triples cannot hold, so they were left out. Load it beside the parts"
)
_IS_OUTPUT = "the output of a conversion, not records. Leave it out"
_decode = msgspec.msgpack.Decoder(list[Item]).decode


class Cut(NamedTuple):
    """What one task made of its group of input files."""

    pieces: list[tuple[Place, int]]
    """Each piece's file, with the size of its records."""
    own_lines: set[str]
    """The triples of the user's own RDF."""
    report: LoadReport


def find_files(paths: Iterable[StrPath], output: Place, report: LoadReport) -> list[list[Place]]:
    """Find the input files, in groups that are each worth a task."""
    groups: list[list[Place]] = []
    size = _TASK_BYTES
    for path in paths:
        for found in _files(os.fspath(path), output):
            if isinstance(found, Problem):
                add_problem(report, found)
                continue
            if size >= _TASK_BYTES or len(groups[-1]) >= _TASK_FILES:
                groups.append([])
                size = 0
            groups[-1].append(found[0])
            size += found[1]
            report.files += 1
    return groups


def _files(given: str, output: Place) -> Iterator[tuple[Place, int] | Problem]:
    if given == STANDARD_INPUT:
        yield Problem("standard input", "a cluster cannot read it. Save it as a file")
        return
    place = Place.of(given)
    is_pattern = has_magic(place.path) and not place.exists()
    files_of = _local_files if place.is_local else _remote_files
    globbed = sorted(place.system.glob(place.path)) if is_pattern else []
    for path in globbed or [place.path]:
        if (one := Place(place.system, path)).name != output.name or not is_pattern:
            yield from files_of(one, output)


def _local_files(place: Place, output: Place) -> Iterator[tuple[Place, int] | Problem]:
    if os.path.exists((place / CONVERTED).path):
        yield Problem(place.name, _IS_OUTPUT)
        return
    for found in list_files([place.path], skip=Path(output.path)):
        if isinstance(found, Problem):
            yield found
        else:
            yield Place(place.system, found), os.path.getsize(found) if os.path.isfile(found) else 0


def _remote_files(place: Place, output: Place) -> Iterator[tuple[Place, int] | Problem]:
    listed = place.system.find(place.path, detail=True)
    found = [(Place(place.system, path), about.get("size") or 0) for path, about in sorted(listed.items())]
    converted = tuple(path.removesuffix(CONVERTED) for path in listed if path.endswith("/" + CONVERTED))
    wanted = [
        (file, size)
        for file, size in found
        if is_wanted(file.path.removeprefix(place.path))
        and not file.path.endswith("/")  # the marker of a folder
        and not file.path.startswith(converted)
        and not file.name.startswith(output.name + "/")
    ]
    yield from wanted
    if (place / CONVERTED).path in listed:
        yield Problem(place.name, _IS_OUTPUT)
    elif not wanted:
        yield Problem(place.name, "no such file, or no files to load. Check the path")


def cut(files: list[Place], number: int, *, work: Place, base_iri: str) -> Cut:
    """Read a group of files, and write their records to the work folder in pieces."""
    done = Cut([], set(), LoadReport())
    batch: list[Item] = []
    size = 0

    def put_down() -> None:
        nonlocal size
        piece = work / f"piece-{number}-{len(done.pieces)}"
        with piece.replacing(work) as file:
            file.write(compress(encode(batch)))
        done.pieces.append((piece, size))
        batch.clear()
        size = 0

    for file in files:
        for found in read_source(file.name, partial(file.system.open, file.path, "rb"), lambda count: None):
            if isinstance(found, Problem):
                add_problem(done.report, found)
            elif isinstance(found, RdfFile):
                _take_rdf(found, base_iri, done)
            else:
                batch.append(found)
                size += len(found.body)
                if size >= _PIECE_BYTES:
                    put_down()
    if batch:
        put_down()
    return done


def items_in(piece: Place) -> list[Item]:
    """Read back the records of a piece that `cut` wrote."""
    return _decode(decompress(piece.system.cat_file(piece.path)))


def _take_rdf(file: RdfFile, base_iri: str, done: Cut) -> None:
    try:
        body, graphs = own_rdf.as_record(file, own_rdf.file_name(file.origin), None, base_iri)
    except InputError as error:
        add_problem(done.report, Problem(file.origin, str(error)))
        return
    if graphs:
        add_problem(done.report, Problem(file.origin, _IN_NAMED_GRAPH))
    done.own_lines.update(own_rdf.default_graph_lines(body))
    done.report.read[f"{own_rdf.SOURCE} {own_rdf.KIND}"] += 1
