"""A record in MEDLINE's text as an article.

The libraries that read it gather the values by tag, and so lose whose address is whose.
"""

import re

from scholargraph.loaders.entries.entry import Entry, Name
from scholargraph.loaders.entries.names import read_name
from scholargraph.loaders.pubmed.articles import Article, printed_citation

TAG = re.compile(r"^(?=[A-Z ]{4}-)([A-Z]{2,4}) *- ?(.*)", re.MULTILINE)
_LINKS = {
    "ROF": "RetractionOf",
    "RIN": "RetractionIn",
    "EFR": "ErratumFor",
    "EIN": "ErratumIn",
    "PROF": "PartialRetractionOf",
    "PRIN": "PartialRetractionIn",
    "ECF": "ExpressionOfConcernFor",
    "ECI": "ExpressionOfConcernIn",
    "UOF": "UpdateOf",
    "UIN": "UpdateIn",
    "CON": "CommentOn",
    "CIN": "CommentIn",
}


def read_article(text: str) -> Article:
    fields = [(tag, value.strip()) for tag, value in TAG.findall(re.sub(r" *\n(?![A-Z ]{4}-) *", " ", text))]

    def every(*tags: str) -> list[str]:
        return [value for wanted in tags for tag, value in fields if tag == wanted and value]

    def one(*tags: str) -> str | None:
        return next(iter(every(*tags)), None)

    def marked(tags: tuple[str, ...], mark: str) -> str | None:
        return next(
            (value.removesuffix(mark).strip() for value in every(*tags) if value.endswith(mark)), None
        )

    book = one("BTI")
    entry = Entry(
        type="journal-article" if not book else "book-chapter" if one("TI") else "book",
        source_types=every("PT"),
        title=one("TI", "BTI"),
        other_titles=every("TT"),
        abstract=one("AB"),
        date=one("DP"),
        language=one("LA") if one("LA") != "und" else None,
        container=one("JT") or (book if one("TI") else None),
        short_container=one("TA"),
        series=one("CTI"),
        standard_numbers=every("IS", "ISBN"),
        volume=one("VI"),
        issue=one("IP"),
        pages=one("PG"),
        publisher=one("PB"),
        doi=marked(("AID", "LID"), "[doi]"),
        author_keywords=[word.lstrip("*") for word in every("OT")],
        funding=list(map(_grant, every("GR"))),
    )
    _add_names(entry, fields)
    links = [
        (_LINKS[tag], printed_citation(value, next(iter(re.findall(r"PMID: ?([0-9]+)", value)), None)))
        for tag, value in fields
        if tag in _LINKS
    ]
    dates = {name: marked(("PHST",), f"[{name}]") for name in ("received", "accepted")} | {
        "online": one("DEP")
    }
    headings = [heading.partition("/")[0].lstrip("*") for heading in every("MH")]
    return Article(entry, [], [(None, one) for one in headings], links, {k: v for k, v in dates.items() if v})


def _add_names(entry: Entry, fields: list[tuple[str, str]]) -> None:
    """Read the authors and editors in order. FAU and the AU after it are one name, long and short."""
    last: Name | None = None
    previous = ""
    for tag, value in fields:
        if tag in ("FAU", "FED", "CN") or (tag in ("AU", "ED") and previous != "F" + tag):
            last = Name(value, is_group=True) if tag == "CN" else _name(value)
            (entry.editors if tag.endswith("ED") else entry.authors).append(last)
        elif tag in ("FIR", "IR", "FPS", "PS"):  # an investigator or a subject, who is no author
            last = None
        elif tag == "AD" and last:
            last.addresses.append(value)
        elif tag == "AD" and not entry.authors:  # the first author's, as older files have it
            entry.addresses.append(value)
        elif tag == "AUID" and last and value.startswith("ORCID"):
            last.orcid = value.partition(":")[2].replace(" ", "")
        previous = tag
    if entry.authors:
        entry.authors[0].addresses += entry.addresses
        entry.addresses = []


def _name(written: str) -> Name:
    suffix = re.search(r" (Jr|Sr|2nd|3rd|[4-9]th)$", written)
    name = read_name(written[: suffix.start()] if suffix else written)
    name.suffix = suffix[1] if suffix else name.suffix
    return name


def _grant(written: str) -> tuple[str, list[str]]:
    """Read "number/acronym/agency/country". Only the agency is sure to be there."""
    parts = written.split("/")
    if len(parts) == 1:
        return ("", parts) if re.search("[0-9]", written) else (written, [])
    has_country = len(parts) > 2 or not re.search("[0-9]", parts[0])
    *number, agency = parts[:-1] if has_country and not re.search("[0-9]", parts[-2]) else parts
    if (
        number
        and re.fullmatch("[A-Z]{2,}_?|[A-Z]+_", number[-1])
        and (len(number) > 1 or "HHS" in agency or number[-1][-1] == "_")
    ):
        number.pop()
    return agency, ["/".join(number)] if any(number) else []
