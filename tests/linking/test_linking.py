"""Matching text, on a small invented registry."""

import csv
import gzip
import json
import random

import pytest

from scholargraph import UsageError

from awkward import physics_papers
from support import (
    DOI,
    EXAMPLES,
    OA,
    ROR,
    Scratch,
    authorship,
    cites,
    crossref,
    json_lines,
    openalex,
    person,
    ror,
    run,
)

FUNDER = "https://doi.org/10.13039/"


def organisation(number, name, city, country, *other_names, **fields):
    record = ror(
        f"0aaaaa{number:03}",
        name,
        locations=[{"geonames_details": {"name": city, "country_code": country}}],
        **fields,
    )
    record["names"] += [{"value": other, "types": ["alias"]} for other in other_names]
    return record


def related(kind, number):
    return [{"type": kind, "id": f"{ROR}0aaaaa{number:03}"}]


REGISTRY = [
    organisation(1, "University of Fjellvik", "Fjellvik", "NO", "UFV", "Université de Fjellvik"),
    organisation(2, "Fenland University", "Marsh", "GB"),
    organisation(3, "Fenland University", "Bayou", "US"),
    organisation(4, "Institute of Physics", "Marsh", "GB"),
    organisation(5, "Moorside Hospital", "Marsh", "GB"),
    organisation(
        6, "Old Peat College", "Marsh", "GB", status="withdrawn", relationships=related("successor", 2)
    ),
    organisation(7, "Bogland Research Council", "Marsh", "GB", "BRC", funder_ids=["7"]),
    organisation(8, "Sphagnum Laboratory", "Fjellvik", "NO", relationships=related("parent", 1)),
    organisation(9, "峡湾大学", "Fjellvik", "NO"),
]
AFFILIATIONS = {
    "Dept. of Botany, Univ. Fjellvik, N-0316 Fjellvik, Norway": {1},
    "Département de chimie, UNIVERSITE DE FJELLVIK": {1},
    "Fjellvik University School of Medicine": {1},
    "Sphagnum Laboratory, University of Fjellvik": {1},
    "Sphagnum Lab., Fjellvik": {8},
    "UFV, Fjellvik": {1},
    "UFV": set(),
    "峡湾大学": {9},
    "Moorside Hospital and University of Fjellvik": {1, 5},
    "Fenland University, Bayou, LA, USA": {3},
    "Fenland University, England": {2},
    "Fenlnad University, Marsh, UK": {2},
    "Fenland Univresity, Marsh, UK": {2},
    "Fenland School of Medicine, Marsh, UK": {2},
    "Universidade de Fenland, Marsh": {2},
    "Benland University, Marsh, UK": set(),
    "Fenwick University, Marsh, UK": set(),
    "Fenland University": set(),
    "Fenland University of Technology, Marsh, UK": set(),
    "University of Fjellvik, Brazil": set(),
    "Institute of Physics, Marsh, UK": {4},
    "Institute of Physics, Bayou": set(),
    "Old Peat College, Marsh": {2},
    "Department of Botany Tundra University Fjellvik Norway": set(),
    "Department of Botany Fenland University Bayou USA": {3},
    "Tundra University, Fjellvik": set(),
    "Independent researcher, Fjellvik, Norway": set(),
}
TITLE = "Carbon storage in northern raised bogs"
CITED = crossref(
    "cited", title=[TITLE], volume="12", page="345-350", container_title=["Journal of Peat Science"]
)
REFERENCES = {
    "Varnholt I (2021) Carbon storage in northern raised bogs. J Peat Sci 12:345": True,
    "Varnholt, I.: Carbon storage in nothern raised bogs (2021)": True,
    "I. Varnholt, J. Peat Sci. 12, 345 (2021).": True,
    "See https://doi.org/10.5555/CITED.": True,
    "Varnholt I (2021) Carbon storage in northern raised bogs. doi:10.5555/another": False,
    "Varnholt I (2021) Erratum: Carbon storage in northern raised bogs. J Peat Sci 12:990": False,
    "Varnholt I (2009) Carbon storage in northern raised bogs. PhD thesis": False,
    "Moe A (2021) Quite another matter altogether. Lake Lett 12:345": False,
}


