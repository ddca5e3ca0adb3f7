"""Claims that no record makes alone, but that two records of one work make together.

If Crossref has an ORCID iD for the third author and OpenAlex has only an author id, the two are
one person. Without the claim, that person would be two nodes as soon as Crossref was loaded.
"""

from scholargraph.cleaning.text import fold, same_person_name
from scholargraph.model import claims, keys
from scholargraph.model.claims import Claim
from scholargraph.model.descriptions import Description, Work
from scholargraph.resolve.alignment import align
from scholargraph.resolve.authors import author_lists
from scholargraph.resolve.ranking import ranked_works


def may_infer(work: Work) -> bool:
    """A cheap test that both sides must pass before `inferred_claims` can find anything."""
    if work.funders:
        return True
    if work.source == "openalex":
        return any(len(one.person.keys) == 1 and one.person.keys[0][:5] != "orcid" for one in work.authors)
    return any(one.person.keys for one in work.authors)


def inferred_claims(described: list[Description]) -> set[Claim]:
    works = ranked_works(described)
    return _people(works) | _funders(works)


def _people(works: list[Work]) -> set[Claim]:
    first, second = author_lists(works)
    if not first or not second:
        return set()
    found = set()
    for i, j in align(first.authors, second.authors).items():
        one, other = first.authors[i], second.authors[j]
        ids = sorted((*one.person.keys, *other.person.keys))
        is_pair = (
            [keys.scheme(key) for key in ids] == ["openalex", "orcid"]
            and one.person.keys
            and other.person.keys
        )
        if is_pair and same_person_name(one.byline or "", other.byline or ""):
            found.add(Claim(ids[0], ids[1], claims.INFERRED))
    return found


def _funders(works: list[Work]) -> set[Claim]:
    """Funders of one name on one work are one funder."""
    by_name: dict[str, set[str]] = {}
    for work in works:
        for funder in work.funders:
            if funder.name and funder.keys[0].startswith("openalex:"):
                by_name.setdefault(fold(funder.name), set()).add(funder.keys[0])
    twins = {name: min(ids) for name, ids in by_name.items() if len(ids) == 1}
    found = set()
    for work in works:
        for funder in work.funders:
            if (twin := twins.get(fold(funder.name or ""))) and funder.keys[0].startswith(keys.FUNDER_ID):
                found.add(Claim(twin, funder.keys[0], claims.INFERRED))
        for grant in work.grants:
            # A bare name means other funders elsewhere, so only its awards here are joined.
            named = grant.funder if grant.funder and grant.funder.keys[0].startswith("funder:") else None
            if named and grant.number and (twin := twins.get(fold(named.name or ""))):
                award = keys.award(twin, grant.number)
                found |= {Claim(grant.keys[0], award, claims.INFERRED), Claim(award, award, claims.AWARD)}
    return found
