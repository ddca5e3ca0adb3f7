"""Finding the DOIs in a field, a plain list, or a table of no known kind."""

import html
import io
import re
from collections.abc import Iterator
from urllib.parse import unquote

from scholargraph.formats.tables import read_table
from scholargraph.model import keys

_DOI = re.compile(
    r"(?<![0-9A-Za-z.])10\.[0-9]{4,9}(?:\.[0-9]+)*(?:/|%2[Ff])(?:(?![,;|](?:doi:|http|10\.[0-9]{4}))[^\s\"])+"
)
_IN_URL = re.compile(r"(?:https?://|doi\.org/)\S*$")
_PAGE_OF_ARTICLE = re.compile(r"(?:\?.*|#\w.*|&[\w.]+=.*|/(?:full|abstract|pdf|epdf|meta|html)|\.pdf)$")
_PAGE_OF_PREPRINT = re.compile(r"v[0-9]+(?:\.[a-z][\w.+-]*)?$")
_PAIRS = {")": "(", "]": "[", "}": "{", ">": "<"}
_PMID_COLUMNS = ("pmid", "pmids", "pubmed_id")
_DOI_COLUMNS = (
    "doi",
    "di",
    "dois",
    "doi_link",
    "doi_url",
    "item_doi",
    "article_doi",
    "digital_object_identifier",
)


def listed_keys(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the number of each line or row, with its DOIs, or else with its PubMed id."""
    if (table := read_table(io.StringIO(text), _is_header)) and len(table.columns) > 1:
        own = [name for name in _DOI_COLUMNS if name in table.columns]
        links = [name for name in ("url", "link") if name in table.columns]
        for line, cells, fault in table.rows:
            found = [find_dois(cells.get(name, "")) for name in (*own, *links)]
            found += [_pmids(cells.get(name, "")) for name in _PMID_COLUMNS]
            yield line, next(filter(None, found), find_dois(" ".join(cells.values()))[:1] if fault else [])
    else:
        delimiter = _delimiter(text)
        # Among other text, a short number is rather a year or a page.
        fewest_digits = 1 if re.fullmatch(r"(?i)(?:[\s\d,;:\"]|pmids?|#.*|http\S+ncbi\S+)*+", text) else 7
        for number, row in enumerate(text.split("\n"), 1):
            if (
                row.strip(' \t,;"')
                and not row.lstrip().startswith("#")
                and not _is_header([row.strip(' \t,;"').lower()])
            ):
                cells_of_row = row.split(delimiter) if delimiter else [row]
                yield (
                    number,
                    [doi for cell in cells_of_row for doi in find_dois(cell)] or _pmids(row, fewest_digits),
                )


def _pmids(text: str, fewest_digits: int = 1) -> list[str]:
    """Read a cell or a line that is a PubMed id, or several with commas between them."""
    found = [
        keys.pmid(re.sub(r"(?i)^pmid\W*", "", one.strip(' \t"')))
        for one in re.split("[,;]", text)
        if one.strip()
    ]
    is_list = all(found) and all(fewest_digits <= len(one or "") - len("pmid:") <= 9 for one in found)
    return list(filter(None, found)) if is_list else []


def _is_header(columns: list[str]) -> bool:
    return any(name in _DOI_COLUMNS + _PMID_COLUMNS for name in columns) and not any(
        _DOI.search(name) for name in columns
    )


def _delimiter(text: str) -> str | None:
    """Guess the delimiter of a table with no known heading: the mark that follows every DOI."""
    found = [match[0] for match in _DOI.finditer(text) if "<" not in match[0]]
    heading = text.lstrip().partition("\n")[0]
    is_table = len(found) > 1 or not _DOI.search(heading)
    if is_table and found:
        for mark in ",;|":
            if mark in heading and all(mark in one for one in found):
                return mark
    return None


def own_doi(field: str) -> str | None:
    """Return the key of the DOI in a field that is meant for one, whatever else was typed there."""
    text = field.strip()
    if " " not in text and "%" not in text and text[-1:].isalnum() and (key := keys.cited_doi(text)):
        return key
    return next(iter(find_dois(text)), None) or keys.cited_doi(text)


def find_dois(text: str) -> list[str]:
    """List the keys of the DOIs in a text, without what a sentence or a page's address adds to them."""
    found = []
    for match in _DOI.finditer(text):
        doi = html.unescape(match[0]) if re.search("&(lt|gt|amp);", match[0]) else match[0]
        doi = _trimmed(doi.partition("](")[0])  # a Markdown link has it twice
        before = text[max(0, match.start() - 200) : match.start()]
        if _IN_URL.search(before):
            doi = unquote(_PAGE_OF_ARTICLE.sub("", doi))
            if "rxiv.org/" in before:
                doi = _PAGE_OF_PREPRINT.sub("", doi)
        if key := keys.cited_doi(doi):
            found.append(key)
    return found


def _trimmed(doi: str) -> str:
    """Strip the punctuation of the surrounding sentence from a DOI. Brackets that it opens stay."""
    while doi[-1] in ".,;:'”’»" or (doi[-1] in _PAIRS and doi.count(doi[-1]) > doi.count(_PAIRS[doi[-1]])):
        doi = doi[:-1]
    return doi
