"""A reader sees one generation's graph, search and identifiers, whatever a writer does meanwhile."""

import json

import pytest

from scholargraph.snapshots.identifiers import canonical_iri
from scholargraph.snapshots.searching import start_search
from scholargraph.snapshots.snapshot import Snapshot, Superseded
from scholargraph.store.folder import StoreFolder

from support import DOI, OA, Server, crossref, openalex, run, wait_until

WITHOUT_DOI, WITH_DOI = openalex(1, display_name="Peat"), openalex(1, "a", year=2026, display_name="Moss")


def test_an_open_snapshot_keeps_its_identifiers_and_its_search(graph):
    graph.add(WITHOUT_DOI)
    folder = StoreFolder(graph.path)
    with folder.open_current() as first, Snapshot(folder, first) as snapshot:
        assert canonical_iri(snapshot, "W1") == OA + "W1"
        graph.add(WITH_DOI)
        assert canonical_iri(snapshot, "W1") == OA + "W1"
        assert [(hit.iri, hit.label) for hit in start_search(snapshot, "W1", None, 5).ranked({})] == [
            (OA + "W1", "Peat")
        ]
        assert start_search(snapshot, "moss", None, 5).ranked({}) == []
    assert graph.show("W1").iri == DOI + "a"


def test_a_generation_is_never_read_through_a_later_index(graph):
    graph.add(WITHOUT_DOI)
    folder = StoreFolder(graph.path)
    with folder.open_current() as first, Snapshot(folder, first) as snapshot:
        graph.add(WITH_DOI)
        with pytest.raises(Superseded):
            canonical_iri(snapshot, "W1")


@pytest.fixture
def overtaken(graph):
    """A store whose writer has committed the index of generation 2, and has yet to name it current."""
    graph.add(WITHOUT_DOI)
    with StoreFolder(graph.path).open_current():
        graph.add(WITH_DOI)
    (graph.path / "CURRENT").write_text("000001\n")
    return graph


def test_a_command_that_is_overtaken_starts_again_with_the_newer_generation(overtaken):
    query = "# Its title\n# param work: work\nSELECT ?title { $work dcterms:title ?title }"
    assert list(overtaken.query(query, {"work": "W1"})) == [{"title": "Moss"}]
    assert [(hit.iri, hit.label) for hit in overtaken.search("W1")] == [(DOI + "a", "Moss")]


def test_so_does_a_request(graph):
    graph.add(WITHOUT_DOI)
    with Server(graph.path) as server:
        assert server.http.get("openalex/W1").status_code == 200
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(StoreFolder, "publish", lambda folder, number: None)
            patch.setattr(StoreFolder, "collect", lambda folder: None)
            graph.add(WITH_DOI)
        assert (graph.path / "CURRENT").read_text() == "000001\n"
        query = "# Its title\n# param work: work = W1\nSELECT ?title { $work dcterms:title ?title }"
        assert "Moss" in server.http.post("editor", data={"query": query, "view": "result"}).text
        assert "Moss" in server.http.get("openalex/W1", follow_redirects=True).text


def test_findings_stream_from_one_generation(graph):
    graph.add(*(crossref(name, ISSN=["0000-0000"]) for name in "abc"))
    found = graph.iter_findings("dropped")
    first = next(found)
    graph.remove("10.5555/c")
    assert [one.record for one in (first, *found)] == [f"crossref:10.5555/{name}" for name in "abc"]
    assert [one.record for one in graph.findings("dropped")] == [f"crossref:10.5555/{name}" for name in "ab"]


def test_streamed_json_is_one_document(graph):
    graph.add(crossref("a", ISSN=["0000-0000"]))
    for action, count in (("dropped", 1), ("held-back", 0)):
        printed = run("findings", "--action", action, "-f", "json", "--store", graph.path).stdout
        assert len(json.loads(printed)) == count
        assert printed == json.dumps(json.loads(printed), indent=2) + "\n"


def test_a_server_repairs_an_index_that_has_been_emptied(graph):
    graph.add(WITH_DOI)
    with Server(graph.path) as server:
        next((graph.path / "indexes").glob("*.sqlite")).write_bytes(b"")
        wait_until(lambda: server.http.get("search", params={"q": "W1", "format": "json"}).status_code == 200)
        assert server.http.get("health").json()["generation"] == 2
