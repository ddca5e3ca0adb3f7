"""Converting terms between pyoxigraph and rdflib, with literals exactly as they were written."""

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


def from_rdflib(node: rdflib.term.Node | None) -> ox.NamedNode | ox.BlankNode | ox.Literal | None:
    if isinstance(node, rdflib.Literal):
        return ox.Literal(
            str(node), language=node.language, datatype=ox.NamedNode(node.datatype) if node.datatype else None
        )
    if node is None:
        return None
    if isinstance(node, rdflib.BNode):
        return ox.BlankNode(str(node))
    return ox.NamedNode(str(node))


def to_term(node: rdflib.term.Node | None) -> str:
    """Write an rdflib node in N-Triples syntax."""
    if isinstance(node, rdflib.Literal):
        return str(from_rdflib(node))
    return f"_:{node}" if isinstance(node, rdflib.BNode) else f"<{node}>"


@contextmanager
def quiet_literals() -> Iterator[None]:
    """Silence the logs and warnings of rdflib and pySHACL for the block.

    rdflib logs a traceback for each ill-typed literal, and pySHACL each error that it raises.
    """
    loggers = {
        logger: logger.disabled for logger in map(logging.getLogger, ("rdflib.term", "pyshacl-validate"))
    }
    for logger in loggers:
        logger.disabled = True
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        for logger, was_disabled in loggers.items():
            logger.disabled = was_disabled
