"""The docs' examples run, and their links lead somewhere."""

import csv
import json
import re
import shlex
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import click
import openpyxl
import pytest
from pyoxigraph import QueryResultsFormat, Store, parse

from scholargraph import ScholarGraph
from scholargraph.cli import app

import reference
from support import (
    DOI,
    EXAMPLES,
    OA,
    ROOT,
    ROR,
    TOKEN,
    authorship,
    cites,
    crossref,
    openalex,
    person,
    ror,
    run,
    writable,
)

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.S | re.M)

NEK = json.loads((EXAMPLES / "openalex-nek5000.json").read_text())
FROM_CROSSREF = [json.loads(path.read_text())["message"] for path in sorted(EXAMPLES.glob("crossref-*"))]
# Each example's year, title, DOI and citation count, oldest first.
WORKS = sorted(
    [
        (NEK["publication_year"], NEK["title"], NEK["doi"][16:], NEK["cited_by_count"]),
        *(
            (
                one["issued"]["date-parts"][0][0],
                ": ".join(one["title"] + one.get("subtitle", [])),
                one["DOI"],
                one["is-referenced-by-count"],
            )
            for one in FROM_CROSSREF
        ),
    ]
)
MOST_CITED = {doi for _, _, doi, cited in WORKS if cited == max(work[3] for work in WORKS)}


def blocks(language, *pages):
    return [
        text for page in pages or PAGES for kind, text in FENCED.findall(page.read_text()) if kind == language
    ]


def prose(page):
    return FENCED.sub("", page.read_text())


def test_no_example_goes_unnoticed():
    """A test below takes each of these. A new one needs a test too, and then its place here."""
    tested = {
        "corrections": ["csv", "sparql", "csv"],
        "data-model": ["turtle"],
        "joining": ["sparql"],
        "linking": ["sparql"],
        "own-rdf": ["turtle"],
        "python": ["python"],
        "querying": ["sparql", "sparql"],
        "questions": ["rq"],
        "reasoning": ["turtle"],
        "sources": ["bibtex"],
        "staff": ["csv"],
        "tutorial": ["csv", "csv", "python", "turtle", "turtle", "turtle"],
        "validation": ["turtle"],
        "writing": ["python"],
    }
    always_tested, for_other_programs = {"console", "sh"}, {"", "mermaid", "sql", "nginx", "ini"}
    for page in PAGES:
        assert "```" not in prose(page), page
        found = FENCED.findall(page.read_text())
        kinds = [kind for kind, _ in found if kind not in always_tested | for_other_programs]
        assert kinds == tested.get(page.stem, []), page
        assert not [text for kind, text in found if not kind and "scholargraph " in text], page


def dois(text):
    """Those of the examples that it names."""
    return {doi for _, _, doi, _ in WORKS if doi in text}


def cells(path):
    return "\n".join(map(str, openpyxl.load_workbook(path).active.values))


def first_column(text):
    return [row[0] for row in csv.reader(text.splitlines()[1:])]


def has_every_triple(folder):
    pinned = parse(path=ROOT / "tests/pinned/examples.nt")
    return set(parse(path=folder / "graph.ttl")) == set(pinned)


def finds_coauthors(query, folder):
    others = [one for one in NEK["authorships"] if "0000-0003-3160-589X" not in str(one["author"])]
    with ScholarGraph(folder / "scholargraph-data") as graph:
        return len(list(graph.query(query))) == len(others) == len(NEK["authorships"]) - 1


