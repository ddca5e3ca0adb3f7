"""The real files of DataCite, PubMed and the reference managers, against counts taken by other means."""

import csv
import gzip
import json
import re
import tarfile
from xml.etree import ElementTree

import pytest
import wosfile

from scholargraph.loaders.wanted import read_wanted

from support import Scratch

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("real files")]

REFUSED = {
    "404.json": "error response",
    "500-body-says-400.json": "error response from DataCite",
    "empty.xml": "holds no articles",
    "37909814.xml": "holds no articles",
    "epost2.xml": "error response from PubMed",
    **dict.fromkeys(("esearch1.xml", "esearch2.xml", "esearch8.xml"), "PubMed search"),
    "pubmed3.html": "HTML page",
    "pubmed_250101.dtd": "XML",
}


@pytest.fixture(scope="module")
def sources(data):
    return data / "sources"


@pytest.fixture(scope="module")
def everything(sources, tmp_path_factory):
    with Scratch(tmp_path_factory.mktemp("sources") / "store") as graph:
        graph.loaded = graph.load(*(sources / name for name in ("datacite", "pubmed", "bibliographies")))
        yield graph


def contents(*folders):
    """The bytes of each file, and of each member of an archive."""
    for path in sorted(path for folder in folders for path in folder.iterdir()):
        if path.name.endswith(".tar.gz"):
            with tarfile.open(path) as archive:
                yield from (archive.extractfile(one).read() for one in archive if one.isfile())
        else:
            yield gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def counts(graph, id, pattern):
    """How often a pattern fits each work, by the work's value of an identifier's property."""
    query = f"SELECT ?id (COUNT(?x) AS ?n) {{ ?w {id} ?id OPTIONAL {{ ?w {pattern} ?x }} }} GROUP BY ?id"
    return dict(graph.rows(query))


def test_only_what_holds_no_records_is_refused_and_the_rest_passes_the_shapes(everything):
    said = {re.search(r"([\w.-]+?)(, line 1)?: ", one)[1]: one for one in everything.loaded.problems}
    assert said.keys() == REFUSED.keys()
    assert [name for name, words in REFUSED.items() if words not in said[name]] == []
    assert list(everything.findings("held back")) == []
    assert everything.validate().conforms


def test_no_address_of_e_mail_or_local_path_is_in_the_graph(everything):
    private = re.compile(rb"removed@example|[:\"/]Users/|/home/\w|[A-Z]:\\\\\w")
    assert [
        line[:200] for line in everything.lines() if private.search(line) and b"/abstract>" not in line
    ] == []


def test_datacite(everything, sources):
    newest = {}
    for text in contents(
        *(sources / "datacite" / name for name in ("single", "list", "data-file", "test-service"))
    ):
        is_lines = text.count(b"\n{") > 0
        for value in map(json.loads, text.splitlines() if is_lines else [text]):
            records = value.get("data", value)
            for one in records if isinstance(records, list) else [records]:
                work = one.get("attributes", one)
                newest.setdefault((work.get("doi") or one["id"]).lower(), []).append(work)
    assert len(newest) > 850
    authors, cited = (
        counts(everything, "bibo:doi", "kg:authorship"),
        counts(everything, "bibo:doi", "cito:cites"),
    )
    for doi, versions in newest.items():
        assert authors[doi] in [len(one.get("creators", ())) for one in versions], doi
        references = [
            {
                link["relatedIdentifier"].lower()
                for link in one.get("relatedIdentifiers") or ()
                if link.get("relationType") in ("References", "Cites")
                and (
                    link.get("relatedIdentifierType") == "arXiv" or "10." in link.get("relatedIdentifier", "")
                )
            }
            - {doi}
            for one in versions
        ]
        assert cited[doi] in map(len, references), doi


def valid_authors(article):
    return [one for one in article.findall("*/Article/AuthorList/Author") if one.get("ValidYN") != "N"]


