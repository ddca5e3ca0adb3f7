"""The result of identity: the canonical key of each key that is not, and which works have no DOI."""

from collections.abc import Iterable

from scholargraph.index.database import EACH, Database, as_json
from scholargraph.model.keys import MAY_HIDE_DOI
from scholargraph.transform.encoding import short_hash, unpack_hashes

SCHEMA = """
CREATE TABLE aliases (key TEXT PRIMARY KEY, canonical TEXT NOT NULL, hash INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX aliases_by_canonical ON aliases (canonical);
CREATE INDEX aliases_by_hash ON aliases (hash);
CREATE TABLE without_doi (hash INTEGER, key TEXT, PRIMARY KEY (hash, key)) WITHOUT ROWID;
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
        return dict(self._db.run(f"SELECT key, canonical FROM aliases WHERE hash IN {EACH}", _hashes(links)))

    def without_doi_among_links(self, links: Iterable[bytes]) -> set[str]:
        """Return the keys that some descriptions may link to, and whose works are known to have no DOI."""
        if not self._db.one("SELECT 1 FROM without_doi"):
            return set()
        return set(self._db.column(f"SELECT key FROM without_doi WHERE hash IN {EACH}", _hashes(links)))

    def exchange_without_doi(self, among: set[str], now: set[str]) -> set[str]:
        """Record which of some keys are known to have no DOI, and return those for which that has changed."""
        works = [short_hash(key) for key in among if key.startswith(MAY_HIDE_DOI)]
        sql = f"SELECT key FROM without_doi WHERE hash IN {EACH}"
        before = among.intersection(self._db.column(sql, as_json(works)))
        now = {key for key in now if key.startswith(MAY_HIDE_DOI)}
        for change, keys in (
            ("DELETE FROM without_doi WHERE hash = ? AND key = ?", before - now),
            ("INSERT INTO without_doi VALUES (?, ?)", now - before),
        ):
            self._db.run_many(change, [(short_hash(key), key) for key in keys])
        return before ^ now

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


def _hashes(links: Iterable[bytes]) -> str:
    return as_json(sorted(set(unpack_hashes(b"".join(links)))))
