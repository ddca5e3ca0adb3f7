"""Telling when a ranking that credits parents with their sub-units' works lacks some of those links."""

from collections.abc import Iterable, Mapping

from pyoxigraph import DefaultGraph, NamedNode, Store

from scholargraph.queries.binding import BOOLEANS
from scholargraph.queries.header import Query
from scholargraph.rdf.namespaces import named

_PARTIAL = (
    "The roll-up is partial: {}, so a parent has only the sub-units that the other sources tell of, and one "
    "organisation may be listed twice. Load ROR's data dump to complete it."
)


def rolls_up(query: Query, params: Mapping[str, object]) -> bool:
    """Say whether a query, given these values, ranks organisations with their sub-units."""
    given = params.get("roll_up", True)
    value = given[0] if isinstance(given, list | tuple) and given else given
    return "roll_up" in query.parameters and BOOLEANS.get(str(value).strip().lower()) != "false"


def roll_up_notes(store: Store, ranked: Iterable[object]) -> tuple[str, ...]:
    """Return a note if ROR's records of the ranked organisations are not all loaded."""
    iris = [iri for iri in ranked if isinstance(iri, str)]
    if iris and not _is_registered(store, None):
        return (_PARTIAL.format("ROR's registry is not loaded"),)
    in_ror = (NamedNode(iri) for iri in iris if iri.startswith("https://ror.org/"))
    if lacking := sum(not _is_registered(store, one) for one in in_ror):
        return (_PARTIAL.format(f"ROR's record is not loaded for {lacking:,} of these organisations"),)
    return ()


def _is_registered(store: Store, organisation: NamedNode | None) -> bool:
    """Say whether ROR's record of this organisation, or of any, is loaded. No other source gives a status."""
    quads = store.quads_for_pattern(organisation, named("kg:status"), None, DefaultGraph())
    return next(quads, None) is not None
