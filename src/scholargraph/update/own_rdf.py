"""Sharing the default graph with the user's own RDF, so that neither side deletes the other's triples."""

import re

from pyoxigraph import RdfFormat, parse

from scholargraph.index.index import Index
from scholargraph.index.work_lists import KeySet
from scholargraph.model import keys
from scholargraph.plurals import counted
from scholargraph.rdf import stored
from scholargraph.rdf.iris import iri_of
from scholargraph.rdf.namespaces import TERMS
from scholargraph.rdf.terms import split_lines
from scholargraph.store.draft import Draft
from scholargraph.transform.own_rdf import line_of
from scholargraph.validation.checker import Breach
from scholargraph.validation.second_values import second_values, second_values_note, single_valued

_BATCH = 50_000
_DOI_IRI = re.compile(r"<(https?://(?:dx\.|www\.)?doi\.org/10\.[^>]*)>")


def apply_own_rdf(index: Index, draft: Draft, changed: KeySet) -> int:
    """Add or remove each changed line of the user's, and return by how many their statements have grown."""
    own, growth = index.own_lines, 0
    for lines in changed.batches(_BATCH):
        wanted, stored = own.in_files(lines), own.in_graph(lines)
        new, gone = list(wanted - stored.keys()), stored.keys() - wanted
        quads = list(parse("".join(new), RdfFormat.N_QUADS))
        # A new line that the graph already has can only have come from the records.
        own.mark_in_graph([(line, quad in draft.store) for line, quad in zip(new, quads, strict=True)])
        own.unmark_in_graph(gone)
        draft.add_quads(quads)
        unwanted = [line for line in gone if not stored[line]]
        draft.remove_quads(list(parse("".join(unwanted), RdfFormat.N_QUADS)))
        growth += len(new) - len(gone)
    return growth


def notes_on_own_rdf(index: Index, draft: Draft, changed: KeySet) -> list[str]:
    """Warn if a new line of the user's gives a second value or misspells a DOI. The triples must be final."""

    def only_own(lines: list[str]) -> list[str]:
        return [
            line for line, is_from_records in index.own_lines.in_graph(lines).items() if not is_from_records
        ]

    found: list[Breach] = []
    misspelt: dict[str, str] = {}
    for lines in changed.batches(_BATCH):
        for line in only_own([line for line in lines if _misspelt_dois(line)]):
            misspelt |= _misspelt_dois(line)
        if doubtful := only_own([line for line in lines if line.split(" ", 2)[1] in single_valued()]):
            draft.apply_removals()
            draft.drain()
            stated = parse("".join(doubtful), RdfFormat.N_QUADS)
            found += second_values(draft.store, stated, lambda quad: bool(only_own([line_of(quad)])))
    notes = [second_values_note(found)] if found else []
    if misspelt:
        written, ours = min(misspelt.items())
        more = f" {len(misspelt) - 1:,} more DOIs are spelt in such a way." if len(misspelt) > 1 else ""
        notes.append(
            f"{written} joins no work, since the graph writes that DOI as {ours}. Write it so.{more}"
        )
    return notes


def notes_on_stranded(index: Index, draft: Draft, base_iris: set[str]) -> list[str]:
    """Warn if the user's lines have an IRI that the store once made, and that names nothing now."""
    starts = [f"<{base}id/" for base in base_iris]
    if not (lines := index.own_lines.only_own(containing=starts)):
        return []
    draft.apply_removals()
    draft.drain()
    terms = {
        term for quad in parse("".join(lines), RdfFormat.N_QUADS) for term in (quad.subject, quad.object)
    }
    stranded = sorted(
        iri
        for iri in (term.value for term in terms if str(term).startswith(tuple(starts)))
        if not (
            stored.has(draft.store, iri, "rdf:type") or stored.is_linked_to(draft.store, "owl:sameAs", iri)
        )
    )
    if not stranded:
        return []
    return [
        f"Your own statements use {counted(len(stranded), 'IRI')} that the graph no longer has, such as "
        f"{stranded[0]}. That happens when the base IRI changes, or `link` matches a funder's name. State "
        "them again with the IRIs that `search` gives now."
    ]


def _misspelt_dois(line: str) -> dict[str, str]:
    """Find the DOIs that a line does not write as the graph does, each with the graph's IRI for it."""
    if "doi.org/" not in line or TERMS["owl:sameAs"] in line:
        return {}
    written = {iri: keys.parse(iri) for iri in _DOI_IRI.findall(line)}
    return {iri: iri_of(key, "") for iri, key in written.items() if key and iri != iri_of(key, "")}


class SharedDraft:
    """A draft for the records' triples, which keeps any that the user states too.

    `apply_own_rdf` goes first. A line that only the user states from now on is added to `changed`.
    """

    def __init__(self, index: Index, draft: Draft, changed: KeySet) -> None:
        self._own, self._draft, self._changed = index.own_lines, draft, changed
        self._is_shared = self._own.has_any()

    def add(self, lines: bytes, count: int) -> None:
        if self._is_shared:
            self._own.mark_in_graph((line, True) for line in self._own.in_graph(split_lines(lines)))
        self._draft.add(lines, count)

    def remove(self, lines: list[str]) -> None:
        if self._is_shared:
            stated = self._own.in_graph(lines)
            self._own.mark_in_graph((line, False) for line in stated)
            self._changed.add(stated)
            lines = [line for line in lines if line not in stated]
        self._draft.remove(lines)

    def apply_removals(self) -> None:
        self._draft.apply_removals()
