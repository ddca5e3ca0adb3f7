"""Precision and recall of `link` on real records, and its time beside the load's.

    python benchmarks/link.py [accuracy|speed]

Each task's items are split by a hash. The rules were tuned on one half, and the targets apply to the other.
Everything goes through `load` and `link`, and the matches are read from the graph.
"""

import csv
import gzip
import json
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote
from zlib import crc32

from scholargraph import ScholarGraph

from generate import write_folder
from measure import DATA, judge, timed


def is_held_out(text):
    return bool(crc32(text.encode()) & 1)


def read(path):
    with gzip.open(path) as file:
        return [json.loads(line) for line in file]


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def carrier(name, **fields):
    return {
        "DOI": f"10.5555/{name}",
        "source": "Crossref",
        "type": "other",
        "indexed": {"timestamp": 1},
        **fields,
    }


def labelled_affiliations():
    """Each set's rows, as text and the right ROR ids."""
    folder = DATA / "affiliations"
    sets = {
        "Springer": [
            (row["affiliation"], set(row["ror_ids"]))
            for row in json.loads((folder / "springer-2023.json").read_text())
        ]
    }
    for name, file in (
        ("API logs", "api-logs-train.csv"),
        ("Publishers' deposits", "publisher-asserted-train.csv"),
    ):
        with (folder / file).open(encoding="utf-8", newline="") as lines:
            _, *rows = csv.reader(lines)
        sets[name] = [(text, set(re.findall(r"https://ror.org/\w+", ids))) for text, ids in rows]
    return sets


def scores(pairs):
    """Micro-averaged precision and recall, from pairs of the right set and the found one."""
    pairs = list(pairs)
    right = sum(len(expected & found) for expected, found in pairs)
    return (
        right / max(1, sum(len(found) for _, found in pairs)),
        right / max(1, sum(len(expected) for expected, _ in pairs)),
        len(pairs),
    )


def report(name, items, found, targets=None):
    """`items` has each item's name, its text and the right targets."""
    met = []
    for held_out in (False, True):
        precision, recall, count = scores(
            (right, found[id]) for id, text, right in items if is_held_out(text) == held_out
        )
        print(
            f"{name}, {'held out' if held_out else 'tuned on'} ({count:,}): precision {precision:.1%}, "
            f"recall {recall:.1%}"
        )
    if targets:
        met = [
            judge(f"{name} precision", precision, at_least=targets[0]),
            judge(f"{name} recall", recall, at_least=targets[1]),
        ]
    return met


def matches(graph, property):
    found = defaultdict(set)
    pattern = f"?m kg:matchedProperty {property} ; kg:matchedTo ?to . ?w kg:match ?m ; bibo:doi ?doi"
    for row in graph.query(f"SELECT ?doi ?to {{ {pattern} }}"):
        found[row["doi"].removeprefix("10.5555/")].add(unquote(row["to"]))
    return found


def misspelt(text):
    """The text with one letter dropped from, or two swapped in, the longest word of each part."""

    def slip(part):
        word = max(re.findall(r"[^\W\d]+", part), key=len, default="")
        if len(word) < 7:
            return part
        at = 1 + crc32(part.encode()) % (len(word) - 2)
        middle = word[at + 1] + word[at] if len(part) % 2 else word[at]
        return part.replace(word, word[:at] + middle + word[at + 2 :], 1)

    return ",".join(map(slip, text.split(",")))


def affiliations(scratch):
    registry = {record["id"] for path in (DATA / "ror").iterdir() for record in read(path)}
    sets = {
        name: [(f"a{n}-{m}", *row) for m, row in enumerate(rows)]
        for n, (name, rows) in enumerate(labelled_affiliations().items())
    }
    sets["Springer, misspelt"] = [(f"m{id}", misspelt(text), right) for id, text, right in sets["Springer"]]
    works = (
        carrier(id, author=[{"family": "A", "affiliation": [{"name": text}]}])
        for rows in sets.values()
        for id, text, _ in rows
    )
    with ScholarGraph(scratch / "affiliations") as graph:
        graph.load(DATA / "ror", write(scratch / "affiliations.jsonl", works))
        graph.link()
        found = matches(graph, "kg:institution")
    met = []
    for name, rows in sets.items():
        met += report(
            name,
            [row for row in rows if row[2] <= registry],
            found,
            (0.96, 0.87) if name == "Springer" else None,
        )
        for title, some in (
            ("no right answer", [row for row in rows if not row[2]]),
            ("none in the registry", [row for row in rows if row[2] and not row[2] & registry]),
        ):
            print(
                f"  rows with {title}: {sum(bool(found[id] - right) for id, _, right in some)} of "
                f"{len(some)} have a false match"
            )
    return met


