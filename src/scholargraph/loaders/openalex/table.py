"""A row of OpenAlex's CSV export, which flattens a work into columns such as "authorships.author.id"."""

import re
from datetime import date, timedelta
from typing import Any

import msgspec
from msgspec.structs import replace

from scholargraph.loaders.decoding import convert
from scholargraph.loaders.openalex import mentions, schema
from scholargraph.loaders.openalex.works import describe_work
from scholargraph.loaders.reading import Reading
from scholargraph.model.descriptions import Description, Work

# Columns under these names hold one value for each item, joined by "|".
_LISTS = (
    "authorships.institutions",
    *("authorships", "locations", "topics", "concepts", "keywords", "mesh", "funders", "awards", "grants"),
    *("sustainable_development_goals", "counts_by_year"),
)
_PLAIN_LISTS = ("referenced_works", "primary_location.source.issn")
_COUNTS = ("cited_by_count", "publication_year", "value_usd")
_FRACTIONS = ("fwci", "value", "score")
_FLAGS = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "vero", "waar", "yes"), True),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar", "no"), False),
}
_GROUPED = re.compile(r"[0-9]{1,3}(?:[,.' \u00a0\u202f][0-9]{3})+")


def load_row(body: bytes, reading: Reading) -> list[Description]:
    row = msgspec.json.decode(body, type=dict[str, str])
    record: dict[str, Any] = {}
    lists: dict[str, dict[str, list[str]]] = {}
    for column, cell in row.items():
        if not cell:
            continue
        if column in _PLAIN_LISTS:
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
    if len(record.get("authorships", ())) == 1:
        record["authorships"][0]["institutions"] = institutions
    else:
        record["institution_assertions"] = institutions
    if isinstance(topic := record.get("primary_topic"), dict) and "id" not in topic:
        record.setdefault("keywords", []).append({"display_name": topic.get("display_name")})
    raw = convert(record, schema.Work, reading)
    described = describe_work(raw, reading)
    if isinstance(described, Work):
        named = {one.keys: one for one in mentions.institutions(raw.institution_assertions, reading)}
        described = replace(described, institutions=tuple(named.values()))
    return [described]


def _items(name: str, columns: dict[str, list[str]], reading: Reading) -> list[dict[str, Any]]:
    """Line the columns up. One with another number of values cannot be, and is left out."""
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
    """A cell as it was before a spreadsheet formatted it."""
    name = column.rpartition(".")[2]
    if name.startswith("is_"):
        return _FLAGS.get(cell.lower(), cell)
    if name == "publication_date" and re.fullmatch("[0-9]{5}", cell):  # days, as a spreadsheet counts them
        return str(date(1899, 12, 30) + timedelta(int(cell)))
    if name in _COUNTS:
        return re.sub("[^0-9]", "", cell) if _GROUPED.fullmatch(cell) else re.sub(r"[.,]0{1,2}$", "", cell)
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
