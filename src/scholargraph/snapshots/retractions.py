"""The works in a store that a reader should be warned of."""

from typing import NamedTuple

from pyoxigraph import DefaultGraph, NamedNode, Store

from scholargraph.errors import DamagedError
from scholargraph.model import keys
from scholargraph.rdf.namespaces import named
from scholargraph.store.folder import StoreFolder


class Flagged(NamedTuple):
    """The retracted works and those with an expression of concern: each one's IRI, with all its keys."""

    retracted: dict[str, set[str]]
    concerns: dict[str, set[str]]


def flagged(folder: StoreFolder) -> Flagged:
    """Find the flagged works. It raises DamagedError rather than give an empty answer, which is believed."""
    with folder.open_current() as generation:
        store = generation.open_store()
        flags, notices = (
            store.quads_for_pattern(None, named(name), None, DefaultGraph())
            for name in ("kg:retracted", "kg:concernAbout")
        )
        try:
            retracted: set[object] = {quad.subject for quad in flags}
            doubted: set[object] = {quad.object for quad in notices}
            return Flagged(_with_keys(store, retracted), _with_keys(store, doubted - retracted))
        except RuntimeError as error:
            raise DamagedError(f"The graph in {folder.path} is damaged ({error})") from error


def _with_keys(store: Store, works: set[object]) -> dict[str, set[str]]:
    def known_as(work: NamedNode) -> set[str]:
        aliases = store.quads_for_pattern(work, named("owl:sameAs"), None, DefaultGraph())
        names = (work, *(quad.object for quad in aliases))
        return {key for name in names if isinstance(name, NamedNode) and (key := keys.parse(name.value))}

    return {work.value: known_as(work) for work in works if isinstance(work, NamedNode)}
