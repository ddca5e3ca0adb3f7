"""Choosing an export's format and its works, and writing it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO

from pyoxigraph import NamedNode, Store, Triple, serialize

from scholargraph.errors import StoreError, UsageError
from scholargraph.export import bibliographies, network_files
from scholargraph.export.atomic_files import whole_file
from scholargraph.export.dumps import dump
from scholargraph.export.entries import Entries
from scholargraph.export.networks import COUNTINGS, NETWORKS, NetworkOptions, build_network
from scholargraph.export.sheets import SHEETS, csv_lines, write_xlsx
from scholargraph.export.table import COLUMNS, table_rows
from scholargraph.keywords import StrPath
from scholargraph.rdf import stored
from scholargraph.rdf.formats import RDF_FORMATS, rdf_format
from scholargraph.rdf.namespaces import PREFIXES, named
from scholargraph.rdf.neighbourhood import own_triples
from scholargraph.sparql.datasets import inferred_graph
from scholargraph.sparql.results import QueryResult
from scholargraph.store.generation import Generation

Output = StrPath | IO[bytes]

BIBLIOGRAPHIES = {
    "csl-json": bibliographies.csl_json,
    "bibtex": bibliographies.bibtex,
    "ris": bibliographies.ris,
}
_NETWORK_FILES = {"vosviewer": network_files.vosviewer, "graphml": network_files.graphml}
_NON_RDF_FORMATS = (*BIBLIOGRAPHIES, *SHEETS, *_NETWORK_FILES)
_FORMAT_ALIASES = {"bib": "bibtex", "csl": "csl-json", "csljson": "csl-json", "vos": "vosviewer"}
_TYPE = named("rdf:type")


@dataclass(frozen=True)
class Export:
    """An export's format and options. Raises UsageError if an option does not suit the format."""

    format: str
    linkset: str | None = None
    network: str | None = None
    max_nodes: int = 1000
    max_authors: int = 25
    infer: bool = False
    counting: str = COUNTINGS[0]
    profile: StrPath | None = None

    def __post_init__(self) -> None:
        if self.profile and (self.format in _NON_RDF_FORMATS or self.linkset or self.infer):
            raise UsageError("A profile is exported alone, as RDF: without inferences, and not as a linkset.")
        if self.network and self.format not in _NETWORK_FILES:
            raise UsageError(f"A network is written as {' or '.join(_NETWORK_FILES)}, not as {self.format}.")
        is_limited = (self.max_nodes, self.max_authors) != (Export.max_nodes, Export.max_authors)
        if is_limited and self.format not in _NETWORK_FILES:
            raise UsageError(f"The limits on nodes and authors are for networks, not for {self.format}.")
        if self.counting != Export.counting and self.format not in _NETWORK_FILES:
            raise UsageError(f"The way of counting is for networks, not for {self.format}.")
        if self.linkset and self.format in _NON_RDF_FORMATS:
            raise UsageError(f"A linkset is RDF, so it cannot be written as {self.format}.")


def export_format(format: str | None, output: Output, network: str | None) -> str:
    """Choose the format: the one asked for, else the one that the file's name suggests, else N-Triples."""
    name = (format or _suggested_format(output, network)).lower()
    name = _FORMAT_ALIASES.get(name, name)
    if name not in _NON_RDF_FORMATS:
        try:
            rdf_format(name)
        except UsageError:
            choices = ", ".join((*RDF_FORMATS, *_NON_RDF_FORMATS))
            raise UsageError(f"{name!r} is not a format to export. Choose one of {choices}.") from None
    return name


def _suggested_format(output: Output, network: str | None) -> str:
    name = Path(output).name.lower().removesuffix(".gz") if isinstance(output, str | os.PathLike) else ""
    if name.endswith(".vos.json") or (network and name.endswith(".json")):
        return "vosviewer"
    if name.endswith(".csl.json"):
        return "csl-json"
    if extension := Path(name).suffix[1:]:
        return extension
    return "graphml" if network else "nt"


def export_to(
    output: Output, export: Export, generation: Generation, archive: Path, selecting: QueryResult | None
) -> list[str]:
    """Export the whole graph, or the works in a query's answer. Returns notes on what was left out."""
    if selecting is None:
        generation.verify()  # first, since what has gone to a stream cannot be taken back
    store = generation.open_derived() if export.infer else generation.open_store()
    works: list[str] | None = None
    notes: list[str] = []
    if selecting is not None:
        works, notes = selected_works(store, selecting)

    def write(file: IO[bytes]) -> list[str]:
        if export.format in _NETWORK_FILES:
            return notes + _write_network(store, archive, file, export, works)
        return notes + write_export(store, file, export, works, generation.manifest.base_iri)

    if isinstance(output, str | os.PathLike):
        with whole_file(Path(output)) as file:
            return write(file)
    try:
        return write(output)
    except RuntimeError as error:
        # Oxigraph raised this. Trying again after a repair would write the start twice.
        raise StoreError(
            f"The graph could not be read ({error}), so the export is incomplete. Run "
            "`scholargraph check --repair`, and export again."
        ) from error


