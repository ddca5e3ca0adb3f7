"""A harvest finds the DOIs of the works that are cited by OpenAlex id."""

from collections import Counter

from support import DOI, OA, cites, crossref, openalex, run


def citing(services, count):
    """The work a, with so many references in each source. The last has no DOI."""
    names = [f"r{n}" for n in range(count - 1)]
    services.add(
        crossref("a", reference=cites(*names)),
        openalex(1, "a", referenced_works=[f"{OA}W{n}" for n in range(10, 10 + count)]),
        *(openalex(n, name) for n, name in enumerate([*names, None], 10)),
    )


def counts(graph):
    totals = graph.status().totals
    return totals["publications"], totals["citations"], totals["unresolved_references"]


def test_ids_are_resolved_in_batches_that_add_no_publication(services, graph):
    citing(services, 250)
    (outcome,) = graph.harvest(doi="10.5555/a").harvests
    assert (counts(graph), outcome.references_resolved, outcome.references_left) == ((1, 250, 0), 250, 0)
    assert services.count("openalex", "id,doi") == 3
    assert graph.show("W10").iri == DOI + "r0"
    graph.assert_equals_rebuild()
    services.asked.clear()
    graph.sync()
    assert services.count("openalex", "id,doi") == 0


def test_it_takes_a_quarter_of_the_budget_and_sync_goes_on(services, graph):
    citing(services, 450)
    services.credits = 10
    report = graph.harvest(doi="10.5555/a")
    assert (report.ok, report.harvests[0].references_left) == (True, 250)
    assert "`scholargraph sync` goes on" in " ".join(report.harvests[0].notes)
    assert counts(graph) == (1, 449, 250)
    services.credits = 1000
    assert graph.sync().harvests[0].references_resolved == 250
    assert counts(graph) == (1, 450, 0)


def test_it_can_be_skipped(services, graph):
    citing(services, 5)
    assert (
        run("harvest", "--doi", "10.5555/a", "--no-resolve-references", "--store", graph.path).returncode == 0
    )
    assert (counts(graph), services.count("openalex", "id,doi")) == ((1, 4, 5), 0)


def test_the_dry_run_counts_it(services, graph):
    source = {"primary_location": {"source": {"id": OA + "S1", "issn": ["0028-0836"], "type": "journal"}}}
    services.add(
        *(
            openalex(n, referenced_works=[f"{OA}W{100 * n + m}" for m in range(50)], **source)
            for n in range(1, 7)
        )
    )
    asked = {"issn": "0028-0836", "source": "openalex"}
    estimate = graph.estimate(**asked)
    assert estimate.credits - graph.estimate(**asked, resolve_references=False).credits == 3
    services.asked.clear()
    graph.harvest(**asked)
    assert Counter(one.service for one in services.asked)["openalex"] == estimate.requests["openalex"]


def test_a_note_on_one_work_is_in_the_singular(services, graph):
    citing(services, 5)
    asked = {"doi": "10.5555/a", "expand": "references", "cap": 1}
    assert "Expansion is counted at its cap of 1 work." in graph.estimate(**asked).notes
    assert "its cap of 1 work." in " ".join(graph.harvest(**asked).harvests[0].notes)
