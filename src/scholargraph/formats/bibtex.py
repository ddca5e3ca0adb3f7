"""Reading a BibTeX or BibLaTeX file with bibtexparser, a few entries at a time.

Each entry comes out whole in itself, with its abbreviations spelt out and its `crossref` followed.
"""

import logging
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple, TextIO

from scholargraph.errors import InputError
from scholargraph.formats.items import MAX_RECORD_BYTES, MEGABYTE
from scholargraph.formats.tagged_records import ANY_FIRST_LINE, OTHER_FORMAT
from scholargraph.formats.text import text_lines

ENTRY_START = re.compile(r"^[ \t]*@[A-Za-z]+\s*[{(]", re.MULTILINE)
REPEATED = "\0"
"""Stands between the values of a field that is given twice."""
_FIELD_AFTER_END = re.compile(r",\s*[\w-]+\s*=")
_CHUNK = MEGABYTE // 4
_WITHOUT_KEY = re.compile(r"(?im)^([ \t]*@(?!string|comment|preamble)\w+[ \t]*\{)(?=\s*[\w-]+\s*=)")
_KEY_WITH_COMMA = re.compile(r"(?m)^@\w+\{[^={}\n]*,[^={}\n]+(?=,[ \t]*$)")  # as Scopus makes of "Moe, Jr."
_COMMENT = re.compile(r"(?m)^[ \t]*%.*")
_TRAILING_COMMENT = re.compile(r'(?m)^([ \t]*[\w-]+[ \t]*=.*[}"],)[ \t]*%[^{}"\n]*$')
_TOKEN = re.compile(r'\\.|[{}"#=]', re.DOTALL)
_PARENTS = re.compile("(?:mv)?(?:proceedings|book|collection|reference)|periodical|xdata|software.*")
# Of a parent's other fields, such as its DOI, none is true of a part.
_INHERITED = "author editor year month date publisher series volume isbn issn booktitle journal".split()

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # we name each bad entry ourselves
logging.getLogger("bibtexparser").propagate = False


class BibtexEntry(NamedTuple):
    """One entry. Its fields' names are in lower case, and their values are still TeX."""

    line: int
    type: str
    key: str
    fields: dict[str, str]
    fault: str | None = None
    text: str = ""
    """All of an entry that has a fault."""


def bibtex_entries(source: TextIO) -> Iterator[BibtexEntry]:
    """Yield the entries of a file. Those with a parent wait until the end, since it may come later."""
    parents: dict[str, BibtexEntry] = {}
    waiting: list[BibtexEntry] = []
    wanted: set[str] = set()
    for entry in _entries(source):
        if _PARENTS.fullmatch(entry.type) or entry.key.lower() in wanted:
            parents.setdefault(entry.key.lower(), entry)
        if names := _parents_of(entry):
            wanted.update(names)
            waiting.append(entry)
        elif entry.type != "xdata":
            yield entry
    yield from (_inherit(entry, parents) for entry in waiting if entry.type != "xdata")


def _parents_of(entry: BibtexEntry) -> list[str]:
    listed = f"{entry.fields.get('xdata', '')},{entry.fields.get('crossref', '')}"
    return [name.strip().lower() for name in listed.split(",") if name.strip()]


def _inherit(entry: BibtexEntry, parents: dict[str, BibtexEntry], depth: int = 3) -> BibtexEntry:
    fields = dict(entry.fields)
    for name in _parents_of(entry) if depth else ():
        if name in parents:
            parent = _inherit(parents[name], parents, depth - 1)
            given = {name: parent.fields[name] for name in _INHERITED if name in parent.fields}
            if title := parent.fields.get("title"):
                given.setdefault("title" if parent.type.startswith("software") else "booktitle", title)
            if fields.keys() & {"year", "date"}:
                given = {name: value for name, value in given.items() if name not in ("year", "date")}
            fields = (parent.fields if parent.type == "xdata" else given) | fields
    return entry._replace(fields=fields)


