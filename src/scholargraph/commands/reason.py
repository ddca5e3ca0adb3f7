"""`reason`: turning inference on and off, reporting on it, and explaining one triple."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import NamedNode, Quad, RdfFormat, parse

from scholargraph.archive.records import Archive
from scholargraph.errors import NotFoundError, UsageError
from scholargraph.loaders.files import read_rdf
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.reasoning.derivations import Derivation, derive, with_prefixes
from scholargraph.reasoning.reasoner import Inconsistency
from scholargraph.reasoning.rules import Term
from scholargraph.snapshots.axioms import stored_reasoner
from scholargraph.snapshots.identifiers import canonical_iri
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.sparql.datasets import inferred_graph
from scholargraph.store.manifest import DERIVED_FOLDER, INCONSISTENCIES_FILE
from scholargraph.transform import own_rdf
from scholargraph.transform.settings import (
    ontologies,
    ontology_prefixes,
    set_ontologies,
    set_ontology_prefixes,
)


@dataclass(frozen=True)
class ReasoningReport:
    """The state of a store's reasoning."""

    is_on: bool
    inferred: int
    ontologies: list[str]
    """The files that were added to the built-in one."""
    unapplied: list[str]
    """Each axiom that was not applied, or only in part, with the reason."""
    inconsistencies: list[Inconsistency]
    seconds: float


class Ontology(NamedTuple):
    triples: str
    prefixes: dict[str, str]


def read_ontologies(paths: Iterable[Path], *, off: bool) -> dict[str, Ontology] | None:
    """Read each ontology, by its path. It returns None if reasoning is to be turned off."""
    given = {}
    for path in paths:
        prefixes: dict[str, str] = {}
        lines = own_rdf.canonical_lines([Quad(*quad.triple) for quad in read_rdf(path, prefixes)])
        given[own_rdf.file_name(str(path))] = Ontology(lines.decode(), prefixes)
    if off and given:
        raise UsageError("Reasoning cannot be turned off and given an ontology at once.")
    return None if off else given


def set_reasoning(archive: Archive, given: dict[str, Ontology] | None) -> None:
    """Turn reasoning on, adding these ontologies to those that it has; or off, if given None."""
    triples = {path: one.triples for path, one in (given or {}).items()}
    set_ontologies(archive, None if given is None else (ontologies(archive) or {}) | triples)
    prefixes = {path: one.prefixes for path, one in (given or {}).items()}
    set_ontology_prefixes(archive, ontology_prefixes(archive) | prefixes)


def reasoning_report(snapshot: Snapshot, seconds: float) -> ReasoningReport:
    index, archive = snapshot.with_archive()
    reasoner, names = stored_reasoner(archive, index), list(ontologies(archive) or ())
    if not reasoner:
        return ReasoningReport(False, 0, [], [], [], seconds)
    listed = json.loads((snapshot.generation.path / DERIVED_FOLDER / INCONSISTENCIES_FILE).read_bytes())
    found = [Inconsistency(axiom, tuple(triples)) for axiom, triples in listed]
    return ReasoningReport(
        True, snapshot.manifest.totals["inferred"], names, reasoner.unapplied, found, seconds
    )


def explain(snapshot: Snapshot, *written: str) -> Derivation:
    """Derive the triple whose subject, predicate and object are written so."""
    store = snapshot.generation.open_derived()
    inferred_graph(store)
    index, archive = snapshot.with_archive()
    reasoner = stored_reasoner(archive, index)
    declared = [pair for prefixes in ontology_prefixes(archive).values() for pair in prefixes.items()]
    used = [(name, iri) for name, iri in declared if any(text.startswith(f"{name}:") for text in written)]
    subject, predicate, value = (_meanings(snapshot, text, used) for text in written)
    for triple in ((s, p, o) for s in subject for p in predicate for o in value):
        is_triple = isinstance(triple[0], NamedNode) and isinstance(triple[1], NamedNode)
        if reasoner and is_triple and (found := derive(reasoner, store, triple)):
            return with_prefixes(found, dict(reversed(used)))
    raise NotFoundError(
        f"{' '.join(written)} is neither asserted nor inferred. Check the three terms. Write your own "
        "as whole IRIs, or with a prefix that one of your ontologies declares."
    )


def _meanings(snapshot: Snapshot, text: str, own_prefixes: list[tuple[str, str]]) -> list[Term]:
    """List what a term on a command line may mean, where the shell has taken its quotes or brackets."""
    prefixes = "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in PREFIXES.items())
    entity = canonical_iri(snapshot, text)
    found = []
    prefix, _, local = text.partition(":")
    for form in (
        *(f"<{iri}{local}>" for name, iri in own_prefixes if name == prefix),
        entity and "://" in text and f"<{entity}>",  # an alias stands for its entity
        "rdf:type" if text == "a" else text,
        f"<{text}>",
        entity and f"<{entity}>",
        json.dumps(text, ensure_ascii=False),
    ):
        try:
            found += [
                quad.object for quad in parse(f"{prefixes}<urn:s> <urn:p> {form or ''} .", RdfFormat.TURTLE)
            ]
        except (SyntaxError, UnicodeError):
            continue
    return found
