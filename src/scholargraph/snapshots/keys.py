"""Finding things in the index by the identifiers that people use."""

from scholargraph.index.index import Index
from scholargraph.model import keys


def key_of(index: Index, identifier: str) -> str | None:
    """The key of a public identifier, or of an IRI that the store minted."""
    iri = identifier.strip().removeprefix("<").removesuffix(">")
    minted: str | None = index.one(
        "SELECT key FROM entities WHERE iri = ?", iri.encode(errors="replace").decode()
    )
    if minted:
        return minted
    # A DOI may really hold a percent sign, or may have been pasted with debris.
    readings = [
        key for key in (keys.parse(identifier), keys.doi(identifier), keys.cited_doi(identifier)) if key
    ]
    return next((key for key in readings if is_known(index, key)), readings[0] if readings else None)


def canonical_key(index: Index, identifier: str) -> str | None:
    key = key_of(index, identifier)
    return key and canonical(index, key)


def canonical(index: Index, key: str) -> str:
    return str(index.one("SELECT canonical FROM aliases WHERE key = ?", key) or key)


def is_known(index: Index, key: str) -> bool:
    """Whether any record describes it, links to it or makes a claim about it."""
    places = ("descriptions WHERE key", "links WHERE target", "aliases WHERE key", "aliases WHERE canonical")
    return any(index.one(f"SELECT 1 FROM {place} = ?", key) for place in places)
