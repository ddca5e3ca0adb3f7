"""Which works are twins.

Only a work without a DOI follows another. Two DOIs with one title are as often a preprint and its article,
two editions or a letter and its reply.
"""

from collections.abc import Iterator

from scholargraph.cleaning.text import fold
from scholargraph.joining.entries import entry_blocks, entry_twins
from scholargraph.joining.traits import WorkTraits, block_of, contradict, exclusive_schemes
from scholargraph.loaders import registry
from scholargraph.model.descriptions import Work
from scholargraph.model.joins import Join
from scholargraph.model.preprint_servers import is_preprint_server
from scholargraph.model.types import WORK_TYPES
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import Author, WorkEntity

_LONG_TITLE = 25  # characters, once it is folded
_COMPARED_AUTHORS = 20
_GENERATIONS = ("jr", "sr", "junior", "filho", "ii", "iii")
_MOST_NAMESAKES = 20  # More works than this with one title and first author are a column or a series.
# Sources call one paper by any of these.
_PAPERS = ("bibo:AcademicArticle", "bibo:Article", "bibo:Manuscript")


def work_traits(entity: WorkEntity, context: Context) -> WorkTraits | None:
    """Describe a work for finding its twins, or return None if it is not loaded or lacks a title or date."""
    work, title = entity.work, fold(entity.work.title or "")
    if not title or not entity.is_loaded or work.year is None:
        return None
    surnames = [_surname(author) for author in entity.authors[:_COMPARED_AUTHORS]]
    type = WORK_TYPES[work.type or "other"]
    form = "paper" if type.bibo in _PAPERS else type.fabio
    schemes = exclusive_schemes(entity.key, entity.aliases)
    is_entry = not schemes and all(map(registry.standing_of, entity.sources))
    is_in_repository = _is_in_repository(work, is_entry=is_entry)
    is_strict = len(title) >= _LONG_TITLE and surnames and not is_entry
    strict_block = block_of("work", title, surnames[0]) if is_strict else None
    blocks = entry_blocks(work, surnames[0] if surnames else "")
    known = (entity.key, *entity.aliases)
    ids = (
        min((key for key in known if key.startswith(start)), default=None) for start in ("scopus:", "wos:")
    )
    first_page = work.first_page or (work.number if is_entry else None)
    venues = [one for one in (work.venue, work.venue and work.venue.series) if one]
    return WorkTraits(
        entity.key,
        work.title or "",
        blocks if strict_block is None else (strict_block, *blocks),
        schemes,
        form=None if (work.type or "other") == "other" else form,
        authors=tuple(sorted(surnames)),
        year=work.year,
        venue=context.of(work.venue) if work.venue and not is_in_repository else None,
        is_in_repository=is_in_repository,
        place=(*(part and fold(part) for part in (work.volume, work.issue, first_page, work.pmid)), *ids),
        title=title,
        number=work.number and fold(work.number),
        venue_names=tuple(
            sorted({fold(name) for one in venues for name in (one.name, *one.other_names) if name})
        ),
        strict_block=strict_block,
        is_entry=is_entry,
    )


def _is_in_repository(work: Work, *, is_entry: bool) -> bool:
    """Say whether a work is a preprint or a repository's copy. An entry may give its server as a journal."""
    if is_entry and work.type == "preprint":
        return True
    if not work.venue:
        return work.type == "posted-content"
    return work.venue.kind == "repository" or (is_entry and is_preprint_server(work.venue.name or ""))


def _surname(author: Author) -> str:
    name = (author.printed and author.printed.family) or author.byline or ""
    words = fold(name.partition(",")[0]).split()
    return next((word for word in reversed(words) if word not in _GENERATIONS), "")


def work_twins(block: int, namesakes: list[WorkTraits]) -> Iterator[Join]:
    """Propose a leader for each work that only one of its namesakes could be."""
    if block != namesakes[0].strict_block:
        yield from entry_twins(namesakes)
        return
    if len(namesakes) > _MOST_NAMESAKES:
        return
    leaders: list[WorkTraits] = []
    for one in sorted(namesakes, key=lambda one: (not one.schemes, not one.venue, one.key)):
        alike = [] if one.schemes else [other for other in leaders if _could_be_one(one, other)]
        if len(alike) == 1:
            score = 0.95 if one.year == alike[0].year else 0.85
            yield Join(one.key, alike[0].key, one.name, "title, authors and year", score)
        else:
            leaders.append(one)


def _could_be_one(first: WorkTraits, second: WorkTraits) -> bool:
    # A repository may date its copy by the deposit.
    years_apart = 1 if first.is_in_repository or second.is_in_repository else 0
    return (
        first.authors == second.authors
        and abs(first.year - second.year) <= years_apart
        and not contradict(
            (first.form, first.venue, *first.place), (second.form, second.venue, *second.place)
        )
    )
