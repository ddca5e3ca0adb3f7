"""Names in scripts whose marks are part of their spelling, or may be left out."""

import sqlite3
from contextlib import closing
from hashlib import blake2b

import pytest

from scholargraph.formats.compression import zstd

from support import DOI, ROR, crossref, person, ror

DIFFERENT = [
    ("राम प्रकाशन", "रीमा प्रकाशन"),
    ("கல் பதிப்பகம்", "கால் பதிப்பகம்"),
    ("สำนักพิมพ์ดี", "สำนักพิมพ์ดู"),
    ("バラ出版", "パラ出版"),
]
ALIKE = [
    ("دار المُعَلِّم", "دار المعلم"),
    ("עַם עוֹבֵד", "עם עובד"),
    ("लक्ष्\u200dमी", "लक्ष्मी"),
    ("Éditions", "editions"),
]


@pytest.mark.parametrize(
    ("names", "nodes"), [*((pair, 2) for pair in DIFFERENT), *((pair, 1) for pair in ALIKE)]
)
def test_publishers_awards_and_search_tell_the_same_names_apart(graph, names, nodes):
    funder = {"DOI": "10.13039/100000001", "name": "Fund"}
    graph.add(
        *(
            crossref(n, title=[name], publisher=name, funder=[{**funder, "award": [name + " 1"]}])
            for n, name in enumerate(names)
        )
    )
    assert len(set(graph.values("?w dcterms:publisher ?x"))) == nodes
    assert nodes == 1 or graph.count("?g a frapo:Grant") == 2
    for n, name in enumerate(names):
        found = {hit.iri for hit in graph.search(name, kind="work")}
        assert found == ({f"{DOI}{n}"} if nodes == 2 else {DOI + "0", DOI + "1"})


@pytest.mark.parametrize(
    ("name", "folded"),
    [("Izdatelʹstvo Nau\ufe20k\ufe21a", "izdatelʹstvo nau k a"), ("Łódź™\ufe0f Press", "lodztm press")],
)
def test_the_iri_of_a_latin_name_is_as_the_first_release_made_it(graph, name, folded):
    graph.add(crossref("a", publisher=name))
    (iri,) = graph.values("?w dcterms:publisher ?x")
    assert iri.endswith(blake2b(folded.encode(), digest_size=10).hexdigest())


def test_linking_tells_them_apart(graph):
    ids = {"राम विश्वविद्यालय": "0aaaaa001", "रीमा विश्वविद्यालय": "0aaaaa002"}
    texts = [*(f"हिंदी विभाग, {name}" for name in ids), "रोमा विश्वविद्यालय", "सीता राम विश्वविद्यालय"]
    graph.add(
        *(ror(id, name) for name, id in ids.items()),
        *(crossref(n, author=[person("A B", affiliation=[{"name": text}])]) for n, text in enumerate(texts)),
    )
    graph.link()
    assert graph.rows("SELECT ?w ?i { ?w kg:institution ?i } ORDER BY ?w") == [
        (DOI + "0", ROR + "0aaaaa001"),
        (DOI + "1", ROR + "0aaaaa002"),
    ]


def test_a_correction_that_the_first_release_stored_still_finds_its_text(graph):
    text = "राम विश्वविद्यालय"
    graph.add(crossref("a", author=[person("A B", affiliation=[{"name": text}])]), ror("0aaaaa001", "Ram"))
    graph.fix(f"affiliation,{text},,0aaaaa001")
    with closing(sqlite3.connect(graph.path / "archive.sqlite")) as archive, archive:
        ((packed,),) = archive.execute("SELECT body FROM records WHERE source = 'correction'")
        before, key, after = zstd.decompress(packed).partition(b'"key":"text:')
        body = before + key + b"0" * 20 + after[20:]
        archive.execute(
            "UPDATE records SET body = ?, digest = ? WHERE source = 'correction'",
            (zstd.compress(body), blake2b(body, digest_size=16).digest()),
        )
    graph.rebuild()
    assert graph.values("?w kg:institution ?x") == [ROR + "0aaaaa001"]
