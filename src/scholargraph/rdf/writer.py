"""What mapping any entity needs: its nodes so far, and the IRIs of what it links to."""

from collections.abc import Sequence
from functools import cached_property

from scholargraph.model.descriptions import Described, Event, Person, Subject
from scholargraph.rdf.iris import SAME_AS_SCHEMES, OwnNodes, term_of, terms_of, unjoined_term
from scholargraph.rdf.namespaces import TERMS
from scholargraph.rdf.terms import Nodes, Properties, node, string
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import Entity


class EntityWriter:
    """Collects one entity's nodes, and turns the keys that it links to into terms."""

    def __init__(self, entity: Entity, context: Context, base: str) -> None:
        self._entity, self._context, self._base = entity, context, base
        self.subject = term_of(entity.key, base)
        self.nodes: Nodes = {self.subject: {}}

    @cached_property
    def own(self) -> OwnNodes:
        return OwnNodes(self._entity.key, self._base)

    def add(self, subject: str, properties: Properties) -> str:
        """Add a node to the entity, and return its subject."""
        self.nodes[subject] = properties
        return subject

    def canonical(self, key: str) -> str:
        """Return the term of a key that is known to be canonical."""
        return term_of(key, self._base)

    def all_canonical(self, keys: Sequence[str]) -> list[str]:
        """List the terms of keys that are known to be canonical."""
        return terms_of(keys, self._base)

    def link(self, mention: Described) -> str:
        """Return the term of the thing that is mentioned, under its canonical key."""
        return term_of(self._context.of(mention), self._base)

    def link_if(self, mention: Described | None) -> str | None:
        return self.link(mention) if mention else None

    def without_aliases(self, mention: Subject | Event | None) -> str | None:
        """Return the term of a kind of thing that has no aliases, and so is not in the context."""
        return self.canonical(mention.keys[0]) if mention else None

    def others(self, targets: tuple[str, ...]) -> list[str]:
        """List the terms of these keys, without any that turns out to be this entity."""
        found = (term_of(self._context.canonical(key), self._base) for key in targets)
        return [term for term in found if term != self.subject]

    def agent(self, person: Person, place: object) -> str | None:
        """Return a person's term, or None if they have neither an identifier nor a name.

        A person with no identifier gets a node that belongs to this entity, and is named after their `place`
        in it.
        """
        if person.keys:
            return self.link(person)
        if not person.name:
            return None
        return self.add(self.own("person", place), person_properties(person))

    def keep_earlier_iri(self, person: str, position: int) -> None:
        """State that a joined person is the same as the node that this author had before the join."""
        same = self.nodes.setdefault(person, {}).setdefault(TERMS["owl:sameAs"], [])
        same.append(self.own("person", position))

    def state_difference(self, position: int, other: str) -> None:
        """State that this entity, or its author at `position` if that is not 0, differs from `other`."""
        subject = self.own("person", position) if position else self.subject
        different = self.nodes.setdefault(subject, {}).setdefault(TERMS["owl:differentFrom"], [])
        different.append(unjoined_term(other, self._base))

    def values(self, scheme: str) -> list[str]:
        """List the entity's identifiers in one scheme, as literals."""
        known, start = (self._entity.key, *self._entity.aliases), scheme + ":"
        return [string(key[len(start) :]) for key in known if key.startswith(start)]

    def identifiers(self) -> Properties:
        """Return the entity's OpenAlex ids, and its `same_as` links."""
        if not self._entity.aliases:
            return {TERMS["kg:openalexId"]: ids} if (ids := self.values("openalex")) else {}
        return self.same_as() | node({}, {"kg:openalexId": self.values("openalex")})

    def same_as(self) -> Properties:
        """Return the entity's owl:sameAs links to its aliases."""
        same = [term_of(key, self._base) for key in self._entity.aliases if key.startswith(SAME_AS_SCHEMES)]
        return node({}, {"owl:sameAs": same})


def person_properties(person: Person) -> Properties:
    name = person.name and string(person.name)
    if person.is_group:
        return node({"rdf:type": TERMS["foaf:Agent"], "rdfs:label": name})
    return node(
        {
            "rdf:type": TERMS["foaf:Person"],
            "rdfs:label": name,
            "foaf:name": name,
            "foaf:givenName": person.given and string(person.given),
            "foaf:familyName": person.family and string(person.family),
        }
    )