def at(name, *texts, **fields):
    return crossref(
        name, author=[person("Ann Moe", affiliation=[{"name": text} for text in texts])], **fields
    )


def citing(name, *texts, **fields):
    return crossref(name, reference=[{"key": "k", "unstructured": text} for text in texts], **fields)


def funded(name, funder, id=None, award="17-1", **fields):
    return crossref(
        name,
        funder=[{"name": funder, "award": [award], **({"DOI": f"10.13039/{id}"} if id else {})}],
        **fields,
    )


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    with Scratch(tmp_path_factory.mktemp("linked") / "store") as graph:
        graph.add(*REGISTRY, CITED, *(at(f"a{n}", text) for n, text in enumerate(AFFILIATIONS)))
        graph.add(*(citing(f"r{n}", text) for n, text in enumerate(REFERENCES)))
        graph.link()
        yield graph


@pytest.mark.parametrize("text", AFFILIATIONS)
def test_affiliations(linked, text):
    found = linked.values(f'?a kg:affiliationText "{text}" ; pro:relatesToOrganization ?x')
    assert {int(iri[-3:]) for iri in found} == AFFILIATIONS[text]


@pytest.mark.parametrize("text", REFERENCES)
def test_references(linked, text):
    assert (
        linked.values(f'?w kg:referenceText "{text}" ; cito:cites ?x') == [DOI + "cited"] * REFERENCES[text]
    )


def test_each_match_is_marked_so_that_a_query_can_leave_it_out(linked):
    assert linked.values(f"<{DOI}cited> kg:localCitationCount ?x") == [sum(REFERENCES.values())]
    unmarked = "?w ?p ?x FILTER NOT EXISTS { ?w kg:match ?m . ?m kg:matchedTo ?x }"
    assert (
        linked.values(f"VALUES ?p {{ kg:institution pro:relatesToOrganization cito:cites }} {unmarked}") == []
    )
    marks = linked.rows(f"SELECT ?t ?m {{ <{DOI}a5> kg:match [ kg:matchedText ?t ; kg:matchMethod ?m ] }}")
    assert marks == [("UFV, Fjellvik", "acronym")]
    assert [one.sources for one in linked.show("10.5555/a0").values if one.property == "kg:institution"] == [
        ("link",)
    ]
    assert linked.validate().conforms


def test_a_query_lists_the_matches_behind_a_count(graph):
    texts = "Sphagnum Lab., Fjellvik", "Fenland University, England"
    graph.add(*REGISTRY, at("a", *texts, funder=[{"name": "Bogland Research Council"}]))
    graph.link()

    def listed(**params):
        return {row["text"] for row in graph.query("matches", params)}

    assert listed() == {*texts, "Bogland Research Council"}
    assert listed(institution=ROR + "0aaaaa001") == {texts[0]}
    assert listed(funder=ROR + "0aaaaa007") == {"Bogland Research Council"}
    assert listed(institution=ROR + "0aaaaa002", funder=ROR + "0aaaaa007") == listed() - {texts[0]}


def test_a_match_never_overrides_or_doubles_what_a_source_says(graph):
    text, reference = next(iter(AFFILIATIONS)), next(iter(REFERENCES))
    author = authorship("Ann Moe", institutions=[{"id": OA + "I1", "display_name": "Elsewhere"}])
    both = crossref("b", reference=[*cites("cited"), {"key": "k", "unstructured": reference}])
    graph.add(*REGISTRY, CITED, at("a", text), openalex(1, "a", authorships=[author]), both)
    before = graph.lines()
    assert graph.link().references.matched == 1
    assert graph.lines() == before


