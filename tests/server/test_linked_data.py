"""Every IRI leads somewhere, in each format, also behind a proxy."""

import re
from urllib.parse import quote, urljoin

import pytest
from rdflib import DCTERMS, RDF, RDFS, VOID, Graph, Literal, URIRef

from support import CASES, DOI, OA, ORCIDS, Server, cites, crossref, openalex, person, run

NEK = "doi/10.1177/1094342019882246"


def get(server, path, accept="text/turtle"):
    response = server.http.get(path, headers={"accept": accept}, follow_redirects=True)
    assert (response.status_code, response.headers["content-type"].partition(";")[0]) == (200, accept), (
        response.text
    )
    return response.text if accept == "text/html" else Graph().parse(data=response.content, format=accept)


def test_every_minted_iri_dereferences(server, examples):
    minted = set(examples.values("?x ?p ?o FILTER(STRSTARTS(STR(?x), 'http://localhost:7878/'))"))
    assert len(minted) > 60
    for iri in minted:
        assert (URIRef(iri), None, None) in get(
            server, iri.removeprefix("http://localhost:7878/"), "application/n-triples"
        )


def test_each_format_gives_the_same_description(server, examples):
    formats = ("text/turtle", "application/ld+json", "application/n-triples", "application/rdf+xml")
    first, *others = (set(get(server, NEK, accept)) for accept in formats)
    assert all(other == first for other in others)
    work = URIRef("https://doi.org/" + NEK[4:])
    assert len([triple for triple in first if triple[0] == work]) == examples.count(f"<{work}> ?p ?o")
    labelled = {str(subject) for subject, predicate, _ in first if predicate == RDFS.label}
    assert (
        set(examples.values(f"<{work}> kg:authorship/(pro:isHeldBy|pro:relatesToOrganization) ?x"))
        <= labelled
    )
    document = server.http.get(NEK + "?format=jsonld").json()
    assert document["@context"] == server.http.get("context.jsonld").json()["@context"]
    assert document["@graph"][0]["kg:year"] == 2019


@pytest.mark.parametrize(
    ("path", "target"),
    [
        ("openalex/W2979588510", NEK),
        ("describe?iri=doi:10.1177/1094342019882246", NEK),
        ("doi/10.1007/S42514-021-00072-X", "doi/10.1007/s42514-021-00072-x"),
        ("id/venue/issn/1741-2846", "id/venue/issn/1094-3420"),
        ("openalex/S60606485", "id/venue/issn/1094-3420"),
    ],
)
def test_an_alias_redirects_to_its_entity(server, path, target):
    response = server.http.get(path)
    assert (response.status_code, urljoin(str(response.url), response.headers["location"])) == (
        303,
        server.url + target,
    )


@pytest.mark.parametrize(
    "path", ["doi/10.1/unknown", "id/nothing", "orcid/junk", "describe?iri=a%20b", "nowhere", "static/none"]
)
def test_what_is_not_there_is_404(server, path):
    assert server.http.get(path).status_code == 404


def test_odd_dois_hubs_and_markup(graph):
    graph.load(CASES / "01-doi-iri-escaping.crossref.json")
    hostile = '&lt;script src=x "onload=1'
    graph.add(
        crossref("hub", title=[hostile]),
        crossref("a/../b"),
        *(crossref(f"c{n}", reference=cites("hub")) for n in range(250)),
    )
    graph.load(graph.file(f"<{DOI}hub> <urn:see> <javascript:alert(1)> ."))
    with Server(graph.path) as server:
        for doi in graph.values("?w bibo:doi ?x FILTER(!STRSTARTS(?x, '10.5555/c'))"):
            assert (None, None, Literal(doi)) in get(server, "describe?iri=" + quote(doi, safe=""))
        assert len(list(get(server, "doi/10.5555/hub").subjects(None, URIRef(DOI + "hub")))) == 200
        page = get(server, "doi/10.5555/hub?view=triples", "text/html")
        assert "&lt;script src=x" in page
        assert "<script src=x" not in page
        assert 'href="javascript' not in page
        assert "default-src 'none'" in server.http.get("").headers["content-security-policy"]


@pytest.mark.parametrize("proxy_strips", [True, False])
def test_a_base_iri_with_a_path_behind_a_proxy(graph, proxy_strips):
    base = "https://library.example/graph/"
    graph.add(openalex(1, "a"), crossref("a", ISSN=["0028-0836"], container_title=["Nature"]))

    def through_proxy(url):
        assert url.startswith(base)
        return server.http.get(
            url.removeprefix(base if proxy_strips else "https://library.example/"),
            headers={"accept": "text/html"},
        )

    with Server(graph.path, "--base-iri", base.rstrip("/")) as server:
        assert graph.values("?w frbr:partOf ?x") == [base + "id/venue/issn/0028-0836"]
        page = urljoin(base + "openalex/W1", through_proxy(base + "openalex/W1").headers["location"])
        assert page == base + "doi/10.5555/a"
        links = [urljoin(page, link) for link in re.findall(r'href="(\.[^"]*)"', through_proxy(page).text)]
        assert base + "id/venue/issn/0028-0836" in links
        assert {through_proxy(link).status_code for link in links} == {200}
        assert f"<{base}sparql>" in through_proxy(base + "sparql").text


def test_void_has_real_counts_and_credits_like_the_pages(server, examples):
    void = get(server, ".well-known/void")
    dataset = void.value(None, RDF.type, VOID.Dataset)
    assert void.value(dataset, VOID.triples).toPython() == examples.count("?s ?p ?o")
    partition = void.value(None, VOID["class"], URIRef("https://w3id.org/scholargraph/ontology#Authorship"))
    assert void.value(partition, VOID.entities).toPython() == 23
    vocabularies = set(map(str, void.objects(dataset, VOID.vocabulary)))
    assert {"http://www.w3.org/2004/02/skos/core", "http://purl.org/dc/terms/"} <= vocabularies
    assert void.value(dataset, VOID.uriSpace) is None  # works have their DOIs, and people their ORCID iDs
    credited = {
        str(void.value(source, DCTERMS.title))
        for source in void.objects(dataset, DCTERMS.source)
        if void.value(source, DCTERMS.rights)
    }
    assert credited == {"Crossref", "OpenAlex"}
    assert all(name in get(server, path, "text/html") for name in (*credited, "CC0") for path in ("", NEK))
    assert len(get(server, "ontology", "application/rdf+xml")) == len(get(server, "ontology")) > 300
    assert len(get(server, "shapes", "application/ld+json")) == len(get(server, "shapes")) > 300


def test_abstracts_stay_out_until_they_are_let_in(graph):
    graph.add(crossref("a", abstract="Peat"))
    assert run("load", "--omit", "abstracts", "--store", graph.path).returncode == 0
    graph.add(crossref("b", abstract="Moss"))
    assert graph.count("?w dcterms:abstract ?text") == 0
    graph.load(omit=[])
    assert graph.values("?w dcterms:abstract ?x") == ["Moss", "Peat"]


def test_the_linkset_to_semopenalex(graph, tmp_path):
    graph.add(
        openalex(1, "a"),
        crossref("b", author=[person("Ann Moe", ORCIDS[0])]),
        {"id": OA + "fields/17", "display_name": "CS"},
    )
    graph.export(tmp_path / "links.ttl", linkset="semopenalex")
    assert [tuple(map(str, link)) for link in Graph().parse(tmp_path / "links.ttl")] == [
        (DOI + "a", "http://www.w3.org/2002/07/owl#sameAs", "https://semopenalex.org/work/W1")
    ]
