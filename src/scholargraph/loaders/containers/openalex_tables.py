"""The three tables that OpenAlex hands out: the works export, merge logs and deletion logs."""

from collections.abc import Iterator

import msgspec

from scholargraph.loaders.containers.items import Item, Problem
from scholargraph.loaders.containers.tables import Table
from scholargraph.model import dates, keys
from scholargraph.model.records import DELETED, RecordId

_EXPORT_COLUMNS = {"display_name", "title", "publication_year", "publication_date", "cited_by_count", "doi"}
_SURVIVOR_COLUMNS = ("merge_into_id", "merged_into_id", "merged_into", "merge_into")


def is_header(columns: list[str]) -> bool:
    if _id_column(columns) is None:
        return False
    return bool({*_SURVIVOR_COLUMNS, "deleted_date", *_EXPORT_COLUMNS} & set(columns))


def _id_column(columns: list[str]) -> str | None:
    return next((name for name in ("id", "work_id", "author_id", "source_id") if name in columns), None)


def table_records(name: str, table: Table) -> Iterator[Item | Problem]:
    id_column = _id_column(table.columns) or ""
    survivor = next((column for column in _SURVIVOR_COLUMNS if column in table.columns), None)
    is_log = survivor or "deleted_date" in table.columns
    for line, cells, fault in table.rows:
        origin = f"{name}, line {line}"
        key = keys.openalex(cells.get(id_column, ""))
        if fault:
            yield Problem(origin, f"{fault}. The row was left out")
        elif key is None or not (is_log or key.startswith("openalex:W")):
            found = cells.get(id_column, "")
            yield Problem(
                origin, f"{found!a:.80} is not the OpenAlex id of a work. Correct or delete the row"
            )
        elif survivor and not keys.openalex(cells.get(survivor, "")):
            yield Problem(
                origin, f"{cells.get(survivor, '')!a:.80} is not an OpenAlex id. Correct or delete the row"
            )
        elif survivor:
            body = msgspec.json.encode({**cells, "merge_into_id": cells[survivor]})
            yield Item(
                origin,
                body,
                RecordId("openalex", "merge", keys.value(key)),
                dates.stamp(cells.get("merge_date")),
            )
        elif is_log:
            yield Item(
                origin, msgspec.json.encode(cells), RecordId("openalex", "deletion", keys.value(key), DELETED)
            )
        else:
            record = RecordId("openalex", "work", keys.value(key), "csv")
            yield Item(origin, msgspec.json.encode(cells), record, dates.stamp(cells.get("updated_date")))
