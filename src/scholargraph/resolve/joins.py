"""Applying joins to a merged entity, and marking each link that rests on one."""

from collections.abc import Iterator

from msgspec.structs import replace

from scholargraph.model import descriptions, keys
from scholargraph.model.descriptions import BY_CORRECTION, Described, Description, Person, Work
from scholargraph.model.joins import Join
from scholargraph.model.matches import Match
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import Author, MatchedLink, ThingEntity, WorkEntity
from scholargraph.resolve.matches import SOURCE


def with_leaders(context: Context) -> Context:
    """Return the context in which each follower is an alias of its leader."""
    leaders = {key: join.leader for key, join in context.joins.items()}
    if not leaders:
        return context

    def led(matches: list[Match]) -> list[Match]:
        return [match._replace(target=leaders.get(match.target, match.target)) for match in matches]

    return replace(
        context,
        aliases={key: leaders.get(value, value) for key, value in context.aliases.items()} | leaders,
        loaded={leaders.get(key, key) for key in context.loaded},
        matches={
            kind: {text: led(matches) for text, matches in by_text.items()}
            for kind, by_text in context.matches.items()
        },
    )


def as_followers(description: Description) -> Description:
    """Demote a follower's own description, so that it only fills the gaps in its leader's."""
    if description.level in (descriptions.OWN, descriptions.PARTIAL):
        return replace(description, level=descriptions.PARTIAL, stamp="")
    return description


def mark_joins(
    joined: WorkEntity | ThingEntity, alone: WorkEntity | ThingEntity, followers: list[Join], context: Context
) -> None:
    """Add to `joined` a match for each follower, and for each link that rests on a join.

    `alone` is the same entity as it is merged without any joins.
    """
    for join in followers:
        match = Match(join.follower, join.method, join.score)
        joined.matched_links.append(MatchedLink("owl:sameAs", join.name, match))
    if isinstance(joined, WorkEntity) and isinstance(alone, WorkEntity):
        before = set(_links(alone, context))
        after = set(_links(joined, context))
        for property, key in sorted(before):
            found = context.joins.get(key)
            if not found or (property, found.leader) in before:
                continue  # it is not joined, or a source links the work to the leader as well
            if (property, key) in after or (property, found.leader) in after:
                match = Match(found.leader, found.method, found.score)
                joined.matched_links.append(MatchedLink(property, found.name, match))


def _links(entity: WorkEntity, context: Context) -> Iterator[tuple[str, str]]:
    """Yield the property and the canonical key of each link of a work that a join can redirect."""
    work: Work = entity.work
    mentioned: dict[str, tuple[Described | None, ...]] = {
        "frbr:partOf": (work.venue,),
        "dcterms:publisher": (work.publisher,),
        "frapo:hasFundingAgency": work.funders,
        "kg:institution": (
            *work.institutions,
            *(one for author in entity.authors for one in author.institutions),
        ),
    }
    for property, things in mentioned.items():
        yield from ((property, context.of(thing)) for thing in things if thing)
    yield from (("cito:cites", key) for key in work.cites)


def is_unidentified(author: Author) -> bool:
    """Say whether an author has no identifier, and no correction says that they are to have none."""
    return not author.person.keys and author.person.source != BY_CORRECTION


def join_people(entity: WorkEntity, context: Context) -> list[Person]:
    """Give each matched author their person, and return the mentions of people who have no identifier."""
    matches = context.people.get(entity.key, {})
    taken = {context.of(author.person) for author in entity.authors if author.person.keys}
    mentions = []
    for position, author in enumerate(entity.authors, 1):
        match = matches.get(position)
        if not match or not is_unidentified(author) or match.target in taken:
            continue
        taken.add(match.target)
        author.person = replace(author.person, keys=(match.target,), source=SOURCE)
        author.is_joined = True
        entity.matched_links.append(MatchedLink("dcterms:creator", author.byline or "", match, position))
        if keys.scheme(match.target) == "person":
            mentions.append(author.person)
    return mentions
