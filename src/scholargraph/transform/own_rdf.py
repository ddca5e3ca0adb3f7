"""The user's own RDF as records. A file is one record, and written triples have records of their own."""

import os
from collections.abc import Iterable
from pathlib import Path

from pyoxigraph import DefaultGraph, NamedNode, Quad, RdfFormat, Store, parse

from scholargraph.archive.records import Archive, Stored
from scholargraph.errors import InputError
from scholargraph.formats.items import RdfFile
from scholargraph.formats.rdf_files import parse_rdf
from scholargraph.rdf.namespaces import PROFILE_GRAPHS, is_derived

SOURCE, KIND, WRITTEN = "user", "RDF file", "written part"


def line_of(quad: Quad) -> str:
    return f"{quad} .\n"


def file_of(archive: Archive, number: int, *, is_whole_path: bool = True) -> str | None:
    """Name the file that one of the user's records is, or return None if it holds written triples."""
    record = archive.record_id(number)
    if record.kind == WRITTEN:
        return None
    return record.id if is_whole_path else Path(record.id).name


def file_name(origin: str) -> str:
    """Return the name by which the archive knows a file: its real path."""
    if origin == "standard input":
        return origin
    return os.path.realpath(origin).encode(errors="backslashreplace").decode()


def as_record(file: RdfFile, name: str, graph: str | None, base_iri: str) -> tuple[bytes, list[str]]:
    """Return the file as sorted N-Quads, and the named graphs that it fills."""
    quads = moved_to(graph, parse_rdf(file.data, file.syntax, base_iri, name))
    return canonical_lines(quads), named_graphs(quads)


def moved_to(graph: str | None, quads: list[Quad]) -> list[Quad]:
    """Put the quads of the default graph into a named one, if one is given."""
    if not graph:
        return quads
    return [Quad(s, p, o, NamedNode(graph) if g == DefaultGraph() else g) for s, p, o, g in quads]


def named_graphs(quads: Iterable[Quad]) -> list[str]:
    """List the graphs that some quads are in. Raises InputError for one that is not the user's to fill."""
    graphs = sorted(map(str, {quad.graph_name for quad in quads} - {DefaultGraph()}))
    for graph in graphs:
        if is_derived(graph[1:-1]):
            whose = "a profile's" if graph.startswith(PROFILE_GRAPHS, 1) else "the reasoner's"
            raise InputError(f"the graph {graph} is {whose}. Export without --infer, or rename it")
    return graphs


def canonical_lines(quads: list[Quad]) -> bytes:
    """Write quads as sorted lines, in the form that Oxigraph gives back. It rewrites some literals."""
    store = Store()
    store.extend(quads)
    lines = (store.dump(format=RdfFormat.N_QUADS) or b"").split(b"\n")[:-1]
    return b"".join(line + b"\n" for line in sorted(lines))


def default_graph_lines(body: bytes) -> list[str]:
    """List the lines of the default graph in a record that `as_record` made."""
    quads = zip(body.decode().split("\n"), parse(body, RdfFormat.N_QUADS), strict=False)
    return [line + "\n" for line, quad in quads if quad.graph_name == DefaultGraph()]


def matching(archive: Archive, given: str) -> list[Stored]:
    """Find the loaded files with this path, or in this folder or archive. They need not exist any more."""
    path = "standard input" if given == "-" else file_name(given)
    files = (one for one in archive.of_source(SOURCE) if one.record.kind == KIND)
    return [one for one in files if given and Path(one.record.id).is_relative_to(path)]
