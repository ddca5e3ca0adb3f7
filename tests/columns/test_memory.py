"""The columns are written again, with more room, if DuckDB runs out of memory."""

import duckdb
import pytest
from pyoxigraph import Literal, NamedNode, Quad, Store

from scholargraph.columns import writer
from scholargraph.errors import StoreError
from scholargraph.store.folder import StoreFolder
from scholargraph.update.writer import _translated_errors


def test_a_half_written_file_gives_way_to_a_second_attempt(tmp_path, monkeypatch):
    store = Store()
    store.extend(Quad(NamedNode(f"urn:x:{n}"), NamedNode("urn:x:p"), Literal(n)) for n in range(100))
    count_parts, limits = writer.count_parts, []

    def failing_once(connection, *arguments):
        limits.append(connection.execute("SELECT current_setting('memory_limit')").fetchone()[0])
        if len(limits) == 1:
            raise duckdb.OutOfMemoryException("Out of Memory Error")
        return count_parts(connection, *arguments)

    monkeypatch.setattr(writer, "count_parts", failing_once)
    assert writer.write_temporary_columns(store, tmp_path).base_rows == 100
    assert limits == ["640.0 MiB", "1.2 GiB"]


def test_a_want_of_memory_is_not_blamed_on_the_folder(tmp_path):
    with pytest.raises(StoreError, match="Try again") as raised, _translated_errors(StoreFolder(tmp_path)):
        raise OSError("Out of Memory Error: could not allocate block of size 256.0 KiB")
    assert "permissions" not in str(raised.value)
