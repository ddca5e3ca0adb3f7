"""The three tables that OpenAlex hands out: the works export, merge logs and deletion logs."""

from collections.abc import Iterator

import msgspec

from scholargraph.cleaning import dates
from scholargraph.formats.items import Item, Problem
from scholargraph.formats.tables import Table, plain_name
from scholargraph.loaders.openalex.labels import is_labelled
from scholargraph.loaders.openalex.rows import ABSTRACT_WORD
from scholargraph.model import keys
from scholargraph.model.records import DELETED, RecordId

_ADD_ID = 'Export it again with the column "Work ID", or `id` if it comes from the API'
_EXPORT_COLUMNS = {"display_name", "title", "publication_year", "publication_date", "cited_by_count", "doi"}
_FLATTENED_COLUMNS = {
    "authorships",
    "authorships.author.display_name",
    "primary_location.source.display_name",
}
_SURVIVOR_COLUMNS = ("merge_into_id", "merged_into_id", "merged_into", "merge_into")


def column_name(heading: str) -> str:
    """Return a heading's plain name, unless it is a word of the abstracts.

    pandas gives each such word a column of its own, and there the case matters.
    """
    return heading.strip() if heading.strip().startswith(ABSTRACT_WORD) else plain_name(heading)


def is_header(columns: list[str]) -> bool:
    """Say whether these columns are those of one of OpenAlex's tables."""
    if is_labelled(columns) or not _FLATTENED_COLUMNS.isdisjoint(columns):
        return True
    telling = {*_SURVIVOR_COLUMNS, "deleted_date", *_EXPORT_COLUMNS}
    return _id_column(columns) is not None and not telling.isdisjoint(columns)


def _id_column(columns: list[str]) -> str | None:
    return next((name for name in ("id", "work_id", "author_id", "source_id") if name in columns), None)


def table_records(name: str, table: Table) -> Iterator[Item | Problem]:
    """Yield a record, or a Problem, for each row of an export or a log."""
    survivor = next((column for column in _SURVIVOR_COLUMNS if column in table.columns), None)
    is_log = bool(survivor) or "deleted_date" in table.columns
    id_column = _id_column(table.columns)
    if not id_column and "doi" not in table.columns:
        yield Problem(name, f"an OpenAlex export with no column that identifies its works. {_ADD_ID}")
        return
    for line, cells, fault in table.rows:
        origin = f"{name}, line {line}"
        if fault:
            yield Problem(origin, f"{fault}. The row was left out")
        elif is_log:
            yield _logged(origin, cells, cells.get(id_column or "", ""), survivor)
        else:
            yield _work(origin, cells, id_column)


def _logged(origin: str, cells: dict[str, str], id: str, survivor: str | None) -> Item | Problem:
    """Make a record from a row of a merge log, which names a survivor, or of a deletion log."""
    ids = (id, cells.get(survivor, "")) if survivor else (id,)
    for given in ids:
        if not keys.openalex(given):
            return Problem(origin, f"{given!a:.80} is not an OpenAlex id. Correct or delete the row")
    name = keys.value(keys.openalex(id) or "")
    if not survivor:
        return Item(origin, msgspec.json.encode(cells), RecordId("openalex", "deletion", name, DELETED))
    body = msgspec.json.encode({**cells, "merge_into_id": cells[survivor]})
    return Item(origin, body, RecordId("openalex", "merge", name), dates.stamp(cells.get("merge_date")))


def _work(origin: str, cells: dict[str, str], id_column: str | None) -> Item | Problem:
    if id_column:
        key = keys.openalex(given := cells.get(id_column, ""))
        if not key or not key.startswith("openalex:W"):
            return Problem(
                origin, f"{given!a:.80} is not the OpenAlex id of a work. Correct or delete the row"
            )
    elif not (key := keys.doi(cells.get("doi", ""))):
        return Problem(origin, f"the row has no DOI, and nothing else identifies its work. {_ADD_ID}")
    kept = {column: cell for column, cell in cells.items() if cell or not column.startswith(ABSTRACT_WORD)}
    record = RecordId("openalex", "work", keys.value(key), "csv")
    return Item(origin, msgspec.json.encode(kept), record, dates.stamp(cells.get("updated_date")))
