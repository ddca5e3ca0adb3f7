"""Finding things in the index by the identifiers that people use."""

from functools import cached_property

from scholargraph.index.index import Index
from scholargraph.model import keys
from scholargraph.model.licenses import known_license
from scholargraph.model.pasted import as_written, pasted_key
from scholargraph.rdf.iris import minted_key


class Lookup:
    """Turns identifiers into keys, by what one index knows."""

    def __init__(self, index: Index, base_iri: str) -> None:
        self._index, self._base_iri = index, base_iri

    def key_of(self, identifier: str) -> str | None:
        """Return the key of a public identifier or of a minted IRI, or None for other text."""
        iri = as_written(identifier)
        if minted := minted_key(iri, self._base_iri) or self._index.entities.key_with_iri(
            iri, self._base_iri
        ):
            return minted
        if (license := known_license(iri)) and self.is_known("url:" + license.iri):
            return "url:" + license.iri
        # A DOI may really hold a percent sign, or may have been pasted with debris.
        parsers = (keys.parse, keys.doi, keys.cited_doi, pasted_key)
        possible = [key for parse in parsers if (key := parse(identifier))]
        return next(filter(self.is_known, possible), possible[0]) if possible else None

    def canonical_key(self, identifier: str) -> str | None:
        """Return the key under which the graph has a thing, through its aliases and joins."""
        key = self.key_of(identifier)
        return key and self.in_graph(key)

    def in_graph(self, key: str) -> str | None:
        """Follow a key's aliases and joins to the key that the graph has."""
        index = self._index
        key = index.aliases.canonical(key)
        if keys.scheme(key) == "person":  # An author who is joined to nobody has a node, but no key.
            return index.signatures.person_of(key) or (key if index.descriptions.of_entities([key]) else None)
        join = index.joins.among([key]).get(key)
        return join.leader if join else key

    def work_of_author(self, author: str) -> str | None:
        """Return the key of the work in which an author with no identifier stands."""
        return self._works_by_digest.get(keys.author_parts(author)[0])

    @cached_property
    def _works_by_digest(self) -> dict[str, str]:
        return {keys.digest(key): key for key in self._index.entities.every_key((*keys.OF_WORKS, "issn:"))}

    def is_known(self, key: str) -> bool:
        """Say whether any record describes a key, links to it or joins it to another."""
        return self._index.aliases.has(key) or self._index.descriptions.refer_to(key)
