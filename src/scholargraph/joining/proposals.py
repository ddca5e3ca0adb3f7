"""From the traits of namesakes to joins: each block proposes some, and those that overlap are weighed."""

from collections.abc import Iterable, Mapping, Set
from typing import cast

from scholargraph.joining.organisations import LISTED, organisation_traits, organisation_twins
from scholargraph.joining.traits import AnyTraits, OrganisationTraits, VenueTraits, WorkTraits
from scholargraph.joining.venues import venue_traits, venue_twins
from scholargraph.joining.works import work_traits, work_twins
from scholargraph.model import keys
from scholargraph.model.descriptions import Description, Venue
from scholargraph.model.joins import ORGANIZATIONS, VENUES, WORKS, Join
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import ThingEntity, WorkEntity

_MOST_NAMESAKES = 300  # A name that more share tells nothing, and comparing them all would be quadratic.


def traits_of(
    entity: WorkEntity | ThingEntity, described: Iterable[tuple[Description, int]], context: Context
) -> AnyTraits | None:
    """Describe an entity for finding its twins, or return None if it can have none."""
    if isinstance(entity, WorkEntity):
        return work_traits(entity, context) if WORKS in context.joining else None
    if isinstance(entity.thing, Venue):
        return venue_traits(entity, context) if VENUES in context.joining else None
    return organisation_traits(entity, described, context) if ORGANIZATIONS in context.joining else None


def proposed_in(block: int, members: Iterable[AnyTraits]) -> list[Join]:
    """Propose joins among the members of one block, who are all of one kind."""
    namesakes = sorted(members, key=lambda one: (keys.strength(one.key), one.key))
    if len(namesakes) < 2 or (len(namesakes) > _MOST_NAMESAKES and not isinstance(namesakes[0], WorkTraits)):
        return []
    if isinstance(namesakes[0], OrganisationTraits):
        return list(organisation_twins(block, cast("list[OrganisationTraits]", namesakes)))
    if isinstance(namesakes[0], VenueTraits):
        return list(venue_twins(block, cast("list[VenueTraits]", namesakes)))
    return list(work_twins(block, cast("list[WorkTraits]", namesakes)))


def accepted(
    proposed: Iterable[Join], schemes: Mapping[str, tuple[str, ...]], apart: Set[tuple[str, str]]
) -> list[Join]:
    """Weigh all the proposals among some entities, and give each follower the leader of its whole group.

    A proposal is refused if it would put two identifiers of an exclusive scheme in one group, or two entities
    that are to be `apart`. An entity that `apart` pairs with itself never becomes a follower.
    """
    groups: dict[str, list[str]] = {}  # each begins with its leader
    kept = []
    for join in sorted(proposed, key=lambda join: (-join.score, join.follower, join.leader)):
        ours, theirs = (groups.setdefault(key, [key]) for key in (join.follower, join.leader))
        if ours is theirs or ours[0] != join.follower:  # an entry may be proposed in two blocks
            continue
        taken = {scheme for key in theirs for scheme in schemes[key]}
        # ROR itself says that a Funder ID which it lists is the organisation's, beside any other.
        is_listed = join.method == LISTED
        if not is_listed and any(not taken.isdisjoint(schemes[key]) for key in ours):
            continue
        if apart and any((one, other) in apart for one in ours for other in (one, *theirs)):
            continue
        theirs += ours
        groups.update(dict.fromkeys(ours, theirs))
        kept.append(join)
    return [join._replace(leader=groups[join.follower][0]) for join in kept]
