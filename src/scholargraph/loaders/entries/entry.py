"""What the formats of bibliographies have in common. Each format's reader fills these in, as written."""

from dataclasses import dataclass, field


@dataclass
class Name:
    """An author or an editor. A name that cannot be split is all in `family`."""

    family: str
    given: str = ""
    suffix: str = ""
    is_group: bool = False
    orcid: str | None = None
    scopus_id: str | None = None
    addresses: list[str] = field(default_factory=list)
    rors: list[str] = field(default_factory=list)
    is_corresponding: bool = False

    def __str__(self) -> str:
        return " ".join(filter(None, (self.given, self.family, self.suffix)))


@dataclass
class Cited:
    """One reference, by whatever it gives."""

    text: str | None = None
    dois: list[str] = field(default_factory=list)
    pmid: str | None = None


@dataclass
class Entry:
    """One entry's values, not yet cleaned."""

    type: str | None = None
    """A key of `WORK_TYPES`."""
    source_types: list[str] = field(default_factory=list)
    title: str | None = None
    other_titles: list[str] = field(default_factory=list)
    abstract: str | None = None
    year: str | None = None
    date: str | None = None
    """The date as text, with or without the year."""
    language: str | None = None
    authors: list[Name] = field(default_factory=list)
    editors: list[Name] = field(default_factory=list)
    unowned_orcids: list[str] = field(default_factory=list)
    """The ORCID iDs, each with its name, that fit no author or several."""
    addresses: list[str] = field(default_factory=list)
    """Those of which it does not say whose they are."""
    container: str | None = None
    short_container: str | None = None
    series: str | None = None
    standard_numbers: list[str] = field(default_factory=list)
    """Texts that hold ISSNs or ISBNs. Most formats have one field for both."""
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None
    """The first page, or the range."""
    last_page: str | None = None
    number: str | None = None
    publisher: str | None = None
    conference: str | None = None
    doi: str | None = None
    pmid: str | None = None
    database: str | None = None
    """The source whose export it is, where its format shows that."""
    accession: str | None = None
    """Its number in the database that it comes from."""
    links: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    author_keywords: list[str] = field(default_factory=list)
    index_keywords: list[str] = field(default_factory=list)
    funding: list[tuple[str, list[str]]] = field(default_factory=list)
    """Each funder's name, with the numbers of its awards."""
    references: list[Cited] = field(default_factory=list)
    reference_count: str | None = None
    cited_by: str | None = None
    open_access: str | None = None
    """Its routes to open access in words, such as "Green Published, gold"."""
    is_retracted: bool = False
    authors_cut: bool = False
    exported: str | None = None
    """When the database wrote it, which tells two exports of it apart."""
