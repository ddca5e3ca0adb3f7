"""Sharing the default graph with the user's own RDF, so that neither side deletes the other's triples."""

from pyoxigraph import RdfFormat, parse

from scholargraph.index.index import EACH, Index, as_json
from scholargraph.store.draft import Draft

_BATCH = 50_000


class SharedDraft:
    def __init__(self, index: Index, draft: Draft) -> None:
        self._index, self._draft = index, draft
        self._is_shared = False

    def apply_user_changes(self) -> int:
        """Call this first. Returns by how many the user's statements have grown."""
        index, growth, last = self._index, 0, ""
        while changed := index.column("SELECT line FROM user_changed WHERE line > ? LIMIT ?", last, _BATCH):
            last, listed = changed[-1], as_json(changed)
            wanted = set(index.column(f"SELECT line FROM user_lines WHERE line IN {EACH}", listed))
            stored = dict(
                index.db.execute(f"SELECT line, is_ours FROM user_stored WHERE line IN {EACH}", (listed,))
            )
            new, gone = list(wanted - stored.keys()), stored.keys() - wanted
            quads = list(parse("".join(new), RdfFormat.N_QUADS))
            # A new line that the store already has can only be one of ours.
            rows = [(line, quad in self._draft.store) for line, quad in zip(new, quads, strict=True)]
            index.db.executemany("INSERT INTO user_stored VALUES (?, ?)", rows)
            index.db.executemany("DELETE FROM user_stored WHERE line = ?", [(line,) for line in gone])
            self._draft.add_quads(quads)
            self._draft.remove_quads(
                list(parse("".join(line for line in gone if not stored[line]), RdfFormat.N_QUADS))
            )
            growth += len(new) - len(gone)
        self._is_shared = bool(index.one("SELECT 1 FROM user_stored"))
        return growth

    def add(self, lines: bytes) -> None:
        if self._is_shared:
            self._claim([line + "\n" for line in lines.decode().split("\n")], is_ours=True)
        self._draft.add(lines)

    def remove(self, lines: list[str]) -> None:
        if self._is_shared:
            theirs = self._claim(lines, is_ours=False)
            lines = [line for line in lines if line not in theirs]
        self._draft.remove(lines)

    def settle(self) -> None:
        self._draft.settle()

    def _claim(self, lines: list[str], *, is_ours: bool) -> set[str]:
        sql = "SELECT line FROM json_each(?) CROSS JOIN user_stored ON line = value"
        shared = self._index.column(sql, as_json(lines))
        self._index.db.execute(
            f"UPDATE user_stored SET is_ours = ? WHERE line IN {EACH}", (is_ours, as_json(shared))
        )
        return set(shared)
