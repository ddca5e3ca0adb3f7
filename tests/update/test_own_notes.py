"""The notes on statements of the user's that a query or a later change would pass over."""

from support import DOI, crossref, entity, openalex

BASE = "https://library.example/graph/"


def test_statements_are_counted_that_a_new_base_iri_cuts_off(graph):
    graph.add(crossref("a", ISSN=["1094-3420"]))
    graph.update("INSERT { ?venue <urn:subscribed> true } WHERE { ?work frbr:partOf ?venue }")
    assert graph.rebuild().notes == []
    (note,) = graph.load(base_iri=BASE).notes
    assert (
        "use 1 IRI that the graph no longer has, such as http://localhost:7878/id/venue/issn/1094-3420"
        in note
    )


def test_statements_are_counted_that_a_matched_funder_leaves_behind(graph, caplog):
    trust = entity("F1", "Northern Fen Trust", ids={"doi": "https://doi.org/10.13039/7"})
    graph.add(trust, crossref("a", funder=[{"name": "Northern Fen Trust"}]))
    graph.update("INSERT { ?funder <urn:tag> 3 } WHERE { ?work frapo:hasFundingAgency ?funder }")
    graph.link()
    assert "use 1 IRI that the graph no longer has" in caplog.text


def test_a_correction_warns_when_a_written_copy_keeps_the_old_value(graph):
    graph.add(crossref("a"))
    assert graph.update(f"INSERT DATA {{ <{DOI}a> kg:year 2021 }}").notes == []
    assert "kg:year" in " ".join(graph.fix("set,10.5555/a,year,2017,").notes)


def test_a_query_and_the_shapes_say_that_they_do_not_read_named_graphs(graph):
    graph.add(crossref("a"))
    graph.update("INSERT DATA { GRAPH <urn:g> { <urn:a> a <urn:Project> } }")
    assert "occurs only in named graphs" in " ".join(graph.query("ASK { ?s a <urn:Project> }").notes)
    assert graph.query("ASK { GRAPH ?g { ?s a <urn:Project> } }").notes == ()
    shapes = graph.file("<urn:S> <http://www.w3.org/ns/shacl#targetClass> <urn:Project> .", "shapes.ttl")
    assert "and not your 1 named graph." in " ".join(graph.validate(shapes=shapes).notes)


def test_same_says_which_record_will_win(graph):
    graph.add(openalex(1, "a"), openalex(2), crossref("c"))
    assert graph.fix("same,W2,,10.5555/c,").notes == []
    assert "OpenAlex has a record of each" in " ".join(graph.fix("same,W2,,10.5555/a,").notes)
