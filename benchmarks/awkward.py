"""Inputs that are ordinary in some fields, and on which comparing everything with everything is slow."""

import random
import string

_SOUGHT = "supersymmetry leptoquarks resonances gluinos squarks axions monopoles gravitons charginos".split()
_QUALITIES = "heavy light neutral charged displaced boosted invisible exotic scalar composite".split()
_PRODUCTS = "photons jets muons electrons taus leptons hadrons bosons neutrinos quarks".split()
_SURNAMES = "Wang Li Zhang Liu Chen Yang Huang Zhao Wu Zhou".split()
_GIVEN_ENDINGS = "an ei ing ong ao ui".split()


def _work(name, **fields):
    return {
        "DOI": f"10.5555/{name}",
        "source": "Crossref",
        "type": "journal-article",
        "indexed": {"date-time": "2026-01-01T00:00:00Z"},
        "title": [name],
        "issued": {"date-parts": [[2020]]},
        **fields,
    }


def physics_papers(count):
    """Papers whose titles begin and end alike. Paper n cites paper n + 1 as text, and the last the first."""
    chance, titles = random.Random(1), {}
    while len(titles) < count:
        sought = f"{chance.choice(_QUALITIES)} {chance.choice(_SOUGHT)}"
        first, second = (f"{chance.choice(_QUALITIES)} {chance.choice(_PRODUCTS)}" for _ in range(2))
        titles[f"Search for new physics from {sought} with {first} and {second} with the ATLAS detector"] = (
            None
        )
    papers = [
        _work(
            f"p{n}",
            title=[title],
            author=[{"given": "G.", "family": "Aad"}],
            volume=str(100 + n // 50),
            page=str(1000 + n),
            **{"container-title": ["Physics Letters B"]},
        )
        for n, title in enumerate(titles)
    ]
    for paper, cited in zip(papers, [*papers[1:], papers[0]], strict=True):
        text = f"G. Aad et al., {cited['title'][0]}, Phys. Lett. B {cited['volume']} (2020) {cited['page']}"
        paper["reference"] = [{"key": "1", "unstructured": text}]
    return papers


def collaboration(count):
    """One paper in both sources, by authors with ten surnames. Crossref has only their initials."""
    chance, names = random.Random(1), []
    for _ in range(count):
        given = [chance.choice(string.ascii_uppercase) + chance.choice(_GIVEN_ENDINGS) for _ in range(2)]
        names.append((given, chance.choice(_SURNAMES)))
    deposited = [{"given": f"{a[0]}. {b[0]}.", "family": family} for (a, b), family in names]
    profiled = [
        {"author": {"id": f"https://openalex.org/A{5_000_000_000 + n}", "display_name": f"{a} {b} {family}"}}
        for n, ((a, b), family) in enumerate(names)
    ]
    twin = {
        "id": "https://openalex.org/W1",
        "doi": "https://doi.org/10.5555/big",
        "ids": {},
        "display_name": "big",
        "publication_year": 2020,
        "updated_date": "2026-01-01",
        "referenced_works": [],
        "authorships": profiled,
    }
    return [_work("big", author=deposited), twin]
