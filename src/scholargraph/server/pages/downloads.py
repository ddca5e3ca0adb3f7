"""An answer as a file to save."""

import io
import re
from collections.abc import AsyncIterator, Sequence
from functools import cache
from itertools import islice

from pyoxigraph import Store
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response, StreamingResponse

from scholargraph.cleaning.urls import is_iri
from scholargraph.export.exports import BIBLIOGRAPHIES, Export, selected_works, works_as_text, write_export
from scholargraph.export.sheets import SHEETS
from scholargraph.rdf.formats import RDF_FORMATS
from scholargraph.search.results import label_of
from scholargraph.server.http import negotiation
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.replies import body_of
from scholargraph.server.served import Served
from scholargraph.server.site import Site
from scholargraph.sparql.messages import Reply
from scholargraph.sparql.results import QueryResult

# These files are made in the server's own process, which must stay responsive.
_MOST_ROWS = 100_000
MOST_WORKS = 250_000
WORKS_FORMATS = (*SHEETS, *BIBLIOGRAPHIES)
_WORKS_IN_A_TURN = 200
_TYPES = {
    **negotiation.CONTENT_TYPES,
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "bibtex": "application/x-bibtex; charset=utf-8",
    "ris": "application/x-research-info-systems; charset=utf-8",
    "csl-json": "application/vnd.citationstyles.csl+json",
}
_EXTENSIONS = {"bibtex": "bib", "csl-json": "csl.json", "rdfxml": "rdf"}


def answer_file(served: Served, answer: Reply, format: str, name: str) -> Response:
    """Respond with a query's answer as a file to download.

    The CSV is for spreadsheets: unlike the protocol's, it lets no cell run as a formula.
    """
    result, output = QueryResult(answer.kind.value, body_of(answer)), io.BytesIO()
    if len(result) > _MOST_ROWS:
        raise Refusal(413, f"A download has up to {_MOST_ROWS:,} rows. Use /sparql or `scholargraph query`.")
    if format in BIBLIOGRAPHIES:
        works, _ = selected_works(served.store, result)
        return works_file(served, works, format, name)
    if format in SHEETS:
        SHEETS[format](output, *_with_names(served.store, result))
    elif format in (RDF_FORMATS if result.kind == "triples" else ("json", "xml", "tsv")):
        result.write(output, format)
    else:
        raise Refusal(400, f"This answer cannot be downloaded as {format}.")
    return attachment(output, format, name)


def _with_names(store: Store, result: QueryResult) -> tuple[list[str], list[list[object]]]:
    """Add a column of names for each column of IRIs that has none. They come last, so that none moves."""
    columns, rows = result.columns, [list(row.values()) for row in result]
    name_of = cache(
        lambda value: label_of(store, value) if isinstance(value, str) and is_iri(value) else None
    )
    added = {}
    for place, column in enumerate(columns):
        names = [name_of(row[place]) for row in rows]
        pairs = [(name, row) for name, row in zip(names, rows, strict=True) if name]
        is_there = any(all(row[other] == name for name, row in pairs) for other in range(len(columns)))
        if not is_there:
            added[f"{column}_name"] = names
    return [*columns, *added], [[*row, *names] for row, *names in zip(rows, *added.values(), strict=True)]


def works_file(served: Served, works: Sequence[str], format: str, name: str) -> Response:
    """Respond with these works as a table or a bibliography to download."""
    if format not in WORKS_FORMATS:
        raise Refusal(400, f"Choose one of {', '.join(WORKS_FORMATS)}.")
    if len(works) > MOST_WORKS:
        raise Refusal(413, f"A download has up to {MOST_WORKS:,} works. Use `scholargraph export`.")
    output = io.BytesIO()
    write_export(served.store, output, Export(format), works, served.base)
    return attachment(output, format, name)


async def long_works_file(site: Site, served: Served, works: Sequence[str], format: str) -> Response:
    """Respond as `works_file` does, but send text as it is written, taking turns with other downloads."""
    if format == "xlsx" or len(works) > MOST_WORKS:
        async with site.exporting:
            return await run_in_threadpool(works_file, served, works, format, "works")

    async def parts() -> AsyncIterator[str]:
        texts = iter(works_as_text(served.store, works, format))
        while True:
            async with site.exporting:
                some = await run_in_threadpool(lambda: list(islice(texts, _WORKS_IN_A_TURN)))
            if not some:
                return
            yield "".join(some)

    return StreamingResponse(parts(), headers=_headers(format, "works"))


def attachment(output: io.BytesIO, format: str, name: str) -> Response:
    """Respond with what was written, as a file to save."""
    return Response(output.getvalue(), headers=_headers(format, name))


def _headers(format: str, name: str) -> dict[str, str]:
    filename = f"{re.sub('[^A-Za-z0-9-]', '_', name)}.{_EXTENSIONS.get(format, format)}"
    return {"content-type": _TYPES[format], "content-disposition": f'attachment; filename="{filename}"'}