def selected_works(store: Store, result: QueryResult) -> tuple[list[str], list[str]]:
    """List the loaded works in a query's answer, with notes on any other values that were there.

    They are taken from the column `work`, or else from the first column.
    """
    if result.kind != "solutions" or not result.columns:
        raise UsageError("To choose works, give a SELECT query whose ?work, or first column, holds them.")
    column = "work" if "work" in result.columns else result.columns[0]
    given = list(dict.fromkeys(row[column] for row in result if row[column] is not None))
    works = [value for value in given if _is_publication(store, value)]
    if given and not works:
        raise UsageError(f"The query's ?{column} holds no loaded work. Select the works' IRIs as ?work.")
    if not given:
        return [], ["The query selects no works."]
    if others := len(given) - len(works):
        return works, [f"Values of ?{column} that are not loaded works were left out ({others:,})."]
    return works, []


def write_export(
    store: Store, output: IO[bytes], export: Export, works: Sequence[str] | None, base: str
) -> list[str]:
    """Write these works, or all if `works` is None, as anything but a network. Returns notes on omissions."""
    format = export.format
    if format not in _NON_RDF_FORMATS:
        if works is None:
            return dump(store, output, rdf_format(format), export.linkset, export.infer)
        if export.linkset:
            raise UsageError("A linkset covers the whole graph, so it takes no query.")
        triples = with_neighbours(store, works, base)
        if export.infer:
            triples = _with_inferences(store, triples)
        serialize(triples, output, rdf_format(format), prefixes=PREFIXES)
        return []
    if works is None:
        works = sorted(_instances(store, "Publication"))
    if format == "xlsx":
        write_xlsx(output, list(COLUMNS), table_rows(Entries(store), works))
    else:
        _write(output, works_as_text(store, works, format))
    return []


def works_as_text(store: Store, works: Sequence[str], format: str) -> Iterable[str]:
    """Write works as CSV or as a bibliography, in parts of about one work each."""
    if format == "csv":
        return csv_lines(list(COLUMNS), table_rows(Entries(store), works))
    return BIBLIOGRAPHIES[format](Entries(store).read(works))


def _write_network(
    store: Store, archive: Path, output: IO[bytes], export: Export, works: Sequence[str] | None
) -> list[str]:
    if works is None:
        works = _instances(store, "ResearchOutput")
    kind = export.network or NETWORKS[0]
    options = NetworkOptions(kind, export.counting, export.max_nodes, export.max_authors)
    network = build_network(store, archive, works, options)
    _write(output, _NETWORK_FILES[export.format](network))
    if export.format == "vosviewer":
        return network.notes + network_files.vosviewer_notes(network)
    return network.notes


def _write(output: IO[bytes], parts: Iterable[str]) -> None:
    for part in parts:
        output.write(part.encode())


def _instances(store: Store, name: str) -> list[str]:
    """List the IRIs of everything of one class of our own vocabulary."""
    return stored.linking(store, "rdf:type", PREFIXES["kg"] + name)


def _is_publication(store: Store, value: object) -> bool:
    try:
        return stored.is_a(store, str(value), "kg:Publication")
    except ValueError:  # it is not an IRI
        return False


def _with_inferences(store: Store, triples: Iterable[Triple]) -> Iterator[Triple]:
    """Yield these triples, with each subject's inferred triples after its asserted ones."""
    graph = inferred_graph(store)
    for subject, asserted in groupby(triples, lambda triple: triple.subject):
        yield from asserted
        yield from (quad.triple for quad in store.quads_for_pattern(subject, None, None, graph))


def with_neighbours(store: Store, works: Sequence[str], base: str) -> Iterator[Triple]:
    """Yield the triples of the works and of all that they lead to, other than further works.

    That takes in their people, organisations and so on.
    """
    pending = [NamedNode(work) for work in works]
    seen: set[object] = set(pending)
    for subject in pending:  # the list grows as neighbours are found
        triples = own_triples(store, subject, base)
        yield from triples
        seen.update(triple.subject for triple in triples)
        for _, predicate, value in triples:
            if isinstance(value, NamedNode) and predicate != _TYPE and value not in seen:
                seen.add(value)
                if not _is_publication(store, value.value):
                    pending.append(value)
