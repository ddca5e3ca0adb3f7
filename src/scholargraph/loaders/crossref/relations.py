"""A Crossref work's links to other works: references, notices and relations."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scholargraph.loaders.crossref import schema
from scholargraph.loaders.reading import Reading, present
from scholargraph.loaders.schemas import decode
from scholargraph.loaders.source import Reference
from scholargraph.model import keys
from scholargraph.model.descriptions import Strings, Work

_UPDATES = {
    **dict.fromkeys(("retraction", "withdrawal", "removal"), "cito:retracts"),
    **dict.fromkeys(("correction", "corrigendum", "erratum", "partial_retraction"), "cito:corrects"),
    "expression_of_concern": "kg:concernAbout",
}
# Any other update is cito:updates. These two are works in their own right, not notices.
_NEW_TEXTS = ("new_edition", "new_version")

_FORWARD = {
    "is-preprint-of": "kg:preprintOf",
    "is-version-of": "dcterms:isVersionOf",
    "is-review-of": "bibo:reviewOf",
    "is-supplement-to": "frbr:supplementOf",
    "is-translation-of": "bibo:translationOf",
    "is-part-of": "kg:componentOf",
    "is-component-of": "kg:componentOf",
    "is-comment-on": "cito:discusses",
    "is-reply-to": "cito:repliesTo",
}
_BACKWARD = {
    "has-preprint": "kg:preprintOf",
    "has-version": "dcterms:isVersionOf",
    "has-review": "bibo:reviewOf",
    "is-supplemented-by": "frbr:supplementOf",
    "has-translation": "bibo:translationOf",
    "has-part": "kg:componentOf",
    "has-comment": "cito:discusses",
    "has-reply": "cito:repliesTo",
}
_CLEAN_DOI = re.compile(r"10\.[0-9]+/[!-$&-~]*[!-$&-\-/-~]")


class Relations(NamedTuple):
    """What a work's notices and relations say about it and about other works."""

    outgoing: tuple[tuple[str, str], ...]
    retracted: bool
    retracted_on: str | None
    is_notice: bool
    asides: list[Work]
    """What the record says about the works at the other ends."""


def references(work: schema.Work, own: str, reading: Reading) -> tuple[Strings, Strings]:
    """Return the keys of the cited works, and the text of the references that have no DOI."""
    cites: dict[str, None] = {}
    texts: dict[str, None] = {}
    for reference in work.reference or ():
        key = _cited("reference.DOI", reference.doi, reading) if reference.doi else None
        if key == own:
            reading.note("dropped", "reference.DOI", reference.doi, "the work cites itself")
        elif key in cites:
            reading.note("noted", "reference.DOI", reference.doi, "listed again; it counts as one citation")
        elif key:
            cites[key] = None
        elif text := reading.text("reference", reference.unstructured or _joined(reference)):
            texts[text] = None
        elif not reference.doi:
            reading.note("dropped", "reference", reference.key or "", "a reference with no DOI and no text")
    return tuple(cites), tuple(texts)


def printed_references(body: bytes, reading: Reading) -> Iterator[Reference]:
    """Yield what a work's record prints about each work that it cites by DOI."""
    for one in decode(body, schema.Work, reading).reference or ():
        if one.doi and (key := _cited("reference.DOI", one.doi, reading)):
            parts = (one.author, one.year, one.article_title or one.volume_title, one.unstructured)
            yield Reference(key, *(reading.text("reference", part) for part in parts))


def _cited(field: str, raw: str, reading: Reading) -> str | None:
    if _CLEAN_DOI.fullmatch(raw):
        return "doi:" + raw.lower()
    key = reading.key(field, raw, keys.cited_doi, "DOI")
    if key and key != keys.doi(raw):
        reading.note("repaired", field, raw, "typographic hyphens, spaces or a final full stop in a DOI")
    return key


def _joined(r: schema.Reference) -> str:
    issue = f"({r.issue})" if r.issue else ""
    return ", ".join(
        present(
            r.author,
            r.year,
            r.article_title,
            r.volume_title,
            r.journal_title,
            r.series_title,
            r.standard_designator,
            r.edition,
            (r.volume or "") + issue,
            r.first_page,
        )
    )


def relations(work: schema.Work, own: str, reading: Reading) -> Relations:
    """Read the notices and relations of the work whose key is `own`."""
    outgoing: set[tuple[str, str]] = set()
    asides = []
    retracted = is_notice = False
    dates = _retraction_dates(work, own, reading)
    for field, subject, property, target, by_notice in _statements(work, own, reading):
        retracts = property == "cito:retracts"
        retracted |= retracts and target == own
        if subject == target:
            reading.note("dropped", field, keys.value(own), "a link from the work to itself")
        elif subject == own:
            outgoing.add((property, target))
            is_notice |= by_notice
            if retracts:
                asides.append(
                    Work((target,), **reading.aside, retracted=True, retracted_on=dates.get(target))
                )
        else:
            asides.append(
                Work((subject,), **reading.aside, relations=((property, own),), not_output=by_notice)
            )
    return Relations(tuple(sorted(outgoing)), retracted, dates.get(own), is_notice, asides)


def _retraction_dates(work: schema.Work, own: str, reading: Reading) -> dict[str | None, str]:
    """Return the earliest date that this record gives for the retraction of each work."""
    dates: dict[str | None, str] = {}
    for field, updates in (("update-to", work.update_to), ("updated-by", work.updated_by)):
        for update in updates or ():
            parts = update.updated and update.updated.date_parts
            is_retraction = _UPDATES.get((update.type or "").lower()) == "cito:retracts"
            if is_retraction and parts and (date := reading.date(f"{field}.updated", parts[0])):
                target = own if field == "updated-by" else keys.cited_doi(update.doi or "")
                dates[target] = min(date, dates.get(target, date))
    return dates


def _statements(work: schema.Work, own: str, reading: Reading) -> Iterator[tuple[str, str, str, str, bool]]:
    """Yield each link in its stored direction.

    A link is its field, subject, property and target, and whether a notice makes it.
    """
    for field, updates in (("update-to", work.update_to), ("updated-by", work.updated_by)):
        for update in updates or ():
            kind = re.sub("[- ]", "_", (update.type or "").lower())
            property = _UPDATES.get(kind, "cito:updates")
            other = _cited(field, update.doi, reading) if update.doi else None
            if field == "update-to" and other:
                yield field, own, property, other, kind not in _NEW_TEXTS
            elif field == "updated-by":
                # A retraction stands even if its notice has no usable DOI.
                yield field, other or own, property, own, kind not in _NEW_TEXTS
    for name, targets in (work.relation or {}).items():
        for target in targets:
            if other := _related(f"relation.{name}", target, reading):
                if name in _BACKWARD:
                    yield "relation", other, _BACKWARD[name], own, False
                else:
                    yield "relation", own, _FORWARD.get(name, "dcterms:relation"), other, False


def _related(field: str, target: schema.Identifier, reading: Reading) -> str | None:
    raw, kind = target.id or "", (target.id_type or "doi").lower()
    if kind == "doi":
        return _cited(field, raw, reading)
    if kind == "arxiv" and not raw.startswith("http"):
        return _cited(field, keys.doi_of_arxiv(raw), reading)
    if kind in ("pmid", "issn", "isbn"):
        return reading.key(field, raw, getattr(keys, kind), kind.upper())
    url = reading.url(field, raw)
    return url and (keys.parse(url) or "url:" + url)
