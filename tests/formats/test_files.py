"""Any file that people bring: containers, envelopes, encodings, damage and limits."""

import bz2
import gzip
import io
import json
import lzma
import subprocess
import sys
import tarfile
import zipfile

import pytest

from scholargraph.formats.compression import zstd

from support import DOI, OA, ORCIDS, crossref, json_lines, openalex, run

A, B, C = (crossref(name, title=[f"Tørv {name}"]) for name in "abc")
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in (A, B))
PRETTY = json.dumps([A, B], indent=2, ensure_ascii=False)


def zipped(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def tarred(members, mode="w"):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode=mode) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return output.getvalue()


def response(message):
    return {"status": "ok", "message-type": "work", "message": message}


FORMS = {
    "lines": LINES,
    "array": json.dumps([A, B]),
    "pretty array": PRETTY,
    "concatenated": json.dumps(A) + json.dumps(B),
    "concatenated and pretty": json.dumps(A, indent=1) + "\n" + json.dumps(B, indent=1),
    "lines, then pretty": json.dumps(A) + "\n" + json.dumps(B, indent=1),
    "items": json.dumps({"items": [A, B]}),
    "list page": json.dumps(response({"total-results": 2, "items": [A, B], "next-cursor": "x"})),
    "a response on each line": json_lines([response(A), response({"items": [B]})]),
    "array of responses": json.dumps([response(A), response({"items": [B]})]),
    "array of pages": json.dumps([[A], [B]]),
    "keyed by DOI": json.dumps({DOI + "a": A, "10.5555/b": response(B)}, indent=1),
    "BOM, CRLF and blank lines": "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n"),
    "two BOMs": "".join("\ufeff" + line + "\n" for line in LINES.splitlines()),
    "UTF-16": PRETTY.encode("utf-16"),
    "UTF-16 with no BOM": LINES.encode("utf-16-be"),
    "NaN": json_lines([{**A, "score": float("nan")}, B]),
    "gzip in two members": b"".join(gzip.compress(line.encode() + b"\n") for line in LINES.splitlines()),
    "bz2": bz2.compress(LINES.encode()),
    "xz": lzma.compress(PRETTY.encode()),
    "zstd": zstd.compress(LINES.encode()),
    "zip": zipped(
        {
            "a.json": json.dumps(A),
            "in/b.gz": gzip.compress(json.dumps(B).encode()),
            "README": "hi",
            "__MACOSX/x": "?",
        }
    ),
    "tar.gz": tarred({"./with space/0.jsonl.gz": gzip.compress(LINES.encode()), "./.hidden": b"?"}, "w:gz"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_records(graph, form):
    report = graph.load(graph.file(FORMS[form]))
    assert report.problems == []
    assert graph.values("?w dcterms:title ?x") == ["Tørv a", "Tørv b"]
    assert not graph.load(graph.file(json.dumps(B, indent=3, sort_keys=True))).published


def test_standard_input(graph):
    assert run("load", "-", "--store", graph.path, input=LINES).returncode == 0
    assert graph.count("?w a kg:Publication") == 2


def test_a_folder_is_walked_without_its_notes_hidden_files_or_store(graph, tmp_path):
    for name, content in {
        "deep/er/a": LINES,
        "README.md": "#",
        "LICENSE": "MIT",
        ".git/x": "?",
        ".DS_Store": "?",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    assert [(report.ok, report.files) for report in (graph.load(tmp_path), graph.load(tmp_path))] == [
        (True, 1)
    ] * 2


a, b, c = (json.dumps(record) for record in (A, B, C))
DAMAGED = {
    "a corrupt line": (f"{a}\n{b.replace(':', '', 1)}\n{c}\n", "ac", "line 2: not valid JSON"),
    "a line cut in a string": (f"{a}\n{b[:20]}\n{c}\n", "ac", "line 2: not valid JSON"),
    "a line cut in a list": (f'{a}\n{{"title": [\n{c}\n', "ac", "line 2"),
    "a corrupt first line": (f"{a[30:]}\n{b}\n{c}\n", "bc", "line 1: not valid JSON"),
    "a cut-off last line": (f"{a}\n{b}\n{c[:50]}", "ab", "line 3: the file is cut off"),
    "a cut-off array": (f"[{a},\n{b},\n{c[:50]}", "ab", "line 3, after record 2: the file is cut off"),
    "a cut-off page": (f'{{"message": {{"items": [{a}, {b}', "ab", "cut off"),
    "a corrupt element": (
        json.dumps([A, B, C], indent=1).replace('"10.5555/b"', "oops"),
        "ac",
        "not valid JSON",
    ),
    "stray bytes": (f"{a}\n{b}\n{c}\n".encode().replace(b"rv b", b"\xff"), "ac", "line 2: not valid UTF-8"),
    "not a record": (f"{a}\n{{}}\n{c}\n", "ac", "line 2: a JSON object"),
    "too deep": (
        f'{a}\n{b[:-1]}, "x": {"[" * 200}{"]" * 200}}}\n{c}\n',
        "ac",
        "line 2: a record nested more than 100",
    ),
    "far too deep": (
        f'{a}\n{b[:-1]}, "x": {"[" * 10**5}{"]" * 10**5}}}\n{c}\n',
        "ac",
        "line 2: a record nested more than 100",
    ),
    "a cut-off gzip": (gzip.compress(f"{a}\n{b}\n".encode())[:-8], "ab", "cut off or damaged"),
    "a cut-off zstd": (
        zstd.compress(f"{a}\n".encode()) + zstd.compress(b.encode())[:-9],
        "a",
        "cut off or damaged",
    ),
    "a cut-off tar": (tarred({"a": a.encode(), "b": b.encode()})[:1600], "a", "cut off"),
    "an empty file": ("", "", "empty"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_damage_is_named_and_the_rest_loads(graph, damage):
    content, survivors, message = DAMAGED[damage]
    path = graph.file(content)
    report = graph.load(path)
    loaded = graph.values("?x a kg:Publication") if graph.path.exists() else None
    assert loaded == ([DOI + name for name in survivors] or None)  # with nothing read, there is no store
    assert all(problem.startswith(str(path)) for problem in report.problems)
    assert message in " ".join(report.problems)


def read_alone(path):
    """Read a file in a process of its own. Returns its items, its problems and its peak memory in MB."""
    script = (
        "import json, re, sys; from scholargraph.loaders.files import read_file\n"
        "items, problems = 0, []\n"
        "for one in read_file(sys.argv[1], lambda size: None):\n"
        "    items += hasattr(one, 'body'); problems += [] if hasattr(one, 'body') else [str(one)]\n"
        "peak = int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1]) // 1024\n"
        "print(json.dumps([items, problems, peak]))"
    )
    return json.loads(subprocess.check_output([sys.executable, "-c", script, path]))


def test_a_large_array_on_one_line_streams(tmp_path):
    record = json.dumps(crossref("a", abstract="peat " * 4000))
    with (tmp_path / "large").open("w") as file:
        file.writelines(['{"items": [', *[record + ","] * 9999, record, "]}"])
    items, problems, peak = read_alone(tmp_path / "large")
    assert (items, problems) == (10_000, [])
    assert peak < 130  # the file is 200 MB


def test_an_oversized_record_is_refused_and_the_next_loads(tmp_path):
    with (tmp_path / "large").open("w") as file:
        file.writelines([a, '\n{"DOI": "10.1/x", "abstract": "', *["x" * 10**6] * 400, '"}\n', c])
    items, (problem,), peak = read_alone(tmp_path / "large")
    assert items == 2
    assert "line 2: a record larger than 64 MB" in problem
    assert peak < 300


def test_a_decompression_bomb_is_refused(tmp_path):
    (tmp_path / "bomb").write_bytes(zstd.compress(a.encode() + b"\n") + zstd.compress(b" " * 10**8) * 1000)
    items, (problem,), peak = read_alone(tmp_path / "bomb")
    assert (items, "expands to more than 250 times" in problem) == (1, True)
    assert peak < 130


def test_containers_cannot_nest_without_end(graph):
    packed = LINES.encode()
    for _ in range(9):
        packed = gzip.compress(packed)
    assert "layers deep" in graph.load(graph.file(packed)).problems[0]


HEADER = [
    "id",
    "display_name",
    "cited_by_count",
    "fwci",
    "is_retracted",
    "publication_date",
    "publication_year",
]
HEADER += ["authorships.author.display_name", "authorships.author.orcid", "authorships.institutions.id"]
ROW = [
    OA + "W1",
    '"Tørv; peat, ""moss"""',
    "1234",
    "1.5",
    "True",
    "2021-03-04",
    "2021",
    "Ann Moe|Bo Quenby",
    "|" + ORCIDS[0],
    OA + "I1",
]


@pytest.mark.parametrize(
    ("delimiter", "above", "encoding", "cells"),
    [
        (",", "", "utf-8", {}),
        (",", "My export\n\n", "utf-8-sig", {2: '"1,234"', 4: "TRUE", 5: "3/4/2021"}),
        (";", "sep=;\n", "cp1252", {2: "1.234", 3: "1,5", 4: "WAHR", 5: "04.03.2021"}),
        ("\t", "", "utf-16", {2: "1234.0", 5: "44259", 6: "2021.0"}),
    ],
)
def test_the_csv_export_after_a_spreadsheet(graph, delimiter, above, encoding, cells):
    row = [cells.get(place, cell) for place, cell in enumerate(ROW)]
    text = above + "\r\n".join([delimiter.join(HEADER), delimiter.join(row), delimiter * 9, ""])
    assert graph.load(graph.file(text.encode(encoding))).ok
    fields = (
        "dcterms:title ?t ; kg:citedByCount ?c ; kg:fwci ?f ; kg:retracted ?r ; kg:year ?y ; "
        "kg:institution ?i"
    )
    assert graph.rows(f"SELECT ?t ?c ?f ?r ?y ?i {{ ?w {fields} }}") == [
        ('Tørv; peat, "moss"', 1234, 1.5, True, 2021, OA + "I1")
    ]
    assert graph.values("?a kg:position 2 ; pro:isHeldBy ?x") == [ORCIDS[0]]
    # Which of two numbers is the day cannot be known, so only the year is kept.
    assert graph.values("?w dcterms:issued ?d BIND(STR(?d) AS ?x)") == [
        "2021" if "/" in row[5] else "2021-03-04"
    ]


@pytest.mark.parametrize("log_first", [True, False])
def test_a_2026_snapshot_with_its_manifests_and_deletions(graph, tmp_path, log_first):
    works = tmp_path / "data" / "jsonl" / "works"
    (works / "updated_date=2026-01-01").mkdir(parents=True)
    records = json_lines(
        [openalex(1, referenced_works=[OA + "W2"]), openalex(2, "gone"), {"id": OA + "W2", "fwci": 1}]
    )
    (works / "updated_date=2026-01-01" / "part_0000.gz").write_bytes(gzip.compress(records.encode()))
    (works / "deleted_ids.csv.gz").write_bytes(
        gzip.compress(f"work_id,deleted_date\n{OA}W2,2026-09-01\n".encode())
    )
    (works / "manifest.json").write_text('{"entity": "works", "files": [{"url": "s3://openalex/x"}]}')
    graph.load(works / ("deleted_ids.csv.gz" if log_first else "updated_date=2026-01-01"))
    assert graph.load(tmp_path / "data", works / "manifest.json").ok
    assert graph.values("?x a kg:Publication") == [OA + "W1"]
    graph.assert_equals_rebuild()


NOT_RECORDS = {
    "crossref-error-400": "an error response from Crossref",
    "crossref-error-404": "Resource not found",
    "crossref-error-500": "an error response from Crossref",
    "crossref-error-504": "an HTML page ('504 Gateway Time-out')",
    "crossref-works-list-facets": "a Crossref facet response",
    "openalex-error-400": "an error response from OpenAlex",
    "openalex-error-401": "an error response from OpenAlex",
    "openalex-error-404": "an HTML page",
    "openalex-works-group_by": "an OpenAlex group_by response",
    "orcid": "an ORCID record",
}


@pytest.mark.slow
def test_each_real_saved_file_loads_or_is_explained(data, graph):
    paths = sorted((data / "as-saved").iterdir())
    assert len(paths) > 30
    for path in paths:
        report = graph.load(path)
        message = next((text for start, text in NOT_RECORDS.items() if path.name.startswith(start)), None)
        if message:
            assert (len(report.problems), message in report.problems[0], report.read) == (1, True, {}), (
                report.problems
            )
        else:
            assert (report.problems, report.held_back, bool(report.read)) == ([], [], True), path
    keyed = json.loads((data / "as-saved" / "crossref-works-object-keyed-by-doi.json").read_text())
    assert {record["DOI"].lower() for record in keyed.values()} <= set(graph.values("?w bibo:doi ?x"))
    graph.assert_equals_rebuild()
