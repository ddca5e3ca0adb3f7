"""The user's own RDF as records. A file is one record, known by its path."""

import os
from pathlib import Path

from pyoxigraph import DefaultGraph, NamedNode, Quad, RdfFormat, Store, parse

from scholargraph.archive.records import Archive, Stored
from scholargraph.errors import InputError
from scholargraph.formats.items import RdfFile
from scholargraph.formats.rdf_files import parse_rdf
from scholargraph.rdf.namespaces import INFERRED, WORKING

SOURCE, KIND = "user", "RDF file"


def file_name(origin: str) -> str:
    """Return the name by which the archive knows a file: its real path."""
    if origin == "standard input":
        return origin
    return os.path.realpath(origin).encode(errors="backslashreplace").decode()


def as_record(file: RdfFile, name: str, graph: str | None, base_iri: str) -> tuple[bytes, list[str]]:
    """Return the file as sorted N-Quads, and the named graphs that it fills."""
    quads = parse_rdf(file.data, file.syntax, base_iri, name)
    if graph:
        target = NamedNode(graph)
        quads = [
            Quad(quad.subject, quad.predicate, quad.object, target)
            if quad.graph_name == DefaultGraph()
            else quad
            for quad in quads
        ]
    graphs = {str(quad.graph_name) for quad in quads if quad.graph_name != DefaultGraph()}
    if reserved := graphs & {f"<{INFERRED}>", f"<{WORKING}>"}:
        raise InputError(f"the graph {min(reserved)} is the reasoner's. Export without --infer, or rename it")
    return canonical_lines(quads), sorted(graphs)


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
    return [one for one in archive.of_source(SOURCE) if given and Path(one.record.id).is_relative_to(path)]
