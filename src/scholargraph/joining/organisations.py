"""Which funders and publishers are twins.

Only an organisation without a ROR id follows another, and only one that has the same role.
"""

import re
from collections.abc import Iterable, Iterator

from scholargraph.cleaning.companies import company_words, names_agree
from scholargraph.cleaning.text import fold
from scholargraph.joining.traits import OrganisationTraits, block_of, clash, exclusive_schemes, is_stronger
from scholargraph.linking.funders import is_generic, may_be_acronym, usual_share
from scholargraph.linking.words import words_of
from scholargraph.model import descriptions, keys
from scholargraph.model.descriptions import Description, Organization
from scholargraph.model.joins import Join
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import ThingEntity

LISTED = "listed under its namesake"

_PUBLISHERS = ("member:", "publisher:", "openalex:P")
_COUNTRY = re.compile(r"^(?:united states|u s a?|usa?) |(?<=.) (?:uk|usa)$")
_ACRONYM = re.compile(r"\s*\([A-Z][A-Za-z]+[A-Z]\)")

_Proposal = tuple[OrganisationTraits, str, float]
"""A leader, with the method and the score of the join."""


def organisation_traits(
    entity: ThingEntity, described: Iterable[tuple[Description, int]], context: Context
) -> OrganisationTraits | None:
    """Describe an organisation for finding its twins, or return None if it can have none."""
    thing = entity.thing
    if not (isinstance(thing, Organization) and thing.name and entity.is_described):
        return None
    label = thing.name
    if entity.key.startswith("funder:"):
        # Only an acronym is dropped. Other brackets may tell it apart: "Ministry of Health (Brazil)".
        label = fold(_ACRONYM.sub("", label))
    on_works = ((one, count) for one, count in described if one.level == descriptions.MENTION)
    return OrganisationTraits(
        entity.key,
        thing.name,
        tuple(dict.fromkeys(map(_block, (label, *sorted(thing.other_names))))),
        exclusive_schemes(entity.key, entity.aliases),
        funded=sum(count for one, count in on_works if isinstance(one, Organization) and one.is_funder),
        is_publisher=any(key.startswith(_PUBLISHERS) for key in (entity.key, *entity.aliases)),
        country=thing.country,
        listed_under=tuple(sorted(set(map(context.canonical, thing.listed_under)))),
    )


def _block(name: str) -> int:
    return block_of("organisation", _COUNTRY.sub("", " ".join(company_words(name))) or name)


def organisation_twins(block: int, namesakes: list[OrganisationTraits]) -> Iterator[Join]:
    """Propose a leader for each organisation whose own name is that of the block, where that is safe."""
    following: set[str] = set()
    for one in namesakes:  # which come strongest first, so that a twin's twin counts as one candidate
        if one.blocks[0] != block or one.key.startswith("ror:"):
            continue
        others = [other for other in namesakes if other is not one and other.key not in following]
        found = _publisher(one, others) if one.is_publisher else _funder(one, others)
        if found:
            leader, method, score = found
            following.add(one.key)
            yield Join(one.key, leader.key, one.name, method, score)


def _publisher(one: OrganisationTraits, others: list[OrganisationTraits]) -> _Proposal | None:
    """Propose the namesake that a publisher is, or return None if no single one is safe."""
    publishers = [other for other in others if other.is_publisher]
    if one.key.startswith("member:") and any(other.key.startswith("member:") for other in publishers):
        return None  # either of the two members could be meant
    # A publisher's other names include those of the societies whose journals it has taken over.
    leaders = [other for other in publishers if is_stronger(other, one) and names_agree(one.name, other.name)]
    if len(leaders) > 1:
        leaders = [other for other in leaders if fold(other.name) == fold(one.name)]
    elif not leaders:
        return _same_spelling(one, [other for other in publishers if other.blocks[0] == one.blocks[0]])
    is_safe = len(leaders) == 1 and not clash(one, leaders[0]) and _may_share_a_country(one, leaders[0])
    return (leaders[0], "only publisher of that name", 0.9) if is_safe else None


def _funder(one: OrganisationTraits, others: list[OrganisationTraits]) -> _Proposal | None:
    """Propose the namesake that a funder is, or return None if no single one is safe."""
    if not one.funded:
        return None
    if listing := [other for other in others if other.key in one.listed_under]:
        return (listing[0], LISTED, 0.98) if len(listing) == 1 else None
    words = words_of(fold(one.name))
    if is_generic(words):
        return None
    holders = [other for other in others if is_stronger(other, one) and _may_share_a_country(one, other)]
    if not holders:
        return _same_spelling(one, [other for other in others if other.funded])
    most = max(holders, key=lambda other: other.funded)
    if not most.funded or clash(one, most):
        return None
    if len(holders) == 1 and not may_be_acronym(words):
        return most, "only funder of that name", 0.9
    share = usual_share(most.funded, sum(other.funded for other in holders))
    if share and one.key.startswith("funder:"):
        return most, "usual meaning", round(share - 0.1, 2)
    return None


def _same_spelling(one: OrganisationTraits, others: list[OrganisationTraits]) -> _Proposal | None:
    """Join two spellings of a name that no identified organisation has."""
    earlier = [other for other in others if other.key < one.key and other.key.startswith(keys.NAME_ONLY)]
    return (
        (earlier[0], "spelling of one name", 0.9) if earlier and one.key.startswith(keys.NAME_ONLY) else None
    )


def _may_share_a_country(first: OrganisationTraits, second: OrganisationTraits) -> bool:
    return not first.country or not second.country or first.country == second.country
