"""The steps of identity, as shuffles."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

import msgspec

from scholargraph.cluster.components import centres, connected, star_rows
from scholargraph.cluster.described import claim_rows, decode_counted, flags_of
from scholargraph.cluster.lookups import answers_in, as_dict, look_up, questions
from scholargraph.cluster.tables import Rows, Table, Tables, by_key, pairs, rows
from scholargraph.model import claims, keys
from scholargraph.model.claims import Claim
from scholargraph.model.findings import Finding
from scholargraph.resolve.identity import rekeyed_award, resolve_identity
from scholargraph.resolve.implied_claims import implied_claims
from scholargraph.resolve.publishers import partners_on_serial
from scholargraph.transform.encoding import OWN_WORK, can_imply, decode_description, encode

_decode_claim = msgspec.msgpack.Decoder(tuple[Claim, int]).decode


class Resolved(NamedTuple):
    """The result of weighing all the claims so far."""

    claims: Table
    """The claims, by their weak key."""
    stars: Table
    aliases: Table
    """Each key that is not canonical, with the one that is."""
    findings: Table
    """A list of findings for each partition."""
    without_doi: Table
    """A row with an empty value for each key of each work that is known to have no DOI."""


def imply_claims(tables: Tables, described: Table, resolved: Resolved) -> Table:
    """Bring together each work's records and each journal's publishers, and find the claims that they imply.

    `described` is shuffled.
    """
    works = tables.shuffle(tables.step(_own_records, described, resolved.aliases))
    serials = tables.shuffle(tables.step(_publishers, resolved.claims, resolved.aliases))
    return tables.step(_imply, works, serials)


def rekey_awards(tables: Tables, resolved: Resolved) -> Table:
    """Look up each award's funder, and claim a new key for the award if the funder has a stronger one."""
    funders = look_up(tables, tables.step(_ask_for_funders, resolved.claims), resolved.aliases)
    return tables.step(_rekey, resolved.claims, funders)


def resolve(tables: Tables, new: Table, before: Resolved) -> Resolved:
    """Bring each component's claims together, and weigh them there."""
    edges = tables.step(_edges, new)
    stars = connected(tables, edges, before.stars)
    made = tables.shuffle(new, before.claims)
    components = tables.shuffle(tables.step(_by_component, made, stars))
    aliases, findings, without_doi = tables.split(tables.step(_weigh, components), 3)
    return Resolved(made, stars, tables.shuffle(aliases), findings, without_doi)


def _claims(partition: Rows) -> Counter[Claim]:
    counts: Counter[Claim] = Counter()
    for _, value in pairs(partition):
        claim, count = _decode_claim(value)
        counts[claim] += count
    return counts


def _edges(made: Rows) -> Rows:
    return star_rows((claim.weak, claim.strong) for claim in _claims(made))


def _by_component(made: Rows, stars: Rows) -> Rows:
    centre = centres(stars)
    return rows(
        (centre.get(claim.weak, claim.weak), encode((claim, count))) for claim, count in _claims(made).items()
    )


def _weigh(components: Rows) -> tuple[Rows, list[Finding], Rows]:
    aliases, findings, without_doi = resolve_identity(_claims(components))
    return (
        rows((key, canonical.encode()) for key, canonical in aliases.items()),
        [one for _, one in findings],
        rows((key, b"") for key in without_doi),
    )


def _own_records(described: Rows, aliases: Rows) -> Rows:
    canonical = as_dict(aliases)
    return rows(
        (canonical.get(key, key), value)
        for key, value in pairs(described)
        if decode_counted(value).encoded.flags & OWN_WORK
    )


def _publishers(made: Rows, aliases: Rows) -> Rows:
    canonical = as_dict(aliases)
    given = (claim for claim in _claims(made) if claim.grade == claims.PUBLISHER)
    return rows((canonical.get(claim.weak, claim.weak), encode((claim, 1))) for claim in given)


def _imply(works: Rows, serials: Rows) -> Rows:
    of_serials = (
        claim
        for made in by_key(serials, _decode_claim).values()
        for claim in partners_on_serial(one for one, _ in made)
    )
    of_works = (
        claim
        for key, counted in by_key(works, decode_counted).items()
        if key.startswith(keys.OF_WORKS) and can_imply(flags_of(counted))
        for claim in implied_claims([decode_description(one.encoded.body) for one in counted])
    )
    return claim_rows(chain(of_works, of_serials))


def _awards(made: Rows) -> dict[str, str]:
    """Return each award that is in use, with its funder."""
    return {one.weak: keys.award_parts(one.weak)[0] for one in _claims(made) if one.grade == claims.AWARD}


def _ask_for_funders(made: Rows) -> Rows:
    return questions(_awards(made).values(), made)


def _rekey(made: Rows, answers: Rows) -> Rows:
    canonical = answers_in(answers)
    rekeyed = (rekeyed_award(award, canonical.get(funder, funder)) for award, funder in _awards(made).items())
    return claim_rows(filter(None, rekeyed))
