"""One edge for each reference, though Crossref lists DOIs and OpenAlex its own ids."""

import io

from support import DOI, OA, cites, crossref, openalex


def in_both(name, number, dois, ids):
    return crossref(name, reference=cites(*dois)), openalex(
        number, name, referenced_works=[f"{OA}W{n}" for n in ids]
    )


def references(graph, name):
    """The cited, the unresolved and the count."""
    cited, unresolved, counts = (
        graph.values(f"<{DOI}{name}> {property} ?x")
        for property in ("cito:cites", "kg:unresolvedReference", "kg:referenceCount")
    )
    return *([iri.rpartition("/")[2] for iri in some] for some in (cited, unresolved)), counts


def test_ids_that_may_repeat_dois_wait_until_they_resolve(graph):
    report = graph.add(*in_both("a", 1, "xy", (11, 12, 13)))
    assert references(graph, "a") == (["x", "y"], ["W11", "W12", "W13"], [3])
    assert (report.totals["citations"], report.totals["unresolved_references"]) == (2, 3)
    graph.add(openalex(11, "x"), openalex(13))
    assert references(graph, "a") == (["x", "y", "W13"], ["W12"], [3])
    graph.add(openalex(12, "z"))
    assert references(graph, "a") == (["x", "y", "z", "W13"], [], [4])
    graph.assert_equals_rebuild()


def test_a_work_that_one_source_has_alone_keeps_every_edge(graph):
    graph.add(openalex(1, "a", referenced_works=[OA + "W11"]), *in_both("b", 2, "", (11, 12)))
    assert references(graph, "a") == (["W11"], [], [1])
    assert references(graph, "b") == (["W11", "W12"], [], [2])


def test_a_count_is_stated_only_where_a_source_has_one(graph):
    graph.add(crossref("a", references_count=0), crossref("b", references_count=31))
    assert [references(graph, name)[2] for name in "ab"] == [[], [31]]


def test_coupling_is_a_lower_bound_and_co_citation_says_what_it_left_out(graph):
    graph.add(*in_both("a", 1, "xy", (11, 12, 13)), *in_both("b", 2, "xy", (11, 12, 13, 14)), crossref("x"))
    (coupled,) = graph.query("coupled", {"work": "10.5555/a"})
    assert (coupled["shared"], coupled["lower_bound"]) == (3, True)
    (together,) = graph.query("co-cited", {"work": "10.5555/x"})
    assert (together["other"], together["together"], together["left_out"]) == (DOI + "y", 2, 7)
    notes = graph.export(output := io.BytesIO(), "graphml", network="coupling")
    assert ">3<" in output.getvalue().decode().partition("<edge")[2]
    assert "lower bound" in " ".join(notes)


def test_retraction_exposure_sees_an_unresolved_reference(graph):
    graph.add(*in_both("a", 1, "x", (11,)))
    graph.load(graph.file(f"<{OA}W11> <https://w3id.org/scholargraph/ontology#retracted> true .", "ours.ttl"))
    assert [(row["work"], row["retracted"]) for row in graph.query("retraction-exposure")] == [
        (DOI + "a", OA + "W11")
    ]