def test_a_funder_takes_its_awards_along_and_off_undoes_it_all(graph):
    records = [
        *REGISTRY,
        funded("a", "Bogland Research Council", 7),
        funded("b", "The Bogland research council"),
    ]
    done = run("load", graph.file(json_lines(records)), "--store", graph.path)
    assert "0 affiliations and 1 funder. `scholargraph link`" in done.stderr
    before = graph.lines(), graph.status().totals
    assert "1 of 1 distinct texts matched" in run("link", "--store", graph.path).stderr
    assert graph.values("?w frapo:hasFundingAgency ?x") == [ROR + "0aaaaa007"] * 2
    assert len(set(graph.values("?w frapo:isFundedBy ?x"))) == 1
    assert graph.count("?funder kg:unresolved true") == 0
    graph.assert_equals_rebuild()
    graph.link(off=True)
    assert (graph.lines(), graph.status().totals) == before


def test_29_a_name_that_two_funders_share_stays_unlinked_unless_it_nearly_always_means_one(graph):
    graph.add(funded("a", "National Fen Foundation", 1), funded("b", "National Fen Foundation"))
    graph.link()
    assert graph.values(f"<{DOI}b> frapo:hasFundingAgency ?x") == [FUNDER + "1"]
    graph.add(funded("c", "National Fen Foundation", 2))
    assert graph.values("?x frapo:hasFundingAgency/kg:unresolved true") == [DOI + "b"]
    assert graph.count("?grant a frapo:Grant") == 3
    graph.add(*(funded(f"d{n}", "National Fen Foundation", 2) for n in range(20)))
    assert graph.values(f"<{DOI}b> kg:match/kg:matchMethod ?x") == ["usual meaning"]


def test_the_review_is_read_back_and_corrections_override_matches(graph, tmp_path):
    thesis = "Varnholt (2021) Carbon storage in northern raised bogs. Working paper 7, 1999"
    graph.add(
        *REGISTRY, CITED, at("a", "=UFV"), at("b", "Fenland University"), at("c", "fenland university.")
    )
    graph.add(at("d", "University of Fjellvik"), funded("e", "BRC"), citing("f", thesis, "My earlier paper"))
    graph.link(review=tmp_path / "review.csv")
    rows = list(csv.DictReader((tmp_path / "review.csv").open(encoding="utf-8-sig")))
    assert [(row["subject"], row["value"][-3:]) for row in rows[:3]] == [
        ("Fenland University", ""),
        ("'=UFV", "001"),
        ("BRC", "007"),
    ]
    assert "Bayou" in rows[0]["note"]
    graph.correct(tmp_path / "review.csv")
    assert graph.corrections() == []
    # As the first release wrote it, with no column for marks.
    with (tmp_path / "review.csv").open("w", newline="") as file:
        csv.writer(file).writerows([list(rows[0])[:5], *(list(row.values())[:5] for row in rows[:3])])
    graph.correct(tmp_path / "review.csv")
    assert graph.values(f"?x kg:institution <{ROR}0aaaaa001>") == [DOI + "a", DOI + "d"]
    assert graph.values("?w frapo:hasFundingAgency ?x") == [ROR + "0aaaaa007"]
    with pytest.raises(UsageError, match="corrections that are in force"):
        graph.link(review=tmp_path / "review.csv")
    graph.fix("affiliation,University of Fjellvik,,,not ours", "reference,My earlier paper,,10.5555/a,")
    assert graph.values("?x kg:institution ?any") == [DOI + "a"]
    assert DOI + "a" in graph.values(f"<{DOI}f> cito:cites ?x")
    assert graph.count("?m a kg:Match") == 0
    graph.assert_equals_rebuild()


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_arrival_and_removal_gives_what_a_rebuild_gives(graph, seed):
    rng = random.Random(seed)
    records = [
        *(*REGISTRY, CITED, crossref("twin", title=[TITLE]), openalex(5, "cited", display_name=TITLE)),
        *(at(f"a{n}", *rng.sample(list(AFFILIATIONS), 3)) for n in range(8)),
        *(citing(f"r{n}", text) for n, text in enumerate(REFERENCES)),
        *(
            funded("f1", "Bogland Research Council"),
            funded("f2", "Peat Fund", 7),
            funded("f3", "Peat fund"),
            funded("f4", "Peat Fund", 8),
        ),
    ]
    rng.shuffle(records)
    graph.add(*records[:8])
    graph.link()
    graph.reason()
    for start in range(8, len(records), 5):
        graph.add(*records[start : start + 5])
    graph.remove("10.5555/twin", "10.5555/f4", *(one["id"] for one in rng.sample(REGISTRY, 2)))
    graph.add(at("a0", "Moorside Hospital", year=2026))
    assert graph.count("?m a kg:Match") > 5
    graph.assert_equals_rebuild()


