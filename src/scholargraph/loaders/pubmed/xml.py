"""A PubmedArticle or a PubmedBookArticle as an article. Every path is exact, since references reuse names."""

from xml.etree.ElementTree import Element

from scholargraph.errors import InputError
from scholargraph.formats.xml_records import parse_xml, text_of
from scholargraph.loaders.entries.entry import Cited, Entry, Name
from scholargraph.loaders.pubmed.articles import Article, printed_citation


def read_article(text: str) -> Article:
    record = parse_xml(text)
    citation = _first(record, "MedlineCitation", "BookDocument")
    if citation is None:
        raise InputError("a PubMed record with no MedlineCitation, so it was left out. Fetch it again")
    data = _or_empty(_first(record, "PubmedData", "PubmedBookData"))
    body = citation if citation.tag == "BookDocument" else _or_empty(citation.find("Article"))
    types = [*body.iterfind("PublicationTypeList/PublicationType"), *body.iterfind("PublicationType")]
    entry = Entry(
        type="journal-article",
        source_types=_texts(types),
        title=_plain(body.find("ArticleTitle")),
        other_titles=_texts(body.findall("VernacularTitle")),
        abstract=" ".join(map(_paragraph, body.iterfind("Abstract/AbstractText"))),
        date=_date(_first(body, "Journal/JournalIssue/PubDate", "Book/PubDate")),
        language=_one(body, "Language[.!='und']"),
        authors=_names(body, "authors"),
        editors=_names(body, "editors"),
        container=_one(body, "Journal/Title"),
        short_container=_one(citation, "Article/Journal/ISOAbbreviation", "MedlineJournalInfo/MedlineTA"),
        standard_numbers=_texts(
            [*body.iterfind("Journal/ISSN"), *citation.iterfind("MedlineJournalInfo/ISSNLinking")]
        ),
        volume=_one(body, "Journal/JournalIssue/Volume"),
        issue=_one(body, "Journal/JournalIssue/Issue"),
        pages=_one(body, "Pagination/MedlinePgn", "Pagination/StartPage"),
        last_page=_one(body, "Pagination/EndPage"),
        doi=_one(data, "ArticleIdList/ArticleId[@IdType='doi']")
        or _one(citation, "ArticleIdList/ArticleId[@IdType='doi']")
        or _location_doi(body),
        author_keywords=_texts(citation.findall("KeywordList[@Owner='NOTNLM']/Keyword")),
        index_keywords=_texts(citation.findall("KeywordList[@Owner!='NOTNLM']/Keyword")),
        funding=[
            (_one(grant, "Agency") or "", _texts(grant.findall("GrantID")))
            for grant in body.iterfind("GrantList/Grant")
        ],
        references=[
            _reference(one) for part in (data, citation) for one in part.iterfind("ReferenceList//Reference")
        ],
        authors_cut=body.find("AuthorList[@CompleteYN='N']") is not None,
    )
    if (book := body.find("Book")) is not None:
        _add_book(entry, book)
    links = [
        (one.get("RefType", ""), printed_citation(_one(one, "RefSource"), _one(one, "PMID")))
        for one in citation.iterfind("CommentsCorrectionsList/CommentsCorrections")
    ]
    entry.references += [cited for kind, cited in links if kind == "Cites"]  # as files had them until 2018
    dates = {one.get("PubStatus", ""): _date(one) for one in data.iterfind("History/PubMedPubDate")}
    dates["online"] = _date(body.find("ArticleDate"))
    descriptors = citation.iterfind("MeshHeadingList/MeshHeading/DescriptorName")
    return Article(
        entry,
        [one.get("UI", "") for one in types],
        [(one.get("UI"), text_of(one) or "") for one in descriptors],
        links,
        {name: date for name in ("received", "accepted", "online") if (date := dates.get(name))},
    )


def _add_book(entry: Entry, book: Element) -> None:
    """Make the entry a chapter of this book, or the book itself if it has no title of its own."""
    title = _plain(book.find("BookTitle"))
    entry.series, entry.publisher = _one(book, "CollectionTitle"), _one(book, "Publisher/PublisherName")
    entry.standard_numbers, entry.volume = _texts(book.findall("Isbn")), _one(book, "Volume")
    entry.authors, entry.editors = (
        entry.authors or _names(book, "authors"),
        entry.editors or _names(book, "editors"),
    )
    if entry.title:
        entry.type, entry.container = "book-chapter", title
    else:
        entry.type, entry.title, entry.doi = "book", title, entry.doi or _location_doi(book)


def _location_doi(parent: Element) -> str | None:
    found = (one for one in parent.iterfind("ELocationID[@EIdType='doi']") if one.get("ValidYN") != "N")
    return text_of(next(found, None))


def _names(parent: Element, role: str) -> list[Name]:
    names = []
    for listed in parent.iterfind("AuthorList"):
        for one in listed.iterfind("Author") if listed.get("Type", "authors") == role else ():
            if one.get("ValidYN") == "N":  # a misspelling that an erratum has put right
                continue
            group = _one(one, "CollectiveName")
            name = Name(
                group or _one(one, "LastName") or "",
                _one(one, "ForeName", "FirstName", "Initials") or "",
                _one(one, "Suffix") or "",
                is_group=bool(group),
                orcid=_one(one, "Identifier[@Source='ORCID']"),
                addresses=_texts(
                    [*one.iterfind("AffiliationInfo/Affiliation"), *one.iterfind("Affiliation")]
                ),
                rors=_texts(one.findall("AffiliationInfo/Identifier[@Source='ROR']")),
            )
            names.append(name)
    return names


def _reference(reference: Element) -> Cited:
    dois = _texts(reference.findall("ArticleIdList/ArticleId[@IdType='doi']"))
    return Cited(
        _one(reference, "Citation"), dois, _one(reference, "ArticleIdList/ArticleId[@IdType='pubmed']")
    )


def _paragraph(part: Element) -> str:
    label, text = part.get("Label", "UNLABELLED"), _plain(part) or ""
    return text if label == "UNLABELLED" else f"{label}: {text}"


def _plain(element: Element | None) -> str | None:
    """Return the text of a title or an abstract, with each formula's symbols close together."""
    for formula in element.iterfind(".//{*}math") if element is not None else ():
        for part in formula.iter():
            part.text = (part.text or "").strip()
            part.tail = part.tail if part is formula else ""
    return text_of(element)


def _date(element: Element | None) -> str | None:
    if element is None:
        return None
    parts = (_one(element, name) for name in ("Year", "Month", "Day"))
    return _one(element, "MedlineDate") or " ".join(filter(None, parts)) or None


def _first(parent: Element, *paths: str) -> Element | None:
    return next((found for path in paths if (found := parent.find(path)) is not None), None)


def _or_empty(element: Element | None) -> Element:
    return Element("absent") if element is None else element


def _one(parent: Element, *paths: str) -> str | None:
    return next(filter(None, (text_of(parent.find(path)) for path in paths)), None)


def _texts(elements: list[Element]) -> list[str]:
    return list(filter(None, map(text_of, elements)))
