"""Terms between pyoxigraph and rdflib, with literals exactly as they were written."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import pyoxigraph as ox
import rdflib

from scholargraph.errors import InputError


@lru_cache(maxsize=65536)
def to_rdflib(term: ox.NamedNode | ox.BlankNode | ox.Literal | ox.Triple) -> rdflib.term.Identifier:
    if isinstance(term, ox.NamedNode):
        return rdflib.URIRef(term.value)
    if isinstance(term, ox.BlankNode):
        return rdflib.BNode(term.value)
    if isinstance(term, ox.Triple):
        raise InputError("pySHACL cannot read triple terms. Validate data that has none")
    is_plain = term.language or term.datatype.value == str(rdflib.XSD.string)
    return rdflib.Literal(
        term.value, term.language, None if is_plain else term.datatype.value, normalize=False
    )


def to_term(node: rdflib.term.Node | None) -> str:
    if isinstance(node, rdflib.Literal):
        datatype = ox.NamedNode(node.datatype) if node.datatype else None
        return str(ox.Literal(str(node), language=node.language, datatype=datatype))
    return f"_:{node}" if isinstance(node, rdflib.BNode) else f"<{node}>"


@contextmanager
def quiet_literals() -> Iterator[None]:
    """rdflib logs a traceback for each ill-typed literal, which is just what a report is for."""
    logger = logging.getLogger("rdflib.term")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logger.disabled = was_disabled
