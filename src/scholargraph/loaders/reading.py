"""The reading of one record: cleans its values, and collects what the loader finds."""

import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypedDict, TypeVar, cast

from scholargraph.cleaning import dates
from scholargraph.cleaning.languages import language_code
from scholargraph.cleaning.text import fold, plain
from scholargraph.cleaning.urls import web_iri
from scholargraph.model import claims, descriptions, keys
from scholargraph.model.claims import Claim
from scholargraph.model.descriptions import Description, Organization, Strings
from scholargraph.model.findings import Action, Finding, excerpt
from scholargraph.model.records import FULL, RecordId
from scholargraph.model.types import WORK_TYPES

_NO_NAME = frozenset(
    ("&na;", "&na; &na;", "none &na;", "n/a", "none", "unknown", "et al", "et al.", "-", ".")
)

_MOST_MENTIONS = 20_000
_mentions: dict[Hashable, tuple[object, set[Claim]]] = {}

T = TypeVar("T")


class Provenance(TypedDict):
    """The fields of a description that say where it comes from."""

    source: str
    level: int
    record: str
    stamp: str


class Loaded(NamedTuple):
    """All that one record contributes to the graph."""

    descriptions: list[Description]
    claims: set[Claim]
    findings: list[Finding]


class Reading:
    """Cleans the values of one record, and collects its claims and findings.

    A method that cleans a value takes the name of its field, for the finding that it records if it has to
    repair or drop the value.
    """

    def __init__(self, record: RecordId, stamp: str) -> None:
        self.record = record
        self.source = record.source
        self.is_full = record.form == FULL
        level = descriptions.OWN if self.is_full else descriptions.PARTIAL
        self.own = Provenance(source=record.source, level=level, record=record.name, stamp=stamp)
        """The provenance of the description of the record's own subject."""
        self.aside = Provenance(source=record.source, level=descriptions.ASIDE, record=record.name, stamp="")
        self.own_grade = claims.OWN if self.is_full else claims.STATED
        self.claims: set[Claim] = set()
        self.findings: list[Finding] = []

    def remembered(self, key: Hashable, describe: Callable[["Reading"], T]) -> T:
        """Describe a mention, or reuse the description of an earlier one with this key.

        The same few institutions and subjects are mentioned over and over. The key must hold all
        that `describe` looks at. One that leaves a finding is not reused, since that names its record.
        """
        if (known := _mentions.get(key)) is None:
            alone = Reading(self.record, self.own["stamp"])
            known = describe(alone), alone.claims
            self.findings += alone.findings
            if len(_mentions) >= _MOST_MENTIONS:
                _mentions.clear()
            if not alone.findings:
                _mentions[key] = known
        if known[1]:
            self.claims |= known[1]
        return cast("T", known[0])

    def note(self, action: Action, field: str, value: object, reason: str) -> None:
        """Record a finding about one of the record's values."""
        self.findings.append(Finding(action, field, excerpt(value), reason, self.record.name))

    def alias(self, weak: str | None, strong: str | None, grade: int = claims.STATED) -> None:
        """Claim that two keys name one thing, if both are given and they differ."""
        if weak and strong and weak != strong:
            self.claims.add(Claim(weak, strong, grade))

    def mark(self, key: str, grade: int, label: str = "") -> None:
        """Record a claim about a single key, such as that it is an ISSN-L."""
        self.claims.add(Claim(key, key, grade, label))

    def together(self, listed: Sequence[str]) -> None:
        """Claim that these keys were listed together, as a journal's ISSNs are."""
        for key in listed[1:]:
            self.alias(key, listed[0], claims.TOGETHER)

    def published_by(self, ids: Strings, publisher: Organization | None) -> None:
        """Claim that a venue's ISSN, if it has one, belongs to a Crossref member or an OpenAlex publisher."""
        key = publisher.keys[0] if publisher else ""
        if publisher and ids and ids[0].startswith("issn:") and key.startswith(("member:", "openalex:P")):
            self.mark(ids[0], claims.PUBLISHER, f"{key} {publisher.name or ''}")

    def listed_under(self, key: str, ror: str | None, name: str | None) -> Strings:
        """Claim that a funder or publisher is listed under a ROR id, and return that id in a tuple.

        The id may be its own or its parent's.
        """
        if not ror:
            return ()
        self.claims.add(Claim(key, ror, claims.LISTED, fold(name or "")))
        return (ror,)

    def unidentified(self, role: str, name: str | None) -> Organization | None:
        """Describe a funder or publisher that is known by name alone."""
        if not name:
            return None
        return Organization((keys.named(role, name),), self.source, name=name, is_funder=role == "funder")

    def text(self, field: str, raw: str | None) -> str | None:
        """Return a value as plain text, or None if that is empty."""
        if not raw:
            return None
        text, repair = plain(raw)
        if repair:
            self.note("repaired", field, raw, repair)
        elif "\ufffd" in text:
            self.note("noted", field, raw, "the source has lost a character (U+FFFD)")
        return text or None

    def name(self, field: str, raw: str | None) -> str | None:
        """Return a person's name, or part of one, unless it only says that there is none."""
        text = self.text(field, raw)
        if text and text.lower() in _NO_NAME:
            self.note("dropped", field, raw, "says that there is no name")
            return None
        return text

    def texts(self, field: str, raws: Iterable[str | None] | None) -> Strings:
        """Return the distinct values as plain text, in their order, without the empty ones."""
        if not raws:
            return ()
        return tuple({text: None for raw in raws if (text := self.text(field, raw))})

    def key(self, field: str, raw: str | None, parse: Callable[[str], str | None], what: str) -> str | None:
        """Parse an identifier, dropping an invalid one or a placeholder. `what` names its kind."""
        if not raw:
            return None
        key = parse(raw)
        if key is None:
            self.note("dropped", field, raw, f"not a valid {what}")
        elif key in keys.PLACEHOLDERS:
            self.note("dropped", field, raw, "a placeholder that identifies nothing")
            return None
        return key

    def keys(
        self, field: str, raws: Iterable[str] | None, parse: Callable[[str], str | None], what: str
    ) -> Strings:
        """Parse several identifiers as `key` does, and return the distinct keys, sorted."""
        if not raws:
            return ()
        return tuple(sorted({key for raw in raws if (key := self.key(field, raw, parse, what))}))

    def url(self, field: str, raw: str | None) -> str | None:
        if not raw:
            return None
        iri = web_iri(raw)
        if iri is None:
            self.note("dropped", field, raw, "not a web address")
        elif iri != raw:
            self.note("repaired", field, raw, "characters that an IRI cannot hold were escaped")
        return iri

    def date(self, field: str, parts: Sequence[int | None]) -> str | None:
        """Return the ISO form of a year, month and day, as far as they are valid."""
        date = dates.from_parts(parts)
        if date is None:
            reason = (
                "not a date" if any(part is not None for part in parts) else "the source gives an empty date"
            )
            self.note("dropped", field, json.dumps(list(parts)), reason)
        elif date.count("-") + 1 < len(parts) - parts.count(None):
            self.note("repaired", field, list(parts), "no such day or month; the part that is valid was kept")
        return date

    def written_date(self, field: str, raw: str | None) -> str | None:
        """Return the ISO form of a date that is given as text."""
        if not raw:
            return None
        if parts := dates.parts_of(raw):
            return self.date(field, parts)
        self.note("dropped", field, raw, "not a date, or one whose day and month cannot be told apart")
        return None

    def work_type(self, raw: str | None) -> str | None:
        """Return a key of `WORK_TYPES`, which is "other" for a type that is not among them."""
        if raw and raw not in WORK_TYPES:
            self.note("noted", "type", raw, 'an unknown type, classed as "other"')
            return "other"
        return raw or None

    def language(self, raw: str | None) -> str | None:
        return self.key("language", raw, language_code, "ISO 639-1 language code")

    def country(self, field: str, raw: str | None) -> str | None:
        return self.key(field, raw, _country_code, "two-letter country code")


def present(*values: str | None) -> Strings:
    """Return the values that are neither None nor empty."""
    return tuple([value for value in values if value])


def _country_code(raw: str) -> str | None:
    return raw.upper() if len(raw) == 2 and raw.isascii() and raw.isalpha() else None
