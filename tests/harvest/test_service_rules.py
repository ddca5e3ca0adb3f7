"""Where the services' own rules decide what a harvest must send, or must refuse."""

import socket
import socketserver
import threading
from contextlib import suppress

import pytest

from scholargraph import UsageError

from support import DOI, OA, ROR, authorship, crossref, entity, openalex, ror, run

WORKS = "?x a kg:Publication"
CC_BY = "https://creativecommons.org/licenses/by/4.0/"


def test_a_batch_of_dois_reaches_beyond_the_core_corpus(graph, services):
    services.add(
        openalex(1, "data", is_xpac=True, type="dataset", authorships=[authorship("Ann Moe", 5)]),
        openalex(2, "a"),
        entity("A5", "Ann B. Moe"),
    )
    report = graph.harvest(doi=["10.5555/data", "10.5555/a"], source="openalex", related="authors")
    assert (report.harvests[0].not_found, graph.values(WORKS)) == ([], [DOI + "a", DOI + "data"])
    assert graph.values(f"<{OA}A5> rdfs:label ?x") == ["Ann B. Moe"]


@pytest.mark.parametrize(
    ("filter", "service"),
    [
        ("type:journal-article", "crossref"),
        (f"license.url:{CC_BY}", "crossref"),
        ("relation.type:has-preprint", "crossref"),
        ("from-pub-date:2021-01-01,type:journal-article", "crossref"),
        ("type:article", "openalex"),
        ("publication-year:2021", "openalex"),
        ("from-publication-date:2021-01-01,type:article", "openalex"),
    ],
)
def test_a_filter_goes_to_the_service_whose_syntax_it_is_in(graph, services, filter, service):
    services.add(crossref("a", license=[{"URL": CC_BY}], relation={"has-preprint": []}), openalex(1, "a"))
    report = graph.harvest(filter=filter)
    assert (report.ok, report.harvests[0].listed) == (True, [(service, 1, 1)])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"from_year": 2024, "filter": "from-pub-date:2020-01-01"}, "--from-year.*from-pub-date"),
        ({"year": 2024, "filter": "until-pub-date:2026"}, "--year.*until-pub-date"),
        ({"issn": "0028-0836", "filter": "issn:1476-4687"}, "--issn"),
        ({"ror": "02mhbdp94", "filter": "ror-id:00k4n6c32"}, "--ror"),
        ({"filter": "type:journal-article|book"}, "repeat the name"),
        ({"filter": "member:78,publication_year:2020"}, "one syntax"),
    ],
)
def test_a_filter_that_would_silently_select_other_works_is_refused(graph, services, options, said):
    with pytest.raises(UsageError, match=said):
        graph.harvest(**options)
    assert (services.asked, graph.path.exists()) == ([], False)


def test_sync_does_not_widen_a_filter_on_the_index_date(graph, services):
    services.add(crossref("sooner", 2090), crossref("later", 2099))
    graph.harvest(filter="from-index-date:2095-01-01", source="crossref")
    assert graph.sync().ok
    assert graph.values(WORKS) == [DOI + "later"]


def test_the_estimate_of_a_search_filter_is_what_it_costs(graph, services):
    services.add(*(openalex(n) for n in range(1, 151)))
    asked = {"filter": "title.search:Study", "source": "openalex"}
    estimate, before = graph.estimate(**asked), services.credits
    graph.harvest(**asked)
    assert estimate.credits == before - services.credits == 20


def test_a_limited_crossref_search_keeps_the_best_matches(graph, services):
    services.add(crossref("poor", score=1), crossref("best", score=9))
    graph.harvest(search="Study", source="crossref", limit=1)
    assert graph.values(WORKS) == [DOI + "best"]


@pytest.mark.parametrize("pause", [0, 1000])
def test_ror_without_a_client_id(graph, services, monkeypatch, caplog, pause):
    monkeypatch.setattr("scholargraph.harvest.client._ATTEMPTS_WHEN_THROTTLED", 2)
    services.ror_allowance, services.ror_pause = 1, pause
    services.add(
        ror("02mhbdp94", "Fjell", relationships=[{"type": "child", "id": ROR + "00k4n6c32"}]),
        ror("00k4n6c32", "Lab", relationships=[]),
    )
    (problem,) = graph.harvest(ror="02mhbdp94", source="crossref").harvests[0].problems
    assert all(part in problem for part in ("50 requests in five minutes", "ROR_CLIENT_ID"))
    assert pause or "ROR_CLIENT_ID" in caplog.text
    monkeypatch.setenv("ROR_CLIENT_ID", "ours")
    assert graph.harvest(ror="02mhbdp94", source="crossref").ok


@pytest.fixture
def socks(services):
    """A SOCKS 5 proxy on loopback that leads every name to the stand-in, and lists the names."""

    def carry(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Proxy(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(100)
            self.request.sendall(proxy.greeting)
            if not (request := self.request.recv(300)):
                return
            proxy.names.append(request[5:-2].decode())
            self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
            with socket.create_connection(services.server_address) as upstream:
                threading.Thread(target=carry, args=(upstream, self.request), daemon=True).start()
                carry(self.request, upstream)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.daemon_threads, proxy.names, proxy.greeting = True, [], b"\x05\x00"
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        yield proxy
        proxy.shutdown()


@pytest.mark.slow
def test_a_socks_proxy(graph, services, socks, monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("SCHOLARGRAPH_CROSSREF_URL", "http://crossref.invalid/crossref")
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{socks.server_address[1]}")
    services.add(crossref("a"))
    assert graph.harvest(doi="10.5555/a", source="crossref").ok
    assert (graph.values(WORKS), socks.names) == ([DOI + "a"], ["crossref.invalid"])

    socks.greeting = b"HTTP/1.1 400"
    assert "protocol error" in graph.harvest(doi="10.5555/b", source="crossref").harvests[0].problems[0]

    monkeypatch.setenv("ALL_PROXY", f"socks4://me:secret@127.0.0.1:{socks.server_address[1]}")
    done = run("harvest", "--doi", "10.5555/a", "--source", "crossref", "--store", graph.path)
    assert (done.returncode, "$ALL_PROXY" in done.stderr, "secret" in done.stderr) == (2, True, False)
