"""Profiles as a user meets them. test_evidence.py sets each beside its community's own rules."""

import io
import shutil

import pyoxigraph as ox
import pytest

from scholargraph import InputError, QueryError, UsageError
from scholargraph.profiles.definitions import BUILT_IN, built_in
from scholargraph.rdf.iris import DEFAULT_BASE

from support import DOI, HEAD, OA, Scratch, Server, cites, crossref, entity, person, run
from world import iri, short

EVERYTHING = "SELECT ?s ?p ?o { ?s ?p ?o }"


def exported(graph, profile, **options):
    graph.export(output := io.BytesIO(), "nt", profile=profile, **options)
    lines = output.getvalue().splitlines()
    assert len(lines) == len(set(lines))
    return {quad.triple for quad in ox.parse(output.getvalue(), ox.RdfFormat.N_TRIPLES)}


def seen(graph, **options):
    graph.query(EVERYTHING, **options).write(output := io.BytesIO(), "tsv")
    triples = [
        ox.Triple(*row) for row in ox.parse_query_results(output.getvalue(), ox.QueryResultsFormat.TSV)
    ]
    assert len(triples) == len(set(triples)), "a triple was met twice, so a count would be wrong"
    return set(triples)


@pytest.fixture
def copy(staffed, tmp_path):
    with Scratch(shutil.copytree(staffed.path, tmp_path / "store")) as graph:
        yield graph


def test_a_query_sees_ours_and_the_profiles_each_once_and_never_stale(copy):
    before = copy.lines()
    copy.reason()
    assert set(copy.profile(*BUILT_IN)) == set(BUILT_IN)
    assert (copy.lines(), copy.values("GRAPH ?x { ?s ?p ?o }")) == (before, [])
    copy.remove("10.5555/d")
    copy.add(crossref("z", reference=cites("a"), page="3-9", editor=[person("Bo Ek"), person("Al Oy")]))
    copy.update(f"INSERT DATA {{ <{DOI}z> bibo:pages '3-9' . <{DOI}a> a bibo:Document }}")
    ours, inferred, sizes = seen(copy), seen(copy, infer=True), copy.profile()
    for name in BUILT_IN:
        theirs = exported(copy, name)
        assert seen(copy, profile=name) == seen(copy, profile=name, engine="columns") == ours | theirs
        assert seen(copy, profile=name, infer=True) == inferred | theirs
        assert sizes[name] == len(theirs - ours)
        assert not [one for one in theirs if "scholargraph/ontology" in str(one) or "_:" in str(one)]
    patched = seen(copy, profile="opencitations")
    copy.rebuild()
    assert seen(copy, profile="opencitations") == patched
    assert list(copy.profile("vivo", "opencitations", off=True)) == ["bibo"]
    copy.reason(off=True)
    assert (copy.profile(off=True), list(copy.path.glob("generations/*/derived"))) == ({}, [])


def test_each_query_of_ours_gives_the_same_on_the_columns(copy):
    copy.add(crossref("z", page="3-9", volume="2", issue="1", ISSN=["0028-0836"], editor=[person("Bo Ek")]))
    for name in BUILT_IN:
        for file, text in built_in(name).queries.items():
            one, other = (
                sorted(map(str, copy.query(f"BASE <{DEFAULT_BASE}> {text}", engine=engine)))
                for engine in ("columns", "oxigraph")
            )
            assert one == other, (name, file)


def test_a_term_that_only_a_profile_has_gets_a_note(copy):
    named = {
        "bibo": "bibo:authorList dcterms:isPartOf bibo:cites bibo:issue dcterms:subject prism:doi",
        "opencitations": "<http://purl.org/spar/datacite/hasIdentifier> pro:withRole frbr:embodiment",
        "vivo": "<http://vivoweb.org/ontology/core#rank>",
    }
    for name, terms in named.items():
        for term in terms.split():
            (note,) = copy.query(f"ASK {{ ?s {term} ?o }}").notes
            assert f"Run `scholargraph profile {name}`" in note
    assert copy.query("ASK { ?s bibo:pmid ?o ; a fabio:Thesis }").notes == ()
    with pytest.raises(QueryError, match="scholargraph profile bibo"):
        copy.query("ASK {}", profile="bibo")
    copy.profile("bibo")
    assert "Ask with --profile bibo" in copy.query("ASK { ?s bibo:cites ?o }").notes[0]
    assert copy.query("ASK { ?s bibo:editorList ?o }", profile="bibo").notes == ()
    assert "profile opencitations" in copy.query("ASK { ?s pro:withRole ?o }", profile="bibo").notes[0]


def test_the_command_the_endpoint_and_the_editor(copy):
    store = ("--store", copy.path)
    assert "The profile vivo is on" in run("profile", "vivo", *store).stderr
    asked = f"SELECT ?rank {{ ?a vivo:relates <{iri('b')}>, <{iri('Bo')}> ; vivo:rank ?rank }}"
    assert run("query", asked, "--profile", "vivo", *store).stdout.split() == ["rank", "3"]
    assert "@prefix vivo:" in run("export", "--profile", "vivo", "-f", "ttl", *store).stdout
    with Server(copy.path) as server:
        assert server.ask(asked, "text/csv", params={"profile": "vivo"}).text.split() == ["rank", "3"]
        assert [server.ask(asked, params={"profile": name}).status_code for name in ("", "bibo")] == [
            400,
            400,
        ]
        page = server.http.get("editor", params={"query": asked, "profile": "vivo"}).text
        assert '<option value="vivo" selected>' in page
        assert "includes the triples of the profile vivo" in page
        terms = server.http.get("editor", params={"view": "terms", "profile": "vivo"}).json()
        assert terms["prefixes"]["vivo"] + "rank" in [term for term, _, _ in terms["terms"]]


