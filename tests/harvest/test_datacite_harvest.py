"""Harvesting from DataCite, and the files that a harvest takes its works from."""

from datetime import date

import pytest

from scholargraph import UsageError
from scholargraph.harvest.datacite import DataCite
from scholargraph.loaders.wanted import read_wanted

from stand_in import Answer
from support import CASES, DOI, OA, ORCIDS, ROR, crossref, datacite, openalex, ror

FENLAND, UNIT, FUND = "02mhbdp94", "00k4n6c32", "https://doi.org/10.13039/1"
WORKS = "?x a kg:Publication"


@pytest.fixture(autouse=True)
def polite(monkeypatch):
    monkeypatch.setenv("DATACITE_MAILTO", "ann@fen.example")


def at(id):
    return [{"name": "Moe, Ann", "affiliation": [{"name": "Fenland", "affiliationIdentifier": ROR + id}]}]


def by(id, name="Moe, Ann"):
    return [{"name": name, "nameIdentifiers": [{"nameIdentifier": id, "nameIdentifierScheme": "ORCID"}]}]


def test_a_doi_that_the_default_services_lack_points_to_all(graph, services):
    services.add(crossref("a"), datacite("a", source="levriero"), datacite("b"), datacite("c,1"))
    dois = ["10.5555/a", "10.5555/b", "10.5555/c,1", "10.5555/none"]
    (outcome,) = graph.harvest(doi=dois).harvests
    assert "--source all" in outcome.notes[0]
    assert services.count("datacite") == 0
    report = graph.harvest(doi=dois, source="all")
    (outcome,) = report.harvests
    assert (outcome.not_found, list(outcome.lacking), outcome.notes) == (["10.5555/none"], ["openalex"], [])
    assert graph.values("?w kg:source ?x") == ["crossref", "datacite", "datacite"]
    assert report.requests["datacite"] == 2


def test_a_persons_works_are_paged_resumed_and_synced(graph, services, monkeypatch):
    monkeypatch.setattr(DataCite, "page_size", 2)
    forms = [ORCIDS[0], ORCIDS[0][-19:]] * 2 + [ORCIDS[0], ORCIDS[1]]
    services.add(*(datacite(f"d{n}", creators=by(form)) for n, form in enumerate(forms)))
    failure = Answer(403, {"errors": [{"status": "403", "title": "Not now"}]})
    services.fault = lambda asked: failure if asked.query["page[cursor]"] != "1" else None
    (outcome,) = graph.harvest(orcid=ORCIDS[0], source="datacite").harvests
    assert (outcome.is_complete, graph.count(WORKS), "Not now" in outcome.problems[0]) == (False, 2, True)
    faults = iter([Answer(500, {"status": 400, "title": "No server available"})])
    services.fault = lambda asked: next(faults, None)
    assert graph.sync().ok
    assert graph.values(WORKS) == [f"{DOI}d{n}" for n in range(5)]
    assert services.count("datacite", "'page[cursor]': '1'") == 1
    services.add(datacite("d0", date.today().year + 1, creators=by(ORCIDS[0]), titles=[{"title": "New"}]))
    (outcome,) = graph.sync().harvests
    assert (outcome.changed, outcome.listed[0].received) == (["10.5555/d0"], 1)


def test_an_institution_a_funder_and_a_year_must_all_hold(graph, services):
    child = {"type": "child", "id": ROR + UNIT, "label": "Peat Unit"}
    funded = {"fundingReferences": [{"funderName": "Peat Fund", "funderIdentifier": FUND}]}
    services.add(
        ror(FENLAND, "Fenland University", relationships=[child]),
        ror(UNIT, "Peat Unit", relationships=[]),
        datacite("unit", creators=at(UNIT), **funded),
        datacite(
            "itself",
            creators=[{"name": "Fenland", "nameIdentifiers": [{"nameIdentifier": ROR + FENLAND}]}],
            **funded,
        ),
        datacite("later", creators=at(FENLAND), publicationYear=2024, **funded),
        datacite("unfunded", creators=at(FENLAND)),
        datacite("elsewhere", **funded),
        datacite("hosted", contributors=at(FENLAND), **funded),
    )
    assert graph.harvest(ror=FENLAND, funder=FUND, to_year=2022, source="datacite").ok
    assert graph.values(WORKS) == [DOI + "itself", DOI + "unit"]
    assert graph.estimate(funder=FUND, year=2021, source="datacite").works == 4


def test_an_institution_that_ror_cannot_expand_is_asked_for_alone(graph, services):
    services.add(datacite("a", creators=at(FENLAND)))
    (outcome,) = graph.harvest(ror=FENLAND, source="datacite").harvests
    assert (outcome.works, "without its sub-units" in outcome.notes[0]) == (1, True)


def test_all_asks_each_service_for_what_it_may_have(graph, services):
    author = [{"author": {"display_name": "Ann Moe", "orcid": ORCIDS[0]}}]
    services.add(
        datacite("listed", creators=by(ORCIDS[0])),
        openalex(1, "listed", is_xpac=True),
        openalex(2, "other", authorships=author, indexed_in=["datacite"]),
        datacite("other"),
    )
    assert graph.harvest(orcid=ORCIDS[0], source="all").ok
    assert graph.values("?x kg:source 'datacite', 'openalex'") == [DOI + "listed", DOI + "other"]
    assert services.count("crossref", "doi:") == 0


def test_what_datacite_cannot_select_is_refused(graph):
    with pytest.raises(UsageError, match="DataCite selects only"):
        graph.harvest(issn="0028-0836", source="datacite")


def test_pmids_are_fetched_through_openalex(graph, services):
    pubmed = "https://pubmed.ncbi.nlm.nih.gov/"
    services.add(
        openalex(1, ids={"pmid": pubmed + "7"}), openalex(2, "b", ids={"pmid": pubmed + "8"}), crossref("b")
    )
    (outcome,) = graph.harvest(from_file=graph.file(f"PMID\n7\n{pubmed}8/\nPMID: 9\n")).harvests
    assert (outcome.works, outcome.not_found) == (2, ["9"])
    assert graph.values("?x kg:source ?source") == [DOI + "b", DOI + "b", OA + "W1"]
    assert graph.sync().ok


@pytest.mark.parametrize(
    ("case", "dois", "without"),
    [
        ("50", ["otter.1"], [12]),
        ("51", ["own.1"], []),
        ("52", ["fossil.1"], []),
        ("53", ["2021.03.04.000053", "tide.53"], []),
        ("54", ["salt.1", "dune.2"], []),
    ],
)
def test_each_entry_gives_only_its_own_doi(case, dois, without):
    (file,) = CASES.glob(f"{case}-*")
    assert read_wanted(file, takes_pmids=False) == ([f"doi:10.5555/{doi}" for doi in dois], without, [])


def test_two_entries_on_one_line(graph):
    file = graph.file("@misc{a, doi={10.5555/a}} @misc{b, doi={10.5555/b}}")
    assert read_wanted(file).keys == ["doi:10.5555/a", "doi:10.5555/b"]
