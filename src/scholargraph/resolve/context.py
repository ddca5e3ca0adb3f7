"""What merging one entity needs to know about the rest of the graph."""

from msgspec import Struct

from scholargraph.model import keys
from scholargraph.model.descriptions import Described
from scholargraph.model.joins import Join
from scholargraph.model.matches import Match


class Context(Struct):
    """The aliases, loaded works and matches that some entities link to.

    Ask it only about the `linked_keys` of the entity's descriptions. Those are the keys whose
    changes bring the entity up for merging again. An answer about any other key would depend on
    which entities happen to share a batch.
    """

    aliases: dict[str, str] = {}
    """The canonical key of each key that is not canonical."""
    apart: set[tuple[str, str]] = set()
    """Pairs of canonical keys that a correction keeps apart, in both orders."""
    loaded: set[str] = set()
    """The canonical keys of the watched works that are loaded."""
    without_doi: set[str] = set()
    """The OpenAlex ids whose works are known to have no DOI."""
    is_linking: bool = False
    matches: dict[str, dict[str, list[Match]]] = {}
    """The matches of the entities' texts, by kind and then by text."""
    joining: tuple[str, ...] = ()
    """The `joins.KINDS` that are to be joined."""
    joins: dict[str, Join] = {}
    """The join of each canonical key that follows another. Only `resolve.joins` heeds them."""
    people: dict[str, dict[int, Match]] = {}
    """Who the works' unidentified authors are taken to be, by work and then by position."""

    def canonical(self, key: str) -> str:
        return self.aliases.get(key, key)

    def corrected_meaning(self, text: str) -> str | None:
        """Return the key of what a correction says that an affiliation means, or None if none says."""
        return self.aliases.get(keys.of_text(text))

    def key_of(self, mention: Described) -> str:
        """Choose a mention's key: its strongest, unless a correction parts that from the source's own id."""
        ids = mention.keys
        if self.apart and (self.canonical(ids[0]), self.canonical(ids[-1])) in self.apart:
            return ids[-1]
        return ids[0]

    def of(self, mention: Described) -> str:
        """Return the canonical key of the thing that is mentioned."""
        key = self.key_of(mention) if self.apart else mention.keys[0]
        return self.aliases.get(key, key)
