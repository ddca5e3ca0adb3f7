"""Merging the descriptions of one work."""

from typing import Any

from msgspec.structs import astuple, replace

from scholargraph.cleaning.text import fold
from scholargraph.model import descriptions, keys
from scholargraph.model.descriptions import Organization, Thing, Venue, Work
from scholargraph.model.findings import Finding
from scholargraph.model.types import WORK_TYPES
from scholargraph.resolve.authors import author_lists, merge_authors, reassign
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import NO_SUCH_FIELD, Author, Conflict, WorkEntity
from scholargraph.resolve.matches import apply_matches, unlinked_texts
from scholargraph.resolve.ranking import ranked
from scholargraph.resolve.versions import retraction_evidence, standing

# Every other field is taken from the first description that has it.
_UNITED = (
    "licenses",
    "tdm_licenses",
    "full_texts",
    "cites",
    "funders",
    "grants",
    "relations",
)
_FIELDS = Work.__struct_fields__


def merge_work(
    key: str, aliases: list[str], described: list[Work], corrected: dict[str, Any], context: Context
) -> WorkEntity:
    works = ranked(described)
    own = [work for work in works if work.level <= descriptions.PARTIAL]
    findings: list[Finding] = []
    work = _combine(works, findings) if len(works) > 1 else works[0]
    leading, other = author_lists(own)
    authors = merge_authors(leading, other, context, findings)
    venue, other_venues = _venue(key, own, context)
    relations = {(property, context.canonical(target)) for property, target in work.relations}
    work = replace(
        work,
        venue=venue,
        cites=_cites(key, work, context, findings),
        relations=tuple(sorted(one for one in relations if one[1] != key)),
        authors_cut=bool(leading and leading.authors_cut),
        funders=_funders(work),
    )
    if corrected:
        work = _correct(work, authors, corrected, findings)
        other_venues = [] if "venue" in corrected else other_venues
    cited_by = {one.source: one.cited_by for one in reversed(own) if one.cited_by is not None}
    if "cited_by" not in corrected and "openalex" in cited_by:
        work = replace(work, cited_by=cited_by["openalex"])
    is_superseded = any(p == "kg:preprintOf" and target in context.loaded for p, target in work.relations)
    is_notice = work.not_output and "type" not in corrected
    entity = WorkEntity(
        key,
        aliases,
        findings,
        work,
        is_loaded=bool(own),
        authors=authors,
        sources=sorted({one.source for one in own}),
        cited_by=cited_by,
        is_output=WORK_TYPES[work.type or "other"].is_output and not is_notice and not is_superseded,
        conflicts=_conflicts(works) if len(works) > 1 else [],
        mentions=[],
    )
    if context.is_linking and own:
        entity.unlinked = unlinked_texts(entity, context)
        apply_matches(entity, context)
    entity.mentions = [*_mentions(entity.work, authors), *other_venues]
    return entity


def _combine(works: list[Work], findings: list[Finding]) -> Work:
    columns = zip(_FIELDS, zip(*map(astuple, works), strict=True), strict=True)
    values: dict[str, Any] = {name: _first(column) for name, column in columns}
    for name in _UNITED:
        values[name] = tuple({item: None for work in standing(works, name) for item in getattr(work, name)})
    values["source_types"] = tuple({name: None for work in works for name in work.source_types})
    texts = (work.reference_texts for work in standing(works, "reference_texts"))
    values["reference_texts"] = next(filter(None, texts), ())
    # Keywords come from each source's best record alone. Its others only fill a gap.
    best = {work.source: work for work in reversed(works) if work.level <= descriptions.PARTIAL}
    values["keywords"] = (
        tuple({word: None for work in best.values() for word in work.keywords}) or values["keywords"]
    )
    paged = next((work for work in works if work.first_page), None)
    if paged and not paged.last_page:
        # Another record's last page belongs with its own first page.
        values["last_page"] = _first(tuple(w.last_page for w in works if w.first_page == paged.first_page))
    values |= _retraction(works, findings)
    values["not_output"] = any(work.not_output for work in standing(works, "not_output"))
    return Work(**values)


def _retraction(works: list[Work], findings: list[Finding]) -> dict[str, Any]:
    """A work is retracted if any source's present word, or any notice, says so."""
    retracting = [work for work in retraction_evidence(works) if work.retracted]
    for work in () if retracting else works:
        if work.retracted:
            reason = f"a later or fuller record from {work.source} says that it is not retracted"
            findings.append(Finding("dropped", "retracted", "true", reason, work.record))
    dated = [work.retracted_on for work in retracting if work.retracted_on]
    return {"retracted": bool(retracting), "retracted_on": min(dated, default=None)}


def _first(column: tuple[Any, ...]) -> Any:
    for value in column:
        if value is not None and value != ():
            return value
    return column[0]


