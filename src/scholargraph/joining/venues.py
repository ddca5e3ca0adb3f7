"""Which venues are twins.

Only a venue without an ISSN, an ISBN or a DOI follows another. Journals, editions and conferences
share their names too often for more.
"""

from collections.abc import Iterator

from scholargraph.cleaning.companies import names_agree
from scholargraph.cleaning.text import fold
from scholargraph.joining.traits import VenueTraits, block_of, exclusive_schemes, is_stronger
from scholargraph.model.descriptions import Venue
from scholargraph.model.joins import Join
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import ThingEntity

_TELLING_WORDS = 3  # in a name that needs no publisher to confirm it


def venue_traits(entity: ThingEntity, context: Context) -> VenueTraits | None:
    """Describe a venue for finding its twins, or return None if it can have none."""
    venue = entity.thing
    if not (isinstance(venue, Venue) and venue.name and entity.is_described):
        return None
    names = (fold(name) or name for name in (venue.name, *sorted(venue.other_names)))
    return VenueTraits(
        entity.key,
        venue.name,
        tuple(dict.fromkeys(block_of("venue", name) for name in names)),
        exclusive_schemes(entity.key, entity.aliases),
        kind=None if venue.kind == "other" else venue.kind,
        publisher=context.of(venue.publisher) if venue.publisher else None,
        publisher_name=venue.publisher.name if venue.publisher else None,
    )


def venue_twins(block: int, namesakes: list[VenueTraits]) -> Iterator[Join]:
    """Propose a leader for each venue that only one of its namesakes could be."""
    following: set[str] = set()
    for one in namesakes:  # which come strongest first
        if one.blocks[0] != block or one.schemes:
            continue
        leaders = [other for other in namesakes if other.key not in following and _could_lead(other, one)]
        if len(leaders) != 1:
            continue
        if one.publisher and leaders[0].publisher:
            yield Join(one.key, leaders[0].key, one.name, "name and publisher", 0.95)
        elif len(fold(one.name).split()) >= _TELLING_WORDS:
            yield Join(one.key, leaders[0].key, one.name, "only venue of that name", 0.85)
        else:
            continue
        following.add(one.key)


def _could_lead(leader: VenueTraits, one: VenueTraits) -> bool:
    if leader.kind and one.kind and leader.kind != one.kind:
        return False
    if leader.key.startswith("title:"):
        # Two venues known only by title, which both name a publisher, were given different keys on purpose.
        return one.key.startswith("title:") and bool(leader.publisher) and not one.publisher
    return is_stronger(leader, one) and (
        not (leader.publisher and one.publisher)
        or leader.publisher == one.publisher
        or names_agree(leader.publisher_name or "", one.publisher_name or "")
    )
