"""The docs' examples run, and their links lead somewhere."""

import json
import os
import re
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pyoxigraph import QueryResultsFormat, Store

from scholargraph import ScholarGraph

import reference
from support import DOI, EXAMPLES, ROOT, cites, crossref, run

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, *pages):
    return [
        block
        for page in pages or PAGES
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
    ]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks("console", page)], ids=lambda page: page.stem
)
def test_the_console_examples_print_what_they_show(page, tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    ScholarGraph(tmp_path / "scholargraph-data").load(EXAMPLES)
    for name, text in re.findall(r"`(\w+\.ttl)`[^`]*```turtle\n(.*?)```", page.read_text(), re.S):
        (tmp_path / name).write_text(text)
    steps = re.findall(r"^\$ scholargraph (.*)\n((?:[^$].*\n)*)", "".join(blocks("console", page)), re.M)
    assert steps
    for command, shown in steps:
        done = run(*shlex.split(command), cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        assert done.stdout == shown or not shown


def test_the_tutorials_retraction_check(services, tmp_path):
    services.add(crossref("sound", reference=cites("withdrawn")))
    services.add(crossref("withdrawn", updated_by=[{"DOI": "10.5555/notice", "type": "retraction"}]))
    entries = (f"@article{{{name}, doi = {{10.5555/{name}}}}}\n" for name in ("sound", "withdrawn"))
    (tmp_path / "thesis.bib").write_text("".join(entries))
    commands = blocks("sh", ROOT / "docs/tutorial.md")[0].splitlines()
    harvest, retracted, exposed = (run(*shlex.split(line)[1:], cwd=tmp_path) for line in commands)
    assert "Retracted (1): 10.5555/withdrawn" in harvest.stderr
    assert [line.split(",")[0] for line in retracted.stdout.split("\n")[1:-1]] == [DOI + "withdrawn"]
    assert [line.split(",")[0] for line in exposed.stdout.split("\n")[1:-1]] == [DOI + "sound"]


@pytest.mark.parametrize("script", blocks("python"))
def test_the_python_examples_run(script, tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    assert b"Nek5000" in subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)


def test_the_corrections_and_the_join_do_what_they_say(graph):
    graph.load(EXAMPLES, graph.file(blocks("turtle", ROOT / "docs/querying.md")[0]))
    assert sorted(graph.rows(blocks("sparql", ROOT / "docs/querying.md")[0])) == [
        ("Computing", 1),
        ("Engineering", 1),
    ]
    assert graph.correct(graph.file(blocks("csv")[0])).outcomes == {"new": 5}
    assert graph.values("?w kg:year ?x") == [2017, 2019, 2021]
    assert "10.1145/3225058.3225107" in graph.values(
        "?w kg:institution <https://ror.org/05htk5m33> ; bibo:doi ?x"
    )
    assert graph.rows(blocks("sparql", ROOT / "docs/corrections.md")[0]) == []


def test_the_page_of_named_queries_lists_each_and_its_own_example_runs(examples, tmp_path):
    page = ROOT / "docs/questions.md"
    assert [one.name for one in examples.queries() if f"`{one.name}`" not in page.read_text()] == []
    (tmp_path / "many.rq").write_text(blocks("rq", page)[0])
    authors = len(json.loads((EXAMPLES / "openalex-nek5000.json").read_text())["authorships"])
    assert [
        row["authors"] for row in examples.query(tmp_path / "many.rq", {"from": 2019, "to": 2019, "least": 1})
    ] == [authors]


def test_the_federated_queries_join_with_a_stand_in(examples):
    concept = json.loads((EXAMPLES / "openalex-nek5000.json").read_text())["concepts"][0]
    remote = Store()
    remote.update(
        "PREFIX wd: <http://www.wikidata.org/entity/> PREFIX : <https://semopenalex.org/work/> INSERT "
        f"DATA {{"
        f"wd:{concept['wikidata'].rpartition('/')[2]} <http://www.wikidata.org/prop/direct/P279> wd:Q68 ."
        ":W1 <http://purl.org/spar/cito/cites> :W2979588510 }"
    )

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            body = remote.query(self.rfile.read(int(self.headers["content-length"])).decode()).serialize(
                format=QueryResultsFormat.JSON
            )
            self.send_response(200)
            self.send_header("content-type", "application/sparql-results+json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        local = f"SERVICE <http://127.0.0.1:{server.server_port}/>"
        answers = [
            examples.rows(re.sub("SERVICE <[^>]*>", local, query))
            for query in blocks("sparql")
            if "SERVICE" in query
        ]
        server.shutdown()
    assert answers == [
        [(concept["id"], concept["display_name"])],
        [("https://semopenalex.org/work/W1", None)],
    ]


def test_the_generated_pages_are_current():
    assert [page.name for page, text in reference.pages() if page.read_text() != text] == [], (
        "run `make docs`"
    )


def test_the_readme_lists_every_page():
    listed = (ROOT / "README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in listed] == []


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert os.path.exists(target), (page, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
            assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings], (
                page,
                anchor,
            )
