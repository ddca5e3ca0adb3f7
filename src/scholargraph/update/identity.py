"""Settling identity in the index: resolves the components whose claims changed, and marks who is affected."""

from collections import Counter

import msgspec

from scholargraph.index.index import EACH, Index, as_json
from scholargraph.model import claims, keys
from scholargraph.model.claims import Claim
from scholargraph.processes import Pool
from scholargraph.resolve.identity import rekeyed_award, resolve_identity
from scholargraph.transform import contributions as filing
from scholargraph.transform.entities import infer_claims
from scholargraph.update.merge import collect_dirty, inference_batches

_SEEDS = 4000
_decode_claims = msgspec.msgpack.Decoder(list[Claim]).decode


def settle_identity(index: Index, pool: Pool) -> None:
    """Afterwards the aliases are final, and `dirty` lists the entities that must be merged again."""
    _resolve_unsettled(index)
    # Which records share a work is now known, and nothing below can change it.
    collect_dirty(index)
    _refresh_inferred(index, pool)
    _resolve_unsettled(index)
    settle_awards(index)


def settle_awards(index: Index) -> None:
    """The last step, which is taken again when funders' names have been matched."""
    _rekey_awards(index)
    index.db.execute("DELETE FROM awards")
    _resolve_unsettled(index)
    index.db.execute("INSERT INTO touched SELECT key FROM dirty CROSS JOIN aliases USING (key)")
    collect_dirty(index)


def _resolve_unsettled(index: Index) -> None:
    while seeds := index.column("SELECT key FROM unsettled LIMIT ?", _SEEDS):
        members, found = _components(index, seeds)
        listed = as_json(list(members))
        index.db.execute(f"DELETE FROM unsettled WHERE key IN {EACH}", (listed,))
        aliases, findings = resolve_identity(found)
        old = dict(index.db.execute(f"SELECT key, canonical FROM aliases WHERE key IN {EACH}", (listed,)))
        changed = sorted(key for key in old.keys() | aliases.keys() if old.get(key) != aliases.get(key))
        index.db.executemany("DELETE FROM aliases WHERE key = ?", [(key,) for key in changed if key in old])
        index.db.executemany(
            "INSERT INTO aliases VALUES (?, ?)", [(k, aliases[k]) for k in changed if k in aliases]
        )
        index.db.execute(
            "DELETE FROM findings WHERE owner IN (SELECT '=' || value FROM json_each(?))", (listed,)
        )
        index.add_findings(("=" + key, finding) for key, finding in findings)
        if index.has_links:
            _mark_affected(index, changed, old, members, found)


def _components(index: Index, seeds: list[str]) -> tuple[set[str], set[Claim]]:
    members, frontier = set(seeds), seeds
    found: set[Claim] = set()
    while frontier:
        listed = as_json(frontier)
        rows = index.db.execute(
            f"SELECT weak, strong, grade, label FROM claims WHERE weak IN {EACH} "
            f"UNION ALL SELECT weak, strong, grade, label FROM claims WHERE strong IN {EACH}",
            (listed, listed),
        ).fetchall()
        new = set(rows) - found
        found.update(map(Claim._make, new))
        frontier = list({key for claim in new for key in claim[:2]} - members)
        members.update(frontier)
    return members, found


def _mark_affected(
    index: Index, changed: list[str], old: dict[str, str], members: set[str], found: set[Claim]
) -> None:
    # Both the entity that a key left and the one that it joined have changed.
    left = {old.get(key, key) for key in changed}
    index.enlist("dirty", left)
    index.enlist("touched", [*changed, *left])
    # A correction that parts two keys can move a mention without changing any alias.
    ends = {key for claim in found if claim.grade == claims.DIFFERENT for key in claim[:2]}
    parted = _components(index, list((ends | index.parted_changed) & members))[0]
    index.db.execute(
        "INSERT INTO touched SELECT d.key FROM links l JOIN descriptions d ON d.id = l.description "
        f"WHERE l.target IN {EACH}",
        (as_json([*changed, *parted]),),
    )
    for key in changed:
        index.db.execute(
            "INSERT OR IGNORE INTO awards SELECT weak FROM claims WHERE weak >= ? AND weak < ?",
            (f"award:{key}|", f"award:{key}}}"),
        )


def _refresh_inferred(index: Index, pool: Pool) -> None:
    changes: Counter[Claim] = Counter()
    for (old,) in index.db.execute("SELECT claims FROM dirty CROSS JOIN inferred USING (key)"):
        changes.subtract(_decode_claims(old))
    index.db.execute("DELETE FROM inferred WHERE key IN (SELECT key FROM dirty)")
    for results in pool.map(infer_claims, inference_batches(index)):
        rows = [(key, filing.encode(found)) for key, found in results if found]
        index.db.executemany("INSERT INTO inferred VALUES (?, ?)", rows)
        changes.update(claim for _, found in results for claim in found)
        if len(changes) > 50_000:
            index.count_claims(changes)
            changes.clear()
    index.count_claims(changes)


def _rekey_awards(index: Index) -> None:
    last = ""
    while awards := index.column("SELECT key FROM awards WHERE key > ? LIMIT ?", last, _SEEDS):
        last = awards[-1]
        funders = as_json(list({keys.award_parts(award)[0] for award in awards}))
        canonical = dict(
            index.db.execute(f"SELECT key, canonical FROM aliases WHERE key IN {EACH}", (funders,))
        )
        matched = (
            f"SELECT key, json_extract(matches, '$[0][0]') FROM texts WHERE key IN {EACH} AND matches NOT "
            "NULL"
        )
        canonical = dict(index.db.execute(matched, (funders,))) | canonical
        changes: Counter[Claim] = Counter()
        rows = index.db.execute(
            f"SELECT weak, strong, grade FROM claims WHERE weak IN {EACH}", (as_json(awards),)
        )
        for award, strong, grade in rows.fetchall():
            funder = keys.award_parts(award)[0]
            if grade == claims.REKEYED:
                changes[Claim(award, strong, grade)] -= 1
            elif grade == claims.AWARD and (claim := rekeyed_award(award, canonical.get(funder, funder))):
                changes[claim] += 1
        index.count_claims(changes)