def test_pubmed(everything, sources):
    articles, deleted = {}, set()
    for text in contents(sources / "pubmed/baseline", sources / "pubmed/efetch"):
        root = ElementTree.fromstring(text)
        deleted |= {one.text for one in root.findall("DeleteCitation/PMID")}
        for one in root.iter("PubmedArticle"):
            articles.setdefault(one.findtext("MedlineCitation/PMID"), []).append(one)
    authors = counts(everything, "bibo:pmid", "kg:authorship")
    terms = counts(everything, "bibo:pmid", "fabio:hasSubjectTerm")
    dois = dict(everything.rows("SELECT ?pmid ?doi { ?w bibo:pmid ?pmid ; bibo:doi ?doi }"))
    references = dict(everything.rows("SELECT ?pmid ?n { ?w bibo:pmid ?pmid ; kg:referenceCount ?n }"))
    assert deleted.isdisjoint(authors)
    assert len(articles) > 430
    listed = 0
    # A few records have another's DOI, as a Cochrane review's versions do, and so are one work with it.
    shared = {iri.rpartition("/")[2] for iri in everything.values("?w owl:sameAs ?x, ?y FILTER(?x != ?y)")}
    assert len(shared & articles.keys()) < 10
    for pmid in articles.keys() - deleted - shared:
        versions = articles[pmid]
        assert authors[pmid] in [len(valid_authors(one)) for one in versions], pmid
        assert terms[pmid] in [
            len({term.get("UI") for term in one.iter("DescriptorName")}) for one in versions
        ], pmid
        own = [one.findtext("PubmedData/ArticleIdList/ArticleId[@IdType='doi']") for one in versions]
        own += [one.findtext("*/Article/ELocationID[@EIdType='doi']") for one in versions]
        assert dois.get(pmid) in ([one.lower() for one in own if one] or [None]), pmid
        most = max(len([*one.iter("Reference"), *one.iterfind(".//*[@RefType='Cites']")]) for one in versions)
        assert references.get(pmid, 0) <= most, pmid
        listed += most
    # The rest are listed twice, or give the citing work's own id.
    assert sum(references.get(pmid, 0) for pmid in articles) > 0.99 * listed


def test_medline(everything, sources):
    records = [
        one for text in contents(sources / "pubmed/medline") for one in re.split(rb"(?m)^PMID- ", text)[1:]
    ]
    expected = {}
    for one in records:  # one work is there twice, with two lists
        expected.setdefault(one.split()[0].decode(), []).append(len(re.findall(rb"(?m)^(?:AU|CN)  - ", one)))
    assert len(records) == 90
    authors = counts(everything, "bibo:pmid", "kg:authorship")
    assert [pmid for pmid, lengths in expected.items() if authors[pmid] not in lengths] == []


def test_web_of_science(everything, sources):
    files = [sources / "bibliographies/wos" / name for name in ("tagged-a.txt", "tab-utf16.txt")]
    records = list(wosfile.records_from(files))
    assert len(records) == 18
    authors = counts(everything, "kg:wosId", "kg:authorship")
    references = counts(everything, "kg:wosId", "cito:cites|kg:referenceText")
    assert [authors[one["UT"]] for one in records] == [
        len(one["AF"]) + len(one.get("CA", ())) for one in records
    ]
    assert [references[one["UT"]] for one in records[:8]] == [int(one["NR"]) for one in records[:8]]
    assert read_wanted(files[0]).keys == [f"doi:{one['DI'].lower()}" for one in records[:8]]


def test_scopus(everything, sources):
    csv.field_size_limit(10**8)
    files = sorted((sources / "bibliographies/scopus").glob("*.csv"))
    rows = [row for file in files for row in csv.DictReader(file.open(encoding="utf-8-sig", newline=""))]
    authors = counts(everything, "kg:scopusId", "kg:authorship")
    texts = counts(everything, "kg:scopusId", "kg:referenceText")
    assert [authors[row["EID"]] for row in rows] == [row["Author(s) ID"].count(";") + 1 for row in rows]
    # Nothing marks where a reference ends, but nearly all end in their year.
    years = sum(len(re.findall(r"\([12][0-9]{3}\)(?:;|$)", row["References"])) for row in rows)
    assert years <= sum(texts[row["EID"]] for row in rows) < 1.03 * years


def test_no_entry_of_any_bibliography_is_lost(graph, sources):
    starts = {
        ".ris": r"(?m)^\W?TY  -",
        ".bib": r"(?im)^\s*@(?!comment|string|preamble)\w+\s*\{",
        ".enw": r"(?m)^%T ",
        ".xml": "<record>",
    }
    files = [path for path in sorted((sources / "bibliographies").glob("*/*")) if path.suffix in starts]
    for path in files:
        entries = len(re.findall(starts[path.suffix], path.read_text("utf-8-sig")))
        report = graph.load(path)
        assert sum(report.read.values()) == entries > 0, path
        assert set(report.outcomes) <= {"new", "unchanged"} or "endnote-" in path.name, path
