"""What each archived record has added to the index."""

from collections.abc import Iterable

from scholargraph.index.compression import Compression
from scholargraph.index.database import EACH, Database, as_json
from scholargraph.transform.records import RecordLedger, decode_record_ledger

SCHEMA = "CREATE TABLE records (number INTEGER PRIMARY KEY, ledger BLOB NOT NULL);"


class Records:
    """The ledger of each record, by its number in the archive."""

    def __init__(self, db: Database, compression: Compression) -> None:
        self._db, self._compression = db, compression

    def add(self, ledgers: Iterable[tuple[int, bytes]]) -> None:
        rows = [(number, self._compression.compress("records", "", ledger)) for number, ledger in ledgers]
        self._db.run_many("INSERT INTO records VALUES (?, ?)", rows)

    def take(self, numbers: list[int]) -> list[RecordLedger]:
        """Remove the ledgers of these records, and return those that there were."""
        listed = as_json(numbers)
        stored = self._db.column(f"SELECT ledger FROM records WHERE number IN {EACH}", listed)
        self._db.run(f"DELETE FROM records WHERE number IN {EACH}", listed)
        return [decode_record_ledger(self._compression.decompress(ledger)) for ledger in stored]
