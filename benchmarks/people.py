"""Pairwise precision and recall of `link --with people`, on AMiner's labelled names and the real records.

    python benchmarks/people.py

A hash of the surname and initial splits each set in two. The weights were tuned on one half, and the targets
apply to the other. Everything goes through `load` and `link`, and the people are read from the graph.
"""

import html
import re
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

from link import carrier, is_held_out, read, write

from scholargraph import ScholarGraph
from scholargraph.cleaning.text import fold

from measure import DATA, judge


def initials(given):
    return " ".join(f"{word[0]}." for word in re.split(r"[\s.-]+", given) if word)


def author(name, cut):
    given, _, family = name.strip().rpartition(" ")
    return {"given": initials(given) if cut else given, "family": family}


def block(name):
    words = fold(name).split()
    return f"{words[-1]} {words[0][0]}" if words else ""


def field(text, name):
    """The files are not well-formed XML."""
    value = html.unescape(re.search(f"<{name}>(.*?)</{name}>", text, re.DOTALL)[1]).strip()
    return "" if value == "null" else value


def aminer(cut):
    """Works in Crossref's form, and each labelled author's block and label, by work and position."""
    works, labels = [], {}
    with tarfile.open(DATA / "sources/author-disambiguation/aminer.tar.gz") as archive:
        texts = [archive.extractfile(member).read().decode(errors="replace") for member in archive]
    for text in texts:
        name = field(text, "FullName")
        for paper in text.split("<publication>")[1:]:
            names = field(paper, "authors").split(",")
            places = [n for n, one in enumerate(names) if fold(one) == fold(name)]
            places = places or [n for n, one in enumerate(names) if block(one) == block(name)]
            if not places:
                continue
            authors = [author(one, cut) for one in names]
            if organisation := field(paper, "organization"):
                authors[places[0]]["affiliation"] = [{"name": organisation}]
            year = field(paper, "year")
            more = {"container-title": [field(paper, "jconf")], "type": "proceedings-article"}
            more |= {"issued": {"date-parts": [[int(year)]]}} if year.isdigit() else {}
            works.append(carrier(len(works), title=[field(paper, "title")], author=authors, **more))
            labels[f"https://doi.org/{works[-1]['DOI']}", places[0] + 1] = (
                block(name),
                f"{name} {field(paper, 'label')}",
            )
    return works, labels


def corpus(cut):
    """The real works without their authors' ids, and the block and ORCID iD of each author who had one.

    OpenAlex's ids are no labels: in these records it often gives one person a new id on each work.
    """
    works = read(DATA / "corpus/crossref-works.jsonl.gz") + read(DATA / "corpus/openalex-works.jsonl.gz")
    with tempfile.TemporaryDirectory() as name, ScholarGraph(Path(name) / "store") as graph:
        graph.load(write(Path(name) / "works.jsonl", works))
        rows = graph.query(
            f"SELECT * {{ {AUTHORSHIPS} ?a kg:bylineName ?name FILTER CONTAINS(STR(?person), 'orcid') }}"
        )
        labels = {(row["work"], row["position"]): (block(row["name"]), row["person"]) for row in rows}
    for work in works:
        for one in work.get("author") or ():
            one.pop("ORCID", None)
            if cut and one.get("given"):
                one["given"] = initials(one["given"])
        for one in work.get("authorships") or ():
            name = one.get("raw_author_name") or (one.get("author") or {}).get("display_name") or ""
            family, comma, given = name.partition(",")
            name = (
                " ".join(author(f"{given} {family}" if comma else name, cut=True).values()) if cut else name
            )
            one |= {"author": {"display_name": name}, "raw_author_name": name, "raw_orcid": None}
    return works, labels


AUTHORSHIPS = "?work kg:authorship ?a . ?a kg:position ?position ; pro:isHeldBy ?person ."


def people_found(store, works):
    with ScholarGraph(store) as graph:
        graph.load(write(store.with_suffix(".jsonl"), works))
        graph.link(join="people")
        rows = graph.query(f"SELECT ?work ?position ?person {{ {AUTHORSHIPS} }}")
        return {(row["work"], row["position"]): row["person"] for row in rows}


def pairwise(labelled):
    """Precision and recall over all pairs of authorships, from each one's right label and the found one."""

    def pairs(groups):
        return sum(count * (count - 1) // 2 for count in Counter(groups).values())

    right = pairs(labelled)
    return right / max(1, pairs(found for _, found in labelled)), right / pairs(
        label for label, _ in labelled
    )


SETS = {
    "AMiner": (aminer, False, (0.98, 0.75)),
    "AMiner, cut to initials": (aminer, True, (0.97, 0.30)),
    "The real records": (corpus, False, (0.99, 0.70)),
    "The real records, cut to initials": (corpus, True, (0.97, 0.30)),
}


def main(scratch):
    met = []
    for number, (name, (make, cut, targets)) in enumerate(SETS.items()):
        works, labels = make(cut)
        found = people_found(scratch / f"store-{number}", works)
        for held_out in (False, True):
            half = [
                (label, found.get(place, place))
                for place, (group, label) in labels.items()
                if is_held_out(group) == held_out
            ]
            precision, recall = pairwise(half)
            which = "held out" if held_out else "tuned on"
            print(f"{name}, {which} ({len(half):,}): {precision:.1%}, {recall:.1%}")
        met += [judge(f"{name}: precision", precision, at_least=targets[0])]
        met += [judge(f"{name}: recall", recall, at_least=targets[1])]
    return all(met)


if __name__ == "__main__":
    if not DATA.is_dir():
        sys.exit("This needs the real records. Set SCHOLARGRAPH_TEST_DATA.")
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(Path(folder)))
