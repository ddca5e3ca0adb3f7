"""What was last made of each entity, against which the next build of it is compared."""

from collections.abc import Iterable, Iterator, Sequence

from scholargraph.index.compression import Compression
from scholargraph.index.database import EACH, Database, as_json
from scholargraph.index.work_lists import KeyList, KeySet, begins_with
from scholargraph.rdf.iris import iri_of
from scholargraph.transform.batches import EntityRow
from scholargraph.transform.encoding import short_hash

SCHEMA = """
CREATE TABLE entities (
    key TEXT NOT NULL UNIQUE,
    iri_hash INTEGER NOT NULL,
    ledger_size INTEGER NOT NULL,
    body BLOB NOT NULL  -- the ledger and then the triples, compressed together since they share their keys
);
CREATE INDEX entities_by_iri ON entities (iri_hash);
"""


class Entities:
    """The ledger and the triples of each entity, by its canonical key."""

    def __init__(self, db: Database, compression: Compression) -> None:
        self._db, self._compression = db, compression

    def replace(self, old: list[str], new: Iterable[EntityRow]) -> None:
        """Remove the entities with the `old` keys, and add the `new` ones."""
        self._db.run(f"DELETE FROM entities WHERE key IN {EACH}", as_json(old))
        compress = self._compression.compress
        rows = [
            (key, iri_hash, len(ledger), compress("entities", key, ledger + triples))
            for key, iri_hash, ledger, triples in new
        ]
        self._db.run_many("INSERT INTO entities VALUES (?, ?, ?, ?)", rows)

    def among(self, keys: list[str]) -> Iterator[EntityRow]:
        sql = f"SELECT key, iri_hash, ledger_size, body FROM entities WHERE key IN {EACH}"
        for key, iri_hash, ledger_size, stored in self._db.run(sql, as_json(keys)):
            body = self._compression.decompress(stored)
            yield EntityRow(key, iri_hash, body[:ledger_size], body[ledger_size:])

    def count(self) -> int:
        return int(self._db.one("SELECT count(*) FROM entities"))

    def key_with_iri(self, iri: str, base_iri: str) -> str | None:
        found: list[str] = self._db.column("SELECT key FROM entities WHERE iri_hash = ?", short_hash(iri))
        return next((key for key in found if iri_of(key, base_iri) == iri), None)

    def every_key(self, starting: Sequence[str]) -> Iterator[str]:
        return (key for (key,) in self._db.run(f"SELECT key FROM entities WHERE {begins_with(starting)}"))

    def add_all(self, starting: Sequence[str], keys: KeyList) -> None:
        """Add to `keys` every entity whose key begins with one of these texts."""
        self._db.run(f"INSERT INTO {keys.table} SELECT key FROM entities WHERE {begins_with(starting)}")

    def add_affected_by(self, keys: KeyList, entities: KeySet) -> None:
        """Add to `entities` the canonical key of each of `keys`, and each that has ceased to be canonical."""
        sql = f"""
            INSERT OR IGNORE INTO {entities.table}
            SELECT coalesce(canonical, key)
            FROM (SELECT key FROM {keys.table} GROUP BY key) LEFT JOIN aliases USING (key)
            ORDER BY 1
        """
        self._db.run(sql)
        if self._db.one("SELECT 1 FROM entities UNION ALL SELECT 1 FROM implied"):
            former = f"""
                INSERT OR IGNORE INTO {entities.table}
                SELECT key FROM (SELECT key FROM {keys.table} GROUP BY key) AS affected
                CROSS JOIN aliases USING (key)
                WHERE EXISTS (SELECT 1 FROM entities WHERE entities.key = affected.key)
                   OR EXISTS (SELECT 1 FROM implied WHERE work = affected.key)
            """
            self._db.run(former)