@pytest.mark.slow
def test_the_examples_with_the_real_registry(graph, data):
    assert graph.load(EXAMPLES, data / "ror").ok
    lines = (
        line for path in (data / "ror").iterdir() for line in gzip.decompress(path.read_bytes()).splitlines()
    )
    assert set(graph.values("?x kg:status ?status")) == {json.loads(line)["id"] for line in lines}
    graph.link()
    first, second = (
        "<https://doi.org/10.1145/3225058.3225107>",
        "<https://doi.org/10.1007/s42514-024-00181-3>",
    )
    kenli = (
        f"{first} kg:authorship ?a . ?a pro:isHeldBy/rdfs:label 'Kenli Li' ; "
        "pro:relatesToOrganization/rdfs:label ?x"
    )
    assert graph.values(kenli) == ["Hunan University"]
    shared = graph.values(
        f"{first} frapo:hasFundingAgency ?f . {second} frapo:hasFundingAgency ?f . ?f rdfs:label ?x"
    )
    assert shared == ["National Key R&D Program of China"]


def test_a_matched_funder_that_a_notice_points_to_loses_no_entity(graph):
    fund = {"name": "Fjellvik Research Trust", "DOI": "10.13039/100000077"}
    graph.add(
        crossref("a", funder=[fund]),
        crossref("b", funder=[{"name": fund["name"]}]),
        crossref("notice", update_to=[{"DOI": fund["DOI"], "type": "retraction"}]),
    )
    graph.link()
    # A changed notice brings the funder up among the works, in one batch with the new ones.
    dated = {"DOI": fund["DOI"], "type": "retraction", "updated": {"date-parts": [[2022]]}}
    assert graph.add(
        crossref("notice", 2026, update_to=[dated]), crossref("c", funder=[fund]), crossref("d")
    ).ok
    assert graph.values(f"?x frapo:hasFundingAgency <{FUNDER}100000077>") == [DOI + name for name in "abc"]
    assert graph.values(f"<{FUNDER}100000077> rdfs:label ?x") == [fund["name"]]
    assert graph.count("?w a kg:Publication") == 5
    graph.assert_equals_rebuild()


def test_a_report_counts_once_what_is_merged_twice(graph):
    graph.add(*REGISTRY)
    graph.link()
    author = [person("Ann Moe", affiliation=[{"name": "University of Fjellvik"}])]
    report = graph.add(crossref("a", title=[], author=author))
    assert graph.count("?w kg:match ?m") > 0
    assert (report.findings, report.entities) == ({"warning": 1}, 2)  # the work and its university
    assert graph.rebuild().findings == graph.status().findings == {"warning": 1}


def test_references_among_look_alike_titles(graph):
    papers = physics_papers(120)
    papers[0]["reference"][0]["unstructured"] = papers[0]["reference"][0]["unstructured"].replace(
        "from", "form"
    )
    absent = papers.pop(60)
    graph.add(*papers[:20])
    graph.link()
    graph.add(*papers[20:])
    expected = {(f"{DOI}p{n}", f"{DOI}p{(n + 1) % 120}") for n in range(120) if n not in (59, 60)}
    assert set(graph.rows("SELECT ?a ?b { ?a cito:cites ?b }")) == expected
    graph.add(absent)
    assert graph.count("?a cito:cites ?b") == 120
    graph.assert_equals_rebuild()
