"""SPARQL Update from Python and the command line. test_w3c_writes.py has the standard's tests."""

import json
import random
import shutil
import sqlite3
from contextlib import closing

import pyoxigraph as ox
import pytest

from scholargraph import QueryError, QuerySyntaxError, QueryTimeoutError
from scholargraph.rdf.namespaces import INFERRED

from support import DOI, HEAD, Scratch, cites, crossref, openalex, run

X = "PREFIX : <urn:x:> "
A = f"<{DOI}a>"


@pytest.fixture
def graph(graph):
    graph.add(crossref("a"), crossref("b", reference=cites("a")))
    return graph


def own(graph):
    return [line.decode() for line in graph.lines() if b"<urn:x:" in line]


def test_what_is_written_is_kept_as_its_outcome(graph, tmp_path):
    done = graph.update(
        X + "INSERT { ?w :tag [ :at ?now ] } WHERE { ?w a kg:Publication BIND(NOW() AS ?now) }"
    )
    assert (done.inserted, done.deleted, graph.status().totals["own_triples"]) == (4, 0, 4)
    graph.add(crossref("c"))
    assert graph.values("?x <urn:x:tag> ?tag") == [DOI + "a", DOI + "b"]
    graph.assert_equals_rebuild()
    graph.backup(tmp_path / "copy")
    with Scratch(tmp_path / "copy") as copy:
        assert copy.lines() == graph.lines()
    assert graph.update(X + f"DELETE WHERE {{ {A} :tag ?tag . ?tag :at ?now }}").deleted == 2
    assert graph.values("?x <urn:x:tag>/<urn:x:at> ?now") == [DOI + "b"]
    graph.assert_equals_rebuild()


def test_the_command_takes_text_a_file_and_standard_input(graph):
    store = ("--store", graph.path)
    assert run("update", X + 'INSERT DATA { :a rdfs:label "Peat" }', *store).stderr == (
        "Inserted 1 triple and deleted 0.\n"
    )
    file = graph.file((X + 'INSERT DATA { :b rdfs:label "Tourbière" }').encode("utf-16"), "add.ru")
    assert json.loads(run("update", file, "-f", "json", *store).stdout)["inserted"] == 1
    assert run("update", "-", *store, input=X + "DELETE WHERE { :a ?p ?o }").returncode == 0
    assert [hit.iri for text in ("Tourbière", "Peat") for hit in graph.search(text)] == ["urn:x:b"]
    assert "missing.ru cannot be read" in run("update", "missing.ru", *store).stderr


def test_only_written_triples_can_be_deleted_and_a_refusal_is_whole(graph):
    graph.load(graph.file(HEAD + ":a :in 1 . :g { :a :in 2 }", "units.trig"))
    graph.reason()
    graph.update(X + "INSERT DATA { :a :in 1 ; :mine 3 }")
    before, generation = graph.lines(), graph.status().generation
    refused = {
        f"DELETE DATA {{ {A} kg:year 2021 }}": "merged from the records.*scholargraph correct",
        f"DELETE DATA {{ {A} kg:year 02021 }}": "merged",
        "DELETE WHERE { ?s kg:year ?year }": "merged",
        f"INSERT DATA {{ {A} kg:year 2021 }} ; DELETE DATA {{ {A} kg:year 2021 }}": "merged",
        "CLEAR DEFAULT": "would delete",
        "MOVE DEFAULT TO :h": "would delete",
        f"DELETE DATA {{ {A} cito:isCitedBy <{DOI}b> }}": "is inferred.*scholargraph correct",
        f"DROP GRAPH <{INFERRED}>": "inferred",
        f"INSERT DATA {{ GRAPH <{INFERRED}> {{ :a :b :c }} }}": "inferred",
        "DELETE DATA { :a :in 1 }": "the file .*units.trig",
        "DROP SILENT NAMED": "the file .*units.trig",
        f"LOAD <{graph.file(HEAD + ':s :e :cret .').as_uri()}>": "LOAD never",
    }
    for update, message in refused.items():
        with pytest.raises(QueryError, match=message):
            graph.update(f"{X} INSERT DATA {{ :new :new :new }} ; DELETE DATA {{ :a :mine 3 }} ; {update}")
    with pytest.raises(QueryError, match="is inferred"):
        graph.update("DELETE WHERE { ?s cito:isCitedBy ?o }", infer=True)
    assert (graph.lines(), graph.status().generation) == (before, generation)
    graph.remove(graph.path.parent / "units.trig")
    assert graph.update(X + "DELETE WHERE { :a ?p ?o }").deleted == 2


def test_a_clause_sees_earlier_operations_and_inferences_if_asked(graph):
    graph.reason()
    graph.update(
        X
        + f"""INSERT DATA {{ :p :made {A} }} ;
        INSERT {{ :p :cited ?other }} WHERE {{ :p :made/cito:isCitedBy ?other FILTER(kg:matches(?other,
        "study")) }} ;
        DELETE WHERE {{ :p :made ?w }}""",
        infer=True,
    )
    assert own(graph) == [f"<urn:x:p> <urn:x:cited> <{DOI}b> ."]
    graph.update(X + f"INSERT DATA {{ :c cito:cites {A} }}")
    assert graph.query(f"ASK {{ {A} cito:isCitedBy <urn:x:c> }}", infer=True)


