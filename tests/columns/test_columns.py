"""The columns of a real store: written, changed by updates, and made again after damage."""

import io
import os
import shutil
from collections import Counter

import duckdb
import pytest

from scholargraph import QueryError
from scholargraph.columns.files import BASE_FILE, CHANGES_FILE, COLUMN_FILES, STATISTICS_FILE
from scholargraph.columns.reader import Columns
from scholargraph.columns.statistics import read_statistics

from generate import write_file
from support import DOI, HEAD, Scratch, Server, crossref, run

pytestmark = pytest.mark.xdist_group("columns")

OWN = HEAD + ':a :p 01, "1.50"^^xsd:decimal, "x"@en-GB, [ :q "tab\\there" ] . :g { :a a bibo:Book ; :p :a }'
PAIRS = "SELECT (COUNT(*) AS ?n) { ?a cito:cites ?b . ?a dcterms:creator ?c . ?a fabio:hasSubjectTerm ?d }"
WORKS = 220


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("columns")
    write_file(folder / "works.jsonl.gz", range(WORKS))
    with Scratch(folder / "store") as graph:
        graph.load(folder / "works.jsonl.gz")
        yield graph


@pytest.fixture
def copy(loaded, tmp_path):
    shutil.copytree(loaded.path, tmp_path / "store")
    with Scratch(tmp_path / "store") as graph:
        yield graph


def generation(graph):
    return graph.path / "generations" / (graph.path / "CURRENT").read_text().strip()


def assert_same_quads(graph, **options):
    def lines(engine):
        query = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
        graph.query(query, engine=engine, **options).write(output := io.BytesIO(), "tsv")
        return Counter(output.getvalue().split(b"\n"))

    ours, theirs = lines("columns"), lines("oxigraph")
    assert (ours - theirs, theirs - ours) == ({}, {})
    assert ours.total() > 20_000


def test_updates_share_the_base_and_keep_every_quad(copy):
    assert_same_quads(copy)
    base = (generation(copy) / BASE_FILE).stat().st_ino
    own = copy.file(OWN, "own.trig")
    copy.load(own)
    copy.add(crossref("a"), crossref("b"))
    copy.add(crossref("a", 2026, title=['"Quoted" \\ title']))
    copy.remove("10.5555/b")
    assert (generation(copy) / BASE_FILE).stat().st_ino == base
    assert 0 < read_statistics(generation(copy)).changes < 100
    assert_same_quads(copy)
    assert copy.check().ok


def test_added_nodes_keep_their_triples_and_order_when_later_ones_come_between(copy):
    def load(letter, more=""):
        own = f":{letter} {{ :{letter}1 :{letter}2 :{letter}3, '{letter}' {more} }} :{letter} :rank 1 ."
        copy.load(copy.file(HEAD + own, f"{letter}.trig"))

    load("m")
    with duckdb.connect(generation(copy) / CHANGES_FILE, read_only=True) as changes:
        [(id,)] = changes.execute("SELECT id FROM nodes WHERE text = 'urn:x:m3'").fetchall()
    load("z", f", {id}")  # a number that only looks like the id of a node, which is about to move
    load("a")
    load("p")
    assert (generation(copy) / CHANGES_FILE).exists()
    assert_same_quads(copy)
    ranked = copy.query("SELECT ?s { ?s <urn:x:rank> 1 } ORDER BY ?s", engine="columns")
    assert [row["s"] for row in ranked] == [f"urn:x:{letter}" for letter in "ampz"]


@pytest.mark.slow
def test_inferences_are_in_the_columns_and_many_changes_make_a_new_base(copy):
    copy.reason()
    assert not (generation(copy) / "derived" / CHANGES_FILE).exists()
    copy.add(crossref("a"))
    assert (generation(copy) / "derived" / CHANGES_FILE).exists()
    assert_same_quads(copy, infer=True)
    copy.reason(copy.file(f"{HEAD} kg:Publication rdfs:subClassOf :Output ."))  # on columns that have changes
    assert copy.query(f"ASK {{ <{DOI}a> a <urn:x:Output> }}", infer=True, engine="columns")
    assert copy.check().ok
    assert_same_quads(copy, infer=True)
    hidden = "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }"
    assert list(copy.query(hidden, engine="columns")) == [{"n": 0}]


