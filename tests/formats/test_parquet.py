"""OpenAlex's Parquet files, written here by its documented schema."""

import json
from datetime import date, datetime

import pyarrow as pa
from pyarrow import parquet

from support import EXAMPLES, openalex

NEK = json.loads((EXAMPLES / "openalex-nek5000.json").read_text())


def write(path, works, without=()):
    """The abstract is a string of JSON, `ids` is a map, and the dates have types of their own."""
    converted = {
        "abstract_inverted_index": lambda index: index if isinstance(index, str) else json.dumps(index),
        "publication_date": date.fromisoformat,
        "created_date": datetime.fromisoformat,
        "updated_date": datetime.fromisoformat,
        "ids": lambda ids: [(name, str(id)) for name, id in ids.items()],
    }
    columns = {
        name: pa.array(
            [
                work.get(name) and converted[name](work[name]) if name in converted else work.get(name)
                for work in works
            ],
            pa.map_(pa.string(), pa.string()) if name == "ids" else None,
        )
        for name in works[0]
        if name not in without
    }
    path.parent.mkdir(exist_ok=True)
    parquet.write_table(pa.table(columns), path, compression="snappy", row_group_size=100)
    return path


def test_it_gives_the_same_triples_as_the_json(graph, tmp_path):
    works = [NEK, *(openalex(n, ids={"pmid": f"https://pubmed.ncbi.nlm.nih.gov/{n}"}) for n in range(1, 251))]
    graph.add(*works)
    expected = graph.lines()
    graph.remove(*(work["id"] for work in works))
    assert graph.load(write(tmp_path / "part_0000.parquet", works)).ok
    assert graph.lines() == expected


def test_the_folder_dates_a_row_that_has_no_date(graph, tmp_path):
    for day, title in (("2026-02-01", "New"), ("2026-01-01", "Older and longer")):
        work = openalex(1, display_name=title, ids={"mag": 1})
        graph.load(write(tmp_path / f"updated_date={day}" / "part_0000.parquet", [work], ["updated_date"]))
    assert graph.values("?w dcterms:title ?x") == ["New"]


def test_a_cut_abstract_costs_only_itself_and_a_cut_file_says_so(graph, tmp_path):
    file = write(tmp_path / "part", [openalex(1, ids={"mag": 1}, abstract_inverted_index='{"Peat": [0')])
    assert graph.load(file).ok
    assert [field for field, _ in graph.found("dropped")] == ["abstract_inverted_index"]
    (problem,) = graph.load(graph.file(file.read_bytes()[:-20])).problems
    assert "cut off or damaged" in problem
