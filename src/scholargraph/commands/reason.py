"""A store's reasoning: its setting, keeping its inferences current, and reporting on them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import DefaultGraph, NamedNode, Quad, RdfFormat, parse

from scholargraph.archive.records import Archive
from scholargraph.errors import NotFoundError, UsageError
from scholargraph.index.index import Index
from scholargraph.loaders.files import read_rdf
from scholargraph.progress import Progress
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.reasoning.derivations import Derivation, derive
from scholargraph.reasoning.maintenance import maintain
from scholargraph.reasoning.materialisation import materialise
from scholargraph.reasoning.reasoner import Inconsistency, Reasoner
from scholargraph.reasoning.rules import Atom, Term
from scholargraph.snapshots.identifiers import canonical_iri
from scholargraph.snapshots.status import reading
from scholargraph.sparql.datasets import inferred_graph
from scholargraph.store.draft import Draft
from scholargraph.store.folder import StoreFolder
from scholargraph.store.generation import Generation, open_published
from scholargraph.store.manifest import Manifest
from scholargraph.transform import own_rdf
from scholargraph.transform.report import LoadReport

# Its value is a JSON object of each ontology's path and N-Triples, or empty while reasoning is off.
_SETTING = "reasoning"
_AXIOM_SIGNS = (
    "/owl#",
    "/rdf-schema#sub",
    "/rdf-schema#domain",
    "/rdf-schema#range",
    "/rdf-schema#Class",
    "#Property>",
    "-ns#first",
    "-ns#rest",
    "-ns#type> _:",
    "/swrl#",
)


class StaleInferences(Exception):
    """The parent's inferences cannot be kept, and deleting them would take longer than a rebuild."""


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


def read_ontologies(paths: Iterable[Path], *, off: bool) -> dict[str, str] | None:
    """None for turning it off."""
    given = {
        own_rdf.file_name(str(path)): own_rdf.canonical_lines(
            [Quad(*quad.triple) for quad in read_rdf(path)]
        ).decode()
        for path in paths
    }
    if off and given:
        raise UsageError("Reasoning cannot be turned off and given an ontology at once.")
    return None if off else given


def set_reasoning(archive: Archive, given: dict[str, str] | None) -> None:
    known = _ontologies(archive)
    if given is not None:
        archive.set_setting(_SETTING, json.dumps((known or {}) | given, sort_keys=True))
    elif known is not None:
        archive.set_setting(_SETTING, "")


def forget_ontology(archive: Archive, path: str) -> bool:
    """Whether there was one with this path."""
    known = _ontologies(archive) or {}
    if was_known := known.pop(own_rdf.file_name(path), None) is not None:
        archive.set_setting(_SETTING, json.dumps(known, sort_keys=True))
    return was_known


def is_reasoning_on(archive: Archive) -> bool:
    return bool(archive.setting(_SETTING))


def stored_reasoner(archive: Archive, index: Index) -> Reasoner | None:
    if (ontologies := _ontologies(archive)) is None:
        return None
    # A triple that the records give too is no axiom: it can only be one of our alias links.
    condition = " OR ".join(["instr(line, ?)"] * len(_AXIOM_SIGNS))
    own = index.column(f"SELECT line FROM user_stored WHERE NOT is_ours AND ({condition})", *_AXIOM_SIGNS)
    return Reasoner(_triples("".join(ontologies.values())), _triples("".join(own)))


def keep_inferences(
    reasoner: Reasoner | None,
    draft: Draft,
    parent: Manifest | None,
    parent_path: Path | None,
    progress: Progress,
) -> int:
    """Bring the draft's inferences into line with its triples. Returns by how many they grew."""
    if reasoner:
        draft.settle()
        draft.drain()
    if parent and parent.reasoning:
        if (
            not reasoner
            or reasoner.fingerprint != parent.reasoning
            or draft.journal is None
            or not parent_path
        ):
            raise StaleInferences
        progress("Reasoning", 0, None)
        return maintain(reasoner, draft, open_published(parent_path), draft.journal)
    if not reasoner:
        return 0
    if not parent:
        draft.store.optimize()  # or each look-up would visit every file of the load
    return materialise(reasoner, draft, progress)


def reasoning_report(folder: StoreFolder, generation: Generation, done: LoadReport) -> ReasoningReport:
    with reading(folder, generation) as (index, archive):
        reasoner, names = stored_reasoner(archive, index), list(_ontologies(archive) or ())
    if not reasoner:
        return ReasoningReport(False, 0, [], [], [], done.seconds)
    generation.verify()
    found = reasoner.inconsistencies(generation.open_store())
    return ReasoningReport(
        True, generation.manifest.tally["inferred"], names, reasoner.unapplied, found, done.seconds
    )


def explain(folder: StoreFolder, generation: Generation, *written: str) -> Derivation:
    store = generation.open_store()
    inferred_graph(store)
    with reading(folder, generation) as (index, archive):
        reasoner = stored_reasoner(archive, index)
    subject, predicate, value = (_readings(folder, generation, text) for text in written)
    for triple in ((s, p, o) for s in subject for p in predicate for o in value):
        is_triple = isinstance(triple[0], NamedNode) and isinstance(triple[1], NamedNode)
        if reasoner and is_triple and (found := derive(reasoner, store, triple)):
            return found
    raise NotFoundError(
        f"{' '.join(written)} is neither asserted nor inferred. Check the three terms, and write your "
        "own as whole IRIs."
    )


def _readings(folder: StoreFolder, generation: Generation, text: str) -> list[Term]:
    """What a term on a command line may mean, where the shell has taken its quotes or brackets."""
    prefixes = "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in PREFIXES.items())
    entity = canonical_iri(folder, generation, text)
    found = []
    for form in (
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


def _ontologies(archive: Archive) -> dict[str, str] | None:
    setting = archive.setting(_SETTING)
    return json.loads(setting) if setting else None


def _triples(lines: str) -> list[Atom]:
    quads = parse(lines, RdfFormat.N_QUADS)
    return [
        (quad.subject, quad.predicate, quad.object) for quad in quads if quad.graph_name == DefaultGraph()
    ]
