"""Records that disagree in every way that identity, merging and linking must settle.

Each shape is written once, in terms of `pick`, which chooses one of some values. A seeded generator
can supply that, and so can Hypothesis, which shrinks towards the first: so the plainest comes first.
"""

from itertools import compress

from hypothesis import strategies as st

from support import (
    OA,
    ORCIDS,
    authorship,
    cites,
    crossref,
    datacite,
    entity,
    openalex,
    person,
    pubmed_xml,
    ror,
)

# Few identifiers, so that they collide.
DOIS, NUMBERS, NAMES = "abcd", (1, 2, 3, 4), ("Ann Moe", "A. Moe", "Bo Quenby")
RORS, ISSNS = ("00k4n6c32", "02mhbdp94"), ("0028-0836", "1476-4687", "0036-8733")
ORGANISATIONS, ISBNS = ("Fenland University", "Bogland Research Council"), ("9780321185785", "9781579478889")
IDENTIFIERS = [
    [*(f"10.5555/{doi}" for doi in DOIS), *(f"W{n}" for n in NUMBERS)],
    [*ORCIDS[:2], "A1", "A2"],
    [*RORS, "I1", "I2", "F1", "F2", "10.13039/1", "10.13039/2"],
    [*ISSNS, "S1"],
]
# Texts that linking can match to those organisations and works.
TITLES = ("X", "Carbon storage in northern raised bogs", "Methane flux from drained upland fens")
AFFILIATIONS = ("Fjell", "Fenland University", "Peat Unit; Bogland Research Council", "Fenlnad University")
REFERENCES = ("See doi:10.5555/a", *(f"Moe A (2021) {title}" for title in TITLES[1:]))


def random_record(rng, year):
    return record(rng.choice, year)


def records(*years):
    """A strategy for a record that was last changed in one of these years."""
    return picked(lambda pick: record(pick, pick(years)))


@st.composite
def picked(draw, shape):
    """A strategy for what `shape(pick)` makes."""
    # Counted from 1, or the shrinker would begin by trying each as a choice between strategies, at length.
    return shape(lambda values: values[draw(st.integers(1, len(values))) - 1])


@st.composite
def crowd(draw, strategies):
    """A strategy for a list with a value from most of these.

    `st.lists` mostly gives a few values, too few to collide, and with a `min_size` it cannot shrink below
    that. Here each value is kept seven times in eight. All are drawn, so dropping one changes no other.
    """
    kept = [draw(st.sampled_from(range(8))) for _ in strategies]
    return list(compress([draw(strategy) for strategy in strategies], kept))


def distinct(pick, values, count):
    left = list(values)
    return [left.pop(pick(range(len(left)))) for _ in range(count)]


