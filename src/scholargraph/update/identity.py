"""The steps of identity on the index: only the components whose claims have changed are resolved again."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from scholargraph.index.claims import ClaimChanges
from scholargraph.index.findings import identity_of
from scholargraph.index.index import Index
from scholargraph.index.work_lists import KeyList, KeySet
from scholargraph.model import claims, keys
from scholargraph.model.claims import Claim
from scholargraph.processes import Pool
from scholargraph.reachability import components_of
from scholargraph.resolve.identity import rekeyed_award, resolve_identity
from scholargraph.resolve.publishers import partners_on_serial
from scholargraph.transform import encoding
from scholargraph.transform.entities import claims_implied_by

_SEEDS = 4000
_WORKS_IN_BATCH = 300
_MOST_CLAIMS_IN_HAND = 50_000


class Affected(NamedTuple):
    """What the steps so far have left for the later ones to do."""

    keys: KeyList
    """The keys, canonical or not, whose entities must be merged again."""
    awards: KeySet
    """The awards whose funder may have another canonical key."""
    is_everything: bool = False
    """Whether nothing has been merged yet, so that no change of identity need be followed up."""


def resolve(index: Index, changes: ClaimChanges, affected: Affected) -> None:
    """Weigh the claims of each changed component, store its aliases, and add to `affected`."""
    for seeds in changes.keys.batches(_SEEDS):
        members, found = _components(index, seeds)
        changes.keys.discard(members)
        aliases, findings, without_doi = resolve_identity(found)
        old = index.aliases.among(members)
        changed = sorted(key for key in old.keys() | aliases.keys() if old.get(key) != aliases.get(key))
        index.aliases.replace(
            old=[key for key in changed if key in old],
            new=[(key, aliases[key]) for key in changed if key in aliases],
        )
        doi_changes = index.aliases.exchange_without_doi(members, without_doi)
        index.findings.forget(map(identity_of, members))
        index.findings.add((identity_of(key), finding) for key, finding in findings)
        affected.awards.add(key for key in members if key.startswith("award:"))
        affected.keys.add(key for key in members if key.startswith("issn:"))  # for the claims that they imply
        if affected.is_everything:
            continue
        # Both the entity that a key left and the one that it joined have changed.
        affected.keys.add([*changed, *(old[key] for key in changed if key in old)])
        # A correction that parts two keys can move a mention without changing any alias.
        ends = {
            key for claim in found if claim.grade == claims.DIFFERENT for key in (claim.weak, claim.strong)
        }
        parted, _ = _components(index, list((ends | changes.parted) & members))
        index.descriptions.add_linking_to([*changed, *parted, *doi_changes], affected.keys)
        index.claims.add_awards_of(changed, affected.awards)


def _components(index: Index, seeds: list[str]) -> tuple[set[str], dict[Claim, int]]:
    """Collect the keys and the claims that are connected to these keys."""
    members, counted = components_of(
        seeds, lambda some: index.claims.about(some).items(), lambda one: (one[0].weak, one[0].strong)
    )
    return members, dict(counted)


def imply_claims(index: Index, pool: Pool, affected: Affected) -> ClaimChanges:
    """Replace the claims that the affected works and journals imply."""
    entities, changes = index.key_set(), index.claims.no_changes()
    index.entities.add_affected_by(affected.keys, entities)
    counts: Counter[Claim] = Counter()
    counts.subtract(index.claims.take_implied(entities))
    of_works = pool.map(claims_implied_by, _works_that_can_imply(index, entities))
    for by_work in chain(of_works, _implied_by_serials(index, entities)):
        index.claims.add_implied(by_work)
        counts.update(claim for _, implied in by_work for claim in implied)
        if len(counts) > _MOST_CLAIMS_IN_HAND:
            index.claims.change_counts(counts, changes)
            counts.clear()
    index.claims.change_counts(counts, changes)
    return changes


def _implied_by_serials(index: Index, entities: KeySet) -> Iterator[list[tuple[str, list[Claim]]]]:
    for some in entities.batches(_SEEDS, ["issn:"]):
        serials = sorted(set(some) - index.aliases.among(some).keys())
        canonical = {key: key for key in serials} | {
            alias: key for key, alias in index.aliases.of_entities(serials)
        }
        made: dict[str, list[Claim]] = {}
        for claim in index.claims.made_for(list(canonical)):
            made.setdefault(canonical[claim.weak], []).append(claim)
        yield [(key, sorted(partners_on_serial(some_claims))) for key, some_claims in made.items()]


def _works_that_can_imply(index: Index, entities: KeySet) -> Iterator[list[tuple[str, list[bytes]]]]:
    """Yield batches of works, each with the descriptions from its own records."""
    batch: dict[str, list[bytes]] = {}
    for some in entities.batches(_WORKS_IN_BATCH, keys.OF_WORKS):
        able = [key for key, flags in index.descriptions.flags(some).items() if encoding.can_imply(flags)]
        for row in index.descriptions.of_entities(able):
            if row.flags & encoding.OWN_WORK:
                batch.setdefault(row.entity, []).append(row.body)
        if len(batch) >= _WORKS_IN_BATCH:
            yield list(batch.items())
            batch = {}
    if batch:
        yield list(batch.items())


def rekey_awards(index: Index, affected: Affected) -> ClaimChanges:
    """Replace the claims that give the affected awards a key under their funder's present key."""
    changes = index.claims.no_changes()
    for awards in affected.awards.batches(_SEEDS):
        funders = {keys.award_parts(award)[0] for award in awards}
        canonical = index.texts.matched_funders(funders) | index.aliases.among(funders)
        joins = index.joins.among({*funders, *canonical.values()})
        counts: Counter[Claim] = Counter()
        for claim in index.claims.made_for(awards):
            funder = keys.award_parts(claim.weak)[0]
            funder = canonical.get(funder, funder)
            if claim.grade == claims.REKEYED:
                counts[claim] -= 1
            elif claim.grade == claims.AWARD and (
                new := rekeyed_award(claim.weak, joins[funder].leader if funder in joins else funder)
            ):
                counts[new] += 1
        index.claims.change_counts(counts, changes)
    return changes
