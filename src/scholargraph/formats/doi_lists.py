"""Finding the DOIs in a text list, BibTeX, RIS or a CSV."""

import html
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from scholargraph.errors import InputError
from scholargraph.formats.tables import read_table
from scholargraph.formats.text import read_text
from scholargraph.model import keys

_DOI = re.compile(
    r"(?<![0-9A-Za-z.])10\.[0-9]{4,9}(?:\.[0-9]+)*(?:/|%2[Ff])(?:(?![,;|](?:doi:|http|10\.[0-9]{4}))[^\s\"])+"
)
_IN_URL = re.compile(r"(?:https?://|doi\.org/)\S*$")
_PAGE_OF_ARTICLE = re.compile(r"(?:\?.*|&\w+=.*|/(?:full|abstract|pdf|epdf|meta|html)|\.pdf)$")
_PAIRS = {")": "(", "]": "[", "}": "{", ">": "<"}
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
_BIBTEX_ENTRY = re.compile(r"^[ \t]*@(?!comment|string|preamble)\w+\s*[{(]", re.IGNORECASE | re.MULTILINE)
_BIBTEX_FIELD = re.compile(
    r'\b(doi|url|note|howpublished|ee)\s*=\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}|"([^"]*)")', re.IGNORECASE
)
_BIBTEX_COMMENT = re.compile(r"^[ \t]*%.*", re.MULTILINE)
_WRAPPED = re.compile(r"(?<=\S)[ \t\r]*\n\s*(?!10\.[0-9]{4}|http|doi:)(?=\S+\s*$)")
_RIS_END = re.compile(r"^ER {1,2}-", re.MULTILINE)
_RIS_ENTRY = re.compile(r"^TY {1,2}- ", re.MULTILINE)
_RIS_FIELD = re.compile(r"^(DO|DI|M3|UR|L3|N1) {1,2}- (.*)", re.MULTILINE)


class DoiList(NamedTuple):
    """The distinct DOIs in a file, as keys, in the file's order."""

    dois: list[str]
    without: list[int]
    """The lines of the entries that have no DOI."""


def read_dois(path: Path) -> DoiList:
    """Read the DOIs in a text list, BibTeX, RIS or a CSV. Raises InputError if there are none."""
    text = read_text(path)
    dois: dict[str, None] = {}
    without = []
    for line, found in _entries(text):
        dois.update(dict.fromkeys(found))
        if not found:
            without.append(line)
    if not dois:
        raise InputError(
            f"{path}: no DOI was found. Give a list of DOIs, BibTeX, RIS, or a CSV with a DOI column."
        )
    return DoiList(list(dois), without)


def _entries(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each entry's line and DOIs. A bibliography's entry gives its own, not its abstract's."""
    if _BIBTEX_ENTRY.search(text):
        for line, entry in _split(text, _BIBTEX_ENTRY):
            fields = _BIBTEX_FIELD.findall(_to_its_end(_BIBTEX_COMMENT.sub("", entry)))
            yield line, _first((name.lower() != "doi", _without_tex(a or b)) for name, a, b in fields)
    elif _RIS_ENTRY.search(text):
        for line, entry in _split(text, _RIS_ENTRY):
            fields = _RIS_FIELD.findall(_RIS_END.split(entry)[0])
            yield line, _first((name not in ("DO", "DI"), value) for name, value in fields)
    elif (table := read_table(io.StringIO(text), _is_header)) and len(table.columns) > 1:
        own = [name for name in _DOI_COLUMNS if name in table.columns]
        links = [name for name in ("url", "link") if name in table.columns]
        for line, cells, fault in table.rows:
            found = (_find(cells.get(name, "")) for name in (*own, *links))
            yield line, next(filter(None, found), _find(" ".join(cells.values()))[:1] if fault else [])
    else:
        delimiter = _delimiter(text)
        for number, row in enumerate(text.split("\n"), 1):
            if (
                row.strip(' \t,;"')
                and not row.lstrip().startswith("#")
                and not _is_header([row.strip(' \t,;"').lower()])
            ):
                yield (
                    number,
                    [doi for cell in (row.split(delimiter) if delimiter else [row]) for doi in _find(cell)],
                )


def _is_header(columns: list[str]) -> bool:
    return any(name in _DOI_COLUMNS for name in columns) and not any(_DOI.search(name) for name in columns)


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


def _split(text: str, start: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    starts = [match.start() for match in start.finditer(text)]
    line, counted = 1, 0
    for begin, end in zip(starts, [*starts[1:], len(text)], strict=True):
        line, counted = line + text.count("\n", counted, begin), begin
        yield line, text[begin:end]


def _to_its_end(entry: str) -> str:
    """Cut off whatever follows a BibTeX entry. A closing brace with a field after it is a stray one."""
    closing = ")" if re.match(r"[^{(]*\(", entry) else "}"
    depth = 0
    for mark in re.finditer(r"\\.|[{}]|\)[ \t\r]*$", entry, re.MULTILINE):
        if mark[0] == "{":
            depth += 1
        elif mark[0] == "}":
            depth -= 1
        if depth <= 0 and mark[0][0] == closing and not re.match(r"\s*,", entry[mark.end() :]):
            return entry[: mark.end()]
    return entry


def _first(fields: Iterable[tuple[bool, str]]) -> list[str]:
    """Return the first DOI in (is_fallback, text) pairs, trying the fallbacks last."""
    return next(
        (found[:1] for _, value in sorted(fields, key=lambda field: field[0]) if (found := _find(value))), []
    )


def _without_tex(value: str) -> str:
    value = _WRAPPED.sub("", value) if len(value.split()) == 2 else value
    for command, character in (("textunderscore", "_"), ("textless", "<"), ("textgreater", ">")):
        value = re.sub(rf"\\{command}\s*", character, value)
    return re.sub(r"\\url|[\\{}$]", "", value)


def _find(text: str) -> list[str]:
    found = []
    for match in _DOI.finditer(text):
        doi = html.unescape(match[0]) if re.search("&(lt|gt|amp);", match[0]) else match[0]
        doi = _trimmed(doi.partition("](")[0])  # a Markdown link has it twice
        if _IN_URL.search(text[max(0, match.start() - 200) : match.start()]):
            doi = unquote(_PAGE_OF_ARTICLE.sub("", doi))
        if key := keys.cited_doi(doi):
            found.append(key)
    return found


def _trimmed(doi: str) -> str:
    """Strip the punctuation of the surrounding sentence from a DOI. Brackets that it opens stay."""
    while doi[-1] in ".,;:'”’»" or (doi[-1] in _PAIRS and doi.count(doi[-1]) > doi.count(_PAIRS[doi[-1]])):
        doi = doi[:-1]
    return doi