def corpus_with_hidden_ids():
    """The Crossref works, and what was taken from them.

    A third of the works lose their funders' entries, so that no name is learnt from the entry that is tested.
    Those entries, and every reference that has text and a DOI, are to be matched without their identifiers.
    """
    works, funders, references = read(DATA / "corpus/crossref-works.jsonl.gz"), [], []
    for work in works:
        if crc32(work["DOI"].encode()) % 3 == 0 and isinstance(work.get("funder"), list):
            funders += [
                (one["name"], one["DOI"], work["DOI"])
                for one in work.pop("funder")
                if one.get("name") and one.get("DOI")
            ]
        for entry in work.get("reference", ()):
            fields = {
                name: value
                for name, value in entry.items()
                if name not in ("DOI", "key", "doi-asserted-by") and isinstance(value, str)
            }
            if entry.get("DOI") and fields.keys() & {
                "unstructured",
                "author",
                "article-title",
                "journal-title",
                "volume-title",
            }:
                doi = re.compile(
                    rf"(?i)(doi:? ?|https?://(dx\.)?doi\.org/)*({re.escape(entry['DOI'])}|10\.\d{{4,9}}/\S+)"
                )
                references.append(
                    ({name: doi.sub("", value) for name, value in fields.items()}, entry["DOI"].lower())
                )
    return works, funders, references


def funders_and_references(scratch):
    works, funders, references = corpus_with_hidden_ids()
    works += [carrier(f"f{n}", funder=[{"name": name}]) for n, (name, _, _) in enumerate(funders)]
    works += [carrier(f"r{n}", reference=[fields]) for n, (fields, _) in enumerate(references)]
    others = [path for path in (DATA / "corpus").iterdir() if path.name != "crossref-works.jsonl.gz"]
    with ScholarGraph(scratch / "corpus") as graph:
        graph.load(DATA / "ror", others, write(scratch / "works.jsonl", works))
        graph.link()
        pattern = "?funder a frapo:FundingAgency ; rdfs:label ?label OPTIONAL { ?funder owl:sameAs ?alias }"
        known = {
            id: row["funder"]
            for row in graph.query(f"SELECT * {{ {pattern} }}")
            for id in (row["funder"], row["alias"])
        }
        loaded = {unquote(row["w"]) for row in graph.query("SELECT ?w { ?w a kg:Publication }")}
        named = [
            (f"f{n}", f"{name} {work}", {known[iri]})
            for n, (name, id, work) in enumerate(funders)
            if (iri := f"https://doi.org/{id}") in known
        ]
        cited = [(f"r{n}", doi, {f"https://doi.org/{doi}"} & loaded) for n, (_, doi) in enumerate(references)]
        print(f"{sum(bool(right) for *_, right in cited):,} of {len(cited):,} references cite a loaded work")
        return [
            *report("Funders", named, matches(graph, "frapo:hasFundingAgency"), (0.98, 0.80)),
            *report("References", cited, matches(graph, "cito:cites"), (0.98, 0.90)),
        ]


def accuracy(scratch):
    return all(affiliations(scratch) + funders_and_references(scratch))


def speed(scratch):
    load = timed("load", DATA / "corpus", DATA / "ror", "--store", scratch / "real")
    link = timed("link", "--store", scratch / "real")
    times = []
    for works in (10_000, 40_000):
        write_folder(scratch / f"records-{works}", works)
        timed("load", scratch / f"records-{works}", "--store", scratch / f"store-{works}")
        times.append(timed("link", "--store", scratch / f"store-{works}"))
    return all(
        [
            judge(
                f"link ({link:.1f} s) / load of the corpus and the registry ({load:.1f} s)",
                link / load,
                at_most=1,
            ),
            judge(
                f"link at 40,000 generated works ({times[1]:.1f} s) / at 10,000",
                times[1] / times[0],
                at_most=4.8,
            ),
        ]
    )


if __name__ == "__main__":
    if not DATA.is_dir():
        sys.exit("This needs the real records. Set SCHOLARGRAPH_TEST_DATA.")
    parts = {"accuracy": accuracy, "speed": speed}
    with tempfile.TemporaryDirectory() as name:
        met = [parts[part](Path(name)) for part in sys.argv[1:] or parts]
    sys.exit(not all(met))
