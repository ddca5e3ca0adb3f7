"""Random records that disagree in every way that identity and merging must settle."""

from support import OA, ORCIDS, authorship, cites, crossref, entity, openalex, person, ror

# Few identifiers, so that they collide.
DOIS, NUMBERS, NAMES = "abcd", (1, 2, 3, 4), ("Ann Moe", "A. Moe", "Bo Quenby")
RORS, ISSNS = ("00k4n6c32", "02mhbdp94"), ("0028-0836", "1476-4687", "0036-8733")
FUNDERS, ISBNS = ("Fen Trust", "Bog Fund"), ("9780321185785", "9781579478889")
IDENTIFIERS = [
    [*(f"10.5555/{doi}" for doi in DOIS), *(f"W{n}" for n in NUMBERS)],
    [*ORCIDS[:2], "A1", "A2"],
    [*RORS, "I1", "I2", "F1", "F2", "10.13039/1", "10.13039/2"],
    [*ISSNS, "S1"],
]


def random_record(rng, year):
    pick = rng.choice

    def some(values, most=2):
        return rng.sample(list(values), rng.randint(0, most))

    def maybe(values):
        return pick([None, *values])

    def source():
        return {
            "id": OA + f"S{pick((1, 2))}",
            "display_name": pick("XY"),
            "issn": some(ISSNS),
            "issn_l": maybe(ISSNS),
            "type": "journal",
        }

    def institution():
        return {
            "id": OA + f"I{pick((1, 2))}",
            "display_name": pick(FUNDERS),
            "ror": maybe(RORS),
            "lineage": some([OA + "I1", OA + "I2"]),
        }

    kind = rng.random()
    if kind < 0.35:
        return crossref(
            pick(DOIS),
            year,
            type=pick(
                ["journal-article"] * 4 + ["posted-content", "book", "book-chapter", "journal", "grant"]
            ),
            title=[pick("XY")],
            author=[person(name, maybe(ORCIDS[:2]), affiliation=[{"name": "Fjell"}]) for name in some(NAMES)],
            reference=cites(*some(DOIS)),
            ISSN=some(ISSNS),
            ISBN=some(ISBNS),
            container_title=some("XY"),
            award="7",
            funder=[
                {"name": name, "DOI": maybe(["10.13039/1", "10.13039/2"]), "award": some("78", 1)}
                for name in some(FUNDERS)
            ],
            update_to=[{"DOI": f"10.5555/{doi}", "type": "retraction"} for doi in some(DOIS, 1)],
            relation={
                pick(["has-preprint", "is-preprint-of"]): [{"id": f"10.5555/{doi}"} for doi in some(DOIS, 1)]
            },
            is_referenced_by_count=pick([1] * 9 + [-1]),
        )
    if kind < 0.7:
        funders = [
            {"id": OA + f"F{n}", "display_name": pick(FUNDERS), "ror": maybe(RORS)} for n in some((1, 2))
        ]
        return openalex(
            pick(NUMBERS),
            maybe(DOIS),
            year,
            ids={"pmid": maybe("12")},
            authorships=[
                authorship(name, maybe((1, 2)), maybe(ORCIDS[:2]), institutions=[institution()])
                for name in some(NAMES)
            ],
            referenced_works=[f"{OA}W{n}" for n in some(NUMBERS)],
            primary_location={"source": source()},
            funders=funders,
            awards=[
                {"id": OA + f"G{pick((1, 2))}", "funder_id": one["id"], "funder_award_id": pick("78")}
                for one in funders
            ],
            concepts=[{"id": OA + "C1", "display_name": pick("XY"), "score": 0.5}],
        )
    return pick(
        [
            entity(
                f"A{pick((1, 2))}",
                pick(NAMES),
                year,
                orcid=maybe(ORCIDS[:2]),
                last_known_institutions=[institution()],
            ),
            entity(
                f"F{pick((1, 2))}", pick(FUNDERS), year, ids={"crossref": maybe((1, 2)), "ror": maybe(RORS)}
            ),
            {**entity("I1", "", year), **institution()},
            {**entity("S1", "", year), **source()},
            ror(pick(RORS), pick(FUNDERS), some("12"), admin={"last_modified": {"date": f"{year}-01-01"}}),
            {"id": f"{OA}W{pick(NUMBERS)}", "doi": f"10.5555/{pick(DOIS)}", "display_name": "Partial"},
        ]
    )
