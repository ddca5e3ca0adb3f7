"""What a harvest asks for, checked and in one spelling, so that the same command finds the same harvest."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct, json, structs

from scholargraph.errors import UsageError
from scholargraph.harvest import filters
from scholargraph.keywords import Several
from scholargraph.model import keys

DEFAULT_SERVICES = ("openalex", "crossref")
REGISTRARS = ("crossref", "datacite")
_SOURCES = {"both": DEFAULT_SERVICES, "all": (*DEFAULT_SERVICES, "datacite")}
RELATED = {
    "institutions": "I",
    "funders": "F",
    "authors": "A",
    "sources": "S",
    "concepts": "C",
    "topics": "T",
}
"""The kinds of related record, each with the letter that begins its OpenAlex ids."""
TOPIC_FILTERS = {
    "T": "topics.id",
    "C": "concepts.id",
    "subfields": "topics.subfield.id",
    "fields": "topics.field.id",
    "domains": "topics.domain.id",
}
"""OpenAlex's filter for each kind of subject that works can be selected by."""
DEFAULT_CAP = 1000
_MOST_VALUES = 100  # of one name, in a filter of OpenAlex's

Strings = tuple[str, ...]


class Selection(Struct, frozen=True):
    """The works that a harvest asks for, and how far to expand from them.

    Different criteria must all hold; one criterion's values are alternatives. DOIs come in addition.
    """

    dois: Strings = ()
    orcids: Strings = ()
    rors: Strings = ()
    issns: Strings = ()
    funders: Strings = ()
    topics: Strings = ()
    search: str = ""
    filter: str = ""
    from_year: int | None = None
    to_year: int | None = None
    limit: int | None = None
    services: Strings = DEFAULT_SERVICES
    expand: Strings = ()
    depth: int = 1
    cap: int = DEFAULT_CAP
    related: Strings = ()
    ror_dump: bool = False
    resolve_references: bool = True
    pmids: Strings = ()

    def as_json(self) -> str:
        """Write the JSON text that identifies this harvest in the archive.

        Defaults are left out, so that a criterion added later does not make this another harvest.
        """
        defaults = structs.asdict(Selection())
        given = {name: value for name, value in structs.asdict(self).items() if value != defaults[name]}
        return json.encode(given).decode()

    @classmethod
    def from_json(cls, text: str) -> "Selection":
        """Read the text that `as_json` wrote."""
        return json.decode(text, type=cls)

    @property
    def has_criteria(self) -> bool:
        """Whether it selects works by anything other than their DOIs."""
        return any((self.orcids, self.rors, self.issns, self.funders, self.topics, self.search, self.filter))

    @property
    def is_beyond_datacite(self) -> bool:
        """Whether it has a criterion that DataCite cannot apply."""
        return any((self.issns, self.topics, self.search, self.filter))

    @property
    def filter_service(self) -> str | None:
        """The service whose syntax the raw filter is in, or None if there is no filter."""
        if not self.filter:
            return None
        return self.services[0] if len(self.services) == 1 else filters.service_of(self.filter)

    @property
    def label(self) -> str:
        """The selection in words, for reports."""
        parts = []
        for ids, singular, plural in ((self.dois, "DOI", "DOIs"), (self.pmids, "PubMed id", "PubMed ids")):
            if ids:
                parts.append(f"{len(ids):,} {singular if len(ids) == 1 else plural}")
        for name in ("orcids", "rors", "issns", "funders", "topics"):
            parts += [f"{name.removesuffix('s')} {keys.value(key)}" for key in getattr(self, name)]
        for name in ("search", "filter", "from_year", "to_year", "limit"):
            if value := getattr(self, name):
                parts.append(f"{name.replace('_', ' ')} {value!r}")
        if len(self.services) == 1:
            parts.append(f"source {self.services[0]}")
        elif self.services != DEFAULT_SERVICES:
            parts.append("source all")
        parts += [f"with {way}" for way in self.expand]
        if self.ror_dump:
            parts.append("the ROR registry")
        if not self.resolve_references:
            parts.append("references unresolved")
        return ", ".join(parts)


