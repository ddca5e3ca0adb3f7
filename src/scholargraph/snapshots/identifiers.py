"""From what a user typed to the things in a snapshot: by identifier, or by name."""

from pyoxigraph import DefaultGraph, NamedNode, Store

from scholargraph.cleaning.urls import is_iri
from scholargraph.errors import NotFoundError, UsageError
from scholargraph.model.pasted import as_written, typo_in
from scholargraph.queries.header import Parameter
from scholargraph.rdf.iris import iri_of
from scholargraph.search.documents import KINDS, kinds_of
from scholargraph.snapshots.names import bearer_of, unit_named
from scholargraph.snapshots.snapshot import Snapshot


def canonical_iri(snapshot: Snapshot, identifier: str) -> str | None:
    """Return the IRI of the thing that has this identifier, or None if it is no identifier."""
    key = snapshot.lookup.canonical_key(identifier)
    return iri_of(key, snapshot.manifest.base_iri) if key else None


def identify(snapshot: Snapshot, given: str, parameter: Parameter) -> str:
    """Return the IRI of the thing that a parameter's value identifies or names.

    A mistyped identifier is an error, because an answer of zero would be believed.
    """
    written = as_written(given)
    wanted = parameter.type
    if wanted == "unit":
        return unit_named(snapshot.store, written)
    iri = canonical_iri(snapshot, written)
    found = next((one for one in (iri, written) if one and is_iri(one) and occurs(snapshot.store, one)), None)
    if found is None and (typo := typo_in(written)):
        raise (NotFoundError if iri else UsageError)(typo)
    if found is None and (iri or (is_iri(written) and "/" in written)):
        raise unknown_identifier(written)
    if found is None:
        return bearer_of(snapshot, written, parameter)
    kinds = kinds_of(snapshot.store, found)
    is_book = wanted == "venue" and "work" in kinds
    if kinds and wanted in KINDS and wanted not in kinds and not is_book:
        raise UsageError(f"{written} is of the type {kinds[0]}, but this parameter takes the type {wanted}.")
    return found


def unknown_identifier(identifier: str) -> NotFoundError:
    return NotFoundError(
        f"Nothing in the store has the identifier {identifier}. Check it, or load its record."
    )


def occurs(store: Store, iri: str) -> bool:
    """Say whether an IRI is the subject or the object of any triple in the default graph."""
    node, default = NamedNode(iri), DefaultGraph()
    places = (
        store.quads_for_pattern(node, None, None, default),
        store.quads_for_pattern(None, None, node, default),
    )
    return any(next(quads, None) is not None for quads in places)
