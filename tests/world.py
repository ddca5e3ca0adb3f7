"""A small literature, in which each answer can be worked out by eye.

work  year  venue  authors (institutions; * corresponding)  access  cited  topics  funders  cites
a     2019  J1     Ann* (D, U), Bo (P)                      gold    10     T1 T2   F1 F2
b     2020  J1     Ann (L), Cy (Q), Bo* (P)                 closed  2      T1      F1       a r
c     2021  J2     Bo (P)                                   green   1      T2 T1            a p b r
d     2021  J2     Di (none), Cy (Q)                        hybrid  0      T1      F3       p
e     2021         Ann (P); it has a's title, and is in both sources, which disagree on its year
p     2018         Ann (U); the preprint of a                       5
r     2017         an author with no id; retracted in June 2020 by the notice n

L is part of D, which is part of U, in Norway. Q is part of P, in Germany. F3 is part of F1.

By U's staff table, Soil has a and b, since Ann left in 2019, and Water has d. Both are in Earth. Law has
nothing, since Bo wrote only at P, and Music's one member is no author. Both are in Arts.
"""

from support import DOI, OA, authorship, cites, crossref, entity, openalex, person

_IDS = {
    **{name: f"{OA}A{n}" for n, name in enumerate(("Ann", "Bo", "Cy", "Di"), 1)},
    **{name: f"{OA}I{n}" for n, name in enumerate("UDLPQ", 1)},
    **{name: OA + name for name in ("T1", "T2", "F1", "F2", "F3")},
    **{name: DOI + name for name in "abcdeprn"},
    "J1": "http://localhost:7878/id/venue/issn/0028-0836",
    "J2": "http://localhost:7878/id/venue/issn/0036-8075",
    "field": OA + "fields/1",
}
_NAMES = {iri: name for name, iri in _IDS.items()}
_PARENTS = {"D": "U", "L": "D", "Q": "P"}
_WORKS = {name: n for n, name in enumerate("abcdep", 1)}


def iri(name):
    return _IDS.get(name, name)


def short(value):
    return _NAMES.get(value, value)


def _author(name, places="", corresponding=False, text=None):
    institutions = [
        {
            "id": iri(place),
            "display_name": f"Institute {place}",
            "country_code": "DE" if place in "PQ" else "NO",
            "lineage": [iri(place), *map(iri, _PARENTS.get(place, ""))],
        }
        for place in places
    ]
    number = iri(name).removeprefix(OA + "A")
    more = {"is_corresponding": corresponding, "raw_affiliation_strings": [text] if text else []}
    return authorship(f"{name} Moe", number, institutions=institutions, **more)


def _work(name, year, authors, cited, venue=None, access=None, topics="", funders="", refs="", **fields):
    source = venue and {
        "id": f"{OA}S{venue[1]}",
        "display_name": f"Journal {venue}",
        "issn": [iri(venue)[-9:]],
        "type": "journal",
        "host_organization": OA + "P1",
        "host_organization_name": "Fjord Press",
    }
    above = {
        "subfield": {"id": OA + "subfields/1", "display_name": "Soil"},
        "field": {"id": iri("field"), "display_name": "Earth"},
    }
    tagged = [
        {"id": iri(one), "display_name": f"Topic {one}", "score": 0.9, **above} for one in topics.split()
    ]
    return openalex(
        _WORKS[name],
        name,
        publication_year=year,
        publication_date=f"{year}-03-04",
        authorships=authors,
        cited_by_count=cited,
        primary_location={"source": source, "license": "cc-by" if name == "a" else None},
        open_access={"oa_status": access},
        topics=tagged,
        primary_topic=tagged[0] if tagged else None,
        funders=[{"id": iri(one), "display_name": f"Funder {one}"} for one in funders.split()],
        referenced_works=[f"{OA}W{_WORKS[one]}" for one in refs],
        **fields,
    )


def _dated(*parts):
    return {"date-parts": [list(parts)]}


RECORDS = [
    _work(
        *("a", 2019, [_author("Ann", "DU", True), _author("Bo", "P")], 10, "J1", "gold", "T1 T2", "F1 F2"),
        apc_list={"value_usd": 1000},
        apc_paid={"value_usd": 900},
        fwci=2,
        citation_normalized_percentile={"value": 0.95},
        counts_by_year=[{"year": 2020, "cited_by_count": 3}, {"year": 2021, "cited_by_count": 4}],
        abstract_inverted_index={"Peat": [0], "bogs": [1]},
        awards=[{"id": OA + "G1", "funder_award_id": "AB-12", "funder_id": iri("F1")}],
    ),
    _work(
        *(
            "b",
            2020,
            [_author("Ann", "L"), _author("Cy", "Q"), _author("Bo", "P", True)],
            2,
            "J1",
            "closed",
            "T1",
            "F1",
            "a",
        ),
        apc_list={"value_usd": 3000},
        fwci=1,
        citation_normalized_percentile={"value": 0.5},
    ),
    _work("c", 2021, [_author("Bo", "P", text="Uvik, on leave")], 1, "J2", "green", "T2 T1", "", "apb"),
    _work(
        "d",
        2021,
        [_author("Di", text="Univ. of Uvik"), _author("Cy", "Q")],
        0,
        "J2",
        "hybrid",
        "T1",
        "F3",
        "p",
    ),
    _work("e", 2022, [_author("Ann", "P")], 0, display_name="STUDY A"),
    _work("p", 2018, [_author("Ann", "U")], 5, type="preprint"),
    crossref("b", author=[], issued=_dated(2020, 3, 4), reference=cites("r"), is_referenced_by_count=1),
    crossref("c", author=[], reference=[*cites("r"), {"key": "1", "unstructured": "A book"}]),
    crossref("e", author=[], title=["STUDY A"]),
    crossref(
        "p",
        author=[],
        type="posted-content",
        issued=_dated(2018),
        relation={"is-preprint-of": [{"id": "10.5555/a"}]},
    ),
    crossref("r", author=[person("Eli Ost")], issued=_dated(2017)),
    crossref(
        "n",
        author=[],
        issued=_dated(2020, 7),
        reference=cites("r"),
        update_to=[{"DOI": "10.5555/r", "type": "retraction", "updated": _dated(2020, 6)}],
    ),
    entity("F1", "Funder F1", ids={"doi": "10.13039/501", "wikidata": "https://www.wikidata.org/entity/Q7"}),
    entity("F3", "Funder F3", ids={"doi": "10.13039/503"}),
    {
        "id": "501",
        "name": "Funder F1",
        "uri": "http://dx.doi.org/10.13039/501",
        "alt-names": [],
        "location": "Norway",
        "descendants": ["503"],
    },
]
STAFF = """\
Surname,First name,OpenAlex id,Department,Faculty,Start date,End date,Salary
Moe,Ann,,Soil,Earth,2015-01-01,2019-12-31,61234
Moe,Di,A4,Water,Earth,,,
Moe,Bo,A2,Law,Arts,2010,,
Ulvang,Zed,,Music,Arts,,,
"""
_NAMES |= {"https://doi.org/10.13039/501": "F1", "https://doi.org/10.13039/503": "F3"}