def select(
    *,
    doi: Several = (),
    pmid: Several = (),
    orcid: Several = (),
    ror: Several = (),
    issn: Several = (),
    funder: Several = (),
    topic: Several = (),
    search: str | None = None,
    filter: str | None = None,
    year: int | None = None,
    from_year: int | None = None,
    to_year: int | None = None,
    limit: int | None = None,
    source: str = "both",
    expand: Several = (),
    depth: int = 1,
    cap: int = DEFAULT_CAP,
    related: Several = (),
    ror_dump: bool = False,
    resolve_references: bool = True,
) -> Selection:
    """Make a selection from a harvest's options. Raises UsageError if they are wrong or do not agree."""
    if year and (from_year or to_year):
        raise UsageError("Give --year, or --from-year and --to-year, but not both.")
    (source,) = _choices("source", source, (*_SOURCES, "openalex", *REGISTRARS))
    kinds = _choices("related", related, (*RELATED, "all"))
    if "all" in kinds:
        kinds = ("funders",) if source == "crossref" else tuple(sorted(RELATED))
    # A limit keeps the first identifiers in the order in which they were given.
    dois = _keys(doi, _doi, "a DOI", sort=False)
    pmids = _keys(pmid, keys.pmid, "a PubMed id", sort=False)
    if limit is not None:
        dois = dois[:limit]
        pmids = pmids[: limit - len(dois)]
    selection = Selection(
        dois=tuple(sorted(dois)),
        pmids=tuple(sorted(pmids)),
        orcids=_keys(orcid, keys.orcid, "an ORCID iD; its last character may be mistyped"),
        rors=_keys(ror, keys.ror, "a ROR id, such as 05htk5m33"),
        issns=_keys(issn, keys.issn, "an ISSN; its last character may be mistyped"),
        funders=_keys(funder, _funder, "a Funder ID, a ROR id or an OpenAlex funder id"),
        topics=_keys(
            topic,
            _topic,
            "the OpenAlex id of a topic, subfield, field, domain or concept. For words, use --search",
        ),
        search=" ".join((search or "").split()),
        filter=(filter or "").strip().removeprefix("filter="),
        from_year=year or from_year,
        to_year=year or to_year,
        limit=limit,
        services=_SOURCES.get(source, (source,)),
        expand=_choices("expand", expand, ("references", "citations")),
        depth=depth,
        cap=cap,
        related=kinds,
        ror_dump=ror_dump,
        # Without OpenAlex the option makes no difference, so it must not make another harvest.
        resolve_references=resolve_references or source in REGISTRARS,
    )
    if fault := next(_faults(selection), None):
        raise UsageError(fault)
    return selection


def _faults(selection: Selection) -> Iterator[str]:
    """Yield a message for each thing that is wrong with a selection."""
    years = [year for year in (selection.from_year, selection.to_year) if year is not None]
    if not (selection.dois or selection.pmids or selection.has_criteria or selection.ror_dump):
        yield "Say what to harvest, with --doi, --from-file, --orcid, --ror or another option from --help."
    if years and not selection.has_criteria:
        yield "Years narrow a selection such as --ror. They do not apply to DOIs."
    if years != sorted(years) or not all(1000 <= year <= 9999 for year in years):
        yield "A year has four digits, and the first must not be after the last."
    if any(number is not None and number < 1 for number in (selection.limit, selection.depth, selection.cap)):
        yield "--limit, --depth and --cap must be at least 1."
    if selection.topics and selection.filter_service == "crossref":
        yield "Crossref cannot select by topic, so this --filter must be in OpenAlex's syntax."
    yield from filter_faults(selection)
    if len({topic_kind(key) for key in selection.topics}) > 1:
        yield "Give topics of one kind: all topics, all subfields, and so on."
    if re.search("(?i)api[-_]?key", selection.filter):
        yield "A filter is stored, so it must not hold a key. Put the key in $OPENALEX_API_KEY."
    if "openalex" in selection.services:
        criteria = (selection.orcids, selection.rors, selection.issns, selection.funders, selection.topics)
        if any(len(values) > _MOST_VALUES for values in criteria):
            yield f"OpenAlex takes up to {_MOST_VALUES} values of one kind. Split the harvest."
    elif selection.services == ("datacite",) and (selection.is_beyond_datacite or selection.related):
        yield "DataCite selects only by DOI, ORCID iD, ROR id, funder and year. Use --source all."
    elif selection.topics or "citations" in selection.expand or set(selection.related) - {"funders"}:
        yield "Only OpenAlex has topics, citing works and most related records. Leave out --source."
    elif any(key.startswith("openalex:") for key in selection.funders):
        yield "Only OpenAlex knows its own funder ids. Give a Funder ID or a ROR id."


