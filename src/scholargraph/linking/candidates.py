"""What the matchers know of the organisations and works that text may refer to."""

from collections import Counter

from msgspec import Struct

from scholargraph.cleaning.text import fold
from scholargraph.model import descriptions
from scholargraph.model.descriptions import Description, Organization
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import ThingEntity, WorkEntity
from scholargraph.resolve.matches import SOURCE


class Organisation(Struct, frozen=True, array_like=True, tag=True, gc=False):
    """An organisation that an affiliation or a funder's name may mean."""

    key: str
    names: tuple[str, ...]
    """Its names, with the label first."""
    city: str | None = None
    country: str | None = None
    status: str | None = None
    parents: tuple[str, ...] = ()
    successors: tuple[str, ...] = ()
    is_institution: bool = True
    is_funder: bool = False
    acknowledged_as: tuple[tuple[str, int], ...] = ()
    """The folded names that works give together with this funder's identifier, and how many works do."""


class Publication(Struct, frozen=True, array_like=True, tag=True, gc=False):
    """A work that a reference may cite. Its text is folded."""

    key: str
    label: str
    title: str
    authors: tuple[str, ...]
    """The last words of the first few family names."""
    year: int | None
    volume: str | None
    page: str | None
    venue: str
    aliases: tuple[str, ...]


Candidate = Organisation | Publication


def candidate(
    entity: WorkEntity | ThingEntity, described: list[tuple[Description, int]], context: Context
) -> Candidate | None:
    """Describe an entity for the matchers, or return None if no text could be matched to it."""
    if isinstance(entity, WorkEntity):
        return _publication(entity) if entity.is_loaded else None
    thing = entity.thing
    is_identified = entity.key.startswith(("ror:", "doi:", "openalex:I", "openalex:F"))
    if not (isinstance(thing, Organization) and thing.name and is_identified):
        return None
    # What a match itself says must not count, or one match could lead to the next.
    own = [(one, count) for one, count in described if isinstance(one, Organization) and one.source != SOURCE]
    if not any(one.level < descriptions.ASIDE for one, _ in own):
        return None
    acknowledged: Counter[str] = Counter()
    for one, count in own:
        if one.is_funder and one.name and one.level == descriptions.MENTION:
            acknowledged[fold(one.name)] += count

    def others(*linked: str) -> tuple[str, ...]:
        return tuple(sorted(set(map(context.canonical, linked)) - {entity.key}))

    return Organisation(
        entity.key,
        names=tuple(dict.fromkeys((thing.name, *sorted(thing.other_names)))),
        city=thing.city,
        country=thing.country,
        status=thing.status,
        parents=others(*thing.parents, *thing.listed_under),
        successors=others(*thing.successors),
        is_institution=entity.key.startswith(("ror:", "openalex:I")),
        is_funder=any(one.is_funder for one, _ in own),
        acknowledged_as=tuple(sorted(acknowledged.items())),
    )


def _publication(entity: WorkEntity) -> Publication:
    work = entity.work
    names = (author.person.family or author.byline or "" for author in entity.authors[:4])
    return Publication(
        entity.key,
        label=(work.title or "")[:100],
        title=fold(work.title or ""),
        authors=tuple(words[-1] for name in names if (words := fold(name.partition(",")[0]).split())),
        year=work.year,
        volume=fold(work.volume or "") or None,
        page=fold(work.first_page or work.number or "") or None,
        venue=fold((work.venue and work.venue.name) or ""),
        aliases=tuple(sorted(key for key in entity.aliases if key.startswith("doi:"))),
    )
