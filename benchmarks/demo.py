"""Builds the store that `make demo` serves: a few thousand invented works, and a staff table.

    python benchmarks/demo.py demo

The works are the benchmarks' own, with a little more of what the pages show: years that grow, several types,
every route to open access, percentiles, charges and a registry. The store is marked as invented.
"""

import csv
import random
import sys
from pathlib import Path

from scholargraph import ScholarGraph
from scholargraph.invented import MARK, NOTICE

from generate import Work, in_crossref, in_openalex, institution_of, name_of, orcid, ror_id

WORKS = 2400
FIRST_YEAR, YEARS = 2011, 15
EMPLOYER = 0
"""The number of the institution whose staff is listed. It has the most authors."""
SUB_UNITS = (5, 6, 7)
FACULTIES = {
    "Science": ("Biology", "Chemistry", "Physics"),
    "Medicine": ("Public Health", "Surgery"),
    "Humanities": ("History", "Languages"),
}
TYPES = [("journal-article", "article")] * 16 + [
    ("journal-article", "review"),
    ("proceedings-article", "conference-paper"),
    ("book-chapter", "book-chapter"),
    ("dataset", "dataset"),
]
OPEN_ROUTES = ("gold", "gold", "gold", "hybrid", "hybrid", "green", "green", "bronze", "diamond")


def records(number, total):
    """Yield one work's records. Works cite those with lower numbers, so the years rise with the number."""
    work, rng = Work(number), random.Random(f"demo/{number}")
    age = (number / total) ** 0.7
    work.date[0] = FIRST_YEAR + int(YEARS * age)
    crossref_type, openalex_type = rng.choice(TYPES)
    if in_crossref(number):
        yield work.crossref() | {"type": crossref_type}
    if in_openalex(number):
        record = work.openalex() | {"type": openalex_type}
        route = rng.choice(OPEN_ROUTES) if rng.random() < 0.25 + 0.5 * age else "closed"
        record["open_access"] = {"oa_status": route}
        if route in ("gold", "hybrid"):
            record["apc_list"] = {"value_usd": 1000 + 100 * (work.venue % 25)}
        record["citation_normalized_percentile"] = {"value": round((work.cited_by / 300) ** (1 / 3), 3)}
        record["fwci"] = round(work.cited_by / 70, 2)
        for authorship in record["authorships"]:
            for institution in authorship["institutions"]:
                institution["lineage"] = institution["lineage"][:1]  # `registry` gives the parents
        yield record


def registry(people):
    """Yield a record in ROR's format for each of these people's institutions."""
    for number in sorted(set(map(institution_of, people))):
        is_sub_unit = number in SUB_UNITS
        name = name_of("institution", number) + (" Institute" if is_sub_unit else " University")
        yield {
            "id": ror_id(number),
            "names": [{"value": name, "types": ["ror_display"]}],
            "status": "active",
            "relationships": [{"type": "parent", "id": ror_id(EMPLOYER)}] if is_sub_unit else [],
            "admin": {"last_modified": {"date": "2026-01-01"}},
        }


def write_staff(path, people):
    """List the employer's authors. Those with an odd number have an ORCID iD, as they do in the records."""
    departments = [(faculty, name) for faculty, names in FACULTIES.items() for name in names]
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["Name", "ORCID iD", "Faculty", "Department", "Start date"])
        for person in sorted(one for one in people if institution_of(one) == EMPLOYER):
            rng = random.Random(f"staff/{person}")
            start = rng.randint(FIRST_YEAR - 20, FIRST_YEAR + 5)
            table.writerow(
                [
                    name_of("person", person),
                    orcid(person) if person % 2 else "",
                    *rng.choice(departments),
                    start,
                ]
            )


def build(folder, total=WORKS):
    """Make the store `folder/store`, or bring it up to date, and return its path."""
    store, staff = folder / "store", folder / "staff.csv"
    with ScholarGraph(store) as graph:
        if (store / "archive.sqlite").exists() and not graph.query(f"ASK {{ <{MARK}> ?p ?o }}"):
            sys.exit(f"{store} holds records that are not invented, so it is left alone. Move it elsewhere.")
        folder.mkdir(parents=True, exist_ok=True)
        mark = folder / "invented.nt"
        mark.write_text(f'<{MARK}> <http://www.w3.org/2000/01/rdf-schema#comment> "{NOTICE}" .\n')
        people = {person for number in range(total) for person in Work(number).authors}
        graph.load(mark, registry(people), (one for number in range(total) for one in records(number, total)))
        write_staff(staff, people)
        summary = graph.staff(staff, ror_id(EMPLOYER))
    print(f"Loaded {total:,} invented works and {summary.people} staff into {store}.", file=sys.stderr)
    return store


if __name__ == "__main__":
    build(Path(sys.argv[1]))
