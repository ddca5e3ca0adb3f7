"""The SPARQL protocol, with the W3C's tests and with real clients."""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlparse

import pyoxigraph
import pytest
from rdflib import RDF, RDFS, Graph, Namespace, URIRef
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import JSON, POST, TURTLE, XML, SPARQLWrapper

from support import CASES, Server, crossref, run

KG = "https://w3id.org/scholargraph/ontology#"
COUNT = f"SELECT (COUNT(*) AS ?n) {{ ?w a <{KG}Publication> }}"
CONSTRUCT = "CONSTRUCT WHERE { ?w a kg:Publication }"
MF, HT = (
    Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"),
    Namespace("http://www.w3.org/2011/http#"),
)
CNT, UT = (
    Namespace("http://www.w3.org/2011/content#"),
    Namespace("http://www.w3.org/2009/sparql/tests/test-update#"),
)
SD = Namespace("http://www.w3.org/ns/sparql-service-description#")


def send(server, manifest, request, path=None):
    body = manifest.value(request, HT.body)
    headers = {
        str(manifest.value(header, HT.fieldName)): str(manifest.value(header, HT.fieldValue))
        for header in manifest.items(manifest.value(request, HT.headers) or RDF.nil)
    }
    content = body and str(manifest.value(body, CNT.chars)).encode(
        str(manifest.value(body, CNT.characterEncoding))
    )
    path = path or str(manifest.value(request, HT.absolutePath)).replace("/sparql/", "sparql")
    return server.http.request(
        str(manifest.value(request, HT.methodName)), path, headers=headers, content=content
    )


def outcome(response):
    """The kind of result, by parsing it as what it claims to be; and its value, for a boolean."""
    media = response.headers["content-type"]
    if media.startswith("text/csv"):
        return "tabular" if len(list(csv.reader(response.text.splitlines()))) > 1 else "", None
    if format := pyoxigraph.QueryResultsFormat.from_media_type(media):
        parsed = pyoxigraph.parse_query_results(response.content, format)
        return ("boolean", bool(parsed)) if isinstance(parsed, pyoxigraph.QueryBoolean) else ("tabular", None)
    Graph().parse(data=response.content, format=media.partition(";")[0])
    return "RDF", None


def test_the_w3c_protocol_manifest(data, graph):
    manifest = Graph().parse(data / "w3c/sparql11/protocol/manifest.ttl")
    given = {
        (manifest.value(one, UT.graph), manifest.value(one, RDFS.label))
        for one in manifest.objects(None, UT.graphData)
    }
    for file, name in given:
        graph.load(urlparse(file).path, graph=str(name))
    passed = []
    with Server(graph.path) as server:
        for test in manifest.items(next(manifest.objects(None, MF.entries))):
            requests = list(manifest.items(manifest.value(manifest.value(test, MF.action), HT.requests)))
            if test.fragment.startswith("update_"):  # these need a store that can be written to
                assert send(server, manifest, requests[0]).status_code == 403, test
                continue
            for request in requests:
                response, expected = send(server, manifest, request), manifest.value(request, HT.resp)
                statuses = {status[-3] for status in manifest.objects(expected, MF.expectedStatus)}
                assert str(response.status_code)[0] in statuses, (test, response.text)
                if kind := manifest.value(expected, MF.expectedFormat):
                    assert outcome(response)[0] == str(kind), test
                if (answer := manifest.value(expected, MF.expectedBoolean)) is not None:
                    assert outcome(response)[1] == answer.toPython(), test
            passed.append(test.fragment)
    assert len([name for name in passed if "update" not in name]) == 20


def test_34_the_requests_that_clients_really_send(server):
    *queries, preflight = (
        server.http.request(one["method"], one["path"], headers=one["headers"], content=one.get("body"))
        for one in json.loads((CASES / "34-sparql-clients.requests.json").read_text())
    )
    assert [(one.status_code, one.json()["boolean"]) for one in queries] == [(200, True)] * 3
    assert (preflight.status_code, preflight.headers["access-control-allow-origin"]) == (200, "*")


def test_sparqlwrapper(server):
    client = SPARQLWrapper(server.endpoint, returnFormat=JSON)
    client.setQuery(COUNT)
    assert client.queryAndConvert()["results"]["bindings"][0]["n"]["value"] == "4"
    client.setMethod(POST)
    client.setReturnFormat(XML)
    assert client.queryAndConvert().getElementsByTagName("literal")[0].firstChild.data == "4"
    client.setQuery(CONSTRUCT)
    assert len(client.queryAndConvert()) == 4
    client.setReturnFormat(TURTLE)
    assert len(Graph().parse(data=client.queryAndConvert())) == 4


def test_rdflibs_sparql_store(server):
    remote = Graph(SPARQLStore(server.endpoint), URIRef("urn:x-rdflib:default"))
    assert len(list(remote.subjects(RDF.type, URIRef(KG + "Publication")))) == 4


def test_curl_with_compression(server):
    command = [
        "curl",
        "-sS",
        "--noproxy",
        "*",
        "--compressed",
        "-D-",
        "-H",
        "Accept: text/csv",
        server.endpoint,
    ]
    answer = subprocess.check_output(
        [*command, "--data-urlencode", "query=SELECT * { ?w kg:authorship ?a }"], text=True
    )
    head, body = answer.split("\n\n")
    assert "content-encoding: gzip" in head
    assert len(body.split()) == 1 + 23


