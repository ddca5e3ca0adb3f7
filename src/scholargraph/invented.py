"""Telling a store of invented records, such as the one that `make demo` builds, from a real one."""

from pyoxigraph import NamedNode, Store

MARK = "urn:scholargraph:invented"
"""A store is taken for invented if its own RDF says anything about this IRI.

The mark is in the data and not in an option, so that it outlasts a backup and no way of serving can omit it.
"""
NOTICE = "These records are invented. No work, person, organisation or identifier here is real."


def is_invented(store: Store) -> bool:
    """Say whether a graph has the mark. Its pages and reports then say so, and link to no other site."""
    return next(store.quads_for_pattern(NamedNode(MARK), None, None), None) is not None
