"""What a harvest asks for, checked and in one spelling, so that the same command finds the same harvest."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct, json, structs

from scholargraph.errors import UsageError
from scholargraph.harvest import filters
from scholargraph.keywords import Several
from scholargraph.model import keys

SERVICES = ("openalex", "crossref")
RELATED = {
    "institutions": "I",
    "funders": "F",
    "authors": "A",
    "sources": "S",
    "concepts": "C",
    "topics": "T",
}
DEFAULT_CAP = 1000

Strings = tuple[str, ...]


class Selection(Struct, frozen=True):
    """Different criteria must all hold; one criterion's values are alternatives. DOIs come in addition."""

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
    services: Strings = SERVICES
    expand: Strings = ()
    depth: int = 1
    cap: int = DEFAULT_CAP
    related: Strings = ()
    ror_dump: bool = False

    def as_json(self) -> str:
        """Without the defaults, so that a criterion added later does not make this another harvest."""
        usual = structs.asdict(Selection())
        return json.encode(
            {name: value for name, value in structs.asdict(self).items() if value != usual[name]}
        ).decode()

    @property
    def has_criteria(self) -> bool:
        return any((self.orcids, self.rors, self.issns, self.funders, self.topics, self.search, self.filter))

    @property
    def filter_service(self) -> str | None:
        """Whose syntax the raw filter is in."""
        if not self.filter:
            return None
        return self.services[0] if len(self.services) == 1 else filters.service_of(self.filter)

    @property
    def label(self) -> str:
        parts = [f"{len(self.dois):,} DOI{'s' * (len(self.dois) > 1)}"] if self.dois else []
        for name in ("orcids", "rors", "issns", "funders", "topics"):
            parts += [f"{name[:-1]} {keys.value(key)}" for key in getattr(self, name)]
        for name in ("search", "filter", "from_year", "to_year", "limit"):
            parts += [f"{name.replace('_', ' ')} {value!r}" for value in (getattr(self, name),) if value]
        parts += [f"source {self.services[0]}"] * (len(self.services) == 1)
        parts += [f"with {way}" for way in self.expand] + ["the ROR registry"] * self.ror_dump
        return ", ".join(parts)


def select(
    *,
    doi: Several = (),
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
) -> Selection:
    if year and (from_year or to_year):
        raise UsageError("Give --year, or --from-year and --to-year, but not both.")
    (source,) = _choices("source", source, ("both", *SERVICES))
    kinds = _choices("related", related, (*RELATED, "all"))
    selection = Selection(
        tuple(sorted(_keys(doi, _doi, "a DOI", sort=False)[:limit])),
        _keys(orcid, keys.orcid, "an ORCID iD; its last character may be mistyped"),
        _keys(ror, keys.ror, "a ROR id, such as 05htk5m33"),
        _keys(issn, keys.issn, "an ISSN; its last character may be mistyped"),
        _keys(funder, _funder, "a Funder ID, a ROR id or an OpenAlex funder id"),
        _keys(
            topic,
            _topic,
            "the OpenAlex id of a topic, subfield, field, domain or concept. For words, use --search",
        ),
        " ".join((search or "").split()),
        (filter or "").strip().removeprefix("filter="),
        year or from_year,
        year or to_year,
        limit,
        SERVICES if source == "both" else (source,),
        _choices("expand", expand, ("references", "citations")),
        depth,
        cap,
        (("funders",) if source == "crossref" else tuple(sorted(RELATED))) if "all" in kinds else kinds,
        ror_dump,
    )
    _check(selection)
    return selection


def _check(s: Selection) -> None:
    if fault := next(_faults(s), None):
        raise UsageError(fault)


def _faults(s: Selection) -> Iterator[str]:
    years = [year for year in (s.from_year, s.to_year) if year is not None]
    if not (s.dois or s.has_criteria or s.ror_dump):
        yield "Say what to harvest, with --doi, --from-file, --orcid, --ror or another option from --help."
    if years and not s.has_criteria:
        yield "Years narrow a selection such as --ror. They do not apply to DOIs."
    if years != sorted(years) or not all(1000 <= year <= 9999 for year in years):
        yield "A year has four digits, and the first must not be after the last."
    if any(number is not None and number < 1 for number in (s.limit, s.depth, s.cap)):
        yield "--limit, --depth and --cap must be at least 1."
    if s.topics and s.filter_service == "crossref":
        yield "Crossref cannot select by topic, so this --filter must be in OpenAlex's syntax."
    yield from filter_faults(s)
    if len({topic_kind(key) for key in s.topics}) > 1:
        yield "Give topics of one kind: all topics, all subfields, and so on."
    if re.search("(?i)api[-_]?key", s.filter):
        yield "A filter is stored, so it must not hold a key. Put the key in $OPENALEX_API_KEY."
    if "openalex" in s.services:
        if max(map(len, (s.orcids, s.rors, s.issns, s.funders, s.topics))) > 100:
            yield "OpenAlex takes up to 100 values of one kind. Split the harvest."
    elif s.topics or "citations" in s.expand or set(s.related) - {"funders"}:
        yield "Only OpenAlex has topics, citing works and most related records. Leave out --source."
    elif any(key.startswith("openalex:") for key in s.funders):
        yield "Crossref does not know OpenAlex's funder ids. Give a Funder ID or a ROR id."


def filter_faults(s: Selection) -> Iterator[str]:
    """The ways in which Crossref would take a filter to mean something else, without a word."""
    if s.filter_service != "crossref":
        return
    options = {
        "from-pub-date": s.from_year and "--from-year or --year",
        "until-pub-date": s.to_year and "--to-year or --year",
        "orcid": s.orcids and "--orcid",
        "issn": s.issns and "--issn",
        "funder": s.funders and "--funder",
        "ror-id": (s.rors and "--ror") or (any(key.startswith("ror:") for key in s.funders) and "--funder"),
    }
    for name, value in filters.terms(s.filter):
        if option := options.get(name):
            yield (
                f"{option} and the filter's {name} would select the works that fit either, because Crossref "
                "takes a repeated name for alternatives. Give only one of the two."
            )
        if "|" in value:
            yield f"Crossref finds nothing for {name}:{value}. For alternatives, repeat the name."
        if "_" in name and len(s.services) > 1:
            yield f"This --filter has OpenAlex's {name} among Crossref's terms. Write it in one syntax."


def topic_kind(key: str) -> str:
    """T, C, subfields, fields or domains."""
    return keys.value(key).rstrip("0123456789/")


def several(given: Several) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _keys(given: Several, parse: Callable[[str], str | None], what: str, *, sort: bool = True) -> Strings:
    found: dict[str, None] = {}
    for raw in several(given):
        if not (key := parse(raw)):
            raise UsageError(f"{raw!r} is not {what}.")
        found[key] = None
    return tuple(sorted(found) if sort else found)


def _choices(name: str, given: Several, allowed: Strings) -> Strings:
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
    key = (
        keys.ror(raw) if raw.strip()[:1] == "0" or "ror" in raw else keys.funder_id(raw) or keys.openalex(raw)
    )
    return key if key and key.startswith((keys.FUNDER_ID, "ror:", "openalex:F")) else None


def _topic(raw: str) -> str | None:
    key = keys.openalex(raw)
    return key if key and topic_kind(key) in ("T", "C", "subfields", "fields", "domains") else None
