"""Seeded, realistic records in both sources' formats.

    python benchmarks/generate.py 20000 DIRECTORY

Half of the works are in both sources, and a quarter in each alone. Citations, authors, venues and
subjects are skewed, and the oddities of real records occur at about their real rates. A work
depends only on the seed and its number, so a small set is the start of a large one.
"""

import gzip
import random
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import msgspec

OPENALEX = "https://openalex.org/"
_SYLLABLES = (
    "ba be bo da del di fen gar hol ka kel li lo ma mer mi na nor pa qui ra ros sa ta tor u va wen ya zo"
)
_WORDS = [a + b + c for a in _SYLLABLES.split() for b in _SYLLABLES.split() for c in ("", "n", "tic", "sis")]


def skewed(rng, size):
    """A number below `size`; the low ones come up far more often."""
    return int(size * rng.random() ** 3)


def words(rng, count):
    return [_WORDS[skewed(rng, len(_WORDS))] for _ in range(count)]


@cache
def name_of(kind, number, count=2):
    return " ".join(random.Random(f"{kind}{number}").sample(_WORDS, count)).title()


def orcid(number):
    digits, total = f"00090{number:010}", 0
    for digit in digits:
        total = (total + int(digit)) * 2
    digits += "0123456789X"[(12 - total % 11) % 11]
    return "https://orcid.org/" + "-".join(digits[start : start + 4] for start in range(0, 16, 4))


def ror_id(number):
    return f"https://ror.org/0z{number:05}00"


def issn(number):
    digits = f"{9000000 + number}"
    check = -sum(int(digit) * (8 - place) for place, digit in enumerate(digits)) % 11
    return f"{digits[:4]}-{digits[4:]}{'0123456789X'[check]}"


def doi(number):
    if number % 125 == 7:
        return f"10.5555/(sici)0000-0019(1999)7:2<{number}::aid-zz3>3.0.co;2-#"
    return f"10.5555/gen.{number}"


def in_crossref(number):
    return number % 4 != 3


def in_openalex(number):
    return number % 4 != 2


def has_doi(number):
    return in_crossref(number) or number % 8 == 3