# What must hold of a command whose output the page does not show, by a part of the command. Any other
# must print just what is shown, even if that is nothing, and write no file.
UNSHOWN = {
    "search Beijing": lambda out, _: first_column(out) == ["https://ror.org/02egmk993"],
    "spectral element": lambda out, _: first_column(out) == [NEK["doi"]],
    "coauthors --list": lambda out, _: "--param person" in out,
    "589X --sparql": finds_coauthors,
    "open-access-share --list": lambda out, _: "--param institution" in out,
    "show 10.1145": lambda out, _: re.search(r"kg:year +2018  \[crossref\]", out),
    "--shapes abstracts.ttl": lambda out, _: (
        dois(out) == {one["DOI"] for one in FROM_CROSSREF if "abstract" not in one} != set()
    ),
    "show 10.1177": lambda out, _: f"{NEK['title']}  [openalex]" in out,
    "works-per-year --explain": lambda out, _: (
        out.startswith("Engine: oxigraph\nReason: ") and "GROUP BY" in out
    ),
    "reason --explain": lambda out, _: (
        out.startswith("<https://orcid.org/0000-0003-3160-589X> a <https://library.example/Researcher>")
        and "[asserted]" in out
    ),
    "-o funders.xlsx": lambda _, at: NEK["funders"][0]["display_name"] in cells(at / "funders.xlsx"),
    "-o works.xlsx": lambda _, at: dois(cells(at / "works.xlsx")) == dois(NEK["doi"]),
    "-o top.xlsx": lambda _, at: dois(cells(at / "top.xlsx")) == MOST_CITED,
    "-o recent.bib": lambda _, at: (
        dois((at / "recent.bib").read_text()) == {doi for year, _, doi, _ in WORKS if year >= 2021}
    ),
    "-o vivo.ttl": lambda _, at: dois((at / "vivo.ttl").read_text()) == {doi for _, _, doi, _ in WORKS},
    "-o graph.ttl": lambda _, at: has_every_triple(at),
    "-o coupling.json": lambda _, at: (
        len(json.loads((at / "coupling.json").read_text())["network"]["items"]) == len(WORKS)
    ),
    "-o partners.graphml": lambda _, at: "China Institute of Atomic" in (at / "partners.graphml").read_text(),
    "--review review.csv": lambda _, at: first_column((at / "review.csv").read_text()) == [],
    "query units": lambda out, _: (
        {row["name"]: row["works"] for row in csv.DictReader(out.splitlines())}
        == {"Science": "1", "Computing": "1", "Physics": "1"}
    ),
    "-o 2019.html": lambda _, at: ">Computing<" in (at / "2019.html").read_text(),
    "-o report.html": lambda _, at: NEK["title"] in (at / "report.html").read_text(),
    "-o report.xlsx": lambda _, at: f"covers {len(WORKS)} works" in cells(at / "report.xlsx"),
    "backup my-backup": lambda _, at: (
        ScholarGraph(at / "my-backup").status().totals["publications"] == len(WORKS)
    ),
}


def console_steps(page):
    """Each command, with the lines below it."""
    steps = []
    for block in blocks("console", page):
        before, *parts = re.split(r"^\$ ", block, flags=re.M)
        assert not before
        # A command goes on after a backslash, and inside quotes.
        found = (re.fullmatch(r"((?:'[^']*'|\\\n|[^\n])*)\n(.*)", part, re.S) for part in parts)
        steps += [(one[1].replace("\\\n", ""), one[2]) for one in found]
    return steps