def test_mistakes_and_limits(graph, monkeypatch):
    with pytest.raises(QuerySyntaxError, match="line 2, column 15: the prefix no: is not declared"):
        graph.update("INSERT DATA {\n <urn:a> <b:> no:c }")
    with pytest.raises(QuerySyntaxError, match="This is a query"):
        graph.update("SELECT * { ?s ?p ?o }")
    endless = " ".join(f"?s{n} ?p{n} ?o{n} ." for n in range(7))
    with pytest.raises(QueryTimeoutError, match="nothing was changed"):
        graph.update(
            f"INSERT {{ <a:> <a:> ?n }} WHERE {{ SELECT (COUNT(*) AS ?n) {{ {endless} }} }}", timeout=0.5
        )
    with pytest.raises(QueryError, match="up to 16 MB"):
        graph.update(f"INSERT DATA {{ <a:> <a:> '{'x' * (16 << 20)}' }}")
    for module in ("operations", "pending"):
        monkeypatch.setattr(f"scholargraph.writes.{module}.MOST_TRIPLES", 10)
    for update in (
        "INSERT { ?s <a:> 1 } WHERE { ?s ?p ?o }",
        "COPY DEFAULT TO <g:>",
        "INSERT DATA { <a:> <a:> (1 2 3 4 5) }",
    ):
        with pytest.raises(QueryError, match="more than 10 "):
            graph.update(update)
    assert "own_triples" not in {name for name, count in graph.status().totals.items() if count}
    assert list((graph.path / "generations").iterdir()) == [graph.path / "generations" / "000001"]


def test_a_small_write_rewrites_little_of_the_archive(graph):
    graph.update(X + f"INSERT DATA {{ :a :n {', '.join(map(str, range(5000)))} }}")
    with sqlite_of(graph) as archive:
        (last,) = archive.execute("SELECT max(revision) FROM records").fetchone()
    graph.update(X + "DELETE DATA { :a :n 7 } ; INSERT DATA { :a :n 8, -1 }")
    with sqlite_of(graph) as archive:
        assert archive.execute("SELECT count(*) FROM records WHERE revision > ?", [last]).fetchone() == (2,)
    assert graph.values("<urn:x:a> <urn:x:n> ?x") == [n for n in range(-1, 5000) if n != 7]


def sqlite_of(graph):
    return closing(sqlite3.connect(graph.path / "archive.sqlite"))


def test_a_write_that_a_crash_left_in_the_archive_is_seen_by_the_next(graph, tmp_path):
    shutil.copytree(graph.path, tmp_path / "before")
    graph.update(X + "INSERT DATA { :counter :is 1 }")
    shutil.copy(graph.path / "archive.sqlite", tmp_path / "before")
    with Scratch(tmp_path / "before") as crashed:
        crashed.update(X + "DELETE { ?c :is ?n } INSERT { ?c :is ?m } WHERE { ?c :is ?n BIND(?n + 1 AS ?m) }")
        assert crashed.values("?c <urn:x:is> ?x") == [2]


def test_random_updates_give_what_oxigraph_gives(tmp_path):
    rng, oracle = random.Random(7), ox.Store()
    node, name = (lambda: f":n{rng.randrange(4)}"), (lambda: f":g{rng.randrange(3)}")

    def quads(*terms):
        triple = " ".join(rng.choice([node(), *terms[place : place + 1]]) for place in range(3))
        return rng.choice([triple, triple, f"GRAPH {name()} {{ {triple} }}"])

    operations = [
        *[lambda: f"INSERT DATA {{ {quads()} . {quads(node(), node(), '01')} }}"] * 4,
        lambda: f"DELETE DATA {{ {quads()} }}",
        lambda: f"DELETE WHERE {{ {quads('?s', '?p', '?o')} }}",
        lambda: f"INSERT {{ {quads('?o', '?p', '?s')} }} WHERE {{ ?s ?p ?o }}",
        lambda: f"WITH {name()} DELETE {{ ?s ?p ?o }} INSERT {{ ?s {node()} ?o }} WHERE {{ ?s ?p ?o }}",
        lambda: f"INSERT {{ ?g ?p ?o }} USING NAMED {name()} WHERE {{ GRAPH ?g {{ ?s ?p ?o }} }}",
        lambda: f"ADD SILENT {name()} TO DEFAULT",
        lambda: f"CLEAR SILENT GRAPH {name()}",
    ]
    with Scratch(tmp_path / "own") as graph:
        graph.load(graph.file("<urn:y:a> <urn:y:a> <urn:y:a> ."))
        graph.remove(*tmp_path.glob("input-*"))
        for _ in range(12):
            update = X + " ; ".join(rng.choice(operations)() for _ in range(4))
            oracle.update(update)
            graph.update(update)
            assert set(ox.parse(b"\n".join(graph.lines()), ox.RdfFormat.N_QUADS)) == set(oracle), update
        assert len(oracle) > 10


def test_a_second_value_on_an_alias_and_a_misspelt_doi_get_notes(graph):
    graph.add(openalex(1, "a"))
    (note,) = graph.update("INSERT DATA { <https://openalex.org/W1> kg:year 1900 }").notes
    assert "scholargraph correct" in note
    (note,) = graph.update("INSERT DATA { <http://dx.doi.org/10.5555/A> <urn:x:tag> 1 }").notes
    assert "as https://doi.org/10.5555/a." in note


def test_a_term_of_a_profile_gets_a_note_that_suits_an_update(graph):
    where = "WHERE { ?work bibo:authorList ?list }"
    fact = "bibo:authorList occurs nowhere in the graph, but is in the profile bibo."
    notes = graph.update(X + f"INSERT {{ ?work :tag 1 }} {where}").notes
    assert notes == [f"{fact} An update cannot see a profile."]
    (note,) = graph.query(f"SELECT * {where}").notes
    assert note.startswith(f"{fact} Run `scholargraph profile bibo`")
