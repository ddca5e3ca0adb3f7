"""SERVICE reaches only what the operator allows. Every endpoint here is a stand-in on loopback."""

import pytest

from support import Server


@pytest.fixture(scope="module")
def allowing(examples, remote):
    options = [
        part
        for path in ("allowed", "moved/302", "moved/307")
        for part in ("--allow-service", remote.url + path)
    ]
    with Server(examples.path, *options) as server:
        yield server


CALLS = [
    "SELECT * { SERVICE <URL/forbidden> { ?x ?p ?o } }",
    "SELECT * { sErViCeSILENT<URL/forbidden>{ ?x ?p ?o } }",
    "SELECT * { ?s kg:corresponding trueSERVICE<URL/forbidden>{ ?x ?p ?o } }",
    "SELECT * { SERVICE # <URL/allowed>\n <URL/forbidden> { ?x ?p ?o } }",
    "SELECT * { # SERVICE <URL/allowed>\n SERVICE <URL/forbidden> { ?x ?p ?o } }",
    "SELECT * { SERVICE <URL/allowed> { ?x ?p ?o } SERVICE <URL/forbidden> { ?y ?p ?o } }",
    "SELECT * { SERVICE <URL/allowed/../forbidden> { ?x ?p ?o } }",
    "SELECT * { VALUES ?e { <URL/forbidden> } SERVICE ?e { ?x ?p ?o } }",
    "BASE <URL/allowed> SELECT * { SERVICE <forbidden> { ?x ?p ?o } }",
    "PREFIX : <URL/> SELECT * { SERVICE:forbidden { ?x ?p ?o } }",
    "PREFIX : <URL/> PREFIX SERVICE: <urn:x> SELECT * { ?s ?q ?r . SERVICE:forbidden { ?x ?p ?o } }",
    "ASK { FILTER EXISTS { SERVICE <URL/forbidden> { ?x ?p ?o } } }",
]


@pytest.mark.parametrize("call", CALLS)
def test_a_call_that_works_unguarded_is_refused_by_both_servers(examples, server, allowing, remote, call):
    query = call.replace("URL/", remote.url)
    remote.asked.clear()
    assert [one.ask(query).status_code for one in (server, allowing)] == [403, 403]
    assert remote.asked == []
    if "?e" not in call:  # which Oxigraph may plan in the wrong order
        examples.query(query)
        assert any("forbidden" in path for path in remote.asked)


def test_an_escaped_keyword_gets_nowhere(server, remote):
    remote.asked.clear()
    assert server.ask(
        f"SELECT * {{ \\u0053ERVIC\\U00000045 <{remote.url}forbidden> {{ ?x ?p ?o }} }}"
    ).status_code in (400, 403)
    assert remote.asked == []


def test_an_allowed_endpoint_is_called_each_time(server, allowing, remote):
    quoted = f"SERVICE <{remote.url}allowed>"
    query = f"SELECT ?x ?text {{ {quoted} {{ ?x ?p ?o }} BIND('{quoted}' AS ?text) }}"
    remote.asked.clear()
    assert [allowing.ask(query, "text/csv").text.splitlines()[1] for _ in range(2)] == [
        f"/allowed,{quoted}"
    ] * 2
    assert server.ask(query).status_code == 403
    assert remote.asked == ["/allowed"] * 2


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(allowing, remote, status):
    remote.asked.clear()
    response = allowing.ask(f"SELECT * {{ SERVICE <{remote.url}moved/{status}> {{ ?x ?p ?o }} }}")
    assert (response.status_code, "redirects are not followed" in response.text) == (500, True)
    assert remote.asked == [f"/moved/{status}"]


def test_a_nested_call_does_not_leak_the_relay(allowing, remote):
    call = f"SERVICE <{remote.url}allowed>"
    remote.asked.clear()
    assert allowing.ask(f"SELECT * {{ {call} {{ {call} {{ ?x ?p ?o }} }} }}").status_code == 500
    assert remote.asked == []


def test_the_word_is_harmless_elsewhere(server):
    query = (
        "PREFIX service: <urn:service> SELECT ?service { BIND('Health Service <x>' AS ?service) } # SERVICE"
    )
    assert server.ask(query, "text/csv").text.splitlines() == ["service", "Health Service <x>"]