def test_each_check_of_unshown_output_has_its_command():
    commands = [command for page in PAGES for command, shown in console_steps(page) if not shown]
    assert [part for part in UNSHOWN if sum(part in command for command in commands) != 1] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks("console", page)], ids=lambda page: page.stem
)
def test_the_console_examples_print_what_they_show(page, tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    steps = console_steps(page)
    if steps[0][0] != "scholargraph load examples":  # the page takes that as done
        ScholarGraph(tmp_path / "scholargraph-data").load(EXAMPLES)
    for name, text in re.findall(
        r"`(\w+\.(?:ttl|csv|bib))`[^`]*```(?:turtle|csv|bibtex)\n(.*?)```", page.read_text(), re.S
    ):
        (tmp_path / name).write_text(text)
    for command, shown in steps:
        program, *arguments = shlex.split(command)
        assert program == "scholargraph"
        files = {*tmp_path.iterdir(), tmp_path / "scholargraph-data"}
        done = run(*arguments, cwd=tmp_path)
        assert done.returncode == 0, (command, done.stderr)
        assert "Traceback" not in done.stderr, command
        if holds := not shown and next((UNSHOWN[part] for part in UNSHOWN if part in command), None):
            assert holds(done.stdout, tmp_path), (command, done.stdout)
        else:
            assert (done.stdout, set(tmp_path.iterdir())) == (shown, files), command


def flags(command):
    return {"--help", *(flag for one in command.params for flag in (*one.opts, *one.secondary_opts))}


def test_the_shell_examples_parse():
    """Most need the network or never end, so they are not run."""
    lines = [shlex.split(line, comments=True) for block in blocks("sh") for line in block.splitlines()]
    assert {line[0] for line in lines} == {"scholargraph", "make", "pip"}
    for program, name, *arguments in lines:
        if program == "make":
            assert f"\n{name}:" in (ROOT / "Makefile").read_text()
        elif program == "scholargraph":
            command = app.commands[name]
            _, left_over, _ = command.make_parser(click.Context(command)).parse_args(arguments)
            assert left_over == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_commands_and_flags_in_the_text_exist(page):
    anywhere = set().union(*map(flags, [app, *app.commands.values()]))
    wrong = []
    for span in re.findall(r"`([^`]+)`", prose(page)):
        name = span.removeprefix("scholargraph ").split(" ")[0]
        if name in app.commands:
            known = flags(app.commands[name])
        elif name.startswith("-"):
            known = anywhere
        else:  # another program's, or no command at all
            wrong += [span] * span.startswith("scholargraph ")
            continue
        wrong += [span] * bool(set(re.findall(r"(?<!\S)--?[a-z][\w-]*", span)) - known)
    assert wrong == []


def tutorial_commands(naming):
    (block,) = (one for one in blocks("sh", ROOT / "docs/tutorial.md") if naming in one)
    return [line for line in block.splitlines() if line.startswith("scholargraph ")]


def test_the_tutorials_corpus_from_two_databases(tmp_path):
    peat = "Carbon storage in northern raised bogs"
    (tmp_path / "scopus.csv").write_text(
        "Authors,Title,Year,Source title,Volume,DOI,Author Keywords,Document Type,Source,EID,Cited by\n"
        f"Moe A.,{peat},2020,Mires,3,,peat; carbon,Article,Scopus,2-s2.0-85000000001,7\n"
        "Moe A.,Methane from fens,2021,Mires,4,10.5555/fens,peat; methane,Article,Scopus,2-s2.0-85000000002,"
        "0\n"
    )
    entries = (
        f"TI {peat}\nPY 2020\nVL 3\nTC 5\nUT WOS:000000000000001",
        "TI Methane from fens\nPY 2021\nDI 10.5555/FENS\nUT WOS:000000000000002",
        "TI Sphagnum\nPY 2021\nDE moss; peat\nUT WOS:000000000000003",
    )
    (tmp_path / "savedrecs.txt").write_text(
        "FN Clarivate Analytics Web of Science\nVR 1.0\n"
        + "".join(f"PT J\nAU Moe, A\nSO MIRES\nDT Article\n{one}\nER\n\n" for one in entries)
        + "EF\n"
    )
    done = [run(*shlex.split(line)[1:], cwd=tmp_path) for line in tutorial_commands("scopus.csv")]
    assert [one.returncode for one in done] == [0] * 5, [one.stderr for one in done]
    assert done[2].stdout.split()[1:] == ["wos,3,1,scopus,2", "scopus,2,0,wos,2"]
    items = json.loads((tmp_path / "keywords.vos.json").read_text())["network"]["items"]
    assert sorted(one["label"] for one in items) == ["carbon", "methane", "moss", "peat"]
    assert len(first_column((tmp_path / "corpus.csv").read_text())) == 3
    (script,) = blocks("python", ROOT / "docs/tutorial.md")
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert sorted(printed.split()[1:4]) == ["2020,7.0,5.0", "2021,,", "2021,0.0,"]
    assert printed.split()[4:9] == ["year", "2020", "1", "2021", "2"]


def test_the_client_of_the_page_on_writing(graph):
    graph.load(EXAMPLES)
    (script,) = blocks("python", ROOT / "docs/writing.md")
    with writable(graph.path) as server:
        script = script.replace("http://localhost:7878/", server.url)
        subprocess.run([sys.executable, "-c", script], env={"SCHOLARGRAPH_WRITE_TOKEN": TOKEN}, check=True)
    assert graph.values("?w <https://library.example/review> true ; bibo:doi ?x") == [WORKS[0][2]]


def test_the_count_of_records_in_the_archive(examples):
    (statement,) = blocks("sql", ROOT / "docs/store-format.md")
    with closing(sqlite3.connect(examples.path / "archive.sqlite")) as archive:
        counts = archive.execute(statement).fetchall()
    assert counts == [("crossref", "work", len(FROM_CROSSREF)), ("openalex", "work", 1)]


def test_the_tutorials_retraction_check(services, tmp_path):
    services.add(crossref("sound", reference=cites("withdrawn")))
    services.add(crossref("withdrawn", updated_by=[{"DOI": "10.5555/notice", "type": "retraction"}]))
    entries = (f"@article{{{name}, doi = {{10.5555/{name}}}}}\n" for name in ("sound", "withdrawn"))
    (tmp_path / "thesis.bib").write_text("".join(entries))
    commands = tutorial_commands("thesis.bib")
    harvest, retracted, exposed = (run(*shlex.split(line)[1:], cwd=tmp_path) for line in commands)
    assert [done.returncode for done in (harvest, retracted, exposed)] == [0, 0, 0]
    assert "Retracted (1): 10.5555/withdrawn" in harvest.stderr
    assert first_column(retracted.stdout) == [DOI + "withdrawn"]
    assert first_column(exposed.stdout) == [DOI + "sound"]


def test_the_python_example_prints_the_works(tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    (script,) = blocks("python", ROOT / "docs/python.md")
    script += "    print(len(frame), len(view))\n"
    triples = len((ROOT / "tests/pinned/examples.nt").read_bytes().splitlines())
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).splitlines() == [
        f"True {len(WORKS)}",
        *(f"{year} {title}" for year, title, _, _ in WORKS),
        f"{len(WORKS)} {triples}",
    ]


def test_the_corrections_do_what_they_say(graph):
    graph.load(EXAMPLES)
    # What `same` and `different` speak of, which the examples lack.
    old_profile = [authorship("An Old Name", 5000000001)]
    graph.add({**openalex(2979588511, authorships=old_profile), "doi": NEK["doi"]})
    at_hunan = "?w kg:institution <https://ror.org/05htk5m33> ; bibo:doi ?x"
    assert (graph.count("?w a kg:Publication"), graph.values(at_hunan)) == (len(WORKS), [])

    assert graph.correct(graph.file(blocks("csv", ROOT / "docs/corrections.md")[1])).outcomes == {"new": 6}
    assert graph.values("?w frapo:hasFundingAgency <https://doi.org/10.13039/100000001> ; bibo:doi ?x") == [
        "10.1145/3225058.3225107"
    ]
    assert graph.values("?w kg:year ?x") == [2017, 2019, 2021, 2021]
    assert graph.values(at_hunan) == ["10.1145/3225058.3225107"]
    assert graph.values(f"<{NEK['doi']}> dcterms:title ?x") == [NEK["title"]]
    assert graph.values(f"<{OA}W2979588511> dcterms:creator ?x") == ["https://orcid.org/0000-0003-3160-589X"]


def test_the_query_for_joins(graph):
    title = "Carbon storage in northern raised bogs"
    graph.add(openalex(1, display_name=title), openalex(2, display_name=title))
    graph.link(join="works")
    assert graph.rows(blocks("sparql", ROOT / "docs/joining.md")[0]) == [
        (OA + "W1", OA + "W2", title, "title, authors and year")
    ]


def test_the_queries_for_conflicts_and_for_links_that_are_no_matches(graph):
    stated = {"name": "Fenland University", "id": [{"id": ROR + "02mhbdp94", "id-type": "ROR"}]}
    graph.add(
        ror("02mhbdp94", "Fenland University"),
        crossref("stated", author=[person("Ann Moe", affiliation=[stated])]),
        crossref("matched", author=[person("Ann Moe", affiliation=[{"name": "Fenland University"}])]),
        crossref("disputed"),
        openalex(1, "disputed", publication_year=2019, publication_date="2019-03-04"),
    )
    (conflicts,), (unmatched,) = (
        blocks("sparql", ROOT / f"docs/{name}.md") for name in ("corrections", "linking")
    )
    assert graph.rows(conflicts) == [
        (DOI + "disputed", "year", "crossref", "2021"),
        (DOI + "disputed", "year", "openalex", "2019"),
    ]
    graph.link()
    assert graph.values("?x kg:institution ?o") == [DOI + "matched", DOI + "stated"]
    assert graph.rows(unmatched) == [(DOI + "stated", ROR + "02mhbdp94")]


def test_the_data_models_sketch_matches_the_graph(examples):
    (sketch,) = blocks("turtle", ROOT / "docs/data-model.md")
    assert examples.query(f"ASK {{ {sketch} }}")


def test_the_page_of_named_queries_lists_each_and_its_own_example_runs(examples, tmp_path):
    page = ROOT / "docs/questions.md"
    table = page.read_text().partition("| Subject | Queries |")[2].partition("\n\n")[0]
    assert sorted(re.findall("`(.*?)`", table)) == sorted(one.name for one in examples.queries())
    (tmp_path / "many.rq").write_text(blocks("rq", page)[0])
    authors = len(NEK["authorships"])
    for least, expected in ((authors, [authors]), (authors + 1, [])):
        rows = examples.query(tmp_path / "many.rq", {"from": 2019, "to": 2019, "least": least})
        assert [row["authors"] for row in rows] == expected


def test_the_federated_queries_join_with_a_stand_in(examples):
    concept = NEK["concepts"][0]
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
    pages = dict(reference.pages())
    assert set(pages) == {page for page in PAGES if reference.MARK in page.read_text()}
    assert [page.name for page, text in pages.items() if page.read_text() != text] == [], "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_text_is_wrapped_at_the_width_of_the_code(page):
    """A row of a table cannot be wrapped."""
    assert [line for line in page.read_text().splitlines() if len(line) > 110 and line[0] != "|"] == []


def test_the_readme_lists_every_page():
    listed = (ROOT / "README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in listed] == []


def anchors(page):
    """As GitHub makes them. A comment in an example is no heading."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    links = [
        (page, path, anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!https?://)([^)#]*)#?([^)]*)\)", prose(page))
    ]
    assert sum(bool(anchor) for _, _, anchor in links) > len(PAGES)
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), (page, path)
        assert not anchor or anchor in anchors(target), (page, anchor)


def test_the_files_that_the_text_names_exist():
    named = {
        (page.name, path)
        for page in PAGES
        for path in re.findall(r"`([\w.-]+/[\w./-]+\.py|(?:tests|benchmarks|docs)/[\w./-]*)`", prose(page))
    }
    assert named
    places = (ROOT, ROOT / "src/scholargraph")
    assert sorted(one for one in named if not any((place / one[1]).exists() for place in places)) == []
