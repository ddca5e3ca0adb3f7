"""The index's short cuts change no answer, and nothing outside its package knows its tables."""

import random
import re
import sqlite3
from contextlib import closing

import pytest

from scholargraph import NotFoundError
from scholargraph.index.index import SCHEMA

from generate import records
from support import DOI, OA, ROOT, cites, crossref, openalex
from tangle import random_record


def test_no_other_package_has_sql_on_its_tables():
    source = ROOT / "src" / "scholargraph"
    tables = set(re.findall(r"TABLE (\w+)", SCHEMA)) - {
        "records",
        "texts",
    }  # the archive and search have these too
    naming = re.compile(
        rf"\b(?:FROM|INTO|UPDATE|JOIN) ({'|'.join(tables)})\b|\bindex\.(?:\w+\.)?_(?:db|connection)"
    )
    packages = {
        path.relative_to(source).parts[0] for path in source.rglob("*.py") if naming.search(path.read_text())
    }
    assert packages == {"index"}


def test_keys_that_share_a_hash_are_not_confused(graph, monkeypatch):
    rng = random.Random(3)
    batches = [[random_record(rng, year) for _ in range(8)] for year in range(2000, 2005)]
    batches.append([crossref("citing", reference=cites("cited"))])
    graph.add(*(record for batch in batches for record in batch))
    expected = graph.lines()
    monkeypatch.setattr("scholargraph.transform.encoding.crc32", lambda data: len(data) % 2)
    clear_caches()
    try:
        with type(graph)(graph.path.with_name("colliding"), workers=1) as colliding:
            for batch in batches:
                colliding.add(*batch)
            assert colliding.lines() == expected
            assert colliding.show("10.5555/cited").state == "only linked to"
            with pytest.raises(NotFoundError):
                colliding.show("10.5555/other")
    finally:
        clear_caches()


def clear_caches():
    from scholargraph.transform import encoding, entities

    encoding.encode_mention.cache_clear()
    entities._with_nested.cache_clear()


def test_rows_from_before_and_after_a_dictionary_can_be_updated(graph):
    graph.add(*records(range(120)))
    with closing(sqlite3.connect(next((graph.path / "indexes").glob("*.sqlite")))) as db:
        assert (
            len({body[0] for (body,) in db.execute("SELECT body FROM entities WHERE key LIKE 'doi:%'")}) > 1
        )
    graph.add(*records(range(0, 120, 3), version=1))
    graph.assert_equals_rebuild()


def test_a_revised_work_follows_the_links_that_it_kept_and_gained_and_not_those_that_it_lost(graph):
    def citing(year, *numbers):
        return openalex(9, year=year, referenced_works=[f"{OA}W{number}" for number in numbers])

    graph.add(citing(2020, 1, 2))
    graph.add(citing(2021, 2, 3))
    assert graph.add(openalex(1, "a", authorships=[])).entities == 1
    assert graph.add(openalex(2, "b", authorships=[])).entities == 2
    assert graph.add(openalex(3, "c", authorships=[])).entities == 2
    assert graph.values(f"<{OA}W9> cito:cites ?x") == [DOI + "b", DOI + "c"]
