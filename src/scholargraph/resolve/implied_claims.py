"""Claims that no record makes alone, but that two records of one work make together.

If Crossref has an ORCID iD for the third author and OpenAlex has only an author id, the two are
one person. Without the claim, that person would be two nodes as soon as Crossref was loaded.
"""

from collections.abc import Iterator
from itertools import permutations

from scholargraph.cleaning.text import fold, same_person_name
from scholargraph.loaders import registry
from scholargraph.model import claims, keys
from scholargraph.model.claims import Claim
from scholargraph.model.descriptions import Authorship, Description, Work
from scholargraph.resolve.authors import aligned, author_lists
from scholargraph.resolve.publishers import partners_on_work
from scholargraph.resolve.ranking import ranked_works


def may_imply(work: Work) -> bool:
    """Say cheaply whether a record could take part in an implied claim, which needs two such records."""
    return bool(work.funders or work.publisher) or any(author.person.keys for author in work.authors)


def implied_claims(described: list[Description]) -> set[Claim]:
    """Find the claims that the sources' records of one work make together."""
    works = ranked_works(described)
    if len({work.source for work in works if may_imply(work)}) < 2:
        return set()
    return _people(works) | _funders(works) | partners_on_work(works)


def _people(works: list[Work]) -> set[Claim]:
    """Join an author's ORCID iD in one source to their other id in another, if the names agree."""
    lists = author_lists(works)
    if len(lists) < 2:
        return set()
    found = set()
    for group in aligned(lists, []):
        with_one_id = [author for author in group if len(author.person.keys) == 1]
        for weak, strong in permutations(with_one_id, 2):
            ids = weak.person.keys[0], strong.person.keys[0]
            is_pair = keys.scheme(ids[0]) != "orcid" and keys.scheme(ids[1]) == "orcid"
            if is_pair and same_person_name(strong.byline or "", weak.byline or ""):
                found.add(Claim(*ids, claims.IMPLIED))
        if len(group) > 1 and any(registry.only_fills_gaps(one.person.source) for one in with_one_id):
            found.update(_scopus_author(group))
    return found


def _scopus_author(group: list[Authorship]) -> Iterator[Claim]:
    """Join an author's Scopus id to the id that a service gives them, if the names agree."""
    for weak, strong in permutations([author for author in group if author.person.keys], 2):
        is_pair = weak.person.keys[0].startswith("scopus-author:")
        if is_pair and same_person_name(strong.byline or "", weak.byline or ""):
            yield Claim(weak.person.keys[0], strong.person.keys[0], claims.IMPLIED)
            return


def _funders(works: list[Work]) -> set[Claim]:
    """Join an OpenAlex funder to the Funder ID that another record of the work gives the same name."""
    by_name: dict[str, set[str]] = {}
    for work in works:
        for funder in work.funders:
            if funder.name and funder.keys[0].startswith("openalex:"):
                by_name.setdefault(fold(funder.name), set()).add(funder.keys[0])
    identified = {name: min(ids) for name, ids in by_name.items() if len(ids) == 1}
    found = set()
    for work in works:
        for funder in work.funders:
            known = identified.get(fold(funder.name or ""))
            if known and funder.keys[0].startswith(keys.FUNDER_ID):
                found.add(Claim(known, funder.keys[0], claims.IMPLIED))
        for grant in work.grants:
            # A name with no id may mean other funders on other works, so only this work's awards are joined.
            named = grant.funder if grant.funder and grant.funder.keys[0].startswith("funder:") else None
            if named and grant.number and (known := identified.get(fold(named.name or ""))):
                award = keys.award(known, grant.number)
                found |= {Claim(grant.keys[0], award, claims.IMPLIED), Claim(award, award, claims.AWARD)}
    return found
