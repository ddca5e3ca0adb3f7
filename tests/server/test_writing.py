"""Writing over HTTP: the token, real clients, and what a write must never do."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import filelock
import httpx
import pytest
from rdflib import Graph, Literal, Namespace
from rdflib.plugins.stores.sparqlstore import SPARQLUpdateStore
from SPARQLWrapper import POST, POSTDIRECTLY, SPARQLWrapper

from support import DOI, HEAD, TOKEN, Scratch, crossref, run, wait_until, writable

X = Namespace("urn:x:")
INSERT = "INSERT DATA { <urn:x:a> <urn:x:b> <urn:x:c> }"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Scratch(tmp_path_factory.mktemp("written") / "store") as graph:
        graph.add(crossref("a"))
        graph.load(graph.file(HEAD + ":file { :from :a :file }", "units.trig"))
        with writable(graph.path, "--timeout", "4") as server:
            server.graph = graph
            yield server
            assert TOKEN not in server.log


def holds(site, pattern):
    return site.ask(f"PREFIX : <urn:x:> ASK {{ {pattern} }}").json()["boolean"]


def test_a_short_token_is_refused_at_start(examples):
    done = run(
        "serve",
        "--store",
        examples.path,
        "--port",
        0,
        env={**os.environ, "SCHOLARGRAPH_WRITE_TOKEN": "s3cret"},
    )
    assert (done.returncode, "at least 16 characters" in done.stderr, "s3cret" in done.stderr) == (
        2,
        True,
        False,
    )


def test_the_token_counts_only_in_the_header(site, server):
    others = [None, "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", TOKEN]
    given = {"access_token": TOKEN, "token": TOKEN}
    with httpx.Client(base_url=site.url, trust_env=False, params=given, cookies=given) as http:
        for authorization in others:
            headers = {"authorization": authorization} if authorization else {}
            for response in (
                http.post("sparql", data={"update": INSERT, **given}, headers=headers),
                http.post(
                    "sparql", content=INSERT, headers={**headers, "content-type": "application/sparql-update"}
                ),
                *(
                    http.request(verb, "store", params={"default": ""}, headers=headers)
                    for verb in ("PUT", "POST", "DELETE")
                ),
            ):
                assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
                assert TOKEN not in response.text
        assert http.post("sparql", data={"query": "ASK {}"}).status_code == 200
    assert site.http.get("sparql", params={"update": INSERT}).status_code == 405
    assert site.http.post("editor", data={"query": INSERT}).status_code == 403
    assert not holds(site, ":a :b :c")
    with_token = {"authorization": f"Bearer {TOKEN}"}
    assert server.http.post("sparql", data={"update": INSERT}, headers=with_token).status_code == 403
    assert server.http.put("store?default", headers=with_token).status_code == 405
    assert ["SPARQL11Update" in one.http.get("sparql").text for one in (site, server)] == [True, False]


def test_rdflibs_update_store(site):
    store = SPARQLUpdateStore(site.endpoint, site.endpoint, headers={"Authorization": f"Bearer {TOKEN}"})
    graph = Graph(store, X.rdflib)
    graph.add((X.ann, X.room, Literal('7 "b"\n', lang="en")))
    assert list(graph) == [(X.ann, X.room, Literal('7 "b"\n', lang="en"))]
    store.autocommit = False
    graph.set((X.ann, X.room, Literal(8)))
    graph.set((X.ann, X.room, Literal(9)))
    graph.add((X.bo, X.room, Literal(1)))
    store.commit()
    assert set(graph) == {(X.ann, X.room, Literal(9)), (X.bo, X.room, Literal(1))}
    store.remove_graph(graph)
    store.commit()
    assert len(graph) == 0


def test_sparqlwrapper(site):
    client = SPARQLWrapper(site.endpoint)
    client.setMethod(POST)
    client.addCustomHttpHeader("Authorization", f"Bearer {TOKEN}")
    client.setQuery("INSERT { ?work <urn:x:checked> true } WHERE { ?work a kg:Publication }")
    client.query()
    assert holds(site, f"<{DOI}a> :checked true")
    client.setRequestMethod(POSTDIRECTLY)
    client.setQuery("DELETE WHERE { ?work <urn:x:checked> true }")
    client.query()
    assert not holds(site, f"<{DOI}a> :checked true")


def test_the_graph_store(site):
    def put(target, text, media="text/turtle"):
        return site.http.put(f"store?{target}", content=text, headers={"content-type": media})

    assert [put("graph=urn:x:g", f"<urn:x:a> <urn:x:n> {n} .").status_code for n in (1, 2)] == [201, 204]
    for media, text, status in (("text/turtle", "<urn:x:a> <urn:x:n> 3 . oops", 400), ("text/html", "", 415)):
        assert put("graph=urn:x:g", text, media).status_code == status
    assert site.graph.values("GRAPH <urn:x:g> { ?s ?p ?x }") == [2]
    merged, of_file = put("default", ""), site.http.delete("store?graph=urn:x:file")
    assert (merged.status_code, of_file.status_code) == (409, 409)
    assert "scholargraph correct" in merged.text
    assert "the file units.trig" in of_file.text
    assert put("graph=urn:x:g", " " * (17 << 20)).status_code == 413
    assert [site.http.delete("store?graph=urn:x:g").status_code for _ in range(2)] == [204, 404]


def test_an_update_reaches_no_file_and_no_other_endpoint(site, remote):
    remote.asked.clear()
    secret = site.graph.file("<urn:x:s> <urn:x:e> <urn:x:cret> .", "secret.nt")
    calling = f"INSERT {{ <urn:x:s> <urn:x:e> ?x }} WHERE {{ SERVICE <{remote.url}> {{ ?s ?p ?x }} }}"
    for update in (
        f"LOAD <{secret.as_uri()}>",
        f"LOAD <{remote.url}>",
        calling,
        calling.replace("SERVICE", "SERVICE SILENT"),
    ):
        assert site.write(update).status_code == 403
    silent = site.write(f"LOAD SILENT <{secret.as_uri()}> ; LOAD SILENT <{remote.url}>")
    assert (silent.status_code, "LOAD never" in silent.headers["x-query-note"]) == (204, True)
    assert (remote.asked, holds(site, ":s :e ?x")) == ([], False)
    with writable(site.graph.path, "--allow-service", remote.url) as allowing:
        assert allowing.write(calling).status_code == 204
    assert (len(remote.asked), holds(site, ":s :e ?x")) == (1, True)


def test_writes_take_turns_and_none_is_lost(site):
    site.write("INSERT DATA { <urn:x:counter> <urn:x:is> 0 }")
    add_one = (
        "PREFIX : <urn:x:> DELETE { ?c :is ?n } INSERT { ?c :is ?m } WHERE { ?c :is ?n BIND(?n + 1 AS ?m) }"
    )
    with ThreadPoolExecutor(3) as threads:
        statuses = [response.status_code for response in threads.map(site.write, [add_one] * 3)]
    assert set(statuses) <= {204, 503}
    assert site.graph.values("?c <urn:x:is> ?x") == [max(1, statuses.count(204))]


def test_the_queue_behind_another_writer_is_bounded_and_holds_up_no_reader(site):
    statuses, lock = [], filelock.FileLock(site.graph.path / "writer.lock")

    def write(number):
        statuses.append(site.write(f"INSERT DATA {{ <urn:x:queued> <urn:x:n> {number} }}").status_code)

    writers = [threading.Thread(target=write, args=(number,)) for number in range(20)]
    with lock:
        for writer in writers:
            writer.start()
        wait_until(lambda: len(statuses) >= 3)
        assert statuses == [503] * 3
        assert holds(site, "?work a kg:Publication")
        assert len(statuses) == 3
    for writer in writers:
        writer.join()
    assert set(statuses) == {204, 503}
    assert site.graph.count("<urn:x:queued> <urn:x:n> ?n") == statuses.count(204)


def test_a_write_has_the_deadline(site):
    endless = " ".join(f"?s{n} ?p{n} ?o{n} ." for n in range(9))
    late = site.write(
        f"{INSERT} ; INSERT {{ <a:> <a:> ?n }} WHERE {{ SELECT (COUNT(*) AS ?n) {{ {endless} }} }}"
    )
    assert (late.status_code, holds(site, ":a :b :c")) == (504, False)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"content-type": "application/json"}, 415),
        ({"content-type": "application/ld+json"}, 400),
        ({"content-type": "text/turtle", "if-match": '"1"'}, 400),
    ],
)
def test_a_put_that_is_not_what_it_seems_leaves_the_graph(site, headers, status):
    site.write("INSERT DATA { GRAPH <urn:x:kept> { <urn:x:a> <urn:x:p> 1 } }")
    body = "" if "if-match" in headers else '{"name": "no context"}'
    assert site.http.put("store?graph=urn:x:kept", content=body, headers=headers).status_code == status
    assert holds(site, "GRAPH :kept { :a :p 1 }")