def filter_faults(selection: Selection) -> Iterator[str]:
    """Yield a message for each way in which Crossref would silently misread the raw filter."""
    if selection.filter_service != "crossref":
        return
    options = _options_by_crossref_term(selection)
    for name, value in filters.terms(selection.filter):
        if option := options.get(name):
            yield (
                f"{option} and the filter's {name} would select the works that fit either, because Crossref "
                "takes a repeated name for alternatives. Give only one of the two."
            )
        if "|" in value:
            yield f"Crossref finds nothing for {name}:{value}. For alternatives, repeat the name."
        if "_" in name and len(selection.services) > 1:
            yield f"This --filter has OpenAlex's {name} among Crossref's terms. Write it in one syntax."


def _options_by_crossref_term(selection: Selection) -> dict[str, str]:
    """Map each Crossref filter term that the selection's other options become to that option's name."""
    options = {}
    if selection.from_year:
        options["from-pub-date"] = "--from-year or --year"
    if selection.to_year:
        options["until-pub-date"] = "--to-year or --year"
    if selection.orcids:
        options["orcid"] = "--orcid"
    if selection.issns:
        options["issn"] = "--issn"
    if selection.funders:
        options["funder"] = "--funder"
    if selection.rors:
        options["ror-id"] = "--ror"
    elif any(key.startswith("ror:") for key in selection.funders):
        options["ror-id"] = "--funder"
    return options


def topic_kind(key: str) -> str:
    """Return the kind of an OpenAlex topic key, which is one of `TOPIC_FILTERS`."""
    return keys.value(key).rstrip("0123456789/")


def several(given: Several) -> list[str]:
    """Return an option's values as a list, whether it was given one string or many."""
    return [given] if isinstance(given, str) else list(given)


def _keys(given: Several, parse: Callable[[str], str | None], what: str, *, sort: bool = True) -> Strings:
    """Parse an option's values into distinct keys. `what` says in an error what each should have been."""
    found: dict[str, None] = {}
    for raw in several(given):
        if not (key := parse(raw)):
            raise UsageError(f"{raw!r} is not {what}.")
        found[key] = None
    return tuple(sorted(found) if sort else found)


def _choices(name: str, given: Several, allowed: Strings) -> Strings:
    """Check an option's values, which may be separated by commas, and return them sorted."""
    chosen = {part.strip().lower() for raw in several(given) for part in raw.split(",")}
    if unknown := chosen - set(allowed):
        raise UsageError(f"{min(unknown)!r} is not a choice for --{name}. Choose among {', '.join(allowed)}.")
    if name == "source" and len(chosen) != 1:
        raise UsageError(f"--source is one of {', '.join(allowed)}.")
    return tuple(sorted(chosen))


def _doi(raw: str) -> str | None:
    key = keys.parse(raw)
    return key if key and key.startswith("doi:") else None


def _funder(raw: str) -> str | None:
    if raw.strip().startswith("0") or "ror" in raw:
        key = keys.ror(raw)
    else:
        key = keys.funder_id(raw) or keys.openalex(raw)
    return key if key and key.startswith((keys.FUNDER_ID, "ror:", "openalex:F")) else None


def _topic(raw: str) -> str | None:
    key = keys.openalex(raw)
    return key if key and topic_kind(key) in TOPIC_FILTERS else None