@pytest.mark.parametrize("name", [BASE_FILE, STATISTICS_FILE])
@pytest.mark.slow
def test_silent_damage_costs_a_rebuild(copy, loaded, name):
    path = generation(copy) / name
    before, content = path.stat(), bytearray(path.read_bytes())
    content[len(content) // 20 :: 997] = bytes(255 - byte for byte in content[len(content) // 20 :: 997])
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    done = run("query", PAIRS, "--engine", "columns", "--store", copy.path)
    assert "damaged" in done.stderr
    assert done.stdout.split() == ["n", *(str(row["n"]) for row in loaded.query(PAIRS, engine="oxigraph"))]


@pytest.mark.slow
def test_a_store_without_columns_answers_and_gets_them_at_its_next_update(copy, loaded, monkeypatch):
    monkeypatch.setattr("scholargraph.update.columns.FEWEST_TRIPLES", 10**9)
    copy.rebuild()
    assert not any((generation(copy) / name).exists() for name in COLUMN_FILES)
    assert (list(answer := copy.query(PAIRS)), answer.engine) == (list(loaded.query(PAIRS)), "oxigraph")
    with pytest.raises(QueryError, match="no columns yet"):
        copy.query(PAIRS, engine="columns")
    monkeypatch.undo()
    copy.add(crossref("a"))
    assert_same_quads(copy)


@pytest.mark.parametrize(
    "statement",
    [
        "FROM read_text('{folder}/secret')",
        "COPY (SELECT 1) TO '{folder}/written.csv'",
        "ATTACH '{folder}/other.duckdb'",
        "LOAD '{folder}/x.duckdb_extension'",
        "SET enable_external_access = true",
        "SET memory_limit = '100GB'",
        "DELETE FROM base.nodes",
    ],
)
def test_duckdb_can_do_nothing_but_read_the_columns(loaded, tmp_path, statement):
    (tmp_path / "secret").write_text("secret")
    columns = Columns(generation(loaded), read_statistics(generation(loaded)), tmp_path / "scratch", 1 << 29)
    with pytest.raises(duckdb.Error, match=r"disabled|locked|read-only"):
        columns.run(statement.format(folder=tmp_path), {})
    columns.close()
    assert [path.name for path in tmp_path.iterdir()] == ["secret"]


def test_the_statistics_choose_the_engine_everywhere(loaded):
    look_up = f"SELECT ?title {{ <{loaded.values('?x a kg:Publication')[0]}> dcterms:title ?title }}"
    with Server(loaded.path) as server:
        for query, engine in ((PAIRS, "columns"), (look_up, "oxigraph")):
            assert loaded.query(query).engine == loaded.explain_query(query).engine == engine
            assert server.ask(query).headers["x-query-engine"] == engine
            assert run("query", query, "--explain", "--store", loaded.path).stdout.startswith(
                f"Engine: {engine}\n"
            )
            for asked in ("oxigraph", "columns"):
                response = server.ask(query, params={"engine": asked})
                assert (response.headers["x-query-engine"], response.json()) == (
                    asked,
                    server.ask(query).json(),
                )
        assert server.ask(look_up, params={"engine": "other"}).status_code == 400
        declined = server.ask("DESCRIBE <urn:x>", params={"engine": "columns"})
        assert (declined.status_code, "DESCRIBE" in declined.text) == (400, True)


def test_with_little_memory_auto_keeps_to_oxigraph(loaded):
    results = [loaded.query(PAIRS, memory_mb=megabytes) for megabytes in (384, 256)]
    assert [result.engine for result in results] == ["columns", "oxigraph"]
    assert list(results[0]) == list(results[1])
    assert loaded.explain_query(PAIRS, memory_mb=256).engine == "oxigraph"


def test_a_late_refusal_takes_back_the_rows_that_were_sent(copy):
    copy.load(copy.file(HEAD + ':a :wait "P1D"^^xsd:duration .', "own.ttl"))
    query = """SELECT ?s ?o ?year {
        { ?s cito:cites ?o . ?s dcterms:creator ?c . ?s fabio:hasSubjectTerm ?d }
        UNION { ?s <urn:x:wait> ?o BIND(YEAR(?o) AS ?year) } }"""
    assert copy.explain_query(query).engine == "columns"
    wanted = len(copy.query(query, engine="oxigraph"))
    assert (len(answer := copy.query(query)), answer.engine) == (wanted, "oxigraph")
    with Server(copy.path) as server:
        assert len(server.ask(query, "text/csv").text.splitlines()) == 1 + wanted


def test_a_look_up_does_not_import_duckdb(loaded):
    with Server(loaded.path, "--workers", 1) as server:
        (worker,) = server.workers()

        def has_duckdb(query):
            assert server.ask(query).status_code == 200
            with open(f"/proc/{worker}/maps") as maps:
                return "_duckdb" in maps.read()

        assert [has_duckdb("ASK { <urn:x> ?p ?o }"), has_duckdb(PAIRS)] == [False, True]


def test_queries_of_one_shape_each_get_their_own_answer(loaded):
    titles = dict(loaded.rows("SELECT ?doi ?title { ?w bibo:doi ?doi ; dcterms:title ?title } LIMIT 20"))
    for doi, title in titles.items():
        query = f'SELECT ?t {{ ?w a kg:Publication ; dcterms:title ?t ; bibo:doi "{doi}" }} # "{doi[:3]}"'
        assert loaded.rows(query) == [(title,)]
    assert loaded.rows("SELECT ?o { <urn:a> cito:cites* ?o }") == [("urn:a",)]
    assert loaded.rows("SELECT ?o { <urn:b> cito:cites* ?o }") == [("urn:b",)]
    with pytest.raises(QueryError, match="line 1"):
        loaded.rows("SELECT ?o { <urn:%zz> cito:cites* ?o }")


def test_the_pages_of_a_result_fit_together(loaded):
    query = "SELECT ?a ?b { ?a cito:cites ?b ; kg:year ?year } ORDER BY ?year"
    rows = loaded.rows(query)
    pages = [
        loaded.query(f"{query} LIMIT 900 OFFSET {start}", engine="columns")
        for start in range(0, len(rows), 900)
    ]
    assert len(pages) > 2
    assert sorted(tuple(row.values()) for page in pages for row in page) == sorted(rows)
