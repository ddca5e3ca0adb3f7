"""The index as a whole: its file, its transaction and its tables.

It has what the records say, by key, and what was last made of that. Like a generation, it is
derived from the archive, so its layout is free to change between releases.
"""

from pathlib import Path

from scholargraph.archive.checksums import Checksums
from scholargraph.archive.database import connect
from scholargraph.errors import DamagedError, OutdatedError
from scholargraph.index import (
    aliases,
    candidates,
    citations,
    claims,
    compression,
    descriptions,
    entities,
    findings,
    joins,
    own_lines,
    records,
    signatures,
    staff,
    texts,
)
from scholargraph.index.database import Database
from scholargraph.index.work_lists import KeyList, KeySet

_PARTS = (
    compression,
    records,
    descriptions,
    claims,
    aliases,
    entities,
    citations,
    findings,
    own_lines,
    candidates,
    texts,
    joins,
    signatures,
    staff,
)
SCHEMA = "CREATE TABLE state (generation INTEGER NOT NULL); INSERT INTO state VALUES (0);" + "".join(
    part.SCHEMA for part in _PARTS
)
_LAYOUT = 6
"""Raise this, and `RULES_VERSION`, when a table changes. The first release's index has 0."""


class Index:
    """One transaction on an index.

    A reader sees it as it was when opened, whatever is committed meanwhile.
    """

    def __init__(self, path: Path, *, write: bool = False, new: bool = False) -> None:
        self.path = path
        self.is_new = new
        self._connection = connect(path, write=write, create=new)
        self._db = db = Database(self._connection)
        try:
            self._begin(write=write)
            self.generation: int = db.one("SELECT generation FROM state")
            """The number of the generation that it reflects."""
            compressing = compression.Compression(db)
            self.descriptions = descriptions.Descriptions(db, compressing)
        except BaseException:
            self._connection.close()
            raise
        self.records = records.Records(db, compressing)
        self.claims = claims.Claims(db)
        self.aliases = aliases.Aliases(db)
        self.entities = entities.Entities(db, compressing)
        self.citations = citations.Citations(db, is_new=new)
        self.findings = findings.Findings(db)
        self.own_lines = own_lines.OwnLines(db)
        self.candidates = candidates.Candidates(db)
        self.texts = texts.Texts(db)
        self.joins = joins.Joins(db)
        self.signatures = signatures.Signatures(db)
        self.staff = staff.Staff(db)

    def _begin(self, *, write: bool) -> None:
        if self.is_new:
            # Nobody reads it until it is published, and a crash discards it.
            self._connection.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF")
            self._connection.executescript(f"PRAGMA user_version = {_LAYOUT}; {SCHEMA}")
        if write:
            self._connection.executescript("PRAGMA cache_size = -65536; PRAGMA temp.cache_size = -16384")
        self._db.run("BEGIN")
        if not self._db.one("SELECT 1 FROM sqlite_master"):
            raise DamagedError(f"The index {self.path} is empty")
        if self._db.one("PRAGMA user_version") != _LAYOUT:
            raise OutdatedError(
                f"The graph in {self.path.parents[1]} is out of date: it was built by another release of "
                "scholargraph"
            )
        self._checksums = Checksums(self._connection)
        if write:
            self._checksums.follow()

    def close(self) -> None:
        self._connection.close()

    def key_list(self) -> KeyList:
        return KeyList(self._db)

    def key_set(self) -> KeySet:
        return KeySet(self._db)

    def write_ahead(self) -> None:
        """Do now the writing that `commit` would wait for, if no reader could see it."""
        if self.is_new:
            self._checksums.save()
            self._db.run("COMMIT")
            self._db.run("BEGIN")

    def commit(self, generation: int) -> None:
        self._db.run("UPDATE state SET generation = ?", generation)
        self._checksums.save()
        self._db.run("COMMIT")
        if self.is_new:
            self._db.run("PRAGMA journal_mode = WAL")