def _cites(key: str, work: Work, context: Context, findings: list[Finding]) -> tuple[str, ...]:
    aliases = context.aliases
    cites = {aliases.get(cited, cited): cited for cited in work.cites}
    if itself := cites.pop(key, None):
        findings.append(
            Finding("dropped", "reference", keys.value(itself), "the work cites itself under another id")
        )
    return tuple(cites)


def _venue(key: str, own: list[Work], context: Context) -> tuple[Venue | None, list[Venue]]:
    """The venue, and the other records' descriptions of it or of its series."""
    venues = [work.venue for work in own if work.venue and context.of(work.venue) != key]
    if not venues:
        return None, []
    venue = venues[0]
    if venue.keys[0].startswith("title:") and not venue.series:
        # An identified journal or conference beats a bare title; the platform that hosts a book does not.
        better = (v for v in venues if v.kind not in ("repository", "other") and v.keys[0][:6] != "title:")
        venue = next(better, venue)
    # Comparing the series' key as written keeps to the keys that the context knows.
    same = [
        replace(other, publisher=None)
        for other in venues
        if other is not venue
        and (
            context.of(other) == context.of(venue) or (venue.series and other.keys[0] == venue.series.keys[0])
        )
    ]
    return venue, same


def _funders(work: Work) -> tuple[Organization, ...]:
    """A funder known by name alone gives way to one of that name which OpenAlex identifies."""
    if len(work.funders) < 2:
        return work.funders
    identified = {fold(one.name or "") for one in work.funders if one.keys[0].startswith("openalex:")}
    return tuple(
        one for one in work.funders if one.keys[0][:7] != "funder:" or fold(one.name or "") not in identified
    )


def _correct(work: Work, authors: list[Author], corrected: dict[str, Any], findings: list[Finding]) -> Work:
    for field, value in corrected.items():
        position = int(field.removeprefix("author_")) if field.startswith("author_") else 0
        if 0 < position <= len(authors):
            reassign(authors[position - 1], value)
        elif field == "venue":
            work = replace(work, venue=value and Venue((value,), "correction"))
        elif field == "publisher":
            work = replace(work, publisher=value and Organization((value,), "correction"))
        elif field in _FIELDS or field == "name":
            work = replace(work, **{"title" if field == "name" else field: value})
        else:
            findings.append(Finding("dropped", field, str(value), NO_SUCH_FIELD))
    return work


def _mentions(work: Work, authors: list[Author]) -> list[Thing]:
    found: list[Thing | None] = [work.venue, work.publisher, work.event, work.primary_topic]
    for author in authors:
        found += (author.person, author.twin, *author.institutions)
    found += (*work.institutions, *work.funders, *work.terms)
    named = {funder.keys for funder in work.funders}
    # A grant whose funder gave way takes its funder from the other source's grant, or from its key.
    found += [g if not g.funder or g.funder.keys in named else replace(g, funder=None) for g in work.grants]
    found += [one.person for one in work.contributors]
    found += [one.venue for one in work.locations]
    found += [one.term for one in work.taggings]
    return [thing for thing in found if thing and thing.keys]


def _conflicts(works: list[Work]) -> list[Conflict]:
    own = [work for work in works if work.level <= descriptions.PARTIAL]
    crossref = next((work for work in own if work.source == "crossref"), None)
    openalex = next((work for work in own if work.source == "openalex"), None)
    if openalex is None:
        return []
    found = []
    retracted: dict[str, bool] = {}
    for work in retraction_evidence(works):
        retracted[work.source] = retracted.get(work.source, False) or bool(work.retracted)
    verdicts = [str(retracted[source]).lower() for source in ("crossref", "openalex") if source in retracted]
    if len(set(verdicts)) == 2:
        found.append(Conflict("retracted", *verdicts))
    if crossref is None:
        return found
    if crossref.issued and openalex.issued and crossref.issued[:4] != openalex.issued[:4]:
        found.append(Conflict("year", crossref.issued[:4], openalex.issued[:4]))
    if crossref.title and openalex.title and not _same_title(crossref.title, openalex.title):
        found.append(Conflict("title", crossref.title, openalex.title))
    counts = len(crossref.authors), len(openalex.authors)
    if all(counts) and counts[0] != counts[1] and not (openalex.authors_cut and counts[0] > counts[1]):
        found.append(Conflict("authorCount", *map(str, counts)))
    return found


def _same_title(crossref: str, openalex: str) -> bool:
    """OpenAlex leaves subtitles out, which is no disagreement."""
    if crossref == openalex:
        return True
    wanted = fold(openalex).replace(" ", "")
    parts = crossref.split(": ")
    return any(fold(" ".join(parts[:end])).replace(" ", "") == wanted for end in range(len(parts), 0, -1))