class Work:
    """The facts that both sources describe. A later `version` is the same work, revised."""

    def __init__(self, number, seed=1, version=0):
        rng = self.rng = random.Random(f"{seed}/{number}")
        self.number, self.version = number, version
        self.date = [rng.randint(1995, 2026), rng.randint(1, 12), rng.randint(1, 28)]
        self.title = " ".join(words(rng, rng.randint(5, 14))).capitalize()
        self.abstract = words(rng, rng.randint(60, 200))
        self.venue = skewed(rng, 50 + number // 50)
        count = 2918 if number % 50_000 == 4001 else 140 if number % 400 == 1 else 1 + skewed(rng, 12)
        self.authors = list(dict.fromkeys(skewed(rng, 5000 + number * 2) for _ in range(count)))
        earlier = [skewed(rng, number) for _ in range(rng.randint(0, 20))] if number else []
        self.cites = earlier + [10**7 + skewed(rng, 10**5 + 10 * number) for _ in range(rng.randint(0, 16))]
        self.funder = skewed(rng, 2000) if rng.random() < 0.3 else None
        self.cited_by = skewed(rng, 300) + 3 * version
        self.topics = list(dict.fromkeys(skewed(rng, 4000) for _ in range(3)))
        self.concepts = list(dict.fromkeys(skewed(rng, 30_000) for _ in range(rng.randint(3, 14))))
        if version:
            revision = random.Random(f"{seed}/{number}/{version}")
            self.cites = [*self.cites[1:], skewed(revision, number + 1), skewed(revision, number + 1)]
            if revision.random() < 0.2:
                self.title += " revisited"
                self.authors = [*self.authors, skewed(revision, 5000)]

    def sometimes(self, oddity, share):
        return random.Random(f"{oddity}/{self.number}").random() < share

    def crossref(self):
        number = self.number
        authors = [self._crossref_author(person) for person in self.authors]
        if self.sometimes("group", 0.005):
            authors.append({"name": f"The {name_of('group', number)} Consortium", "affiliation": []})
        if self.sometimes("nameless", 0.001):
            authors.append({"sequence": "additional", "affiliation": []})
        if self.sometimes("twice", 0.002):
            authors.append(authors[0])
        references = [self._reference(place, cited) for place, cited in enumerate(self.cites)]
        if self.sometimes("self", 0.001):
            references.append({"key": "self", "DOI": doi(number)})
        if self.sometimes("malformed", 0.002):
            references.append({"key": "bad", "DOI": "10.5555/gen‐1."})
        title = self.title
        if self.sometimes("markup", 0.025):
            title = f"<i>{title}</i> under\nCO<sub>2</sub> &amp; heat"
        if self.sometimes("mojibake", 0.005):
            title += " in MÃ¼nster \ufffd"
        record = {
            "indexed": {"date-time": f"{2025 + self.version}-03-01T00:00:00Z"},
            "source": "Crossref",
            "DOI": doi(number),
            "type": "journal-article",
            "title": [] if self.sometimes("untitled", 0.03) else [title],
            "issued": {
                "date-parts": [
                    [None] if self.sometimes("undated", 0.02) else self.date[: 1 + min(number % 7, 2)]
                ]
            },
            "author": [] if self.sometimes("anonymous", 0.1) else authors,
            "container-title": [f"Journal of {name_of('venue', self.venue)}"],
            "ISSN": [
                issn(2 * self.venue),
                "1234-5678" if self.sometimes("issn", 0.002) else issn(2 * self.venue + 1),
            ],
            "publisher": name_of("publisher", self.venue % 40),
            "member": str(90_000 + self.venue % 40),
            "volume": str(self.date[0] - 1990),
            "issue": str(self.date[1]),
            "page": f"{number % 900}-{number % 900 + 11}",
            "language": "xx" if self.sometimes("language", 0.001) else "en",
            "license": [{"URL": "https://creativecommons.org/licenses/by/4.0/", "content-version": "vor"}],
            "link": [{"URL": f"https://publisher.example/{doi(number)}.pdf", "content-version": "vor"}],
            "is-referenced-by-count": self.cited_by,
            "reference-count": len(references),
            "reference": references,
        }
        if number % 5 == 0:
            record["abstract"] = f"<jats:p>{' '.join(self.abstract)}</jats:p>"
        if self.funder is not None:
            award = f"A-{number // 3:06}" + (f", B-{number:06}" if self.sometimes("awards", 0.02) else "")
            named = {} if self.sometimes("funder", 0.2) else {"DOI": f"10.13039/{999900000000 + self.funder}"}
            record["funder"] = [{"name": name_of("funder", self.funder), "award": [award], **named}]
        if self.sometimes("notice", 0.002):
            record["update-to"] = [{"DOI": doi(number if number % 3 else number // 2), "type": "retraction"}]
        if self.sometimes("preprint", 0.005):
            record["relation"] = {"has-preprint": [{"id-type": "doi", "id": doi(number // 3)}]}
        if self.sometimes("object", 0.001):
            record["license"] = record["license"][0]
        return record

    def _crossref_author(self, person):
        given, family = name_of("person", person).split()
        return {
            **({} if person % 200 == 9 else {"given": given}),
            "family": family,
            "sequence": "additional",
            "affiliation": [{"name": self._address(person)}] if self.number % 3 == 0 else [],
            **({"ORCID": orcid(person)} if person % 2 and self.number % 5 == 1 else {}),
        }

    def _reference(self, place, cited):
        fields = {
            "key": f"ref{place}",
            "author": name_of("person", cited % 5000),
            "year": str(1990 + cited % 30),
        }
        fields |= {
            "journal-title": name_of("venue", cited % 50),
            "volume": str(cited % 90),
            "first-page": str(cited % 900),
        }
        if has_doi(cited) and place % 5:
            fields["DOI"] = doi(cited).upper() if place % 3 == 0 else doi(cited)
        return fields

    @staticmethod
    def _address(person):
        return (
            f"Department of {name_of('field', person % 60, 1)}, "
            f"{name_of('institution', institution_of(person))} University"
        )

    def openalex(self):
        number, rng = self.number, self.rng
        authorships = [self._authorship(person) for person in self.authors]
        cites = [f"{OPENALEX}W{9 * 10**9 + cited}" for cited in self.cites]
        if self.sometimes("deleted", 0.06):
            cites.append(OPENALEX + "W4285719527")
        if self.sometimes("self", 0.008):
            cites.append(f"{OPENALEX}W{9 * 10**9 + number}")
        index = {}
        for position, word in enumerate(self.abstract):
            index.setdefault(word, []).append(position)
        source = {
            "id": f"{OPENALEX}S{9 * 10**9 + self.venue}",
            "display_name": f"Journal of {name_of('venue', self.venue)}",
            "issn_l": issn(2 * self.venue),
            "issn": [issn(2 * self.venue), issn(2 * self.venue + 1)],
            "host_organization": f"{OPENALEX}P{9 * 10**9 + self.venue % 40}",
            "host_organization_name": name_of("publisher", self.venue % 40),
            "type": "journal",
        }
        primary = {
            "source": None if self.sometimes("source", 0.1) else source,
            "version": "publishedVersion",
            "is_oa": False,
        }
        copy = {
            "source": {"id": OPENALEX + "S8999999999", "display_name": "Open Archive", "type": "repository"},
            "landing_page_url": f"https://archive.example/{number}" + " [1]" * self.sometimes("url", 0.003),
            "is_oa": True,
        }
        is_open, as_text = number % 3 == 0, self.sometimes("score", 0.1)
        topics = [_topic(topic, rng.random()) for topic in self.topics]
        # One DOI on several ids.
        own_doi = doi(number - 3) if number % 2000 == 7 else doi(number) if has_doi(number) else None
        record = {
            "id": f"{OPENALEX}W{9 * 10**9 + number}",
            "doi": own_doi and "https://doi.org/" + own_doi,
            "title": self.title,
            "display_name": self.title,
            "ids": {
                "mag": number,
                **({"pmid": f"https://pubmed.ncbi.nlm.nih.gov/{number}"} if number % 4 == 0 else {}),
            },
            "type": "article",
            "language": "en",
            "publication_year": self.date[0],
            "publication_date": "{}-{:02}-{:02}".format(*self.date),
            "primary_location": primary,
            "locations": [primary, copy] if is_open else [primary],
            "open_access": {
                "oa_status": "green" if is_open else "closed",
                "oa_url": copy["landing_page_url"] if is_open else None,
            },
            "authorships": authorships[:100] if len(authorships) < 1000 else authorships,
            "cited_by_count": self.cited_by + 1,
            "fwci": round(self.cited_by / 30, 3),
            "counts_by_year": [
                {"year": 2026 - age, "cited_by_count": 1 + self.cited_by // 5} for age in range(number % 5)
            ],
            "is_retracted": self.sometimes("retracted", 0.001),
            "primary_topic": topics[0],
            "topics": topics,
            "concepts": [
                _concept(concept, str(rng.random()) if as_text else rng.random()) for concept in self.concepts
            ],
            "keywords": [
                {"id": f"{OPENALEX}keywords/k{c}", "display_name": name_of("concept", c)}
                for c in self.concepts[:3]
            ],
            "referenced_works": cites,
            "abstract_inverted_index": {"InvertedIndex": index}
            if self.sometimes("wrapped", 0.005)
            else index,
            "updated_date": f"{2025 + self.version}-02-01T00:00:00",
        }
        if 100 < len(authorships) < 1000:
            record["is_authors_truncated"] = True
        if self.funder is not None:
            funder, name = f"{OPENALEX}F{9 * 10**9 + self.funder}", name_of("funder", self.funder)
            record["funders"] = [{"id": funder, "display_name": name}]
            award = {"id": f"{OPENALEX}G{9 * 10**9 + number}", "funder_award_id": f"A-{number // 3:06}"}
            record["awards"] = [{**award, "funder_id": funder, "funder_display_name": name}]
        return record

    def _authorship(self, person):
        name, place = name_of("person", person), institution_of(person)
        institution = {
            "id": None if person % 150 == 3 else f"{OPENALEX}I{9 * 10**9 + place}",
            "display_name": name_of("institution", place) + " University",
            "ror": None if person % 150 == 3 else ror_id(place),
            "country_code": ("US", "CN", "DE", "GB", "NO", "BR", "IN")[place % 7],
            "type": "education",
            "lineage": [f"{OPENALEX}I{9 * 10**9 + one}" for one in dict.fromkeys((place, place // 10))],
        }
        is_known = person % 100 != 4
        return {
            "author": {
                "id": f"{OPENALEX}A{9 * 10**9 + person}" if is_known else None,
                "display_name": name,
                "orcid": orcid(person) if person % 2 and person % 20 != 1 else None,
            },
            "raw_author_name": name,
            "institutions": [institution],
            "raw_affiliation_strings": [self._address(person)],
            "is_corresponding": person == self.authors[0],
        }


def institution_of(person):
    return int(8000 * (person * 0.618034 % 1) ** 3)


def _topic(number, score):
    levels = {"subfield": number % 250, "field": number % 250 % 26, "domain": number % 250 % 26 % 4}
    above = {
        kind: {"id": f"{OPENALEX}{kind}s/{n + 1}", "display_name": name_of(kind, n)}
        for kind, n in levels.items()
    }
    return {
        "id": f"{OPENALEX}T{90_000 + number}",
        "display_name": name_of("topic", number, 4),
        "score": score,
        **above,
    }


def _concept(number, score):
    return {
        "id": f"{OPENALEX}C{9 * 10**9 + number}",
        "display_name": name_of("concept", number),
        "wikidata": f"https://www.wikidata.org/wiki/Q{9 * 10**8 + number}",
        "level": number % 4,
        "score": score,
    }


def records(numbers, seed=1, version=0):
    for number in numbers:
        work = Work(number, seed, version)
        if in_crossref(number):
            yield work.crossref()
        if in_openalex(number):
            yield work.openalex()


def write_file(path, numbers, seed=1, version=0):
    with gzip.open(path, "wb", compresslevel=1) as file:
        for record in records(numbers, seed, version):
            file.write(msgspec.json.encode(record) + b"\n")


def write_folder(folder, works, seed=1):
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        parts = (range(start, min(start + 5000, works)) for start in range(0, works, 5000))
        for job in [
            pool.submit(write_file, folder / f"{part.start:08}.jsonl.gz", part, seed) for part in parts
        ]:
            job.result()


if __name__ == "__main__":
    write_folder(Path(sys.argv[2]), int(sys.argv[1]))
