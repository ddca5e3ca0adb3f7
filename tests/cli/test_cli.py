"""The command line's manners: streams, formats and exit status."""

import csv
import io
import json
import os
import pty
import subprocess
import sys

import openpyxl
import pytest

from generate import write_file
from support import CASES, COMMAND, EXAMPLES, crossref, run

COUNT = "SELECT (COUNT(*) AS ?n) { ?w a kg:Publication }"


def test_a_load_summarises_on_standard_error(tmp_path):
    done = run("load", EXAMPLES, env={**os.environ, "SCHOLARGRAPH_STORE": str(tmp_path / "s")})
    assert (done.returncode, done.stdout) == (0, "")
    assert "3 Crossref works, 1 OpenAlex work" in done.stderr
    assert "4 publications, 23 authorships" in done.stderr
    assert (
        json.loads(run("status", "--format", "json", "--store", tmp_path / "s").stdout)["records"][
            "crossref work"
        ]
        == 3
    )


def test_a_terminal_gets_progress_and_a_table(examples, tmp_path):
    def on_terminal(*arguments):
        ours, theirs = pty.openpty()
        with subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            stdout=theirs,
            stderr=theirs,
            env={**os.environ, "TERM": "xterm"},
        ):
            os.close(theirs)
            shown = b""
            try:
                while part := os.read(ours, 4096):
                    shown += part
            except OSError:
                os.close(ours)
        return shown.decode()

    assert "Merging works" in on_terminal("load", EXAMPLES, "--store", tmp_path / "s")
    assert "─" in on_terminal("query", COUNT, "--store", examples.path)


def test_a_query_comes_as_text_a_file_or_standard_input(examples, tmp_path):
    (tmp_path / "count.rq").write_text(COUNT, "utf-8-sig")
    for query, given in ((COUNT, None), (tmp_path / "count.rq", None), ("-", COUNT)):
        assert run("query", query, "--store", examples.path, input=given).stdout.split() == ["n", "4"]
    as_json = json.loads(run("query", COUNT, "--format", "json", "--store", examples.path).stdout)
    assert as_json["results"]["bindings"][0]["n"]["value"] == "4"
    assert (
        "a kg:Publication"
        in run("query", "CONSTRUCT WHERE { ?w a kg:Publication }", "--store", examples.path).stdout
    )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["query", "SELECT ?x {\n ?x nope:p }"], 1, "line 2"),
        (["query", "INSERT DATA { <a:a> <a:a> <a:a> }"], 1, "read-only"),
        (["query", COUNT, "--format", "ttl"], 2, "cannot be written as ttl"),
        (["query", "missing.rq"], 2, "cannot be read"),
        (["query", "top-sited"], 2, "top-cited"),
        (["export", "--format", "pdf"], 2, "not a format to export"),
        (["export", "-o", "/no/such/folder/g.nt"], 1, "Could not write"),
        (["load"], 2, "at least one file"),
        (["load", "missing.json"], 1, "no such file"),
        (["load", "x", "--base-iri", "nope"], 2, "cannot be a base IRI"),
        (["show", "peat"], 1, "not an identifier"),
        (["validate", EXAMPLES / "crossref-oclcub.json"], 1, "not RDF"),
        (["validate", "--shapes", CASES / "33-year-filter.ttl"], 1, "no SHACL"),
        (["validate", "missing.ttl"], 1, "cannot be read"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(examples, arguments, status, message):
    done = run(*arguments, "--store", examples.path)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (status, True, False), (
        done.stderr
    )


def test_reading_a_missing_store_makes_none(tmp_path):
    done = run("query", COUNT, cwd=tmp_path)
    assert (done.returncode, "There is no store" in done.stderr, os.listdir(tmp_path)) == (1, True, [])


def test_a_mistyped_path_makes_no_store(tmp_path):
    assert (run("load", "mistyped.json", cwd=tmp_path).returncode, os.listdir(tmp_path)) == (1, [])


def test_text_from_records_stays_text(graph):
    graph.add(crossref("a", ISSN=["=1+1", "\x1b[31m[bold]red"]))
    rows = list(csv.DictReader(io.StringIO(run("findings", "--store", graph.path).stdout)))
    assert [row["value"] for row in rows] == ["\\x1b[31m[bold]red", "'=1+1"]
    assert "\\x1b[31m[bold]red" in run("findings", "--format", "table", "--store", graph.path).stdout


def test_a_closed_pipe_is_no_error_to_shout_about(examples):
    command = [*COMMAND, "query", "SELECT * { ?s ?p ?o . ?w a kg:Publication }", "--store", examples.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_script_needs_no_main_guard(tmp_path):
    write_file(tmp_path / "records.gz", range(700))
    script = (
        "import pathlib, sys; sys.path.append(pathlib.Path())\n"
        "from scholargraph import ScholarGraph\nprint(ScholarGraph('s', "
        "workers=2).load('records.gz').totals['in_both_sources'])"
    )
    (tmp_path / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path).split() == [b"350"]


def test_an_answer_goes_to_a_file_in_the_format_of_its_name(examples, tmp_path):
    def ask(name):
        return run(
            "query", "works-per-year", "-p", "year=2019", "-o", tmp_path / name, "--store", examples.path
        )

    assert [ask(name).returncode for name in ("a.csv", "a.xlsx", "a.docx")] == [0, 0, 2]
    assert (tmp_path / "a.csv").read_text().split() == ["year,works", "2019,1"]
    assert list(openpyxl.load_workbook(tmp_path / "a.xlsx").active.values) == [("year", "works"), (2019, 1)]
    assert not (tmp_path / "a.docx").exists()


def test_reports_come_as_json(tmp_path):
    store = ("--store", tmp_path / "store", "--format", "json")
    loaded = json.loads(run("load", EXAMPLES, *store).stdout)
    assert (loaded["ok"], loaded["totals"]["publications"], loaded["totals"]["held_back"]) == (True, 4, 0)
    assert json.loads(run("link", *store).stdout)["affiliations"].keys() == {"texts", "matched", "uncertain"}
