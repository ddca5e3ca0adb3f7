"""Each figure of the report for two real institutions, against a count of OpenAlex's JSON in plain Python."""

import gzip
import json
from collections import Counter, defaultdict
from statistics import fmean, median

import pytest
from report_files import Workbook

from support import OA, Scratch

INSTITUTIONS = {"Harvard": OA + "I136199984", "Bangor": OA + "I161548249"}
FIRST, LAST = 2006, 2025
pytestmark = pytest.mark.xdist_group("real institutions")


def places(work):
    named = [one for authorship in work["authorships"] for one in authorship["institutions"]]
    return {one["id"]: one for one in (*named, *work.get("institution_assertions", ())) if one.get("id")}


def above(place):
    return {place["id"], *place.get("lineage", ())}


def source(work):
    return (work["primary_location"] or {}).get("source") or {}


def funders(work):
    named = {one["id"]: one["display_name"] for one in work.get("funders") or ()}
    named |= {one["funder"]: one["funder_display_name"] for one in work.get("grants") or ()}
    return named | {one["funder_id"]: one["funder_display_name"] for one in work.get("awards") or ()}


def route(work):
    return work["open_access"]["oa_status"] or ("open" if work["open_access"]["is_oa"] else "closed")


def plain_type(work):
    place = source(work).get("type") or (work["primary_location"] or {}).get("raw_type")
    if work["type"] == "article" and place in ("conference", "proceedings-article"):
        return "Conference paper"
    return work["type"].removeprefix("book-").capitalize()


def share(part, whole):
    return 100 * part / whole if whole else None


def open_share(works):
    return share(sum(route(work) != "closed" for work in works), len(works)), len(works)


def impact(works):
    rated = [work["fwci"] for work in works if work.get("fwci") is not None]
    ranks = [one["value"] for work in works if (one := work.get("citation_normalized_percentile"))]
    averages = (fmean(rated), median(rated)) if rated else (None, None)
    return len(rated), *averages, len(ranks), share(sum(rank >= 0.9 for rank in ranks), len(ranks))


def collaboration(work, ours):
    named = places(work)
    countries = {one["country_code"] for one in named.values()}
    if len(countries - {None}) > 1:
        return "International"
    highest = [one for id, one in named.items() if above(one) & named.keys() == {id}]
    if len({ours if ours in above(one) else one["id"] for one in highest}) == 1:
        return "A single institution"
    return "Not known" if None in countries else "Domestic"


def grouped(works, keys):
    groups = defaultdict(list)
    for work in works:
        for key in set(keys(work)) - {None}:
            groups[key].append(work)
    return groups


class Case:
    """An institution's records, and the workbook that the product makes from them."""

    def __init__(self, institution, records, folder):
        self.ours = institution
        own = [one for one in records if any(institution in above(place) for place in places(one).values())]
        self.places = [place for work in own for place in places(work).values()]
        by_doi = defaultdict(dict)  # where two records have one DOI, the later's values win
        for one in sorted(own, key=lambda one: one["updated_date"]):
            by_doi[one["doi"] or one["id"]] |= {key: value for key, value in one.items() if value is not None}
        latest = [defaultdict(lambda: None, one) for one in by_doi.values()]
        self.works = [one for one in latest if FIRST <= one["publication_year"] <= LAST]
        self.earlier = [one for one in latest if 2 * FIRST - LAST - 1 <= one["publication_year"] < FIRST]
        with Scratch(folder / "store") as graph:
            assert graph.add(*own).ok
            graph.report(folder / "report.xlsx", {"institution": institution, "from": FIRST, "to": LAST})
        self.book = Workbook(folder / "report.xlsx")

    def assert_rows(self, title, expected, label=lambda text: text):
        """Check a figure's rows, in any order. A percent is shown to one place, and other numbers to two."""
        found = sorted((label(row[0]), *row[1:]) for row in self.book.rows(title, len(expected[0]) - 1))
        assert len(found) == len(expected)
        for row, wanted in zip(found, sorted(expected), strict=True):
            places = [
                0.0501 if isinstance(one, float | int) and one == round(one, 1) else 0.00501 for one in row
            ]
            assert list(row) == [
                pytest.approx(one, abs=most) for one, most in zip(wanted, places, strict=True)
            ]

    def assert_ranking(self, title, counts, names, base):
        """Check a list of up to a hundred, in which those that are level may come in any order."""
        rows = self.book.rows(title, 2)
        assert [row[1] for row in rows] == sorted(counts.values(), reverse=True)[:100]
        assert {row[:2] for row in rows} <= {(name, counts[key]) for key, name in names}
        assert [row[2] for row in rows] == [pytest.approx(share(row[1], base), abs=0.0501) for row in rows]


@pytest.fixture(scope="module")
def records(data):
    with gzip.open(data / "corpus" / "openalex-works.jsonl.gz") as file:
        wanted = [one.encode() for one in INSTITUTIONS.values()]
        return [json.loads(line) for line in file if any(one in line for one in wanted)]


@pytest.fixture(scope="module", params=INSTITUTIONS)
def case(request, records, tmp_path_factory):
    return Case(INSTITUTIONS[request.param], records, tmp_path_factory.mktemp("report"))


def test_the_key_figures(case):
    def figures(works):
        rated, mean, middle, ranked, top = impact(works)
        kinds = Counter(collaboration(work, case.ours) for work in works)
        known = len(works) - kinds["Not known"]
        return {
            "Works": (len(works), len(works)),
            "Open access": open_share(works),
            "International collaboration": (share(kinds["International"], known), known),
            "Mean citation impact": (mean, rated),
            "Median citation impact": (middle, rated),
            "In the most cited tenth": (top, ranked),
            "Citations": (sum(work["cited_by_count"] for work in works), len(works)),
            "Retracted works": (sum(work["is_retracted"] for work in works), len(works)),
        }

    assert len(case.works) > 40
    now, before = figures(case.works), figures(case.earlier)
    case.assert_rows("Key figure", [(name, *now[name], *before[name]) for name in now])


