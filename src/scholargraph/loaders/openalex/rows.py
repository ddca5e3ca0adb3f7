"""A row of a table of OpenAlex works.

OpenAlex's export flattens a work into columns such as "authorships.author.id", and lately gives
them labels. pandas writes each list or object into one cell, as Python would print it.
"""

import ast
import json
import re
import unicodedata
import warnings
from datetime import date, timedelta
from typing import Any

import msgspec
from msgspec.structs import replace

from scholargraph.cleaning.numbers import whole_number
from scholargraph.loaders.openalex import labels, mentions, schema
from scholargraph.loaders.openalex.works import describe_work
from scholargraph.loaders.reading import Reading
from scholargraph.loaders.schemas import convert
from scholargraph.model.descriptions import Description, Work

# Columns under these names hold one value for each item, joined by "|".
_LISTS = (
    "authorships.institutions",
    "authorships",
    "locations",
    "topics",
    "concepts",
    "keywords",
    "mesh",
    "funders",
    "awards",
    "grants",
    "sustainable_development_goals",
    "counts_by_year",
)
ABSTRACT_WORD = "abstract_inverted_index."
# Text that may itself begin with a bracket, such as the title "[Untitled]" or "[1]".
_TEXTS = ("title", "display_name", "abstract", "raw_author_name", "raw_source_name", "keyword")
_NUMBERS_AS_TEXT = ("volume", "issue", "first_page", "last_page", "pmid")
_PLAIN_LISTS = ("referenced_works", "primary_location.source.issn")
_COUNTS = ("cited_by_count", "referenced_works_count", "publication_year", "value_usd")
_FRACTIONS = ("fwci", "value", "score")
_FLAGS = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "vero", "waar", "yes", "1.0", "1,0"), True),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar", "no", "0.0", "0,0"), False),
}


def load_row(body: bytes, reading: Reading) -> list[Description]:
    """Rebuild a work's nested record from a row's flat columns, and describe it."""
    row = labels.as_flattened(msgspec.json.decode(body, type=dict[str, str]), reading)
    record: dict[str, Any] = {}
    lists: dict[str, dict[str, list[str]]] = {}
    for column, cell in row.items():
        if not cell:
            continue
        if column.startswith(ABSTRACT_WORD):
            words = record.setdefault("abstract_inverted_index", {})
            if isinstance(words, dict):
                words[column.removeprefix(ABSTRACT_WORD)] = _nested(cell)
        elif column.rpartition(".")[2] not in _TEXTS and (nested := _nested(cell)) is not None:
            _put(record, column, nested)
        elif column in _PLAIN_LISTS:
            _put(record, column, cell.split("|"))
        elif name := next((name for name in _LISTS if column.startswith(name + ".")), None):
            lists.setdefault(name, {})[column[len(name) + 1 :]] = cell.split("|")
        else:
            _put(record, column, _value(column, cell))
    for name, columns in lists.items():
        record[name] = _items(name, columns, reading)

    # The export runs all authors' institutions together, so they can be given only to the work,
    # unless it has one author.
    institutions = record.pop("authorships.institutions", [])
    if institutions and "authorships" in lists and len(record["authorships"]) == 1:
        record["authorships"][0]["institutions"] = institutions
    elif institutions:
        record["institution_assertions"] = institutions
    topic, keywords = record.get("primary_topic"), record.get("keywords", [])
    if isinstance(topic, dict) and "id" not in topic and isinstance(keywords, list):
        record["keywords"] = [*keywords, {"display_name": topic.get("display_name")}]
    raw = convert(record, schema.Work, reading)
    described = describe_work(raw, reading)
    if isinstance(described, Work):
        named = {one.keys: one for one in mentions.institutions(raw.institution_assertions, reading)}
        described = replace(described, institutions=tuple(named.values()))
        for one in raw.institution_assertions or ():
            if one.display_name and not one.id and not one.ror:
                reason = "an institution with no id, on a work with several authors. Export its ids too"
                reading.note("dropped", "institution", one.display_name, reason)
    return [described]


def _nested(cell: str) -> object:
    """Parse the list or object that a cell holds as JSON or as Python prints it, or return None."""
    if cell[0] + cell[-1] not in ("[]", "{}"):
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):  # about backslashes in what is no literal
                return json.loads(json.dumps(parse(cell)))  # which refuses sets and the like
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
    return None


def _items(name: str, columns: dict[str, list[str]], reading: Reading) -> list[dict[str, Any]]:
    """Zip a list's columns into its items. A column with another number of values is left out."""
    leading = ("author.display_name", "author.id", "raw_author_name", "id", "display_name")
    count = len(
        next((columns[column] for column in leading if column in columns), next(iter(columns.values())))
    )
    items: list[dict[str, Any]] = [{} for _ in range(count)]
    for column, cells in columns.items():
        if len(cells) == count:
            for item, cell in zip(items, cells, strict=True):
                if cell.strip() not in ("", "None", "nan"):
                    _put(item, column, _value(column, cell.strip()))
        elif column != "countries":
            reading.note("dropped", f"{name}.{column}", "|".join(cells), f"expected {count} values")
    return items


def _value(column: str, cell: str) -> object:
    """Return a cell as it was before a spreadsheet formatted it."""
    name = column.rpartition(".")[2]
    if name.startswith("is_"):
        return _FLAGS.get(cell.lower(), cell)
    if name == "publication_date" and re.fullmatch("[0-9]{5}", cell):  # days, as a spreadsheet counts them
        return str(date(1899, 12, 30) + timedelta(int(cell)))
    if name == "type":
        return "-".join(cell.lower().split()) if column == "type" else cell.lower()
    if name in (*_COUNTS, *_FRACTIONS):
        cell = unicodedata.normalize("NFKC", cell)
    if name in _COUNTS:
        return whole_number(cell)
    if name in _NUMBERS_AS_TEXT:  # pandas reads a column of numbers with gaps as floats
        return re.sub(r"^([0-9]+)\.0$", r"\1", cell)
    if name in _FRACTIONS:
        whole, mark, fraction = cell.replace(",", ".").rpartition(".")
        return re.sub(r"[.\s']", "", whole) + mark + fraction
    return cell


def _put(record: dict[str, Any], column: str, value: object) -> None:
    *parents, name = column.split(".")
    for parent in parents:
        if not isinstance(record.get(parent), dict):
            record[parent] = {}
        record = record[parent]
    record[name] = value