def test_another_oxigraph_and_our_own_command_call_us_through_service(server, graph):
    federated = f"SELECT ?n {{ SERVICE <{server.endpoint}> {{ {COUNT} }} }}"
    assert [row["n"].value for row in pyoxigraph.Store().query(federated)] == ["4"]
    graph.add(crossref("a"))
    assert graph.rows(federated) == [(4,)]
    assert run("query", federated, "--store", graph.path).stdout.split() == ["n", "4"]


@pytest.mark.slow
def test_comunica(server):
    program = os.environ.get("COMUNICA") or shutil.which("comunica-sparql")
    if not program:
        pytest.skip("Comunica is not installed: npm install -g @comunica/query-sparql")
    # Given only the address, Comunica must tell from the service description that this is an endpoint.
    answer = subprocess.check_output(
        [Path(program), server.endpoint, COUNT, "-t", "application/sparql-results+json"]
    )
    assert json.loads(answer)["results"]["bindings"][0]["n"]["value"] == "4"


@pytest.mark.parametrize(
    ("query", "accept", "expected"),
    [
        (COUNT, "", "application/sparql-results+json"),
        (COUNT, "text/csv;q=0.5, text/tab-separated-values", "text/tab-separated-values"),
        (COUNT, "application/sparql-results+json;q=0, */*", "application/sparql-results+xml"),
        (COUNT, "text/turtle, text/*;q=0.1", "text/csv"),
        (COUNT, "*/*, text/csv", "text/csv"),
        (CONSTRUCT, "*/*", "text/turtle"),
        (CONSTRUCT, "application/sparql-results+json, application/ld+json;q=.2", "application/ld+json"),
        (CONSTRUCT, "application/rdf+xml", "application/rdf+xml"),
        (CONSTRUCT, "application/n-triples", "application/n-triples"),
        (COUNT, "text/turtle", None),
        (CONSTRUCT, "text/csv", None),
    ],
)
def test_content_negotiation(server, query, accept, expected):
    response = server.ask(query, accept)
    if expected is None:
        assert response.status_code == 406
    else:
        assert response.headers["content-type"].partition(";")[0] == expected
        assert outcome(response)[0] == ("tabular" if query == COUNT else "RDF")


def test_the_service_description(server):
    described = Graph().parse(data=server.http.get("sparql").text)
    assert list(described.objects(None, SD.endpoint)) == [URIRef(server.endpoint)]
    assert list(described.objects(None, SD.supportedLanguage)) == [SD.SPARQL11Query]


def test_updates_are_refused_in_every_form(server):
    update = "PREFIX a: <a:> # first\nDELETE WHERE { ?s ?p ?o }"
    for response in (
        server.http.post("sparql", data={"update": update}),
        server.http.post("sparql", content=update, headers={"content-type": "application/sparql-update"}),
        server.ask(update),
        server.http.delete("store?default"),
    ):
        assert (response.status_code in (403, 405), "read-only" in response.text) == (True, True)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?x {\n  ?x ?p }}", "line 2, column "),
        ("SELECT (<urn:f>(1) AS ?x) {}", "not supported"),
        ("ASK { ?s wdt:P31 ?service }", "the prefix wdt: is not declared"),
    ],
)
def test_a_syntax_error_says_where(server, query, message):
    response = server.ask(query)
    assert (response.status_code, message in response.text) == (400, True), response.text


def test_request_size_is_limited(server):
    assert server.ask("ASK {} #" + "x" * 1_000_000).status_code == 200
    assert server.ask("ASK {} #" + "x" * 1_100_000).status_code == 413
    assert server.http.get("sparql?query=ASK{}", headers={"x-long": "x" * 70_000}).status_code == 414


def test_the_graph_store_protocol(graph):
    graph.add(crossref("a"))
    graph.load(graph.file("<urn:a> <urn:b> 1 .", "own.ttl"), graph="urn:mine")
    with Server(graph.path) as server:
        assert len(Graph().parse(data=server.http.get("store?default").text)) == graph.count("?s ?p ?o")
        assert len(Graph().parse(data=server.http.get("store?graph=urn:mine").text)) == 1
        head = server.http.head("store?graph=urn:mine", headers={"accept": "application/n-triples"})
        assert (head.status_code, head.headers["content-type"], head.content) == (
            200,
            "application/n-triples",
            b"",
        )
        assert [
            server.http.get("store" + rest).status_code for rest in ("?graph=urn:no", "", "?graph=relative")
        ] == [404, 400, 400]


def test_answers_are_tagged_by_generation_unless_they_can_vary(graph):
    graph.add(crossref("a"))
    with Server(graph.path, "--cors-origin", "https://ui.example") as server:

        def get(query, **headers):
            return server.http.get(
                "sparql", params={"query": query}, headers={"accept": "text/csv", **headers}
            )

        first = get(COUNT)
        assert get(COUNT, **{"if-none-match": first.headers["etag"]}).status_code == 304
        assert get(COUNT, accept="application/json").json()["head"]["vars"] == ["n"]
        graph.add(crossref("b"))
        assert get(COUNT, **{"if-none-match": first.headers["etag"]}).text.split() == ["n", "2"]
        for function in ("RAND()", "struuid ()", "NOW()"):
            one, other = (get(f"SELECT ({function} AS ?x) {{}}") for _ in range(2))
            assert ("etag" in one.headers, one.text == other.text) == (False, False)
        assert "access-control-allow-origin" in get(COUNT, origin="https://ui.example").headers
        assert "access-control-allow-origin" not in get(COUNT, origin="https://other.example").headers
