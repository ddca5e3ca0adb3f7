"""Reading OpenAlex's Parquet files as the JSON records that they stand for."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec

from scholargraph.formats.containers import Stream
from scholargraph.formats.items import Item, Problem

MAGIC = b"PAR1"
_ROWS = 200
_PARTITION = re.compile(r"updated_date=([0-9-]{10})")


def parquet_records(name: str, stream: Stream) -> Iterator[Item | Problem]:
    """Yield a record for each row. Only a few rows are in memory at once."""
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        yield Problem(name, "a Parquet file, which needs an extra: pip install 'scholargraph[parquet]'")
        return
    partition, number = _PARTITION.search(name), 0
    with tempfile.TemporaryFile() as copy:  # Parquet is read from its end, which a stream cannot be
        shutil.copyfileobj(stream, copy)
        try:
            file = parquet.ParquetFile(copy, buffer_size=1 << 16, pre_buffer=False)
            if "id" not in file.schema_arrow.names:
                yield Problem(name, "a Parquet file with no column `id`. Only OpenAlex's are read")
                return
            for batch in file.iter_batches(_ROWS, use_threads=False):
                for row in batch.to_pylist(maps_as_pydicts="lossy"):
                    number += 1
                    if partition and not row.get("updated_date"):
                        row["updated_date"] = partition[1]
                    yield Item(f"{name}, row {number}", msgspec.json.encode(_as_json(row), enc_hook=str))
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            read = f"its first {number:,} rows were read" if number else "none of it was read"
            yield Problem(
                name, f"a Parquet file that is cut off or damaged ({error!s:.100}); {read}. Fetch it again"
            )


def _as_json(row: dict[str, Any]) -> dict[str, Any]:
    """Give a row the types of the JSON record. An abstract that the export has cut off stays text."""
    if isinstance(abstract := row.get("abstract_inverted_index"), str):
        with suppress(ValueError, RecursionError):
            row["abstract_inverted_index"] = json.loads(abstract)
    for name in ("created_date", "updated_date"):
        if isinstance(moment := row.get(name), datetime):
            row[name] = moment.isoformat()
    return row
