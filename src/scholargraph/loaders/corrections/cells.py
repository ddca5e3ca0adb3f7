"""What the cells of a correction mean: its identifiers, its field and that field's value."""

import re
from collections.abc import Callable
from typing import NamedTuple, Protocol

from scholargraph.cleaning import dates
from scholargraph.cleaning.languages import language_code
from scholargraph.cleaning.text import plain
from scholargraph.cleaning.urls import is_iri, web_iri
from scholargraph.errors import InputError
from scholargraph.model import keys
from scholargraph.model.types import OPEN_ROUTES, WORK_TYPES

Value = str | int | float | bool | None


class Known(Protocol):
    """What a store knows of identifiers."""

    def key_of(self, identifier: str, /) -> str | None: ...

    def work_of_author(self, author: str, /) -> str | None: ...


class _Field(NamedTuple):
    parse: Callable[[str], Value]
    expected: str


def _date(raw: str) -> str | None:
    parts = dates.parts_of(raw)
    date = dates.from_parts(parts)
    return date if date and date.count("-") + 1 == len(parts) else None


_ROUTES = (*OPEN_ROUTES, "closed")
_TEXT = _Field(lambda raw: plain(raw)[0], "text")
_DATE = _Field(_date, "a date written as 2021, 2021-03 or 2021-03-04")
_URL = _Field(web_iri, "an http or https address")
_COUNT = _Field(lambda raw: int(raw) if re.fullmatch("[0-9]{1,15}", raw) else None, "a whole number")
_FIELDS = {
    **dict.fromkeys(("title", "abstract", "volume", "issue", "first_page", "last_page", "number"), _TEXT),
    **dict.fromkeys(("name", "given", "family", "city"), _TEXT),
    **dict.fromkeys(("issued", "print_date", "online_date", "received_date", "accepted_date"), _DATE),
    **dict.fromkeys(("oa_url", "homepage"), _URL),
    **dict.fromkeys(("cited_by", "apc_list", "apc_paid"), _COUNT),
    "type": _Field(
        lambda raw: raw.lower() if raw.lower() in WORK_TYPES else None, "a type such as journal-article"
    ),
    "language": _Field(language_code, "a two-letter language code"),
    "country": _Field(
        lambda raw: raw.upper() if re.fullmatch("[A-Za-z]{2}", raw) else None, "a two-letter code"
    ),
    "oa_status": _Field(lambda raw: raw.lower() if raw.lower() in _ROUTES else None, ", ".join(_ROUTES)),
    "retracted": _Field(
        lambda raw: {"true": True, "yes": True, "false": False, "no": False}.get(raw.lower()), "yes or no"
    ),
}
_SYNONYMS = {"year": "issued", "date": "issued", "label": "name"}
_LINKS = {"venue": "venue", "publisher": "organisation"}
_KINDS = {
    **{scheme: {"work"} for scheme in ("scopus", "wos", "entry")},
    "scopus-author": {"person"},
    "orcid": {"person"},
    "openalex:A": {"person"},
    "person": {"person"},
    "url": {"person"},
    "pmid": {"work"},
    "openalex:W": {"work", "grant"},
    "award": {"grant"},
    "openalex:G": {"grant"},
    "isbn": {"venue", "work"},
    **{name: {"venue"} for name in ("issn", "title", "openalex:S")},
    **{name: {"organisation"} for name in ("ror", "member", "funder", "publisher")},
    **{f"openalex:{letter}": {"organisation"} for letter in "IFP"},
    "doi": {"work", "grant", "venue"},
}
# An address of one of these that is no identifier has been mistyped, and must not pass for the user's own.
_REGISTRY = re.compile(
    r"(?i)(?:https?://)?(?:[\w.]+\.)?(?:orcid|doi|openalex|ror)\b.*|.*/id/(?:person|author)/[0-9a-f]{8}.*"
)
_ANY_IRI = re.compile(r"(?:[a-zA-Z][a-zA-Z0-9+.-]*://|urn:|tag:|mailto:)\S+")
_EDITED = re.compile("funder|(?:author_([1-9][0-9]{0,5})_)?institution")


def attribute(field: str) -> str:
    name = re.sub(r"[\s.-]+", "_", field.lower())
    return _SYNONYMS.get(name, name)


def edited_link(field: str) -> tuple[str, int]:
    """Read the field of `add` or `remove`: "institution" or "funder", and an author's position or 0."""
    found = _EDITED.fullmatch(attribute(field))
    if not found:
        raise InputError(
            f"{field!r} cannot be added or removed. Use institution, author.N.institution or funder"
        )
    return found[0].rpartition("_")[2], int(found[1] or 0)


def field_value(written: str, value: str, known: Known) -> Value:
    field = attribute(written)
    is_author = re.fullmatch("author_[1-9][0-9]{0,5}", field)
    if _EDITED.fullmatch(field):
        raise InputError(f"a work can have many of {written!r}. Use the action add or remove")
    if not is_author and field not in _LINKS and field not in _FIELDS:
        settable = ", ".join(sorted([*_FIELDS, *_SYNONYMS, *_LINKS, "author.N"]))
        raise InputError(f"{written!r} is not a field that can be set. Use one of {settable}")
    if not value:
        return None
    if field not in _FIELDS:
        return key_in(value, known, _LINKS.get(field, "person"))
    parsed = _FIELDS[field].parse(value)
    if parsed is None:
        raise InputError(f"{value!r} is not a value for {written}. Give {_FIELDS[field].expected}")
    return parsed


def key_in(raw: str, known: Known, kind: str | None = None) -> str:
    """Read an identifier, of a thing of this kind if one is given. A person's may be any IRI."""
    key = known.key_of(raw) or (_own_iri(raw) if kind == "person" else None)
    if key is None or key in keys.PLACEHOLDERS:
        raise InputError(
            f"{raw!r} is not an identifier. Give a DOI, ORCID iD, ROR id, OpenAlex id, ISSN or IRI"
        )
    if kind and kind not in _kinds(key):
        raise InputError(f"{raw!r} identifies no {kind}")
    return key


def pair_in(subject: str, value: str, known: Known) -> tuple[str, str]:
    """Read the identifiers of two things of one kind."""
    is_of_people = any(_kinds(key) == {"person"} for raw in (subject, value) if (key := known.key_of(raw)))
    first, second = (
        key_in(raw, known, "person" if is_of_people and not known.key_of(raw) else None)
        for raw in (subject, value)
    )
    if first == second and keys.scheme(first) == "person" and subject != value:
        raise InputError(
            "that person's IRI is made from this very authorship. Give another of their owl:sameAs"
        )
    if first == second:
        raise InputError("the subject and the value are one identifier. Name two")
    if not _kinds(first) & _kinds(second):
        raise InputError(
            f"{subject!r} and {value!r} are not two works, people, organisations, venues or grants"
        )
    return first, second


def _own_iri(raw: str) -> str | None:
    iri = raw.removeprefix("<").removesuffix(">")
    return "url:" + iri if _ANY_IRI.fullmatch(iri) and is_iri(iri) and not _REGISTRY.fullmatch(iri) else None


def _kinds(key: str) -> set[str]:
    if key.startswith(keys.FUNDER_ID):
        return {"organisation"}
    return _KINDS.get(keys.scheme(key)) or _KINDS.get(key[: len("openalex:W")], set())
