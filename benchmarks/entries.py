"""How well `link --with works` joins real entries whose DOIs are hidden.

    python benchmarks/entries.py [files|openalex|references] [--errors]

Three sets are measured, each through `load` and `link`:

files       The sample exports among themselves, by pairs of entries. Many have the same works.
openalex    What OpenAlex says of the works that Crossref has too, as entries beside Crossref's records.
references  The references in Crossref's records that are given in parts, as entries beside those records.
"""

import gzip
import json
import re
import sys
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path
from urllib.parse import unquote
from zlib import crc32

from scholargraph import ScholarGraph
from scholargraph.loaders.bibliographies.records import read_entry
from scholargraph.loaders.entries.identifiers import identifiers
from scholargraph.loaders.files import read_file
from scholargraph.loaders.recognition import recognise
from scholargraph.model import keys
from scholargraph.rdf.iris import DEFAULT_BASE, iri_of

from measure import DATA, judge

IDENTIFIERS = re.compile(r"(?i)10\.[0-9]{4,9}(?:/|%2f)[^\s\"<]*|PUBMED [0-9]+|(?<=\n)(?:C2|C5|PM)\b[^\n]*")
OTHERS_IN = 20  # one in so many of the references to works that are not loaded is kept


def node_of(entry):
    record = recognise(json.dumps(entry).encode()).record
    key = record.id if record.id.startswith(("entry:", "pmid:")) else f"{record.source}:{record.id}"
    return iri_of(key, DEFAULT_BASE)


def joined(store, records, entries):
    """Load and link, and return the work that each entry has become."""
    with ScholarGraph(store) as graph:
        graph.load(records, entries)
        graph.link(join="works")
        leaders = {row["alias"]: row["work"] for row in graph.query("SELECT * { ?work owl:sameAs ?alias }")}
    return [leaders.get(node, node) for node in map(node_of, entries)]


def verdict(name, right, found, true, errors):
    print(f"{name}: {true:,} to find, {found:,} found, {right:,} of them right")
    if "--errors" in sys.argv:
        print(*errors, sep="\n")
    precision = judge(f"{name}, precision in %", 100 * right / found, at_least=99)
    return judge(f"{name}, recall in %", 100 * right / true, at_least=90) and precision


def hidden(value):
    if isinstance(value, dict):
        return {name: hidden(one) for name, one in value.items() if name not in ("pmid", "pubmed_id", "pm")}
    return IDENTIFIERS.sub("", value)


def files(scratch):
    entries, dois = [], []
    for path in sorted((DATA / "sources/bibliographies").glob("*/*")):
        for item in read_file(str(path), lambda size: None) if "invented" not in path.name else ():
            if doi := identifiers(read_entry(item.body)[1]).doi:
                entries.append(hidden(json.loads(item.body)))
                dois.append(doi)
    works = joined(scratch / "files", [], entries)
    pairs = [(a[0] == b[0], a[1] == b[1], a, b) for a, b in combinations(zip(works, dois, strict=True), 2)]
    counts = Counter(pair[:2] for pair in pairs)
    right = counts[True, True]
    errors = {(is_found, a[1], b[1]) for is_found, is_true, a, b in pairs if is_found != is_true}
    return verdict("Exports", right, right + counts[True, False], right + counts[False, True], errors)


def corpus(source):
    for path in sorted((DATA / "corpus").rglob(f"{source}*.jsonl.gz")):
        with gzip.open(path) as lines:
            yield from map(json.loads, lines)


def beside_crossref(name, store, crossref, labelled):
    """Judge entries, each with its hidden DOI, by the loaded work that each joins."""
    loaded = {keys.doi(work["DOI"]) for work in crossref}
    works = [keys.doi(unquote(one)) for one in joined(store, crossref, [entry for entry, _ in labelled])]
    outcomes = [(work, doi, entry) for work, (entry, doi) in zip(works, labelled, strict=True)]
    errors = [one for one in outcomes if one[0] != one[1] and (one[0] or one[1] in loaded)]
    right = sum(work == doi for work, doi, _ in outcomes)
    return verdict(name, right, sum(map(bool, works)), sum(doi in loaded for _, doi in labelled), errors)


def as_entry(work):
    source, place = (work.get("primary_location") or {}).get("source") or {}, work.get("biblio") or {}
    fields = {
        "@type": {"book-chapter": "incollection", "book": "book"}.get(work["type"], "article"),
        "title": work.get("title"),
        "author": " and ".join(
            one.get("raw_author_name") or one["author"].get("display_name") or ""
            for one in work["authorships"]
        ),
        "year": str(work.get("publication_year") or ""),
        "journal": source.get("display_name"),
        "volume": place.get("volume"),
        "pages": place.get("first_page"),
    }
    return {"entry_format": "bibtex", "fields": {name: value for name, value in fields.items() if value}}


def openalex(scratch):
    crossref = [one for one in corpus("crossref") if "DOI" in one]
    works = [
        one for one in corpus("openalex") if one.get("doi") and one.get("title") and "authorships" in one
    ]
    labelled = [(as_entry(work), keys.doi(work["doi"])) for work in works]
    return beside_crossref("OpenAlex's works", scratch / "openalex", crossref, labelled)


def references(scratch):
    crossref = [one for one in corpus("crossref") if "DOI" in one]
    loaded, labelled = {keys.doi(work["DOI"]) for work in crossref}, []
    names = {
        "article-title": "title",
        "year": "year",
        "journal-title": "journal",
        "volume": "volume",
        "first-page": "pages",
    }
    for work in crossref:
        for cited in work.pop("reference", None) or ():
            doi = keys.doi(cited.get("DOI", ""))
            is_kept = doi and (doi in loaded or crc32(doi.encode()) % OTHERS_IN == 0)
            if is_kept and cited.keys() >= {"article-title", "author", "year"}:
                fields = {ours: cited[theirs] for theirs, ours in names.items() if theirs in cited}
                fields |= {"@type": "article", "author": cited["author"] + " and others"}
                labelled.append(({"entry_format": "bibtex", "fields": fields}, doi))
    return beside_crossref("References", scratch / "references", crossref, labelled)


if __name__ == "__main__":
    parts = {"files": files, "openalex": openalex, "references": references}
    with tempfile.TemporaryDirectory() as name:
        met = [parts[part](Path(name)) for part in [one for one in sys.argv[1:] if one in parts] or parts]
    sys.exit(not all(met))