def test_output_access_and_impact(case):
    works, years = case.works, grouped(case.works, lambda work: [str(work["publication_year"])])
    case.assert_rows("Works by year", [(year, len(some), *open_share(some)) for year, some in years.items()])
    case.assert_rows("Citation impact by year", [(y, len(some), *impact(some)) for y, some in years.items()])
    types = Counter(map(plain_type, works))
    case.assert_rows("Works by type", [(type, n, share(n, len(works))) for type, n in types.items()])
    routes = Counter(route(work).capitalize() for work in works)
    routes["Open by any route"] = len(works) - routes["Closed"]
    expected = [(name, count, share(count, len(works))) for name, count in routes.items()]
    case.assert_rows("Open access by route", expected, lambda label: label.split(":")[0])
    closed = {(work["doi"] or work["id"]) for work in works if route(work) == "closed"}
    assert case.book.behind["Open access by route", "Closed"] == closed


def test_collaboration_and_partners(case):
    works, kinds = case.works, Counter(collaboration(work, case.ours) for work in case.works)
    case.assert_rows("Kinds of collaboration", list(kinds.items()), lambda label: label.split(":")[0])

    def partners(work):
        return [one for one in places(work).values() if case.ours not in above(one)]

    countries = grouped(works, lambda work: [one["country_code"] for one in partners(work)])
    found = [row[1] for row in case.book.rows("Partner countries", 1)]
    assert found == sorted(map(len, countries.values()), reverse=True)
    assert ("Germany", len(countries["DE"])) in case.book.rows("Partner countries", 1)
    names = {(one["id"], one["display_name"]) for work in works for one in partners(work)}
    groups = grouped(
        works, lambda work: [id for one in partners(work) for id in above(one) & dict(names).keys()]
    )
    case.assert_ranking(
        "Partner institutions", {id: len(its) for id, its in groups.items()}, names, len(works)
    )


def test_funders_and_topics(case):
    def topics(work):
        return {one["id"]: one["display_name"] for one in work.get("topics") or ()}

    # A funder that is an institution too has the parents that the institution's lineage gives.
    rors = {place["id"]: place["ror"] for place in case.places}
    lineages = {place["ror"]: {rors.get(id) for id in above(place)} for place in case.places}
    registered = {
        one["id"]: one["ror"] for work in case.works for one in work.get("funders") or () if one["ror"]
    }

    def with_parents(id):
        return {
            id,
            *(other for other, ror in registered.items() if ror in lineages.get(registered.get(id), ())),
        }

    for title, named in (("Leading funders", funders), ("Leading topics", topics)):
        names = {pair for work in case.works for pair in named(work).items()}
        counts = Counter(id for work in case.works for id in set().union(*map(with_parents, named(work))))
        case.assert_ranking(title, counts, names, sum(bool(named(work)) for work in case.works))


def test_publishers_and_charges(case):
    publishers = grouped(case.works, lambda work: [source(work).get("host_organization_name")])
    known = sum(map(len, publishers.values()))
    expected = [
        (name, len(its), share(len(its), known), *open_share(its)) for name, its in publishers.items()
    ]
    case.assert_rows("Leading publishers", expected)

    def is_ours(work):
        corresponding = (one for one in work["authorships"] if one.get("is_corresponding"))
        return any(case.ours in above(place) for one in corresponding for place in one["institutions"])

    ours = list(filter(is_ours, case.works))
    listed = [
        w["apc_list"]["value_usd"]
        for w in ours
        if w["apc_list"] and route(w) in ("gold", "hybrid", "diamond")
    ]
    paid = [work["apc_paid"]["value_usd"] for work in ours if work["apc_paid"]]
    total = case.book.rows("Article processing charges", 4)[-1]
    assert total[1:] == (sum(listed) if listed else None, len(listed), sum(paid) if paid else None, len(paid))
    assert f"author of {len(ours)} is known" in case.book.sentences["Article processing charges"]


def test_leading_works_retractions_completeness_and_sources(case):
    works = case.works
    cited = sorted((w["cited_by_count"], w["publication_year"]) for w in works if w["cited_by_count"])
    assert sorted((row[3], row[2]) for row in case.book.rows("Most cited works", 3)) == cited
    assert len(case.book.rows("Retracted works", 0)) == sum(work["is_retracted"] for work in works)
    has = {
        "Title": lambda work: work["title"],
        "Date": lambda work: work["publication_year"],
        "DOI": lambda work: work["doi"],
        "Venue": lambda work: source(work) or (work["primary_location"] or {}).get("raw_source_name"),
        "Publisher": lambda work: source(work).get("host_organization_name"),
        "Authors": lambda work: work["authorships"],
        "An author's ORCID iD": lambda work: any(one["author"].get("orcid") for one in work["authorships"]),
        "An identified institution": places,
        "Funder": funders,
        "Open-access route": route,
        "Licence": lambda work: (work["primary_location"] or {}).get("license"),
        "Abstract": lambda work: work.get("abstract_inverted_index"),
        "References": lambda work: work["referenced_works"],
        "Subjects": lambda work: work["topics"] or work["concepts"],
        "Citation impact (FWCI)": lambda work: work["fwci"] is not None,
    }
    counts = {field: sum(bool(test(work)) for work in works) for field, test in has.items()}
    expected = [(field, share(n, len(works)), n, len(works) - n) for field, n in counts.items()]
    case.assert_rows("How complete the data is", expected)
    assert case.book.rows("Sources", 1) == [("OpenAlex", len(works))]
