"""From what a user typed to the things in a generation: by identifier, or by text."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from pyoxigraph import DefaultGraph, NamedNode, Store

from scholargraph.cleaning.urls import is_iri
from scholargraph.errors import NotFoundError, UsageError
from scholargraph.index.index import Index
from scholargraph.rdf.iris import iri_of
from scholargraph.search.documents import KINDS, kinds_of
from scholargraph.search.results import Hit, search
from scholargraph.snapshots import keys as lookup
from scholargraph.store.folder import StoreFolder
from scholargraph.store.generation import Generation


@contextmanager
def published_index(folder: StoreFolder, generation: Generation) -> Iterator[Index]:
    with closing(Index(folder.index_of(generation.manifest))) as index:
        yield index


def canonical_iri(folder: StoreFolder, generation: Generation, identifier: str) -> str | None:
    """The IRI of the thing that has this identifier; None if it is no identifier."""
    with published_index(folder, generation) as index:
        key = lookup.canonical_key(index, identifier)
    return key and iri_of(key, generation.manifest.base_iri)


def find(
    folder: StoreFolder, generation: Generation, store: Store, text: str, kind: str | None, limit: int
) -> list[Hit]:
    text = text.encode(errors="replace").decode()
    # A bare number could be a PubMed id, but is far more likely a year.
    first = (
        None if text.strip().isdigit() and len(text.strip()) < 5 else canonical_iri(folder, generation, text)
    )
    return search(generation.search_path, store, text, kind, limit, first=first)


def identifier(folder: StoreFolder, generation: Generation, store: Store) -> Callable[[str, str], str]:
    """For a query's parameters. A mistyped identifier is an error: an answer of zero would be believed."""

    def identify(given: str, wanted: str) -> str:
        written = given.strip().removeprefix("<").removesuffix(">").encode(errors="replace").decode()
        iri = canonical_iri(folder, generation, written)
        found = next((one for one in (iri, written) if one and is_iri(one) and occurs(store, one)), None)
        if found is None and (iri or (is_iri(written) and "/" in written)):
            raise NotFoundError(
                f"Nothing in the store has the identifier {written}. Check it, or load its record."
            )
        if found is None:
            hits = search(generation.search_path, store, written, wanted if wanted in KINDS else None, 3)
            raise UsageError(
                f"{written!r} is not an identifier. Give a DOI, ORCID iD, ROR id, OpenAlex id, ISSN or IRI"
                + "".join(
                    f"{'; or' if n else ', such as'} {hit.iri} ({hit.label})" for n, hit in enumerate(hits)
                )
                + "."
            )
        kinds = kinds_of(store, found)
        is_book = wanted == "venue" and "work" in kinds
        if kinds and wanted in KINDS and wanted not in kinds and not is_book:
            raise UsageError(
                f"{written} is of the type {kinds[0]}, but this parameter takes the type {wanted}."
            )
        return found

    return identify


def occurs(store: Store, iri: str) -> bool:
    node, default = NamedNode(iri), DefaultGraph()
    places = (
        store.quads_for_pattern(node, None, None, default),
        store.quads_for_pattern(None, None, node, default),
    )
    return any(next(quads, None) is not None for quads in places)
