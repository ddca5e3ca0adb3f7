"""An entity as its joins make it.

Each entity is first built alone. What later matching and joining may read comes from that build, so no join
can lead to another. The graph gets the second build, which this module makes.
"""

from functools import cached_property

from msgspec.structs import replace

from scholargraph.joining.proposals import traits_of
from scholargraph.joining.signatures import Signature, signatures_of
from scholargraph.joining.traits import AnyTraits
from scholargraph.model.descriptions import Organization, Override, Venue
from scholargraph.model.joins import PEOPLE
from scholargraph.model.links import linked_keys
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import ThingEntity, WorkEntity
from scholargraph.resolve.joins import as_followers, join_people, mark_joins, with_leaders
from scholargraph.transform.encoding import decode_description, encode
from scholargraph.transform.entities import Built, MergeInput, build, checked, merged
from scholargraph.transform.settings import Settings


class Joiner:
    """Applies the joins in one batch's context."""

    def __init__(self, context: Context, settings: Settings) -> None:
        self._context, self._settings = context, settings

    @cached_property
    def _led(self) -> Context:
        return with_leaders(self._context)

    def build(self, given: MergeInput, alone: Built) -> tuple[Built, list[Signature]]:
        """Return what the graph is to have of an entity, and the signatures of its authors."""
        entity = alone.entity
        if entity is None or "held_back" in alone.totals:
            return alone, []
        if given.key in self._context.joins:
            return Built(entity, alone.iri, totals={"followers": 1}, mentions=alone.mentions), []
        joined = self._with_twins(given, entity) or entity
        signatures, people = [], []
        if isinstance(joined, WorkEntity) and joined.is_loaded and PEOPLE in self._context.joining:
            signatures = list(signatures_of(joined, self._led))
            if given.key in self._context.people:
                # `alone` is still to be read, so its authors must stay as they are.
                joined = replace(
                    joined, authors=list(map(replace, joined.authors)), matched_links=[*joined.matched_links]
                )
                people = join_people(joined, self._led)
        if joined is entity:
            return alone, signatures
        if isinstance(joined, WorkEntity):
            joined.mentions = [*people]
        built = checked(joined, self._led, self._settings)
        built.mentions |= alone.mentions
        return built, signatures

    def entity(self, given: MergeInput) -> tuple[WorkEntity | ThingEntity | None, Context]:
        """Merge an entity as the graph has it, and return it with the context for its links."""
        alone = build(given, self._context, self._settings)
        joined = self.build(given, alone)[0] if self._context.is_linking else alone
        return joined.entity, self._context if joined is alone else self._led

    def traits(self, given: MergeInput, entity: WorkEntity | ThingEntity) -> AnyTraits | None:
        """Describe an entity for finding its twins, as its sources have it, so that `set` parts none."""
        if not self._context.joining:
            return None
        if entity.corrected_fields:
            stated = [
                one for one in given.descriptions if not isinstance(decode_description(one[0]), Override)
            ]
            entity = merged(replace(given, descriptions=stated), self._context, self._settings) or entity
        return traits_of(
            entity, ((decode_description(body), count) for body, count in given.descriptions), self._context
        )

    def _with_twins(
        self, given: MergeInput, alone: WorkEntity | ThingEntity
    ) -> WorkEntity | ThingEntity | None:
        """Merge an entity with its followers and with links to leaders, or return None if it has neither."""
        if not (given.followers or self._links_to_a_follower(given, alone)):
            return None
        whole = MergeInput(given.key, [*given.aliases], [*given.descriptions])
        for follower in given.followers:
            whole.aliases += (follower.key, *follower.aliases)
            whole.descriptions += [
                (encode(as_followers(decode_description(body))), count)
                for body, count in follower.descriptions
            ]
        whole.aliases = sorted(set(whole.aliases) - {given.key})
        joined = merged(whole, self._led, self._settings)
        if joined is None:
            return None
        if isinstance(joined, ThingEntity) and isinstance(alone, ThingEntity):
            _keep_name(joined, alone)
        followers = [self._context.joins[follower.key] for follower in given.followers]
        mark_joins(joined, alone, followers, self._context)
        return joined

    def _links_to_a_follower(self, given: MergeInput, alone: WorkEntity | ThingEntity) -> bool:
        context = self._context
        if not context.joins:
            return False
        linked = {link.match.target for link in alone.matched_links}
        for body, _ in given.descriptions:
            linked.update(map(context.canonical, linked_keys(decode_description(body))))
        if isinstance(alone, WorkEntity):
            linked.update(alone.work.cites)  # with those that corrected references give
        return not linked.isdisjoint(context.joins)


def _keep_name(joined: ThingEntity, alone: ThingEntity) -> None:
    """Give a leader its own name, however many works give a follower's, and keep that as another name."""
    thing, own = joined.thing, alone.thing
    is_corrected = not {"name", "title"}.isdisjoint(joined.corrected_fields)
    if isinstance(thing, Organization | Venue) and thing.name and thing.name != own.name and not is_corrected:
        joined.thing = replace(thing, name=own.name, other_names=(*thing.other_names, thing.name))
