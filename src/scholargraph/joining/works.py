"""Which works are twins.

Only a work without a DOI follows another. Two DOIs with one title are as often a preprint and its article,
two editions or a letter and its reply.
"""

from collections.abc import Iterator

from scholargraph.cleaning.text import fold
from scholargraph.joining.twins import WorkTraits, block_of, exclusive_schemes
from scholargraph.model.joins import Join
from scholargraph.model.types import WORK_TYPES
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import Author, WorkEntity

_LONG_TITLE = 25  # characters, once it is folded
_COMPARED_AUTHORS = 20
_MOST_NAMESAKES = 20  # More works than this with one title and first author are a column or a series.
# Sources call one paper by any of these.
_PAPERS = ("bibo:AcademicArticle", "bibo:Article", "bibo:Manuscript")


def work_traits(entity: WorkEntity, context: Context) -> WorkTraits | None:
    work, title = entity.work, fold(entity.work.title or "")
    if len(title) < _LONG_TITLE or not (entity.is_loaded and work.issued and entity.authors):
        return None
    surnames = [_surname(author) for author in entity.authors[:_COMPARED_AUTHORS]]
    type = WORK_TYPES[work.type or "other"]
    form = "paper" if type.bibo in _PAPERS else type.fabio
    is_in_repository = bool(work.venue and work.venue.kind == "repository")
    return WorkTraits(
        entity.key,
        work.title or "",
        (block_of("work", title, surnames[0]),),
        exclusive_schemes(entity.key, entity.aliases),
        form=None if (work.type or "other") == "other" else form,
        authors=tuple(sorted(surnames)),
        year=int(work.issued[:4]),
        venue=context.of(work.venue) if work.venue and not is_in_repository else None,
        is_in_repository=is_in_repository,
        place=tuple(part and fold(part) for part in (work.volume, work.issue, work.first_page, work.pmid)),
    )


def _surname(author: Author) -> str:
    name = (author.printed and author.printed.family) or author.byline or ""
    return fold(name.partition(",")[0]).rpartition(" ")[2]


def work_twins(namesakes: list[WorkTraits]) -> Iterator[Join]:
    """Propose a leader for each work that only one of its namesakes could be."""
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
    given = zip(
        (first.form, first.venue, *first.place), (second.form, second.venue, *second.place), strict=True
    )
    return (
        first.authors == second.authors
        and abs(first.year - second.year) <= years_apart
        and all(ours == theirs for ours, theirs in given if ours and theirs)
    )
