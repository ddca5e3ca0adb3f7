"""The result of identity: the canonical key of each key that is not canonical itself."""

from collections.abc import Iterable

from scholargraph.index.database import EACH, Database, as_json
from scholargraph.transform.encoding import short_hash, unpack_hashes

SCHEMA = """
CREATE TABLE aliases (key TEXT PRIMARY KEY, canonical TEXT NOT NULL, hash INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX aliases_by_canonical ON aliases (canonical);
CREATE INDEX aliases_by_hash ON aliases (hash);
"""


class Aliases:
    """Every alias, with its canonical key."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def canonical(self, key: str) -> str:
        return str(self._db.one("SELECT canonical FROM aliases WHERE key = ?", key) or key)

    def among(self, keys: Iterable[str]) -> dict[str, str]:
        """Return the canonical key of each of these that is an alias."""
        return dict(
            self._db.run(f"SELECT key, canonical FROM aliases WHERE key IN {EACH}", as_json(list(keys)))
        )

    def among_links(self, links: Iterable[bytes]) -> dict[str, str]:
        """Return the aliases that some descriptions may link to, given each one's `Encoded.links`."""
        hashes = as_json(sorted(set(unpack_hashes(b"".join(links)))))
        return dict(self._db.run(f"SELECT key, canonical FROM aliases WHERE hash IN {EACH}", hashes))

    def of_entities(self, entities: list[str]) -> list[tuple[str, str]]:
        """List each alias of these canonical keys, after its canonical key."""
        sql = f"SELECT canonical, key FROM aliases WHERE canonical IN {EACH}"
        return self._db.run(sql, as_json(entities)).fetchall()

    def has(self, key: str) -> bool:
        """Say whether a key is an alias or has one."""
        return bool(self._db.one("SELECT 1 FROM aliases WHERE key = ?1 OR canonical = ?1", key))

    def replace(self, old: list[str], new: list[tuple[str, str]]) -> None:
        """Remove the `old` aliases, and add the `new` ones, each with its canonical key."""
        self._db.run(f"DELETE FROM aliases WHERE key IN {EACH}", as_json(old))
        rows = [(key, canonical, short_hash(key)) for key, canonical in new]
        self._db.run_many("INSERT INTO aliases VALUES (?, ?, ?)", rows)
