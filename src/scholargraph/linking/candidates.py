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
    if (
        not isinstance(thing, Organization)
        or not thing.name
        or not entity.key.startswith(("ror:", "doi:", "openalex:I", "openalex:F"))
    ):
        return None
    # What a match itself says must not count, or one match could lead to the next.
    own = [(one, count) for one, count in described if isinstance(one, Organization) and one.source != SOURCE]
    if not any(one.level < descriptions.ASIDE for one, _ in own):
        return None
    acknowledged: Counter[str] = Counter()
    for one, count in own:
        if one.is_funder and one.name and one.level == descriptions.MENTION:
            acknowledged[fold(one.name)] += count
    return Organisation(
        entity.key,
        tuple(dict.fromkeys((thing.name, *sorted(thing.other_names)))),
        thing.city,
        thing.country,
        thing.status,
        tuple(sorted(set(map(context.canonical, (*thing.parents, *thing.listed_under))) - {entity.key})),
        tuple(sorted(set(map(context.canonical, thing.successors)) - {entity.key})),
        entity.key.startswith(("ror:", "openalex:I")),
        any(one.is_funder for one, _ in own),
        tuple(sorted(acknowledged.items())),
    )


def _publication(entity: WorkEntity) -> Publication:
    work = entity.work
    names = (author.person.family or author.byline or "" for author in entity.authors[:4])
    return Publication(
        entity.key,
        (work.title or "")[:100],
        fold(work.title or ""),
        tuple(words[-1] for name in names if (words := fold(name.partition(",")[0]).split())),
        int(work.issued[:4]) if work.issued else None,
        fold(work.volume or "") or None,
        fold(work.first_page or work.number or "") or None,
        fold((work.venue and work.venue.name) or ""),
        tuple(sorted(key for key in entity.aliases if key.startswith("doi:"))),
    )
