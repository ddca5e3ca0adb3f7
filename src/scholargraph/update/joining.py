"""Joining in the index: which blocks need another look, and which entities must then be merged again."""

from collections.abc import Iterator

from scholargraph.index.index import Index
from scholargraph.index.joins import ChangedBlocks
from scholargraph.joining.people import match_blocks
from scholargraph.joining.proposals import accepted, proposed_in
from scholargraph.model.joins import Join
from scholargraph.processes import Pool
from scholargraph.reachability import components_of
from scholargraph.update.identity import Affected
from scholargraph.update.merge import MergeResults

_SEEDS = 2000
_SIGNATURES_IN_BATCH = 3000

PairsApart = set[tuple[str, str]]


def switch_joining(index: Index, affected: Affected, kinds: tuple[str, ...]) -> None:
    """Record what is to be joined. If that has changed, every entity must offer its traits afresh."""
    if kinds != index.joins.kinds():
        index.joins.set_kinds(kinds)
        index.entities.add_all((), affected.keys)


def kept_apart(index: Index, corrected: dict[str, str | None]) -> PairsApart:
    """Collect the pairs that corrections keep apart. A name that is to mean nothing is apart from itself."""
    return index.claims.kept_apart() | {(key, key) for key, meaning in corrected.items() if meaning is None}


def join_twins(index: Index, merged: MergeResults, apart: PairsApart, parted: set[str]) -> Affected:
    """Bring the joins of organisations, venues and works up to date, and return what that changes.

    `parted` has the keys that have begun or ceased to be `apart` from another.
    """
    joins, touched = index.joins, index.key_set()
    touched.add(parted)
    joins.withdraw_proposals(merged.twin_blocks, touched)
    for block, members in joins.shared_blocks(merged.twin_blocks):
        if proposed := proposed_in(block, members):
            joins.propose(block, proposed)
            touched.add(join.follower for join in proposed)

    changed: set[Join] = set()
    for seeds in touched.batches(_SEEDS):
        keys, proposals = components_of(seeds, joins.proposals_about, lambda one: (one.follower, one.leader))
        touched.discard(keys)
        old = set(joins.among(keys).values())
        new = set(accepted(proposals, {one.key: one.schemes for one in joins.traits_of(keys)}, apart))
        joins.replace(old - new, new - old)
        changed |= old ^ new
    return _affected_by(index, changed)


def _affected_by(index: Index, changed: set[Join]) -> Affected:
    affected = Affected(index.key_list(), index.key_set())
    if followers := sorted({join.follower for join in changed}):
        names = [*followers, *(alias for _, alias in index.aliases.of_entities(followers))]
        affected.keys.add([*followers, *(join.leader for join in changed)])
        index.descriptions.add_linking_to(names, affected.keys)
        texts = index.texts.matched_to(followers)
        index.texts.add_users_of(list(texts), affected.keys)
        index.claims.add_awards_of([*names, *texts.values()], affected.awards)
    return affected


def join_people(index: Index, pool: Pool, changed: ChangedBlocks, apart: PairsApart) -> Affected:
    """Match the authors of each changed block afresh, and return the works whose matches have changed."""

    def batches() -> Iterator[tuple[list[list[bytes]], PairsApart]]:
        batch: list[list[bytes]] = []
        size = 0
        for block in index.signatures.open_blocks(changed):
            batch.append(block)
            size += len(block)
            if size >= _SIGNATURES_IN_BATCH:
                yield batch, apart
                batch, size = [], 0
        yield batch, apart

    affected = Affected(index.key_list(), index.key_set())
    affected.keys.add(index.signatures.exchange_matches(changed, pool.map(match_blocks, batches())))
    return affected