def record(pick, year):
    def some(values, most=2):
        return distinct(pick, values, pick(range(most + 1)))

    def maybe(values):
        return pick([None, *values])

    def filled(**fields):
        """Empty fields are mostly left out, which keeps a counter-example short."""
        return {name: value for name, value in fields.items() if value or keeps_empty}

    def source():
        return {
            "id": OA + f"S{pick((1, 2))}",
            "display_name": pick("XY"),
            "type": "journal",
            **filled(issn=some(ISSNS), issn_l=maybe(ISSNS), host_organization=maybe([OA + "P1", OA + "P2"])),
            "host_organization_name": "Fjord Press",
        }

    def institution():
        return {
            "id": OA + f"I{pick((1, 2))}",
            "display_name": pick(ORGANISATIONS),
            **filled(ror=maybe(RORS), lineage=some([OA + "I1", OA + "I2"])),
        }

    def crossref_author(name):
        texts = [{"name": text} for text in some(AFFILIATIONS)]
        return person(name, maybe(ORCIDS[:2]), **filled(affiliation=texts))

    def crossref_work():
        return crossref(
            pick(DOIS),
            year,
            type=(
                type := pick(
                    ["journal-article"] * 4 + ["posted-content", "book", "book-chapter", "journal", "grant"]
                )
            ),
            title=[pick(TITLES)],
            author=[crossref_author(name) for name in some(NAMES)],
            **filled(
                reference=cites(*some(DOIS))
                + [{"key": "k", "unstructured": text} for text in some(REFERENCES)],
                ISSN=some(ISSNS),
                ISBN=some(ISBNS),
                container_title=some("XY"),
                member=maybe("12"),
                publisher=maybe(["Fjord Press"]),
                award="7" if type == "grant" else None,
                funder=[
                    {"name": name, **filled(DOI=maybe(["10.13039/1", "10.13039/2"]), award=some("78", 1))}
                    for name in some(ORGANISATIONS)
                ],
                update_to=[{"DOI": f"10.5555/{doi}", "type": "retraction"} for doi in some(DOIS, 1)],
                relation={
                    pick(["has-preprint", "is-preprint-of", "is-preprint-of"]): [{"id": f"10.5555/{doi}"}]
                    for doi in some(DOIS, 1)
                },
                is_referenced_by_count=pick([0] + [1] * 8 + [-1]),
            ),
        )

    def openalex_author(name):
        places = filled(
            institutions=[institution() for _ in range(pick((0, 1, 1, 1)))],
            raw_affiliation_strings=some(AFFILIATIONS, 1),
        )
        return authorship(name, maybe((1, 2)), maybe(ORCIDS[:2]), **places)

    def openalex_work():
        funders = [
            {"id": OA + f"F{n}", "display_name": pick(ORGANISATIONS), **filled(ror=maybe(RORS))}
            for n in some((1, 2))
        ]
        return openalex(
            pick(NUMBERS),
            maybe(DOIS),
            year,
            display_name=pick(TITLES),
            ids=filled(pmid=maybe("12")),
            authorships=[openalex_author(name) for name in some(NAMES)],
            referenced_works=[f"{OA}W{n}" for n in some(NUMBERS)],
            **filled(
                primary_location={"source": source()} if pick(range(6)) else None,
                funders=funders,
                awards=[
                    {"id": OA + f"G{pick((1, 2))}", "funder_id": one["id"], "funder_award_id": pick("78")}
                    for one in funders
                ],
                concepts=[{"id": OA + "C1", "display_name": name, "score": 0.5} for name in some("XY", 1)],
            ),
        )

    def datacite_work():
        relations = ("IsVersionOf", "HasVersion", "IsNewVersionOf", "References")
        return datacite(
            pick(DOIS),
            year,
            [(pick(relations), doi) for doi in some(DOIS)],
            titles=[{"title": pick(TITLES)}],
            creators=[{"name": name, "affiliation": some(AFFILIATIONS, 1)} for name in some(NAMES)],
            publicationYear=pick((2021, 2020)),
            **filled(source=pick([None] * 3 + ["levriero"])),
        )

    def pubmed_work():
        cited = [(maybe("123"), maybe(DOIS)) for _ in range(pick((0, 1, 2)))]
        return {
            "pubmed_xml": pubmed_xml(pick("123"), maybe(DOIS), year, references=cited, title=pick(TITLES))
        }

    def entry():
        names = some(NAMES)
        common = {"title": pick(TITLES), "year": pick(("2021", "2020"))}
        common |= filled(doi=maybe([f"10.5555/{doi}" for doi in DOIS]) or "", issn="; ".join(some(ISSNS)))
        if pick((False, True)):
            fields = {
                "@type": "article",
                "author": " and ".join(names),
                "affiliation": "; ".join(some(AFFILIATIONS)),
            }
            return {"entry_format": "bibtex", "fields": common | fields | filled(pmid=maybe("12") or "")}
        fields = {
            "eid": f"2-s2.0-8500000000{pick('12')}",
            "author_full_names": "; ".join(f"{name} (5500000000{pick('12')})" for name in names),
            "references": "; ".join(some(REFERENCES)),
        }
        return {"entry_format": "scopus-csv", "fields": common | fields}

    others = [
        lambda: {"id": f"{OA}W{pick(NUMBERS)}", "doi": f"10.5555/{pick(DOIS)}", "display_name": "Partial"},
        lambda: ror(
            pick(RORS), pick(ORGANISATIONS), some("12"), admin={"last_modified": {"date": f"{year}-01-01"}}
        ),
        lambda: entity(
            f"A{pick((1, 2))}",
            pick(NAMES),
            year,
            orcid=maybe(ORCIDS[:2]),
            last_known_institutions=[institution()],
        ),
        lambda: entity(
            f"F{pick((1, 2))}", pick(ORGANISATIONS), year, ids={"crossref": maybe((1, 2)), "ror": maybe(RORS)}
        ),
        lambda: {**entity("I1", "", year), **institution()},
        lambda: {**entity("S1", "", year), **source()},
    ]
    keeps_empty = pick((False, False, True))
    return pick(
        [crossref_work] * 7 + [openalex_work] * 7 + others + [datacite_work, pubmed_work, entry] * 2
    )()
