"""The values that `show` lists and that no record gives: the user's own statements, and a staff table's."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from pyoxigraph import DefaultGraph, NamedNode, RdfFormat, parse

from scholargraph.archive.records import Archive
from scholargraph.rdf.namespaces import compact
from scholargraph.snapshots.own_statements import MOST, own_lines_about
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.transform import own_rdf
from scholargraph.validation.values import lexical


class Value(NamedTuple):
    """One value of an entity, with the sources that give it."""

    node: str
    """One of the entity's own nodes, such as "authorship 3", or empty for the entity itself.

    Your own statements stand under "Your statements" and "Your links to it".
    """
    property: str
    value: str
    sources: tuple[str, ...]


def own_values(snapshot: Snapshot, archive: Archive, iris: Iterable[str]) -> Iterator[Value]:
    """Yield what the user says of a thing under its IRI, which comes first, and under each alias."""

    @cache
    def source(record: int) -> str:
        return f"your RDF: {own_rdf.file_of(archive, record, is_whole_path=False) or 'written'}"

    for place, iri in enumerate(iris):
        lines, has_more = own_lines_about(snapshot, iri)
        holders, found = snapshot.index.own_lines.holders(lines), []
        for line, quad in zip(lines, parse("".join(lines), RdfFormat.N_QUADS), strict=True):
            is_outgoing = quad.subject == NamedNode(iri)
            heading = "Your statements" if is_outgoing else "Your links to it"
            heading += f", as {iri}" if place else ""
            heading += "" if quad.graph_name == DefaultGraph() else f", in the graph {quad.graph_name}"
            sources = tuple(sorted(set(map(source, holders.get(line, ())))))
            other = _shown(quad.object if is_outgoing else quad.subject)
            found.append((not is_outgoing, Value(heading, compact(quad.predicate.value), other, sources)))
        yield from (value for _, value in sorted(found))
        if has_more:
            yield Value(f"Only your first {MOST:,} each way are listed", "all", f"DESCRIBE <{iri}>", ())


def derived_values(snapshot: Snapshot, iri: str, source: str) -> list[Value]:
    """List the values of a node that is no entity, such as a unit, other than those that the user states."""
    quads = list(snapshot.store.quads_for_pattern(NamedNode(iri), None, None, DefaultGraph()))
    stated = snapshot.index.own_lines.in_graph(list(map(own_rdf.line_of, quads)))
    return sorted(
        Value("", compact(quad.predicate.value), _shown(quad.object), (source,))
        for quad in quads
        if stated.get(own_rdf.line_of(quad), True)
    )


def _shown(term: object) -> str:
    return compact(term.value) if isinstance(term, NamedNode) else lexical(str(term))