def _entries(source: TextIO) -> Iterator[BibtexEntry]:
    from bibtexparser import model  # slow to import

    strings: dict[str, str] = {}
    for line, block, after in _blocks(source):
        whole = (block.raw or "") + after
        # A key or a field that is given twice is no reason to lose an entry.
        while isinstance(block, model.ParsingFailedBlock) and block.ignore_error_block:
            block = block.ignore_error_block
        if isinstance(block, model.ImplicitComment):
            for found in ANY_FIRST_LINE.finditer(block.comment):
                yield _faulty(line + block.comment.count("\n", 0, found.start()), OTHER_FORMAT)
        elif isinstance(block, model.String):
            strings[block.key.lower()] = _value(block.value, strings)
        elif isinstance(block, model.Entry) and _FIELD_AFTER_END.match(after):
            yield _faulty(line, "a brace too many ends it before its last field", whole)
        elif isinstance(block, model.Entry) and any(_runs_on(field.value) for field in block.fields):
            yield _faulty(line, "a comma is missing between two of its fields", whole)
        elif isinstance(block, model.Entry):
            yield BibtexEntry(line, block.entry_type.lower(), block.key, _fields(block, strings))
        elif isinstance(block, model.ParsingFailedBlock) and re.match(r"(?i)@(?!comment)\w", whole):
            reason = str(getattr(block.error, "abort_reason", "")).partition(". ")[0].strip(". ")
            yield _faulty(line, f"not valid BibTeX ({reason:.100})", whole)


def _blocks(source: TextIO) -> Iterator[tuple[int, Any, str]]:
    """Yield each of bibtexparser's blocks, between its line's number and any stray text that follows it."""
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string

    for first_line, text in _chunks(source):
        text = _WITHOUT_KEY.sub(r"\1,", _TRAILING_COMMENT.sub(r"\1", _COMMENT.sub(_uncommented, text)))
        text = _KEY_WITH_COMMA.sub(lambda found: found[0].replace(",", ""), text)
        blocks = parse_string(text, parse_stack=[]).blocks
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            after = following.comment if isinstance(following, model.ImplicitComment) else ""
            yield first_line + (block.start_line or 0), block, after


def _fields(block: Any, strings: dict[str, str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for field in block.fields:
        name = " ".join(field.key.rpartition("\n")[2].lower().split())  # after any stray line
        value = _value(field.value, strings)
        fields[name] = f"{fields[name]}{REPEATED}{value}" if name in fields else value
    return fields


def _faulty(line: int, fault: str, text: str = "") -> BibtexEntry:
    return BibtexEntry(line, "", "", {}, fault, text)


def _uncommented(line: re.Match[str]) -> str:
    """Blank a comment, unless it is rather a wrapped value that closes a brace."""
    text = line[0]
    return text if text.count("}") > text.count("{") and re.search(r"\w", text) else ""


def _chunks(source: TextIO) -> Iterator[tuple[int, str]]:
    """Yield runs of whole entries, each with the number of its first line."""
    lines: list[str] = []
    first, size = 1, 0
    for line in text_lines(source):
        if size > _CHUNK and ENTRY_START.match(line):
            yield first, "".join(lines)
            first, lines, size = first + len(lines), [], 0
        lines.append(line.replace(REPEATED, ""))
        size += len(line)
        if size > MAX_RECORD_BYTES:
            raise InputError(f"has an entry far larger than any real one after line {first}. Check the file")
    yield first, "".join(lines)


def _outside_text(written: str, sign: str) -> Iterator[int]:
    """Yield each place at which a sign stands outside braces and quotation marks."""
    depth, is_quoted = 0, False
    for token in _TOKEN.finditer(written) if sign in written else ():
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        is_quoted ^= token[0] == '"' and not depth
        if token[0] == sign and not depth and not is_quoted:
            yield token.start()


def _runs_on(written: str) -> bool:
    """Say whether a value has swallowed the next field, which bibtexparser lets pass."""
    return any(_outside_text(written, "="))


def _value(written: str, strings: dict[str, str]) -> str:
    """Spell a value out: without its braces or quotes, and with the parts that # joins put together."""
    joints = [-1, *_outside_text(written, "#"), len(written)]
    parts = [written[start + 1 : end].strip() for start, end in pairwise(joints)]
    values = [
        one[1:-1] if one[:1] + one[-1:] in ("{}", '""') else strings.get(one.lower(), one) for one in parts
    ]
    if sum(map(len, values)) > max(MEGABYTE, len(written)):
        raise InputError(
            "has abbreviations that expand to over 1 MB, so the rest was not read. Check the file"
        )
    return "".join(values)
