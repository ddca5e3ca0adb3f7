"""The W3C's tests of SPARQL Update, the protocol and the graph store, on a server that takes writes."""

from urllib.parse import quote

import pyoxigraph as ox
import pytest
from rdflib import RDF, RDFS, Graph
from rdflib.compare import isomorphic
from test_protocol import CNT, HT, MF, UT, outcome, send
from w3c import path_of

from scholargraph.columns.change_log import as_stored

from support import Scratch, writable

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("w3c writes")]

FOLDERS = "add basic-update clear copy delete delete-data delete-insert delete-where drop move update-silent"
STATUSES = {"OK": 200, "Created": 201, "NoContent": 204, "NotFound": 404}


@pytest.fixture(scope="module")
def site(data, tmp_path_factory):
    with Scratch(tmp_path_factory.mktemp("writable") / "store") as graph:
        graph.load(file := graph.file("<urn:a> <urn:a> <urn:a> ."))
        graph.remove(file)
        with writable(graph.path) as server:
            server.graph = graph
            yield server


def entries(path):
    manifest = Graph().parse(path)
    return manifest, list(manifest.items(next(manifest.objects(None, MF.entries))))


def dataset_of(manifest, node):
    files = [(file, ox.DefaultGraph()) for file in manifest.objects(node, UT.data)]
    for one in manifest.objects(node, UT.graphData):
        files.append((manifest.value(one, UT.graph), ox.NamedNode(manifest.value(one, RDFS.label))))
    return [
        ox.Quad(*quad.triple, graph)
        for file, graph in files
        for quad in ox.parse(path=path_of(ox.NamedNode(file)), base_iri=file, rename_blank_nodes=True)
    ]


def start_from(site, quads):
    data = (
        f"{q.triple} ." if q.graph_name == ox.DefaultGraph() else f"GRAPH {q.graph_name} {{ {q.triple} }}"
        for q in quads
    )
    assert site.write(f"DROP ALL ; INSERT DATA {{ {' '.join(data)} }}").status_code == 204


def canonical(lines):
    dataset = ox.Dataset(ox.parse(lines, ox.RdfFormat.N_QUADS))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def test_the_update_tests(site, data):
    """None is left out."""
    counts = {"evaluated": 0, "refused": 0}
    for folder in FOLDERS.split():
        manifest, tests = entries(data / "w3c/sparql11" / folder / "manifest.ttl")
        for test in tests:
            action = manifest.value(test, MF.action)
            if "NegativeSyntax" in manifest.value(test, RDF.type):
                assert site.write(path_of(ox.NamedNode(action)).read_text()).status_code == 400, test
                counts["refused"] += 1
                continue
            start_from(site, dataset_of(manifest, action))
            response = site.write(path_of(ox.NamedNode(manifest.value(action, UT.request))).read_text())
            assert response.status_code == 204, (test, response.text)
            expected = as_stored(dataset_of(manifest, manifest.value(test, MF.result)))
            assert canonical(b"\n".join(site.graph.lines())) == canonical(expected), test
            counts["evaluated"] += 1
    assert counts == {"evaluated": 94, "refused": 8}


def requests_of(manifest, test):
    for request in manifest.items(manifest.value(manifest.value(test, MF.action), HT.requests)):
        yield request, manifest.value(request, HT.resp)


def test_the_protocol_tests(site, data):
    """None is left out."""
    manifest, tests = entries(data / "w3c/sparql11/protocol/manifest.ttl")
    for test in tests:
        start_from(site, dataset_of(manifest, test))
        for request, expected in requests_of(manifest, test):
            response = send(site, manifest, request)
            statuses = {status[-3] for status in manifest.objects(expected, MF.expectedStatus)}
            assert str(response.status_code)[0] in statuses, (test, response.text)
            if kind := manifest.value(expected, MF.expectedFormat):
                assert outcome(response)[0] == str(kind), test
            if (answer := manifest.value(expected, MF.expectedBoolean)) is not None:
                assert outcome(response)[1] == answer.toPython(), test
    assert len(tests) == 34


def test_the_graph_store_tests(site, data):
    """The four of direct identification are left out: a graph's own address here is a page about it."""
    folder = data / "w3c/sparql11/graph-store-protocol"
    manifest, tests = entries(folder / "manifest-indirect.ttl")
    for test in tests:
        start_from(site, [])
        places = {"/gsp?": "store?"}
        for request, expected in requests_of(manifest, test):
            path = str(manifest.value(request, HT.absolutePath))
            for old, new in places.items():
                path = path.replace(old, new, 1)
            response = send(site, manifest, request, "store" if path == "/gsp" else path)
            wanted = {STATUSES[status.fragment] for status in manifest.objects(expected, MF.expectedStatus)}
            assert response.status_code in wanted, (test, response.text)
            if placeholder := manifest.value(expected, MF.expectedLocation):
                places[str(placeholder)] = quote(response.headers["location"], safe="")
            if body := manifest.value(expected, HT.body):
                given = Graph().parse(data=str(manifest.value(body, CNT.chars)))
                assert isomorphic(Graph().parse(data=response.text), given), test
    assert (len(tests), len(entries(folder / "manifest-direct.ttl")[1])) == (9, 4)