def test_a_named_query_of_the_users_takes_a_profile_and_an_engine_over_http(copy, tmp_path):
    copy.profile("vivo")
    (folder := tmp_path / "queries").mkdir()
    pattern = f"?a vivo:relates <{iri('b')}>, <{iri('Bo')}> ; vivo:rank ?rank"
    (folder / "rank.rq").write_text(f"# Which rank?\nSELECT ?rank {{ {pattern} }}")
    (folder / "own.rq").write_text("# Its own?\n# param engine: text\nSELECT ($engine AS ?said) {}")
    with Server(copy.path, "--queries", folder) as server:
        for engine in ("oxigraph", "columns"):
            answer = server.http.get(f"queries/rank?profile=vivo&engine={engine}&format=csv")
            assert (answer.text.split(), answer.headers["x-query-engine"]) == (["rank", "3"], engine)
        page = server.http.get("queries/rank?profile=vivo&format=html").text
        assert '<input type="hidden" name="profile" value="vivo">' in page
        assert "profile=vivo&amp;download=csv" in page
        assert server.http.get("queries/rank?engine=steam&format=csv").status_code == 400
        assert server.http.get("queries/own?engine=steam&format=csv").text.split() == ["said", "steam"]


def test_an_export_of_some_works_needs_no_profile_to_be_on(staffed):
    some, everything = exported(staffed, "vivo", params={"unit": "Water"}), exported(staffed, "vivo")
    assert some < everything
    assert {short(one.subject.value) for one in some if one.predicate.value.endswith("/doi")} == {"d"}
    assert any(one.object.value.endswith("#Position") for one in some)
    with pytest.raises(UsageError, match="as RDF"):
        staffed.export(io.BytesIO(), "bibtex", profile="bibo")


def test_a_profile_of_ones_own(copy, tmp_path):
    (folder := tmp_path / "house").mkdir()
    good = "PREFIX h: <urn:h:> CONSTRUCT { ?w h:of ?year ; h:n '01'^^xsd:int } { ?w kg:year ?year }"
    for text, message in {
        "SELECT * {}": "must be a CONSTRUCT",
        "CONSTRUCT { ?w <a:> [] } { ?w kg:year ?y }": "blank nodes",
        "CONSTRUCT { <a:> <a:> ?r } { BIND(RAND() AS ?r) }": "has RAND",
        "CONSTRUCT { <a:> <a:> ?r } { SERVICE <urn:x:> { ?r ?r ?r } }": "has SERVICE",
        "CONSTRUCT { ?w no:p 1 } {}": "years.rq cannot be used",
        "CONSTRUCT { <a:> <a:> ?x } { BIND(1 AS ?x) BIND(2 AS ?x) }": "In years.rq of the profile house",
    }.items():
        (folder / "years.rq").write_text(text)
        with pytest.raises(InputError, match=message):
            copy.profile(folder)
    (folder / "years.rq").write_text(good)
    assert copy.profile(folder) == {"house": 16}
    shutil.rmtree(folder)
    copy.load(copy.file(f"{HEAD} [] kg:year 1999 ."))
    for engine in ("oxigraph", "columns"):
        rows = copy.query(
            "SELECT ?y { ?w h:of ?y ; h:n 1 FILTER(?y < 2018) } ORDER BY ?y", profile="house", engine=engine
        )
        assert [row["y"] for row in rows] == [1999, 2017]
    assert len(exported(copy, "house")) == copy.profile()["house"] == 18
    assert "profile house" in copy.query("ASK { ?w <urn:h:of> ?y }").notes[0]


def test_the_linkset_to_wikidata(graph):
    item = "http://www.wikidata.org/entity/Q"
    graph.add(
        *(entity(f"I{n}", f"Institute {n}", ids={"wikidata": item + str(min(n, 2))}) for n in (1, 2, 3))
    )
    graph.export(output := io.BytesIO(), "nt", linkset="wikidata")
    links = sorted(
        tuple(term.value for term in quad.triple)
        for quad in ox.parse(output.getvalue(), ox.RdfFormat.N_TRIPLES)
    )
    assert [(one, link.partition("#")[2], other) for one, link, other in links] == [
        (OA + "I1", "sameAs", item + "1"),
        (OA + "I2", "closeMatch", item + "2"),
        (OA + "I3", "closeMatch", item + "2"),
    ]


def test_counts_that_would_mislead_get_a_note(graph):
    graph.add(crossref("a"))
    graph.profile("opencitations")
    assert "counts twice" in graph.query("ASK { ?w frbr:partOf ?j }", profile="opencitations").notes[-1]
    assert "--infer" in graph.query("ASK { ?w a bibo:Document }").notes[-1]
    with pytest.raises(QueryError, match="except in the profile vivo"):
        graph.query("ASK { ?w vivo:rank ?r }")
